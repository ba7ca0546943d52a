"""Learning tables from cases: by counting where that is exact, and by EM elsewhere."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, fields, replace
from functools import partial
from typing import Any

import numpy as np

from bnedit.displayed import Displayed
from bnedit.formats.report import listed
from bnedit.learning.counting import taken, tally, unless_uniform, with_moments
from bnedit.learning.estimates import KEEPS_ZEROS, Prior, learned_node, rows_of, typed_zeros
from bnedit.learning.incomplete import Search, fit_incomplete, fully_observed
from bnedit.learning.matching import Matched, as_cases, as_matched, warn
from bnedit.learning.remembering import data_file, remembering
from bnedit.learning.sheets import read_sheet
from bnedit.learning.steps import StepCases, as_learned_from, stored_tables
from bnedit.model import (
    Bools,
    Cases,
    Equations,
    Formula,
    Ints,
    ModelError,
    Network,
    Node,
    NoisyMax,
    Progress,
    no_progress,
)
from bnedit.model.progress import progress_span
from bnedit.model.provenance import TableOptions
from bnedit.text.wording import and_list, counted


@dataclass(frozen=True, eq=False)
class Fit(Displayed):
    """A network with learned tables, and how they came about.

    `unreached` lists, by node, the rows that no case reaches. `by_em` names the nodes that needed
    EM. `impossible` holds the positions of cases that EM could not use, as typed zeros or the
    nodes that did not learn rule them out.
    """

    network: Network
    learned: tuple[str, ...]
    unreached: Mapping[str, tuple[int, ...]]
    notices: tuple[str, ...]
    by_em: tuple[str, ...] = ()
    steps: int = 0
    impossible: Ints = field(default_factory=lambda: np.zeros(0, dtype=int))

    @property
    def method(self) -> str:
        """Such as "3 tables by counting and 1 table by EM"."""
        sizes = Counter(
            ("regression" if self.network[name].is_quantity else "table", self.way(name))
            for name in sorted(self.learned, key=self.by_em.__contains__)
        )
        parts = [f"{counted(size, what)} by {way}" for (what, way), size in sizes.items()]
        return and_list(parts) if parts else "no tables"

    def way(self, name: str) -> str:
        if name in self.by_em:
            return "EM"
        return "least squares" if self.network[name].is_quantity else "counting"


def learn_parameters(net: Network, cases: Any, **options: Any) -> Network:
    """`net` with its tables learned from `cases`: a `Cases`, a path or a data frame.

    It takes the options of `fit_parameters`, whose notices each become a `DataWarning`.
    """
    if isinstance(cases, Cases):
        fit, matched, data = fit_parameters(net, cases, **options), None, None
    else:
        sheet = cases.sheet if isinstance(cases, Matched) else (cases := read_sheet(cases, net))
        # Another core takes the file's checksum meanwhile.
        with ThreadPoolExecutor(1) as pool:
            noting, matched = pool.submit(data_file, sheet), as_matched(cases, net)
            fit, data = fit_parameters(net, matched.cases, **options), noting.result()
    known = replace(net.provenance, data=None)
    if matched and data:
        known = remembering(net, matched, data).provenance
    warn(fit.notices)
    if known:
        given = {f.name: options[f.name] for f in fields(TableOptions) if f.name in options}
        tables = replace(TableOptions(**given), nodes=fit.learned if given.get("nodes") else None)
        known = replace(known, tables=tables)
    return fit.network.replace(provenance=known)


def fit_parameters(
    net: Network,
    cases: Any,
    *,
    nodes: Iterable[str] | None = None,
    prior_weight: float = 0.0,
    smoothing: float | None = None,
    restarts: int | None = None,
    seed: int = 0,
    tolerance: float = 1e-5,
    max_steps: int = 1000,
    rows: Ints | None = None,
    progress: Progress = no_progress,
) -> Fit:
    """Learn the tables of `nodes`, by default all but formulas, and quantities' regressions.

    Each existing row is worth `prior_weight` cases, and each cell gets `smoothing` more. By
    default no cell is left at zero, but for the zeros that were typed. A row that no
    case reaches keeps its numbers unless `smoothing` is above 0. EM starts again from `restarts`
    random points: by default 4 if some node is never observed, and otherwise none. `rows` holds
    the cases' row numbers in their file, for the notices.

    Over time, a node learns the tables of its first steps too; "Rain@0" names one of those alone.
    """
    check_amounts(prior_weight=prior_weight, smoothing=smoothing or 0, restarts=restarts or 0)
    check_amounts(seed=seed, tolerance=tolerance, max_steps=max_steps)
    cases = as_cases(cases, net)
    learning = _learners(net, nodes)
    positions = np.flatnonzero(cases.weights > 0)
    if not len(positions):
        raise ModelError("There are no cases to learn from.")
    if net.has_quantities and net.time is None:
        from bnedit.learning.quantities.fitting import fit_with_quantities

        tables = partial(fit_parameters, prior_weight=prior_weight, smoothing=smoothing, seed=seed)
        cases = cases if len(positions) == len(cases) else taken(cases, positions)
        fit = fit_with_quantities(net, cases, learning, tables, tolerance, max_steps, progress)
        return replace(fit, network=with_moments(fit.network, cases, fit.learned))
    cases = as_learned_from(net, cases if len(positions) == len(cases) else taken(cases, positions))
    prior, weights = Prior(prior_weight, smoothing), unless_uniform(cases.weights)
    gappy = {name for name, codes in cases.codes.items() if codes.min() < 0}
    if isinstance(cases, StepCases):
        positions, told_of = positions[cases.origins], cases.telling()
    else:
        told_of = _cases_that_tell_of(net, cases, gappy)
    by_em: list[str] = []
    changed: list[Node] = []
    reached: dict[str, Bools] = {}
    for index, name in enumerate(learning):
        progress(0.05 * index / len(learning))
        node = net[name]
        if name not in told_of:
            reached[name] = np.zeros(len(rows_of(node)), dtype=bool)
        elif _can_be_counted(node, cases, gappy, told_of[name]):
            columns = [cases.codes[member] for member in (*node.parents, name)]
            own = cases.weights_for(name) if net.time else weights
            counts = tally(columns, node.table.shape, own).reshape(-1, len(node.states))
            reached[name] = counts.sum(axis=1) > 0
            changed.append(learned_node(node, counts, prior, prior.zeros_to_keep(node, counts > 0)))
        else:
            by_em.append(name)
    network, notices = net.with_nodes(*changed), []
    steps, impossible = 0, np.zeros(0, dtype=int)
    if by_em:
        search = Search(restarts, seed, tolerance, max_steps)
        found = fit_incomplete(
            network, cases, by_em, prior, search, progress_span(progress, 0.05, 1)
        )
        network = network.with_nodes(
            *(
                learned_node(
                    net[n], found.counts[n], prior, found.zeros[n], fully_observed(net[n], cases)
                )
                for n in by_em
            )
        )
        reached |= {name: found.counts[name].sum(axis=1) > 0 for name in by_em}
        steps, impossible = found.steps, np.unique(positions[found.impossible])
        if not found.converged:
            notices.append(f"EM was still improving when it stopped after {steps:,} steps.")
        if len(impossible):
            first, causes = _place(impossible[0], rows), "the nodes which did not learn"
            if any(zeros.any() for zeros in found.zeros.values()):
                causes = f"typed zeros, or {causes},"
            lost = counted(len(impossible), "case")
            if isinstance(cases, StepCases):
                lost = counted(int((cases.step_numbers[found.impossible] == 0).sum()), "sequence")
                first = f"that of {first}"
            notices.append(
                f"EM could not use {lost} that {causes} make impossible; the first is {first}."
            )
    unreached = {
        name: tuple(np.flatnonzero(~reached[name]).tolist())
        for name in learning
        if not reached[name].all()
    }
    learned = tuple(name for name in learning if name in told_of)
    notices += _unreached_notices(unreached, set(learned), smoothing)
    if smoothing is None:
        notices += contradiction_notices(network, learned, cases, positions, rows)
    if smoothing is None and (
        overruled := [n for n in learned if _lost_a_zero(net[n], network[n])]
    ):
        notices.append(f"Some cases do what a zero in {listed(overruled)} ruled out; it gave way.")
    network = with_moments(network, cases, learned)
    return Fit(network, learned, unreached, tuple(notices), tuple(by_em), steps, impossible)


def _place(position: int, rows: Ints | None) -> str:
    return f"case {position + 1}" if rows is None else f"row {rows[position]}"


def contradiction_notices(
    net: Network, names: Iterable[str], cases: Cases, positions: Ints, rows: Ints | None = None
) -> list[str]:
    """Of the cases that fall in a zero which a learned table has kept."""
    notices = []
    for node in map(net.__getitem__, names):
        family = (*node.parents, node.name)
        if KEEPS_ZEROS not in node.extras or not cases.codes.keys() >= {*family}:
            continue
        codes = np.array([cases.codes[member] for member in family])
        counts = (codes >= 0).all(axis=0) & (cases.weights_for(node.name) > 0)
        against = np.flatnonzero((node.table[tuple(codes)] == 0) & counts)
        if len(against):
            first = _place(positions[against[0]], rows)
            notices.append(
                f"The zeros typed in {node.name} stay, though they rule out "
                f"{counted(len(against), 'case')}; the first is {first}. To learn from those too, "
                "set the smoothing (extra cases in each cell) yourself."
            )
    return notices


def _lost_a_zero(old: Node, new: Node) -> bool:
    return bool(rows_of(new)[typed_zeros(old)].any())


def default_learners(net: Network) -> list[str]:
    return [name for name in net.drawn if _learns_by_default(net, name)]


def _learns_by_default(net: Network, name: str) -> bool:
    """A formula stays, unless it is a regression already."""
    if isinstance(net[name].definition, Equations) and net.time is None:
        from bnedit.learning.quantities.posteriors import noisy_regression

        return noisy_regression(net, name) is not None
    return not isinstance(net[name].chance, Formula)


def check_amounts(**amounts: float) -> None:
    for name, amount in amounts.items():
        if not 0 <= amount < math.inf:
            raise ModelError(f"The {name.replace('_', ' ')} must be 0 or more, not {amount}.")


def check_threshold(threshold: float) -> None:
    if not 0 <= threshold <= 1:
        raise ModelError(f"The threshold is a share from 0 to 1, not {threshold:g}.")


def _learners(net: Network, nodes: Iterable[str] | None) -> list[str]:
    if nodes is not None:
        return stored_tables(net, [nodes] if isinstance(nodes, str) else nodes)
    names = stored_tables(net, net.drawn)
    return [name for name in names if _learns_by_default(net, name)]


def _cases_that_tell_of(net: Network, cases: Cases, gappy: set[str]) -> dict[str, Bools]:
    """By node, the cases that observe it or a descendant. No others depend on its table."""
    told: dict[str, Bools] = {}
    everyone = np.ones(len(cases), dtype=bool)
    for name in reversed(net.order):
        flags = [told[child] for child in net.children[name] if child in told]
        if name in cases.codes:
            flags = [cases.codes[name] >= 0, *flags] if name in gappy else [everyone]
        if flags:
            told[name] = np.logical_or.reduce(flags) if len(flags) > 1 else flags[0]
    return told


def _can_be_counted(node: Node, cases: Cases, gappy: set[str], telling: Bools) -> bool:
    """Whether every case that depends on the node's table observes its whole family."""
    return not isinstance(node.chance, NoisyMax) and all(
        member in cases.codes
        and not (member in gappy and (telling & (cases.codes[member] < 0)).any())
        for member in (*node.parents, node.name)
    )


def _unreached_notices(
    unreached: Mapping[str, tuple[int, ...]], learned: set[str], smoothing: float | None
) -> list[str]:
    notices = []
    if untold := [name for name in unreached if name not in learned]:
        notices.append(f"The cases say nothing about {listed(untold)}; the numbers stay.")
    if partly := [name for name in unreached if name in learned]:
        rows = counted(sum(len(unreached[name]) for name in partly), "row")
        outcome = "only the extra counts apply there" if smoothing else "the numbers there stay"
        notices.append(f"No case reaches {rows} of {listed(partly)}; {outcome}.")
    return notices
