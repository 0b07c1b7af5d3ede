"""Python's usual kinds of exception, for the library's errors and for what it cannot do."""

import operator
import re
from typing import Any

import numpy as np

# The library has one class of error, so its words decide the kind. The first match counts.
_KINDS: list[tuple[str, type[Exception]]] = [
    (r"cannot allocate|ran out of memory|can have \d", MemoryError),
    (r"\d disagree|out of step|cannot be used after|has been (freed|finalized)", RuntimeError),
    (r" is no (array|field);", TypeError),
    (r"No such file|there is no (file|directory)|does not exist", FileNotFoundError),
    (r"Permission denied", PermissionError),
    (r" exists; ", FileExistsError),
    (r"has no (dataset|attribute)", KeyError),
    (r"^(File|Series|Checkpoint)\b.*(cannot (open|read|write)|damaged|is not an HDF5)", OSError),
    (r"which is no cell of", IndexError),
]

AxisError: type[Exception] = getattr(np, "exceptions", np).AxisError


def error_for(message: bytes) -> Exception:
    """The exception to raise for one of the library's messages."""
    text = message.decode(errors="replace")
    return next((kind for words, kind in _KINDS if re.search(words, text)), ValueError)(text)


def checked_axis(axis: Any, axes: int) -> int:
    """`axis` counted from the first."""
    number = operator.index(axis)
    if not -axes <= number < axes:
        raise AxisError(number, axes)
    return number % axes


def checked_axes(axis: Any, axes: int) -> tuple[int, ...]:
    """One axis, several, or None for all, each counted from the first."""
    if axis is None:
        return tuple(range(axes))
    numbers = tuple(checked_axis(a, axes) for a in (axis if np.iterable(axis) else (axis,)))
    if len(set(numbers)) < len(numbers):
        raise ValueError(f"the axes {axis} name one axis twice")
    return numbers
