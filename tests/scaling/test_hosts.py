"""Exchanges between hosts that scripts/hosts makes. Exits with 77 where it cannot make them."""

import json
import os
import sys
import tempfile
import unittest
from pathlib import Path

import h5py
import numpy as np
from harness import PROGRAMS, ROOT, run

SKIPPED = 77


def on_hosts(*words, **variables):
    return run(ROOT / "scripts/hosts", "--timeout", 90, *words, env=os.environ | variables)


class Hosts(unittest.TestCase):
    def report(self, done):
        if done.returncode == SKIPPED:
            self.skipTest(done.stderr)
        self.assertEqual(done.returncode, 0, done.stderr)
        return json.loads(done.stdout)

    def test_ranks_fill_the_hosts_in_order_and_get_their_arguments_as_given(self):
        text = 'it\'s "$HOME"; *'
        script = 'echo "$OMPI_COMM_WORLD_RANK $(uname -n) $0"'
        done = on_hosts("--ranks", 5, "sh", "-c", script, text)
        expected = [f"{rank} host{host} {text}" for rank, host in enumerate([1, 1, 2, 2, 3])]
        self.assertEqual(sorted(done.stdout.splitlines()), expected, done.stderr)

    def test_shared_memory_and_tcp_in_one_exchange_give_the_bits_of_one_rank(self):
        for app, *words in [
            ("heat", "--size", 301, "--steps", 40, "--walls", "periodic"),
            ("shallow-water", "--size", 33, "--steps", 40),
        ]:
            with self.subTest(app):
                command = [PROGRAMS / f"selvage-{app}", *words, "--json"]
                alone = self.report(on_hosts("--ranks", 1, *command))
                done = on_hosts(*command, "--ranks", "2,2", SELVAGE_REPORT="1")
                self.assertEqual(self.report(done)["checksums"], alone["checksums"])
                self.assertRegex(done.stderr, r"peers by shared memory +4 +1 ")
                self.assertRegex(done.stderr, r"peers by MPI +\d+ +[12] ")

    def test_the_default_layout_of_the_command_is_that_which_plan_gives_for_such_nodes(self):
        with tempfile.TemporaryDirectory() as folder:
            source, out = Path(folder) / "in.h5", Path(folder) / "out.h5"
            cells = np.arange(32 * 64.0).reshape(32, 64)
            with h5py.File(source, "w") as file:
                file["x"] = cells
            rotate = [
                PROGRAMS / "selvage",
                "rotate",
                source,
                "x",
                "--axis",
                1,
                "--by",
                1,
                "-o",
                out,
                "--json",
            ]
            plan = [PROGRAMS / "selvage", *"plan --shape 32,64 --np 4 --shift 1:1 --json".split()]
            # The cut between the hosts is half as long in 1x4 as in the layout for one node.
            self.assertEqual(self.report(on_hosts(*rotate))["ranks"], [1, 4])
            self.assertEqual(self.report(run(*plan, "--ranks-per-node", 2))["ranks"], [1, 4])
            self.assertEqual(self.report(run(*plan))["ranks"], [4, 1])
            with h5py.File(out) as file:
                np.testing.assert_array_equal(file["x"], np.roll(cells, -1, 1))

    def test_a_delay_holds_back_every_exchange(self):
        words = ["--ranks", 2, "--per-host", 1, "--delay", 5, PROGRAMS / "selvage-bench", "link", "--quick"]
        report = self.report(on_hosts(*words, "--json"))
        seconds = {form: time for row in report["times"] for form, time in row["seconds"].items()}
        # Ranks may start one delay apart, so n exchanges in turn take at least n - 1 delays.
        self.assertGreater(seconds["separate"], 3 * 5e-3)
        self.assertGreater(seconds["tuned"], 10 * 5e-3)

    def test_a_failure_reaches_the_caller(self):
        self.assertEqual(on_hosts("--ranks", 1, "sh", "-c", "exit 3").returncode, 3)

    def test_a_machine_that_refuses_namespaces_is_skipped_with_its_reason(self):
        with tempfile.TemporaryDirectory() as folder:
            unshare = Path(folder) / "unshare"
            unshare.write_text("#!/bin/sh\necho 'Operation not permitted' >&2\nexit 1\n")
            unshare.chmod(0o755)
            done = on_hosts("true", PATH=f"{folder}:{os.environ['PATH']}")
        self.assertEqual(done.returncode, SKIPPED)
        self.assertIn("does not allow the namespaces: Operation not permitted", done.stderr)

    def test_wrong_usage_gets_one_line(self):
        for words in (["--ranks", "0", "true"], ["--delay", "1ms", "true"], ["--ranks", "200", "true"], []):
            done = on_hosts(*words)
            self.assertEqual((done.returncode, len(done.stderr.splitlines())), (2, 1), done.stderr)


if __name__ == "__main__":
    trial = on_hosts("--ranks", 1, "true")
    if trial.returncode == SKIPPED:
        print(trial.stderr, end="")
        sys.exit(SKIPPED)
    unittest.main()
