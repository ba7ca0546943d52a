"""What is drawn of a network: items, and links between them.

The canvas, the exports and the layout read a `Drawing`, never the network's arrows or positions,
so a new way to show a network is a new case of `draw`:

- A focus draws only some `names`. Arrows to the others are left out.
- Previewed arrows, and the ghosts of an `earlier` network, are links and items of another
  `Presence`. They are painted and exported, but cannot be picked.
- A folded group is one item with several `members`. `item_of` sends each member to it, and
  `_links` then gathers their arrows and drops those inside it.
- Hidden nodes have no items. Their arrows join the drawn nodes, as links that have `lags`.
- A node's shape is a field of its item, and the painter's business.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import chain
from typing import NamedTuple

import numpy as np

from bnedit.caching import cached_property
from bnedit.layout.boxes import box_extents, enclosing, extents_at
from bnedit.model import Box, Diagram, Floats, Network, Node, Point
from bnedit.model.diagram import Arrow, BoxRef, CardPlan, card_plan, folded_plan
from bnedit.model.time.structure import drawn_arrows

GROUP_PADDING = np.array([-20.0, -40.0, 20.0, 20.0])


class Presence(Enum):
    ACTUAL = auto()
    PREVIEWED = auto()
    """It would come with an edit that is being considered."""
    GHOST = auto()
    """Only the earlier network has it."""


class Item(NamedTuple):
    """A card. It shows the states of `node`, and stands for the network's nodes in `members`."""

    node: Node
    members: tuple[str, ...]
    centre: Point
    plan: CardPlan
    colour: str | None
    presence: Presence
    group: str | None = None
    within: tuple[str, ...] = ()
    """The open groups that it lies in, the outermost first."""

    @property
    def title(self) -> str:
        return self.node.label if self.group is None else f"▸ {self.group}"


def folded_key(group: str) -> str:
    """The key of a folded group's item, apart from that of a node with the same name."""
    return f"\0{group}"


class Link(NamedTuple):
    """A line from one item to another, which stands for these arrows between their members.

    It is not `directed` if all of them could point either way. If any is from an earlier step,
    `lags` lists all their lags, and the link may be a loop.
    """

    arrows: tuple[Arrow, ...]
    presence: Presence
    directed: bool = True
    lags: tuple[int, ...] = ()


@dataclass(frozen=True)
class Drawing:
    """A node's own item has its name as key. A link's key is the pair of its items' keys.

    `item_of` gives the key of the item that stands for each of the network's drawn nodes.
    `boxes` are the outlines of the groups in sight, the outer first, and then the notes.
    """

    items: Mapping[str, Item]
    links: Mapping[Arrow, Link]
    item_of: Mapping[str, str]
    boxes: Mapping[BoxRef, Box]

    def lies_as(self, other: Drawing) -> bool:
        """Whether the same things lie in the same places, whatever their cards say."""
        return (self.links, self.boxes, self._places()) == (
            other.links,
            other.boxes,
            other._places(),
        )

    def _places(self) -> list[tuple[str, Point, CardPlan]]:
        return [(key, item.centre, item.plan) for key, item in self.items.items()]

    def around(self, key: str) -> Drawing:
        """An item, then its parents and children, with only the links that reach it."""
        links = {ends: link for ends, link in self.links.items() if key in ends}
        keys = [key, *(start for start, _ in links), *(end for _, end in links)]
        return Drawing({key: self.items[key] for key in keys}, links, self.item_of, {})

    def sizes(self, keys: Iterable[str]) -> Floats:
        return np.array([self.items[key].plan.size for key in keys]).reshape(-1, 2)

    def extents(self, keys: Iterable[str]) -> Floats:
        items = [self.items[key] for key in keys]
        centres = _pairs([item.centre for item in items])
        return extents_at(centres, _pairs([item.plan.size for item in items]))

    @cached_property
    def all_extents(self) -> Floats:
        """Of the items in their order. They are shared: do not change them."""
        return self.extents(self.items)


def _pairs(pairs: Iterable[Point]) -> Floats:
    return np.fromiter(chain.from_iterable(pairs), dtype=float).reshape(-1, 2)


def draw(
    net: Network,
    names: Iterable[str] | None = None,
    *,
    previewed: Iterable[Arrow] = (),
    earlier: Network | None = None,
    last: tuple[Network, Drawing] | None = None,
) -> Drawing:
    """Draw `names` in that order, by default the nodes that have positions.

    A node that is named but has no position lies at the origin, for a layout to move. The `last`
    network and its drawing lend the items that have not changed.
    """
    shown = _placed(net) if names is None else names
    kept = _unchanged_items(net, *last) if last else {}
    items = {name: kept.get(name) or _item(net, name, Presence.ACTUAL) for name in shown}
    items = _folded(net, items)
    item_of = {member: key for key, item in items.items() for member in item.members}
    ends = item_of
    lags: dict[Arrow, list[int]] = {}
    for parent, child, lag in drawn_arrows(net) if net.time else ():
        lags.setdefault((parent, child), []).append(lag)
    arrows = {
        Presence.ACTUAL: tuple(lags) if net.time else net.arrows,
        Presence.PREVIEWED: tuple(sorted(previewed)),
    }
    if earlier is not None:
        gone = {name: name for name in _placed(earlier) if name not in net}
        items |= {name: _item(earlier, name, Presence.GHOST) for name in gone}
        ends, arrows[Presence.GHOST] = item_of | gone, earlier.arrows
    links = _links(arrows, ends)
    for (parent, child), own in lags.items():
        if parent == child and child in items:
            links[parent, child] = Link(((parent, child),), Presence.ACTUAL)
        if any(own) and (parent, child) in links:
            links[parent, child] = links[parent, child]._replace(lags=tuple(sorted(own)))
    if undirected := net.undirected_arrows:
        for key, link in links.items():
            if undirected.issuperset(link.arrows):
                links[key] = link._replace(directed=False)
    drawing = Drawing(items, links, item_of, net.diagram.boxes())
    if not net.diagram.groups:
        return drawing
    extents = dict(zip(items, drawing.extents(items), strict=True))
    return replace(drawing, boxes=boxes_around(net.diagram, extents))


