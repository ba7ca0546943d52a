"""A large step, done by itself and only when due: as stacks of dense matrices, or as terms."""

from __future__ import annotations

import math
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypeAlias

import numpy as np

from bnedit.caching import cached_property
from bnedit.inference.circuit.costs import block_time, is_thin
from bnedit.inference.circuit.levels import Operation, TermLevel, Terms
from bnedit.inference.factors import Factor, aligned
from bnedit.model import Floats, Ints

STACK, ROWS, INNER, COLUMNS = range(4)
LEFT, RIGHT, RESULT = range(3)
_MATRIX_AXES = (STACK, ROWS, INNER), (STACK, INNER, COLUMNS), (STACK, ROWS, COLUMNS)
_THIN_AXES = (ROWS, INNER, STACK), (INNER, COLUMNS, STACK), (ROWS, COLUMNS, STACK)
_LEAST_RUN = 10
_SLICED_BELOW = 0.4
_SLICED_ABOVE_TIME = 60_000

Link: TypeAlias = "tuple[Block, int]"
"""The way into a block: by `LEFT` or `RIGHT`, or `RESULT` if neither gradient can be kept."""


@dataclass(frozen=True)
class Axis:
    """Variables merged into one axis, which keeps only the combinations of states in `live`."""

    variables: tuple[int, ...]
    shape: tuple[int, ...]
    live: Ints

    @cached_property
    def states(self) -> dict[int, Ints]:
        if not self.variables:
            return {}
        return dict(zip(self.variables, np.unravel_index(self.live, self.shape), strict=True))

    def agreeing(self, observed: Mapping[int, int]) -> Ints:
        fits = np.ones(len(self.live), dtype=bool)
        for variable in self.states.keys() & observed.keys():
            fits &= self.states[variable] == observed[variable]
        return np.flatnonzero(fits)


class BlockShape:
    """The four axes of a step, from masks of the live entries of its three tensors."""

    def __init__(self, left: Factor, right: Factor, result: Factor) -> None:
        def axis(mask: Factor, variables: list[int]) -> Axis:
            others = [variable for variable in mask.scope if variable not in variables]
            values = aligned(mask, variables + others)
            shape = values.shape[: len(variables)]
            live = np.flatnonzero(values.reshape(math.prod(shape), -1).any(axis=1))
            return Axis(tuple(variables), shape, live)

        self.axes = (
            axis(result, [v for v in result.scope if v in left.scope and v in right.scope]),
            axis(result, [v for v in result.scope if v not in right.scope]),
            axis(left, [v for v in left.scope if v not in result.scope]),
            axis(result, [v for v in result.scope if v not in left.scope]),
        )
        self.lengths = stack, rows, inner, columns = [len(axis.live) for axis in self.axes]
        self.time = block_time(stack, rows, inner, columns)
        self.thin = is_thin(stack, rows, inner, columns)
        self.layouts = _THIN_AXES if self.thin else _MATRIX_AXES

    def of(self, role: int) -> list[int]:
        return [self.lengths[axis] for axis in self.layouts[role]]

    def scope(self, role: int) -> tuple[int, ...]:
        return tuple(v for axis in self.layouts[role] for v in self.axes[axis].variables)

    def _merged(self, role: int) -> tuple[tuple[int, ...], list[int], tuple[Ints, ...]]:
        axes = [self.axes[axis] for axis in self.layouts[role]]
        return self.scope(role), [math.prod(a.shape) for a in axes], np.ix_(*(a.live for a in axes))

    def own_addresses(self, role: int, start: int, dead_cell: int) -> Factor:
        """The addresses of a tensor that is stored from `start` on, just as this step uses it."""
        scope, merged, live = self._merged(role)
        addresses = np.arange(start, start + math.prod(self.of(role))).reshape(self.of(role))
        if self.of(role) != merged:
            stored, addresses = addresses, np.full(merged, dead_cell)
            addresses[live] = stored
        shape = [size for axis in self.layouts[role] for size in self.axes[axis].shape]
        return Factor(scope, addresses.reshape(shape))

    def gather_addresses(self, role: int, addresses: Factor) -> Ints:
        """The addresses of a tensor that is stored some other way, as this step uses them."""
        scope, merged, live = self._merged(role)
        table = aligned(addresses, scope).reshape(merged)
        return np.ascontiguousarray(table if self.of(role) == merged else table[live])


@dataclass(frozen=True)
class Port:
    """A tensor's `region` of the buffers, and its `addresses` unless it lies there in order."""

    region: slice
    addresses: Ints | None
    needs_gradient: bool


class Block:
    """It runs upward only when `stale`, and downward only for the gradients that can have moved."""

    above: Link | None = None
    stale = True
    time: float
    load: Sequence[Operation] = ()
    _up: list[Operation]
    _before_down: Sequence[Operation] = ()
    _down: dict[int, list[Operation]]

    def up(self) -> None:
        if self.stale:
            for operation in self._up:
                operation()
            self.stale = False

    def down(self, steady: Container[Link]) -> None:
        for operation in self._before_down:
            operation()
        for role, operations in self._down.items():
            if (self, role) not in steady:
                for operation in operations:
                    operation()


