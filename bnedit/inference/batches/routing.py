"""Sends cases the cheaper way: dense and all together, or each sliced by what it observes."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from itertools import accumulate
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from bnedit.caching import cached_property
from bnedit.inference.batches.dense import DenseBatch
from bnedit.inference.factor_graph import FactorGraph
from bnedit.model import MISSING, Floats, Ints, ModelError, Progress, TooLarge
from bnedit.model.progress import progress_span

if TYPE_CHECKING:
    from bnedit.inference.batches.sliced import SlicedBatch

# Rough nanoseconds.
_SHORT_TIME = 200_000_000
"""A job that the dense way does within this is not worth loading the compiled code for."""
_DENSE_TABLE_TIME, _PLANNING_TABLE_TIME = 60_000, 180_000
"""For a dense pass of any length, and for planning it."""
_TERM_TIME = 1
_COUNTING_PASSES = 15
"""Counting also goes down, and is mostly one step of many."""
_FEW_TERMS, _MOST_TERMS = 2**25, 2**28
"""For one case. Above the first, the dense way's better order may make up for its size."""
_PATIENCE = 20
_MANY_CASES = 10_000
"""So many complete cases, which leave nothing to plan for each, are scored faster the dense way."""


class Limits(NamedTuple):
    """How many terms slicing may take."""

    a_case: int
    in_all: float


class Batch:
    """Cases, as a column of states for some variables, and the tables of `variables`.

    It scores the `targets` variables; with None, it counts.
    """

    def __init__(
        self,
        graph: FactorGraph,
        columns: Mapping[int, Ints],
        count: int,
        variables: Sequence[int],
        targets: Sequence[int] | None,
        progress: Progress,
    ) -> None:
        for variable, codes in columns.items():
            # Compiled code would follow such a code out of its table.
            if codes.min() < MISSING or codes.max() >= graph.sizes[variable]:
                case = ((codes < MISSING) | (codes >= graph.sizes[variable])).argmax()
                name = graph.names[variable]
                raise ModelError(f"Case {case + 1}: {name} has no state number {codes[case]}.")
        self._graph, self._columns, self._count = graph, columns, count
        self._variables, self._targets, self._progress = variables, targets, progress
        self._whole = self._dense(np.arange(count))
        self._rest: DenseBatch | None = None
        self._answered = 0.0

    def _dense(self, rows: Ints) -> DenseBatch:
        return DenseBatch(self._graph, self._columns, self._variables, self._targets or [], rows)

    @cached_property
    def _dense_time(self) -> float:
        return self._whole.time_a_case(lambda _: self._progress(self._answered))

    @cached_property
    def _stays_dense(self) -> bool:
        is_complete = len(self._variables) - len(self._whole.full) <= 1
        if is_complete and self._targets is not None and self._count >= _MANY_CASES:
            return True
        passes = _COUNTING_PASSES if self._targets is None else 1
        fixed_time = (_DENSE_TABLE_TIME * passes + _PLANNING_TABLE_TIME) * len(self._variables)
        most = (_SHORT_TIME - fixed_time) / (passes * self._count)
        # Planning the dense way is slow on a large network, and a bound often rules it out.
        return self._whole.least_time() < most and self._dense_time < most

    @cached_property
    def _sliced(self) -> SlicedBatch:
        from bnedit.inference.batches.sliced import SlicedBatch

        return SlicedBatch(self._graph, self._columns, self._count, self._variables, self._targets)

    def _answer(
        self,
        sliced: Callable[[Ints, Limits, Progress], None],
        dense: Callable[[DenseBatch, Progress], None],
        log_totals: Floats,
    ) -> None:
        """Either way fills in `log_totals`, which stays NaN in the cases past the limits."""
        if not self._count or not self._variables:
            log_totals[:] = 0
            return

        def unanswered() -> tuple[Ints, Progress]:
            rows = np.flatnonzero(np.isnan(log_totals))
            self._answered = 1 - len(rows) / self._count
            return rows, progress_span(self._progress, self._answered, 1)

        if self._stays_dense:
            return dense(self._whole, self._progress)
        # Slice until the job proves long enough to pay for asking what the dense way would take.
        patience = _PATIENCE * _PLANNING_TABLE_TIME * len(self._variables) / _TERM_TIME
        sliced(self._whole.rows, Limits(_FEW_TERMS, patience), self._progress)
        rows, progress = unanswered()
        if rows.size:
            most_terms = int(min(_MOST_TERMS, self._dense_time / _TERM_TIME))
            sliced(rows, Limits(most_terms, math.inf), progress)
            rows, progress = unanswered()
        if rows.size:
            # Fewer cases have more columns without gaps, so may fit where all of them do not.
            if not (rest := self._rest) or not np.array_equal(rest.rows, rows):
                self._rest = rest = self._whole if len(rows) == self._count else self._dense(rows)
            if rest.time_a_case(progress_span(progress, 0, 0)) < math.inf:
                dense(rest, progress)

    def posteriors(
        self, tables: Sequence[Floats], targets_only: bool = False
    ) -> tuple[Floats, dict[int, Floats]]:
        """Each case's log total, and cases × states for each target; NaN in impossible cases.

        Cases past the limits have a log total of NaN. With `targets_only`, a total may leave out
        tables that do not bear on the targets.
        """
        targets, log_totals = self._targets or [], np.full(self._count, np.nan)
        starts = [0, *accumulate(self._graph.sizes[target] for target in targets)]
        flat = np.zeros((self._count, starts[-1]))
        masses = {target: flat[:, starts[at] : starts[at + 1]] for at, target in enumerate(targets)}
        self._answer(
            lambda rows, limits, progress: self._sliced.score(
                tables, rows, limits, targets_only and bool(targets), log_totals, flat, progress
            ),
            lambda part, progress: part.score(tables, log_totals, masses, progress),
            log_totals,
        )
        possible = log_totals > -np.inf
        return log_totals, {
            target: own / np.where(possible, own.sum(axis=1), np.nan)[:, None]
            for target, own in masses.items()
        }

    def counts(self, tables: Sequence[Floats], weights: Floats) -> tuple[Floats, Floats]:
        """Each case's log total, and the expected counts of all parameters."""
        log_totals, counts = np.full(self._count, np.nan), np.zeros(self._graph.parameter_count)
        self._answer(
            lambda rows, limits, progress: self._sliced.count(
                tables, rows, limits, weights, log_totals, counts, progress
            ),
            lambda part, progress: part.count(tables, weights, log_totals, counts, progress),
            log_totals,
        )
        require_exact(log_totals)
        return log_totals, counts


def require_exact(log_totals: Floats) -> None:
    if (beyond := np.isnan(log_totals)).any():
        raise TooLarge(f"Case {beyond.argmax() + 1} leaves too much open for an exact answer.")
