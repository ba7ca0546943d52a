"""A large network is drawn again in later turns than the edit's. Here all count as large."""

from functools import partial

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest

from bnedit import edits
from bnedit.formats import example
from bnedit.layout import place_missing
from bnedit.layout.drawing import draw
from bnedit.ui import theme, turns
from bnedit.ui.widgets.choosers import NodeChooser


@pytest.fixture(autouse=True)
def all_are_large(monkeypatch):
    monkeypatch.setattr(turns, "MOST_NODES_AT_ONCE", 0)


def rename(session, old, new):
    session.apply("Rename", partial(edits.rename_node, old=old, new=new))


def test_the_picture_follows_in_later_turns(sprinkler, session, canvas, settle):
    scene = canvas.scene
    session.select(["Rain"])
    rename(session, "Rain", "Storm")
    canvas.repaint()
    assert "Rain" in scene.geometry.index
    assert canvas.selected_nodes() == ["Storm"]
    rename(session, "Storm", "Hail")
    settle()
    assert scene.drawing == draw(session.network)
    assert scene.selected == "Hail"
    assert scene.card("Hail").values == pytest.approx([0.5, 0.5])


def test_whoever_reads_the_scene_gets_the_edited_network(sprinkler, session, canvas):
    rename(session, "Rain", "Storm")
    assert canvas.scene.network is session.network
    assert "Storm" in canvas.scene.geometry.index


def test_what_is_pasted_is_selected_once_it_is_drawn(sprinkler, session, hands):
    hands.select("Rain")
    hands.keys("Ctrl+C", "Ctrl+V")
    (added,) = set(session.network) - set(sprinkler)
    assert hands.canvas.selected_nodes() == [added]


def test_a_dropped_node_is_drawn_later_and_found_under_the_pointer(sprinkler, session, hands):
    canvas, start, scene = hands.canvas, hands.title("Rain"), hands.canvas.scene
    hands.hold(start, end := start + QPoint(40, 30))
    QTest.mouseRelease(canvas, Qt.MouseButton.LeftButton, pos=end)
    assert scene.network is not session.network
    hands.settle()
    assert scene.drawing == draw(session.network)
    assert canvas.pointer.hover.name == "Rain"


def test_a_chooser_follows_later_unless_it_is_asked_for_a_node(sprinkler, session, window, settle):
    chooser = NodeChooser(session)
    chooser.setParent(window)
    chooser.show()
    chooser.set_name("Rain")
    rename(session, "Rain", "Storm")
    assert chooser.name == "Storm"
    settle()
    assert (chooser.currentText(), chooser.count()) == ("Storm", len(sprinkler))


def test_no_table_lingers_on_a_canvas_that_grows_meanwhile(sprinkler, session, canvas, settle):
    session.select(["Rain"])
    settle()
    rename(session, "Rain", "Storm")
    canvas.resize(canvas.width(), canvas.height() + 50)
    image = QImage(canvas.size(), QImage.Format.Format_RGB32)
    image.fill(Qt.GlobalColor.red)
    canvas.render(image, QPoint(), renderFlags=canvas.RenderFlag.DrawChildren)
    assert canvas.catching_up.is_waiting
    assert image.pixelColor(5, canvas.height() - 5) == theme.colours().canvas


def test_the_overview_keeps_its_picture_meanwhile(session, canvas, show, settle):
    net = show("insurance-risk")
    canvas.zoom_to(4)
    settle()
    assert canvas.overview.isVisible()
    before = canvas.overview.grab().toImage()
    rename(session, next(iter(net)), "First")
    assert canvas.overview.grab().toImage() == before
    assert canvas.catching_up.is_waiting


def test_steps_for_one_network_never_reach_the_next(sprinkler, session, canvas, show):
    rename(session, "Rain", "Storm")
    canvas.catching_up.then(partial(pytest.fail, "taken"))
    net = show("burglary")
    assert canvas.scene.geometry.index.keys() == set(net)


@pytest.mark.parametrize("is_edited", [False, True])
def test_a_network_is_fitted_in_later_turns_than_it_is_opened_in(
    sprinkler, session, canvas, settle, is_edited
):
    scene = canvas.scene
    canvas.zoom_to(4)
    session.load(place_missing(example("car")))
    canvas.repaint()
    assert scene.network is not session.network
    if is_edited:
        rename(session, next(iter(session.network)), "First")
    settle()
    assert scene.drawing == draw(session.network)
    assert canvas.visible_area().contains(scene.bounds())
