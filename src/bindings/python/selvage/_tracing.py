"""Where an array's cells are: in memory, or, while a step is being recorded, in a value of its program."""

from __future__ import annotations

import hashlib
import math
import weakref
from collections.abc import Callable, Hashable, Sequence
from contextvars import ContextVar
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _core

Node: TypeAlias = _core.Cells | _core.Value
Shape: TypeAlias = tuple[int, ...]
DType: TypeAlias = "np.dtype[Any]"

MAX_AXES = 6
SHORT_AXIS = 32  # the longest axis whose cells the planner treats as components
_SMALL_CONSTANT = 4096  # the most cells of a constant that every rank holds whole


class Trace:
    """One step, while it is being recorded."""

    def __init__(self, comm: _core.Grid | None) -> None:
        self.program = _core.Program()
        self.comm = comm
        self.written: dict[Storage, _core.Value] = {}
        self.series: list[Storage] = []
        self._known: dict[Hashable, Any] = {}

    def once(self, key: Hashable, make: Callable[[], Any]) -> Any:
        """What `make` gave the first time for this key. Equal expressions so become one object."""
        if key not in self._known:
            self._known[key] = make()
        return self._known[key]


current: ContextVar[Trace | None] = ContextVar("selvage_trace", default=None)


def require_outside_step(call: str, way_out: str = "call it between runs") -> None:
    if current.get() is not None:
        raise TypeError(f"{call} cannot be recorded by sv.compile; {way_out}")


def require_inside_step(call: str) -> Trace:
    trace = current.get()
    if trace is None:
        raise RuntimeError(f"{call} has a meaning only in a step that sv.compile is recording")
    return trace


class Storage:
    """The cells that an array shares with its views."""

    _taken: weakref.WeakSet[_core.Cells] = weakref.WeakSet()

    def __init__(self, node: Node) -> None:
        self.trace = current.get()
        if isinstance(node, _core.Cells):
            # An operation with nothing to do gives its operand back, but a new array needs cells of its own.
            node = _core.perform("copy", [node])[0] if node in self._taken else node
            self._taken.add(node)
        self._node = node
        self.shape = node.shape
        self.is_recorded = isinstance(node, _core.Value)

    @property
    def node(self) -> Node:
        """The memory, or the latest value of an array that a step has made."""
        if self.is_recorded and self.trace is not current.get():
            raise RuntimeError(
                "this array was made in a step that sv.compile recorded, and has no cells; "
                "return it from the step, or assign it to an array that was made outside"
            )
        return self._node

    def read(self) -> Node:
        trace, node = current.get(), self.node
        if isinstance(node, _core.Cells) and trace is not None:
            if trace.comm is None:
                trace.comm = node.grid
            if self in trace.written:
                return trace.written[self]
            value: Node = trace.once(node, partial(trace.program.input, node))
            return value
        return node

    def write(self, node: Node) -> None:
        trace = current.get()
        if isinstance(self.node, _core.Value):
            self._node = node
        elif isinstance(node, _core.Cells):
            node.copy_to(self.node)
        else:
            assert trace is not None
            trace.written[self] = node


def perform(kind: str, *operands: Node, **arguments: Any) -> Node:
    """Runs one of the library's operations on cells, or records it on values."""
    trace = current.get()

    def result() -> Any:
        return _core.perform(kind, operands, **arguments)[0]

    is_plain = not {"grid", "boundaries"} & arguments.keys()
    node: Node = trace.once((kind, operands, *arguments.items()), result) if trace and is_plain else result()
    return node


def default_grid(shape: Shape, comm: Any) -> _core.Grid:
    """The grid for an array that was given none.

    Arrays that meet in a step should be cut alike. So the cuts depend only on the rough size of each axis,
    which staggered fields share, and an axis of components is left whole.
    """
    if len(shape) < 2:
        return _core.Grid(shape, comm=comm)
    is_short = [n <= SHORT_AXIS and 4 * n < max(shape) for n in shape]
    rough = [n if n < 2 else 2 ** round(math.log2(n)) for n in shape]
    ranks = _core.Grid(rough, comm=comm, ranks=[int(short) for short in is_short]).ranks
    return _core.Grid(shape, comm=comm, ranks=ranks)


def scattered(values: NDArray[Any], grid: _core.Grid) -> _core.Cells:
    cells = _core.Cells(grid, values.dtype)
    cells.scatter(np.ascontiguousarray(values))
    return cells


def constant(values: NDArray[Any], others: Sequence[Node], grid: _core.Grid | None = None) -> Node:
    """NumPy's `values` as they are now. They lie on `grid`, or else like the `others` that they meet."""
    trace = current.get()
    if values.ndim == 0 and (trace or grid is None):
        cell = values.tobytes()
        if trace is None:
            assert isinstance(others[0], _core.Cells)
            return others[0].scalar(values.dtype, cell)
        node: Node = trace.once((values.dtype, cell), partial(trace.program.scalar, values.dtype, cell))
        return node

    def home() -> _core.Grid:
        twin = next((other.grid for other in others if other.shape == values.shape), None)
        return grid or twin or default_grid(values.shape, trace.comm if trace else others[0].grid)

    if trace is None:
        return scattered(values, home())

    def recorded(program: _core.Program) -> _core.Value:
        if values.size <= _SMALL_CONSTANT:
            return program.constant(home(), values.dtype, values.tobytes())
        return program.input(scattered(values, home()))

    digest = hashlib.sha256(np.ascontiguousarray(values).data).digest()
    node = trace.once((values.dtype, values.shape, digest), partial(recorded, trace.program))
    return node
