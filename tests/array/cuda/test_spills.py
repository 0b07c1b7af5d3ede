"""The real NVRTC compiles the mini-apps' kernels, at sizes for a GPU, and none of them spills registers."""

import os
import subprocess
import unittest
from pathlib import Path

APPS = {
    "cavity": "--size 1024 --steps-per-exchange 0",
    "globe": "--size 128",
    "heat": "--size 256 --axes 3",
    "lbm": "--size 256",
    "life": "--size 4096",
    "multigrid": "--size 32",
    "shallow-water": "--size 1024",
    "wave": "--size 128",
}


class Spills(unittest.TestCase):
    def check(self, architecture):
        variables = {"SELVAGE_KERNELS": "device", "SELVAGE_TEST_ARCHITECTURE": architecture}
        for app, words in APPS.items():
            with self.subTest(app):
                program = Path(os.environ["PROGRAMS"]) / f"selvage-{app}-nvrtc"
                done = subprocess.run(
                    [program, *words.split(), "--steps", "0"],
                    env=os.environ | variables,
                    capture_output=True,
                    text=True,
                    timeout=200,
                    check=False,
                )
                # No kernel runs, so an app may find that its figures are no numbers.
                said = {line for line in done.stderr.splitlines() if "the run is unstable" not in line}
                self.assertEqual(said, {"NVRTC: no spills"})

    def test_on_an_a100(self):
        self.check("80")

    def test_on_an_h100(self):
        self.check("90")
