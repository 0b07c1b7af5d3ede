"""A sweep's folder: its manifest, and one file for each finished job."""

import json
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from .errors import Misuse
from .machine import versions_of
from .sweep import Sweep

# Runs that differ in any of these cannot be compared. The other keys may change when a sweep is resumed.
FIXED_KEYS = ("program", "arguments", "size", "axes", "steps", "scaling", "launcher")


@dataclass(frozen=True)
class Folder:
    path: Path
    sweep: Sweep
    started: str
    versions: dict[str, Any]

    @property
    def runs(self) -> Path:
        return self.path / "runs"


def read(path: Path) -> Folder:
    manifest = path / "sweep.json"
    try:
        saved = json.loads(manifest.read_text(encoding="utf-8"))
        return Folder(path, Sweep(**saved["sweep"]), saved["started"], saved["versions"])
    except FileNotFoundError as error:
        raise Misuse(f"{path} holds no sweep: there is no sweep.json") from error
    except (ValueError, KeyError, TypeError) as error:
        raise Misuse(f"{manifest} is damaged or is not a sweep's; choose another folder") from error


def check_resumable(old: Folder, new: Folder) -> None:
    changes = [key for key in FIXED_KEYS if getattr(old.sweep, key) != getattr(new.sweep, key)]
    if not changes and old.versions["program_sha256"] != new.versions["program_sha256"]:
        changes = ["the program's build"]
    if changes:
        raise Misuse(
            f"{old.path} holds runs that differ in {', '.join(changes)}; "
            "give --fresh to discard them, or another --output"
        )


def prepare(path: Path, sweep: Sweep, program: Path, fresh: bool) -> Folder:
    """Makes the folder, or takes up the one that is there. With `fresh`, its runs are discarded."""
    folder = Folder(path, sweep, datetime.now(UTC).isoformat(timespec="seconds"), versions_of(program))
    if (path / "sweep.json").exists():
        old = read(path)
        if fresh:
            for file in [*old.runs.glob("np*"), *path.glob("scaling*.png"), *path.glob("np*.sbatch")]:
                file.unlink()
        elif any(old.runs.glob("np*.json")):
            check_resumable(old, folder)
            folder = Folder(path, sweep, old.started, old.versions)
        else:
            for file in old.runs.glob("np*"):
                file.unlink()
    elif path.is_dir() and any(path.iterdir()):
        raise Misuse(f"{path} holds other files and no sweep; give a new or empty folder as --output")
    path.mkdir(parents=True, exist_ok=True)
    manifest = {"sweep": asdict(sweep), "started": folder.started, "versions": folder.versions}
    draft = path / "sweep.json.part"
    draft.write_text(json.dumps(manifest, indent=2) + "\n", encoding="utf-8")
    draft.replace(path / "sweep.json")
    folder.runs.mkdir(exist_ok=True)
    return folder
