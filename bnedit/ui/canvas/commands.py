"""The canvas's entries in the menus and the toolbar."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QLineEdit, QPlainTextEdit

from bnedit import edits
from bnedit.analysis.credible import has_intervals
from bnedit.layout import align, distribute
from bnedit.layout.alignment import Direction, Edge
from bnedit.model import Continuous, Decision, Utility
from bnedit.ui import theme
from bnedit.ui.actions import Action, has_nodes, has_one_selected, has_selection
from bnedit.ui.canvas import building, clipboard, grouping, selecting
from bnedit.ui.canvas.focus import RELATIVES
from bnedit.ui.canvas.gestures.pressing import Tool
from bnedit.ui.canvas.removing import delete_selection
from bnedit.ui.canvas.view import Canvas
from bnedit.ui.canvas.viewport import ZOOM_STEP
from bnedit.ui.session import Session
from bnedit.ui.workspace import CANVAS

if TYPE_CHECKING:
    from bnedit.ui.window import Window

_TOOL_TIPS = {
    Tool.SELECT: "Select, move and observe",
    Tool.NODE: "Drag onto the canvas, or click here and then there",
    Tool.ARROW: "Drag from a cause to its effect",
    Tool.NOTE: "Drag onto the canvas, or click here and then there",
}
_TEXT_METHODS = {
    "cut": "cut", "copy": "copy", "paste": "paste", "delete": "", "select_all": "selectAll",
}  # fmt: skip
_EDGES: tuple[Edge, ...] = ("left", "centre", "right", "top", "middle", "bottom")
_DIRECTIONS: tuple[Direction, ...] = ("across", "down")


def canvas_actions(window: Window, canvas: Canvas) -> Iterator[Action]:
    def on_canvas(action: Action) -> None:
        if not canvas.isVisible():
            window.show_page(CANVAS)
        canvas.setFocus()
        # Taking the focus ends any typing, and that edit may have changed the selection.
        if applies(action):
            action.handler()

    def applies(action: Action) -> bool:
        return action.enabled is None or action.enabled(canvas.session)

    def run(action: Action) -> None:
        (_of_focused_widget(window, action) or partial(on_canvas, action))()

    def is_enabled(action: Action, session: Session) -> bool:
        return applies(action) or _of_focused_widget(window, action) is not None

    for group in (
        _tools,
        _editing,
        _selecting,
        _building,
        _grouping,
        _laying_out,
        _styling,
        _viewing,
    ):
        for action in group(canvas):
            yield replace(action, handler=partial(run, action), enabled=partial(is_enabled, action))
    window.commands.menu("Edit").aboutToShow.connect(window.refresh_actions)
    yield from _preferences(window, canvas)


def _of_focused_widget(window: Window, action: Action) -> Callable[[], object] | None:
    """Cut, Copy and the like in the Edit menu belong to a grid or text box that has the focus."""
    focus, key = window.focusWidget(), action.key.removeprefix("canvas.")
    if key not in _TEXT_METHODS:
        return None
    show_table = window.extensions.show_table
    if key == "paste" and isinstance(focus, Canvas) and show_table and _has_cells(window):
        return lambda: show_table().run("edit_paste")
    if isinstance(focus, QLineEdit | QPlainTextEdit):
        if key == "delete":
            return focus.del_ if isinstance(focus, QLineEdit) else focus.textCursor().deleteChar
        return getattr(focus, _TEXT_METHODS[key], None)
    return getattr(focus, f"edit_{key}", None)


def _has_cells(window: Window) -> bool:
    return window.session.selected_node is not None and clipboard.holds_cells()


def _something_selected(canvas: Canvas, session: Session) -> bool:
    return bool(session.selection or canvas.picked)


def _something_to_carry(canvas: Canvas, session: Session) -> bool:
    return bool(canvas.selected_nodes(1) or canvas.selected_boxes())


def _at_least(canvas: Canvas, count: int, session: Session) -> bool:
    return len(canvas.selected_nodes(count)) == count


def _tools(canvas: Canvas) -> Iterator[Action]:
    def is_chosen(tool: Tool) -> bool:
        return canvas.pointer.tool is tool

    def choose(tool: Tool) -> None:
        canvas.pointer.set_tool(Tool.SELECT if is_chosen(tool) else tool)

    for tool in Tool:
        name = tool.value.capitalize()
        yield Action(
            f"canvas.tool.{tool.value}", f"{name} tool", partial(choose, tool),
            icon=tool.value, tip=_TOOL_TIPS[tool], checked=partial(is_chosen, tool),
            toolbar="tools", toolbar_text=name,
        )  # fmt: skip


def _editing(canvas: Canvas) -> Iterator[Action]:
    selected, carried = partial(_something_selected, canvas), partial(_something_to_carry, canvas)
    for key, handler, shortcuts, enabled in (
        ("cut", clipboard.cut, ("Ctrl+X",), carried),
        ("copy", clipboard.copy, ("Ctrl+C",), carried),
        ("paste", clipboard.paste, ("Ctrl+V",), None),
        ("duplicate", clipboard.duplicate, ("Ctrl+D",), carried),
        ("rename", building.rename_selected, ("F2",), carried),
        ("delete", delete_selection, ("Del", "Backspace"), selected),
    ):
        yield Action(
            f"canvas.{key}", key.capitalize(), partial(handler, canvas), "Edit", "clipboard",
            shortcuts, enabled=enabled, scope=canvas,
        )  # fmt: skip


def _selecting(canvas: Canvas) -> Iterator[Action]:
    for key, text, handler, shortcut, enabled, scope in (
        ("select_all", "Select all", selecting.select_all, "Ctrl+A", None, canvas),
        ("find", "Find node…", selecting.find, "Ctrl+F", has_nodes, None),
        ("next_arrow", "Select next arrow", selecting.next_arrow, "]", has_nodes, canvas),
        ("next_box", "Select next note or group", selecting.next_box, "[", None, canvas),
    ):
        yield Action(
            f"canvas.{key}", text, partial(handler, canvas), "Edit", "select", (shortcut,),
            enabled=enabled, scope=scope,
        )  # fmt: skip


def _building(canvas: Canvas) -> Iterator[Action]:
    for key, text, handler, shortcut, enabled in (
        ("add_node", "Add node", building.add_node_in_view, "N", None),
        (
            "add_decision",
            "Add decision",
            partial(building.add_node_in_view, kind=Decision()),
            "D",
            None,
        ),
        (
            "add_utility",
            "Add utility",
            partial(building.add_node_in_view, kind=Utility()),
            "U",
            None,
        ),
        (
            "add_quantity",
            "Add quantity",
            partial(building.add_node_in_view, kind=Continuous("Normal(0, 1)")),
            "Q",
            None,
        ),
        ("add_child", "Add child", building.add_child_of_selected, "C", has_one_selected),
        ("add_arrow", "Add arrow to…", building.add_arrow_by_name, "A", has_one_selected),
        ("add_note", "Add note", building.add_note_in_view, "T", None),
    ):
        yield Action(
            f"canvas.{key}", text, partial(handler, canvas), "Network", "add", (shortcut,),
            enabled=enabled, scope=canvas,
        )  # fmt: skip


def _grouping(canvas: Canvas) -> Iterator[Action]:
    def fold(canvas: Canvas) -> None:
        grouping.toggle_folding(canvas, grouping.foldable(canvas))

    for key, text, handler, shortcut, enabled in (
        ("group", "Group", grouping.add_group, "Ctrl+G", partial(_something_to_carry, canvas)),
        ("ungroup", "Ungroup", grouping.ungroup, "Ctrl+Shift+G",
         lambda _: bool(grouping.selected_groups(canvas))),
        ("fold", "Fold or unfold", fold, "G", lambda _: bool(grouping.foldable(canvas))),
    ):  # fmt: skip
        yield Action(
            f"canvas.{key}", text, partial(handler, canvas), "Network", "add", (shortcut,),
            enabled=enabled, scope=canvas,
        )  # fmt: skip


def _laying_out(canvas: Canvas) -> Iterator[Action]:
    def arrange() -> None:
        names = canvas.selected_nodes()
        canvas.arranger.arrange(names if len(names) > 1 else None)

    def line_up(edge: Edge) -> None:
        canvas.rearrange("Align", lambda net: align(net, canvas.selected_nodes(), edge))

    def space(way: Direction) -> None:
        canvas.rearrange("Distribute", lambda net: distribute(net, canvas.selected_nodes(), way))

    yield Action(
        "canvas.arrange", "Arrange", arrange, "Network", "arrange", ("Ctrl+L",), "arrange",
        "Lay out the selected nodes, or all, with causes above effects", has_nodes,
        toolbar="arrange",
    )  # fmt: skip
    for place, edge in enumerate(_EDGES):
        yield Action(
            f"canvas.align.{edge}", f"Align {edge}", partial(line_up, edge), "Network/Align",
            _DIRECTIONS[place // 3], enabled=partial(_at_least, canvas, 2),
        )  # fmt: skip
    for way in _DIRECTIONS:
        yield Action(
            f"canvas.distribute.{way}", f"Distribute {way}", partial(space, way), "Network/Align",
            "distribute", enabled=partial(_at_least, canvas, 3),
        )  # fmt: skip


def _styling(canvas: Canvas) -> Iterator[Action]:
    session = canvas.session

    def paint(colour: str | None) -> None:
        names, refs = session.selection, canvas.selected_boxes()
        session.apply("Colour", lambda net: edits.set_colour(net, names, colour, refs))

    def is_compact() -> bool:
        compact = session.network.diagram.compact
        return bool(compact) and compact.issuperset(session.selection or session.network.drawn)

    def toggle_compact() -> None:
        names, compact = session.selection or tuple(session.network.drawn), not is_compact()
        label = "Hide bars" if compact else "Show bars"
        session.apply(label, lambda net: edits.set_compact(net, names, compact))

    for name, colour in {"No colour": None, **theme.NODE_COLOURS}.items():
        yield Action(
            f"canvas.colour.{name.lower()}", name, partial(paint, colour), "Network/Colour",
            "colours", enabled=partial(_something_to_carry, canvas),
        )  # fmt: skip
    yield Action(
        "canvas.compact", "Compact, without bars", toggle_compact, "Network", "style", ("B",),
        tip="Draw the selected nodes, or all, by name only", enabled=has_nodes,
        checked=is_compact, scope=canvas,
    )  # fmt: skip


def _viewing(canvas: Canvas) -> Iterator[Action]:
    def zoom(factor: float) -> None:
        canvas.zoom_to(canvas.zoom * factor)

    for key, text, handler, shortcuts in (
        ("zoom_in", "Zoom in", partial(zoom, ZOOM_STEP), ("Ctrl++", "Ctrl+=")),
        ("zoom_out", "Zoom out", partial(zoom, 1 / ZOOM_STEP), ("Ctrl+-",)),
        ("actual_size", "Actual size", partial(canvas.zoom_to, 1.0), ("Ctrl+1",)),
    ):
        yield Action(f"canvas.{key}", text, handler, "View", "zoom", shortcuts)
    yield Action(
        "canvas.fit", "Fit", canvas.fit, "View", "zoom", ("Ctrl+0",), "fit",
        "Show the whole network", toolbar="arrange",
    )  # fmt: skip
    for place, kind in enumerate(RELATIVES):
        yield Action(
            f"canvas.focus.{kind.lower()}", kind, partial(canvas.focus.enter, kind),
            "View/Focus on", "relatives", () if place else ("F",), enabled=has_selection,
            scope=canvas,
        )  # fmt: skip
    yield Action(
        "canvas.show_all", "Whole network", canvas.focus.leave, "View/Focus on", "all",
        enabled=lambda session: canvas.focus.is_on,
    )  # fmt: skip


def _preferences(window: Window, canvas: Canvas) -> Iterator[Action]:
    """Choices that outlast the window."""

    def remembered(key: str, text: str, default: bool, use: Callable[[bool], None]) -> Action:
        is_on = bool(window.settings.value(f"canvas/{key}", default, bool))
        use(is_on)

        def toggle() -> None:
            nonlocal is_on
            is_on = not is_on
            window.settings.setValue(f"canvas/{key}", is_on)
            use(is_on)

        return Action(f"canvas.{key}", text, toggle, "View", "canvas", checked=lambda: is_on)

    yield remembered("strength", "Strength of arrows", False, canvas.feed.show_strength)
    intervals = remembered("intervals", "Credible intervals", True, canvas.feed.show_intervals)
    yield replace(intervals, shown=lambda session: has_intervals(session.network))
    yield remembered("what_if", "Preview on hover", True, canvas.what_if.set_wanted)
    yield remembered("overview", "Overview map", True, canvas.overview.set_wanted)
