"""rotate and slice give NumPy's answer."""

import random

import h5py
import numpy as np
from harness import CommandTest, range_text, rotations, slices


class Operations(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        self.x = np.arange(6 * 8, dtype="f8").reshape(6, 8)
        self.store(x=self.x)

    def test_random_rotations_and_slices_equal_numpys(self) -> None:
        rng = random.Random(21)
        for trial in range(15):
            shape = [
                rng.randint(1, 9 if trial % 2 else 4) for _ in range(rng.randint(1, 3 if trial % 2 else 6))
            ]
            x = np.frombuffer(rng.randbytes(4 * int(np.prod(shape))), "f4").reshape(shape)
            self.store(x=x)
            axis, ranks = rng.randrange(-len(shape), len(shape)), 1 + trial % 5
            layout = ["1"] * len(shape)
            layout[axis if trial % 4 else rng.randrange(len(shape))] = str(ranks)
            options = f"--axis {axis} --ranks {','.join(layout)}"
            with self.subTest(trial=trial, shape=shape, options=options):
                if trial % 3 == 0:
                    left, right = rng.randint(0, 11), rng.randint(0, 3)
                    self.transform("rotate", "x", f"{options} --left {left} --right {right}", ranks)
                    self.assert_results(rotations(x, axis, left, right))
                    continue
                ranges = [
                    slice(rng.randint(0, n // 2), rng.choice([None, n]), rng.randint(1, 3)) for n in shape
                ]
                room = shape[axis] - ranges[axis].start
                left, right = rng.randint(0, room // 2), rng.randint(0, room // 2)
                options += f" --range {range_text(ranges)} --left {left} --right {right}"
                self.transform("slice", "x", options, ranks)
                self.assert_results(slices(x, ranges, axis, left, right))

    def test_a_single_rotation_takes_any_amount(self) -> None:
        for by in (-3, 19, -(2**63)):
            self.transform("rotate", "x", f"--axis 1 --by {by} --ranks 1,0", ranks=3)
            self.assert_results({"x": (by, np.roll(self.x, -by % 8, 1))})

    def test_a_slice_takes_negative_bounds_and_leaves_later_axes_whole(self) -> None:
        self.transform("slice", "x", "--range -4:-1", ranks=2)
        self.assert_results({"x": (0, self.x[-4:-1])})
        self.transform("slice", "x", f"--range :,-7::{2**63 - 1}")
        self.assert_results({"x": (0, self.x[:, 1:2])})

    def test_empty_arrays_and_empty_slices_give_empty_datasets(self) -> None:
        self.transform("slice", "x", "--range 2:2", ranks=2)
        self.assert_results({"x": (0, self.x[2:2])})
        self.store(x=np.zeros((0, 3), "i2"))
        self.transform("rotate", "x", "--axis 0 --left 1", ranks=2)
        self.assert_results(rotations(np.zeros((0, 3), "i2"), 0, 1, 0))

    def test_several_rotations_are_one_exchange_of_the_edges(self) -> None:
        report = self.transform("rotate", "x", "--axis 1 --left 2 --right 1 --ranks 1,4", ranks=4)
        self.assertEqual(
            (report["exchanges"], report["messages"], report["bytes"]), (1, 4 * 2, 4 * 3 * 6 * 8)
        )
        self.assertEqual(report["ranks"], [1, 4])
        self.assertEqual([result["offset"] for result in report["results"]], [2, 1, 0, -1])

    def test_keep_neither_writes_nor_fetches_the_other_results(self) -> None:
        report = self.transform(
            "rotate", "x", "--axis 1 --left 2 --right 2 --keep center,left2 --ranks 1,4", 4
        )
        everything = rotations(self.x, 1, 2, 2)
        self.assert_results({name: everything[name] for name in ("left2", "center")})
        self.assertEqual((report["messages"], report["bytes"]), (4, 4 * 2 * 6 * 8))

    def test_a_kept_slice_has_its_own_name_and_offset(self) -> None:
        self.transform("slice", "x", "--range 1:6 --axis 0 --left 1 --right 2 --keep right2", ranks=3)
        self.assert_results({"right2": (2, self.x[4:6])})

    def test_a_slice_reads_only_its_range_of_a_dataset_larger_than_memory(self) -> None:
        with h5py.File(self.source, "w") as file:
            file.create_dataset("x", (2**24, 2**24), "f8", chunks=(8, 8))[-6:, 100:108] = self.x
        self.transform("slice", "x", "--range -6:,100:108", ranks=2)
        self.assert_results({"x": (0, self.x)})

    def test_a_shard_of_several_slabs_arrives_whole(self) -> None:
        x = np.arange(2 * 4200 * 4100, dtype="i4").reshape(2, 4200, 4100)
        self.store(x=x)
        self.transform("rotate", "x", "--axis 1 --by 5 --ranks 1,2,1", ranks=2)
        self.assert_results({"x": (5, np.roll(x, -5, 1))})
