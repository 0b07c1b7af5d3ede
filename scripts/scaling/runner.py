"""Runs a sweep's jobs here, one after another."""

import os
import shlex
import subprocess
import sys
import time
from pathlib import Path

from .errors import Failure
from .jobs import Job
from .samples import samples_of

# Open MPI otherwise refuses to run as root, and on more ranks than cores. Version 5 reads the PRTE names.
OPEN_MPI_DEFAULTS = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_orte_execute_quiet": "1",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
    "PRTE_MCA_prte_execute_quiet": "1",
}


def stop(process: subprocess.Popen[bytes]) -> None:
    """SIGTERM comes first, since only the launcher can end its ranks."""
    process.terminate()
    try:
        process.wait(10)
    except subprocess.TimeoutExpired:
        process.kill()


def cause_in(log: Path) -> str:
    text = log.read_text(errors="replace").replace("\0", "")  # Open MPI 5 ends its own messages with one
    lines = [line for line in text.splitlines() if line.strip("- ")]
    own = [line for line in lines if line.startswith("selvage-")]
    return (own or lines or ["it printed nothing"])[0]


def run_job(job: Job, folder: Path, timeout: int) -> None:
    """The job's file appears only when the job has succeeded."""
    result = folder / job.file_name
    part, log = folder / f"{job.file_name}.part", result.with_suffix(".log")
    with part.open("wb") as output, log.open("wb", buffering=0) as errors:
        try:
            process = subprocess.Popen(
                job.command,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=errors,
                env=OPEN_MPI_DEFAULTS | dict(os.environ),
                start_new_session=True,
            )
        except OSError as error:
            raise Failure(
                f"cannot start the launcher {shlex.quote(job.command[0])}: {error.strerror}"
            ) from error
        try:
            code = process.wait(timeout)
        except subprocess.TimeoutExpired as error:
            raise Failure(f"{result.stem} took more than {timeout} s; raise --timeout") from error
        finally:
            if process.poll() is None:
                stop(process)
    if code != 0:
        raise Failure(f"{result.stem} exited with {code}: {cause_in(log)} (see {log})")
    part.replace(result)


def run_missing(jobs: list[Job], folder: Path, timeout: int) -> None:
    missing = [job for job in jobs if not (folder / job.file_name).exists()]
    if len(missing) < len(jobs):
        print(f"resuming: {len(jobs) - len(missing)} of {len(jobs)} runs are done", file=sys.stderr)
    for number, job in enumerate(missing, len(jobs) - len(missing) + 1):
        start = time.monotonic()
        run_job(job, folder, timeout)
        if job.run:
            samples_of(folder / job.file_name, job.run)  # a wrong report stops the sweep at once
        seconds = time.monotonic() - start
        print(f"[{number}/{len(jobs)}] {Path(job.file_name).stem}: {seconds:.1f} s", file=sys.stderr)
