"""Compiles a dtree to an arithmetic circuit, without the entries that zeros make dead.

This is zero compression: Jensen and Andersen (1990), "Approximations in Bayesian belief universes
for knowledge-based systems".
"""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from bnedit.inference.circuit.blocks import (
    RESULT,
    Block,
    BlockShape,
    Link,
    MatrixBlock,
    Port,
    TermBlock,
)
from bnedit.inference.circuit.costs import LEAST_BLOCK_TIME, LEVEL_TIME, TERM_TIME, step_time
from bnedit.inference.circuit.evaluation import ArithmeticCircuit, Slot
from bnedit.inference.circuit.levels import TermLevel, Terms
from bnedit.inference.dtree import Dtree, Scope
from bnedit.inference.factor_graph import FactorGraph
from bnedit.inference.factors import BOOLEAN, SUM_PRODUCT, Array, Factor, aligned, contract
from bnedit.inference.planning import candidate_dtrees
from bnedit.inference.propagation import FactorProduct
from bnedit.inference.rotations import RotationSearch
from bnedit.model import Bools, Progress, TooLarge

_USES = 8
"""Planning may take about as long as this many passes."""
_MOST_CELLS = 30_000_000
_MOST_BYTES = 500_000_000
_MOST_BYTES_WITH_TABLE_GRADIENTS = 200_000_000
_LEAST_INTERLEAVED_TERMS, _STREAMS = 500, 5
_LEAST_BLOCK_TERMS = 2000
_BYTES_A_CELL, _BYTES_A_TERM = 32, 56


def circuit_leaves(graph: FactorGraph) -> tuple[list[Scope], dict[int, int]]:
    """The scopes of each node's evidence indicators, then of each table; and their sizes."""
    sizes = {variable: size for variable, size in enumerate(graph.sizes) if size > 1}
    scopes = [*((node,) for node in range(len(graph.names))), *graph.families]
    if len(sizes) < len(graph.sizes):
        scopes = [tuple(filter(sizes.__contains__, scope)) for scope in scopes]
    return list(map(frozenset, scopes)), sizes


def circuit_dtree(graph: FactorGraph, progress: Progress) -> Dtree:
    """A fast dtree over the `circuit_leaves`. Raises `TooLarge`."""
    leaves, sizes = circuit_leaves(graph)
    trees = candidate_dtrees(leaves, sizes, frozenset(), _USES, progress)
    if searches := [RotationSearch(tree, step_time, LEVEL_TIME) for tree in trees]:
        tree = min(searches, key=lambda search: search.descend(progress)).annealed(_USES, progress)
        if tree.cells <= _MOST_CELLS:
            return tree
    raise TooLarge("The network is too wide for a circuit.")


def compile_circuit(
    graph: FactorGraph, tree: Dtree, supports: Sequence[Bools] | None, progress: Progress
) -> ArithmeticCircuit:
    """A circuit for any tables that are 0 outside `supports`. Raises `TooLarge`.

    With None it drops nothing, and also finds the derivative by every entry of every table.
    """
    return _Compiler(graph, tree, supports, progress).circuit()


