"""Whatever can be exact in a network that is too wide as a whole.

The findings cut their ancestors into independent components, each exact if it is narrow. Any other
node needs only its own ancestors, and the components that those lie in.
"""

from __future__ import annotations

import math
from collections.abc import Collection, Container, Iterable, Sequence
from functools import lru_cache

from bnedit.inference.approximate.cutsets import bounded_order
from bnedit.inference.conditioning import log_sum, marginals
from bnedit.inference.elimination import EliminationQuery, linked_groups
from bnedit.inference.factor_graph import FactorGraph
from bnedit.inference.factors import Factor
from bnedit.inference.ordering import first_order_work, min_fill_order
from bnedit.model import Floats, ImpossibleEvidence, TooLarge
from bnedit.model.graph import reachable

_NARROW_CELLS = 2**22
_WIDE_WORK = 2**29
_HOPELESS_CORE = _WIDE_WORK // _NARROW_CELLS
"""So many variables that are all past narrow are not worth a more careful order."""
_FEW_NODES = 4
_NEARLY_ALL = 0.9
# In the samplers' operations.
_CHECKING_COST = 50_000
_SOLVING_COST = 200_000
"""Both are for each factor."""
_PRODUCT_COST = 20
_LARGEST_SHARE = 0.1
_QUICK_COST = 1e8
_ALLOWANCES_TO_FINISH = 8
"""Worth spending on top while it looks as if nothing will be left to sample."""


def looks_wide(query: EliminationQuery) -> bool:
    """Whether exact posteriors would take seconds, if they can be had at all. Quick to tell."""
    if _is_narrow(query.graph):
        return False
    scopes = _outline(query.graph, query.known)
    sizes = {variable: query.graph.sizes[variable] for scope in scopes for variable in scope}
    if len(sizes) - len(bounded_order(scopes, query.graph.sizes, _NARROW_CELLS)) > _HOPELESS_CORE:
        return True
    return min_fill_order(scopes, sizes, _WIDE_WORK) is None


@lru_cache(maxsize=2)
def _is_narrow(graph: FactorGraph) -> bool:
    return len(bounded_order(_outline(graph, {}), graph.sizes, _NARROW_CELLS)) == len(graph.names)


def _outline(graph: FactorGraph, known: Container[int]) -> list[list[int]]:
    """The tables' scopes, with each noisy-MAX's chain drawn together into its node."""
    scopes = []
    for node in range(len(graph.names)):
        if node not in graph.chains:
            scopes.append([variable for variable in graph.families[node] if variable not in known])
        elif graph.chains[node][0] not in known:
            causes = [graph.families[effect][0] for effect in graph.owners[node][:-1]]
            hub = graph.chains[node][0] if node in known else node
            scopes += [[cause, hub] for cause in causes if cause not in known]
    return scopes


def _sizes(factors: Iterable[Factor]) -> dict[int, int]:
    return {v: n for scope, values in factors for v, n in zip(scope, values.shape, strict=True)}


def _work(factors: Sequence[Factor]) -> float:
    return first_order_work([scope for scope, _ in factors], _sizes(factors))


