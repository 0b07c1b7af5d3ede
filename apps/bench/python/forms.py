"""Runs one example in one form. compare.py starts it with the example's name, the form and the size.

For each line that it reads, which is a count, it runs that many steps and prints the seconds of one. For 0 it
prints the sum of the squares of the first field.
"""

import importlib
import sys
import time
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

# What runs some steps, and what gives the first field.
Form: TypeAlias = tuple[Callable[[int], object], Callable[[], Any]]


def on_numpy(name: str, arrays: list[Any]) -> Form:
    step = importlib.import_module(name).step

    def run(steps: int) -> None:
        for _ in range(steps):
            results = step(*arrays) or ()
            arrays[: len(results)] = results

    return run, lambda: arrays[0]


def on_jax(name: str, arrays: list[Any]) -> Form:
    import jax

    jax.config.update("jax_enable_x64", True)
    step = getattr(importlib.import_module("jax_steps"), f"{name}_step")
    if name == "lattice_boltzmann":
        arrays[0] = list(arrays[0])
    arrays = jax.tree.map(jax.numpy.array, arrays)
    count = len(jax.eval_shape(step, *arrays))

    def two_steps(state: Any, inputs: Any) -> Any:
        # With two, arrays that trade places need no copy. Fused into one, they would repeat much work.
        return step(*jax.lax.optimization_barrier(step(*state, *inputs)), *inputs)

    def loop(state: Any, inputs: Any, steps: int) -> Any:
        return jax.lax.fori_loop(0, steps // 2, lambda _, now: two_steps(now, inputs), state)

    compiled = jax.jit(loop, donate_argnums=0)

    def run(steps: int) -> None:
        arrays[:count] = jax.block_until_ready(compiled(tuple(arrays[:count]), arrays[count:], steps))

    return run, lambda: np.asarray(arrays[0])


def on_numba(name: str, arrays: list[Any]) -> Form:
    loops = getattr(importlib.import_module("numba_loops"), name)
    spare = {"lattice_boltzmann": [arrays[0].shape], "cavity": [(4, *arrays[0].shape)]}.get(name, [])
    arrays += map(np.zeros, spare)
    return lambda steps: loops(steps, *arrays), lambda: arrays[0]


def on_selvage(name: str, arrays: list[Any]) -> Form:
    import selvage as sv

    arrays = [sv.asarray(array) for array in arrays]
    return sv.compile(importlib.import_module(name).step, *arrays).run, lambda: arrays[0]


def halo_calls(size: int) -> Form:
    import selvage as sv

    halo = sv.Halo(sv.Grid((size, size)), sv.Stencil.box(1), sv.Boundary.periodic())
    cells = np.zeros(halo.extents)

    def run(count: int) -> None:
        for _ in range(count):
            halo.exchange(cells)

    return run, lambda: cells


def next_count(form: str) -> int:
    """The count on the next line, or -1 at the end. Under mpirun only rank 0 can read it."""
    if form != "ranks":
        return int(sys.stdin.readline() or -1)
    import selvage as sv

    count = int(sys.stdin.readline() or -1) if sv.rank() == 0 else 0
    # The other ranks sleep on a pipe meanwhile, since a wait in MPI would spin beside the form being timed.
    if sv.rank() == 0:
        with open(sys.argv[4], "w") as pipe:
            pipe.write(str(count))
        return count
    with open(sys.argv[4]) as pipe:
        return int(pipe.read())


def main() -> None:
    name, form, size = sys.argv[1], sys.argv[2], int(sys.argv[3])
    if name == "halo":
        run, first_field = halo_calls(size)
    else:
        forms = {
            "numpy": on_numpy,
            "jax": on_jax,
            "numba": on_numba,
            "selvage": on_selvage,
            "ranks": on_selvage,
        }
        run, first_field = forms[form](name, list(importlib.import_module(name).start(size)))
    speaks = form != "ranks" or sys.modules["selvage"].rank() == 0
    while (count := next_count(form)) >= 0:
        start = time.perf_counter()
        run(count)
        answer = (time.perf_counter() - start) / count if count else np.sum(first_field() ** 2)
        if speaks:
            print(float(answer), flush=True)


if __name__ == "__main__":
    main()
