"""How each arrow looks, and painting arrows of one look together."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from PySide6.QtCore import QLineF, QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen, QPolygonF

from bnedit.layout.drawing import Presence
from bnedit.model.decisions.structure import decision_order
from bnedit.model.diagram import Arrow
from bnedit.model.provenance import Support
from bnedit.ui import theme
from bnedit.ui.painting.geometry import ArrowShape
from bnedit.ui.painting.scene import Scene

PLAIN_WIDTH = 1.5
_FADED_OPACITY = 0.22
_IDLE_OPACITY = 0.42
_LEAST_SURE = 0.15
_TAIL_DOT = 5.5
_CUT_DISTANCE = 16.0


class ArrowStyle(NamedTuple):
    """`colour` names one of the theme's colours."""

    colour: str = "arrow"
    width: float = PLAIN_WIDTH
    opacity: float = 1.0
    dashed: bool = False
    cut: bool = False
    directed: bool = True


PLAIN = ArrowStyle()
PROPOSED = ArrowStyle("accent", 2.0, dashed=True)
FROM_PARENT, TO_CHILD = ArrowStyle("accent", 3.2), ArrowStyle("accent", 1.7, 0.8)
"""The arrows of a node that is pointed at or selected."""
_NOT_ACTUAL = {
    Presence.PREVIEWED: PROPOSED,
    Presence.GHOST: ArrowStyle("danger", opacity=0.6, dashed=True),
}


def arrow_styles(scene: Scene) -> dict[Arrow, ArrowStyle]:
    """The style of each link that is not plain. A link shows the marks of all its arrows."""
    styles: defaultdict[Arrow, ArrowStyle] = defaultdict(ArrowStyle)
    overlay, links, item_of = scene.overlay, scene.drawing.links, scene.drawing.item_of

    def restyle(arrows: Iterable[Arrow], **changes: object) -> None:
        for parent, child in arrows:
            if (link := (item_of.get(parent, ""), item_of.get(child, ""))) in links:
                styles[link] = styles[link]._replace(**changes)  # type: ignore[arg-type]

    informed = map(scene.network.__getitem__, decision_order(scene.network))
    informing = {
        (scene.network.drawn_name(parent), node.name)
        for node in informed
        for parent in node.parents
    }
    restyle(informing, colour="decision", opacity=0.8, dashed=True)
    for arrow, strength in scene.strengths.items():
        restyle([arrow], width=0.75 + round(strength * 9) / 2)
    for arrow, support in supports(scene).items():
        restyle([arrow], opacity=_LEAST_SURE + (1 - _LEAST_SURE) * round(support.presence, 1))
    restyle(scene.idle, opacity=_IDLE_OPACITY)
    if overlay.faded:
        faded = (arrow for arrow in scene.network.arrows if not overlay.faded.isdisjoint(arrow))
        restyle(faded, opacity=_FADED_OPACITY)
    undirected = (link.arrows[0] for link in links.values() if not link.directed)
    restyle(undirected, directed=False, dashed=True)
    restyle(overlay.blocked_arrows, colour="danger", width=2.0, opacity=1.0, dashed=True)
    restyle(overlay.lit_arrows, colour="good", width=3.0, opacity=1.0, dashed=False)
    restyle(scene.cut_arrows(), colour="intervention", opacity=0.7, dashed=True, cut=True)
    for ends, link in links.items():
        if link.presence is not Presence.ACTUAL:
            styles[ends] = _NOT_ACTUAL[link.presence]
    return dict(styles)


def supports(scene: Scene) -> dict[Arrow, Support]:
    """The confidence in each arrow that is drawn as itself."""
    known = scene.network.provenance
    links = scene.drawing.links.items() if known.confidence else ()
    return {
        ends: support
        for ends, link in links
        if link.presence is Presence.ACTUAL and (support := known.support(*ends))
    }


