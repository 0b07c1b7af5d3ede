"""When one rank fails, the job ends soon, says why once, and leaves nothing behind."""

import os
import unittest
from pathlib import Path
from unittest import mock

from launcher import launch

SHARED = Path("/dev/shm")


class Endings(unittest.TestCase):
    def fail_job(self, scenario, layout="no_try", ranks=3, **environment):
        """The job's standard error. The launcher's own time-out would print none of the expected lines."""
        before = set(SHARED.glob("selvage-*"))
        with mock.patch.dict(os.environ, environment):
            run = launch(ranks, "test-endings", scenario, layout)
        self.assertNotEqual(run.returncode, 0, run.stderr)
        self.assertNotRegex(run.stdout + run.stderr, "time limit|TIMED OUT")
        self.assertEqual(set(SHARED.glob("selvage-*")) - before, set())
        return run.stderr.replace("\0", "")  # Open MPI 5 ends its own messages with one

    def said_by_selvage(self, text):
        return [line for line in text.splitlines() if line.startswith("selvage: ")]

    def test_an_exception_that_leaves_the_runtime_is_the_one_message(self):
        for layout in ("no_try", "runtime_in_try"):
            with self.subTest(layout):
                text = self.fail_job("throws", layout)
                self.assertEqual(text.count("rank 1 alone"), 1, text)
                self.assertEqual(self.said_by_selvage(text), [])

    def test_a_rank_that_ends_early_is_named_once(self):
        cases = [("throws", "try_in_runtime", "0"), ("returns", "own_mpi", "0"), ("returns", "own_mpi", "1")]
        for scenario, layout, report in cases:
            with self.subTest(f"{scenario} {layout} {report}"):
                said = self.said_by_selvage(self.fail_job(scenario, layout, SELVAGE_REPORT=report))
                self.assertEqual(len(said), 1, said)
                self.assertRegex(
                    said[0], "rank 1 has come to its end, but rank [02] still waits for it in halo.exchange"
                )

    def test_a_rank_that_exits_or_is_killed_ends_the_job(self):
        for scenario in ("exits", "is_killed"):
            for transport in ("shared", "mpi"):
                with self.subTest(f"{scenario} {transport}"):
                    self.assertEqual(
                        self.said_by_selvage(self.fail_job(scenario, SELVAGE_TRANSPORT=transport)), []
                    )

    def test_only_the_stalled_rank_is_named_with_the_exchange(self):
        for transport in ("shared", "mpi"):
            with self.subTest(transport):
                text = self.fail_job("stalls", ranks=5, SELVAGE_TIMEOUT="2", SELVAGE_TRANSPORT=transport)
                self.assertTrue(self.said_by_selvage(text), text)
                for line in self.said_by_selvage(text):
                    self.assertRegex(
                        line, r"rank [02] has waited for rank 1 in halo.exchange \(an exchange of \[float64"
                    )

    def test_a_rank_that_stalls_before_a_collective_is_named(self):
        text = self.fail_job("stalls_before_a_halo", SELVAGE_TIMEOUT="2")
        self.assertIn("rank 0 has waited for rank 1 in Halo (a stencil that reaches 1", text)

    def test_a_rank_that_is_only_slow_is_waited_for(self):
        run = launch(3, "test-endings", "is_slow", "no_try")
        self.assertEqual((run.returncode, self.said_by_selvage(run.stderr)), (0, []))

    @unittest.skipIf("ASAN_OPTIONS" in os.environ, "the address sanitizer cannot run with capped memory")
    def test_every_rank_is_told_when_one_cannot_allocate(self):
        cases = {
            "has_no_room_for_a_result": "rank 1 cannot allocate 48.0 MiB",
            "has_no_room_for_a_message": "on rank 1, out of memory for a message of 48.0 MiB",
        }
        for scenario, cause in cases.items():
            with self.subTest(scenario):
                text = self.fail_job(scenario, "try_in_runtime", SELVAGE_TRANSPORT="mpi")
                for rank in range(3):
                    self.assertRegex(text, f"rank {rank} caught: .*{cause}")
