"""Rounds of independent runs: sequential Monte Carlo, then Gibbs moves where it degenerates."""

from __future__ import annotations

import itertools
import math
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from bnedit.caching import cached_property
from bnedit.inference.approximate.folding import FoldedModel
from bnedit.inference.approximate.gibbs import GibbsBlock, random_blocks
from bnedit.inference.approximate.particles import Cost, systematic_resample
from bnedit.inference.approximate.proposals import BATCH, Proposal
from bnedit.inference.factors import Array
from bnedit.model import Floats, Progress

RUNS = 16
_STATE_CELLS = 2**26
_MOST_PARTICLES = 8192
_FEWEST_PARTICLES = 16
_HEALTHY_SURVIVAL = 0.25
_EVEN_SURVIVAL = 0.6
"""Below this the weights make most of the noise, and stratifying does not pay for its time."""
_STRATIFYING_COST = 24
"""Of a particle, for each variable."""
_KEPT_AN_ANCESTOR = 6
_FEW_ANCESTORS = 8
"""In a run. With fewer, the particles are always moved."""
_ALIKE_TOTALS = 0.5
_MOVING_WORK = 1e8
"""Smaller rounds cannot pay for planning blocks."""
_LEAST_DRAWING = 3e8
_FREE = Cost(0, 0)
_MOST_SWEEPS = 400
_CHAINS_AN_ANCESTOR = 2
_DRAWING_SHARE = 0.35
"""Of a round with moves."""
_BLOCK_CELLS = 32
_BLOCKS = 24
_PLANNING_COST = 40_000
"""Of a block, for each variable."""


@dataclass(frozen=True)
class Round:
    """`batches` of states and their weights, as in a `Population`. Read each before the next."""

    log_totals: Floats
    batches: Iterator[tuple[Array, Floats]]
    chains: int
    """At most this many of the samples are independent."""
    is_exact: bool = False
    """Whether they were drawn straight from the posterior."""


@dataclass
class _HeldProgress:
    """Reports `done`, whatever it is told. As a method it would tie the tables into a cycle."""

    report: Progress
    done: float = 0

    def __call__(self, _: float) -> None:
        self.report(self.done)


