"""Cases all together: whole tensors, with an extra axis that runs over the cases."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

import numpy as np

from bnedit.inference.dtree import Dtree
from bnedit.inference.factor_graph import FactorGraph
from bnedit.inference.factors import CASE, LOG_SUM_PRODUCT, SUM_PRODUCT, Array, Factor
from bnedit.inference.propagation import SAFE_TOTAL, FactorProduct
from bnedit.model import MISSING, Floats, Ints, Progress, TooLarge
from bnedit.model.logarithms import from_logs
from bnedit.model.progress import progress_span

_CHUNK_CELLS = 2**24
_LARGEST_CHUNK = 2048
_QUICK_LOOK = 0.03
"""Passes' worth of planning."""
_PLANNING_SHARE = 0.03
"""Of the time that a batch would take, how much may go into planning it."""


def _case_time(products: float, cells: float, steps: int) -> float:
    return 0.4 * products + 3 * cells + 20 * steps


class DenseBatch:
    """The `rows` of `columns`. A column with no gaps indexes its tables and leaves the tree.

    If the tree is past the limits, no case is filled in.
    """

    def __init__(
        self,
        graph: FactorGraph,
        columns: Mapping[int, Ints],
        variables: Sequence[int],
        targets: Sequence[int],
        rows: Ints,
    ) -> None:
        self.graph, self.columns, self.variables, self.rows = graph, columns, variables, rows
        self.full = {v for v, codes in columns.items() if (codes.take(rows) != MISSING).all()}
        self.marked = [v for v in dict.fromkeys([*targets, *columns]) if v not in self.full]
        self._has_target = not self.full.issuperset(targets)
        self._plan: tuple[Dtree, list[Factor]] | None = None
        """The tree, and the leaves that planning added to ours."""
        self._planned_uses = 0.0

    def _plan_for(self, uses: float, progress: Progress) -> None:
        """Plan, unless that was tried for as many passes. A tree stays if no other is found."""
        if uses <= self._planned_uses:
            return
        graph = self.graph
        scopes = [*(graph.families[v] for v in self.variables), *((v,) for v in self.marked), ()]
        scopes = [tuple([v for v in scope if v not in self.full]) for scope in scopes]
        outlines = [Factor(s, np.broadcast_to(1.0, [graph.sizes[v] for v in s])) for s in scopes]
        with suppress(TooLarge):
            product = FactorProduct.planned(outlines, progress, uses=uses)
            tree = product.tree.rooted_at(len(self.variables)) if self._has_target else product.tree
            self._plan = tree, product.factors[len(outlines) :]
        self._planned_uses = uses

    def least_time(self) -> float:
        """What `time_a_case` is at least, found without planning."""
        sizes, families = self.graph.sizes, map(self.graph.families.__getitem__, self.variables)
        cells = [math.prod([sizes[v] for v in own if v not in self.full]) for own in families]
        return _case_time(sum(cells), 0, len(cells))

    def time_a_case(self, progress: Progress) -> float:
        """Rough nanoseconds for a pass up; infinite if the tree is past the limits."""
        for uses in _QUICK_LOOK, 1:
            self._plan_for(uses, progress)
            if self._plan:
                tree, _ = self._plan
                return _case_time(tree.work(), tree.cells, len(tree.steps))
        return math.inf

    def _selection(self, variable: int, rows: Ints) -> tuple[list[int], Ints]:
        """The order of the table's axes with full columns last, and each case's place in those."""
        family = self.graph.families[variable]
        axes = sorted(range(len(family)), key=lambda axis: family[axis] in self.full)
        place = np.zeros(1, dtype=np.intp)
        for member in family:
            if member in self.full:
                place = place * self.graph.sizes[member] + self.columns[member].take(rows)
        return axes, place

    def _factors(self, tables: Sequence[Floats], rows: Ints) -> list[Factor]:
        """The tables, a mark of the allowed states for each marked variable, and a row of ones."""
        graph, factors = self.graph, []
        for variable in self.variables:
            family, table = graph.families[variable], tables[variable]
            if not self.full.isdisjoint(family):
                axes, place = self._selection(variable, rows)
                family = (*[member for member in family if member not in self.full], CASE)
                table = table.transpose(axes)
                table = table.reshape(*table.shape[: len(family) - 1], -1).take(place, axis=-1)
            factors.append(Factor(family, table))
        for variable in self.marked:
            size = graph.sizes[variable]
            if variable in self.columns:
                codes = self.columns[variable].take(rows)
                marks = (codes == np.arange(size, dtype=np.int32)[:, None]) | (codes == MISSING)
                factors.append(Factor((variable, CASE), marks.astype(float)))
            else:
                factors.append(Factor((variable, CASE), np.ones((size, len(rows)))))
        return [*factors, Factor((CASE,), np.ones(len(rows)))]

    def _passes(
        self, tables: Sequence[Floats], wanted: list[int], weights: Floats, progress: Progress
    ) -> Iterator[tuple[Ints, Floats, list[Array]]]:
        """Rows of cases, their log totals, and each wanted leaf's weighted share of the totals."""
        self._plan_for(_PLANNING_SHARE * len(self.rows), progress_span(progress, 0, 0))
        if not self._plan:
            return
        tree, padding = self._plan
        cells = tree.cells + sum(tree.size(scope) for scope in tree.scopes[: tree.leaf_count])
        chunk = max(1, min(_LARGEST_CHUNK, int(_CHUNK_CELLS / cells)))
        parts = np.array_split(self.rows, math.ceil(len(self.rows) / chunk))
        for at, rows in enumerate(parts):

            def report(fraction: float, done: int = at) -> None:
                progress((done + fraction) / len(parts))

            product = FactorProduct(self._factors(tables, rows) + padding, tree, report)
            tensors = product.up(SUM_PRODUCT, wanted)
            totals = tensors[-1].values
            safe = totals > SAFE_TOTAL
            seed = np.divide(weights[rows], totals, out=np.zeros(len(rows)), where=safe)
            gradients = zip(wanted, product.down(SUM_PRODUCT, tensors, seed, wanted), strict=True)
            yield (
                rows,
                LOG_SUM_PRODUCT.lift(totals),
                [s * product.factors[at].values for at, s in gradients],
            )
            if (rows := rows[~safe]).size:
                factors = self._factors(tables, rows) + padding
                product = FactorProduct(factors, tree, progress_span(report, 1, 1))
                tensors = product.up(LOG_SUM_PRODUCT, wanted)
                totals = tensors[-1].values
                seed = LOG_SUM_PRODUCT.lift(weights[rows]) - np.where(
                    totals > -np.inf, totals, np.inf
                )
                gradients = zip(
                    wanted, product.down(LOG_SUM_PRODUCT, tensors, seed, wanted), strict=True
                )
                logs = [s + LOG_SUM_PRODUCT.lift(product.factors[at].values) for at, s in gradients]
                yield rows, totals, [from_logs(share) for share in logs]

    def score(
        self,
        tables: Sequence[Floats],
        log_totals: Floats,
        masses: Mapping[int, Floats],
        progress: Progress,
    ) -> None:
        """Fill in these cases' log totals, and the cases × states of each probed variable."""
        hidden = [variable for variable in masses if variable not in self.full]
        wanted = [len(self.variables) + at for at in range(len(hidden))]
        for rows, logs, shares in self._passes(tables, wanted, np.ones(len(log_totals)), progress):
            log_totals[rows] = logs
            for variable, share in zip(hidden, shares, strict=True):
                masses[variable][rows] = share.T
        for variable in self.full.intersection(masses):
            masses[variable][self.rows, self.columns[variable].take(self.rows)] = 1

    def count(
        self,
        tables: Sequence[Floats],
        weights: Floats,
        log_totals: Floats,
        counts: Floats,
        progress: Progress,
    ) -> None:
        """Fill in these cases' log totals, and add their expected counts."""
        graph, places = self.graph, self.graph.parameter_slices
        wanted = [at for at, variable in enumerate(self.variables) if variable in places]
        for rows, logs, shares in self._passes(tables, wanted, weights, progress):
            log_totals[rows] = logs
            for at, share in zip(wanted, shares, strict=True):
                variable = self.variables[at]
                own = counts[places[variable]].reshape(tables[variable].shape)
                if not self.full.isdisjoint(graph.families[variable]):
                    axes, place = self._selection(variable, rows)
                    own = own.transpose(axes)
                    free = share.size // len(rows)
                    cells = np.arange(0, own.size, own.size // free)[:, None] + place
                    share = np.bincount(cells.ravel(), share.ravel(), own.size)
                own += share.reshape(own.shape)
