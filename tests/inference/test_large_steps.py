"""The ways of computing that only large networks reach by themselves."""

import math

import numpy as np
import pyagrum
import pytest

from benchmarks.harness import generated, to_pyagrum
from bnedit import Cases, Engine
from bnedit.inference.batches import routing
from bnedit.inference.circuit import blocks, circuit_dtree, compile_circuit, compiling
from bnedit.inference.evidence import IndexedEvidence
from bnedit.inference.factor_graph import FactorGraph
from bnedit.model import no_progress
from tests.support.enumeration import joint_table, marginal
from tests.support.findings import possible_findings
from tests.support.networks import random_network


@pytest.fixture
def rng(seed, monkeypatch):
    """It also decides how each step is done."""
    rng = np.random.default_rng(seed)
    monkeypatch.setattr(compiling, "_LEAST_BLOCK_TERMS", 0)
    monkeypatch.setattr(compiling, "LEAST_BLOCK_TIME", 0)
    monkeypatch.setattr(blocks, "block_time", lambda *_: rng.choice([1, 1, math.inf]))
    monkeypatch.setattr(blocks, "is_thin", lambda *_: rng.random() < 0.5)
    monkeypatch.setattr(blocks, "_SLICED_ABOVE_TIME", 0)
    return rng


@pytest.mark.parametrize("seed", range(40))
def test_any_mixture_of_blocks_and_levels_matches_enumeration(seed, rng):
    net = random_network(seed, size=8, most_states=4, zeros=0.4)
    graph = FactorGraph(net)
    tables = graph.tables_of(net)
    tree = circuit_dtree(graph, no_progress)
    circuit = compile_circuit(graph, tree, [table > 0 for table in tables], no_progress)
    with_gradients = compile_circuit(graph, tree, None, no_progress)
    assert circuit.load(tables) == with_gradients.load(tables) == []
    for click in range(12):
        kinds = ("state", "state", "state", "ruled out", "report")
        findings = possible_findings(net, seed + click // 3, most=rng.integers(5), kinds=kinds)
        given, joint = IndexedEvidence.read(net, graph, findings), joint_table(net, findings)
        log_total, masses = circuit.posteriors(given)
        assert log_total + given.log_scale == pytest.approx(math.log(joint.sum()), abs=1e-12)
        expected = np.concatenate([marginal(net, joint, name) for name in net])
        np.testing.assert_allclose(masses, expected, atol=1e-12)
        with_gradients.posteriors(given)
        for name, gradients in zip(
            net, with_gradients.table_gradients(range(len(net))), strict=True
        ):
            family = marginal(net, joint, *net[name].parents, name)
            np.testing.assert_allclose(
                gradients * net[name].table.ravel(), family.ravel(), atol=1e-12
            )


@pytest.mark.parametrize("seed", range(30))
def test_what_a_circuit_keeps_between_single_changes_stays_true(seed, rng):
    net = random_network(seed, size=8, most_states=4, zeros=0.4 * (seed % 2))
    graph, findings = FactorGraph(net), {}
    supports = [table > 0 for table in graph.tables_of(net)]
    circuit = compile_circuit(graph, circuit_dtree(graph, no_progress), supports, no_progress)
    for _ in range(30):
        node, change = net[rng.choice(list(net))], rng.integers(5)
        if change == 0:
            table = node.table * rng.uniform(0.1, 1, node.table.shape)
            net = net.with_nodes(node.replace(table=table / table.sum(axis=-1, keepdims=True)))
        elif change < 3:
            findings[node.name] = str(rng.choice(node.states))
        else:
            findings.pop(rng.choice([*findings, node.name]), None)
        assert circuit.load(graph.tables_of(net)) == []
        found = circuit.posteriors(IndexedEvidence.read(net, graph, findings))
        joint = joint_table(net, findings)
        assert (found is None) == (joint.sum() == 0)
        if found:
            expected = np.concatenate([marginal(net, joint, name) for name in net])
            assert found[0] == pytest.approx(math.log(joint.sum()), abs=1e-12)
            np.testing.assert_allclose(found[1], expected, atol=1e-12)


@pytest.mark.parametrize("count", [1, 2, 3, 40])
@pytest.mark.parametrize("short_time", [0, math.inf])
def test_a_few_cases_of_a_wide_network_match_single_answers(count, short_time, monkeypatch):
    monkeypatch.setattr(routing, "_SHORT_TIME", short_time)
    net, rng = generated(40, count, most_parents=4, reach=9), np.random.default_rng(count)
    engine = Engine(net)
    drawn = engine.sample(count)
    codes = {name: np.where(rng.random(count) < 0.7, -1, drawn.codes[name]) for name in net}
    scores = engine.score(Cases(drawn.states, codes, drawn.weights), net)
    for row in range(count):
        beliefs = engine.infer({n: net[n].states[c[row]] for n, c in codes.items() if c[row] >= 0})
        assert all(np.allclose(scores[n][row], beliefs.array(n), rtol=0, atol=1e-12) for n in net)


@pytest.mark.parametrize("seed", range(3))
def test_clicks_on_wide_networks_match_pyagrum(seed):
    net = generated(45, seed, most_parents=4, most_states=5, reach=9)
    engine, peer = Engine(net), pyagrum.LazyPropagation(to_pyagrum(net))
    rng = np.random.default_rng(seed)
    for _ in range(6):
        evidence = {str(name): "s1" for name in rng.permutation(list(net))[:6]}
        beliefs = engine.infer(evidence)
        peer.setEvidence(evidence)
        assert beliefs.log_evidence == pytest.approx(math.log(peer.evidenceProbability()))
        for name in net:
            np.testing.assert_allclose(beliefs.array(name), peer.posterior(name)[:], atol=1e-10)
