"""`np.diff` and `np.gradient`, with the arithmetic in NumPy's order."""

from __future__ import annotations

from typing import Any

import numpy as np

from ._array import Array
from ._dispatch import implements
from ._errors import checked_axes, checked_axis
from ._keys import along
from ._operands import operand


@implements(np.diff)
def _diff(a: Any, n: int = 1, axis: int = -1, prepend: Any = None, append: Any = None) -> Any:
    if n < 0:
        raise ValueError(f"np.diff: the order is {n}; give 0 or more")
    if n == 0:
        return a
    x = operand(a)
    axis = checked_axis(axis, x.ndim)
    if prepend is not None or append is not None:
        row = (*x.shape[:axis], 1, *x.shape[axis + 1 :])
        parts = [operand(part) for part in (prepend, x, append) if part is not None]
        x = np.concatenate([part if np.ndim(part) else np.broadcast_to(part, row) for part in parts], axis)
    for _ in range(n):
        after, before = x[along(axis, slice(1, None))], x[along(axis, slice(None, -1))]
        x = after != before if x.dtype.kind == "b" else after - before
    return x


def _derivative(f: Any, axis: int, spacing: Any, edge_order: int) -> Any:
    if f.shape[axis] <= edge_order:
        raise ValueError(f"np.gradient: axis {axis} has {f.shape[axis]} cells, but needs {edge_order + 1}")

    def cells(start: int | None, end: int | None) -> Any:
        return f[along(axis, slice(start, end))]

    first, second, third = cells(0, 1), cells(1, 2), cells(2, 3)
    last, second_last, third_last = cells(-1, None), cells(-2, -1), cells(-3, -2)
    if edge_order == 1:
        low, high = (second - first) / spacing, (last - second_last) / spacing
    else:
        low = -1.5 / spacing * first + 2.0 / spacing * second + -0.5 / spacing * third
        high = 0.5 / spacing * third_last + -2.0 / spacing * second_last + 1.5 / spacing * last
    return np.concatenate(
        [low, (cells(2, None) - cells(None, -2)) / (2.0 * spacing), high], axis, dtype=f.dtype
    )


@implements(np.gradient)
def _gradient(f: Array, *varargs: Any, axis: Any = None, edge_order: int = 1) -> Any:
    axes = checked_axes(axis, f.ndim)
    if len(varargs) not in (0, 1, len(axes)) or any(map(np.ndim, varargs)):
        raise TypeError("np.gradient on Selvage arrays takes one number as the spacing, or one for each axis")
    if edge_order not in (1, 2):
        raise ValueError(f"np.gradient: edge_order is {edge_order}; give 1 or 2")
    spacings = varargs if len(varargs) == len(axes) else (varargs or (1.0,)) * len(axes)
    cells = f.astype(float) if f.dtype.kind in "iu" else f
    results = tuple(_derivative(cells, a, dx, edge_order) for a, dx in zip(axes, spacings, strict=True))
    return results[0] if len(axes) == 1 else results
