"""Time series, their XDMF files, and pictures."""

import os
import struct
import zlib
from xml.etree import ElementTree

import h5py
import netCDF4
import numpy as np
import oracles
from harness import AppTest


def palette_indices(path):
    """The pixels of a PNG file that has a palette and no filters."""
    data, chunks, at = path.read_bytes(), {}, 8
    while at < len(data):
        length, kind = struct.unpack_from(">I4s", data, at)
        chunks[kind] = chunks.get(kind, b"") + data[at + 8 : at + 8 + length]
        at += length + 12
    width, height = struct.unpack_from(">II", chunks[b"IHDR"])
    rows = np.frombuffer(zlib.decompress(chunks[b"IDAT"]), np.uint8).reshape(height, width + 1)
    assert not rows[:, 0].any()
    return rows[:, 1:]


def levels(x):
    return 254 * (x - x.min()) / np.ptp(x)


class Output(AppTest):
    def test_netcdf_reads_the_series_with_its_dimensions(self):
        self.report("heat --size 9 --steps 7 --output a.nc --output-every 3", 4)
        with netCDF4.Dataset(self.folder / "a.nc") as file:
            self.assertEqual(file["T"].dimensions, ("time", "y", "x"))
            self.assertEqual(list(file["step"]), [0, 3, 6, 7])
            np.testing.assert_allclose(file["time"], file["step"][:] * (10 / 9) ** 2 / 4.1)
            np.testing.assert_allclose(file["x"], (np.arange(9) + 0.5) * 10 / 9)
            for step, field in zip(file["step"], file["T"], strict=True):
                np.testing.assert_allclose(
                    field, oracles.heat(oracles.gaussian(9, 2), step, False), atol=1e-15
                )

    def test_the_xdmf_file_picks_each_record_whatever_the_name(self):
        name = "<a> & 'b' \"ü\".h5"
        self.report(["multigrid", "--size", 4, "--steps", 2, "--output-every", 1, "--output", name])
        series = self.datasets(name)
        grids = ElementTree.parse((self.folder / name).with_suffix(".xdmf")).findall("Domain/Grid/Grid")
        self.assertEqual([float(grid.find("Time").get("Value")) for grid in grids], [0, 1, 2])
        for record, grid in enumerate(grids):
            self.assertEqual([item.text for item in grid.find("Geometry")], [f"{name}:/{a}" for a in "xyz"])
            self.assertEqual([field.get("Name") for field in grid.iter("Attribute")], ["u", "r"])
            slab, source = grid.find("Attribute/DataItem")
            self.assertEqual(slab.text.split(), f"{record} 0 0 0 1 1 1 1 1 4 4 4".split())
            self.assertEqual(source.text, f"{name}:/u")
            self.assertEqual(tuple(map(int, source.get("Dimensions").split())), series["u"].shape)

    def test_a_small_field_is_enlarged_and_the_cavity_has_its_lid_on_top(self):
        speed = self.series("cavity --size 16 --steps 50 --frames new/frames", 3)["speed"][-1]
        pixels = palette_indices(self.folder / "new/frames/cavity-00000050.png")
        np.testing.assert_allclose(pixels, np.kron(levels(speed)[::-1], np.ones((32, 32))), atol=0.501)

    def test_a_large_field_is_averaged_in_its_middle_plane_the_same_on_any_ranks(self):
        field = np.random.default_rng(4).random((3, 8, 1030))
        with h5py.File(self.folder / "in.h5", "w") as file:
            file["x"] = field
        for ranks in (1, 4):
            self.report(f"heat --start in.h5 --steps 0 --frames {ranks}", ranks)
        one, four = (palette_indices(self.folder / f"{ranks}/heat-00000000.png") for ranks in (1, 4))
        np.testing.assert_array_equal(one, four)
        np.testing.assert_allclose(one, levels(field[1]).reshape(4, 2, 515, 2).mean((1, 3)), atol=1)

    def test_no_file_is_lost_to_a_slip(self):
        (self.folder / "a.h5").write_text("mine")
        (self.folder / "a.toml").write_text("size = 8")
        self.refuse("heat a.toml --output a.h5", 1, "add --overwrite", ranks=2)
        self.refuse("heat a.toml --checkpoint ./a.toml", 1, "both the settings file and the checkpoint")
        self.refuse("heat a.toml --output b.h5 --checkpoint b.h5", 1, "both the checkpoint and the output")
        self.refuse("heat a.toml --output b:c.h5", 2, "XDMF cannot name a file with a colon")
        self.refuse(["heat", "--output", os.fsdecode(b"caf\xe9.h5")], 2, "not UTF-8", errors="replace")
        self.refuse("heat a.toml --frames a.h5", 1, "cannot make the directory")
        self.refuse("heat a.toml --steps 1000000000000 --checkpoint none/c.h5", 1, "there is no directory")
        self.assertEqual(self.names(), ["a.h5", "a.toml"])
        self.assertEqual((self.folder / "a.h5").read_text(), "mine")
