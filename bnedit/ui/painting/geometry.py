"""Where every node and arrow lies, in arrays, so that culling and picking need no loop."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import reduce
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QPainter, QPainterPath, QPolygonF, QTransform
from shiboken6 import wrapInstance

from bnedit.layout.boxes import enclosing, overlapping
from bnedit.layout.drawing import Drawing
from bnedit.model import Bools, Floats, Ints
from bnedit.model.diagram import Arrow
from bnedit.ui.painting import routes
from bnedit.ui.painting.cards import Detail
from bnedit.ui.painting.semantic_zoom import Placement

HEAD_LENGTH = 11.0
_HEAD_HALF_WIDTH = 4.5
_SMALL_ARROW_SCALE = 0.7
_MOST_NODES_FOR_BENDS = 120
_MOST_BENDS = {Detail.FULL: 100, Detail.TIGHT: 24, Detail.NAME: 0}
"""In a drawing more crowded than this, straight arrows are easier to follow."""


class ArrowShape(NamedTuple):
    shaft: QLineF | QPainterPath
    head: QPolygonF
    tail: QLineF
    """The start of the shaft."""
    scale: float


def as_rect(extent: Floats) -> QRectF:
    left, top, right, bottom = extent.tolist()
    return QRectF(left, top, right - left, bottom - top)


def draw_rects(painter: QPainter, extents: Floats) -> None:
    corners = extents[:, :2]
    _draw_rows(painter.drawRects, QRectF, np.hstack([corners, extents[:, 2:] - corners]))


def draw_lines(painter: QPainter, ends: Floats) -> None:
    _draw_rows(painter.drawLines, QLineF, ends.reshape(-1, 4))


def _draw_rows(draw: Callable[[Any, int], None], kind: type, rows: Floats) -> None:
    """Qt reads a row of four doubles as one `kind`, which saves making an object of each."""
    if len(rows := np.ascontiguousarray(rows, dtype=np.float64)):
        draw(wrapInstance(rows.ctypes.data, kind), len(rows))


def as_extent(rect: QRectF) -> Floats:
    return np.array([rect.left(), rect.top(), rect.right(), rect.bottom()])


def grown(rect: QRectF, margin: float) -> QRectF:
    return rect.adjusted(-margin, -margin, margin, margin)


def arrow_shape(
    start: QPointF, tip: QPointF, controls: Sequence[QPointF] = (), scale: float = 1
) -> ArrowShape:
    """A straight arrow, or a curved one with two control points."""
    # Arithmetic on complex numbers is several times quicker than on Qt's points.
    before, end = (complex(at.x(), at.y()) for at in (controls[-1] if controls else start, tip))
    along = (end - before) * (scale / (abs(end - before) or 1))
    base, side = end - along * HEAD_LENGTH, along * 1j * _HEAD_HALF_WIDTH
    left, neck, right = [
        QPointF(z.real, z.imag) for z in (base + side, base + 2 * along, base - side)
    ]
    head = QPolygonF([tip, left, neck, right])
    tail = QLineF(start, controls[0] if controls else neck)
    tail.setLength(min(tail.length(), HEAD_LENGTH * scale))
    if not controls:
        return ArrowShape(QLineF(start, neck), head, tail, scale)
    shaft = QPainterPath(start)
    shaft.cubicTo(controls[0], controls[1], neck)
    return ArrowShape(shaft, head, tail, scale)


def border_point(rect: QRectF, towards: QPointF) -> QPointF:
    """Where an arrow from the middle of `rect` to `towards` leaves it."""
    x, y = routes.border_points(as_extent(rect), np.array([towards.x(), towards.y()])).tolist()
    return QPointF(x, y)


class Wiring:
    """What a drawing's geometries share, wherever its cards are placed."""

    def __init__(self, drawing: Drawing) -> None:
        self.drawing, self.keys, self.arrows = drawing, list(drawing.items), list(drawing.links)
        self.index = dict(zip(self.keys, range(len(self.keys)), strict=True))
        self.arrow_index = dict(zip(self.arrows, range(len(self.arrows)), strict=True))
        numbers = map(self.index.__getitem__, chain.from_iterable(self.arrows))
        self.ends = np.fromiter(numbers, dtype=np.intp).reshape(-1, 2)
        pairs = self.ends.min(axis=1) * len(self.keys) + self.ends.max(axis=1)
        firsts = np.unique(pairs, return_index=True)[1]
        self.returning: list[int] = np.delete(np.arange(len(pairs)), firsts).tolist()
        """The arrows that run against an earlier one."""


