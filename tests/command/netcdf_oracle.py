"""What the variables of a netCDF file are to netCDF4-python and to xarray."""

import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import h5py
import netCDF4
import numpy as np
import xarray
from harness import TIMEOUT_SECONDS, Array, CommandTest, command_line


def variables_in(group: Any) -> Iterator[tuple[str, Any]]:
    for name, variable in group.variables.items():
        yield f"{group.path.rstrip('/')}/{name}", variable
    for inner in group.groups.values():
        yield from variables_in(inner)


def cells_of(variable: Any) -> Any:
    """Read a row at a time, as ncdump does. netCDF-C misplaces fill values in larger pieces."""
    if variable.ndim < 2:
        return np.ma.asarray(variable[...])
    rows = [variable[index] for index in np.ndindex(variable.shape[:-1])]
    return np.ma.stack(rows).reshape(variable.shape) if rows else np.ma.asarray(variable[...])


def stored_cells(variable: Any) -> Array:
    variable.set_auto_maskandscale(False)
    return np.asarray(cells_of(variable))


def unpacked(variable: Any) -> Array:
    """netCDF4-python's values, in double precision."""
    variable.set_auto_mask(True)
    variable.set_auto_scale(False)
    cells = cells_of(variable).astype("f8").filled(np.nan)
    return np.asarray(cells * getattr(variable, "scale_factor", 1) + getattr(variable, "add_offset", 0))


def suits_xarray(variable: Any) -> bool:
    """It refuses some names, knows no valid range, and reads a variable in one piece."""
    return (
        (variable.ndim == 1 or variable.name not in variable.dimensions)
        and len(set(variable.dimensions)) == variable.ndim
        and "valid_range" not in variable.ncattrs()
        and ("_FillValue" in variable.ncattrs() or not np.isnan(unpacked(variable)).any())
        and not any(dimension.isunlimited() for dimension in variable.get_dims()[1:])
    )


def decoded_by_xarray(path: Path, variable: Any) -> Array:
    group = variable.group()
    others = set(group.variables) - {variable.name}
    with xarray.open_dataset(path, group=group.path, drop_variables=others, decode_times=False) as alone:
        return np.asarray(alone[variable.name])


class NetcdfTest(CommandTest):
    def assert_read_as_by_netcdf(self, paths: Sequence[Path], ranks: int) -> None:
        """The library finds the same variables in each file, with the same names and unpacked values."""
        subprocess.run(
            command_line(["unpacks", *paths], ranks, "WRITER"), check=True, timeout=TIMEOUT_SECONDS
        )
        for path in paths:
            with self.subTest(path.name), netCDF4.Dataset(path) as file, h5py.File(f"{path}.h5") as read:
                variables = dict(variables_in(file))
                self.assertEqual(list(read.attrs["names"]), sorted(variables))
                for name, variable in variables.items():
                    self.assertEqual(tuple(read[name].attrs["dimensions"]), variable.dimensions)
                    self.assertEqual(list(read[name].attrs["attributes"]), variable.ncattrs())
                    np.testing.assert_array_equal(read[name][...], unpacked(variable), name, strict=True)
                    if suits_xarray(variable):
                        # It unpacks short integers in single precision.
                        decoded = decoded_by_xarray(path, variable)
                        np.testing.assert_allclose(read[name][...], decoded, 1e-6, 1e-5, err_msg=name)
