"""Bucket elimination against the whole product, and its refusals."""

import numpy as np
import pytest

from benchmarks.harness import generated
from bnedit import Engine, Network, Node
from bnedit.inference.buckets import bucket_marginals, bucket_sum
from bnedit.inference.factor_graph import FactorGraph
from bnedit.inference.factors import Factor
from tests.support.enumeration import joint_table, marginal


@pytest.mark.parametrize("seed", range(60))
def test_sums_agree_with_the_whole_product(seed):
    rng = np.random.default_rng(seed)
    sizes, factors, operands = rng.integers(1, 7, 7), [], []
    for _ in range(rng.integers(1, 12)):
        scope = tuple(rng.permutation(7)[: rng.integers(5)].tolist())
        shape = tuple(sizes[list(scope)])
        values = np.array(rng.random(shape) * (rng.random(shape) > 0.4 * (seed % 2)))
        factors.append(Factor(scope, values))
        operands += values, scope
    held = sorted({variable for scope, _ in factors for variable in scope})
    keep = rng.permutation(held)[: seed % 3].tolist()
    expected, found = np.einsum(*operands, keep), bucket_sum(factors, keep)
    if expected.any():
        np.testing.assert_allclose(found, expected, rtol=1e-12, strict=True)
    else:
        assert found is None
    if held and (rows := bucket_marginals(factors, held)) is not None:
        for variable, row in zip(held, rows, strict=True):
            np.testing.assert_allclose(row, np.einsum(*operands, [variable]), rtol=1e-12)


@pytest.mark.parametrize("seed", range(20))
def test_one_pass_each_way_gives_every_marginal(seed):
    net = generated(11, seed, most_states=3, reach=2 + seed % 4)
    graph, joint = FactorGraph(net), joint_table(net, {})
    rows = bucket_marginals([*map(Factor, graph.families, graph.tables_of(net))], range(11))
    for name, row in zip(net, rows, strict=True):
        np.testing.assert_allclose(row, marginal(net, joint, name), rtol=1e-12)


def test_a_bucket_may_hold_more_factors_than_einsum_takes():
    found = bucket_sum([Factor((0,), np.array([0.5, 0.9]))] * 100, [])
    assert found == pytest.approx(0.5**100 + 0.9**100)


def test_a_wide_product_is_left_to_the_planner():
    pairs = [Factor((a, b), np.ones((2, 2))) for a in range(30) for b in range(a)]
    assert bucket_sum(pairs, [0]) is None


def test_a_state_that_underflows_is_not_called_impossible():
    nodes = [Node("N0", table=[1e-200, 1.0])]
    nodes += [Node(f"N{n}", parents=[f"N{n - 1}"], table=[[1e-200, 1.0], [0, 1]]) for n in (1, 2)]
    nodes += [Node(f"Other{n}") for n in range(20)]
    for targets in ["N2"], ["N0", "N2"]:
        assert 0 < Engine(Network(nodes)).infer({}, targets).array("N2")[0] < 1e-290
