"""Lines and rectangles that Qt reads straight from an array."""

import numpy as np
import pytest
from PySide6.QtCore import QLineF
from PySide6.QtGui import QImage, QPainter

from bnedit.ui.painting.geometry import as_rect, draw_lines, draw_rects


def painted(paint):
    image = QImage(100, 100, QImage.Format.Format_RGB32)
    image.fill(0xFFFFFF)
    with QPainter(image) as painter:
        paint(painter)
    return image


@pytest.mark.parametrize("count", [0, 1, 30])
def test_they_look_as_if_drawn_one_by_one(qapp, count):
    rows = np.sort(np.random.default_rng(0).uniform(0, 100, (4, count)), axis=0).T
    lines, rects = [QLineF(*row) for row in rows], [as_rect(row) for row in rows]
    assert painted(lambda p: draw_lines(p, rows)) == painted(lambda p: list(map(p.drawLine, lines)))
    assert painted(lambda p: draw_rects(p, rows)) == painted(lambda p: list(map(p.drawRect, rects)))
