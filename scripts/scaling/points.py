"""Turns repeated samples into the points of scaling curves."""

from collections import defaultdict
from dataclasses import dataclass
from statistics import fmean, median

from .machine import Placement
from .samples import Sample


@dataclass(frozen=True)
class Spread:
    median: float
    least: float
    most: float


@dataclass(frozen=True)
class Point:
    case: str
    variant: str
    transport: str
    ranks: int
    cells: int | None
    hosts: int | None
    oversubscribed: bool | None
    repeats: int
    seconds: Spread
    speedup: Spread
    efficiency: Spread
    shares: dict[str, float] | None


def spread_of(values: list[float]) -> Spread:
    return Spread(median(values), min(values), max(values))


def work_ratio(sample: Sample, base: Sample, scaling: str) -> float:
    """Counted in cells where those are known, since the sizes of weak scaling are rounded."""
    if sample.cells and base.cells:
        return sample.cells / base.cells
    return sample.ranks / base.ranks if scaling == "weak" else 1


def point_of(repeats: list[Sample], base: list[Sample], scaling: str, placement: Placement | None) -> Point:
    first = repeats[0]
    base_seconds = median(sample.seconds for sample in base) * work_ratio(first, base[0], scaling)
    speedups = [base_seconds / sample.seconds for sample in repeats]
    shares = [sample.shares for sample in repeats if sample.shares]
    return Point(
        case=first.case,
        variant=first.variant,
        transport=first.transport,
        ranks=first.ranks,
        cells=first.cells,
        hosts=len(placement.hosts) if placement else None,
        oversubscribed=placement.oversubscribed if placement else None,
        repeats=len(repeats),
        seconds=spread_of([sample.seconds for sample in repeats]),
        speedup=spread_of(speedups),
        efficiency=spread_of([speedup * base[0].ranks / first.ranks for speedup in speedups]),
        shares={name: fmean(share[name] for share in shares) for name in shares[0]} if shares else None,
    )


def points_of(samples: list[Sample], scaling: str, placements: dict[int, Placement]) -> list[Point]:
    """Each curve is measured against its own median on its fewest ranks."""
    curves: dict[tuple[str, str, str], dict[int, list[Sample]]] = defaultdict(lambda: defaultdict(list))
    for sample in samples:
        curves[sample.case, sample.variant, sample.transport][sample.ranks].append(sample)
    return [
        point_of(curve[ranks], curve[min(curve)], scaling, placements.get(ranks))
        for curve in curves.values()
        for ranks in sorted(curve)
    ]
