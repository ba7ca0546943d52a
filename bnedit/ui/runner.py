"""Runs slow work off the UI thread, so that the window never waits.

A job belongs to the document of the window that its runner is in, by Qt's chain of parents. When
that document is left the job is cancelled, and none of its callbacks is called any more.
"""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from shiboken6 import isValid

from bnedit.model import BneditError, Cancelled, Progress
from bnedit.model.progress import explaining_waits
from bnedit.ui.priority import giving_way, window_first

T = TypeVar("T")

_SECONDS_BETWEEN_REPORTS = 0.05
_POLL_MS = 50


class Lifetime(Enum):
    """What becomes of a runner's job when the user leaves the document."""

    DOCUMENT = auto()
    """It is cancelled."""
    AWAITED = auto()
    """The user counts on its file, edit or copied text, so leaving waits for it."""
    WINDOW = auto()
    """It goes on until the window closes, and so must not touch the document."""


@dataclass
class _Request:
    runner: Runner
    work: Callable[[Progress], Iterable[Any]]
    each: Callable[[Any], object]
    failed: Callable[[BneditError], object] | None


class _Job:
    """The worker's side of a request.

    It holds no Qt object and no callback, so the worker never drops the last reference to one.
    """

    def __init__(self) -> None:
        self.cancelled = False
        self._next_report = 0.0
        self.thread = threading.Thread(target=self.run, name="bnedit worker", daemon=True)

    @giving_way()
    def run(self) -> None:
        try:
            with explaining_waits(lambda reason: _post.arrived.emit(self, "wait", reason)):
                for value in _requests[self].work(self._progress):
                    _post.arrived.emit(self, "value", value)
                    self._stop_if_cancelled()
        except Exception as error:
            _post.arrived.emit(self, "end", error)
        else:
            _post.arrived.emit(self, "end", None)

    def _stop_if_cancelled(self) -> None:
        if self.cancelled:
            raise Cancelled("Cancelled.")

    def _progress(self, fraction: float) -> None:
        self._stop_if_cancelled()
        if (now := time.monotonic()) >= self._next_report:
            self._next_report = now + _SECONDS_BETWEEN_REPORTS
            _post.arrived.emit(self, "progress", fraction)


class _Post(QObject):
    """Carries news from workers to the UI thread. It outlives every runner."""

    arrived = Signal(object, str, object)

    def __init__(self) -> None:
        super().__init__()
        self.arrived.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    def _deliver(self, job: _Job, kind: str, payload: Any) -> None:
        window_first()
        request = _requests.pop(job) if kind == "end" else _requests[job]
        if not isValid(request.runner):
            job.cancelled = True
        elif kind == "end":
            request.runner._finish(job, request, payload)
        elif kind == "wait":
            # Also from a cancelled job, since the next one waits for it.
            request.runner.wait_explained.emit(payload)
        elif not job.cancelled:
            (request.each if kind == "value" else request.runner.progressed.emit)(payload)
        _check_conditions()


_requests: dict[_Job, _Request] = {}
_conditions: dict[Runner, tuple[Callable[[], bool], Callable[[], object]]] = {}
_post = _Post()


def _check_conditions() -> None:
    for runner in list(_conditions):
        if isValid(runner):
            runner._check_condition()
        else:
            _conditions.pop(runner, None)


def all_idle() -> bool:
    """Whether no runner has work under way."""
    return not _requests


def runners_of(window: QObject, *lifetimes: Lifetime) -> list[Runner]:
    """The busy runners in a window that have one of these lifetimes."""
    return [r for r in window.findChildren(Runner) if r.busy and r.lifetime in lifetimes]


def cancel_jobs(window: QObject, *lifetimes: Lifetime) -> None:
    for runner in runners_of(window, *lifetimes):
        runner.cancel()


def stop_workers(seconds: float) -> bool:
    """Cancel every job of the process. False if a worker is still running after `seconds`."""
    deadline = time.monotonic() + seconds
    for job in _requests:
        job.cancelled = True
    for job in _requests:
        job.thread.join(max(0, deadline - time.monotonic()))
    return not any(job.thread.is_alive() for job in _requests)