def arrow_labels(scene: Scene) -> dict[Arrow, str]:
    """How often the link was found, and in brackets how often this way if a head claims that.

    Or how many steps back it comes from.
    """
    links = scene.drawing.links.items() if scene.network.time else ()
    lags = {ends: ", ".join(f"−{lag}" if lag else "0" for lag in link.lags) for ends, link in links}
    return {ends: text for ends, text in lags.items() if text} | {
        ends: f"{presence:.0%} ({direction:.0%})"
        if presence and direction < 1 and scene.drawing.links[ends].directed
        else f"{presence:.0%}"
        for ends, (presence, direction) in supports(scene).items()
    }


def style_colour(style: ArrowStyle, colours: theme.Colours) -> QColor:
    return theme.mix(colours.canvas, getattr(colours, style.colour), style.opacity)


def lit_style(arrow: Arrow, name: str) -> ArrowStyle:
    return FROM_PARENT if arrow[1] == name else TO_CHILD


def paint_arrows(
    painter: QPainter, shapes: list[ArrowShape], style: ArrowStyle, colours: theme.Colours
) -> None:
    if shapes:
        pen = shaft_pen(style, colours, shapes[0].scale)
        paint_shafts(painter, [shape.shaft for shape in shapes], pen)
        paint_heads(painter, shapes, style, colours)


def shaft_pen(style: ArrowStyle, colours: theme.Colours, scale: float) -> QPen:
    """With a `scale` of 0 it draws hairlines, which are several times quicker to paint."""
    pen = QPen(style_colour(style, colours), style.width * scale, c=Qt.PenCapStyle.FlatCap)
    if style.dashed:
        pen.setDashPattern([4, 3])
    return pen


def paint_shafts(painter: QPainter, shafts: Sequence[QLineF | QPainterPath], pen: QPen) -> None:
    painter.setPen(pen)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    if lines := [shaft for shaft in shafts if isinstance(shaft, QLineF)]:
        painter.drawLines(lines)
    for shaft in shafts if len(lines) < len(shafts) else ():
        if not isinstance(shaft, QLineF):
            painter.drawPath(shaft)


def paint_tails(painter: QPainter, shapes: list[ArrowShape], pen: QPen) -> None:
    """A dot where an arrow leaves its node, which one that only passes behind it lacks."""
    paint_shafts(painter, [shape.tail for shape in shapes], pen)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(pen.color())
    radius = _TAIL_DOT / 2 * shapes[0].scale
    for shape in shapes:
        painter.drawEllipse(shape.tail.p1(), radius, radius)


def paint_heads(
    painter: QPainter, shapes: list[ArrowShape], style: ArrowStyle, colours: theme.Colours
) -> None:
    if not style.directed:
        return
    colour, scale = style_colour(style, colours), shapes[0].scale
    outline = style.width - PLAIN_WIDTH
    if outline > 0:
        painter.setPen(QPen(colour, outline / 2 * scale, j=Qt.PenJoinStyle.RoundJoin))
    else:
        painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(colour)
    for shape in shapes:
        painter.drawPolygon(shape.head if outline <= 0 else _enlarged(shape.head, 1 + outline / 8))
    if style.cut:
        painter.setPen(QPen(colours.intervention, 2 * scale, c=Qt.PenCapStyle.RoundCap))
        painter.drawLines([stroke for shape in shapes for stroke in _cut_strokes(shape)])


def _enlarged(head: QPolygonF, factor: float) -> QPolygonF:
    tip = head.at(0)
    return QPolygonF([tip + (corner - tip) * factor for corner in head.toList()])


def _cut_strokes(shape: ArrowShape) -> list[QLineF]:
    """A cross on the shaft, just before the head."""
    backward = QLineF(shape.head.at(0), shape.head.at(2))
    backward.setLength(backward.length() + _CUT_DISTANCE * shape.scale)
    arms = (QLineF.fromPolar(8 * shape.scale, backward.angle() + turn).p2() for turn in (45, -45))
    centre = QPointF(backward.p2())
    return [QLineF(centre - arm, centre + arm) for arm in arms]
