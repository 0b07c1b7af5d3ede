"""Times the Python examples on one core beside NumPy, JAX and Numba, on two ranks, and beside C++.

Each form is a process of its own, and they take turns. All must first agree on the result of two steps.
"""

import argparse
import contextlib
import math
import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

HERE = Path(__file__).resolve().parent
# Sizes at which the state takes 128 MB or more.
SIZES = {
    "lattice_boltzmann": 1500,
    "euler": 2000,
    "slits": 3000,
    "cavity": 2400,
    "fdtd": 2400,
    "shallow_water": 2400,
}
FORMS = {"selvage": "Selvage", "numpy": "NumPy", "jax": "JAX", "numba": "Numba", "ranks": "2 ranks"}


class Worker:
    def __init__(self, process: subprocess.Popen[str]) -> None:
        self.process = process

    def send(self, count: int) -> None:
        print(count, file=self.process.stdin, flush=True)

    def answer(self) -> float:
        line = self.process.stdout.readline() if self.process.stdout else ""
        if not line:
            sys.exit(f"compare.py: this failed: {self.process.args!r}")
        return float(line)

    def ask(self, count: int) -> float:
        self.send(count)
        return self.answer()


@contextlib.contextmanager
def started(commands: dict[str, list[str]]) -> Iterator[dict[str, Worker]]:
    folders = [str(HERE.parents[1] / "examples/python"), *os.environ.get("PYTHONPATH", "").split(os.pathsep)]
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(folders), "OMP_NUM_THREADS": "1"}
    one_core = ["taskset", "-c", str(max(os.sched_getaffinity(0)))]
    with contextlib.ExitStack() as stack:
        workers = {}
        for form, command in commands.items():
            words = command if form == "ranks" else one_core + command
            process = subprocess.Popen(
                words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=environment
            )
            workers[form] = Worker(stack.enter_context(process))
        yield workers


def median_seconds(workers: dict[str, Worker], counts: dict[str, int], rounds: int) -> dict[str, float]:
    samples = [{form: worker.ask(counts[form]) for form, worker in workers.items()} for _ in range(rounds)]
    return {form: statistics.median(sample[form] for sample in samples) for form in workers}


def python_form(*words: object) -> list[str]:
    return [sys.executable, str(HERE / "forms.py"), *map(str, words)]


def time_example(name: str, size: int, forms: Sequence[str], rounds: int, seconds: float) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        os.mkfifo(f"{folder}/counts")
        commands = {form: python_form(name, form, size, f"{folder}/counts") for form in forms}
        if "ranks" in commands:
            commands["ranks"][:0] = ["mpirun", "-np", "2"]
        with started(commands) as workers:
            for worker in workers.values():
                worker.send(2)
            for worker in workers.values():
                worker.answer()
            sums = {form: worker.ask(0) for form, worker in workers.items()}
            if not all(math.isclose(total, sums["selvage"], rel_tol=1e-11) for total in sums.values()):
                sys.exit(f"compare.py: the forms of {name} disagree: {sums}")
            # A sample is a power of two of steps that takes about `seconds`. Plans are asked twice, since
            # two steps are too few to show what blocking gains.
            counts = dict.fromkeys(forms, 2)
            for form in [*forms, *{"selvage", "ranks"}.intersection(forms)]:
                counts[form] = 2 ** max(round(math.log2(seconds / workers[form].ask(counts[form]))), 1)
            return median_seconds(workers, counts, rounds)


def compare_examples(options: argparse.Namespace) -> None:
    others = [form for form in FORMS if form in options.forms and form != "selvage"]
    print(
        "Selvage on one core, in million cells a second, and how many times as fast it is as each other form."
    )
    print("For 2 ranks it is how many times as fast those are.")
    print(f"{'example':18}{'size':>6}{'Selvage':>9}" + "".join(f"{FORMS[form]:>9}" for form in others))
    rows = []
    for name in options.examples:
        size = options.size or SIZES[name]
        times = time_example(name, size, ["selvage", *others], options.rounds, options.seconds)
        rows.append([(times[form] / times["selvage"]) ** (-1 if form == "ranks" else 1) for form in others])
        ratios = "".join(f"{ratio:9.2f}" for ratio in rows[-1])
        print(f"{name:18}{size:6}{size**2 / times['selvage'] / 1e6:9.0f}{ratios}", flush=True)
    means = "".join(f"{statistics.geometric_mean(column):9.2f}" for column in zip(*rows, strict=True))
    print(f"{'geometric mean':33}{means}")


def compare_with_cpp(twin: str, rounds: int) -> None:
    print(f"{'microseconds for':32}{'Python':>10}{'C++':>10}")
    for title, name, size, count in [
        ("a step of slits, 3000 x 3000", "slits", 3000, 128),
        ("a step of slits, 64 x 64", "slits", 64, 50_000),
        ("a halo exchange, 16 x 16", "halo", 16, 100_000),
    ]:
        cpp = [twin, "halo" if name == "halo" else "plan", str(size)]
        with started({"python": python_form(name, "selvage", size), "cpp": cpp}) as workers:
            counts = dict.fromkeys(workers, count)
            median_seconds(workers, counts, 1)
            times = median_seconds(workers, counts, 2 * rounds + 1)
        print(f"{title:32}{1e6 * times['python']:10.2f}{1e6 * times['cpp']:10.2f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--examples", nargs="*", choices=SIZES, default=list(SIZES))
    parser.add_argument("--forms", nargs="*", choices=FORMS, default=list(FORMS), help="those beside Selvage")
    parser.add_argument("--size", type=int, help="the cells along a side, in place of each example's own")
    parser.add_argument("--rounds", type=int, default=3, help="the samples of each form, whose median counts")
    parser.add_argument("--seconds", type=float, default=0.7, help="the time of one sample")
    parser.add_argument("--twin", help="the program python-twin, to compare Python with C++")
    options = parser.parse_args()
    if options.rounds < 1 or not options.seconds > 0 or (options.size or 16) < 16:
        parser.error("give 1 round or more, a positive time, and a size of 16 or more")
    if options.examples:
        compare_examples(options)
    if options.twin:
        compare_with_cpp(options.twin, options.rounds)


if __name__ == "__main__":
    main()
