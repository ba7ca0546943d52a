import time
from collections import Counter

import pytest
from PySide6.QtCore import QPoint, Qt, QUrl
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSlider,
    QApplication,
    QComboBox,
    QHeaderView,
    QLabel,
    QLineEdit,
    QPlainTextEdit,
    QScrollBar,
    QWidget,
)

import bnedit
from bnedit.formats import code, example_names
from bnedit.paths import EXAMPLES
from bnedit.ui import appearance, theme
from bnedit.ui.actions import Action
from bnedit.ui.manual import Manual
from bnedit.ui.runner import Runner
from bnedit.ui.widgets import IconButton
from tests.support.gestures import Hands, settle
from tests.support.window import click, notice_texts, set_rain


@pytest.fixture
def hands(window):
    return Hands(window)


def test_the_gallery_opens_a_copy_of_an_example(make_window):
    window = make_window(at_start=True)
    assert sorted(window.start.cards) == example_names()
    click(window.start.cards["sprinkler"])
    assert Hands(window).reading("Sprinkler", "yes") == "30.0%"
    assert window.document.path is None


def test_escape_returns_from_the_examples_to_the_work(window, hands, show):
    net = show("sprinkler")
    window.action("file.examples").trigger()
    assert window.is_at_start
    hands.keys("Esc")
    assert not window.is_at_start
    assert window.session.network is net


def test_pages_are_built_on_first_show(window):
    built = []
    window.add_view("wide", "Wide", lambda: built.append(1) or QLabel(), wide=True)
    assert built == []
    window.show_page("wide")
    assert not window.workspace.panels.isVisible()
    window.action("file.close").trigger()
    window.show_page("wide")
    window.show_page("evidence")
    assert built == [1]
    assert window.is_showing("network") and window.is_showing("evidence")


def test_the_status_bar_counts_and_gives_the_probability_of_the_evidence(window, hands, show):
    show("sprinkler")
    hands.click_state("WetGrass", "yes")
    status = window.status
    assert status.size_label.text() == "4 nodes · 4 arrows · 9 parameters (full joint: 15)"
    assert status.evidence_label.text() == "1 finding · P(evidence) = 0.662"
    assert status.method_label.text() == "exact"


def test_slow_work_can_be_cancelled_from_the_status_bar(window, qtbot):
    def endless(progress):
        while True:
            progress(0.5)
            time.sleep(0.001)

    runner, results = Runner(window), []
    row = window.track(runner, "Working…")
    runner.submit(endless, results.append)
    qtbot.waitUntil(row.isVisible, timeout=60_000)
    click(row.cancel_button)
    assert results == []
    assert row.isHidden()


def test_notices_show_text_as_it_is_and_move_nothing(window, hands, show):
    show("sprinkler")
    place = hands.canvas.mapTo(window, hands.title("Rain"))
    for number in (1, 2, 2, 3, 4):
        window.session.notify(f"<b>{number}</b>")
    settle()
    assert notice_texts(window) == ["<b>2</b>", "<b>3</b>", "<b>4</b>"]
    assert window.notices.bars[0].label.textFormat() == Qt.TextFormat.PlainText
    assert hands.canvas.mapTo(window, hands.title("Rain")) == place
    canvas_edge = hands.canvas.mapToGlobal(hands.canvas.rect().topRight()).x()
    assert all(
        bar.mapToGlobal(bar.rect().topLeft()).x() > canvas_edge for bar in window.notices.bars
    )


def test_a_banner_moves_a_views_controls_but_not_the_network(window, hands, show):
    show("burglary-logic")
    place = hands.canvas.mapTo(window, hands.title("Alarm"))
    hands.click_state("Alarm", "yes")
    hands.click_state("JohnCalls", "no")
    [banner] = window.notices.bars
    assert hands.canvas.mapTo(window, hands.title("Alarm")) == place
    methods = window.show_page("working").methods
    settle()
    assert methods.mapToGlobal(QPoint()).y() > banner.mapToGlobal(banner.rect().bottomLeft()).y()


def test_small_buttons_grow_in_presentation_mode(window, hands):
    button = IconButton("close", "Close")
    usual = button.iconSize().width()
    hands.keys("F5")
    assert button.iconSize().width() > 1.3 * usual


def test_a_file_opened_from_the_start_view_gets_its_panel(make_window):
    window = make_window(at_start=True)
    window.open_example(EXAMPLES / "sprinkler.bnedit")
    settle()
    assert window.page("explain").isVisible()
    assert window.status.size_label.text().startswith("4 nodes")


def test_undo_names_its_step(window, hands, show):
    show("sprinkler")
    set_rain(window, 0.7)
    assert window.action("edit.undo").text() == "Undo: Edit"
    hands.keys("Ctrl+Z")
    assert hands.reading("Rain", "yes") == "50.0%"
    hands.keys("Ctrl+Y")
    assert hands.reading("Rain", "yes") == "45.0%"


