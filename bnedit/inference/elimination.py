"""Variable elimination for one query: marginals, joints, MPE, MAP and exact samples.

The network is first pruned: barren nodes are dropped and observed axes sliced away.
Darwiche (2009), "Modeling and Reasoning with Bayesian Networks", chapters 6 and 10.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from itertools import filterfalse, repeat

import numpy as np

from bnedit.caching import cached_property
from bnedit.inference.conditioning import log_sum, marginals
from bnedit.inference.evidence import IndexedEvidence
from bnedit.inference.factor_graph import FactorGraph
from bnedit.inference.factors import BOOLEAN, LOG_SUM_PRODUCT, MAX_SUM, Factor
from bnedit.inference.propagation import FactorProduct
from bnedit.model import Floats, Ints, Progress
from bnedit.model.definitions import MAX_TABLE_CELLS, MAX_TABLE_PARENTS
from bnedit.model.errors import TooLarge
from bnedit.model.graph import reachable
from bnedit.model.progress import progress_span
from bnedit.text.wording import large_count

_ALL = slice(None)
_FEW_TARGETS = 24
_MOST_OVERLAP = 0.25
"""The share of the tables that two groups of targets may both need."""


class EliminationQuery:
    """A network's tables under some findings. Totals leave out the findings' `log_scale`."""

    def __init__(
        self,
        graph: FactorGraph,
        tables: Sequence[Floats],
        evidence: IndexedEvidence,
        progress: Progress,
    ) -> None:
        self.graph, self.tables, self.evidence, self.progress = graph, tables, evidence, progress
        self._relevant: dict[tuple[int, ...], list[int]] = {}

    @cached_property
    def known(self) -> dict[int, int]:
        """The state of each variable that can have only one."""
        graph, evidence = self.graph, self.evidence
        known = graph.constants | evidence.observed
        # Where a noisy-MAX is absent, no cause had an effect, and the causes stay independent.
        for variable, chain in graph.chains.items():
            absent = graph.rankings[variable][-1]
            if known.get(variable) == absent and variable not in evidence.intervened:
                known.update(dict.fromkeys(chain, absent))
        return known

    def relevant(self, targets: Iterable[int] = ()) -> list[int]:
        """The variables whose tables bear on the findings or on `targets`."""
        intervened, key = self.evidence.intervened, tuple(targets)
        if (found := self._relevant.get(key)) is None:
            ancestry = self.graph.ancestry([*self.evidence.variables, *key], intervened)
            found = [variable for variable in ancestry if variable not in intervened]
            self._relevant = {key: found}
        return found

    def factors(self, variables: Iterable[int]) -> list[Factor]:
        """The tables of `variables`, then the findings' weights."""
        families, tables, known = self.graph.families, self.tables, self.known
        given = [(families[variable], tables[variable]) for variable in variables]
        given += [((variable,), row) for variable, row in self.evidence.likelihood_factors()]
        factors, is_free = [], known.keys().isdisjoint
        for scope, values in given:
            if not is_free(scope):
                values = values[(*map(known.get, scope, repeat(_ALL)), ...)]
                scope = tuple(filterfalse(known.__contains__, scope))
            factors.append(Factor(scope, values))
        return factors

    def _slice(self, scope: Iterable[int]) -> tuple[int | slice, ...]:
        return tuple([self.known.get(variable, _ALL) for variable in scope])

    def _free(self, variables: Iterable[int]) -> list[int]:
        return [variable for variable in variables if variable not in self.known]

    def is_possible(self) -> bool:
        """Only tables with zeros can rule findings out, so this often works on wide networks."""
        factors = [factor for factor in self.factors(self.relevant()) if not factor.values.all()]
        return bool(FactorProduct.planned(factors, self.progress).up(BOOLEAN, wanted=())[-1].values)

    def log_total(self) -> float:
        return float(log_sum(self.factors(self.relevant()), (), self.progress))

    def log_range(self, targets: Iterable[int]) -> float:
        """A bound on how far apart the logarithms of two possible worlds can be."""
        factors = self.factors(self.relevant(targets))
        return -sum(math.log(values.min(initial=1, where=values > 0)) for _, values in factors)

    def posteriors(self, targets: Sequence[int]) -> tuple[float, Floats]:
        """The log total, and all nodes' states in one array, filled for `targets`."""
        graph, starts, known = self.graph, self.graph.starts, self.known
        groups = self._split(targets) if len(targets) < len(graph.names) else [targets]
        flat = np.zeros(starts[-1])
        for done, group in enumerate(groups):
            progress = progress_span(self.progress, done / len(groups), (done + 1) / len(groups))
            free = {variable: graph.sizes[variable] for variable in group if variable not in known}
            log_total, rows = marginals(self.factors(self.relevant(group)), free, progress)
            for variable, row in zip(free, rows, strict=False):
                flat[starts[variable] : starts[variable + 1]] = row
        for variable in known.keys() & targets:
            flat[starts[variable] + known[variable]] = 1
        return log_total, flat

    def _split(self, targets: Sequence[int]) -> list[Sequence[int]]:
        """Groups to ask about in turn, if they share few tables.

        Each target ties its parents together, so two halves can be far less work than the whole.
        """
        if len(targets) <= _FEW_TARGETS:
            return [targets]
        halves = targets[: len(targets) // 2], targets[len(targets) // 2 :]
        first, second = (set(self.relevant(half)) for half in halves)
        if len(first & second) > _MOST_OVERLAP * len(first | second):
            return [targets]
        return [group for half in halves for group in self._split(half)]

    def log_joint(self, variables: Sequence[int]) -> Floats:
        """log P(variables, findings), with an axis for each variable."""
        shape = [self.graph.sizes[variable] for variable in variables]
        if math.prod(shape) > MAX_TABLE_CELLS or len(shape) > MAX_TABLE_PARENTS:
            raise TooLarge(
                f"The joint table of these {len(shape)} nodes would hold "
                f"{large_count(math.prod(shape))} numbers; the limit is {MAX_TABLE_CELLS:,} "
                f"numbers or {MAX_TABLE_PARENTS} nodes."
            )
        logs = log_sum(self.factors(self.relevant(variables)), self._free(variables), self.progress)
        table = np.full(shape, -np.inf)
        table[self._slice(variables)] = logs
        return table

    def derivatives(self) -> tuple[float, Floats]:
        """The log total, and its derivative by each parameter of the findings' ancestors."""
        graph, variables = self.graph, self.relevant()
        places = graph.parameter_slices
        wanted = [at for at, variable in enumerate(variables) if variable in places]
        log_total, gradients = FactorProduct.planned(
            self.factors(variables), self.progress
        ).log_gradients(wanted)
        flat = np.zeros(graph.parameter_count)
        for at, gradient in zip(wanted, gradients, strict=False):
            variable = variables[at]
            table = flat[places[variable]].reshape(self.tables[variable].shape)
            table[self._slice(graph.families[variable])] = gradient
        return log_total, flat

    def most_probable(self, over: Sequence[int]) -> tuple[float, dict[int, int]]:
        """The log total of the likeliest states of `over`, all else summed out, and those."""
        factors, chosen = self.factors(self.relevant(over)), set(over)
        summed = {variable for scope, _ in factors for variable in scope} - chosen
        logs = [
            Factor(s, LOG_SUM_PRODUCT.lift(values)) for s, values in factors if summed.isdisjoint(s)
        ]
        groups = linked_groups(factors, summed)
        for done, group in enumerate(groups):
            progress = progress_span(self.progress, *np.array([done, done + 1]) / (len(groups) + 1))
            part = [factors[at] for at in group]
            scope = tuple({variable for scope, _ in part for variable in scope} & chosen)
            logs.append(
                Factor(scope, FactorProduct.planned(part, progress, keep=scope).log_table(scope))
            )
        progress = progress_span(self.progress, len(groups) / (len(groups) + 1), 1)
        product = FactorProduct.planned(logs, progress, one=0)
        tensors = product.up(MAX_SUM)
        traced = product.trace(tensors, 1, lambda scores: scores.argmax(axis=1))
        states = self.known | {variable: int(state[0]) for variable, state in traced.items()}
        return float(tensors[-1].values), {variable: states[variable] for variable in over}

    def draw(self, count: int, rng: np.random.Generator) -> dict[int, Ints] | None:
        """Exact samples of the findings' nodes and their ancestors; None if there can be none."""

        def choose(scores: Floats) -> Ints:
            running = np.exp(scores - scores.max(axis=1, keepdims=True)).cumsum(axis=1)
            drawn: Ints = (running <= rng.random((len(scores), 1)) * running[:, -1:]).sum(axis=1)
            return drawn

        product = FactorProduct.planned(self.factors(self.relevant()), self.progress)
        tensors = product.up(LOG_SUM_PRODUCT)
        if tensors[-1].values == -np.inf:
            return None
        fixed = {
            variable: np.full(count, state, np.min_scalar_type(-self.graph.sizes[variable]))
            for variable, state in self.known.items()
        }
        return fixed | product.trace(tensors, count, choose)


def linked_groups(factors: Sequence[Factor], through: set[int]) -> list[list[int]]:
    """The positions of the factors that hold any of `through`, grouped where those link them."""
    holders: dict[int, list[int]] = {}
    for at, (scope, _) in enumerate(factors):
        for variable in through.intersection(scope):
            holders.setdefault(variable, []).append(at)

    def neighbours(at: int) -> list[int]:
        return [other for variable in factors[at].scope for other in holders.pop(variable, ())]

    groups = []
    for variable in list(holders):
        if variable in holders:
            groups.append(sorted(reachable(holders.pop(variable), neighbours)))
    return groups
