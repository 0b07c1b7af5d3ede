"""Seeded random netCDF files, as netCDF4-python writes them."""

import random
from pathlib import Path
from typing import Any

import netCDF4
import numpy as np

FORMATS = ["NETCDF4", "NETCDF3_CLASSIC", "NETCDF3_64BIT_OFFSET", "NETCDF4_CLASSIC", "NETCDF3_64BIT_DATA"]
CLASSIC_TYPES = ["i1", "i2", "i4", "f4", "f8"]
ALL_TYPES = [*CLASSIC_TYPES, "u1", "u2", "u4", "i8", "u8"]

# Dimensions and variables draw on the same names, so that they clash.
NAMES = ["time", "lat", "lon", "station", "z", "a", "b", "c"]


def _add_variable(rng: random.Random, group: Any, name: str, lengths: dict[str, int], kind: str) -> None:
    has_hdf5 = kind.startswith("NETCDF4")
    axes = rng.choices(list(lengths), k=rng.randint(0, 3))
    if name in lengths and rng.random() < 0.6:
        axes = [name, *axes[: rng.choice([0, 0, 1])]]
    if name in group.dimensions and (not axes or name in axes[1:]):
        return  # netCDF-C 4.9 cannot store these
    if kind != "NETCDF4":
        axes = axes[:1] + [axis for axis in axes[1:] if axis != "time"]
    dtype = rng.choice(ALL_TYPES if kind in ("NETCDF4", "NETCDF3_64BIT_DATA") else CLASSIC_TYPES)
    options: dict[str, Any] = {"fill_value": rng.choice([None, 7])}
    if has_hdf5 and axes and rng.random() < 0.5:
        options.update(zlib=rng.random() < 0.5, chunksizes=[rng.randint(1, lengths[axis]) for axis in axes])
    variable = group.createVariable(name, dtype, axes, **options)
    grows = [dimension.isunlimited() for dimension in variable.get_dims()]
    written = [rng.randint(1, lengths[a]) if g else lengths[a] for a, g in zip(axes, grows, strict=True)]
    values = np.array([rng.randint(0, 100) for _ in range(int(np.prod(written)))]).reshape(written)
    variable[tuple(slice(n) for n in written) or ...] = values.astype(dtype)
    variable.units = f"units of {name}"
    if rng.random() < 0.4:
        variable.setncatts({"scale_factor": 0.25, "add_offset": -3.0})
    if rng.random() < 0.3:
        variable.valid_range = np.array([10, 90], dtype)


def _fill(rng: random.Random, group: Any, lengths: dict[str, int], kind: str, depth: int) -> None:
    lengths = dict(lengths)
    for name in ["time", *rng.sample(NAMES[1:5], 3)] if depth == 0 else rng.sample(NAMES[1:5], 1):
        lengths[name] = rng.randint(1, 6)
        unlimited = name == "time" or (kind == "NETCDF4" and rng.random() < 0.2)
        group.createDimension(name, None if unlimited else lengths[name])
    for name in rng.sample(NAMES, 7 - 2 * depth):
        _add_variable(rng, group, name, lengths, kind)
    for name, variable in group.variables.items():
        others = [other for other in group.variables if other != name]
        if len(others) >= 2 and rng.random() < 0.6:
            variable.setncattr(
                rng.choice(["coordinates", "ancillary_variables"]), " ".join(rng.sample(others, 2))
            )
    if kind == "NETCDF4" and depth < 2:
        _fill(rng, group.createGroup("g"), lengths, kind, depth + 1)


def write_random_file(path: Path, seed: int) -> None:
    kind = FORMATS[0] if seed % 3 == 0 else FORMATS[seed % len(FORMATS)]
    with netCDF4.Dataset(path, "w", format=kind) as file:
        file.title = f"seed {seed}"
        _fill(random.Random(seed), file, {}, kind, 0)
