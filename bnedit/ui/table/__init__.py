"""The grid in which a node's probabilities are typed, pasted and dragged."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, cast

from PySide6.QtWidgets import QMenu, QWidget

from bnedit.model import Formula, NoisyMax, Table, Utility
from bnedit.ui.actions import Action, has_nodes, has_one_selected
from bnedit.ui.grid.commands import COPY_TABLE, FILLING

if TYPE_CHECKING:
    from PySide6.QtCore import QSettings

    from bnedit.ui.session import Session
    from bnedit.ui.table.dock import TableDock
    from bnedit.ui.window import Window

_MENU = "Network/Table"


def install(window: Window) -> None:
    session = window.session

    def build() -> QWidget:
        from bnedit.ui.table.starts import TablesDock

        built = TablesDock(session, window.extensions)
        window.track(built.grid.copying, "Copying…")
        built.escaped.connect(window.workspace.views.focus_page)
        _remember_view(built, window.settings)
        return built

    def dock() -> TableDock:
        return cast("TableDock", window.show_page("table"))

    def edit_table(name: str) -> None:
        session.select([name])
        dock().take_focus()

    def run(method: str) -> None:
        dock().run(method)

    def fill_node_menu(menu: QMenu, name: str) -> None:
        menu.addAction("Edit table", partial(edit_table, name))

    # The grid takes these keys itself while it has the focus, ahead of the window's own. A scope
    # that never has the focus lets menus show them without claiming them.
    nowhere = QWidget(window, visible=False)
    commands = [
        Action(
            f"table.{command.method}",
            command.text,
            partial(run, command.method),
            _MENU,
            group="fill" if command.edits else "copy",
            shortcuts=(command.keys,) if command.keys else (),
            tip=command.tip,
            enabled=_has_table if command.edits else _has_grid,
            scope=nowhere,
        )
        for command in (*FILLING, COPY_TABLE)
    ]
    window.extensions.show_table = dock
    window.add_dock("table", "Table", build)
    window.import_ahead(f"{__name__}.starts")
    window.workspace.needs_table = lambda: has_one_selected(session)
    session.selection_changed.connect(window.workspace.follow_table)
    window.add_node_menu(fill_node_menu, "edit")
    window.add_actions(
        [
            Action(
                "table.edit",
                "Edit table",
                lambda: edit_table(session.selection[0]),
                "Network",
                group="node",
                shortcuts=("Alt+0",),
                enabled=has_one_selected,
            ),
            Action(
                "table.next",
                "Go to the next row to fill",
                lambda: dock().go_to_next_unfilled(),
                "Network",
                group="fill",
                shortcuts=("F8",),
                enabled=has_nodes,
            ),
            *commands,
            Action(
                "table.transpose",
                "Transpose the table",
                lambda: dock().top.transpose.toggle(),
                _MENU,
                group="view",
            ),
            Action(
                "table.percent",
                "Switch between 0.25 and 25%",
                lambda: dock().switch_units(),
                _MENU,
                group="view",
            ),
        ]
    )
    session.reveal_cell.connect(lambda name, row, column: dock().reveal(name, row, column))


def _remember_view(dock: TableDock, settings: QSettings) -> None:
    for key, button, switch in (
        ("table/transposed", dock.top.transpose, dock.top.transpose.toggle),
        ("table/percent", dock.top.units.buttons["percent"], dock.switch_units),
    ):
        if settings.value(key, False, bool):
            switch()
        button.toggled.connect(partial(settings.setValue, key))


def _has_table(session: Session) -> bool:
    node = session.selected_node
    return node is not None and isinstance(node.definition, Table | Utility)


def _has_grid(session: Session) -> bool:
    node = session.selected_node
    return node is not None and isinstance(node.definition, Table | Utility | Formula | NoisyMax)
