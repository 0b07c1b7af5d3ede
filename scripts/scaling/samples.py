"""Reads the reports that the runs have left."""

import json
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .errors import Failure
from .folder import Folder
from .jobs import Run, probe_file_name, runs_of
from .machine import Placement, placement_of


@dataclass(frozen=True)
class Sample:
    """One time from one run. `variant` is an app's mode, or a form of the benchmark."""

    case: str
    variant: str
    transport: str
    ranks: int
    repeat: int
    seconds: float
    cells: int | None = None
    shares: dict[str, float] | None = None
    checksums: dict[str, int] | None = None


def shares_of(report: dict[str, Any]) -> dict[str, float]:
    """Parts of the steps' time. `other` is the runtime's own work, and ranks that finish early."""
    phases = report["phases"]
    parts = {"compute": phases["compute"], "pack": phases["pack"] + phases["unpack"], "wait": phases["wait"]}
    total = max(report["seconds"]["stepping"], sum(parts.values()))
    parts["other"] = total - sum(parts.values())
    return {name: seconds / total for name, seconds in parts.items()}


def samples_in(report: dict[str, Any], run: Run) -> list[Sample]:
    where = (run.transport, run.ranks, run.repeat)
    if "times" in report:
        return [
            Sample(f"{row['table']}: {row['case']}", form, *where, seconds)
            for row in report["times"]
            for form, seconds in row["seconds"].items()
        ]
    seconds, cells = float(report["seconds_per_step"]), math.prod(report["shape"])
    return [Sample(report["app"], run.mode, *where, seconds, cells, shares_of(report), report["checksums"])]


def report_in(text: str) -> dict[str, Any]:
    """Launchers may print lines of their own before and after it."""
    report: dict[str, Any] = json.JSONDecoder().raw_decode(text, ("\n" + text).index("\n{"))[0]
    return report


def ranks_in(report: dict[str, Any]) -> int | None:
    """An app gives the ranks on each axis. The benchmark of version 1.0 gives none."""
    return math.prod(report["ranks"]) if "ranks" in report else report.get("np")


def samples_of(file: Path, run: Run) -> list[Sample]:
    try:
        report = report_in(file.read_text(errors="replace"))
        samples, ranks = samples_in(report, run), ranks_in(report)
    except (ValueError, KeyError, TypeError) as error:
        raise Failure(f"{file} is not the report of a timed run; delete it to run it again") from error
    if ranks not in (None, run.ranks):
        raise Failure(
            f"{file} reports {ranks} rank{'s' * (ranks != 1)}, but {run.ranks} were asked for; "
            "give a launcher that suits the program's MPI, such as srun --mpi=pmix, and run with --fresh"
        )
    return samples


def read_samples(folder: Folder) -> tuple[list[Sample], list[Run]]:
    """The samples, and the runs that are still missing."""
    samples, missing = [], []
    for run in runs_of(folder.sweep):
        file = folder.runs / run.file_name
        if file.exists():
            samples += samples_of(file, run)
        else:
            missing.append(run)
    return samples, missing


def read_placements(folder: Folder) -> dict[int, Placement]:
    files = {ranks: folder.runs / probe_file_name(ranks) for ranks in sorted(folder.sweep.ranks)}
    return {n: placement_of(file.read_text(errors="replace")) for n, file in files.items() if file.exists()}


def check_same_bits(samples: list[Sample]) -> None:
    """An app's result depends on neither the ranks, the transport nor the mode."""
    first: dict[int | None, Sample] = {}
    for sample in samples:
        known = first.setdefault(sample.cells, sample)
        if sample.checksums != known.checksums:
            names = [Run(s.ranks, s.transport, s.variant, s.repeat).file_name for s in (known, sample)]
            raise Failure(f"the runs {names[0]} and {names[1]} ended with different cells")
