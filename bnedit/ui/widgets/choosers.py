"""Drop-down lists of nodes and of states. `chosen` is emitted only for the user's own choice."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from typing import TYPE_CHECKING, cast

from PySide6.QtCore import QStringListModel, Qt, QTimer, Signal
from PySide6.QtGui import QFocusEvent, QShowEvent, QWheelEvent
from PySide6.QtWidgets import QComboBox, QCompleter, QListView

from bnedit.ui.turns import Turns

if TYPE_CHECKING:
    from bnedit.model import Changes, Node
    from bnedit.ui.session import Session


class _Chooser(QComboBox):
    chosen = Signal(str)

    def __init__(self, accessible_name: str) -> None:
        super().__init__()
        self.setAccessibleName(accessible_name)
        self.setSizeAdjustPolicy(self.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(5)
        self.setMaxVisibleItems(16)
        cast("QListView", self.view()).setUniformItemSizes(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def wheelEvent(self, event: QWheelEvent) -> None:
        # Scrolling a panel must not change a choice that passes under the pointer.
        event.ignore()


class NodeChooser(_Chooser):
    """Typing any part of a name narrows the list. `accept` says which nodes to offer."""

    def __init__(
        self,
        session: Session,
        accept: Callable[[Node], bool] | None = None,
        placeholder: str = "Choose a node",
    ) -> None:
        super().__init__(placeholder)
        self._session, self._accept = session, accept
        self._labels: dict[str, str] = {}
        self._is_outdated, self._refilling = True, Turns(self)
        self.name: str | None = None
        self._texts = QStringListModel(self)
        self.setModel(self._texts)
        self.setEditable(True)
        self.setInsertPolicy(self.InsertPolicy.NoInsert)
        editor, completer = self.lineEdit(), self.completer()
        assert editor is not None and completer is not None
        editor.setPlaceholderText(placeholder)
        editor.editingFinished.connect(self._take_typed_name)
        completer.setCompletionMode(QCompleter.CompletionMode.PopupCompletion)
        completer.setFilterMode(Qt.MatchFlag.MatchContains)
        self._editor = editor
        self.activated.connect(self._choose)
        session.network_changed.connect(self._follow)
        self._refill_soon()

    def set_name(self, name: str | None) -> None:
        if self._is_outdated and name is not None:
            self.name = name
            self.refill()
        self.name = name if name in self._labels else None
        self.setCurrentIndex(-1 if self.name is None else list(self._labels).index(self.name))
        self._editor.setText(self.itemText(self.currentIndex()))
        self._editor.setCursorPosition(0)

    def refill(self) -> None:
        """Offer the nodes that `accept` takes now."""
        self._is_outdated = False
        self._refilling.cancel()
        nodes = list(filter(self._accept, self._session.network.drawn.values()))
        uses = Counter(node.label for node in nodes)
        labels = {
            node.name: node.label if uses[node.label] == 1 else f"{node.label} ({node.name})"
            for node in sorted(nodes, key=lambda node: node.label.casefold())
        }
        if labels != self._labels:
            self._labels = labels
            self._texts.setStringList(list(labels.values()))
        self.set_name(self.name)

    def _refill_soon(self) -> None:
        self._refilling.add(self.refill, len(self._session.network))

    def focusInEvent(self, event: QFocusEvent) -> None:
        self._refilling.finish()
        super().focusInEvent(event)
        QTimer.singleShot(0, self._editor, self._editor.selectAll)

    def _follow(self, changes: Changes) -> None:
        if changes.affects_outline or (self._accept and changes.affects_nodes):
            self.name = self.name and changes.kept.get(self.name)
            self._is_outdated = True
            if self.isVisible():
                self._refill_soon()

    def showEvent(self, event: QShowEvent) -> None:
        if self._is_outdated:
            self._refill_soon()
        super().showEvent(event)

    def _take_typed_name(self) -> None:
        typed = self._editor.text().strip().casefold()
        matches = [at for at, text in enumerate(self._labels.values()) if typed in text.casefold()]
        if typed and len(matches) == 1 and matches[0] != self.currentIndex():
            self._choose(matches[0])
        else:
            self.set_name(list(self._labels)[self.currentIndex()] if self.name else None)

    def _choose(self, index: int) -> None:
        name = list(self._labels)[index]
        self.set_name(name)
        self.chosen.emit(name)


class StateChooser(_Chooser):
    def __init__(self, session: Session) -> None:
        super().__init__("State")
        self._session = session
        self._states: tuple[str, ...] = ()
        self.textActivated.connect(self.chosen)

    @property
    def state(self) -> str | None:
        return self.currentText() or None

    def set_state(self, state: str | None) -> None:
        if state in self._states:
            self.setCurrentIndex(self._states.index(state))

    def set_node(self, node: Node | None) -> None:
        """Offer this node's states, keeping the choice if it has one of that name."""
        order = self._session.result.listed_states(node) if node else ()
        states = tuple(node.states[state] for state in order) if node else ()
        if states != self._states:
            kept, self._states = self.state, states
            self.clear()
            self.addItems(list(states))
            self.set_state(kept)
        self.setEnabled(bool(states))
