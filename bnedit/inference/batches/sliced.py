"""Many cases in compiled code, each over only the entries that agree with it, on several cores."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextvars import copy_context
from functools import cache
from itertools import accumulate, chain
from operator import mul
from threading import Event
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from bnedit.inference.batches.domains import CASES_AT_A_TIME, Constraints, constraints, domains_of
from bnedit.inference.batches.jit import CORES
from bnedit.inference.batches.passes import UNDERFLOW, Mode, run
from bnedit.inference.batches.schedules import (
    AXIS,
    MOST_LOOPS,
    TENSOR,
    Request,
    Schedule,
    Scratch,
    Tables,
    plan,
    workspace,
)
from bnedit.inference.factor_graph import FactorGraph
from bnedit.inference.factors import LOG_SUM_PRODUCT
from bnedit.inference.propagation import SAFE_TOTAL
from bnedit.model import MISSING, Bools, Cancelled, Floats, Ints, Progress
from bnedit.model.logarithms import from_logs
from bnedit.model.progress import progress_span

if TYPE_CHECKING:
    from bnedit.inference.batches.routing import Limits

_MOST_THREADS = 8
_REMEMBERED_BYTES = 2**28
_SECONDS_BETWEEN_REPORTS = 0.05


class _Job(NamedTuple):
    """What the threads share. Each fills in `log_totals` and `masses` at its own rows."""

    rules: Constraints
    limits: Limits
    targets_only: bool
    weights: Floats
    log_totals: Floats
    masses: Floats


class _Run(NamedTuple):
    rows: Ints
    schedule: Schedule
    room: int
    """The cells that its results need."""
    terms: int
    ruled_out: Bools


class SlicedBatch:
    """Scores the `targets` in the cases of `columns`; with None, it counts.

    The log total stays NaN in the cases that are past the `Limits`.
    """

    def __init__(
        self,
        graph: FactorGraph,
        columns: Mapping[int, Ints],
        count: int,
        variables: Sequence[int],
        targets: Sequence[int] | None,
    ) -> None:
        self._graph, self._variables, self._targets = graph, variables, targets or []
        self._place = place = {variable: at for at, variable in enumerate(variables)}
        self._sizes = np.array([graph.sizes[variable] for variable in variables])
        self._codes = np.full((len(place), count), MISSING, np.min_scalar_type(-self._sizes.max()))
        for variable, codes in columns.items():
            self._codes[place[variable]] = codes
        families = [graph.families[v] for v in variables] + [(v,) for v in self._targets]
        tables, axes, address = [], [], 0
        for at, family in enumerate(families):
            *strides, size = accumulate([graph.sizes[v] for v in reversed(family)], mul, initial=1)
            own = zip(reversed(family), strides, strict=True)
            axes += sorted((place[variable], 0, stride, 0) for variable, stride in own)
            is_counted = targets is None and family[-1] in graph.parameter_slices
            wanted = is_counted or at >= len(variables)
            tables.append((address, size, len(axes) - len(family), len(axes), wanted))
            address += size
        self._tables = Tables(np.array(tables, TENSOR), np.array(axes, AXIS), address)
        self._probes = address - sum(graph.sizes[v] for v in self._targets)
        self._remembered: dict[tuple[int, bytes], tuple[_Run, ...]] = {}
        self._spare_bytes = _REMEMBERED_BYTES if targets is None else 0

    def score(
        self,
        tables: Sequence[Floats],
        rows: Ints,
        limits: Limits,
        targets_only: bool,
        log_totals: Floats,
        masses: Floats,
        progress: Progress,
    ) -> None:
        """Fill in the `rows` of the log totals, and of cases × the states of all targets."""
        rules = constraints(self._graph, self._place, tables, self._targets)
        job = _Job(rules, limits, targets_only, np.ones(len(log_totals)), log_totals, masses)
        self._shares(tables, rows, job, progress)

    def count(
        self,
        tables: Sequence[Floats],
        rows: Ints,
        limits: Limits,
        weights: Floats,
        log_totals: Floats,
        counts: Floats,
        progress: Progress,
    ) -> None:
        """Fill in the `rows` of the log totals, and add their expected counts."""
        rules, masses = constraints(self._graph, self._place, [], []), np.empty((len(weights), 0))
        job = _Job(rules, limits, False, np.asarray(weights, float), log_totals, masses)
        shares, places = self._shares(tables, rows, job, progress), self._graph.parameter_slices
        starts = self._tables.tensors["address"].tolist()
        for variable, start in zip(self._variables, starts, strict=True):
            if variable in places:
                counts[places[variable]] += shares[start : start + tables[variable].size]

    def _shares(
        self, tables: Sequence[Floats], rows: Ints, job: _Job, progress: Progress
    ) -> Floats:
        """Each entry times its gradient. Cases too unlikely for a float are done again in logs."""
        ones = np.ones(self._tables.one + 1 - self._probes)
        values = np.concatenate([*[tables[v] for v in self._variables], ones], axis=None)
        mode = Mode(False, SAFE_TOTAL, self._probes, len(self._targets) == 1)
        shares: Floats = values * sum(self._in_threads(values, rows, mode, job, progress))
        found = job.log_totals[rows]
        if (again := rows[found == UNDERFLOW]).size:
            logs, mode = LOG_SUM_PRODUCT.lift(values), mode._replace(in_logs=True, lone_probe=False)
            job = job._replace(limits=job.limits._replace(in_all=math.inf))
            start = float(np.mean(found < UNDERFLOW))
            span = progress_span(progress, start, start + len(again) / len(rows))
            for gradients in self._in_threads(logs, again, mode, job, span):
                shares += from_logs(logs + gradients)
        return shares

    def _in_threads(
        self, values: Floats, rows: Ints, mode: Mode, job: _Job, progress: Progress
    ) -> list[Floats]:
        """Each thread's gradients. Chunks are dealt in turn, so that sums repeat to the bit."""
        chunks = [rows[at : at + CASES_AT_A_TIME] for at in range(0, len(rows), CASES_AT_A_TIME)]
        threads, stopped = min(CORES, _MOST_THREADS, len(chunks)), Event()
        answered = [0] * threads
        progress(0)

        def share(thread: int) -> Floats:
            def report(cases: int) -> None:
                answered[thread] += cases
                if stopped.is_set():
                    raise Cancelled
                if thread == 0:
                    progress(sum(answered) / len(rows))

            runs = self._runs(chunks[thread::threads], job, job.limits.in_all / threads)
            return _gradients(values, runs, mode, job, report)

        with ThreadPoolExecutor(threads) as pool:
            try:
                # Any thread may be the one that compiles, and has to explain the wait.
                others = [pool.submit(copy_context().run, share, at) for at in range(1, threads)]
                own = share(0)
                while wait(others, _SECONDS_BETWEEN_REPORTS).not_done:
                    progress(sum(answered) / len(rows))
                return [own, *[other.result() for other in others]]
            finally:
                stopped.set()

    def _runs(self, chunks: list[Ints], job: _Job, spare_terms: float) -> Iterator[_Run]:
        """In counting, the tables have no say in a schedule, so one serves every step of EM."""
        space = cache(lambda: workspace(self._tables, self._sizes, CASES_AT_A_TIME))
        for rows in chunks:
            key = job.limits.a_case, rows.tobytes()
            kept, done = self._remembered.get(key, ()), 0
            for own in chain(kept, self._planned(rows, sum(len(k.rows) for k in kept), job, space)):
                if done == len(kept) and self._spare_bytes > 0:
                    schedule = own.schedule.kept(len(own.rows))
                    self._remembered[key] = kept = (*kept, own._replace(schedule=schedule))
                    self._spare_bytes -= sum(part.nbytes for part in schedule)
                yield own
                done, spare_terms = done + 1, spare_terms - own.terms
                if spare_terms < 0:
                    return

    def _planned(
        self, rows: Ints, done: int, job: _Job, space: Callable[[], tuple[Scratch, Schedule]]
    ) -> Iterator[_Run]:
        """The rows after those that are `done`. Each overwrites the schedule of the one before."""
        if done == len(rows):
            return
        scratch, schedule = space()
        first, extents, ruled_out = domains_of(self._codes, rows, job.rules)
        while done < len(rows):
            request = Request(done, len(rows), job.targets_only, job.limits.a_case)
            count, room, terms = plan(self._tables, first, extents, request, scratch, schedule)
            part = slice(done, done := done + count)
            yield _Run(rows[part], schedule, room, terms, ruled_out[part])


def _gradients(
    values: Floats, runs: Iterable[_Run], mode: Mode, job: _Job, report: Callable[[int], None]
) -> Floats:
    """Carry out the runs, and `report` how many cases each has answered."""
    cells = np.stack([values, np.full(len(values), -np.inf if mode.in_logs else 0.0)])
    counters = np.zeros(MOST_LOOPS, np.intp)
    for rows, schedule, room, _, ruled_out in runs:
        if len(values) + room > cells.shape[1]:
            before, cells = cells, np.empty((2, len(values) + 2 * room))
            cells[:, : len(values)] = before[:, : len(values)]
        logs, masses = np.empty(len(rows)), np.zeros((len(rows), job.masses.shape[1]))
        run(schedule, cells.ravel(), counters, mode, job.weights[rows], logs, masses)
        logs[ruled_out] = -np.inf
        job.log_totals[rows], job.masses[rows] = logs, masses
        report(int(np.count_nonzero(logs < UNDERFLOW)))
    return cells[1, : len(values)]
