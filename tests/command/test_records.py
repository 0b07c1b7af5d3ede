"""A Series opens in xarray and in Xdmf, between any two records and after any kill."""

import contextlib
import importlib.util
import os
import random
import signal
import subprocess
import time
import unittest
from collections.abc import Iterator

import numpy as np
import xarray
from harness import TIMEOUT_SECONDS, Array, CommandTest, command_line


def pressure(record: int) -> Array:
    return np.arange(20.0 * 31).reshape(20, 31) + 1000 * record


class Records(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        self.out = self.folder / "run.nc"

    def write(self, records: int, ranks: int, *resume: float) -> None:
        words = command_line(["records", self.out, records, *resume], ranks, "WRITER")
        subprocess.run(words, check=True, timeout=TIMEOUT_SECONDS, stdout=subprocess.DEVNULL)

    @contextlib.contextmanager
    def writing(self, ranks: int, *resume: float) -> Iterator[subprocess.Popen[str]]:
        """A job that prints its first rank's process, and then the number of records after each."""
        words = command_line(["records", self.out, 10**6, *resume], ranks, "WRITER")
        with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as job:
            try:
                yield job
            finally:
                job.terminate()

    def whole_records(self) -> int:
        with xarray.open_dataset(self.out) as series:
            count = series.sizes["time"]
            np.testing.assert_array_equal(series["time"], 0.5 * np.arange(count))
            np.testing.assert_array_equal(series["step"], range(count))
            np.testing.assert_array_equal(series["p"], [pressure(record) for record in range(count)])
            return int(count)

    def test_xarray_selects_by_time_and_place(self) -> None:
        self.write(5, 3)
        self.assertEqual(self.names(), ["run.nc", "run.xdmf"])
        with self.open_as_netcdf() as file:
            self.assertEqual((file.data_model, file.title), ("NETCDF4", "<a> & {0} é"))
            self.assertTrue(file.dimensions["time"].isunlimited())
        with xarray.open_dataset(self.out) as series:
            self.assertEqual(series["p"].dims, ("time", "y", "x"))
            self.assertEqual([series[name].units for name in ("p", "time", "x")], ["Pa", "s", "m"])
            self.assertEqual(series["p"].sel(time=1.5, y=20, x=0.75), pressure(3)[2, 3])

    def test_a_restart_on_other_ranks_drops_the_later_records(self) -> None:
        self.write(6, 2)
        self.write(4, 5, 1.2)
        self.assertEqual(self.whole_records(), 4)
        self.write(0, 1, 0.5)
        self.assertEqual(self.whole_records(), 2)

    def test_readers_come_and_go_and_stay_while_it_is_written(self) -> None:
        with self.writing(2) as job:
            assert job.stdout
            job.stdout.readline()
            job.stdout.readline()
            with xarray.open_dataset(self.out) as early:
                counts = [early.sizes["time"]]
                while len(counts) < 10 or counts[-1] < counts[0] + 5:
                    counts.append(self.whole_records())
                self.assertEqual(counts, sorted(counts))
                np.testing.assert_array_equal(early["p"][-1], pressure(counts[0] - 1))

    def test_a_kill_loses_at_most_the_record_in_hand(self) -> None:
        rng = random.Random(3)
        for ranks in (0, 0, 2, 0, 0, 3, 0, 0):
            with self.writing(ranks, 1e9) as job:
                assert job.stdout
                process, first = (int(job.stdout.readline()) for _ in range(2))
                time.sleep(rng.uniform(0, 0.05))
                os.kill(process, signal.SIGKILL)
                told = max([first, *map(int, job.communicate(timeout=TIMEOUT_SECONDS)[0].split())])
            self.assertIn(self.whole_records(), (told, told + 1))
        self.write(0, 1, 1e9)
        self.assertEqual(self.names(), ["run.nc", "run.xdmf"])

    @unittest.skipUnless(importlib.util.find_spec("Xdmf"), "Python has no Xdmf")
    def test_xdmf_reads_every_record(self) -> None:
        import Xdmf  # type: ignore[import]

        self.write(12, 2)
        series = Xdmf.XdmfReader.New().read(str(self.out.with_suffix(".xdmf"))).getGridCollection(0)
        self.assertEqual(series.getNumberRectilinearGrids(), 12)
        for record in range(12):
            grid = series.getRectilinearGrid(record)
            self.assertEqual(grid.getTime().getValue(), 0.5 * record)
            cells = grid.getAttribute("p")
            cells.read()
            np.testing.assert_array_equal(cells.getNumpyArray(), pressure(record).ravel())
