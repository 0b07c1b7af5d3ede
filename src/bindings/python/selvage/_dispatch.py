"""NumPy's protocols, which hand its calls to the functions that are registered here."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

Function = TypeVar("Function", bound=Callable[..., Any])

# By NumPy's function. The keys also include `np.ufunc`, for all ufuncs, and operator's getitem and setitem.
FUNCTIONS: dict[Any, Callable[..., Any]] = {}

# The functions that make an array from a shape, and hand the call over only if they are given `like=`.
CREATORS: dict[str, Callable[..., Any]] = {
    name: getattr(np, name) for name in ("zeros", "ones", "empty", "full")
}

GATHER = "gather the array first with np.asarray, outside the step"

_signature = functools.cache(inspect.signature)


def implements(*calls: Any) -> Callable[[Function], Function]:
    def register(function: Function) -> Function:
        FUNCTIONS.update(dict.fromkeys(calls, function))
        return function

    return register


def call_of(function: Callable[..., Any], name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """Calls `function` in place of NumPy's call of that name, unless it lacks one of the arguments."""
    try:
        _signature(function).bind(*args, **kwargs)
    except TypeError as error:
        known = ", ".join(_signature(function).parameters)
        raise TypeError(f"np.{name} on Selvage arrays takes only ({known}), but {error}") from None
    return function(*args, **kwargs)


def _method(function: Callable[..., Any]) -> Callable[..., Any]:
    def method(self: Any, *args: Any, **kwargs: Any) -> Any:
        return function(self, *args, **kwargs)

    method.__doc__ = f"As np.{function.__name__}."
    return method


class LikeNumpy(np.lib.mixins.NDArrayOperatorsMixin):
    """Gives a class NumPy's operators, ufuncs and functions, and the methods that only call a function."""

    def __array_ufunc__(self, ufunc: np.ufunc, method: Any, *inputs: Any, **kwargs: Any) -> Any:
        return FUNCTIONS[np.ufunc](ufunc, method, inputs, kwargs)

    def __array_function__(
        self, function: Any, types: Any, args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> Any:
        if function.__name__ in CREATORS:
            function, kwargs = CREATORS[function.__name__], {**kwargs, "like": self}
        if function not in FUNCTIONS:
            raise TypeError(f"np.{function.__name__} is not supported on Selvage arrays; {GATHER}")
        return call_of(FUNCTIONS[function], function.__name__, args, kwargs)

    all = _method(np.all)
    any = _method(np.any)
    clip = _method(np.clip)
    copy = _method(np.copy)
    max = _method(np.max)
    mean = _method(np.mean)
    min = _method(np.min)
    prod = _method(np.prod)
    std = _method(np.std)
    sum = _method(np.sum)
    var = _method(np.var)
