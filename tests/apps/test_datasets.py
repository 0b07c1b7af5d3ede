"""selvage-heat from a dataset."""

import unittest

import h5py
import netCDF4
import numpy as np
import oracles
from harness import ROOT, AppTest

SAMPLES = ROOT.parent / "shared" / "data"


class Datasets(AppTest):
    def store(self, **datasets):
        with h5py.File(self.folder / "in.h5", "w") as file:
            file.update(datasets)

    def assert_diffuses(self, options, start, ranks, periodic=False):
        series = self.series(
            ["heat", "--steps", 5, "--walls", "periodic" if periodic else "fixed", *options], ranks
        )
        np.testing.assert_allclose(
            series["T"], [start, oracles.heat(start, 5, periodic)], rtol=1e-13, atol=1e-13
        )

    def test_any_real_type_and_any_number_of_axes(self):
        random = np.random.default_rng(2)
        for shape, dtype, ranks in (
            ((9,), "i8", 2),
            ((1, 6, 1, 7), ">f4", 4),
            ((2, 5), "u1", 3),
            ((4, 3, 5, 4), "f8", 5),
        ):
            values = (100 * random.random(shape)).astype(dtype)
            self.store(x=values)
            self.assert_diffuses(["--start", "in.h5"], values.squeeze(), ranks)

    def test_one_record_of_a_packed_variable_whose_missing_cells_insulate(self):
        values = np.ma.masked_less(np.random.default_rng(3).integers(0, 100, (3, 6, 8)), 20)
        with netCDF4.Dataset(self.folder / "in.nc", "w") as file:
            dimensions = [file.createDimension(name, n) for name, n in zip("tyx", values.shape, strict=True)]
            file.createVariable("x", "f8", "x")[:] = range(8)
            variable = file.createVariable("sst", "i2", dimensions, fill_value=-1)
            variable.scale_factor = 0.5
            variable[:] = values
        start = values[1].astype(float).filled(np.nan)
        self.assert_diffuses(["--start", "in.nc", "--record", 1], start, 3, periodic=True)

    def test_what_cannot_diffuse_is_refused(self):
        self.store(one=[[1.0]], waves=np.ones(4, complex), hot=[0, np.inf, 0])
        self.refuse("heat --start in.h5", 1, "give --dataset and one of /hot, /one, /waves", ranks=2)
        self.refuse("heat --start in.h5 --dataset one", 1, "fewer than two cells")
        self.refuse("heat --start in.h5 --dataset waves", 1, "holds complex128, not real numbers")
        self.refuse("heat --start in.h5 --dataset hot", 2, "infinite cells")

    def test_a_restart_from_other_cells_is_refused(self):
        self.store(a=np.ones((4, 4)), b=np.eye(4))
        self.report("heat --start in.h5 --dataset a --checkpoint c.h5")
        self.refuse("heat --start in.h5 --dataset b --restart c.h5", 1, "start_checksum is")

    @unittest.skipUnless(SAMPLES.is_dir(), "the sample files are absent")
    def test_real_temperatures(self):
        with netCDF4.Dataset(SAMPLES / "nc4uvt.nc") as file:
            start = file["T"][0].filled()
        self.assert_diffuses(["--start", SAMPLES / "nc4uvt.nc", "--dataset", "T"], start, 4)
