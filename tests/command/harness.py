"""Runs the selvage command in a directory of its own, and says what NumPy would have written."""

import json
import os
import shutil
import subprocess
import tempfile
import unittest
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import h5py
import netCDF4
import numpy as np

Array = np.ndarray[Any, Any]
Results = dict[str, tuple[int, Array]]
"""The offset and the cells of each result, by name and in order."""

TIMEOUT_SECONDS = 60
PERCENT = int(os.environ.get("SELVAGE_TEST_PERCENT", "100"))


def command_line(words: Sequence[object], ranks: int = 0, program: str = "SELVAGE") -> list[str]:
    """`program` is a variable of the environment. With no ranks, it runs without mpirun."""
    launcher = [os.environ["MPIEXEC"], os.environ["MPIEXEC_NUMPROC_FLAG"], ranks] if ranks else []
    return [str(word) for word in (*launcher, os.environ[program], *words)]


def result_names(left: int, right: int) -> list[str]:
    return [*(f"left{k}" for k in range(left, 0, -1)), "center", *(f"right{k + 1}" for k in range(right))]


def rotations(x: Array, axis: int, left: int, right: int) -> Results:
    names = result_names(left, right)
    return {name: (left - i, np.roll(x, i - left, axis)) for i, name in enumerate(names)}


def slices(x: Array, ranges: Sequence[slice], axis: int, left: int, right: int) -> Results:
    start, end, step = ranges[axis].indices(x.shape[axis])
    results = {}
    for i, name in enumerate(result_names(left, right)):
        shifted = list(ranges)
        shifted[axis] = slice(start + i, end - (left + right) + i, step)
        results[name] = (i - left, x[tuple(shifted)])
    return results


def range_text(ranges: Sequence[slice]) -> str:
    return ",".join(":".join("" if v is None else str(v) for v in (r.start, r.stop, r.step)) for r in ranges)


class CommandTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="selvage-test-"))
        self.addCleanup(shutil.rmtree, self.folder)
        self.source = self.folder / "in.h5"
        self.out = self.folder / "out.h5"

    def store(self, **datasets: Any) -> None:
        with h5py.File(self.source, "w") as file:
            file.update(datasets)

    def names(self) -> list[str]:
        return sorted(path.name for path in self.folder.iterdir())

    def selvage(self, *words: object, ranks: int = 0, **options: Any) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            command_line(words, ranks),
            cwd=self.folder,
            env={**os.environ, "MPIEXEC_TIMEOUT": str(TIMEOUT_SECONDS)},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=TIMEOUT_SECONDS + 10,
            **options,
        )

    def succeed(self, *words: object, ranks: int = 0) -> str:
        """What a run that must succeed, with nothing on standard error, prints."""
        done = self.selvage(*words, ranks=ranks)
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        return done.stdout

    def transform(self, operation: str, dataset: str, options: str, ranks: int = 0) -> Any:
        """Runs an operation from self.source to self.out, and returns its JSON report."""
        shared = ["-o", self.out, "--overwrite", "--json", "--no-progress"]
        return json.loads(
            self.succeed(operation, self.source, dataset, *options.split(), *shared, ranks=ranks)
        )

    def assert_same_bits(self, actual: Array, expected: Array) -> None:
        self.assertEqual((actual.shape, actual.dtype), (expected.shape, expected.dtype))
        self.assertTrue(actual.tobytes() == expected.tobytes(), f"\n{actual}\nis not\n{expected}")

    def assert_results(self, expected: Results) -> None:
        with h5py.File(self.out) as file:
            self.assertEqual([name for name in file["/"] if "offset" in file[name].attrs], list(expected))
            for name, (offset, cells) in expected.items():
                self.assertEqual(file[name].attrs["offset"], offset)
                self.assert_same_bits(file[name][...], cells)

    def open_as_netcdf(self) -> Any:
        """The output in netCDF4, once ncdump, where it is installed, has read it without complaint."""
        if shutil.which("ncdump"):
            dump = subprocess.run(["ncdump", "-c", self.out], capture_output=True, timeout=TIMEOUT_SECONDS)
            self.assertEqual((dump.returncode, dump.stderr), (0, b""))
        return netCDF4.Dataset(self.out)
