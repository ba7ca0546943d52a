"""Editing a noisy-MAX. Its rows are those of each cause's states in turn, and then the leak."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from bnedit.model import Belief, Floats, ModelError, Network, Node, NoisyMax
from bnedit.model.definitions.probabilities import TYPED_SUM_TOLERANCE, what_is_left
from bnedit.model.language import yes_state
from bnedit.model.numeric import state_means
from bnedit.model.scales import as_numeric

LEAK = "Leak (anything else)"
_WEAKEST_WORDS = {
    "absent", "false", "healthy", "low", "mild", "minor", "negligible", "nil", "no", "none",
    "normal", "off", "ok", "small", "very low", "zero",
}  # fmt: skip


def noisy_max_of(node: Node) -> NoisyMax:
    if not isinstance(node.definition, NoisyMax):
        raise ModelError(f"{node.name} is not a noisy-MAX node.")
    return node.definition


def likely_ranking(node: Node) -> tuple[int, ...]:
    """The node's states from strongest to absent, as their names or numbers suggest."""
    listed = tuple(range(len(node.states)))
    if (yes := yes_state(node)) is not None:
        rises = node.index(yes) == 1
    elif (numeric := as_numeric(node)) is not None:
        return tuple(np.argsort(-state_means(numeric), kind="stable").tolist())
    else:
        first, last = (node.states[end].casefold() in _WEAKEST_WORDS for end in (0, -1))
        rises = first and not last
    return listed[::-1] if rises else listed


def _with_noisy_max(net: Network, node: Node, noisy: NoisyMax) -> Network:
    return net if noisy == node.definition else net.with_nodes(node.replace(definition=noisy))


def set_strengths(
    net: Network, name: str, rows: ArrayLike, columns: ArrayLike, numbers: ArrayLike
) -> Network:
    """Type numbers into cells. The absent state takes what is left of each row.

    A number typed for the absent state alone scales the rest of its row.
    """
    node = net[name]
    noisy = noisy_max_of(node)
    table, absent = noisy.rows, noisy.ranking[-1]
    typed = np.full(table.shape, np.nan)
    typed[np.asarray(rows), np.asarray(columns)] = numbers
    if (wrong := typed[(typed < 0) | (typed > 1)]).size:
        raise ModelError(f"{wrong[0]:g} is not a probability: it must be between 0 and 1.")
    changed = np.flatnonzero(~np.isnan(typed).all(axis=1))
    for row in changed:
        table[row] = _completed(table[row], typed[row], absent, node.states[absent])
    return _with_noisy_max(net, node, noisy.with_rows(changed, table[changed]))


def _completed(old: Floats, typed: Floats, absent: int, absent_name: str) -> Floats:
    given = ~np.isnan(typed)
    row = np.where(given, typed, old)
    if given[absent] and given.sum() == 1 and len(row) != 2:
        return np.array(Belief.moved(old, absent, typed[absent]).numbers)
    if given.all():
        if abs(row.sum() - 1) > 1e-5:
            raise ModelError(f"A row must sum to 1, and this one sums to {row.sum():.8g}.")
        return row
    rest = 1 - absent if given[absent] and len(row) == 2 else absent
    row[rest] = 0
    if (left := float(what_is_left(row))) < -TYPED_SUM_TOLERANCE:
        raise ModelError(
            f"The states other than {absent_name} would sum to {1 - left:.8g}. Lower one first."
        )
    row[rest] = max(left, 0)
    return row


def set_ranking(net: Network, name: str, states: Sequence[str]) -> Network:
    """Rank the states anew, strongest first. Each number stays with its rank, not its state."""
    node = net[name]
    noisy = noisy_max_of(node)
    ranking = [node.index(state) for state in states]
    if sorted(ranking) != list(range(len(node.states))):
        raise ModelError(f"List each state of {name} once.")
    columns = np.take(noisy.ranking, np.argsort(ranking))
    causes = [cause[:, columns] for cause in noisy.causes]
    return _with_noisy_max(net, node, NoisyMax(causes, noisy.leak[columns], ranking))


def resting_rows(net: Network, name: str, noisy: NoisyMax) -> set[int]:
    """For each yes/no cause, the row in which it does nothing: that of "no" if both do nothing."""
    resting: set[int] = set()
    first = 0
    for parent, cause in zip(net[name].parents, noisy.causes, strict=True):
        if (yes := yes_state(net[parent])) is not None:
            on = net[parent].index(yes)
            idle = [s for s in (1 - on, on) if not any(cause[s, at] for at in noisy.ranking[:-1])]
            resting.update(first + state for state in idle[:1])
        first += len(cause)
    return resting
