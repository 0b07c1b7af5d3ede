"""Each app meets its reference values and agrees with NumPy, with the same bits on any ranks."""

import os
import subprocess
import unittest

import numpy as np
import oracles
from harness import APPS, IS_QUICK, ROOT, AppTest, command_line


class Models(AppTest):
    def assert_fields(self, series, expected, tolerance):
        for name, field in expected.items():
            np.testing.assert_allclose(series[name][-1], field, rtol=tolerance, atol=tolerance, err_msg=name)

    def test_each_default_file_verifies_with_the_same_bits_on_1_to_5_ranks(self):
        for turn, app in enumerate(APPS):
            with self.subTest(app):
                options = "--diameter 0 --size 16 --viscosity 0.1".split() if app == "lbm" else []
                words = [app, ROOT / "config" / f"{app}.toml", "--verify", *options]
                counts = (1, 2 + (turn + 2) % 4) if IS_QUICK else range(1, 6)
                reports = [self.report(words, ranks) for ranks in counts]
                self.assertIs(reports[0]["verified"], True)
                for report in reports[1:]:
                    for key in ("checksums", "results", "checks"):
                        self.assertEqual(report[key], reports[0][key])
                self.assertEqual(self.report([app, *options])["settings"], reports[0]["settings"])

    def test_the_other_short_reference_cases_verify(self):
        for words in (
            "shallow-water --size 16",
            "multigrid --size 128",
            "life --pattern diehard --size 64 --steps 130",
            "heat --size 64",
            "heat --size 40 --axes 3 --walls periodic",
        ):
            self.assertIs(self.report(words + " --verify", 4)["verified"], True, words)

    @unittest.skipIf(IS_QUICK, "it takes 5e10 updates")
    def test_the_acorn_verifies(self):
        self.assertIs(
            self.report("life --pattern acorn --size 3072 --steps 5206 --verify", 4)["verified"], True
        )

    def test_a_missed_value_is_a_failure_and_an_unknown_case_is_wrong_usage(self):
        # On this torus the gliders come round and hit what they left.
        done = self.refuse("life --size 256 --verify --no-progress", 1, "population is 142", ranks=2)
        self.assertRegex(done.stdout, r"population +142 +116 +0 +MISSED")
        self.refuse("cavity --steps 100 --verify --no-progress", 1, "verification failed")
        self.refuse("shallow-water --dt 80 --verify", 2, "no reference values")

    def test_an_unstable_run_is_a_failure(self):
        self.refuse("shallow-water --size 16 --dt 900 --no-progress", 1, "the run is unstable")

    def test_heat(self):
        for n, axes, walls, ranks in (
            (23, 2, "fixed", 4),
            (9, 2, "periodic", 5),
            (3, 2, "fixed", 5),
            (11, 3, "fixed", 3),
        ):
            series = self.series(f"heat --size {n} --axes {axes} --walls {walls} --steps 37", ranks)
            self.assert_fields(
                series, {"T": oracles.heat(oracles.gaussian(n, axes), 37, walls == "periodic")}, 1e-14
            )

    def test_life(self):
        soup = np.random.default_rng(1).integers(0, 2, (21, 21), np.uint8)
        soup[0, 0] = soup[-1, -1] = 1
        (self.folder / "soup.cells").write_text("\n".join("".join(".O"[c] for c in row) for row in soup))
        series = self.series("life --pattern soup.cells --size 21 --steps 45 --ranks 2,2", 4)
        np.testing.assert_array_equal(series["cells"], [soup, oracles.life(soup, 45)])

    def test_shallow_water(self):
        options = "--size 13 --steps 50 --spacing 5e4 --dt 40 --amplitude 2e6 --alpha 0.02 --ranks 2,2"
        expected = oracles.shallow_water(13, 50, 5e4, 40, 2e6, 0.02)
        self.assert_fields(self.series(f"shallow-water {options}", 4), expected, 1e-10)

    def test_cavity(self):
        series = self.series("cavity --size 11 --steps 70 --reynolds 20 --lid-speed 0.05 --ranks 2,2", 4)
        self.assert_fields(series, oracles.cavity(11, 70, 20, 0.05), 1e-12)

    def test_multigrid(self):
        for n, ranks in ((4, 5), (16, 3)):
            series = self.series(f"multigrid --size {n} --steps 3 --smoother b", ranks)
            self.assert_fields(series, oracles.multigrid(n, 3, (-3 / 17, 1 / 33, -1 / 61, 0)), 1e-13)

    def test_a_shallow_water_step_is_one_exchange(self):
        report = self.report("shallow-water --steps 10 --steps-per-exchange 1 --ranks 2,2", 4)
        self.assertEqual((report["exchanges"], report["messages"]), (10, 10 * 4 * 3))

    def test_a_cavity_step_sends_a_third_of_a_full_halo(self):
        report = self.report("cavity --steps 50 --ranks 2,1", 2)
        self.assertLessEqual(report["bytes"] / 50, 2 * 64 * 9 * 8 / 3)
        self.assertGreater(report["bytes"] / 50, 2 * 62 * 9 * 8 / 3)

    def test_steps_that_share_an_exchange_have_the_bits_of_single_ones(self):
        for app in ("heat", "shallow-water", "life", "cavity"):
            words = f"{app} --size 24 --steps 20 --steps-per-exchange"
            single, shared = self.report(f"{words} 1"), self.report(f"{words} 5", 4)
            exchanges = 5 if app == "cavity" else 4  # the masks of its walls travel once in a run
            self.assertEqual(shared["checksums"], single["checksums"], app)
            self.assertEqual(shared["exchanges"], exchanges, app)

    def test_heat_holds_less_than_two_copies_of_its_cells(self):
        def peak_bytes(size):
            job = subprocess.Popen(
                command_line(f"heat --size {size} --no-progress", 1), stdout=subprocess.DEVNULL
            )
            _, job.returncode, usage = os.wait4(job.pid, 0)
            self.assertEqual(job.returncode, 0)
            return 1024 * usage.ru_maxrss

        self.assertLess(peak_bytes(4096) - peak_bytes(8), 2 * 8 * 4096**2)
