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
