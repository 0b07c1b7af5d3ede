"""Array and Parameter."""

from __future__ import annotations

import math
import operator
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _core
from ._dispatch import FUNCTIONS, LikeNumpy
from ._tracing import MAX_AXES, DType, Node, Shape, Storage, current, perform, require_outside_step
from ._views import Link, Window, read_through, stretched, write_through


def checked_dtype(dtype: DTypeLike) -> DType:
    """The dtype in this machine's byte order, if the library can compute with it."""
    found = np.dtype(dtype).newbyteorder("=")
    if found.kind not in "biufc" or found.char in "egG":
        raise TypeError(
            f"Selvage arrays cannot hold {found}; use bool, an integer, float32, float64 or a complex type"
        )
    return found


class Array(LikeNumpy):
    """An array that is sharded over ranks, and takes NumPy's calls.

    Make one with `asarray`, `zeros` and their like. Its calls are collective, and run at once. Within a step
    that `compile` is recording, they are recorded instead.
    """

    def __init__(self, storage: Storage, dtype: DType, links: tuple[Link, ...] = ()) -> None:
        self._storage = storage
        self._links = links
        self._dtype = dtype
        self._shape = links[-1].shape if links else storage.shape
        self._is_scalar = (
            False  # it stands for one of NumPy's scalars, which `+=` replaces and does not change
        )
        self._is_weak = (
            False  # it stands for a Python number, which takes the type of the array that it meets
        )

    @property
    def shape(self) -> Shape:
        return self._shape

    @property
    def dtype(self) -> DType:
        return self._dtype

    @property
    def ndim(self) -> int:
        return len(self._shape)

    @property
    def size(self) -> int:
        return math.prod(self._shape)

    @property
    def grid(self) -> _core.Grid:
        """How the cells are divided among the ranks. For a view this is collective."""
        return (self._read() if self._links else self._storage.node).grid

    @property
    def local(self) -> NDArray[Any]:
        """This rank's cells, which are `grid.owned()`, with no copy. Not collective."""
        cells = self._own_cells("Array.local")
        if _core.on_device:
            raise BufferError(
                "Array.local: the cells lie on a device; sv.copy them to a field of your own array"
            )
        return np.frombuffer(cells, self._dtype).reshape(cells.grid.owned().shape)  # type: ignore[call-overload, no-any-return]

    @property
    def T(self) -> Array:
        return self.transpose()

    def transpose(self, *axes: Any) -> Array:
        result: Array = FUNCTIONS[np.transpose](self, axes[0] if len(axes) == 1 else axes or None)
        return result

    def reshape(self, *shape: Any) -> Array:
        result: Array = FUNCTIONS[np.reshape](self, shape[0] if len(shape) == 1 else shape)
        return result

    def ravel(self) -> Array:
        result: Array = FUNCTIONS[np.ravel](self)
        return result

    def flatten(self) -> Array:
        return self.reshape(-1).astype(self._dtype)

    def squeeze(self, axis: Any = None) -> Array:
        result: Array = FUNCTIONS[np.squeeze](self, axis)
        return result

    def swapaxes(self, axis1: int, axis2: int) -> Array:
        result: Array = FUNCTIONS[np.swapaxes](self, axis1, axis2)
        return result

    def astype(self, dtype: DTypeLike, *, copy: bool = True) -> Array:
        wanted = checked_dtype(dtype)
        if wanted == self._dtype and not copy:
            return self
        slab, axes = self._as_slab()
        return new_array(slab._read(wanted), wanted)._without(axes)

    def fill(self, value: Any) -> None:
        self[...] = value

    def item(self) -> Any:
        """The value of an array of one cell."""
        return self._only_cell("item()", "keep it as an array")

    def __getitem__(self, key: Any) -> Any:
        return FUNCTIONS[operator.getitem](self, key)

    def __setitem__(self, key: Any, value: Any) -> None:
        FUNCTIONS[operator.setitem](self, key, value)

    def __len__(self) -> int:
        if not self._shape:
            raise TypeError("len() of an array with no axes")
        return self._shape[0]

    def __iter__(self) -> Iterator[Any]:
        return (self[i] for i in range(len(self)))

    def __copy__(self) -> Array:
        return self.astype(self._dtype)

    def __deepcopy__(self, memo: Any) -> Array:
        return self.astype(self._dtype)

    def __reduce__(self) -> Any:
        raise TypeError(
            "a Selvage array cannot be pickled; gather it with np.asarray, or save an sv.Checkpoint"
        )

    def __array__(self, dtype: DTypeLike = None, copy: bool | None = None) -> NDArray[Any]:
        """Collective. All cells, on every rank."""
        require_outside_step(
            "Turning a Selvage array into a NumPy array",
            "if you assign to a NumPy array, make that with np.zeros_like(u), "
            "np.zeros(shape, like=u) or sv.asarray instead, and write np.stack in place of np.array",
        )
        if copy is False:
            raise ValueError(
                "gathering a Selvage array makes a copy; its `local` is this rank's cells with none"
            )
        cells = self._read()
        assert isinstance(cells, _core.Cells)
        whole = cells.gather(lambda: np.empty(self._shape, self._dtype))
        return whole if dtype is None else whole.astype(dtype, copy=False)

    def __bool__(self) -> bool:
        way_out = "use np.where, np.minimum or np.maximum, or end the run with plan.run_until"
        return bool(self._only_cell("An `if`, `while`, `and`, `or`, min() or max() on a cell", way_out))

    def __float__(self) -> float:
        return float(self._only_cell("float() of a cell", "use NumPy's functions, and not those of math"))

    def __complex__(self) -> complex:
        return complex(self._only_cell("complex() of a cell", "use astype(complex)"))

    def __int__(self) -> int:
        return int(self._only_cell("int() of a cell", "use astype(int)"))

    def __index__(self) -> int:
        way_out = (
            "shifts, bounds and counts must be Python numbers, and only a Selvage array takes such an index"
        )
        return operator.index(self._only_cell("Using a cell as an integer", way_out))

    def __format__(self, spec: str) -> str:
        return (
            format(self._only_cell("Formatting a cell", "print between runs"), spec) if spec else repr(self)
        )

    def __repr__(self) -> str:
        """A summary that needs no other rank."""
        if self._storage.is_recorded or current.get() is not None:
            place = "recorded"
        elif self._links:
            place = "a view"
        elif not self._shape:
            return f"sv.Array({self.item()}, dtype={self._dtype})"
        else:
            place = f"ranks={self.grid.ranks}"
        return f"sv.Array(shape={self._shape}, dtype={self._dtype}, {place})"

    def _only_cell(self, call: str, way_out: str) -> Any:
        require_outside_step(call, way_out)
        if self.size != 1:
            raise ValueError(
                f"this needs one cell, but the array has {self.size}; reduce it, as with any or sum"
            )
        cells = self._read()
        assert isinstance(cells, _core.Cells)
        return (self.__array__() if self._shape else np.frombuffer(cells.own_bytes(), self._dtype)).item()

    def _own_cells(self, call: str) -> _core.Cells:
        """The memory of an array that is no view."""
        require_outside_step(call)
        if self._links:
            raise ValueError(f"{call}: this array is a view; use the array that it is of, or a copy")
        cells = self._storage.read()
        assert isinstance(cells, _core.Cells)
        return cells

    def _read(self, dtype: DType | None = None) -> Node:
        """The cells as they are now, converted if need be."""
        node = read_through(self._links, self._storage.read())
        if dtype is None or dtype == self._dtype:
            return node
        if self._dtype.kind == "c" and dtype.kind != "c":
            raise TypeError(f"{self._dtype} cells cannot be converted to {dtype}; gather the array first")
        return perform("apply", node, code="cast", dtype=dtype)

    def _write(self, part: Node) -> None:
        """`part` has this array's dtype, and can be broadcast to its shape."""
        if self._links:
            self._storage.write(write_through(self._links, self._storage.read(), part))
        else:
            # The old cells are not read, so that an array which a step only writes does not become state.
            self._storage.write(stretched(part, self._shape, self._storage.node))

    def _window(self) -> tuple[tuple[Link, ...], Window]:
        """The links, with a window as the last."""
        last = self._links[-1] if self._links else None
        return (
            (self._links[:-1], last) if isinstance(last, Window) else (self._links, Window.whole(self._shape))
        )

    def _as_slab(self) -> tuple[Array, tuple[int, ...]]:
        """In a step, this view with the long axes that integers took from it, and where those are.

        A row or a cell that keeps all axes stays in the sweep of its array. Without them it would be stored.
        """
        if not self._links or current.get() is None:
            return self, ()
        links, window = self._window()
        wider, axes = window.with_slab_axes()
        return (self._view(*links, wider), axes) if axes and len(wider.axes) <= MAX_AXES else (self, ())

    def _without(self, axes: tuple[int, ...]) -> Array:
        """A new array as the view that lacks these axes of one cell."""
        if not axes:
            return self
        kept = tuple(a for a in range(self.ndim) if a not in axes)
        return self._view(Window(self._shape, tuple(map(range, self._shape)), kept))

    def _view(self, *links: Link) -> Array:
        last = links[-1]
        is_idle = isinstance(last, Window) and last == Window.whole(last.source)
        return Array(self._storage, self._dtype, links[:-1] if is_idle else links)


