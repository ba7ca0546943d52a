"""Turns the mouse's events into gestures, and shows what lies under it."""

from __future__ import annotations

from PySide6.QtCore import QEvent, QObject, QPoint, QPointF, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QContextMenuEvent, QHelpEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QApplication, QToolTip

from bnedit.model.diagram import BoxRef
from bnedit.ui.canvas import decorations, descriptions
from bnedit.ui.canvas.gestures.base import Gesture, Keys
from bnedit.ui.canvas.gestures.measuring import Ruler
from bnedit.ui.canvas.gestures.pressing import PLACING, Tool, double_click, gesture_for
from bnedit.ui.canvas.gestures.viewing import Pan
from bnedit.ui.canvas.network_view import NetworkView
from bnedit.ui.canvas.picking import Hit, Part
from bnedit.ui.canvas.what_if import WhatIf
from bnedit.ui.painting.cards import Detail
from bnedit.ui.painting.geometry import Geometry
from bnedit.ui.widgets import tooltip

Button, Cursor = Qt.MouseButton, Qt.CursorShape

_CURSORS = {
    Part.STATE: Cursor.PointingHandCursor,
    Part.NUMBER: Cursor.PointingHandCursor,
    Part.OTHERS: Cursor.PointingHandCursor,
    Part.BAR_END: Cursor.SizeHorCursor,
    Part.STRIP: Cursor.SizeHorCursor,
    Part.CURVE: Cursor.PointingHandCursor,
    Part.MEAN: Cursor.IBeamCursor,
    Part.HANDLE: Cursor.CrossCursor,
    Part.CHEVRON: Cursor.PointingHandCursor,
    Part.CORNER: Cursor.SizeFDiagCursor,
}
_SCROLL_MS = 16
_SPOTLIGHT_AFTER_MS = 220
_FASTEST_SCROLL = 30.0


