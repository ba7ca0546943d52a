"""Cases that are each sliced and planned in compiled code, against one answer for each case."""

import math
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numba
import numpy as np
import pytest

from benchmarks.harness import generated
from bnedit import Cancelled, Cases, Engine, ModelError, Network, Node, TooLarge
from bnedit.inference.approximate import Approximation
from bnedit.inference.batches import routing, sliced
from bnedit.inference.batches.domains import constraints, domains_of
from bnedit.inference.factor_graph import FactorGraph
from bnedit.inference.parameters import ParameterLayout
from bnedit.inference.propagation import FactorProduct
from bnedit.model.progress import explaining_waits
from tests.support.enumeration import joint_table, marginal
from tests.support.networks import random_network, yes_no


@pytest.fixture(autouse=True)
def _never_short(monkeypatch):
    monkeypatch.setattr(routing, "_SHORT_TIME", 0)


def half_missing(net, count, seed):
    """Cases that can occur, and last a few of any states at all."""
    rng, drawn = np.random.default_rng(seed), Engine(net).sample(count, seed=seed)
    codes = {}
    for name in net:
        own = np.append(drawn.codes[name][5:], rng.integers(len(net[name].states), size=5))
        codes[name] = np.where(rng.random(count) < 0.5, -1, own)
    return Cases(drawn.states, codes, drawn.weights)


def seen_in(net, cases, row):
    return {n: net[n].states[c[row]] for n, c in cases.codes.items() if c[row] >= 0}


@pytest.mark.parametrize("zeros", [0, 0.6])
@pytest.mark.parametrize("seed", range(8))
def test_narrowed_cases_match_enumeration(seed, zeros):
    net = random_network(seed, size=7, fewest_states=2, most_states=5, zeros=zeros)
    cases, targets = half_missing(net, 270, seed), list(net)[seed % 3 :: 3 + seed % 2 * 4]
    scores = Engine(net).score(cases, targets)
    for row in range(len(cases)):
        joint = joint_table(net, seen_in(net, cases, row))
        assert np.exp(scores.log_evidence[row]) == pytest.approx(joint.sum(), rel=1e-11, abs=0)
        for name in targets if joint.any() else ():
            assert np.allclose(scores[name][row], marginal(net, joint, name), rtol=0, atol=1e-12)


@pytest.mark.parametrize(
    ("net", "few_terms"),
    [
        (generated(14, 3, most_parents=3, most_states=12, reach=4), 2**25),
        (generated(14, 3, most_parents=3, most_states=12, reach=4), 3000),
        (generated(30, 5, most_parents=6, most_states=3, reach=20), 2**25),
        (generated(4, 1, most_parents=1, most_states=300), 2**25),
        (generated(300, 7), 2**25),
    ],
)
def test_large_steps_and_many_steps_match_single_answers(net, few_terms, monkeypatch):
    monkeypatch.setattr(routing, "_FEW_TERMS", few_terms)
    monkeypatch.setattr(routing, "_MOST_TERMS", 3 * few_terms)
    engine, cases = Engine(net), half_missing(net, 600, 0)
    scores, counts = engine.score(cases, ["N3"]), engine.expected_counts(cases)
    np.testing.assert_allclose(counts.log_evidence, scores.log_evidence)
    np.testing.assert_allclose(
        counts.tables["N3"].reshape(-1, len(net["N3"].states)).sum(axis=0), scores["N3"].sum(axis=0)
    )
    for row in range(0, 600, 37):
        beliefs = engine.infer(seen_in(net, cases, row), ["N3"])
        np.testing.assert_allclose(scores["N3"][row], beliefs.array("N3"), atol=1e-12)
        assert scores.log_evidence[row] == pytest.approx(beliefs.log_evidence)


def test_zeros_and_barren_nodes_close_states():
    net = Network(
        [
            Node("A", ["a", "b", "c", "d"], table=[0.25] * 4),
            Node("B", parents=["A"], table=[[0, 1], [0.5, 0.5], [0.5, 0.5], [0, 1]]),
            Node("C", parents=["B"], table=[[1, 0], [0.1, 0.9]]),
        ]
    )
    graph = FactorGraph(net)
    rules = constraints(graph, {0: 0, 1: 1, 2: 2}, graph.tables_of(net), [0])
    codes = np.array([[-1, -1, -1, 0], [0, -1, -1, 0], [-1, -1, 1, -1]])
    first, extents, ruled_out = domains_of(codes, np.arange(4), rules)
    assert extents[:, :3].T.tolist() == [[2, 1, 0], [4, 0, 0], [4, 1, 1]]
    assert (first[0, 0], first[1, 2]) == (1, 1)
    assert ruled_out[:4].tolist() == [False, False, False, True]


