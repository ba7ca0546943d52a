"""The factors that a sampler works on: findings sliced away, and noisy-MAX chains folded up."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np

from bnedit.inference.elimination import EliminationQuery
from bnedit.inference.factors import LOG_SUM_PRODUCT, Array, Factor

_FOLDED_CELLS = 1024


class FoldedModel:
    """Logarithmic `factors` of the findings' ancestors, and the tables of other nodes below.

    Only the first need inference: given them, the `descendants` are drawn parents first. Nodes keep
    their numbers, and the `hidden` links that are left of the chains follow them.
    """

    def __init__(self, query: EliminationQuery, targets: Iterable[int]) -> None:
        graph, nodes = query.graph, len(query.graph.names)
        self._query, self.evidence, self.sizes = query, query.evidence, graph.sizes[:nodes]
        self.known = {variable: s for variable, s in query.known.items() if variable < nodes}
        self._rank = {variable: at for at, variable in enumerate(graph.order)}
        above, wanted = set(query.relevant()), set(query.relevant(targets))
        self.parents: dict[int, list[int]] = defaultdict(list)
        """What is best drawn before each variable."""
        self.descendants: dict[int, Factor] = {}
        factors = query.factors(())
        for node in graph.order:
            if node in wanted and node < nodes:
                for variable, factor in self._tables(node):
                    if node in above:
                        factors.append(factor)
                        self._note_parents(variable, factor.scope)
                    elif variable not in self.known:
                        self.descendants[variable] = _logs(factor)
        self.hidden = range(nodes, len(self.sizes))
        merged: dict[tuple[int, ...], Array] = {}
        for scope, logs in map(_logs, factors):
            merged[scope] = merged[scope] + logs if scope in merged else logs
        self.log_constant = float(merged.pop((), 0))
        self.factors = [Factor(scope, logs) for scope, logs in merged.items()]
        self.variables = sorted({variable for scope in merged for variable in scope})

    def _note_parents(self, variable: int, scope: tuple[int, ...]) -> None:
        if variable not in self.known:
            self.parents[variable] += scope[:-1]
        # Later causes are drawn knowing whether the earlier ones have explained the effect.
        if scope and scope[0] >= len(self._query.graph.names):
            for cause in scope[1:]:
                if cause != variable:
                    self.parents[cause].append(scope[0])

    def _tables(self, node: int) -> Iterator[tuple[int, Factor]]:
        """The node's table. A long noisy-MAX keeps a link of its chain for every few causes."""
        query, graph = self._query, self._query.graph
        chain = graph.chains.get(node)
        if chain is None or chain[0] in query.known:
            # Seen to be absent, a noisy-MAX is one factor for each cause.
            own = graph.owners[node]
            yield from ((node, factor) for factor in query.factors(own)[: len(own)])
            return
        *effects, leak = graph.owners[node]
        stronger = query.tables[node]
        identity = np.eye(len(stronger))
        # A matrix, with a row for each combination of the states of `scope`.
        scope, values = list[int](), identity[[graph.rankings[node][-1]]]
        for effect in sorted(effects, key=lambda each: self._rank[graph.families[each][0]]):
            cause, chances = graph.families[effect][0], query.tables[effect]
            if cause in self.known:
                values = values @ (chances[self.known[cause]] @ stronger)
                continue
            if scope and values.size * len(chances) > _FOLDED_CELLS:
                link = len(self.sizes)
                self.sizes.append(len(stronger))
                yield link, self._factor([*scope, link], values)
                scope, values = [link], identity
            step = (chances @ stronger).reshape(len(stronger), -1)
            values = (values @ step).reshape(-1, len(stronger))
            scope.append(cause)
        # The leak comes last, so that it can explain the effect whatever was drawn before.
        values = values @ (query.tables[leak] @ stronger)
        if node in self.known:
            yield node, self._factor(scope, values[:, self.known[node]])
        else:
            yield node, self._factor([*scope, node], values)

    def _factor(self, scope: list[int], values: Array) -> Factor:
        return Factor(tuple(scope), values.reshape([self.sizes[variable] for variable in scope]))

    def blank_states(self, count: int) -> Array:
        """Variables × particles, with only the known states filled in."""
        states = np.zeros((len(self.sizes), count), np.min_scalar_type(-max(self.sizes)))
        for variable, state in self.known.items():
            states[variable] = state
        return states


def _logs(factor: Factor) -> Factor:
    return Factor(factor.scope, LOG_SUM_PRODUCT.lift(factor.values))
