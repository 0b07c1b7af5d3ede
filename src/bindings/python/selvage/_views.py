"""Views. Each is a chain of links from an array's storage, and each link can be read and written through."""

from __future__ import annotations

import itertools
import math
import operator
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

from ._tracing import SHORT_AXIS, Node, Shape, default_grid, perform

BasicItem: TypeAlias = int | slice | None


def _with_axes(node: Node, axes: int) -> Node:
    """The node with leading axes of one cell added or dropped."""
    while len(node.shape) < axes:
        node = perform("expand_dims", node, axis=0)
    while len(node.shape) > axes:
        node = perform("squeeze", node, axis=0)
    return node


def _transposed(node: Node, order: Sequence[int]) -> Node:
    return node if list(order) == sorted(order) else perform("transpose", node, numbers=tuple(order))


def stretched(node: Node, shape: Shape, old: Node | None = None) -> Node:
    """The node broadcast to a shape, on the grid of `old` if there is one."""
    if node.shape == shape:
        return node
    node = _with_axes(node, min(len(shape), len(node.shape)))
    return perform("broadcast", node, grid=old.grid if old else default_grid(shape, node.grid))


@dataclass(frozen=True)
class Window:
    """Any mix of slices, integers, new axes and transposes."""

    source: Shape
    ranges: tuple[range, ...]  # for each axis of the source
    axes: tuple[int | None, ...]  # for each axis of the view, the source's, or None for a new one

    @staticmethod
    def whole(shape: Shape) -> Window:
        return Window(shape, tuple(map(range, shape)), tuple(range(len(shape))))

    @property
    def shape(self) -> Shape:
        return tuple(1 if a is None else len(self.ranges[a]) for a in self.axes)

    @property
    def strides(self) -> Shape:
        """In cells, if the source is dense."""
        return tuple(
            0 if a is None else self.ranges[a].step * math.prod(self.source[a + 1 :]) for a in self.axes
        )

    def indexed(self, items: Sequence[BasicItem]) -> Window | None:
        """A window on the same source, or None if that would need an empty new axis."""
        ranges, axes = list(self.ranges), list[int | None]()
        old_axes = iter(self.axes)
        for item in items:
            a = None if item is None else next(old_axes)
            if a is not None and item is not None:
                ranges[a] = ranges[a][item if isinstance(item, slice) else slice(item, item + 1)]
            elif isinstance(item, slice) and not range(1)[item]:
                return None
            if not isinstance(item, int):
                axes.append(a)
        return Window(self.source, tuple(ranges), tuple(axes))

    def transposed(self, order: Sequence[int]) -> Window:
        return Window(self.source, self.ranges, tuple(self.axes[a] for a in order))

    def with_slab_axes(self) -> tuple[Window, tuple[int, ...]]:
        """The window that keeps one cell of each long axis that this one drops, and where those axes are."""
        slabs = [a for a in self._dropped() if not 1 < self.source[a] <= SHORT_AXIS]
        axes = list(self.axes)
        for slab in slabs:
            axes.insert(next((i for i, a in enumerate(axes) if a is not None and a > slab), len(axes)), slab)
        return Window(self.source, self.ranges, tuple(axes)), tuple(sorted(map(axes.index, slabs)))

    def covers_source(self) -> bool:
        return tuple(map(len, self.ranges)) == self.source

    def read(self, node: Node) -> Node:
        if not self.covers_source():
            node = perform("slice", node, ranges=self._ascending())
        node = self._flipped(node)
        for a in reversed(self._dropped()):
            node = perform("squeeze", node, axis=a)
        kept = [a for a in self.axes if a is not None]
        node = _transposed(node, [sorted(kept).index(a) for a in kept])
        for place in self._new():
            node = perform("expand_dims", node, axis=place)
        return node

    def write(self, old: Node, part: Node) -> Node:
        if part.shape:
            part = _with_axes(part, len(self.axes))
            for place in reversed(self._new()):
                part = perform("squeeze", part, axis=place)
            kept = [a for a in self.axes if a is not None]
            part = _transposed(part, [kept.index(a) for a in sorted(kept)])
            for a in self._dropped() if part.shape else ():
                part = perform("expand_dims", part, axis=a)
            part = self._flipped(part) if part.shape else part
        if self.covers_source():
            return stretched(part, self.source, old)
        return perform("update_slice", old, part, ranges=self._ascending())

    def _dropped(self) -> list[int]:
        return [a for a in range(len(self.source)) if a not in self.axes]

    def _new(self) -> list[int]:
        return [place for place, a in enumerate(self.axes) if a is None]

    def _ascending(self) -> tuple[tuple[int, int, int], ...]:
        return tuple(
            (min(r[0], r[-1]), max(r[0], r[-1]) + 1, abs(r.step) if len(r) > 1 else 1) if r else (0, 0, 1)
            for r in self.ranges
        )

    def _flipped(self, node: Node) -> Node:
        for a, cells in enumerate(self.ranges):
            if cells.step < 0 and node.shape[a] > 1:
                node = perform("flip", node, axis=a)
        return node


@dataclass(frozen=True)
class Reshaping:
    """The same cells in row-major order."""

    source: Shape
    shape: Shape

    def read(self, node: Node) -> Node:
        return perform("reshape", node, numbers=self.shape)

    def write(self, old: Node, part: Node) -> Node:
        if math.prod(part.shape) == 1:
            return stretched(_with_axes(part, 0), self.source, old)
        return perform("reshape", stretched(part, self.shape), numbers=self.source)


@dataclass(frozen=True)
class Stretching:
    """A broadcast, which can only be read."""

    shape: Shape

    def read(self, node: Node) -> Node:
        return stretched(node, self.shape)

    def write(self, old: Node, part: Node) -> Node:
        raise ValueError(
            "assignment destination is read-only, since it is a broadcast; assign to a copy of it"
        )


Link: TypeAlias = Window | Reshaping | Stretching


def reshapes_in_place(links: Sequence[Link], shape: Shape) -> bool:
    """Whether NumPy's reshape of this view would be a view too, and not a copy."""
    if not links or isinstance(links[-1], Reshaping):
        return True
    if isinstance(links[-1], Stretching):
        return False
    # Wherever the cells stop being evenly spaced, an axis of the new shape must end.
    axes = [(n, stride) for n, stride in zip(links[-1].shape, links[-1].strides, strict=True) if n != 1]
    ends = set(itertools.accumulate(shape, operator.mul))
    cells = itertools.accumulate((n for n, _ in axes), operator.mul)
    return all(
        outer == n * inner or count in ends
        for ((_, outer), (n, inner)), count in zip(itertools.pairwise(axes), cells, strict=False)
    )


def read_through(links: Sequence[Link], node: Node) -> Node:
    for link in links:
        node = link.read(node)
    return node


def write_through(links: Sequence[Link], old: Node, part: Node) -> Node:
    """`old`, with `part` in the cells of the view."""
    if len(links) > 1:
        part = write_through(links[1:], links[0].read(old), part)
    return links[0].write(old, part)
