"""What `compile` takes from a step, and the ways to run a plan."""

import contextlib
import io
import threading
import time

import numpy as np
import selvage as sv
from support import Case, cells, run_on_numpy, run_planned


def smooth(u):
    return 0.5 * u + 0.25 * (np.roll(u, 1, 0) + np.roll(u, -1, 0))


class State(Case):
    def test_compiling_calls_the_step_once_and_changes_no_cell(self):
        x, calls = cells((8, 6)), []
        u = sv.asarray(x)

        def step(a):
            calls.append(repr(a))
            a += 1

        plan = sv.compile(step, u)
        self.assert_same(u, x)
        plan.run(3)
        self.assert_same(u, x + 1 + 1 + 1)
        self.assertEqual((calls, plan.steps), (["sv.Array(shape=(8, 6), dtype=float64, recorded)"], 3))

    def test_results_and_changes_in_place_both_count(self):
        def step(u, old, total):
            old[0] = 7
            total += u
            return old + smooth(u), u

        arrays = [cells((8, 6), seed=seed) for seed in range(3)]
        for got, expected in zip(run_planned(step, arrays, 5), run_on_numpy(step, arrays, 5), strict=True):
            self.assert_same(got, expected)

    def test_arrays_may_come_in_containers_as_views_or_from_outside(self):
        x = cells((8, 6))
        a, b, outer, gain = sv.asarray(x), sv.asarray(x), sv.zeros(6), sv.full(6, 2.0)

        def step(state, count):
            outer[...] += count * gain
            return {"a": state["b"], "b": state["a"] * gain}

        plan = sv.compile(step, {"a": a[:4], "b": b[4:]}, 3)
        plan.run()
        gain[:] = 5  # each run reads its inputs afresh
        plan.run()
        self.assert_same(a, np.vstack([x[:4] * 2, x[4:]]))
        self.assert_same(b, np.vstack([x[:4], x[4:] * 5]))
        self.assert_same(outer, np.full(6, 21.0))

    def test_scratch_fields_may_come_from_np_zeros_and_other_arrays_stay_numpys(self):
        def step(u):
            inner, both = np.empty((38, 34)), np.full((2, 40, 36), 3, dtype=np.float32)
            shifts, wall = np.ones(2, int), np.zeros(u.shape, bool)
            wall[0] = True
            inner[:] = u[1:-1, 1:-1]
            both[0, 1:-1, 1:-1] += inner
            u[wall] = np.eye(40, 36)[wall]
            return u + np.roll(both[0], shifts, (0, 1)) * both[1]

        zeros, x = np.zeros, cells((40, 36))
        self.assert_same(run_planned(step, [x], 3)[0], run_on_numpy(step, [x], 3)[0])
        self.assertRaises(ZeroDivisionError, sv.compile, lambda u: 1 / 0, sv.zeros(3))
        self.assertIs(np.zeros, zeros)

    def test_local_is_this_ranks_cells_with_no_copy(self):
        x = cells((9, 7))
        u = sv.fromfunction(lambda i, j: x[i, j], x.shape)
        local, box = u.local, u.grid.owned().slices
        local *= 2
        sv.compile(smooth, u).run(4)
        del u
        self.assert_same(local, run_on_numpy(smooth, [2 * x], 4)[0][box])

    def test_an_array_keeps_the_grid_that_it_is_given(self):
        x, grid = cells((9, 7)), sv.Grid((9, 7), sizes=[[0] * (sv.ranks() - 1) + [9], [7]])
        u = sv.asarray(x, grid=grid)
        self.assertEqual([u.grid, (u + 1).grid, np.ones_like(u).grid], [grid] * 3)
        self.assert_same(u.local, x if sv.rank() == sv.ranks() - 1 else x[:0])
        self.assert_same(sv.asarray(u, "f4", grid=sv.Grid((9, 7))), x.astype("f4"))

    def test_staggered_fields_and_their_components_are_cut_alike(self):
        shapes = [(100, 100), (101, 100), (100, 101), (100, 100, 9), (9, 100, 100)]
        ranks = [sv.zeros(shape).grid.ranks for shape in shapes]
        self.assertEqual(ranks[1:], [ranks[0], ranks[0], (*ranks[0], 1), (1, *ranks[0])])


