"""Runs a program as if a person were watching it."""

import contextlib
import os
import pty
import subprocess


def shown_on_terminal(command, **options):
    """The bytes that the command writes to its standard error, which is a terminal."""
    screen, terminal = pty.openpty()
    with open(screen, "rb", buffering=0) as reader:
        with open(terminal, "wb") as writer:
            environment = {**os.environ, "TERM": "xterm"}
            subprocess.run(command, env=environment, stdout=subprocess.DEVNULL, stderr=writer, **options)
        shown = b""
        with contextlib.suppress(OSError):
            while more := reader.read(4096):
                shown += more
    return shown
