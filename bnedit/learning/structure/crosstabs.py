"""Contingency tables of a set of columns against every other column at once.

As in an ADtree (A. Moore and M. S. Lee, 1998, "Cached sufficient statistics for efficient machine
learning with large datasets"), the cases in a column's commonest state are not visited: their
counts are what the others leave over in a table that is already known.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import reduce
from operator import and_
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from bnedit.learning.counting import cell_indices, tally
from bnedit.model import Floats, Ints

Members: TypeAlias = tuple[int, ...]
"""Columns, in rising order."""
Counts: TypeAlias = NDArray[Any]
"""Whole numbers, unless the cases have weights."""

_MOST_BYTES = 2**30
_MOST_BYTES_CACHED = 2**26
_MOST_COUNTS_IN_A_CACHED_TABLE = 2**20
_MOST_MULTIPLIED = 1024
_BYTES_AT_A_TIME = 2**19
_LONGEST_RUN = 255
"""So many ones can be added in a byte without a carry into the next."""


class Crosstabs:
    """Each case is a row of bytes, 1 for a state that it has. One 64-bit sum counts eight states.

    A column's first state has no byte, and the last byte is always 1. A table has those counts,
    and then the first states'. `owners` gives each count's column, or for the whole one past the
    last. Weighted cases, and more than fit in memory as bytes, are tallied a column at a time.
    """

    def __init__(self, columns: Sequence[Ints], sizes: Ints, weights: Floats | None) -> None:
        self._columns, self._weights, self._length = columns, weights, len(columns[0])
        self._sizes: list[int] = sizes.tolist()
        widths, numbers = np.maximum(sizes - 1, 1), np.arange(len(sizes))
        self._starts, self._whole = widths.cumsum() - widths, int(widths.sum())
        self.owners = np.concatenate([numbers.repeat(widths), [len(sizes)], numbers])
        margins = [
            tally([codes], [size], weights)
            for codes, size in zip(columns, self._sizes, strict=True)
        ]
        self._commonest = [int(margin.argmax()) for margin in margins]
        self._uncommon = [margin.sum() - margin.max() for margin in margins]
        later = [margin[1:] if len(margin) > 1 else [0] for margin in margins]
        overall = np.concatenate([*later, [margins[0].sum()]])
        self._overall = self._completed(overall.astype(np.intp if weights is None else float))
        self._tables: dict[Members, Counts] = {}
        self._supersets: dict[Members, tuple[Counts, int]] = {}
        self._bytes_cached = 0
        self._words: Ints | None = None
        if weights is None and self._whole * self._length <= _MOST_BYTES:
            self._words = self._packed()

    def _packed(self) -> Ints:
        """The cases' bytes. Their product with themselves gives the table of each one column."""
        width, owners = self._whole + 1, self.owners[: self._whole]
        codes = np.array(self._columns, np.min_scalar_type(-max(self._sizes) - 1))
        states = (np.arange(1, width) - self._starts[owners]).astype(codes.dtype)[:, None]
        flags = np.zeros((self._length, -(-width // 8) * 8), dtype=bool)
        pairs = np.zeros((width, width), np.intp) if width <= _MOST_MULTIPLIED else None
        for at in range(0, self._length, step := max(_BYTES_AT_A_TIME // width, 256)):
            part = np.ones((width, len(flags[at : at + step])), dtype=bool)
            np.equal(codes[owners, at : at + step], states, out=part[:-1])
            flags[at : at + step, :width] = part.T
            if pairs is not None:
                numbers = part.astype(np.float32)
                pairs += (numbers @ numbers.T).astype(np.intp)
        if pairs is not None:
            tables = self._completed(self._completed(pairs).T)
            for column, start in enumerate(self._starts.tolist()):
                later = range(start, start + self._sizes[column] - 1)
                self._tables[column,] = tables[[width + column, *later]]
        return flags.view(np.uint64)

    def _completed(self, sums: Counts) -> Counts:
        """Sums of bytes, along the last axis, and after them the counts of the first states."""
        firsts = sums[..., -1:] - np.add.reduceat(sums[..., :-1], self._starts, axis=-1)
        return np.concatenate([sums, firsts], axis=-1)

    def against_all(self, members: Members) -> Counts:
        """The counts of all states, a row for each cell of the members. Empty ones may lack."""
        if self._is_small(members):
            return self._table(members).reshape(-1, len(self.owners))
        return self._summed(members, np.arange(self._length))[1]

    def counts(self, members: Members) -> Counts:
        """The cases in each cell of the members."""
        if members in self._supersets:
            table, axis = self._supersets[members]
            return np.asarray(table[..., self._whole].sum(axis=axis)).ravel()
        if not members:
            return self._overall[[self._whole]]
        columns, shape = [self._columns[i] for i in members], [self._sizes[i] for i in members]
        return tally(columns, shape, self._weights).ravel().astype(self._overall.dtype)

    def _is_small(self, members: Members) -> bool:
        cells = math.prod([self._sizes[member] for member in members])
        return cells * len(self.owners) <= _MOST_COUNTS_IN_A_CACHED_TABLE or not members

    def _table(self, members: Members) -> Counts:
        """An axis for each member, and one for the counts."""
        if not members:
            return self._overall
        if (table := self._tables.get(members)) is not None:
            return table
        subsets = [members[:axis] + members[axis + 1 :] for axis in range(len(members))]
        if members in self._supersets:
            larger, axis = self._supersets[members]
            table = larger.sum(axis=axis)
        else:
            table = self._counted(members, subsets)
        self._bytes_cached += table.nbytes
        if self._bytes_cached > _MOST_BYTES_CACHED:
            self._tables, self._supersets, self._bytes_cached = {}, {}, table.nbytes
        self._tables[members] = table
        self._supersets.update((subset, (table, axis)) for axis, subset in enumerate(subsets))
        return table

    def _counted(self, members: Members, subsets: list[Members]) -> Counts:
        axes = [
            axis
            for axis, subset in enumerate(subsets)
            if subset in self._supersets or subset in self._tables
        ] or [min(range(len(members)), key=lambda axis: self._uncommon[members[axis]])]
        shape = [self._sizes[member] for member in members]
        table = np.zeros((*shape, len(self.owners)), dtype=self._overall.dtype)
        is_visited = reduce(
            and_, [self._columns[members[axis]] != self._commonest[members[axis]] for axis in axes]
        )
        if len(rows := is_visited.nonzero()[0]):
            cells, sums = self._summed(members, rows)
            table.reshape(-1, len(self.owners))[cells] = sums
        # Each axis puts right the cells in its commonest state, but for those of later axes.
        for axis in axes:
            commonest = table[(slice(None),) * axis + (self._commonest[members[axis]],)]
            commonest += self._table(subsets[axis]) - table.sum(axis=axis)
        return table

    def _summed(self, members: Members, rows: Ints) -> tuple[Ints, Counts]:
        """The cells in which these cases lie, and the counts in each."""
        columns = [self._columns[member] for member in members]
        cells = cell_indices(columns, [self._sizes[member] for member in members]).take(rows)
        order = cells.argsort(kind="stable")
        cells, rows = cells.take(order), rows.take(order)
        begins = np.empty(len(rows), dtype=bool)
        begins[0] = True
        np.not_equal(cells[1:], cells[:-1], out=begins[1:])
        firsts = begins.nonzero()[0]
        if self._words is None:
            return cells[firsts], self._completed(self._tallied(rows, begins.cumsum() - 1))
        begins[::_LONGEST_RUN] = True
        step = max(1, _BYTES_AT_A_TIME // (_LONGEST_RUN * self._whole)) * _LONGEST_RUN
        parts = [
            np.add.reduceat(
                self._words.take(rows[at : at + step], axis=0), begins[at : at + step].nonzero()[0]
            )
            for at in range(0, len(rows), step)
        ]
        by_run = (parts[0] if len(parts) == 1 else np.concatenate(parts)).view(np.uint8)
        runs = begins.nonzero()[0].searchsorted(firsts)
        sums = np.add.reduceat(by_run[:, : self._whole + 1], runs, dtype=np.intp)
        return cells[firsts], self._completed(sums)

    def _tallied(self, rows: Ints, places: Ints) -> Counts:
        weights = None if self._weights is None else self._weights.take(rows)
        sums = np.zeros((places[-1] + 1, self._whole + 1), dtype=self._overall.dtype)
        for codes, size, start in zip(
            self._columns, self._sizes, self._starts.tolist(), strict=True
        ):
            counts = np.bincount(places * size + codes.take(rows), weights, len(sums) * size)
            sums[:, start : start + size - 1] = counts.reshape(-1, size)[:, 1:]
        sums[:, -1] = np.bincount(places, weights)
        return sums
