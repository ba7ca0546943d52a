import itertools
import math
from collections import Counter

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from bnedit import (
    Cases,
    CycleError,
    FileError,
    ModelError,
    Network,
    Node,
    TooLarge,
    learn_structure,
    read_cases,
)
from bnedit.learning import DataWarning, fit_structure, parameters, sample_cases, undecided_arrows
from bnedit.learning.counting import merged
from bnedit.learning.scoring import without
from bnedit.learning.structure import crosstabs
from bnedit.learning.structure.scores import Scorer
from tests.support.networks import random_network, sprinkler
from tests.support.shared import needs_shared, shared_network


def textbook_score(cases, child, parents, equivalent_cases=None):
    cells, rows = Counter(), Counter()
    for *given, state, weight in zip(
        *(cases.codes[n] for n in (*parents, child)), cases.weights, strict=True
    ):
        cells[(*given, state)] += weight
        rows[(*given,)] += weight
    q, r = math.prod(len(cases.states[n]) for n in parents), len(cases.states[child])
    if equivalent_cases is None:
        fit = sum(n * math.log(n / rows[cell[:-1]]) for cell, n in cells.items())
        return fit - math.log(cases.weights.sum()) / 2 * q * (r - 1)
    a, gamma = equivalent_cases / q, math.lgamma
    return sum(gamma(a) - gamma(a + n) for n in rows.values()) + sum(
        gamma(a / r + n) - gamma(a / r) for n in cells.values()
    )


def skeleton(net):
    return {frozenset(arrow) for arrow in net.arrows}


def colliders(arrows):
    near = {frozenset(arrow) for arrow in arrows}
    pairs = itertools.permutations(arrows, 2)
    return {(a, b, c) for (a, c), (b, d) in pairs if c == d and frozenset((a, b)) not in near}


@pytest.mark.parametrize("equivalent_cases", [None, 2.5])
@pytest.mark.parametrize("weighted", [False, True])
def test_scores_agree_with_their_formulas(equivalent_cases, weighted):
    net = random_network(3, size=6, most_states=4, fewest_states=2)
    cases = sample_cases(net, 700)
    cases, names = merged(cases)[0] if weighted else cases, list(net)
    scorer = Scorer(
        [cases.codes[n] for n in names],
        [len(net[n].states) for n in names],
        cases.weights,
        "bdeu" if equivalent_cases else "bic",
        equivalent_cases or 1,
    )
    for parents in [(), (1,), (1, 2)]:
        given = [names[index] for index in parents]
        present = textbook_score(cases, names[0], given, equivalent_cases)
        gains = scorer.with_one_changed(0, parents, np.isin(range(6), [*parents, 3, 4, 5]))
        for other in (*parents, 3, 4, 5):
            changed = sorted({*given} ^ {names[other]})
            expected = textbook_score(cases, names[0], changed, equivalent_cases) - present
            hopeless = gains[other] == -np.inf and expected < 0 and other not in parents
            assert hopeless or gains[other] == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(8))
def test_on_four_nodes_the_search_finds_the_best_of_all_networks(seed):
    net = random_network(seed, size=4, zeros=0, fewest_states=2)
    cases, _ = merged(sample_cases(net, 3000, seed=seed))

    def best_family(order, at):
        subsets = (c for size in range(at + 1) for c in itertools.combinations(order[:at], size))
        return max(textbook_score(cases, order[at], parents) for parents in subsets)

    best = max(sum(best_family(o, at) for at in range(4)) for o in itertools.permutations(net))
    found = fit_structure(net, cases).network
    assert sum(textbook_score(cases, n, found[n].parents) for n in net) == pytest.approx(best)


@pytest.mark.parametrize("options", [{}, {"score": "bdeu"}])
@pytest.mark.parametrize("missing", [0, 0.25])
def test_sprinkler_is_recovered_with_the_undecided_arrows_marked(options, missing):
    truth = sprinkler()
    found = fit_structure(truth, sample_cases(truth, 5000, missing=missing), **options)
    assert skeleton(found.network) == skeleton(truth)
    assert set(found.network["WetGrass"].parents) == {"Rain", "Sprinkler"}
    assert {frozenset(arrow) for arrow in found.undecided} == {
        frozenset(("Cloudy", "Rain")),
        frozenset(("Cloudy", "Sprinkler")),
    }


