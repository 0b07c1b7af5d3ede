"""`x[key]` and `x[key] = value`, and the indexing by lists."""

from __future__ import annotations

import itertools
import math
import operator
from collections.abc import Iterator
from typing import Any

import numpy as np

from ._array import Array, as_scalar, new_array
from ._dispatch import implements
from ._errors import checked_axis
from ._keys import ALL, Key, along, is_list, is_mask, sliced, with_axes_first
from ._masks import Selection
from ._operands import assign, moved, nodes_of, on_host, operand, require_fit, shape_of
from ._tracing import SHORT_AXIS, perform

_MOST_PIECES = 256


class _Listing:
    """An index with lists. It selects a row of pieces, each of which is a view."""

    def __init__(self, x: Array, key: Key) -> None:
        self.x, self.key = x, key
        self.at = [i for i, item in enumerate(key.items) if is_list(item)]
        try:
            lists = np.broadcast_arrays(*(key.items[i] for i in self.at))
        except ValueError:
            raise IndexError(
                "shape mismatch: the lists of an index could not be broadcast together"
            ) from None
        self.lists = [items.ravel() for items in lists]
        self.count = lists[0].size
        self.axis = 0 if key.is_apart else key.position_of(self.at[0])
        self.starts = list(range(self.count))
        if (
            len(self.lists) == 1 and self.count > SHORT_AXIS
        ):  # neighbouring cells of a long list are one piece
            self.starts = [0, *(np.flatnonzero(np.diff(self.lists[0]) != 1) + 1).tolist()]
        extents = iter(x.shape)
        spans = [(item, 1 if item is None else next(extents)) for item in key.items]
        rest = [len(range(n)[item or ALL]) for item, n in spans if item is None or isinstance(item, slice)]
        self.shape = (*rest[: self.axis], *lists[0].shape, *rest[self.axis :])
        self.flat_shape = (*rest[: self.axis], self.count, *rest[self.axis :])

    def points(self) -> tuple[tuple[int, ...], ...] | None:
        """The cells, if the index has only lists and integers."""
        if len(self.flat_shape) > 1:
            return None
        return tuple(
            zip(*(items.ravel().tolist() for items in np.broadcast_arrays(*self.key.items)), strict=True)
        )

    def pieces(self) -> Iterator[tuple[slice, Array]]:
        """Each piece, with its place in the row."""
        if len(self.starts) > _MOST_PIECES:
            raise IndexError(
                f"the list of {self.count} indices is too long, since the limit is {_MOST_PIECES} separate "
                "pieces; use slices, np.roll or a mask"
            )
        for start, end in itertools.pairwise([*self.starts, self.count]):
            items = list(self.key.items)
            for at, indices in zip(self.at, self.lists, strict=True):
                items[at] = int(indices[start])
            items[self.at[0]] = slice(items[self.at[0]], items[self.at[0]] + end - start)
            view = sliced(self.x, items)
            if self.key.is_apart:
                view = with_axes_first(view, self.key.position_of(self.at[0]), 1)
            yield slice(start, end), view

    def read(self) -> Any:
        if math.prod(self.shape) == 0:
            return np.zeros_like(self.x, shape=self.shape)
        if len(self.starts) > SHORT_AXIS and (points := self.points()):
            return moved("take", self.x, points=points).reshape(self.shape)
        return np.concatenate([view for _, view in self.pieces()], self.axis).reshape(self.shape)

    def write(self, value: Any) -> None:
        value = operand(value)
        require_fit(shape_of(value), self.shape)
        if len(self.starts) > _MOST_PIECES and not isinstance(value, Array):
            mask, values = np.zeros(self.x.shape, bool), np.zeros(self.x.shape, self.x.dtype)
            index = self._numpy_index()
            mask[index], values[index] = True, on_host(value, self.x.dtype)
            assign(
                self.x, np.where(mask, values if shape_of(value) else on_host(value, self.x.dtype), self.x)
            )
            return
        if isinstance(value, Array):
            value = value.astype(self.x.dtype)  # it may be a view of the cells that are about to change
        varies = len(shape_of(value)) > len(self.flat_shape) - self.axis - 1
        if varies:
            value = value.reshape(((1,) * len(self.shape) + value.shape)[-len(self.shape) :])
            value = (value if value.shape == self.shape else np.broadcast_to(value, self.shape)).reshape(
                self.flat_shape
            )
        for place, view in self.pieces():
            assign(view, value[along(self.axis, place)] if varies else value)

    def _numpy_index(self) -> tuple[Any, ...]:
        """The index for NumPy. A `...` that stood for no axes may be all that kept the lists apart."""
        first = next(i for i, item in enumerate(self.key.items) if isinstance(item, int | np.ndarray)) + 1
        return (*self.key.items[:first], *[...] * self.key.is_apart, *self.key.items[first:])


def _at_recorded_indices(x: Array, key: Key) -> Array:
    """`x` at the indices that are known only when the step runs. Their items leave the key."""
    for i in reversed(range(len(key.items))):
        if isinstance(key.items[i], Array) and not is_mask(key.items[i]):
            if any(is_list(item) or is_mask(item) for item in key.items):
                raise IndexError(
                    "a recorded integer cannot share an index with a list or a mask; index twice"
                )
            index = key.items.pop(i)._read(np.dtype("i8"))
            axis = sum(item is not None for item in key.items[:i])
            x = new_array(perform("slice_at", x._read(), index, axis=axis), x.dtype)
    return x


@implements(operator.getitem)
def _get(x: Array, index: Any) -> Any:
    key = Key.of(index, x.shape)
    x = _at_recorded_indices(x, key)
    if any(map(is_mask, key.items)):
        selection = Selection.of(x, key)
        return Selection(selection.cells.copy(), selection.mask.copy(), selection.axis)
    if any(map(is_list, key.items)):
        return _Listing(x, key).read()
    return as_scalar(sliced(x, key.items)) if key.is_scalar else sliced(x, key.items)


@implements(operator.setitem)
def _set(x: Array, index: Any, value: Any) -> None:
    key = Key.of(index, x.shape)
    if any(isinstance(item, Array) and not is_mask(item) for item in key.items):
        raise IndexError("a step cannot assign at a recorded index; for series[step] = value, use sv.record")
    if any(map(is_mask, key.items)):
        Selection.of(x, key).assign(value)
    elif any(map(is_list, key.items)):
        _Listing(x, key).write(value)
    else:
        assign(sliced(x, key.items), value)


@implements(np.take)
def _take(a: Array, indices: Any, axis: int | None = None) -> Any:
    source = a.reshape(-1) if axis is None else a
    result = source[along(checked_axis(axis or 0, source.ndim), indices)]
    return result if np.ndim(indices) > 0 else result.copy()


@implements((np.add, "at"))
def _add_at(a: Any, indices: Any, values: Any) -> None:
    key = Key.of(indices, a.shape) if isinstance(a, Array) else None
    if key is None or not all(isinstance(item, int) or is_list(item) for item in key.items):
        raise TypeError(
            "np.add.at needs a Selvage array, and an integer or a list of them for each of its axes"
        )
    lists = np.broadcast_arrays(*key.items)
    values = operand(values)
    require_fit(shape_of(values), lists[0].shape)
    if shape_of(values):
        values = (
            values if values.shape == lists[0].shape else np.broadcast_to(values, lists[0].shape)
        ).reshape(-1)
    points = tuple(zip(*(items.ravel().tolist() for items in lists), strict=True))
    a._write(perform("add_at", *nodes_of([a, values], [a.dtype] * 2), points=points))
