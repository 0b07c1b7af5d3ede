"""The library's own movements, which NumPy has no name for."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from . import _core
from ._array import Array, new_array
from ._errors import checked_axis
from ._keys import Key
from ._operands import assign, moved


def require_array(call: str, x: Any) -> Array:
    if not isinstance(x, Array):
        raise TypeError(
            f"{call}: this {type(x).__name__} is no Selvage array; make one of it with sv.asarray"
        )
    return x


def _multi_op(kind: str, x: Array, axis: int, **arguments: Any) -> list[Array]:
    nodes = _core.perform(kind, [x._read()], axis=checked_axis(axis, x.ndim), **arguments)
    return [new_array(node, x.dtype) for node in nodes]


def multi_rotate(x: Array, axis: int, left: int, right: int) -> list[Array]:
    """Collective. `left + right + 1` arrays from one exchange. Result i is `np.roll(x, i - left, axis)`."""
    return _multi_op("multi_rotate", require_array("multi_rotate", x), axis, left=left, right=right)


def multi_slice(x: Array, ranges: slice | Sequence[slice], axis: int, left: int, right: int) -> list[Array]:
    """Collective. `left + right + 1` arrays from one exchange.

    Each is `x[ranges]`, but on `axis` result i is `x[start + i : stop - (left + right) + i : step]`.
    """
    shape = require_array("multi_slice", x).shape
    items = Key.of(tuple(ranges) if isinstance(ranges, Sequence) else ranges, shape).items
    if not all(isinstance(item, slice) and (item.step or 1) > 0 for item in items):
        raise IndexError("multi_slice: the ranges must be slices with positive steps, such as np.s_[1:9, :]")
    bounds = [item.indices(n) for item, n in zip(items, shape, strict=True)]
    return _multi_op("multi_slice", x, axis, ranges=bounds, left=left, right=right)


def shift(x: Array, axis: int, amount: int, boundary: _core.Boundary | Sequence[_core.Boundary]) -> Array:
    """Collective. `out[j] = x[j + amount]` along `axis`, with `boundary` past the ends."""
    along = checked_axis(axis, require_array("shift", x).ndim)
    return moved("shift", x, axis=along, amount=amount, boundaries=boundary)


def pad(x: Array, widths: Any, boundary: _core.Boundary | Sequence[_core.Boundary]) -> Array:
    """Collective. As `np.pad`, with any boundary. `widths` is a number, or one or two for each axis."""
    return moved("pad", require_array("pad", x), widths=widths, boundaries=boundary)


def copy(source: Array | _core.Field, target: Array | _core.Field) -> None:
    """Collective. Copies an array to another, or to or from a field's owned cells, on any grids."""
    if isinstance(source, _core.Field):
        require_array("copy", target)._own_cells("sv.copy").copy_field(source, True)
    elif isinstance(target, _core.Field):
        require_array("copy", source)._own_cells("sv.copy").copy_field(target, False)
    else:
        assign(require_array("copy", target), require_array("copy", source))
