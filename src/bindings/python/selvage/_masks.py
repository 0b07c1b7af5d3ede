"""Indexing by a mask. The selected cells stay where they are, so `u[mask] = v[mask]` is one `where`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ._array import Array
from ._dispatch import LikeNumpy
from ._keys import ALL, Key, along, is_list, is_mask, sliced, with_axes_first
from ._operands import assign, on_host, operand, require_fit, shape_of
from ._tracing import DType, current


def _are_equal(a: Any, b: Any) -> bool:
    """Whether two masks are known to select the same cells."""
    if a is b or a.shape != b.shape:
        return a is b
    if current.get() is None or (isinstance(a, np.ndarray) and isinstance(b, np.ndarray)):
        return bool(np.array_equal(a, b))
    return isinstance(a, Array) and isinstance(b, Array) and a._read() is b._read()


class Selection(LikeNumpy):
    """What `x[mask]` gives. Where NumPy has one axis for the selected cells, `cells` has the mask's."""

    def __init__(self, cells: Array, mask: Any, axis: int) -> None:
        self.cells = cells
        self.mask = mask
        self.axis = axis

    @staticmethod
    def of(x: Array, key: Key) -> Selection:
        """Its cells are a view of `x`."""
        at = next(i for i, item in enumerate(key.items) if is_mask(item))
        mask, axis = key.items[at], key.position_of(at)
        view = sliced(x, [*key.items[:at], *[ALL] * mask.ndim, *key.items[at + 1 :]])
        if key.is_apart:
            return Selection(with_axes_first(view, axis, mask.ndim), mask, 0)
        return Selection(view, mask, axis)

    @property
    def dtype(self) -> DType:
        return self.cells.dtype

    @property
    def ndim(self) -> int:
        return self.axis + 1 + self.later_axes

    @property
    def later_axes(self) -> int:
        return int(self.cells.ndim - self.axis - self.mask.ndim)

    @property
    def wide_mask(self) -> Any:
        """The mask, with the axes that let it be broadcast to the cells."""
        return self.mask[(..., *[None] * self.later_axes)]

    def astype(self, dtype: DTypeLike) -> Selection:
        return Selection(self.cells.astype(dtype), self.mask, self.axis)

    def aligned(self, value: Any) -> Any:
        """A value that NumPy would broadcast with the selection, as one that goes with `cells`."""
        if isinstance(value, Selection):
            if value.later_axes != self.later_axes or not _are_equal(value.mask, self.mask):
                raise ValueError(
                    "the cells of two different masks cannot be paired; use one mask for both, or np.where"
                )
            return value.cells
        value = operand(value)
        shape = shape_of(value)
        axis = len(shape) - self.later_axes - 1
        if axis < 0:
            return value
        if shape[axis] == 1:
            return value[(*[ALL] * axis, *[None] * (self.mask.ndim - 1))]
        if isinstance(value, Array) or isinstance(self.mask, Array):
            raise ValueError(
                f"a list of {shape[axis]} values cannot be paired with the cells of a mask, unless both are "
                "NumPy arrays; index a whole Selvage array with the same mask, or use np.where"
            )
        spread = np.zeros(shape[:axis] + self.mask.shape + shape[axis + 1 :], value.dtype)
        spread[along(axis, self.mask)] = value
        return spread

    def assign(self, value: Any) -> None:
        """Writes the selected cells."""
        value = self.aligned(value)
        require_fit(shape_of(value), self.cells.shape)
        value = (
            value.astype(self.dtype, copy=False) if isinstance(value, Array) else on_host(value, self.dtype)
        )
        assign(self.cells, np.where(self.wide_mask, value, self.cells))

    def _on_cells(self, key: Any) -> tuple[tuple[Any, ...], int]:
        """The same index for `cells`, and where it leaves the mask's axes."""
        shape = self.cells.shape
        parts = Key.of(key, (*shape[: self.axis], 1, *shape[len(shape) - self.later_axes :]))
        at = [i for i, item in enumerate(parts.items) if item is not None][self.axis]
        own = parts.items[at]
        if not isinstance(own, slice) or own != ALL or parts.is_apart or any(map(is_mask, parts.items)):
            raise IndexError("the cells that a mask selects cannot be indexed again; give `:` for their axis")
        list_axes = max((item.ndim for item in parts.items[:at] if is_list(item)), default=0)
        items = (*parts.items[:at], *[ALL] * self.mask.ndim, *parts.items[at + 1 :])
        return items, parts.position_of(at) + list_axes

    def __getitem__(self, key: Any) -> Selection:
        items, axis = self._on_cells(key)
        return Selection(self.cells[items], self.mask, axis)

    def __setitem__(self, key: Any, value: Any) -> None:
        self.cells[self._on_cells(key)[0]] = self[key].aligned(value)

    def __bool__(self) -> bool:
        raise ValueError("the cells that a mask selects have no one truth value; use any or all")

    def __array__(self, dtype: DTypeLike = None, copy: bool | None = None) -> NDArray[Any]:
        """Collective. The selected cells, on every rank."""
        selected: NDArray[Any] = np.asarray(self.cells, dtype)[along(self.axis, np.asarray(self.mask))]
        return selected

    def __repr__(self) -> str:
        return f"<the cells that a mask selects of {self.cells!r}>"


def cell_by_cell(function: Callable[..., Any], inputs: Sequence[Any]) -> Any:
    """Calls a function that works cell by cell. If any input is a selection, so is the result."""
    first = next((x for x in inputs if isinstance(x, Selection)), None)
    if first is None:
        return function(*inputs)

    def selected(cells: Array) -> Selection:
        assert first is not None
        return Selection(cells, first.mask, cells.ndim - first.later_axes - first.mask.ndim)

    result = function(*map(first.aligned, inputs))
    return tuple(map(selected, result)) if isinstance(result, tuple) else selected(result)
