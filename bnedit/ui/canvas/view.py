"""The canvas: a view of the network, with the mouse, the keys and what they paint over it."""

from __future__ import annotations

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QPainter

from bnedit.ui.canvas import decorations
from bnedit.ui.canvas.arranging import Arranger
from bnedit.ui.canvas.gestures.moving import Move
from bnedit.ui.canvas.keyboard import Keyboard
from bnedit.ui.canvas.marks import Marks
from bnedit.ui.canvas.network_view import NetworkView
from bnedit.ui.canvas.overview import Overview
from bnedit.ui.canvas.pointer import Pointer
from bnedit.ui.canvas.what_if import WhatIf
from bnedit.ui.priority import window_first
from bnedit.ui.session import Session

_KEY_EVENTS = {
    QEvent.Type.KeyPress, QEvent.Type.KeyRelease, QEvent.Type.ShortcutOverride,
    QEvent.Type.FocusOut,
}  # fmt: skip
_POINTER_EVENTS = {
    QEvent.Type.MouseButtonPress, QEvent.Type.MouseButtonRelease, QEvent.Type.MouseButtonDblClick,
    QEvent.Type.MouseMove, QEvent.Type.ContextMenu, QEvent.Type.ToolTip, QEvent.Type.Leave,
    QEvent.Type.WindowDeactivate,
}  # fmt: skip


class Canvas(NetworkView):
    arrow_menu_opening = Signal(object, object)
    """Gives the menu and the (parent, child) pair, for other features to add entries."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName("Network")
        self.setMinimumSize(240, 160)
        self.marks = Marks(self)
        self.what_if = WhatIf(self)
        self.pointer = Pointer(self, self.what_if)
        self.keyboard = Keyboard(self, self.pointer, self.what_if)
        self.arranger = Arranger(self)
        self.overview = Overview(self)
        self.start_afresh()
        self.feed.start()

    def event(self, event: QEvent) -> bool:
        # Not event filters: those still run while the canvas is being destroyed, and crash.
        window_first()
        kind = event.type()
        is_hover = kind == QEvent.Type.MouseMove and self.pointer.gesture is None
        if is_hover and self.catching_up.is_waiting:
            return True  # Hovering is no reason to take the remaining steps at once.
        return (
            (kind in _POINTER_EVENTS and self.pointer.handle(event))
            or (kind in _KEY_EVENTS and self.keyboard.handle(event))
            or super().event(event)
        )

    def decorate(self, painter: QPainter) -> None:
        editing = self.editor is not None and self.editor.is_open
        if not (self.session.network or self.scene.drawing.items or self.scene.boxes or editing):
            decorations.paint_empty_hint(painter, self)
        pointed, spotlight = self.pointer.hover.name, self.pointer.spotlight
        if opened := self.scene.geometry.placement.opened:
            decorations.paint_parents(painter, self, opened)
        if pointed and not (self.pointer.gesture or spotlight or pointed == opened):
            decorations.paint_lit_arrows(painter, self, pointed)
        decorations.paint_selection(painter, self)
        if not isinstance(self.pointer.gesture, Move):
            self.marks.paint_tags(painter)
        if spotlight is not None:
            decorations.paint_spotlight(painter, self, spotlight, pointed)
            if self.scene.geometry.named[
                [self.scene.geometry.index[n] for n in spotlight.names]
            ].all():
                self.marks.paint_tags(painter, set(spotlight.names))
        self.marks.paint_key(painter)
        if self.editor is not None and editing:
            self.editor.paint(painter)
        elif self.pointer.gesture is None:
            self.what_if.paint(painter)
        self.pointer.paint(painter)
