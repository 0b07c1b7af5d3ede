"""NumPy's functions that move cells, and compute nothing."""

from __future__ import annotations

import math
import operator
from collections.abc import Sequence
from typing import Any

import numpy as np

from ._array import Array, checked_dtype, new_array
from ._core import Boundary
from ._dispatch import implements
from ._errors import checked_axes, checked_axis
from ._keys import ALL, along, sliced, transposed
from ._operands import dtype_of, moved, nodes_of, operand, promoted, require_fit, shape_of
from ._tracing import Shape, perform
from ._views import Reshaping, Stretching, reshapes_in_place

_PAD_MODES = {
    "wrap": Boundary.periodic,
    "edge": Boundary.edge,
    "symmetric": Boundary.symmetric,
    "reflect": Boundary.reflect,
}


def shape_from(shape: Any) -> Shape:
    """An integer or a sequence of them."""
    return tuple(map(operator.index, shape if isinstance(shape, Sequence) or np.ndim(shape) else (shape,)))


@implements(np.shape)
def _shape(a: Any) -> Shape:
    return shape_of(operand(a))


@implements(np.ndim)
def _ndim(a: Any) -> int:
    return int(getattr(a, "ndim", 0))


@implements(np.size)
def _size(a: Any, axis: int | None = None) -> int:
    return math.prod(_shape(a)) if axis is None else _shape(a)[axis]


@implements(np.result_type)
def _result_type(*arrays_and_dtypes: Any) -> Any:
    return promoted(
        [np.empty(0, x) if isinstance(x, type | str | np.dtype) else operand(x) for x in arrays_and_dtypes]
    )


@implements(np.roll)
def _roll(a: Any, shift: Any, axis: Any = None) -> Array:
    x: Array = operand(a)
    if axis is None:
        return _roll(x.reshape(-1), shift, 0).reshape(x.shape)
    shifts, axes = np.broadcast_arrays(np.array(shape_from(shift), object), shape_from(axis))
    node = x._read()
    for amount, given in zip(shifts, axes, strict=True):
        along_axis = checked_axis(given, x.ndim)
        node = perform("rotate", node, axis=along_axis, amount=-amount % max(x.shape[along_axis], 1))
    return new_array(node, x.dtype)


@implements(np.transpose)
def _transpose(a: Array, axes: Any = None) -> Array:
    order = checked_axes(axes, a.ndim)
    if len(order) != a.ndim:
        raise ValueError(f"np.transpose: the axes {axes} do not match an array with {a.ndim}")
    return transposed(a, order[::-1] if axes is None else order)


@implements(np.swapaxes)
def _swapaxes(a: Array, axis1: int, axis2: int) -> Array:
    first, second = checked_axis(axis1, a.ndim), checked_axis(axis2, a.ndim)
    return transposed(a, [{first: second, second: first}.get(axis, axis) for axis in range(a.ndim)])


@implements(np.moveaxis)
def _moveaxis(a: Array, source: Any, destination: Any) -> Array:
    moving = dict(zip(checked_axes(destination, a.ndim), checked_axes(source, a.ndim), strict=True))
    others = (axis for axis in range(a.ndim) if axis not in moving.values())
    return transposed(a, [moving[axis] if axis in moving else next(others) for axis in range(a.ndim)])


@implements(np.flip)
def _flip(m: Array, axis: Any = None) -> Array:
    axes = checked_axes(axis, m.ndim)
    return sliced(m, [slice(None, None, -1) if a in axes else ALL for a in range(m.ndim)])


implements(np.flipud)(lambda m: _flip(m, 0))
implements(np.fliplr)(lambda m: _flip(m, 1))


@implements(np.expand_dims)
def _expand_dims(a: Array, axis: Any) -> Array:
    count = a.ndim + len(shape_from(axis))
    new = checked_axes(axis, count)
    return sliced(a, [None if place in new else ALL for place in range(count)])


@implements(np.squeeze)
def _squeeze(a: Array, axis: Any = None) -> Array:
    axes = checked_axes(axis, a.ndim)
    if axis is not None and any(a.shape[place] != 1 for place in axes):
        raise ValueError(f"np.squeeze: axis {axis} of the shape {a.shape} has more than one cell")
    return sliced(a, [0 if n == 1 and place in axes else ALL for place, n in enumerate(a.shape)])


