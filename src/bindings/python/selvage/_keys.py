"""Takes an index apart, and makes the views that its slices, integers and new axes select."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ._array import Array, Parameter
from ._tracing import SHORT_AXIS, current
from ._views import BasicItem, Window

ALL = slice(None)


def is_mask(item: Any) -> bool:
    return isinstance(item, Array | np.ndarray) and item.dtype.kind == "b"


def is_list(item: Any) -> bool:
    return isinstance(item, np.ndarray) and item.dtype.kind != "b"


def _item_of(given: Any) -> Any:
    """None, `...`, a slice, an int, a NumPy array of indices, a mask, or a recorded index."""
    if given is None or given is Ellipsis or isinstance(given, slice):
        return given
    given = given._operand() if isinstance(given, Parameter) else given
    item: Any = given if isinstance(given, Array) else np.asarray(given)
    if isinstance(item, np.ndarray) and item.size == 0 and not isinstance(given, np.ndarray):
        return item.astype(int)
    if item.dtype.kind not in "biu" or (is_mask(item) and item.ndim == 0):
        raise IndexError(
            f"{given!r} is no index; use integers, slices, `...`, None, lists of integers or a mask"
        )
    if isinstance(item, Array) and not is_mask(item):
        if item.ndim > 0:
            raise IndexError("a Selvage array of integers is no index; use a NumPy array of them, or a mask")
        return item if current.get() is not None else operator.index(item)
    return operator.index(item) if item.ndim == 0 else item


def _in_range(item: Any, axis: int, extent: int) -> Any:
    """An integer, or an array of them, counted from the start."""
    for index in (
        (item,) if isinstance(item, int) else (int(item.min()), int(item.max())) if item.size else ()
    ):
        if not -extent <= index < extent:
            raise IndexError(f"index {index} is out of bounds for axis {axis} with size {extent}")
    return (item if isinstance(item, int) else item.astype(np.int64)) % max(extent, 1)


@dataclass
class Key:
    """An index with an item for every axis, and no `...`."""

    items: list[Any]
    is_scalar: bool  # NumPy gives a scalar for it, and not a view
    is_apart: bool  # slices lie between its lists, masks and integers, so NumPy puts their axis first

    @staticmethod
    def of(key: Any, shape: Sequence[int]) -> Key:
        given = [_item_of(item) for item in (key if isinstance(key, tuple) else (key,))]
        widths = [
            0 if item is None or item is Ellipsis else item.ndim if is_mask(item) else 1 for item in given
        ]
        dots = [i for i, item in enumerate(given) if item is Ellipsis]
        if len(dots) > 1:
            raise IndexError("an index can only have a single ellipsis ('...')")
        if sum(widths) > len(shape):
            raise IndexError(
                f"too many indices: the array has {len(shape)} axes, but {sum(widths)} were indexed"
            )
        advanced = [i for i, item in enumerate(given) if isinstance(item, int | np.ndarray | Array)]
        is_apart = bool(advanced) and advanced[-1] - advanced[0] >= len(advanced)
        is_scalar = len(advanced) == len(given) == len(shape) and not any(map(np.ndim, given))
        at = dots[0] if dots else len(given)
        given[at : at + 1] = [ALL] * (len(shape) - sum(widths))
        has_several = sum(is_mask(item) or is_list(item) for item in given) > 1

        items: list[Any] = []
        axis = 0
        for item in given:
            if is_mask(item):
                covered = tuple(shape[axis : axis + item.ndim])
                if item.shape != covered:
                    raise IndexError(
                        f"the mask has the shape {item.shape}, but its axes of the array {covered}"
                    )
                # A mask that picks components is a list of them.
                picks = item.ndim == 1 and item.size <= SHORT_AXIS and len(shape) > 1
                items += (
                    np.nonzero(item) if isinstance(item, np.ndarray) and (has_several or picks) else [item]
                )
                axis += item.ndim
            else:
                items.append(
                    _in_range(item, axis, shape[axis]) if isinstance(item, int) or is_list(item) else item
                )
                axis += item is not None
        if any(map(is_mask, items)) and has_several:
            raise IndexError("a Selvage mask cannot share an index with a list or another mask; use np.where")
        return Key(items, is_scalar, is_apart)

    def position_of(self, i: int) -> int:
        """The axis that item `i` would have in a view, if only slices and new axes came before it."""
        return sum(item is None or isinstance(item, slice) for item in self.items[:i])


def sliced(x: Array, items: Sequence[BasicItem]) -> Array:
    """The view for an item on every axis, whose integers count from the start."""
    links, window = x._window()
    if merged := window.indexed(items):
        return x._view(*links, merged)
    separate = Window.whole(x.shape).indexed(items)
    assert separate is not None
    return x._view(*x._links, separate)


def transposed(x: Array, order: Sequence[int]) -> Array:
    links, window = x._window()
    return x._view(*links, window.transposed(order))


def with_axes_first(x: Array, start: int, count: int) -> Array:
    return transposed(x, [*range(start, start + count), *range(start), *range(start + count, x.ndim)])


def along(axis: int, item: Any) -> tuple[Any, ...]:
    """The index that has `item` on one axis."""
    return (*[ALL] * axis, item)
