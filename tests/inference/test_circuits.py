"""Every kind of circuit against enumeration, and when each is compiled."""

import math

import numpy as np
import pytest

from benchmarks.harness import forget_plans, generated
from bnedit import Engine
from bnedit.inference import circuit_cache
from bnedit.inference.circuit import (
    EnumeratedJoint,
    circuit_leaves,
    direct,
    direct_circuit,
    enumeration,
)
from bnedit.inference.dtree import dtree_from_order
from bnedit.inference.evidence import IndexedEvidence
from bnedit.inference.factor_graph import FactorGraph
from tests.support.enumeration import joint_table, marginal
from tests.support.findings import possible_findings
from tests.support.networks import random_network, sprinkler


@pytest.mark.parametrize("most_listed", [0, 8, 1000])
@pytest.mark.parametrize("seed", range(15))
def test_direct_circuits_and_joint_tables_match_enumeration(seed, most_listed, monkeypatch):
    monkeypatch.setattr(direct, "_MOST_LISTED_TERMS", most_listed)
    monkeypatch.setattr(enumeration, "_MOST_WORLDS_IN_A_ROW", most_listed)
    net = random_network(seed, size=1 + seed % 7, most_states=4, zeros=0.3)
    graph = FactorGraph(net)
    leaves, sizes = circuit_leaves(graph)
    order = np.random.default_rng(seed).permutation(list(sizes)).tolist()
    circuit = direct_circuit(graph, dtree_from_order(leaves, sizes, frozenset(), order))
    table = EnumeratedJoint(graph)
    assert circuit.load(graph.tables_of(net)) == table.load(graph.tables_of(net)) == []
    for click in range(5):
        findings = possible_findings(net, seed + click, kinds=("state", "ruled out", "report"))
        evidence, joint = IndexedEvidence.read(net, graph, findings), joint_table(net, findings)
        expected = np.concatenate([marginal(net, joint, name) for name in net])
        for log_total, masses in table.posteriors(evidence), circuit.posteriors(evidence):
            assert log_total + evidence.log_scale == pytest.approx(math.log(joint.sum()), abs=1e-12)
            np.testing.assert_allclose(graph.normalised(masses), expected, atol=1e-12)
        for name, gradient in zip(net, circuit.table_gradients(range(len(net))), strict=True):
            family = marginal(net, joint, *net[name].parents, name).ravel()
            np.testing.assert_allclose(gradient * net[name].table.ravel(), family, atol=1e-12)


@pytest.fixture
def compiled(monkeypatch):
    """The kinds of circuit compiled so far."""
    kinds = []

    def watch(name, kind):
        original = getattr(circuit_cache, name)
        monkeypatch.setattr(circuit_cache, name, lambda *a: kinds.append(kind) or original(*a))

    watch("direct_circuit", "direct")
    watch("compile_circuit", "tuned")
    forget_plans()
    return kinds


def test_only_a_long_run_of_questions_pays_for_tuning(compiled):
    engine = Engine(generated(40, reach=4))
    first = [engine.infer({"N9": "s0"}).array("N3") for _ in range(5)][-1]
    assert compiled == ["direct"]
    last = [engine.infer({"N9": "s0"}).array("N3") for _ in range(200)][-1]
    assert compiled == ["direct", "tuned"]
    np.testing.assert_allclose(last, first)


def test_a_question_about_a_corner_compiles_nothing(compiled):
    Engine(generated(200, reach=4)).infer({"N2": "s0"}, ["N0"])
    assert not compiled


def test_a_display_gets_its_answer_before_tuning(compiled):
    answers = Engine(generated(40, reach=4)).refine()
    next(answers)
    assert "tuned" not in compiled
    list(answers)
    assert compiled[-1] == "tuned"


def test_a_handful_of_nodes_is_never_compiled(compiled):
    engine = Engine(sprinkler())
    for _ in range(200):
        list(engine.refine({"Rain": "yes"}))
    assert not compiled
