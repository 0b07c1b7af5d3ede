"""The examples print the right answers on any number of ranks."""

import itertools
import os
import re
import unittest

import numpy as np
from launcher import launch

STENCILS = ["example-stencil", "example-stencil-c"]
if os.environ.get("SELVAGE_WITH_FORTRAN") == "ON":
    STENCILS.append("example-stencil-fortran")


class Examples(unittest.TestCase):
    def test_multi_rotate_prints_three_rolls_from_one_exchange(self):
        rolls = [np.roll(np.arange(8), shift).tolist() for shift in (-1, 0, 1)]
        for ranks in range(1, 6):
            with self.subTest(ranks=ranks):
                done = launch(ranks, "example-multi-rotate")
                self.assertEqual(done.returncode, 0, done.stderr)
                *rows, sent = done.stdout.splitlines()
                self.assertEqual([[int(cell) for cell in row.split()] for row in rows], rolls)
                # One 4-byte cell goes to each side, and on two ranks both sides are one peer.
                peers = min(ranks - 1, 2)
                exchanges, size = (1, 8) if peers else (0, 0)
                self.assertEqual(sent, f"rank 0 sent {exchanges} exchanges, {peers} messages, {size} bytes")

    def test_stencil_adds_two_to_every_point_in_each_sweep(self):
        # With 7 cells on 5 ranks, shards are thinner than the stencil.
        runs = [*((ranks, 5 + ranks, 61) for ranks in range(1, 6)), (5, 3, 7)]
        for program, (ranks, sweeps, n) in itertools.product(STENCILS, runs):
            with self.subTest(program, ranks=ranks, n=n):
                done = launch(ranks, program, sweeps, n)
                self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
                self.assertEqual(
                    done.stdout.splitlines()[0],
                    f"mean |b| = {2 * sweeps:.8f}, expected {2 * sweeps}; 0 wrong points",
                )

    def test_stencil_refuses_a_size_that_is_not_a_number(self):
        for program in STENCILS:
            with self.subTest(program):
                done = launch(1, program, 3, "10x")
                self.assertEqual((done.returncode, done.stdout), (2, ""))
                self.assertIn("usage:", done.stderr)

    def test_wave_matches_the_greens_function_with_the_same_digits_on_any_ranks(self):
        runs = [launch(ranks, "example-wave") for ranks in range(1, 6)]
        for ranks, done in enumerate(runs, 1):
            with self.subTest(ranks=ranks):
                self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
                self.assertEqual(done.stdout, runs[0].stdout)

        # A 12.5 Hz wavelet, delayed by 1.2 periods, is heard 130 m away, every 20 steps of 1/1500 s.
        heard = [float(value) for value in re.findall(r"^t \S+ +(\S+),", runs[0].stdout, re.MULTILINE)]
        phase = np.pi * (12.5 * (np.arange(20, 321, 20) - 130) / 1500 - 1.2)
        exact = (1 - 2 * phase**2) * np.exp(-(phase**2)) / (4 * np.pi * 1500**2 * 130)
        np.testing.assert_allclose(heard, exact, rtol=0, atol=0.005 * exact.max())
