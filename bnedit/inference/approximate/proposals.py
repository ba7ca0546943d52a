"""Chooses the join graph to draw from, and how cautiously, by pilot runs.

Loopy messages can settle on one set of rare causes and all but rule out another as likely, so a
cautious proposal also visits what they think rare. Among many tiny probabilities it may then visit
nothing else. Its estimate of the total shows that: being unbiased, one is seldom far too high, so
one far below another has missed most of the posterior (Gogate, Bidyuk and Dechter, 2007).
"""

from __future__ import annotations

import math
from itertools import chain, repeat
from typing import NamedTuple

import numpy as np

from bnedit.inference.approximate.folding import FoldedModel
from bnedit.inference.approximate.join_graph import JoinGraph, Parents
from bnedit.inference.approximate.smc import Population, SequentialSampler
from bnedit.model import Floats, Progress

BATCH = 2**15
_FIRST_CELLS = 128
_MOST_CELLS = 2**20
_PASSES = 4
"""Between pilot runs."""
_PILOT_RUNS, _PILOT_PARTICLES = 2, 2000
_GOOD_ENOUGH, _POOR = 0.5, 0.125
"""Weights that are evener still gain little, and are often so because a small mode is left out."""
_LEAST_CAUTION = 0.7
"""Where few samples survive. Less still pleases pilots, but gives rare huge weights."""
_WORTHWHILE_GAIN, _NOT_BEHIND, _FAR_BEHIND = 1.05, 0.9, 0.8
_CAUTIONS = (1, 0.03), (1, 0), (0.6, 0), (0.3, 0), (0, 0)
"""Each with its floor under beliefs. The first that does not lose its way is used."""
_CONFIRMATIONS = 2
LOST, _MISSED = 3, 0.5
"""Gaps between the logarithms of totals: one that is no chance, and one that outweighs quality."""


class _Trial(NamedTuple):
    sampler: SequentialSampler
    quality: float
    """1 if all weights are equal, falling towards 0."""
    log_totals: Floats