def test_where_em_is_out_of_reach_the_drawn_values_are_counted(monkeypatch):
    def refuse(*arguments):
        raise TooLarge("Too dense.")

    monkeypatch.setattr(parameters, "fit_incomplete", refuse)
    found = fit_structure(sprinkler(), sample_cases(sprinkler(), 5000, missing=0.2))
    assert "drawn at random" in found.notices[0]
    assert found.network["WetGrass"].table[1, 1, 0] == pytest.approx(0.05, abs=0.03)


def test_heavy_rows_with_gaps_do_not_invent_arrows():
    truth = sprinkler()
    cases, _ = merged(sample_cases(truth, 5000, missing=0.25))
    assert skeleton(fit_structure(truth, cases).network) == skeleton(truth)


@pytest.mark.parametrize("seed", range(40))
def test_undecided_arrows_are_those_that_differ_among_equivalent_networks(seed):
    net = random_network(seed, size=5 + seed % 2, most_parents=3)
    fixed = frozenset(net.arrows[seed % 3 :: 4]) if seed % 4 else frozenset()
    expected = set()
    for order in itertools.permutations(net):
        turned = [tuple(sorted(arrow, key=order.index)) for arrow in net.arrows]
        if fixed <= set(turned) and colliders(turned) == colliders(net.arrows):
            expected |= set(net.arrows) - set(turned)
    assert undecided_arrows(net, fixed) == expected


@pytest.mark.parametrize("method", ["tabu", "naive", "tan"])
@pytest.mark.parametrize("seed", range(5))
def test_what_the_user_knows_is_kept(method, seed):
    net = random_network(seed, size=8, zeros=0.1)
    a, b, c, d, e, *rest = net
    forbidden, tiers = [*net.arrows[::2], (d, e)], [[d, rest[0]], [e, rest[1]]]
    required = [pair for pair in [(a, b), (b, c)] if pair not in forbidden]
    found = fit_structure(
        net,
        sample_cases(net, 2000),
        method=method,
        target=c,
        required=required,
        forbidden=forbidden,
        tiers=tiers,
        max_parents=2,
    )
    arrows = set(found.network.arrows)
    assert arrows >= set(required) and found.undecided.isdisjoint(required)
    assert arrows.isdisjoint([*forbidden, *itertools.product(tiers[1], tiers[0])])
    assert max(len(node.parents) for node in found.network.nodes.values()) <= 2


@pytest.mark.parametrize(
    ("options", "error", "cause"),
    [
        ({"required": [("Rain", "Cloudy"), ("Cloudy", "Rain")]}, CycleError, "cycle"),
        ({"required": [("Rain", "Cloudy")], "tiers": [["Cloudy"], ["Rain"]]}, ModelError, "tiers"),
        ({"required": [("Rain", "Cloudy")], "max_parents": 0}, ModelError, "the limit is 0"),
        ({"forbidden": [("Rian", "Cloudy")]}, ModelError, "Did you mean 'Rain'"),
        ({"tiers": [["Rain"], ["Rain"]]}, ModelError, "two tiers"),
        ({"method": "tan"}, ModelError, "needs a target"),
    ],
)
def test_contradictions_are_refused(options, error, cause):
    with pytest.raises(error, match=cause):
        fit_structure(sprinkler(), sample_cases(sprinkler(), 10), **options)


@pytest.mark.parametrize("seed", range(4))
def test_tan_is_a_heaviest_tree_over_naive_bayes(seed):
    net = random_network(seed, size=7, zeros=0, fewest_states=2)
    cases, (target, *features) = sample_cases(net, 1500), net
    naive = fit_structure(net, cases, method="naive", target=target).network
    assert set(naive.arrows) == {(target, name) for name in features}

    def entropy(*names):
        counts = Counter(zip(*(cases.codes[n].tolist() for n in (target, *names)), strict=True))
        return -sum(n * math.log(n) for n in counts.values())

    graph = nx.Graph()
    for a, b in itertools.combinations(features, 2):
        graph.add_edge(a, b, weight=entropy(a) + entropy(b) - entropy(a, b) - entropy())
    found = fit_structure(net, cases, method="tan", target=target)
    assert skeleton(found.network) - skeleton(naive) == {
        frozenset(edge) for edge in nx.maximum_spanning_tree(graph).edges
    }
    assert found.undecided == set(found.network.arrows) - set(naive.arrows)


def test_the_order_of_the_columns_makes_no_difference():
    net = random_network(2, size=8, fewest_states=2)
    cases = sample_cases(net, 1000)
    backwards = Cases(cases.states, dict(reversed(cases.codes.items())), cases.weights)
    with pytest.warns(DataWarning):
        assert set(learn_structure(cases).arrows) == set(learn_structure(backwards).arrows)


