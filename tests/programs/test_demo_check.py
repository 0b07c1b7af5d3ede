"""The check that ends scripts/demo passes right rotations, and no others."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import h5py
import numpy as np

CHECK = Path(__file__).resolve().parents[2] / "scripts" / "support" / "check_rotations.py"
SOURCE = [[0.0, np.nan, 2.0]]
RIGHT = {"left1": [[np.nan, 2.0, 0.0]], "center": SOURCE, "right1": [[2.0, 0.0, np.nan]]}


def check(results):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "both.h5"
        with h5py.File(path, "w") as file:
            file.update({"x": SOURCE, **results})
        words = [sys.executable, CHECK, path, "x", path, "1", "1"]
        return subprocess.run(words, capture_output=True, text=True, timeout=60)


class DemoCheck(unittest.TestCase):
    def test_right_rotations_pass_though_they_hold_nan(self):
        done = check(RIGHT)
        self.assertEqual((done.returncode, done.stdout.count(" equals ")), (0, 3), done.stderr)

    def test_the_wrong_direction_one_wrong_bit_or_another_type_fails(self):
        for wrong in (RIGHT["left1"], [[2.0, -0.0, np.nan]], np.array(RIGHT["right1"]).view(np.int64)):
            with self.subTest(wrong=wrong):
                done = check({**RIGHT, "right1": wrong})
                self.assertEqual((done.returncode, done.stdout.count("DIFFERS")), (1, 1), done.stderr)
                self.assertIn("/right1 DIFFERS", done.stdout)
