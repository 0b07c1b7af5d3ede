"""Each of NumPy's calls, on Selvage arrays and on NumPy's own."""

import itertools
import math
import operator
import random

import numpy as np
import selvage as sv
from support import PERCENT, Case, cells, run_planned

DTYPES = ["bool", "int8", "uint8", "int32", "int64", "uint64", "float32", "float64"]
EXACT = """
    add subtract multiply divide floor_divide remainder fmod negative positive absolute fabs sqrt square
    sign signbit copysign heaviside equal not_equal less less_equal greater greater_equal logical_and
    logical_or logical_xor logical_not bitwise_and bitwise_or bitwise_xor invert left_shift right_shift
    isnan isinf isfinite rint floor ceil trunc deg2rad rad2deg conjugate minimum maximum fmin fmax
""".split()
FROM_LIBM = """
    exp exp2 expm1 log log1p log2 log10 sin cos tan sinh cosh tanh arcsin arccos arctan arctan2 hypot cbrt
    power float_power reciprocal
""".split()


def hard_cells(dtype):
    if np.dtype(dtype).kind == "f":
        return np.array(
            [0.0, -0.0, 0.5, -0.5, 1.5, 2.5, -2.5, 3, -7, 0.1, 1e30, np.inf, -np.inf, np.nan], dtype
        )
    if dtype == "bool":
        return np.array([False, True])
    limits = np.iinfo(dtype)
    return np.array([n for n in (0, 1, 2, 7, -1, -3, limits.max, limits.min + 1) if n >= limits.min], dtype)


def sample(cases):
    """A share of the cases, which differs with the number of ranks."""
    cases = list(cases)
    return random.Random(sv.ranks()).sample(cases, math.ceil(len(cases) * min(PERCENT, 100) / 100))


class Ufuncs(Case):
    def check(self, name, dtypes, **comparison):
        ufunc = getattr(np, name)
        operands = [hard_cells(dtype) for dtype in dtypes]
        operands[0] = operands[0][:, None]
        with self.subTest(name, dtypes=dtypes):
            try:
                expected = ufunc(*operands)
            except TypeError:
                expected = np.float16(0)
            if name in ("floor", "ceil", "trunc") and operands[0].dtype.kind != "f":
                expected = operands[0]  # since NumPy 2.1
            if expected.dtype == np.float16:
                self.assertRaises(TypeError, ufunc, *map(sv.asarray, operands))
            else:
                self.assert_like_numpy(ufunc, *operands, expected=expected, **comparison)

    def test_exact_ufuncs_have_numpys_bits_and_types(self):
        mixed = [("int8", "uint8"), ("int32", "float32"), ("bool", "int8"), ("float32", "float64")]
        pairs = [(dtype, dtype) for dtype in DTYPES] + mixed
        cases = {(name, pair[: getattr(np, name).nin]) for name in EXACT for pair in pairs}
        for name, dtypes in sample(sorted(cases)):
            self.check(name, dtypes, signed_zeros="min" not in name and "max" not in name)

    def test_functions_of_libm_are_close_to_numpys(self):
        for name, (dtype, tolerance) in sample(itertools.product(FROM_LIBM, [("f4", 1e-6), ("f8", 1e-14)])):
            self.check(name, [dtype] * getattr(np, name).nin, tolerance=tolerance)

    def test_signed_and_unsigned_integers_compare_exactly(self):
        a, b = hard_cells("int64"), np.array([0, 1, 2**63 - 2, 2**63, 2**64 - 1], "uint64")
        for compare in (operator.lt, operator.ge, operator.eq):
            expected = np.array([[compare(x, y) for y in b.tolist()] for x in a.tolist()])
            self.assert_like_numpy(compare, a[:, None], b, expected=expected)
            self.assert_like_numpy(lambda x, y, f=compare: f(y, x), b, a[:, None], expected=expected)

    def test_python_numbers_take_the_type_of_the_array_as_in_numpy_2(self):
        for dtype, number, result in [
            ("float32", 0.1, "float32"),
            ("float32", np.float64(0.1), "float64"),
            ("float32", np.array(0.1), "float64"),
            ("float32", 2j, "complex64"),
            ("int8", 3, "int8"),
            ("int8", np.int64(3), "int64"),
            ("int8", 0.5, "float64"),
            ("uint8", True, "uint8"),
            ("bool", 2, "int64"),
        ]:
            with self.subTest(dtype=dtype, number=number):
                x = cells(5, dtype)
                expected = x.astype(result) + np.full(5, number, result)
                self.assert_like_numpy(lambda a, b=number: b + a, x, expected=expected)

    def test_a_python_integer_that_does_not_fit_is_compared_and_divides_but_is_not_added(self):
        x = cells(5, "uint8")
        self.assertRaisesRegex(OverflowError, "300 out of bounds for uint8", operator.add, sv.asarray(x), 300)
        self.assert_like_numpy(lambda a: (a < 300) & (a > -1), x, expected=np.ones(5, bool))
        self.assert_like_numpy(lambda a: a / 300, x, expected=x.astype(float) / 300)

    def test_complex_cells(self):
        self.assert_like_numpy(lambda z: z + 2 - np.roll(z, 1), cells(7, complex))
        self.assert_like_numpy(lambda z: 1j * z**2 / (z + 20) + z.mean(), cells(7, complex), tolerance=1e-14)


