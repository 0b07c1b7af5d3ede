"""Checkpoints: restarts, signals, kills, and the documented format."""

import contextlib
import json
import os
import random
import resource
import signal
import struct
import subprocess
import time
import zlib
from pathlib import Path

import h5py
import numpy as np
from harness import ROOT, TIMEOUT_SECONDS, AppTest, command_line

WATER = "shallow-water --size 48"
ENDLESS = "--steps 1000000000000 --json --progress"


def ranks_under(pid):
    """MPICH's launcher has a proxy between itself and the ranks."""
    lists = Path(f"/proc/{pid}/task").glob("*/children")
    children = [int(child) for path in lists for child in path.read_text().split()]
    return [rank for child in children for rank in ranks_under(child)] or [pid]


class Restart(AppTest):
    def step_saved(self):
        with h5py.File(self.folder / "c.h5") as file:
            return int(file["values"].attrs["step"])

    @contextlib.contextmanager
    def running(self, words, ranks, ready):
        """A job, once `ready()` holds, and the process numbers of its ranks."""
        job = subprocess.Popen(
            command_line(words, ranks),
            cwd=self.folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        try:
            deadline = time.monotonic() + TIMEOUT_SECONDS
            while not ready():
                self.assertTrue(job.poll() is None and time.monotonic() < deadline)
                time.sleep(0.005)
            yield job, ranks_under(job.pid) if ranks > 1 else [job.pid]
        finally:
            job.terminate()
            job.communicate(timeout=TIMEOUT_SECONDS)

    def test_each_app_goes_on_bit_for_bit_on_other_ranks(self):
        for words, stop, end, before, after in (
            ("heat --size 30", 7, 50, 1, 5),
            (WATER, 1, 77, 2, 3),
            ("life --size 40", 33, 90, 3, 4),
            ("multigrid --size 16", 1, 3, 4, 1),
            ("cavity --size 20", 41, 80, 5, 2),
            ("wave --size 19 --layer 4", 45, 60, 4, 3),
            ("lbm --size 12", 21, 50, 3, 4),
        ):
            whole = self.report(f"{words} --steps {end} --checkpoint whole.h5")
            self.report(f"{words} --steps {stop} --checkpoint c.h5", before)
            rest = self.report(f"{words} --steps {end} --restart c.h5 --checkpoint c.h5", after)
            self.assertEqual((rest["first_step"], rest["results"]), (stop, whole["results"]))
            self.assertTrue(
                (self.folder / "c.h5").read_bytes() == (self.folder / "whole.h5").read_bytes(), words
            )

    def test_the_series_goes_on_from_the_step_of_the_checkpoint(self):
        expected = self.series(f"{WATER} --steps 12 --output-every 3")
        words = f"{WATER} --output-every 3 --output a.h5"
        self.report(f"{words} --steps 6 --checkpoint c.h5", 2)
        self.report(f"{words} --steps 20 --restart c.h5")
        self.report(f"{words} --steps 12 --restart c.h5", 3)
        np.testing.assert_equal(self.datasets("a.h5"), expected)
        self.report("life --steps 0 --output b.h5")
        self.refuse(f"{WATER} --restart c.h5 --output b.h5", 1, "is not this run's output")

    def test_a_signal_to_one_rank_saves_and_stops_all(self):
        for stop, ranks in ((signal.SIGTERM, 1), (signal.SIGUSR1, 3)):
            words = f"{WATER} {ENDLESS} --checkpoint c.h5 --frames {ranks}"
            with self.running(words, ranks, (self.folder / f"{ranks}/shallow-water-00000000.png").exists) as (
                job,
                pids,
            ):
                os.kill(pids[-1], stop)
                out, errors = job.communicate(timeout=TIMEOUT_SECONDS)
            self.assertEqual(job.returncode, 0)
            self.assertRegex(errors, r"\A(stepping: 0%.*\n)+\Z")
            report = json.loads(out)
            self.assertEqual((report["signal"], report["step"]), (stop.name, self.step_saved()))
            steps = f"--steps {report['step'] + 5}"
            self.assertEqual(
                self.report(f"{WATER} {steps} --restart c.h5")["checksums"],
                self.report(f"{WATER} {steps}")["checksums"],
            )

    def test_kills_at_random_times_lose_nothing_and_leave_no_pile(self):
        words = f"{WATER} --checkpoint c.h5 --output a.h5 --output-every 4"
        self.report(f"{words} --steps 4")
        for ranks in (1, 2, 1, 3, 1, 4, 1, 5, 1, 1):
            before = self.step_saved()
            again = f"{words} {ENDLESS} --restart c.h5 --checkpoint-every 1"
            with self.running(again, ranks, lambda before=before: self.step_saved() > before) as (job, pids):
                time.sleep(random.uniform(0, 0.05))
                for pid in pids:
                    with contextlib.suppress(ProcessLookupError):
                        os.kill(pid, signal.SIGKILL)
                job.wait(TIMEOUT_SECONDS)
        steps = self.step_saved() + 3
        self.report(f"{words} --steps {steps} --restart c.h5")
        self.assertEqual(self.names(), ["a.h5", "a.xdmf", "c.h5"])
        np.testing.assert_equal(
            self.datasets("a.h5"), self.series(f"{WATER} --steps {steps} --output-every 4")
        )

    def test_a_full_disk_leaves_the_last_checkpoint(self):
        words = "heat --size 1500 --checkpoint c.h5"
        self.report(f"{words} --steps 1")
        limit = 16 << 20
        self.refuse(
            f"{words} --restart c.h5",
            1,
            "make room",
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
        )
        self.assertEqual(self.names(), ["c.h5"])
        self.assertEqual(self.report(f"{words} --restart c.h5")["first_step"], 1)

    def test_a_wrong_checkpoint_is_refused_by_name(self):
        self.report(f"{WATER} --steps 5 --checkpoint c.h5")
        self.refuse(
            f"{WATER} --dt 45 --restart c.h5",
            1,
            '"c.h5" does not match this run: dt is 90.0 there but 45.0',
            ranks=2,
        )
        self.refuse("life --restart c.h5", 1, 'app is "shallow-water" there but "life" here')
        self.refuse(f"{WATER} --steps 4 --restart c.h5", 2, '"c.h5" is at step 5 already')
        whole = (self.folder / "c.h5").read_bytes()
        for damaged, message in (
            (whole[:-1], "is truncated"),
            (whole[:50000], "is truncated"),
            (whole[:50000] + b"damage" + whole[50006:], "is corrupted: the cells of the array"),
            (whole[:60] + b"damage" + whole[66:], "is corrupted: its structure"),
        ):
            (self.folder / "c.h5").write_bytes(damaged)
            self.refuse(f"{WATER} --restart c.h5", 1, f'"c.h5" {message}')

    def test_new_and_stored_files_are_as_the_manual_says(self):
        self.report(f"{WATER} --steps 5 --checkpoint c.h5", 2)
        for path in (self.folder / "c.h5", ROOT / "tests/io/checkpoint_v1.h5"):
            data = path.read_bytes()
            count, crc, mark = struct.unpack("<QQ8s", data[-24:])
            ranges = list(struct.iter_unpack("<QQ", data[-24 - 16 * count : -24]))
            around = bytearray(data[:-16])
            for start, length in reversed(ranges):
                del around[start : start + length]
            self.assertEqual((mark, crc), (b"SELVAGE1", zlib.crc32(around)))
            with h5py.File(path) as file:
                arrays = file["arrays"]
                self.assertEqual(file.attrs["selvage_checkpoint"], 1)
                self.assertEqual(ranges, sorted((x.id.get_offset(), x.nbytes) for x in arrays.values()))
                checksums = {name: zlib.crc32(x[...].tobytes()) for name, x in arrays.items()}
                self.assertEqual(dict(file["checksums"].attrs), checksums)
                self.assertIn("dt", file["settings"].attrs)
