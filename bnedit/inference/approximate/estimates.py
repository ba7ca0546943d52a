"""Estimates, with margins from how far independent runs disagree.

Equal weights within one run prove nothing: all its samples may have missed the same region.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from bnedit.inference.approximate.particles import Cost
from bnedit.inference.approximate.proposals import LOST
from bnedit.inference.approximate.sampler import RUNS, Round, Sampler
from bnedit.inference.factors import Array
from bnedit.model import Floats

_GLANCE_WORK, _FIRST_WORK = 1.5e7, 5e7
_FIRST_SHARE = 0.01
_GROWTH = 3
_IMPROVING_SHARE = 0.18
_MOST_LENIENCE = 3.5
_LENIENT_FROM = 0.1
"""Past this share of the work, the margin that will do grows in step with the work done."""
_STRATIFIED_SHARE = 0.2
"""Stratified rounds go on to 2/precision² samples or this share of the work, so that their gain
is in accuracy and not in an early end."""
_UNSEEN = 3.0
"""What none of n samples reaches has, with 95% confidence, a probability below this over n."""
_SLIGHTED = 0.2
"""More can hide where an inexact proposal gives too little. This over the root of n covered the
small modes that were missed on dense, mostly deterministic networks."""
_LOG_TOTAL_SLACK = 5
"""The log total may have this many times the margin that is asked of a probability."""
_ROUNDING = 1e-5
"""Samples are weighed in single precision."""


class Statistic(Protocol):
    """Probabilities that can be read from samples."""

    cost: Cost

    def __call__(self, states: Array, weights: Floats) -> Floats:
        """Runs × probabilities, summed with the weights."""


@dataclass(frozen=True)
class Estimate:
    """Probabilities and the log total, each with half the width of its 95% interval."""

    values: Floats
    margins: Floats
    log_total: float
    log_total_margin: float
    effective: float
    """How many independent samples would be as precise."""


def estimates(
    sampler: Sampler, statistic: Statistic, work: float, precision: float
) -> Iterator[Estimate]:
    """Ever better estimates, until no margin is above `precision` or the `work` is done.

    Halving a margin takes four times the work, so a slow problem settles for a few times
    `precision`. There are none while no sample fits the findings.
    """
    rounds: list[Estimate] = []
    size, left = min(max(_FIRST_WORK, _FIRST_SHARE * work), work), work
    if work > _FIRST_WORK and not sampler.is_impossible:
        # An untried proposal may miss a mode in all its runs, and so look precise.
        left = max(size, left - sampler.proposal.improve(_IMPROVING_SHARE * work))
    for done in itertools.count():
        if left <= 0 or sampler.is_impossible:
            return
        if left < 2 * size:
            # Work beyond the largest round could only go into moves, so two rounds share it.
            fits = left <= max(size, sampler.largest_round(statistic.cost))
            size = max(left if fits else left / 2, min(_FIRST_WORK, work))
        sampler.progress.done = 1 - left / work
        if found := _estimate(sampler.round(size, statistic.cost), statistic):
            rounds.append(found)
            if done:
                sampler.learn(found.margins, size)
            yield (best := _pooled(rounds))
            widest = best.margins.max(initial=best.log_total_margin / _LOG_TOTAL_SLACK)
            spent = (work - left + size) / work
            lenience = min(max(1, spent / _LENIENT_FROM), _MOST_LENIENCE)
            is_early = spent < _STRATIFIED_SHARE and best.effective * precision**2 < 2
            if widest <= precision * lenience and not (sampler.is_stratified and is_early):
                return
        left -= size
        size = min(_GROWTH * size, max(size, sampler.largest_round(statistic.cost)))


def first_estimate(sampler: Sampler, statistic: Statistic) -> Estimate | None:
    """With no time for pilots, two proposals answer, and the margins take in their difference."""
    plain = next(estimates(sampler, statistic, _GLANCE_WORK, 0), None)
    if plain is None or sampler.proposal.sampler.is_exact:
        return plain
    sampler.proposal.take_most_care()
    careful = next(estimates(sampler, statistic, _GLANCE_WORK, 0), None)
    if careful is None or careful.log_total < plain.log_total - LOST:
        return plain
    best = careful if careful.log_total > plain.log_total else plain
    margins = np.hypot(best.margins, careful.values - plain.values).clip(max=1)
    spread = math.hypot(best.log_total_margin, careful.log_total - plain.log_total)
    return replace(best, margins=margins, log_total_margin=spread)


def _estimate(round_: Round, statistic: Statistic) -> Estimate | None:
    if round_.log_totals.max() == -np.inf:
        return None
    sums, masses, batches = np.zeros(1), np.zeros(RUNS), 0
    for states, weights in round_.batches:
        sums, batches = sums + statistic(states, weights), batches + 1
        masses += weights.sum(axis=1)
    if not batches:
        return None
    alive = masses > 0
    runs, shares = sums[alive] / masses[alive, None], masses[alive] / masses.sum()
    values = shares @ runs
    variances = shares**2 @ (runs - values) ** 2 * len(runs) / max(len(runs) - 1, 1)
    binomial = values * np.maximum(1 - values, 0)
    effective = float(round_.chains)
    if binomial.sum() > 0.1:
        measured = binomial.sum() / max(variances.sum(), 1e-300)
        effective = max(min(measured, effective * batches), len(runs))
    # Runs count equally, which is right once their chains have forgotten where they began. So far
    # as they differ more than such chains would, weighing them by their totals may be right.
    totals = np.exp(round_.log_totals - round_.log_totals.max())
    memory = np.clip(1 - binomial / round_.chains / np.maximum(variances, 1e-300), 0, 1)
    doubt = memory * (totals[alive] @ runs / totals[alive].sum() - values)
    unseen = (_UNSEEN / effective) ** 2 + (0 if round_.is_exact else _SLIGHTED**2 / effective)
    squares = student_point(len(runs)) ** 2 * variances + doubt**2 + unseen
    margins = np.minimum(np.sqrt(squares) + _ROUNDING, 1) if len(runs) > 1 else np.ones_like(values)
    log_total = round_.log_totals.max() + math.log(totals.mean())
    spread = student_point(RUNS) * totals.std(ddof=1) / totals.mean() / math.sqrt(RUNS)
    # Totals that differ by orders of magnitude say little about their mean.
    skew = log_total - round_.log_totals[round_.log_totals > -np.inf].mean()
    spread = math.hypot(spread, skew) + _ROUNDING
    return Estimate(values, margins, float(log_total), spread, effective)


def student_point(runs: int) -> float:
    """The 97.5% point of Student's t for the mean of `runs`, by Fisher's expansion."""
    freedom = max(runs - 1, 1)
    return 1.96 + 2.372 / freedom + 2.823 / freedom**2 + 5.55 / freedom**3


def _pooled(parts: Sequence[Estimate]) -> Estimate:
    """Each round counts by its precision."""
    counts = np.array([part.effective for part in parts])
    shares = counts / counts.sum()
    values = shares @ np.array([part.values for part in parts])
    margins = np.sqrt(shares**2 @ np.square([part.margins for part in parts]))
    precisions = np.array([part.log_total_margin for part in parts]) ** -2
    log_total = float(np.average([part.log_total for part in parts], weights=precisions))
    spread = float(precisions.sum() ** -0.5)
    return Estimate(values, margins, log_total, spread, float(counts.sum()))
