"""Workers stand still while the window's thread works."""

import sys
import threading
import time

import pytest
from PySide6.QtCore import QObject
from PySide6.QtWidgets import QApplication

from bnedit.ui import priority
from bnedit.ui.priority import window_first
from bnedit.ui.runner import Runner
from tests.support.gestures import settle


@pytest.fixture
def patient(qapp, monkeypatch):
    """On a loaded machine a working window can look idle."""
    monkeypatch.setattr(priority, "_LONGEST_SECONDS", 60)
    monkeypatch.setattr(priority, "_SECONDS_BETWEEN_LOOKS", 60)


def until(condition):
    while not condition():
        QApplication.processEvents()
        time.sleep(0.001)


def test_a_worker_that_never_reports_waits_for_the_window_each_time(patient):
    owner, steps, stop, done = QObject(), [], [], []

    def work(_):
        while not stop:
            steps.append(time.sleep(0.0005))
        return sys.getprofile()

    Runner(owner).submit(work, done.append)
    for _ in range(3):
        until(lambda: len(steps) > 2)
        window_first()
        steps.clear()
        time.sleep(0.03)
        assert len(steps) <= 1
    stop.append(True)
    settle()
    assert done == [None]
    assert sys.getprofile() is None


def test_a_thread_that_sleeps_meanwhile_is_left_as_it_was(patient, monkeypatch):
    interrupted, give_way = [], priority._give_way

    def noting(*_):
        interrupted.append(threading.current_thread())
        return give_way()

    monkeypatch.setattr(priority, "_give_way", noting)
    owner, is_working, is_over = QObject(), threading.Event(), threading.Event()
    (sleeper := threading.Thread(target=is_over.wait)).start()
    Runner(owner).submit(lambda _: (is_working.set(), is_over.wait()), lambda _: None)
    until(is_working.is_set)
    window_first()
    until(priority._window_is_free.is_set)
    interrupted.clear()
    is_over.set()
    sleeper.join()
    settle()
    assert sleeper not in interrupted
    assert threading.getprofile() is None


def test_a_job_starts_once_the_window_is_done(patient):
    owner, ran = QObject(), threading.Event()
    window_first()
    Runner(owner).submit(lambda _: ran.set(), lambda _: None)
    assert not ran.wait(0.03)
    settle()
    assert ran.is_set()


def test_a_worker_goes_on_if_the_window_needs_its_lock(qapp, monkeypatch):
    monkeypatch.setattr(priority, "_LONGEST_SECONDS", 600)
    owner, lock, is_wanted = QObject(), threading.Lock(), threading.Event()

    def work(_):
        with lock:
            is_wanted.wait()

    Runner(owner).submit(work, lambda _: None)
    until(lock.locked)
    window_first()
    is_wanted.set()
    assert lock.acquire(timeout=60)
    settle()


def test_interruptions_change_neither_results_nor_errors(qapp):
    def work(_):
        total = 0
        for number in range(3000):
            try:
                total += sum(int(digit) for digit in f"{number}{'x' if number % 3 else ''}")
            except ValueError:
                total -= 1
        return total

    owner, done = QObject(), []
    for _ in range(8):
        Runner(owner).submit(work, done.append)
    while len(done) < 8:
        window_first()
        QApplication.processEvents()
        time.sleep(0.0002)
    settle()
    assert done == [work(None)] * 8
