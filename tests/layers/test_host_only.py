"""The files that a build for CUDA gives to nvcc are those in which the preprocessor meets Kokkos."""

import os
import re
import subprocess
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]


def preprocessor_meets_kokkos(sources):
    """With no system folders, -MG lists a library's header without reading it."""
    folders = [ROOT / "include", ROOT / "src", ROOT / "tests", ROOT / "apps", *ROOT.glob("apps/*/")]
    command = [os.environ["CC"], "-x", "c++", "-std=c++20", "-nostdinc", "-M", "-MG", "-w"]
    done = subprocess.run(
        [*command, *(f"-I{folder}" for folder in folders), *sources], capture_output=True, text=True
    )
    rules = re.findall(r"^\S+\.o:.*$", done.stdout.replace("\\\n", ""), re.MULTILINE)
    assert len(rules) == len(sources), done.stderr
    return [source for source, rule in zip(sources, rules, strict=True) if " Kokkos_" in rule]


class HostOnly(unittest.TestCase):
    maxDiff = None

    def test_the_build_knows_which_files_include_kokkos(self):
        sources = sorted(
            str(file) for top in ("src", "apps", "tests") for file in (ROOT / top).rglob("*.cpp")
        )
        done = subprocess.run(
            [os.environ["CMAKE"], f"-DFILES={';'.join(sources)}", "-P", HERE / "includes_kokkos.cmake"],
            capture_output=True,
            text=True,
            check=True,
        )
        expected = preprocessor_meets_kokkos(sources)
        self.assertIn(str(ROOT / "src/kernels/device/queue.cpp"), expected)
        self.assertEqual(done.stderr.splitlines(), expected)