class Proposal:
    """Starts with a sampler that is quick to make, in a few `passes`; `improve` seeks better."""

    def __init__(
        self, model: FoldedModel, rng: np.random.Generator, progress: Progress, passes: int
    ) -> None:
        self._model, self._rng, self._progress = model, rng, progress
        self._first = self._chosen = JoinGraph(
            model.factors, model.sizes, _FIRST_CELLS, model.parents
        )
        with np.errstate(divide="ignore"):
            self._first.propagate(passes, progress)
            self._best = _Trial(SequentialSampler(self._first, caution=1), 0, np.zeros(0))
        self._left = 0.0
        self._cautions = list(_CAUTIONS)
        self._surest_log_total = -math.inf

    @property
    def sampler(self) -> SequentialSampler:
        return self._best.sampler

    def run(
        self,
        runs: int,
        count: int,
        kept: int,
        sampler: SequentialSampler | None = None,
        is_stratified: bool = False,
    ) -> Population:
        """`kept` of `count` particles in each run, in batches that the processor's cache holds."""
        sampler, parts = sampler or self.sampler, []
        for batch in np.array_split(np.arange(runs), min(runs, -(-runs * count // BATCH))):
            states = self._model.blank_states(len(batch) * count)
            with np.errstate(divide="ignore"):
                parts.append(
                    sampler.run(states, len(batch), kept, self._rng, self._progress, is_stratified)
                )
        return Population(
            np.hstack([part.states for part in parts]),
            np.vstack([part.weights for part in parts]),
            np.hstack([part.log_totals for part in parts]),
            len(parts) / sum([1 / part.survival for part in parts]),
            sum([part.log_loss for part in parts]) / len(parts),
        )

    def take_most_care(self) -> None:
        """Draw from the most cautious proposal of the first graph, untried."""
        with np.errstate(divide="ignore"):
            self._best = self._best._replace(sampler=SequentialSampler(self._first, *_CAUTIONS[0]))

    def improve(self, allowed: float) -> float:
        """Pass more messages, then try larger tables. Returns how much of the work was done.

        Drawing parents first suits most networks, and a free order suits pedigrees.
        """
        self._left = allowed
        if self._first.is_exact:
            return 0
        with np.errstate(divide="ignore"):
            self._pilot(SequentialSampler(self._first, caution=0))  # A total to judge others by.
            self._best = self._most_cautious(self._first, 1)
            self._settle(self._first, self._best.quality, is_favoured=True)
            for parents, share in (self._model.parents, 0.6), ({}, 1):
                if self._best.quality < _GOOD_ENOUGH and (graph := self._largest(parents, share)):
                    # Where all are poor, work is better kept for particles: it must win at once.
                    before = self._best.quality if self._best.quality < _POOR else 0
                    self._settle(graph, before, is_favoured=bool(parents))
        return allowed - self._left

    def _largest(self, parents: Parents, share: float) -> JoinGraph | None:
        """The graph with the largest tables for which a `share` of the work left is enough."""
        model, cells = self._model, _FIRST_CELLS
        largest = None
        while cells <= _MOST_CELLS and not (largest and largest.is_exact):
            graph = JoinGraph(model.factors, model.sizes, cells, parents)
            self._left -= graph.planning_cost
            if graph.cost(2 * _PASSES) > share * self._left:
                break
            if cells > _FIRST_CELLS or not parents:
                largest = graph
            cells *= 8
        return largest

    def _settle(self, graph: JoinGraph, quality: float, is_favoured: bool) -> None:
        """Pass messages for as long as the pilot runs improve."""
        while self._best.quality < _GOOD_ENOUGH and graph.cost(_PASSES) <= self._left:
            self._left -= graph.cost(_PASSES)
            graph.propagate(_PASSES, self._progress)
            is_poor = self._best.quality < _POOR
            trial = self._most_cautious(graph, _LEAST_CAUTION if is_poor else 1)
            before, quality = quality, trial.quality
            # Pilots are noisy, so a later graph, which is slower to draw from, must clearly win.
            # Among poor ones they miss the rare huge weights, which more work makes rarer.
            gain = 1 if graph is self._chosen else _WORTHWHILE_GAIN
            gain = _NOT_BEHIND if is_poor and is_favoured else gain
            best, is_evener = self._best, quality > gain * self._best.quality
            if self._finds_more(trial, best) or (is_evener and not self._finds_more(best, trial)):
                self._chosen, self._best = graph, trial
            if graph.is_settled or quality <= max(
                _WORTHWHILE_GAIN * before, _FAR_BEHIND * self._best.quality
            ):
                return

    def _finds_more(self, one: _Trial, other: _Trial) -> bool:
        """A poor proposal has high totals by luck, so it must have them again."""
        if one.sampler.is_exact or other.sampler.is_exact:
            return one.sampler.is_exact
        bar = other.log_totals.max() + _MISSED
        trials = chain([one], map(self._pilot, repeat(one.sampler, _CONFIRMATIONS)))
        return all(trial.log_totals.min() > bar for trial in trials)

    def _most_cautious(self, graph: JoinGraph, share: float) -> _Trial:
        """A caution that has lost its way once is not tried again."""
        while True:
            caution, floor = self._cautions[0]
            trial = self._pilot(SequentialSampler(graph, share * caution, share**3 * floor))
            is_lost = trial.log_totals.mean() < self._surest_log_total - LOST
            if len(self._cautions) == 1 or not is_lost:
                return trial
            del self._cautions[0]

    def _pilot(self, sampler: SequentialSampler) -> _Trial:
        self._left -= sampler.cost.of(_PILOT_RUNS * _PILOT_PARTICLES)
        population = self.run(_PILOT_RUNS, _PILOT_PARTICLES, 1, sampler)
        alive, logs = float(population.weights.sum()) / _PILOT_RUNS, population.log_totals
        self._surest_log_total = max(self._surest_log_total, logs.min())
        return _Trial(sampler, alive / (1 + population.log_loss), logs)
