"""A seeded user who presses whatever is on show, often without waiting for the last answer."""

import random
import time
from contextlib import suppress

import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QComboBox,
    QLineEdit,
    QMenu,
    QPlainTextEdit,
    QPushButton,
    QToolButton,
    QWidget,
)
from shiboken6 import isValid

import bnedit
from bnedit import edits
from bnedit.formats import example_names, prepare_save
from bnedit.layout import place_missing
from bnedit.learning import sample_cases, write_cases
from bnedit.model import Between, BneditError, Do, FileError, Network, Node
from bnedit.model.language import quote_name
from bnedit.ui.explain.joint import DENTIST
from tests.support.gestures import LEFT, NO_KEYS, SHIFT, Hands, settle
from tests.support.varied import (
    AWKWARD_NAMES,
    pick,
    random_edit,
    random_finding,
    shuffled,
    varied_network,
)

# These would end the run, or restyle every window of the test process.
_LEFT_ALONE = ("file.quit", "file.close", "help.about", "view.full_screen", "view.theme")
_KEYS = (
    "Return", "Escape", "Tab", "Space", "Delete", "Backspace", "Up", "Down", "Left", "Right",
    "Shift+Down", "Shift+Right", "End", "F2", "Ctrl+A", "Ctrl+C", "Ctrl+V", "Ctrl+Z", "1", "A",
)  # fmt: skip
_NUMBERS = ("0", "1", "0.3", "25%", "1/4", "1e-300", "-1", "7", "nan", "0, 5, 10", "")
_MOST_NODES = 30


def _with_markup():
    names = ["<b>A</b> & co", "{x} %s $y", 'say "hi"', "é中😀", "a" * 200]
    return Network(
        Node(name, ["<i>", "&amp;", "0"][: 1 + at % 3], names[max(at - 2, 0) : at])
        for at, name in enumerate(names)
    )


def _impossible():
    return bnedit.example("burglary-logic").replace(findings={"Alarm": "yes", "JohnCalls": "no"})


