"""Reads `selvage info --json FILE DATASET`, and prints the longest axis and a --ranks that splits only it."""

import argparse
import json
import sys


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ranks", type=int)
    ranks = parser.parse_args().ranks

    dataset = json.load(sys.stdin)["datasets"][0]
    shape = dataset["shape"]
    if not shape:
        sys.exit(f"{dataset['name']} has no axis to rotate along; choose a dataset that is an array")
    longest = max(reversed(range(len(shape))), key=lambda axis: int(shape[axis]))
    print(longest, ",".join(str(ranks if axis == longest else 1) for axis in range(len(shape))))


if __name__ == "__main__":
    main()
