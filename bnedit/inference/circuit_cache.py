"""Arithmetic circuits, compiled on demand and shared by all networks of one structure."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Callable, Sequence
from threading import Lock
from typing import TypeAlias
from weakref import WeakValueDictionary

import numpy as np

from bnedit.caching import cached_property
from bnedit.inference.circuit import (
    ArithmeticCircuit,
    EnumeratedJoint,
    circuit_dtree,
    circuit_leaves,
    compile_circuit,
    direct_circuit,
    is_enumerable,
)
from bnedit.inference.dtree import Dtree, dtree_from_order
from bnedit.inference.elimination import EliminationQuery
from bnedit.inference.evidence import IndexedEvidence
from bnedit.inference.factor_graph import FactorGraph
from bnedit.inference.ordering import min_fill_order
from bnedit.model import Bools, Floats, Progress, TooLarge

Circuit: TypeAlias = ArithmeticCircuit | EnumeratedJoint
Answer: TypeAlias = tuple[float, Floats]

# Rough nanoseconds, for each variable unless they say otherwise.
_ELIMINATION_TIME = 60_000
_BUCKET_TIME = 15_000
_DIRECT_TIME = 35_000
_TUNED_TIME = 350_000
_WORLD_TIME = 6
"""For each cell of a joint table."""
_QUICK_PASS_TIME = 300_000
_PATIENCE = 0.3
"""The share of a tuned circuit's cost that is first spent without one: questions come in runs."""
_PATIENCE_WITH_BUCKETS = 2.5
"""The same if questions have one target: they are cheap anyway, and gain less."""
_FEW_VARIABLES, _SHARE_WITH_FEW = 24, 0.085
"""On so few, buckets give all posteriors too, so compiling waits for half a dozen questions."""
_MOST_DIRECT_WORK = 20_000_000
_MOST_DIRECT_WORK_A_VARIABLE = 12_000
"""With more multiplications than this, slicing by the evidence saves more than planning costs."""
_LEVEL_CELLS = 200


class CircuitCache:
    """One circuit for posteriors and one for derivatives, on the same dtrees."""

    def __init__(self, graph: FactorGraph) -> None:
        self._graph = graph
        trees = _Dtrees(graph)
        self.marginal_circuit = _LazyCircuit(graph, trees, for_gradients=False)
        self._gradient_circuit = _LazyCircuit(graph, trees, for_gradients=True)

    def posteriors(
        self, query: EliminationQuery, targets: Sequence[int] | None, may_compile: bool
    ) -> Answer | None:
        """The circuit's answer; None if it is absent, busy, slower or cannot give this one."""
        if not self.marginal_circuit.is_faster(query, targets, may_compile):
            return None
        found = self.marginal_circuit.run(query, lambda c: c.posteriors(query.evidence))
        # A circuit cannot tell impossible evidence from underflow; the tables' zeros can.
        if found is None and not query.is_possible():
            return -math.inf, np.zeros(self._graph.starts[-1])
        return found

    def derivatives(self, query: EliminationQuery) -> Answer | None:
        """As `EliminationQuery.derivatives`, or None."""
        places = self._graph.parameter_slices

        def read(circuit: Circuit) -> Answer | None:
            assert isinstance(circuit, ArithmeticCircuit)
            if (found := circuit.posteriors(query.evidence)) is None:
                return None
            flat = np.zeros(self._graph.parameter_count)
            variables = [variable for variable in query.relevant() if variable in places]
            for variable, own in zip(variables, circuit.table_gradients(variables), strict=True):
                flat[places[variable]] = own
            return found[0], flat

        is_faster = self._gradient_circuit.is_faster(query, (), may_compile=True)
        return self._gradient_circuit.run(query, read) if is_faster else None


class _Dtrees:
    def __init__(self, graph: FactorGraph) -> None:
        self._graph = graph
        self._tuned: Dtree | None = None

    @cached_property
    def direct(self) -> Dtree | None:
        """The first dtree found, unless it is too much work."""
        leaves, sizes = circuit_leaves(self._graph)
        most = min(_MOST_DIRECT_WORK_A_VARIABLE * len(self._graph.sizes), _MOST_DIRECT_WORK)
        if (order := min_fill_order(leaves, sizes, most)) is None:
            return None
        return dtree_from_order(leaves, sizes, frozenset(), order, _LEVEL_CELLS)

    def tuned(self, progress: Progress) -> Dtree:
        self._tuned = self._tuned or circuit_dtree(self._graph, progress)
        return self._tuned


