"""Writes a made-up global temperature field, with noise so that no two rotations of it are equal."""

import argparse

import h5py
import numpy as np


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file")
    parser.add_argument("dataset")
    arguments = parser.parse_args()

    level, lat, lon = np.meshgrid(
        np.arange(8), np.radians(np.arange(-89.5, 90)), np.radians(np.arange(360)), indexing="ij"
    )
    kelvin = 250 + np.cos(lat) * (50 + 4 * np.sin(5 * lon)) - 6.5 * level
    kelvin += np.random.default_rng(0).normal(scale=0.5, size=kelvin.shape)
    with h5py.File(arguments.file, "w") as file:
        dataset = file.create_dataset(arguments.dataset, data=kelvin.astype(np.float32))
        dataset.attrs["units"] = "K"
        for dimension, label in zip(dataset.dims, ("level", "lat", "lon"), strict=True):
            dimension.label = label


if __name__ == "__main__":
    main()
