"""The file behind a window: what it holds, opening it and leaving it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QWidget

from bnedit import model
from bnedit.caching import cached_property
from bnedit.text.wording import counted
from bnedit.ui import dialogs
from bnedit.ui.notice import Notice
from bnedit.ui.runner import Lifetime, Runner, cancel_jobs, runners_of
from bnedit.ui.session import empty_network

if TYPE_CHECKING:
    from bnedit.formats import Format, Opened
    from bnedit.model import BneditError, Network, Progress
    from bnedit.ui.notices import Notices
    from bnedit.ui.recent import RecentFiles
    from bnedit.ui.session import Session

UNTITLED = "Untitled"
SUFFIX = ".bnedit"

Stamp = tuple[int, int, int] | None


def stamp_of(path: Path) -> Stamp:
    """Something that changes whenever the file does; None if there is no file."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino


@dataclass(frozen=True)
class ReadFile:
    path: Path
    stamp: Stamp
    opened: Opened
    network: Network


def read_placed(
    path: Path, aspect: float, progress: Progress, earlier: Network | None = None
) -> ReadFile:
    """The file's network with every node placed: where it was `earlier`, if the file says not."""
    from bnedit import formats, layout

    stamp = stamp_of(path)
    opened = formats.read(path)
    net = opened.network
    if earlier is not None:
        positions = {**earlier.diagram.positions, **net.diagram.positions}
        # The window passes over nodes that keep their identity, so it need not compare them.
        same = {name: node for name, node in earlier.nodes.items() if node == net.nodes.get(name)}
        nodes = {**net.nodes, **same}
        net = net.replace(nodes=nodes, diagram=net.diagram.replace(positions=positions))
    net = layout.make_room_for_words(layout.place_missing(net, aspect=aspect, progress=progress))
    return ReadFile(path, stamp, opened, net)


@dataclass(frozen=True, eq=False)
class OtherVersion:
    """A model to compare the open one with. Its `name` can stand inside a sentence."""

    network: Network
    name: str
    is_newer: bool = False


