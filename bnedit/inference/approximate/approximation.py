"""The questions that can be put to a network that is too wide for exact inference."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NoReturn

import numpy as np

from bnedit.caching import cached_property
from bnedit.inference.answers import DEFAULT_SAMPLES, Beliefs, Explanation, JointPosterior
from bnedit.inference.approximate.estimates import Estimate, Statistic, estimates, first_estimate
from bnedit.inference.approximate.exact_parts import ExactParts
from bnedit.inference.approximate.folding import FoldedModel
from bnedit.inference.approximate.sampler import Sampler
from bnedit.inference.approximate.search import best_found
from bnedit.inference.approximate.soft_evidence import BeliefSampler, fitted_evidence
from bnedit.inference.approximate.statistics import Descendants, JointStatistic, MarginalStatistic
from bnedit.inference.elimination import EliminationQuery
from bnedit.inference.evidence import IndexedEvidence
from bnedit.model import Floats, ImpossibleEvidence, Ints, ModelError, TooLarge
from bnedit.model.logarithms import from_logs, to_logs

_WORK_A_SAMPLE = 100_000
_LEAST_WORK = 5e7
_EXACT_SHARE = 0.25
_PATIENT_SAMPLES = 10_000
"""From here on, seconds may be spent on trying for exact answers."""
_SIDE_SHARE = 0.2
"""Of the work, for a number that is not the answer itself."""
_SEARCHED_CASES = 256


class Approximation:
    """Answers under the findings of `query`. The same `samples` and `seed` give the same ones."""

    def __init__(
        self, query: EliminationQuery, samples: int = DEFAULT_SAMPLES, seed: int = 0
    ) -> None:
        if samples < 1:
            raise ModelError(f"Cannot estimate from {samples} samples.")
        self._asked, self._samples, self._seed = query, samples, seed
        self._work = max(_WORK_A_SAMPLE * samples, _LEAST_WORK)
        self._shown_margin = math.inf

    @cached_property
    def _rng(self) -> np.random.Generator:
        return np.random.default_rng(self._seed)

    def _under(self, evidence: IndexedEvidence) -> EliminationQuery:
        asked = self._asked
        return EliminationQuery(asked.graph, asked.tables, evidence, asked.progress)

    @cached_property
    def _query(self) -> EliminationQuery:
        """With beliefs turned into likelihoods, if that can be done exactly."""
        asked = self._asked
        return self._under(fitted_evidence(asked)) if asked.evidence.beliefs else asked

    def _exact_parts(self) -> ExactParts:
        return ExactParts(self._query, _EXACT_SHARE * self._work, self._samples >= _PATIENT_SAMPLES)

    def _sampler(self, query: EliminationQuery, targets: Iterable[int], passes: int = 2) -> Sampler:
        if query.evidence.beliefs:
            return BeliefSampler(query, targets, self._rng)
        return Sampler(FoldedModel(query, targets), self._rng, query.progress, passes)

    def _estimates(self, sampler: Sampler, statistic: Statistic, work: float) -> Iterator[Estimate]:
        found = None
        for found in estimates(sampler, statistic, work, precision=self._samples**-0.5):
            yield found
        if found is None:
            self._give_up(sampler)

    def _give_up(self, sampler: Sampler) -> NoReturn:
        if sampler.is_impossible:
            raise ImpossibleEvidence
        evidence = self._asked.evidence
        allowed = {variable: to_logs(np.sign(row)) for variable, row in evidence.beliefs.items()}
        with suppress(TooLarge):
            if not self._under(evidence.with_log_likelihoods(allowed)).is_possible():
                raise ImpossibleEvidence
        raise TooLarge(
            "The network is too wide for an exact answer, and a search found no case that fits "
            "the evidence: it may be impossible."
        )

    # Posteriors

    def first_beliefs(self) -> Beliefs | None:
        """A rough answer for every node at once; None if even that is not quick to find."""
        query = self._asked
        sampled = [v for v in range(len(query.graph.names)) if not self._is_given(v)]
        sampler = self._sampler(query, sampled, passes=1)
        statistic = MarginalStatistic(sampler, sampled, is_hurried=True)
        found = first_estimate(sampler, statistic)
        if found is None:
            return None
        if query.evidence.beliefs or not query.evidence.variables:
            try:
                total = self._without_beliefs(1).log_evidence(may_be_exact=False)
            except TooLarge:
                return None
        else:
            total = found.log_total + query.evidence.log_scale, found.log_total_margin
        self._shown_margin = found.margins.max(initial=0)
        return self._beliefs(None, {}, sampled, found, total)

    def beliefs(self, names: list[str] | None) -> Beliefs:
        return deque(self.improving_beliefs(names), maxlen=1)[0]

    def improving_beliefs(self, names: list[str] | None) -> Iterator[Beliefs]:
        query, index = self._query, self._query.graph.index
        targets = dict.fromkeys(index[name] for name in (index if names is None else names))
        parts = self._exact_parts().solve(targets)
        sampled = [v for v in targets if v not in parts.rows and not self._is_given(v)]
        total = None
        if self._asked.evidence.beliefs:
            total = self._without_beliefs(int(_SIDE_SHARE * self._samples) + 1).log_evidence()
        elif parts.log_total is not None:
            total = parts.log_total + query.evidence.log_scale, 0.0
        if total is not None and parts.log_total is not None and not sampled:
            yield self._beliefs(names, parts.rows, [], None, total)
            return
        sampler = self._sampler(query, sampled)
        sampler.may_stratify = bool(sampled)
        work = self._work if sampled else _SIDE_SHARE * self._work
        for found in self._estimates(sampler, MarginalStatistic(sampler, sampled), work):
            own_total = found.log_total + query.evidence.log_scale, found.log_total_margin
            beliefs = self._beliefs(names, parts.rows, sampled, found, total or own_total)
            # One that is rougher than `first_beliefs` is held back, unless it is the last.
            if is_shown := beliefs.widest_margin < self._shown_margin:
                self._shown_margin = math.inf
                yield beliefs
        if not is_shown:
            yield beliefs

    def _is_given(self, variable: int) -> bool:
        return variable in self._asked.known or variable in self._asked.evidence.beliefs

    def _without_beliefs(self, samples: int) -> Approximation:
        return Approximation(self._under(self._asked.evidence.with_log_likelihoods({})), samples)

    def log_evidence(self, may_be_exact: bool = True) -> tuple[float, float]:
        """The logarithm of P(evidence), and its margin."""
        query = self._query
        if not query.evidence.variables:
            return 0.0, 0.0
        if may_be_exact and (log_total := self._exact_parts().solve(()).log_total) is not None:
            return log_total + query.evidence.log_scale, 0.0
        sampler = self._sampler(query, ())
        *_, found = self._estimates(sampler, MarginalStatistic(sampler, ()), self._work)
        return found.log_total + query.evidence.log_scale, found.log_total_margin

    def _beliefs(
        self,
        names: list[str] | None,
        exact: Mapping[int, Floats],
        sampled: Sequence[int],
        found: Estimate | None,
        total: tuple[float, float],
    ) -> Beliefs:
        asked, graph = self._asked, self._asked.graph
        flat, margins, start = np.zeros(graph.starts[-1]), {}, 0
        flat[[graph.starts[v] + s for v, s in asked.known.items() if v < len(graph.names)]] = 1
        rows = {**exact, **asked.evidence.beliefs}
        for variable in sampled:
            assert found is not None
            place = slice(start, start := start + graph.sizes[variable])
            rows[variable] = found.values[place]
            margins[graph.names[variable]] = found.margins[place]
        for variable, row in rows.items():
            flat[graph.starts[variable] : graph.starts[variable + 1]] = row
        return Beliefs(graph, graph.normalised(flat), total[0], names, margins, total[1])

    # Other questions

    def joint(self, variables: Sequence[int]) -> JointPosterior:
        query = self._query
        shape = [query.graph.sizes[variable] for variable in variables]
        table, margins = np.zeros(shape), np.zeros(shape)
        free = [variable for variable in variables if variable not in query.known]
        place = tuple([query.known.get(variable, slice(None)) for variable in variables])
        if not query.evidence.beliefs:
            with suppress(TooLarge):
                logs = self._exact_parts().log_joint(free)
                # The components left out must at least be possible.
                Approximation(query, self._samples // 100 + 1).draw(1)
                table[place] = from_logs(logs - logs.max())
                return JointPosterior(table / table.sum(), margins)
        sampler = self._sampler(query, free)
        *_, found = self._estimates(sampler, JointStatistic(sampler, free), self._work)
        table[place] = found.values.reshape(table[place].shape)
        margins[place] = found.margins.reshape(table[place].shape)
        return JointPosterior(table / table.sum(), margins)

    def draw(self, count: int) -> dict[int, Ints]:
        """`count` states of the findings' nodes and their ancestors."""
        query = self._query
        sampler = self._sampler(query, ())
        states = sampler.draw(count, self._work)
        if states is None:
            self._give_up(sampler)
        above = {*query.relevant(query.evidence.beliefs), *query.known}
        return {
            variable: states[variable] for variable in above if variable < len(query.graph.names)
        }

    def most_probable(self, over: Sequence[int]) -> Explanation:
        query, graph = self._query, self._query.graph
        fitting_margin = 0.0
        if query.evidence.beliefs:
            fitter = BeliefSampler(query, (), self._rng)
            held, fitting_margin = fitter.fitted(_SIDE_SHARE * self._work) or self._give_up(fitter)
            query = self._under(held)
        sampler = self._sampler(query, over)
        states = sampler.draw(_SEARCHED_CASES, self._work)
        if states is None:
            self._give_up(sampler)
        deque(Descendants(sampler).fill(states), maxlen=0)
        best = best_found(sampler, states, over, _SIDE_SHARE * self._work)
        held = query.evidence
        chosen = held.with_log_likelihoods({})
        log_weight = 0.0
        for variable, state in best.items():
            chosen.observed[variable] = state
            chosen.likelihoods.pop(variable, None)
            if variable in chosen.log_likelihoods:
                log_weight += chosen.log_likelihoods.pop(variable)[state]
        samples = int(_SIDE_SHARE * self._samples) + 1
        (above, above_margin), (below, below_margin) = (
            Approximation(self._under(evidence), samples).log_evidence()
            for evidence in (chosen, held)
        )
        return Explanation(
            {graph.names[v]: graph.states[v][state] for v, state in best.items()},
            min(float(above + log_weight - below), 0.0),
            exact=False,
            log_probability_margin=math.hypot(above_margin, below_margin, fitting_margin),
        )
