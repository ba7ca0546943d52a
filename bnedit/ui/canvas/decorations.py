"""What is painted over the scene and never exported: selection, hover, handles and hints."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPen

from bnedit.layout.drawing import folded_key
from bnedit.model import Floats
from bnedit.model.diagram import BoxRef
from bnedit.ui import theme
from bnedit.ui.canvas.network_view import NetworkView
from bnedit.ui.canvas.picking import (
    HANDLE_PIXELS,
    SIDES,
    Hit,
    Part,
    Pickable,
    bar_line,
    handle_point,
    is_resizable,
)
from bnedit.ui.painting.arrows import FROM_PARENT, TO_CHILD, ArrowStyle, paint_arrows
from bnedit.ui.painting.cards import Detail, Shape
from bnedit.ui.painting.faces import RADIUS, corner_radius, paint_outline, row_rect
from bnedit.ui.painting.geometry import Geometry, as_extent, draw_rects, grown
from bnedit.ui.painting.painter import MOST_BOLD_ARROWS
from bnedit.ui.painting.scene import box_rect

_SELECTED_ARROW = ArrowStyle("accent", 2.8)
_HOVERED_ARROW = ArrowStyle("accent", 1.8)
_OVER_CARDS = ArrowStyle("accent", 1.2)
"""Thin enough to leave a name readable."""
_RING_PIXELS = 2.0
_MOST_ROUND_RINGS = 150
_VEIL = 0.72
_EMPTY_HINT = "Double-click anywhere to add a node", "or drag one from the toolbar"


def paint_selection(painter: QPainter, canvas: NetworkView) -> None:
    geometry, names = canvas.scene.geometry, canvas.session.selection
    if names:
        chosen = {geometry.index.get(name) for name in names}
        source = canvas.scene_painter
        seen = chosen.intersection(geometry.nodes_in(canvas.visible_area(), source.overhang))
        nodes = [node for node in seen if node is not None]
        items, accent = canvas.scene.drawing.items, theme.colours().accent
        if len(nodes) > _MOST_ROUND_RINGS:
            _tint(painter, geometry.extents[nodes], accent)
        else:
            shapes = [Shape.of(items[geometry.names[node]].node) for node in nodes]
            paint_rings(painter, canvas, geometry.rects(nodes), accent, shapes)
        # What sits on a node's border goes over its ring.
        cards = [node for node in nodes if geometry.named[node]]
        source.badges(painter, geometry, cards)
        for name in (geometry.names[node] for node in cards):
            if (face := canvas.scene.card(name).face).unfinished:
                painter.save()
                painter.setTransform(geometry.card_transform(name), combine=True)
                source.faces.unfinished_mark(painter, face)
                painter.restore()
    for item in canvas.picked:
        _paint_item(painter, canvas, item, _SELECTED_ARROW)
    if canvas.state_cursor is not None:
        _paint_row(painter, canvas, *canvas.state_cursor)


def paint_hover(painter: QPainter, canvas: NetworkView, hit: Hit) -> None:
    if hit.item is not None and hit.item not in canvas.picked:
        _paint_item(painter, canvas, hit.item, _HOVERED_ARROW)
    if isinstance(hit.item, BoxRef) and canvas.scene.is_folded(hit.item):
        paint_lit_arrows(painter, canvas, folded_key(canvas.scene.boxes[hit.item].text))
    geometry = canvas.scene.geometry
    if hit.name and not geometry.named[geometry.index[hit.name]]:
        rect = geometry.rect(hit.name)
        top = QPointF(rect.center().x(), rect.top())
        paint_caption(painter, canvas, top, canvas.scene.card(hit.name).face.title)
        return
    if hit.on_state:
        _paint_row(
            painter, canvas, hit.name, hit.number, theme.with_alpha(theme.colours().accent, 0.09)
        )
        values = canvas.bars(hit.name)
        if (
            len(values) > 1
            and geometry.detail is Detail.FULL
            and canvas.scene.card(hit.name).face.has_chances
        ):
            bar = bar_line(canvas.scene_painter, hit.name, hit.number)
            paint_knob(painter, bar.pointAt(values[hit.number]))
    selected = canvas.session.selected_node
    if selected and selected.name != hit.name and selected.name in canvas.scene.geometry.index:
        _paint_handle(painter, canvas, selected.name, 0, large=True)
    for side in range(len(SIDES)) if hit.name else ():
        pointed = hit.part is Part.HANDLE and hit.number == side
        on_selected = side == 0 and selected is not None and selected.name == hit.name
        _paint_handle(painter, canvas, hit.name, side, large=pointed or on_selected)


def paint_lit_arrows(painter: QPainter, canvas: NetworkView, name: str) -> None:
    """Over the other nodes, so that an arrow which passes behind one can be followed."""
    styles, geometry = canvas.scene_painter.lit_arrows(name), canvas.scene.geometry
    for style in (TO_CHILD, FROM_PARENT):
        shapes = [geometry.shape(arrow) for arrow in styles if styles[arrow] is style]
        paint_arrows(painter, shapes, style, theme.colours())
    if canvas.scene.network.time is not None:
        canvas.scene_painter.arrow_labels(painter, geometry, list(styles))


def paint_parents(painter: QPainter, canvas: NetworkView, name: str) -> None:
    """Ring a node's parents, and draw their arrows over the cards that lie between."""
    geometry, colours = canvas.scene.geometry, theme.colours()
    styles = canvas.scene_painter.lit_arrows(name)
    arrows = [arrow for arrow in styles if styles[arrow] is FROM_PARENT]
    if len(arrows) <= MOST_BOLD_ARROWS:
        paint_arrows(painter, list(map(geometry.shape, arrows)), _OVER_CARDS, colours)
    _ring_parents(painter, canvas, geometry, name)


