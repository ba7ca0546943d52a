"""The lines of the list of nodes: which nodes, in what order, and the numbers beside them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum
from functools import lru_cache
from typing import NamedTuple

from bnedit.analysis.outlooks import QuantityOutlook
from bnedit.model import Finding, Network, Node, Progress
from bnedit.model.ranking import telling_order
from bnedit.model.time.evidence import findings_at
from bnedit.model.time.series import Series
from bnedit.ui.painting.cards import SMALLEST_MOVE_SHOWN
from bnedit.ui.results import Result
from bnedit.ui.searching import matches


class Order(Enum):
    MOVE = "Moved most"
    NAME = "By name"
    GROUP = "By group"


class Line(NamedTuple):
    """A node's name, or one of its states, or else a heading."""

    name: str = ""
    state: int | None = None
    heading: str = ""


class Bars(NamedTuple):
    """A number for each state. All are empty without an answer, and `margins` if it is exact."""

    values: Sequence[float] = ()
    moves: Sequence[float] = ()
    margins: Sequence[float] = ()

    @property
    def largest_move(self) -> float:
        return round(max(map(abs, self.moves), default=0), 9)


def _finding_now(result: Result, name: str) -> Finding | None:
    found = result.findings.get(name)
    return found.at(result.step) if isinstance(found, Series) else found


def bars_of(node: Node, result: Result) -> Bars:
    """As on the cards, a move is that of the last change of findings, beyond sampling noise."""
    name, now, before = node.name, result.beliefs, result.previous
    if now is None or name not in now or result.network[name].states != node.states:
        return Bars()
    values = now.array(name)
    margins = now.margin(name).tolist() if name in now.estimated else ()
    if (
        not result.findings
        or _finding_now(result, name) is not None
        or before is None
        or name not in before
    ):
        return Bars(values.tolist(), (), margins)
    noise = [0.0] * len(values)
    if margins or name in before.estimated:
        noise = (now.margin(name) + before.margin(name)).tolist()
    moves = [
        move if abs(move) >= max(least, SMALLEST_MOVE_SHOWN) else 0.0
        for move, least in zip((values - before.array(name)).tolist(), noise, strict=True)
    ]
    return Bars(values.tolist(), moves, margins)


@dataclass(frozen=True)
class Listing:
    """What is to be listed. An `opened` node shows all its states, and any other just one."""

    network: Network
    result: Result
    names: Sequence[str]
    search: str
    order: Order
    opened: frozenset[str]

    def lines(self, progress: Progress) -> list[Line]:
        lines = []
        for heading, names in self._sections():
            if heading and names:
                lines.append(Line(heading=heading))
            for name in names:
                progress(0)
                lines += self.lines_of(name)
        return lines

    def lines_of(self, name: str) -> list[Line]:
        node = self.network[name]
        bars = bars_of(node, self.result)
        states: Iterable[int] = self.result.listed_states(node)
        if node.states and name not in self.opened:
            states = [self._telling_state(node, bars)]
        return [Line(name), *(Line(name, state) for state in states)]

    def _sections(self) -> Iterator[tuple[str, list[str]]]:
        net = self.network
        places = {name: _in_natural_order(net[name].label) for name in self.names}
        names = sorted(places, key=places.__getitem__)
        if self.search:
            names = matches(net, names, self.search)
        if self.order is Order.NAME:
            yield "", names
            return
        if self.order is Order.GROUP:
            yield from self._by_group(names)
            return
        yield "Findings", [name for name in names if name in net.findings]
        free = (net[name] for name in names if name not in net.findings)
        moves = {node.name: bars_of(node, self.result).largest_move for node in free}
        shifts = ((name, self.result.glances.get(name)) for name in moves)
        moves |= {
            name: outlook.shift
            for name, outlook in shifts
            if isinstance(outlook, QuantityOutlook) and outlook.shift >= SMALLEST_MOVE_SHOWN
        }
        moved = sorted(filter(moves.get, moves), key=moves.__getitem__, reverse=True)
        yield "Moved by the last change", moved
        yield (
            "Not moved" if moved else "Other nodes" if net.findings else "",
            [name for name, move in moves.items() if not move],
        )

    def _by_group(self, names: list[str]) -> Iterator[tuple[str, list[str]]]:
        diagram = self.network.diagram
        members: dict[str | None, list[str]] = {}
        for name in names:
            members.setdefault(diagram.group_of.get(name), []).append(name)
        paths = {group: diagram.groups_around(group)[::-1] for group in members if group}
        for group in sorted(paths, key=lambda group: [*map(_in_natural_order, paths[group])]):
            yield " › ".join(paths[group]), members[group]
        yield "In no group", members.get(None, [])

    def _telling_state(self, node: Node, bars: Bars) -> int:
        """That which was searched for, or else observed, or moved most, or is likeliest."""
        states, wanted = telling_order(node), self.search.casefold()
        if wanted and wanted not in node.label.casefold():
            hits = [sum(word in text.casefold() for word in wanted.split()) for text in node.states]
            whole = [wanted in text.casefold() for text in node.states]
            if any(hits):
                return max(states, key=lambda state: (whole[state], hits[state]))
        if isinstance(
            finding := findings_at(self.network.findings, self.result.step).get(node.name), str
        ):
            return node.index(finding)
        if bars.largest_move:
            return max(states, key=lambda state: round(abs(bars.moves[state]), 9))
        # Of two states, the first is the one that the stacked bar of a card shows.
        return (
            max(states, key=bars.values.__getitem__)
            if len(bars.values) > 2 or (node.is_decision and bars.values)
            else states[0]
        )


@lru_cache(50_000)
def _in_natural_order(label: str) -> list[str | int]:
    """Puts "Pump 2" before "Pump 10"."""
    parts = re.split(r"(\d{1,18})", label.casefold())
    return [int(part) if at % 2 else part for at, part in enumerate(parts)]