def _unchanged_items(net: Network, old: Network, drawing: Drawing) -> dict[str, Item]:
    was, now, nodes = old.diagram, net.diagram, net.nodes
    if (was.compact, was.colours, was.groups) != (now.compact, now.colours, now.groups):
        return {}
    if net.time != old.time:
        return {}
    actual, positions = Presence.ACTUAL, now.positions
    return {
        key: item
        for key, item in drawing.items.items()
        if item.node is nodes.get(key) and item.centre == positions.get(key)
        if item.presence is actual
    }


def _folded(net: Network, items: dict[str, Item]) -> dict[str, Item]:
    diagram = net.diagram
    if not any(group.folded for group in diagram.groups.values()):
        return items
    hidden: dict[str, list[str]] = {}
    for name in items:
        around = diagram.groups_around(diagram.group_of.get(name))
        if folded := [group for group in around if diagram.groups[group].folded]:
            hidden.setdefault(folded[-1], []).append(name)
    gone = {name for names in hidden.values() for name in names}
    cards = {folded_key(name): folded_item(net, name, held) for name, held in hidden.items()}
    return {name: item for name, item in items.items() if name not in gone} | cards


def folded_item(net: Network, name: str, members: Sequence[str]) -> Item:
    """It lies amid its members, and shows the one that most nodes outside depend on."""
    inside, diagram = set(members), net.diagram
    last_first = [node for node in reversed(net.order) if node in inside]
    shown = net[max(last_first, key=lambda node: len(set(net.children[node]) - inside))]
    places = np.array([diagram.positions.get(node, (0.0, 0.0)) for node in members])
    x, y = ((places.min(axis=0) + places.max(axis=0)) / 2).tolist()
    plan = folded_plan(f"▸ {name}", shown, shown.name in diagram.compact)
    colour = diagram.groups[name].colour
    within = tuple(diagram.groups_around(name)[:0:-1])
    return Item(shown, tuple(members), (x, y), plan, colour, Presence.ACTUAL, name, within)


def boxes_around(
    diagram: Diagram, extents: Mapping[str, Floats], padding: Floats = GROUP_PADDING
) -> dict[BoxRef, Box]:
    """The groups and notes in sight, given where the items lie. A folded group's is its card."""
    refs = {name: BoxRef("groups", place) for place, name in enumerate(diagram.groups)}
    outlines, notes = {}, diagram.boxes()

    def outline(name: str) -> list[Floats]:
        group = diagram.groups[name]
        if folded_key(name) in extents:
            parts = [extents[folded_key(name)]]
            for place in diagram.contents([name]).notes:
                del notes[BoxRef("notes", place)]
        else:
            parts = [extents[node] for node in group.nodes if node in extents]
            parts += [extent for child in group.groups for extent in outline(child)]
            parts += list(box_extents(diagram.notes[place] for place in group.notes))
            areas = list(box_extents([group.area] if group.area else []))
            for area in areas:
                parts = [
                    part for part in parts if (enclosing(np.array([part, area])) != area).any()
                ]
            parts = [*(part + padding for part in parts), *areas]
        if not parts:
            return []
        left, top, right, bottom = (whole := enclosing(np.array(parts))).tolist()
        outlines[refs[name]] = Box(name, left, top, right - left, bottom - top, group.colour)
        return [whole]

    for name in diagram.groups:
        if name not in diagram.parent_group:
            outline(name)
    return dict(reversed(outlines.items())) | notes


def drawn_as_themselves(net: Network, names: Iterable[str]) -> Iterator[str]:
    """Those of `names` that `draw(net)` gives an item of their own, found without drawing."""
    diagram = net.diagram
    folded = [name for name, group in diagram.groups.items() if group.folded]
    hidden = set(diagram.contents(folded).nodes)
    return (name for name in names if name in diagram.positions and name not in hidden)


def _placed(net: Network) -> list[str]:
    return [name for name in net if name in net.diagram.positions]


def _item(net: Network, name: str, presence: Presence) -> Item:
    node, diagram = net[name], net.diagram
    centre, compact = diagram.positions.get(name, (0.0, 0.0)), name in diagram.compact
    plan = card_plan(node, compact, net.varies(name))
    is_grouped = presence is Presence.ACTUAL and name in diagram.group_of
    within = tuple(diagram.groups_around(diagram.group_of[name])[::-1]) if is_grouped else ()
    return Item(node, (name,), centre, plan, diagram.colours.get(name), presence, None, within)


def _links(
    arrows: Mapping[Presence, Iterable[Arrow]], item_of: Mapping[str, str]
) -> dict[Arrow, Link]:
    """One link for each pair of items. Where presences compete for it, the first listed wins."""
    links: dict[Arrow, Link] = {}
    for presence, listed in arrows.items():
        for arrow in listed:
            start, end = item_of.get(arrow[0]), item_of.get(arrow[1])
            if start is None or end is None or start == end:
                continue
            if (link := links.get((start, end))) is None:
                links[start, end] = Link((arrow,), presence)
            elif link.presence is presence:
                links[start, end] = Link((*link.arrows, arrow), presence)
    return links
