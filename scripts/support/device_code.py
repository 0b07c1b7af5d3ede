"""Compiles the device kernels of a CUDA build, and checks that they use no local memory and do not divide."""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

# Each source, and the kernels that it must hold. The benchmark has the ones that are compiled in users' code.
KERNELS = {
    "src/kernels/copy/device_copies.cpp": ["CopyGroup", "CopyTable"],
    "src/kernels/copy/device_transpose.cpp": ["TransposeTile"],
    "src/kernels/reduce/device_reduction.cpp": ["ReduceAll", "ReduceBlock"],
    "src/kernels/interpreter/device_chain.cpp": ["InterpretCells<false>"],
    "apps/bench/device_suite.cpp": ["MapLoop", "CellLoop", "GenerateCell"],
}

# The operators `/` and `%` divide. So does Kokkos, but not for each cell.
MAY_DIVIDE = {"cell_math.hpp"}


@dataclass
class Kernel:
    name: str
    registers: int
    local_bytes: int
    divisions: int


def command_for(source: Path, build: Path) -> list[str]:
    """The build's command for the source, or for the unit that includes it, up to its output and input."""
    for entry in json.loads((build / "compile_commands.json").read_text()):
        unit = Path(entry["file"])
        if unit == source or (unit.name.startswith("unity_") and str(source) in unit.read_text()):
            words = shlex.split(entry["command"])
            return words[: words.index("-o")]
    sys.exit(f"{build} does not compile {source}")


def divisions_in(body: str, files: dict[str, Path]) -> int:
    """Counts those that come from Selvage's own library code."""
    count = 0
    for location, code in re.findall(r"\.loc\s+(\d+)(.*?)(?=\.loc\s|\Z)", body, re.DOTALL):
        file = files[location]
        if file.name not in MAY_DIVIDE and any(file.is_relative_to(ROOT / top) for top in ("include", "src")):
            count += len(re.findall(r"\b(?:div|rem)\.", code))
    return count


def kernels_of(source: Path, build: Path) -> list[Kernel]:
    with tempfile.TemporaryDirectory() as folder:
        compiled = subprocess.run(
            [*command_for(source, build), "-o", "object.o", "-c", str(source)],
            cwd=folder,
            env=os.environ | {"NVCC_APPEND_FLAGS": "--keep --resource-usage --generate-line-info"},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            check=False,
        )
        if compiled.returncode != 0:
            sys.exit(compiled.stdout)
        ptx = next(Path(folder).glob("*.ptx")).read_text()
    bodies = dict(re.findall(r"\.entry (\w+)\((.*?)\n}\n", ptx, re.DOTALL))
    files = {number: Path(name).resolve() for number, name in re.findall(r'\.file\s+(\d+) "([^"]+)"', ptx)}
    if not any(file.is_relative_to(ROOT) for file in files.values()):
        sys.exit(f"the PTX of {source} does not say where its code comes from")
    usage = re.findall(
        r"Compiling entry function '(\w+)'.*?(\d+) bytes stack frame.*?Used (\d+) registers",
        compiled.stdout,
        re.DOTALL,
    )
    names = subprocess.check_output(["c++filt"], input="\n".join(bodies), text=True).splitlines()
    readable = dict(zip(bodies, names, strict=True))
    return [
        Kernel(readable[symbol], int(registers), int(stack), divisions_in(bodies[symbol], files))
        for symbol, stack, registers in usage
    ]


def main(build: Path) -> None:
    found: dict[str, list[Kernel]] = defaultdict(list)
    with ThreadPoolExecutor(int(os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL", "0")) or os.cpu_count()) as pool:
        compiled = pool.map(lambda source: kernels_of(ROOT / source, build), KERNELS)
        for families, kernels in zip(KERNELS.values(), compiled, strict=True):
            for family in families:
                found[family] = [kernel for kernel in kernels if family in kernel.name]
    faults = []
    print(f"{'kernel':<16}{'forms':>6}{'most registers':>16}{'local bytes':>13}{'divisions':>11}")
    for family, kernels in found.items():
        if not kernels:
            faults.append(f"no kernel is named {family}")
            continue
        registers = max(kernel.registers for kernel in kernels)
        local_bytes = max(kernel.local_bytes for kernel in kernels)
        divisions = max(kernel.divisions for kernel in kernels)
        name = family.partition("<")[0]
        print(f"{name:<16}{len(kernels):>6}{registers:>16}{local_bytes:>13}{divisions:>11}")
        faults += [f"local memory in {kernel.name}" for kernel in kernels if kernel.local_bytes > 0]
        faults += [f"a division in {kernel.name}" for kernel in kernels if kernel.divisions > 0]
    if faults:
        sys.exit("\n".join(faults))


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
