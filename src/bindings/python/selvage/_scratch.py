"""Lets a step make its scratch fields with `np.zeros(shape)`, and then assign recorded cells to them.

NumPy hands a call over only if one of its arguments is ours, and a shape never is. So while a step is being
recorded, four of NumPy's names stand for wrappers. Those call NumPy's own function, unless the step itself
asks for an array like its largest argument.
"""

from __future__ import annotations

import contextlib
import functools
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from ._array import Array
from ._dispatch import CREATORS
from ._shapes import shape_from
from ._tracing import SHORT_AXIS, Shape, Trace, current

_MARGIN = 8  # the most cells by which the inner part of a field is shorter


def _is_like(shape: Shape, field: Shape) -> bool:
    """Whether it has as many long axes as the field."""
    long = [n for n in field if n > SHORT_AXIS] or list(field)
    return sum(n >= max(min(long) - _MARGIN, min(long) / 2) for n in shape) >= len(long)


def _wrapped(create: Callable[..., Any], trace: Trace, field: Array) -> Callable[..., Any]:
    @functools.wraps(create)
    def wrapper(shape: Any, *args: Any, **kwargs: Any) -> Any:
        caller = sys._getframe(1)
        is_library = (
            "-packages" in caller.f_code.co_filename or caller.f_globals.get("__package__") == __package__
        )
        is_steps = current.get() is trace and not is_library and "like" not in kwargs
        if is_steps and _is_like(shape_from(shape), field.shape):
            made = create(shape, *args, **kwargs, like=field)
            # A mask stays NumPy's, so that it can go on indexing NumPy's arrays.
            if made.dtype != bool:
                return made
        return create(shape, *args, **kwargs)

    return wrapper


@contextlib.contextmanager
def recording_scratch(trace: Trace, arguments: Sequence[Any]) -> Iterator[None]:
    fields = [x for x in arguments if isinstance(x, Array) and x.shape]
    largest = max(fields, key=lambda x: x.size, default=None)
    try:
        for name, create in CREATORS.items():
            setattr(np, name, _wrapped(create, trace, largest) if largest is not None else create)
        yield
    finally:
        for name, create in CREATORS.items():
            setattr(np, name, create)
