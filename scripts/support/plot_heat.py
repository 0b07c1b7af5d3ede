"""Draws the heat suite's figure: selvage-bench heat --json | plot_heat.py OUT.png"""

import argparse
import json
import sys
from typing import Any

import matplotlib

matplotlib.use("Agg")
import matplotlib.pyplot as plt  # noqa: E402


def draw(cases: list[dict[str, Any]], path: str) -> None:
    figure, axes = plt.subplots(figsize=(7.5, 3.8), layout="constrained")
    forms = {"Selvage": "#1f5fa8", "tuned": "#8a8a8a", "usual": "#cfcfcf"}
    for place, (form, colour) in enumerate(forms.items()):
        speeds = [case["seconds"]["tuned"] / case["seconds"][form] for case in cases]
        rows = [row + 0.27 * (place - 1) for row in range(len(cases))]
        bars = axes.barh(rows, speeds, 0.27, label=form, color=colour)
        if form == "Selvage":
            axes.bar_label(bars, fmt="%.2f", padding=2, fontsize=8)
    axes.set_yticks(range(len(cases)), [case["case"].replace("^2", "²").replace("^3", "³") for case in cases])
    axes.invert_yaxis()
    axes.set_xlabel("speed, relative to the tuned hand-written solver")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, loc="center right")
    figure.savefig(path, dpi=100)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out")
    path = parser.parse_args().out
    cases = [
        case
        for case in json.load(sys.stdin)["times"]
        if "tuned" in case["seconds"] and "usual" in case["seconds"]
    ]
    if not cases:
        parser.error("the input has no times of the heat suite")
    draw(cases, path)


if __name__ == "__main__":
    main()
