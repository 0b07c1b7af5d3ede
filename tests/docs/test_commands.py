"""The command lines in the manual run, and print what it shows."""

import contextlib
import re
import shlex
import tempfile
import unittest
import zlib
from pathlib import Path

import h5py
import netCDF4
import numpy as np
from launcher import launch
from pages import PAGES, ROOT, blocks

# The command, a mini-app or an example, with or without mpirun. The benchmark takes too long.
COMMAND = re.compile(r"(?:mpirun -np (\d+) )?(?:build/release/bin/)?((?:selvage(?!-bench)|example-).*)")


def commands(page):
    """Each command with its place, and with what it prints if that is shown."""
    for place, language, text in blocks(page):
        if language == "sh":
            yield from ((place, line, None) for line in text.replace("\\\n", "").splitlines())
        elif language == "console":
            for run in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]:
                yield place, *run.split("\n", 1)


def pattern_of(shown):
    """Three dots stand for any lines."""
    lines = [line.rstrip() for line in shown.splitlines()]
    return "".join(r"(?:.*\n)*" if line == "..." else re.escape(line) + r" *\n" for line in lines)


@contextlib.contextmanager
def in_new_folder():
    """With the files that the manual's commands read."""
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        Path("config").symlink_to(ROOT / "config")
        with netCDF4.Dataset("in.nc", "w") as file:
            file.createDimension("lat", 18)
            file.createDimension("lon", 36)
            file.createVariable("T", "f4", ["lat", "lon"])[:] = np.arange(18 * 36).reshape(18, 36)
        yield


class Commands(unittest.TestCase):
    def test_the_commands_of_each_page_run_in_their_order(self):
        count = 0
        for page in PAGES:
            with in_new_folder():
                for place, line, shown in commands(page):
                    if command := COMMAND.match(line):
                        count += 1
                        with self.subTest(place, line=line):
                            done = launch(command[1] or 1, *shlex.split(command[2], comments=True))
                            self.assertEqual(done.returncode, 0, done.stderr)
                            if shown is not None:
                                self.assertTrue(re.fullmatch(pattern_of(shown), done.stdout), done.stdout)
        self.assertGreater(count, 0)

    def test_zlib_checks_an_array_of_a_checkpoint(self):
        with in_new_folder():
            done = launch(2, "selvage-heat", "--size", 16, "--steps", 2, "--checkpoint", "state.h5")
            self.assertEqual(done.returncode, 0, done.stderr)
            with h5py.File("state.h5") as file:
                assert zlib.crc32(file["arrays/T"][...].tobytes()) == file["checksums"].attrs["T"]
