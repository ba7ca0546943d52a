"""A window onto a scene that pans and zooms."""

from __future__ import annotations

from collections.abc import Callable

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import (
    QHideEvent,
    QInputDevice,
    QNativeGestureEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QShowEvent,
    QTransform,
    QWheelEvent,
)
from PySide6.QtWidgets import QWidget

from bnedit.ui import theme
from bnedit.ui.canvas.backdrop import Backdrop
from bnedit.ui.painting.geometry import grown
from bnedit.ui.painting.scene import Scene
from bnedit.ui.painting.screen import ScreenPainter
from bnedit.ui.painting.semantic_zoom import FULL_ZOOM, View, view_fitting
from bnedit.ui.priority import window_first
from bnedit.ui.turns import Turns
from bnedit.ui.workspace import layout_aspect

SMALLEST_ZOOM, LARGEST_ZOOM = 0.002, 4.0
ZOOM_STEP = 1.2
_MARGIN = 28.0
_ROOM_FOR_A_NOTICE = 42.0
_WHEEL_NOTCH = 120
_SHARPEN_AFTER_MS = 50
_MOST_STRETCH = 1.6
_LARGEST_FIT_PRESENTING = 2.4
_ROOM_FOR_THE_KEY = 24.0
_LEAST_ZOOM_ABOVE_TABLE = 0.55


