"""Hill climbing over arrows, with a tabu list to get off plateaus and lesser peaks.

Greedy search by adding, removing and reversing arrows is as in D. Koller and N. Friedman (2009),
"Probabilistic Graphical Models", section 18.4.3; tabu search is F. Glover's (1989). The best graph
is then perturbed around its busiest nodes, as in iterated local search. Thousands of moves are
weighed for each that is made, so the graph is a matrix with its transitive closure, not networkx's.
"""

from __future__ import annotations

import copy
import math
from functools import reduce
from operator import or_
from typing import NamedTuple

import numpy as np

from bnedit.learning.structure.crosstabs import Members
from bnedit.learning.structure.scores import Scorer
from bnedit.model import Bools, Floats, Progress
from bnedit.model.progress import progress_span

_TABU_TENURE = 40
_PATIENCE = 50
_NODES_PERTURBED = 8
_LEAST_GAIN = 1e-3
_DECIMALS = 6
"""Gains are rounded so that rounding noise never chooses between equivalent networks."""


class _Move(NamedTuple):
    """Add the arrow, or remove it if it is there; if `reverses`, turn it round."""

    gain: float
    parent: int
    child: int
    reverses: bool


def climb(
    scorer: Scorer,
    start: Bools,
    required: Bools,
    allowed: Bools,
    most: int,
    progress: Progress,
    perturbs: bool = True,
) -> Bools:
    """The best arrows found, as [parent, child], with at most `most` parents a node."""
    graph = _Graph(scorer, start, required, allowed, most, progress_span(progress, 0, 0.1))
    graph = _tabu_search(graph, progress_span(progress, 0.1, 0.5))
    # A wrong early choice of direction gathers extra arrows that no few moves can undo.
    degrees = graph.arrows.sum(axis=0) + graph.arrows.sum(axis=1)
    nodes = np.argsort(-degrees, kind="stable")[: np.count_nonzero(degrees > 1)]
    nodes = nodes[: _NODES_PERTURBED if perturbs else 0]
    for index, node in enumerate(nodes.tolist()):
        span = progress_span(progress, *(0.5 + np.array([index, index + 1]) / len(nodes) / 2))
        trial = _perturbed_around(graph, node, required, span)
        if trial.score > graph.score + _LEAST_GAIN:
            graph = trial
    return graph.arrows


def _tabu_search(graph: _Graph, progress: Progress) -> _Graph:
    """Go on past each peak, leaving pairs that have just changed alone, and keep the highest."""
    size, step, stalled, best = len(graph.arrows), 0, 0, None
    tabu_until = np.zeros((size, size), dtype=np.int32)
    hoped_for, done = max(graph.headroom(), 1.0), 0.0
    while stalled < _PATIENCE:
        aspiration = best.score - graph.score if best else 0.0
        if (move := graph.best_move(tabu_until > step, aspiration + _LEAST_GAIN)) is None:
            break
        if move.gain > aspiration + _LEAST_GAIN:
            best, stalled = None, 0
        else:
            best, stalled = best or graph.copy(), stalled + 1
        graph.make(move)
        step += 1
        until = step + min(_TABU_TENURE, size)
        tabu_until[move.parent, move.child] = tabu_until[move.child, move.parent] = until
        if step % 8 == 0:
            done = max(done, 1 - min(1.0, graph.headroom() / hoped_for) ** 0.25)
        progress(done)
    return best or graph


def _perturbed_around(graph: _Graph, node: int, required: Bools, progress: Progress) -> _Graph:
    """Take out the arrows into and out of a node, and climb: first with those barred, then free."""
    trial, old = graph.copy(), np.zeros_like(required)
    old[node], old[:, node] = graph.arrows[node], graph.arrows[:, node]
    old &= ~required
    trial.remove_all(old)
    for barred in (old, np.zeros_like(old)):
        while (move := trial.best_move(barred, math.inf)) and move.gain > _LEAST_GAIN:
            trial.make(move)
            progress(0)
    return trial


