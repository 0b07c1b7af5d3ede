"""Runs the scripts in a directory of their own, and stands in for a mini-app whose times are known."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROGRAMS = Path(os.environ["PROGRAMS"])
MPIRUN = f"{os.environ['MPIEXEC']} {os.environ['MPIEXEC_NUMPROC_FLAG']} {{ranks}}"

# A step takes (1 + 8 / ranks) seconds, times 1, 2 and 0.5 in turn. Files in its directory make it misbehave.
STAND_IN = """
import json, os, sys, time
ranks, size = int(os.environ["RANKS"]), int(sys.argv[sys.argv.index("--size") + 1])
if os.path.exists(f"fail-{ranks}"):
    sys.exit("selvage-heat: out of luck")
if os.path.exists(f"stall-{ranks}"):
    time.sleep(60)
with open("calls", "a+") as calls:
    calls.seek(0)
    repeat = sum(json.loads(line)[0] == ranks for line in calls)
    print(json.dumps([ranks, *sys.argv[1:]]), file=calls)
seconds = (1 + 8 / ranks) * [1, 2, 0.5][repeat % 3]
phases = {"compute": 0.5 * seconds, "pack": 0.1 * seconds, "unpack": 0.05 * seconds, "wait": 0.25 * seconds}
print("a launcher's greeting")
print(json.dumps({"app": "heat", "shape": [size, size], "seconds_per_step": seconds, "phases": phases,
                  "seconds": {"stepping": seconds}, "checksums": {"T": os.path.exists(f"differ-{ranks}")},
                  "ranks": [1, 1 if os.path.exists(f"alone-{ranks}") else ranks]}))
"""


def run(*words, **options):
    command = [str(word) for word in words]
    return subprocess.run(
        command, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=200, **options
    )


class SweepTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(tempfile.mkdtemp(prefix="selvage-test-"))
        self.addCleanup(shutil.rmtree, self.folder)
        program = self.folder / "selvage-heat"
        program.write_text(f"#!{sys.executable}{STAND_IN}")
        program.chmod(0o755)

    def script(self, *words):
        return run(ROOT / "scripts/strong-scaling", *words, cwd=self.folder)

    def stand_in(self, *words):
        sweep = "--program heat --bin . -o out --size 100 --modes planned --repeats 1".split()
        return self.script(*sweep, "--launcher", "env RANKS={ranks}", *words)

    def calls(self):
        """The rank count and the arguments of each run of the stand-in."""
        return [json.loads(line) for line in (self.folder / "calls").read_text().splitlines()]

    def results(self, done, output="out"):
        self.assertEqual(done.returncode, 0, done.stderr)
        return json.loads((self.folder / output / "results.json").read_text())

    def assert_refused(self, done, code, message):
        lines = [line for line in done.stderr.splitlines() if not line.startswith(("[", "resuming"))]
        self.assertEqual((done.returncode, len(lines)), (code, 1), done.stderr)
        self.assertIn(message, lines[0])
