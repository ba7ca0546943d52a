"""A distribution near the posterior that is easy to draw from, by join-graph propagation.

Bucket elimination splits each bucket that would be too large into mini-buckets (Dechter and Rish,
2003). Those of one variable then exchange messages about it, as in iterative join-graph
propagation (Mateescu, Kask, Gogate and Dechter, 2010). With no split, the result is exact.

Such messages count one cause twice where two mini-buckets share it, which can hide a whole mode
from the sampler. So the last pass takes power sums, as weighted mini-buckets do (Liu and Ihler,
2011), which err towards too much weight.
"""

from __future__ import annotations

import heapq
import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np

from bnedit.inference.approximate.particles import CALL_COST, LOWEST, Conditional, scaled_exp, total
from bnedit.inference.factors import Array, Factor
from bnedit.model import Progress

Parents: TypeAlias = Mapping[int, Sequence[int]]

_LOG_RANGE = 600.0
_DAMPING = (0, 0.2, 0.2, 0.2, 0.3, 0.3, 0.4, 0.4, 0.5)
"""By pass: little at first for speed, then more against oscillation."""
_SETTLED = 0.02
_FEW_CELLS = 256
_SPLIT_WEIGHTS = (0.7, 0.7, 0.78, 0.85)
"""In the last pass, by the number of mini-buckets from 2 on. At 1 modes are missed; less wastes
samples, the more so the more mini-buckets there are."""


@dataclass(eq=False)
class _MiniBucket:
    """Its own variable is the first axis of its tables, and the others follow in their order."""

    variables: set[int]
    factors: list[Factor] = field(default_factory=list)
    children: list[_MiniBucket] = field(default_factory=list)
    is_loopy: bool = False
    """Whether it, or any below it, comes from a split."""
    scope: tuple[int, ...] = ()
    shape_in_parent: tuple[int, ...] = ()
    fixed: Array = field(init=False)
    product: Array = field(init=False)
    upward: Array = field(init=False)
    downward: Array | float = 0.0
    sideways: Array = field(init=False)
    own: Array = field(init=False)
    """What it says about its variable, and `sideways` is what the others say."""
    belief: Array = field(init=False)
    """Both together."""


