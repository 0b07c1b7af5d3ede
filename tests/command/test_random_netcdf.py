"""Seeded random netCDF files mean to the library and the command what they mean to netCDF4-python."""

import random
from typing import Any

import netCDF4
import numpy as np
from harness import PERCENT, Array, range_text, result_names
from netcdf_oracle import NetcdfTest, stored_cells, variables_in
from random_netcdf import write_random_file


def nearest(group: Any, name: str) -> Any:
    while group is not None and name not in group.variables:
        group = group.parent
    return group and group.variables[name]


def key_of(dimension: Any) -> tuple[str, str]:
    return dimension.group().path, dimension.name


class RandomNetcdf(NetcdfTest):
    def test_the_library_reads_every_variable_on_one_to_five_ranks(self) -> None:
        count = max(40 * PERCENT // 100, 10)
        for ranks in range(1, 6):
            paths = [self.folder / f"{seed}.nc" for seed in range(ranks, count + 1, 5)]
            for path in paths:
                write_random_file(path, int(path.stem))
            self.assert_read_as_by_netcdf(paths, ranks)

    def assert_moved(self, after: Any, before: Any, taken: dict[tuple[str, str], Array], deep: bool) -> None:
        """`taken` has the indices that are taken along each dimension that moves."""
        indices = [taken.get(key_of(dimension), np.arange(len(dimension))) for dimension in before.get_dims()]
        self.assert_same_bits(stored_cells(after), np.asarray(stored_cells(before)[np.ix_(*indices)]))
        self.assertEqual([name.split("_")[0] for name in after.dimensions], list(before.dimensions))
        self.assertEqual(set(after.ncattrs()) - {"offset"}, set(before.ncattrs()))
        if not deep:
            return
        for name, dimension in zip(after.dimensions, before.get_dims(), strict=True):
            coordinates = dimension.group().variables.get(dimension.name)
            if coordinates is not None and coordinates.dimensions == (dimension.name,):
                if nearest(before.group(), dimension.name) is coordinates:
                    self.assert_moved(after.group()[name], coordinates, taken, False)
        for attribute in {"coordinates", "ancillary_variables"} & set(before.ncattrs()):
            for new, old in zip(*(v.getncattr(attribute).split() for v in (after, before)), strict=True):
                self.assert_moved(after.group()[new], nearest(before.group(), old), taken, False)

    def test_the_command_moves_a_variable_with_all_that_goes_with_it(self) -> None:
        for seed in range(max(30 * PERCENT // 100, 10)):
            write_random_file(self.source, seed)
            rng = random.Random(seed)
            with self.subTest(seed=seed), netCDF4.Dataset(self.source) as source:
                plain = [(n, v) for n, v in variables_in(source) if 0 < v.ndim == len(set(v.dimensions))]
                name, before = rng.choice(plain)
                axis, ranks = rng.randrange(before.ndim), 1 + seed % 5
                length, moved = before.shape[axis], key_of(before.get_dims()[axis])
                taken: dict[str, dict[tuple[str, str], Array]]
                if seed % 4 == 0:
                    self.transform("rotate", name, f"--axis {axis} --by 2", ranks)
                    taken = {before.name: {moved: np.roll(np.arange(length), -2)}}
                elif seed % 4 == 1:
                    ranges = [slice(rng.randrange(n), None, rng.randint(1, 2)) for n in before.shape]
                    self.transform("slice", name, f"--range {range_text(ranges)}", ranks)
                    pairs = zip(before.get_dims(), ranges, strict=True)
                    taken = {before.name: {key_of(d): np.arange(len(d))[r] for d, r in pairs}}
                elif seed % 4 == 2 or length < 3:
                    self.transform(
                        "rotate", name, f"--axis {before.dimensions[axis]} --left 2 --right 1", ranks
                    )
                    taken = {
                        r: {moved: np.roll(np.arange(length), i - 2)}
                        for i, r in enumerate(result_names(2, 1))
                    }
                else:
                    self.transform("slice", name, f"--range :: --axis {axis} --left 1 --right 1", ranks)
                    taken = {
                        r: {moved: np.arange(i, length - 2 + i)} for i, r in enumerate(result_names(1, 1))
                    }
                with self.open_as_netcdf() as file:
                    self.assertEqual(file.title, source.title)
                    for result, indices in taken.items():
                        self.assert_moved(file[result], before, indices, True)
