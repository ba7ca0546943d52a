"""Positions and sizes that no screen or page could show."""

from __future__ import annotations

import math
from dataclasses import replace

from bnedit.formats.report import Remarks
from bnedit.model import Box, Diagram, Point

REACH = 1e7
"""At the largest zoom, twice this many pixels still fit the 32-bit integers of a painter."""


def within_reach(diagram: Diagram, report: Remarks) -> Diagram:
    """A drawing that lies far away is moved as a whole; what then is still far loses its place."""
    if not (diagram.positions or diagram.notes or diagram.groups):
        return diagram
    boxes = (*diagram.notes, *(group.area for group in diagram.groups.values() if group.area))
    places = [*diagram.positions.values(), *((box.x, box.y) for box in boxes)]
    if all(map(_is_near, (*places, *((box.width, box.height) for box in boxes)))):
        return diagram
    finite = [at for at in diagram.positions.values() if math.isfinite(at[0] + at[1])] or [(0, 0)]
    middles = (sorted(side, key=abs)[(len(side) - 1) // 2] for side in zip(*finite, strict=True))
    left, top = (middle if abs(middle) > REACH / 2 else 0 for middle in middles)
    if left or top:
        report.note("The drawing lay too far out, and is moved as a whole")

    positions = {}
    for name, (x, y) in diagram.positions.items():
        if _is_near(at := (x - left, y - top)):
            positions[name] = at
        else:
            report.note("Nodes that lay too far out are placed afresh", name)

    def fitted(box: Box) -> Box:
        box = replace(box, x=box.x - left, y=box.y - top)
        if not _is_near((box.x, box.y)):
            report.note("Notes and groups that lay too far out are moved")
            box = replace(box, x=0.0, y=0.0)
        if not _is_near((box.width, box.height)):
            report.note("Notes and groups too large to draw are given the usual size")
            box = replace(box, width=Box.width, height=Box.height)
        return box

    groups = {
        name: group.replace(area=group.area and fitted(group.area))
        for name, group in diagram.groups.items()
    }
    return diagram.replace(positions=positions, notes=map(fitted, diagram.notes), groups=groups)


def _is_near(pair: Point) -> bool:
    return abs(pair[0]) <= REACH and abs(pair[1]) <= REACH
