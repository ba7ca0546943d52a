"""A value that is worked out from the session on a worker, and again whenever it goes stale."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from PySide6.QtCore import QObject, QTimer, Signal

from bnedit.model import BneditError, Progress
from bnedit.ui.priority import window_first
from bnedit.ui.runner import Runner
from bnedit.ui.session import Session

if TYPE_CHECKING:
    from bnedit.model import Changes

T = TypeVar("T")


@dataclass
class _Computation:
    key: object
    deliver: Callable[[], object] | None = None
    """Hands over the outcome, once there is one and until that has been done."""
    has_value: bool = False


class Prerequisite(Exception, ABC):
    """Raised within a `refresh` for something slow that it needs first."""

    @property
    @abstractmethod
    def key(self) -> object: ...

    @abstractmethod
    def work(self, progress: Progress) -> Any: ...

    @abstractmethod
    def keep(self, result: Any) -> None:
        """Put the result where the next `refresh` will find it."""


class Derived(QObject):
    """Calls `refresh` after each change, while `wanted` and once the bars are done.

    `refresh` reads the session and calls `compute`, which works only if its key is new or a change
    was one that `stale_when` accepts. An outcome is handed over only if it still holds.
    """

    outdated = Signal()
    """The last value no longer holds. Emitted at once, before any work on the next."""

    def __init__(
        self,
        parent: QObject,
        session: Session,
        refresh: Callable[[], object],
        stale_when: Callable[[Changes], bool],
        wanted: bool = True,
    ) -> None:
        super().__init__(parent)
        self.runner, self._session = Runner(self), session
        self._refresh, self._stale_when, self._wanted = refresh, stale_when, wanted
        self._request: _Computation | None = None
        self._is_checked = False
        self._soon = QTimer(self, singleShot=True, interval=0)
        self._soon.timeout.connect(self._refresh_if_ready)
        session.network_changed.connect(self._follow)
        session.result_changed.connect(self.invalidate)
        session.loaded.connect(self.restart)

    @property
    def has_value(self) -> bool:
        """Whether a value was handed over, and is not known to be stale."""
        return self._request is not None and self._request.has_value

    @property
    def is_current(self) -> bool:
        """`has_value`, and `refresh` has seen everything that has happened since."""
        return self._is_checked and self.has_value

    def want(self, wanted: bool) -> None:
        self._wanted = wanted
        self.invalidate() if wanted else self._give_way()

    def invalidate(self) -> None:
        """Have `refresh` look again, since something that it reads may have changed."""
        self._is_checked = False
        if self._wanted:
            self._soon.start()

    def restart(self) -> None:
        """Work the value out again, whatever its key."""
        self.forget()
        self.outdated.emit()
        self.invalidate()

    def forget(self) -> None:
        self._request = None
        self.runner.cancel()

    def compute(
        self,
        key: object,
        work: Callable[[Progress], T],
        take: Callable[[T], object],
        fail: Callable[[BneditError], object],
    ) -> None:
        if (known := self._request) is not None and known.key == key:
            deliver, known.deliver = known.deliver, None
            if deliver is not None:
                deliver()
            return
        request = self._request = _Computation(key)

        def hand_over(value: T) -> None:
            request.has_value = True
            take(value)

        def hold(use: Callable[[Any], object], outcome: object) -> None:
            # The key may have moved on, so `refresh` decides whether this is still wanted.
            request.deliver = partial(use, outcome)
            self._refresh_if_ready()

        self.runner.submit(work, partial(hold, hand_over), partial(hold, fail))
        if known is not None:
            self.outdated.emit()

    def _follow(self, changes: Changes) -> None:
        self.restart() if self._stale_when(changes) else self.invalidate()

    def _refresh_if_ready(self) -> None:
        window_first()
        if self._wanted and self._session.pending:
            self._give_way()  # The bars come first, and their result brings another refresh.
        elif self._wanted:
            self._is_checked = True
            self._refresh()

    def _give_way(self) -> None:
        if self.runner.busy:
            self.forget()
