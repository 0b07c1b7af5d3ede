"""Checks the results of `selvage rotate --left REACH --right REACH` against numpy.roll, bit for bit."""

import argparse
import sys
from typing import Any

import h5py
import netCDF4
import numpy as np
from numpy.typing import NDArray


def stored_cells(path: str, name: str) -> NDArray[Any]:
    if h5py.is_hdf5(path):
        with h5py.File(path) as file:
            if "_NCProperties" not in file.attrs:
                return np.asarray(file[name][...])
    with netCDF4.Dataset(path) as file:
        file.set_auto_maskandscale(False)
        file.set_auto_chartostring(False)
        return np.asarray(file[name][...])


def bits(cells: NDArray[Any]) -> NDArray[Any]:
    """The cells as plain bytes, so that a NaN equals itself and -0.0 differs from 0.0."""
    return cells.view(f"V{cells.itemsize}")


def result_name(shift: int) -> str:
    return "center" if shift == 0 else f"left{-shift}" if shift < 0 else f"right{shift}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("file", "dataset", "out"):
        parser.add_argument(name)
    for name in ("axis", "reach"):
        parser.add_argument(name, type=int)
    arguments = parser.parse_args()

    wrong = 0
    source = stored_cells(arguments.file, arguments.dataset)
    with h5py.File(arguments.out) as out:
        x = bits(source)
        for shift in range(-arguments.reach, arguments.reach + 1):
            result = out[result_name(shift)]
            expected = np.roll(x, shift, arguments.axis)
            same = result.dtype == source.dtype and np.array_equal(bits(result[...]), expected)
            verdict = "equals" if same else "DIFFERS FROM"
            print(f"{result.name:7} {verdict} numpy.roll(x, {shift:2}, axis={arguments.axis})")
            wrong += not same
    print(f"{wrong} of the results differ." if wrong else "All results match NumPy bit for bit.")
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