class TermBlock(Block):
    """A tensor in the region `left` times a large, sparse table."""

    def __init__(
        self, terms: Terms, left: slice, result: slice, values: Floats, gradients: Floats
    ) -> None:
        if has_long_runs := len(terms.left) > _LEAST_RUN * (left.stop - left.start):
            order = terms.left.argsort(kind="stable")
            terms = Terms(terms.left[order], terms.right[order], terms.result[order], True)
        level = TermLevel.of([terms], values, gradients)
        self.time, self.load = level.time, level.load
        self._up = [partial(values[result].fill, 0), *level.up]
        self._down = {LEFT: [partial(gradients[left].fill, 0), *level.down]}
        if has_long_runs:
            starts = np.flatnonzero(np.diff(terms.left, prepend=-1))
            sums = np.empty(len(starts))
            self._down[LEFT] = [
                *level.down[:-1],
                partial(np.add.reduceat, level.products, starts, out=sums),
                partial(gradients.__setitem__, terms.left[starts], sums),
            ]


class MatrixBlock(Block):
    """It leaves out the entries that findings rule out."""

    def __init__(
        self, shape: BlockShape, ports: Sequence[Port], values: Floats, gradients: Floats
    ) -> None:
        self.shape, self.ports, self._values, self._gradients = shape, ports, values, gradients
        self.time = shape.time
        sliceable = shape.time > _SLICED_ABOVE_TIME
        self.variables = [v for axis in shape.axes for v in axis.variables] if sliceable else []
        self._kept: list[Ints] | None = None
        self._runs = _runs(ports[RESULT])
        self._bind()

    def observe(self, observed: Mapping[int, int]) -> bool:
        """Whether the block now works on other entries."""
        kept = [axis.agreeing(observed) for axis in self.shape.axes]
        worth_slicing = math.prod(map(len, kept)) < _SLICED_BELOW * math.prod(self.shape.lengths)
        if not worth_slicing and self._kept is None:
            return False
        self._kept = kept if worth_slicing else None
        if worth_slicing:
            self._values[self.ports[RESULT].region] = 0
            for port in self.ports[:RESULT]:
                self._gradients[port.region] = 0
        self._bind()
        return True

    def _views(self, role: int) -> tuple[Floats, Floats, Operation | None, Operation | None]:
        """A tensor and its gradient as the step uses them; if copies, the calls up and down."""
        port, whole = self.ports[role], self.shape.of(role)
        kept = [self._kept[axis] for axis in self.shape.layouts[role]] if self._kept else []
        shape = [*map(len, kept)] or whole
        values, gradients, places = self._values, self._gradients, port.addresses
        runs = self._runs if role == RESULT and shape == whole else None
        if places is None or runs:
            values, gradients = values[port.region], gradients[port.region]
        if runs:
            places = runs[0]
            values, gradients = values.reshape(len(places), -1), gradients.reshape(len(places), -1)
        elif shape != whole:
            rows = (kept[0][:, None] * whole[1] + kept[1]).ravel()
            if places is None and shape[2] == whole[2]:
                places = rows
                values, gradients = values.reshape(-1, whole[2]), gradients.reshape(-1, whole[2])
            else:
                cells = rows[:, None] * whole[2] + kept[2]
                places = cells if places is None else places.take(cells)
        if places is None:
            return values.reshape(shape), gradients.reshape(shape), None, None
        places = places.ravel()
        copy = np.empty((len(places), *values.shape[1:]))
        if role != RESULT:
            own = np.empty_like(copy)
            up: Operation = partial(values.take, places, 0, copy, "wrap")
            down: Operation = partial(gradients.__setitem__, places, own)
            return copy.reshape(shape), own.reshape(shape), up, down
        up = partial(values.__setitem__, places, copy)
        if runs:
            up = partial(copy.take, runs[1], 0, values, "wrap")
        down = partial(gradients.take, places, 0, copy, "wrap")
        return copy.reshape(shape), copy.reshape(shape), up, down

    def _bind(self) -> None:
        """Prepare the calls of both passes."""
        tensors, gradients, ups, downs = zip(*map(self._views, range(3)), strict=True)
        if self.shape.thin:
            tensors, gradients = (
                tuple([a.transpose(2, 0, 1) for a in both]) for both in (tensors, gradients)
            )
        (left, right, result), gradient = tensors, gradients[RESULT]
        self._up = [*filter(None, [*ups[:RESULT], self._product(left, right, result), ups[RESULT]])]
        wanted = [(gradient, right.mT, gradients[LEFT]), (left.mT, gradient, gradients[RIGHT])]
        self._before_down = [*filter(None, [downs[RESULT]])]
        self._down = {
            role: [*filter(None, [self._product(*wanted[role]), downs[role]])]
            for role in (LEFT, RIGHT)
            if self.ports[role].needs_gradient
        }
        self._operands = left, right, gradient

    def _product(self, left: Floats, right: Floats, out: Floats) -> Operation:
        if self.shape.thin:
            return partial(np.einsum, "smk,skn->smn", left, right, out=out)
        return partial(np.multiply if left.shape[2] == 1 else np.matmul, left, right, out)

    def check_range(self) -> None:
        """Underflow if the block's products did: `einsum` does not report that itself."""
        left, right, gradient = self._operands
        try:
            for operand in self._operands if self.shape.thin else ():
                np.square(operand)
        except FloatingPointError:
            for pair in (left, right), (gradient, right.mT), (left.mT, gradient):
                np.matmul(*pair)


def _runs(port: Port) -> tuple[Ints, Ints] | None:
    """If the addresses only shuffle equal runs of the region: where each goes, and the way back."""
    start, stop = port.region.start, port.region.stop
    if port.addresses is None or port.addresses.size != stop - start:
        return None
    if (places := port.addresses.ravel() - start).min() < 0:
        return None
    breaks = np.flatnonzero(np.diff(places) != 1) + 1
    length = np.gcd.reduce(breaks, initial=len(places))
    there = places[::length] // length
    back = np.empty_like(there)
    back[there] = np.arange(len(there))
    return there, back
