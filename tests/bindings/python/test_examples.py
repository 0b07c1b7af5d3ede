"""The examples give in a plan what they give on NumPy."""

import importlib

import selvage as sv
from support import Case, run_on_numpy

# With the tolerance of each. Only FDTD calls libm.
EXAMPLES = {"lattice_boltzmann": 0, "euler": 0, "slits": 0, "cavity": 0, "fdtd": 1e-15, "shallow_water": 0}


class Examples(Case):
    def test_each_has_numpys_result(self):
        for name, tolerance in EXAMPLES.items():
            with self.subTest(name):
                example = importlib.import_module(name)
                start = example.start(48)
                arrays = [sv.asarray(array) for array in start]
                sv.compile(example.step, *arrays).run(21)
                expected = run_on_numpy(example.step, start, 21)
                self.assertGreater(abs(expected[0] - start[0]).max(), 1e-4)
                for got, wanted in zip(arrays, expected, strict=True):
                    self.assert_same(got, wanted, tolerance)

    def test_those_without_a_reduction_or_an_inner_loop_share_an_exchange_among_steps(self):
        for name in ("lattice_boltzmann", "slits", "fdtd", "shallow_water"):
            example = importlib.import_module(name)
            arrays = map(sv.asarray, example.start(96))
            plan = sv.compile(example.step, *arrays, steps_per_exchange=2, kernels="interpreted")
            self.assertIn("Blocking: 2 steps per exchange", plan.explain(), name)
