"""Every kind of evidence and query, on random networks, against the full joint table."""

import math
from itertools import product

import numpy as np
import pytest

from benchmarks.harness import forget_plans
from bnedit import (
    Belief,
    Do,
    Engine,
    ImpossibleEvidence,
    Likelihood,
    Network,
    Node,
    NoisyMax,
    RuledOut,
)
from bnedit.inference import circuit_cache, conditioning
from bnedit.inference.batches import routing, sliced
from bnedit.inference.parameters import ParameterLayout
from bnedit.model import MISSING, Cases
from tests.support.enumeration import joint_table, marginal
from tests.support.findings import possible_findings
from tests.support.networks import random_network, random_rows

SEEDS = range(40)


def mixed_network(seed, size=7):
    """A random network in which some nodes are noisy-MAX."""
    net, rng = random_network(seed, size), np.random.default_rng(seed)
    nodes = []
    for node in net.nodes.values():
        if rng.random() < 0.3:
            count = len(node.states)
            causes = [random_rows(rng, (len(net[p].states), count), 0.3) for p in node.parents]
            definition = NoisyMax(causes, random_rows(rng, count, 0.3), rng.permutation(count))
            node = node.replace(definition=definition)
        nodes.append(node)
    return Network(nodes)


def any_findings(net, rng, most=4):
    findings = {}
    for name in map(str, rng.permutation(list(net))[: rng.integers(most + 1)]):
        states = net[name].states
        state = states[rng.integers(len(states))]
        weights = 3 * rng.random(len(states)) * (rng.random(len(states)) > 0.2)
        findings[name] = [state, state, RuledOut(state), Likelihood(weights), Do(state)][
            rng.integers(5)
        ]
    return findings


def assert_matches(net, beliefs, joint):
    for name in beliefs:
        expected = marginal(net, joint, name)
        np.testing.assert_allclose(beliefs.array(name), expected, atol=1e-11)
        assert list(beliefs[name].values()) == list(beliefs.array(name))
        assert ((beliefs.array(name) == 0) == (expected == 0)).all()


@pytest.mark.parametrize("method", ["as it comes", "elimination", "tuned circuit"])
@pytest.mark.parametrize("seed", SEEDS)
def test_a_run_of_clicks_and_edits(seed, method, monkeypatch):
    forget_plans()
    if seed % 2:
        monkeypatch.setattr(conditioning, "bucket_marginals", lambda *_: None)
    if method != "as it comes":
        monkeypatch.setattr(circuit_cache, "is_enumerable", lambda _: False)
        monkeypatch.setattr(circuit_cache, "_DIRECT_TIME", math.inf)
        monkeypatch.setattr(circuit_cache, "_PATIENCE", math.inf if method == "elimination" else -1)
    net, rng = mixed_network(seed), np.random.default_rng(seed)
    engine = Engine(net)
    for click in range(14):
        if click % 4 == 3:
            node = net[str(rng.choice(list(net)))]
            net = net.with_nodes(node.replace(table=random_rows(rng, node.table.shape, 0.3)))
            engine = engine.with_network(net)
        findings = any_findings(net, rng)
        joint = joint_table(net, findings)
        if not joint.any():
            with pytest.raises(ImpossibleEvidence):
                engine.infer(findings)
            assert engine.log_evidence(findings) == -math.inf
            continue
        beliefs = engine.infer(findings, None if click % 3 else list(net)[:2])
        assert beliefs.exact
        assert_matches(net, beliefs, joint)
        assert beliefs.log_evidence == pytest.approx(math.log(joint.sum()), abs=1e-11)
        assert engine.log_evidence(findings) == pytest.approx(beliefs.log_evidence, abs=1e-11)


@pytest.mark.parametrize("seed", SEEDS)
def test_joint_and_most_probable(seed):
    net = mixed_network(seed)
    findings, engine = possible_findings(net, seed), Engine(net)
    joint = joint_table(net, findings)
    some = [str(name) for name in np.random.default_rng(seed + 1).permutation(list(net))[:3]]
    np.testing.assert_allclose(
        engine.joint(some, findings), marginal(net, joint, *some), atol=1e-12
    )
    for over in (None, some):
        best, table = engine.most_probable(findings, over), marginal(net, joint, *(over or net))
        assert best.probability == pytest.approx(table.max())
        chosen = tuple(net[name].index(best.states[name]) for name in over or net)
        assert table[chosen] == pytest.approx(table.max())


