"""Compiles a dtree to a circuit as it stands, in about the time of one variable elimination.

Nothing is searched for or dropped, so every tensor is a plain strided array and the terms of all
small steps can be listed in a few array operations. It also gives every table's gradient.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import partial
from itertools import pairwise

import numpy as np

from bnedit.inference.circuit.evaluation import ArithmeticCircuit, Slot
from bnedit.inference.circuit.levels import Operation, Stage, TermLevel
from bnedit.inference.dtree import Dtree
from bnedit.inference.factor_graph import FactorGraph
from bnedit.inference.factors import SUM_PRODUCT, Factor, aligned, contract
from bnedit.model import Floats, Ints

_NO_AXIS = [1, 0, 0, 0]
_MOST_LISTED_TERMS = 1000
_CONTRACTION_TIME, _PRODUCT_TIME = 40_000, 4
"""Rough nanoseconds for a large step's pass up and down, and for each of its products."""


def direct_circuit(graph: FactorGraph, tree: Dtree) -> ArithmeticCircuit:
    """The leaves of `tree` are the `circuit_leaves`."""
    nodes, first = len(graph.names), tree.leaf_count
    scopes = [
        *((node,) for node in range(nodes)),
        *graph.families,
        *map(tuple, tree.scopes[first:]),
    ]
    starts, strides = _layout(scopes, graph.sizes)
    values, gradients = np.zeros(starts[-1]), np.zeros(starts[-1])

    def view(buffer: Floats, tensor: int) -> Factor:
        scope = tuple(filter(tree.sizes.__contains__, scopes[tensor]))
        cells = buffer[starts[tensor] : starts[tensor + 1]]
        return Factor(scope, cells.reshape([graph.sizes[variable] for variable in scope]))

    heights = tree.heights()
    stages: list[list[Stage]] = [[] for _ in range(heights[-1])]
    small = []
    for step, (left, right) in enumerate(tree.steps, first):
        if (products := tree.size(tree.scopes[left] | tree.scopes[right])) <= _MOST_LISTED_TERMS:
            small.append(step)
            continue
        views = [[view(buffer, t) for t in (left, right, step)] for buffer in (values, gradients)]
        stages[heights[step] - 1].append(_Contraction(views[0], views[1], products))
    small.sort(key=heights.__getitem__)
    if small:
        terms, owners = _terms(tree, small, starts, strides)
        term_heights = np.array([heights[step] for step in small]).take(owners)
        bounds = term_heights.searchsorted(np.arange(1, heights[-1] + 2)).tolist()
        for stage, (start, end) in zip(stages, pairwise(bounds), strict=True):
            if end > start:
                operands, results = terms[:2, start:end].ravel(), terms[2, start:end]
                stage.append(TermLevel(operands, results, end - start, values, gradients))
    slots = [Slot(slice(start, end), None, None) for start, end in pairwise(starts[: first + 1])]
    sums, parts = (values[starts[first] :], gradients), [p for stage in stages for p in stage]
    return ArithmeticCircuit(
        values, gradients, sums, starts[-2], slots[:nodes], slots[nodes:], parts
    )


class _Contraction:
    """A step with too many terms to list, on views of its left, right and result tensors."""

    def __init__(self, values: list[Factor], gradients: list[Factor], products: float) -> None:
        left, right, result = values
        self.time = _CONTRACTION_TIME + _PRODUCT_TIME * products
        self.load: list[Operation] = []
        self.up: list[Operation] = [partial(_contract_into, left, right, result)]
        self.down: list[Operation] = [
            partial(_contract_into, gradients[2], right, gradients[0]),
            partial(_contract_into, gradients[2], left, gradients[1]),
        ]


def _contract_into(first: Factor, second: Factor, out: Factor) -> None:
    out.values[...] = aligned(contract(first, second, out.scope, SUM_PRODUCT), out.scope)


def _layout(
    scopes: Iterable[Sequence[int]], sizes: Sequence[int]
) -> tuple[list[int], list[dict[int, int]]]:
    """Where each tensor starts, then where the last ends; and each tensor's strides."""
    starts, strides = [0], []
    for scope in scopes:
        own, size = {}, 1
        for variable in scope[::-1]:
            own[variable] = size
            size *= sizes[variable]
        strides.append(own)
        starts.append(starts[-1] + size)
    return starts, strides


def _terms(
    tree: Dtree, steps: list[int], starts: list[int], strides: list[dict[int, int]]
) -> tuple[Ints, Ints]:
    """Each term's left, right and result address, and its position in `steps`."""
    scopes, sizes, first = tree.scopes, tree.sizes, tree.leaf_count
    origins: list[int] = []
    axes: list[list[float]] = []
    for step in steps:
        left, right = tree.steps[step - first]
        origins += starts[left], starts[right], starts[step]
        by_left, by_right, by_result = strides[left].get, strides[right].get, strides[step].get
        own: list[float] = []
        for v in scopes[left] | scopes[right]:
            own += sizes[v], by_left(v, 0), by_right(v, 0), by_result(v, 0)
        axes.append(own)
    # Narrow steps are padded in front, so that the lists stay short for as long as they can.
    width = max(map(len, axes))
    padded: list[float] = []
    for own in axes:
        padded += _NO_AXIS * ((width - len(own)) // 4)
        padded += own
    table = np.array(padded, np.intp).reshape(len(steps), width // 4, 4).transpose(1, 2, 0)
    terms, owners = np.array(origins).reshape(-1, 3).T, np.arange(len(steps))
    for axis in table:
        counts = axis[0].take(owners)
        # `repeat` holds the interpreter throughout, so it is used once, for an index to `take`.
        sources = np.arange(len(owners)).repeat(counts)
        owners = owners.take(sources)
        states = np.arange(len(owners)) - (counts.cumsum() - counts).take(sources)
        moves = axis[1:].take(owners, axis=1)
        moves *= states
        terms = terms.take(sources, axis=1)
        terms += moves
    return terms, owners
