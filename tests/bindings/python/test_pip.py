"""pip builds the last commit from its git URL."""

import os
import tempfile
import unittest
from pathlib import Path

from processes import SMOKE, command, run, run_text

HERE = Path(__file__).resolve().parent
PYTHON = os.environ.get("SELVAGE_TEST_PIP_PYTHON")


@unittest.skipUnless(
    PYTHON, "set SELVAGE_TEST_PIP_PYTHON to a Python with pip, scikit-build-core, pybind11 and NumPy"
)
class Pip(unittest.TestCase):
    def test_the_package_installs_and_passes_its_tests_on_that_pythons_numpy(self):
        with tempfile.TemporaryDirectory() as folder:
            options = ["--no-build-isolation", "--no-deps", "--no-index", "--target", folder]
            done = run(
                command("-m", "pip", "install", *options, f"git+{HERE.parents[2].as_uri()}", python=PYTHON),
                1500,
            )
            self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
            self.assertEqual(
                sorted(os.listdir(folder)), ["selvage", f"selvage-{os.environ['VERSION']}.dist-info"]
            )

            environment = {**os.environ, "PYTHONPATH": f"{folder}:{HERE}"}
            done = run_text(SMOKE, ranks=2, python=PYTHON, env=environment)
            self.assertEqual(done.stdout, "512.0\n", done.stderr)
            modules = ["test_calls", "test_errors", "test_halos", "test_plans", "test_random"]
            done = run(command("-m", "unittest", *modules, python=PYTHON), 250, env=environment)
            self.assertEqual(done.returncode, 0, done.stderr)
