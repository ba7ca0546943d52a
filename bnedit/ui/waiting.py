"""Which tables are waiting for numbers, and the way to the next row that is."""

from __future__ import annotations

from itertools import filterfalse
from typing import NamedTuple, assert_never

import numpy as np

from bnedit.caching import cached_by_nodes
from bnedit.model import (
    Decision,
    Definition,
    Equations,
    Formula,
    Network,
    Node,
    NoisyMax,
    Table,
    Utility,
    UtilitySum,
)
from bnedit.model.time.structure import idle_clones
from bnedit.text.wording import counted
from bnedit.ui.session import Session


class Count(NamedTuple):
    unfilled: int
    drafts: int
    unchecked: int = 0
    """Rows of a formula for states that its parents got later."""

    def __str__(self) -> str:
        needs = zip(self, ("to fill", "not summing to 1", "to check"), strict=True)
        return ", ".join(f"{counted(rows, 'row')} {need}" for rows, need in needs if rows)


class Waiting:
    """Counts each table once, however often the rest of the network changes."""

    def __init__(self) -> None:
        self._known: dict[str, tuple[Definition, Count]] = {}

    def counts(self, net: Network) -> dict[str, Count]:
        """For each node with rows to fill, parents first."""
        known, idle = {}, idle_clones(net)
        for name in filterfalse(idle.__contains__, _with_rows_to_fill(net)):
            table = net[name].definition
            if name in self._known and self._known[name][0] is table:
                known[name] = self._known[name]
            else:
                known[name] = table, _count(table)
        self._known = known
        return {name: count for name, (_, count) in known.items()}


@cached_by_nodes
def _with_rows_to_fill(net: Network) -> list[str]:
    nodes = net.nodes
    return [name for name in net.order if nodes[name].definition.has_rows_to_fill]


def _count(definition: Definition) -> Count:
    rows = len(definition.rows_to_fill())
    match definition:
        case Table():
            drafts = len(definition.draft_rows())
            return Count(rows - drafts, drafts)
        case Formula():
            return Count(0, 0, rows)
        case Utility():
            return Count(0, 0, rows) if definition.formula else Count(rows, 0)
        case NoisyMax() | Decision() | UtilitySum() | Equations():
            return Count(0, 0)
        case _:
            assert_never(definition)


def reveal_first(session: Session, name: str, after: int = -1) -> None:
    """Go to the node's first row to fill, beyond the row `after` if there is such a one."""
    node = session.network[name]
    rows = node.definition.rows_to_fill()
    if len(rows):
        row = int(rows[np.searchsorted(rows, after, side="right") % len(rows)])
        if session.selection != (drawn := session.network.drawn_name(name),):
            session.reveal_node.emit(drawn)
        session.reveal_cell.emit(name, row, _first_gap(node, row))


def _first_gap(node: Node, row: int) -> int:
    if node.is_utility:
        return 0
    return int(np.argmax(np.isnan(node.chance.as_table().typed_rows(np.array([row]))[0])))
