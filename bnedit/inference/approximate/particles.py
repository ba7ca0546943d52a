"""Many joint states side by side, and the tables that they index.

States are an array of variables × particles. Tables hold natural logarithms.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from bnedit.caching import cached_property
from bnedit.inference.factors import Array, Factor, aligned

LOWEST = -1e30
"""Subtracted in place of a maximum of -inf, which would give NaN."""
LEAST_MASS = np.finfo(np.float32).tiny
_MANY_PARTICLES = 4096
"""From here on, it pays to prepare tables that are quicker to read."""
_MERGED_CELLS = 2**14
_LINEAR_RANGE = 70.0
"""Masses whose logarithms differ by less can be multiplied in single precision."""
_TIE_BITS = 22
"""Of a sorting key's 32, those below the mean state."""
_GOLDEN_STEP = np.uint32(0x9E3779B8)
"""2³² over the golden ratio, made even."""
CALL_COST = 1200
"""A call of numpy, in the operations that `Cost` counts."""


class Cost(NamedTuple):
    """Work, in operations on one number. It is counted and never timed, so that results repeat."""

    fixed: float
    each: float

    def of(self, particles: int) -> float:
        return self.fixed + self.each * particles


class Lookup:
    """A factor as a table over its `inside` variables, for each particle's states of the rest."""

    def __init__(self, factor: Factor, inside: Sequence[int]) -> None:
        scope, values = factor
        axes = [scope.index(variable) for variable in inside if variable in scope]
        rest = [axis for axis, variable in enumerate(scope) if variable not in inside]
        shape = [values.shape[scope.index(v)] if v in scope else 1 for v in inside]
        table = values.transpose(axes + rest).astype(np.float32, order="C")
        self._table: Array = table.reshape(*shape, -1)
        self.outside = [scope[axis] for axis in rest]
        # The narrower the integers, the quicker the row numbers.
        strides = [stride // table.itemsize for stride in table.strides[len(axes) :]]
        self._strides = np.array(strides, np.min_scalar_type(-self._table.shape[-1]))
        self.cost = 2 + len(rest) / 4 + 1.5 * math.prod(shape)

    def __call__(self, states: Array) -> Array:
        """The last axis runs over the particles, or has length 1 if they all agree."""
        if not self.outside:
            return self._table
        if len(self.outside) == 1:
            rows = states[self.outside[0]]
        else:
            rows = np.einsum("i,ij->j", self._strides, states.take(self.outside, axis=0))
        found: Array = self._table.take(rows, axis=-1)
        return found


class Conditional:
    """One variable's distribution in each particle, in proportion to a product of factors."""

    def __init__(self, variable: int, factors: Sequence[Factor]) -> None:
        self.variable, self._factors = variable, factors
        self._lookups = [Lookup(factor, [variable]) for factor in factors]
        self.given = {other for lookup in self._lookups for other in lookup.outside}
        self.calls = 3 + 2 * len(factors)
        self.cost = 6 + sum([lookup.cost for lookup in self._lookups])

    def masses(self, states: Array) -> tuple[Array, Array | float]:
        """States × particles, and the logarithm of what they were divided by."""
        if states.shape[1] < _MANY_PARTICLES or self._linear is None:
            return scaled_exp(total([lookup(states) for lookup in self._lookups]))
        lookups, top = self._linear
        return reduce(np.multiply, [lookup(states) for lookup in lookups]), top

    @cached_property
    def _linear(self) -> tuple[list[Lookup], float] | None:
        """Fewer tables, of masses in place of logarithms; None if a product could underflow."""
        lookups, tops, spread = [], 0.0, 0.0
        for scope, logs in _merged(self._factors):
            top = float(logs.max(initial=LOWEST))
            tops, spread = tops + top, spread + top - logs.min(initial=top, where=logs > -np.inf)
            lookups.append(Lookup(Factor(scope, np.exp(logs - top)), [self.variable]))
        return (lookups, tops) if spread < _LINEAR_RANGE else None


def _merged(factors: Sequence[Factor]) -> Iterator[Factor]:
    """The same product, with small factors multiplied together."""
    groups: list[tuple[dict[int, int], list[Factor]]] = []
    for factor in sorted(factors, key=lambda factor: -factor.values.size):
        own = dict(zip(factor.scope, factor.values.shape, strict=True))
        for sizes, members in groups:
            if math.prod((sizes | own).values()) <= _MERGED_CELLS:
                sizes |= own
                members.append(factor)
                break
        else:
            groups.append((own, [factor]))
    for sizes, members in groups:
        terms = [
            aligned(factor, [v for v in sizes if v in factor.scope]).reshape(
                [size if v in factor.scope else 1 for v, size in sizes.items()]
            )
            for factor in members
        ]
        yield Factor(tuple(sizes), total(terms))


def cost_of(steps: Sequence[Conditional]) -> Cost:
    calls = sum([step.calls for step in steps])
    return Cost(3 * CALL_COST * calls, 1 + sum([step.cost for step in steps]))


def total(terms: Sequence[Array]) -> Array:
    return sum(terms[1:], terms[0])


def scaled_exp(logs: Array) -> tuple[Array, Array]:
    """`exp` of `logs` less their maximum along the first axis, and that maximum."""
    top = np.maximum.reduce(logs, initial=LOWEST)
    shifted = logs - top
    return np.exp(shifted, out=shifted), top


def draw(masses: Array, out: Array, rng: np.random.Generator, strata: Array | None = None) -> Array:
    """Fill `out` with a state from each column of `masses`, and return the columns' sums.

    The draws are independent, or else stratified within the `strata` of `weight_classes`.
    """
    running = [masses[0]]
    for row in masses[1:]:
        running.append(running[-1] + row)
    # In (0, 1], so that a state without mass is never drawn.
    if strata is not None:
        chances = _stratified(running, strata, rng)
    else:
        chances = 1 - rng.random(len(out), np.float32)
    chances = chances * running[-1]
    out[:] = running[0] < chances
    for bound in running[1:-1]:
        out += bound < chances
    sums: Array = running[-1]
    return sums


def weight_classes(weights: Array) -> Array:
    """Runs × particles, in the top two bits. Light particles would leave gaps among the heavy."""
    classes = np.minimum(2.5 * weights / max(weights.mean(), LEAST_MASS), 3)
    return np.asarray(classes.astype(np.uint32) << 30)


def _stratified(running: list[Array], strata: Array, rng: np.random.Generator) -> Array:
    """Numbers in (0, 1], evenly spread among the particles of a run whose masses are alike.

    A lattice is dealt out in the order of the mean states, as in array-RQMC (L'Ecuyer, Lécot and
    Tuffin, 2008). Each run shifts it at random, so every number is uniform, and runs independent.
    """
    runs, count = strata.shape
    means = total(running) / np.maximum(running[-1], LEAST_MASS)
    # One integer sorts far quicker than `argsort`: class, mean, random bits for ties, and place.
    places, place_mask = np.arange(count, dtype=np.uint32), 2 ** (count - 1).bit_length() - 1
    keys = rng.integers(2**_TIE_BITS, size=runs * count, dtype=np.uint32)
    keys |= (means * ((2 ** (30 - _TIE_BITS) - 1) / len(running))).astype(np.uint32) << _TIE_BITS
    keys = keys.reshape(runs, count) | strata
    keys &= ~np.uint32(place_mask)
    keys |= places
    keys.sort()
    keys &= place_mask
    odd_shifts = rng.integers(2**32, size=(runs, 1), dtype=np.uint32) | 1
    chances = np.empty((runs, count), np.float32)
    chances.ravel()[keys + count * np.arange(runs)[:, None]] = places * _GOLDEN_STEP + odd_shifts
    chances *= 2.0**-32
    return chances.ravel()


def systematic_resample(weights: Array, count: int, rng: np.random.Generator) -> Array:
    """`count` positions for each row of `weights`, into the flattened array (Kitagawa, 1996)."""
    running = (weights + (weights.sum(axis=1, keepdims=True) == 0)).cumsum(axis=1)
    reached = np.floor(running / running[:, -1:] * count + 0.999999 * rng.random((len(weights), 1)))
    ends = (reached + count * np.arange(len(weights))[:, None]).astype(np.intp).ravel()
    # A position comes after as many particles as have all their copies before it.
    return np.bincount(ends)[:-1].cumsum()
