"""Blocked Gibbs sampling (Jensen, Kjærulff and Kong, 1995), for all particles at once.

A block is all that remains when just enough variables are held fixed to make the rest narrow. It
is drawn exactly by bucket elimination, so variables that determine each other move together.
"""

from __future__ import annotations

import math
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from bnedit.inference.approximate.cutsets import bounded_order
from bnedit.inference.approximate.particles import CALL_COST, Cost, Lookup, draw, scaled_exp, total
from bnedit.inference.factors import Array, Factor
from bnedit.model import Floats, Progress

_HELD_CELLS = 2**24
_CHUNK = 4096
_HIDDEN_RELUCTANCE = 100.0


@dataclass
class _Bucket:
    scope: list[int]
    lookups: list[Lookup]
    children: list[tuple[int, tuple[int, ...]]]
    """Each bucket that sends a message here, and the shape that lines the message up."""
    strides: Array = field(init=False)


class GibbsBlock:
    """The variables of `order`, to be drawn together given all others."""

    def __init__(self, factors: Sequence[Factor], sizes: Sequence[int], order: list[int]) -> None:
        rank = {variable: at for at, variable in enumerate(order)}
        held: list[list[Factor]] = [[] for _ in order]
        for factor in factors:
            if inside := [rank[variable] for variable in factor.scope if variable in rank]:
                held[min(inside)].append(factor)
        senders: list[list[int]] = [[] for _ in order]
        self._buckets: list[_Bucket] = []
        fixed, each, cells = 0, 0.0, 0
        for at, own in enumerate(held):
            sent = {child: self._buckets[child].scope[1:] for child in senders[at]}
            around = set().union(*sent.values(), *[scope for scope, _ in own])
            scope = sorted(around & rank.keys(), key=rank.__getitem__)
            children = [
                (child, (*[sizes[v] if v in rest else 1 for v in scope], -1))
                for child, rest in sent.items()
            ]
            bucket = _Bucket(scope, [Lookup(factor, scope) for factor in own], children)
            shape = [sizes[variable] for variable in scope]
            strides = [math.prod(shape[axis + 1 :]) for axis in range(1, len(shape))]
            bucket.strides = np.array(strides, np.float32)
            self._buckets.append(bucket)
            if len(scope) > 1:
                senders[rank[scope[1]]].append(at)
            cells += math.prod(shape)
            each += 50 + (3 + len(own) + len(sent)) * math.prod(shape)
            each += sum([lookup.cost for lookup in bucket.lookups])
            fixed += 3 * CALL_COST * (6 + 2 * len(own))
        self.cost = Cost(fixed, each)
        self._chunk = max(16, min(_CHUNK, _HELD_CELLS // max(cells, 1)))

    def move(
        self, states: Array, rng: np.random.Generator, progress: Progress, power: float = 1
    ) -> None:
        """Draw the block anew in each particle, from the factors raised to `power`."""
        for part in self._chunks(states):
            chunk = np.ascontiguousarray(part)
            self._draw(chunk, self._eliminate(chunk, progress, power)[0], rng)
            part[:] = chunk

    def log_totals(self, states: Array, progress: Progress) -> Floats:
        """For each particle, the log of the sum over the block of the factors that touch it."""
        parts = [np.ascontiguousarray(part) for part in self._chunks(states)]
        return np.concatenate([self._eliminate(part, progress, 1)[1] for part in parts])

    def _chunks(self, states: Array) -> list[Array]:
        return np.array_split(states, -(-states.shape[1] // self._chunk), axis=1)

    def _eliminate(
        self, states: Array, progress: Progress, power: float
    ) -> tuple[list[Array], Floats]:
        tables, messages = [], dict[int, Array]()
        for at, bucket in enumerate(self._buckets):
            progress(0)
            terms = [lookup(states) for lookup in bucket.lookups]
            if power != 1:
                terms = [power * term for term in terms]
            terms += [messages.pop(child).reshape(shape) for child, shape in bucket.children]
            masses, top = scaled_exp(total(terms))
            tables.append(masses)
            messages[at] = np.log(masses.sum(axis=0)) + top
        return tables, sum(messages.values(), np.zeros(states.shape[1]))

    def _draw(self, states: Array, tables: list[Array], rng: np.random.Generator) -> None:
        particles = np.arange(states.shape[1])
        for bucket in reversed(self._buckets):
            masses = tables.pop()
            if len(bucket.scope) > 1:
                later = states.take(bucket.scope[1:], axis=0).astype(np.float32)
                places = (bucket.strides @ later).astype(np.intp)
                if masses.shape[-1] > 1:
                    places = places * len(particles) + particles
                masses = masses.reshape(len(masses), -1).take(places, axis=1)
            draw(masses, states[bucket.scope[0]], rng)


def random_blocks(
    factors: Sequence[Factor],
    sizes: Sequence[int],
    hidden: Container[int],
    most_cells: int,
    rng: np.random.Generator,
) -> Iterator[GibbsBlock]:
    """Endless blocks, each favouring the variables that the ones before it held fixed.

    `hidden` variables, which pin their neighbours when they are fixed, are fixed last.
    """
    scopes = [scope for scope, _ in factors]
    variables = sorted({variable for scope in scopes for variable in scope})
    base = np.array([_HIDDEN_RELUCTANCE if variable in hidden else 1 for variable in variables])
    waited = np.zeros(len(variables))
    while True:
        reluctance = base * np.exp(1.0 * waited + 0.5 * rng.standard_normal(len(variables)))
        by_variable = dict(zip(variables, reluctance.tolist(), strict=True))
        order = bounded_order(scopes, sizes, most_cells, by_variable)
        waited = np.where(np.isin(variables, order), 0, np.minimum(waited + 1, 50))
        yield GibbsBlock(factors, sizes, order)