class _LazyCircuit:
    """The best circuit that the questions so far have paid for.

    This is the ski rental problem (Karlin, Manasse, Rudolph and Sleator, 1988, "Competitive snoopy
    caching"): the time that a better circuit would have saved is `_rent`, and the circuit is
    compiled when that nears its cost. A direct circuit comes first, then a tuned one.
    """

    def __init__(self, graph: FactorGraph, trees: _Dtrees, for_gradients: bool) -> None:
        self._graph, self._trees, self._for_gradients = graph, trees, for_gradients
        self._lock = Lock()
        self._circuit: Circuit | None = None
        self._is_tuned = False
        self._too_wide = not graph.names
        self._rent = 0.0
        self._changed_zeros: set[int] = set()
        """Variables whose zeros have changed, and are therefore no longer compiled in."""

    def is_faster(
        self, query: EliminationQuery, targets: Sequence[int] | None, may_compile: bool
    ) -> bool:
        """Whether a circuit is ready, after compiling if that is due, and beats elimination."""
        circuit, count = self._circuit, len(self._graph.sizes)
        if circuit is not None and self._is_tuned and circuit.time < _QUICK_PASS_TIME:
            return True
        by_buckets = targets is not None and len(targets) <= 1 and not self._for_gradients
        if circuit is None and count and not self._for_gradients and is_enumerable(self._graph):
            cost = _WORLD_TIME * math.prod(self._graph.sizes)
            if not by_buckets or cost < self._rent + _BUCKET_TIME * count / 2:
                self._circuit, self._is_tuned = EnumeratedJoint(self._graph), True
                return True
        relevant = count if targets is None else len(query.relevant(targets))
        elimination_time = (_BUCKET_TIME if by_buckets else _ELIMINATION_TIME) * (relevant + 2)
        if circuit is None or not self._is_tuned:
            # A pruned question gains less from any circuit.
            share = (
                _PATIENCE / _PATIENCE_WITH_BUCKETS
                if by_buckets
                else max(relevant / (count or 1), 0.5)
            )
            if may_compile and self._rent > _PATIENCE * _TUNED_TIME * count:
                self.prepare(query.tables, query.progress)
            elif circuit is None:
                if count <= _FEW_VARIABLES and not (by_buckets or self._for_gradients):
                    share *= _SHARE_WITH_FEW
                self._rent += share * elimination_time
                self._compile_directly()
            else:
                self._rent += share * min(circuit.time, elimination_time)
            circuit = self._circuit
        return circuit is not None and (targets is None or circuit.time < elimination_time)

    def _compile_directly(self) -> None:
        is_due = self._rent >= _DIRECT_TIME * len(self._graph.sizes)
        if self._too_wide or not is_due or not self._lock.acquire(blocking=False):
            return
        try:
            if self._circuit is None and (tree := self._trees.direct):
                self._circuit, self._is_tuned = direct_circuit(self._graph, tree), False
                self._rent = 0
        finally:
            self._lock.release()

    def run(
        self, query: EliminationQuery, read: Callable[[Circuit], Answer | None]
    ) -> Answer | None:
        if not self._lock.acquire(blocking=False):
            return None
        # It is put back only after a whole run, as an interrupted one leaves it half updated.
        circuit, self._circuit = self._circuit, None
        tables, evidence = query.tables, query.evidence
        try:
            if circuit is None:
                return None
            if evidence.intervened:
                tables = _mutilated(tables, evidence)
            if outside_support := circuit.load(tables):
                self._changed_zeros.update(outside_support)
                return None
            found = read(circuit)
            self._circuit = circuit
            return found
        finally:
            self._lock.release()

    def prepare(self, tables: Sequence[Floats], progress: Progress) -> None:
        """Compile the tuned circuit, unless that is done, under way or out of reach."""
        if self._too_wide or not self._lock.acquire(blocking=False):
            return
        try:
            if self._circuit is None or not self._is_tuned:
                supports = None if self._for_gradients else self._supports(tables)
                tree = self._trees.tuned(progress)
                self._circuit = compile_circuit(self._graph, tree, supports, progress)
                self._is_tuned, self._rent = True, 0
        except TooLarge:
            self._too_wide = True
        finally:
            self._lock.release()

    def _supports(self, tables: Sequence[Floats]) -> list[Bools]:
        return [(table > 0) | (v in self._changed_zeros) for v, table in enumerate(tables)]


def _mutilated(tables: Sequence[Floats], evidence: IndexedEvidence) -> list[Floats]:
    changed = list(tables)
    for variable in evidence.intervened:
        changed[variable] = np.zeros(tables[variable].shape)
        changed[variable][..., evidence.observed[variable]] = 1
    return changed


_in_use: WeakValueDictionary[object, CircuitCache] = WeakValueDictionary()
_recent: deque[CircuitCache] = deque(maxlen=1)


def circuits_for(graph: FactorGraph) -> CircuitCache:
    key = len(graph.names), tuple(graph.sizes), tuple(graph.families)
    cache = _in_use.get(key)
    if cache is None:
        cache = _in_use[key] = CircuitCache(graph)
        _recent.append(cache)
    return cache
