"""Fields for the forms. None reacts to the wheel, which scrolls the form instead."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from itertools import compress
from typing import Any

from PySide6.QtCore import QSignalBlocker, QStringListModel, Qt, Signal
from PySide6.QtGui import QKeyEvent, QWheelEvent
from PySide6.QtWidgets import (
    QApplication,
    QComboBox,
    QDoubleSpinBox,
    QListView,
    QSlider,
    QWidget,
)

from bnedit.model import Network
from bnedit.ui.grid.delegate import Index
from bnedit.ui.widgets import Label, row


class Amount(QDoubleSpinBox):
    def __init__(self, value: float, least: float, most: float, decimals: int = 0) -> None:
        super().__init__()
        self.setDecimals(decimals)
        self.setRange(least, most)
        self.setValue(value)
        # Otherwise it insists on room for its largest value.
        self.setMinimumWidth(60)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    @property
    def whole(self) -> int:
        return round(self.value())

    def textFromValue(self, value: float) -> str:
        text = super().textFromValue(value)
        point = self.locale().decimalPoint()
        return text.rstrip("0").removesuffix(point) if point in text else text

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class Choice(QComboBox):
    """Keys shown as texts."""

    def __init__(self, texts: Mapping[str, str] | None = None) -> None:
        super().__init__()
        self.setSizeAdjustPolicy(self.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(6)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self._texts: dict[str, str] = {}
        self.offer(texts or {})

    @property
    def key(self) -> Any:
        return [*self._texts, None][self.currentIndex()]

    def offer(self, texts: Mapping[str, str], otherwise: str | None = None) -> None:
        """Keeps the choice if it is still on offer."""
        if texts != self._texts:
            kept, self._texts = self.key, dict(texts)
            self.blockSignals(True)
            self.clear()
            # Else each change of style measures every item.
            self.view().setProperty("uniformItemSizes", True)
            self.addItems([*texts.values()])
            self.set_key(kept if kept in texts else otherwise)
            self.blockSignals(False)

    def set_key(self, key: str | None) -> None:
        if key in self._texts:
            self.setCurrentIndex([*self._texts].index(key))

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class Share(QWidget):
    """A slider over whole percentages, with its number."""

    moved = Signal()

    def __init__(self, accessible_name: str) -> None:
        super().__init__()
        self.slider, number = _Slider(Qt.Orientation.Horizontal), Label(wrap=False)
        self.slider.setAccessibleName(accessible_name)
        self.slider.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.slider.setRange(1, 100)
        number.setFixedWidth(self.fontMetrics().horizontalAdvance("100% "))
        self.slider.valueChanged.connect(lambda value: number.setText(f"{value}%"))
        self.slider.setValue(50)
        self.slider.valueChanged.connect(self.moved)
        self.setLayout(row(self.slider, number))

    @property
    def share(self) -> float:
        return self.slider.value() / 100

    def show_share(self, share: float) -> None:
        with QSignalBlocker(self):
            self.slider.setValue(round(100 * min(max(share, 0), 1)))


class _Slider(QSlider):
    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class _TickedTexts(QStringListModel):
    ticks: list[bool]

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role == Qt.ItemDataRole.CheckStateRole:
            return Qt.CheckState.Checked if self.ticks[index.row()] else Qt.CheckState.Unchecked
        return super().data(index, role)


class Ticks(QListView):
    """Nodes to tick. A click anywhere on a line toggles it, and with Shift all since the last."""

    changed = Signal()

    def __init__(self, accessible_name: str) -> None:
        super().__init__()
        self.setAccessibleName(accessible_name)
        self.setUniformItemSizes(True)
        self.setEditTriggers(self.EditTrigger.NoEditTriggers)
        self._texts: dict[str, str] = {}
        self._lines = _TickedTexts(self)
        self._lines.ticks = []
        self.setModel(self._lines)
        self._decided: dict[str, bool] = {}
        self._last_row = 0
        self.clicked.connect(self._toggle)

    @property
    def ticked(self) -> list[str]:
        return list(compress(self._texts, self._lines.ticks))

    def offer(self, texts: Mapping[str, str], usual: Iterable[str]) -> None:
        """Those in `usual` are ticked, unless the user has decided otherwise."""
        ticked, lines = set(usual), self._lines
        ticks = [self._decided.get(name, name in ticked) for name in texts]
        if list(texts.items()) != list(self._texts.items()):
            lines.setStringList([])
            self._texts, lines.ticks = dict(texts), ticks
            lines.setStringList(list(texts.values()))
        elif ticks != lines.ticks:
            lines.ticks = ticks
            lines.dataChanged.emit(lines.index(0), lines.index(len(ticks) - 1))

    def forget(self) -> None:
        self._decided = {}

    def tick_only(self, names: Iterable[str]) -> None:
        ticked = set(names)
        self._decided = {name: name in ticked for name in self._texts}
        self.offer(self._texts, ())
        self.changed.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space and self.currentIndex().isValid():
            self._toggle(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def _toggle(self, index: Index) -> None:
        names, at = [*self._texts], index.row()
        is_run = QApplication.keyboardModifiers() & Qt.KeyboardModifier.ShiftModifier
        first, last = sorted((at, min(self._last_row, len(names) - 1) if is_run else at))
        self._decided |= dict.fromkeys(names[first : last + 1], not self._lines.ticks[at])
        self._last_row = at
        self.offer(self._texts, self.ticked)
        self.changed.emit()


def node_labels(net: Network, names: Iterable[str] | None = None) -> dict[str, str]:
    nodes = net.drawn.values() if names is None else (net[name] for name in names if name in net)
    return dict(sorted(((node.name, node.label) for node in nodes), key=lambda n: n[1].casefold()))
