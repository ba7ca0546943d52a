import pytest
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication

from bnedit.learning import sample_cases, write_cases
from tests.support.networks import sprinkler

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def features():
    return ("canvas", "table", "data")


@pytest.fixture
def lawn_file(tmp_path):
    write_cases(sample_cases(sprinkler(), 3000), path := tmp_path / "lawn.csv")
    return path


@pytest.fixture
def drop(window, settle, tmp_path):
    """Drops a file, or a CSV file with this text, on a window. Gives the Data view."""

    def drop(path, on=window):
        if isinstance(text := path, str):
            (path := tmp_path / "typed.csv").write_text(text, encoding="utf-8")
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(str(path))])
        rest = (Qt.DropAction.CopyAction, data, LEFT, Qt.KeyboardModifier.NoModifier)
        QApplication.sendEvent(on, QDragEnterEvent(QPoint(300, 300), *rest))
        QApplication.sendEvent(on, QDropEvent(QPointF(300, 300), *rest))
        settle()
        return on.page("data")

    return drop


@pytest.fixture
def press(window, settle):
    """Clicks the one visible button with this text."""

    def press(text, wait=True):
        buttons = window.centralWidget().findChildren(QAbstractButton)
        (button,) = [b for b in buttons if b.isVisible() and b.text() == text]
        assert button.isEnabled()
        QTest.mouseClick(button, LEFT, pos=QPoint(8, button.height() // 2))
        if wait:
            settle()

    return press


@pytest.fixture
def pick(settle):
    """Chooses an entry of a drop-down list by its text, with the keys."""

    def pick(box, text):
        assert box.isVisible()
        QTest.keyClick(box, Qt.Key.Key_Home)
        for _ in range(box.findText(text)):
            QTest.keyClick(box, Qt.Key.Key_Down)
        assert box.currentText() == text
        settle()

    return pick


@pytest.fixture
def click_row(settle):
    """Clicks a row of a table, or the entry of a list that has this text."""

    def click_row(view, row):
        if isinstance(row, str):
            row = view.model().stringList().index(row)
        point = view.visualRect(view.model().index(row, 0)).center()
        QTest.mouseClick(view.viewport(), LEFT, pos=point)
        settle()

    return click_row


@pytest.fixture
def click_heading(settle):
    """Clicks a heading, and then an entry of the menu that opens."""

    def click_heading(grid, column, entry=None):
        header = grid.horizontalHeader()
        point = QPoint(header.sectionViewportPosition(column) + 20, 10)
        QTest.mouseClick(header.viewport(), LEFT, pos=point)
        if entry is not None:
            menu = QApplication.activePopupWidget()
            (action,) = [action for action in menu.actions() if action.text() == entry]
            QTest.mouseClick(menu, LEFT, pos=menu.actionGeometry(action).center())
        settle()

    return click_heading