class Sampler:
    """Draws the findings' ancestors from their posterior."""

    def __init__(
        self, model: FoldedModel, rng: np.random.Generator, progress: Progress, passes: int = 2
    ) -> None:
        self.model, self.rng, self.progress = model, rng, _HeldProgress(progress)
        self.may_stratify = False
        """Stratified samples give better averages, but are slower and not independent."""
        self.proposal = Proposal(model, rng, self.progress, passes)
        self._blocks: list[GibbsBlock] = []
        self._survival, self._moves_pay = 1.0, True
        self._has_moved = False
        self._yields = {True: np.zeros(2), False: np.zeros(2)}
        """The precision gained and the work done, with moves and without."""

    @property
    def is_impossible(self) -> bool:
        """Whether the zeros of the tables have proved that no sample can fit the findings."""
        return self.proposal.sampler.is_impossible or self.model.log_constant == -np.inf

    @property
    def is_stratified(self) -> bool:
        return self.may_stratify and self._survival > _EVEN_SURVIVAL

    def largest_round(self, reading: Cost) -> float:
        """The work of a round that has as many particles as memory should hold."""
        return RUNS * self._most_particles * self._particle_cost(reading)

    @property
    def _kept_share(self) -> float:
        """Particles of one ancestor are much alike, so a few of them are enough to read."""
        return min(1, _KEPT_AN_ANCESTOR * self._survival)

    @property
    def _most_particles(self) -> int:
        cells = _STATE_CELLS // len(self.model.sizes)
        kept = min(_MOST_PARTICLES, cells // RUNS + 1)
        return int(min(BATCH, cells + 1, kept / self._kept_share))

    def _particle_cost(self, reading: Cost) -> float:
        sampler = self.proposal.sampler
        each = sampler.cost.each + self._kept_share * (sampler.finishing.each + reading.each)
        if self.is_stratified:
            each += _STRATIFYING_COST * (len(self.model.variables) + len(self.model.descendants))
        will_move = self._moves_pay and self._survival <= _HEALTHY_SURVIVAL
        return each / _DRAWING_SHARE if will_move else each

    def round(self, work: float, reading: Cost) -> Round:
        """About `work`, which includes `reading` each batch."""
        sampler = self.proposal.sampler
        count = int(work / (RUNS * self._particle_cost(reading)))
        count = max(_FEWEST_PARTICLES, min(count, self._most_particles))
        kept = max(_FEWEST_PARTICLES, int(self._kept_share * count))
        population = self.proposal.run(RUNS, count, kept, is_stratified=self.is_stratified)
        states, weights = population.states, population.weights
        log_totals = population.log_totals + self.model.log_constant
        if not weights.any():
            self.may_stratify = False
            return Round(log_totals, iter([]), 1)
        self._survival = population.survival
        ancestors = min(count * population.survival, kept)
        may_move = work >= _MOVING_WORK and (self._moves_pay or ancestors < _FEW_ANCESTORS)
        self._has_moved = may_move and population.survival <= _HEALTHY_SURVIVAL
        if not self._has_moved:
            # Weighing runs by their totals removes their bias, unless a few then outweigh the rest.
            totals = np.exp(log_totals - log_totals.max())
            if totals.std() < _ALIKE_TOTALS * totals.mean():
                weights = weights * (totals / totals.mean())[:, None]
            independent = max(1, int(RUNS * ancestors))
            return Round(log_totals, iter([(states, weights)]), independent, sampler.is_exact)
        # Few ancestors are left, so fewer and longer chains are worth more.
        longest = work / (RUNS * _MOST_SWEEPS * (sampler.cost.each + sampler.finishing.each))
        chains = int(min(max(_CHAINS_AN_ANCESTOR * ancestors, longest, 8), kept))
        states = states.take(systematic_resample(weights, chains, self.rng), axis=1)
        weights = np.repeat(weights.sum(axis=1, keepdims=True) / chains, chains, axis=1)
        left = max(work - sampler.cost.of(RUNS * count), work / 2)
        batches = self._moved(states, weights, left, reading.of(weights.size))
        return Round(log_totals, batches, RUNS * chains)

    def learn(self, margins: Floats, work: float) -> None:
        """Hear what the last round gave, to choose between rounds with moves and without."""
        # The widest margins are what counts, but any one of them is too noisy.
        self._yields[self._has_moved] += np.sum(margins**4, initial=1e-30) ** -0.5, work
        moved, plain = (gain / done if done else math.inf for gain, done in self._yields.values())
        self._moves_pay = moved >= plain and len(margins) > 0

    def _moved(
        self, states: Array, weights: Floats, work: float, reading: float
    ) -> Iterator[tuple[Array, Floats]]:
        """The states after each few moves, from a third of the way on."""
        spent = unread = 0.0
        for block in self._cycled_blocks(work / 4):
            with np.errstate(divide="ignore"):
                block.move(states, self.rng, self.progress)
            cost = block.cost.of(weights.size)
            spent, unread = spent + cost, unread + cost
            if spent >= work or (spent > work / 3 and unread > 2 * reading):
                yield states, weights
                spent, unread = spent + reading, 0
                if spent >= work:
                    return

    def draw(self, count: int, work: float) -> Array | None:
        """`count` nearly independent samples; None if rounds of `work` in all yield none."""
        each = self.proposal.sampler.cost.each + self.proposal.sampler.finishing.each
        self.proposal.improve(min(work / 4, _LEAST_DRAWING + count * each))
        drawn, missing = [self.model.blank_states(0)], count
        size = _LEAST_DRAWING + 4 * count * each
        while missing and work > 0 and not self.is_impossible:
            self.progress.done = 1 - missing / count
            size = min(size, max(_LEAST_DRAWING, self.largest_round(_FREE)))
            round_ = self.round(size, _FREE)
            last = deque(round_.batches, maxlen=1)
            if last and last[0][1].any():
                states, weights = last[0]
                taken = min(missing, 1 + round_.chains // 2)
                chosen = systematic_resample(weights.reshape(1, -1), taken, self.rng)
                drawn.append(states.take(self.rng.permutation(chosen), axis=1))
                missing -= taken
            else:
                work -= size
            size *= 2
        return None if missing or self.is_impossible else np.hstack(drawn)

    def _cycled_blocks(self, planning: float) -> Iterator[GibbsBlock]:
        """Endless blocks. New ones are added to those at hand with up to `planning` work."""
        new = math.ceil(planning / (_PLANNING_COST * len(self.model.variables)))
        self._blocks += itertools.islice(self._new_blocks, min(new, _BLOCKS - len(self._blocks)))
        return itertools.cycle(self._blocks)

    @cached_property
    def _new_blocks(self) -> Iterator[GibbsBlock]:
        model = self.model
        return random_blocks(model.factors, model.sizes, model.hidden, _BLOCK_CELLS, self.rng)
