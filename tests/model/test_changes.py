import gc
import pickle
import random
import weakref

import pytest

import bnedit
from bnedit import Changes, Network, Node, edits
from bnedit.caching import cached_by_nodes
from bnedit.model.changes import Replacement


@pytest.fixture
def net():
    return Network(
        [
            Node("Rain", table=[0.2, 0.8]),
            Node("Sprinkler", ["on", "low", "off"], table=[0.3, 0.1, 0.6]),
            Node("Wet", parents=["Rain"], table=[[0.9, 0.1], [0.1, 0.9]]),
        ]
    )


def test_each_kind_of_change_is_named(net):
    assert Changes(net, edits.add_node(net, Node("Fog"))).added == ("Fog",)
    removal = Changes(net, edits.remove_nodes(net, ["Rain"]))
    assert (removal.removed, removal.rewired) == (("Rain",), ("Wet",))
    state = Changes(net, edits.add_state(net, "Rain"))
    assert (state.restated, state.renumbered, state.rewired) == (("Rain",), ("Rain", "Wet"), ())
    numbers = Changes(net, edits.set_table(net, "Rain", [0.5, 0.5]))
    assert numbers.renumbered == ("Rain",)
    assert numbers.affects_answers and not numbers.affects_outline
    assert Changes(net, net.replace(nodes=list(net.nodes.values())[::-1])).reordered


def test_words_positions_and_equal_copies_affect_no_answer(net):
    titled = Changes(net, edits.describe_node(net, "Rain", title="Shower"))
    assert titled.relabelled == titled.edited == ("Rain",)
    assert titled.affects_outline and not titled.affects_answers
    assert Changes(net, edits.move_nodes(net, {"Rain": (1, 2)})).parts == {"diagram"}
    assert Changes(net, pickle.loads(pickle.dumps(net))).parts == set()
    seen = Changes(net, edits.set_finding(net, "Wet", "yes"))
    assert seen.parts == {"findings"} and seen.affects_answers and not seen.affects_priors


def test_removing_one_node_and_adding_another_is_no_rename(net):
    new = edits.add_node(edits.remove_nodes(net, ["Rain"]), Node("Earthquake"))
    changes = Changes(net, new)
    assert (changes.removed, changes.added, changes.renamed) == (("Rain",), ("Earthquake",), {})
    assert changes.follow(["Rain", "Wet"]) == ("Wet",)


def test_a_file_read_again_shares_no_renames(net, tmp_path):
    bnedit.save(net, tmp_path / "rain.bnedit")
    renamed = edits.rename_node(net, "Rain", "Storm")
    assert Changes(renamed, bnedit.load(tmp_path / "rain.bnedit")).renamed == {}


def test_a_node_that_takes_the_name_of_a_removed_one_is_not_that_node(net):
    new = edits.rename_node(edits.remove_nodes(net, ["Rain"]), "Sprinkler", "Rain")
    changes = Changes(net, new)
    assert (changes.removed, changes.renamed) == (("Rain",), {"Sprinkler": "Rain"})
    assert Changes(new, net).added == ("Rain",)


def test_states_can_swap_names_and_merging_is_no_rename(net):
    swapped = edits.name_states(net, "Rain", ["no", "yes"])
    assert Changes(net, swapped).renamed_states == {"Rain": {"yes": "no", "no": "yes"}}
    merged = edits.merge_states(net, "Sprinkler", ["on", "low"], "running")
    assert Changes(net, merged).renamed_states == {}
    assert Changes(net, edits.reorder_states(net, "Rain", ["no", "yes"])).renamed_states == {}


@pytest.mark.parametrize("seed", range(10))
def test_renames_compose_between_any_two_versions(seed):
    """Descriptions and values, which edits carry along, say which node and state is which."""
    rng = random.Random(seed)
    names, words = list("ABCDEFG"), list("pqrst")
    versions = [Network(Node(n, words[:3], description=n, values=[0, 1, 2]) for n in names[:5])]
    for _ in range(30):
        net = rng.choice(versions[-3:])
        name = rng.choice(list(net))
        if rng.random() < 0.5:
            net = edits.rename_node(net, name, rng.choice([n for n in names if n not in net]))
        elif rng.random() < 0.8 or len(net) < 3:
            net = edits.name_states(net, name, rng.sample(words, 3))
        else:
            net = edits.remove_nodes(net, [name])
        versions.append(net)
    for _ in range(40):
        old, new = rng.choice(versions), rng.choice(versions)
        heirs = {node.description: node for node in new.nodes.values()}
        pairs = [(n, heirs[n.description]) for n in old.nodes.values() if n.description in heirs]
        changes = Changes(old, new)
        assert changes.kept == {was.name: now.name for was, now in pairs}
        assert changes.renamed_states == {
            now.name: {a: b for a, b in zip(was.states, now.states, strict=True) if a != b}
            for was, now in pairs
            if was.states != now.states
        }


def test_notices_add_up_and_are_not_repeated_later_or_on_undoing(net):
    told = edits.rename_node(net.recording("First."), "Rain", "Storm").recording("Second.")
    assert Changes(net, told).notices == ("First.", "Second.")
    assert Changes(told, net).notices == ()
    assert Changes(told, edits.add_state(told, "Wet")).notices == ()


def test_the_record_is_no_part_of_the_value_and_holds_no_network(net):
    between = edits.rename_node(net, "Rain", "Storm").recording("Told.")
    back, gone = edits.rename_node(between, "Storm", "Rain"), weakref.ref(between)
    del between
    gc.collect()
    assert gone() is None
    assert back == net
    assert b"Told" not in pickle.dumps(back)
    assert pickle.loads(pickle.dumps(back)) == net


def test_a_replacement_keeps_no_node_even_of_the_same_name(net):
    changes = Replacement(net, net)
    assert changes.added == changes.removed == tuple(net)
    assert changes.follow(net) == () and changes.affects_answers


def test_what_is_cached_by_nodes_outlives_a_finding_but_not_an_edit(net):
    calls = []
    first_cell = cached_by_nodes(lambda net: calls.append(net) or net["Rain"].table.flat[0])
    assert first_cell(net) == first_cell(edits.set_finding(net, "Rain", "yes")) != 0.125
    assert len(calls) == 1
    assert first_cell(edits.set_probability(net, "Rain", 0, 0, 0.125)) == 0.125


def test_what_was_cached_of_earlier_nodes_is_not_pickled(net):
    net = net.with_nodes(net["Rain"].replace(description="Since withdrawn"))
    assert cached_by_nodes(len)(net) == len(net)
    assert b"withdrawn" not in pickle.dumps(net.with_nodes(net["Rain"].replace(description="")))