class Monkey:
    def __init__(self, window, seed, folder):
        self.window, self.session, self.hands = window, window.session, Hands(window)
        self.rng, self.folder = np.random.default_rng(seed), folder
        self.log = []
        self._moves = {
            self.trigger_action: 22,
            self.poke_widget: 26,
            self.type_text: 8,
            self.press_key: 8,
            self.select: 8,
            self.use_canvas: 6,
            self.use_node_menu: 3,
            self.enter_finding: 5,
            self.edit: 5,
            self.undo: 6,
            self.open_cases: 1,
            self.switch_file: 2,
        }

    def step(self, move=None):
        weights = np.array(list(self._moves.values()))
        move = move or self.rng.choice(list(self._moves), p=weights / weights.sum())
        front = self._front()
        if front is not None:
            move = self.poke_widget if self.rng.random() < 0.7 else front.close
        elif len(self.session.network) > _MOST_NODES:
            move = self.switch_file
        self.log.append(move.__name__)
        move()
        self.pause()

    def pause(self):
        if self.rng.random() < 0.6:
            settle()

    def answer_file_dialog(self, parent, title, start, filters, to_save):
        if to_save:
            suffix = pick(self.rng, filters.split("*")[1:]).split()[0].partition(")")[0]
            return self.folder / f"saved{suffix}"
        return pick(self.rng, [None, *sorted(self.folder.iterdir())])

    def _front(self):
        return QApplication.activePopupWidget() or QApplication.activeModalWidget()

    def _note(self, what):
        self.log[-1] += f" {what}"
        return what

    def _on_show(self, kinds):
        top = self._front() or self.window
        return [
            widget
            for widget in (top, *top.findChildren(QWidget))
            if isinstance(widget, kinds) and widget.isEnabled() and widget.isVisible()
        ]

    def _point_in(self, widget):
        return QPoint(*(self.rng.random(2) * widget.size().toTuple()).astype(int).tolist())

    def trigger_action(self):
        keys = [
            action.key
            for action, built in self.window.commands
            if built.isEnabled() and not action.key.startswith(_LEFT_ALONE)
        ]
        self.window.action(self._note(pick(self.rng, keys))).trigger()

    def poke_widget(self):
        bars = (self.window.menuBar(), self.window.toolbar)
        widgets = [
            widget
            for widget in self._on_show(pick(self.rng, [QAbstractButton, QWidget]))
            if not any(bar.isAncestorOf(widget) for bar in bars)
            and not widget.inherits("QLabel")
            and (self._front() or self.window) is widget.window()
        ]
        if not widgets:
            return
        widget = pick(self.rng, widgets)
        self._note(f"{type(widget).__name__} {widget.property('text') or widget.accessibleName()}")
        if isinstance(widget, QComboBox):
            QTest.keyClick(widget, pick(self.rng, [Qt.Key.Key_Up, Qt.Key.Key_Down]))
        elif isinstance(widget, QPushButton | QToolButton) and widget.menu():
            self._choose_from(widget.menu())
        else:
            click = QTest.mouseDClick if self.rng.random() < 0.15 else QTest.mouseClick
            point = self._point_in(widget)
            QTest.mouseMove(widget, point)
            if isValid(widget):  # An answer that came during the move may have replaced it.
                click(widget, LEFT, pos=point)
            if QApplication.mouseButtons():  # A widget's double click comes without its release.
                QTest.mouseRelease(self.window.windowHandle(), LEFT, pos=QPoint(-1, -1))

    def _choose_from(self, menu):
        menu.aboutToShow.emit()
        if actions := [action for action in menu.actions() if action.isEnabled()]:
            action = pick(self.rng, actions)
            self._note(action.text())
            if inner := QMenu.menuInAction(action):
                self._choose_from(inner)
            else:
                action.hover()
                action.trigger()

    def _text(self):
        nodes = list(self.session.network.nodes.values()) or [Node("A", ["yes", "no"])]
        first, second = pick(self.rng, nodes), pick(self.rng, nodes)
        a, b = quote_name(first.name), quote_name(second.name)
        x, y = (quote_name(pick(self.rng, node.states)) for node in (first, second))
        questions = [
            f"P({a}={x} | {b}={y})", f"P({a} | do({b}={y}))", f"P({a}, {b})", f"{a} indep {b}",
            f"E({a} | {b} > 1)", f"P({a}@2 | {b}@1={y})", f"Normal({a}, 2)", f"{a} * {b}",
            f"P({a}={x}) > 0.2", f"{a}={x} or {b}={y}", f"P({a} |", first.name, DENTIST,
        ]  # fmt: skip
        return pick(self.rng, pick(self.rng, [questions, questions, _NUMBERS, AWKWARD_NAMES]))

    def type_text(self):
        if fields := self._on_show(QLineEdit | QPlainTextEdit):
            field = pick(self.rng, fields)
            self._note(field.accessibleName())
            QApplication.clipboard().setText(self._note(self._text()))
            field.setFocus()
            field.selectAll()
            field.paste()
            if self.rng.random() < 0.8:
                QTest.keyClick(QApplication.activePopupWidget() or field, Qt.Key.Key_Return)

    def press_key(self):
        chord = QKeySequence(self._note(pick(self.rng, _KEYS)))[0]
        QTest.keyClick(self.window.windowHandle(), chord.key(), chord.keyboardModifiers())

    def select(self):
        count = pick(self.rng, [0, 1, 1, 1, 2, 2, 4])
        self.session.select(self._note(shuffled(self.rng, self.session.network)[:count]))

    def use_canvas(self):
        hands, net = self.hands, self.hands.canvas.scene.geometry.names
        if not hands.canvas.isVisible():
            self.window.show_page("network")
            return
        points = [self._point_in(hands.canvas)]
        for name in shuffled(self.rng, net)[:2]:
            points += [hands.title(name), hands.handle(name), hands.rect(name).center()]
            points[-1] = hands.at(points[-1])
        points = [point for point in points if hands.canvas.rect().contains(point)]
        start, end = pick(self.rng, points), pick(self.rng, points)
        keys = pick(self.rng, [NO_KEYS, NO_KEYS, SHIFT])
        gestures = {
            "click": lambda: hands.click(start, keys),
            "double click": lambda: hands.double_click(start),
            "drag": lambda: hands.drag(start, end, keys),
            "hover": lambda: hands.move(start),
        }
        gestures[self._note(pick(self.rng, gestures))]()

    def use_node_menu(self):
        if self.session.network:
            name = self._note(pick(self.rng, self.session.network.drawn))
            self.session.select([name])
            menu = self.window.node_menu(name)
            self._choose_from(menu)
            menu.deleteLater()

    def enter_finding(self):
        if net := self.session.network:
            name = pick(self.rng, net.drawn)
            number = round(self.rng.normal(5, 20), 1)
            finding = (
                pick(self.rng, [number, Between(number), Between(number, number + 9), Do(number)])
                if net[name].is_quantity
                else random_finding(self.rng, net[name])
            )
            finding, key = self._note(finding), self.session.now(name)
            self.session.apply("Enter", lambda net: edits.set_finding(net, key, finding))

    def edit(self):
        label, edit = random_edit(self.rng, self.session.network)
        self.session.apply(self._note(label), edit)

    def undo(self):
        for _ in range(self.rng.integers(1, 4)):
            self.window.action(pick(self.rng, ["edit.undo", "edit.undo", "edit.redo"])).trigger()

    def open_cases(self):
        path = self.folder / "cases.csv"
        with suppress(BneditError):  # As for a formula that has no value.
            write_cases(sample_cases(self.session.network, 40, {}), path)
        if path.exists():
            self.window.open_path(path)

    def switch_file(self):
        makers = {
            "empty": Network,
            "markup": _with_markup,
            "impossible": _impossible,
            "varied": lambda: varied_network(int(self.rng.integers(1000))),
            "example": lambda: bnedit.example(self._note(pick(self.rng, example_names()))),
        }
        net = makers[self._note(pick(self.rng, [*makers, "varied", "example"]))]()
        self.window.document.begin(place_missing(net), "Untitled")


