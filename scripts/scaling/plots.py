"""Draws one figure for each case: time, speed-up, efficiency, and the shares of the phases."""

from collections import defaultdict
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator, NullLocator, PercentFormatter, StrMethodFormatter

from .folder import Folder
from .points import Point, Spread

Curves = dict[tuple[str, str], list[Point]]

TRANSPORT_STYLES = {"auto": ("-", "o"), "mpi": ("--", "s"), "shared": ("-.", "^"), "nccl": (":", "D")}
PHASE_COLORS = {"compute": "#44546a", "pack": "#e6ab02", "wait": "#c0392b", "other": "#cccccc"}


def draw_curves(axes: Axes, curves: Curves, quantity: str, scale: float = 1) -> None:
    variants = list(dict.fromkeys(variant for variant, _ in curves))
    for (variant, transport), points in curves.items():
        line, marker = TRANSPORT_STYLES[transport]
        color = f"C{variants.index(variant)}"
        ranks = [point.ranks for point in points]
        spreads: list[Spread] = [getattr(point, quantity) for point in points]
        medians = [scale * spread.median for spread in spreads]
        bars = [
            [scale * (s.median - s.least) for s in spreads],
            [scale * (s.most - s.median) for s in spreads],
        ]
        axes.errorbar(ranks, medians, bars, fmt="none", color=color, capsize=3, alpha=0.6)
        axes.plot(ranks, medians, line, marker=marker, color=color, label=f"{variant}, {transport}")
        for point, value in zip(points, medians, strict=True):
            if point.oversubscribed:
                axes.plot(point.ranks, value, marker, color=color, markerfacecolor="white", zorder=3)
    counts = sorted({point.ranks for points in curves.values() for point in points})
    axes.set_xscale("log", base=2)
    axes.set_xticks(counts, map(str, counts))
    axes.xaxis.set_minor_locator(NullLocator())
    axes.set_xlabel("ranks")
    axes.grid(alpha=0.3)


def use_log_scale(axes: Axes) -> None:
    axes.set_yscale("log")
    low, high = axes.get_ylim()
    axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 1000 * low else (1,)))
    axes.yaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
    axes.yaxis.set_minor_locator(NullLocator())


def draw_shares(axes: Axes, curves: Curves) -> None:
    bars = [(gap, point) for gap, points in enumerate(curves.values()) for point in points]
    places = [number + gap for number, (gap, _) in enumerate(bars)]
    bottoms = [0.0] * len(bars)
    for phase, color in PHASE_COLORS.items():
        heights = [(point.shares or {})[phase] for _, point in bars]
        axes.bar(places, heights, bottom=bottoms, color=color, label=phase)
        bottoms = [bottom + height for bottom, height in zip(bottoms, heights, strict=True)]
    labels = [f"{point.ranks}{'*' if point.oversubscribed else ''}" for _, point in bars]
    axes.set_xticks(places, labels, rotation=90 if len(bars) > 24 else 0)
    for gap, (variant, transport) in enumerate(curves):
        own = [place for place, bar in zip(places, bars, strict=True) if bar[0] == gap]
        axes.text((own[0] + own[-1]) / 2, 1.02, f"{variant}, {transport}", ha="center", fontsize="small")
    crowded = any(point.oversubscribed for _, point in bars)
    axes.set(xlabel="ranks" + (" (* oversubscribed)" if crowded else ""), ylabel="share of the time")
    axes.set_ylim(0, 1.1)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)


def figure_of(folder: Folder, points: list[Point]) -> Figure:
    sweep = folder.sweep
    curves: Curves = defaultdict(list)
    for point in points:
        curves[point.variant, point.transport].append(point)
    figure = Figure(figsize=(13, 7.5 if sweep.is_app else 4.2), layout="constrained")
    panels = figure.subplot_mosaic("TSE;PPP" if sweep.is_app else "TSE")
    time, speedup, efficiency = (panels[name] for name in "TSE")

    draw_curves(time, curves, "seconds", 1e3)
    time.set_ylabel("ms a step" if sweep.is_app else "ms")
    use_log_scale(time)

    fewest, most = min(point.ranks for point in points), max(point.ranks for point in points)
    draw_curves(speedup, curves, "speedup")
    speedup.plot([fewest, most], [1, most / fewest], color="grey", linewidth=1, zorder=1)
    speedup.set_ylabel("speed-up" if sweep.scaling == "strong" else "scaled speed-up")
    use_log_scale(speedup)

    draw_curves(efficiency, curves, "efficiency")
    efficiency.axhline(1, color="grey", linewidth=1, zorder=1, label="ideal")
    efficiency.set_ylabel("efficiency")
    efficiency.set_ylim(bottom=0)
    efficiency.yaxis.set_major_formatter(PercentFormatter(1))
    handles = efficiency.get_legend_handles_labels()[0]
    if any(point.oversubscribed for point in points):
        handles.append(Line2D([], [], ls="", marker="o", color="black", mfc="white", label="oversubscribed"))
    efficiency.legend(handles=handles, loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)

    if sweep.is_app:
        draw_shares(panels["P"], curves)
    size = f", size {sweep.size}{' on one rank' if sweep.scaling == 'weak' else ''}" if sweep.size else ""
    figure.suptitle(f"{points[0].case}{size}: {sweep.scaling} scaling (medians; bars from least to most)")
    return figure


def write_plots(folder: Folder, points: list[Point]) -> list[Path]:
    cases = list(dict.fromkeys(point.case for point in points))
    files = []
    for number, case in enumerate(cases, 1):
        files.append(folder.path / ("scaling.png" if len(cases) == 1 else f"scaling-{number:02}.png"))
        figure_of(folder, [point for point in points if point.case == case]).savefig(files[-1], dpi=100)
    return files
