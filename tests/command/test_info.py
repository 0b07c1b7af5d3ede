"""info describes a file."""

import json

import h5py
import numpy as np
from harness import CommandTest


class Info(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        with h5py.File(self.source, "w") as file:
            t = file.create_dataset("run/T", (4, 6), ">f4", chunks=(2, 3), compression="lzf", shuffle=True)
            file["lon"] = np.arange(6)
            file["lon"].make_scale()
            t.dims[1].attach_scale(file["lon"])
            t.attrs.update(
                units="K", fill=np.nan, scale=np.float32(0.1), big=np.float32(1e20), most=2**63 - 1
            )
            t.attrs["latin1"] = np.bytes_(b"\xb0C")
            file.update(alias=h5py.SoftLink("/run/T"), broken=h5py.SoftLink("/gone"), loop=file["/"])
            file.update({"names": ["a", "bc"], "none": h5py.Empty("i1"), "red\x1b[31m\n": True})

    def nest(self, levels: int) -> str:
        """Adds a dataset at that depth, and returns its name."""
        with h5py.File(self.source, "a") as file:
            group = file
            for _ in range(levels - 1):
                group = group.create_group("g")
            group["x"] = np.arange(3)
        return "/g" * (levels - 1) + "/x"

    def test_a_dataset_at_the_limit_of_depth_is_listed_and_rotated(self) -> None:
        name = self.nest(1000)
        self.assertIn(f"{name} ", self.succeed("info", self.source))
        self.transform("rotate", name, "--axis 0 --by 1")
        self.assert_results({"x": (1, np.array([1, 2, 0]))})

    def test_a_deeper_one_is_refused_and_its_neighbors_are_still_read(self) -> None:
        name = self.nest(3000)
        for words, message in [([], "more than 1000 levels deep"), ([name], "3000 levels deep")]:
            done = self.selvage("info", self.source, *words)
            self.assertEqual(done.returncode, 1)
            self.assertIn(message, done.stderr)
        self.assertIn("(, lon)", self.succeed("info", self.source, "/run/T"))
        self.transform("rotate", "lon", "--axis 0 --by 1")
        self.assert_results({"lon": (1, np.array([1, 2, 3, 4, 5, 0]))})

    def test_json_gives_every_dataset_once_under_mpirun(self) -> None:
        report = json.loads(self.succeed("info", self.source, "--json", ranks=3))
        datasets = {dataset.pop("name"): dataset for dataset in report["datasets"]}
        self.assertEqual(list(datasets), ["/alias", "/lon", "/names", "/none", "/red\x1b[31m\n", "/run/T"])
        attributes = {
            "units": "K",
            "fill": "NaN",
            "scale": 0.1,
            "big": 1e20,
            "most": 2**63 - 1,
            "latin1": "\ufffdC",
        }
        expected = {
            "shape": [4, 6],
            "type": "float32",
            "big_endian": True,
            "dimensions": ["", "lon"],
            "layout": "chunked",
            "chunks": [2, 3],
            "filters": ["shuffle", "lzf"],
            "link": None,
            "attributes": attributes,
        }
        self.assertEqual(datasets["/run/T"], expected)
        self.assertEqual(datasets["/alias"], {**expected, "link": "/run/T"})
        self.assertEqual(
            (datasets["/names"]["type"], datasets["/none"]["shape"]), ("variable-length string", None)
        )
        self.assertEqual(report["unreadable"], [{"name": "/broken", "link": "/gone"}])

    def test_the_listing_has_a_line_for_each_name_and_no_control_characters(self) -> None:
        listing = self.succeed("info", self.source)
        self.assertEqual(len(listing.splitlines()), 1 + 7)
        self.assertRegex(listing, r"/run/T +4x6 +float32 +\(, lon\) +big-endian, chunks 2x3, shuffle, lzf\n")
        self.assertRegex(listing, r"/broken +a broken link to /gone\n")
        self.assertNotIn("\x1b", listing)

    def test_one_dataset_is_shown_with_its_attributes(self) -> None:
        details = self.succeed("info", self.source, "run/T")
        self.assertIn('  units = "K"\n', details)
        self.assertNotIn("/names", details)
