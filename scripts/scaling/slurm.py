"""Writes a sweep's jobs as Slurm batch files, one for each rank count."""

import math
import shlex
from pathlib import Path

from .folder import Folder
from .jobs import Job

RUN_FUNCTION = """
# run FILE COMMAND...: keeps the command's output as FILE, unless an earlier submission has.
run() {
  local file=$runs/$1
  shift
  [[ -e $file ]] && return
  if timeout --kill-after=10 "$seconds" "$@" </dev/null >"$file.part" 2>"${file%.*}.log"; then
    mv -- "$file.part" "$file"
  else
    printf 'A run failed; see %s\\n' "${file%.*}.log" >&2
    status=1
  fi
}
"""


def directive(option: str) -> str:
    """sbatch splits these lines itself: at spaces and at #, except within quotes or after a backslash."""
    name, equals, value = option.partition("=")
    if shlex.quote(value) != value and equals:
        value = '"' + value.replace("\\", "\\\\").replace('"', '\\"') + '"'
    return f"#SBATCH {name}{equals}{value}"


def batch_text(folder: Folder, ranks: int, jobs: list[Job]) -> str:
    """The sweep's own options come last, so that they override the others."""
    sweep = folder.sweep
    minutes = math.ceil(len(jobs) * sweep.timeout / 60)
    options = [f"--job-name=selvage-{sweep.program}-np{ranks}", f"--ntasks={ranks}", f"--time={minutes}"]
    lines = [
        "#!/bin/bash",
        *map(directive, options + sweep.sbatch),
        "",
        f"cd {shlex.quote(str(Path.cwd()))} || exit",
        f"runs={shlex.quote(str(folder.runs.resolve()))}",
        f"seconds={sweep.timeout}",
        "status=0",
        RUN_FUNCTION,
        *(shlex.join(["run", job.file_name, *job.command]) for job in jobs),
        'exit "$status"',
    ]
    return "\n".join(lines) + "\n"


def write_batch_files(folder: Folder, jobs: list[Job]) -> list[Path]:
    files = []
    for ranks in sorted(folder.sweep.ranks):
        file = folder.path / f"np{ranks}.sbatch"
        text = batch_text(folder, ranks, [job for job in jobs if job.ranks == ranks])
        file.write_text(text, encoding="utf-8", errors="surrogateescape")
        files.append(file)
    return files