class Scalars(Case):
    def test_a_parameter_changes_between_runs_and_acts_as_a_python_number(self):
        x = cells(9, "float32")
        u, rate = sv.asarray(x), sv.Parameter(0.1)
        plan = sv.compile(lambda a: a + rate / 3 * a, u)
        for value in (0.1, 0.7, 2):
            rate.value = value
            plan.run()
            x = x + value / 3 * x
        self.assert_same(u, x)
        self.assert_same(u * (rate / 3), x * (2 / 3))

    def test_sources_are_read_and_receivers_recorded_by_the_step_number(self):
        x, signal = cells((40, 36)), cells(12)
        u, source, traces, peaks = sv.asarray(x), sv.asarray(signal), sv.zeros((12, 2)), sv.zeros(12)

        def step(a):
            new = smooth(a)
            new[3, 4] += source[sv.step()]
            sv.record(traces, new[[3, 39], [4, 0]])
            sv.record(peaks, new.max())
            return new

        plan = sv.compile(step, u)
        plan.steps = 2
        plan.run(9)
        expected = np.zeros((12, 3))
        for n in range(2, 11):
            x = smooth(x)
            x[3, 4] += signal[n]
            expected[n] = x[3, 4], x[39, 0], x.max()
        self.assertRaisesRegex(ValueError, "room for 12", plan.run, 10**6)
        self.assertEqual(plan.steps, 11)
        for got, wanted in [(u, x), (traces, expected[:, :2]), (peaks, expected[:, 2])]:
            self.assert_same(got, wanted)

    def test_run_until_stops_where_a_loop_of_numpy_does(self):
        def step(a, done):
            new = smooth(a)
            return new, np.max(abs(new - a)) < 1e-3

        for every, at_most in [(1, 10**6), (7, 10**6), (7, 10)]:
            state, count = [cells((12, 5)), np.array(False)], 0
            u, done = map(sv.asarray, state)
            while count < at_most and not state[1]:
                more = min(every, at_most - count)
                state, count = run_on_numpy(step, state, more), count + more
            self.assertEqual(sv.compile(step, u, done).run_until(done, every=every, at_most=at_most), count)
            self.assert_same(u, state[0])


class Running(Case):
    def test_rolls_walls_and_point_sources_share_one_exchange_for_several_steps(self):
        def step(u, t):
            u[1:-1, 1:-1] = 0.25 * (u[2:, 1:-1] + u[:-2, 1:-1] + u[1:-1, 2:] + u[1:-1, :-2])
            u[0, :] = 2 * u[1, :] - u[2]
            u[1:, -1] = np.linspace(0, 1, 63) * u[1:, -2]
            u[20, 30] += t
            t += 1

        arrays = [cells((64, 64)), np.array(0.0)]
        u, t = map(sv.asarray, arrays)
        plan = sv.compile(step, u, t, steps_per_exchange=4)
        self.assertIn("Blocking: 4 steps per exchange", plan.explain())
        before, one_block = sv.traffic(), plan.traffic(4)
        plan.run(4)
        self.assertEqual(sv.traffic().bytes - before.bytes, one_block.bytes)
        self.assertEqual(plan.traffic(8).exchanges - one_block.exchanges, int(sv.ranks() > 1))
        self.assert_same(u, run_on_numpy(step, arrays, 4)[0])

    def test_a_plan_shows_its_kernels_and_its_graph(self):
        plan = sv.compile(smooth, sv.ones((8, 8)), kernels="generated", disable=["block_steps"])
        self.assertIn("double", plan.source())
        self.assertIn("digraph", plan.graphviz())
        self.assertEqual(repr(plan), "<sv.Plan with 1 steps per exchange, after 0 steps>")

    def test_progress_goes_to_a_function_or_to_standard_error(self):
        u, gain, seen = sv.zeros(8), sv.ones(8), []
        plan = sv.compile(lambda a: a + np.roll(gain, 1), u, steps_per_exchange=1)

        def note(done, total):
            seen.append((done, total))
            gain[:] = 2

        plan.run(100, progress=note)
        self.assertEqual((seen[0], seen[-1], seen), ((1, 100), (100, 100), sorted(seen)))
        self.assert_same(u, np.full(8, 199.0))
        with contextlib.redirect_stderr(io.StringIO()) as shown:
            plan.run(50, progress=True)
        self.assertEqual("step 50 of 50" in shown.getvalue(), sv.rank() == 0)

    def test_other_threads_run_during_a_run(self):
        # One slow step is one call of the library. With the GIL held, no tick could fall well inside it.
        def slow(a):
            for _ in range(30):
                a = np.sin(a)
            return a

        plan = sv.compile(slow, sv.ones((400 * sv.ranks(), 1000)), kernels="interpreted")
        ticks, stop = [], threading.Event()

        def tick():
            while not stop.wait(0.001):
                ticks.append(time.monotonic())

        thread = threading.Thread(target=tick)
        thread.start()
        start = time.monotonic()
        plan.run()
        end = time.monotonic()
        stop.set()
        thread.join()
        self.assertTrue(any(0.1 < (moment - start) / (end - start) < 0.9 for moment in ticks))

    def test_an_array_prints_a_summary_without_the_other_ranks(self):
        u, t = sv.zeros((10**3, 2), "int8"), sv.asarray(2.5)
        if sv.rank() == 0:
            self.assertEqual(str(u), f"sv.Array(shape=(1000, 2), dtype=int8, ranks=({sv.ranks()}, 1))")
            self.assertEqual(f"{u[1:]}", "sv.Array(shape=(999, 2), dtype=int8, a view)")
            self.assertEqual(f"{t} {t:.2f}", "sv.Array(2.5, dtype=float64) 2.50")