class _Graph:
    """Arrows, their transitive closure, and what toggling each one would add to `score`."""

    def __init__(
        self,
        scorer: Scorer,
        start: Bools,
        required: Bools,
        allowed: Bools,
        most: int,
        progress: Progress,
    ) -> None:
        self._scorer, self._required, self._allowed, self._most = scorer, required, allowed, most
        self._known: dict[tuple[int, Members], Floats] = {}
        self.arrows, self.score = np.zeros_like(start), 0.0
        self._children: list[frozenset[int]] = [frozenset()] * len(start)
        self._reaches = [1 << node for node in range(len(start))]
        """For each node, a bit for itself and each descendant."""
        self._closes_cycle = np.eye(len(start), dtype=bool)
        """The same bits, at [descendant, node]."""
        for parent, child in np.argwhere(start).tolist():
            self._toggle(parent, child)
        self._gains = np.empty(start.shape)
        for child in range(len(start)):
            progress(child / len(start))
            self._rescore(child)

    def headroom(self) -> float:
        """What all nodes would gain if each could make its best change."""
        return float(np.maximum(self._gains.max(axis=0), 0).sum())

    def copy(self) -> _Graph:
        twin = copy.copy(self)
        for part in ("arrows", "_children", "_reaches", "_closes_cycle", "_gains"):
            setattr(twin, part, getattr(self, part).copy())
        return twin

    def best_move(self, tabu: Bools, aspiration: float) -> _Move | None:
        """The best legal move. One that is tabu must gain more than `aspiration`."""
        gains, size = self._gains, len(self._gains)
        barred = tabu if aspiration == math.inf else tabu & (gains <= aspiration)
        toggles = np.where(self._closes_cycle | barred, -np.inf, gains)
        parent, child = divmod(int(toggles.argmax()), size)
        move = _Move(toggles.item(parent, child), parent, child, reverses=False)
        parents, children = np.divmod(self.arrows.ravel().nonzero()[0], size)
        turns = gains[parents, children] + gains[children, parents]
        ranks = turns.round(4)
        for index in sorted(
            (ranks > move.gain).nonzero()[0].tolist(), key=ranks.item, reverse=True
        ):
            parent, child, gain = parents.item(index), children.item(index), turns.item(index)
            if gain > aspiration or not tabu.item(child, parent):
                others = map(self._reaches.__getitem__, self._children[parent] - {child})
                if not reduce(or_, others, 0) >> child & 1:
                    return _Move(gain, parent, child, reverses=True)
        return move if move.gain > -np.inf else None

    def make(self, move: _Move) -> None:
        gain, parent, child, reverses = move
        self.score += gain
        self._toggle(parent, child)
        if reverses:
            self._toggle(child, parent)
            self._rescore(parent)
        self._rescore(child)

    def remove_all(self, arrows: Bools) -> None:
        for child in np.flatnonzero(arrows.any(axis=0)).tolist():
            self.score -= self._scorer.score(child, self._parents(child))
            for parent in arrows[:, child].nonzero()[0].tolist():
                self._toggle(parent, child)
            self.score += self._scorer.score(child, self._parents(child))
            self._rescore(child)

    def _toggle(self, parent: int, child: int) -> None:
        reaches = self._reaches
        self.arrows[parent, child] = not self.arrows[parent, child]
        self._children[parent] ^= {child}
        above = self._closes_cycle[parent].nonzero()[0].tolist()
        if child in self._children[parent]:
            for node in above:
                reaches[node] |= reaches[child]
            self._closes_cycle[self._closes_cycle[:, child].nonzero()] |= self._closes_cycle[parent]
            return
        # A node reaches more than any of its children does, so this order has children first.
        for node in sorted(above, key=lambda node: reaches[node].bit_count()):
            bits = 1 << node
            for below in self._children[node]:
                bits |= reaches[below]
            if node == parent and bits == reaches[node]:
                return
            reaches[node] = bits
        width = len(reaches) // 8 + 1
        packed = b"".join([reaches[node].to_bytes(width, "little") for node in above])
        rows = np.frombuffer(packed, np.uint8).reshape(-1, width)
        self._closes_cycle.T[above] = np.unpackbits(rows, 1, len(reaches), "little")

    def _parents(self, child: int) -> Members:
        return tuple(self.arrows[:, child].nonzero()[0].tolist())

    def _rescore(self, child: int) -> None:
        parents = self._parents(child)
        if (gains := self._known.get((child, parents))) is None:
            candidates = self._allowed[:, child] & (len(parents) < self._most)
            for parent in parents:
                candidates[parent] = not self._required[parent, child]
            gains = self._scorer.with_one_changed(child, parents, candidates).round(_DECIMALS)
            self._known[child, parents] = gains
        self._gains[:, child] = gains
