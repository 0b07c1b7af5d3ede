"""The calls that make arrays."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from . import _core
from ._array import Array, checked_dtype, new_array
from ._dispatch import implements
from ._operands import dtype_of, on_host, operand, require_fit, shape_of
from ._shapes import shape_from
from ._tracing import Shape, constant, current, default_grid, perform, require_outside_step


def grid_for(call: str, shape: Shape, comm: Any, grid: _core.Grid | None) -> _core.Grid:
    """The grid that the caller gave, or else the default one."""
    if grid is None:
        trace = current.get()
        return default_grid(shape, trace.comm if trace and comm is None else comm)
    if comm is not None:
        raise TypeError(f"{call}: give a grid or a comm, but not both")
    if grid.shape != shape:
        raise ValueError(f"{call}: the shape is {shape}, but the grid's is {grid.shape}")
    return grid


def asarray(
    values: Any, dtype: DTypeLike = None, *, comm: Any = None, grid: _core.Grid | None = None
) -> Array:
    """Collective. A sharded copy of `values`, which every rank holds whole. An Array is kept if it can be."""
    given = operand(values)
    wanted = checked_dtype(dtype_of(given) if dtype is None else dtype)
    if isinstance(given, Array) and comm is None and (grid is None or grid == given.grid):
        return given.astype(wanted, copy=False)
    return full(shape_of(given), given, wanted, comm=comm, grid=grid)


def full(
    shape: Any, fill_value: Any, dtype: DTypeLike = None, *, comm: Any = None, grid: _core.Grid | None = None
) -> Array:
    """Collective. An array with `fill_value` in every cell."""
    value = operand(fill_value)
    wanted = checked_dtype(dtype_of(value) if dtype is None else dtype)
    home = grid_for("a new array", shape_from(shape), comm, grid)
    require_fit(shape_of(value), home.shape)
    if isinstance(value, Array):
        return new_array(perform("broadcast", value._read(wanted), grid=home), wanted)
    cells = on_host(value, wanted)
    node = constant(cells, [], home if cells.shape == home.shape else default_grid(cells.shape, home))
    return new_array(node if node.shape == home.shape else perform("broadcast", node, grid=home), wanted)


def zeros(shape: Any, dtype: DTypeLike = float, *, comm: Any = None, grid: _core.Grid | None = None) -> Array:
    """Collective. An array of zeros."""
    return full(shape, 0, np.dtype(dtype), comm=comm, grid=grid)


def ones(shape: Any, dtype: DTypeLike = float, *, comm: Any = None, grid: _core.Grid | None = None) -> Array:
    """Collective. An array of ones."""
    return full(shape, 1, np.dtype(dtype), comm=comm, grid=grid)


def empty(shape: Any, dtype: DTypeLike = float, *, comm: Any = None, grid: _core.Grid | None = None) -> Array:
    """Collective. An array whose cells are unspecified."""
    return zeros(shape, dtype, comm=comm, grid=grid)


def fromfunction(
    function: Callable[..., Any],
    shape: Any,
    dtype: DTypeLike = float,
    *,
    comm: Any = None,
    grid: _core.Grid | None = None,
) -> Array:
    """Collective. An array of `dtype` whose cells are `function(i, j, ...)`, with no rank holding them all.

    Each rank calls the function once, with NumPy arrays of its own cells' indices, as `np.ogrid` gives them.
    """
    require_outside_step("sv.fromfunction", "make the array before the step")
    home, wanted = grid_for("fromfunction", shape_from(shape), comm, grid), checked_dtype(dtype)
    box = home.owned()
    own = np.empty(box.shape, wanted)
    own[...] = function(*np.ix_(*map(np.arange, box.lo, box.hi)))
    cells = _core.Cells(home, wanted)
    cells.set_own_bytes(own)
    return new_array(cells, wanted)


@implements(np.full_like)
def _full_like(a: Any, fill_value: Any, dtype: DTypeLike = None, *, shape: Any = None) -> Array:
    x: Array = operand(a)
    dtype = x.dtype if dtype is None else dtype
    if shape is None or shape_from(shape) == x.shape:
        return full(
            x.shape, fill_value, dtype, grid=x.grid if x.shape else None, comm=None if x.shape else _comm(x)
        )
    return full(shape, fill_value, dtype, comm=_comm(x))


def _comm(x: Array) -> _core.Grid | None:
    """What stands for the array's communicator. A step knows its own."""
    return None if current.get() else x._storage.node.grid


@implements(np.zeros_like, np.empty_like)
def _zeros_like(a: Any, dtype: DTypeLike = None, *, shape: Any = None) -> Array:
    return _full_like(a, 0, dtype, shape=shape)


@implements(np.ones_like)
def _ones_like(a: Any, dtype: DTypeLike = None, *, shape: Any = None) -> Array:
    return _full_like(a, 1, dtype, shape=shape)


# NumPy hands these over if they are given `like=`.
@implements(np.full)
def _full(
    shape: Any, fill_value: Any, dtype: DTypeLike = None, order: str = "C", *, like: Any, **_: Any
) -> Array:
    return _full_like(
        like, fill_value, dtype_of(operand(fill_value)) if dtype is None else dtype, shape=shape
    )


@implements(np.zeros, np.empty)
def _zeros(shape: Any, dtype: DTypeLike = None, order: str = "C", *, like: Any, **_: Any) -> Array:
    return _full(shape, 0.0, dtype, like=like)


@implements(np.ones)
def _ones(shape: Any, dtype: DTypeLike = None, order: str = "C", *, like: Any, **_: Any) -> Array:
    return _full(shape, 1.0, dtype, like=like)
