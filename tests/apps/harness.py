"""Runs the mini-apps in a directory of their own."""

import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

import h5py

ROOT = Path(__file__).resolve().parents[2]
APPS = ("heat", "shallow-water", "life", "multigrid", "cavity", "wave", "lbm", "globe")
TIMEOUT_SECONDS = 130
IS_QUICK = int(os.environ.get("SELVAGE_TEST_PERCENT", "100")) < 100


def command_line(words, ranks):
    """`words` is the app's name and its arguments, as a string or a list. One rank runs without mpirun."""
    app, *rest = words.split() if isinstance(words, str) else words
    launcher = [os.environ["MPIEXEC"], os.environ["MPIEXEC_NUMPROC_FLAG"], ranks] if ranks > 1 else []
    return [str(word) for word in (*launcher, Path(os.environ["PROGRAMS"]) / f"selvage-{app}", *rest)]


class AppTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(tempfile.mkdtemp(prefix="selvage-test-"))
        self.addCleanup(shutil.rmtree, self.folder)

    def names(self):
        return sorted(path.name for path in self.folder.iterdir())

    def launch(self, words, ranks=1, extra=(), **options):
        return subprocess.run(
            [*command_line(words, ranks), *extra],
            cwd=self.folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=TIMEOUT_SECONDS,
            **options,
        )

    def report(self, words, ranks=1, extra=()):
        """The JSON report of a run that must succeed, with nothing on standard error."""
        done = self.launch(words, ranks, ["--json", "--no-progress", *extra])
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        return json.loads(done.stdout)

    def series(self, words, ranks=1):
        """All datasets of a run's output."""
        self.report(words, ranks, ["--output", "out.h5", "--overwrite"])
        return self.datasets("out.h5")

    def datasets(self, name, group="/"):
        with h5py.File(self.folder / name) as file:
            return {key: dataset[...] for key, dataset in file[group].items()}

    def refuse(self, words, code, message, ranks=1, **options):
        """Expects that exit code, and the message on one line, once."""
        done = self.launch(words, ranks, **options)
        lines = [line for line in done.stderr.splitlines() if ranks == 1 or line.startswith("selvage-")]
        self.assertEqual((done.returncode, len(lines)), (code, 1), done.stderr)
        self.assertIn(message, lines[0])
        return done
