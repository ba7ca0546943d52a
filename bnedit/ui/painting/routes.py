"""The course of an arrow between two boxes, as the four points of a cubic Bézier curve.

Extents come in pairs, the parent's first, on their last two axes.
"""

from __future__ import annotations

from itertools import product

import numpy as np

from bnedit.layout.boxes import overlapping
from bnedit.model import Bools, Floats

_END_GAP = 3.0
_CLEARANCE = 6.0
_MOST_DETOUR = 1.3
_CORNER = 26.0
_SMALLEST_GAP_FOR_SWEEP = 24.0
_BOWS = np.array(
    [
        (side * reach, along)
        for reach in (70, 130, 200, 280, 380, 520)
        for along in (0.5, 0.25, 0.75)
        for side in (1, -1)
    ]
)
"""How far to the side an arrow bows and where along its length, in order of preference."""
_WIGGLES = np.array(
    sorted(product((0, 120, -120, 240, -240, 400, -400, 640, -640), repeat=2), key=np.linalg.norm)
)
"""How far to the side each control point lies, for an arrow that no single bow gets clear."""
_LOOP = np.array([(-76, -1), (-74, -44), (-26, -44), (-22, -3)])
_THIRDS: Floats = np.array([[3, 0], [2, 1], [1, 2], [0, 3]]) / 3
_T = np.linspace(0, 1, 33)
_WEIGHTS = np.column_stack([(1 - _T) ** 3, 3 * _T * (1 - _T) ** 2, 3 * _T**2 * (1 - _T), _T**3])


def points_along(curves: Floats) -> Floats:
    points: Floats = _WEIGHTS @ curves
    return points


def straight(extents: Floats) -> Floats:
    centres = _centres(extents)
    ends = border_points(extents, centres[:, ::-1])
    controls: Floats = _THIRDS @ ends
    return controls


def way_round(pair: Floats, obstacles: Floats) -> Floats | None:
    """The gentlest curve that meets no obstacle, if there is one that is no long detour."""
    longest = _MOST_DETOUR * np.hypot(*_axes(pair)[1])
    for family in (_sweeps, _bows, _wiggles):
        curves = family(pair)
        points = points_along(curves)
        short = np.hypot(*np.diff(points, axis=1).T).sum(axis=0) <= longest
        if short.any() and (clear := _are_clear(points[short], obstacles)).any():
            best: Floats = curves[short][clear.argmax()]
            return best
    return None


def _are_clear(points: Floats, obstacles: Floats) -> Bools:
    x, y = points[..., 0].copy(), points[..., 1].copy()
    near = obstacles[overlapping(obstacles, np.array([x.min(), y.min(), x.max(), y.max()]))]
    left, top, right, bottom = (near + np.repeat([-_CLEARANCE, _CLEARANCE], 2)).T[..., None, None]
    clear: Bools = ~((x > left) & (x < right) & (y > top) & (y < bottom)).any(axis=(0, 2))
    return clear


def beside(pair: Floats) -> Floats:
    """A curve that keeps clear of a straight arrow between the same boxes."""
    curve: Floats = _bows(pair)[0]
    return curve


def loops(extents: Floats) -> Floats:
    """Over the top right of each box, and back into it."""
    size = np.clip((extents[:, 2] - extents[:, 0]) / 208, 0.45, 1)[:, None, None]
    curves: Floats = extents[:, None, [2, 1]] + _LOOP * size
    return curves


def _sweeps(pair: Floats) -> Floats:
    """An S from one box's edge to the facing edge of the other, which keeps between two layers."""
    centres, curves = _centres(pair), []
    halves, span = pair[:, 2:] - centres, centres[1] - centres[0]
    for axis in (1, 0):
        gap = abs(span[axis]) - halves[:, axis].sum() - 2 * _END_GAP
        if gap >= _SMALLEST_GAP_FOR_SWEEP:
            room = np.maximum(halves[:, 1 - axis] - _CORNER, 0)
            offsets, lead = np.zeros((2, 2)), np.zeros(2)
            offsets[:, axis] = np.sign(span[axis]) * (halves[:, axis] + _END_GAP)
            offsets[:, 1 - axis] = np.clip(span[1 - axis] / 4, -room, room)
            lead[axis] = np.sign(span[axis]) * gap * 0.6
            start, tip = centres[0] + offsets[0], centres[1] - offsets[1]
            slant = (tip - start) / 8
            curves.append([start, start + lead + slant, tip - lead - slant, tip])
    return np.array(curves).reshape(-1, 4, 2)


def _bows(pair: Floats) -> Floats:
    start, span, sideways = _axes(pair)
    controls = (start + _BOWS[:, 1:] * span + _BOWS[:, :1] * sideways)[:, None]
    ends = border_points(pair, controls)
    inner = (ends + 2 * controls) / 3
    return np.concatenate([ends[:, :1], inner, ends[:, 1:]], axis=1)


def _wiggles(pair: Floats) -> Floats:
    start, span, sideways = _axes(pair)
    controls = start + np.outer((0.25, 0.75), span) + _WIGGLES[..., None] * sideways
    ends = border_points(pair, controls)
    return np.concatenate([ends[:, :1], controls, ends[:, 1:]], axis=1)


def _axes(pair: Floats) -> tuple[Floats, Floats, Floats]:
    """The parent's centre, the step to the child's, and a unit step to the side of that."""
    start, end = _centres(pair)
    span = end - start
    return start, span, span[::-1] * (-1, 1) / max(np.hypot(*span), 1e-9)


def _centres(extents: Floats) -> Floats:
    return (extents[..., :2] + extents[..., 2:]) / 2


def border_points(extents: Floats, towards: Floats) -> Floats:
    """Where lines from the middles of the extents to these points leave them."""
    centres = _centres(extents)
    reach = extents[..., 2:] - centres + _END_GAP
    direction = towards - centres
    shares = reach / np.maximum(np.abs(direction), 1e-9)
    points: Floats = centres + direction * np.minimum(shares[..., :1], shares[..., 1:])
    return points


def line_meets(starts: Floats, tips: Floats, extents: Floats) -> Bools:
    """Whether the endless lines through these points pass through the extents."""
    halves = (extents[..., 2:] - extents[..., :2]) / 2
    away, span = extents[..., :2] + halves - starts, tips - starts
    off_line = np.abs(span[..., 0] * away[..., 1] - span[..., 1] * away[..., 0])
    meets: Bools = off_line <= (halves * np.abs(span[..., ::-1])).sum(axis=-1)
    return meets
