"""The main window: a frame that each feature adds its actions and pages to."""

from __future__ import annotations

import importlib
import re
import sys
from collections.abc import Callable, Iterable
from pathlib import Path

from PySide6.QtCore import QByteArray, QEvent, QMimeData, QSettings, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QAction, QCloseEvent, QDragEnterEvent, QDropEvent, QResizeEvent
from PySide6.QtWidgets import QApplication, QMainWindow, QMenu, QStackedWidget, QToolBar, QWidget

from bnedit.ui import dialogs, theme
from bnedit.ui.actions import Action, Registry
from bnedit.ui.document import Document, commit_typing
from bnedit.ui.extensions import Extensions
from bnedit.ui.menu_layout import NODE_MENU
from bnedit.ui.notices import Notices
from bnedit.ui.priority import window_first
from bnedit.ui.recent import RecentFiles
from bnedit.ui.reloading import Reloader
from bnedit.ui.runner import Lifetime, Runner, cancel_jobs
from bnedit.ui.saving import Saver
from bnedit.ui.session import Session
from bnedit.ui.start import StartView
from bnedit.ui.status import StatusBar
from bnedit.ui.turns import MOST_NODES_AT_ONCE, Turns
from bnedit.ui.undo_keys import UndoKeys
from bnedit.ui.widgets import ProgressRow
from bnedit.ui.workspace import CANVAS, TABLE, Workspace

Factory = Callable[[], QWidget]

_FIRST_SIZE = QSize(1440, 900)
_ROOM_FOR_THE_FRAME = QSize(24, 48)
_WIDTH_FOR_TOOL_NAMES = 1150
_LAST = 100
_NESTED_LAYOUTS = 6
_EXPLAINING_PANEL = "explain"


def open_settings() -> QSettings:
    return QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "bnedit", "bnedit")


