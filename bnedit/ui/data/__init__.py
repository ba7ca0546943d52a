"""The Data view: cases from a file, and learning, scoring, validating and sampling with them."""

from __future__ import annotations

import importlib
import sys
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, cast

from PySide6.QtWidgets import QWidget

from bnedit.ui.actions import Action, has_nodes
from bnedit.ui.data.marks import DirectionMarks
from bnedit.ui.document import UNTITLED
from bnedit.ui.runner import Runner
from bnedit.ui.session import empty_network
from bnedit.ui.turns import Turns
from bnedit.ui.workspace import CASES

if TYPE_CHECKING:
    from bnedit.ui.data.arrows_task import ArrowsTask
    from bnedit.ui.data.source import Source
    from bnedit.ui.data.view import DataView
    from bnedit.ui.window import Window

VIEW = "data"
SUFFIXES = (
    ".csv",
    ".tsv",
    ".tab",
    ".txt",
    ".cas",
    ".arff",
    ".xlsx",
    ".xlsm",
    ".xlsb",
    ".xls",
    ".ods",
)
_LIBRARY = "bnedit.learning"
_TASKS = {
    "tables": "Learn tables…",
    "arrows": "Learn arrows…",
    "score": "Score cases…",
    "validate": "Validate…",
    "sample": "Sample cases…",
}


def install(window: Window) -> None:
    marks, loader = DirectionMarks(window.session), Runner(window)
    opening = Turns(window)
    window.session.loaded.connect(opening.cancel)
    window.extensions.canvas.arrow_menu_opening.connect(marks.fill_arrow_menu)
    window.track(loader, "Opening the Data view…")

    @cache
    def source() -> Source:
        from bnedit.ui.data.recounting import Recounter
        from bnedit.ui.data.source import Source

        cases = Source(window.session)
        window.track(Recounter(cases).runner, "Counting again…")
        return cases

    @cache
    def arrows_task() -> ArrowsTask:
        from bnedit.ui.data.arrows_task import ArrowsTask

        return ArrowsTask(source())

    def make_view() -> QWidget:
        from bnedit.ui.data.view import DataView

        return DataView(window, arrows_task(), choose_file)

    def make_dock() -> QWidget:
        from bnedit.ui.data.cases_grid import CasesGrid

        return CasesGrid(source())

    def show(then: Callable[[DataView], object] = lambda _: None) -> None:
        """The first time, the libraries load in the background, since that takes a while."""

        def finish(_: object) -> None:
            size = len(window.session.network)
            opening.add(lambda: importlib.import_module(f"{__name__}.view"), size)
            opening.add(arrows_task, size)
            opening.add(lambda: window.page(VIEW), size)
            opening.add(lambda: then(cast("DataView", window.show_page(VIEW))), size)

        if _LIBRARY in sys.modules and not loader.busy:
            finish(None)
        else:
            loader.submit(lambda _: importlib.import_module(_LIBRARY), finish)

    def open_file(path: Path) -> None:
        """From the start view, a file begins a new network even if another is still open."""

        def attach() -> None:
            show(lambda view: view.open(path))

        def begin_afresh() -> None:
            window.document.begin(empty_network(), UNTITLED)
            attach()

        if window.is_at_start and window.has_document:
            window.document.confirm_leaving(begin_afresh)
        else:
            attach()

    def choose_file() -> None:
        filters = f"Cases ({' '.join(f'*{suffix}' for suffix in SUFFIXES)} *.gz);;All files (*)"
        if (path := window.ask_open_path("Open cases", filters)) is not None:
            open_file(path)

    def show_task(key: str) -> None:
        show(lambda view: view.show_task(key))

    window.add_view(VIEW, "Data", make_view, wide=True)
    window.add_dock(CASES, "Cases", make_dock)
    window.add_drop_handler(SUFFIXES, open_file)
    window.add_start_entry(
        "Learn from a spreadsheet", "Or drop a CSV or Excel file here", "data", choose_file
    )
    window.add_actions(
        [
            Action("data.open", "Open cases…", choose_file, "Data", "open", ("Ctrl+Shift+O",)),
            Action(
                "data.show",
                "Show the Data view",
                show,
                "Data",
                "open",
                icon="data",
                tip="Learn from cases, score them and sample them",
                toolbar="data",
                toolbar_text="Data",
            ),
            *(
                Action(
                    f"data.{key}",
                    text,
                    partial(show_task, key),
                    "Data",
                    "tasks",
                    enabled=None if key == "arrows" else has_nodes,
                )
                for key, text in _TASKS.items()
            ),
            Action(
                "data.marks",
                "Mark arrows that data cannot direct",
                marks.toggle,
                "Data",
                "marks",
                enabled=has_nodes,
                checked=lambda: bool(marks.shown),
            ),
        ]
    )