def test_findings_that_outweigh_each_other_beyond_a_float_lose_nothing():
    pros = [yes_no(f"P{at}", ["A"], 0.5, 5e-100) for at in range(8)]
    cons = [yes_no(f"C{at}", ["B"], 5e-100, 0.5) for at in range(8)]
    net = Network([yes_no("A", [], 0.2), yes_no("B", ["A"], 1, 0), *pros, *cons])
    codes = {node.name: np.zeros(3, int) for node in pros + cons}
    cases = Cases(dict.fromkeys(codes, ("yes", "no")), codes, np.ones(3))
    for targets_only in False, True:
        scores = Engine(net).score(cases, ["A"], targets_only=targets_only)
        np.testing.assert_allclose(scores["A"][:, 0], 0.2)
    expected = 8 * (math.log(0.5) + math.log(5e-100))
    np.testing.assert_allclose(Engine(net).score(cases, ["A"]).log_evidence, expected)


def test_threads_repeat_to_the_bit_and_agree_with_one(monkeypatch):
    net = generated(30, 1)
    cases, found = half_missing(net, 1500, 1), []
    for cores in 1, 3, 3:
        monkeypatch.setattr(sliced, "CORES", cores)
        found.append(Engine(net).expected_counts(cases).tables["N9"])
    np.testing.assert_allclose(found[0], found[1])
    assert (found[1] == found[2]).all()


@pytest.mark.parametrize("spare_bytes", [1, 2**28])
def test_remembered_schedules_serve_other_numbers(spare_bytes, monkeypatch):
    monkeypatch.setattr(sliced, "_REMEMBERED_BYTES", spare_bytes)
    first = random_network(3, size=7, fewest_states=2, zeros=0.5)
    second = Network(Node(node.name, node.states, node.parents) for node in first.nodes.values())
    cases = half_missing(second, 700, 0)
    count = Engine(first).counter(cases)
    assert np.isneginf(count(None).log_evidence).any()
    found, expected = count(ParameterLayout(second).values), dict.fromkeys(second, 0)
    for row in range(len(cases)):
        joint = joint_table(second, seen_in(second, cases, row))
        for name in second:
            expected[name] += marginal(second, joint, *second[name].parents, name)
    for name in second:
        np.testing.assert_allclose(found.tables[name], expected[name])


def test_cancelling_stops_every_thread(monkeypatch):
    net, runs, run = generated(200, 2), [], sliced.run
    cases = half_missing(net, 30_000, 2)
    monkeypatch.setattr(sliced, "CORES", 3)
    monkeypatch.setattr(sliced, "run", lambda *given: runs.append(len(given[-1])) or run(*given))

    def cancel(fraction):
        if fraction:
            raise Cancelled

    with pytest.raises(Cancelled):
        Engine(net).score(cases, ["N0"], progress=cancel)
    assert sum(runs) < len(cases) / 2


def test_only_the_cases_past_the_limits_are_done_one_by_one(monkeypatch):
    net = generated(25, 4, most_parents=4, reach=20)
    cases = half_missing(net, 300, 4)
    exact = Engine(net).score(cases, ["N3"])
    monkeypatch.setattr(routing, "_FEW_TERMS", 1000)
    monkeypatch.setattr(routing, "_MOST_TERMS", 1000)
    monkeypatch.setattr(routing.DenseBatch, "time_a_case", lambda *_: math.inf)
    with pytest.raises(TooLarge, match=r"Case \d+ leaves too much open"):
        Engine(net).score(cases, ["N3"], may_estimate=False)
    with pytest.raises(TooLarge, match=r"Case \d+ leaves too much open"):
        Engine(net).expected_counts(cases)
    singles, beliefs = [], Approximation.beliefs
    monkeypatch.setattr(Approximation, "beliefs", lambda *a: singles.append(1) or beliefs(*a))
    scores = Engine(net).score(cases, ["N3"])
    assert 0 < len(singles) < 100 and scores.exact
    np.testing.assert_allclose(scores["N3"], exact["N3"])
    np.testing.assert_allclose(scores.log_evidence, exact.log_evidence)


def test_progress_counts_the_answered_cases_of_every_way(monkeypatch):
    net = generated(25, 4, most_parents=4, reach=20)
    cases = half_missing(net, 600, 4)
    monkeypatch.setattr(routing, "_FEW_TERMS", 300)
    monkeypatch.setattr(routing, "_MOST_TERMS", 1000)
    for _ in "dense", "one by one":
        seen = []
        Engine(net).score(cases, ["N3"], progress=seen.append)
        assert np.diff(seen).min() > -1e-12 and 0.9 < seen[-1] <= 1
        monkeypatch.setattr(routing.DenseBatch, "time_a_case", lambda *_: math.inf)


