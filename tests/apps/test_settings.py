"""The settings file and the command line."""

import re

from harness import APPS, ROOT, TIMEOUT_SECONDS, AppTest, command_line
from terminal import shown_on_terminal


class Settings(AppTest):
    def write(self, text, encoding="utf-8"):
        (self.folder / "a.toml").write_bytes(text.encode(encoding))

    def test_options_override_the_file_which_overrides_the_defaults(self):
        self.write("size = 8\nsteps = 3\nreynolds = 5\n")
        settings = self.report("cavity a.toml --steps 2", 2)["settings"]
        self.assertEqual(
            [settings[key] for key in ("size", "steps", "reynolds", "lid_speed")], [8, 2, 5, 0.1]
        )

    def test_a_byte_order_mark_and_crlf_change_nothing(self):
        self.write('\ufeffsize = 8 # côté\r\n\r\nwalls = "periodic"\r\n')
        settings = self.report("heat a.toml")["settings"]
        self.assertEqual((settings["size"], settings["walls"]), (8, "periodic"))

    def test_a_mistake_in_the_file_is_named_with_its_line_and_a_suggestion(self):
        for line, message in (
            ("szie = 8", 'a.toml:3: there is no key "szie"; did you mean "size"?'),
            ("output-every = 8", 'did you mean "output_every"?'),
            ("colour = 1", "the keys are size, axes, walls"),
            ("[grid]", "a.toml:3: there is no table [grid]"),
            ('size = "8"', 'a.toml:3: size is "8", but it takes a whole number from 3'),
            ("size = 8.5", "a.toml:3: size is 8.5, but it takes a whole number"),
            ("size = [8, 8]", "a.toml:3: size is a TOML array"),
            ("steps = -1", "a.toml:3: steps is -1, but it takes a whole number from 0"),
            ('walls = "periodc"', 'did you mean "periodic"?'),
            ("walls = periodic", "a.toml:3:9: "),
            ("checkpoint_every = 5", "a.toml:3: checkpoint_every is 5, but there is no file to save to"),
        ):
            self.write(f"# one\r\naxes = 2\r\n{line}\r\n")
            self.refuse("heat a.toml", 2, message)

    def test_a_mistake_is_reported_once_by_many_ranks(self):
        self.write("size = 48")
        self.refuse("multigrid a.toml", 2, "a.toml:1: size is 48, but each grid halves the last", ranks=3)
        self.refuse("multigrid b.toml", 1, 'cannot read "b.toml": No such file', ranks=3)

    def test_a_mistake_on_the_command_line_is_named(self):
        self.refuse("heat --sise 8", 2, "did you mean --size?")
        self.refuse("heat --size many", 2, '--size is "many", but it takes a whole number')
        self.refuse("cavity --reynolds nan", 2, "--reynolds is nan, but it takes a number from")
        self.refuse("heat --ranks 2,2", 2, "this run has 1 rank")
        self.refuse("heat --ranks 1", 2, "--ranks is for 1 axis")

    def test_what_is_too_large_is_refused(self):
        self.refuse("heat --size 500000 --axes 3", 1, "the run is too large")
        self.write("# padding\n" * 4000)
        self.refuse("heat a.toml", 1, "the most is 32")
        self.write("size = 8", "utf-16")
        self.refuse("heat a.toml", 1, "save it again as UTF-8")

    def test_each_default_file_has_every_key(self):
        for app in APPS:
            keys = re.findall(r"^(\w+) =", (ROOT / "config" / f"{app}.toml").read_text(), re.M)
            self.assertCountEqual(keys, self.report([app, "--steps", 0])["settings"])

    def test_the_plan_is_printed_before_the_summary(self):
        plan = self.report("life --steps 0 --explain", 2)["plan"]
        self.assertIn("exchange", plan)
        self.assertRegex(
            self.launch("life --steps 0 --explain", 2).stdout, re.escape(plan) + "life on 512x512"
        )

    def test_progress_is_lines_in_a_log_and_a_bar_on_a_terminal(self):
        words = "heat --size 8 --progress"
        self.assertEqual(self.launch(words, 2).stderr, "stepping: 0%\nstepping: 100%\n")
        shown = shown_on_terminal(command_line(words, 1), timeout=TIMEOUT_SECONDS)
        self.assertRegex(shown, rb"\r\x1b\[Kstepping +\[#+\] 100%")
