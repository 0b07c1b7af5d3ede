"""What a run prints, and what it leaves when it is stopped."""

import os
import re
import shlex
import signal
import subprocess
import time

import h5py
import netCDF4
import numpy as np
from harness import TIMEOUT_SECONDS, CommandTest, command_line
from terminal import shown_on_terminal

ROTATE = "rotate in.h5 x --axis 0 --left 1 -o out.h5 --overwrite".split()


class Running(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        self.store(x=np.arange(8.0))

    def test_the_summary_and_the_version_are_printed_once(self) -> None:
        summary = self.succeed(*ROTATE, "--no-progress", ranks=4)
        self.assertEqual(re.findall(r"/(\w+) +8 +offset +(\d)", summary), [("left1", "1"), ("center", "0")])
        self.assertEqual(summary.count("sent 32 B in 4 messages and 1 exchange\n"), 1)
        self.assertEqual(self.succeed("--version", ranks=2), f"selvage {os.environ['SELVAGE_VERSION']}\n")

    def test_the_examples_in_the_help_run(self) -> None:
        self.store(u=np.zeros((4, 4)))
        with netCDF4.Dataset(self.folder / "in.nc", "w") as file:
            lengths = {"time": 1, "lev": 14, "lat": 16, "lon": 32}
            dimensions = [file.createDimension(name, length) for name, length in lengths.items()]
            file.createVariable("T", "f4", dimensions)
        for subcommand in ("", "rotate", "slice", "info", "plan"):
            examples = re.findall(
                r"^  (?:mpirun -np 4 )?selvage (.*)", self.succeed(*subcommand.split(), "--help"), re.M
            )
            self.assertTrue(examples)
            for example in examples:
                self.assertEqual(self.selvage(*shlex.split(example)).returncode, 0, example)
                for path in self.folder.glob("out.*"):
                    path.unlink()

    def test_progress_in_a_log_is_plain_lines_from_one_rank(self) -> None:
        done = self.selvage(*ROTATE, "--progress", ranks=2)
        stages = ("reading", "rotating", "writing", "flushing")
        self.assertEqual(done.stderr, "".join(f"{stage}: 0%\n{stage}: 100%\n" for stage in stages))

    def test_progress_on_a_terminal_is_a_bar_that_is_erased_at_the_end(self) -> None:
        shown = shown_on_terminal(
            command_line([*ROTATE, "--progress"]), cwd=self.folder, timeout=TIMEOUT_SECONDS
        )
        self.assertRegex(shown, rb"\r\x1b\[Kwriting +\[#+\] 100%")
        self.assertTrue(shown.endswith(b"\r\x1b[K"))
        self.assertNotIn(b"\n", shown)

    def test_a_signal_leaves_the_old_output_and_no_unfinished_one(self) -> None:
        # The cells are in a pipe that no one writes to, so a run waits for them until it is stopped.
        os.mkfifo(self.folder / "cells")
        with h5py.File(self.source, "w") as file:
            file.create_dataset("x", (8,), "i1", external=[("cells", 0, 8)])
        self.out.write_text("precious")
        for stop, ranks in [(signal.SIGINT, 0), (signal.SIGTERM, 0), (signal.SIGTERM, 2)]:
            with (
                self.subTest(signal=stop, ranks=ranks),
                subprocess.Popen(
                    command_line(ROTATE, ranks),
                    cwd=self.folder,
                    stdin=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                    preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
                ) as run,
            ):
                deadline = time.monotonic() + TIMEOUT_SECONDS
                while len(self.names()) == 3 and run.poll() is None and time.monotonic() < deadline:
                    time.sleep(0.01)
                self.assertIsNone(run.poll())
                run.send_signal(stop)
                self.assertNotEqual(run.wait(TIMEOUT_SECONDS), 0)
                self.assertEqual(self.names(), ["cells", "in.h5", "out.h5"])
                self.assertEqual(self.out.read_text(), "precious")

    def test_the_next_run_removes_what_a_killed_one_has_left(self) -> None:
        os.mkfifo(self.folder / "cells")
        with h5py.File(self.source, "w") as file:
            file.create_dataset("x", (8,), "i1", external=[("cells", 0, 8)])
        with subprocess.Popen(command_line(ROTATE), cwd=self.folder, stdin=subprocess.DEVNULL) as run:
            while len(self.names()) == 2 and run.poll() is None:
                time.sleep(0.01)
            run.kill()
        self.assertEqual(len(self.names()), 3)
        self.store(x=np.arange(8.0))
        self.succeed(*ROTATE, "--no-progress")
        self.assertEqual(self.names(), ["cells", "in.h5", "out.h5"])
