"""Scores one by one the cases that are past the limits of a batch."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np

from bnedit.inference.answers import Scores
from bnedit.inference.approximate.approximation import Approximation
from bnedit.inference.elimination import EliminationQuery
from bnedit.inference.evidence import IndexedEvidence
from bnedit.inference.factor_graph import FactorGraph
from bnedit.model import MISSING, Floats, ImpossibleEvidence, Ints, Progress, TooLarge
from bnedit.model.progress import progress_span

_SAMPLES = 5_000


def fill_in_scores(
    graph: FactorGraph,
    tables: Sequence[Floats],
    columns: Mapping[int, Ints],
    scores: Scores,
    rows: Ints,
    progress: Progress,
) -> None:
    """Equal cases are answered once, and each is exact if it can be so quickly."""
    names = list(scores)
    codes = np.array([np.zeros(len(rows), int), *[own[rows] for own in columns.values()]]).T
    distinct, firsts, copies = np.unique(codes, axis=0, return_index=True, return_inverse=True)
    shapes = {name: (len(distinct), graph.sizes[graph.index[name]]) for name in names}
    posteriors = {name: np.full(shape, np.nan) for name, shape in shapes.items()}
    margins = {name: np.zeros(shape) for name, shape in shapes.items()}
    log_evidence, estimated = np.full(len(distinct), -np.inf), np.zeros(len(distinct), bool)
    for at, row in enumerate(distinct[:, 1:].tolist()):
        evidence = IndexedEvidence()
        evidence.observed = {v: s for v, s in zip(columns, row, strict=True) if s != MISSING}
        span = progress_span(progress, at / len(distinct), (at + 1) / len(distinct))
        query = EliminationQuery(graph, tables, evidence, span)
        try:
            beliefs = Approximation(query, _SAMPLES).beliefs(names)
        except ImpossibleEvidence:
            continue
        except TooLarge as error:
            raise TooLarge(f"Case {rows[firsts[at]] + 1}: {error}") from None
        log_evidence[at], estimated[at] = beliefs.log_evidence, not beliefs.exact
        for name in names:
            posteriors[name][at], margins[name][at] = beliefs.array(name), beliefs.margin(name)
    scores.log_evidence[rows], scores.estimated[rows] = log_evidence[copies], estimated[copies]
    scores.margins = {name: np.zeros(scores[name].shape) for name in names}
    for name in names:
        scores[name][rows] = posteriors[name][copies]
        scores.margins[name][rows] = margins[name][copies]
