"""Credible intervals: how far the numbers could be off, given how few cases they rest on.

Each row of a table has a Dirichlet distribution, independent of the others (D. Spiegelhalter and
S. Lauritzen, 1990, "Sequential updating of conditional probabilities on directed graphical
structures"). A cell's interval is that of its Beta marginal. A posterior's holds the middle of its
exact values in networks drawn from those distributions.

Smoothing lifts every rare state, and over many rows those lifts add up. So a posterior's interval
spans those with and nearly without it: robust Bayesian analysis over a class of priors (J. Berger,
1994, "An overview of robust Bayesian analysis").
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bnedit.caching import cached_by_nodes
from bnedit.displayed import Displayed
from bnedit.formats.report import listed
from bnedit.inference import Engine
from bnedit.inference.parameters import ParameterLayout
from bnedit.model import (
    Do,
    Evidence,
    Floats,
    Ints,
    ModelError,
    Network,
    Node,
    Progress,
    Table,
    TooLarge,
    no_progress,
)
from bnedit.model.progress import progress_span
from bnedit.text.wording import percent

LEVEL, DRAWS = 0.95, 500
_LEAST_DRAWN = 1e-30
"""A possible state stays possible in every draw."""
_ROUNDING = 1e-9
_FAINT_PRIOR = 0.1
"""The cases that a row's prior is worth when its smoothing is all but taken away."""


class Interval(NamedTuple):
    low: float
    high: float

    def __str__(self) -> str:
        return f"{percent(self.low)} to {percent(self.high)}"


@dataclass(frozen=True, eq=False)
class CredibleIntervals(Displayed):
    """`intervals[node][state]` is an `Interval`. `ends` holds them as arrays of states × 2.

    `taken_as_exact` names the nodes that bear on these answers and have uncertain rows for which no
    number of cases is known.
    """

    network: Network
    ends: Mapping[str, Floats]
    level: float
    taken_as_exact: tuple[str, ...]

    def __getitem__(self, name: str) -> dict[str, Interval]:
        ends = map(Interval._make, self.ends[self.network[name].name].tolist())
        return dict(zip(self.network[name].states, ends, strict=True))

    def varies(self, name: str) -> bool:
        return name in self.ends and bool(np.ptp(self.ends[name], axis=1).max() > _ROUNDING)

    @property
    def caveat(self) -> str:
        """What the intervals leave out."""
        text = "The arrows and any zeros are taken as right"
        if labels := [self.network[name].label for name in self.taken_as_exact]:
            text += f", and so are the rows of {listed(labels)} that rest on no known cases"
        return f"{text}."


@cached_by_nodes
def has_intervals(net: Network) -> bool:
    tables = (node.definition for node in net.nodes.values())
    return any(isinstance(table, Table) and table.has_sample_sizes for table in tables)


def row_intervals(node: Node, rows: Ints | slice = slice(None), level: float = LEVEL) -> Floats:
    """The ends for each cell, as rows × states × 2. NaN in rows that rest on no known cases."""
    from scipy.special import betaincinv

    numbers, sizes = node.chance.rows[rows][..., None], _sample_sizes(node, rows)[:, None, None]
    shapes = np.concatenate([numbers, 1 - numbers], axis=-1) * sizes
    ends = betaincinv(shapes[..., :1], shapes[..., 1:], _tails(level))
    # What no case shows may be as rare as any number (L. Brown, T. Cai and A. DasGupta, 2001,
    # "Interval estimation for a binomial proportion", do the same to Jeffreys's interval).
    ends = np.where(shapes <= 1 + _ROUNDING, [0.0, 1.0], ends)
    return np.where(sizes > 0, np.where((numbers <= 0) | (numbers >= 1), numbers, ends), np.nan)