class ExampleMonkey(Monkey):
    """Keeps to some of the examples, and returns to one whenever the canvas is empty."""

    def __init__(self, window, seed, folder, examples):
        super().__init__(window, seed, folder)
        self.examples = examples

    def step(self, move=None):
        super().step(move if self.session.network else self.switch_file)

    def switch_file(self):
        net = bnedit.example(self._note(pick(self.rng, self.examples)))
        if net.time is not None:
            net = net.replace(time=net.time.replace(steps=3), findings={}, scenarios={})
        self.window.document.begin(net, "Untitled")


class HastyMonkey(Monkey):
    """Seldom waits, and opens, closes, saves and exports while other work is under way."""

    def __init__(self, window, seed, folder):
        super().__init__(window, seed, folder)
        self._moves |= {self.open_file: 8, self.use_file_menu: 14, self.use_clipboard: 10}

    def pause(self):
        for _ in range(self.rng.integers(4)):
            time.sleep(0.002)
            QApplication.processEvents()
        if self.rng.random() < 0.1:
            settle()

    def answer_file_dialog(self, parent, title, start, filters, to_save):
        if to_save and title == "Save as" and self.rng.random() < 0.5:
            return self.folder / "saved.bnedit"
        return super().answer_file_dialog(parent, title, start, filters, to_save)

    def open_file(self):
        """Often another version of the open network, on which a stray job would find its nodes."""
        net = pick(self.rng, [self.session.network, bnedit.example("sprinkler")])
        path = self.folder / f"{len(self.log)}{pick(self.rng, ['.bnedit', '.bnedit', '.xdsl'])}"
        with suppress(FileError):
            prepare_save(net, path).write()
        self.window.open_path(self._note(path))

    def use_file_menu(self):
        keys = [action.key for action, _ in self.window.commands if action.key.startswith("export")]
        keys += 2 * ["file.new", "file.save", "file.save_as", "file.export", "file.reload"]
        keys += 3 * ["file.close"] if self.window.has_document else []
        self.window.action(self._note(pick(self.rng, keys))).trigger()

    def use_clipboard(self):
        self.select()
        self.hands.canvas.setFocus()
        key = pick(self.rng, ["canvas.cut", "canvas.cut", "canvas.copy", "canvas.paste"])
        self.window.action(self._note(key)).trigger()

    def quit(self):
        """Ask to quit, and give up any unsaved work."""
        if (front := self._front()) is None:
            self.window.action("file.quit").trigger()
        elif buttons := [b for b in self._on_show(QPushButton) if b.text() == "Don't save"]:
            buttons[0].click()
        else:
            front.close()


def slowed(run):
    """For `_Job.run`: every job takes a moment, as it would on a large network."""
    rng = random.Random(0)

    def slow_run(job):
        time.sleep(rng.choice([0, 0.005, 0.03]))
        run(job)

    return slow_run
