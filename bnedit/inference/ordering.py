"""Elimination orders by the weighted min-fill heuristic, with seeded restarts.

Koller and Friedman (2009), "Probabilistic Graphical Models", section 9.4.3.
"""

from __future__ import annotations

import heapq
import math
import random
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import combinations

from bnedit.model import Progress

_HOPELESS_CELLS = 2**42
_WORK_WORTH_ONE_VARIABLE = 30_000
"""About as many multiplications as take the time of ordering one variable."""
_MOST_ORDERED_VARIABLES = 200_000
_BEYOND_RESTARTS = 2**37
_LONG_SHOT_WORK = 2**29
_LONG_SHOT_VARIABLES = 15_000
"""Work that is probably out of reach gets a short search, since an estimate is waiting."""


class _InteractionGraph:
    """An interaction graph that keeps each variable's weighted fill-in up to date."""

    def __init__(
        self, cliques: Iterable[Collection[int]], sizes: Mapping[int, float], power: float = 1
    ) -> None:
        self.sizes = sizes
        # Whole weights keep the running sums exact.
        self.weight = {variable: round(16 * size**power) for variable, size in sizes.items()}
        self.neighbours: dict[int, set[int]] = {variable: set() for variable in sizes}
        self.around = dict.fromkeys(sizes, 0)
        self.fill = dict.fromkeys(sizes, 0)
        for clique in cliques:
            self._connect(clique, set())

    def _connect(self, clique: Collection[int], touched: set[int]) -> None:
        neighbours, weight, around, fill = self.neighbours, self.weight, self.around, self.fill
        for first, second in combinations(clique, 2):
            if second in neighbours[first]:
                continue
            common = neighbours[first] & neighbours[second]
            first_weight, second_weight, shared = weight[first], weight[second], 0
            for other in common:
                fill[other] -= first_weight * second_weight
                shared += weight[other]
            touched |= common
            fill[first] += second_weight * (around[first] - shared)
            fill[second] += first_weight * (around[second] - shared)
            around[first] += second_weight
            around[second] += first_weight
            neighbours[first].add(second)
            neighbours[second].add(first)

    def eliminate(
        self, keep: Collection[int], bias: Mapping[int, float], most_work: float, most_fill: float
    ) -> tuple[list[int], float]:
        """Greedy order and its work, which is infinite once it passes `most_work`."""
        neighbours, weight, around, fill = self.neighbours, self.weight, self.around, self.fill
        size_of = self.sizes.__getitem__
        scores = {v: (fill[v] * bias[v], around[v], v) for v in neighbours if v not in keep}
        heap = sorted(scores.values())
        order: list[int] = []
        work: float = 0
        while heap and heap[0][0] <= most_fill:
            score = heapq.heappop(heap)
            variable = score[2]
            if scores.get(variable) is not score:
                continue
            clique = neighbours[variable]
            work += math.prod(map(size_of, clique), start=size_of(variable))
            if work > most_work:
                return order, math.inf
            touched = set(clique)
            if fill[variable]:
                self._connect(clique, touched)
            own_weight, own_around = weight[variable], around[variable]
            for other in clique:
                around[other] -= own_weight
                fill[other] -= own_weight * (around[other] - own_around + weight[other])
                neighbours[other].remove(variable)
            del scores[variable], neighbours[variable]
            order.append(variable)
            for other in touched:
                if other in scores:
                    score = scores[other] = (fill[other] * bias[other], around[other], other)
                    heapq.heappush(heap, score)
        return order, work


def min_fill_order(
    scopes: Iterable[Collection[int]], sizes: Mapping[int, float], most_work: float
) -> list[int] | None:
    """One greedy order of all variables; None as soon as its work passes `most_work`."""
    graph = _InteractionGraph(scopes, sizes)
    order, work = graph.eliminate((), dict.fromkeys(sizes, 1.0), most_work, math.inf)
    return order if work < math.inf else None


def better_orders(
    scopes: Iterable[Collection[int]],
    sizes: Mapping[int, float],
    keep: Collection[int],
    uses: float,
    progress: Progress,
) -> Iterator[list[int]]:
    """Ever cheaper orders of all variables but `keep`; none if the network is far too wide.

    The search goes on while it costs less than `uses` passes with the best order so far.
    """
    graph = _InteractionGraph(scopes, sizes)
    bias = dict.fromkeys(sizes, 1.0)
    # Variables whose neighbours are all joined can go first at no loss.
    start, start_work = graph.eliminate(keep, bias, _HOPELESS_CELLS, most_fill=0)
    if start_work == math.inf:
        return
    core = {variable: sizes[variable] for variable in graph.neighbours}
    edges = [(a, b) for a, others in graph.neighbours.items() for b in others if a < b]
    rest, least_work = graph.eliminate(keep, bias, _HOPELESS_CELLS, math.inf)
    if least_work < math.inf:
        yield start + rest
    if least_work > _LONG_SHOT_WORK:
        order, work = _sweep(edges, core, keep)
        if work < least_work:
            rest, least_work = order, work
            yield start + order
    if least_work > _BEYOND_RESTARTS:
        return
    rng = random.Random(0)
    spent = len(core)
    while rest and spent < min(
        uses * least_work / _WORK_WORTH_ONE_VARIABLE,
        _MOST_ORDERED_VARIABLES if least_work < _LONG_SHOT_WORK else _LONG_SHOT_VARIABLES,
        300 * len(core),
    ):
        progress(0)
        spent += len(core)
        spread = rng.choice([0.05, 0.3, 1.0])
        bias = {variable: 1 + spread * rng.random() for variable in core}
        graph = _InteractionGraph(edges, core, power=rng.choice([0, 0.5, 1]))
        order, work = graph.eliminate(keep, bias, least_work, math.inf)
        if work < least_work:
            least_work = work
            yield start + order


def _sweep(
    edges: Iterable[tuple[int, int]], sizes: Mapping[int, float], keep: Collection[int]
) -> tuple[list[int], float]:
    """An order that crosses the graph as one front, and its work.

    It suits grids and unrolled time, where min-fill starts many fronts that then collide. Each
    step takes the variable of the front that widens it least (King, 1970).
    """
    neighbours: dict[int, set[int]] = {variable: set() for variable in sizes}
    for first, second in edges:
        neighbours[first].add(second)
        neighbours[second].add(first)
    unseen = sizes.keys() - set(keep)
    starts = iter(sorted(unseen, key=lambda variable: (len(neighbours[variable]), variable)))
    front: dict[int, None] = {}
    order: list[int] = []
    work = 0.0
    while unseen or front:
        if not front:
            front[start := next(filter(unseen.__contains__, starts))] = None
            unseen.remove(start)
        variable = min(front, key=lambda candidate: len(neighbours[candidate] & unseen))
        front |= dict.fromkeys(sorted(neighbours[variable] & unseen))
        unseen -= neighbours[variable]
        work += math.prod(map(sizes.__getitem__, [*front, *keep]))
        if work > _HOPELESS_CELLS:
            return order, math.inf
        del front[variable]
        order.append(variable)
    return order, work


def first_order_work(scopes: Iterable[Collection[int]], sizes: Mapping[int, float]) -> float:
    """The multiplications of plain min-fill: a quick bound on what a full search would find."""
    bias = dict.fromkeys(sizes, 1.0)
    return _InteractionGraph(scopes, sizes).eliminate((), bias, _HOPELESS_CELLS, math.inf)[1]
