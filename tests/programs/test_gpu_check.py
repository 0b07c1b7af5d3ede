"""scripts/gpu-check says what it lacks before it builds anything."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

SCRIPT = Path(__file__).resolve().parents[2] / "scripts" / "gpu-check"


def gpu_check(back_end=None):
    """With a Kokkos that has that back end, on a machine whose nvidia-smi is a mock that finds no GPU."""
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        (root / "KokkosCore_config.h").write_text(f"#define KOKKOS_ENABLE_{back_end}\n")
        (root / "nvidia-smi").write_text("#!/bin/sh\nexit 6\n")
        (root / "nvidia-smi").chmod(0o755)
        variables = {"Kokkos_ROOT": folder if back_end else "", "PATH": f"{folder}:{os.environ['PATH']}"}
        done = subprocess.run(
            [SCRIPT], env=os.environ | variables, capture_output=True, text=True, timeout=20, check=False
        )
    return done.returncode, done.stderr


class GpuCheck(unittest.TestCase):
    def test_it_names_what_is_missing(self):
        for back_end, code, cause in [
            (None, 2, "Kokkos_ROOT"),
            ("SERIAL", 1, "no Kokkos for CUDA"),
            ("CUDA", 1, "no GPU"),
        ]:
            returned, said = gpu_check(back_end)
            self.assertEqual(returned, code, said)
            self.assertIn(cause, said)
