"""Recording a step, and running its plan."""

from __future__ import annotations

import operator
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from . import _core
from ._array import Array, as_scalar, new_array
from ._movements import require_array
from ._operands import assign, dtype_of, nodes_of, operand, promoted, require_fit, shape_of
from ._scratch import recording_scratch
from ._tracing import Trace, current, require_inside_step, require_outside_step
from ._views import stretched

Progress: TypeAlias = bool | Callable[[int, int], object]

# A long run comes back to Python this often, which is when Ctrl-C is seen.
_PART_MICROSECONDS = 200_000
_ALONE, _FIRST_OF_SEVERAL, _NEXT_OF_SEVERAL = range(3)  # whether a part shares hoisted work with others


class Traffic(NamedTuple):
    """What one rank sends."""

    exchanges: int
    messages: int
    bytes: int


def traffic(comm: Any = None) -> Traffic:
    """What this rank has sent so far for the grids on `comm`. Not collective."""
    return Traffic(*_core.sent(comm))


class _ProgressLine:
    """The steps done and the time left, on standard error."""

    def __init__(self) -> None:
        self.start = time.monotonic()
        self.shown = -np.inf
        self.is_terminal = sys.stderr.isatty() or "ipykernel" in sys.modules

    def show(self, done: int, total: int, is_last: bool) -> None:
        now = time.monotonic()
        if not is_last and now - self.shown < (0.1 if self.is_terminal else 5):
            return
        self.shown, seconds = now, now - self.start
        left = "" if is_last else f", at most {seconds * (total - done) / done:.0f} s left"
        text = f"step {done} of {total}, {seconds:.1f} s{left}"
        end = "\r" if self.is_terminal and not is_last else "\n"
        print(text.ljust(70 * self.is_terminal), end=end, file=sys.stderr, flush=True)