class Window(QMainWindow):
    closed = Signal()
    another_wanted = Signal()
    quit_wanted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.settings = open_settings()
        self.recent = RecentFiles(self.settings)
        self.session = Session(self)
        self._importing = Turns(self)
        self.extensions = Extensions()
        self._node_menus: dict[str, list[Callable[[QMenu, str], object]]] = {
            group: [] for section in NODE_MENU for group in section
        }
        self._drop_handlers: dict[str, Callable[[Path], object]] = {}
        self._may_close = False
        self.is_lent = False
        """Whether a script takes the network when the window closes."""
        self.has_document = False

        self.toolbar = QToolBar("Tools", self, movable=False)
        self.addToolBar(self.toolbar)
        self.status = StatusBar(self.session)
        self.setStatusBar(self.status)
        self.start, self.workspace = StartView(self.recent), Workspace(self.settings)
        self._stack = QStackedWidget()
        self._stack.addWidget(self.start)
        self._stack.addWidget(self.workspace)
        self.setCentralWidget(self._stack)
        self.notices = Notices(self, self._stack)
        self.status.insertPermanentWidget(1, self.notices.recall)
        self.document = Document(
            self, self.session, self.notices, self.recent, self.workspace.canvas_aspect
        )
        self.saver = Saver(self.document, self.ask_save_path)
        self.reloader = Reloader(self.document, self.saver.save)
        self.commands = Registry(self, self.toolbar, self.session)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.setAcceptDrops(True)
        UndoKeys(self)

        self.track(self.document.reading, "Opening…")
        self.track(self.document.writing, "Saving…").cancel_button.hide()
        self.track(self.document.leaving, "Waiting for work to finish…")
        self.session.notified.connect(self.notices.add)
        self.session.notice_withdrawn.connect(self.notices.withdraw)
        self.session.network_changed.connect(self._leave_start)
        self.session.result_changed.connect(self._release_pages)
        self.session.stale_changed.connect(self._release_pages)
        self.document.state_changed.connect(self._show_title)
        self.saver.written.connect(self.status.flash)
        self.document.replaced.connect(self._show_new_document)
        self.workspace.views.current_changed.connect(self._place_notices)
        theme.changed.connect(self._follow_theme)
        self._connect_start()
        self._follow_theme()
        self._restore_geometry()
        self.show_start()

    def install(self, features: Iterable[str]) -> None:
        for feature in ("menus", *features):
            importlib.import_module(f"bnedit.ui.{feature}").install(self)

    # What features add

    def add_actions(self, actions: Iterable[Action]) -> None:
        self.commands.add(actions)

    def action(self, key: str) -> QAction:
        return self.commands[key]

    def refresh_actions(self) -> None:
        self.commands.refresh()

    def add_panel(self, key: str, title: str, factory: Factory) -> None:
        """Panels stand, and take Alt+1 to Alt+9, in the order in which they are added."""
        self.workspace.panels.add(key, title, factory, _LAST, closable=False)

        def show() -> None:
            self.show_page(key)
            self.workspace.panels.focus_page()

        number = len(self.workspace.panels.open_keys)
        shortcuts = (f"Alt+{number}",) if number < 10 else ()
        self.add_actions([Action(f"panel.{key}", title, show, "View/Panel", "panels", shortcuts)])

    def import_ahead(self, module: str) -> None:
        """Import a panel once a large network has bars, so that showing it has only to fill it."""

        def load() -> None:
            size = len(self.session.network)
            if size > MOST_NODES_AT_ONCE and not (self.session.pending or module in sys.modules):
                self._importing.add(lambda: importlib.import_module(module), size)

        self.session.result_changed.connect(load)

    def add_view(self, key: str, title: str, factory: Factory, wide: bool = False) -> None:
        if wide:
            self.workspace.wide_views.add(key)
        self.workspace.views.add(key, title, factory, 0 if key == CANVAS else _LAST, key != CANVAS)

    def add_dock(self, key: str, title: str, factory: Factory) -> None:
        self.workspace.docks.add(key, title, factory, 0 if key == TABLE else _LAST, key != TABLE)

    def add_node_menu(self, fill: Callable[[QMenu, str], object], group: str) -> None:
        self._node_menus[group].append(fill)

    def add_drop_handler(self, suffixes: Iterable[str], handler: Callable[[Path], object]) -> None:
        self._drop_handlers |= dict.fromkeys(suffixes, handler)

    def add_start_entry(
        self, title: str, text: str, icon: str, handler: Callable[[], object]
    ) -> None:
        self.start.add_entry(title, text, icon, handler)

    def add_toolbar_widget(self, widget: QWidget) -> None:
        self.toolbar.addWidget(widget)

    def add_status_widget(self, widget: QWidget) -> None:
        self.status.add_widget(widget)

    def track(self, runner: Runner, text: str) -> ProgressRow:
        """Show progress and Cancel in the status bar whenever `runner` takes a while."""
        return self.status.track(runner, text)

    # What features ask for

    def page(self, key: str) -> QWidget:
        return self.workspace.area_of(key).page(key)

    def show_page(self, key: str) -> QWidget:
        window_first()
        self.workspace.show_page(key)
        self._show(self.workspace)
        return self.page(key)

    def close_page(self, key: str) -> None:
        self.workspace.area_of(key).close_page(key)

    def is_showing(self, key: str) -> bool:
        area = self.workspace.area_of(key)
        return area.isVisible() and area.current == key

    def node_menu(self, name: str) -> QMenu:
        menu = QMenu(self)
        menu.aboutToHide.connect(menu.deleteLater)
        for section in NODE_MENU:
            fills = [fill for group in section for fill in self._node_menus[group]]
            if fills and not menu.isEmpty():
                menu.addSeparator()
            for fill in fills:
                fill(menu, name)
        return menu

    def ask_open_path(self, title: str, filters: str) -> Path | None:
        return self._ask_path(title, self._folder(), filters, to_save=False)

    def ask_save_path(self, title: str, file_name: str, filters: str) -> Path | None:
        # The name may come from a title, and Windows allows none of these signs in it.
        file_name = re.sub(r'[<>:"/\\|?*\x00-\x1f]', "_", file_name)
        return self._ask_path(title, self._folder() / file_name, filters, to_save=True)

    def _folder(self) -> Path:
        if self.document.path is not None:
            return self.document.path.parent
        return Path(str(self.settings.value("folder", str(Path.home()))))

    def _ask_path(self, title: str, start: Path, filters: str, to_save: bool) -> Path | None:
        path = dialogs.choose_file(self, title, start, filters, to_save)
        if path is not None:
            self.settings.setValue("folder", str(path.parent))
        return path

    def open_path(self, path: Path) -> None:
        """Open a network, or hand another kind of file to the feature that takes it."""
        suffix = Path(path.name.lower().removesuffix(".gz")).suffix
        self._drop_handlers.get(suffix, self.document.open)(path)

    def choose_and_open(self) -> None:
        from bnedit.formats import FORMATS

        patterns = [f"*{suffix}" for known in FORMATS for suffix in known.suffixes]
        filters = f"Networks ({' '.join(patterns)} *.gz);;All files (*)"
        if (path := self.ask_open_path("Open", filters)) is not None:
            self.open_path(path)

    def open_example(self, path: Path) -> None:
        """Open a copy, beside the panel that explains what the bars do."""
        if _EXPLAINING_PANEL in self.workspace.panels:
            self.workspace.panels.show_page(_EXPLAINING_PANEL)
        self.document.open(path, as_copy=True)

    def show_help(self, page: str = "index") -> None:
        from bnedit.ui.manual import Manual

        manual = self.findChild(Manual) or Manual(self, [action for action, _ in self.commands])
        manual.show_page(page)

    # The start view

    def _connect_start(self) -> None:
        start = self.start
        start.back_wanted.connect(self.show_workspace)
        start.file_chosen.connect(self.open_path)
        start.example_chosen.connect(self.open_example)
        start.help_wanted.connect(self.show_help)
        start.add_entry("New network", "Start on an empty canvas", "new", self.document.new)
        start.add_entry("Open…", "bnedit, GeNIe, Netica, Hugin, BIF…", "open", self.choose_and_open)

    @property
    def is_at_start(self) -> bool:
        return self._stack.currentWidget() is self.start

    def show_start(self, keep_document: bool = True) -> None:
        self.has_document &= keep_document
        self.start.back.setVisible(self.has_document)
        self._show(self.start)
        self.start.setFocus()

    def show_workspace(self) -> None:
        self._show(self.workspace)
        self.workspace.views.focus_page()

    def _show(self, widget: QWidget) -> None:
        self.has_document |= widget is self.workspace
        self.toolbar.setVisible(widget is self.workspace)
        self.status.set_blank(widget is self.start)
        self._stack.setCurrentWidget(widget)
        self._place_notices()
        self._show_title()
        self.refresh_actions()

    def _place_notices(self) -> None:
        views = self.workspace.views
        if self.is_at_start:
            self.notices.place(self.start, news_at_left=True)
        else:
            # A wide view has its own controls where the panels would be.
            area = views.page(views.current) if views.current else views
            self.notices.place(area, news_at_left=views.current in self.workspace.wide_views)

    def _leave_start(self) -> None:
        if self.is_at_start:
            if self.session.pending:
                self.workspace.hold_pages()
            self.show_workspace()

    def _release_pages(self) -> None:
        if self.session.stale or not self.session.pending:
            QTimer.singleShot(0, self, self.workspace.release_pages)

    def _show_new_document(self) -> None:
        if CANVAS in self.workspace.views:
            self.workspace.views.show_page(CANVAS)
        self.show_workspace()

    def _show_title(self) -> None:
        name = self.document.name.replace("[*]", "[*][*]")
        self.setWindowTitle(f"{name}[*] – bnedit" if self.has_document else "bnedit[*]")
        self.setWindowModified(self.has_document and self.document.modified)

    def _follow_theme(self) -> None:
        self.toolbar.setIconSize(QSize(theme.scaled(18), theme.scaled(18)))
        self.commands.draw_icons()
        self._fit_toolbar()

    def _fit_toolbar(self) -> None:
        """The tools give up their names before the Ask box gives up its room."""
        style, is_wide = Qt.ToolButtonStyle, self.width() >= theme.scaled(_WIDTH_FOR_TOOL_NAMES)
        self.toolbar.setToolButtonStyle(
            style.ToolButtonTextBesideIcon if is_wide else style.ToolButtonIconOnly
        )

    def _restore_geometry(self) -> None:
        geometry = self.settings.value("geometry")
        if not (isinstance(geometry, QByteArray) and self.restoreGeometry(geometry)):
            room = self.screen().availableSize() - _ROOM_FOR_THE_FRAME
            self.resize(_FIRST_SIZE.boundedTo(room))
            if self.size() != _FIRST_SIZE:
                self.setWindowState(Qt.WindowState.WindowMaximized)

    # Events

    def event(self, event: QEvent) -> bool:
        """All that is in the window is painted from here."""
        window_first()
        if event.type() == QEvent.Type.UpdateRequest:
            # A layout reaches one parent each turn, and half of it could stay on show for a step.
            for _ in range(_NESTED_LAYOUTS):
                QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
        return super().event(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_toolbar()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if _files(event.mimeData()):
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        if paths := _files(event.mimeData()):
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()
            self.open_path(paths[0])
            if len(paths) > 1:
                self.status.flash(f"A window holds one file, so only {paths[0].name} is opened.")

    def closeEvent(self, event: QCloseEvent) -> None:
        commit_typing(self)
        document = self.document
        is_unsaved = document.modified and not self.is_lent
        if not self._may_close and (is_unsaved or document.unentered or not document.is_at_rest):
            event.ignore()
            self.request_close()
            return
        self.settings.setValue("geometry", self.saveGeometry())
        cancel_jobs(self, *Lifetime)
        self.closed.emit()

    def request_close(self, then: Callable[[], object] = lambda: None) -> None:
        def close() -> None:
            self.close_without_asking()
            then()

        self.document.confirm_leaving(close, is_kept=self.is_lent)

    def close_without_asking(self) -> None:
        self._may_close = True
        self.close()


def _files(data: QMimeData) -> list[Path]:
    return [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()]