class _Compiler:
    def __init__(
        self, graph: FactorGraph, tree: Dtree, supports: Sequence[Bools] | None, progress: Progress
    ) -> None:
        self.graph, self.tree, self.progress = graph, tree, progress
        self.table_gradients = supports is None
        self.supports = supports or [
            np.ones([graph.sizes[member] for member in family], bool) for family in graph.families
        ]
        self.nodes, self.first = len(graph.names), tree.leaf_count
        self.live = self._live_entries()
        self.children: dict[int, tuple[int, int]] = {}
        self.parent: dict[int, int] = {}
        self.shapes: dict[int, BlockShape] = {}
        self.in_blocks: set[int] = set()
        self.bytes = 0.0
        for step, pair in enumerate(tree.steps, self.first):
            self.children[step] = pair[::-1] if self._is_constant(pair[0]) else pair
            self.parent.update(dict.fromkeys(pair, step))
        for step in reversed(self.children):
            progress(0)
            self._choose_method(step)
        if self.bytes > (_MOST_BYTES_WITH_TABLE_GRADIENTS if self.table_gradients else _MOST_BYTES):
            raise TooLarge("The circuit would take too much memory.")
        self.dead_cell = graph.starts[-1]
        """The cell that dead entries share. Its value is never used; its gradient is 0."""
        self.regions: dict[int, slice] = {}
        self.addresses: dict[int, Factor] = {}

    def _is_constant(self, tensor: int) -> bool:
        return self.nodes <= tensor < self.first and not self.table_gradients

    def _live_entries(self) -> dict[int, Factor]:
        """For each tensor, the entries that can be above 0 and can then affect the total."""
        graph, sizes = self.graph, self.graph.sizes
        scopes = [*((node,) for node in range(self.nodes)), *graph.families]
        arrays = [*(np.ones(size) for size in sizes[: self.nodes]), *self.supports]
        leaves = [
            Factor(tuple([v for v in scope if sizes[v] > 1]), array.squeeze())
            for scope, array in zip(scopes, arrays, strict=True)
        ]
        product = FactorProduct(leaves, self.tree, self.progress)
        tensors = product.up(BOOLEAN)
        live = {len(tensors) - 1: Factor((), np.array(True))}

        def visit(tensor: int, value: Factor, gradient: Factor) -> None:
            both = np.logical_and(value.values, aligned(gradient, value.scope), order="C")
            live[tensor] = Factor(value.scope, np.asarray(both))

        product.down(BOOLEAN, tensors, np.ones((), np.float32), range(self.first), visit)
        return live

    def _choose_method(self, step: int) -> None:
        left, right = (self.live[child] for child in self.children[step])
        result = self.live[step]
        terms = self.tree.size({*left.scope, *right.scope})
        if TERM_TIME * terms > LEAST_BLOCK_TIME:
            numbers = [Factor(scope, mask.astype(np.float32)) for scope, mask in (left, right)]
            pairs = aligned(
                contract(numbers[0], numbers[1], result.scope, SUM_PRODUCT), result.scope
            )
            terms = int((pairs * result.values).sum())
        if TERM_TIME * terms > LEAST_BLOCK_TIME:
            shape, pair = self._shape(step)
            if shape.time < TERM_TIME * terms:
                self.shapes[step], self.children[step] = shape, pair
                self.in_blocks.add(step)
                self.bytes += _BYTES_A_CELL * max(math.prod(shape.of(role)) for role in range(3))
                return
        self.bytes += _BYTES_A_TERM * terms
        tensor, table = self.children[step]
        if terms > _LEAST_BLOCK_TERMS and tensor >= self.first and self._is_constant(table):
            self.in_blocks.add(step)

    def _shape(self, step: int) -> tuple[BlockShape, tuple[int, int]]:
        """The axes and sides that best follow the result's reader, so that it gets long runs."""
        (left, right), result = self.children[step], self.live[step]
        if result.scope and (owner := self._storage_owner(step)):
            scope = self.shapes[owner[0]].scope(owner[1])
            result = Factor(scope, aligned(result, scope))
            if scope[-1] not in self.live[right].scope:
                left, right = right, left
        return BlockShape(self.live[left], self.live[right], result), (left, right)

    def _storage_owner(self, tensor: int) -> tuple[int, int] | None:
        """The block, and the role in it, that decides how the tensor is stored."""
        if tensor < self.nodes:
            return None
        if (reader := self.parent.get(tensor, -1)) in self.shapes:
            return reader, self.children[reader].index(tensor)
        return (tensor, RESULT) if tensor in self.shapes else None

    def _lay_out(self) -> tuple[int, slice, int]:
        """Give each tensor its region, so that the sums that levels add into lie together.

        Returns the buffers' length, the values that levels sum, and the end of such gradients.
        """

        def part(tensor: int) -> int:
            summed_value = tensor >= self.first and tensor not in self.in_blocks
            summed_gradient = (
                not self._is_constant(tensor) and self.parent.get(tensor) not in self.in_blocks
            )
            return (1 if summed_value else 0) if summed_gradient else (2 if summed_value else 3)

        for node in range(self.nodes):
            self.regions[node] = slice(self.graph.starts[node], self.graph.starts[node + 1])
        end = self.dead_cell + 1
        ends = [end] * 4
        for tensor in sorted(range(self.nodes, len(self.tree.scopes)), key=part):
            if owner := self._storage_owner(tensor):
                size = math.prod(self.shapes[owner[0]].of(owner[1]))
            else:
                size = int(np.count_nonzero(self.live[tensor].values))
            self.regions[tensor] = slice(end, end := end + size)
            ends[part(tensor) :] = [end] * (4 - part(tensor))
        return end, slice(ends[0], ends[2]), ends[1]

    def _address(self, tensor: int) -> Factor:
        if tensor not in self.addresses:
            region, (scope, live) = self.regions[tensor], self.live[tensor]
            if owner := self._storage_owner(tensor):
                found = self.shapes[owner[0]].own_addresses(owner[1], region.start, self.dead_cell)
            elif region.stop - region.start == live.size:
                found = Factor(scope, np.arange(region.start, region.stop).reshape(live.shape))
            else:
                found = Factor(scope, np.full(live.shape, self.dead_cell))
                found.values[live] = np.arange(region.start, region.stop)
            self.addresses[tensor] = found
        return self.addresses[tensor]

    def _terms(self, step: int) -> Terms:
        tensors = (*self.children[step], step)
        left, right, result = (self.live[tensor].scope for tensor in tensors)
        # Summed variables go first, so that neighbouring terms add into different cells.
        scope = list(dict.fromkeys([*(v for v in left + right if v not in result), *result]))

        def spread(factor: Factor) -> Array:
            own = [variable for variable in scope if variable in factor.scope]
            return aligned(factor, own)[(*[_ALL if v in own else None for v in scope], ...)]

        masks = [spread(self.live[tensor]) for tensor in tensors]
        live = np.logical_and(masks[0] & masks[1], masks[2], order="C")
        columns = [np.broadcast_to(spread(self._address(t)), live.shape)[live] for t in tensors]
        if (count := len(columns[0])) > _LEAST_INTERLEAVED_TERMS:
            # The same for the gradients: an addition waits for the last one to its cell.
            order = np.arange(count + -count % _STREAMS).reshape(_STREAMS, -1).T.ravel()
            columns = [column.take(order[order < count]) for column in columns]
        return Terms(columns[0], columns[1], columns[2], self._is_constant(tensors[1]))

    def _ports(self, step: int, needs_gradient: list[bool]) -> list[Port]:
        shape, ports = self.shapes[step], []
        for role, tensor in enumerate((*self.children[step], step)):
            is_owner = self._storage_owner(tensor) == (step, role)
            addresses = None if is_owner else shape.gather_addresses(role, self._address(tensor))
            ports.append(Port(self.regions[tensor], addresses, needs_gradient[tensor]))
        return ports

    def circuit(self) -> ArithmeticCircuit:
        length, summed_values, summed_gradients = self._lay_out()
        values, gradients = np.zeros(length), np.zeros(length)
        needs_gradient = self.tree.above(range(self.first if self.table_gradients else self.nodes))
        heights = [0] * self.first
        terms: dict[int, list[Terms]] = {}
        blocks: dict[int, Block] = {}
        for step, (left, right) in self.children.items():
            self.progress(0)
            heights.append(1 + max(heights[left], heights[right]))
            if step in self.shapes:
                ports = self._ports(step, needs_gradient)
                blocks[step] = MatrixBlock(self.shapes[step], ports, values, gradients)
            elif step in self.in_blocks:
                regions = self.regions[left], self.regions[step]
                blocks[step] = TermBlock(self._terms(step), *regions, values, gradients)
            else:
                terms.setdefault(heights[step], []).append(self._terms(step))
            for child in left, right:
                if not self.nodes <= child < self.first:
                    self.addresses.pop(child, None)

        root = len(heights) - 1
        nearest: dict[int, Link | None] = {root: None}
        for step, pair in reversed(self.children.items()):
            for role, child in enumerate(pair):
                # The indicators' gradients are cleared for every pass.
                way = RESULT if child < self.nodes else role
                nearest[child] = (blocks[step], way) if step in blocks else nearest[step]
        stages: list[list[TermLevel | Block]] = [[] for _ in range(heights[root] + 1)]
        for height in list(terms):
            stages[height].append(TermLevel.of(terms.pop(height), values, gradients))
        for step, block in blocks.items():
            block.above = nearest[step]
            stages[heights[step]].append(block)
        weights = [Slot(self.regions[node], None, nearest[node]) for node in range(self.nodes)]
        tables = []
        for leaf, support in enumerate(self.supports, self.nodes):
            addresses = aligned(self._address(leaf), self.live[leaf].scope).ravel()
            tables.append(Slot(addresses, None if support.all() else ~support, nearest[leaf]))
        parts = [part for stage in stages for part in stage]
        sums = values[summed_values], gradients[:summed_gradients]
        return ArithmeticCircuit(
            values, gradients, sums, self.regions[root].start, weights, tables, parts
        )


_ALL = slice(None)
