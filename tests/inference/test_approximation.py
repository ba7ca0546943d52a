"""The samplers against enumeration, on small networks whose buckets are forced to split."""

import gc
import weakref

import numpy as np
import pytest

from benchmarks.wide_networks import dense, diagnosis, drawn_findings, grid, positives, some
from bnedit import Belief, Engine, Node, TooLarge
from bnedit.inference.approximate import (
    Approximation,
    exact_parts,
    folding,
    proposals,
    sampler,
    smc,
)
from bnedit.inference.approximate.estimates import estimates
from bnedit.inference.approximate.particles import Conditional, draw, weight_classes
from bnedit.inference.approximate.statistics import MarginalStatistic
from bnedit.inference.elimination import EliminationQuery
from bnedit.inference.evidence import IndexedEvidence
from bnedit.inference.factor_graph import FactorGraph
from bnedit.inference.factors import Factor
from bnedit.model import no_progress
from tests.support.enumeration import joint_table, marginal
from tests.support.findings import possible_findings
from tests.support.networks import sprinkler
from tests.support.varied import varied_network


def refuse(*_):
    raise TooLarge("Too wide.")


@pytest.fixture(params=["weighted", "moved"])
def approximation(request, monkeypatch):
    """Nothing is exact, and the particles are either left as drawn or always moved."""
    monkeypatch.setattr(exact_parts, "marginals", refuse)
    monkeypatch.setattr(exact_parts, "log_sum", refuse)
    monkeypatch.setattr(folding, "_FOLDED_CELLS", 8)
    monkeypatch.setattr(proposals, "_FIRST_CELLS", 4)
    monkeypatch.setattr(proposals, "_MOST_CELLS", 4)
    monkeypatch.setattr(sampler, "_MOST_PARTICLES", 512)
    if request.param == "moved":
        monkeypatch.setattr(sampler, "_HEALTHY_SURVIVAL", 2)
        monkeypatch.setattr(sampler, "_MOVING_WORK", 0)
        monkeypatch.setattr(sampler, "_BLOCK_CELLS", 9)
    return approximation_of


def approximation_of(net, findings, samples=500, seed=0):
    graph = FactorGraph(net)
    evidence = IndexedEvidence.read(net, graph, findings)
    query = EliminationQuery(graph, graph.tables_of(net), evidence, no_progress)
    return Approximation(query, samples, seed)


@pytest.mark.parametrize("seed", range(16))
def test_every_kind_of_node_and_finding_lies_near_enumeration(approximation, seed):
    net = varied_network(seed, size=7)
    findings = possible_findings(net, seed)
    joint = joint_table(net, findings)
    log_evidence = np.log(joint.sum())
    if seed % 2:
        believed = next(name for name in net if name not in findings)
        weights = 100.0 ** np.arange(len(net[believed].states))
        joint = np.moveaxis(
            np.moveaxis(joint, at := list(net).index(believed), -1) * weights, -1, at
        )
        findings[believed] = Belief(marginal(net, joint, believed))
    beliefs = approximation(net, findings).beliefs(None)
    assert abs(beliefs.log_evidence - log_evidence) <= 2 * beliefs.log_evidence_margin + 1e-9
    for name in net:
        error = np.abs(beliefs.array(name) - marginal(net, joint, name))
        assert (error <= 2 * beliefs.margin(name) + 1e-9).all()
        assert beliefs.margin(name).max() < 0.1
    pair = approximation(net, findings).joint([3, 1])
    truth = marginal(net, joint, list(net)[3], list(net)[1])
    assert (np.abs(pair.table - truth) <= 2 * pair.margins + 1e-9).all()


def test_a_belief_in_a_node_with_one_state_changes_nothing():
    net = sprinkler().with_nodes(Node("Only", ["one"]))
    beliefs = approximation_of(net, {"Only": Belief([1]), "WetGrass": "yes"}).beliefs(None)
    truth = marginal(net, joint_table(net, {"WetGrass": "yes"}), "Rain")
    assert beliefs.array("Rain") == pytest.approx(truth)


@pytest.mark.parametrize("seed", range(16))
def test_exact_parts_agree_with_enumeration(seed):
    net = varied_network(seed, size=8)
    findings = possible_findings(net, seed)
    beliefs, joint = approximation_of(net, findings).beliefs(None), joint_table(net, findings)
    assert beliefs.exact
    assert beliefs.log_evidence == pytest.approx(np.log(joint.sum()))
    for name in net:
        assert beliefs.array(name) == pytest.approx(marginal(net, joint, name))