class Pointer(QObject):
    pressed = Signal()
    menu_requested = Signal(object, QPoint)

    def __init__(self, canvas: NetworkView, what_if: WhatIf) -> None:
        super().__init__(canvas)
        self._canvas, self._what_if = canvas, what_if
        self.tool = Tool.SELECT
        self.gesture: Gesture | None = None
        self.hover = Hit()
        self.pans = False
        self._button, self._keys = Button.NoButton, Keys.NoModifier
        self._scrolling = QTimer(self, interval=_SCROLL_MS)
        self._scrolling.timeout.connect(self._scroll)
        self.spotlight: Geometry | None = None
        self._resting = QTimer(self, singleShot=True, interval=_SPOTLIGHT_AFTER_MS)
        self._resting.timeout.connect(self._light_neighbours)
        canvas.setMouseTracking(True)
        canvas.view_changed.connect(self.look_again)
        canvas.scene_changing.connect(self.cancel)
        canvas.scene_changed.connect(self.look_again)
        canvas.catching_up.ended.connect(self.look_again)
        for signal in (canvas.view_changed, canvas.scene_changed, canvas.session.shown_changed):
            signal.connect(self._dim_spotlight)

    def set_tool(self, tool: Tool) -> None:
        self.tool = tool
        self._show_cursor()
        self._canvas.update()
        self._canvas.controls_changed.emit()

    def set_panning(self, pans: bool) -> None:
        """While set, the left button pans."""
        self.pans = pans
        self._show_cursor()

    def begin(self, gesture: Gesture) -> None:
        self.gesture = gesture
        self._canvas.hold_cards(True)
        self._dim_spotlight()
        self._canvas.keeps_fitted = False
        self._what_if.rest()
        self._show_cursor()
        self._canvas.update()

    def move(self, at: QPointF, keys: Keys) -> None:
        self._canvas.pointer_at, self._keys = at, keys
        if self.gesture is None:
            before, was_lit = self.hover.name, self.spotlight is not None
            self.look_again()
            self._ask_about_hover()
            if self.hover.name and self.hover.name != before:
                self._light_neighbours() if was_lit else self._resting.start()
            return
        point = self._canvas.to_scene(at)
        if successor := self.gesture.successor(point):
            self.begin(successor)
        self.gesture.move(point, keys)
        if self.gesture.scrolls and not self._scrolling.isActive() and self._overshoot():
            self._scrolling.start()
        self._show_cursor()
        if not self.gesture.repaints_itself:
            self._canvas.update()

    def finish(self) -> None:
        if gesture := self._end():
            gesture.finish()
            self._canvas.place_cards()
            self.look_again()

    def cancel(self) -> bool:
        """Give up the gesture under way, and say whether there was one."""
        if gesture := self._end():
            gesture.cancel()
        return gesture is not None

    def _end(self) -> Gesture | None:
        gesture, self.gesture = self.gesture, None
        self._scrolling.stop()
        self._canvas.hold_cards(False)
        self._show_cursor()
        self._canvas.update()
        return gesture

    def look_again(self) -> None:
        """Find what is under the pointer, after it or the scene has moved."""
        canvas, old = self._canvas, self.hover
        if self.gesture is not None or canvas.catching_up.is_waiting:
            return
        self.hover = (
            Hit() if canvas.pointer_at is None else canvas.hit(canvas.to_scene(canvas.pointer_at))
        )
        if self.hover != old or self.tool in PLACING or old.part is Part.CURVE:
            canvas.update()
        if self.hover == old:
            return
        if self.hover.name != old.name or self.hover.on_state:
            self._dim_spotlight()
        if old.name and old.name != self.hover.name and canvas.state_cursor is None:
            canvas.pin_rows(old.name, None)
        if self._state(old) != self._state(self.hover):
            self._what_if.point_at(None)
        self._show_cursor()

    def _light_neighbours(self) -> None:
        """From afar, a pointer that rests on a node picks out its parents and children."""
        canvas, hit = self._canvas, self.hover
        if (
            hit.name
            and not (hit.on_state or hit.part is Part.CURVE)
            and canvas.scene.geometry.detail is not Detail.FULL
        ):
            self.spotlight = canvas.scene.neighbourhood(hit.name, canvas.visible_area())
            canvas.update()

    def _dim_spotlight(self) -> None:
        self._resting.stop()
        if self.spotlight is not None:
            self.spotlight = None
            self._canvas.update()

    def _ask_about_hover(self) -> None:
        """Only a move of the pointer starts inference, not a scene that moves under it."""
        if self.hover.name:
            self._canvas.feed.mark_alternatives(self.hover.name)
        self._what_if.point_at(self._state(self.hover))

    def _state(self, hit: Hit) -> tuple[str, int] | None:
        return (hit.name, hit.number) if hit.on_state and self.tool is Tool.SELECT else None

    def paint(self, painter: QPainter) -> None:
        canvas = self._canvas
        if self.gesture is not None:
            self.gesture.paint(painter)
        elif self.tool in PLACING and canvas.pointer_at is not None:
            PLACING[self.tool](canvas, canvas.to_scene(canvas.pointer_at)).paint(painter)
        elif self.spotlight is None or self.hover.part is Part.HANDLE:
            decorations.paint_hover(painter, canvas, self.hover)
            name, at = self.hover.name, canvas.pointer_at
            if self.hover.part is Part.CURVE and at is not None and canvas.scene.card(name).glance:
                Ruler(canvas, name).paint_pointer(painter, canvas.to_scene(at).x())

    def _show_cursor(self) -> None:
        if self.gesture is not None:
            shape = self.gesture.cursor
        elif self.pans:
            shape = Cursor.OpenHandCursor
        elif self.tool is not Tool.SELECT:
            shape = Cursor.CrossCursor
        else:
            shape = _CURSORS.get(self.hover.part, Cursor.ArrowCursor)
        if shape != self._canvas.cursor().shape():
            self._canvas.setCursor(shape)

    def _overshoot(self) -> QPointF:
        """How far the pointer is beyond the edge of the view."""
        inside = QRectF(self._canvas.rect()).adjusted(4, 4, -4, -4)
        at = inside.center() if self._canvas.pointer_at is None else self._canvas.pointer_at
        return QPointF(
            at.x() - min(max(at.x(), inside.left()), inside.right()),
            at.y() - min(max(at.y(), inside.top()), inside.bottom()),
        )

    def _scroll(self) -> None:
        step = self._overshoot() / 3
        if self._canvas.pointer_at is None or step.isNull():
            self._scrolling.stop()
        else:
            self._canvas.pan(-step * min(1, _FASTEST_SCROLL / step.manhattanLength()))
            self.move(self._canvas.pointer_at, self._keys)

    def handle(self, event: QEvent) -> bool:
        """Act on an event of the canvas, and say whether it is used up."""
        if isinstance(event, QMouseEvent):
            self._mouse(event)
        elif isinstance(event, QContextMenuEvent):
            self._context_menu(event)
        elif isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            text = "" if self.gesture else descriptions.tip(self._canvas, self.hover)
            # Beside the pointer, it would cover the neighbours that are lit.
            place = self._canvas.mapToGlobal(QPoint(8, -8)) if self.spotlight else event.globalPos()
            QToolTip.showText(place, tooltip(text), self._canvas)
        else:
            # An entry of the context menu acts where the menu was opened.
            if event.type() == QEvent.Type.Leave and not (
                self.gesture or QApplication.activePopupWidget()
            ):
                self._canvas.pointer_at = None
                self.look_again()
            elif event.type() == QEvent.Type.WindowDeactivate:
                self.cancel()
            return False
        event.accept()
        return True

    def _mouse(self, event: QMouseEvent) -> None:
        canvas, kind, button = self._canvas, event.type(), event.button()
        if kind == QEvent.Type.MouseMove:
            self.move(event.position(), event.modifiers())
        elif kind == QEvent.Type.MouseButtonRelease:
            if button == self._button:
                self.finish()
        elif self.gesture is None:
            canvas.pointer_at, self._button = event.position(), button
            point = canvas.to_scene(canvas.pointer_at)
            self.pressed.emit()
            if button == Button.MiddleButton or (button == Button.LeftButton and self.pans):
                self.begin(Pan(canvas, point))
            elif button != Button.LeftButton:
                return
            elif kind == QEvent.Type.MouseButtonDblClick:
                double_click(canvas, point)
            else:
                gesture = gesture_for(canvas, self.tool, point, event.modifiers())
                if self.tool in PLACING:
                    self.set_tool(Tool.SELECT)
                self.begin(gesture)

    def _selected(self) -> tuple[Hit, QPointF]:
        """What the Menu key is about, and where that is."""
        canvas = self._canvas
        if names := canvas.selected_nodes():
            canvas.reveal(names[0])
            return Hit(Part.NODE, names[0]), canvas.scene.geometry.rect(names[0]).center()
        hit = Hit()
        for item in canvas.picked[:1]:
            hit = Hit(Part.BOX if isinstance(item, BoxRef) else Part.ARROW, item=item)
        return hit, canvas.visible_area().center()

    def _context_menu(self, event: QContextMenuEvent) -> None:
        canvas, place = self._canvas, event.globalPos()
        if self.cancel():
            return
        if event.reason() == QContextMenuEvent.Reason.Keyboard:
            hit, point = self._selected()
            place = canvas.mapToGlobal(canvas.view().map(point).toPoint())
        else:
            hit = canvas.hit(canvas.to_scene(QPointF(event.pos())))
        if hit.name not in canvas.session.selection and hit.item not in canvas.picked:
            canvas.select([hit.name], [hit.item] if hit.item else [])
        self._what_if.rest()
        self.menu_requested.emit(hit, place)
