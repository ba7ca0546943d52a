"""Decomposition trees (dtrees): which factors are multiplied, in pairs, and what is summed out.

A dtree is a binary jointree (junction tree) with the factors at its leaves; a scope here is what
Darwiche calls a context. Darwiche (2009), "Modeling and Reasoning with Bayesian Networks",
chapter 9.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from heapq import heappop, heappush
from typing import TypeAlias

from bnedit.caching import cached_property

Scope: TypeAlias = frozenset[int]


@dataclass(frozen=True)
class Dtree:
    """Tensors are numbered: the leaves, then the result of each of `steps`, the last being root.

    A step multiplies two tensors and sums out the variables that its own scope lacks.
    """

    scopes: list[Scope]
    steps: list[tuple[int, int]]
    sizes: Mapping[int, float]

    @property
    def leaf_count(self) -> int:
        return len(self.scopes) - len(self.steps)

    def size(self, scope: Iterable[int]) -> float:
        return math.prod(map(self.sizes.__getitem__, scope))

    def work(self) -> float:
        return sum(
            [self.size(self.scopes[left] | self.scopes[right]) for left, right in self.steps]
        )

    @cached_property
    def cells(self) -> float:
        """The most numbers alive at once: every result, and working copies of the largest."""
        results = [self.size(scope) for scope in self.scopes[self.leaf_count :]]
        return sum(results) + 3 * max(results, default=0)

    def heights(self) -> list[int]:
        heights = [0] * self.leaf_count
        for left, right in self.steps:
            heights.append(1 + max(heights[left], heights[right]))
        return heights

    def above(self, leaves: Iterable[int]) -> list[bool]:
        """For each tensor, whether any of `leaves` goes into it."""
        flags = [False] * self.leaf_count
        for leaf in leaves:
            flags[leaf] = True
        for left, right in self.steps:
            flags.append(flags[left] or flags[right])
        return flags

    def rooted_at(self, leaf: int) -> Dtree:
        """The same jointree with `leaf` joined last, so that its gradient takes no way down.

        The root's scope must be empty.
        """
        on_path, first = self.above([leaf]), self.leaf_count
        scopes, steps, path = self.scopes[:first], [], []
        number = dict(enumerate(range(first)))
        for step, (left, right) in enumerate(self.steps, first):
            if on_path[step]:
                path.append((left, right) if on_path[left] else (right, left))
            else:
                number[step] = len(scopes)
                scopes.append(self.scopes[step])
                steps.append((number[left], number[right]))
        if not path:
            return self
        outside = number[path.pop()[1]]
        for child, sibling in reversed(path):
            steps.append((outside, number[sibling]))
            outside = len(scopes)
            scopes.append(self.scopes[child])
        return Dtree([*scopes, frozenset()], [*steps, (outside, leaf)], self.sizes)


def dtree_from_order(
    leaves: Sequence[Scope],
    sizes: Mapping[int, float],
    keep: Scope,
    order: Iterable[int],
    level_cells: float = 0,
) -> Dtree:
    """For each variable in turn, join the tensors that hold it, smallest first.

    Each level below a tensor counts as `level_cells` more cells, which keeps the tree low.
    """
    scopes, steps = list(leaves), []
    size_of = sizes.__getitem__
    holders: dict[int, set[int]] = {variable: set() for variable in sizes}
    for leaf, scope in enumerate(leaves):
        for variable in scope:
            holders[variable].add(leaf)
    loose = {leaf: (math.prod(map(size_of, scope)), leaf, 0.0) for leaf, scope in enumerate(leaves)}

    def join(tensors: Iterable[int]) -> None:
        heap = sorted(map(loose.pop, tensors))
        while len(heap) > 1:
            (_, left, left_height), (_, right, right_height) = heappop(heap), heappop(heap)
            pair, tensor, scope = (left, right), len(scopes), []
            height = level_cells + max(left_height, right_height)
            cells: float = 1
            for variable in scopes[left] | scopes[right]:
                holding = holders[variable]
                holding.difference_update(pair)
                if holding or variable in keep:
                    holding.add(tensor)
                    scope.append(variable)
                    cells *= sizes[variable]
            heappush(heap, (cells + height, tensor, height))
            scopes.append(frozenset(scope))
            steps.append(pair)
        for entry in heap:
            loose[entry[1]] = entry

    for variable in order:
        join(holders[variable])
    join(list(loose))
    return Dtree(scopes, steps, sizes)
