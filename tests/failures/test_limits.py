"""Requests beyond a limit are refused with their size, and little shared memory is no obstacle."""

import os
import subprocess
import unittest
from pathlib import Path

PROGRAM = Path(os.environ["PROGRAMS"]) / "test-endings"
NAMESPACE = ["unshare", "--map-root-user", "--mount"]


def run_after(preparation, scenario, wrapper=()):
    """Runs a scenario on two ranks, from a shell that has run `preparation`."""
    job = [os.environ["MPIEXEC"], os.environ["MPIEXEC_NUMPROC_FLAG"], "2", str(PROGRAM), scenario, "no_try"]
    return subprocess.run(
        [*wrapper, "sh", "-ec", f'{preparation}; exec "$@"', "sh", *job],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=int(os.environ["MPIEXEC_TIMEOUT"]) + 10,
    )


def may_mount():
    try:
        return (
            subprocess.run(
                [*NAMESPACE, "mount", "-t", "tmpfs", "none", "/dev/shm"], capture_output=True
            ).returncode
            == 0
        )
    except FileNotFoundError:
        return False


class Limits(unittest.TestCase):
    def assert_refusals(self, run, **of_this_cap):
        self.assertEqual(run.returncode, 0, run.stderr)
        expected = {
            "shape": "1099511627776x1099511627776",
            "radius": "1099511627776",
            "ghosts": r"at least 1\.0 PiB",
            "window": "4096",
            "left": "65536",
            "broadcast": r"8\.0 TiB",
            **of_this_cap,
        }
        for name, size in expected.items():
            lines = [line for line in run.stdout.splitlines() if line.startswith(f"{name}: ")]
            self.assertEqual(len(lines), 2, f"{name} is not refused on both ranks:\n{run.stdout}")
            for line in lines:
                self.assertRegex(line, size)

    @unittest.skipIf("ASAN_OPTIONS" in os.environ, "the address sanitizer cannot run with capped memory")
    def test_under_ulimit(self):
        self.assert_refusals(
            run_after("ulimit -d 2097152", "asks_too_much"),
            array=r"4\.0 GiB on one rank, which can have 2\.0 GiB|8\.0 GiB on one node",
            results=r"200 arrays .* (6\.2 GiB on one rank|12\.5 GiB on one node)",
            gather=r"takes 2\.2 GiB on each",
        )

    @unittest.skipUnless(may_mount(), "mount namespaces are not allowed here")
    def test_in_a_container_with_a_memory_limit(self):
        limit = "mount -t tmpfs none /sys/fs/cgroup; cd /sys/fs/cgroup; mkdir memory"
        limit += "; echo 3221225472 | tee memory.max >memory/memory.limit_in_bytes"
        if "SwapTotal:0kB" not in Path("/proc/meminfo").read_text().replace(" ", ""):
            self.skipTest("swap adds to the limit")
        self.assert_refusals(
            run_after(limit, "asks_too_much", NAMESPACE),
            array=r"8\.0 GiB on one node, which can have 3\.0 GiB",
            results=r"200 arrays .* 12\.5 GiB on one node",
            gather=r"takes 2\.2 GiB on each of the 2 ranks of a node, which can have 3\.0 GiB",
        )

    @unittest.skipUnless(may_mount(), "mount namespaces are not allowed here")
    def test_messages_larger_than_the_shared_memory_of_a_container_go_by_mpi(self):
        run = run_after("mount -t tmpfs -o size=64m none /dev/shm", "rotates_much", NAMESPACE)
        self.assertEqual((run.returncode, run.stdout.split()), (0, ["right", "right"]), run.stderr)
