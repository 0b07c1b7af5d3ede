"""The steps of scripts/strong-scaling."""

import os
import shlex
import signal
import subprocess
import sys
from pathlib import Path

from . import folder, jobs, options, runner, slurm, sweep, tables
from .errors import Failure, Misuse
from .machine import ROOT
from .points import points_of
from .samples import check_same_bits, read_placements, read_samples


def find_program(name: str, programs: Path | None) -> Path:
    """Builds it, unless a folder of programs is given."""
    if programs is None:
        script = 'set -e; source "$1"; build "$2"; printf %s "$bin"'
        command = ["bash", "-c", script, "strong-scaling", str(ROOT / "scripts/common.sh"), name]
        built = subprocess.run(command, stdout=subprocess.PIPE, text=True)
        if built.returncode != 0:
            raise Failure(f"{name} could not be built")
        programs = Path(built.stdout)
    program = programs.resolve() / name
    if not os.access(program, os.X_OK):
        raise Misuse(f"there is no program {name} in {programs}")
    if "=" in str(program):
        raise Misuse(f"env cannot start {program}, since its path holds =; move it")
    return program


def collect(results: folder.Folder) -> None:
    from .plots import write_plots  # Matplotlib takes a second to load.

    samples, missing = read_samples(results)
    if not samples:
        raise Failure(f"no run in {results.path} has finished")
    check_same_bits(samples)
    placements = read_placements(results)
    points = points_of(samples, results.sweep.scaling, placements)
    tables.write_csv(results, points, placements)
    tables.write_json(results, points, samples, placements)
    plots = [plot.name for plot in write_plots(results, points)]
    print(tables.as_text(points))
    print(f"wrote results.csv, results.json and {', '.join(plots)} in {results.path}")
    if missing:
        counts = ", ".join(map(str, sorted({run.ranks for run in missing})))
        print(f"runs still missing: {len(missing)}, with these rank counts: {counts}", file=sys.stderr)


def run(words: list[str]) -> None:
    given = options.parse(words)
    if given.collect:
        collect(folder.read(given.collect))
        return
    file = given.sweep or (None if given.program else ROOT / "config/scaling/quick.toml")
    keys = {key: value for key in sweep.RULES if (value := getattr(given, key)) is not None}
    chosen = sweep.load(file, keys)
    program = find_program(f"selvage-{chosen.program}", given.bin)
    output = given.output or ROOT / "build/scaling" / (file.stem if file else chosen.program)
    results = folder.prepare(output, chosen, program, bool(given.fresh))
    work = jobs.jobs_of(chosen, program)
    if given.slurm:
        for batch_file in slurm.write_batch_files(results, work):
            print(shlex.join(["sbatch", str(batch_file.resolve())]))
        print(
            f"When those have run: scripts/strong-scaling --collect {shlex.quote(str(output))}",
            file=sys.stderr,
        )
        return
    runner.run_missing(work, results.runs, chosen.timeout)
    collect(results)


def main() -> int:
    for stop_signal in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(stop_signal) != signal.SIG_IGN:
            signal.signal(stop_signal, signal.default_int_handler)
    try:
        run(sys.argv[1:])
        return 0
    except Failure as error:
        message, code = str(error), error.exit_code
    except OSError as error:
        message, code = str(error), 1
    except KeyboardInterrupt:
        message, code = "interrupted; run the same command, without --fresh, to resume", 130
    print(f"strong-scaling: {message}", file=sys.stderr)
    return code


if __name__ == "__main__":
    sys.exit(main())
