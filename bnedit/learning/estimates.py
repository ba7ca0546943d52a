"""From counts to a node's new numbers: the posterior mean under a Dirichlet prior.

A. Darwiche (2009), "Modeling and Reasoning with Bayesian Networks", chapters 17 and 18.
"""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from bnedit.model import Bools, Floats, Node, NoisyMax, Table
from bnedit.model.definitions.table import MOST_WORTH

_WORTH_OF_AN_UNREACHED_ROW = 100
_LEAST_WORTH = 0.01
KEEPS_ZEROS = "any._keeps_zeros"
"""Among a learned node's extras, it says that the zeros in its table were typed, not counted."""


def rows_of(node: Node) -> Floats:
    """The parameters of a chance node, a distribution to a row."""
    return node.chance.rows


def free_rows(node: Node) -> Bools:
    """The rows that can learn. In a noisy-MAX, a cause's states that have no effect keep none.

    A cause with no effect in any state is just not filled in yet, so all its rows learn.
    """
    if not isinstance(noisy := node.chance, NoisyMax):
        return np.ones(len(rows_of(node)), dtype=bool)
    acting = [cause[:, noisy.ranking[-1]] < 1 for cause in noisy.causes]
    return np.concatenate([*(rows | ~rows.any() for rows in acting), [True]])


def filled_rows(node: Node) -> Bools:
    if isinstance(table := node.definition, Table) and table.unfilled is not None:
        return ~table.unfilled.reshape(-1)
    return np.ones(len(rows_of(node)), dtype=bool)


def typed_zeros(node: Node) -> Bools:
    """The cells that the modeller ruled out, as against those that no case fell in."""
    typed = filled_rows(node) & free_rows(node)
    if isinstance(noisy := node.chance, NoisyMax):
        acts = [(cause[:, noisy.ranking[-1]] < 1).any() for cause in noisy.causes]
        typed &= np.repeat([*acts, True], [*noisy.shape[:-1], 1])
    elif (counts := counts_of(node)) is not None and KEEPS_ZEROS not in node.extras:
        typed &= ~(counts > 0)
    zeros: Bools = (rows_of(node) == 0) & typed[:, None]
    return zeros


def counts_of(node: Node) -> Floats | None:
    """The cases behind each row of a learned table."""
    if isinstance(table := node.definition, Table) and table.counts is not None:
        return table.counts.reshape(-1)
    return None


def standing_zeros(node: Node, occurs: Bools) -> Bools:
    """The typed zeros that stay, given the cells in which some cases occur.

    One mistyped case must not undo what the modeller ruled out. But a state that had no probability
    in any row, and occurs, was added and never filled in; and a noisy-MAX's leak starts at zero.
    """
    zeros = typed_zeros(node)
    was_added = zeros[filled_rows(node)].all(axis=0) & occurs.any(axis=0)
    if isinstance(node.chance, NoisyMax):
        zeros = zeros & ~occurs
    standing: Bools = zeros & ~was_added
    return standing


class Prior(NamedTuple):
    """A Dirichlet prior: how many cases each existing row is worth, and each cell gets on top.

    With no `smoothing` given, a cell that would have none gets one case (Laplace's rule), unless
    it is among the `zeros` that are to stay.
    """

    weight: float
    smoothing: float | None

    def pseudocounts(self, node: Node, zeros: Bools) -> Floats:
        """The imaginary cases in each cell. A row that nobody filled in is worth none."""
        counts: Floats = (self.weight * filled_rows(node))[:, None] * rows_of(node)
        counts += (counts == 0) & ~zeros if self.smoothing is None else self.smoothing
        return counts * free_rows(node)[:, None]

    def zeros_to_keep(self, node: Node, occurs: Bools) -> Bools:
        if self.smoothing is not None or rows_of(node).all():
            return np.zeros_like(occurs)
        return standing_zeros(node, occurs)


def learned_node(
    node: Node, counts: Floats, prior: Prior, zeros: Bools, observed: Floats | None = None
) -> Node:
    """`node` with each row that has cases, or is smoothed, estimated from its counts.

    Expected counts would overstate how sure a row is, so then only the `observed` ones add to that.
    """
    known = counts if observed is None else observed.reshape(counts.shape)
    behind, rows, old = counts.sum(axis=1), rows_of(node).copy(), node.chance
    if prior.smoothing is None:
        is_smoothed = ((rows == 0) & ~zeros).any(axis=1) & filled_rows(node)
        # A row without cases keeps its numbers, as nearly as lifting its zeros allows.
        counts = np.where(
            (is_smoothed & (behind == 0))[:, None], rows * _WORTH_OF_AN_UNREACHED_ROW, counts
        )
    else:
        is_smoothed = np.full(len(rows), prior.smoothing > 0)
    changing = free_rows(node) & ((behind > 0) | is_smoothed)
    imagined = prior.pseudocounts(node, zeros)
    totals = (counts * ~zeros + imagined)[changing]
    rows[changing] = totals / totals.sum(axis=1, keepdims=True)
    if isinstance(old, NoisyMax):
        return node.replace(definition=old.with_rows(np.arange(len(rows)), rows))
    unfilled = drafts = None
    if isinstance(old, Table) and old.unfilled is not None:
        unfilled = old.unfilled.reshape(-1) & ~changing
    if isinstance(old, Table) and old.drafts is not None:
        drafts = np.where(changing[:, None], np.nan, old.drafts.reshape(rows.shape))
    table = Table(rows.reshape(old.shape), unfilled, drafts, behind)
    # By Laplace's rule alone, the counts already say what each row is worth.
    is_all_known = prior.smoothing or behind.all()
    if observed is not None or not is_all_known or (imagined != 1).any():
        sizes = (known * ~zeros + imagined).sum(axis=1).clip(_LEAST_WORTH, MOST_WORTH)
        if not is_all_known:
            sizes = np.where(behind > 0, sizes, old.sample_sizes() if isinstance(old, Table) else 0)
        if (differs := (np.abs(sizes - table.sample_sizes()) > 1e-9 * sizes) & (sizes > 0)).any():
            table = replace(table, worth=sizes * differs)
    extras = {key: text for key, text in node.extras.items() if key != KEEPS_ZEROS}
    return node.replace(
        definition=table,
        extras=extras | {KEEPS_ZEROS: ""} if zeros.any() else extras,
    )


def largest_change(old: Node, new: Node) -> float:
    """Among the rows that were filled in; -1 if none was."""
    return float(np.abs(rows_of(new) - rows_of(old))[filled_rows(old)].max(initial=-1))
