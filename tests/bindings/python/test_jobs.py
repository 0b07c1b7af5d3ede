"""How a Python program starts and ends, with and without mpirun and mpi4py."""

import importlib.util
import os
import signal
import subprocess
import textwrap
import unittest
from pathlib import Path

from processes import SMOKE, command, run, run_text

EXAMPLES = Path(__file__).resolve().parents[3] / "apps/examples/python"
needs_mpi4py = unittest.skipUnless(importlib.util.find_spec("mpi4py"), "there is no mpi4py")


class Jobs(unittest.TestCase):
    def assert_prints(self, done, text):
        self.assertEqual((done.returncode, done.stdout, done.stderr), (0, text, ""))

    def assert_fails(self, done, words):
        self.assertNotIn(done.returncode, (0, 110), done.stderr)  # mpirun gives 110 for a time-out
        self.assertRegex(done.stderr, words)

    def test_an_example_prints_the_same_on_numpy_alone_and_under_mpirun(self):
        words = (EXAMPLES / "slits.py", "--size", 32, "--steps", 10)
        runs = [run(command(*words, "--numpy")), run(command(*words)), run(command(*words, ranks=2))]
        self.assertEqual([done.returncode for done in runs], [0] * 3, [done.stderr for done in runs])
        self.assertEqual(len({done.stdout.splitlines()[0] for done in runs}), 1)

    @needs_mpi4py
    def test_mpi4py_may_come_before_or_after_and_gives_communicators(self):
        halves = """
            half = MPI.COMM_WORLD.Split(sv.rank() % 2)
            v = sv.full((4, 3), float(sv.rank() % 2), comm=half)
            plan = sv.compile(lambda a: a + np.ones((4, 3)) + sv.ones(3), v, kernels="interpreted")
            plan.run(2 + sv.rank() % 2)
            assert v.grid.comm == half and v.sum() == 12 * (4, 7)[sv.rank() % 2]
        """
        self.assert_prints(run_text("from mpi4py import MPI", SMOKE, halves, ranks=3), "512.0\n")
        self.assert_prints(run_text(SMOKE, "from mpi4py import MPI", halves, ranks=3), "512.0\n")

    @needs_mpi4py
    def test_an_exception_on_one_rank_ends_ranks_that_wait_in_mpi(self):
        text = "if sv.rank() == 1: raise KeyError('lost')\nMPI.COMM_WORLD.Barrier()"
        self.assert_fails(run_text("from mpi4py import MPI", SMOKE, text, ranks=2), "KeyError: 'lost'")

    def test_an_exception_or_an_exit_on_one_rank_ends_the_job(self):
        self.assert_fails(run_text(SMOKE, "1 / sv.rank()", "u.sum()", ranks=2), "ZeroDivisionError")
        done = run_text(SMOKE, "if sv.rank() == 1: raise SystemExit", "u.max()", ranks=2)
        self.assert_fails(done, "rank 1 has come to its end")

    def test_a_gather_on_one_rank_is_an_error(self):
        gather = "if sv.rank() == 0: np.asarray(u)"
        self.assert_fails(run_text(SMOKE, gather, ranks=2), "rank 0 still waits for it in gather")
        self.assert_fails(run_text(SMOKE, gather, "u.sum()", ranks=2), "RuntimeError.*gather")

    def test_a_prompt_shows_arrays_and_goes_on_after_an_error(self):
        lines = "import selvage as sv\nu = sv.ones(4)\nu[9]\nu\nprint(u.sum())\n"
        done = run(command("-i"), input=lines)
        self.assertEqual(done.stdout, "sv.Array(shape=(4,), dtype=float64, ranks=(1,))\n4.0\n")
        self.assertIn("IndexError", done.stderr)

    def test_ctrl_c_stops_a_run_after_a_whole_step_and_the_plan_goes_on(self):
        text = """
            import selvage as sv
            u = sv.zeros(1000)
            plan = sv.compile(lambda a: a + 1, u, kernels="interpreted")
            try:
                print("running", flush=True)
                plan.run(10**15)
            except KeyboardInterrupt:
                plan.run(3)
                print(u.min() == u.max() == plan.steps > 3)
        """
        with subprocess.Popen(
            command("-c", textwrap.dedent(text)),
            stdout=subprocess.PIPE,
            text=True,
            start_new_session=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        ) as process:
            try:
                process.stdout.readline()
                self.assertRaises(subprocess.TimeoutExpired, process.wait, 0.3)
                os.killpg(process.pid, signal.SIGINT)  # as a terminal does
                self.assertEqual((process.communicate(timeout=60)[0], process.returncode), ("True\n", 0))
            finally:
                process.kill()
