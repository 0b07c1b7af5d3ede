"""Where the ranks ran, and with which versions."""

import hashlib
import platform
import subprocess
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

# Each rank prints one line. Containers of one machine have the same boot id, and share its cores.
PROBE = [
    "sh",
    "-c",
    'echo "rank|$(uname -n)|$(cat /proc/sys/kernel/random/boot_id)'
    "|$(grep Cpus_allowed_list /proc/self/status | cut -f 2)|$(uname -srm)"
    '|$(grep -m 1 "model name" /proc/cpuinfo | cut -d : -f 2)"',
]


@dataclass(frozen=True)
class Placement:
    hosts: list[str]
    processors: list[str]
    systems: list[str]
    cpus: int
    oversubscribed: bool


def cpus_in(text: str) -> set[int]:
    """The members of a list such as 0-3,8."""
    spans = [span.split("-") for span in text.split(",") if span]
    return {cpu for span in spans for cpu in range(int(span[0]), int(span[-1]) + 1)}


def placement_of(probe_output: str) -> Placement:
    """It is oversubscribed if any machine has more ranks than those ranks may use processors."""
    lines = [line.split("|", 5)[1:] for line in probe_output.splitlines() if line.startswith("rank|")]
    machines: dict[str, list[set[int]]] = defaultdict(list)
    for host, boot, cpus, _, _ in lines:
        machines[boot or host].append(cpus_in(cpus))
    loads = [(len(ranks), len(set().union(*ranks))) for ranks in machines.values()]
    return Placement(
        hosts=sorted({line[0] for line in lines}),
        systems=sorted({line[3] for line in lines}),
        processors=sorted({line[4].strip() for line in lines}),
        cpus=sum(cpus for _, cpus in loads),
        oversubscribed=any(ranks > cpus > 0 for ranks, cpus in loads),
    )


def output_of(*command: str | Path) -> list[str]:
    """The lines that a command prints, or none if it fails."""
    try:
        done = subprocess.run(command, capture_output=True, text=True, timeout=30, check=True)
    except (OSError, subprocess.SubprocessError):
        return []
    return done.stdout.splitlines()


def versions_of(program: Path) -> dict[str, object]:
    libraries = [line.split() for line in output_of("ldd", program)]
    paths = [Path(words[2]) for words in libraries if len(words) > 2 and words[1] == "=>"]
    names = [path.resolve().name for path in paths]
    return {
        "checkout": "".join(output_of("git", "-C", ROOT, "describe", "--always", "--dirty")),
        "program_sha256": hashlib.sha256(program.read_bytes()).hexdigest(),
        "mpi": "".join(output_of("mpirun", "--version")[:1]),
        "libraries": sorted(
            name for name in names if any(k in name for k in ("mpi", "kokkos", "hdf5", "nccl"))
        ),
        "python": platform.python_version(),
    }
