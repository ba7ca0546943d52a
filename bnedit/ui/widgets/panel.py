"""The base of the side panels."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QCoreApplication, QEvent, Qt, QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QScrollArea, QWidget

from bnedit.ui import theme
from bnedit.ui.widgets.layouts import column

if TYPE_CHECKING:
    from bnedit.model import Changes
    from bnedit.ui.session import Session

_LAYOUT_MS = 30


def scroll_to(widget: QWidget) -> None:
    """Bring a part of a panel into view, once the layout has made room for it."""
    panel = widget.parentWidget()
    while panel is not None and not isinstance(panel, Panel):
        panel = panel.parentWidget()
    if panel is not None:
        QTimer.singleShot(_LAYOUT_MS, widget, partial(_show_laid_out, panel, widget))


def _show_laid_out(panel: Panel, widget: QWidget) -> None:
    # A new size climbs one parent for each turn of the event loop, and turns can be slow.
    part: QWidget | None = widget
    while part is not None:
        QCoreApplication.sendPostedEvents(part, QEvent.Type.LayoutRequest)
        part = part.parentWidget()
    panel.ensureWidgetVisible(widget, 0, 8)


class Panel(QScrollArea):
    """A scrolling column, `body`. Subclasses override `refresh`, which runs only while visible."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.body = column(spacing=10)
        padded = self._padded = column(self.body, None, spacing=0)
        padded.setContentsMargins(16, 14, 16, 14)
        content = QWidget()
        content.setLayout(padded)
        self.setWidget(content)
        self.setWidgetResizable(True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._outdated = True
        self._refresh_timer = QTimer(self, singleShot=True, interval=0)
        self._refresh_timer.timeout.connect(self._refresh_if_visible)
        session.network_changed.connect(self._invalidate_unless_moved)
        for signal in (session.selection_changed, session.result_changed, theme.changed):
            signal.connect(self.invalidate)

    def refresh(self) -> None:
        """Bring the panel up to date with the session."""

    def fill_height(self, fills: bool) -> None:
        """Give the spare height to the parts of `body` that stretch, and leave none below it."""
        self._padded.setStretch(0, int(fills))
        self._padded.setStretch(1, int(not fills))

    def invalidate(self) -> None:
        """Ask for one refresh, as soon as the panel is visible."""
        self._outdated = True
        if self.isVisible():
            self._refresh_timer.start()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._refresh_if_visible()

    def _invalidate_unless_moved(self, changes: Changes) -> None:
        if changes.parts - {"diagram"}:
            self.invalidate()

    def _refresh_if_visible(self) -> None:
        if self._outdated and self.isVisible():
            self._outdated = False
            self.refresh()