class Runner(QObject):
    """One worker at a time; the latest request wins, and callbacks run on the UI thread.

    An error with no `failed` callback, and any that is not a `BneditError`, is raised on the UI
    thread, where the application shows it.
    """

    progressed = Signal(float)
    wait_explained = Signal(str)
    busy_changed = Signal(bool)

    def __init__(self, parent: QObject, lifetime: Lifetime = Lifetime.DOCUMENT) -> None:
        super().__init__(parent)
        self.lifetime = lifetime
        self.busy = False
        self._running: _Job | None = None
        self._waiting: _Request | None = None

    @classmethod
    def for_one_job(cls, parent: QObject, lifetime: Lifetime = Lifetime.DOCUMENT) -> Runner:
        """For a request that the next of its kind must not cancel. It deletes itself when done."""
        runner = cls(parent, lifetime)
        runner.busy_changed.connect(runner._delete_if_idle)
        return runner

    def _delete_if_idle(self, busy: bool) -> None:
        if not busy:
            self.deleteLater()

    def when(self, ready: Callable[[], bool], then: Callable[[], object]) -> None:
        """Call `then` as soon as `ready()`, which may be now. The wait is a job like any other."""
        _conditions[self] = ready, then
        self._set_busy(True)
        self._poll()

    def _poll(self) -> None:
        """For conditions that no job brings about. The others are seen when that job reports."""
        self._check_condition()
        if self in _conditions:
            QTimer.singleShot(_POLL_MS, self, self._poll)

    def _check_condition(self) -> None:
        if self in _conditions and _conditions[self][0]():
            try:
                _conditions.pop(self)[1]()
            finally:
                if isValid(self):
                    self._set_busy(self._has_work)

    @property
    def _has_work(self) -> bool:
        is_running = self._running is not None and not self._running.cancelled
        return is_running or self._waiting is not None or self in _conditions

    def submit(
        self,
        work: Callable[[Progress], T],
        done: Callable[[T], object],
        failed: Callable[[BneditError], object] | None = None,
    ) -> None:
        def finish(value: T) -> None:
            self._set_busy(False)
            done(value)

        self.stream(lambda progress: [work(progress)], finish, failed)

    def enqueue(
        self,
        work: Callable[[Progress], T],
        done: Callable[[T], object],
        failed: Callable[[BneditError], object] | None = None,
    ) -> None:
        """Like `submit`, but after the work under way, where each request writes its own file."""
        turn = Runner.for_one_job(self, self.lifetime)
        turn.when(lambda: not self.busy, lambda: self.submit(work, done, failed))

    def stream(
        self,
        work: Callable[[Progress], Iterable[T]],
        each: Callable[[T], object],
        failed: Callable[[BneditError], object] | None = None,
    ) -> None:
        """Like `submit`, for work that yields one result after another."""
        self._waiting = _Request(self, work, each, failed)
        if self._running is None:
            self._start_waiting()
        else:
            self._running.cancelled = True
        self._set_busy(True)

    def cancel(self) -> None:
        self._waiting = None
        _conditions.pop(self, None)
        if self._running is not None:
            self._running.cancelled = True
        self._set_busy(False)

    def _start_waiting(self) -> None:
        if self._waiting is not None:
            job = self._running = _Job()
            _requests[job], self._waiting = self._waiting, None
            job.thread.start()

    def _finish(self, job: _Job, request: _Request, error: Exception | None) -> None:
        self._running = None
        self._start_waiting()
        self._set_busy(self._has_work)
        if error is None or job.cancelled or isinstance(error, Cancelled):
            return
        if request.failed is None or not isinstance(error, BneditError):
            raise error
        request.failed(error)

    def _set_busy(self, busy: bool) -> None:
        if busy != self.busy:
            self.busy = busy
            self.busy_changed.emit(busy)
