"""The time series that the library appends to are ordinary ones to h5py and netCDF."""

import subprocess

import h5py
import netCDF4
import numpy as np
from harness import TIMEOUT_SECONDS, Array, CommandTest, command_line


def steps(count: int) -> Array:
    return np.arange(float(count)).reshape(count, 1, 1) * np.ones((200, 301))


class Series(CommandTest):
    def append_two_steps(self) -> None:
        subprocess.run(
            command_line(["appends", self.out, 2], 3, "WRITER"), check=True, timeout=TIMEOUT_SECONDS
        )

    def test_a_new_series_opens_in_both(self) -> None:
        self.append_two_steps()
        with h5py.File(self.out) as file:
            self.assertEqual((file["x"].maxshape, file["x"].attrs["units"]), ((None, 200, 301), b"K"))
            self.assert_same_bits(file["x"][...], steps(2))
        with self.open_as_netcdf() as file:
            self.assertTrue(file["x"].get_dims()[0].isunlimited())
            self.assertEqual((file["x"].units, list(file.spacing)), ("K", [0.5, 0.25]))
            self.assertEqual(list(file["time"]), [0, 0.5])
            self.assert_same_bits(file["x"][...], steps(2))

    def test_a_compressed_netcdf_variable_grows_along_its_unlimited_dimension(self) -> None:
        with netCDF4.Dataset(self.out, "w") as file:
            for name, length in {"time": None, "lat": 200, "lon": 301}.items():
                file.createDimension(name, length)
            file.createVariable("time", "f8", ["time"])[0] = 0
            file.createVariable("x", "f8", ["time", "lat", "lon"], zlib=True)[:1] = steps(1)
        self.append_two_steps()
        with self.open_as_netcdf() as file:
            self.assertEqual(file["x"].dimensions, ("time", "lat", "lon"))
            self.assertEqual(list(file["time"]), [0, 0.5, 1])
            self.assert_same_bits(file["x"][...], steps(3))
