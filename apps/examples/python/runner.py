"""Runs an example's step, with Selvage or with plain NumPy, and prints what came of it."""

import argparse
import time
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

Field: TypeAlias = Any  # a NumPy array or a Selvage array


def main(start: Callable[[int], tuple[Field, ...]], step: Callable[..., Any], about: str | None) -> None:
    parser = argparse.ArgumentParser(description=about)
    parser.add_argument("--size", type=int, default=256, help="the cells along one side (default: 256)")
    parser.add_argument("--steps", type=int, default=200, help="the time steps (default: 200)")
    parser.add_argument("--numpy", action="store_true", help="run on plain NumPy, without Selvage")
    parser.add_argument("--explain", action="store_true", help="print the plan")
    options = parser.parse_args()
    if options.size < 16 or options.steps < 1:
        parser.error("give a size of 16 or more, and 1 step or more")

    arrays = list(start(options.size))
    if options.numpy:
        speaks, began = True, time.perf_counter()
        for _ in range(options.steps):
            results = step(*arrays) or ()
            arrays[: len(results)] = results
    else:
        import selvage as sv

        arrays = [sv.asarray(array) for array in arrays]
        plan = sv.compile(step, *arrays)
        speaks = sv.rank() == 0
        if options.explain and speaks:
            print(plan.explain())
        began = time.perf_counter()
        plan.run(options.steps)
    seconds = time.perf_counter() - began

    low, mean, high = np.min(arrays[0]), np.mean(arrays[0]), np.max(arrays[0])
    if speaks:
        print(f"first field: min {low:.9g}, mean {mean:.9g}, max {high:.9g}")
        print(f"{options.size**2 * options.steps / seconds / 1e6:.1f} million cells a second")