def _ring_parents(painter: QPainter, canvas: NetworkView, geometry: Geometry, name: str) -> None:
    arrows = map(geometry.arrows.__getitem__, geometry.arrows_of([geometry.index[name]]).tolist())
    parents = [geometry.rect(start) for start, end in arrows if end == name]
    colours = theme.colours()
    paint_rings(painter, canvas, parents, theme.mix(colours.canvas, colours.accent, 0.7))


def paint_spotlight(painter: QPainter, canvas: NetworkView, part: Geometry, name: str) -> None:
    """Veil all but a node, its parents and its children."""
    colours = theme.colours()
    painter.fillRect(
        grown(canvas.visible_area(), 2 / canvas.zoom), theme.with_alpha(colours.canvas, _VEIL)
    )
    canvas.scene_painter.paint_neighbourhood(painter, part, name)
    _ring_parents(painter, canvas, part, name)
    paint_rings(painter, canvas, [part.rect(name)], colours.accent)


def paint_rings(
    painter: QPainter,
    canvas: NetworkView,
    rects: list[QRectF],
    colour: QColor,
    shapes: Sequence[Shape] = (),
) -> None:
    geometry = canvas.scene.geometry
    radius = (corner_radius(geometry.detail) + 1) * geometry.unit
    painter.setBrush(Qt.BrushStyle.NoBrush)
    if len(rects) <= _MOST_ROUND_RINGS:
        painter.setPen(QPen(colour, _RING_PIXELS / canvas.zoom))
        for rect, shape in zip(rects, shapes or [Shape.CHANCE] * len(rects), strict=True):
            paint_outline(painter, grown(rect, geometry.unit), shape, radius)
    else:
        _tint(painter, np.array(list(map(as_extent, rects))), colour)


def _tint(painter: QPainter, extents: Floats, colour: QColor) -> None:
    painter.setPen(QPen(colour, 0))
    painter.setBrush(theme.with_alpha(colour, 0.25))
    draw_rects(painter, extents)


def paint_ghost(painter: QPainter, rect: QRectF) -> None:
    """The outline of something that is about to be added."""
    colours = theme.colours()
    painter.setPen(QPen(colours.accent, 1.5, Qt.PenStyle.DashLine))
    painter.setBrush(theme.with_alpha(colours.surface, 0.8))
    painter.drawRoundedRect(rect, RADIUS, RADIUS)


def paint_knob(painter: QPainter, centre: QPointF) -> None:
    colours = theme.colours()
    painter.setPen(QPen(colours.accent, 1.5))
    painter.setBrush(colours.surface)
    painter.drawRoundedRect(QRectF(centre.x() - 3.5, centre.y() - 8.5, 7, 17), 3.5, 3.5)


