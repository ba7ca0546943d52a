"""Actions declared as data. Menus, the toolbar, the palette and the shortcut list all read them."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QApplication, QMainWindow, QMenu, QToolBar, QWidget

from bnedit.ui import theme
from bnedit.ui.menu_layout import MENU_BAR, MENUS, TOOLBAR, Sections
from bnedit.ui.priority import window_first
from bnedit.ui.widgets import no_mnemonic, tooltip

if TYPE_CHECKING:
    from bnedit.ui.session import Session

_TITLES = [title.replace("&", "") for title in MENU_BAR]
# Qt reads Ctrl as Command and Meta as Control. On a Mac, Option with a digit types signs such as
# | and #, Command-M minimises and F11 shows the desktop.
_ON_A_MAC = {
    **{f"Alt+{digit}": f"Ctrl+Alt+{digit}" for digit in range(10)},
    "Ctrl+M": "Meta+M",
    "Ctrl+Shift+M": "Meta+Shift+M",
    "F11": "Ctrl+Meta+F",
}


@dataclass(frozen=True)
class Action:
    """Something the user can do.

    `menu` is a path such as "File/Export". `group` and `toolbar` name its groups in
    `menu_layout`. With a `scope`, shortcuts work only while it has the focus. A command that few
    models have a use for is `shown` only for those.
    """

    key: str
    text: str
    handler: Callable[[], object]
    menu: str = ""
    group: str = ""
    shortcuts: tuple[str, ...] = ()
    icon: str = ""
    tip: str = ""
    enabled: Callable[[Session], bool] | None = None
    checked: Callable[[], bool] | None = None
    toolbar: str = ""
    toolbar_text: str = ""
    scope: QWidget | None = None
    icon_only: bool = False
    shown: Callable[[Session], bool] | None = None

    @property
    def sequences(self) -> list[QKeySequence]:
        changed = _ON_A_MAC if sys.platform == "darwin" else {}
        return [QKeySequence(changed.get(shortcut, shortcut)) for shortcut in self.shortcuts]

    @property
    def keys(self) -> list[str]:
        """The shortcuts as this platform writes them."""
        native = QKeySequence.SequenceFormat.NativeText
        return [sequence.toString(native) for sequence in self.sequences]


def has_nodes(session: Session) -> bool:
    return len(session.network) > 0


def has_selection(session: Session) -> bool:
    return bool(session.selection)


def has_one_selected(session: Session) -> bool:
    return len(session.selection) == 1


def has_findings(session: Session) -> bool:
    return bool(session.network.findings)


class Registry(QObject):
    """A window's actions, kept in step with its session and laid out in its menus and toolbar."""

    def __init__(self, window: QMainWindow, toolbar: QToolBar, session: Session) -> None:
        super().__init__(window)
        self._window, self._toolbar, self._session = window, toolbar, session
        self._entries: dict[str, tuple[Action, QAction]] = {}
        self._menus = dict(zip(_TITLES, map(window.menuBar().addMenu, MENU_BAR), strict=True))
        self._toolbar_end = toolbar.addWidget(_spring())
        for signal in (session.network_changed, session.selection_changed, session.result_changed):
            signal.connect(self.refresh)
        for menu in self._menus.values():
            menu.aboutToShow.connect(self.refresh)

    def __iter__(self) -> Iterator[tuple[Action, QAction]]:
        """In the order of the menus."""
        return iter(self._entries.values())

    def __getitem__(self, key: str) -> QAction:
        return self._entries[key][1]

    def add(self, actions: Iterable[Action]) -> None:
        added = list(actions)
        for action in added:
            if action.key in self._entries:
                raise ValueError(f"Two actions have the key {action.key!r}.")
            _place(action)  # Refuses a group that the layout lacks.
            self._entries[action.key] = action, self._built(action)
        self._entries = dict(sorted(self._entries.items(), key=lambda item: _place(item[1][0])))
        for title in {action.menu.partition("/")[0] for action in added} - {""}:
            self._fill_menu(title)
        if any(action.toolbar for action in added):
            self._fill_toolbar()
        self.draw_icons()
        self.refresh()

    def draw_icons(self) -> None:
        size = self._toolbar.iconSize().width()
        for action, built in self._entries.values():
            if action.icon:
                built.setIcon(theme.button_icon(action.icon, size))

    def menu(self, path: str) -> QMenu:
        if path not in self._menus:
            self._menus[path] = QMenu(no_mnemonic(path.rpartition("/")[2]), self._window)
        return self._menus[path]

    def rename(self, key: str, text: str) -> None:
        action, built = self._entries[key]
        _name(built, action, text)

    def refresh(self) -> None:
        for action, built in self._entries.values():
            if action.shown is not None:
                built.setVisible(action.shown(self._session))
            if action.enabled is not None:
                built.setEnabled(action.enabled(self._session))
            if action.checked is not None:
                built.setChecked(action.checked())

    def _built(self, action: Action) -> QAction:
        built = QAction(self)
        _name(built, action, action.text)
        built.setIconText(action.toolbar_text or action.text.removesuffix("…"))
        built.setShortcuts(action.sequences)
        built.setCheckable(action.checked is not None)
        built.setIconVisibleInMenu(False)
        built.setShortcutVisibleInContextMenu(True)
        if action.icon_only:
            built.setPriority(QAction.Priority.LowPriority)
        if action.scope is not None:
            built.setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
            built.installEventFilter(self)
        (action.scope or self._window).addAction(built)
        built.setData(action.key)
        built.triggered.connect(self._run)
        return built

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """A scope keeps the focus while a menu is open, but its keys must then do nothing."""
        return event.type() == QEvent.Type.Shortcut and QApplication.activePopupWidget() is not None

    def _run(self) -> None:
        window_first()
        built = self.sender()
        assert isinstance(built, QAction)
        self._entries[built.data()][0].handler()
        self.refresh()

    def _fill_menu(self, path: str) -> None:
        menu = self.menu(path)
        groups: dict[str, list[QAction]] = {}
        for action, built in self:
            if action.menu == path:
                groups.setdefault(action.group, []).append(built)
            elif action.menu.startswith(f"{path}/"):
                inner = action.menu.removeprefix(f"{path}/").partition("/")[0]
                if inner not in groups:
                    groups[inner] = [self.menu(f"{path}/{inner}").menuAction()]
                    self._fill_menu(f"{path}/{inner}")
        for old in menu.actions():
            menu.removeAction(old)
        menu.addActions(_separated(MENUS[path], groups, menu))

    def _fill_toolbar(self) -> None:
        shown = self._toolbar.actions()
        for old in shown[: shown.index(self._toolbar_end)]:
            self._toolbar.removeAction(old)
        groups = {
            group: [built for action, built in self if action.toolbar == group]
            for group in chain(*TOOLBAR)
        }
        self._toolbar.insertActions(self._toolbar_end, _separated(TOOLBAR, groups, self._toolbar))


