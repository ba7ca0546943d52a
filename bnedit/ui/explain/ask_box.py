"""The question box in the toolbar."""

from __future__ import annotations

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QSizePolicy

from bnedit.model import Changes
from bnedit.ui import theme
from bnedit.ui.explain.inquiry import Inquiry
from bnedit.ui.widgets import tooltip
from bnedit.ui.widgets.question_edit import QuestionEdit

_EXAMPLES = "P(A | B, not C)\nP(A or B)\nP(A = high | do(B))\nE(X | Y > 2)\nA indep B | C"


class AskBox(QuestionEdit):
    def __init__(self, inquiry: Inquiry) -> None:
        super().__init__(inquiry.session, "Ask: P(A | B)")
        self.setClearButtonEnabled(True)
        self.setAccessibleName("Ask a question")
        keys = QKeySequence("Ctrl+K").toString(QKeySequence.SequenceFormat.NativeText)
        self.setToolTip(tooltip(f"Ask a question ({keys})\n{_EXAMPLES}"))
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self._inquiry, self._shown = inquiry, ""
        self.textEdited.connect(self._withdraw_if_empty)
        self.returnPressed.connect(self._ask)
        inquiry.changed.connect(self._follow)
        inquiry.mistake_found.connect(self._point_at)
        inquiry.session.loaded.connect(self.clear)
        inquiry.session.network_changed.connect(self._suggest)

    def _suggest(self, changes: Changes) -> None:
        """Show the form of a question with the network's own names."""
        if changes.affects_priors:
            from bnedit.model.decisions.structure import is_influence_diagram
            from bnedit.model.language import quote_name

            net = changes.new
            effects = (node for node in [*net.nodes.values()][::-1] if not node.is_utility)
            arrows = ((parent, node.name) for node in effects for parent in node.parents[::-1])
            arrows = (arrow for arrow in arrows if net.hidden.keys().isdisjoint(arrow))
            cause, effect = next(arrows, ("A", "B"))
            letter = "E" if cause in net and net[cause].is_quantity else "P"
            test = " > 1" if effect in net and net[effect].is_quantity else ""
            example = f"{letter}({quote_name(cause)} | {quote_name(effect)}{test})"
            for node in net.drawn.values() if is_influence_diagram(net) else ():
                if node.is_decision:
                    example = f"EU({quote_name(node.name)} = {quote_name(node.states[0])})"
                    break
            self.setPlaceholderText(f"Ask: {example}")

    def sizeHint(self) -> QSize:
        return QSize(theme.scaled(320), super().sizeHint().height())

    def start_typing(self) -> None:
        self.setFocus(Qt.FocusReason.ShortcutFocusReason)
        self.selectAll()

    def _ask(self) -> None:
        self._inquiry.ask(self.text() if self.text().strip() else "")
        self.setFocus()

    def _follow(self) -> None:
        if self._inquiry.question != self._shown:
            self._shown = self._inquiry.question
            if self.text() != self._shown:
                self.setText(self._shown)

    def _point_at(self, start: int, end: int) -> None:
        if self.hasFocus() and self.text() == self._inquiry.question:
            self.select_span(start, end)

    def _withdraw_if_empty(self, text: str) -> None:
        if not text:
            self._inquiry.ask("")

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self._inquiry.window.workspace.views.focus_page()
        else:
            super().keyPressEvent(event)