class Geometry:
    """A drawing's items as `names`, in painting order, and its links as `arrows`.

    `curves` holds the start, control points and tip of each arrow. In a small network an arrow
    is `bent` round the nodes in its way. `has_crossings` is false if none passes behind a node.
    """

    def __init__(
        self,
        drawing: Drawing,
        placement: Placement,
        on_top: frozenset[str] = frozenset(),
        wiring: Wiring | None = None,
    ) -> None:
        wiring = wiring or Wiring(drawing)
        keys = wiring.keys
        raised = np.zeros(len(keys), dtype=bool)
        raised[[wiring.index[key] for key in on_top if key in wiring.index]] = True
        order = raised.argsort(kind="stable")
        self.placement, self.detail, self.unit = placement, placement.detail, placement.unit
        self.arrow_scale = self.unit * (1 if self.detail is Detail.FULL else _SMALL_ARROW_SCALE)
        self.names, self.index = keys, wiring.index
        if raised.any():
            self.names = [keys[number] for number in order.tolist()]
            self.index = dict(zip(self.names, range(len(keys)), strict=True))
        self.extents, self.named = placement.extents[order], placement.named[order]
        self.arrows, self.arrow_index = wiring.arrows, wiring.arrow_index
        self._ends = ends = order.argsort()[wiring.ends]
        self.curves = np.zeros((len(ends), 4, 2))
        self._arrow_extents = np.zeros((len(ends), 4))
        self.bent = np.zeros(len(ends), dtype=bool)
        self._shapes: dict[int, ArrowShape] = {}
        curves, bent, self.has_crossings = self._courses(self._ends)
        self._set_courses(np.arange(len(ends)), curves, bent)
        for number in wiring.returning:
            self._set_courses(np.array([number]), self._beside(ends[number])[None], True)

    def rect(self, name: str) -> QRectF:
        return as_rect(self.extents[self.index[name]])

    def rects(self, nodes: list[int]) -> list[QRectF]:
        return list(map(as_rect, self.extents[nodes]))

    def shape(self, arrow: int) -> ArrowShape:
        if arrow not in self._shapes:
            self._shapes[arrow] = self._curve_shape(self.curves[arrow], bool(self.bent[arrow]))
        return self._shapes[arrow]

    def card_transform(self, name: str) -> QTransform:
        """From the pixels of a card's plan to the scene."""
        left, top = self.extents[self.index[name], :2].tolist()
        return QTransform(self.unit, 0, 0, self.unit, left, top)

    def touches_card(self, arrows: Ints) -> Bools:
        """Which of `arrows` do not run between two dots."""
        starts, tips = self._ends[arrows].T
        touches: Bools = self.named[starts] | self.named[tips]
        return touches

    def proposed_shape(self, arrow: Arrow) -> ArrowShape:
        """The shape of an arrow that is not there, kept apart from one that runs the other way."""
        ends = np.array([[self.index[end] for end in arrow]])
        if arrow[::-1] in self.arrow_index and arrow[0] != arrow[1]:
            return self._curve_shape(self._beside(ends[0]), is_bent=True)
        curves, bent, _ = self._courses(ends)
        return self._curve_shape(curves[0], bent[0])

    def bounds(self) -> QRectF:
        if not self.names:
            return QRectF()
        bent = routes.points_along(self.curves[self.bent]).reshape(-1, 2)
        return as_rect(enclosing(np.vstack([self.extents, np.hstack([bent, bent])])))

    def nodes_in(self, area: QRectF, margin: float = 0) -> list[int]:
        found: list[int] = overlapping(self.extents, as_extent(area), margin).nonzero()[0].tolist()
        return found

    def is_covered(self, name: str) -> bool:
        return max(self.nodes_in(self.rect(name))) > self.index[name]

    def arrows_in(self, area: QRectF, margin: float) -> list[int]:
        extent = as_extent(grown(area, margin))
        near = overlapping(self._arrow_extents, extent).nonzero()[0]
        crossing = routes.line_meets(self.curves[near, 0], self.curves[near, 3], extent)
        found: list[int] = near[crossing | self.bent[near]].tolist()
        return found

    def arrows_of(self, nodes: list[int]) -> Ints:
        among = np.zeros(len(self.names), dtype=bool)
        among[nodes] = True
        return np.flatnonzero(among[self._ends[:, 0]] | among[self._ends[:, 1]])

    def arrow_near(self, point: QPointF, reach: float) -> Arrow | None:
        near = self.arrows_in(QRectF(point, point), reach)
        if not near:
            return None
        points = routes.points_along(self.curves[near]) - (point.x(), point.y())
        starts, steps = points[:, :-1], np.diff(points, axis=1)
        along = -(starts * steps).sum(axis=-1) / np.maximum((steps**2).sum(axis=-1), 1e-9)
        gaps = np.linalg.norm(starts + along.clip(0, 1)[..., None] * steps, axis=-1).min(axis=1)
        return self.arrows[near[gaps.argmin()]] if gaps.min() <= reach else None

    def move(self, nodes: list[int], right: float, down: float) -> QRectF:
        """Shift some nodes and return the area that this changes.

        Their arrows run straight, since bends would leap about during a drag.
        """
        arrows = self.arrows_of(nodes)
        touched = [self.extents[nodes], self._arrow_extents[arrows]]
        self.extents[nodes] += (right, down, right, down)
        self._set_courses(arrows, *self._direct(self._ends[arrows]))
        touched += [self.extents[nodes], self._arrow_extents[arrows]]
        return as_rect(enclosing(np.concatenate(touched)))

    def _set_courses(self, arrows: Ints, curves: Floats, bent: Bools | bool) -> None:
        self.curves[arrows], self.bent[arrows] = curves, bent
        points = curves.transpose(1, 0, 2)
        self._arrow_extents[arrows] = np.hstack(
            [reduce(np.minimum, points), reduce(np.maximum, points)]
        )
        for arrow in arrows.tolist() if self._shapes else ():
            self._shapes.pop(arrow, None)

    def _direct(self, ends: Ints) -> tuple[Floats, Bools]:
        """Straight courses, and which of them are loops instead."""
        pairs, is_loop = self.extents[ends] / self.arrow_scale, ends[:, 0] == ends[:, 1]
        curves = routes.straight(pairs)
        curves[is_loop] = routes.loops(pairs[is_loop, 0])
        return curves * self.arrow_scale, is_loop

    def _beside(self, pair: Ints) -> Floats:
        return routes.beside(self.extents[pair] / self.arrow_scale) * self.arrow_scale

    def _courses(self, ends: Ints) -> tuple[Floats, Bools, bool]:
        """The curves between these pairs, which of them are bent, and whether any meets a node."""
        curves, bent = self._direct(ends)
        if len(self.names) > _MOST_NODES_FOR_BENDS:
            return curves, bent, True
        obstructed = (self._obstructed(ends, curves) & ~bent).nonzero()[0]
        extents = self.extents / self.arrow_scale
        for row in obstructed if len(obstructed) <= _MOST_BENDS[self.detail] else ():
            others = np.delete(extents, ends[row], axis=0)
            curve = routes.way_round(extents[ends[row]], others)
            if curve is not None and (self.detail is Detail.FULL or _stays_among(curve, extents)):
                curves[row], bent[row] = curve * self.arrow_scale, True
        return curves, bent, not bent[obstructed].all()

    def _curve_shape(self, curve: Floats, is_bent: bool) -> ArrowShape:
        start, first, second, tip = curve.tolist()
        controls = (QPointF(*first), QPointF(*second)) if is_bent else ()
        return arrow_shape(QPointF(*start), QPointF(*tip), controls, self.arrow_scale)

    def _obstructed(self, ends: Ints, curves: Floats) -> Bools:
        """Which straight arrows run through a node."""
        starts, tips = curves[:, None, 0], curves[:, None, 3]
        lows, highs = self.extents[:, :2], self.extents[:, 2:]
        spans = (np.minimum(starts, tips) < highs) & (np.maximum(starts, tips) > lows)
        met = spans[..., 0] & spans[..., 1]
        met[np.arange(len(ends))[:, None], ends] = False
        crossed = met & routes.line_meets(starts, tips, self.extents)
        obstructed: Bools = np.count_nonzero(crossed, axis=1) > 0
        return obstructed


def _stays_among(curve: Floats, extents: Floats) -> bool:
    """Fitting from afar allows only for the cards, so a bend beyond them would be cut off."""
    points, bounds = routes.points_along(curve), enclosing(extents)
    return bool(((points >= bounds[:2]) & (points <= bounds[2:])).all())
