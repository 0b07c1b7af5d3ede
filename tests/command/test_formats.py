"""Files are taken as people have them, and types and attributes are kept."""

import h5py
import numpy as np
from harness import Array, CommandTest, rotations

TYPES = {
    "half": "f2",
    "big_endian": ">i8",
    "extended": np.longdouble,
    "bool": "?",
    "complex": ">c8",
    "string": "S5",
    "opaque": "V3",
    "enum": h5py.enum_dtype({"sea": 0, "land": 1}, "i2"),
    "array": ("f4", (2, 3)),
    "record": [("id", "u1"), ("at", ">f8", (2,)), ("inner", [("name", "S2")])],
}


class Formats(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        self.x = np.arange(35, dtype="i4").reshape(5, 7)

    def assert_rotates(self, dataset: str, x: Array) -> None:
        self.transform("rotate", dataset, "--axis 1 --left 1 --right 1 --ranks 1,3", ranks=3)
        self.assert_results(rotations(x, 1, 1, 1))

    def test_any_fixed_size_type_is_moved_and_kept_bit_for_bit(self) -> None:
        rng = np.random.default_rng(22)
        for name, kind in TYPES.items():
            with self.subTest(name):
                raw = rng.integers(0, 256, (5, 7, np.dtype(kind).itemsize), "u1")
                with h5py.File(self.source, "w") as file:
                    dataset = file.create_dataset("x", (5, 7), np.dtype(kind)).id
                    stored_type = dataset.get_type().copy()
                    dataset.write(h5py.h5s.ALL, h5py.h5s.ALL, raw, stored_type)
                self.transform("rotate", "x", "--axis 1 --by 2 --ranks 1,2", ranks=2)
                with h5py.File(self.out) as file:
                    self.assertEqual(file["x"].id.get_type(), stored_type)
                    moved = np.empty_like(raw)
                    file["x"].id.read(h5py.h5s.ALL, h5py.h5s.ALL, moved, stored_type)
                self.assert_same_bits(moved, np.roll(raw, -2, 1))

    def test_a_compressed_dataset_in_nested_groups_of_a_matlab_file_is_read(self) -> None:
        with h5py.File(self.source, "w", userblock_size=512, libver="latest") as file:
            file.create_dataset("a/b/x", data=self.x, chunks=(2, 3), compression="gzip", fletcher32=True)
        with self.source.open("r+b") as stream:
            stream.write(b"MATLAB 7.3 MAT-file")
        self.assert_rotates("a/b/x", self.x)

    def test_a_slice_of_short_rows_is_the_same_in_any_chunks(self) -> None:
        x = np.arange(90 * 70 * 3, dtype="f8").reshape(90, 70, 3)
        for chunks in (None, (32, 32, 3), (40, 30, 2)):
            with h5py.File(self.source, "w") as file:
                file.create_dataset("x", data=x, chunks=chunks)
            self.transform("slice", "x", "--range 5:,:,1:2", ranks=2)
            self.assert_results({"x": (0, x[5:, :, 1:2])})

    def test_an_empty_matlab_array_stays_empty(self) -> None:
        with h5py.File(self.source, "w") as file:
            file["x"] = np.uint64([0, 3])
            file["x"].attrs.update(MATLAB_class=np.bytes_("single"), MATLAB_empty=np.uint8(1))
        self.transform("rotate", "x", "--axis 0 --by 1", ranks=2)
        self.assert_results({"x": (1, np.zeros((3, 0), "f4"))})
        with h5py.File(self.out) as file:
            self.assertNotIn("MATLAB_empty", file["x"].attrs)

    def test_a_companion_without_dimensions_moves_only_if_it_has_the_datasets_shape(self) -> None:
        self.store(x=self.x, error=-self.x, other=np.arange(7))
        with h5py.File(self.source, "a") as file:
            file["x"].attrs.update(ancillary_variables="error other", coordinates="cartesian")
        self.transform("rotate", "x", "--axis 1 --left 1")
        with h5py.File(self.out) as file:
            attributes = file["left1"].attrs
            self.assertEqual(
                (attributes["ancillary_variables"], attributes["coordinates"]), (b"error_left1", "cartesian")
            )
            self.assert_same_bits(file["error_left1"][...], np.roll(-self.x, -1, 1))

    def test_links_are_followed_and_the_result_has_the_name_that_was_asked_for(self) -> None:
        (self.folder / "parts").mkdir()
        with h5py.File(self.folder / "parts/other.h5", "w") as file:
            file["deep/x"] = self.x
        self.source = self.folder / "parts/in.h5"
        self.store(far=h5py.ExternalLink("other.h5", "/deep"), alias=h5py.SoftLink("/far/x"))
        self.transform("slice", "alias", "--range 1:", ranks=2)
        self.assert_results({"alias": (0, self.x[1:])})

    def test_a_virtual_dataset_is_read_from_its_sources(self) -> None:
        layout = h5py.VirtualLayout(self.x.shape, self.x.dtype)
        for row, cells in enumerate(self.x):
            with h5py.File(self.folder / f"row{row}.h5", "w") as file:
                file["x"] = cells
            layout[row] = h5py.VirtualSource(f"row{row}.h5", "x", cells.shape)
        with h5py.File(self.source, "w") as file:
            file.create_virtual_dataset("x", layout)
        self.assert_rotates("x", self.x)

    def test_a_committed_type_is_kept(self) -> None:
        with h5py.File(self.source, "w") as file:
            file["types/center"] = np.dtype([("a", ">i2"), ("b", "f4")])
            x = self.x.astype(file["types/center"].dtype)
            file.create_dataset("x", data=x, dtype=file["types/center"])
            file["x"].attrs.create("first", x[0, 0], dtype=file["types/center"])
        self.assert_rotates("x", x)

    def test_attributes_are_kept_but_for_references(self) -> None:
        ragged = np.array([np.arange(2), np.arange(3)], h5py.vlen_dtype("i8"))
        kept = {
            "text": "naïve {0} %s",
            "fixed": np.bytes_("abc"),
            "texts": ["a", "bc"],
            "matrix": np.eye(2, dtype=">f4"),
            "large": np.arange(20000.0),
            "nothing": h5py.Empty("f4"),
            "ragged": ragged,
        }
        with h5py.File(self.source, "w", libver="latest") as file:
            file["x"] = self.x
            file["x"].attrs.update({**kept, "offset": 0.25, "self": file["x"].ref})
            file.attrs["title"] = "a run"
        self.assert_rotates("x", self.x)
        with h5py.File(self.source) as source, h5py.File(self.out) as file:
            self.assertEqual(dict(file.attrs), {"title": "a run"})
            for result in file.values():
                self.assertEqual(set(result.attrs), {*kept, "offset", "source_offset"})
                self.assertEqual(result.attrs["source_offset"], 0.25)
                for name in kept:
                    self.assertEqual(repr(result.attrs[name]), repr(source["x"].attrs[name]))
                    self.assertEqual(
                        result.attrs.get_id(name).get_type(), source["x"].attrs.get_id(name).get_type()
                    )

    def test_odd_names_stay_text(self) -> None:
        name = "t {0} %n $(x)"
        self.source, self.out = self.folder / "in: {}.h5", self.folder / "12:00 %s" / "ufs:out é.h5"
        self.out.parent.mkdir()
        self.store(**{name: self.x})
        report = self.transform("rotate", name, "--axis 0 --by 1", ranks=2)
        self.assertEqual((report["dataset"], report["output"]), ("/" + name, str(self.out)))
        self.assert_results({name: (1, np.roll(self.x, -1, 0))})
