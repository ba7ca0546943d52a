"""A viewport on the session's network, with a selection. The canvas's parts all work on this."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import islice

from PySide6.QtCore import QPointF, Signal

from bnedit.layout import folding
from bnedit.layout.drawing import drawn_as_themselves
from bnedit.model import Changes, Network
from bnedit.model.diagram import Arrow, BoxRef
from bnedit.model.edits.diagram import notes_and_groups
from bnedit.ui import theme, turns
from bnedit.ui.canvas.editors import InlineEditor
from bnedit.ui.canvas.feed import Feed
from bnedit.ui.canvas.finder import Finder
from bnedit.ui.canvas.focus import Focus
from bnedit.ui.canvas.picking import Hit, Pickable, is_pickable, pick
from bnedit.ui.canvas.viewport import Viewport
from bnedit.ui.painting.cards import Detail
from bnedit.ui.painting.scene import Scene
from bnedit.ui.painting.semantic_zoom import View
from bnedit.ui.session import Edit, Session

_MOST_RAISED = 40
_PLANS_A_TURN = 1000


class NetworkView(Viewport):
    """The session holds the selected nodes; `picked` holds selected arrows, notes and groups.

    `pointer_at` is where the pointer is in the widget, or None when it is elsewhere.
    `is_unfitted` holds from opening a network until it is first fitted.
    `state_cursor` is the node and state that the keys act on, once Enter has gone into a node.
    """

    controls_changed = Signal()
    """The tool, the focus or `picked` has changed."""
    scene_changing = Signal()
    """Things are about to be put in other places, which ends any drag."""
    scene_changed = Signal()
    network_shown = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(Scene(Network()))
        self.session = session
        self.picked: tuple[Pickable, ...] = ()
        self.last_node, self.is_unfitted = "", False
        self.pointer_at: QPointF | None = None
        self.state_cursor: tuple[str, int] | None = None
        self.editor: InlineEditor | None = None
        self.finder: Finder | None = None
        session.network_changed.connect(self._follow_network)
        session.step_changed.connect(self._follow_step)
        session.loaded.connect(self.start_afresh)
        session.selection_changed.connect(self._follow_selection)
        session.reveal_node.connect(self.reveal)
        self.cards_placed.connect(self.scene_changed)
        self.focus = Focus(session, self)
        self.focus.moved.connect(self.show_network)
        self.focus.moved.connect(self.controls_changed)
        self.feed = Feed(session, self)

    def hit(self, point: QPointF) -> Hit:
        self.catching_up.finish()
        return pick(self.scene_painter, point, self.zoom)

    def spot(self) -> QPointF:
        """Where a new thing goes: under the pointer, or else in the middle of the view."""
        if self.pointer_at is None or not self.rect().contains(self.pointer_at.toPoint()):
            return self.visible_area().center()
        return self.to_scene(self.pointer_at)

    # Selection

    def select(self, names: Iterable[str], items: Iterable[Pickable] = ()) -> None:
        """`names` are keys of items, so they may be those of folded groups."""
        names, drawn = list(names), self.scene.drawing.items
        groups = list(map(self.scene.group_at, filter(drawn.__contains__, names)))
        self.session.select(names)
        self._pick([*items, *filter(None, groups)])

    def selected_nodes(self, at_most: int | None = None) -> list[str]:
        """Those that are drawn."""
        if self.catching_up.is_waiting and not self.focus.is_on:
            drawn = drawn_as_themselves(self.session.network, self.session.selection)
        else:
            drawn = filter(self.scene.geometry.index.__contains__, self.session.selection)
        return list(islice(drawn, at_most))

    def selected_arrows(self) -> list[Arrow]:
        return [item for item in self.picked if not isinstance(item, BoxRef)]

    def selected_boxes(self) -> list[BoxRef]:
        return [item for item in self.picked if isinstance(item, BoxRef)]

    def carried(self) -> tuple[list[str], list[BoxRef]]:
        """The nodes and boxes that move with the selection: a group takes along what it holds."""
        net, refs = self.scene.network, self.selected_boxes()
        held = net.diagram.contents(notes_and_groups(net, refs)[1])
        refs += [
            *map(net.diagram.group_ref, held.groups),
            *(BoxRef("notes", n) for n in held.notes),
        ]
        names = {*self.selected_nodes(), *held.nodes}
        return [name for name in net if name in names], list(dict.fromkeys(refs))

    def _pick(self, items: Iterable[Pickable]) -> None:
        picked = tuple(dict.fromkeys(items))
        if picked != self.picked:
            self.picked = picked
            self.update()
            self.controls_changed.emit()

    def _follow_selection(self) -> None:
        self._pick(())
        self.update()
        if self.session.selection:
            self.last_node = self.session.selection[-1]
        self.catching_up.add(self._raise_selection, len(self.session.network))

    def _raise_selection(self) -> None:
        names = self.selected_nodes()
        self.scene.selected = names[0] if len(names) == 1 else ""
        if 0 < len(names) <= _MOST_RAISED:
            self.scene.on_top = frozenset(names)
            if any(map(self.scene.geometry.is_covered, names)):
                self.scene_changing.emit()
                self.scene.reset_geometry()
                self.redraw()
        self.place_cards()

    # What is shown

    def reveal(self, name: str, whole: bool = False) -> None:
        """Bring a node into view. Zoom in on it if it is a mere dot, or is wanted `whole`."""
        if name not in self.scene.geometry.index:
            self.focus.leave()
        if self.scene.drawing.item_of.get(name, name) != name:
            self.keeps_fitted = False
            self.session.apply("Unfold group", lambda net: folding.reveal(net, name))
            self._follow_selection()
        if name not in (geometry := self.scene.geometry).index:
            return
        is_dot = not geometry.named[geometry.index[name]]
        if geometry.detail is not Detail.FULL and (whole or is_dot):
            centre = QPointF(*self.scene.drawing.items[name].centre)
            self.centre_on(centre, theme.scaled(100) / 100)
        elif not self.visible_area().contains(geometry.rect(name)):
            self.centre_on(geometry.rect(name).center())

    def hold_rows(self, name: str) -> None:
        """Keep a long list of states from scrolling under the pointer."""
        self.scene.pinned_rows = {name: self.scene.card(name).face.rows}

    def pin_rows(self, name: str, rows: Sequence[int] | None) -> None:
        """Choose which states of a long list are shown; None lets the numbers choose again."""
        if self.scene.pinned_rows.get(name) != rows:
            self.scene.pinned_rows = {} if rows is None else {name: rows}
            if name in self.scene.geometry.index and self.scene.card(name).face.lists_some:
                self.scene.refresh()
                self.redraw(self.scene.geometry.rect(name))

    def list_next_rows(self, name: str) -> None:
        """Turn to the next states of a long list, or from its end back to its start."""
        order, rows = self.scene.state_order(name), self.scene.card(name).face.rows
        first = min((order.index(rows[-1]) + 1) % len(order), len(order) - len(rows))
        self.pin_rows(name, tuple(order[first : first + len(rows)]))

    def bars(self, name: str) -> Sequence[float]:
        """The lengths of a node's bars in this frame."""
        return self.scene_painter.lengths.get(name) or self.scene.card(name).values

    def show_network(self) -> None:
        """Draw the session's network, or the part of it that is in focus."""
        self.catching_up.cancel()
        self.scene_changing.emit()
        self.scene.look_at(self.session.step, self.session.network.findings)
        self.scene.set_network(self.focus.narrowed(self.session.network))
        self.scene_painter.restyle()
        if not self.is_unfitted:
            self.place_cards()
        self._pick(filter(self._is_drawn, self.picked))
        self.network_shown.emit()
        self.scene_changed.emit()
        self.redraw()
        if self.is_unfitted:
            self.catching_up.add(self._fit_new, len(self.session.network))

    def _follow_step(self) -> None:
        scene, before = self.scene, self.scene.findings
        scene.look_at(self.session.step, self.session.network.findings)
        if scene.findings != before:
            scene.refresh()
            self.scene_painter.restyle()
            self.redraw()

    def _is_drawn(self, item: Pickable) -> bool:
        return (
            item in self.scene.boxes if isinstance(item, BoxRef) else is_pickable(self.scene, item)
        )

    def _follow_network(self, changes: Changes) -> None:
        before, after = changes.old.diagram, changes.new.diagram
        if (len(before.notes), len(before.groups)) != (len(after.notes), len(after.groups)):
            self._pick(())
        if changes.added or changes.removed or changes.renamed:
            self.close_editor()
        self.focus.follow(changes)
        scene = self._scene
        scene.selected = changes.renamed.get(scene.selected, scene.selected)
        net, was_behind = changes.new, self.catching_up.is_waiting
        is_redrawn = net.nodes is not changes.old.nodes or after is not before
        if (
            is_redrawn
            and len(net) > turns.MOST_NODES_AT_ONCE
            and not (self.focus.is_on or self.picked)
        ):
            self.scene_changing.emit()
            ahead = scene.steps_ahead(net, scene.geometry.detail)
            self.catching_up.start(*ahead, self.show_network)
        else:
            self.show_network()
        if was_behind:
            self.catching_up.then(self._raise_selection)

    def start_afresh(self) -> None:
        self.catching_up.cancel()
        self.close_editor()
        self.focus.leave()
        self._pick(())
        scene, net = self.scene, self.session.network
        scene.pinned_rows, scene.selected, scene.view = {}, "", View()
        self.is_unfitted = True
        self.forget_picture()
        if len(net) <= turns.MOST_NODES_AT_ONCE:
            self.show_network()
            return
        nodes = list(net.drawn.values())
        parts = (nodes[at : at + _PLANS_A_TURN] for at in range(0, len(nodes), _PLANS_A_TURN))
        plans = (partial(scene.zoom.plan_ahead, some) for some in parts)
        self.catching_up.start(*plans, *scene.steps_ahead(net, Detail.NAME), self.show_network)

    def _fit_new(self) -> None:
        self.is_unfitted = False
        self.fit()

    # Editing

    def rearrange(self, label: str, edit: Edit, merge_key: object = None) -> None:
        """An edit of positions. In a focus, which has a layout of its own, it changes only that."""
        if self.focus.is_on:
            self.focus.move(edit(self.scene.network).diagram.positions)
        else:
            self.session.apply(label, edit, merge_key)

    def ask_for_node(
        self, purpose: str, names: Iterable[str], chosen: Callable[[str], object]
    ) -> None:
        self.finder = self.finder or Finder(self.session, self)
        self.finder.ask(purpose, names, chosen)

    def open_editor(self, editor: InlineEditor) -> None:
        self.close_editor()
        self.editor = editor

    def close_editor(self) -> None:
        if self.editor is not None:
            self.editor.close()
            self.editor = None
