"""The longest that each gesture holds the window's thread, on very large networks.

A block is one turn of the event loop. By the clock it includes waiting for a worker to let go of
the interpreter. Processor time holds up under other load: the thread's own is the least that the
block can take, and that of all threads about the most.

Run: python -m benchmarks.window [nodes] [causes] [findings] [munin] [quantities] [steps]
"""

from __future__ import annotations

import gc
import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from operator import methodcaller
from pathlib import Path
from typing import Any

from PySide6.QtCore import QPoint, QPointF, QSettings, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

import bnedit
from benchmarks.continuous import gaussian
from benchmarks.harness import generated, print_table, shared_path
from benchmarks.temporal import chains, observations
from bnedit import Network, Node, edits
from bnedit.layout import place_missing
from bnedit.model import Diagram, NoisyMax, Time
from bnedit.ui import findings, theme
from bnedit.ui.explain.inquiry import PANEL, WORKING
from bnedit.ui.features import FEATURES
from bnedit.ui.garbage import Collector
from bnedit.ui.runner import Runner
from bnedit.ui.window import Window

Gestures = Iterator[tuple[str, Callable[[], object]]]
_QUIET_PAUSES = 20
_TURNS_A_PAUSE = 3
"""The real event loop pauses only once it has nothing left to do."""
_LONGEST_WAIT = 4.0
_CLOCKS = {
    "Longest block, ms": time.perf_counter,
    "Processor time, ms": time.thread_time,
    "Of all threads, ms": time.process_time,
}


def longest_block(window: Window, gesture: Callable[[], object]) -> list[float]:
    """Milliseconds by each of `_CLOCKS`, until the work that the gesture started is on show.

    An analysis that takes longer than `_LONGEST_WAIT` seconds is left running.
    """
    longest = dict.fromkeys(_CLOCKS.values(), 0.0)
    quiet, turn, session, began = 0, gesture, window.session, time.process_time()
    while quiet < _QUIET_PAUSES:
        for _ in range(_TURNS_A_PAUSE):
            starts = {clock: clock() for clock in longest}
            turn()
            longest = {clock: max(longest[clock], clock() - at) for clock, at in starts.items()}
            turn = QApplication.processEvents
        is_busy = session.pending or session.editing.busy
        if time.process_time() - began < _LONGEST_WAIT:
            is_busy |= any(runner.busy for runner in window.findChildren(Runner))
        quiet = 0 if is_busy else quiet + 1
        time.sleep(0.02 if is_busy else 0.005)
    return [1000 * seconds for seconds in longest.values()]


