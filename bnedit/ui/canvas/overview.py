"""A small map of a large network, which shows and moves the part that is in view."""

from __future__ import annotations

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QPen, QPixmap, QTransform

from bnedit.ui import theme
from bnedit.ui.canvas.floating import Align, Floating
from bnedit.ui.canvas.network_view import NetworkView
from bnedit.ui.painting.geometry import as_rect, draw_rects, grown

_FEWEST_NODES = 20
_MOST_SELECTED_SHOWN = 50
_SIZE = QSize(184, 116)
_PADDING = 8


class Overview(Floating):
    """Appears when some of the network is out of view."""

    def __init__(self, canvas: NetworkView) -> None:
        super().__init__(canvas, Align.AlignBottom | Align.AlignRight)
        self._canvas = canvas
        self.wanted = True
        self._map: QPixmap | None = None
        self._picture, self._bounds = QPixmap(), QRectF()
        self.setAccessibleName("Overview map")
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        canvas.view_changed.connect(self._follow_view)
        for signal in (canvas.network_shown, canvas.controls_changed, theme.changed):
            signal.connect(self._follow_scene)

    def set_wanted(self, wanted: bool) -> None:
        self.wanted = wanted
        self._follow_view()

    def sizeHint(self) -> QSize:
        return _SIZE

    def _follow_scene(self) -> None:
        self._map, self._bounds = None, self._canvas.scene.bounds()
        self._follow_view()
        self.update()

    def _follow_view(self) -> None:
        """The canvas repaints all of itself when its view changes, and the map with it."""
        canvas = self._canvas
        large = len(canvas.scene.geometry.names) >= _FEWEST_NODES and not canvas.is_unfitted
        seen, bounds = canvas.visible_area(), self._bounds
        # A table that covers part of a fitted network is no reason to cover more.
        is_across = seen.left() <= bounds.left() and bounds.right() <= seen.right()
        is_fitted = canvas.zoom == canvas.fitted_zoom and is_across and seen.intersects(bounds)
        if not (self.wanted and large) or is_fitted or seen.contains(bounds):
            self.hide()
        elif self.isHidden():
            self.appear()

    def to_map(self) -> QTransform:
        room, bounds = grown(QRectF(self.rect()), -_PADDING), self._bounds
        scale = min(room.width() / bounds.width(), room.height() / bounds.height())
        offset = room.center() - bounds.center() * scale
        return QTransform(scale, 0, 0, scale, offset.x(), offset.y())

    def _drawn_map(self) -> QPixmap:
        ratio, colours, drawing = (
            self.devicePixelRatioF(),
            theme.colours(),
            self._canvas.scene.drawing,
        )
        pixmap = QPixmap(self.size() * ratio)
        pixmap.setDevicePixelRatio(ratio)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            painter.setTransform(self.to_map())
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(theme.with_alpha(colours.faint, 0.2), 0))
            painter.setBrush(colours.faint)
            draw_rects(painter, drawing.all_extents)
        return pixmap

    def paintEvent(self, event: QPaintEvent) -> None:
        """Like the canvas, it keeps its last picture while the scene catches up."""
        if not self._canvas.catching_up.is_waiting:
            self._picture = self._marked_map()
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._picture)

    def _marked_map(self) -> QPixmap:
        canvas, colours, to_map = self._canvas, theme.colours(), self.to_map()
        if self._map is None:
            self._map = self._drawn_map()
        geometry, picture = canvas.scene.geometry, self._map.copy()
        with QPainter(picture) as painter:
            for names, colour in (
                (canvas.scene.findings.keys() & geometry.index.keys(), colours.evidence),
                (canvas.selected_nodes(_MOST_SELECTED_SHOWN), colours.accent),
            ):
                for extent in canvas.scene.drawing.extents(list(names)):
                    painter.fillRect(grown(to_map.mapRect(as_rect(extent)), 1), colour)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(colours.accent, 1.2))
            painter.setBrush(theme.with_alpha(colours.accent, 0.1))
            seen = grown(to_map.mapRect(canvas.visible_area()), 1)
            painter.drawRoundedRect(seen & grown(QRectF(self.rect()), -3), 2, 2)
        return picture

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._canvas.centre_on(self.to_map().inverted()[0].map(event.position()))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons():
            self.mousePressEvent(event)
