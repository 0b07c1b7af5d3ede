"""NumPy's ufuncs, `where` and `clip`, in terms of the library's operators."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ._array import Array, Parameter, checked_dtype
from ._dispatch import FUNCTIONS, GATHER, LikeNumpy, implements
from ._masks import Selection, cell_by_cell
from ._operands import applied, arrays_of, assign, dtype_of, is_weak, on_host, operand, promoted
from ._tracing import DType, current

BOOL: DType = np.dtype(bool)

# The ufuncs that are one operator. Some have another for bools.
_OPERATORS = {
    **{name: name for name in "add subtract multiply divide minimum maximum equal not_equal less".split()},
    **{name: name for name in "less_equal hypot sqrt cbrt exp expm1 log log1p log2 log10".split()},
    **{name: name for name in "sin cos tan sinh cosh tanh floor ceil trunc".split()},
    **{f"arc{name}": f"a{name}" for name in ("sin", "cos", "tan", "tan2")},
    **{f"bitwise_{name}": f"bit_{name}" for name in ("and", "or", "xor")},
    **{f"{side}_shift": f"shift_{side}" for side in ("left", "right")},
    **{"negative": "negate", "absolute": "abs", "fabs": "abs", "erf": "erf"},
}
_OF_BOOLS = {"add": "bit_or", "multiply": "bit_and"}
_FOR_COMPLEX = {
    "add",
    "subtract",
    "multiply",
    "divide",
    "negative",
    "positive",
    "equal",
    "not_equal",
    "square",
}
_COMPARISONS = {"equal", "not_equal", "less", "less_equal", "greater", "greater_equal"}
# Python's own operators, which give a Python number for Python numbers.
_KEEP_WEAK = {
    "add",
    "subtract",
    "multiply",
    "divide",
    "negative",
    "power",
    "floor_divide",
    "remainder",
    "absolute",
}
_REDUCTIONS: dict[str, Any] = {
    "add": np.sum,
    "multiply": np.prod,
    "minimum": np.min,
    "maximum": np.max,
    "logical_and": np.all,
    "logical_or": np.any,
}


def _operator(code: str, *operands: Array) -> Any:
    """An operator on arrays of one dtype."""
    dtype = operands[0].dtype
    return applied(code, operands, [dtype] * len(operands), BOOL if code in _COMPARISONS else dtype)


def _signbit(x: Any) -> Any:
    return (x < 0) | (1 / x < 0) if x.dtype.kind == "f" else x < 0


def _copysign(x: Any, sign: Any) -> Any:
    return np.where(_signbit(sign), -abs(x), abs(x))


def _fmod(a: Any, b: Any) -> Any:
    return _operator("fmod" if a.dtype.kind == "f" else "remainder", a, b)


def _divmod(a: Any, b: Any) -> tuple[Any, Any]:
    """The library's division rounds towards 0, and NumPy's down."""
    rest = _fmod(a, b)
    is_over = (rest != 0) & ((rest < 0) != (b < 0))
    remainder = np.where(is_over, rest + b, rest)
    if a.dtype.kind != "f":
        return _operator("divide", a, b) - is_over.astype(a.dtype), remainder
    near = (a - rest) / b - is_over.astype(a.dtype)
    whole = np.floor(near)
    quotient = np.where(near == 0, _copysign(near, a / b), np.where(near - whole > 0.5, whole + 1, whole))
    return np.where(b == 0, a / b, quotient), np.where(rest == 0, _copysign(rest, b), remainder)


def _rint(x: Any) -> Any:
    """The library's `round` takes a half away from 0, and NumPy's to the even number."""
    return np.where(abs(x - np.trunc(x)) == 0.5, 2 * _operator("round", x * 0.5), _operator("round", x))


def _power(x: Any, exponent: Any) -> Any:
    """`exponent` is an Array, or a NumPy array with no axes if it is known."""
    if isinstance(exponent, np.ndarray):
        if x.dtype.kind in "fc" and exponent in (2, 1, -1, 0.5):
            return (
                x * x if exponent == 2 else +x if exponent == 1 else 1 / x if exponent == -1 else np.sqrt(x)
            )
        if x.dtype.kind in "iu":
            if exponent < 0:
                raise ValueError("Integers to negative integer powers are not allowed.")
            result = np.ones_like(x)
            for bit in bin(int(exponent))[2:]:
                result = result * result * x if bit == "1" else result * result
            return result
    if x.dtype.kind != "f":
        raise TypeError(
            f"np.power of {x.dtype} cells is not supported with this exponent; convert them to floats"
        )
    return applied("pow", [x, exponent], [x.dtype] * 2, x.dtype)


# The other ufuncs. Their operands are Arrays of the types that NumPy would convert them to.
_COMPOSED: dict[str, Callable[..., Any]] = {
    "positive": np.copy,
    "conjugate": np.copy,
    "square": lambda x: x * x,
    "reciprocal": lambda x: applied("divide", [1, x], [x.dtype] * 2, x.dtype),
    "greater": lambda a, b: b < a,
    "greater_equal": lambda a, b: b <= a,
    "invert": lambda x: x ^ ~np.zeros((), x.dtype),
    "logical_not": lambda x: x == 0,
    "logical_and": lambda a, b: a.astype(bool) & b.astype(bool),
    "logical_or": lambda a, b: a.astype(bool) | b.astype(bool),
    "logical_xor": lambda a, b: a.astype(bool) ^ b.astype(bool),
    "isnan": lambda x: x != x,
    "isinf": lambda x: abs(x) == math.inf,
    "isfinite": lambda x: abs(x) < math.inf,
    "fmin": lambda a, b: np.where(a != a, b, np.where(b != b, a, np.minimum(a, b))),
    "fmax": lambda a, b: np.where(a != a, b, np.where(b != b, a, np.maximum(a, b))),
    "sign": lambda x: np.where(x != x, x, (x > 0).astype(x.dtype) - (x < 0).astype(x.dtype)),
    "signbit": _signbit,
    "copysign": _copysign,
    "heaviside": lambda x, middle: np.where(x == 0, middle, np.where(x != x, x, x > 0)),
    "fmod": _fmod,
    "divmod": _divmod,
    "floor_divide": lambda a, b: _divmod(a, b)[0],
    "remainder": lambda a, b: _divmod(a, b)[1],
    "rint": _rint,
    "power": _power,
    "float_power": _power,
    "exp2": lambda x: applied("pow", [2, x], [x.dtype] * 2, x.dtype),
    **dict.fromkeys(("deg2rad", "radians"), lambda x: x * np.deg2rad(np.ones((), x.dtype))),
    **dict.fromkeys(("rad2deg", "degrees"), lambda x: x * np.rad2deg(np.ones((), x.dtype))),
}


def _input_types(ufunc: np.ufunc, operands: list[Any]) -> list[DType]:
    """The types that NumPy 2 would convert the operands to."""
    if ufunc.__name__.startswith("logical_"):
        return [dtype_of(x) for x in operands]
    common = promoted(operands)
    given = [common if is_weak(x) else dtype_of(x) for x in operands]
    if ufunc.__name__ in _COMPARISONS and common.kind in "iu":
        # A Python integer may lie outside the type of the array that it is compared with.
        limits = np.iinfo(common)
        if any(not limits.min <= x <= limits.max if type(x) is int else is_weak(x) for x in operands):
            given = [np.dtype("i8") if is_weak(x) else dtype_of(x) for x in operands]
    if (
        ufunc.__name__ in _COMPARISONS
        and {"i", "u"} == {t.kind for t in given}
        and np.result_type(*given).kind == "f"
    ):
        return [np.dtype(f"{t.kind}8") for t in given]
    if (
        ufunc.__name__ in ("floor", "ceil", "trunc", "isnan", "isinf", "isfinite", "signbit")
        and common.kind in "biu"
    ):
        return given
    return list(ufunc.resolve_dtypes((*given, *[None] * ufunc.nout)))[: ufunc.nin]  # type: ignore[attr-defined]


def _compare_signed_with_unsigned(ufunc: np.ufunc, a: Any, b: Any) -> Any:
    if_negative = ufunc(-1, 0) if a.dtype.kind == "i" else ufunc(0, -1)
    return np.where((a < 0) | (b < 0), if_negative, ufunc(a.astype("u8"), b.astype("u8")))


def _computed(ufunc: np.ufunc, *inputs: Any, dtype: Any = None) -> Any:
    name, operands = ufunc.__name__, [operand(x) for x in inputs]
    if not any(isinstance(x, Array) for x in operands):  # parameters, outside a step
        result = ufunc(*operands, dtype=dtype)
        return result.item() if name in _KEEP_WEAK and all(map(is_weak, operands)) else result
    if name not in _OPERATORS and name not in _COMPOSED:
        raise TypeError(f"np.{name} is not supported on Selvage arrays; {GATHER}")
    types = _input_types(ufunc, operands) if dtype is None else [checked_dtype(dtype)] * ufunc.nin
    if types[0].char == "e":
        raise TypeError(f"np.{name} of these cells would be float16; convert them with astype(float) first")
    if types[0].kind == "c" and name not in _FOR_COMPLEX | {"power"}:
        raise TypeError(f"np.{name} is not supported on complex Selvage arrays; {GATHER}")
    np.broadcast_shapes(*map(np.shape, operands))  # for NumPy's own error
    arrays: list[Any] = arrays_of(operands, types)
    if name.endswith("power") and not isinstance(operands[1], Array) and np.ndim(operands[1]) == 0:
        arrays[1] = on_host(operands[1], types[1])

    kind = types[0].kind
    if name in _COMPARISONS and types[0] != types[1]:
        result = _compare_signed_with_unsigned(ufunc, *arrays)
    elif (name in ("floor", "ceil", "trunc") and kind != "f") or (name == "absolute" and kind == "b"):
        result = np.copy(arrays[0])
    elif name in _COMPOSED:
        result = _COMPOSED[name](*arrays)
    else:
        result = _operator(
            _OF_BOOLS.get(name, _OPERATORS[name]) if kind == "b" else _OPERATORS[name], *arrays
        )
    if isinstance(result, Array) and not result.shape and current.get() is not None:
        result._is_scalar = True
        result._is_weak = name in _KEEP_WEAK and all(map(is_weak, operands))
    return result


def into(out: Any, result: Any, name: str, casting: Any = "same_kind") -> Any:
    """Writes the result of NumPy's call of that name to its `out`, if it has one."""
    if out is None or isinstance(out, Parameter) or (isinstance(out, Array) and out._is_scalar):
        return result
    if not isinstance(out, LikeNumpy):
        raise TypeError(
            f"np.{name} cannot write a Selvage array into a NumPy array, as `+=` on one would; "
            "make that array with np.zeros_like(u), np.zeros(shape, like=u) or sv.asarray"
        )
    assert isinstance(out, Array | Selection)
    if not np.can_cast(result.dtype, out.dtype, casting):
        raise TypeError(f"np.{name} gives {result.dtype}, which cannot be written to {out.dtype}; use astype")
    if isinstance(out, Selection):
        assign(out.cells, out.aligned(result))
    elif result.ndim > out.ndim:
        raise ValueError(f"np.{name} gives the shape {result.shape}, which does not fit into {out.shape}")
    else:
        assign(out, result)
    return out


