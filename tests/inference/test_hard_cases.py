"""Published answers, other tools' faults, extreme numbers and very large networks."""

import gzip
import json
import math
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from benchmarks.approximate import drawn, estimated
from benchmarks.wide_networks import diagnosis
from bnedit import (
    Belief,
    Cancelled,
    Cases,
    Do,
    Engine,
    EvidenceError,
    ImpossibleEvidence,
    Likelihood,
    Network,
    Node,
    NoisyMax,
    TooLarge,
    UnattainableBeliefs,
    UnknownName,
)
from bnedit.inference.approximate import Approximation
from bnedit.model import no_progress
from tests.support.networks import burglary, network_t, random_network, sprinkler, yes_no
from tests.support.shared import SHARED, needs_shared, shared_network

SHARED_NAMES = sorted(path.name.split(".")[0] for path in SHARED.glob("networks/*.bif.gz"))


def both_ways(net, evidence):
    """The answer of a first question, and that of the circuit that repeated questions get."""
    engine = Engine(net)
    yield from engine.refine(evidence)
    yield engine.infer(evidence)


@needs_shared
@pytest.mark.parametrize("name", SHARED_NAMES)
def test_published_networks(name):
    net = shared_network(name)
    with gzip.open(SHARED / "networks" / "answers.json.gz") as file:
        cases = json.load(file)[name]
    engine = Engine(net)
    for case in [cases[-1], *cases]:
        beliefs = engine.infer(case["evidence"])
        assert beliefs.exact
        assert beliefs.log_evidence == pytest.approx(case["log_evidence"], abs=1e-9)
        for node, expected in case["posteriors"].items():
            np.testing.assert_allclose(beliefs.array(node), expected, rtol=0, atol=1e-9)


def test_evidence_reaches_the_far_end_of_a_chain():
    nodes = [yes_no("X1", [], 0.5), *(yes_no(f"X{i}", [f"X{i - 1}"], 0.5, 0) for i in range(2, 61))]
    for beliefs in both_ways(Network(nodes), {"X60": "yes"}):
        assert all(beliefs[name]["yes"] == 1 for name in beliefs)
        assert beliefs.log_evidence == pytest.approx(-60 * math.log(2))


def test_unconnected_parts():
    net = network_t().with_nodes(yes_no("L", [], 0.7))
    for beliefs in both_ways(net, {"L": "no", "C": "yes"}):
        assert beliefs["A"]["a0"] == pytest.approx(0.343284, abs=1e-6)
        assert math.exp(beliefs.log_evidence) == pytest.approx(0.1206)


def test_likelihood_after_pickling():
    engine = Engine(network_t())
    engine.infer()
    beliefs = pickle.loads(pickle.dumps(engine)).infer({"A": Likelihood([0.9, 0.3])})
    assert beliefs["A"]["a0"] == pytest.approx(0.428571, abs=1e-6)
    assert pickle.loads(pickle.dumps(beliefs))["C"]["yes"] == pytest.approx(0.484286, abs=1e-6)


def copying():
    return sprinkler().with_nodes(yes_no("R", [], 0.5), yes_no("X", ["R"], 1, 0))


def test_impossible_evidence_away_from_the_target():
    engine, evidence = Engine(copying()), {"Rain": "no", "R": "yes", "X": "no"}
    questions = [
        lambda: engine.infer(evidence, ["Cloudy"]),
        lambda: engine.infer(evidence),
        lambda: engine.infer(evidence | {"Cloudy": Belief([0.3, 0.7])}),
        lambda: engine.joint(["Cloudy"], evidence),
        lambda: engine.most_probable(evidence),
        lambda: engine.derivatives(evidence),
        lambda: engine.sample(3, evidence),
    ]
    for question in questions * 2:
        with pytest.raises(ImpossibleEvidence, match="impossible"):
            question()
    assert engine.conflict(evidence) == ("R", "X")
    assert engine.infer({"R": "yes", "X": Do("no")})["X"]["no"] == 1


def test_a_belief_differs_from_a_likelihood():
    engine, eighty = Engine(burglary()), Belief([0.8, 0.2])
    assert engine.infer({"JohnCalls": eighty})["Burglary"]["yes"] == pytest.approx(0.0130588, 1e-5)
    report = engine.infer({"JohnCalls": Likelihood([0.8, 0.2])})
    assert report["Burglary"]["yes"] == pytest.approx(0.003067, abs=5e-7)
    both = engine.infer({"JohnCalls": eighty, "MaryCalls": eighty})
    assert [both["JohnCalls"]["yes"], both["MaryCalls"]["yes"]] == pytest.approx([0.8, 0.8], 1e-11)