def credible_intervals(
    net: Network,
    evidence: Evidence | None = None,
    targets: Iterable[str] | None = None,
    *,
    level: float = LEVEL,
    draws: int = DRAWS,
    seed: int = 0,
    progress: Progress = no_progress,
) -> CredibleIntervals:
    """Equal-tailed intervals for the posteriors, at the cost of `draws` exact answers.

    Raises `TooLarge` where those are out of reach, and `ModelError` if no row has a sample size.
    """
    engine, tails = Engine(net), _tails(level)
    if not has_intervals(net):
        raise ModelError(
            "There are no credible intervals until tables are learned, "
            "or rows are said to be worth a number of cases."
        )
    if draws < 2:
        raise ModelError(f"Intervals need at least 2 draws, not {draws}.")
    asked = None if targets is None else [targets] if isinstance(targets, str) else [*targets]
    findings, names = net.checked_findings(evidence), [*net] if asked is None else asked
    layout, rng = ParameterLayout(net), np.random.default_rng(seed)
    sizes = np.concatenate([_sample_sizes(node) for node in layout.nodes])
    shapes = layout.values * sizes.repeat(layout.row_widths)
    if not engine.infer(findings, asked, samples=1, progress=lambda _: progress(0)).exact:
        raise TooLarge("The network is too wide for exact answers, which credible intervals need.")
    faint = np.concatenate([_unsmoothed_shapes(node).ravel() for node in layout.nodes])
    priors = [shapes] if np.allclose(faint, shapes) else [shapes, faint]
    found = np.empty((draws, sum(len(net[name].states) for name in names)))
    for done in range(draws):
        progress(done / draws)
        drawn = engine.with_parameters(_dirichlet(layout, priors[done % len(priors)], rng))
        beliefs = drawn.infer(
            findings, asked, progress=progress_span(progress, *[done / draws] * 2)
        )
        found[done] = np.concatenate([[], *map(beliefs.array, names)])
    each = [found[at :: len(priors)] for at in range(len(priors))]
    lows, highs = np.stack([np.quantile(own, tails, axis=0, method="weibull") for own in each], 1)
    ends = np.column_stack([lows.min(axis=0), highs.max(axis=0)])
    stops = np.cumsum([len(net[name].states) for name in names])
    bearing = {*names, *findings, *net.ancestors(*names, *findings)}
    bearing -= {name for name, finding in findings.items() if isinstance(finding, Do)}
    exact = tuple(name for name in net if name in bearing and _has_unsized_rows(net[name]))
    return CredibleIntervals(
        net, dict(zip(names, np.split(ends, stops), strict=False)), level, exact
    )


def _dirichlet(layout: ParameterLayout, shapes: Floats, rng: np.random.Generator) -> Floats:
    """All rows drawn at once. Those whose shapes are all zero keep their numbers."""
    is_drawn = shapes > 0
    # Gamma(a) is Gamma(a + 1) × U^(1/a), which in logarithms does not underflow for a small a.
    own, logs = shapes[is_drawn], np.full(len(shapes), -np.inf)
    logs[is_drawn] = np.log(rng.gamma(own + 1)) - rng.exponential(size=len(own)) / own.clip(1e-300)
    largest = np.maximum.reduceat(logs, layout.row_starts).repeat(layout.row_widths)
    values = layout.values.copy()
    values[is_drawn] = np.exp(logs[is_drawn] - largest[is_drawn]).clip(_LEAST_DRAWN)
    values /= np.add.reduceat(values, layout.row_starts).repeat(layout.row_widths)
    return values


def _unsmoothed_shapes(node: Node) -> Floats:
    """The rows' Dirichlet parameters, with a faint prior in those that look smoothed by Laplace."""
    numbers, sizes = node.chance.rows, _sample_sizes(node)[:, None]
    if not isinstance(table := node.definition, Table) or table.counts is None:
        return numbers * sizes
    counts, possible = table.counts.reshape(-1, 1), numbers > 0
    width = possible.sum(axis=1, keepdims=True)
    seen = numbers * (counts + width) - possible
    # Under EM, or at an expert's word, a row is worth less than its counts.
    worth = np.minimum(sizes / (counts + width), 1)
    is_smoothed = (seen.min(axis=1, keepdims=True) > -1e-6) & (sizes != counts)
    is_smoothed &= (sizes > 0) & (sizes < counts + width + 1e-6)
    faint = seen.clip(0) * worth + possible * _FAINT_PRIOR / width
    return np.where(is_smoothed, faint, numbers * sizes)


def _sample_sizes(node: Node, rows: Ints | slice = slice(None)) -> Floats:
    if isinstance(node.definition, Table):
        return node.definition.sample_sizes(rows)
    return np.zeros(len(node.chance.rows[rows]))


def _has_unsized_rows(node: Node) -> bool:
    return bool(((_sample_sizes(node) == 0) & (node.chance.rows.max(axis=1) < 1)).any())


def _tails(level: float) -> Floats:
    if not 0 < level < 1:
        raise ModelError(f"The level lies between 0 and 1, such as 0.95, not {level:g}.")
    return np.array([(1 - level) / 2, (1 + level) / 2])
