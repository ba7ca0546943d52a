"""Starts the editor, and looks after what its windows share."""

from __future__ import annotations

import os
import signal
import sys
import traceback
from collections.abc import Callable
from functools import partial
from pathlib import Path
from types import TracebackType
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QObject, QStandardPaths, Qt, QTimer
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication

from bnedit import __version__
from bnedit.model import BneditError
from bnedit.ui import appearance, theme
from bnedit.ui.document import OtherVersion
from bnedit.ui.features import FEATURES
from bnedit.ui.garbage import Collector
from bnedit.ui.launching import new_application
from bnedit.ui.notice import Notice
from bnedit.ui.recovery import Autosave, Copy, abandoned_copies
from bnedit.ui.runner import Lifetime, Runner, stop_workers
from bnedit.ui.window import Window, open_settings

if TYPE_CHECKING:
    from bnedit.model import Network

Ready = Callable[[Window], object]

_SECONDS_TO_STOP = 0.5


class Editor(QObject):
    """The open windows, with recovery of lost work and the handling of unexpected errors."""

    def __init__(self, recovery_folder: Path, features: tuple[str, ...] = FEATURES) -> None:
        super().__init__()
        self._folder, self._features = recovery_folder, features
        self.windows: dict[Window, Autosave] = {}
        self._handed_over: list[Path] = []
        self._is_starting = False

    def _new_window(self) -> Window:
        window = Window()
        window.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.windows[window] = Autosave(window, self._folder)
        window.closed.connect(partial(self.windows.pop, window, None))
        window.another_wanted.connect(self._show_another)
        window.quit_wanted.connect(self.close_all)
        return window

    def start(
        self, path: Path | None, other: OtherVersion | None = None, then: Ready | None = None
    ) -> Window:
        """Show the first window, and load its features only once it has been painted."""
        window = self._new_window()
        self._is_starting = True

        def finish() -> None:
            window.install(self._features)
            if other is not None:
                ask = partial(window.document.comparison_wanted.emit, other)
                window.document.replaced.connect(ask, Qt.ConnectionType.SingleShotConnection)
            if path is not None:
                window.open_path(path)
            elif other is not None:
                window.document.new()
            if then is not None:
                then(window)
            self._is_starting = False
            self._open_handed_over()
            window.start.set_blank(window.document.reading.busy)
            for copy in abandoned_copies(self._folder):
                self._offer(window, copy)

        window.start.set_blank(path is not None or then is not None)
        window.start.first_painted.connect(finish)
        window.document.reading.busy_changed.connect(lambda: window.start.set_blank(False))
        window.show()
        return window

    def _show_another(self) -> Window:
        last = list(self.windows)[-1]
        window = self._new_window()
        window.install(self._features)
        window.move(last.x() + 32, last.y() + 32)
        window.show()
        return window

    def close_all(self) -> None:
        """Close the windows in turn, stopping at one whose user cancels."""
        for window in list(self.windows)[:1]:
            window.activateWindow()
            window.request_close(self.close_all)

    # Work left by a crash

    def _offer(self, window: Window, copy: Copy) -> None:
        def discard() -> None:
            window.notices.set_standing(copy.file.name, None)
            copy.release(erase=True)

        def leave_for_next_time() -> None:
            if all(autosave.copy is not copy for autosave in self.windows.values()):
                copy.release(erase=False)

        window.closed.connect(leave_for_next_time)

        when = copy.written_at()
        text = (
            f"bnedit stopped before {copy.origin().name} was saved. "
            f"Your work was kept on {when.day} {when:%B at %H:%M}."
        )
        offers = (("Recover", partial(self._recover, window, copy)), ("Discard", discard))
        window.notices.set_standing(copy.file.name, Notice(text, "info", actions=offers))

    def _recover(self, offering: Window, copy: Copy) -> None:
        from bnedit.formats import load

        def take(net: Network) -> None:
            document = offering.document
            is_free = document.is_at_rest and not (document.modified or document.unentered)
            window = offering if is_free else self._show_another()
            origin = copy.origin()
            window.document.begin(net, origin.name, origin.path, origin.stamp, unsaved=True)
            self.windows[window].take_over(copy)

        offering.notices.set_standing(copy.file.name, None)
        runner = Runner.for_one_job(offering, Lifetime.WINDOW)
        runner.submit(lambda _: load(copy.file), take, offering.session.refuse)

    # Unexpected errors

    def report_error(
        self, kind: type[BaseException], error: BaseException, trace: TracebackType | None
    ) -> None:
        """An `excepthook`. Edits are atomic, so the network is whole whatever went wrong."""
        details = "".join(traceback.format_exception(kind, error, trace))
        if isinstance(error, BneditError):
            notice = Notice(str(error), "error")
        else:
            if sys.stderr is not None:
                sys.stderr.write(details)
            report = f"bnedit {__version__} on {sys.platform}\n{details}"
            cause = "ran out of memory" if kind is MemoryError else f"met a fault ({kind.__name__})"
            notice = Notice(
                f"bnedit {cause} and could not finish that. Your work is intact.",
                "error",
                (report,),
                (("Copy details", partial(QApplication.clipboard().setText, report)),),
            )
        # The error may have come from inside a paint event, where no widget may be made.
        QTimer.singleShot(0, self, partial(self._show_error, notice))

    def _show_error(self, notice: Notice) -> None:
        for autosave in self.windows.values():
            autosave.save_now()
        for window in sorted(self.windows, key=Window.isActiveWindow)[-1:]:
            if all(bar.notice.text != notice.text for bar in window.notices.bars):
                window.notices.add(notice)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """macOS hands over a double-clicked file as an event, not as an argument."""
        if isinstance(event, QFileOpenEvent) and self.windows:
            self._handed_over.append(Path(event.file()))
            self._open_handed_over()
        return False

    def _open_handed_over(self) -> None:
        """Each in a window of its own, as on other systems, once the features are loaded."""
        while self._handed_over and not self._is_starting:
            free = (w for w in self.windows if not (w.has_document or w.document.reading.busy))
            (next(free, None) or self._show_another()).open_path(self._handed_over.pop(0))


def run(path: Path | None, other: OtherVersion | None = None, then: Ready | None = None) -> int:
    # Ctrl+C in the terminal ends the process; autosave has the work.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    app = new_application()
    app.setApplicationName("bnedit")
    app.setWindowIcon(theme.icon("bnedit"))
    follow_settings = partial(appearance.follow_settings, open_settings())
    follow_settings()
    app.styleHints().colorSchemeChanged.connect(lambda _: follow_settings())
    data = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.AppLocalDataLocation)
    editor = Editor(Path(data) / "recovery")
    if sys.platform == "darwin":
        app.installEventFilter(editor)
    editor.start(path, other, then)
    sys.excepthook = editor.report_error
    Collector(app)
    code = app.exec()
    if app.platformName() == "offscreen":
        # Its clipboard outlives Python, and would crash freeing Python's data.
        app.clipboard().clear()
    if not stop_workers(_SECONDS_TO_STOP):
        # Tearing Python and Qt down under a running worker crashes. Every file has been written.
        open_settings().sync()
        os._exit(code)
    return code