class JoinGraph:
    """Mini-buckets of at most `most_cells`, or the size of a factor that is larger.

    Each variable is eliminated before its `parents`, and so is drawn after them.
    """

    def __init__(
        self,
        factors: Sequence[Factor],
        sizes: Sequence[int],
        most_cells: int,
        parents: Parents,
    ) -> None:
        self._sizes, self._most_cells = sizes, most_cells
        self._buckets: dict[int, list[_MiniBucket]] = {}
        self._eliminate(factors, parents)
        self._parts = [part for bucket in self._buckets.values() for part in bucket]
        self.is_exact = not any(part.is_loopy for part in self._parts)
        self._passes, self.is_settled = 0, False
        self.planning_cost = 30 * CALL_COST * len(self._parts)

    def cost(self, passes: int) -> float:
        return sum(
            [
                (2 + len(part.children))
                * (16 * self._cells(part.variables) + 30 * CALL_COST)
                * (passes if part.is_loopy else 1)
                for part in self._parts
            ]
        )

    def _cells(self, variables: set[int]) -> int:
        return math.prod(map(self._sizes.__getitem__, variables))

    def _eliminate(self, factors: Sequence[Factor], parents: Parents) -> None:
        pending: dict[int, Factor | _MiniBucket] = dict(enumerate(factors))
        scopes = [set(scope) for scope, _ in factors]
        holders: dict[int, set[int]] = {}
        for at, scope in enumerate(scopes):
            for variable in scope:
                holders.setdefault(variable, set()).add(at)
        children = Counter([parent for v in holders for parent in set(parents.get(v, ()))])
        cells: dict[int, int] = {}
        heap: list[tuple[int, int]] = []
        touched = set(holders)
        while holders:
            for variable in touched:
                if variable in holders and not children[variable]:
                    around = set().union(*[scopes[at] for at in holders[variable]])
                    cells[variable] = self._cells(around)
                    heapq.heappush(heap, (cells[variable], variable))
            size, variable = heapq.heappop(heap)
            while cells.get(variable) != size:
                size, variable = heapq.heappop(heap)
            del cells[variable]
            held = holders.pop(variable)
            bucket = self._buckets[variable] = self._split(
                [(scopes[at], pending.pop(at)) for at in sorted(held)]
            )
            touched = set(parents.get(variable, ()))
            children.subtract(touched)
            for part in bucket:
                pending[len(scopes)] = part
                rest = part.variables - {variable}
                for other in rest:
                    holders[other] -= held
                    holders[other].add(len(scopes))
                scopes.append(rest)
                touched |= rest

    def _split(self, inputs: list[tuple[set[int], Factor | _MiniBucket]]) -> list[_MiniBucket]:
        """The widest inputs first, each to the mini-bucket with which it shares the most."""
        bucket: list[_MiniBucket] = []
        for scope, source in sorted(inputs, key=lambda entry: -len(entry[0])):
            roomy = [
                part
                for part in bucket
                if scope <= part.variables
                or self._cells(scope | part.variables) <= self._most_cells
            ]
            if not roomy:
                roomy = [_MiniBucket(set())]
                bucket += roomy
            part = max(roomy, key=lambda part: len(scope & part.variables))
            part.variables |= scope
            if isinstance(source, Factor):
                part.factors.append(source)
            else:
                part.children.append(source)
        for part in bucket:
            part.is_loopy = len(bucket) > 1 or any(child.is_loopy for child in part.children)
        return bucket

    def _fill(self, progress: Progress) -> None:
        """Lay out the tables, and pass the messages that will never change."""
        rank = {variable: at for at, variable in enumerate(self._buckets)}.__getitem__
        for bucket in self._buckets.values():
            progress(0)
            for part in bucket:
                scope = part.scope = tuple(sorted(part.variables, key=rank))
                part.sideways = np.zeros(self._shape(scope[:1], scope))
                terms = [part.sideways]
                for own, values in part.factors:
                    axes = sorted(range(len(own)), key=[*map(rank, own)].__getitem__)
                    terms.append(values.transpose(axes).reshape(self._shape(own, scope)))
                for child in part.children:
                    child.shape_in_parent = self._shape(child.scope[1:], scope)
                terms += _messages([child for child in part.children if not child.is_loopy])
                part.children = [child for child in part.children if child.is_loopy]
                part.fixed = total(terms)
                if not part.is_loopy:
                    part.upward = _log_sum(part.fixed)

    def _shape(self, held: Sequence[int], scope: Sequence[int]) -> tuple[int, ...]:
        return tuple([self._sizes[variable] if variable in held else 1 for variable in scope])

    def propagate(self, passes: int, progress: Progress) -> None:
        """Pass messages up at most `passes` times, and down between, until they settle."""
        loopy = [bucket for bucket in self._buckets.values() if bucket[0].is_loopy]
        for _ in range(passes):
            if self._passes:
                for bucket in reversed(loopy):
                    progress(0)
                    for part in bucket:
                        _pass_down(part)
            else:
                self._fill(progress)
            change = 0.0
            for bucket in loopy:
                progress(0)
                change = max(change, _pass_up(bucket, _DAMPING[: self._passes + 1][-1]))
            self._passes += 1
            self.is_settled = change < _SETTLED
            if self.is_settled:
                return

    def proposal(
        self, caution: float, floor: float
    ) -> tuple[float, list[tuple[Conditional, bool]]]:
        """A log weight to start from, and each variable's conditional in the order of drawing.

        A conditional is marked if it was split. The sum of its masses is then a weight; the product
        of all weights has the mean that the product of the factors has as its sum.
        A `caution` of 1 takes power sums in full, and 0 plain sums. Each possible state of a
        split variable is believed in at least as much as `floor`.
        """
        log_weight, steps = 0.0, []
        sent: dict[_MiniBucket, Array] = {}
        for variable, bucket in self._buckets.items():
            ratios = []
            for part in bucket:
                messages = [sent.pop(c).reshape(c.shape_in_parent) for c in part.children]
                product = total([part.fixed, *messages])
                upward = sent[part] = _power_sum(part, product, len(bucket), caution, floor)
                ratios.append(Factor(part.scope, _log_ratio(product, upward)))
                if len(part.scope) == 1:
                    log_weight += float(upward)
            steps.append((Conditional(variable, ratios), len(bucket) > 1))
        return log_weight, steps[::-1]


