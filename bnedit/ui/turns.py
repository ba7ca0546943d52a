"""Long work that needs the window's thread, spread over several turns of its event loop."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable

from PySide6.QtCore import QObject, QTimer, Signal

from bnedit.ui.priority import window_first

Step = Callable[[], object]

MOST_NODES_AT_ONCE = 800


class Turns(QObject):
    """Takes one step in each turn, so that input and painting get their turns in between."""

    ended = Signal()
    _is_turn_taken = False
    """All instances share the turns, or their steps would add up."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._steps: deque[Step] = deque()
        self._is_stepping = False
        self._timer = QTimer(self, interval=0)
        self._timer.timeout.connect(self._take_turn)

    @property
    def is_waiting(self) -> bool:
        """Whether steps remain. To the step that is being taken, none do."""
        return bool(self._steps) and not self._is_stepping

    def start(self, *steps: Step) -> None:
        """These replace any that remain."""
        # A timer that is started now may still fire in this turn.
        self._steps = deque([lambda: None, *steps])
        self._timer.start()

    def add(self, step: Step, size: int) -> None:
        """Take this step in a turn of its own if it goes over a network of a large `size`."""
        if size <= MOST_NODES_AT_ONCE:
            self.then(step)
        elif not self._steps:
            self.start(step)
        elif step not in self._steps:
            self._steps.append(step)

    def cancel(self) -> None:
        if not self._is_stepping:
            self._steps.clear()
            self._stop_if_done()

    def then(self, step: Step) -> None:
        """Take this step after the others, or now if there are none."""
        if not self.is_waiting:
            step()
        elif step not in self._steps:
            self._steps.append(step)

    def finish(self) -> None:
        """Take all the remaining steps now."""
        while self.is_waiting:
            self._take_step()

    def _take_turn(self) -> None:
        if not Turns._is_turn_taken:
            Turns._is_turn_taken = True
            QTimer.singleShot(0, _free_turn)
            self._take_step()

    def _take_step(self) -> None:
        window_first()
        if self.is_waiting:
            self._is_stepping = True
            try:
                self._steps.popleft()()
            finally:
                self._is_stepping = False
                self._stop_if_done()

    def _stop_if_done(self) -> None:
        if self._timer.isActive() and not self._steps:
            self._timer.stop()
            self.ended.emit()


def _free_turn() -> None:
    Turns._is_turn_taken = False
