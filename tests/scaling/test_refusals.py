"""Each mistake gets one line from scripts/strong-scaling."""

import unittest

from harness import SweepTest


class Refusals(SweepTest):
    def test_wrong_options_are_named(self):
        for words, message in [
            (["--ranks", "1,two"], "'1,two' is not a list"),
            (["--ranks", "2,2"], "--ranks is [2, 2]"),
            (["--launcher", "srun"], "holds {ranks}"),
            (["--sbatch=--time=1\ntouch made"], "one long option on one line"),
            (["--program", "multigrid", "--modes", "blocked"], "multigrid has no blocked mode"),
            (["--", "--size=3"], "set the sweep's size"),
            (["-o", "."], "holds other files"),
        ]:
            with self.subTest(words):
                self.assert_refused(self.stand_in(*words), 2, message)

    def test_wrong_files_are_named(self):
        for text, message in [
            ("\ufeffrank = [1]\r\n", 'a.toml: there is no key "rank"; did you mean "ranks"?'),
            ("repeats = true", "a.toml: repeats is true"),
            ("\nranks = 1,2", "line 2"),
            ('scaling = "weak"', "weak scaling needs a size"),
        ]:
            with self.subTest(text):
                (self.folder / "a.toml").write_text(text, encoding="utf-8")
                self.assert_refused(self.script("a.toml", "--bin", ".", "-o", "out"), 2, message)

    def test_a_run_that_stalls_is_ended(self):
        (self.folder / "stall-1").touch()
        self.assert_refused(self.stand_in("--ranks", "1", "--timeout", "2"), 1, "took more than 2 s")

    def test_runs_with_different_results_are_not_plotted(self):
        (self.folder / "differ-2").touch()
        self.assert_refused(self.stand_in(), 1, "np2-auto-planned-1.json ended with different cells")

    def test_a_run_on_other_ranks_than_were_asked_for_stops_the_sweep_and_is_not_plotted(self):
        (self.folder / "alone-2").touch()
        message = "np2-auto-planned-1.json reports 1 rank, but 2 were asked for"
        self.assert_refused(self.stand_in(), 1, message)
        self.assertEqual([call[0] for call in self.calls()], [1, 2])
        self.assert_refused(self.script("--collect", "out"), 1, message)
        self.assertFalse((self.folder / "out/scaling.png").exists())


if __name__ == "__main__":
    unittest.main()
