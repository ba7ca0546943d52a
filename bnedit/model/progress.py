"""How long work reports progress and is cancelled."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeAlias

Progress: TypeAlias = Callable[[float], None]
"""Called between steps with the fraction done. It cancels the work by raising `Cancelled`."""

_listener: ContextVar[Progress | None] = ContextVar("listener", default=None)
_explainer: ContextVar[Callable[[str], object] | None] = ContextVar("explainer", default=None)


def no_progress(fraction: float) -> None:
    """The default callback: shows nothing and never cancels, unless within `reporting_to`."""
    if (listener := _listener.get()) is not None:
        listener(fraction)


@contextmanager
def reporting_to(progress: Progress) -> Iterator[None]:
    """Lets `progress` follow and cancel this thread's work where it takes no callback, as edits."""
    token = _listener.set(progress)
    try:
        yield
    finally:
        _listener.reset(token)


def explain_wait(reason: str) -> None:
    """Say why the work will make no progress for a while, or with "" that it goes on."""
    if (explainer := _explainer.get()) is not None:
        explainer(reason)


@contextmanager
def explaining_waits(show: Callable[[str], object]) -> Iterator[None]:
    token = _explainer.set(show)
    try:
        yield
    finally:
        _explainer.reset(token)


def progress_span(progress: Progress, start: float, end: float) -> Progress:
    """A callback for a sub-task that fills the part from `start` to `end` of the whole."""
    return lambda fraction: progress(start + fraction * (end - start))
