"""Evaluates and differentiates an arithmetic circuit, redoing only what the evidence changed.

A change moves only the messages that flow away from it: the values on its path to the root, and the
gradients off that path. Darwiche (2009), "Modeling and Reasoning with Bayesian Networks",
chapter 7.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import compress
from operator import is_not
from typing import NamedTuple

import numpy as np

from bnedit.inference.circuit.blocks import RESULT, Block, Link, MatrixBlock
from bnedit.inference.circuit.levels import Operation, Stage
from bnedit.inference.evidence import IndexedEvidence
from bnedit.inference.propagation import SAFE_TOTAL
from bnedit.model import Bools, Floats, Ints

_SEED = 1 / SAFE_TOTAL
"""The root's gradient. It is fixed, so that the others outlast a change of the total."""


class Slot(NamedTuple):
    """Where a leaf is stored, which of its entries must be 0, and the first block it goes into."""

    addresses: Ints | slice
    zeros: Bools | None
    link: Link | None


class ArithmeticCircuit:
    """`values` holds every tensor, the evidence indicators first; `gradients` their derivatives.

    One thread may use it at a time.
    """

    def __init__(
        self,
        values: Floats,
        gradients: Floats,
        sums: tuple[Floats, Floats],
        root: int,
        weights: Sequence[Slot],
        tables: Sequence[Slot],
        parts: Sequence[Stage | Block],
    ) -> None:
        self._values, self._gradients, self._sums, self._root = values, gradients, sums, root
        self._indicator_slots, self._table_slots = weights, tables
        self._indicators = [values[slot.addresses] for slot in weights]
        state_count = sum(map(len, self._indicators))
        self._all_indicators, self._indicator_gradients = (
            values[:state_count],
            gradients[:state_count],
        )
        self.time = sum(part.time for part in parts)
        """Rough nanoseconds for a pass."""
        self._loads = [load for part in parts for load in part.load]
        self._blocks = [part for part in parts if isinstance(part, MatrixBlock)]
        self._steady: set[Link] = set()
        """The path that all changes since the last whole pass share."""
        self._is_current = False
        self._up: list[Operation] = []
        self._down: list[Operation] = []
        for part in parts:
            self._up += [part.up] if isinstance(part, Block) else part.up
        for part in reversed(parts):
            self._down += (
                [partial(part.down, self._steady)] if isinstance(part, Block) else part.down
            )
        self._sliced_by: dict[int, list[MatrixBlock]] = {}
        for block in self._blocks:
            for variable in block.variables:
                self._sliced_by.setdefault(variable, []).append(block)
        self._all_indicators[:] = 1
        self._tables: Sequence[Floats | None] = [None] * len(tables)
        self._evidence = IndexedEvidence()

    def load(self, tables: Sequence[Floats]) -> list[int]:
        """Take in the tables that changed, unless some do not fit: those variables are returned."""
        if tables is self._tables:
            return []
        slots = self._table_slots
        changed = list(compress(range(len(tables)), map(is_not, tables, self._tables)))
        outside_support = [
            v for v in changed if (at := slots[v].zeros) is not None and tables[v][at].any()
        ]
        if outside_support:
            return outside_support
        for variable in changed:
            addresses, _, link = slots[variable]
            self._values[addresses] = tables[variable].ravel()
            self._touch(link)
        if changed:
            for operation in self._loads:
                operation()
        self._tables = tables
        return []

    def table_gradients(self, variables: Iterable[int]) -> list[Floats]:
        """The last log total's gradient for each of these tables, if compiled to find them."""
        slots, scale = self._table_slots, 1 / (_SEED * self._values.item(self._root))
        return [self._gradients[slots[variable].addresses] * scale for variable in variables]

    def _touch(self, link: Link | None) -> None:
        path = []
        while link is not None and (self._is_current or self._steady or not link[0].stale):
            path.append(link)
            link[0].stale, link = True, link[0].above
        if self._is_current:
            self._is_current = False
            self._steady.clear()
            self._steady.update(path)
        elif self._steady:
            self._steady.intersection_update(path)

    def _enter(self, evidence: IndexedEvidence) -> None:
        observed, last = evidence.observed, self._evidence
        moved = {variable for variable, _ in observed.items() ^ last.observed.items()}
        for variable in moved.union(evidence.likelihoods, last.likelihoods):
            weights = self._indicators[variable]
            if variable in observed:
                weights.fill(0)
                weights[observed[variable]] = 1
            else:
                weights[:] = evidence.likelihoods.get(variable, 1)
            self._touch(self._indicator_slots[variable].link)
        if self._sliced_by:
            for block in {block for v in moved for block in self._sliced_by.get(v, ())}:
                if block.observe(observed):
                    self._touch((block, RESULT))
        self._evidence = evidence

    @np.errstate(under="raise", over="ignore")
    def posteriors(self, evidence: IndexedEvidence) -> tuple[float, Floats] | None:
        """The log total and each state's share of it, or None if floats cannot be trusted to."""
        if evidence.extreme:
            return None
        self._enter(evidence)
        try:
            self._sums[0].fill(0)
            for operation in self._up:
                operation()
            if not (total := self._values.item(self._root)) > SAFE_TOTAL:
                return None
            self._sums[1].fill(0)
            self._gradients[self._root] = _SEED
            for operation in self._down:
                operation()
            masses = self._all_indicators * self._indicator_gradients
            masses *= 1 / (_SEED * total)
            if self._blocks and np.count_nonzero(masses) < np.count_nonzero(self._all_indicators):
                for block in self._blocks:
                    block.check_range()
        except FloatingPointError:
            return None
        self._is_current = True
        return math.log(total), masses
