"""The open network, and all that the canvas and the panels share about it."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import TYPE_CHECKING, TypeAlias

from PySide6.QtCore import QObject, QTimer, Signal

from bnedit import model
from bnedit.caching import cached_property
from bnedit.model import BneditError, Progress, UnsupportedKind
from bnedit.model.progress import reporting_to
from bnedit.ui.history import History, UndoStep
from bnedit.ui.notice import Notice, Offer, side_effects
from bnedit.ui.overlay import Overlay, merged
from bnedit.ui.priority import window_first
from bnedit.ui.results import Result, results
from bnedit.ui.runner import Runner
from bnedit.ui.turns import Turns

if TYPE_CHECKING:
    from bnedit.inference import Engine
    from bnedit.model import Changes, Findings, Network, Node
    from bnedit.solving import Solver

Edit: TypeAlias = Callable[["Network"], "Network"]

STALE_AFTER_MS = 150


@dataclass(eq=False)
class _SlowEdit:
    label: str
    edit: Edit
    then: Callable[[], object] | None


@cache
def empty_network() -> Network:
    return model.Network()


class Session(QObject):
    network_changed = Signal(object)
    """Carries the `Changes` of an edit, an undo or a load."""
    loaded = Signal()
    selection_changed = Signal()
    step_changed = Signal()
    """`step` or `filtered` has changed."""
    result_changed = Signal()
    shown_changed = Signal()
    stale_changed = Signal(bool)
    overlay_changed = Signal()
    notified = Signal(object)
    notice_withdrawn = Signal(object)
    reveal_node = Signal(str)
    reveal_cell = Signal(str, int, int)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.selection: tuple[str, ...] = ()
        self.step, self.filtered = 0, False
        """Over time: the step that is shown and observed, and whether later findings are unused."""
        self.pending = False
        self.stale = False
        self.overlay = Overlay()
        self.inference = Runner(self)
        self.editing = Runner(self)
        self._previewing = Runner(self)
        self._freeing = Turns(self)
        self._previewed: Findings | None = None
        self._solver: Solver | None = None
        self._overlays: dict[str, Overlay] = {}
        self._slow_edits: deque[_SlowEdit] = deque()
        self._just_made: UndoStep | None = None
        self._turn_ends = QTimer(self, singleShot=True, interval=0)
        self._turn_ends.timeout.connect(self._close_step)
        self._stale_timer = QTimer(self, singleShot=True, interval=STALE_AFTER_MS)
        self._stale_timer.timeout.connect(self._turn_stale)

    # The empty network is made on first use, so that the window is painted before numpy is loaded.

    @cached_property
    def network(self) -> Network:
        return empty_network()

    @cached_property
    def history(self) -> History:
        return History(empty_network())

    @cached_property
    def result(self) -> Result:
        return Result(empty_network())

    @cached_property
    def shown(self) -> Result:
        """`result`, or a preview in its place."""
        return Result(empty_network())

    # Editing

    def load(self, network: Network) -> None:
        """Start afresh on another network, with nothing to undo."""
        from bnedit.model.changes import Replacement

        window_first()
        self.cancel_edits()
        self.select(())
        if self._overlays:
            self._overlays.clear()
            self._merge_overlays()
        for last in (self.history, self._solver):
            self._free_later(last, len(self.network))
        self.history, self._just_made, self._solver = History(network), None, None
        self.result = self.shown = Result(network)
        self.step, self.filtered = 0, False
        self._announce(Replacement(self.network, network), is_new=True)
        self.result_changed.emit()
        self.shown_changed.emit()
        self.loaded.emit()

    def apply(self, label: str, edit: Edit, merge_key: Hashable = None) -> bool:
        """Make one undoable edit. If it is refused, say why and return False."""
        from bnedit.layout import make_room

        window_first()
        try:
            network = make_room(self.network, edit(self.network))
        except BneditError as error:
            self.refuse(error)
            return False
        if network is not self.network:
            changes = model.Changes(self.network, network)
            self._announce_step(self.history.push(label, changes, merge_key), changes)
        return True

    def apply_in_background(
        self, label: str, edit: Edit, then: Callable[[], object] | None = None
    ) -> None:
        """`apply` on a worker. The edit is made again only if its result cannot be carried over."""
        self._slow_edits.append(_SlowEdit(label, edit, then))
        if len(self._slow_edits) == 1:
            self._start_slow_edit()

    def _start_slow_edit(self) -> None:
        from bnedit.model.rebasing import rebased

        if not self._slow_edits:
            self.editing.cancel()
            return
        slow, start = self._slow_edits[0], self.network

        def attempt(progress: Progress) -> Network | Exception:
            try:
                with reporting_to(progress):
                    return slow.edit(start)
            except Exception as error:
                return error

        def finish(outcome: Network | Exception) -> None:
            if not isinstance(outcome, Exception):
                merged = rebased(model.Changes(start, outcome), self.network)
                if merged.retracted or merged.has_conflicts:
                    self._start_slow_edit()
                    return
            # The queue is set aside, or landing this edit would start the next one twice.
            waiting, self._slow_edits = list(self._slow_edits)[1:], deque()
            applied = not isinstance(outcome, Exception) and self.apply(
                slow.label, lambda _: self.network if outcome is start else merged.network
            )
            self._slow_edits.extendleft(reversed(waiting))
            self._start_slow_edit()
            if isinstance(outcome, BneditError):
                self.refuse(outcome)
            elif isinstance(outcome, Exception):
                raise outcome
            elif applied and slow.then is not None:
                slow.then()

        self.editing.submit(attempt, finish)

    def cancel_edits(self) -> None:
        self._slow_edits.clear()
        self.editing.cancel()

    def amend(self, edit: Edit) -> None:
        """An edit that is no step of its own: it cannot be undone and needs no saving."""
        self.history.amend(edit)
        self._announce(model.Changes(self.network, self.history.network))

    @property
    def undo_label(self) -> str | None:
        return self._slow_edits[-1].label if self._slow_edits else self.history.undo_label

    def undo(self) -> None:
        """Take back the last edit, or give up the last of those still being worked out."""
        if self._slow_edits:
            self._slow_edits.pop()
            if not self._slow_edits:
                self.editing.cancel()
        elif self.history.done:
            self._close_step()
            for notice in self.history.undo().notices:
                self.notice_withdrawn.emit(notice)
            self._announce(model.Changes(self.network, self.history.network))

    def redo(self) -> None:
        """Findings entered since the edit was undone stay, unless it leaves them no place."""
        if self.history.redo_label is not None:
            step, retracted = self.history.redo()
            lost = (self.network[name].label for name in retracted)
            told = [f"The finding on {label} no longer fits, and is retracted." for label in lost]
            self._announce_step(step, step.changes, told)

    def _announce_step(self, step: UndoStep, changes: Changes, told: Sequence[str] = ()) -> None:
        self._just_made = step
        self._turn_ends.start()
        self._announce(changes)
        if sentences := [*changes.notices, *told]:
            self._post(side_effects(step.label, sentences, partial(self._undo_if_last, step)))

    def _close_step(self) -> None:
        self._just_made = None

    def _undo_if_last(self, step: UndoStep) -> None:
        """The Undo of a notice goes back over evidence entered since, but over no other edit."""
        done = self.history.done
        # A step that was merged into a later one has passed its list of notices on.
        at = next((at for at, other in enumerate(done) if other.notices is step.notices), None)
        if at is None or self._slow_edits or not all(later.is_looking for later in done[at + 1 :]):
            self.notify("Other edits have been made since. Edit › Undo goes back through them.")
            return
        while len(done) > at:
            self.undo()

    def _announce(self, changes: Changes, is_new: bool = False) -> None:
        window_first()
        if changes.new is changes.old and not is_new:
            return
        self.network = changes.new
        self.step = self._nearest_step(self.step)
        selection, self.selection = self.selection, changes.follow(self.selection)
        if self._slow_edits and changes.affects_priors:
            self._start_slow_edit()
        is_answered = not (is_new or changes.affects_answers or self.pending)
        if is_new or changes.affects_answers:
            self._infer()
        self.network_changed.emit(changes)
        if is_answered and changes.new.nodes is not changes.old.nodes:
            self._take_result(self.result)
        if selection != self.selection:
            self.selection_changed.emit()

    # Selection, overlays and notices

    def select(self, names: Iterable[str]) -> None:
        window_first()
        drawn = (self.network.drawn_name(name) for name in names)
        selection = tuple(name for name in dict.fromkeys(drawn) if name in self.network)
        if selection != self.selection:
            self.selection = selection
            self.selection_changed.emit()

    def go_to(self, name: str) -> None:
        """Select a node and bring it into view."""
        if name in self.network:
            self.select([name])
            self.reveal_node.emit(self.selection[0])

    @property
    def selected_node(self) -> Node | None:
        return self.network[self.selection[0]] if len(self.selection) == 1 else None

    def set_overlay(self, owner: str, overlay: Overlay | None) -> None:
        if self._overlays.get(owner) != overlay:
            self._overlays.pop(owner, None)
            if overlay is not None:
                self._overlays[owner] = overlay
            self._merge_overlays()

    def _merge_overlays(self) -> None:
        self.overlay = merged(self._overlays.values())
        self.overlay_changed.emit()

    def notify(
        self,
        text: str,
        kind: str = "info",
        details: Sequence[str] = (),
        actions: Sequence[Offer] = (),
    ) -> None:
        """News given right after an edit, before the next event, goes when that is undone."""
        self._post(Notice(text, kind, tuple(details), tuple(actions)))

    def _post(self, notice: Notice) -> None:
        if self._just_made is not None and notice.kind != "error":
            self._just_made.notices.append(notice)
        self.notified.emit(notice)

    def refuse(self, error: BneditError) -> None:
        self.notify(error.cause if isinstance(error, UnsupportedKind) else str(error), "error")

    # Time

    def look_at(self, step: int) -> None:
        if (step := self._nearest_step(step)) != self.step:
            was_plain, self.step = self.shown is self.result, step
            self.result = self.result.at(step)
            self.step_changed.emit()
            self._show(self.result if was_plain else self.shown)
            self.result_changed.emit()

    def _nearest_step(self, step: int) -> int:
        if self.network.time is None:
            return 0
        from bnedit.model.time.structure import horizon

        return max(0, min(step, horizon(self.network, self.network.findings) - 1))

    def set_filtered(self, filtered: bool) -> None:
        if filtered != self.filtered:
            self.filtered = filtered
            self._infer()
            self.step_changed.emit()

    @property
    def findings(self) -> Findings:
        """Those that the cards show, which over time are those of `step`."""
        from bnedit.model.time.evidence import findings_at

        return findings_at(self.network.findings, self.step)

    def now(self, name: str) -> str:
        """The key under which a finding on the node is entered, such as "Rain@3"."""
        from bnedit.model.time.steps import at_step

        return at_step(name, self.step if self.network.varies(name) else None)

    # Inference

    @property
    def solver(self) -> Solver:
        from bnedit.solving import solver_for

        last, self._solver = self._solver, solver_for(self.network, self._solver)
        if last is not None and last is not self._solver:
            self._free_later(last, len(last.network))
        return self._solver

    def _free_later(self, last: object, size: int) -> None:
        """Freeing a large network or its circuits takes as long as an edit."""
        self._freeing.add(lambda: last, size)

    @property
    def engine(self) -> Engine:
        """Raises `UnsupportedKind` unless all nodes are chance nodes; a `Live` part shows that."""
        return self.solver.engine

    def _infer(self) -> None:
        work = self._results(self.network.findings, is_preview=False)
        # A preview is dropped but stays on show until the real result takes its place.
        self._previewed = None
        self._previewing.cancel()
        if not self.pending:
            self.pending = True
            self._stale_timer.start()
        self.inference.stream(work, self._take_result)

    def _results(
        self, findings: Findings, *, is_preview: bool
    ) -> Callable[[Progress], Iterable[Result]]:
        asked = Result(
            self.network, findings, is_preview=is_preview, step=self.step, filtered=self.filtered
        )
        return partial(results, self.solver, asked, self.result)

    def stop_inference(self) -> None:
        """Keep a sampled result as it stands; with no result yet, show no numbers."""
        self.inference.cancel()
        if self.pending:
            problem = "Inference was cancelled, so there are no probabilities."
            self._take_result(Result(self.network, self.network.findings, problem=problem))

    def restart_inference(self) -> None:
        self._infer()

    def _take_result(self, result: Result) -> None:
        if result.network.nodes is not self.network.nodes:
            result = replace(result, network=self.network)  # Only their wording can differ.
        result = result.at(self.step)
        self.result, self.pending = result, False
        self._stale_timer.stop()
        if self._previewed is None:
            self._show(result)
        self._set_stale(False)
        self.result_changed.emit()

    def preview(self, findings: Findings | None) -> None:
        """Let the bars show these findings in place of the network's own, without an edit."""
        if findings == self._previewed:
            return
        self._previewed = findings
        if findings is None:
            self._previewing.cancel()
            self._show(self.result)
            return
        self._previewing.stream(self._results(findings, is_preview=True), self._show)

    def _show(self, result: Result) -> None:
        if (result := result.at(self.step)) is not self.shown:
            self.shown = result
            self.shown_changed.emit()

    def _turn_stale(self) -> None:
        self._set_stale(True)

    def _set_stale(self, stale: bool) -> None:
        if stale != self.stale:
            self.stale = stale
            self.stale_changed.emit(stale)
