"""Works out what each card shows: its face, its numbers and how far they moved."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from bnedit.analysis.glances import Glance, OptionCases
from bnedit.analysis.outlooks import QuantityOutlook
from bnedit.analysis.trends import Trend
from bnedit.layout.drawing import Drawing, Item
from bnedit.model import Do, Findings, Network, Node, RuledOut
from bnedit.model.decisions.structure import diagram_faults
from bnedit.model.numeric import describe_mean, mean_and_deviation
from bnedit.model.ranking import is_ranked, listed_states, telling_order
from bnedit.model.time.evidence import findings_at
from bnedit.model.time.structure import idle_clones
from bnedit.solving.answer import numeric_node
from bnedit.text.wording import counted
from bnedit.ui.overlay import Overlay
from bnedit.ui.painting.cards import (
    Card,
    Detail,
    Face,
    FindingChip,
    Shape,
    busiest_rows,
    rows_around,
)
from bnedit.ui.painting.geometry import Geometry
from bnedit.ui.painting.lettering import Letterings
from bnedit.ui.painting.semantic_zoom import SemanticZoom

if TYPE_CHECKING:
    from bnedit.analysis.credible import CredibleIntervals
    from bnedit.inference import Beliefs


class Readings(NamedTuple):
    """The numbers on the bars, with the network and findings that they were computed for."""

    network: Network
    findings: Findings
    beliefs: Beliefs | None = None
    priors: Beliefs | None = None
    previous: Beliefs | None = None
    glances: Mapping[str, Glance] = MappingProxyType({})
    trends: Mapping[str, Trend] = MappingProxyType({})


class CardMaker:
    """Cards are made when first asked for, so a change costs only as much as is in view.

    `barred_alternatives` lists, for a node with a finding, states that the other findings exclude.
    """

    drawing: Drawing
    geometry: Geometry

    def __init__(self, net: Network) -> None:
        self.network = net
        self.look_at(0, net.findings)
        self.readings = Readings(net, {})
        self.credible: CredibleIntervals | None = None
        self.overlay = Overlay()
        self._study(net)
        self.shows_moves = True
        self.pinned_rows: dict[str, Sequence[int]] = {}
        self.barred_alternatives: Mapping[str, frozenset[int]] = {}
        self._cards: dict[str, Card] = {}
        self._faces: dict[str, Face] = {}
        self._moves: dict[str, float] | None = None
        self._node_moves: dict[str, float] | None = None
        self.fonts = Letterings()
        self.zoom = SemanticZoom(self.fonts)

    def look_at(self, step: int, findings: Findings) -> None:
        """Cards show the findings of one step."""
        self.step, self.findings = step, findings_at(findings, step)

    def _study(self, net: Network) -> None:
        self._faults, idle = diagram_faults(net), idle_clones(net)
        self._unfinished_starts = {
            drawn
            for name, (drawn, _) in net.hidden.items()
            if name not in idle and net[name].definition.has_rows_to_fill
        }

    def refresh(self) -> None:
        """Call after changing an attribute that cards are made from."""
        self._cards.clear()
        self._faces.clear()

    def set_readings(self, readings: Readings, credible: CredibleIntervals | None = None) -> None:
        self.credible = credible
        self.readings, self._moves, self._node_moves = readings, None, None
        self._cards.clear()

    def moves(self) -> Mapping[str, float]:
        """The items that the last change of findings moved by a point or more, furthest first."""
        if self._moves is None:
            self._moves = {}
            for name, move in self.node_moves().items():
                if name in self.drawing.item_of:
                    self._moves.setdefault(self.drawing.item_of[name], move)
        return self._moves

    def node_moves(self) -> Mapping[str, float]:
        """As `moves`, for the nodes themselves, drawn or not."""
        if self._node_moves is None:
            self._node_moves = self._find_moves()
        return self._node_moves

    def summary(self, item: Item) -> str:
        """How many nodes a folded group holds, how many have findings and how many moved."""
        parts = [counted(len(item.members), "node")]
        if findings := sum(name in self.findings for name in item.members):
            parts.append(counted(findings, "finding"))
        if self.shows_moves and (moved := len(self.node_moves().keys() & item.members)):
            parts.append(f"{moved:,} moved")
        return " · ".join(parts)

    def _find_moves(self) -> dict[str, float]:
        glances = self.readings.glances
        moves = self._moves_of_states() | {
            name: glance.shift
            for name, glance in glances.items()
            if isinstance(glance, QuantityOutlook) and glance.shift >= 0.01
        }
        return dict(sorted(moves.items(), key=lambda pair: -pair[1])) if glances else moves

    def _moves_of_states(self) -> dict[str, float]:
        net, findings, beliefs, _, previous, *_ = self.readings
        if beliefs is None or previous is None or not findings:
            return {}
        names = [name for name in net.drawn if name in beliefs and name not in findings]
        if not names:
            return {}
        now = [beliefs.array(name) for name in names]
        before = np.concatenate([previous.array(name) for name in names])
        starts = np.cumsum([0, *map(len, now[:-1])])
        moves = np.maximum.reduceat(np.abs(np.concatenate(now) - before), starts)
        order = (-moves).argsort(kind="stable")
        found = {names[at]: float(moves[at]) for at in order[moves[order] >= 0.01].tolist()}
        if beliefs.exact and previous.exact:
            return found
        noise = {key: max(_margins(key, beliefs, previous), default=0) for key in found}
        return {key: move for key, move in found.items() if move > noise[key]}

    def card(self, name: str) -> Card:
        if name not in self._cards:
            card = self._make_card(name, self.drawing.items[name])
            self._cards[name] = self._over_time(name, card) if self.network.time else card
        return self._cards[name]

    def _over_time(self, name: str, card: Card) -> Card:
        face, answered, when = card.face, self.readings.network, ""
        is_free = face.has_chances and not (face.kind or face.captions or face.estimated)
        if is_free and face.rows and face.detail is Detail.FULL and (time := self.network.time):
            when = time.step_text(self.step) if face.plan.chart else "constant"
        is_current = name in answered and answered[name].states == face.states
        trend = self.readings.trends.get(name) if is_current else None
        return card._replace(
            trend=trend, step=self.step, when=when, path=self.overlay.paths.get(name, ())
        )

    def _make_card(self, key: str, item: Item) -> Card:
        node, (answered, findings, beliefs, priors, previous, glances, _) = item.node, self.readings
        name = node.name
        if node.is_quantity:
            found, finding = glances.get(name), self.findings.get(name)
            if not isinstance(found, QuantityOutlook):
                return Card(self._face(key, item, ()), finding=finding)
            headline = found.headline(answered)
            return Card(self._face(key, item, ()), glance=found, headline=headline, finding=finding)
        # The answer may lag an edit, and must never be shown against other states.
        if beliefs is None or name not in answered.drawn or answered[name].states != node.states:
            return Card(self._face(key, item, ()))
        values = beliefs.array(name).tolist() if node.has_states or name in beliefs else []
        if (glance := glances.get(name)) is not None and Shape.of(answered[name]) is Shape.of(node):
            return Card(
                self._face(key, item, values),
                values,
                glance=glance,
                headline=glance.headline(answered),
                remark=glance.remark(answered),
                cases=[glance.wordings(answered, s) for s in node.states]
                if isinstance(glance, OptionCases)
                else (),
            )
        if not values:
            return Card(self._face(key, item, ()))
        face, before = self._face(key, item, values), _numbers(previous, node) if findings else ()
        has_mean = node.is_numeric and bool(face.rows)
        return Card(
            face,
            values,
            priors=_numbers(priors, node) if findings and not _margins(name, priors) else (),
            previous=before,
            margins=_margins(name, beliefs),
            credible=self.credible.ends[name].tolist()
            if self.credible and self.credible.varies(name)
            else (),
            noise=_margins(name, beliefs, previous if before else None),
            mean=describe_mean(numeric_node(beliefs, node), values) if has_mean else "",
            mean_move=_mean_move(node, previous, beliefs)
            if has_mean and before and face.shows_moves and not face.estimated
            else "",
        )

    def state_order(self, key: str) -> Sequence[int]:
        """All of a card's states, in the order in which it lists them."""
        return listed_states(self.drawing.items[key].node, self.card(key).values)

    def _face(self, key: str, item: Item, values: Sequence[float]) -> Face:
        """The face, with what the numbers decide: its barred states and its part of a long list."""
        name, beliefs = item.node.name, self.readings.beliefs
        if key not in self._faces:
            self._faces[key] = self._face_without_numbers(key, item)
        face = self._faces[key]
        if item.group is not None:
            whose = () if name in self.network.diagram.compact else (item.node.label,)
            face = face._replace(captions=(self.summary(item), *whose))
        if face.lists_some:
            face = face._replace(rows=self._rows(key, item.node, face, values))
        has_finding = face.kind or name in self.readings.findings
        if values and beliefs is not None and name in beliefs.estimated:
            return face._replace(estimated=True)
        if 0 in values and not has_finding and face.has_chances:
            barred = frozenset(state for state, value in enumerate(values) if value == 0)
            face = face._replace(barred=barred)
        return face

    def _face_without_numbers(self, key: str, item: Item) -> Face:
        node, name = item.node, item.node.name
        members = [node] if item.group is None else map(self.network.__getitem__, item.members)
        finding, placement = self.findings.get(name), self.geometry.placement
        struck = finding.states if isinstance(finding, RuledOut) else ()
        detail = Detail.TIGHT if key == placement.opened else placement.detail
        plan = self.zoom.plan(item, detail)
        return Face(
            item.title,
            plan,
            detail,
            node.states,
            range(plan.rows),
            FindingChip.of(finding, node.is_decision),
            _index(node, finding.state if isinstance(finding, Do) else finding),
            frozenset(map(node.states.index, struck)),
            self.barred_alternatives.get(name, frozenset()),
            _index(node, self.overlay.marked_states.get(name)),
            item.colour,
            round(max(self.overlay.tints.get(member, 0.0) for member in item.members), 2),
            any(member.definition.has_rows_to_fill for member in members)
            or not self._unfinished_starts.isdisjoint(item.members),
            is_ranked(node),
            bool((plan.rows or node.is_quantity) and (self.findings or self.network.findings))
            and self.shows_moves
            and finding is None,
            shape=Shape.of(node),
            fault=next(filter(None, map(self._faults.get, item.members)), ""),
            telling_order=telling_order(node),
            is_quantity=node.is_quantity,
            unit=node.unit,
        )

    def _rows(self, key: str, node: Node, face: Face, values: Sequence[float]) -> Sequence[int]:
        rows, pinned = face.plan.rows, self.pinned_rows.get(key)
        if pinned and len(pinned) == rows and max(pinned) < len(face.states):
            return pinned
        order, wanted = (
            listed_states(node, values),
            face.chosen if face.marked is None else face.marked,
        )
        if wanted is None and values and not face.ranked:
            return busiest_rows(values, rows)
        return rows_around(order, order[0] if wanted is None else wanted, rows)


def _margins(name: str, *answers: Beliefs | None) -> Sequence[float]:
    """The node's margins of error in these answers, added up. Empty if all are exact."""
    sampled = [of.margin(name) for of in answers if of is not None and name in of.estimated]
    return np.sum(sampled, axis=0).tolist() if sampled else ()


def _mean_move(node: Node, before: Beliefs | None, now: Beliefs) -> str:
    assert before is not None
    (old, deviation), (new, _) = (
        mean_and_deviation(numeric_node(of, node), of.array(node.name)) for of in (before, now)
    )
    if abs(new - old) <= 0.001 * deviation:
        return ""
    return f"{'▲' if new > old else '▼'}{float(f'{abs(new - old):.2g}'):g}"


def _index(node: Node, state: object) -> int | None:
    return node.states.index(state) if state in node.states else None


def _numbers(beliefs: Beliefs | None, node: Node) -> Sequence[float]:
    if beliefs is None or node.name not in beliefs:
        return ()
    numbers: list[float] = beliefs.array(node.name).tolist()
    return numbers if len(numbers) == len(node.states) else ()
