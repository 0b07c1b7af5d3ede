"""Starts the programs of the build under mpirun."""

import os
import subprocess
from pathlib import Path


def launch(ranks, program, *words):
    mpirun = [os.environ["MPIEXEC"], os.environ["MPIEXEC_NUMPROC_FLAG"], ranks]
    return subprocess.run(
        [str(word) for word in (*mpirun, Path(os.environ["PROGRAMS"]) / program, *words)],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=int(os.environ["MPIEXEC_TIMEOUT"]) + 10,
    )
