"""Paints a part of a scene, with as much detail as its zoom can show."""

from __future__ import annotations

from collections import defaultdict
from itertools import filterfalse

import numpy as np
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from bnedit.ui import theme
from bnedit.ui.painting.arrows import (
    PLAIN,
    PLAIN_WIDTH,
    ArrowStyle,
    arrow_labels,
    arrow_styles,
    lit_style,
    paint_heads,
    paint_shafts,
    paint_tails,
    shaft_pen,
)
from bnedit.ui.painting.boxes import BoxPainter
from bnedit.ui.painting.cards import Detail, FindingChip
from bnedit.ui.painting.faces import FacePainter, bar_colour, corner_radius
from bnedit.ui.painting.geometry import Geometry, draw_lines, draw_rects, grown
from bnedit.ui.painting.numbers import NumberPainter
from bnedit.ui.painting.scene import Scene, box_rect

FADED_OPACITY = 0.28
_OVERHANG = 24.0
_HALO = 6.0
_HALO_OPACITY = 0.9
_SMALLEST_ZOOM_WITH_ALL_HEADS = 0.08
_MOST_DARK_HAIRLINES = 80
_MOST_LABELS = 60
MOST_BOLD_ARROWS = 200
"""From afar, more would merge into a blot."""
_PALE_HAIRLINE = 0.6


