"""Inference by enumeration of the full joint table, which nothing beats on a handful of nodes.

Russell and Norvig, "Artificial Intelligence: A Modern Approach", "Inference using full joint
distributions". The table is the network polynomial, unfactored: a circuit of one level.
A larger one is held as a matrix, the worlds of some nodes by those of the rest, so that a question
takes two products with a vector.
"""

from __future__ import annotations

import math
from bisect import bisect
from collections.abc import Sequence
from functools import reduce
from itertools import accumulate
from operator import mul

import numpy as np

from bnedit.inference.evidence import IndexedEvidence
from bnedit.inference.factor_graph import FactorGraph
from bnedit.inference.propagation import SAFE_TOTAL
from bnedit.model import Floats

_MOST_WORLDS = 50_000
_MOST_WORLDS_IN_A_ROW = 256
_MOST_VARIABLES, _MOST_STATES = 16, 64


def is_enumerable(graph: FactorGraph) -> bool:
    sizes = graph.sizes
    return (
        len(sizes) <= _MOST_VARIABLES
        and math.prod(sizes) <= _MOST_WORLDS
        and max(sizes) <= _MOST_STATES
    )


class EnumeratedJoint:
    """It is used like an `ArithmeticCircuit`."""

    time = 10_000

    def __init__(self, graph: FactorGraph) -> None:
        self._graph = graph
        sizes, nodes = graph.sizes, len(graph.names)
        self._split = len(sizes)
        """The variables before this one make the first half, which may be all."""
        if (worlds := math.prod(sizes)) <= _MOST_WORLDS_IN_A_ROW:
            self._indicators = [_indicators(sizes, nodes)]
        else:
            self._split = split = bisect([*accumulate(sizes, mul)], math.sqrt(worlds))
            self._indicators = [
                _indicators(sizes[:split], nodes),
                _indicators(sizes[split:], max(nodes - split, 0)),
            ]
        self._tables: Sequence[Floats] = ()
        self._joint: Floats | None = None

    def load(self, tables: Sequence[Floats]) -> list[int]:
        if tables is not self._tables:
            self._tables, self._joint = tables, None
        return []

    def _product(self) -> Floats:
        """The first variable runs fastest, so that each new one multiplies long runs."""
        sizes, parts = self._graph.sizes, []
        for family, table in zip(self._graph.families, self._tables, strict=True):
            falling = sorted(family, reverse=True)
            shape = [1] * (falling[0] + 1)
            for member in family:
                shape[~member] = sizes[member]
            parts.append(table.transpose([*map(family.index, falling)]).reshape(shape))
        return reduce(mul, parts).ravel()

    @np.errstate(under="raise")
    def posteriors(self, evidence: IndexedEvidence) -> tuple[float, Floats] | None:
        """The log total and each state's mass, or None if floats cannot be trusted to."""
        indicators, starts, split = self._indicators, self._graph.starts, self._split
        is_whole = len(indicators) == 1
        try:
            joint = self._joint = self._product() if self._joint is None else self._joint
            halves = [joint] if is_whole else [np.ones(own.shape[1]) for own in indicators]
            for variable, state in evidence.observed.items():
                half, start = (0, 0) if variable < split else (1, starts[split])
                halves[half] = halves[half] * indicators[half][starts[variable] - start + state]
            for variable, row in evidence.likelihood_factors():
                half, start = (0, 0) if variable < split else (1, starts[split])
                own = indicators[half][starts[variable] - start :][: len(row)]
                halves[half] = halves[half] * (row @ own)
            if is_whole:
                masses = indicators[0].dot(halves[0])
            else:
                (first, second), matrix = halves, joint.reshape(len(halves[1]), -1)
                sums = first * (second @ matrix), second * (matrix @ first)
                masses = np.concatenate([indicators[0].dot(sums[0]), indicators[1].dot(sums[1])])
        except FloatingPointError:
            return None
        total = sum(masses[: starts[1]].tolist())
        return (math.log(total), masses) if total > SAFE_TOTAL else None


def _indicators(sizes: Sequence[int], nodes: int) -> Floats:
    """States × worlds: 1 where the world has that state of that node."""
    count, stride, rows = math.prod(sizes), 1, []
    # Bytes repeat far faster than small arrays do.
    for size in sizes[:nodes]:
        gap = bytes(stride * (size - 1))
        wave = (gap + b"\1" * stride) * (count // (stride * size)) + gap
        for start in range(len(gap), -1, -stride):
            rows.append(wave[start : start + count])
        stride *= size
    return np.frombuffer(b"".join(rows), np.uint8).astype(float).reshape(-1, count)