def test_a_long_job_turns_to_the_dense_way_where_that_is_cheaper(monkeypatch):
    net = generated(25, 4, most_parents=4, reach=20)
    cases = half_missing(net, 900, 4)
    expected, rows, count = Engine(net).expected_counts(cases), [], routing.DenseBatch.count
    monkeypatch.setattr(sliced, "CORES", 1)
    monkeypatch.setattr(routing, "_PATIENCE", 0)
    monkeypatch.setattr(routing.Batch, "_dense_time", 400)
    monkeypatch.setattr(
        routing.DenseBatch, "count", lambda own, *a: rows.append(own.rows) or count(own, *a)
    )
    counter = Engine(net).counter(cases)
    for found in counter(None), counter(None):
        np.testing.assert_allclose(found.log_evidence, expected.log_evidence)
        np.testing.assert_allclose(found.tables["N3"], expected.tables["N3"])
    assert rows[0].min() >= 256 and 0 < len(rows[0]) < 900 - 256


@pytest.mark.parametrize("spare_bytes", [0, 2**28])
def test_threads_may_share_a_counter(spare_bytes, monkeypatch):
    monkeypatch.setattr(sliced, "_REMEMBERED_BYTES", spare_bytes)
    net = generated(30, 5, most_parents=6, most_states=3, reach=20)
    cases = half_missing(net, 2000, 1)
    expected, count = Engine(net).expected_counts(cases), Engine(net).counter(cases)
    with ThreadPoolExecutor(4) as pool:
        for found in pool.map(count, [None] * 8):
            assert (found.tables["N9"] == expected.tables["N9"]).all()


@pytest.mark.parametrize("code", [-2, 2, 256, 10**9])
def test_a_code_that_is_no_state_is_refused(code):
    net = Network([yes_no("A", [], 0.2), yes_no("B", ["A"], 0.9, 0.3)])
    cases = Cases({"B": ("yes", "no")}, {"B": np.array([0, code])}, np.ones(2))
    with pytest.raises(ModelError, match=f"Case 2: B has no state number {code}"):
        Engine(net).score(cases, ["A"])


def test_whole_numbers_as_weights_compile_nothing_more():
    net = generated(8, 1)
    cases = half_missing(net, 20, 1)
    counts = Engine(net).expected_counts(Cases(cases.states, cases.codes, np.arange(20)))
    assert counts.tables["N0"].sum() == pytest.approx(190)
    assert len(sliced.run.signatures) == 1


def test_a_dense_tree_once_found_is_not_lost_to_a_search_that_fails(monkeypatch):
    net = generated(25, 4, most_parents=4, reach=20)
    cases = half_missing(net, 300, 4)
    exact, planned = Engine(net).score(cases, ["N3"]), FactorProduct.planned

    def lucky_once(*given, uses):
        if uses != 1:
            raise TooLarge("No tree.")
        return planned(*given, uses=uses)

    monkeypatch.setattr(FactorProduct, "planned", lucky_once)
    monkeypatch.setattr(routing, "_FEW_TERMS", 1000)
    monkeypatch.setattr(routing, "_MOST_TERMS", 1000)
    scores = Engine(net).score(cases, ["N3"], may_estimate=False)
    np.testing.assert_allclose(scores["N3"], exact["N3"])


def test_a_short_job_loads_no_compiler():
    script = (
        "import sys, bnedit; engine = bnedit.Engine(bnedit.example('sprinkler'));"
        "cases = engine.sample(1000); engine.score(cases, ['Rain']); engine.expected_counts(cases);"
        "sys.exit('numba' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


def test_many_complete_cases_are_scored_the_dense_way(monkeypatch):
    monkeypatch.delattr(routing.Batch, "_sliced")
    engine = Engine(generated(8, 1))
    cases = engine.sample(routing._MANY_CASES)
    scores = engine.score(cases, ["N3"])
    assert scores.log_evidence[0] == pytest.approx(engine.infer(cases.findings(0)).log_evidence)


def test_compiling_explains_the_wait_once_and_only_on_first_use():
    inner, said = numba.njit(lambda x: x + 1), []
    outer = numba.njit(lambda x: 2 * inner(x))
    with explaining_waits(said.append):
        assert [outer(1), outer(2)] == [4, 6]
    assert said == ["Compiling for first use, which takes some seconds.", ""]