@pytest.mark.parametrize("seed", range(8))
def test_the_search_finds_the_likeliest_states(seed):
    net = varied_network(seed, size=7)
    findings = possible_findings(net, seed)
    over = list(range(7) if seed % 2 else range(0, 7, 2))
    truth = marginal(net, joint_table(net, findings), *[list(net)[at] for at in over])
    best = approximation_of(net, findings).most_probable(over)
    assert not best.exact
    assert best.probability == pytest.approx(truth.max(), rel=1e-4)
    states = tuple(net[name].index(state) for name, state in best.states.items())
    assert truth[states] == pytest.approx(best.probability)


def hard_cases():
    for net in grid(7, certain=0.75), grid(7, certain=1, slack=0.02), dense(40, 3, certain=0.5):
        yield net, drawn_findings(net, some(net, 0.2))
    net = diagnosis(14, 30, 5, rarest=1e-6)
    yield net, {f"F{at}": "yes" for at in range(12)}
    yield net, positives(net, 3, negatives=10)


@pytest.mark.parametrize(("net", "findings"), list(hard_cases()))
def test_margins_cover_the_truth(approximation, net, findings):
    truth, inside = Engine(net).infer(findings), []
    for seed in range(6):
        beliefs = approximation(net, findings, 1000, seed).beliefs(None)
        for name in beliefs.estimated:
            inside.append(
                abs(beliefs.array(name) - truth.array(name))[0] <= beliefs.margin(name)[0]
            )
    assert np.mean(inside) >= 0.9


@pytest.mark.parametrize("spread", [1, 200])
@pytest.mark.parametrize("count", [100, 5000])
def test_masses_are_the_product_of_the_factors_however_far_apart(spread, count):
    rng, sizes = np.random.default_rng(0), [3, 2, 200, 5, 70]
    scopes = [(1, 0), (0, 2, 4), (3, 0, 1), (0,)]
    factors = [Factor(s, spread * rng.normal(size=[sizes[v] for v in s])) for s in scopes]
    factors[0].values[1, 2] = -np.inf
    states = np.array([rng.integers(size, size=count) for size in sizes], np.int16)
    masses, top = Conditional(0, factors).masses(states)
    rows = [np.arange(3)[:, None], *states[1:]]
    truth = sum(values[tuple(rows[v] for v in scope)] for scope, values in factors)
    assert np.log(masses.sum(axis=0)) + top == pytest.approx(np.logaddexp.reduce(truth), abs=1e-3)
    assert np.array_equal(masses.argmax(axis=0), truth.argmax(axis=0))
    assert not masses[truth == -np.inf].any()


def test_the_few_particles_that_are_kept_are_whole_cases_of_the_posterior(monkeypatch):
    monkeypatch.setattr(proposals, "_FIRST_CELLS", 4)
    monkeypatch.setattr(smc, "_RESAMPLE_BELOW", 1)
    net = dense(70, 3, certain=0.6, seed=2)
    findings = drawn_findings(net, some(net, 0.4))
    model = folding.FoldedModel(approximation_of(net, findings)._asked, ())
    proposal = proposals.Proposal(model, np.random.default_rng(0), no_progress, passes=2)
    kept, truth = proposal.run(16, 8192, 256), Engine(net).infer(findings)
    assert kept.survival < 0.5
    assert all(logs[tuple(kept.states[list(s)])].min() > -np.inf for s, logs in model.factors)
    assert np.mean(kept.log_totals) + model.log_constant == pytest.approx(
        truth.log_evidence, abs=0.1
    )
    for variable in model.variables:
        assert kept.states[variable].mean() == pytest.approx(truth[f"N{variable}"]["s1"], abs=0.05)


def test_estimates_rougher_than_one_that_was_shown_wait_unless_they_are_the_last(monkeypatch):
    monkeypatch.setattr(exact_parts, "marginals", refuse)
    monkeypatch.setattr("bnedit.inference.approximate.estimates._FIRST_WORK", 1e6)
    monkeypatch.setattr("bnedit.inference.approximate.estimates._FIRST_SHARE", 0)
    net = grid(7, certain=0.75)
    findings = drawn_findings(net, some(net, 0.2))
    every = [
        b.widest_margin for b in approximation_of(net, findings, 20_000).improving_beliefs(None)
    ]
    shown = approximation_of(net, findings, 20_000)
    shown._shown_margin = every[0] / 2
    assert next(shown.improving_beliefs(None)).widest_margin < every[0] / 2
    shown._shown_margin = 0
    assert len(list(shown.improving_beliefs(None))) == 1