ARGUMENTS = {"x": cells((6, 7), seed=1), "f": cells((6, 7, 4), seed=2), "n": cells((6, 7), "int32", seed=3)}
CONSTANTS = {"np": np, "mask": cells((6, 7), bool, seed=4), "c": cells((6, 7), seed=5), "w": cells(4, seed=6)}

EXPRESSIONS = """
    abs(x) ** 0.5 + x ** 2 + x ** -1 + x ** 1 + x ** 0
    n ** 5 + n ** 0
    divmod(x, 0.7)[0] + divmod(n, -4)[1]
    np.round(x, 1) + np.round(x) + np.around(30 * x, -1)
    x.clip(None, 2) + np.clip(x, c, None) + np.clip(n, -1, 1.5)
    np.where(n, x, 2) + np.where(mask, 1, n)
    np.isclose(x, x + 1e-5 * c)
    np.add(n, n, dtype='f4')
    np.roll(f, (1, -2), (0, 2)) + np.roll(f, 2, (0, 1)) + np.roll(f, 10**6, 1)
    np.flip(f) + np.flipud(f) + np.fliplr(f)
    np.moveaxis(f, 0, -1).swapaxes(0, 1).T
    np.squeeze(np.expand_dims(x, (0, 2)), 2).ravel()
    f.reshape(-1, 4)[::5].flatten()
    np.broadcast_to(x[:, :1], (2, 6, 3))
    np.hstack([x, c, n]) + np.vstack([x.T, c.T, n.T]).T
    np.append(x[0], 3.0)
    np.concatenate([x, n], axis=None)
    np.repeat(np.repeat(x, 2, 0), 3, 1)
    np.pad(x, ((1, 2), (3, 0)), constant_values=((1, 2), (3, 4)))
    np.pad(n, 9, 'reflect') + np.pad(n, 9, 'wrap') + np.pad(n, (9,), 'symmetric')
    np.diff(x, 2, 0, prepend=0, append=c[:1]) + np.diff(n > 0, append=True)
    np.stack(np.gradient(x, 0.1, 0.3)) + np.stack(np.gradient(n, edge_order=2))
    n.sum() + n.sum((0, 1), keepdims=True) + n.prod(0) + np.add.reduce(n) + np.count_nonzero(n, 0)
    n.mean(1) + np.ptp(x, 1) + np.amax(f, (1, 2)) + np.maximum.reduce(x, 1)
    np.stack([x.any(), n.all(), x[:0].any(), x[:0].all(), np.array_equal(x, c), np.allclose(x, x)])
    x[2:2] + x[5:1].sum()
    x[None][:, ::-1][1:]
    x[-1, 2] * x[0, 0, ...]
    x[[]]
    f[..., [3, 0, 0]] + f[:, :, w > -20][..., 1:]
    f[[0, 2], :, [1, 3]] + f[1, :, [0, 1]]
    f[np.ix_([0, 2], [1, 1, 5])]
    x[np.nonzero(c < 8)]
    x.ravel()[np.r_[1:42, 0]]
    np.take(x, [1, 0], 1) + np.take(x, 8)
    np.stack([x[mask].max(), x[x > 0].min(), n[mask].sum(), n[n > 0].mean()])
    f[mask].max(0) + f[x > 0][:, ::-1].min(1).max()
    np.zeros((2, 3), like=x) + np.ones(3, 'i1', like=x) + np.full(3, 2.5, like=x)
    np.full_like(n, 2.7) + np.ones_like(x, 'f4', shape=7) + np.full_like(x, x[0])
    np.dot(n[0], n[1]) + np.vdot(n, n) + n @ n[0] + np.tensordot(n, n.T, 1)[0]
"""
ROUNDED = """
    x.sum() + x.mean(0) + f.sum((0, 2)) + x.astype('f4').mean()
    x.var() + np.std(f, 2, ddof=1) + x[mask].std()
    np.linalg.norm(x) + np.linalg.norm(f, axis=2) + np.linalg.norm(x[0], np.inf)
    f @ w + np.dot(c[:2].T[:4].T, f.transpose(0, 2, 1))[0]
    abs(x) ** 1.5 + 2 ** x + abs(x) ** c
"""
STATEMENTS = """
    x[mask] = 0
    x[x > 1] = -x[x > 1]
    x[mask] = c[mask]
    x[mask] += n[mask] * c[mask]
    n[x < 0] = 2.9
    f[mask, :] = (f * 2)[mask, :]
    f[mask] = w
    f[n > 0, 1] = f[n > 0, 3]
    f[1, :, w > 0] = 7
    g = f.T; g[1, :, x[:, 0] > 0] = np.arange(7)
    b = f[mask, :]; b = b[:, [1, 0, 3, 2]]; f *= 2; f[mask, :] = b
    b = f[x > 0]; b[:, 0] = b[:, 1] + 1; b *= 2; f[x > 0] = np.where(b > 0, b, 0)
    x[1:] = x[:-1]
    x[1:] += x[:-1]
    x[::-1, ::2] = c[:, 3:]
    x[0], x[-1] = x[-1], x[0]
    x[[0, 1]] = x[[1, 0]]
    x[[0, 0, 2], [1, 1, 3]] += [1, 2, 3]
    f[[0, 5], :, [1, 2]] = x[0]
    f[np.tile(np.nonzero(mask), 20)[0], np.tile(np.nonzero(mask), 20)[1]] = w
    x[:, 2] = x[None, None, :, 3]
    v = x[1:-1].T[::2]; x += 1; v[1:, None, 0] = 5; n[0, :4] = v[:, 1]
    v = f.reshape(42, 4); v[3:9, 1] = 0; v[::2].T[0] += 1
    v = f[:, :, 0].reshape(-1); v[5:20] = 1
    v = f[:, 1:].reshape(-1); v[5:20] = 1; x[0] = v[3:10]
    v = f[:, :, 0].ravel(); v[:] = 1
    v = x.copy(); v[:] = 0; w2 = +x; w2 += 1; same = x.astype(float, copy=False); same *= 2
    s = n.sum(); t = s; s += 1; e = x[0, 0]; x[0, 0] = t; x[1, 1] = e
    a, b, *_ = x; a += b
    np.multiply(x, 2, out=x[::-1]); np.negative(n, out=n, where=mask); np.max(f, 2, out=f[..., 0])
    np.copyto(x, 3, where=n > 0); n.fill(4)
    np.add.at(x, ([1, 1, 4], [2, 2, 0]), x[0, :3])
    n //= 2; n <<= 3; n |= 1; n %= 7; x /= 3; x **= 2
"""


