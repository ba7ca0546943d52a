"""When garbage is collected."""

import gc
import weakref

import pytest
from PySide6.QtCore import QObject

from bnedit.ui import garbage


class Cycle:
    def __init__(self):
        self.itself = self


@pytest.fixture
def seconds(qapp, monkeypatch):
    """Lets time pass, and gives the number of full searches in it."""
    used, searches, collect, owner = [0.0], [], gc.collect, QObject()
    monkeypatch.setattr(garbage.time, "thread_time", lambda: used[0])
    monkeypatch.setattr(gc, "collect", lambda age=2: searches.append(age) or collect(min(age, 1)))
    collect(1)
    collector = garbage.Collector(owner)

    def seconds(count, *, busy):
        searches.clear()
        for _ in range(count):
            used[0] += 0.2 if busy else 0.001
            collector.pass_second()
        return searches.count(2)

    yield seconds
    collector.deleteLater()


def test_a_full_search_waits_for_a_rest_and_is_not_repeated_during_it(seconds):
    assert seconds(100, busy=True) + seconds(3, busy=False) == 0
    assert seconds(1, busy=False) == 1
    assert seconds(400, busy=False) == 0


def test_it_does_not_wait_for_ever(seconds, monkeypatch):
    assert seconds(300, busy=True) == 1
    grown = garbage.sys.getallocatedblocks() + 20_000_000
    monkeypatch.setattr(garbage.sys, "getallocatedblocks", lambda: grown)
    assert seconds(5, busy=True) == 1


def test_new_garbage_goes_at_once_unless_much_is_new(seconds):
    gone = weakref.ref(Cycle())
    seconds(1, busy=True)
    assert gone() is None
    kept, much = weakref.ref(Cycle()), [[] for _ in range(50_000)]
    seconds(2, busy=True)
    assert kept() is not None and much
    assert gc.get_freeze_count() == 0