def test_a_sampler_is_freed_without_a_search_for_cycles(approximation, request):
    gc.disable()
    request.addfinalizer(gc.enable)
    asked = approximation(sprinkler(), {"WetGrass": "yes"})
    used = asked._sampler(asked._query, ())
    assert used.draw(10, 1e9) is not None
    tables = weakref.ref(used.proposal)
    del used
    assert tables() is None


def test_a_small_mode_that_loopy_messages_hide_is_found(monkeypatch):
    monkeypatch.setattr(exact_parts, "marginals", refuse)
    net = dense(80, 3, certain=0.6)
    findings = drawn_findings(net, some(net, 0.25))
    truth = Engine(net).infer(findings, ["N5"])["N5"]["s0"]
    found = [approximation_of(net, findings, 4000, seed).beliefs(["N5"]) for seed in range(4)]
    assert truth == pytest.approx(0.0113, abs=1e-4)
    assert np.mean([beliefs["N5"]["s0"] for beliefs in found]) == pytest.approx(truth, abs=0.003)


def test_stratified_draws_are_unbiased_independent_between_runs_and_even_within():
    rng, runs, count = np.random.default_rng(0), 2000, 100
    rows = np.array([[0, 0.3, 0.7], [0.896, 0, 0.104], [0.5, 0.5, 0]], np.float32)
    kinds = rng.integers(3, size=count)
    states = np.zeros((runs, count), np.int8)
    strata = weight_classes(np.ones((runs, count)))
    draw(7 * rows[np.tile(kinds, runs)].T, states.ravel(), rng, strata)
    drawn = states[:, :, None] == np.arange(3)
    assert drawn.mean(axis=0) == pytest.approx(rows[kinds], abs=0.05)
    assert not drawn[:, rows[kinds] == 0].any()
    for kind, row in enumerate(rows):
        counts = drawn[:, kinds == kind].sum(axis=1)
        assert np.abs(counts - row * np.sum(kinds == kind)).max() < 3


def test_stratifying_cuts_the_error_where_the_proposal_is_nearly_exact(monkeypatch):
    net = diagnosis(12, 30, 3, rarest=1e-6)
    findings = positives(net, 3, negatives=5)
    truth = Engine(net).infer(findings)
    monkeypatch.setattr(exact_parts, "marginals", refuse)

    def errors():
        for seed in range(4):
            beliefs = approximation_of(net, findings, 500, seed).beliefs(None)
            for name in beliefs.estimated:
                assert beliefs.array(name).min() > 0
                yield abs(beliefs.array(name) - truth.array(name))[0], beliefs.margin(name)[0]

    stratified, margins = np.transpose(list(errors()))
    monkeypatch.setattr(sampler, "_EVEN_SURVIVAL", 2)
    assert np.mean(stratified <= margins) >= 0.9
    assert stratified.mean() < np.mean(list(errors()), axis=0)[0] / 3


def test_no_estimate_comes_from_a_proposal_before_it_is_tried(monkeypatch):
    def drawing_from(rain):
        query = approximation_of(sprinkler(), {"WetGrass": "yes", "Rain": rain})._asked
        model = folding.FoldedModel(query, ())
        return sampler.Sampler(model, np.random.default_rng(0), no_progress)

    def improve(_):
        blind.proposal._best = better.proposal._best
        return 0

    blind, better = drawing_from("no"), drawing_from("yes")
    monkeypatch.setattr(blind.proposal, "improve", improve)
    monkeypatch.setattr("bnedit.inference.approximate.estimates._FIRST_WORK", 1e5)
    cloudy = list(sprinkler()).index("Cloudy")
    statistic = MarginalStatistic(blind, [cloudy], is_hurried=True)
    first, *_, last = estimates(blind, statistic, 1e6, 0)
    truth = Engine(sprinkler()).infer({"WetGrass": "yes", "Rain": "yes"}).array("Cloudy")
    assert first.values == pytest.approx(truth, abs=0.03)
    assert last.values == pytest.approx(truth, abs=0.03)