class Calls(Case):
    def check(self, lines, form, **comparison):
        for line in lines.strip().splitlines():
            with self.subTest(line.strip()):
                scope = dict(CONSTANTS)
                exec(f"def function(x, f, n): {form.format(line.strip())}", scope)
                self.assert_like_numpy(scope["function"], *ARGUMENTS.values(), **comparison)

    def test_expressions_have_numpys_bits(self):
        self.check(EXPRESSIONS, "return {}")

    def test_sums_and_powers_are_close_to_numpys(self):
        self.check(ROUNDED, "return {}", tolerance=1e-6)

    def test_assignments_change_what_numpys_do(self):
        self.check(STATEMENTS, "{}; return x")

    def test_a_sum_is_exact(self):
        x = cells((30, 20)) * 10.0 ** cells((30, 20), int, seed=1)
        self.assert_like_numpy(np.sum, x, expected=np.array(math.fsum(x.ravel())))

    def test_outside_a_step_reductions_and_cells_are_numpys_scalars(self):
        x = cells((5, 4), "float32")
        u = sv.asarray(x)
        self.assertEqual(
            [(type(s), s) for s in (u.max(), u[1, 2])], [(np.float32, x.max()), (np.float32, x[1, 2])]
        )
        self.assert_same(u[u > 0], x[x > 0])

    def test_a_large_numpy_array_is_a_constant_with_the_cells_that_it_had(self):
        x, weights = cells((70, 80)), cells((70, 80), seed=1)
        expected = x * weights + 2 * weights

        def step(u):
            first = u * weights
            weights[:] *= 2
            return first + weights

        self.assert_same(run_planned(step, [x], 1)[0], expected)

    def test_rotations_slices_shifts_and_pads_of_the_library(self):
        x = cells((9, 5))
        for i in range(4):
            self.assert_like_numpy(
                lambda u, i=i: sv.multi_rotate(u, 0, 1, 2)[i], x, expected=np.roll(x, i - 1, 0)
            )
            self.assert_like_numpy(
                lambda u, i=i: sv.multi_slice(u, np.s_[1:, :2], 0, 1, 2)[i], x, expected=x[1 + i : 6 + i, :2]
            )
        mirror = sv.Boundary.reflect().negated()
        self.assert_like_numpy(lambda u: sv.shift(u, 0, -1, mirror), x, expected=np.vstack([-x[1], x[:-1]]))
        self.assert_like_numpy(lambda u: sv.pad(u, [(0, 1), 0], mirror), x, expected=np.vstack([x, -x[-2]]))
