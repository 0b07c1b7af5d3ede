"""Runs clang-tidy on the translation units of a unity build that hold the given files."""

import argparse
import json
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
INCLUDE = re.compile(r'^\s*#\s*include\s*["<]([^">]+)[">]', re.MULTILINE)


def project_files(unit: Path) -> set[Path]:
    """The unit, and every file of the project that it includes, however indirectly."""
    found, unread = {unit}, [unit]
    while unread:
        file = unread.pop()
        folders = [file.parent, *(ROOT / name for name in ("include", "src", "tests", "apps"))]
        for name in INCLUDE.findall(file.read_text(encoding="utf-8")):
            included = next(((f / name).resolve() for f in folders if (f / name).is_file()), None)
            if included and included not in found:
                found.add(included)
                unread.append(included)
    return found


def choose_units(contents: dict[Path, set[Path]], files: set[Path]) -> list[Path]:
    """Few units that together hold all of `files` that any holds. Those with the most come first."""
    chosen = []
    unchecked = files & set().union(*contents.values())
    while unchecked:
        unit = max(contents, key=lambda candidate: len(contents[candidate] & unchecked))
        chosen.append(unit)
        unchecked -= contents[unit]
    return chosen


def passes(build: Path, unit: Path) -> bool:
    # The definitions of fmt take long to parse, and are not checked.
    flags = ["--extra-arg=-Wno-error", "--extra-arg=-UFMT_HEADER_ONLY"]
    command = ["clang-tidy-22", "--quiet", "-p", str(build), *flags, str(unit)]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    if done.returncode != 0:
        print(done.stdout + done.stderr, flush=True)
    return done.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("build", type=Path, help="the folder that has compile_commands.json")
    parser.add_argument("files", type=Path, nargs="+")
    arguments = parser.parse_args()

    commands = json.loads((arguments.build / "compile_commands.json").read_text(encoding="utf-8"))
    units = [Path(command["file"]) for command in commands]
    contents = {
        unit: project_files(unit.resolve()) for unit in units if unit.suffix in (".c", ".cpp", ".cxx")
    }
    files = {file.resolve() for file in arguments.files}

    strays = sorted(files.difference(*contents.values()))
    for file in strays:
        print(f"{file}: error: no target compiles or includes this file, so clang-tidy cannot check it")
    with ThreadPoolExecutor(arguments.jobs) as pool:
        results = list(pool.map(lambda unit: passes(arguments.build, unit), choose_units(contents, files)))
    return 0 if all(results) and not strays else 1


if __name__ == "__main__":
    sys.exit(main())
