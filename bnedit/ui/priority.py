"""Lets the window's thread go before the workers.

Python shares the interpreter evenly among threads, and one that lets go of it, in a call of Qt or
numpy, waits a switch interval to have it back. Beside two workers the window would take three to
seven times as long, so they stand still while it works.

A worker is stopped wherever it is, by a profile function that is set on it from outside. That runs
at its next call or return and takes itself off, so work needs no checks and pays for none.
"""

from __future__ import annotations

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from PySide6.QtCore import QCoreApplication, QEvent, QObject, Qt

_AFTER_PAINTING = Qt.EventPriority.LowEventPriority.value - 1
_SWITCH_SECONDS = 5e-6
"""A thread asks for the interpreter after waiting this long. The wait starts again whenever the
worker lets go for an instant, as numpy does, so a longer one can shut the window out for long."""
_LONGEST_SECONDS = 0.5
_SECONDS_BETWEEN_LOOKS = 0.025
"""Longer than a tick of the processor's clock on Windows."""
_LEAST_BUSY_SECONDS = 0.001

_window_is_free = threading.Event()
_window_is_free.set()
_workers: dict[int, Callable[[], object]] = {}
"""What interrupts each, by its thread's identity."""
_workers_lock = threading.Lock()


class _Release(QObject):
    def customEvent(self, event: QEvent) -> None:
        _window_is_free.set()
        if sys.version_info >= (3, 12) and threading.getprofile() is _give_way:
            # While one sleeping thread keeps it, every thread runs at half speed.
            threading.setprofile_all_threads(None)


_release = _Release()


def window_first() -> None:
    """Stop the workers until this event is handled, with the layout and paint that it needs."""
    if _window_is_free.is_set():
        QCoreApplication.postEvent(_release, QEvent(QEvent.Type.User), _AFTER_PAINTING)
        with _workers_lock:
            _window_is_free.clear()
            for interrupt in set(_workers.values()):
                interrupt()


@contextmanager
def giving_way() -> Iterator[None]:
    """Around all that a worker does."""
    sys.setswitchinterval(_SWITCH_SECONDS)
    interrupt = _interrupter()
    with _workers_lock:
        _workers[threading.get_ident()] = interrupt
    try:
        if not _window_is_free.is_set():
            sys.setprofile(_give_way)
        yield
    finally:
        with _workers_lock:
            del _workers[threading.get_ident()]


def _give_way(*_: object) -> int:
    """Wait while the window works, but not while it is idle: it may need a lock held here."""
    sys.setprofile(None)
    deadline, used = time.monotonic() + _LONGEST_SECONDS, time.process_time()
    while threading.get_ident() in _workers and not _window_is_free.wait(_SECONDS_BETWEEN_LOOKS):
        before, used = used, time.process_time()
        if used - before < _LEAST_BUSY_SECONDS or time.monotonic() > deadline:
            _window_is_free.set()
    return 0


if sys.version_info >= (3, 12):

    def _interrupter() -> Callable[[], object]:
        return _interrupt_all

    def _interrupt_all() -> None:
        threading.setprofile_all_threads(_give_way)

else:
    from ctypes import PYFUNCTYPE, c_int, c_void_p, pythonapi

    # Python 3.11 has `setprofile_all_threads` only in C, and for one thread at a time.
    _thread_state = PYFUNCTYPE(c_void_p)(("PyThreadState_Get", pythonapi))
    _set_profile = PYFUNCTYPE(c_int, *[c_void_p] * 3)(("_PyEval_SetProfile", pythonapi))
    _profile = PYFUNCTYPE(c_int, c_void_p, c_void_p, c_int, c_void_p)(_give_way)

    def _interrupter() -> Callable[[], object]:
        state = _thread_state()
        return lambda: _set_profile(state, _profile, None)
