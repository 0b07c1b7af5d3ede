"""What a sweep is, and how it is read and checked."""

import difflib
import json
import shlex
import tomllib
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .errors import Misuse

PROGRAMS = ("heat", "shallow-water", "life", "multigrid", "cavity", "wave", "lbm", "bench")
TRANSPORTS = ("auto", "mpi", "shared", "nccl")
MODES = ("unplanned", "planned", "blocked")
SCALINGS = ("strong", "weak")

# What the script itself passes to a mini-app, and the key that sets it.
RESERVED_OPTIONS = {
    "--size": "size",
    "--axes": "axes",
    "--steps": "steps",
    "--steps-per-exchange": "modes",
    "--no-optimize": "modes",
}


@dataclass(frozen=True)
class Sweep:
    program: str = "heat"
    arguments: list[str] = field(default_factory=list)
    size: int | None = None
    axes: int | None = None
    steps: int | None = None
    scaling: str = "strong"
    ranks: list[int] = field(default_factory=lambda: [1, 2, 4])
    transports: list[str] = field(default_factory=lambda: ["auto"])
    modes: list[str] | None = None
    repeats: int = 3
    launcher: str = "mpirun -np {ranks}"
    timeout: int = 600
    sbatch: list[str] = field(default_factory=list)

    @property
    def is_app(self) -> bool:
        return self.program != "bench"

    @property
    def possible_modes(self) -> list[str]:
        """A V-cycle has no steps to block, and the benchmark has forms of its own."""
        return {"bench": [""], "multigrid": list(MODES[:2])}.get(self.program, list(MODES))

    def size_on(self, ranks: int) -> int | None:
        """The cells along each axis. In weak scaling, each rank keeps about those of one rank alone."""
        if self.size is None or self.scaling == "strong":
            return self.size
        axes = 3 if self.program in ("multigrid", "wave") else self.axes or 2
        return round(self.size * float(ranks ** (1 / axes)))


@dataclass(frozen=True)
class Rule:
    wanted: str
    holds: Callable[[Any], bool]


def one_of(names: tuple[str, ...]) -> Rule:
    return Rule("one of " + ", ".join(names), lambda value: value in names)


def count(most: int) -> Rule:
    return Rule(f"a whole number from 1 to {most}", lambda value: type(value) is int and 1 <= value <= most)


def list_of(item: Rule) -> Rule:
    return Rule(
        f"a list, each {item.wanted}", lambda value: isinstance(value, list) and all(map(item.holds, value))
    )


def set_of(item: Rule) -> Rule:
    items = list_of(item)
    return Rule(
        f"a list of one or more different values, each {item.wanted}",
        lambda value: items.holds(value) and 0 < len(value) == len(set(value)),
    )


def is_text(value: Any) -> bool:
    return isinstance(value, str) and "\0" not in value


def is_launcher(value: Any) -> bool:
    try:
        return (
            is_text(value) and value.isprintable() and any("{ranks}" in word for word in shlex.split(value))
        )
    except ValueError:
        return False


def is_sbatch_option(value: Any) -> bool:
    if not is_text(value) or not value.isprintable():
        return False
    name = value.partition("=")[0]
    return bool(name.startswith("--") and name.replace("-", "").isalnum())


RULES = {
    "program": one_of(PROGRAMS),
    "arguments": list_of(Rule("a text in quotes", is_text)),
    "size": count(10**9),
    "axes": count(3),
    "steps": count(10**12),
    "scaling": one_of(SCALINGS),
    "ranks": set_of(count(10**7)),
    "transports": set_of(one_of(TRANSPORTS)),
    "modes": set_of(one_of(MODES)),
    "repeats": count(1000),
    "launcher": Rule('one plain line that holds {ranks}, such as "srun -n {ranks}"', is_launcher),
    "timeout": count(10**6),
    "sbatch": list_of(Rule('one long option on one line, such as "--time=10"', is_sbatch_option)),
}


def check_value(origin: str, key: str, value: Any) -> None:
    if not RULES[key].holds(value):
        raise Misuse(f"{origin} is {json.dumps(value, default=str)}, but must be {RULES[key].wanted}")


def read_keys(path: Path) -> dict[str, Any]:
    try:
        keys = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise Misuse(f"{path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise Misuse(f"{path} is not UTF-8 text; save it as that") from error
    except tomllib.TOMLDecodeError as error:
        raise Misuse(f"{path}: {error}") from error
    for key, value in keys.items():
        if key not in RULES:
            near = difflib.get_close_matches(key.lower(), RULES, 1)
            hint = f'did you mean "{near[0]}"?' if near else "the keys are " + ", ".join(RULES)
            raise Misuse(f"{path}: there is no key {json.dumps(key)}; {hint}")
        check_value(f"{path}: {key}", key, value)
    return keys


def check_together(sweep: Sweep) -> None:
    if sweep.axes is not None and sweep.program != "heat":
        raise Misuse(f"only heat has a choice of axes, not {sweep.program}")
    if not sweep.is_app:
        for key in ("size", "steps", "modes"):
            if getattr(sweep, key) is not None:
                raise Misuse(f"the benchmark has its own cases and forms, so leave out {key}")
        return
    if sweep.scaling == "weak" and sweep.size is None:
        raise Misuse("weak scaling needs a size: the cells along each axis on one rank")
    for mode in sweep.modes or []:
        if mode not in sweep.possible_modes:
            raise Misuse(f"{sweep.program} has no {mode} mode; it has {' and '.join(sweep.possible_modes)}")
    for argument in sweep.arguments:
        if key := RESERVED_OPTIONS.get(argument.partition("=")[0], ""):
            raise Misuse(f"the arguments hold {argument}; set the sweep's {key} in its place")


def load(path: Path | None, options: dict[str, Any]) -> Sweep:
    """The file's keys, if there is a file, overridden by the options."""
    keys = read_keys(path) if path else {}
    for key, value in options.items():
        check_value(f"--{key}", key, value)
    sweep = Sweep(**keys | options)
    check_together(sweep)
    return sweep
