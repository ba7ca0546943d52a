"""Walks over the arrows. They avoid networkx, whose import alone would double start-up."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from graphlib import CycleError as SorterCycle
from graphlib import TopologicalSorter
from typing import TypeVar

from bnedit.model.errors import CycleError

T = TypeVar("T")


def parents_first(parents: Mapping[str, Sequence[str]]) -> tuple[str, ...]:
    """The names ordered so that each follows its parents, unchanged if they already do."""
    seen: set[str] = set()
    for name, own_parents in parents.items():
        if not seen.issuperset(own_parents):
            return _by_levels(parents)
        seen.add(name)
    return tuple(parents)


def _by_levels(parents: Mapping[str, Sequence[str]]) -> tuple[str, ...]:
    """Kahn's algorithm. `graphlib` takes four times as long, so it only names a cycle."""
    children: dict[str, list[str]] = {}
    for name, own_parents in parents.items():
        children.setdefault(name, [])
        for parent in own_parents:
            children.setdefault(parent, []).append(name)
    waiting = {name: len(parents.get(name, ())) for name in children}
    order = [name for name, count in waiting.items() if not count]
    for name in order:
        for child in children[name]:
            waiting[child] -= 1
            if not waiting[child]:
                order.append(child)
    if len(order) < len(children):
        try:
            TopologicalSorter(parents).prepare()
        except SorterCycle as error:
            raise CycleError(error.args[1][:-1]) from None
    return tuple(order)


def reachable(starts: Iterable[T], steps: Callable[[T], Iterable[T]]) -> dict[T, T | None]:
    """`starts` and all that `steps` leads to, nearest first, each with the item it came from."""
    came_from: dict[T, T | None] = dict.fromkeys(starts)
    queue = list(came_from)
    for item in queue:
        for neighbour in steps(item):
            if neighbour not in came_from:
                came_from[neighbour] = item
                queue.append(neighbour)
    return came_from
