"""Many cases in compiled code, each over only the entries that agree with it, on several cores."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import accumulate
from operator import mul
from threading import Event
from typing import NamedTuple

import numpy as np

from bnedit.inference.batches.domains import CASES_AT_A_TIME, Constraints, constraints, domains_of
from bnedit.inference.batches.jit import CORES
from bnedit.inference.batches.passes import Mode, run
from bnedit.inference.batches.schedules import (
    AXIS,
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

_MOST_THREADS = 8
_REMEMBERED_BYTES = 2**28


class _Job(NamedTuple):
    """What the threads share. Each fills in `log_totals` and `masses` at its own rows."""

    rules: Constraints
    most_terms: int
    targets_only: bool
    weights: Floats
    log_totals: Floats
    masses: Floats


class _Run(NamedTuple):
    rows: Ints
    schedule: Schedule
    room: int
    """The cells that its results need."""
    ruled_out: Bools


class SlicedBatch:
    """Scores the `targets` in the cases of `columns`; with None, it counts.

    A case that needs more than `most_terms` products is declined, and gets a log total of NaN.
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
        self._workspaces: list[tuple[Scratch, Schedule]] = []
        self._remembered: dict[tuple[int, bytes], list[_Run]] = {}
        self._spare_bytes = _REMEMBERED_BYTES if targets is None else 0

    def score(
        self,
        tables: Sequence[Floats],
        rows: Ints,
        most_terms: int,
        targets_only: bool,
        log_totals: Floats,
        masses: Floats,
        progress: Progress,
    ) -> None:
        """Fill in the `rows` of the log totals, and of cases × the states of all targets."""
        rules = constraints(self._graph, self._place, tables, self._targets)
        job = _Job(rules, most_terms, targets_only, np.ones(len(log_totals)), log_totals, masses)
        self._shares(tables, rows, job, progress)

    def count(
        self,
        tables: Sequence[Floats],
        rows: Ints,
        most_terms: int,
        weights: Floats,
        log_totals: Floats,
        counts: Floats,
        progress: Progress,
    ) -> None:
        """Fill in the `rows` of the log totals, and add their expected counts."""
        rules, masses = constraints(self._graph, self._place, [], []), np.empty((len(weights), 0))
        job = _Job(rules, most_terms, False, weights, log_totals, masses)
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
        if (rows := rows[np.isnan(job.log_totals[rows])]).size:
            logs, mode = LOG_SUM_PRODUCT.lift(values), mode._replace(in_logs=True, lone_probe=False)
            for gradients in self._in_threads(logs, rows, mode, job, lambda _: progress(1)):
                shares += from_logs(logs + gradients)
        return shares

    def _in_threads(
        self, values: Floats, rows: Ints, mode: Mode, job: _Job, progress: Progress
    ) -> list[Floats]:
        """Each thread's gradients. Chunks are dealt in turn, so that sums repeat to the bit."""
        chunks = [rows[at : at + CASES_AT_A_TIME] for at in range(0, len(rows), CASES_AT_A_TIME)]
        threads, stopped = min(CORES, _MOST_THREADS, len(chunks)), Event()
        while len(self._workspaces) < threads:
            self._workspaces.append(workspace(self._tables, self._sizes, CASES_AT_A_TIME))

        def unless_stopped(_: float) -> None:
            if stopped.is_set():
                raise Cancelled

        def share(at: int, report: Progress) -> Floats:
            return self._gradients(values, chunks[at::threads], mode, job, at, report)

        with ThreadPoolExecutor(threads) as pool:
            others = [pool.submit(share, at, unless_stopped) for at in range(1, threads)]
            try:
                return [share(0, progress), *[other.result() for other in others]]
            finally:
                stopped.set()

    def _gradients(
        self,
        values: Floats,
        chunks: list[Ints],
        mode: Mode,
        job: _Job,
        thread: int,
        progress: Progress,
    ) -> Floats:
        cells = np.stack([values, np.full(len(values), -np.inf if mode.in_logs else 0.0)])
        for at, chunk in enumerate(chunks):
            for rows, schedule, room, ruled_out in self._remembered_runs(chunk, job, thread):
                progress(at / len(chunks))
                if len(values) + room > cells.shape[1]:
                    before, cells = cells, np.empty((2, len(values) + 2 * room))
                    cells[:, : len(values)] = before[:, : len(values)]
                logs, masses = np.empty(len(rows)), np.zeros((len(rows), job.masses.shape[1]))
                run(schedule, cells.ravel(), mode, job.weights[rows], logs, masses)
                logs[ruled_out] = -np.inf
                job.log_totals[rows], job.masses[rows] = logs, masses
        return cells[1, : len(values)]

    def _remembered_runs(self, rows: Ints, job: _Job, thread: int) -> Iterable[_Run]:
        """In counting, the tables have no say in a schedule, so one serves every step of EM."""
        key = job.most_terms, rows.tobytes()
        if key not in self._remembered and self._spare_bytes > 0:
            runs = self._runs(rows, job, thread)
            kept = [own._replace(schedule=own.schedule.kept(len(own.rows))) for own in runs]
            self._remembered[key] = kept
            self._spare_bytes -= sum(part.nbytes for own in kept for part in own.schedule)
        return self._remembered.get(key) or self._runs(rows, job, thread)

    def _runs(self, rows: Ints, job: _Job, thread: int) -> Iterator[_Run]:
        """Each overwrites the schedule of the one before."""
        scratch, schedule = self._workspaces[thread]
        domains, done = domains_of(self._codes, rows, job.rules), 0
        while done < len(rows):
            request = Request(done, len(rows), job.targets_only, job.most_terms)
            count, room = plan(
                self._tables, domains.first, domains.extents, request, scratch, schedule
            )
            part = slice(done, done := done + count)
            yield _Run(rows[part], schedule, room, domains.ruled_out[part])
