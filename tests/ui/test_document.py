import gc
import subprocess
import sys
import tempfile
import threading
import weakref
from pathlib import Path

import pytest
from PySide6.QtCore import QMimeData, QPoint, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication

import bnedit
from bnedit import edits, formats
from bnedit.ui.runner import Lifetime, Runner, all_idle
from tests.support.gestures import Hands, settle
from tests.support.networks import sprinkler
from tests.support.window import (
    answer,
    notice_texts,
    press_in_notice,
    question,
    rain_in,
    set_rain,
    with_rain,
)

BIF = """network n {}
variable A { type discrete [2] {yes, no}; }
variable B { type discrete [2] {yes, no}; }
probability (A) { table 0.2, 0.8; }
probability (B | A) { (yes) 0.9, 0.1; (no) 0.5, %s; }
"""

# Tries to save and close in a process that really cannot write, and prints what the window says.
FAILING_SAVE = """
import os, resource, sys
from pathlib import Path
from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QApplication
from bnedit.formats import prepare_save
from bnedit.ui.window import Window
from tests.support.gestures import settle
from tests.support.window import answer, notice_texts, rain_in, set_rain

path, obstacle = Path(sys.argv[1]), sys.argv[2]
QSettings.setPath(QSettings.IniFormat, QSettings.UserScope, str(path.parents[1]))
app = QApplication([])
window = Window()
window.show()
window.open_path(path)
settle()
set_rain(window, 0.7)
prepare_save(window.session.network, path)  # Imports all that saving needs while that is allowed.
if obstacle == "size":
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
else:
    path.chmod(0o666)
    path.parent.chmod(0o555)
    path.parents[1].chmod(0o755)
    if os.geteuid() == 0:
        os.seteuid(65534)
window.close()
answer(window, "Save")
assert window.isVisible() and window.isWindowModified() and rain_in(window.session.network) == 0.7
print(*notice_texts(window), flush=True)
os._exit(0)
"""


@pytest.fixture
def hands(window):
    return Hands(window)


@pytest.fixture
def opened(window, tmp_path):
    path = tmp_path / "lawn.bnedit"
    bnedit.save(bnedit.example("sprinkler"), path)
    window.open_path(path)
    settle()
    return path


def notice_the_disk(window):
    for _ in range(2):
        window.reloader.look_at_disk()
    settle()


def test_saving_and_reopening_keeps_numbers_and_findings(
    window, hands, show, choose_file, tmp_path
):
    show("sprinkler")
    set_rain(window, 0.7)
    hands.click_state("WetGrass", "yes")
    before = window.session.network
    choose_file(tmp_path / "v1.2")
    hands.keys("Ctrl+S")
    assert window.windowTitle() == "v1.2.bnedit[*] – bnedit"
    assert not window.isWindowModified()
    hands.keys("Ctrl+N")
    assert len(window.session.network) == 0
    choose_file(tmp_path / "v1.2.bnedit")
    hands.keys("Ctrl+O")
    assert window.session.network == before
    assert window.recent.paths() == [tmp_path / "v1.2.bnedit"]


def test_undoing_back_to_the_saved_state_needs_no_saving(window, hands, opened):
    set_rain(window, 0.7)
    assert window.isWindowModified()
    hands.keys("Ctrl+Z")
    assert not window.isWindowModified()


@pytest.mark.parametrize(
    ("choice", "closes", "saved"),
    [("Save", True, 0.7), ("Don't save", True, 0.8), ("Cancel", False, 0.8)],
)
def test_closing_with_unsaved_work_asks(window, opened, choice, closes, saved):
    set_rain(window, 0.7)
    window.close()
    answer(window, choice)
    assert window.isHidden() == closes
    assert rain_in(bnedit.load(opened)) == saved


def test_cancelling_the_file_dialog_keeps_the_window_open(window, show, choose_file):
    show("sprinkler")
    set_rain(window, 0.7)
    choose_file(None)
    window.close()
    answer(window, "Save")
    assert window.isVisible()


def test_findings_are_work_in_a_file_but_not_in_an_example(window, hands, opened, show):
    hands.click_state("Rain", "yes")
    assert window.isWindowModified()
    show("sprinkler")
    hands.click_state("Rain", "yes")
    assert not window.isWindowModified()


