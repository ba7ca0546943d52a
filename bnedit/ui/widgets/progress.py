"""A progress bar with Cancel, for work that turns out to be slow."""

from __future__ import annotations

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QProgressBar, QWidget

from bnedit.ui.runner import Runner
from bnedit.ui.widgets.buttons import LinkButton
from bnedit.ui.widgets.layouts import column, row
from bnedit.ui.widgets.text import Label, named

_SHOW_AFTER_MS = 300
_STEPS = 1000


class ProgressRow(QWidget):
    """Shows itself while `runner` is busy. `cancelled` follows a click on Cancel."""

    cancelled = Signal()

    def __init__(self, runner: Runner, text: str = "Working…") -> None:
        super().__init__()
        self.label = Label(text, "muted", wrap=False)
        self.bar = named(QProgressBar(textVisible=False), text)
        self.cancel_button = LinkButton("Cancel", runner.cancel)
        self.cancel_button.clicked.connect(self.cancelled)
        self.reason = Label("", "muted")
        self.reason.hide()
        self.setLayout(column(self.reason, row(self.label, self.bar, self.cancel_button)))
        self._delay = QTimer(self, singleShot=True, interval=_SHOW_AFTER_MS)
        self._delay.timeout.connect(self.show)
        runner.busy_changed.connect(self._follow)
        runner.progressed.connect(self._advance)
        runner.wait_explained.connect(self._explain)
        self._follow(runner.busy)

    def _follow(self, busy: bool) -> None:
        self.hide()
        self.bar.setRange(0, 0)
        if busy:
            self._delay.start()
        else:
            self._delay.stop()

    def _explain(self, reason: str) -> None:
        self.reason.setText(reason)
        self.reason.setVisible(bool(reason))
        self.bar.setRange(0, 0)

    def _advance(self, fraction: float) -> None:
        if self.reason.isHidden():
            self.bar.setRange(0, _STEPS)
            self.bar.setValue(round(fraction * _STEPS))