@pytest.mark.parametrize("kind", code.KINDS)
def test_copy_as_code(window, show, kind):
    net = show("sprinkler")
    window.action(f"code.{kind}").trigger()
    settle()
    assert QApplication.clipboard().text() == code.as_code(net, kind)


def test_the_palette_runs_commands_and_finds_nodes(window, hands, show):
    show(bnedit.example("sprinkler").replace(findings={"Rain": "yes"}))
    for typed in ("evid clear", "wet gr"):
        hands.keys("Ctrl+P")
        field = QApplication.activePopupWidget().field
        QTest.keyClicks(field, typed)
        QTest.keyClick(field, Qt.Key.Key_Return)
        settle()
    assert window.session.network.findings == {}
    assert window.session.selection == ("WetGrass",)


def test_the_palette_prefers_a_whole_name_to_the_start_of_one(window, hands, show):
    show(bnedit.Network([bnedit.Node("E2"), bnedit.Node("E")]))
    hands.keys("Ctrl+P")
    field = QApplication.activePopupWidget().field
    QTest.keyClicks(field, "e")
    QTest.keyClick(field, Qt.Key.Key_Return)
    settle()
    assert window.session.selection == ("E",)


def test_no_two_actions_share_a_shortcut(window):
    uses = Counter(
        (QKeySequence(shortcut).toString(), action.scope)
        for action, _ in window.commands
        for shortcut in action.shortcuts
    )
    for (keys, scope), count in uses.items():
        assert count == 1, keys
        assert scope is None or (keys, None) not in uses, keys


def test_help_opens_the_manual_whose_links_work(window, hands):
    hands.keys("Ctrl+/")
    manual = window.findChild(Manual)
    assert "Ctrl+Shift+S" in manual.browser.toPlainText()
    manual.browser.anchorClicked.emit(QUrl("evidence.md#report-or-belief"))
    assert manual.browser.toPlainText().startswith("Evidence")
    QTest.keyClicks(manual.search, "recovery folder")
    assert manual.browser.textCursor().selectedText().lower() == "recovery folder"


def test_the_theme_is_remembered_and_paints_the_window(window, hands, show):
    show("sprinkler")
    window.action("view.theme.dark").trigger()
    settle()
    assert window.grab().toImage().pixelColor(1000, 10) == theme.DARK.surface
    theme.apply("light")
    appearance.follow_settings(window.settings)
    assert theme.colours() is theme.DARK


def test_presentation_mode_enlarges_the_type_and_still_fits(window, hands, show):
    show("sprinkler")
    height = window.status.size_label.fontMetrics().height()
    hands.keys("F5")
    assert window.status.size_label.fontMetrics().height() > 1.2 * height
    assert (window.width(), window.height()) == (1280, 720)


def test_the_layout_is_remembered(window, hands, make_window):
    handle = window.workspace.handle(1)
    start = hands.middle_of(handle)
    hands.drag(start, start - QPoint(100, 0))
    width = window.workspace.panels.width()
    assert width > 440
    hands.keys("Ctrl+T")
    another = make_window().workspace
    assert another.panels.width() == width
    assert another.docks.isHidden()


def test_f6_visits_each_area(window, hands, show):
    show("sprinkler")
    hands.select("Rain")
    space = window.workspace
    for area in (space.docks, space.panels, space.views):
        hands.keys("F6")
        assert area.isAncestorOf(QApplication.focusWidget())


def is_unnamed(widget):
    controls = (QAbstractItemView, QAbstractSlider, QComboBox, QLineEdit, QPlainTextEdit)
    if isinstance(widget, QHeaderView | QScrollBar) or widget.objectName().startswith("qt_"):
        return False
    if isinstance(widget, QAbstractButton):
        return not (widget.text() or widget.accessibleName()) and bool(widget.focusPolicy())
    is_part = bool(widget.parentWidget().accessibleName()) and isinstance(widget, QLineEdit)
    return isinstance(widget, controls) and not widget.accessibleName() and not is_part


def test_every_panel_fits_and_names_its_controls(window, hands, show):
    show(bnedit.example("sprinkler").replace(findings={"WetGrass": "yes"}))
    hands.select("Rain")
    for key in window.workspace.panels.open_keys:
        window.show_page(key)
        settle()
        visible = [widget for widget in window.findChildren(QWidget) if widget.isVisible()]
        assert list(filter(is_unnamed, visible)) == []
        sideways = [bar for bar in window.page(key).findChildren(QScrollBar) if bar.isVisible()]
        assert all(bar.orientation() == Qt.Orientation.Vertical for bar in sideways), key
        assert (window.width(), window.height()) == (1280, 720)


def test_an_action_stands_in_its_named_group(window):
    window.add_actions([Action("mine", "Mine", print, "Edit", "history")])
    entries = [action.data() for action in window.commands.menu("Edit").actions()]
    assert entries[:5] == ["edit.undo", "edit.redo", "mine", None, "canvas.cut"]
    with pytest.raises(ValueError, match="Edit has no group or submenu 'histroy'"):
        window.add_actions([Action("other", "Other", print, "Edit", "histroy")])