def test_a_dropped_file_with_no_positions_is_laid_out(window, tmp_path):
    (path := tmp_path / "pair.bif").write_text(BIF % "0.5")
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(path))])
    for kind in (QDragEnterEvent, QDropEvent):
        event = kind(QPoint(300, 300), Qt.CopyAction, data, Qt.LeftButton, Qt.NoModifier)
        QApplication.sendEvent(window.windowHandle(), event)
    settle()
    positions = window.session.network.diagram.positions
    assert positions["A"][1] < positions["B"][1]
    assert not window.isWindowModified()
    assert not window.action("edit.undo").isEnabled()


def test_repairs_are_listed_without_a_dialog(window, tmp_path):
    (path := tmp_path / "pair.bif").write_text(BIF % "0.499")
    window.open_path(path)
    settle()
    (bar,) = window.notices.bars
    assert bar.notice.details == formats.read(path).notices != ()
    assert question(window) is None


def test_a_damaged_file_leaves_the_work_alone(window, opened, tmp_path):
    set_rain(window, 0.7)
    (path := tmp_path / "cut.bnedit").write_text(opened.read_text()[:300])
    window.open_path(path)
    settle()
    assert "cut.bnedit, line" in notice_texts(window)[0]
    assert rain_in(window.session.network) == 0.7
    assert window.document.path == opened


def test_a_slow_file_is_read_while_the_window_works(window, opened, monkeypatch):
    read, go = formats.read, threading.Event()
    monkeypatch.setattr(formats, "read", lambda path: go.wait(60) and read(path))
    window.open_path(opened)
    window.session.apply("Edit", lambda net: with_rain(net, 0.7))
    assert not all_idle()
    go.set()
    settle()
    answer(window, "Cancel")
    assert rain_in(window.session.network) == 0.7


def test_a_lossy_save_offers_a_copy_that_replaces_nothing(window, opened, choose_file):
    set_rain(window, 0.7)
    choose_file(opened.with_suffix(".uai"))
    window.action("file.save_as").trigger()
    settle()
    box = question(window)
    for loss in formats.prepare_save(window.session.network, opened.with_suffix(".uai")).losses:
        assert loss in box.informativeText()
    answer(window, box.defaultButton().text())
    assert sorted(path.name for path in opened.parent.iterdir()) == ["lawn 2.bnedit", "lawn.bnedit"]
    assert bnedit.load(window.document.path) == window.session.network


def expect_rain(window):
    window.session.apply("Expect", lambda net: net.replace(expectations=["P(Rain) > 0.1"]))
    settle()


def test_a_lossy_copy_is_an_export(window, hands, opened, choose_file):
    expect_rain(window)
    choose_file(path := opened.with_suffix(".dne"))
    hands.keys("Ctrl+Shift+S")
    answer(window, "Export lawn.dne")
    assert window.document.path == opened and window.isWindowModified()
    assert list(formats.read(path).network) == list(window.session.network)
    hands.keys("Ctrl+S")
    assert bnedit.load(opened).expectations == ("P(Rain) > 0.1",)
    assert not window.isWindowModified()


@pytest.fixture
def foreign(window, tmp_path):
    (path := tmp_path / "lawn.bif").write_bytes(formats.prepare_save(sprinkler(), path).data)
    window.open_path(path)
    settle()
    return path


def test_a_foreign_file_that_holds_the_work_is_saved(window, hands, foreign):
    set_rain(window, 0.7)
    hands.keys("Ctrl+S")
    assert rain_in(formats.read(foreign).network) == 0.7
    assert not window.isWindowModified()


def test_work_that_a_foreign_file_cannot_hold_stays_unsaved(window, hands, foreign):
    expect_rain(window)
    hands.keys("Ctrl+S")
    answer(window, "Export lawn.bif")
    set_rain(window, 0.7)
    hands.keys("Ctrl+S")
    assert question(window) is None
    assert rain_in(formats.read(foreign).network) == 0.7
    assert window.isWindowModified()
    hands.keys("Ctrl+N")
    answer(window, "Save")
    answer(window, "Save as lawn.bnedit")
    assert bnedit.load(foreign.with_suffix(".bnedit")).expectations == ("P(Rain) > 0.1",)
    assert len(window.session.network) == 0