class ScenePainter:
    """Paints with vectors only, so it suits any device and any thread."""

    def __init__(self, scene: Scene, colours: theme.Colours) -> None:
        self.scene, self.colours, self.fonts = scene, colours, scene.fonts
        self.ground = colours.canvas
        self.faces = FacePainter(colours, self.fonts)
        self.boxes = BoxPainter(colours, self.fonts)
        self.numbers = NumberPainter(self.faces)
        self.restyle()

    @property
    def overhang(self) -> float:
        """How far shadows, rings, badges and arrowheads reach beyond what they belong to."""
        return (2 if self._labels else 1) * _OVERHANG * self.scene.geometry.unit

    def restyle(self) -> None:
        """Call after the scene's arrows, findings or overlay change."""
        index = self.scene.geometry.arrow_index
        self._styles = {index[arrow]: style for arrow, style in arrow_styles(self.scene).items()}
        self._labels = arrow_labels(self.scene)

    def lit_arrows(self, name: str) -> dict[int, ArrowStyle]:
        """Styles that light the arrows into and out of a node, unless they have a special look."""
        geometry = self.scene.geometry
        arrows = geometry.arrows_of([geometry.index[name]]).tolist()
        styled = self._styles
        return {
            arrow: lit_style(geometry.arrows[arrow], name)
            for arrow in arrows
            if (style := styled.get(arrow, PLAIN)).colour == PLAIN.colour and not style.dashed
        }

    def paint(self, painter: QPainter, area: QRectF) -> None:
        """Paint what reaches into `area`. The painter must be in scene coordinates."""
        geometry, (lifted_nodes, lifted_arrows) = self.scene.geometry, self.scene.lifted
        nodes = geometry.nodes_in(area, self.overhang)
        arrows = geometry.arrows_in(area, self.overhang)
        if lifted_nodes:
            nodes = [node for node in nodes if node not in lifted_nodes]
            arrows = [arrow for arrow in arrows if arrow not in lifted_arrows]
        cards, styles = self._dots(painter, geometry, nodes), self._styles
        if opened := geometry.placement.opened:
            styles = styles | self.lit_arrows(opened)
        self._arrows(painter, geometry, arrows, styles, cards)
        self._boxes(painter, area)
        self._nodes(painter, geometry, cards)
        for ref, box in self.scene.boxes.items():
            if ref.part == "groups" and not self.scene.is_folded(ref):
                self.boxes.label(painter, box, geometry.unit)

    def paint_lifted(self, painter: QPainter) -> None:
        geometry, (nodes, arrows) = self.scene.geometry, self.scene.lifted
        self._arrows(painter, geometry, sorted(arrows), self._styles, [])
        self._nodes(painter, geometry, self._dots(painter, geometry, sorted(nodes)))

    def paint_neighbourhood(self, painter: QPainter, part: Geometry, name: str) -> None:
        """Paint a node with its parents and children, and its arrows lit."""
        whole = self.scene.geometry.arrow_index
        styles = self._styles | self.lit_arrows(name)
        own = {number: styles[whole[arrow]] for number, arrow in enumerate(part.arrows)}
        cards = self._dots(painter, part, list(range(len(part.names))))
        self._arrows(painter, part, list(own), own, cards)
        self._nodes(painter, part, cards)

    def _nodes(self, painter: QPainter, geometry: Geometry, nodes: list[int]) -> None:
        self._cards(painter, geometry, nodes)
        self._rings(painter, geometry, nodes)
        self.badges(painter, geometry, nodes)

    def _arrows(
        self,
        painter: QPainter,
        geometry: Geometry,
        arrows: list[int],
        styles: dict[int, ArrowStyle],
        cards: list[int],
    ) -> None:
        """An arrow that passes behind one of `cards` fades before it gets there."""
        groups: dict[ArrowStyle, list[int]] = defaultdict(list)
        for arrow in filter(styles.__contains__, arrows):
            groups[styles[arrow]].append(arrow)
        if plain := list(filterfalse(styles.__contains__, arrows)):
            groups[PLAIN] += plain
        ends = []
        for style in sorted(groups, key=lambda s: (s.colour != PLAIN.colour, s.opacity, s)):
            members, scale = groups[style], geometry.arrow_scale
            if geometry.detail is not Detail.FULL and len(members) > MOST_BOLD_ARROWS:
                style = style._replace(width=min(style.width, PLAIN_WIDTH))
            if geometry.detail is not Detail.FULL and style.width <= PLAIN_WIDTH:
                if len(self.scene.drawing.links) > _MOST_DARK_HAIRLINES:
                    style = style._replace(opacity=style.opacity * _PALE_HAIRLINE)
                scale = 0
            pen, whole = shaft_pen(style, self.colours, scale), members
            if self.scene.view.zoom < _SMALLEST_ZOOM_WITH_ALL_HEADS and not scale:
                listed = np.array(members)
                whole = listed[touching := geometry.touches_card(listed)].tolist()
                painter.setPen(pen)
                draw_lines(painter, geometry.curves[listed[~touching], ::3])
            if shapes := [geometry.shape(arrow) for arrow in whole]:
                paint_shafts(painter, [shape.shaft for shape in shapes], pen)
                ends.append((shapes, style, pen))
        if geometry.has_crossings:
            self._halos(painter, geometry, cards)
        for shapes, style, pen in ends:
            if geometry.has_crossings and style.directed:
                paint_tails(painter, shapes, pen)
            paint_heads(painter, shapes, style, self.colours)
        if self._labels and (geometry.detail is Detail.FULL or len(self._labels) <= _MOST_LABELS):
            self.arrow_labels(painter, geometry, arrows)

    def arrow_labels(self, painter: QPainter, geometry: Geometry, arrows: list[int]) -> None:
        small = self.fonts.note if geometry.detail is Detail.FULL else self.fonts.tiny
        for arrow in arrows:
            if text := self._labels.get(geometry.arrows[arrow]):
                shaft, width = geometry.shape(arrow).shaft, small.width(text) + 6
                painter.save()
                painter.translate(
                    shaft.center() if isinstance(shaft, QLineF) else shaft.pointAtPercent(0.5)
                )
                painter.scale(geometry.unit, geometry.unit)
                painter.fillRect(QRectF(-width / 2, -6, width, 12), self.ground)
                painter.setPen(self.colours.muted)
                painter.setFont(small.font)
                small.draw(painter, 0, 0, text, anchor=0.5)
                painter.restore()

    def _halos(self, painter: QPainter, geometry: Geometry, nodes: list[int]) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        ground = theme.with_alpha(self.ground, _HALO_OPACITY)
        width = _HALO * geometry.arrow_scale
        for rect in geometry.rects(nodes):
            painter.fillRect(grown(rect, width), ground)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)

    def _dots(self, painter: QPainter, geometry: Geometry, nodes: list[int]) -> list[int]:
        """Paint those of `nodes` that have no room for a name, and return the others.

        Arrows go over dots, so none seems to end at a dot that it only passes.
        """
        is_dot = np.zeros(len(geometry.names), dtype=bool)
        is_dot[nodes] = True
        cards: list[int] = np.flatnonzero(is_dot & geometry.named).tolist()
        is_dot &= ~geometry.named
        if is_dot.any():
            groups: dict[int, list[int]] = defaultdict(list)
            groups[self.colours.outline.rgba()] = np.flatnonzero(is_dot).tolist()
            for name, fill in self._dot_fills().items():
                if name in geometry.index and is_dot[geometry.index[name]]:
                    groups[fill.rgba()].append(geometry.index[name])
            painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
            for rgba, members in groups.items():
                faded = rgba == self.colours.canvas.rgba()
                painter.setPen(QPen(self.colours.border if faded else self.colours.faint, 0))
                painter.setBrush(QColor.fromRgba(rgba))
                draw_rects(painter, geometry.extents[members])
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        return cards

    def _dot_fills(self) -> dict[str, QColor]:
        """A dot that has moved is the bluer the further it went."""
        scene, colours, overlay = self.scene, self.colours, self.scene.overlay
        fills = {
            key: theme.mix(colours.surface, QColor(item.colour), 0.4)
            for key, item in scene.drawing.items.items()
            if item.colour
        }
        blues = [theme.mix(colours.surface, colours.accent, depth) for depth in (0.5, 0.75, 1)]
        fills |= {key: blues[min(int(20 * move), 2)] for key, move in scene.moves().items()}
        for name, tint in overlay.tints.items():
            fills[name] = theme.mix(colours.surface, colours.danger, round(tint, 1))
        fills |= dict.fromkeys(overlay.faded, colours.canvas)
        fills |= dict.fromkeys(overlay.lit_nodes, colours.good)
        return fills | {
            n: bar_colour(FindingChip.of(f), colours) for n, f in scene.findings.items()
        }

    def _cards(self, painter: QPainter, geometry: Geometry, nodes: list[int]) -> None:
        for node in nodes:
            name = geometry.names[node]
            painter.save()
            painter.setTransform(geometry.card_transform(name), combine=True)
            if self.scene.is_faded(name):
                painter.setOpacity(FADED_OPACITY)
            card = self.scene.card(name)
            self.faces.paint(painter, card.face)
            self.numbers.paint(painter, card, card.values)
            painter.restore()

    def _rings(self, painter: QPainter, geometry: Geometry, nodes: list[int]) -> None:
        if lit := set(map(self.scene.drawing.item_of.get, self.scene.overlay.lit_nodes)):
            width = 3 * geometry.arrow_scale
            radius = corner_radius(geometry.detail) * geometry.unit + width
            painter.setPen(QPen(self.colours.good, width))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            for rect in geometry.rects([node for node in nodes if geometry.names[node] in lit]):
                painter.drawRoundedRect(grown(rect, width), radius, radius)

    def badges(self, painter: QPainter, geometry: Geometry, nodes: list[int]) -> None:
        """A badge hangs from the bottom left of its node, clear of most arrows."""
        badges, full = self.scene.overlay.badges, geometry.detail is Detail.FULL
        small, tall = (self.fonts.small, 20) if full else (self.fonts.note, 14)
        for node in nodes if badges else ():
            if not (badge := badges.get(name := geometry.names[node])):
                continue
            width, height = (face := self.scene.card(name).face).size
            if face.is_quantity and not full:
                height += tall / 4  # Its mean is written at its very foot.
            text = small.elided(badge, width - 20 if full else width + 10)
            pill = QRectF(8 if full else 0, height - tall / 3, small.width(text) + 0.8 * tall, tall)
            painter.save()
            painter.setTransform(geometry.card_transform(name), combine=True)
            painter.setPen(QPen(self.colours.surface, 1.5))
            painter.setBrush(self.colours.text)
            painter.drawRoundedRect(pill, tall / 2, tall / 2)
            painter.setFont(small.font)
            small.draw(painter, pill.center().x(), pill.center().y(), text, anchor=0.5)
            painter.restore()

    def _boxes(self, painter: QPainter, area: QRectF) -> None:
        scene = self.scene
        for ref, box in scene.boxes.items():
            if not grown(box_rect(box), self.overhang).intersects(area):
                continue
            if ref.part == "notes":
                self.boxes.note(painter, box, scene.view.least_text_scale)
            elif not scene.is_folded(ref):
                self.boxes.outline(painter, box, scene.geometry.unit)
