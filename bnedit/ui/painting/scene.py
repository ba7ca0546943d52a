"""Everything that is drawn: a network, the answer for it and the marks that analyses add."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping

from PySide6.QtCore import QRectF

from bnedit.analysis.influence import Influence
from bnedit.layout.boxes import enclosing
from bnedit.layout.drawing import Drawing, Presence, boxes_around, draw, folded_key
from bnedit.model import Box, Do, Network
from bnedit.model.diagram import Arrow, BoxRef
from bnedit.ui.overlay import Overlay
from bnedit.ui.painting.card_making import CardMaker
from bnedit.ui.painting.cards import Detail
from bnedit.ui.painting.geometry import Geometry, Wiring, as_extent, as_rect
from bnedit.ui.painting.semantic_zoom import FULL_ZOOM, SMALL_GROUP_PADDING, View

_MOST_NEIGHBOURS_NAMED, _MOST_MARKED_NAMED, _MOST_MOVED_NAMED = 40, 40, 20


def box_rect(box: Box) -> QRectF:
    return QRectF(box.x, box.y, box.width, box.height)


class Scene(CardMaker):
    """`idle` holds the arrows that have no effect, and `strengths` those drawn thicker or thinner.

    After a change to `view`, `selected`, the findings or the readings, call `place_cards`.
    """

    def __init__(self, net: Network) -> None:
        super().__init__(net)
        self.idle: frozenset[Arrow] = frozenset()
        self.strengths: Mapping[Arrow, float] = {}
        self.on_top: frozenset[str] = frozenset()
        self.view, self.selected = View(), ""
        self.drawing = self._drawn(net)
        self._ahead: tuple[Network, Drawing] | None = None
        self._wiring = Wiring(self.drawing)
        self.reset_geometry()

    def steps_ahead(self, net: Network, detail: Detail) -> list[Callable[[], object]]:
        """Parts of `set_network` for cards of this detail. They change nothing that is shown."""

        def draw() -> None:
            self._ahead = net, self._drawn(net, (self.network, self.drawing))

        def wire() -> None:
            if self._ahead is not None:
                self.zoom.follow(self._ahead[1])
                self._wiring = Wiring(self._ahead[1])

        def measure() -> None:
            if self._ahead is not None:
                self.zoom.measure(self._ahead[1], detail)

        return [draw, wire, measure]

    def set_network(self, net: Network) -> None:
        old, self.network = self.network, net
        if net.nodes is not old.nodes:
            self._study(net)
        if net.diagram is not old.diagram or net.nodes is not old.nodes:
            self._draw_again(old)
        self.refresh()

    def set_overlay(self, overlay: Overlay) -> None:
        old, self.overlay = self.overlay, overlay
        if overlay.ghost_arrows != old.ghost_arrows or overlay.earlier is not old.earlier:
            self._ahead = None
            self._draw_again(self.network)

    def _draw_again(self, drawn: Network) -> None:
        """The geometry is kept if nothing has moved, as when only a number is edited."""
        old, ahead, self._ahead = self.drawing, self._ahead, None
        if ahead is not None and ahead[0] is self.network:
            self.drawing = ahead[1]
        else:
            self.drawing = self._drawn(self.network, (drawn, old))
        self._moves = None
        self.zoom.follow(self.drawing)
        # Seen from afar, a card's size also depends on the exact names of its states.
        if self.geometry.detail is not Detail.FULL or not self.drawing.lies_as(old):
            self.reset_geometry()

    def _drawn(self, net: Network, last: tuple[Network, Drawing] | None = None) -> Drawing:
        overlay = self.overlay
        return draw(net, previewed=overlay.ghost_arrows, earlier=overlay.earlier, last=last)

    def reset_geometry(self) -> None:
        """Put everything where the drawing says, forgetting any drag in progress."""
        self.zoom.follow(self.drawing)
        self._placed_for = view, wanted, opened = self._demands()
        placement = self.zoom.place(view, wanted, opened)
        if self._wiring.drawing is not self.drawing:
            self._wiring = Wiring(self.drawing)
        self.geometry = Geometry(self.drawing, placement, self.on_top, self._wiring)
        self.refresh()
        self.lifted: tuple[frozenset[int], frozenset[int]] = frozenset(), frozenset()
        self.boxes = self._boxes()

    def _boxes(self) -> dict[BoxRef, Box]:
        """Seen from afar, cards have other sizes and places, and their groups follow them."""
        diagram, geometry = self.network.diagram, self.geometry
        if geometry.detail is Detail.FULL or not diagram.groups:
            return dict(self.drawing.boxes)
        groups = {
            name: group.replace(area=None) if group.nodes or group.groups else group
            for name, group in diagram.groups.items()
        }
        extents = dict(zip(geometry.names, geometry.extents, strict=True))
        return boxes_around(
            diagram.replace(groups=groups), extents, SMALL_GROUP_PADDING * geometry.unit
        )

    def is_folded(self, ref: BoxRef) -> bool:
        """Whether this is a group that is drawn as a card."""
        return ref.part == "groups" and folded_key(self.boxes[ref].text) in self.drawing.items

    def group_at(self, key: str) -> BoxRef | None:
        """The folded group that an item is, if it is one."""
        group = self.drawing.items[key].group
        return None if group is None else self.network.diagram.group_ref(group)

    def place_cards(self) -> bool:
        """Size and place the cards for the view, and say whether that has changed anything."""
        if self._demands() == self._placed_for:
            return False
        self.reset_geometry()
        return True

    def _demands(self) -> tuple[View, tuple[str, ...], str]:
        """The view, the items to name first if not all can be, and the one to open."""
        if self.view.zoom >= FULL_ZOOM:
            return View(), (), ""
        self.zoom.follow(self.drawing)
        item_of = self.drawing.item_of
        opened = item_of.get(self.selected, "")
        if self.zoom.names_all(self.view):
            return self.view, (), opened
        near = list(self.drawing.around(opened).items)[:_MOST_NEIGHBOURS_NAMED] if opened else []
        marked = [*self.findings, *self.overlay.badges, *sorted(self.overlay.lit_nodes)]
        marked = [item_of[name] for name in marked[:_MOST_MARKED_NAMED] if name in item_of]
        return self.view, (*near, *marked, *list(self.moves())[:_MOST_MOVED_NAMED]), opened

    def neighbourhood(self, key: str, area: QRectF) -> Geometry:
        """An item with its parents and children, named even where the whole has no room to."""
        part = self.drawing.around(key)
        placement = self.zoom.gather(self.geometry.placement, list(part.items), as_extent(area))
        return Geometry(part, placement, frozenset([key]))

    def lift(self, nodes: list[int]) -> None:
        """Take nodes and their arrows out of the still picture, to be painted over it in a drag."""
        self.lifted = frozenset(nodes), frozenset(self.geometry.arrows_of(nodes).tolist())

    def set_influence(self, measured: Iterable[Influence]) -> None:
        each, net = list(measured), self.network
        self.idle = frozenset((parent, of.node.name) for of in each for parent in of.idle)
        self.strengths = {
            (parent, of.node.name): shift for of in each for parent, shift in of.strengths.items()
        }
        if net.time is not None:
            # A link is as strong as the strongest of its lags.
            def drawn(arrow: Arrow) -> Arrow:
                return net.drawn_name(arrow[0]), net.drawn_name(arrow[1])

            acting = {drawn(arrow) for arrow in net.arrows if arrow not in self.idle}
            self.idle = frozenset(map(drawn, self.idle)) - acting
            rising = sorted(self.strengths.items(), key=lambda pair: pair[1])
            self.strengths = {drawn(arrow): shift for arrow, shift in rising}

    def bounds(self) -> QRectF:
        """Of the drawing itself, whatever the view has made of its cards."""
        bounds = self.geometry.bounds()
        if self.geometry.detail is not Detail.FULL:
            bounds = as_rect(enclosing(self.drawing.all_extents))
        for box in self.drawing.boxes.values():
            bounds |= box_rect(box)
        return bounds

    def is_actual(self, drawn: str | Arrow) -> bool:
        """Whether an item or a link with this key is drawn, and is no preview or ghost."""
        items, links = self.drawing.items, self.drawing.links
        found = items.get(drawn) if isinstance(drawn, str) else links.get(drawn)
        return found is not None and found.presence is Presence.ACTUAL

    def is_faded(self, key: str) -> bool:
        return not self.is_actual(key) or self.overlay.faded.issuperset(
            self.drawing.items[key].members
        )

    def cut_arrows(self) -> set[Arrow]:
        """The arrows into forced nodes."""
        return {
            (self.network.drawn_name(parent), name)
            for name, finding in self.findings.items()
            if isinstance(finding, Do)
            and name in self.network
            and not self.network[name].is_decision
            for parent in self.network[name].parents
        }
