"""Gestures that change what is seen or selected, and edit nothing."""

from __future__ import annotations

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPen

from bnedit.ui import theme
from bnedit.ui.canvas.gestures.base import Gesture, Keys
from bnedit.ui.canvas.network_view import NetworkView
from bnedit.ui.canvas.picking import Pickable
from bnedit.ui.painting.cards import rows_around
from bnedit.ui.painting.faces import PADDING
from bnedit.ui.painting.geometry import draw_rects
from bnedit.ui.painting.scene import box_rect


class Pan(Gesture):
    cursor = Qt.CursorShape.ClosedHandCursor
    scrolls = False

    def move(self, point: QPointF, keys: Keys) -> None:
        self.canvas.pan((point - self.start) * self.canvas.zoom)


class RubberBand(Gesture):
    """Selects the nodes that it touches, and the notes and groups that it encloses."""

    def __init__(self, canvas: NetworkView, start: QPointF, extending: bool) -> None:
        super().__init__(canvas, start)
        self._kept_names = canvas.session.selection if extending else ()
        self._kept_items = canvas.picked if extending else ()

    def _caught(self) -> tuple[list[int], list[Pickable]]:
        scene, band = self.canvas.scene, QRectF(self.start, self.point).normalized()
        boxes = [ref for ref, box in scene.boxes.items() if band.contains(box_rect(box))]
        return scene.geometry.nodes_in(band), [*boxes]

    def finish(self) -> None:
        nodes, boxes = self._caught()
        names = [self.canvas.scene.geometry.names[node] for node in nodes]
        self.canvas.select([*self._kept_names, *names], [*self._kept_items, *boxes])

    def paint(self, painter: QPainter) -> None:
        accent = theme.colours().accent
        painter.setPen(QPen(accent, 0))
        painter.setBrush(theme.with_alpha(accent, 0.1))
        painter.drawRect(QRectF(self.start, self.point).normalized())
        draw_rects(painter, self.canvas.scene.geometry.extents[self._caught()[0]])


class ScrollStates(Gesture):
    """Dragging along the strip of a node with many states chooses which are listed."""

    scrolls = False

    def __init__(self, canvas: NetworkView, start: QPointF, name: str) -> None:
        super().__init__(canvas, start)
        self._name = name
        self.move(start, Keys.NoModifier)

    def move(self, point: QPointF, keys: Keys) -> None:
        scene = self.canvas.scene
        face, card = scene.card(self._name).face, scene.geometry.rect(self._name)
        share = (point.x() - card.left() - PADDING) / (card.width() - 2 * PADDING)
        states = range(len(face.states))
        middle = min(max(int(share * len(states)), 0), states[-1])
        self.canvas.pin_rows(self._name, rows_around(states, middle, len(face.rows)))
