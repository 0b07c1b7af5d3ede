"""A build without netCDF-C reads netCDF-4 through HDF5, and refuses what that would get wrong."""

import netCDF4
import numpy as np
from harness import CommandTest
from test_netcdf import add


class WithoutNetcdf(CommandTest):
    def test_a_variable_is_read_rightly_or_refused(self) -> None:
        with netCDF4.Dataset(self.source, "w") as file:
            for name, length in {"time": None, "lat": 3, "station": 4, "y": 2}.items():
                file.createDimension(name, length)
            add(file, "time", "time", range(5))
            add(file, "lat", "station", [30, 40, 50, 60])
            add(file, "y", "y station", np.ones((2, 4)))
            add(file, "curved", "y station", np.ones((2, 4)))
            file.createVariable("short", "f8", ["time"])[:3] = 1
        netCDF4.Dataset(self.folder / "old.nc", "w", format="NETCDF3_CLASSIC").close()
        for words, message in {
            "in.h5 station": "a netCDF dimension that has no variable",
            "in.h5 short": 'shorter than its dimension "time"',
            "in.h5 curved": "a coordinate with several axes",
            "in.h5 lat --format classic": "built without netCDF-C",
            "old.nc x": "built without netCDF-C",
        }.items():
            done = self.selvage("rotate", *words.split(), "--axis", 0, "--by", 1, "-o", self.out, ranks=2)
            self.assertEqual((done.returncode, done.stderr.count(message)), (1, 1), done.stderr)
        self.transform("rotate", "lat", "--axis station --by 1", ranks=2)
        with self.open_as_netcdf() as file:
            self.assertEqual(list(file["lat"]), [40, 50, 60, 30])
