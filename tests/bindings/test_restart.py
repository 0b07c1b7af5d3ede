"""Checkpoints and series pass between C, Fortran and h5py, and between numbers of ranks."""

import os
import tempfile
import unittest
from pathlib import Path

import h5py
import numpy as np
import xarray
from launcher import launch

TOURS = ["tour-c", "tour-fortran"] if os.environ.get("MPIFORT") else ["tour-c"]


class Restart(unittest.TestCase):
    def tour(self, ranks, program, *words):
        done = launch(ranks, program, *words)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        self.assertIn(f"on {ranks} ranks: 0 wrong cells", done.stdout)

    def test_each_language_writes_and_resumes_the_same_series(self):
        path = Path(self.enterContext(tempfile.TemporaryDirectory())) / "run.nc"
        j, i = np.mgrid[1:7, 1:11]
        for ranks, program in enumerate(TOURS, start=2):
            self.tour(ranks, program, "record", path)
            with xarray.open_dataset(path) as series:
                self.assertEqual((series["u"].dims, list(series["time"])), (("time", "lat", "lon"), [0.5, 2]))
                self.assertEqual(
                    [series[name].units for name in ("u", "time", "lat")], ["K", "s", "degrees_north"]
                )
                np.testing.assert_array_equal(series["u"], [100.0 * j + i] * 2)
                np.testing.assert_array_equal(series["lat"], range(1, 7))

    def test_each_language_writes_the_same_file_and_loads_it_on_other_ranks(self):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        for ranks, program in enumerate(TOURS, start=2):
            self.tour(ranks, program, "save", folder / program)
        self.assertEqual(len({(folder / program).read_bytes() for program in TOURS}), 1)

        # Fortran's u(i, j) = 100 j + i, which is u[j - 1][i - 1] in C.
        j, i = np.mgrid[1:7, 1:11]
        with h5py.File(folder / TOURS[-1]) as file:
            np.testing.assert_array_equal(file["arrays/u"][...], 100.0 * j + i, strict=True)
            self.assertEqual((file["settings"].attrs["dt"], file["values"].attrs["step"]), (0.5, 42))

        for ranks, program, writer in zip((5, 1), TOURS, reversed(TOURS), strict=False):
            self.tour(ranks, program, "load", folder / writer)
