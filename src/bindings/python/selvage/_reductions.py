"""NumPy's reductions, and the functions that are made of them."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ._array import Array, as_scalar, checked_dtype, new_array
from ._dispatch import GATHER, implements
from ._errors import checked_axes
from ._masks import Selection
from ._operands import operand, promoted, shape_of
from ._tracing import SHORT_AXIS, DType, perform
from ._ufuncs import BOOL, into


def _identity(code: str, dtype: DType) -> Any:
    """The cell that changes no result."""
    if code in ("add", "multiply") or dtype.kind == "b":
        return dtype.type(code in ("multiply", "minimum"))
    low, high = (-np.inf, np.inf) if dtype.kind == "f" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
    return dtype.type(high if code == "minimum" else low)


def _reduced_selection(code: str, a: Selection, axis: Any, dtype: DType, keepdims: bool) -> Any:
    axes, extra = checked_axes(axis, a.ndim), a.mask.ndim - 1
    others = [n + extra * (n > a.axis) for n in axes if n != a.axis]
    if a.axis not in axes:
        before = 0 if keepdims else sum(n < a.axis for n in axes)
        return Selection(_reduced(code, a.cells, others, dtype, keepdims), a.mask, a.axis - before)
    if keepdims:
        raise TypeError("keepdims is not supported over the cells that a mask selects; leave it out")
    cells = np.where(a.wide_mask, a.cells.astype(dtype), _identity(code, dtype))
    return _reduced(code, cells, [*others, *range(a.axis, a.axis + extra + 1)], dtype, False)


def _reduced(code: str, a: Any, axis: Any, dtype: DType, keepdims: bool) -> Any:
    if isinstance(a, Selection):
        return _reduced_selection(code, a, axis, dtype, keepdims)
    x: Array = operand(a)
    axes = checked_axes(axis, x.ndim)
    node = x._read(dtype)
    if dtype.kind == "b":
        code = {"add": "maximum", "multiply": "minimum"}.get(code, code)
    if dtype.kind == "c" and code in ("minimum", "maximum"):
        raise TypeError(f"complex Selvage arrays have no {code}; {GATHER}")
    if len(axes) == x.ndim > 0:
        node = perform("reduce_all", node, code=code)
    else:
        for along in sorted(axes, reverse=True):
            node = perform("reduce_axis", node, code=code, axis=along)
    result = new_array(node, dtype)
    if keepdims:
        result = result.reshape([1 if along in axes else n for along, n in enumerate(x.shape)])
    return as_scalar(result)


def _accumulation(code: str, name: str) -> Callable[..., Any]:
    def reduce(a: Any, axis: Any = None, dtype: Any = None, out: Any = None, keepdims: bool = False) -> Any:
        wide = {"b": "i8", "i": "i8", "u": "u8"}.get(a.dtype.kind, a.dtype)
        return into(
            out, _reduced(code, a, axis, checked_dtype(wide if dtype is None else dtype), keepdims), name
        )

    return reduce


def _extreme(code: str, name: str) -> Callable[..., Any]:
    def reduce(a: Any, axis: Any = None, out: Any = None, keepdims: bool = False) -> Any:
        return into(out, _reduced(code, a, axis, a.dtype, keepdims), name)

    return reduce


implements(np.sum)(_accumulation("add", "sum"))
implements(np.prod)(_accumulation("multiply", "prod"))
implements(np.min, np.amin)(_extreme("minimum", "min"))
implements(np.max, np.amax)(_extreme("maximum", "max"))


@implements(np.count_nonzero)
def _count_nonzero(a: Any, axis: Any = None, *, keepdims: bool = False) -> Any:
    return np.sum(a if a.dtype == BOOL else a != 0, axis, keepdims=keepdims)


def _is_empty(a: Any) -> bool:
    return isinstance(a, Array) and a.size == 0


@implements(np.any)
def _any(a: Any, axis: Any = None, out: Any = None, keepdims: bool = False) -> Any:
    if _is_empty(a):  # there is no largest of no cells
        return into(out, _count_nonzero(a, axis, keepdims=keepdims) > 0, "any")
    return into(out, _reduced("maximum", a if a.dtype == BOOL else a != 0, axis, BOOL, keepdims), "any")


@implements(np.all)
def _all(a: Any, axis: Any = None, out: Any = None, keepdims: bool = False) -> Any:
    if _is_empty(a):
        return into(out, _count_nonzero(a, axis, keepdims=keepdims) == 0, "all")
    return into(out, _reduced("minimum", a if a.dtype == BOOL else a != 0, axis, BOOL, keepdims), "all")


def _count(a: Any, axis: Any) -> Any:
    """How many cells go into each result."""
    axes = checked_axes(axis, a.ndim)
    if not isinstance(a, Selection):
        return math.prod(a.shape[n] for n in axes)
    count = math.prod(a.cells.shape[n + (a.mask.ndim - 1) * (n > a.axis)] for n in axes if n != a.axis)
    return count * np.sum(a.mask) if a.axis in axes else count


def _divided(total: Any, count: Any) -> Any:
    return total / (count.astype(total.dtype) if isinstance(count, Array) else total.dtype.type(count))


@implements(np.mean)
def _mean(a: Any, axis: Any = None, dtype: Any = None, out: Any = None, keepdims: bool = False) -> Any:
    dtype = (a.dtype if a.dtype.kind in "fc" else float) if dtype is None else dtype
    return into(out, _divided(np.sum(a, axis, dtype, keepdims=keepdims), _count(a, axis)), "mean")


@implements(np.var)
def _var(a: Any, axis: Any = None, *, ddof: int = 0, keepdims: bool = False) -> Any:
    if a.dtype.kind == "c":
        raise TypeError(f"np.var and np.std are not supported on complex Selvage arrays; {GATHER}")
    deviation = a - _mean(a, axis, keepdims=axis is not None)
    return _divided(np.sum(deviation * deviation, axis, keepdims=keepdims), _count(a, axis) - ddof)


@implements(np.std)
def _std(a: Any, axis: Any = None, *, ddof: int = 0, keepdims: bool = False) -> Any:
    return np.sqrt(_var(a, axis, ddof=ddof, keepdims=keepdims))


@implements(np.ptp)
def _ptp(a: Any, axis: Any = None, *, keepdims: bool = False) -> Any:
    return np.max(a, axis, keepdims=keepdims) - np.min(a, axis, keepdims=keepdims)


@implements(np.linalg.norm)
def _norm(x: Any, ord: Any = None, axis: Any = None, keepdims: bool = False) -> Any:
    cells = abs(x if x.dtype.kind in "fc" else x.astype(float))
    is_vector = len(checked_axes(axis, x.ndim)) == 1
    if ord is None or ord == (2 if is_vector else "fro"):
        return np.sqrt(np.sum(cells * cells, axis, keepdims=keepdims))
    if not is_vector or ord not in (1, np.inf):
        raise TypeError(f"np.linalg.norm with ord={ord!r} is not supported on this Selvage array; {GATHER}")
    return np.sum(cells, axis, keepdims=keepdims) if ord == 1 else np.max(cells, axis, keepdims=keepdims)


@implements(np.allclose)
def _allclose(a: Any, b: Any, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False) -> Any:
    return np.all(np.isclose(a, b, rtol, atol, equal_nan))


@implements(np.array_equal)
def _array_equal(a1: Any, a2: Any) -> Any:
    return np.shape(a1) == np.shape(a2) and np.all(np.equal(a1, a2))


@implements(np.vdot)
def _vdot(a: Any, b: Any) -> Any:
    a, b = operand(a), operand(b)
    product = np.conjugate(a) * np.reshape(b, shape_of(a))
    return np.sum(product, dtype=promoted([a, b]))


@implements(np.tensordot)
def _tensordot(a: Any, b: Any, axes: Any = 2) -> Any:
    a, b = operand(a), operand(b)
    given: Any = axes if np.iterable(axes) else (range(-axes, 0), range(axes))
    of_a, of_b = checked_axes(given[0], a.ndim), checked_axes(given[1], b.ndim)
    summed = [a.shape[n] for n in of_a]
    if summed != [b.shape[n] for n in of_b]:
        raise ValueError(f"the shapes {a.shape} and {b.shape} are not aligned on the axes {of_a} and {of_b}")
    free_a, free_b = a.ndim - len(of_a), b.ndim - len(of_b)
    if free_a and free_b and math.prod(summed) > SHORT_AXIS:
        raise TypeError(f"a product of large matrices is not supported on Selvage arrays; {GATHER}")
    # The product has a's free axes, the summed ones, and b's free axes. Often no cell has to move for that.
    left = np.moveaxis(a, of_a, range(free_a, a.ndim))[(..., *[None] * free_b)]
    right = np.moveaxis(b, of_b, range(len(of_b)))
    return np.sum(left * right, tuple(range(free_a, a.ndim)), promoted([a, b]))


@implements(np.dot)
def _dot(a: Any, b: Any) -> Any:
    if np.ndim(a) == 0 or np.ndim(b) == 0:
        return np.multiply(a, b)
    return _tensordot(a, b, (-1, max(np.ndim(b) - 2, 0)))


@implements((np.matmul, "__call__"))
def _matmul(a: Any, b: Any) -> Any:
    if np.ndim(a) == 0 or np.ndim(b) not in (1, 2):
        raise TypeError("`@` on Selvage arrays needs a vector or a matrix on its right; use np.tensordot")
    return _dot(a, b)
