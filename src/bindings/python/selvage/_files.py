"""Files, time series and checkpoints. Every call is collective, unless it says otherwise."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Sequence
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import DTypeLike

from . import _core
from ._array import Array, checked_dtype, new_array
from ._creation import asarray, grid_for
from ._movements import require_array
from ._tracing import require_outside_step

Path: TypeAlias = str | os.PathLike[str]


def _require_files(call: str) -> None:
    require_outside_step(call)
    if not _core.has_files:
        raise RuntimeError(
            f"{call}: this Selvage has no files or checkpoints; build it with -DSELVAGE_HDF5=ON"
        )


def _cells_now(call: str, x: Any, comm: Any) -> _core.Cells:
    """The cells of an array, of a view, or of NumPy values that every rank holds."""
    require_outside_step(call)
    cells = (x if isinstance(x, Array) else asarray(x, comm=comm))._read()
    assert isinstance(cells, _core.Cells)
    return cells


class File:
    """An HDF5, netCDF or MATLAB 7.3 file, open on all ranks. The file at the path changes only at `commit`.

    A `with` block commits at its end, unless an exception ends it.
    """

    def __init__(
        self,
        path: Path,
        mode: Literal["read_only", "create", "update", "replace"] = "read_only",
        *,
        comm: Any = None,
    ) -> None:
        _require_files("sv.File")
        self._comm, self._is_writable = comm, mode != "read_only"
        self._open: _core.File | None = _core.File(comm, os.fsencode(path), mode)

    @property
    def _file(self) -> _core.File:
        if self._open is None:
            raise ValueError("the file is closed; open it again with sv.File")
        return self._open

    def __enter__(self) -> File:
        return self

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        try:
            if kind is None and self._is_writable and self._open is not None:
                self.commit()
        finally:
            self.close()

    def close(self) -> None:
        """Discards what was not committed. Not collective."""
        self._open = None

    def commit(self) -> None:
        """Puts all that was written at the file's path, in one step."""
        self._file.commit()

    def __contains__(self, name: str) -> bool:
        return self._file.contains(name)

    def datasets(self) -> list[str]:
        return self._file.datasets()

    def shape(self, name: str) -> tuple[int, ...]:
        return self._file.shape(name)

    def cell_type(self, name: str) -> str:
        """The dataset's type in words. Numbers have NumPy's names."""
        return self._file.cell_type(name)

    def dimensions(self, name: str) -> list[str]:
        return self._file.dimensions(name)

    def steps(self, name: str) -> int:
        """The steps that have been written along the dataset's first axis."""
        return self._file.steps(name)

    def read(
        self,
        name: str,
        dtype: DTypeLike = None,
        *,
        grid: _core.Grid | None = None,
        unpack: bool = False,
        default_fill: bool = False,
        step: int | None = None,
    ) -> Array:
        """The dataset as a new array, by default of its own type. Unpacked cells are float64 by default."""
        require_outside_step("File.read")
        shape = self.shape(name)[step is not None :]
        if dtype is None:
            dtype = float if unpack or default_fill else self._dtype_for(name)
        wanted = checked_dtype(dtype)
        cells = _core.Cells(grid_for("read", shape, None if grid else self._comm, grid), wanted)
        self._file.read(name, cells, unpack, step, default_fill)
        return new_array(cells, wanted)

    def _dtype_for(self, name: str) -> DTypeLike:
        words = self.cell_type(name)
        try:
            return checked_dtype("float32" if words == "float16" else words)
        except (TypeError, ValueError, SyntaxError):
            raise TypeError(
                f"read: {name!r} holds {words}, which a Selvage array cannot; read it with h5py"
            ) from None

    def write(self, name: str, x: Any) -> None:
        self._file.write(name, _cells_now("File.write", x, self._comm))

    def append(self, name: str, x: Any) -> None:
        """Adds an array or a number as the next step of a dataset whose first axis is time."""
        self._file.append(name, _cells_now("File.append", x, self._comm))

    def truncate(self, name: str, steps: int) -> None:
        self._file.truncate(name, steps)

    def set_dimensions(self, name: str, coordinates: Sequence[str]) -> None:
        self._file.set_dimensions(name, coordinates)

    def remove(self, name: str) -> None:
        self._file.remove(name)

    def attributes(self, owner: str = "/") -> list[str]:
        """The names of the attributes of a dataset or a group."""
        return self._file.attributes(owner)

    def read_attribute(self, owner: str, name: str, dtype: DTypeLike = None) -> Any:
        """Text, or numbers of `dtype`, which is float64 by default. A list of one item is that item."""
        if dtype is None:
            with contextlib.suppress(ValueError):
                texts = self._file.texts(owner, name)
                return texts[0] if len(texts) == 1 else texts
        wanted = checked_dtype(dtype)
        numbers = np.frombuffer(self._file.numbers(owner, name, wanted), wanted).copy()
        return numbers[0] if numbers.size == 1 else numbers

    def write_attribute(self, owner: str, name: str, value: Any) -> None:
        """Sets an attribute to rank 0's value: text, a number, or a list of either."""
        items = np.asarray(value)
        if items.dtype.kind == "U":
            self._file.set_texts(owner, name, items.ndim > 0, items.ravel().tolist())
        else:
            dtype = checked_dtype(items.dtype)
            self._file.set_numbers(owner, name, items.ndim > 0, dtype, items.astype(dtype).tobytes())


