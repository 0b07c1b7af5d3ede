"""Each mistake gets one message and the right exit code, and damages nothing."""

import os
import resource
import shlex
import unittest
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from harness import CommandTest

ROTATE = "rotate in.h5 x -o out.h5"
SLICE = "slice in.h5 x -o out.h5"
BY_ONE = "--axis 0 --by 1"


class Refusals(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        self.store(**{"x": np.arange(24.0).reshape(4, 6), "g/y": 1})

    def contents(self) -> dict[Path, object]:
        return {path: path.is_file() and path.read_bytes() for path in self.folder.rglob("*")}

    def refuse(self, line: str, message: str, code: int = 1, ranks: int = 0, **options: Any) -> None:
        with self.subTest(line):
            before = self.contents()
            done = self.selvage(*shlex.split(line), ranks=ranks, **options)
            # mpirun adds remarks of its own.
            said = [
                text for text in done.stderr.splitlines() if not ranks or "selvage" in text or "HDF5" in text
            ]
            self.assertEqual((done.returncode, done.stdout, len(said)), (code, "", 1), done.stderr)
            self.assertIn(message, said[0])
            self.assertEqual(self.contents(), before)

    def test_wrong_usage_is_exit_code_2(self) -> None:
        for line, message in {
            "": "the subcommands are rotate, slice, info",
            "spin in.h5": '"spin" is no subcommand',
            f"rotate in.h5 x {BY_ONE}": "--output is required",
            f"{ROTATE} {BY_ONE} --fast": "--fast",
            f"{ROTATE} --axis 0": "either --by",
            f"{ROTATE} {BY_ONE} --left 1": "either --by",
            f"{ROTATE} --axis 0 --by 1.5": "whole number",
            f"{ROTATE} --axis 0 --left -1": "--left is -1",
            f"{ROTATE} --axis 0 --left 4000000000": "from 0 to 10000",
            f"{ROTATE} --axis 0 --right {10**30}": "whole number",
            f"{ROTATE} --axis 0 --left 1 --keep right1": "the results are left1 to center",
            f"{ROTATE} {BY_ONE} --keep center": "--keep chooses among",
            f"{ROTATE} {BY_ONE} --format grib": "give netcdf4, classic",
            f"{ROTATE} {BY_ONE} --ranks 2,2": "this run has 1 rank",
            f"{SLICE} --range 1:x": "not START:END",
            f"{SLICE} --range 3": "write a range",
            f"{SLICE} --range ::-1": "step must be 1 or more",
            f"{SLICE} --range : --left 1": "--axis goes with",
        }.items():
            self.refuse(line, message, code=2)

    def test_an_axis_or_a_range_that_the_dataset_lacks_is_a_failure(self) -> None:
        for line, message in {
            f"{ROTATE} --axis 2 --by 1": 'no axis "2"; give one of 0, 1',
            f"{ROTATE} --axis lon --by 1": 'no axis "lon"',
            f"{ROTATE} {BY_ONE} --ranks 1": "--ranks is for 1 axis",
            f"rotate in.h5 g/y {BY_ONE} -o out.h5": "a single value",
            f"{SLICE} --range :,0:7": "outside axis 1",
            f"{SLICE} --range -5:": "give bounds from -4 to 4",
            f"{SLICE} --range 3:1": "after its end",
            f"{SLICE} --range :,:,:": "--range is for 3 axes",
            f"{SLICE} --range 0:3 --axis 0 --left 2 --right 2": "it needs 4 cells",
        }.items():
            self.refuse(line, message)

    def test_a_mistake_is_reported_once_under_mpirun(self) -> None:
        self.refuse(
            f"rotate in.h5 z {BY_ONE} -o out.h5", 'no dataset "z"; its datasets are /g/y, /x', ranks=3
        )
        self.refuse(f"{ROTATE} --axis 0", "either --by", code=2, ranks=3)

    def test_a_file_that_is_not_whole_hdf5_is_named_for_what_it_is(self) -> None:
        (self.folder / "old.nc").write_bytes(b"CDF\x01 and so on")
        (self.folder / "cut.h5").write_bytes(self.source.read_bytes()[:-20])
        self.refuse(f"rotate none.h5 x {BY_ONE} -o out.h5", 'there is no file "none.h5"')
        self.refuse(f"rotate old.nc x {BY_ONE} -o out.h5", "classic netCDF", ranks=2)
        self.refuse("info cut.h5", "truncated")
        with h5py.File(self.source, "a"):
            self.refuse("info in.h5", "open for writing in another program")

    def test_a_dataset_that_cannot_be_moved_is_named_for_what_it_is(self) -> None:
        with h5py.File(self.source, "a") as file:
            file.update(words=["a", "bc"], seven=np.zeros([1] * 7), null=h5py.Empty("f4"))
            file["nested"] = np.array([(1, "a")], [("n", "i4"), ("name", h5py.string_dtype())])
            file["broken"] = h5py.ExternalLink("gone.h5", "/x")
            file.create_dataset("odd", (4,), "f4", compression=511, allow_unknown_filter=True)
            file.create_dataset("vast", (2**24, 2**24), "f8", chunks=(8, 8))
            file.create_dataset("torn", (8,), "f4", compression="gzip").id.write_direct_chunk(
                (0,), b"not gzip"
            )
        for dataset, message in {
            "words": "variable length",
            "nested": "variable length",
            "seven": "has 7 axes",
            "null": "null dataspace",
            "g": "is a group",
            "broken": "gone.h5",
            "odd": "number 511",
            "vast": "on one node",
            "torn": "may be damaged",
        }.items():
            self.refuse(f"rotate in.h5 {dataset} {BY_ONE} -o out.h5", message)

    def test_the_input_is_never_the_output(self) -> None:
        (self.folder / "soft.h5").symlink_to("in.h5")
        os.link(self.source, self.folder / "hard.h5")
        for out in ("./in.h5", "soft.h5", "hard.h5"):
            self.refuse(f"rotate in.h5 x {BY_ONE} -o {out} --overwrite", "is the input file")
        with h5py.File(self.folder / "front.h5", "w") as file:
            file["linked"] = h5py.ExternalLink("in.h5", "/x")
            layout = h5py.VirtualLayout((4, 6), "f8")
            layout[...] = h5py.VirtualSource("in.h5", "x", (4, 6))
            file.create_virtual_dataset("virtual", layout)
        for dataset in ("linked", "virtual"):
            self.refuse(f"rotate front.h5 {dataset} {BY_ONE} -o in.h5 --overwrite", "holds the input")

    def test_an_output_that_exists_or_cannot_be_written_is_left_alone(self) -> None:
        self.out.write_text("precious")
        os.mkfifo(self.folder / "pipe")
        self.refuse(f"{ROTATE} {BY_ONE}", "add --overwrite")
        self.refuse(f"rotate in.h5 x {BY_ONE} -o missing/out.h5", "there is no directory", ranks=2)
        self.refuse(f"rotate in.h5 x {BY_ONE} -o . --overwrite", "it is a directory")
        self.refuse(f"rotate in.h5 x {BY_ONE} -o pipe --overwrite", "not a regular file")

    @unittest.skipIf(os.geteuid() == 0, "root may write anywhere")
    def test_a_protected_output_is_left_alone(self) -> None:
        self.out.touch(0o444)
        (self.folder / "locked").mkdir(0o555)
        self.refuse(f"{ROTATE} {BY_ONE} --overwrite", "Permission denied")
        self.refuse(f"rotate in.h5 x {BY_ONE} -o locked/out.h5", "Permission denied")

    def test_too_little_room_is_found_before_reading_and_keeps_the_old_output(self) -> None:
        self.out.write_text("precious")
        with h5py.File(self.source, "w") as file:
            file.create_dataset("x", (4096, 4096), "f8", chunks=True)

        def limit_file_size() -> None:
            resource.setrlimit(resource.RLIMIT_FSIZE, (100 << 20, 100 << 20))

        self.refuse(f"{ROTATE} {BY_ONE} --overwrite --progress", "make room", preexec_fn=limit_file_size)
