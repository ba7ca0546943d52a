"""The Data view: the cases or a result on the left, and what to do with them on the right."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QFrame, QStackedWidget, QWidget

from bnedit.text.wording import counted
from bnedit.ui import theme
from bnedit.ui.data.arrows_task import ArrowsTask
from bnedit.ui.data.cases_grid import CasesGrid
from bnedit.ui.data.columns import ColumnsPage
from bnedit.ui.data.fields import Choice
from bnedit.ui.data.questions import Questions
from bnedit.ui.data.remembered import RememberedFile
from bnedit.ui.data.sample_task import SampleTask
from bnedit.ui.data.score_task import ScoreTask
from bnedit.ui.data.tables_task import TablesTask
from bnedit.ui.data.task import Task
from bnedit.ui.data.validate_task import ValidateTask
from bnedit.ui.widgets import (
    Button,
    ElidedLabel,
    HeadingLabel,
    Label,
    LinkButton,
    ProgressRow,
    Segmented,
    column,
    row,
    styled,
)
from bnedit.ui.workspace import CANVAS, CASES

if TYPE_CHECKING:
    from bnedit.ui.window import Window

_TASK_WIDTH = 380


class DataView(QWidget):
    def __init__(self, window: Window, arrows: ArrowsTask, choose_file: Callable[[], None]) -> None:
        super().__init__()
        self._window, self.source = window, (source := arrows.source)
        self.tables, self.arrows = TablesTask(source), arrows
        self.score = ScoreTask(source, window.ask_save_path)
        self.validate = ValidateTask(source, self.tables, self.arrows, window.ask_save_path)
        self.sample = SampleTask(source, window.ask_save_path)
        self.tasks: dict[str, Task] = {
            "tables": self.tables,
            "arrows": self.arrows,
            "score": self.score,
            "validate": self.validate,
            "sample": self.sample,
        }
        self._entered_row, self._page = 0, "cases"
        self._side = self._task_side()
        self.setLayout(row(self._cases_side(choose_file), self._side, spacing=0))
        for task in self.tasks.values():
            task.result_changed.connect(self._show_newest)
        for learner in (self.tables, self.arrows):
            learner.applied.connect(lambda: window.show_page(CANVAS))
        source.changed.connect(self._describe)
        self.score.button.clicked.connect(lambda: self._show_page("cases"))
        theme.changed.connect(self._fit)
        self._fit()
        self._describe()
        self.remembered.refresh()
        net = source.session.network
        self.show_task("tables" if len(net) and not net.provenance.arrows else "arrows")

    def _task_side(self) -> QWidget:
        self.task_choice = Segmented({key: key.capitalize() for key in self.tasks})
        self.task_choice.chosen.connect(self.show_task)
        # Parents first, since all that a widget holds is styled again whenever it gets another.
        side = QWidget(self)
        self._forms = QStackedWidget(side)
        for task in self.tasks.values():
            self._forms.addWidget(task)
        top = row(self.task_choice)
        top.setContentsMargins(16, 12, 16, 8)
        side.setLayout(column(top, self._forms, spacing=0))
        return side

    def _cases_side(self, choose_file: Callable[[], None]) -> QWidget:
        self.title, self.size_text = ElidedLabel(), ElidedLabel(role="muted")
        self.title.set_type(1.1, bold=True)
        self.sheets, self.open_button = Choice(), Button("Open cases…", choose_file)
        self.sheets.setAccessibleName("Sheet")
        self.sheets.setMinimumContentsLength(12)
        self.sheets.activated.connect(self._open_sheet)
        self.pages = Segmented({"cases": "Cases", "columns": "Columns", "result": "Preview"})
        self.pages.chosen.connect(self._show_page)
        runners = self.source.runner, self.source.matching.runner
        reading = row(*(ProgressRow(runner, "Reading…") for runner in runners))
        top = row(
            self.title, self.sheets, self.size_text, None, reading, self.pages, self.open_button
        )
        top.setContentsMargins(16, 12, 16, 8)

        self.grid, self.questions = CasesGrid(self.source), Questions(self.source)
        self.questions.setContentsMargins(16, 0, 16, 6)
        self.questions.row_wanted.connect(lambda _: self._show_page("cases"))
        self.questions.row_wanted.connect(self.grid.show_row)
        self.grid.entered.connect(self._tell_entered)
        self.grid.activated.connect(self._show_on_network)
        self._hint = ElidedLabel(role="muted")
        self.network_link = LinkButton("Show the cases under the network", self._show_on_network)
        bottom = row(self._hint, None, self.network_link)
        bottom.setContentsMargins(16, 4, 16, 4)
        self._cases = QWidget()
        self._cases.setLayout(column(self.grid, bottom, spacing=0))
        self.columns = ColumnsPage(self.source, self.arrows.bins)
        self.columns.changed.connect(self._make_new_nodes)
        self._nothing = _invitation(choose_file)
        self._stack = QStackedWidget()
        self._stack.addWidget(self._nothing)
        self._stack.addWidget(self._cases)
        self._stack.addWidget(self.columns)
        side = styled(QFrame(self), "sidebar")
        self.remembered = RememberedFile(self.source, choose_file)
        offer = row(self.remembered)
        offer.setContentsMargins(16, 0, 16, 6)
        side.setLayout(column(top, offer, self.questions, self._stack, spacing=0))
        side.setContentsMargins(0, 0, 1, 0)
        return side

    @property
    def task(self) -> Task:
        return self.tasks[self.task_choice.current]

    def open(self, path: Path) -> None:
        """With no network yet, go straight on to learn one, unless there are cuts to look at."""

        def learn_if_empty() -> None:
            if not len(self.source.session.network):
                self.show_task("arrows")
                reading = self.source.reading
                if reading and any(node.bounds for node in reading.network.nodes.values()):
                    self._show_page("columns")
                else:
                    self.arrows.learn_at_once()

        self.source.open(path, path.name, then=learn_if_empty)

    def _make_new_nodes(self) -> None:
        self.show_task("arrows")
        self.arrows.nodes.set_key("new")
        self.arrows.revise()

    def show_task(self, key: str) -> None:
        self.task_choice.set_current(key)
        self._forms.setCurrentWidget(self.task)
        self.setFocusProxy(self.task.button)
        self._show_newest()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.source.watch(self, True)

    def hideEvent(self, event: QHideEvent) -> None:
        super().hideEvent(event)
        self.source.watch(self, False)

    def _fit(self) -> None:
        self._side.setFixedWidth(theme.scaled(_TASK_WIDTH))

    def _show_newest(self) -> None:
        result = self.task.result
        if result is not None and self._stack.indexOf(result) < 0:
            self._stack.addWidget(result)
        self.pages.buttons["result"].setText(self.task.result_title)
        self.pages.buttons["result"].setVisible(result is not None)
        self.pages.setVisible(self.source.reading is not None)
        self._show_page(self._page if result is None else "result")

    def _show_page(self, key: str) -> None:
        self.pages.set_current(key)
        self._page = self._page if key == "result" else key
        self.questions.setVisible(key != "result")
        cases = self.columns if key == "columns" else self._cases
        cases = self._nothing if self.source.reading is None else cases
        self._stack.setCurrentWidget((key == "result" and self.task.result) or cases)

    def _describe(self) -> None:
        reading = self.source.reading
        self.title.setText(self.source.name)
        self.open_button.setVisible(reading is not None)
        self.sheets.setVisible(reading is not None and len(reading.sheet.sheet_names) > 1)
        self._show_newest()
        if reading is None:
            return
        sheet, matched = reading.sheet, reading.matched
        self.sheets.offer({name: name for name in sheet.sheet_names})
        self.sheets.set_key(sheet.sheet_name)
        facts = [counted(len(sheet), "row")]
        if matched is not None:
            has_size = matched.weight is not None or matched.cases.sequences is not None
            count = len(matched.nodes) + sum(map(bool, matched.keys))
            facts += [matched.cases.size_text] if has_size else []
            facts.append(f"{count:,} of {counted(len(sheet.columns), 'column')} used")
        self.size_text.setText(" · ".join(facts))
        can_enter = matched is not None and not reading.has_new_nodes
        what = "a row to enter its sequence" if reading.network.time else "a case to enter it"
        self._hint.setText(f"Click {what} as evidence." if can_enter else "")
        self.network_link.setVisible(can_enter)
        self._entered_row = 0

    def _open_sheet(self) -> None:
        if self.source.reading is not None and (path := self.source.reading.sheet.path):
            self.source.open(Path(path), self.source.name, self.sheets.key)

    def _tell_entered(self, number: int) -> None:
        self._entered_row = number
        what = "The sequence of row" if self.source.session.network.time else "Row"
        self._hint.setText(f"{what} {number} is now the evidence.")

    def _show_on_network(self) -> None:
        dock = self._window.show_page(CASES)
        assert isinstance(dock, CasesGrid)
        if self._entered_row:
            dock.show_row(self._entered_row)
        dock.setFocus()


def _invitation(choose_file: Callable[[], None]) -> QWidget:
    texts = (
        HeadingLabel("Drop a file of cases here", 1.3),
        Label(
            "CSV, Excel, ARFF or Netica .cas, with a column for each node and a row for each case.",
            "muted",
        ),
    )
    for text in texts:
        text.setAlignment(Qt.AlignmentFlag.AlignCenter)
    page = QWidget()
    page.setLayout(
        column(None, *texts, row(None, Button("Open cases…", choose_file), None), None, spacing=12)
    )
    return page