def paint_caption(
    painter: QPainter, canvas: NetworkView, under: QPointF, text: str, fill: QColor | None = None
) -> None:
    """A line of text just above the point `under`, the same size at any zoom and always in view."""
    colours, font = theme.colours(), theme.font(0.95)
    metrics, at = QFontMetricsF(font), canvas.view().map(under)
    text = metrics.elidedText(text, Qt.TextElideMode.ElideMiddle, canvas.width() - 40)
    width, height = metrics.horizontalAdvance(text) + 20, metrics.height() + 10
    left = max(4, min(at.x() - width / 2, canvas.width() - width - 4))
    top = max(4, min(at.y() - height - 10, canvas.height() - height - 4))
    pill = QRectF(left, top, width, height)
    painter.save()
    painter.resetTransform()
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(colours.text if fill is None else fill)
    painter.drawRoundedRect(pill, 6, 6)
    painter.setPen(colours.surface)
    painter.setFont(font)
    painter.drawText(pill, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextSingleLine, text)
    painter.restore()


def paint_empty_hint(painter: QPainter, canvas: NetworkView) -> None:
    painter.save()
    painter.resetTransform()
    painter.setPen(theme.colours().muted)
    for line, (text, scale) in enumerate(zip(_EMPTY_HINT, (1.3, 1.0), strict=True)):
        painter.setFont(theme.font(scale))
        place = canvas.rect().translated(0, theme.scaled(28 * line - 20))
        painter.drawText(place, Qt.AlignmentFlag.AlignCenter, text)
    painter.restore()


def _paint_item(painter: QPainter, canvas: NetworkView, item: Pickable, style: ArrowStyle) -> None:
    scene, colours = canvas.scene, theme.colours()
    if not isinstance(item, BoxRef):
        shape = scene.geometry.shape(scene.geometry.arrow_index[item])
        paint_arrows(painter, [shape], style, colours)
        canvas.scene_painter.arrow_labels(
            painter, scene.geometry, [scene.geometry.arrow_index[item]]
        )
        return
    rect = box_rect(scene.boxes[item])
    if style is _SELECTED_ARROW:
        paint_rings(painter, canvas, [rect], colours.accent)
    if not is_resizable(scene, item):
        return
    painter.setPen(QPen(colours.accent, 1.5 / canvas.zoom))
    painter.setBrush(colours.surface)
    painter.drawRect(grown(QRectF(rect.bottomRight(), rect.bottomRight()), 4 / canvas.zoom))


def _paint_handle(
    painter: QPainter, canvas: NetworkView, name: str, side: int, large: bool
) -> None:
    colours = theme.colours()
    centre = handle_point(canvas.scene.geometry.rect(name), side)
    pixel = (1 if canvas.scene.geometry.detail is Detail.FULL else 0.7) / canvas.zoom
    radius = (HANDLE_PIXELS if large else 3.5) * pixel
    fill, line = (colours.accent, colours.surface) if large else (colours.surface, colours.accent)
    painter.setPen(QPen(line, 1.5 * pixel))
    painter.setBrush(fill)
    painter.drawEllipse(centre, radius, radius)
    if large:
        arms = QPointF(4 * pixel, 0), QPointF(0, 4 * pixel)
        painter.setPen(QPen(colours.on_accent, 1.8 * pixel, c=Qt.PenCapStyle.RoundCap))
        painter.drawLines([QLineF(centre - arm, centre + arm) for arm in arms])


def _paint_row(
    painter: QPainter, canvas: NetworkView, name: str, state: int, fill: QColor | None = None
) -> None:
    """Fill a state's row, or with no `fill` outline it."""
    face = canvas.scene.card(name).face
    if state in face.rows:
        painter.save()
        painter.setTransform(canvas.scene.geometry.card_transform(name), combine=True)
        painter.setPen(QPen(theme.colours().accent, 1.5) if fill is None else Qt.PenStyle.NoPen)
        painter.setBrush(Qt.BrushStyle.NoBrush if fill is None else fill)
        painter.drawRoundedRect(row_rect(face, state), 5, 5)
        painter.restore()