@pytest.mark.parametrize("choice", ["Export lawn.bif", "Save as lawn.bnedit"])
def test_a_change_made_while_losses_are_listed_is_asked_about(window, hands, foreign, choice):
    expect_rain(window)
    hands.keys("Ctrl+S")
    path = foreign.with_name(choice.split()[-1])
    formats.prepare_save(with_rain(sprinkler(), 0.6), path).write()
    notice_the_disk(window)
    answer(window, choice)
    assert question(window).text() == f"Another program has changed {path.name}."
    answer(window, "Cancel")
    assert rain_in(formats.read(path).network) == 0.6


def test_overwriting_covers_only_the_change_that_was_asked_about(window, hands, opened):
    set_rain(window, 0.7)
    bnedit.save(with_rain(sprinkler(), 0.6), opened)
    hands.keys("Ctrl+S")
    bnedit.save(with_rain(sprinkler(), 0.55), opened)
    answer(window, "Overwrite")
    assert rain_in(bnedit.load(opened)) == 0.55
    answer(window, "Overwrite")
    assert rain_in(bnedit.load(opened)) == 0.7


def test_a_file_is_not_opened_under_an_open_question(window, hands, opened, choose_file, qtbot):
    bnedit.save(bnedit.example("burglary-logic"), other := opened.with_stem("other"))
    choose_file(opened.with_suffix(".uai"))
    hands.keys("Ctrl+Shift+S")
    window.open_path(other)
    settle()
    assert window.document.path == opened
    answer(window, "Cancel")
    qtbot.waitUntil(lambda: window.document.path == other)


@pytest.mark.parametrize(
    ("lifetime", "events"),
    [
        (Lifetime.DOCUMENT, ["left"]),
        (Lifetime.AWAITED, ["done", "left"]),
        (Lifetime.WINDOW, ["left", "done"]),
    ],
)
def test_what_becomes_of_a_job_when_its_document_is_left(window, hands, opened, lifetime, events):
    go, seen = threading.Event(), []
    window.document.replaced.connect(lambda: seen.append("left"))
    Runner(hands.canvas, lifetime).submit(lambda _: go.wait(60), lambda _: seen.append("done"))
    window.action("file.new").trigger()
    go.set()
    settle()
    assert seen == events


def test_a_wait_ends_with_its_document(window, show, qtbot):
    ready, seen = [], []
    Runner(window).when(lambda: bool(ready), lambda: seen.append("done"))
    show("sprinkler")
    ready.append(True)
    set_rain(window, 0.7)
    assert seen == []


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX limits and permissions")
@pytest.mark.parametrize(("obstacle", "cause"), [("size", "larger than"), ("folder", "read-only")])
def test_a_failed_save_says_why_and_keeps_everything(obstacle, cause):
    # Not under tmp_path, which no other user may enter.
    with tempfile.TemporaryDirectory() as name:
        path = Path(name, "work", "lawn.bnedit")
        path.parent.mkdir()
        bnedit.save(bnedit.example("sprinkler"), path)
        old = path.read_bytes()
        command = [sys.executable, "-c", FAILING_SAVE, str(path), obstacle]
        said = subprocess.check_output(command, cwd=Path(__file__).parents[2], text=True)
        assert cause in said and "The old file is unchanged" in said
        assert path.read_bytes() == old
        assert list(path.parent.iterdir()) == [path]


def test_saving_waits_for_an_edit_that_is_still_being_worked_out(window, opened, qtbot):
    go = threading.Event()
    window.session.apply_in_background("Edit", lambda net: go.wait(60) and with_rain(net, 0.7))
    window.action("file.save").trigger()
    go.set()
    qtbot.waitUntil(lambda: rain_in(bnedit.load(opened)) == 0.7, timeout=60_000)


def test_a_reload_that_makes_nodes_taller_leaves_nothing_to_save(window, opened):
    net = window.session.network
    for _ in range(6):
        net = edits.add_state(net, "Cloudy")
    bnedit.save(net, opened)
    window.action("file.reload").trigger()
    settle()
    assert len(window.session.network["Cloudy"].states) == 8
    assert not window.isWindowModified()


