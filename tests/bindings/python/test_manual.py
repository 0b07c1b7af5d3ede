"""The Python code of the README and of the manual."""

import contextlib
import io

import numpy as np
import selvage as sv
from support import Case, cells, run_on_numpy


def smooth(u):
    return 0.25 * (np.roll(u, 1, 0) + np.roll(u, -1, 0) + 2 * u)


class Manual(Case):
    def test_the_first_example(self):
        start = cells((20, 30))

        import numpy as np, selvage as sv  # noqa: E401, I001  # fmt: skip

        def step(u, old):
            lap = np.roll(u, 1, 0) + np.roll(u, -1, 0) + np.roll(u, 1, 1) + np.roll(u, -1, 1) - 4 * u
            new = 2 * u - old + 0.1 * lap
            new[0, :] = 0
            return new, u

        u, old = sv.asarray(start), sv.asarray(start)
        sv.compile(step, u, old).run(1000)
        result = np.asarray(u)

        self.assert_same(result, run_on_numpy(step, [start, start], 1000)[0])

    def test_arrays(self):
        u = sv.fromfunction(lambda i, j: np.sin(0.1 * i) * j, (400, 300))
        u[0, :] = 0
        peak = np.abs(u).max()
        mine = u.local

        expected = np.sin(0.1 * np.arange(400))[:, None] * np.arange(300)
        self.assert_same(mine, expected[u.grid.owned().slices], 1e-12)
        self.assert_same(peak, abs(expected).max(), 1e-12)

    def test_parameters_and_records(self):
        u, wavelet, traces = sv.zeros((8, 8)), sv.asarray(np.arange(200.0)), sv.zeros((200, 2))
        gain = sv.Parameter(1.0)

        def step(u):
            u[:] = smooth(u)
            u[4, 4] += gain * wavelet[sv.step()]
            sv.record(traces, u[[1, 6], [4, 4]])

        with contextlib.redirect_stderr(io.StringIO()):
            plan = sv.compile(step, u)
            plan.run(100)
            gain.value = 0.5
            plan.run(100, progress=True)

        x = np.zeros((8, 8))
        for n in range(200):
            x = smooth(x)
            x[4, 4] += n if n < 100 else n / 2
        self.assert_same(traces[-1], x[[1, 6], 4])

    def test_convergence(self):
        x = cells((8, 3))
        u = sv.asarray(x)

        def step(u, done):
            new = smooth(u)
            return new, np.max(np.abs(new - u)) < 1e-9

        done = sv.asarray(False)
        taken = sv.compile(step, u, done).run_until(done, every=10, at_most=100_000)

        self.assertTrue(0 < taken < 1000)
        self.assert_same(u[0], x.mean(0), 1e-7)

    def test_halos(self):
        grid = sv.Grid((64, 48))
        halo = sv.Halo(grid, sv.Stencil.star(2), sv.Boundary.periodic())
        u, v = np.zeros(halo.extents), np.zeros(halo.extents, np.float32)
        u[halo.owned.slices] = 1
        halo.exchange(u, v)

        self.assertEqual(u.sum(), u.size - 4 * 2 * 2)  # a star leaves the corners