def _opening(window: Window, net: Network) -> Callable[[], object]:
    if not net.diagram.positions:
        across = round(1.2 * len(net.drawn) ** 0.5)
        places = {
            n: (250.0 * (at % across), 200.0 * (at // across)) for at, n in enumerate(net.drawn)
        }
        net = net.replace(diagram=Diagram(places))
    return lambda: window.document.begin(net, "Untitled")


def _click(window: Window, name: str) -> Callable[[], object]:
    return partial(findings.observe, window.session, name, 0)


def _zoom(window: Window, factor: float) -> Callable[[], object]:
    canvas: Any = window.extensions.canvas
    return partial(canvas.zoom_by, factor, QPointF(400, 300))


def _dragging(window: Window, name: str) -> Gestures:
    canvas: Any = window.extensions.canvas
    yield "fit", window.action("canvas.fit").trigger
    start = canvas.view().map(canvas.scene.geometry.rect(name).center()).toPoint()
    end, left = start + QPoint(30, 20), Qt.MouseButton.LeftButton
    yield "press on one", partial(QTest.mousePress, canvas, left, pos=start)
    yield "drag them", partial(QTest.mouseMove, canvas, end)
    yield "drop them", partial(QTest.mouseRelease, canvas, left, pos=end)


def _editing(window: Window, parent: str, child: str) -> Gestures:
    session, saver = window.session, window.saver
    link = partial(edits.add_arrow, parent=parent, child=child)
    yield "add an arrow", partial(session.apply, "Add arrow", link)
    yield "select its child", partial(session.select, [child])
    enter = partial(edits.set_probability, name=child, row=0, column=0, probability=0.25)
    yield "edit a cell", partial(session.apply, "Edit", enter)
    with tempfile.TemporaryDirectory() as folder:
        window.document.path = path = Path(folder, "large.bnedit")
        yield "save", saver.save
        yield "reload", window.reloader.reload
        yield "open the file", partial(window.open_path, path)
        window.document.path = None


def many_nodes(window: Window) -> Gestures:
    net, session = generated(10_000, reach=6), window.session
    names, panel = list(net), window.page("node")
    yield "open", _opening(window, net)
    yield "a finding", _click(window, names[5000])
    yield "another finding", _click(window, names[5010])
    yield "zoom in", _zoom(window, 1.5)
    yield "zoom out", _zoom(window, 1 / 1.5)
    yield "search the list", partial(vars(panel)["nodes"].search.setText, "N1")
    yield "select a node", partial(session.select, [names[5005]])
    rename = partial(edits.rename_node, old=names[7], new="Seven")
    yield "rename a node", partial(session.apply, "Rename", rename)
    yield "undo that", session.undo
    for key in ("evidence", "explain", "analyse"):
        yield f"open {key.title()}", partial(window.show_page, key)
    yield "open Data", window.action("data.tables").trigger
    yield "close Data", partial(window.close_page, "data")
    yield "open Node", partial(window.show_page, "node")
    yield "select 1,000 nodes", partial(session.select, names[:1000])
    yield "copy them", window.action("canvas.copy").trigger
    yield "paste them", window.action("canvas.paste").trigger
    yield "undo that", session.undo
    yield "redo that", session.redo
    yield "select all", window.action("canvas.select_all").trigger
    yield "select 1,000 nodes", partial(session.select, names[2000:3000])
    yield from _dragging(window, names[2500])
    yield "delete them", window.action("canvas.delete").trigger
    yield "undo that", session.undo
    yield from _editing(window, names[5000], names[5005])


def many_causes(window: Window) -> Gestures:
    causes, session = [Node(f"C{at}", table=[0.001, 0.999]) for at in range(1000)], window.session
    definition = NoisyMax([[[0.8, 0.2], [0, 1]]] * len(causes), [0.01, 0.99])
    effect = Node("Effect", parents=[cause.name for cause in causes], definition=definition)
    yield "open", _opening(window, Network([*causes, effect]))
    yield "select the effect", partial(session.select, ["Effect"])
    yield "observe it", _click(window, "Effect")
    remove = partial(edits.remove_nodes, names=["C3"])
    yield "remove a cause", partial(session.apply_in_background, "Delete", remove)
    yield "undo that", session.undo
    for key in ("evidence", "explain", "analyse"):
        yield f"open {key.title()}", partial(window.show_page, key)
    yield "select all", window.action("canvas.select_all").trigger
    yield from _dragging(window, "C500")
    yield from _editing(window, "C1", "C2")


def many_findings(window: Window) -> Gestures:
    net, session = generated(2000, reach=6), window.session
    case, names = bnedit.Engine(net).sample(1), list(net)
    seen = {name: net[name].states[case.codes[name][0]] for name in names[::2]}
    yield "open", _opening(window, net.replace(findings=seen))
    yield "a finding", _click(window, names[1])
    yield "open Evidence", partial(window.show_page, "evidence")
    yield "open Explain", partial(window.show_page, PANEL)
    yield "a finding, with Explain on show", _click(window, names[3])
    yield "select a node", partial(session.select, [names[1001]])
    yield "Independence of one", window.action("explain.independence").trigger
    yield "Independence of two", partial(session.select, [names[1001], names[1005]])
    yield "Order", window.action("explain.reorder").trigger
    yield "Show the working", partial(window.show_page, WORKING)
    yield "a finding, with the working on show", _click(window, names[5])


def munin(window: Window) -> Gestures:
    net = place_missing(bnedit.load(shared_path("munin")))
    names = list(net)
    yield "open", _opening(window, net)
    yield "a finding", _click(window, names[0])
    yield "another finding", _click(window, names[500])
    yield "zoom in", _zoom(window, 1.5)
    yield "zoom out", _zoom(window, 1 / 1.5)


def _looking_around(window: Window, name: str) -> Gestures:
    yield "zoom in", _zoom(window, 1.5)
    yield "select a node", partial(window.session.select, [name])
    rename = partial(edits.rename_node, old=name, new="Renamed")
    yield "rename it", partial(window.session.apply, "Rename", rename)
    yield "undo that", window.session.undo
    for key in ("evidence", "explain", "analyse"):
        yield f"open {key.title()}", partial(window.show_page, key)


def many_quantities(window: Window) -> Gestures:
    yield "open", _opening(window, gaussian(200, "random"))
    for label, name in ("a finding", "X150"), ("another finding", "X50"):
        enter = partial(edits.set_finding, name=name, finding=1.0)
        yield label, partial(window.session.apply, "Observe", enter)
    yield from _looking_around(window, "X100")


def many_steps(window: Window) -> Gestures:
    nodes = [
        node.replace(name=renamed(name), parents=list(map(renamed, node.parents)))
        for renamed in (methodcaller("replace", "0", str(at), 1) for at in range(50))
        for name, node in chains(1, 3).nodes.items()
        if "@-" not in name
    ]
    net = Network(nodes, time=Time(1000))
    yield "open", _opening(window, net.replace(findings=observations(net, 1000)))
    yield "go to step 500", partial(window.session.look_at, 500)
    yield "a finding", _click(window, "X3")
    yield from _looking_around(window, "X7")


CASES: dict[str, tuple[str, Callable[[Window], Gestures]]] = {
    "nodes": ("10,000 nodes", many_nodes),
    "causes": ("A noisy-OR of 1,000 causes", many_causes),
    "findings": ("2,000 nodes, 1,000 findings", many_findings),
    "munin": ("munin", munin),
    "quantities": ("200 quantities", many_quantities),
    "steps": ("100 nodes over 1,000 steps", many_steps),
}


def rows(gestures: Callable[[Window], Gestures]) -> Iterator[list[object]]:
    gc.collect()
    window = Window()
    window.install(FEATURES)
    window.show_workspace()
    window.show()
    for label, gesture in gestures(window):
        yield [label, *longest_block(window, gesture)]
    window.close_without_asking()


def main() -> None:
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    application = QApplication([])
    theme.apply()
    Collector(application)
    with tempfile.TemporaryDirectory() as folder:
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder)
        for title, gestures in map(CASES.__getitem__, sys.argv[1:] or CASES):
            print_table([title, *_CLOCKS], rows(gestures))
    application.quit()


if __name__ == "__main__":
    main()