def test_unattainable_beliefs():
    engine = Engine(copying())
    evidence = {"R": Belief([0.8, 0.2]), "Rain": Belief([0.5, 0.5]), "X": Belief([0.799, 0.201])}
    with pytest.raises(UnattainableBeliefs, match="cannot all hold"):
        engine.infer(evidence)
    assert engine.conflict(evidence) == ("R", "X")
    with pytest.raises(UnattainableBeliefs, match="cannot occur"):
        engine.infer({"R": "yes", "X": Belief([0.5, 0.5])})


def test_beliefs_that_leave_no_room_for_a_combination():
    net = Network([yes_no("A", [], 0.3), yes_no("B", ["A"], 1, 0.4), yes_no("C", ["B"], 0.9, 0.2)])
    beliefs = Engine(net).infer({"A": Belief([0.5, 0.5]), "B": Belief([0.5, 0.5])})
    assert [beliefs[name]["yes"] for name in "ABC"] == pytest.approx([0.5, 0.5, 0.55], abs=1e-9)


def chain(size):
    links = (yes_no(f"X{i}", [f"X{i - 1}"], 0.9, 0.2) for i in range(1, size))
    return Network([yes_no("X0", [], 0.5), *links])


def test_more_beliefs_than_fit_one_table():
    wanted = {f"X{i}": 0.3 + 0.02 * i for i in range(0, 30, 2)}
    beliefs = Engine(chain(30)).infer({name: Belief({"yes": p}) for name, p in wanted.items()})
    assert {name: beliefs[name]["yes"] for name in wanted} == pytest.approx(wanted, abs=1e-9)


def test_thousands_of_findings_that_cancel():
    signs = [yes_no(f"S{i}", ["Cause"], 0.9, 0.1) for i in range(3001)]
    net = Network([yes_no("Cause", [], 0.3), *signs])
    evidence = {f"S{i}": "yes" if i < 1500 else "no" for i in range(3000)}
    engine, log_evidence = Engine(net), 1500 * math.log(0.09)
    for beliefs in both_ways(net, evidence):
        assert beliefs["Cause"]["yes"] == pytest.approx(0.3, abs=1e-9)
        assert beliefs["S3000"]["yes"] == pytest.approx(0.34, abs=1e-9)
        assert beliefs.log_evidence == pytest.approx(log_evidence)
    assert engine.most_probable(evidence).probability == pytest.approx(0.63)
    codes = {name: np.array([state == "no", -1], np.int8) for name, state in evidence.items()}
    cases = Cases(dict.fromkeys(codes, ("yes", "no")), codes, np.ones(2))
    scores = engine.score(cases, ["Cause"])
    np.testing.assert_allclose(scores["Cause"], [[0.3, 0.7]] * 2)
    np.testing.assert_allclose(scores.log_evidence, [log_evidence, 0], atol=1e-9)
    np.testing.assert_allclose(engine.expected_counts(cases).tables["Cause"], [0.6, 1.4])


def test_a_state_too_unlikely_for_a_float_can_still_occur():
    links = (yes_no(f"X{i}", [f"X{i - 1}"], 1e-100, 0) for i in range(1, 6))
    net = Network([yes_no("X0", [], 0.5), *links])
    for beliefs in both_ways(net, {}):
        assert 0 < beliefs["X5"]["yes"] < 1e-290
    for beliefs in both_ways(net, {"X5": "yes"}):
        assert beliefs["X0"]["yes"] == 1
        assert beliefs.log_evidence == pytest.approx(math.log(0.5) - 500 * math.log(10))


def test_a_chain_longer_than_the_recursion_limit():
    for beliefs in both_ways(chain(2500), {"X2499": "yes"}):
        assert beliefs["X1200"]["yes"] == pytest.approx(2 / 3)
        assert beliefs["X2498"]["yes"] == pytest.approx(0.9)


def fifty_causes():
    strengths = np.linspace(0.1, 0.9, 50)
    causes = [yes_no(f"C{i}", [], 0.02) for i in range(50)]
    definition = NoisyMax([[[p, 1 - p], [0, 1]] for p in strengths], [0.01, 0.99])
    effect = Node("E", parents=[cause.name for cause in causes], definition=definition)
    return Network([*causes, effect]), strengths


