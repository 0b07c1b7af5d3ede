"""The command lines of a sweep, which are the same here and in a batch file."""

import shlex
from dataclasses import dataclass
from pathlib import Path

from .machine import PROBE
from .sweep import Sweep

STEPS_PER_EXCHANGE = {"unplanned": 1, "planned": 1, "blocked": 0}


@dataclass(frozen=True)
class Run:
    ranks: int
    transport: str
    mode: str
    repeat: int

    @property
    def file_name(self) -> str:
        return "-".join(filter(None, [f"np{self.ranks}", self.transport, self.mode, f"{self.repeat}.json"]))


@dataclass(frozen=True)
class Job:
    """A command whose standard output is kept in a file. It is done if that file exists."""

    ranks: int
    file_name: str
    command: list[str]
    run: Run | None = None


def runs_of(sweep: Sweep) -> list[Run]:
    """The repeats come last, so that a change in the machine's load meets every point."""
    return [
        Run(ranks, transport, mode, repeat)
        for repeat in range(1, sweep.repeats + 1)
        for ranks in sorted(sweep.ranks)
        for transport in sweep.transports
        for mode in sweep.modes or sweep.possible_modes
    ]


def probe_file_name(ranks: int) -> str:
    return f"np{ranks}-hosts.txt"


def launched(sweep: Sweep, ranks: int, command: list[str]) -> list[str]:
    return [word.replace("{ranks}", str(ranks)) for word in shlex.split(sweep.launcher)] + command


def app_options(sweep: Sweep, run: Run) -> list[str]:
    values = {"--size": sweep.size_on(run.ranks), "--axes": sweep.axes, "--steps": sweep.steps}
    if "blocked" in sweep.possible_modes:
        values["--steps-per-exchange"] = STEPS_PER_EXCHANGE[run.mode]
    options = [word for name, value in values.items() if value is not None for word in (name, str(value))]
    return [*options, "--no-progress", *(["--no-optimize"] if run.mode == "unplanned" else [])]


def command_of(sweep: Sweep, program: Path, run: Run) -> list[str]:
    """`env` runs on each rank, since launchers differ in which variables they pass on."""
    variables = [f"SELVAGE_TRANSPORT={run.transport}", f"SELVAGE_REPORT={int(sweep.is_app)}"]
    options = app_options(sweep, run) if sweep.is_app else []
    return launched(sweep, run.ranks, ["env", *variables, str(program), *sweep.arguments, *options, "--json"])


def jobs_of(sweep: Sweep, program: Path) -> list[Job]:
    probes = [Job(n, probe_file_name(n), launched(sweep, n, PROBE)) for n in sorted(sweep.ranks)]
    runs = [Job(run.ranks, run.file_name, command_of(sweep, program, run), run) for run in runs_of(sweep)]
    return probes + runs