def test_a_node_without_a_column_keeps_its_parents_and_table():
    net = sprinkler().replace(title="Lawn")
    found = fit_structure(net, without(sample_cases(net, 2000), ["WetGrass"]))
    assert found.network["WetGrass"] is net["WetGrass"] and found.network.title == "Lawn"
    assert "no values for WetGrass" in found.notices[0]


def test_a_spreadsheet_becomes_a_laid_out_network_that_reads_it_back(file):
    rng = np.random.default_rng(0)
    age = rng.uniform(18, 90, 600).round(1)
    frame = pd.DataFrame(
        {
            "Patient ID": rng.permutation(600) * 7,
            "Name": [f"person {n}" for n in range(600)],
            "Age": age,
            "Risk": np.where(age > 70, "High", np.where(age > 40, "medium", "low")),
            "Children": rng.integers(0, 4, 600),
            "Claims": np.where(rng.random(600) < 0.7, 0, rng.integers(1, 5000, 600)),
            "Site": "A",
        }
    )
    frame.loc[frame.index[age > 70][0], "Risk"] = " high"
    path = file(frame.to_csv(sep=";", decimal=","))
    with pytest.warns(DataWarning) as caught:
        net = learn_structure(path)
        cases = read_cases(path, net)
    assert sum("Left out" in str(warning.message) for warning in caught) == 4
    assert list(net) == ["Age", "Risk", "Children", "Claims"] and net.diagram.positions.keys() == {
        *net
    }
    assert skeleton(net) == {frozenset(("Age", "Risk"))}
    assert net["Risk"].states == ("low", "medium", "High")
    assert net["Children"].values == (0, 1, 2, 3)
    assert all(bound == round(bound) for bound in net["Age"].bounds[1:-1])
    assert np.bincount(cases.codes["Age"]) == pytest.approx([150] * 4, abs=30)
    assert np.bincount(cases.codes["Claims"])[1:].min() > 40


def test_a_slip_among_numbers_is_reported_with_its_row(file):
    rows = [f"{n * 1.5},{'yes' if n % 2 else 'no'}" for n in range(40)]
    rows[6] = "about 9,no"
    with pytest.raises(FileError, match="Row 8, column 'X': 'about 9'"):
        learn_structure(file("X,Y\n" + "\n".join(rows)))


def test_a_table_without_headings_is_refused(file):
    with pytest.raises(FileError, match="one row of column names"):
        learn_structure(file("yes,low\nno,high\nyes,high\nno,low\n"))


def test_one_column_and_one_state():
    net = Network([Node("A", ["only"]), Node("B")])
    for kept in (net, Network([net["B"]])):
        assert fit_structure(kept, sample_cases(kept, 50)).network.arrows == ()


@needs_shared
def test_a_twenty_node_network_is_recovered():
    truth = shared_network("child")
    found = fit_structure(truth, sample_cases(truth, 10_000)).network
    assert skeleton(found) == skeleton(truth)


@pytest.mark.parametrize("most_bytes", [0, 2**30])
@pytest.mark.parametrize("limit", ["_MOST_BYTES_CACHED", "_MOST_COUNTS_IN_A_CACHED_TABLE"])
@pytest.mark.parametrize("size", [200, 2**20])
def test_crosstabs_equal_plain_counts(monkeypatch, most_bytes, limit, size):
    monkeypatch.setattr(crosstabs, limit, size)
    monkeypatch.setattr(crosstabs, "_MOST_BYTES", most_bytes)
    monkeypatch.setattr(crosstabs, "_BYTES_AT_A_TIME", 10_000)
    rng, sizes = np.random.default_rng(0), np.array([2, 1, 11, 3, 2])
    columns = [rng.integers(size, size=5000) for size in sizes[:-1]] + [np.ones(5000, dtype=int)]
    columns[0] = (rng.random(5000) < 0.1).astype(int)
    flags = [
        column == state
        for column, size in zip(columns, sizes, strict=True)
        for state in range(1, max(size, 2))
    ]
    firsts = [column == 0 for column in columns]
    rows, tables = (
        np.array([*flags, np.ones(5000), *firsts]).T,
        crosstabs.Crosstabs(columns, sizes, None),
    )
    for members in [(0, 2, 3), (0, 3), (0, 1, 3, 4), (), (2,), (2, 4)]:
        cells = np.ravel_multi_index([columns[i] for i in (1, *members)], sizes[[1, *members]])
        found = tables.against_all(members)
        assert found[found.any(axis=1)].tolist() == [
            rows[cells == cell].sum(axis=0).tolist() for cell in np.unique(cells)
        ]
