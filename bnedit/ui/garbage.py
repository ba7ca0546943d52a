"""Collects cyclic garbage on the window's thread, at times when the user will not notice.

Left to itself Python collects on any thread, and a widget destroyed on a worker crashes.
"""

from __future__ import annotations

import gc
import sys
import time

from PySide6.QtCore import QObject, QTimer

_MOST_YOUNG_SEARCHED = 30_000
_BUSY_SHARE = 0.01
_SECONDS_OF_REST, _SECONDS_APART, _MOST_SECONDS_APART = 4, 30, 300
_MOST_NEW_BLOCKS = 10_000_000


class Collector(QObject):
    """Searches new objects every second, if they are few.

    A search of all takes over 0.1 s beside 10,000 nodes. It waits until the window has rested for
    a few seconds, unless that has not happened for minutes or memory has grown very much.
    """

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        gc.disable()
        self._waited = self._rested = 0
        self._used, self._blocks = time.thread_time(), sys.getallocatedblocks()
        timer = QTimer(self, interval=1000)
        timer.timeout.connect(self.pass_second)
        timer.start()

    def pass_second(self) -> None:
        self._rested = 0 if time.thread_time() - self._used > _BUSY_SHARE else self._rested + 1
        if self._waited or not self._rested:  # Counted from the first work since the last search.
            self._waited += 1
        if (
            (self._waited >= _SECONDS_APART and self._rested >= _SECONDS_OF_REST)
            or self._waited >= _MOST_SECONDS_APART
            or sys.getallocatedblocks() > self._blocks + _MOST_NEW_BLOCKS
        ):
            gc.collect()
            self._waited, self._blocks = 0, sys.getallocatedblocks()
        elif gc.get_count()[0] > _MOST_YOUNG_SEARCHED:
            # This makes them old without a look at them.
            gc.freeze()
            gc.unfreeze()
        else:
            gc.collect(1)
        self._used = time.thread_time()
