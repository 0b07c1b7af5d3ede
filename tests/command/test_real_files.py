"""Public files from other programs give the answers of NumPy and netCDF. They are not in the project."""

import itertools
import os
import shutil
import unittest
from pathlib import Path

import h5py
import netCDF4
import numpy as np
import xarray
from harness import PERCENT, range_text, rotations, slices
from netcdf_oracle import NetcdfTest

SAMPLES = Path(__file__).resolve().parents[3] / "shared" / "data"
DATASETS = {
    "nc4uvt.nc": ["T", "U", "V", "grp1/T", "grp1/U", "grp1/V"],
    "era5_1995-07-14T12.nc": ["t2m", "d2m", "sp", "u10", "v10", "t2m_C", "d2m_C"],
    "colorado_elev.nc": ["z"],
    "partial.mat": ["var1", "var2"],
    "compound-dtype-complex.h5": ["c8", "c16", "<c8", "<c16", ">c8", ">c16"],
    "smpl_SDSextendible.h5": ["ExtendibleArray"],
}


@unittest.skipUnless(SAMPLES.is_dir(), "the sample files are absent")
class RealFiles(NetcdfTest):
    def test_five_rotations_of_temperature_in_longitude_equal_numpy_roll(self) -> None:
        source = SAMPLES / "nc4uvt.nc"
        options = "--axis lon --left 2 --right 2 -o out.h5".split()
        self.assertEqual(self.selvage("rotate", source, "/T", *options, ranks=4).returncode, 0)
        with h5py.File(source) as file:
            self.assert_results(rotations(file["T"][...], 3, 2, 2))
        with self.open_as_netcdf() as file:
            self.assertEqual(file["left2"].long_name, "Temperature")

    def test_every_dataset_and_every_file_on_one_to_five_ranks(self) -> None:
        for turn, (name, datasets) in enumerate(DATASETS.items()):
            self.source = SAMPLES / name
            runs = list(zip(range(max(5, len(datasets))), itertools.cycle(datasets)))
            for run, dataset in runs[turn % 3 :: 3] if PERCENT < 100 else runs:
                with self.subTest(file=name, dataset=dataset, run=run), h5py.File(self.source) as file:
                    x, ranks = file[dataset][...], 1 + run % 5
                    layout = ",".join(["1"] * (x.ndim - 1) + ["0"])
                    options = f"--axis -1 --left 2 --right 1 --ranks {layout}"
                    if run % 2 == 0:
                        self.transform("rotate", dataset, options, ranks)
                        self.assert_results(rotations(x, -1, 2, 1))
                    else:
                        ranges = [slice(-length // 2, None, 2) for length in x.shape[:-1]] + [slice(1, None)]
                        self.transform("slice", dataset, f"{options} --range {range_text(ranges)}", ranks)
                        self.assert_results(slices(x, ranges, -1, 2, 1))

    def test_a_variable_means_the_same_to_netcdf_after_a_rotation(self) -> None:
        for name, dataset in [
            ("era5_1995-07-14T12.nc", "t2m"),
            ("nc4uvt.nc", "grp1/U"),
            ("colorado_elev.nc", "z"),
        ]:
            self.source = SAMPLES / name
            with self.subTest(name), netCDF4.Dataset(self.source) as source:
                before = source[dataset]
                across = before.dimensions[-1]
                self.transform("rotate", dataset, f"--axis {across} --by 40", ranks=2)
                with self.open_as_netcdf() as file:
                    after = file[before.name]
                    self.assertEqual(after.dimensions, before.dimensions)
                    self.assertEqual(set(after.ncattrs()), {*before.ncattrs(), "offset"})
                    self.assert_same_bits(after[...], np.roll(before[...], -40, -1))
                    self.assert_same_bits(file[across][...], np.roll(before.group()[across][...], -40))

    @unittest.skipUnless(os.environ["SELVAGE_WITH_NETCDF"] == "1", "it needs netCDF-C")
    def test_the_library_unpacks_every_variable_as_netcdf_does(self) -> None:
        for ranks, sample in enumerate(sorted(SAMPLES.glob("*.nc")), start=3):
            self.assert_read_as_by_netcdf([Path(shutil.copy(sample, self.folder))], ranks)

    def test_xarray_finds_a_slice_where_it_would_take_it(self) -> None:
        for name, dataset in [("era5_1995-07-14T12.nc", "sp"), ("nc4uvt.nc", "V"), ("colorado_elev.nc", "z")]:
            self.source = SAMPLES / name
            with self.subTest(name), xarray.open_dataset(self.source) as source:
                ranges = (slice(None),) * (source[dataset].ndim - 2) + (slice(7, -9, 3), slice(20, None, 2))
                self.transform("slice", dataset, f"--range {range_text(ranges)}", ranks=2)
                with xarray.open_dataset(self.out) as after:
                    xarray.testing.assert_equal(after[dataset], source[dataset][ranges])
