"""Stretches the memory limit by cutset conditioning (Pearl, 1988): time is traded for space.

A few variables of the widest tensors are fixed to each combination of their states in turn, and
the same dtree is evaluated for each.
"""

from __future__ import annotations

import itertools
import math
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from bnedit.inference import planning
from bnedit.inference.buckets import bucket_marginals, bucket_sum
from bnedit.inference.dtree import Dtree
from bnedit.inference.factors import Factor
from bnedit.inference.propagation import FactorProduct
from bnedit.model import Floats, Progress
from bnedit.model.logarithms import from_logs, to_logs
from bnedit.model.progress import progress_span

_ALL = slice(None)
_STRETCH = 4
"""All passes together may fill the memory limit this many times."""


def log_sum(factors: Sequence[Factor], keep: Sequence[int], progress: Progress) -> Floats:
    """The logarithm of the product of `factors`, summed over all variables but `keep`."""
    progress(0)
    if (table := bucket_sum(factors, keep)) is not None:
        return to_logs(table)
    tables = [product.log_table(keep) for _, product in _products(factors, keep, progress)]
    return tables[0] if len(tables) == 1 else np.logaddexp.reduce(tables)


def marginals(
    factors: Sequence[Factor], sizes: dict[int, int], progress: Progress
) -> tuple[float, list[Floats]]:
    """The log total, and the marginal of each variable of `sizes`; none if the total is 0."""
    progress(0)
    if len(sizes) > 1:
        sums = bucket_marginals(factors, sizes)
    else:
        sums = None if (row := bucket_sum(factors, [*sizes])) is None else [row]
    if sums is not None:
        return math.log(sum(sums[0].ravel().tolist())), _scaled(sums) if sizes else []
    indicators = [Factor((variable,), np.ones(size)) for variable, size in sizes.items()]
    log_total, logs = -math.inf, None
    for fixed, product in _products([*indicators, *factors], (), progress):
        log_part, rows = product.log_gradients(range(len(indicators)))
        if not fixed:
            return log_part, _scaled(rows)
        if log_part == -math.inf:
            continue
        logs = logs or [np.full(size, -np.inf) for size in sizes.values()]
        for variable, row, summed in zip(sizes, rows, logs, strict=True):
            place = summed[fixed.get(variable, _ALL)]
            np.logaddexp(place, log_part + to_logs(row), out=place)
        log_total = float(np.logaddexp(log_total, log_part))
    return log_total, _scaled([from_logs(row - log_total) for row in logs or ()])


def _scaled(rows: list[Floats]) -> list[Floats]:
    """Each by its own sum, which makes a certain state exactly 1."""
    return [row / sum(row.tolist()) for row in rows]


def _products(
    factors: Sequence[Factor], keep: Sequence[int], progress: Progress
) -> Iterator[tuple[dict[int, slice], FactorProduct]]:
    """Products that add up to the whole, each with the states that it fixes. Mostly just one."""
    try:
        whole = FactorProduct.planned(factors, progress, keep=keep)
    except planning.DtreeTooLarge as error:
        if (found := _cutset(error.tree, keep)) is None:
            raise
        (cutset, tree), sizes = found, error.tree.sizes
    else:
        yield {}, whole
        return
    added = tree.scopes[len(factors) : tree.leaf_count]
    leaves = [*factors, *(Factor((v,), np.ones(int(sizes[v]))) for (v,) in added)]
    cases = list(itertools.product(*[range(int(sizes[variable])) for variable in cutset]))
    for done, states in enumerate(cases):
        fixed = {v: slice(state, state + 1) for v, state in zip(cutset, states, strict=True)}
        sliced = [
            Factor(scope, np.asarray(values[tuple([fixed.get(v, _ALL) for v in scope])]))
            for scope, values in leaves
        ]
        span = progress_span(progress, done / len(cases), (done + 1) / len(cases))
        yield fixed, FactorProduct(sliced, tree, span)


def _cutset(tree: Dtree, keep: Sequence[int]) -> tuple[list[int], Dtree] | None:
    """Variables to fix, and the tree in which they have one state; None if it takes too long."""
    cutset: list[int] = []
    passes = 1.0
    while passes * tree.cells <= _STRETCH * planning.MAX_CELLS:
        if tree.cells <= planning.MAX_CELLS:
            return (cutset, tree) if passes * tree.work() <= planning.MAX_WORK else None
        held: Counter[int] = Counter()
        for scope in tree.scopes[tree.leaf_count :]:
            held.update(dict.fromkeys(scope.difference(keep, cutset), int(tree.size(scope))))
        if not held:
            break
        cutset.append(variable := held.most_common(1)[0][0])
        passes *= tree.sizes[variable]
        tree = Dtree(tree.scopes, tree.steps, {**tree.sizes, variable: 1})
    return None
