"""Frames of the canvas beside a stock Qt scene, and a click to its painted bars.

Run as `python -m benchmarks.canvas [NETWORK ...]`. With no display, set QT_QPA_PLATFORM=offscreen.

"zoom" is a turning wheel, when most frames stretch the last picture; "painted afresh" is the frame
that follows a pause, and includes placing the names. "point" lights one node after another; the
stock scene only repaints. In munin's "fitted" view most nodes are dots, coloured by how far they
moved, while the stock scene paints every bar.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from statistics import median

import numpy as np
from PySide6.QtCore import QEventLoop, QPoint, QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from benchmarks.harness import print_table, seconds, shared_path
from benchmarks.stock_scene import StockView
from bnedit.formats import load
from bnedit.inference import Engine
from bnedit.layout import place_missing
from bnedit.ui import theme
from bnedit.ui.canvas.gestures.moving import Move
from bnedit.ui.canvas.picking import bar_line
from bnedit.ui.canvas.view import Canvas
from bnedit.ui.canvas.viewport import ZOOM_STEP
from bnedit.ui.results import Result
from bnedit.ui.runner import all_idle
from bnedit.ui.session import Session

NETWORKS = ("alarm", "andes", "munin")
SIZE = (1280, 720)
FRAMES, CLICKS = 40, 15
FRAME_MS = 1000 / 60

Frame = Callable[[int], object]


def settle() -> None:
    for _ in range(3):
        QApplication.processEvents()
        while not all_idle():
            QTest.qWait(1)


def opened(name: str) -> Canvas:
    session = Session()
    canvas = Canvas(session)
    canvas.resize(*SIZE)
    canvas.show()
    QTest.qWaitForWindowExposed(canvas)
    session.load(place_missing(load(shared_path(name))))
    canvas.catching_up.finish()
    settle()
    return canvas


def busiest_node(canvas: Canvas) -> str:
    """The node that has most others around it on the screen at 100%."""
    items = canvas.scene.drawing.items
    centres = np.array([item.centre for item in items.values()])
    around = (np.abs(centres[:, None] - centres) < np.array(SIZE) / 2).all(axis=-1).sum(axis=1)
    return list(items)[int(around.argmax())]


def frame_ms(frame: Frame) -> float:
    """The mean, so that an occasional dear frame counts."""

    def run() -> None:
        for number in range(FRAMES):
            frame(number)
            QApplication.processEvents()
            QApplication.processEvents()

    settle()
    return 1000 * seconds(run) / FRAMES


def frames(canvas: Canvas, stock: StockView, node: str) -> Iterator[tuple[str, Frame, Frame]]:
    session, net = canvas.session, canvas.session.network

    def way(number: int) -> int:
        """In and out over a range wide enough that a stretched picture must be painted afresh."""
        return 1 if (number + 10) % 40 < 20 else -1

    def circling(number: int) -> QPointF:
        return QPointF(np.sin(number / 5), 1 - np.cos(number / 5)) * 80 / canvas.zoom

    def there_and_back(number: int) -> int:
        return 1 if number < FRAMES / 2 else -1

    yield (
        "pan",
        lambda n: canvas.pan(QPointF(14, 8) * there_and_back(n)),
        lambda n: stock.pan(14 * there_and_back(n), 8 * there_and_back(n)),
    )
    middle, step = QPointF(*SIZE) / 2, ZOOM_STEP ** (1 / 3)
    yield (
        "zoom",
        lambda n: canvas.zoom_by(step ** way(n), middle),
        lambda n: stock.scale(step ** way(n), step ** way(n)),
    )
    yield (
        "zoom, painted afresh",
        lambda n: canvas.zoom_to(canvas.zoom * step ** way(n)),
        lambda n: stock.scale(step ** way(n), step ** way(n)),
    )
    no_keys, geometry = Qt.KeyboardModifier.NoModifier, canvas.scene.geometry
    cards = map(canvas.view().mapRect, geometry.rects(geometry.nodes_in(canvas.visible_area())))
    titles = [
        QPointF(card.center().x() - 1, card.top() + min(10, card.height() / 2)) for card in cards
    ]
    canvas.pointer.move(titles[0], no_keys)
    yield (
        "point",
        lambda n: canvas.pointer.move(titles[n % len(titles)], no_keys),
        lambda n: stock.viewport().update(),
    )
    canvas.select([node])
    rect, arrows = canvas.scene.geometry.rect(node), [a for a in net.arrows if node in a]
    canvas.pointer.begin(Move(canvas, rect.center(), rect))
    yield (
        "drag",
        lambda n: canvas.pointer.move(canvas.view().map(rect.center() + circling(n)), no_keys),
        lambda n: stock.drag(node, circling(n), arrows),
    )
    canvas.pointer.cancel()
    canvas.select([])
    priors, cases = session.engine.infer(), session.engine.sample(4)
    results = []
    for case in range(4):
        seen = {n: net[n].states[cases.codes_for(net[n])[case]] for n in net.order[::5]}
        results.append(Result(net, seen, session.engine.infer(seen), priors, priors))

    def change_bars(number: int) -> None:
        session.shown = results[number % len(results)]
        session.shown_changed.emit()
        canvas.catching_up.finish()  # Or a large network's frame would go unpainted.

    yield "bars", change_bars, lambda n: stock.change_bars()


def frame_rows(name: str, canvas: Canvas) -> Iterator[list[object]]:
    canvas.zoom_to(1.0)  # The stock scene copies the cards at their full size.
    stock, node = StockView(canvas), busiest_node(canvas)
    stock.move(canvas.pos())
    for view in ("100%", "30%", "fitted"):
        canvas.fit()
        if view != "fitted":
            canvas.centre_on(
                QPointF(*canvas.scene.drawing.items[node].centre), int(view[:-1]) / 100
            )
        stock.look_as(canvas)
        for action, ours, theirs in frames(canvas, stock, node):
            QTest.qWait(250)
            own = frame_ms(ours)
            QTest.qWait(250)
            stock.show()
            QTest.qWaitForWindowExposed(stock)
            other = frame_ms(theirs)
            stock.hide()
            yield [name, view, action, own, other, own / other]


def click_row(name: str, canvas: Canvas) -> list[object]:
    """Observes and retracts states of the nodes in view, at 100%."""
    canvas.centre_on(QPointF(*canvas.scene.drawing.items[busiest_node(canvas)].centre), 1.0)
    session, geometry = canvas.session, canvas.scene.geometry
    shown = canvas.visible_area().adjusted(0, 0, -200, 0)
    names = [name for name in geometry.names if shown.contains(geometry.rect(name))]
    engine, loop = Engine(session.network), QEventLoop()
    engine.infer()
    session.result_changed.connect(loop.quit)

    def click(point: QPoint) -> None:
        QTest.mouseClick(canvas, Qt.MouseButton.LeftButton, pos=point)
        loop.exec()
        while canvas.catching_up.is_waiting:
            QApplication.processEvents()
        canvas.repaint()

    clicks, inferences = [], []
    for node in (names * CLICKS)[:CLICKS]:
        QTest.qWait(250)
        card = canvas.scene.card(node)
        state = max(card.face.rows, key=card.values.__getitem__)
        label = bar_line(canvas.scene_painter, node, state).p1() - QPointF(20, 0)
        clicks.append(seconds(lambda: click(canvas.view().map(label).toPoint())))  # noqa: B023
        settle()
        inferences.append(seconds(lambda: engine.infer(session.network.findings)))
        session.undo()
        settle()
    whole, inference = 1000 * median(clicks), 1000 * median(inferences)
    return [name, whole, inference, (whole - inference) / FRAME_MS]


def main() -> None:
    QApplication([])
    theme.apply("light")
    clicks = []

    def rows() -> Iterator[list[object]]:
        for name in sys.argv[1:] or NETWORKS:
            canvas = opened(name)
            clicks.append(click_row(name, canvas))
            yield from frame_rows(name, canvas)
            canvas.close()

    print_table(["network", "view", "frame", "bnedit, ms", "stock Qt, ms", "ratio"], rows())
    print_table(["network", "click to paint, ms", "engine, ms", "the rest, in frames"], clicks)


if __name__ == "__main__":
    main()
