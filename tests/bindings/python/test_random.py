"""Random NumPy programs give NumPy's bits, at once and in a plan."""

import numpy as np
import selvage as sv
from random_programs import Writer
from support import Case, run_on_numpy, run_planned, seeds


class RandomPrograms(Case):
    def check(self, seed, run):
        source, step, arrays = Writer(seed).program()
        steps = 1 + seed % 5
        with self.subTest(
            f"seed {seed}, {steps} steps on {[(x.shape, x.dtype.name) for x in arrays]}:\n{source}\n"
        ):
            expected = run_on_numpy(step, arrays, steps)
            # NumPy's minimum and maximum of two zeros depend on the processor.
            signed_zeros = not any(word in source for word in ("min", "max", "clip"))
            for got, wanted in zip(run(step, arrays, steps), expected, strict=True):
                self.assert_same(got, wanted, signed_zeros=signed_zeros)

    def test_interpreted_plans(self):
        for seed in seeds(300):
            options = {"kernels": "interpreted", "steps_per_exchange": 2 * (seed % 50 == 0)}
            self.check(seed, lambda *run, options=options: run_planned(*run, **options))

    def test_generated_plans(self):
        for seed in seeds(9):
            self.check(seed + 50_000, lambda *run: run_planned(*run, kernels="generated"))

    def test_calls_that_run_at_once(self):
        def run(step, arrays, steps):
            arrays = [sv.asarray(array) for array in arrays]
            for _ in range(steps):
                results = step(*arrays) or ()
                arrays[: len(results)] = [np.copy(result) for result in results]
            return arrays

        for seed in seeds(60):
            self.check(seed + 60_000, run)