def _power_sum(
    part: _MiniBucket, product: Array, parts: int, caution: float, floor: float
) -> Array:
    if parts == 1:
        return _log_sum(product)
    weight = 1 - caution * (1 - _SPLIT_WEIGHTS[: parts - 1][-1])
    belief = part.belief
    if floor:
        belief = np.maximum(belief, math.log(floor), out=belief.copy(), where=belief > -np.inf)
    return weight * _log_sum(product / weight + (belief - part.own / weight))


def _messages(children: list[_MiniBucket]) -> list[Array]:
    return [child.upward.reshape(child.shape_in_parent) for child in children]


def _pass_up(bucket: list[_MiniBucket], damping: float) -> float:
    """Returns how far the messages between the mini-buckets moved."""
    for part in bucket:
        part.product = total([part.fixed, *_messages(part.children)])
    if len(bucket) == 1:
        part.upward = _log_sum(part.product)
        return 0
    logs = np.array([_log_marginal(part.product + part.downward) for part in bucket])
    # Each hears all but itself. Subtracting its own share from a sum would give NaN for -inf.
    new = _shares(np.where(np.eye(len(bucket), dtype=bool)[:, :, None], 0, logs).sum(axis=1))
    old = np.array([part.sideways.ravel() for part in bucket])
    sideways = (1 - damping) * np.log(new) + damping * old if damping else np.log(new)
    own = np.where(logs > -np.inf, logs, 0)
    rows = np.stack([sideways, own, np.log(_shares(sideways + own))], axis=1)
    for part, row in zip(bucket, rows, strict=True):
        part.sideways, part.own, part.belief = row.reshape(3, *part.sideways.shape)
        part.upward = _log_sum(part.product + part.sideways)
    return float(np.abs(new - np.exp(old)).max())


def _pass_down(part: _MiniBucket) -> None:
    if not part.children:
        return
    belief = _masses(part.product + part.sideways + part.downward)
    axes = list(range(belief.ndim))
    for child in part.children:
        kept = [axis for axis, variable in enumerate(part.scope) if variable in child.variables]
        child.downward = _log_ratio(np.log(np.einsum(belief, axes, kept)), child.upward)


def _masses(logs: Array, axis: int | None = None) -> Array:
    """In proportion to `exp(logs)`. Only -inf gives 0: a false zero would bias every estimate."""
    masses: Array = logs - np.maximum.reduce(logs, axis, keepdims=True, initial=LOWEST)
    np.exp(np.maximum(masses, -_LOG_RANGE, out=masses), out=masses)
    masses[logs == -np.inf] = 0
    return masses


def _shares(logs: Array) -> Array:
    masses = _masses(logs, axis=1)
    shares: Array = masses / np.maximum(np.add.reduce(masses, 1, keepdims=True), 1)
    return shares


def _log_marginal(logs: Array) -> Array:
    """Of the first axis, up to a constant."""
    marginal: Array = np.log(np.add.reduce(_masses(logs).reshape(len(logs), -1), 1))
    return marginal


def _log_sum(logs: Array) -> Array:
    if logs.size <= _FEW_CELLS:
        return np.asarray(np.logaddexp.reduce(logs))
    masses, top = scaled_exp(logs)
    return np.asarray(np.log(np.add.reduce(masses)) + top)


def _log_ratio(above: Array, below: Array) -> Array:
    """Where `below` is -inf, so is the result."""
    ratio: Array = above - np.where(below > -np.inf, below, np.inf)
    return ratio
