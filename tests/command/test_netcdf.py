"""A netCDF variable keeps its meaning."""

from typing import Any

import h5py
import netCDF4
import numpy as np
from harness import CommandTest, rotations


def add(group: Any, name: str, dimensions: str, values: Any, kind: Any = "f8", **attributes: Any) -> None:
    variable = group.createVariable(name, kind, dimensions.split())
    variable[...] = values
    variable.setncatts(attributes)


class Netcdf(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        self.t = np.arange(2 * 3 * 6, dtype="f4").reshape(2, 3, 6)
        self.lon = np.arange(6) * 60.0
        self.edges = np.stack([self.lon - 30, self.lon + 30], axis=1)
        self.height = np.arange(18.0).reshape(6, 3)
        with netCDF4.Dataset(self.source, "w") as file:
            file.title = "a model"
            for name, length in {"time": None, "site": 3, "lon": 6, "side": 2}.items():
                file.createDimension(name, length)
            add(file, "lon", "lon", self.lon, units="degrees_east", bounds="edges")
            add(file, "site", "site", np.array(["Oslo", "Lima", "Perth"], object), str)
            add(file, "edges", "lon side", self.edges)
            add(file, "height", "lon site", self.height)
            add(file, "crs", "", 4326, "i4")
            add(file, "cov", "lon lon", np.arange(36.0).reshape(6, 6))
            add(
                file.createGroup("run"),
                "T",
                "time site lon",
                self.t,
                "f4",
                coordinates="height",
                grid_mapping="crs",
            )

    def test_a_single_rotation_moves_its_coordinates_with_it(self) -> None:
        self.transform("rotate", "/run/T", "--axis lon --by -2", ranks=3)
        with self.open_as_netcdf() as file:
            self.assertEqual(set(file.variables), {"T", "lon", "site", "edges", "height", "crs"})
            self.assertEqual(file["T"].dimensions, ("time", "site", "lon"))
            self.assertEqual(
                (file.title, file["lon"].units, file["crs"][...]), ("a model", "degrees_east", 4326)
            )
            self.assertEqual(list(file["site"]), ["Oslo", "Lima", "Perth"])
            self.assert_same_bits(file["T"][...], np.roll(self.t, 2, 2))
            for name, values in {"lon": self.lon, "edges": self.edges, "height": self.height}.items():
                self.assert_same_bits(file[name][...], np.roll(values, 2, 0))

    def test_a_single_slice_cuts_its_coordinates_with_it(self) -> None:
        self.transform("slice", "run/T", "--range 1:,-2:,1::2", ranks=2)
        with self.open_as_netcdf() as file:
            lengths = {name: len(dimension) for name, dimension in file.dimensions.items()}
            self.assertEqual(lengths, {"time": 1, "site": 2, "lon": 3, "side": 2})
            self.assertEqual(list(file["site"]), ["Lima", "Perth"])
            self.assert_same_bits(file["T"][...], self.t[1:, -2:, 1::2])
            self.assert_same_bits(file["edges"][...], self.edges[1::2])
            self.assert_same_bits(file["height"][...], self.height[1::2, -2:])

    def test_an_empty_slice_is_still_netcdf(self) -> None:
        self.transform("slice", "run/T", "--range :,:,3:3")
        with self.open_as_netcdf() as file:
            self.assertEqual(file["T"].shape, (2, 3, 0))

    def test_several_results_share_the_coordinates_of_the_axes_that_stay(self) -> None:
        self.transform("rotate", "run/T", "--axis site --left 1 --right 1", ranks=2)
        with self.open_as_netcdf() as file:
            self.assertEqual(file["left1"].dimensions, ("time", "site_left1", "lon"))
            self.assertEqual(list(file["site_left1"]), ["Lima", "Perth", "Oslo"])
            self.assert_same_bits(file["lon"][...], self.lon)
            self.assert_same_bits(file[file["left1"].coordinates][...], np.roll(self.height, -1, 1))
            self.assertEqual(file["left1"].ncattrs(), ["coordinates", "grid_mapping", "offset"])
        self.assert_results(rotations(self.t, 1, 1, 1))

    def test_a_coordinate_variable_stays_its_own_dimension(self) -> None:
        self.transform("rotate", "lon", "--axis lon --by 1", ranks=2)
        with self.open_as_netcdf() as file:
            self.assertEqual((file["lon"].dimensions, file["edges"].dimensions), (("lon",), ("lon", "side")))
            self.assert_same_bits(file["lon"][...], np.roll(self.lon, -1))

    def test_a_dimension_on_two_axes_that_move_differently_becomes_two(self) -> None:
        self.transform("slice", "cov", "--range :2,3:")
        with self.open_as_netcdf() as file:
            rows, columns = (file[name] for name in file["cov"].dimensions)
            self.assert_same_bits(rows[...], self.lon[:2])
            self.assert_same_bits(columns[...], self.lon[3:])

    def test_a_user_defined_type_stays_readable(self) -> None:
        with netCDF4.Dataset(self.source, "a") as file:
            cover = file.createEnumType("u1", "cover_t", {"clear": 0, "cloudy": 1})
            add(file, "cover", "lon", [0, 1, 1, 0, 0, 0], cover)
        self.transform("rotate", "cover", "--axis lon --by 1")
        with self.open_as_netcdf() as file:
            self.assertEqual(file["cover"].datatype.enum_dict, {"clear": 0, "cloudy": 1})
            self.assertEqual(list(file["cover"]), [1, 1, 0, 0, 0, 0])

    def test_netcdf_can_add_to_an_output_which_can_be_moved_again(self) -> None:
        self.transform("rotate", "run/T", "--axis lon --by 1")
        with netCDF4.Dataset(self.out, "a") as file:
            add(file, "extra", "lon", self.lon)
        self.out.replace(self.source)
        self.transform("rotate", "T", "--axis lon --by -1")
        with self.open_as_netcdf() as file:
            self.assert_same_bits(file["T"][...], self.t)
            self.assert_same_bits(file["lon"][...], self.lon)

    def test_h5pys_scales_and_labels_serve_as_dimensions(self) -> None:
        with h5py.File(self.source, "w") as file:
            file.update(x=self.height, degrees=self.lon)
            file["degrees"].make_scale()
            file["x"].dims[0].attach_scale(file["degrees"])
            file["x"].dims[1].label = "site"
        self.transform("rotate", "x", "--axis site --by 1")
        with self.open_as_netcdf() as file:
            self.assertEqual(file["x"].dimensions[0], "degrees")
            self.assert_same_bits(file["x"][...], np.roll(self.height, -1, 1))
