"""Improves a dtree by rotations, ((A, B), C) → ((A, C), B): descent, then simulated annealing.

Kalachev, Panteleev and Yung (2021), "Multi-tensor contraction for XEB verification of quantum
circuits", search contraction trees in this way.
"""

from __future__ import annotations

import math
import random
from collections.abc import Callable
from typing import TypeAlias

from bnedit.inference.dtree import Dtree, Scope
from bnedit.model import Progress

StepTime: TypeAlias = Callable[[float, float], float]
"""Nanoseconds for a step, from its number of products and the cells of its three tensors."""

_VISIT_TIME = 8000
_VISITS_A_ROUND = 200
_MOST_VISITS = 60_000
_MOST_VISITS_A_STEP = 100
_MOST_SWEEPS = 30
_SHARPNESS = 1.5


class RotationSearch:
    """The time of a tree is that of its steps plus that of its levels.

    Height is taken as a soft maximum, so that shortening one of two longest branches counts.
    """

    def __init__(self, tree: Dtree, step_time: StepTime, level_time: float = 0) -> None:
        self.tree, self.step_time, self.level_time = tree, step_time, level_time
        self.first = tree.leaf_count
        self.scopes = list(tree.scopes)
        self.cells = [tree.size(scope) for scope in tree.scopes]
        self.children = [(0, 0)] * self.first + tree.steps
        self.root = len(self.scopes) - 1
        self.heights = [0.0] * len(self.scopes)
        self.times = [0.0] * len(self.scopes)
        for step in range(self.first, self.root + 1):
            left, right = self.children[step]
            products = tree.size(self.scopes[left] | self.scopes[right])
            cells = self.cells[left] + self.cells[right] + self.cells[step]
            self.times[step] = self.step_time(products, cells)

    def top_down(self) -> list[int]:
        order = [self.root]
        for step in order:
            order += [child for child in self.children[step] if child >= self.first]
        return order

    def time(self) -> float:
        heights = self.heights
        for step in reversed(self.top_down()) if self.level_time else ():
            left, right = self.children[step]
            heights[step] = _height(heights[left], heights[right])
        return sum(self.times) + self.level_time * heights[self.root]

    def rotate(self, step: int, level_time: float, slack: float) -> None:
        """Make the best rotation below `step`, if it costs less than `slack` of the two steps."""
        scopes, cells, heights, times = self.scopes, self.cells, self.heights, self.times
        size_of = self.tree.sizes.__getitem__
        best: tuple[float, int, int, int, int, Scope, float, float, float] | None = None
        pair = self.children[step]
        for inner, other in pair, pair[::-1]:
            if inner < self.first:
                continue
            before = (times[step] + times[inner]) * (1 + slack) + level_time * heights[step]
            twins = self.children[inner]
            for stays, rises in twins, twins[::-1]:
                joined, outside = scopes[stays] | scopes[other], scopes[rises] | scopes[step]
                scope = joined & outside
                size = math.prod(map(size_of, scope))
                products = math.prod(map(size_of, joined))
                moved = cells[stays] + cells[other] + size
                lower = self.step_time(products, moved)
                if lower > before:
                    continue
                products = math.prod(map(size_of, outside))
                moved = cells[rises] + cells[step] + size
                upper = self.step_time(products, moved)
                change = lower + upper - before
                if change > 0:
                    continue
                if level_time:
                    height = _height(_height(heights[stays], heights[other]), heights[rises])
                    change += level_time * height
                if change < (best[0] if best else -1):
                    best = change, inner, other, stays, rises, scope, size, lower, upper
        if best is not None:
            _, inner, other, stays, rises, scopes[inner], cells[inner], lower, upper = best
            self.children[inner], self.children[step] = (stays, other), (inner, rises)
            times[inner], times[step] = lower, upper
            if level_time:
                heights[inner] = _height(heights[stays], heights[other])
                heights[step] = _height(heights[inner], heights[rises])

    def sweep(self, least_gain: float) -> None:
        """Try each step from the root down, weighing levels by its share of the longest paths."""
        heights, waiting = self.heights, [(self.root, self.level_time)]
        for step, level_time in waiting:
            if level_time + self.times[step] > least_gain:
                self.rotate(step, level_time, 0)
            for child in self.children[step]:
                if child >= self.first:
                    share = math.exp(_SHARPNESS * min(heights[child] + 1 - heights[step], 0))
                    waiting.append((child, level_time * share))

    def descend(self, progress: Progress) -> float:
        time = self.time()
        for _ in range(_MOST_SWEEPS):
            progress(0)
            self.sweep(least_gain=max(0.02 * time / len(self.times), 0.04 * self.level_time))
            before, time = time, self.time()
            if time > 0.995 * before:
                break
        return time

    def annealed(self, uses: float, progress: Progress) -> Dtree:
        """The better of this tree and one found by shaking the costly steps, ever more gently.

        It takes about as long as `uses` passes.
        """
        before, time = self.result(), self.time()
        steps = range(self.first, self.root + 1)
        visits = min(uses * time / _VISIT_TIME, _MOST_VISITS, _MOST_VISITS_A_STEP * len(steps))
        rounds, rng = int(visits / _VISITS_A_ROUND), random.Random(0)
        if rounds < 3:
            return before
        for done in range(rounds):
            progress(0)
            heat = 0.6 * (1 - done / rounds)
            for step in rng.choices(steps, self.times[self.first :], k=_VISITS_A_ROUND):
                self.rotate(step, 0, heat * rng.expovariate(1))
        return self.result() if self.descend(progress) < time else before

    def result(self) -> Dtree:
        steps = self.top_down()[::-1]
        number = dict(zip([*range(self.first), *steps], range(len(self.scopes)), strict=True))
        pairs = [(number[self.children[step][0]], number[self.children[step][1]]) for step in steps]
        return Dtree([self.scopes[tensor] for tensor in number], pairs, self.tree.sizes)


def _height(left: float, right: float) -> float:
    gap = abs(left - right)
    return 1 + max(left, right) + math.log1p(math.exp(-_SHARPNESS * gap)) / _SHARPNESS
