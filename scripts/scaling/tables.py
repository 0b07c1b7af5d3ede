"""Writes the results as CSV, JSON and text."""

import csv
import json
from dataclasses import asdict
from typing import Any

from .folder import Folder
from .machine import Placement
from .points import Point
from .samples import Sample


def flattened(point: Point) -> dict[str, Any]:
    row: dict[str, Any] = {}
    for name, value in asdict(point).items():
        if isinstance(value, dict):
            row |= {f"{name}_{part}": number for part, number in value.items()}
        elif name != "shares":
            row[name] = value
    return row


def write_csv(folder: Folder, points: list[Point], placements: dict[int, Placement]) -> None:
    """Each row names the machine and the versions, so that files can be joined."""
    rows = []
    for point in points:
        placement = placements.get(point.ranks)
        context = {
            "scaling": folder.sweep.scaling,
            "processor": "; ".join(placement.processors) if placement else "",
            "system": "; ".join(placement.systems) if placement else "",
            "mpi": folder.versions["mpi"],
            "checkout": folder.versions["checkout"],
        }
        rows.append(flattened(point) | context)
    with (folder.path / "results.csv").open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


def write_json(
    folder: Folder, points: list[Point], samples: list[Sample], placements: dict[int, Placement]
) -> None:
    results = {
        "sweep": asdict(folder.sweep),
        "started": folder.started,
        "versions": folder.versions,
        "machine": [{"ranks": ranks} | asdict(placement) for ranks, placement in placements.items()],
        "points": [asdict(point) for point in points],
        "samples": [asdict(sample) for sample in samples],
    }
    (folder.path / "results.json").write_text(json.dumps(results, indent=2) + "\n", encoding="utf-8")


def as_text(points: list[Point]) -> str:
    width = max(len(point.variant) for point in points)
    lines, case = [], None
    for point in points:
        if point.case != case:
            case = point.case
            lines += [case, f"  {'':<{width}}  transport    ranks          ms  speed-up  efficiency"]
        lines.append(
            f"  {point.variant:<{width}}  {point.transport:<9}{point.ranks:>9}"
            f"{1e3 * point.seconds.median:>12.4g}{point.speedup.median:>10.2f}"
            f"{point.efficiency.median:>12.0%}" + ("  oversubscribed" if point.oversubscribed else "")
        )
    return "\n".join(lines)
