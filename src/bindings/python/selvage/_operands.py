"""Brings Selvage arrays, NumPy arrays and Python numbers together, with the type rules of NumPy 2."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from ._array import Array, Parameter, checked_dtype, new_array
from ._dispatch import LikeNumpy
from ._tracing import DType, Node, Shape, constant, perform

_PYTHON_NUMBERS: dict[type, DType] = {int: np.dtype("i8"), float: np.dtype("f8"), complex: np.dtype("c16")}
_LEVELS = {"b": 0, "i": 1, "u": 1, "f": 2, "c": 3}


def _holds_array(x: Any) -> bool:
    return isinstance(x, LikeNumpy) or (isinstance(x, list | tuple) and any(map(_holds_array, x)))


def operand(x: Any) -> Any:
    """`x` as an Array, a NumPy array or a Python number."""
    if isinstance(x, Array) or type(x) in _PYTHON_NUMBERS:
        return x
    if isinstance(x, Parameter):
        return operand(x._operand())
    if isinstance(x, LikeNumpy):
        raise TypeError(
            "the cells that a mask selects go only into arithmetic, reductions and assignments; "
            "use np.where(mask, a, b) on the whole arrays"
        )
    return operand(np.stack(x)) if _holds_array(x) else np.asarray(x)


def shape_of(x: Any) -> Shape:
    return getattr(x, "shape", ())


def dtype_of(x: Any) -> DType:
    return _PYTHON_NUMBERS.get(type(x)) or x.dtype


def is_weak(x: Any) -> bool:
    return type(x) in _PYTHON_NUMBERS or (isinstance(x, Array) and x._is_weak)


def promoted(operands: Sequence[Any]) -> DType:
    """The common type. A Python number counts only by its kind, whichever NumPy is installed."""
    for x in operands:
        if dtype_of(x).kind not in _LEVELS:
            checked_dtype(dtype_of(x))
    result = np.result_type(*([dtype_of(x) for x in operands if not is_weak(x)] or [np.dtype(bool)]))
    for weak in map(dtype_of, filter(is_weak, operands)):
        if _LEVELS[weak.kind] > _LEVELS[result.kind]:
            result = np.result_type(result, np.complex64) if result.kind == "f" else weak
    return result


def on_host(x: Any, dtype: DType) -> Any:
    """A NumPy array or a Python number as a NumPy array of `dtype`."""
    if type(x) is int and dtype.kind in "iu" and not np.iinfo(dtype).min <= x <= np.iinfo(dtype).max:
        raise OverflowError(f"Python integer {x} out of bounds for {dtype}")
    return np.asarray(x, dtype)


def nodes_of(operands: Sequence[Any], dtypes: Sequence[DType], beside: Sequence[Node] = ()) -> list[Node]:
    """Each operand in its dtype. At least one is an Array, unless there is a node `beside` them."""
    read = {i: x._read(checked_dtype(dtypes[i])) for i, x in enumerate(operands) if isinstance(x, Array)}
    others = [*read.values(), *beside]
    return [
        read.get(i) or constant(on_host(x, checked_dtype(dtypes[i])), others) for i, x in enumerate(operands)
    ]


def arrays_of(operands: Sequence[Any], dtypes: Sequence[DType]) -> list[Array]:
    """Each operand as an Array of its dtype, in which a Python number has become an ordinary cell."""
    others = [x._storage.node for x in operands if isinstance(x, Array)]
    return [
        x.astype(dtype, copy=x._is_weak)
        if isinstance(x, Array)
        else new_array(constant(on_host(x, checked_dtype(dtype)), others), dtype)
        for x, dtype in zip(operands, dtypes, strict=True)
    ]


def _slab_axes(x: Any) -> tuple[int, ...]:
    return x._as_slab()[1] if isinstance(x, Array) else ()


def _as_slab(x: Any, axes: tuple[int, ...], count: int) -> Any:
    """An operand with `count` axes, and then new ones of one cell at `axes`. A plain scalar needs none."""
    shape = shape_of(x)
    if axes and len(shape) == count and _slab_axes(x) == axes:
        return x._as_slab()[0]
    if not axes or not shape or len(shape) > count:
        return x
    return np.expand_dims(x[(None,) * (count - len(shape))], axes)


def applied(code: str, operands: Sequence[Any], dtypes: Sequence[DType], result: DType) -> Array:
    """One of the library's operators."""
    shape = np.broadcast_shapes(*map(shape_of, operands))
    axes = next((_slab_axes(x) for x in operands if shape_of(x) == shape and _slab_axes(x)), ())
    nodes = nodes_of([_as_slab(x, axes, len(shape)) for x in operands], dtypes)
    return new_array(perform("apply", *nodes, code=code, dtype=result), result)._without(axes)


def moved(kind: str, x: Array, **arguments: Any) -> Array:
    """One of the library's operations on one array."""
    return new_array(perform(kind, x._read(), **arguments), x.dtype)


def require_fit(part: Shape, whole: Shape) -> None:
    """Raises NumPy's error unless a value of the shape `part` can be assigned to `whole`."""
    padded = (1,) * (len(part) - len(whole)) + whole
    if any(n not in (1, m) for n, m in zip(reversed(part), reversed(padded), strict=False)):
        raise ValueError(f"could not broadcast input array from shape {part} into shape {whole}")


def assign(target: Array, value: Any) -> None:
    """`target[...] = value`"""
    value = operand(value)
    require_fit(shape_of(value), target.shape)
    if isinstance(value, Array) and value._storage is target._storage and value._links == target._links:
        return  # `u[1:] += v` ends by assigning the view to itself
    slab, axes = target._as_slab()
    if len(shape_of(value)) <= target.ndim:
        target, value = slab, _as_slab(value, axes, target.ndim)
    target._write(nodes_of([value], [target.dtype], [target._storage.node])[0])