class ExactParts:
    """`rows` has the exact posteriors; `log_total` is None unless every component is exact.

    Components and a few nodes get the full limits if `is_patient`. All else shares `allowance`.
    """

    def __init__(self, query: EliminationQuery, allowance: float, is_patient: bool) -> None:
        self._query, self._is_patient = query, is_patient
        self._allowance, self._largest = allowance, max(_LARGEST_SHARE * allowance, _QUICK_COST)
        above = query.relevant(query.evidence.beliefs)
        factors = query.factors(above)
        self._above = set(above)
        groups = linked_groups(factors, set(range(len(query.graph.sizes))))
        self._components = [[factors[at] for at in group] for group in groups]
        self._component_of = {
            v: at for at, component in enumerate(self._components) for v in _sizes(component)
        }
        self._constants = [factor for factor in factors if not factor.scope]
        self._wide: set[int] = set()
        self.rows: dict[int, Floats] = {}
        self.log_total: float | None = None

    def log_joint(self, variables: Sequence[int]) -> Floats:
        """Up to a constant, without the components that do not bear on it. May be `TooLarge`."""
        return log_sum(self._factors_for(variables), variables, self._query.progress)

    def solve(self, targets: Collection[int]) -> ExactParts:
        query = self._query
        believed = {self._component_of.get(variable) for variable in query.evidence.beliefs}
        narrow, log_total = list(self._constants), 0.0
        # The whole question has been refused, so a component that is nearly all of it would be too.
        refused = _NEARLY_ALL * len(query.relevant(targets)) if targets else math.inf
        for at, component in enumerate(self._components):
            if at in believed:
                self._wide.add(at)
            elif len(component) < _FEW_NODES or self._is_affordable(component):
                narrow += component
            else:
                may_try = self._is_patient and len(component) <= refused
                if may_try and (log_part := self._solved(component, targets)) is not None:
                    log_total += log_part
                else:
                    self._wide.add(at)
        if (log_part := self._solved(narrow, targets)) is None:
            self._wide.update(range(len(self._components)))
        elif not self._wide:
            self.log_total = log_total + log_part
        self._solve_below([v for v in targets if v not in self._above and v not in query.known])
        return self

    def _is_affordable(self, factors: Sequence[Factor]) -> bool:
        cost = _PRODUCT_COST * _work(factors)
        self._allowance -= _CHECKING_COST * len(factors)
        if cost > self._largest:
            return False
        self._allowance -= _SOLVING_COST * len(factors) + cost
        return True

    def _solved(self, factors: Sequence[Factor], targets: Collection[int]) -> float | None:
        sizes = {v: size for v, size in _sizes(factors).items() if v in targets}
        try:
            log_total, rows = marginals(factors, sizes, self._query.progress)
        except TooLarge:
            return None
        if log_total == -math.inf:
            raise ImpossibleEvidence
        self.rows.update(zip(sizes, rows, strict=True))
        return log_total

    def _factors_for(self, variables: Iterable[int]) -> list[Factor]:
        query, above = self._query, self._above
        families = query.graph.families

        def parents(variable: int) -> Sequence[int]:
            return () if variable in above or variable in query.known else families[variable]

        reached = sorted(reachable(variables, parents))
        below = [v for v in reached if v not in above and v not in query.evidence.intervened]
        linked = sorted({self._component_of[v] for v in reached if v in self._component_of})
        own = query.factors(below)[: len(below)]
        return own + [factor for at in linked for factor in self._components[at]]

    def _solve_below(self, targets: list[int]) -> None:
        """Nodes with no finding below them, in batches, those with the fewest ancestors first."""
        query = self._query
        # Sets of variables, as the bits of an integer.
        ancestors: dict[int, int] = {}
        wide = sum([1 << v for v, at in self._component_of.items() if at in self._wide])
        for variable in query.graph.order:
            ancestors[variable] = 1 << variable
            if variable not in self._above and variable not in query.known:
                for parent in query.graph.families[variable][:-1]:
                    ancestors[variable] |= ancestors[parent]
        waiting = sorted(targets, key=lambda variable: ancestors[variable].bit_count())
        waiting = [variable for variable in waiting if not ancestors[variable] & wide]
        has_full_limits = self._is_patient and len(waiting) <= _FEW_NODES
        count, self._allowance = _FEW_NODES, max(self._allowance, _QUICK_COST)
        at_first = self._allowance

        def may_finish() -> bool:
            solved = sum(variable in self.rows for variable in targets)
            if not self._is_patient or solved + len(waiting) < len(targets):
                return False
            in_all = (at_first - self._allowance) * len(targets) / max(solved, 1)
            return in_all <= (1 + _ALLOWANCES_TO_FINISH) * at_first

        while waiting and (has_full_limits or self._allowance > 0 or may_finish()):
            query.progress(0)
            batch = waiting[:count]
            factors = self._factors_for(batch)
            may_try = has_full_limits or self._is_affordable(factors)
            if may_try and self._solved(factors, set(batch)) is not None:
                waiting, count = waiting[count:], count + 1 + count // 2
            elif len(batch) > 1:
                count = max(1, len(batch) // 3)
            else:
                waiting = [v for v in waiting if not ancestors[v] >> batch[0] & 1]
