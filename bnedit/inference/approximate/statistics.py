"""Reads probabilities from batches of samples."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Iterator, Sequence

import numpy as np

from bnedit.inference.approximate.particles import (
    LEAST_MASS,
    Conditional,
    cost_of,
    draw,
    weight_classes,
)
from bnedit.inference.approximate.sampler import Sampler
from bnedit.inference.factors import Array, Factor
from bnedit.model import Floats


class Descendants:
    """Draws the nodes below the findings' ancestors, parents first."""

    def __init__(self, sampler: Sampler) -> None:
        self.steps = [Conditional(v, [table]) for v, table in sampler.model.descendants.items()]
        self._sampler = sampler

    def fill(self, states: Array, weights: Floats | None = None) -> Iterator[tuple[int, Array]]:
        """Each variable, once it is drawn, and the masses that it was drawn from."""
        is_stratified = self._sampler.is_stratified
        strata = weight_classes(weights) if is_stratified and weights is not None else None
        for step in self.steps:
            self._sampler.progress(0)
            masses = step.masses(states)[0]
            draw(masses, states[step.variable], self._sampler.rng, strata)
            yield step.variable, masses


class MarginalStatistic:
    """The posteriors of `targets`, one after another.

    It averages each one's distribution given its Markov blanket, not its states (Gelfand and Smith,
    1990), so a state too rare to be drawn still gets about its probability. If `is_hurried`, that
    is done only for nodes that have such a state.
    """

    def __init__(self, sampler: Sampler, targets: Sequence[int], is_hurried: bool = False) -> None:
        self._targets, self._progress, self._sizes = targets, sampler.progress, sampler.model.sizes
        self._descendants = Descendants(sampler)
        touching: dict[int, list[Factor]] = {variable: [] for variable in targets}
        for factor in sampler.model.factors:
            for variable in factor.scope:
                if variable in touching:
                    touching[variable].append(factor)
        touching = {variable: factors for variable, factors in touching.items() if factors}
        self._counted = touching if is_hurried else {}
        self._blankets = [] if is_hurried else [Conditional(*entry) for entry in touching.items()]
        self.cost = cost_of([*self._blankets, *self._descendants.steps])

    def __call__(self, states: Array, weights: Floats) -> Floats:
        narrow = weights.astype(np.float32)[:, :, None]
        found: dict[int, Floats] = dict.fromkeys(self._targets, np.empty(0))

        def read(variable: int, masses: Array) -> None:
            shares = masses / np.maximum(masses.sum(axis=0), LEAST_MASS)
            if shares.shape[1] == 1:
                found[variable] = np.outer(weights.sum(axis=1), shares)
            else:
                by_run = shares.reshape(-1, *weights.shape).transpose(1, 0, 2)
                found[variable] = (by_run @ narrow)[:, :, 0]

        for variable, factors in self._counted.items():
            drawn = (
                states[variable] == np.arange(self._sizes[variable], dtype=states.dtype)[:, None]
            )
            if drawn.any(axis=1).all():
                read(variable, drawn.astype(np.float32))
            else:
                read(variable, Conditional(variable, factors).masses(states)[0])
        for step in self._blankets:
            self._progress(0)
            read(step.variable, step.masses(states)[0])
        for variable, masses in self._descendants.fill(states, weights):
            if variable in found:
                read(variable, masses)
        return np.concatenate([np.empty((len(weights), 0)), *found.values()], axis=1)


class JointStatistic:
    """The joint table of `variables`, flattened."""

    def __init__(self, sampler: Sampler, variables: Sequence[int]) -> None:
        self._variables, self._descendants = variables, Descendants(sampler)
        self._shape = [sampler.model.sizes[variable] for variable in variables]
        self.cost = cost_of(self._descendants.steps)

    def __call__(self, states: Array, weights: Floats) -> Floats:
        deque(self._descendants.fill(states), maxlen=0)
        shape = len(weights), *self._shape
        runs = np.arange(len(weights)).repeat(weights.shape[1])
        cells = np.ravel_multi_index((runs, *states[list(self._variables)]), shape)
        sums: Array = np.bincount(cells, weights.ravel(), math.prod(shape))
        return sums.reshape(len(weights), -1)
