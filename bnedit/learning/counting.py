"""Contingency tables of cases: the sufficient statistics of a discrete network."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from bnedit.model import MISSING, Bools, Cases, Floats, Ints, Network
from bnedit.model.cases import Sequences

_MOST_CELLS_COMPARED = 32
_CASES_A_COMPARISON = 2000
"""Bytes are compared many at a time, so for a small table that beats `bincount`."""


def aligned(cases: Cases, net: Network, names: Iterable[str] | None = None) -> Cases:
    """The columns of these nodes that hold any value, indexing the nodes' own states."""
    columns = {
        name: codes
        for name in (net if names is None else names)
        if name in cases.codes and (codes := cases.codes_for(net[name])).max(initial=MISSING) >= 0
    }
    states = {name: net[name].states for name in columns}
    numbers = {name: own for name, own in cases.numbers.items() if name in columns}
    return replace(cases, states=states, codes=columns, numbers=numbers)


def taken(cases: Cases, rows: Ints | Bools | slice, weights: Floats | None = None) -> Cases:
    columns = {name: codes[rows] for name, codes in cases.codes.items()}
    weights, own = cases.weights[rows] if weights is None else weights, cases.sequences
    sequences = own and Sequences(own.subjects[rows], own.steps[rows])
    numbers = {name: column[rows] for name, column in cases.numbers.items()}
    return Cases(
        cases.states, columns, weights, sequences=sequences, numbers=numbers, moments=cases.moments
    )


def with_moments(net: Network, cases: Cases, names: Iterable[str]) -> Network:
    """`net` with what the cases measured within the intervals of these nodes."""
    nodes = [
        net[name].replace(moments=cases.moments[name])
        for name in names
        if name in cases.moments and net[name].bounds and cases.states[name] == net[name].states
    ]
    return net.with_nodes(*nodes) if nodes else net


def unless_uniform(weights: Floats) -> Floats | None:
    """None if every case counts once, which tallies faster."""
    return None if (weights == 1).all() else weights


def cell_indices(columns: Sequence[Ints], shape: Sequence[int]) -> Ints:
    """For each case, its place in a flat table. It means nothing where a value is missing."""
    total = math.prod(shape)
    dtype = np.uint8 if total < 2**8 else np.uint16 if total < 2**16 else np.int32
    cells: Ints = columns[0].astype(dtype)
    for codes, size in zip(columns[1:], shape[1:], strict=True):
        cells *= size
        cells += codes.view(dtype) if codes.itemsize == cells.itemsize else codes.astype(dtype)
    return cells


def tally(columns: Sequence[Ints], shape: Sequence[int], weights: Floats | None) -> Floats:
    """The weight of the cases in each cell of a table, among those that have all these columns."""
    cells = cell_indices(columns, shape)
    if gappy := [codes for codes in columns if codes.min(initial=0) < 0]:
        whole = np.logical_and.reduce([codes >= 0 for codes in gappy])
        cells, weights = cells[whole], None if weights is None else weights[whole]
    total = math.prod(shape)
    if weights is None and total <= min(_MOST_CELLS_COMPARED, len(cells) // _CASES_A_COMPARISON):
        others = [np.count_nonzero(cells == cell) for cell in range(1, total)]
        counts = np.array([len(cells) - sum(others), *others])
    else:
        counts = np.bincount(cells, weights, total)
    return counts.astype(np.float64).reshape(shape)


def merged(cases: Cases) -> tuple[Cases, Ints]:
    """Identical cases as one, weighted by their sum; and for each old case its new place."""
    if cases.numbers:
        return cases, np.arange(len(cases))
    keys, span = np.zeros(len(cases), dtype=np.int64), 1
    for name, codes in cases.codes.items():
        size = len(cases.states[name]) + 1
        if span * size >= 2**62:
            distinct, keys = np.unique(keys, return_inverse=True)
            if (span := len(distinct)) == len(cases):
                return cases, np.arange(len(cases))
        keys = keys * size + codes + 1
        span *= size
    _, firsts, places = np.unique(keys, return_index=True, return_inverse=True)
    return taken(cases, firsts, np.bincount(places, cases.weights).astype(np.float64)), places


def stratified(truth: Ints, weights: Floats, seed: int) -> tuple[Ints, Ints]:
    """Each row's place in a pack that is dealt out to the folds in turn, and its number of cards.

    If all weights are whole, a row stands for that many cases, which go to different folds.
    """
    whole = (weights == weights.round()).all() and weights.sum() < 2**53
    units = (weights if whole else weights > 0).astype(np.int64)
    order = np.lexsort((np.random.default_rng(seed).random(len(truth)), truth))
    first = np.empty_like(units)
    first[order] = np.cumsum(units[order]) - units[order]
    return first, units


def held_out(first: Ints, units: Ints, fold: int, folds: int) -> Ints:
    """How many of each row's cards in a `stratified` pack this fold is dealt."""
    held: Ints = (first + units - 1 - fold) // folds - (first - 1 - fold) // folds
    return held
