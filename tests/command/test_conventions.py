"""netCDF files as their owners have them: every format, clashing names, and the CF conventions."""

import json
import random
import subprocess
from typing import Any

import h5py
import netCDF4
import numpy as np
import xarray
from harness import TIMEOUT_SECONDS, CommandTest, command_line
from netcdf_oracle import stored_cells
from random_netcdf import FORMATS
from test_netcdf import add

CLASSIC_FORMATS = {
    "classic": "NETCDF3_CLASSIC",
    "64bit-offset": "NETCDF3_64BIT_OFFSET",
    "cdf5": "NETCDF3_64BIT_DATA",
}
FILL = netCDF4.default_fillvals["f8"]


class Conventions(CommandTest):
    def create(self, kind: str = "NETCDF4", **lengths: int | None) -> Any:
        file = netCDF4.Dataset(self.source, "w", format=kind)
        for name, length in lengths.items():
            file.createDimension(name, length)
        return file

    def refuse(self, message: str, *words: object, ranks: int = 0) -> None:
        done = self.selvage(*words, ranks=ranks)
        self.assertEqual((done.returncode, done.stderr.count(message)), (1, 1), done.stderr)
        self.assertEqual(self.names(), ["in.h5"])

    def test_a_variable_may_have_the_name_of_a_dimension_that_is_not_its_own(self) -> None:
        with self.create(lat=3, station=4) as file:
            add(file, "lat", "station", [30, 40, 50, 60])
            add(file, "T", "lat station", np.zeros((3, 4)), coordinates="lat")
        for name in ("lat", "T"):
            self.transform("rotate", name, "--axis station --by 1", ranks=2)
            with self.open_as_netcdf() as file:
                self.assertEqual(
                    (file["lat"].dimensions, list(file["lat"])), (("station",), [40, 50, 60, 30])
                )
                self.assertEqual(file[name].dimensions, ("lat", "station")[name == "lat" :])

    def test_a_dimension_that_has_no_variable_is_none(self) -> None:
        for kind in FORMATS[:2]:
            with self.create(kind, x=3) as file:
                add(file, "T", "x", [1, 2, 3], units="K")
            (dataset,) = json.loads(self.succeed("info", self.source, "--json"))["datasets"]
            self.assertEqual((dataset["name"], dataset["attributes"]), ("/T", {"units": "K"}))
            words = "rotate in.h5 x --axis 0 --by 1 -o out.h5".split()
            self.refuse("a netCDF dimension that has no variable; its datasets are /T", *words, ranks=2)

    def test_a_variable_is_as_long_as_its_unlimited_dimensions(self) -> None:
        with self.create(time=None, x=2) as file:
            add(file, "time", "time", range(5))
            file.createVariable("T", "f8", ["time"])[:3] = [10, 11, 12]
            file.createVariable("late", "i2", ["x", "time"], fill_value=-1)[:, :2] = [[1, 2], [3, 4]]
        self.transform("rotate", "T", "--axis time --by 1", ranks=3)
        with self.open_as_netcdf() as file:
            self.assertEqual(list(stored_cells(file["T"])), [11, 12, FILL, FILL, 10])
        self.transform("slice", "late", "--range :,1:")
        with self.open_as_netcdf() as file:
            self.assertEqual(stored_cells(file["late"]).tolist(), [[2, -1, -1, -1], [4, -1, -1, -1]])

    def test_coordinates_with_two_axes_and_the_names_of_dimensions_move(self) -> None:
        cells = np.arange(12.0).reshape(3, 4)
        with self.create(lat=3, lon=4) as file:
            add(file, "lat", "lat lon", cells + 100)
            add(file, "lon", "lat lon", cells + 200)
            add(file, "T", "lat lon", cells, coordinates="lat lon")
        self.transform("rotate", "T", "--axis lon --by 1", ranks=2)
        with self.open_as_netcdf() as file:
            self.assertEqual(file["T"].coordinates, "lat lon")
            for name, first in {"T": 0, "lat": 100, "lon": 200}.items():
                self.assertEqual(file[name].dimensions, ("lat", "lon"))
                self.assert_same_bits(file[name][...], np.roll(cells + first, -1, 1))

    def test_xarray_finds_each_of_several_results_at_its_own_coordinates(self) -> None:
        cells = np.arange(18.0).reshape(3, 6)
        before = xarray.Dataset(
            {"T": (("lat", "lon"), cells, {"cell_methods": "lon: mean (interval: 1 degree) lat: point"})},
            {"lat": [-30, 0, 30], "lon": np.arange(6) * 60.0, "area": (("lat", "lon"), cells + 50)},
        )
        before.to_netcdf(self.source)
        for operation, options in (("rotate", ""), ("slice", "--range ::")):
            self.transform(operation, "T", f"--axis lon --left 2 --right 2 {options}", ranks=2)
            with xarray.open_dataset(self.out) as after:
                for i, name in enumerate(["left2", "left1", "center", "right1", "right2"]):
                    suffix = "" if name == "center" else f"_{name}"
                    self.assertEqual(after[name].dims, ("lat", f"lon{suffix}"))
                    self.assertEqual(
                        after[name].cell_methods, f"lon{suffix}: mean (interval: 1 degree) lat: point"
                    )
                    moved = (
                        before.roll(lon=i - 2, roll_coords=True)
                        if not options
                        else before.isel(lon=[i, i + 1])
                    )
                    self.assertEqual(set(after[name].coords), {"lat", f"lon{suffix}", f"area{suffix}"})
                    for new, old in {
                        name: "T",
                        "lat": "lat",
                        f"lon{suffix}": "lon",
                        f"area{suffix}": "area",
                    }.items():
                        np.testing.assert_array_equal(after[new], moved[old])

    def test_every_attribute_that_names_a_variable_leads_to_one_that_has_moved(self) -> None:
        row = np.arange(4.0)
        with self.create(lev=2, x=4, y=2) as file:
            file.external_variables = "volume"
            add(file, "lev", "lev", [0, 1], formula_terms="a: hyam ps:PS p0: gone")
            add(file, "hyam", "lev", [5, 6], actual_range=[5, 6], compress="y")
            for name in ("x", "PS", "area", "flag", "error"):
                add(file, name, "x", row, actual_range=[0, 3])
            add(file, "crs", "", 0)
            names = {
                "cell_measures": "area: area volume: volume",
                "ancillary_variables": "flag,\tgone  /error",
                "grid_mapping": "crs: x gone: x",
                "bounds": "gone",
                "geometry": "crs",
            }
            add(file, "T", "lev x", [row, row], actual_range=[0, 3], **names)
        self.transform("slice", "T", "--range :,1:")
        with self.open_as_netcdf() as file:
            kept = {"ancillary_variables": "flag error", "grid_mapping": "crs: x", "offset": 0}
            self.assertEqual(file["T"].__dict__, {"cell_measures": names["cell_measures"], **kept})
            self.assertEqual(file["lev"].formula_terms, "a: hyam ps: PS")
            self.assertEqual((list(file["hyam"].actual_range), len(file.dimensions["y"])), ([5, 6], 2))
            for name in ("x", "PS", "area", "flag", "error"):
                self.assertEqual((list(file[name]), file[name].ncattrs()), ([1, 2, 3], []))
        self.transform("rotate", "T", "--axis x --by 1")
        with self.open_as_netcdf() as file:
            self.assertEqual(list(file["T"].actual_range), [0, 3])

    def test_the_output_may_be_in_any_format(self) -> None:
        cells = np.arange(600 * 500, dtype="f4").reshape(600, 500)
        with self.create(y=600, x=500, letter=2) as file:
            add(file, "x", "x", range(500))
            add(file, "code", "letter", np.array([b"a", b"b"]), "S1")
            file.createVariable("T", ">f4", ["y", "x"], endian="big")[...] = cells
            file["T"].setncatts({"coordinates": "code", "count": np.int64(3)})
            add(file, "wide", "x", range(500), "u8")
        for ranks, (name, kind) in enumerate({**CLASSIC_FORMATS, "netcdf4": "NETCDF4"}.items(), start=2):
            self.transform("rotate", "T", f"--axis x --by 3 --format {name}", ranks)
            with self.open_as_netcdf() as file:
                self.assertEqual((file.data_model, file["T"].offset, file["T"].count), (kind, 3, 3))
                self.assertEqual((file["x"][0], file["code"][...].tobytes()), (3, b"ab"))
                np.testing.assert_array_equal(file["T"][...], np.roll(cells, -3, 1))
        self.out.unlink()
        words = "rotate in.h5 wide --axis 0 --by 1 -o out.h5 --format classic".split()
        self.refuse('this format cannot hold "wide", which is uint64', *words, ranks=2)

        self.store(x=cells[:2, :3])
        self.transform("rotate", "x", "--axis 1 --left 1 --format classic")
        with self.open_as_netcdf() as file:
            self.assertEqual(file["left1"].dimensions, ("axis0", "axis1"))

    def test_types_of_the_files_own_keep_their_names(self) -> None:
        record = np.dtype([("id", "i2"), ("at", "f8", (2,))])
        with self.create(x=3) as file:
            place = file.createCompoundType(record, "place_t")
            cells = np.array([(i, (i, -i)) for i in range(3)], place.dtype)
            add(file, "place", "x", cells, place, coordinates="track", first=cells[:1])
            track = file.createVariable("track", file.createVLType("i4", "track_t"), ["x"])
            for i in range(3):
                track[i] = np.arange(i + 1, dtype="i4")
        self.transform("slice", "place", "--range ::2", ranks=2)
        with self.open_as_netcdf() as file:
            self.assertEqual(
                (file["place"].datatype.name, file["track"].datatype.name), ("place_t", "track_t")
            )
            self.assertEqual(file["place"][...]["at"].tolist(), [[0, 0], [2, -2]])
            self.assertEqual([list(cell) for cell in file["track"]], [[0], [0, 1, 2]])
            self.assertEqual(file["place"].first["id"], 0)

    def test_a_classic_file_that_netcdf_would_not_write_again_is_moved(self) -> None:
        with self.create("NETCDF3_CLASSIC", x=2) as file:
            add(file, "T", "x", [1, -999.9], "f4", XFillValue=-999.9, mXs="speed", NAME="wind")
            add(file, "n", "x", [1, 2], "i2", XFillValue="none")
        self.source.write_bytes(self.source.read_bytes().replace(b"XFill", b"_Fill").replace(b"mXs", b"m/s"))
        self.transform("rotate", "T", "--axis x --by 1")
        with self.open_as_netcdf() as file:
            self.assertEqual((file["T"][...].tolist(), file["T"].m_s), ([None, 1], "speed"))
            self.assertEqual(file["T"].source_NAME, "wind")
        self.transform("rotate", "n", "--axis x --by 1")
        with self.open_as_netcdf() as file:
            self.assertEqual(file["n"].source_FillValue, "none")

    def test_a_classic_file_that_is_cut_short_anywhere_is_refused(self) -> None:
        for seed, kind in enumerate(CLASSIC_FORMATS.values()):
            with self.create(kind, time=None, x=3) as file:
                add(file, "x", "x", [1, 2, 3], units="m")
                for name in ["u", "v"][: 1 + seed % 2]:
                    add(file, name, "time x", np.ones((4, 3)), "i2")
            whole = self.source.read_bytes()
            self.assertIn("4x3", self.succeed("info", self.source))
            for length in (4, random.Random(seed).randrange(5, 100), len(whole) - 3):
                self.source.write_bytes(whole[:length])
                self.refuse("truncated", "info", self.source)

    def test_a_path_that_netcdf_would_take_for_something_else_is_a_path(self) -> None:
        for kind in FORMATS[:2]:
            with self.create(kind, x=2) as file:
                add(file, "T", "x", [1, 2])
            self.source.rename(self.folder / " a\\b#mode=zarr.nc")
            self.succeed(
                "rotate", " a\\b#mode=zarr.nc", "T", "--axis", "x", "--by", 1, "-o", self.out, "--overwrite"
            )
            with self.open_as_netcdf() as file:
                self.assertEqual(list(file["T"]), [2, 1])

    def test_what_h5py_has_added_to_a_netcdf_file_is_still_read(self) -> None:
        with self.create(x=2) as file:
            add(file, "T", "x", [1, 2])
        for name, value in {"half": np.float16([1, 2]), "loop": h5py.SoftLink("/")}.items():
            with h5py.File(self.source, "a") as file:
                file[name] = value
            for dataset in ("T", "half"):
                self.transform("rotate", dataset, "--axis 0 --by 1")
                with h5py.File(self.out) as file:
                    self.assertEqual(list(file[dataset]), [2, 1])

    def test_a_link_into_a_netcdf_file_leads_to_its_variable(self) -> None:
        with self.create(time=None) as file:
            add(file, "time", "time", range(3))
            file.createVariable("T", "f8", ["time"])[0] = 10
        self.source.rename(self.folder / "other.nc")
        self.store(far=h5py.ExternalLink("other.nc", "/T"))
        self.transform("rotate", "far", "--axis time --by 1")
        with self.open_as_netcdf() as file:
            self.assertEqual(
                (list(stored_cells(file["far"])), list(file["time"])), ([FILL, FILL, 10], [1, 2, 0])
            )

    def test_the_library_appends_records_to_a_classic_file(self) -> None:
        for ranks, kind in enumerate(CLASSIC_FORMATS.values(), start=1):
            with self.create(kind, time=None, lat=200, lon=301) as file:
                add(file, "time", "time", [0])
                add(file, "x", "time lat lon", np.zeros((1, 200, 301)))
            words = command_line(["appends", self.source, 4], ranks, "WRITER")
            subprocess.run(words, check=True, timeout=TIMEOUT_SECONDS)
            with netCDF4.Dataset(self.source) as file:
                self.assertEqual(
                    (file.data_model, file["x"].units, list(file.spacing)), (kind, "K", [0.5, 0.25])
                )
                self.assertEqual(list(file["time"]), [0, 0.5, 1, 1.5, 2])
                np.testing.assert_array_equal(file["x"][...].T, np.broadcast_to(range(5), (301, 200, 5)))
