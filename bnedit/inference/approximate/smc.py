"""Sequential Monte Carlo: particles grow a variable at a time, and are resampled as they go.

The join graph's messages stand in for the factors not yet reached, so that particles head for the
findings from the start (Lindsten, Helske and Vihola, 2018).
"""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from bnedit.inference.approximate.join_graph import JoinGraph
from bnedit.inference.approximate.particles import (
    Conditional,
    Cost,
    cost_of,
    draw,
    scaled_exp,
    systematic_resample,
    weight_classes,
)
from bnedit.inference.factors import Array
from bnedit.model import Floats, Progress

_RESAMPLE_BELOW = 0.5
_SPLITS_BETWEEN_CHECKS = 4
_WEIGHING = 1.2
"""The work of drawing, weighing and resampling, over that of drawing."""


@dataclass(frozen=True)
class Population:
    """The particles of independent runs, one run after another."""

    states: Array
    weights: Floats
    """Runs × particles. A row sums to 1, or to 0 if no particle of the run fits the findings."""
    log_totals: Floats
    """Each run's estimate of the sum of the product of the factors."""
    survival: float
    """The effective number of distinct ancestors, as a share of the particles."""
    log_loss: float
    """The sum of log(particles / effective particles) over the stretches between resamplings."""


class SequentialSampler:
    """`cost` is for each particle, and `finishing` on top for each that is kept."""

    def __init__(self, graph: JoinGraph, caution: float, floor: float = 0) -> None:
        self._log_weight, steps = graph.proposal(caution, floor)
        self.is_exact = graph.is_exact
        self.is_impossible = self._log_weight == -np.inf
        # What no weight depends on is drawn last, and only for the particles that are kept.
        self._steps: list[tuple[Conditional, bool, set[int]]] = []
        self._last_steps: list[Conditional] = []
        needed: set[int] = set()
        for step, is_split in reversed(steps):
            if is_split or step.variable in needed:
                self._steps.append((step, is_split, {step.variable, *step.given} - needed))
                needed |= step.given
            else:
                self._last_steps.append(step)
        self._steps.reverse()
        self._last_steps.reverse()
        fixed, each = cost_of([step for step, _, _ in self._steps])
        self.cost, self.finishing = Cost(fixed, _WEIGHING * each), cost_of(self._last_steps)

    def run(
        self,
        states: Array,
        runs: int,
        kept: int,
        rng: np.random.Generator,
        progress: Progress,
        is_stratified: bool,
    ) -> Population:
        """Fill the blank `states`, shared equally among the `runs`, and keep `kept` of each."""
        count = states.shape[1] // runs
        weights, log_totals = np.ones((runs, count)), np.full(runs, self._log_weight)
        # Only what later steps read is resampled at once; the rest is traced back at the end.
        live: set[int] = set()
        generations: list[tuple[list[int], Array]] = []
        finished: list[int] = []
        log_loss, splits = 0.0, 0
        logs: Array | float = 0.0
        for step, is_split, last_read in self._steps:
            progress(0)
            masses, top = step.masses(states)
            strata = weight_classes(weights) if is_stratified else None
            sums = draw(masses, states[step.variable], rng, strata)
            live.add(step.variable)
            live -= last_read
            finished += last_read
            if not is_split:
                continue
            weights.ravel()[:] *= sums
            logs = logs + top
            splits += 1
            if splits % _SPLITS_BETWEEN_CHECKS:
                continue
            log_totals, logs = log_totals + _normalise(weights, logs), 0.0
            if (share := _effective_share(weights)) < _RESAMPLE_BELOW:
                chosen = systematic_resample(weights, count, rng)
                states[list(live)] = states.take(list(live), axis=0).take(chosen, axis=1)
                generations.append((finished, chosen))
                finished, log_loss = [], log_loss - math.log(share)
                weights[:] = 1
        log_totals += _normalise(weights, logs)
        weights[log_totals == -np.inf] = 0
        log_loss -= math.log(_effective_share(weights))
        lines = weights.ravel()
        for _, chosen in reversed(generations):
            lines = np.bincount(chosen, lines, len(lines))
        places = np.arange(weights.size)
        if kept < count:
            places = systematic_resample(weights, kept, rng)
            weights = weights.any(axis=1, keepdims=True).repeat(kept, axis=1)
        found = states.take(places, axis=1)
        for variables, chosen in reversed(generations):
            places = chosen.take(places)
            found[variables] = states.take(variables, axis=0).take(places, axis=1)
        strata = weight_classes(weights) if is_stratified else None
        for step in self._last_steps:
            progress(0)
            draw(step.masses(found)[0], found[step.variable], rng, strata)
        survival = _effective_share(lines.reshape(runs, count))
        return Population(found, weights / kept, log_totals, survival, log_loss)


def _normalise(weights: Floats, logs: Array | float) -> Floats:
    """Scale each run's `weights * exp(logs)` to a mean of 1. Returns the log of the mean before."""
    if not isinstance(logs, float):
        masses, logs = scaled_exp((np.log(weights.ravel()) + logs).reshape(weights.shape).T)
        weights[:] = masses.T
    means = weights.mean(axis=1)
    weights /= np.where(means > 0, means, 1)[:, None]
    log_means: Floats = np.log(means) + logs
    return log_means


def _effective_share(weights: Array) -> float:
    """Kish's effective sample size over the size, in the runs whose weights have a mean of 1."""
    squares = float(np.einsum("ij,ij->", weights, weights))
    return float(weights.sum()) / squares if squares else 1