@pytest.mark.parametrize("seed", SEEDS)
def test_beliefs_all_hold_and_change_nothing_else(seed):
    net, rng = mixed_network(seed), np.random.default_rng(seed)
    findings = possible_findings(net, seed, most=2)
    believed = [name for name in net if name not in findings][: 1 + seed % 3]
    # Beliefs read off a reweighted network can be attained, and by that network alone.
    reports = {name: Likelihood(rng.random(len(net[name].states)) + 0.01) for name in believed}
    joint = joint_table(net, findings | reports)
    wanted = {name: Belief(marginal(net, joint, name)) for name in believed}
    engine = Engine(net)
    beliefs = engine.infer(findings | wanted)
    assert_matches(net, beliefs, joint)
    assert beliefs.log_evidence == pytest.approx(math.log(joint_table(net, findings).sum()))
    assert_matches(net, beliefs, joint_table(net, engine.as_likelihoods(findings | wanted)))


@pytest.mark.parametrize("seed", SEEDS)
def test_conflicts_are_minimal(seed):
    net, rng = random_network(seed, zeros=0.7, fewest_states=2), np.random.default_rng(seed)
    for _ in range(5):
        findings = any_findings(net, rng, most=6)
        conflict = {name: findings[name] for name in Engine(net).conflict(findings)}
        assert bool(conflict) == (not joint_table(net, findings).any())
        if conflict:
            assert not joint_table(net, conflict).any()
        for name in conflict:
            assert joint_table(net, {n: f for n, f in conflict.items() if n != name}).any()


@pytest.mark.parametrize("patience", [math.inf, 0.3, -1])
@pytest.mark.parametrize("seed", range(15))
def test_derivatives_give_the_effect_of_moving_mass_within_a_row(seed, patience, monkeypatch):
    forget_plans()
    monkeypatch.setattr(circuit_cache, "_PATIENCE", patience)  # A tuned circuit: never, or at once.
    monkeypatch.setattr(circuit_cache, "_DIRECT_TIME", patience * 1000)
    net = mixed_network(seed, size=5)
    findings = possible_findings(net, seed)
    engine = Engine(net)
    found, before = engine.derivatives(findings), joint_table(net, findings).sum()
    for name, rows in ParameterLayout(net).split(ParameterLayout(net).values).items():
        node, moved = net[name], rows.reshape(-1, rows.shape[-1]).copy()
        row = seed % len(moved)
        moved[row] = 1 / moved.shape[1]
        if isinstance(node.definition, NoisyMax):
            *causes, leak = np.split(moved, np.cumsum(node.definition.shape[:-1], dtype=int))
            changed = node.replace(definition=NoisyMax(causes, leak[0], node.definition.ranking))
        else:
            changed = node.replace(table=moved.reshape(rows.shape))
        after = joint_table(net.with_nodes(changed), findings).sum()
        predicted = (found.tables[name] * (moved.reshape(rows.shape) - rows)).sum()
        assert after / before - 1 == pytest.approx(predicted, abs=1e-10)


def random_cases(net, rng, count):
    codes = {}
    for name in net:
        column = rng.integers(len(net[name].states), size=count)
        codes[name] = np.where(rng.random(count) < rng.choice([0, 0.5, 0.5, 1]), MISSING, column)
    return Cases({name: net[name].states for name in net}, codes, rng.random(count) * 2)


@pytest.fixture(params=["dense", "sliced", "both"])
def _route(request, monkeypatch):
    """Sends all cases one way, or every other case each way, and checks that it happened."""
    monkeypatch.setattr(routing, "_SHORT_TIME", math.inf if request.param == "dense" else 0)
    monkeypatch.setattr(sliced, "CASES_AT_A_TIME", 40)
    pattern = {"dense": [False], "sliced": [True], "both": [True, False]}[request.param]
    if request.param == "both":
        shares = sliced.SlicedBatch._shares

        def even_rows(self, tables, rows, job, progress):
            even = rows[rows % 2 == 0]
            if not len(even):
                return np.zeros(self._tables.one)
            return shares(self, tables, even, job, progress)

        monkeypatch.setattr(sliced.SlicedBatch, "_shares", even_rows)
    ran = set()

    def watch(kind, method):
        original = getattr(kind, method)

        def watched(*arguments):
            ran.add((kind is sliced.SlicedBatch, method))
            return original(*arguments)

        monkeypatch.setattr(kind, method, watched)

    for kind, method in product([routing.DenseBatch, sliced.SlicedBatch], ["score", "count"]):
        watch(kind, method)
    yield
    assert ran == set(product(pattern, ["score", "count"]))


