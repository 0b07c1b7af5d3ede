"""scripts/strong-scaling, with known times and with the real programs."""

import csv
import json
import os
import shlex
import unittest

from harness import MPIRUN, PROGRAMS, ROOT, SweepTest, run


class KnownTimes(SweepTest):
    def test_speed_up_and_efficiency_come_from_the_median_on_the_fewest_ranks(self):
        results = self.results(self.stand_in("--ranks", "8,2", "--repeats", "3"))
        point = results["points"][1]
        self.assertEqual(point["seconds"], {"median": 2, "least": 1, "most": 4})
        self.assertEqual(point["speedup"], {"median": 2.5, "least": 1.25, "most": 5})
        self.assertEqual(point["efficiency"]["median"], 0.625)
        for phase, share in {"compute": 0.5, "pack": 0.15, "wait": 0.25, "other": 0.1}.items():
            self.assertAlmostEqual(point["shares"][phase], share)
        with open(self.folder / "out/results.csv", newline="") as file:
            rows = [(row["ranks"], row["speedup_median"], row["system"]) for row in csv.DictReader(file)]
        system = " ".join(os.uname()[i] for i in (0, 2, 4))
        self.assertEqual(rows, [("2", "1.0", system), ("8", "2.5", system)])

    def test_weak_scaling_grows_the_grid_and_counts_its_cells(self):
        points = self.results(self.stand_in("--scaling", "weak", "--ranks", "1,2,4"))["points"]
        self.assertEqual([point["cells"] for point in points], [100**2, 141**2, 200**2])
        self.assertAlmostEqual(points[1]["efficiency"]["median"], (141**2 / 2 / 5) / (100**2 / 9))

    def test_a_sweep_that_stopped_resumes_with_the_missing_runs(self):
        (self.folder / "fail-2").touch()
        self.assert_refused(self.stand_in(), 1, "np2-auto-planned-1 exited with 1: selvage-heat: out of luck")
        (self.folder / "fail-2").unlink()
        self.assertEqual(len(self.results(self.stand_in())["points"]), 3)
        self.assertEqual([call[0] for call in self.calls()], [1, 2, 4])
        self.assert_refused(self.stand_in("--size", "50"), 2, "differ in size")
        points = self.results(self.stand_in("--size", "50", "--ranks", "1", "--fresh"))["points"]
        self.assertEqual([point["cells"] for point in points], [2500])

    def test_batch_files_keep_text_as_text_and_their_runs_are_collected(self):
        text = 'it\'s "$(touch made)" `touch made` #; {ranks}\ntouch made'
        output = "o $(touch made) 'ut"
        comment = '--sbatch=--comment=a "b" #c'
        done = self.stand_in("--slurm", "-o", output, "--ranks", "1,2", comment, "--", text)
        self.assertEqual(done.returncode, 0, done.stderr)
        files = [shlex.split(line)[1] for line in done.stdout.splitlines()]
        lines = (self.folder / output / "np2.sbatch").read_text().splitlines()
        self.assertIn("#SBATCH --ntasks=2", lines)
        self.assertIn(r'#SBATCH --comment="a \"b\" #c"', lines)
        self.assert_refused(self.script("--collect", output), 1, "has finished")

        for _ in range(2):
            self.assertEqual(run("bash", files[1]).returncode, 0)
        self.assertEqual([call[:2] for call in self.calls()], [[2, text]])
        self.assertFalse((self.folder / "made").exists())
        done = self.script("--collect", output)
        self.assertEqual([point["ranks"] for point in self.results(done, output)["points"]], [2])
        self.assertIn("missing: 1, with these rank counts: 1", done.stderr)


class RealPrograms(SweepTest):
    def test_the_modes_differ_in_exchanges_and_crowded_points_are_marked(self):
        launcher = f"taskset -c {min(os.sched_getaffinity(0))} {MPIRUN}"
        words = "--program shallow-water -o out --size 64 --steps 16 --ranks 1,2 --transports mpi --repeats 1"
        results = self.results(self.script(*words.split(), "--bin", PROGRAMS, "--launcher", launcher))
        self.assertEqual([point["oversubscribed"] for point in results["points"]], [False, True] * 3)
        self.assertGreater(min(results["points"][3]["shares"][p] for p in ("compute", "pack", "wait")), 0)
        unplanned, planned, blocked = (
            json.loads((self.folder / f"out/runs/np2-mpi-{mode}-1.json").read_text())["exchanges"]
            for mode in ("unplanned", "planned", "blocked")
        )
        self.assertTrue(unplanned > planned >= 16 > blocked, (unplanned, planned, blocked))
        log = (self.folder / "out/runs/np2-mpi-planned-1.log").read_text()
        self.assertRegex(log, r"peers by shared memory +0 ")
        self.assertEqual((self.folder / "out/scaling.png").read_bytes()[:4], b"\x89PNG")

    def test_each_form_of_the_benchmark_is_a_curve(self):
        words = "--program bench -o out --scaling weak --ranks 2 --repeats 1".split()
        done = self.script(*words, "--bin", PROGRAMS, "--launcher", MPIRUN, "--", "link", "--quick")
        self.assertLessEqual(
            {"fused", "separate"}, {point["variant"] for point in self.results(done)["points"]}
        )
        self.assertEqual(len(list(self.folder.glob("out/scaling-*.png"))), 3)

    def test_a_launcher_that_starts_jobs_of_one_rank_is_an_error(self):
        launcher = """sh -c 'for _ in $(seq {ranks}); do "$@"; done' sh"""
        for program, words in [("heat", "--size 16 --steps 2"), ("bench", "-- link --quick")]:
            with self.subTest(program):
                options = ["--program", program, "-o", program, "--bin", PROGRAMS, "--launcher", launcher]
                done = self.script(*options, "--ranks", "2", *words.split())
                self.assert_refused(done, 1, "reports 1 rank, but 2 were asked for")

    def test_every_sweep_in_config_is_valid(self):
        for file in (ROOT / "config/scaling").iterdir():
            done = self.script(file, "--slurm", "--bin", PROGRAMS, "-o", file.stem)
            self.assertEqual(done.returncode, 0, done.stderr)


if __name__ == "__main__":
    unittest.main()
