"""The benchmark runs every suite. It fails by itself if a form that it times gives a wrong answer."""

import json
import unittest

from launcher import launch


class Bench(unittest.TestCase):
    def test_a_quick_run_times_selvage_beside_other_forms_in_every_case(self):
        done = launch(2, "selvage-bench", "--quick", "--json")
        self.assertEqual(done.returncode, 0, done.stderr)
        report = json.loads(done.stdout)
        tables = {case["table"] for case in report["times"]}
        for subject in (
            "multi_rotate",
            "Halo exchange",
            "Heat",
            "Planning",
            "Cavity",
            "Real time",
            "Steps per",
        ):
            self.assertTrue(any(table.startswith(subject) for table in tables), tables)
        for case in report["times"]:
            self.assertGreater(len(case["seconds"]), 1, case)
            self.assertGreater(min(case["seconds"].values()), 0, case)
        memory = [ratio for ratio in report["ratios"] if "kB at 1,000,000 ranks" in ratio["name"]]
        self.assertTrue(memory)
        for ratio in memory:
            self.assertTrue(0 < ratio["value"] < 1000, ratio)

    def test_32_ranks_on_few_cores_get_the_right_ghosts_on_each_transport(self):
        done = launch(32, "selvage-bench", "--quick", "--json", "oversubscribed")
        self.assertEqual(done.returncode, 0, done.stderr)
        (case,) = json.loads(done.stdout)["times"]
        self.assertLessEqual({"Selvage", "Selvage, mpi", "per peer"}, set(case["seconds"]))

    def test_32_ranks_with_three_cut_axes_give_the_bits_of_one(self):
        words = "--size 24 --axes 3 --walls periodic --steps 12 --json".split()
        runs = [launch(1, "selvage-heat", *words), launch(32, "selvage-heat", *words, "--ranks", "4,4,2")]
        self.assertEqual([done.returncode for done in runs], [0, 0], runs)
        self.assertEqual(*(json.loads(done.stdout)["checksums"] for done in runs))

    def test_one_suite_prints_its_tables_alone(self):
        done = launch(3, "selvage-bench", "--quick", "rotate")
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertRegex(done.stdout, r"\| ratio +\| +measured \| +target \|")
        self.assertNotIn("Halo exchange", done.stdout)

    def test_one_case_agrees_with_its_loops_on_uneven_shards_and_shows_its_plan(self):
        words = "--quick --json --only FDTD --steps-per-exchange 2 --explain".split()
        done = launch(3, "selvage-bench", *words)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertEqual(len(json.loads(done.stdout)["times"]), 1)
        self.assertEqual(done.stderr.count("Blocking: "), 1)

    def test_an_unknown_suite_is_wrong_usage(self):
        done = launch(1, "selvage-bench", "rotat")
        self.assertEqual((done.returncode, done.stdout), (2, ""))
        self.assertIn("rotat not in", done.stderr)