class Document(QObject):
    comparison_wanted = Signal(object)
    """Carries an `OtherVersion`."""
    state_changed = Signal()
    replaced = Signal()
    settled = Signal()
    """The file is now known to be as `stamp` says."""
    save_wanted = Signal(object)
    """Carries what to do once it is saved."""

    def __init__(
        self,
        window: QWidget,
        session: Session,
        notices: Notices,
        recent: RecentFiles,
        aspect: Callable[[], float],
    ) -> None:
        """`aspect` gives the shape in which to lay out a file that has no positions."""
        super().__init__(window)
        self.window, self.session, self.notices = window, session, notices
        self._recent, self.aspect = recent, aspect
        self.path: Path | None = None
        self.name = UNTITLED
        self.stamp: Stamp = None
        self.format: Format | None = None
        self.unentered_listers: list[Callable[[], list[str]]] = []
        self.is_unbacked = False
        self.accepted_losses: tuple[str, ...] = ()
        self.reading, self.leaving = Runner(self), Runner(self)
        self.writing = Runner(self, Lifetime.AWAITED)
        self.session.network_changed.connect(self.state_changed)

    @cached_property
    def saved(self) -> Network | None:
        """What the file holds; None if nothing does."""
        return empty_network()

    @property
    def edited(self) -> bool:
        saved, net = self.saved, self.session.network
        return saved is None or bool(model.Changes(saved, net).parts - {"findings"})

    @property
    def keeps_findings(self) -> bool:
        """Findings count only in a file of our own: elsewhere they are just being tried out."""
        return self.path is not None and self.path.name.lower().endswith((SUFFIX, f"{SUFFIX}.gz"))

    @property
    def modified(self) -> bool:
        """Whether the window holds work that no file does."""
        return (
            self.edited
            or self.is_unbacked
            or (
                self.keeps_findings
                and self.saved is not None
                and self.saved.findings != self.session.network.findings
            )
        )

    # Starting on another network

    def confirm_leaving(self, then: Callable[[], object], is_kept: bool = False) -> None:
        """Call `then` once unsaved work has been saved or given up, unless it `is_kept` anyway."""
        commit_typing(self.window)
        ask = self._ask_about_unentered if is_kept else self._ask_before_leaving
        self.leaving.when(lambda: self.is_at_rest, partial(ask, then))

    def _ask_before_leaving(self, then: Callable[[], object]) -> None:
        if not self.modified:
            self._ask_about_unentered(then)
            return
        lines = ["If you don't, they will be lost."]
        if self.accepted_losses:
            lines += [f"{self.name} could not keep everything:", *bulleted(self.accepted_losses)]
        dialogs.ask(
            self.window,
            f"Save the {'changes to' if self.edited else 'change of findings in'} {self.name}?",
            lines,
            [("Save", partial(self.save_wanted.emit, then)), ("Don't save", then)],
        )

    @property
    def unentered(self) -> list[str]:
        """What has been typed and is not yet part of the network, so that no save holds it."""
        return [line for lister in self.unentered_listers for line in lister()]

    def _ask_about_unentered(self, then: Callable[[], object]) -> None:
        if lines := self.unentered:
            choices = [("Go back", lambda: None), ("Discard", then)]
            question = "Discard what you typed but did not enter?"
            dialogs.ask(self.window, question, bulleted(tuple(lines)), choices, may_cancel=False)
        else:
            then()

    def new(self) -> None:
        self.confirm_leaving(lambda: self.begin(empty_network(), UNTITLED))

    def adopt(self, network: Network, name: str = UNTITLED) -> None:
        """Start on a network that has no file yet."""
        self.confirm_leaving(lambda: self.begin(network, name, unsaved=True))

    def open(self, path: Path, as_copy: bool = False) -> None:
        """Read in the background. The open work is left alone unless that succeeds."""

        def take(reading: ReadFile) -> None:
            self.confirm_leaving(partial(self._begin_reading, reading, as_copy))

        self.reading.submit(
            partial(read_placed, path.absolute(), self.aspect()), take, self._report
        )

    def _begin_reading(self, reading: ReadFile, as_copy: bool) -> None:
        if as_copy:
            self.begin(reading.network, reading.path.stem)
        else:
            self.begin(reading.network, reading.path.name, reading.path, reading.stamp)
            self.format = reading.opened.format
        self.list_notices(f"Opened {self.name}", reading)

    def begin(
        self,
        network: Network,
        name: str,
        path: Path | None = None,
        stamp: Stamp = None,
        unsaved: bool = False,
    ) -> None:
        """Replace the open work without asking, and end every job that belongs to it."""
        cancel_jobs(self.window, Lifetime.DOCUMENT, Lifetime.AWAITED)
        self.notices.clear()
        self.format, self.accepted_losses = None, ()
        self.settle(name, path, stamp, None if unsaved else network)
        self.session.load(network)
        self.replaced.emit()

    def settle(self, name: str, path: Path | None, stamp: Stamp, saved: Network | None) -> None:
        self.name, self.path, self.saved = name, path, saved
        self.stamp, self.is_unbacked = stamp, False
        self.settled.emit()
        if path is not None:
            self._recent.add(path)

    def list_notices(self, done: str, reading: ReadFile) -> None:
        if notices := reading.opened.notices:
            text = f"{done}, with {counted(len(notices), 'thing')} repaired or not carried over."
            self.session.notify(text, "warning", notices)

    def _report(self, error: BneditError) -> None:
        self.notices.add(Notice(str(error), "error", lasting=True))

    @property
    def is_at_rest(self) -> bool:
        """Whether no edit, file or copy is on its way, and no question is open."""
        window = self.window
        return not (
            self.session.editing.busy
            or runners_of(window, Lifetime.AWAITED)
            or dialogs.is_asking(window)
        )

    @property
    def stem(self) -> str:
        """The name without a file's suffixes."""
        return self.name if self.path is None else stem_of(self.path)


def commit_typing(window: QWidget) -> None:
    """Make a field that is being typed in hand over its text, as leaving it would."""
    focus = window.focusWidget()
    if focus is not None and focus.testAttribute(Qt.WidgetAttribute.WA_InputMethodEnabled):
        focus.clearFocus()
        if focus.isVisible():
            focus.setFocus()


def bulleted(losses: tuple[str, ...]) -> list[str]:
    return [f"•  {loss}" for loss in losses]


def stem_of(path: Path) -> str:
    return Path(path.stem).stem if path.suffix.lower() == ".gz" else path.stem