def test_a_noisy_or_of_fifty_causes():
    net, strengths = fifty_causes()
    absent = 0.99 * np.prod(1 - 0.02 * strengths)
    given_first = 1 - absent * 0.9 / (1 - 0.002)
    for beliefs in both_ways(net, {"E": "yes"}):
        assert beliefs["C0"]["yes"] == pytest.approx(0.02 * given_first / (1 - absent))
    assert set(Engine(net).most_probable({"E": "no"}).states.values()) == {"no"}


def test_the_empty_network():
    for beliefs in both_ways(Network(), {}):
        assert (len(beliefs), beliefs.log_evidence) == (0, 0)
    assert Engine(Network()).most_probable().probability == 1


def test_mistakes_are_named():
    engine = Engine(sprinkler())
    with pytest.raises(UnknownName, match="Did you mean 'Rain'"):
        engine.infer({"rain": "yes"})
    with pytest.raises(UnknownName, match="its states are 'yes', 'no'"):
        engine.infer({"Rain": "maybe"})
    with pytest.raises(EvidenceError, match="name of a state"):
        engine.infer({"Rain": 0})
    with pytest.raises(UnknownName, match="not among the targets"):
        engine.infer(targets=["Rain"])["Cloudy"]
    with pytest.raises(TooLarge, match="would hold"):
        Engine(chain(40)).joint(chain(40))


def test_cancelling_at_any_point_leaves_the_engine_right():
    net = random_network(3, size=18, fewest_states=2, zeros=0)
    engine, expected = Engine(net), Engine(net).joint(["N0"], {"N8": "s0"})
    cancelled = 0
    for allowed in range(0, 120, 7):
        calls = iter(range(allowed))

        def progress(fraction, calls=calls):
            assert 0 <= fraction <= 1
            if next(calls, None) is None:
                raise Cancelled

        try:
            list(engine.refine({"N8": "s1"}, progress=progress))
        except Cancelled:
            cancelled += 1
        np.testing.assert_allclose(next(engine.refine({"N8": "s0"})).array("N0"), expected)
    assert cancelled > 3


def test_threads_and_edited_copies_share_a_plan_safely():
    def run(prior):
        engine = Engine(sprinkler().with_nodes(yes_no("Cloudy", [], prior)))
        return {round(engine.infer()["Rain"]["yes"], 12) for _ in range(300)}

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(run, [0.5, 1.0, 0.0])) == [{0.5}, {0.8}, {0.2}]


def rare_causes(seed):
    net, rng = diagnosis(20, 60, 6, rarest=1e-8, seed=seed), np.random.default_rng(seed)
    return net, {f"F{at}": "yes" if rng.random() < 0.5 else "no" for at in range(50)}


def test_the_margins_of_a_first_estimate_cover_rare_causes():
    covered = []
    for net, findings in map(rare_causes, range(300, 320)):
        engine = Engine(net)
        first = Approximation(engine._read(findings, no_progress)).first_beliefs()
        truth = engine.infer(findings, [f"D{at}" for at in range(20)])
        covered += [abs(first.array(n) - truth.array(n)) <= first.margin(n) for n in truth]
    assert np.mean(covered) >= 0.9


@pytest.mark.parametrize("most_cells", [2**10, 2**20])
@pytest.mark.parametrize("seed", [56, 70, 88, 134])
def test_estimates_find_each_set_of_rare_causes_that_explains_the_findings(
    seed, most_cells, monkeypatch
):
    monkeypatch.setattr("bnedit.inference.approximate.proposals._MOST_CELLS", most_cells)
    net, findings = rare_causes(seed)
    truth, beliefs = Engine(net).infer(findings), estimated(net, findings, 100_000)
    assert truth.exact and not beliefs.exact
    for name in beliefs.estimated:
        error = abs(beliefs.array(name) - truth.array(name))
        assert (error <= np.minimum(3 * beliefs.margin(name), 0.02)).all()


@needs_shared
@pytest.mark.parametrize(
    ("name", "share", "case"), [("munin1", 0.05, 1), ("munin1", 0.15, 2), ("munin", 0.05, 1)]
)
def test_a_cautious_proposal_does_not_lose_its_way_among_tiny_probabilities(name, share, case):
    net, findings = drawn(shared_network(name), share, case)
    truth = Engine(net).infer(findings)
    for seed in range(2):
        beliefs = estimated(net, findings, 3000, seed)
        assert beliefs.log_evidence == pytest.approx(truth.log_evidence, abs=0.3)
        for node in beliefs.estimated:
            error = abs(beliefs.array(node) - truth.array(node))
            assert (error <= np.minimum(3 * beliefs.margin(node), 0.05)).all()