class Plan:
    """A compiled step. It keeps its arrays alive."""

    def __init__(self, plan: _core.Plan, trace: Trace) -> None:
        self._plan = plan
        self._written = set(trace.written)
        self._room = min((series.shape[0] for series in trace.series), default=None)
        self._part = plan.steps_per_exchange  # the steps between two returns to Python

    @property
    def steps(self) -> int:
        """The steps run so far, which is what `sv.step()` gives in the next. Set it after a restart."""
        return self._plan.steps

    @steps.setter
    def steps(self, steps: int) -> None:
        self._plan.steps = steps

    def run(self, steps: int = 1, *, progress: Progress = False) -> None:
        """Collective. Runs that many steps. It reads the arrays afresh, so they may be changed between runs.

        With `progress=True`, rank 0 shows how far it is. A function is called on every rank instead, a few
        times a second, with the steps done and the steps in all.
        """
        require_outside_step("plan.run", "call the step's function itself")
        count = operator.index(steps)
        if count <= self._part and not progress:
            self._plan.run(count, _ALONE)
        else:
            self._require_room("plan.run", count)
            self._run_in_parts(count, count, lambda: False, progress)

    def run_until(
        self, done: Array, *, every: int = 1, at_most: int = 1_000_000, progress: Progress = False
    ) -> int:
        """Collective. Runs `every` steps at a time until `done` is true, and returns how many it ran.

        `done` is an array of one bool with no axes, which the step returns or assigns.
        """
        require_array("plan.run_until", done)._own_cells("plan.run_until")
        if done.shape or done.dtype != bool or done._storage not in self._written:
            raise ValueError(
                "plan.run_until: `done` must be an array that the step writes, made by sv.asarray(False)"
            )
        if operator.index(every) < 1:
            raise ValueError(f"plan.run_until: every is {every}; give 1 or more")
        return self._run_in_parts(operator.index(at_most), every, done.item, progress)

    def explain(self) -> str:
        """What the planner made of the step: its rules, exchanges and kernels."""
        return self._plan.explain()

    def source(self) -> str:
        """The text of the generated kernels."""
        return self._plan.source()

    def graphviz(self) -> str:
        """The planned program, in Graphviz's DOT language."""
        return self._plan.graphviz()

    def traffic(self, steps: int = 1) -> Traffic:
        """What this rank sends in that many steps, if they run as one part. Not collective."""
        return Traffic(*self._plan.traffic(steps))

    def __repr__(self) -> str:
        return f"<sv.Plan with {self._plan.steps_per_exchange} steps per exchange, after {self.steps} steps>"

    def _require_room(self, call: str, count: int) -> None:
        """The library checks each part as it comes, but a run must not fail half way."""
        if self._room is not None and self.steps + count > self._room:
            raise ValueError(
                f"{call}: it would record the steps up to {self.steps + count}, but a series has room for "
                f"{self._room}; run fewer steps, or give a longer series"
            )

    def _run_in_parts(self, total: int, every: int, is_done: Callable[[], bool], progress: Progress) -> int:
        if total < 0:
            raise ValueError(f"the number of steps is {total}; give 0 or more")
        line = _ProgressLine() if progress is True and self._plan.rank == 0 else None
        done, is_last = 0, total == 0
        while not is_last:
            count = min(self._part, total - done, every - done % every)
            started = time.perf_counter()
            # A caller's function may have changed the inputs, so after it the hoisted work is done again.
            self._plan.run(count, _FIRST_OF_SEVERAL if done == 0 or callable(progress) else _NEXT_OF_SEVERAL)
            if count == self._part:
                self._pace(total - done, time.perf_counter() - started)
            done += count
            is_last = done == total or (done % every == 0 and is_done())
            if callable(progress):
                progress(done, total)
            elif line:
                line.show(done, total, is_last)
        return done

    def _pace(self, left: int, seconds: float) -> None:
        """Sizes the next part in whole blocks of steps, and alike on all ranks."""
        microseconds = max(self._plan.slowest(f"{left} more steps", int(1e6 * seconds)), 1)
        block = self._plan.steps_per_exchange
        wanted = min(self._part * _PART_MICROSECONDS // microseconds, 64 * self._part)
        self._part = max(wanted // block, 1) * block


def _leaves(tree: Any) -> Iterator[Any]:
    """What nested tuples, lists and dictionaries hold."""
    if isinstance(tree, tuple | list | dict):
        for branch in tree.values() if isinstance(tree, dict) else tree:
            yield from _leaves(branch)
    else:
        yield tree


def _read_only(argument: Any) -> Any:
    """A change to a NumPy array would happen once, while recording, and in no step."""
    if not isinstance(argument, np.ndarray):
        return argument
    view = argument.view()
    view.flags.writeable = False
    return view


def _next_state(place: int, target: Any, result: Any) -> Any:
    """A copy of one result, once it is known to suit its argument."""
    if not isinstance(target, Array):
        raise TypeError(
            f"sv.compile: result {place} of the step is the next state of argument {place}, which is a "
            f"{type(target).__name__}; make that a Selvage array with sv.asarray"
        )
    value = operand(result)
    dtype = dtype_of(value) if shape_of(value) else promoted([target, value])
    if shape_of(value) != target.shape:
        raise ValueError(
            f"sv.compile: result {place} of the step has the shape {shape_of(value)}, but argument {place} "
            f"has {target.shape}; return the next state of the arguments, in their order"
        )
    if dtype != target.dtype:
        raise TypeError(
            f"sv.compile: result {place} of the step holds {dtype}, but argument {place} holds "
            f"{target.dtype}; convert one of them with astype"
        )
    return value.astype(dtype) if isinstance(value, Array) else value


def _take_results(arguments: list[Any], results: list[Any]) -> None:
    if len(results) > len(arguments):
        raise ValueError(
            f"sv.compile: the step returns {len(results)} results, but has {len(arguments)} arguments; "
            "give it an array for each result"
        )
    pairs = enumerate(zip(arguments, results, strict=False))
    states = [(old, _next_state(place, old, new)) for place, (old, new) in pairs if new is not old]
    for target, value in states:
        assign(target, value)


def compile(
    step: Callable[..., Any],
    *arguments: Any,
    optimize: bool = True,
    reassociate: bool = False,
    disable: Sequence[str] = (),
    steps_per_exchange: int = 0,
    kernels: Literal["automatic", "generated", "interpreted"] = "automatic",
) -> Plan:
    """Collective. Calls `step(*arguments)` once, to record its NumPy calls, and plans them. No cell changes.

    What the step returns is the next state of its leading arguments. Its changes in place to Selvage arrays
    count too. NumPy arrays and Python numbers are constants.
    """
    require_outside_step("sv.compile", "call the inner step's function itself")
    given = [_read_only(argument) for argument in arguments]
    leaves = list(_leaves(given))
    trace = Trace(next((x._storage.read().grid for x in leaves if isinstance(x, Array)), None))
    token = current.set(trace)
    try:
        with recording_scratch(trace, leaves):
            results = step(*given)
        if results is not None:
            _take_results(leaves, list(_leaves(results)))
    finally:
        current.reset(token)
    if not trace.written and not trace.series:
        raise ValueError(
            "sv.compile: the step changes no Selvage array; give it arrays from sv.asarray, and have it "
            "return their next state or change them in place"
        )
    for storage, value in trace.written.items():
        assert isinstance(storage.node, _core.Cells)
        trace.program.output(storage.node, value)
    rules = [disable] if isinstance(disable, str) else list(disable)
    return Plan(trace.program.compile(optimize, reassociate, rules, steps_per_exchange, kernels), trace)


def step() -> Any:
    """Within a step, the number of steps run before it. It acts as a Python integer does."""
    trace = require_inside_step("sv.step")
    result = as_scalar(new_array(trace.once("step", trace.program.step), np.dtype("i8")))
    result._is_weak = True
    return result


def record(series: Array, value: Any) -> None:
    """Within a step, `series[sv.step()] = value`. A run that would pass the series' end does not start."""
    trace = require_inside_step("sv.record")
    cells = require_array("sv.record", series)._storage.node
    if series._links or not series.shape or not isinstance(cells, _core.Cells):
        raise ValueError(
            "sv.record: the series must be a whole array with an axis for the steps, made before them"
        )
    given = operand(value)
    require_fit(shape_of(given), series.shape[1:])
    row = stretched(nodes_of([given], [series.dtype])[0], series.shape[1:])
    assert isinstance(row, _core.Value)
    trace.program.record(cells, row)
    trace.series.append(series._storage)