@implements(np.ufunc)
def _any_ufunc(ufunc: np.ufunc, method: str, inputs: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    name = ufunc.__name__
    if method == "reduce" and name in _REDUCTIONS:
        return _REDUCTIONS[name](*inputs, **{"axis": 0, **kwargs})
    if (ufunc, method) in FUNCTIONS and not kwargs:
        return FUNCTIONS[ufunc, method](*inputs)
    if method != "__call__":
        raise TypeError(f"np.{name}.{method} is not supported on Selvage arrays; {GATHER}")
    if unknown := kwargs.keys() - {"out", "where", "dtype", "casting"}:
        raise TypeError(f"np.{name} on Selvage arrays does not take {', '.join(sorted(unknown))}")
    result = cell_by_cell(functools.partial(_computed, ufunc, dtype=kwargs.get("dtype")), inputs)
    if "out" not in kwargs:
        return result
    written = []
    for out, part in zip(kwargs["out"], result if ufunc.nout > 1 else [result], strict=True):
        if "where" in kwargs and isinstance(out, Array) and np.can_cast(part.dtype, out.dtype, "same_kind"):
            part = np.where(kwargs["where"], part.astype(out.dtype), out)
        written.append(into(out, part, name, kwargs.get("casting", "same_kind")))
    return tuple(written) if ufunc.nout > 1 else written[0]


@implements(np.where)
def _where(condition: Any, x: Any = None, y: Any = None) -> Any:
    def chosen(*inputs: Any) -> Any:
        operands = [operand(item) for item in inputs]
        if not any(isinstance(item, Array) for item in operands):
            return np.where(*operands)
        dtype = promoted(operands[1:])
        return applied("select", operands, [BOOL, dtype, dtype], dtype)

    if x is None or y is None:
        raise TypeError("np.where(mask) gives indices, which Selvage arrays do not have; index with the mask")
    return cell_by_cell(chosen, (condition, x, y))


@implements(np.clip)
def _clip(
    a: Any, a_min: Any = None, a_max: Any = None, out: Any = None, *, min: Any = None, max: Any = None
) -> Any:
    low, high = (a_min if min is None else min), (a_max if max is None else max)
    result = np.copy(a) if low is None else np.maximum(a, low)
    return into(out, result if high is None else np.minimum(result, high), "clip")


@implements(np.copy)
def _copy(a: Any, order: str = "K") -> Any:
    def copied(x: Any) -> Any:
        x = operand(x)
        return x.astype(x.dtype) if isinstance(x, Array) else np.copy(x)

    return cell_by_cell(copied, (a,))


@implements(np.copyto)
def _copyto(dst: Any, src: Any, casting: Any = "same_kind", where: Any = True) -> None:
    source = operand(src)
    if is_weak(source) and not isinstance(source, Array):
        source = on_host(source, promoted([dst, source]))
    into(dst, source if where is True else np.where(where, source, dst), "copyto", casting)


@implements(np.round, np.around)
def _round(a: Any, decimals: int = 0) -> Any:
    if a.dtype.kind != "f":
        if decimals < 0 or a.dtype.kind == "c":
            raise TypeError(f"np.round of {a.dtype} cells is not supported; convert them to floats")
        return np.copy(a)
    scale = 10.0 ** abs(decimals)
    return (
        np.rint(a)
        if decimals == 0
        else np.rint(a * scale) / scale
        if decimals > 0
        else np.rint(a / scale) * scale
    )


@implements(np.isclose)
def _isclose(a: Any, b: Any, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False) -> Any:
    b = np.multiply(b, 1.0) if not is_weak(b) else b
    close = ((abs(a - b) <= atol + rtol * abs(b)) & np.isfinite(b)) | (a == b)
    return close | ((a != a) & (b != b)) if equal_nan else close
