"""Starts Python programs, alone or under mpirun."""

import os
import subprocess
import sys
import textwrap

# It ends by printing the sum of a periodic field whose cells were all 1.
SMOKE = """
    import numpy as np, selvage as sv
    u = sv.ones((8, 8))
    sv.compile(lambda a: a + np.roll(a, 1, 0), u, kernels="interpreted").run(3)
    total = u.sum()
    if sv.rank() == 0:
        print(total)
"""


def command(*words, ranks=None, python=sys.executable):
    mpirun = [os.environ["MPIEXEC"], os.environ["MPIEXEC_NUMPROC_FLAG"], ranks] if ranks else []
    return [str(word) for word in (*mpirun, python, *words)]


def run(words, timeout=90, **options):
    options = {"stdin": subprocess.DEVNULL, **options} if "input" not in options else options
    return subprocess.run(words, capture_output=True, text=True, timeout=timeout, **options)


def run_text(*parts, ranks=None, python=sys.executable, **options):
    return run(command("-c", "\n".join(map(textwrap.dedent, parts)), ranks=ranks, python=python), **options)
