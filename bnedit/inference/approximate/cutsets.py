"""Quick greedy elimination by smallest table, for plans that are made often and used briefly."""

from __future__ import annotations

import heapq
import math
from collections.abc import Collection, Iterable, Mapping, Sequence


def bounded_order(
    scopes: Iterable[Collection[int]],
    sizes: Sequence[int],
    most_cells: float,
    reluctance: Mapping[int, float] | None = None,
) -> list[int]:
    """An order in which no variable's table passes `most_cells`, unless it is alone in it.

    Where none can go next, a variable is left out as if observed: the one with the most
    neighbours for its `reluctance`. Those left out are a w-cutset (Bidyuk and Dechter, 2007).
    Without `reluctance` the order stops there. Variables have two states or more.
    """
    neighbours: dict[int, set[int]] = {}
    for scope in scopes:
        for variable in scope:
            neighbours.setdefault(variable, set()).update(scope)
    size_of, most_around = sizes.__getitem__, math.log2(most_cells)
    cells: dict[int, int] = {}
    smallest: list[tuple[int, int]] = []
    busiest: list[tuple[float, int, int]] = []
    order: list[int] = []
    touched: Iterable[int] = list(neighbours)
    while neighbours:
        for variable in touched:
            around = neighbours[variable]
            if reluctance is None and len(around) > most_around:
                cells[variable] = -1
                continue
            size = cells[variable] = math.prod(map(size_of, around)) if len(around) > 1 else 0
            if size <= most_cells:
                heapq.heappush(smallest, (size, variable))
            elif reluctance is not None:
                heapq.heappush(busiest, (reluctance[variable] / len(around), size, variable))
        while smallest and cells.get(smallest[0][1]) != smallest[0][0]:
            heapq.heappop(smallest)
        if smallest:
            variable = heapq.heappop(smallest)[1]
            order.append(variable)
            joined = neighbours[variable]
        elif reluctance is None:
            break
        else:
            while cells.get(busiest[0][2]) != busiest[0][1]:
                heapq.heappop(busiest)
            variable, joined = heapq.heappop(busiest)[2], set()
        del cells[variable]
        touched = neighbours.pop(variable) - {variable}
        for other in touched:
            neighbours[other] |= joined
            neighbours[other].remove(variable)
    return order