@implements(np.reshape)
def _reshape(a: Array, shape: Any = None, *, newshape: Any = None) -> Array:
    wanted = shape_from(shape if newshape is None else newshape)
    if wanted.count(-1) == 1 and 0 not in wanted:
        wanted = tuple(a.size // -math.prod(wanted) if n == -1 else n for n in wanted)
    if math.prod(wanted) != a.size or min(wanted, default=0) < 0:
        raise ValueError(f"cannot reshape array of size {a.size} into shape {shape or newshape}")
    if [n for n in wanted if n != 1] == [n for n in a.shape if n != 1]:
        return sliced(_squeeze(a), [None if n == 1 else ALL for n in wanted])
    source = a if reshapes_in_place(a._links, wanted) else a.astype(a.dtype)
    return source._view(*source._links, Reshaping(a.shape, wanted))


@implements(np.ravel)
def _ravel(a: Array) -> Array:
    # Unlike reshape, NumPy's ravel copies cells that are evenly spaced but not next to each other.
    window = a._window()[1]
    steps = [stride for n, stride in zip(window.shape, window.strides, strict=True) if n != 1]
    return _reshape(a if steps[-1:] in ([], [1]) else a.astype(a.dtype), -1)


@implements(np.broadcast_to)
def _broadcast_to(array: Array, shape: Any) -> Array:
    wanted = shape_from(shape)
    if array.ndim > len(wanted):
        raise ValueError(f"could not broadcast input array from shape {array.shape} into shape {wanted}")
    require_fit(array.shape, wanted)
    return array._view(*array._links, Stretching(wanted))


def _joined(kind: str, arrays: Any, axis: int, dtype: Any) -> Array:
    parts = [operand(part) for part in arrays]
    common = checked_dtype(np.result_type(*map(dtype_of, parts)) if dtype is None else dtype)
    axes = len(shape_of(parts[0])) + (kind == "stack")
    return new_array(
        perform(kind, *nodes_of(parts, [common] * len(parts)), axis=checked_axis(axis, axes)), common
    )


@implements(np.concatenate)
def _concatenate(arrays: Any, axis: int | None = 0, *, dtype: Any = None) -> Array:
    parts = [np.reshape(part, -1) for part in arrays] if axis is None else arrays
    return _joined("concatenate", parts, axis or 0, dtype)


@implements(np.stack)
def _stack(arrays: Any, axis: int = 0, *, dtype: Any = None) -> Array:
    return _joined("stack", arrays, axis, dtype)


def _with_leading_axes(arrays: Any, axes: int) -> list[Any]:
    return [np.reshape(x, (1,) * (axes - np.ndim(x)) + np.shape(x)) for x in map(operand, arrays)]


@implements(np.vstack)
def _vstack(tup: Any) -> Array:
    return _concatenate(_with_leading_axes(tup, 2), 0)


@implements(np.hstack)
def _hstack(tup: Any) -> Array:
    parts = _with_leading_axes(tup, 1)
    return _concatenate(parts, min(parts[0].ndim - 1, 1))


@implements(np.append)
def _append(arr: Any, values: Any, axis: int | None = None) -> Array:
    return _concatenate([operand(arr), operand(values)], axis)


@implements(np.repeat)
def _repeat(a: Array, repeats: int, axis: int | None = None) -> Array:
    x = a.reshape(-1) if axis is None else a
    place, count = checked_axis(axis or 0, x.ndim), operator.index(repeats)
    shape = (*x.shape[:place], x.shape[place] * count, *x.shape[place + 1 :])
    result: Any = np.zeros_like(x, shape=shape)
    for phase in range(count):
        result[along(place, slice(phase, None, count))] = x
    return result  # type: ignore[no-any-return]


@implements(np.pad)
def _pad(array: Array, pad_width: Any, mode: str = "constant", *, constant_values: Any = 0) -> Array:
    widths = np.broadcast_to(pad_width, (array.ndim, 2))
    if widths.dtype.kind not in "iu":
        raise TypeError(f"np.pad: the widths are {pad_width}; give integers")
    if mode == "constant":
        values = np.broadcast_to(np.asarray(constant_values, array.dtype), (array.ndim, 2))
        boundaries: Any = [Boundary.sides(*map(Boundary.constant, pair)) for pair in values]
    elif mode in _PAD_MODES:
        boundaries = _PAD_MODES[mode]()
    else:
        raise ValueError(f"np.pad: the mode {mode!r} is not supported; use constant, {', '.join(_PAD_MODES)}")
    return moved("pad", array, widths=widths.tolist(), boundaries=boundaries)
