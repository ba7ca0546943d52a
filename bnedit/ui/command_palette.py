"""A search box over every command and node."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import (
    QFrame,
    QHeaderView,
    QLineEdit,
    QTreeWidget,
    QTreeWidgetItem,
)

from bnedit.ui import theme
from bnedit.ui.widgets import column, named, styled
from bnedit.ui.workspace import CANVAS

if TYPE_CHECKING:
    from bnedit.ui.window import Window

_MOST_SHOWN = 200
_LIST_KEYS = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown)
_ROWS_IN_VIEW = 13


class _PaletteEntry(NamedTuple):
    text: str
    place: str
    shortcut: str
    hint: str
    run: Callable[[], object] | None


def _entries(window: Window) -> Iterator[_PaletteEntry]:
    for action, built in window.commands:
        if built.isVisible() and action.key not in ("help.palette", "file.recent"):
            run = built.trigger if built.isEnabled() else None
            place = action.menu.replace("/", " › ")
            yield _PaletteEntry(action.text, place, "".join(action.keys[:1]), action.tip, run)
    for node in window.session.network.drawn.values():
        yield _PaletteEntry(node.label, "Node", "", node.name, partial(_go_to, window, node.name))


def _go_to(window: Window, name: str) -> None:
    window.show_page(CANVAS)
    window.session.go_to(name)


def _matching(entries: list[_PaletteEntry], typed: str) -> list[_PaletteEntry]:
    """Those that hold every typed word. The ones that can run and match by name come first."""
    words = typed.casefold().split()

    def holds_all(text: str) -> bool:
        return all(word in text.casefold() for word in words)

    def rank(entry: _PaletteEntry) -> tuple[bool, ...]:
        text, wanted = entry.text.casefold(), " ".join(words)
        return entry.run is None, text != wanted, not text.startswith(wanted), not holds_all(text)

    found = [entry for entry in entries if holds_all(f"{entry.place} {entry.text} {entry.hint}")]
    return sorted(found, key=rank)[:_MOST_SHOWN]


class CommandPalette(QFrame):
    def __init__(self, window: Window) -> None:
        super().__init__(window, Qt.WindowType.Popup)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        styled(self, "popup")
        self._entries = list(_entries(window))
        self._shown: list[_PaletteEntry] = []
        prompt = "Type a command or a node"
        self.field = named(QLineEdit(placeholderText=prompt), prompt)
        self.list = styled(named(QTreeWidget(columnCount=3), "Commands"), "bare")
        self.list.setHeaderHidden(True)
        self.list.setRootIsDecorated(False)
        self.list.setFocusProxy(self.field)
        header = self.list.header()
        header.setStretchLastSection(False)
        header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.setLayout(body := column(self.field, self.list))
        body.setContentsMargins(10, 10, 10, 6)
        self.field.textChanged.connect(self._filter)
        self.field.returnPressed.connect(self._run)
        self.list.itemClicked.connect(self._run)
        self.setFixedWidth(theme.scaled(620))
        left = (window.width() - self.width()) // 2
        self.move(window.mapToGlobal(QPoint(left, theme.scaled(76))))
        self.field.setFocus()
        self._filter("")

    def _filter(self, typed: str) -> None:
        self._shown = _matching(self._entries, typed)
        self.list.clear()
        for entry in self._shown:
            item = QTreeWidgetItem(self.list, [entry.text, entry.place, entry.shortcut])
            item.setDisabled(entry.run is None)
            item.setTextAlignment(2, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
            for index in (1, 2):
                item.setForeground(index, theme.colours().muted)
        self.list.setCurrentIndex(self.list.model().index(0, 0))
        rows = min(len(self._shown), _ROWS_IN_VIEW)
        self.list.setFixedHeight(rows * self.list.sizeHintForRow(0) + 4)
        self.adjustSize()

    def _run(self) -> None:
        index = self.list.currentIndex().row()
        if index >= 0 and (run := self._shown[index].run) is not None:
            self.close()
            run()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _LIST_KEYS:
            self.list.keyPressEvent(event)
        else:
            super().keyPressEvent(event)