def test_a_reload_keeps_the_very_nodes_that_did_not_change(window, opened):
    before = window.session.network
    bnedit.save(with_rain(before, 0.7), opened)
    window.action("file.reload").trigger()
    settle()
    assert [n for n in before if window.session.network[n] is not before[n]] == ["Rain"]


def test_a_change_by_a_script_is_reloaded_keeping_view_and_findings(window, hands, opened, qtbot):
    hands.click_state("Cloudy", "yes")
    hands.wheel(QPoint(300, 200), -2)
    view, positions = hands.canvas.view(), window.session.network.diagram.positions
    bnedit.save(with_rain(sprinkler(), 0.7), opened)
    qtbot.waitUntil(lambda: rain_in(window.session.network) == 0.7, timeout=60_000)
    assert hands.reading("Rain", "yes") == "70.0%"
    assert hands.canvas.view() == view
    assert window.session.network.diagram.positions == positions
    hands.keys("Ctrl+Z")
    assert hands.reading("Rain", "yes") == "80.0%"


@pytest.mark.parametrize(("choice", "kept"), [("Reload", 0.6), ("Keep mine", 0.7)])
def test_a_change_by_a_script_never_replaces_unsaved_edits(window, hands, opened, choice, kept):
    set_rain(window, 0.7)
    bnedit.save(with_rain(sprinkler(), 0.6), opened)
    notice_the_disk(window)
    assert rain_in(window.session.network) == 0.7
    press_in_notice(window, choice)
    hands.keys("Ctrl+S")
    assert rain_in(bnedit.load(opened)) == kept


def test_saving_over_a_change_by_a_script_asks(window, opened):
    set_rain(window, 0.7)
    bnedit.save(with_rain(sprinkler(), 0.6), opened)
    window.action("file.save").trigger()
    answer(window, "Cancel")
    assert rain_in(bnedit.load(opened)) == 0.6


def test_a_save_asked_for_during_another_follows_it(window, opened, qtbot):
    for chance in (0.7, 0.6):
        window.session.apply("Edit", lambda net, chance=chance: with_rain(net, chance))
        window.action("file.save").trigger()
    qtbot.waitUntil(lambda: not window.isWindowModified(), timeout=60_000)
    assert rain_in(bnedit.load(opened)) == 0.6


def test_an_export_does_not_hide_a_change_by_a_script(window, opened, choose_file):
    expect_rain(window)
    bnedit.save(with_rain(sprinkler(), 0.6), opened)
    for _ in range(2):
        window.reloader.look_at_disk()
    choose_file(opened.with_suffix(".dne"))
    window.action("file.export").trigger()
    settle()
    answer(window, "Export lawn.dne")
    notice_the_disk(window)
    press_in_notice(window, "Reload")
    assert rain_in(window.session.network) == 0.6


def test_our_own_save_is_not_reloaded(window, hands, opened):
    set_rain(window, 0.7)
    hands.keys("Ctrl+S")
    notice_the_disk(window)
    assert window.session.history.undo_label == "Edit"
    assert notice_texts(window) == []


@pytest.mark.parametrize("spoil", [lambda path: path.unlink(), lambda path: path.write_text("{")])
def test_a_lost_file_makes_the_window_the_only_copy_until_it_returns(window, opened, spoil):
    spoil(opened)
    notice_the_disk(window)
    assert window.isWindowModified()
    bnedit.save(with_rain(sprinkler(), 0.6), opened)
    notice_the_disk(window)
    assert rain_in(window.session.network) == 0.6
    assert not window.isWindowModified()


def test_nothing_of_earlier_files_stays_in_memory(window, hands, opened):
    def work():
        window.open_path(opened)
        settle()
        hands.select("Rain")
        for key in window.workspace.panels.open_keys:
            window.show_page(key)
            settle()
        set_rain(window, 0.7)
        table = weakref.ref(window.session.network["Rain"].definition)
        hands.keys("Ctrl+Z")
        return table

    first = work()
    work()
    widgets = len(QApplication.allWidgets())
    for _ in range(3):
        work()
    gc.collect()
    assert first() is None
    assert len(QApplication.allWidgets()) <= widgets