@pytest.mark.usefixtures("_route")
@pytest.mark.parametrize("seed", range(15))
def test_batches_of_cases(seed):
    net, rng = random_network(seed), np.random.default_rng(seed)
    cases, targets = random_cases(net, rng, 90), list(net)[seed % 3 :: 2]
    scores, counts = Engine(net).score(cases, targets), Engine(net).expected_counts(cases)
    expected = {name: np.zeros(net[name].table.shape) for name in net}
    for row, weight in enumerate(cases.weights):
        seen = {n: net[n].states[c[row]] for n, c in cases.codes.items() if c[row] != MISSING}
        joint = joint_table(net, seen)
        assert scores.impossible[row] == (not joint.any())
        assert math.exp(scores.log_evidence[row]) == pytest.approx(joint.sum())
        assert math.exp(counts.log_evidence[row]) == pytest.approx(joint.sum())
        if not joint.any():
            assert all(np.isnan(scores[name][row]).all() for name in targets)
            continue
        for name in targets:
            assert np.allclose(scores[name][row], marginal(net, joint, name), rtol=0, atol=1e-12)
        for name in net:
            expected[name] += weight * marginal(net, joint, *net[name].parents, name)
    for name in net:
        np.testing.assert_allclose(counts.tables[name], expected[name], atol=1e-10)


@pytest.mark.parametrize("seed", range(40))
def test_scores_of_the_targets_only(seed, monkeypatch):
    monkeypatch.setattr(routing, "_SHORT_TIME", 0)
    net = mixed_network(seed, size=7) if seed % 2 else random_network(seed)
    cases, targets = random_cases(net, np.random.default_rng(seed), 90), list(net)[seed % 3 :: 4]
    whole = Engine(net).score(cases, targets)
    scores = Engine(net).score(cases, targets, targets_only=True)
    assert whole.impossible[scores.impossible].all()
    assert np.isnan(scores.log_evidence[~scores.impossible]).all()
    for name in targets:
        assert np.isnan(scores[name][scores.impossible]).all()
        found, expected = scores[name][~whole.impossible], whole[name][~whole.impossible]
        np.testing.assert_allclose(found, expected, atol=1e-12)


@pytest.mark.usefixtures("_route")
def test_cases_too_unlikely_for_a_float():
    signs = [Node(f"S{i}", parents=["C"], table=[[1e-90, 1], [2e-90, 1]]) for i in range(6)]
    net = Network([Node("C", table=[0.5, 0.5]), *signs])
    codes = {sign.name: np.array([0, 1, 0 if at else MISSING]) for at, sign in enumerate(signs)}
    cases = Cases(dict.fromkeys(codes, ("yes", "no")), codes, np.array([1.0, 2.0, 3.0]))
    scores, counts = Engine(net).score(cases, ["C"]), Engine(net).expected_counts(cases)
    np.testing.assert_allclose(scores["C"][:, 0], [1 / 65, 1 / 2, 1 / 33])
    assert scores.log_evidence[0] == pytest.approx(math.log(32.5) - 540 * math.log(10))
    assert counts.tables["C"][0] == pytest.approx(1 / 65 + 1 + 3 / 33)


@pytest.mark.parametrize("seed", range(15))
def test_samples_follow_the_posterior(seed):
    net = mixed_network(seed, size=5)
    findings, count = possible_findings(net, seed, most=seed % 3), 40_000
    cases = Engine(net).sample(count, findings, seed=seed)
    expected = marginal(net, joint_table(net, findings), *net)
    seen = np.zeros_like(expected)
    np.add.at(seen, tuple(cases.codes[name] for name in net), 1 / count)
    assert not seen[expected == 0].any()
    assert np.abs(seen - expected).max() < 0.011
    again = Engine(net).sample(count, findings, seed=seed)
    assert all((again.codes[name] == cases.codes[name]).all() for name in net)
