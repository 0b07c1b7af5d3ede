"""What the tests of the Python package share. Every rank runs every test."""

import os
import unittest

import numpy as np
import selvage as sv

PERCENT = int(os.environ.get("SELVAGE_TEST_PERCENT", "100"))
FIRST_SEED = int(os.environ.get("SELVAGE_TEST_SEED", "0"))


def seeds(count):
    """Each number of ranks gets cases of its own."""
    first = FIRST_SEED + 100_000 * sv.ranks()
    return range(first, first + max(count * PERCENT // 100, 1))


def cells(shape, dtype=float, seed=0):
    """Numbers of both signs, with fractions if the type has them."""
    values = np.random.default_rng(seed).uniform(-9, 9, shape)
    kind = np.dtype(dtype).kind
    if kind == "c":
        values = values + 1j * np.flip(values)
    return np.array(values > 0 if kind == "b" else abs(values) if kind == "u" else values).astype(dtype)


def run_on_numpy(step, arrays, steps):
    arrays = [array.copy() for array in arrays]
    for _ in range(steps):
        results = step(*arrays)
        results = () if results is None else results if isinstance(results, tuple) else (results,)
        arrays[: len(results)] = [np.array(result) for result in results]
    return arrays


def run_planned(step, arrays, steps, **options):
    arrays = [sv.asarray(array) for array in arrays]
    sv.compile(step, *arrays, **options).run(steps)
    return arrays


class Case(unittest.TestCase):
    def setUp(self):
        self.enterContext(np.errstate(all="ignore"))

    def assert_same(self, got, expected, tolerance=0.0, signed_zeros=True):
        """The same type, shape and bits, except that any NaN will do for another."""
        got, expected = np.asarray(got), np.asarray(expected)
        self.assertEqual((got.dtype, got.shape), (expected.dtype, expected.shape))
        if tolerance:
            np.testing.assert_allclose(got, expected, rtol=tolerance, atol=tolerance)
            return
        np.testing.assert_array_equal(got, expected)
        if got.dtype.kind == "f" and signed_zeros:
            np.testing.assert_array_equal(np.signbit(got) & (got == 0), np.signbit(expected) & (got == 0))

    def assert_like_numpy(self, function, *arrays, expected=None, **comparison):
        """The function gives NumPy's result and leaves NumPy's arguments, both at once and in a plan."""
        changed = [array.copy() for array in arrays]
        expected = np.array(function(*changed)) if expected is None else expected

        def step(result, *inputs):
            value = function(*inputs)
            self.assertEqual((value.dtype, value.shape), (expected.dtype, expected.shape))
            result[...] = value

        eager = [sv.asarray(array) for array in arrays]
        planned = run_planned(step, [np.zeros_like(expected), *arrays], 1, kernels="interpreted")
        for results in ([function(*eager), *eager], planned):
            for got, wanted in zip(results, [expected, *changed], strict=True):
                self.assert_same(got, wanted, **comparison)