def _place(action: Action) -> tuple[int, ...]:
    """Sorts actions as the menus list them, and last those that are in no menu."""
    if action.toolbar and action.toolbar not in chain(*TOOLBAR):
        raise ValueError(f"The toolbar has no group {action.toolbar!r}.")
    if not action.menu:
        return (len(_TITLES),)
    path, *inner = action.menu.split("/")
    place = [_TITLES.index(path)]
    for name in (*inner, action.group):
        if name not in (listed := list(chain(*MENUS.get(path, [])))):
            raise ValueError(f"The menu {path} has no group or submenu {name!r}.")
        place.append(listed.index(name))
        path += f"/{name}"
    return tuple(place)


def _name(built: QAction, action: Action, text: str) -> None:
    built.setText(no_mnemonic(text))
    built.setToolTip(tooltip("  ".join([action.tip or text.removesuffix("…"), *action.keys[:1]])))


def _separated(
    sections: Sections, groups: dict[str, list[QAction]], parent: QWidget
) -> list[QAction]:
    ordered: list[QAction] = []
    for section in sections:
        actions = [built for name in section for built in groups.get(name, [])]
        if ordered and actions:
            ordered.append(QAction(parent))
            ordered[-1].setSeparator(True)
        ordered += actions
    return ordered


def _spring() -> QWidget:
    spring = QWidget()
    policy = spring.sizePolicy()
    policy.setHorizontalPolicy(policy.Policy.Expanding)
    spring.setSizePolicy(policy)
    return spring