def new_array(node: Node, dtype: DType) -> Array:
    return Array(Storage(node), dtype)


def as_scalar(x: Array) -> Any:
    """What NumPy would give for a result. With no axes, that is a scalar."""
    if x.shape:
        return x
    if current.get() is None:
        return x.dtype.type(x.item())
    result = x.astype(x.dtype)
    result._is_scalar = True
    return result


class Parameter(LikeNumpy):
    """A number that a step uses, and that may be changed between runs without compiling again."""

    def __init__(self, value: Any) -> None:
        if np.ndim(value) != 0:
            raise TypeError("Parameter: give one number; for more, pass a Selvage array to the step")
        self._dtype = checked_dtype(np.asarray(value).dtype)
        self._is_weak = type(value) in (int, float, complex)
        self._cell = _core.ParameterCell()
        self.value = value

    @property
    def dtype(self) -> DType:
        return self._dtype

    @property
    def value(self) -> Any:
        """Every rank must set the same."""
        require_outside_step("Parameter.value", "use the parameter itself, or the plan would keep this value")
        return self._value.item() if self._is_weak else self._value

    @value.setter
    def value(self, value: Any) -> None:
        require_outside_step("Setting a Parameter")
        given = np.asarray(value)
        if given.ndim != 0 or not np.can_cast(given.dtype, self._dtype, "same_kind"):
            raise TypeError(f"Parameter: it holds one {self._dtype}, so it cannot be set to {value!r}")
        self._value = self._dtype.type(value)
        self._cell.set(self._value.tobytes())

    def __bool__(self) -> bool:
        require_outside_step("An `if` on a Parameter", "use np.where")
        return bool(self._value)

    def __float__(self) -> float:
        require_outside_step("float() of a Parameter", "use NumPy's functions, and not those of math")
        return float(self._value)

    def __repr__(self) -> str:
        return f"sv.Parameter({self._value})"

    def _operand(self) -> Any:
        """Its number, or in a step an array that stands for it."""
        trace = current.get()
        if trace is None:
            return self.value
        node = trace.once(self._cell, partial(trace.program.parameter, self._dtype, self._cell))
        result = as_scalar(new_array(node, self._dtype))
        result._is_weak = self._is_weak
        return result