class Viewport(QWidget):
    """Points called `at` are in the widget's coordinates, and all others in the scene's.

    A large scene is brought up to date by the steps of `catching_up`, while the last picture
    stays on show. Reading `scene` takes the remaining steps at once, so it is never out of date.
    What merely follows the session should wait its turn, with `catching_up.then`.
    """

    zoom_changed = Signal(float)
    view_changed = Signal()
    cards_placed = Signal()
    resized = Signal()
    visibility_changed = Signal(bool)

    def __init__(self, scene: Scene) -> None:
        super().__init__()
        self._scene = scene
        self.catching_up, self._resizing = Turns(self), Turns(self)
        self.catching_up.ended.connect(self.update)
        self.scene_painter = ScreenPainter(scene, theme.colours())
        self.zoom = 1.0
        self.keeps_fitted = False
        self.room_to_come: Callable[[], int] = lambda: 0
        """The height that a table will take from the bottom."""
        self._holds_cards = self._owns_pixels = False
        self._last_fit = View()
        self._is_presenting = theme.is_presenting()
        self._origin = QPointF()
        self._backdrop = Backdrop()
        self._zooming = QTimer(self, singleShot=True, interval=_SHARPEN_AFTER_MS)
        self._zooming.timeout.connect(self._sharpen)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        theme.changed.connect(self._follow_theme)

    @property
    def scene(self) -> Scene:
        self.catching_up.finish()
        return self._scene

    @property
    def fitted_zoom(self) -> float:
        return self._last_fit.zoom

    def to_scene(self, at: QPointF) -> QPointF:
        return (at - self._origin) / self.zoom

    def view(self) -> QTransform:
        """From the scene to the widget. Its offset is a whole number of device pixels."""
        ratio = self.devicePixelRatioF()
        x, y = (round(side * ratio) / ratio for side in (self._origin.x(), self._origin.y()))
        return QTransform(self.zoom, 0, 0, self.zoom, x, y)

    def visible_area(self) -> QRectF:
        return QRectF(self.to_scene(QPointF()), self.size().toSizeF() / self.zoom)

    def aspect(self) -> float:
        return layout_aspect(self.width(), self.height())

    def pan(self, by: QPointF) -> None:
        self._look(self.zoom, self._origin + by)

    def zoom_to(self, zoom: float, at: QPointF | None = None) -> None:
        """Zoom about a point of the widget, by default its middle."""
        at = QRectF(self.rect()).center() if at is None else at
        zoom = min(max(zoom, SMALLEST_ZOOM), LARGEST_ZOOM)
        self._look(zoom, at - self.to_scene(at) * zoom)

    def centre_on(self, point: QPointF, zoom: float | None = None) -> None:
        zoom = zoom or self.zoom
        self._look(zoom, QRectF(self.rect()).center() - point * zoom)

    def fit(self) -> None:
        """Show everything, and go on doing so while the widget is resized.

        Only a presentation magnifies the network past the size of other text. A small or flat one
        keeps clear of where its tables will open.
        """
        area, margins = self.scene.bounds(), (_ROOM_FOR_A_NOTICE, _ROOM_FOR_THE_KEY)
        room = QRectF(self.rect()).adjusted(_MARGIN / 2, margins[0], -_MARGIN / 2, -margins[1])
        above = room.adjusted(0, 0, 0, -self.room_to_come())
        across = room.width() / (area.width() or 1)
        if above.height() >= area.height() * min(max(across, _LEAST_ZOOM_ABOVE_TABLE), FULL_ZOOM):
            room = above
        zoom = min(across, room.height() / (area.height() or 1))
        largest = _LARGEST_FIT_PRESENTING if theme.is_presenting() and area else 1
        zoom = min(max(zoom, SMALLEST_ZOOM), largest)
        self._last_fit = view_fitting(area, room, zoom)
        self._zooming.stop()
        self._look(zoom, QPointF((room.center() - area.center() * zoom).toPoint()))
        self.keeps_fitted = True

    def place_cards(self) -> None:
        """Suit the cards to the zoom, and to whatever else decides which of them are named."""
        if self._holds_cards:
            return
        if self.catching_up.is_waiting:
            self.catching_up.then(self.place_cards)
            return
        self.scene.view = self._last_fit._replace(
            zoom=self.zoom, type_scale=theme.scaled(100) / 100
        )
        if self.scene.place_cards():
            self.redraw()
            self.cards_placed.emit()

    def hold_cards(self, held: bool) -> None:
        """While held, as during a drag, cards keep their sizes and places in the scene."""
        self._holds_cards = held

    def _sharpen(self) -> None:
        window_first()
        self.place_cards()
        self.update()

    def bring_into_view(self, area: QRectF) -> None:
        """Pan as little as shows `area`."""
        seen, wanted = self.visible_area(), grown(area, _MARGIN / 2 / self.zoom)
        right = min(wanted.left() - seen.left(), max(0, wanted.right() - seen.right()))
        down = min(wanted.top() - seen.top(), max(0, wanted.bottom() - seen.bottom()))
        if right or down:
            self.pan(QPointF(-right, -down) * self.zoom)

    def redraw(self, area: QRectF | None = None) -> None:
        """Repaint a part of the scene, or all of it. `update` repaints only the decorations."""
        self._backdrop.spoil(None if area is None else grown(area, self.scene_painter.overhang))
        if area is None:
            self.update()
        else:
            self.redecorate(area)

    def forget_picture(self) -> None:
        """Show a bare canvas until the scene has caught up."""
        self._backdrop, self._owns_pixels = Backdrop(), False
        self.update()

    def redraw_numbers(self) -> None:
        """Repaint after a change to nothing but the bars and figures."""
        self._backdrop.spoil_numbers()
        self.update()

    def redecorate(self, area: QRectF) -> None:
        changed = grown(self.view().mapRect(grown(area, self.scene_painter.overhang)), 4)
        self.update((changed & QRectF(self.rect())).toAlignedRect())

    def decorate(self, painter: QPainter) -> None:
        """Paint over the scene, in its coordinates."""

    def _look(self, zoom: float, origin: QPointF) -> None:
        changed, self.zoom, self._origin = zoom != self.zoom, zoom, origin
        self.keeps_fitted = False
        self.update()
        if not self._zooming.isActive():
            self.place_cards()
        if changed:
            self.zoom_changed.emit(zoom)
        self.view_changed.emit()

    def _follow_theme(self) -> None:
        dimmed = self.scene_painter.dimmed
        self.scene_painter = ScreenPainter(self.scene, theme.colours())
        self.scene_painter.dimmed = dimmed
        was, self._is_presenting = self._is_presenting, theme.is_presenting()
        if self.keeps_fitted or was != self._is_presenting:
            self.fit()
        self.redraw()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.catching_up.is_waiting:
            # The widget is opaque, so its last pixels stay, unless they are another's.
            if not self._owns_pixels:
                with QPainter(self) as painter:
                    painter.fillRect(self.rect(), self.scene_painter.colours.canvas)
                    last = QRectF(self._backdrop.shown)
                    place = QRectF(QPointF(), last.size() / self.devicePixelRatioF())
                    painter.drawPixmap(place, self._backdrop.pixmap, last)
            return
        self._owns_pixels = True
        ratio, backdrop, view = self.devicePixelRatioF(), self._backdrop, self.view()
        device_view = view * QTransform.fromScale(ratio, ratio)
        stretch = device_view.m11() / backdrop.view.m11()
        # While the wheel turns, the last picture is stretched. It is painted afresh on a pause.
        stretched = (
            self._zooming.isActive()
            and backdrop.is_current
            and 1 / _MOST_STRETCH < stretch < _MOST_STRETCH
        )
        if not stretched:
            self.place_cards()
            size = self.size() * ratio
            backdrop.update(self.scene_painter, size, device_view)
        with QPainter(self) as painter:
            source = QRectF(backdrop.shown)
            target = QRectF(QPointF(), source.size() / ratio)
            if stretched:
                target = (backdrop.view.inverted()[0] * view).mapRect(source)
            if not target.contains(QRectF(self.rect())):
                painter.fillRect(self.rect(), self.scene_painter.colours.canvas)
            painter.drawPixmap(target, backdrop.pixmap, source)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setTransform(view)
            if self.scene.lifted[0]:
                self.scene_painter.paint_lifted(painter)
            self.decorate(painter)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._owns_pixels = False
        self.resized.emit()
        # One change of layout may resize several times, and a large network is slow to fit.
        self._resizing.add(self._follow_size, len(self._scene.network))

    def _follow_size(self) -> None:
        if self.catching_up.is_waiting:
            self.catching_up.then(self._follow_size)
            return
        if self.keeps_fitted:
            self.fit()
        self.view_changed.emit()

    def showEvent(self, event: QShowEvent) -> None:
        self.visibility_changed.emit(True)

    def hideEvent(self, event: QHideEvent) -> None:
        self._owns_pixels = False
        self.visibility_changed.emit(False)

    def wheelEvent(self, event: QWheelEvent) -> None:
        """A wheel zooms, and two fingers on a touchpad pan. Ctrl always zooms; Shift pans."""
        keys, turn = event.modifiers(), event.angleDelta()
        touchpad = event.device().type() == QInputDevice.DeviceType.TouchPad
        touchpad |= event.phase() != Qt.ScrollPhase.NoScrollPhase
        if keys & Qt.KeyboardModifier.ControlModifier or not (touchpad or keys or turn.x()):
            self.zoom_by(ZOOM_STEP ** (turn.y() / _WHEEL_NOTCH), event.position())
            return
        by = QPointF(event.pixelDelta()) if touchpad and event.pixelDelta() else QPointF(turn) / 2
        sideways = keys & Qt.KeyboardModifier.ShiftModifier and not by.x()
        self.pan(by.transposed() if sideways else by)

    def event(self, event: QEvent) -> bool:
        if (
            isinstance(event, QNativeGestureEvent)
            and event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture
        ):
            self.zoom_by(1 + event.value(), event.position())
            return True
        return super().event(event)

    def zoom_by(self, factor: float, at: QPointF) -> None:
        self._zooming.start()
        self.zoom_to(self.zoom * factor, at)