def read(
    path: Path,
    name: str,
    dtype: DTypeLike = None,
    *,
    comm: Any = None,
    grid: _core.Grid | None = None,
    unpack: bool = False,
    default_fill: bool = False,
    step: int | None = None,
) -> Array:
    """A dataset of the file at `path`, as a new array. The options are those of `File.read`."""
    with File(path, comm=grid if comm is None else comm) as file:
        return file.read(name, dtype, grid=grid, unpack=unpack, default_fill=default_fill, step=step)


class Series:
    """Arrays at one time after another, in a netCDF-4 file with an XDMF file beside it."""

    def __init__(
        self,
        path: Path,
        *,
        comm: Any = None,
        dimensions: Sequence[str] = (),
        coordinates: Sequence[Any] = (),
        units: Sequence[str] = (),
        time_units: str = "",
        resume: float | None = None,
        replace: bool = True,
        xdmf: bool = True,
    ) -> None:
        _require_files("sv.Series")
        lists = [np.asarray(axis, float).tolist() for axis in coordinates]
        self._series = _core.Series(
            comm, os.fsencode(path), dimensions, lists, units, time_units, resume, replace, xdmf
        )
        self._fields: dict[str, _core.Field] = {}  # the library does not keep a caller's array alive

    def __enter__(self) -> Series:
        return self

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        if kind is None:
            self.close()

    def add(
        self,
        name: str,
        x: Array | _core.Field,
        *,
        units: str = "",
        long_name: str = "",
        dimensions: Sequence[str] = (),
    ) -> None:
        """Keeps the array, or `halo.of(array)`, whose cells go into each record as they are then."""
        call = "Series.add"
        cells: Any = x if isinstance(x, _core.Field) else require_array(call, x)._own_cells(call)
        self._series.add(name, cells, units, long_name, dimensions)
        if isinstance(x, _core.Field):
            self._fields[name] = x

    def set_coordinates(self, dimension: str, coordinates: Any, units: str = "") -> None:
        self._series.set_coordinates(dimension, np.asarray(coordinates, float).tolist(), units)

    def set_attribute(self, owner: str, name: str, text: str) -> None:
        self._series.set_attribute(owner, name, text)

    def write(self, time: Any) -> None:
        """Adds a record of all that was added."""
        require_outside_step("Series.write")
        self._series.write(float(time))

    def close(self) -> None:
        self._series.close()

    @property
    def times(self) -> list[float]:
        """The times of the records so far. Not collective."""
        return self._series.times()


def _datum(call: str, value: Any) -> int | float | str:
    plain = value.item() if isinstance(value, np.generic | Array) else value
    if not isinstance(plain, int | float | str):
        raise TypeError(f"{call}: this {type(value).__name__} cannot be saved; give an int, a float or a str")
    return plain


class Checkpoint:
    """The state of a run, which loads on any number of ranks. Only `save` and `load` are collective."""

    def __init__(self, *, comm: Any = None) -> None:
        _require_files("sv.Checkpoint")
        self._checkpoint = _core.Checkpoint(comm)

    def add(self, name: str, x: Array) -> None:
        """Keeps the array, whose cells are saved as they are then, and loaded in place."""
        self._checkpoint.add(name, require_array("Checkpoint.add", x)._own_cells("Checkpoint.add"))

    def require(self, name: str, setting: Any) -> None:
        """A setting. `load` refuses a file that was saved with any other."""
        self._checkpoint.require(name, _datum("Checkpoint.require", setting))

    def set(self, name: str, value: Any) -> None:
        """A value to be saved, such as the step. `load` replaces all values by the file's."""
        self._checkpoint.set(name, _datum("Checkpoint.set", value))

    def get(self, name: str) -> Any:
        if name not in self:
            raise KeyError(f"Checkpoint.get: there is no value {name!r}; set it, or load a file that has it")
        for number in (self._checkpoint.integer, self._checkpoint.real):
            with contextlib.suppress(ValueError):
                return number(name)
        return self._checkpoint.text(name)

    def __contains__(self, name: str) -> bool:
        return self._checkpoint.contains(name)

    def save(self, path: Path) -> None:
        require_outside_step("Checkpoint.save")
        self._checkpoint.save(os.fsencode(path))

    def load(self, path: Path) -> None:
        require_outside_step("Checkpoint.load")
        self._checkpoint.load(os.fsencode(path))


def checksum(x: Array) -> int:
    """The CRC-32 of the whole array's row-major bytes, as zlib computes it."""
    _require_files("sv.checksum")
    return _core.checksum(_cells_now("sv.checksum", require_array("sv.checksum", x), None))
