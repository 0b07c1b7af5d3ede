"""Lists the parts of the kernels that did not run, from the JSON of `llvm-cov export`.

Usage: unrun.py COVERAGE.json KERNELS_FOLDER

Every instance of a template must be entered. Every statement must run, and every condition must come out both
ways, in at least one instance.
"""

import json
import re
import subprocess
import sys
from collections import Counter
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

# These files only call Kokkos or a GPU's runtime.
PLUMBING = {"for_each", "gpu", "memory", "queue"}

# The names of the instances that hold AVX-512 instructions, and the lines that choose them.
AVX512_NAME = re.compile(r"_512_bits|(move|row|MoveRow)<64[,>]")
AVX512_LINE = re.compile(r"avx512|_512_bits")

# Conditions that have one outcome on any one machine.
FIXED = re.compile(r"__builtin_cpu_supports|default_space\(\)|, true\)$")

# Lines whose parts have no counts of their own: constants, choices between host and device that the compiler
# makes, and operators that it writes.
UNCOUNTED = re.compile(r"^\s*(static )?constexpr [^(]*=|runs_on_host<\w+> \?|= default;")

CODE_REGION = 0
SKIPPED_REGION = 2

# A file, and the first line and column.
Place = tuple[Path, int, int]


@cache
def lines_of(file: Path) -> list[str]:
    return file.read_text().splitlines()


def line_at(place: Place) -> str:
    return lines_of(place[0])[place[1] - 1]


def is_constexpr(body: Place) -> bool:
    """Whether the function with this body may run in the compiler alone."""
    file, line, column = body
    before = "\n".join([*lines_of(file)[: line - 1], line_at(body)[: column - 1]])
    return "constexpr" in re.split(r"\n\n|[;}]\n", before)[-1]


def is_empty(regions: list[list[int]]) -> bool:
    """Whether `if constexpr` has discarded every line of an instance."""
    body, *parts = regions
    return [(part[0], part[2], part[7]) for part in parts] == [(body[0] + 1, body[2] - 1, SKIPPED_REGION)]


@dataclass
class Counts:
    statements: Counter[Place] = field(default_factory=Counter)
    true: Counter[tuple[Place, Place]] = field(default_factory=Counter)
    false: Counter[tuple[Place, Place]] = field(default_factory=Counter)

    def add(self, function: dict[str, Any]) -> None:
        """Leaves out what lies inside macros."""
        file = Path(function["filenames"][0])
        for line, column, _, _, count, source, _, kind in function["regions"]:
            if source == 0 and kind == CODE_REGION:
                self.statements[file, line, column] += count
        for line, column, last_line, last_column, true, false, source, *_ in function["branches"]:
            if source == 0:
                span = (file, line, column), (file, last_line, last_column)
                self.true[span] += true
                self.false[span] += false

    def unrun(self) -> list[tuple[Place, str]]:
        found = [(place, "never ran") for place, count in self.statements.items() if count == 0]
        for span, true in self.true.items():
            start, end = span
            # The statements of a switch are counted above, and so are those of a condition that is constant.
            if re.match(r"\s*(switch|case|default)\b", line_at(start)) or (true == 0) == (
                self.false[span] == 0
            ):
                continue
            condition = line_at(start)[start[2] - 1 : end[2] - 1 if end[1] == start[1] else None]
            if not FIXED.search(condition):
                found.append((start, f"`{condition}` was never {'true' if true == 0 else 'false'}"))
        return [(place, text) for place, text in found if not UNCOUNTED.search(line_at(place))]


def demangled(names: list[str]) -> list[str]:
    """A name with internal linkage comes after that of its file."""
    text = "".join(re.sub(r".*[:;]", "", name) + "\n" for name in names)
    return subprocess.run(
        ["c++filt"], input=text, capture_output=True, text=True, check=True
    ).stdout.splitlines()


def main() -> int:
    folder = Path(sys.argv[2])
    functions = [
        function
        for function in json.loads(Path(sys.argv[1]).read_text())["data"][0]["functions"]
        if (file := Path(function["filenames"][0])).is_relative_to(folder) and file.stem not in PLUMBING
    ]
    if not functions:
        sys.exit(f"No function of {folder} was instrumented.")
    has_avx512 = "avx512_vbmi2" in Path("/proc/cpuinfo").read_text()
    counts = Counts()
    found: list[tuple[Place, str]] = []
    instances = beyond = 0
    for function, name in zip(
        functions, demangled([function["name"] for function in functions]), strict=True
    ):
        line, column = function["regions"][0][:2]
        body = (Path(function["filenames"][0]), line, column)
        if function["count"] > 0:
            instances += 1
            counts.add(function)
        elif not has_avx512 and AVX512_NAME.search(name):
            beyond += 1
        elif not is_constexpr(body) and not is_empty(function["regions"]):
            found.append((body, f"never called: {name}"))
    found += [
        (place, text)
        for place, text in counts.unrun()
        if has_avx512 or not AVX512_LINE.search(line_at(place))
    ]

    for (file, line, column), text in sorted(found):
        print(f"{file.name}:{line}:{column}: {text}")
    print(f"{instances} functions with {len(counts.true)} conditions ran. Parts that did not: {len(found)}.")
    if not has_avx512:
        print(f"This processor has no AVX-512, so the {beyond} functions that need it are NOT tested.")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
