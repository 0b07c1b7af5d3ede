"""What cannot be done raises one of Python's usual errors on every rank, and says what to do."""

import math
import pickle
import traceback

import numpy as np
import selvage as sv
from support import Case, cells

ALWAYS = [
    ("u + u[1:]", ValueError, "shape"),
    ("u[:2] = u", ValueError, r"from shape \(6, 5\) into shape \(2, 5\)"),
    ("u[6]", IndexError, "index 6 is out of bounds for axis 0 with size 6"),
    ("u[:, [0, -6]]", IndexError, "index -6 is out of bounds for axis 1"),
    ("u[0, 0, 0]", IndexError, "too many indices"),
    ("u[0.5]", IndexError, "0.5 is no index"),
    ("u[::0]", ValueError, "step cannot be zero"),
    ("u[u[0] > 0]", IndexError, "the mask has the shape"),
    ("u[u.astype(int)]", IndexError, "integers is no index"),
    ("u[[0] * 999]", IndexError, "too long"),
    ("u[u > 0] = u[u < 0]", ValueError, "two different masks"),
    ("u[u > 0] = np.ones(3)", ValueError, "cannot be paired"),
    ("u[u > 0][0]", IndexError, "cannot be indexed again"),
    ("np.roll(u[u > 0], 1)", TypeError, "np.where"),
    ("np.roll(u, 1, 2)", IndexError, "axis 2 is out of bounds"),
    ("np.roll(u, 0.5, 0)", TypeError, "integer"),
    ("np.sort(u)", TypeError, "np.sort is not supported.*np.asarray"),
    ("np.fft.fft(u)", TypeError, "np.fft is not supported"),
    ("np.arcsinh(u)", TypeError, "np.arcsinh is not supported"),
    ("np.add.accumulate(u)", TypeError, "np.add.accumulate is not supported"),
    ("np.sum(u, where=True)", TypeError, "np.sum .* takes only .*'where'"),
    ("np.where(u > 0)", TypeError, "index with the mask"),
    ("np.pad(u, 1, 'mean')", ValueError, "'mean' is not supported"),
    ("np.pad(u, -1)", ValueError, "pad"),
    ("np.concatenate([u, u.T])", ValueError, "6x5 and part 1 is 5x6"),
    ("u.reshape(7, -1)", ValueError, "cannot reshape"),
    ("u[(None,) * 5] + 1", ValueError, "6 axes"),
    ("u[:0].max()", ValueError, "no cells"),
    ("u.astype('f2')", TypeError, "cannot hold float16"),
    ("u + 'a'", TypeError, "cannot hold"),
    ("u + None", TypeError, "cannot hold"),
    ("u & u", TypeError, "bitwise_and"),
    ("abs(u * 1j)", TypeError, "complex"),
    ("n = u.astype(int); n += 0.5", TypeError, "float64, which cannot be written to int64"),
    ("np.broadcast_to(u, (2, 6, 5))[0] = 1", ValueError, "read-only"),
    ("a = np.eye(6, 5); a += u", TypeError, "np.zeros_like"),
    ("sv.shift(u, 0, 1, 'edge')", TypeError, "boundaries cannot be 'edge'"),
    ("pickle.dumps(u)", TypeError, "cannot be pickled"),
]
IN_A_STEP = [
    ("if u[0, 0] > 0: pass", TypeError, "An `if`.* cannot be recorded.*np.where"),
    ("min(u.max(), 1)", TypeError, "np.minimum"),
    ("math.sqrt(u.max())", TypeError, "not those of math"),
    ("np.roll(u, u.astype(int).max(), 0)", TypeError, "must be Python numbers"),
    ("np.asarray(u)", TypeError, "cannot be recorded"),
    ("np.eye(6, 5)[1:] = u[1:]", TypeError, r"np.zeros\(shape, like=u\)"),
    ("np.array([u, u])", TypeError, "np.stack"),
    ("u.local", TypeError, "between runs"),
    ("u[sv.step()] = 0", IndexError, "sv.record"),
    ("rate.value", TypeError, "use the parameter itself"),
    ("sv.compile(np.negative, u)", TypeError, "inner step"),
    ("u = u + 1", ValueError, "changes no Selvage array"),
    ("return u[1:]", ValueError, r"result 0 .* \(5, 5\), but argument 0 has \(6, 5\)"),
    ("return u > 0", TypeError, "holds bool, but argument 0 holds float64"),
    ("return u, u", TypeError, "argument 1, which is a ndarray.*sv.asarray"),
    ("return u, c, u", ValueError, "3 results, but has 2 arguments"),
    ("c[0] = 1", ValueError, "read-only"),
]
AT_ONCE = [
    ("bool(u > 0)", ValueError, "has 30; reduce it"),
    ("u[1:].local", ValueError, "is a view"),
    ("sv.step()", RuntimeError, "only in a step"),
    ("sv.zeros((10**7, 10**7))", MemoryError, "use more"),
    ("sv.zeros((-1, 2))", ValueError, "-1"),
    ("sv.zeros(3, comm='world')", TypeError, "comm"),
    ("sv.zeros(3, grid=u.grid)", ValueError, r"the grid's is \(6, 5\)"),
    ("sv.Parameter(1).value = 0.5", TypeError, "cannot be set to 0.5"),
    ("sv.compile(np.negative, u, kernels='fast')", ValueError, 'kernels is "fast"; give one of'),
    ("sv.compile(np.negative, u, disable=['nothing'])", ValueError, "nothing"),
    ("sv.compile(np.negative, u).run(-1)", ValueError, "steps is -1"),
    ("sv.compile(np.negative, u).run(1e3)", TypeError, "integer"),
    ("sv.compile(np.negative, u).run_until(sv.asarray(False))", ValueError, "that the step writes"),
    ("k = []; sv.compile(lambda a: k.append(a + 1) or -a, u); k[0] + 1", RuntimeError, "has no cells"),
]


class Errors(Case):
    def check(self, cases, call):
        x = cells((6, 5))
        u = sv.asarray(x)
        for line, kind, words in cases:
            scope = {"np": np, "sv": sv, "math": math, "pickle": pickle, "rate": sv.Parameter(1.0)}
            exec(f"def step(u, c):\n    {line}", scope)
            with self.subTest(line), self.assertRaisesRegex(kind, words):
                call(scope["step"], u, np.ones(3))
        self.assert_same(u + 1, x + 1)  # nothing was changed, and the ranks are still in step

    def test_in_a_step(self):
        self.check(ALWAYS + IN_A_STEP, sv.compile)

    def test_outside_a_step(self):
        self.check(ALWAYS + AT_ONCE, lambda step, *arguments: step(*arguments))

    def test_the_traceback_has_the_users_line(self):
        def step(u):
            u[1:] = np.cumsum(u)

        try:
            sv.compile(step, sv.zeros(5))
            lines = []
        except TypeError as error:
            lines = [frame.line for frame in traceback.extract_tb(error.__traceback__)]
        self.assertIn("u[1:] = np.cumsum(u)", lines)

    def test_ranks_that_record_different_steps_all_learn_of_it(self):
        if sv.ranks() == 1:
            self.skipTest("it takes two ranks")
        with self.assertRaisesRegex(RuntimeError, "ranks 0 and 1 disagree"):
            sv.compile(lambda u: u + sv.rank(), sv.zeros(5))
