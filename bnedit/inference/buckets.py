"""Bucket elimination in the min-weight order, for sums too easy to be worth planning a dtree.

Dechter (1999), "Bucket elimination: a unifying framework for reasoning".
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Collection, Container, Iterable, Sequence
from heapq import heapify, heappop, heappush
from typing import Any

import numpy as np

from bnedit.inference.factors import SUM_PRODUCT, Factor, aligned, contract
from bnedit.inference.propagation import SAFE_TOTAL
from bnedit.model import Floats
from bnedit.model.frozen import greatest, least

_MOST_WORK_A_FACTOR = 20_000
"""With more multiplications than this, a better order saves more than the search for it costs."""
_MOST_WORK, _MOST_FACTORS = 10_000_000, 3000
"""These keep it too brief to need a progress report."""
_FEW_TERMS, _FEW_FACTORS = 512, 30
"""Up to here one call of `einsum` is the quickest way to sum a bucket."""
_MOST_TERMS_BOTH_WAYS = 2048


def bucket_sum(factors: Sequence[Factor], keep: Sequence[int]) -> Floats | None:
    """The product summed over all variables but `keep`; None if it is costly or underflows."""
    if (order := min_weight_order(factors, keep)) is None:
        return None
    try:
        with np.errstate(under="raise"):
            total = _kept(_buckets(factors, order, _FEW_TERMS)[0][-1], keep, _FEW_TERMS)
            if _is_sure(total, factors):
                return total
            if greatest(total) > SAFE_TOTAL:
                return _kept(_buckets(factors, order, 0)[0][-1], keep, 0)
    except FloatingPointError:
        pass
    return None


def bucket_marginals(factors: Sequence[Factor], wanted: Collection[int]) -> list[Floats] | None:
    """The product summed onto each `wanted` variable; None unless all buckets are small.

    Each bucket gets back what the rest of the tree says of its scope, as in Dechter's bucket tree.
    """
    order = min_weight_order(factors, (), _MOST_TERMS_BOTH_WAYS)
    if order is None or max(order.values(), default=0) > _MOST_TERMS_BOTH_WAYS:
        return None
    with np.errstate(under="ignore"):
        buckets, sent = _buckets(factors, order, _MOST_TERMS_BOTH_WAYS)
    if max(map(len, buckets)) > _FEW_FACTORS or not factors:
        return None
    scope = tuple({variable for own, _ in buckets[-1] for variable in own})
    root, rows = [Factor(scope, _summed(buckets[-1], scope))], {}
    for variable, bucket, (message, target) in reversed([*zip(order, buckets, sent, strict=False)]):
        if others := [factor for factor in target if factor is not message]:
            scope = tuple({v for own, _ in others for v in own}.intersection(message.scope))
            bucket.append(Factor(scope, _summed(others, scope)))
        if variable in wanted:
            rows[variable] = _summed(bucket, (variable,))
    found = [rows[v] if v in rows else _summed(root, (v,)) for v in wanted]
    return found if _is_sure(np.concatenate(found), factors) else None


def _is_sure(sums: Floats, factors: Sequence[Factor]) -> bool:
    """`einsum` does not report underflow, so a zero counts only if no product is near it."""
    if least(sums) > SAFE_TOTAL:
        return True
    entries = np.concatenate([values for _, values in factors], axis=None)
    return greatest(sums) > 0 and least(entries[entries > 0]) > SAFE_TOTAL ** (1 / len(factors))


def _buckets(
    factors: Sequence[Factor], order: dict[int, int], few_terms: int
) -> tuple[list[list[Factor]], list[tuple[Factor, list[Factor]]]]:
    """Each variable's bucket and then the rest; and each one's message, with where it went."""
    if not order:
        return [[*factors]], []
    rank = defaultdict(order.__len__, {variable: at for at, variable in enumerate(order)})
    rank_of = rank.__getitem__
    buckets: list[list[Factor]] = [[] for _ in range(len(order) + 1)]
    sent = []
    for factor in factors:
        buckets[min(map(rank_of, factor[0])) if factor[0] else -1].append(factor)
    for (variable, terms), bucket in zip(order.items(), buckets, strict=False):
        if terms <= few_terms and len(bucket) <= _FEW_FACTORS:
            labels = {variable: 0}
            values = np.einsum(*_operands(bucket, labels), range(1, len(labels)))
            factor = Factor((*labels,)[1:], values)
        else:
            factor = _sum_out_in_pairs(variable, bucket)
        target = buckets[min(map(rank_of, factor[0])) if factor[0] else -1]
        target.append(factor)
        sent.append((factor, target))
    return buckets, sent


def _kept(rest: list[Factor], keep: Sequence[int], few_terms: int) -> Floats:
    if few_terms and len(keep) <= 1 and 0 < len(rest) <= _FEW_FACTORS:
        return np.asarray(_summed(rest, keep))
    product = _product(rest or [Factor((), np.array(1.0))])
    summed = [variable for variable in product.scope if variable not in keep]
    return np.asarray(aligned(product, [*summed, *keep]).sum(axis=tuple(range(len(summed)))))


def _summed(bucket: list[Factor], keep: Iterable[int]) -> Floats:
    labels = {variable: at for at, variable in enumerate(keep)}
    kept = range(len(labels))
    summed: Floats = np.einsum(*_operands(bucket, labels), kept)
    return summed


def _operands(bucket: list[Factor], labels: dict[int, int]) -> list[Any]:
    """Arguments for `einsum`. Variables that have no label yet are added to `labels`."""
    arguments: list[Any] = []
    for scope, values in bucket:
        own = []
        for member in scope:
            own.append(labels.setdefault(member, len(labels)))
        arguments += values, own
    return arguments


def _sum_out_in_pairs(variable: int, bucket: list[Factor]) -> Factor:
    *rest, last = sorted(bucket, key=lambda factor: factor.values.size)
    if not rest:
        at = last.scope.index(variable)
        return Factor(last.scope[:at] + last.scope[at + 1 :], last.values.sum(axis=at))
    others = _product(rest)
    return contract(others, last, {*others.scope, *last.scope} - {variable}, SUM_PRODUCT)


def _product(factors: list[Factor]) -> Factor:
    product = factors[0]
    for factor in factors[1:]:
        if factor.scope in ((), product.scope):
            product = Factor(product.scope, product.values * factor.values)
        else:
            product = contract(product, factor, product.scope + factor.scope, SUM_PRODUCT)
    return product


def min_weight_order(
    factors: Sequence[Factor], keep: Container[int], most_work_a_factor: int = _MOST_WORK_A_FACTOR
) -> dict[int, int] | None:
    """Each variable with its bucket's terms, always the fewest next; None if they are too many.

    It ends when the variables that are left have few terms together.
    """
    if len(factors) > _MOST_FACTORS:
        return None
    sizes: dict[int, int] = {}
    for scope, values in factors:
        sizes.update(zip(scope, values.shape))  # noqa: B905  (a keyword doubles the time of `zip`)
    size_of = sizes.__getitem__
    if (left := math.prod(sizes.values())) <= _FEW_TERMS:
        return {}
    cliques: dict[int, set[int]] = {variable: set() for variable in sizes}
    for scope, _ in factors:
        for variable in scope:
            cliques[variable].update(scope)
    weights = {v: math.prod(map(size_of, clique)) for v, clique in cliques.items() if v not in keep}
    heap = [(weight, variable) for variable, weight in weights.items()]
    heapify(heap)
    order = {}
    spare = min(most_work_a_factor * len(factors), _MOST_WORK)
    while weights and left > _FEW_TERMS:
        weight, variable = heappop(heap)
        if weights.get(variable) != weight:
            continue
        if (spare := spare - weight) < 0:
            return None
        order[variable] = weights.pop(variable)
        clique, size = cliques[variable], sizes[variable]
        clique.remove(variable)
        left //= size
        for other in clique:
            if other in weights:
                own, weight = cliques[other], weights[other] // size
                own.remove(variable)
                if added := clique - own:
                    own |= added
                    weight *= math.prod(map(size_of, added))
                weights[other] = weight
                heappush(heap, (weight, other))
    return order
