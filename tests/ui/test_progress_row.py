from threading import Event

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from bnedit.model.progress import explain_wait
from bnedit.ui.runner import Runner, all_idle
from bnedit.ui.widgets import ProgressRow, column


def test_a_wait_is_explained_while_it_lasts_even_to_the_job_after_a_cancelled_one(qtbot):
    page, over, answers = QWidget(), Event(), []
    runner = Runner(page)
    row = ProgressRow(runner)
    page.setLayout(column(row))
    qtbot.addWidget(page)
    page.show()

    def work(progress):
        explain_wait("Warming up.")
        progress(0)
        over.wait(10)
        explain_wait("")
        return "first"

    runner.submit(work, answers.append)
    qtbot.waitUntil(row.reason.isVisible)
    assert row.reason.text() == "Warming up."
    assert row.bar.maximum() == 0
    qtbot.mouseClick(row.cancel_button, Qt.MouseButton.LeftButton)
    assert not row.isVisible()

    runner.submit(lambda _: "second", answers.append)
    qtbot.waitUntil(row.reason.isVisible)
    over.set()
    qtbot.waitUntil(all_idle)
    assert row.reason.isHidden()
    assert answers == ["second"]
