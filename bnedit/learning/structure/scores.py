"""The BIC and BDeu scores of a family, for every possible extra parent at once.

G. Schwarz (1978), "Estimating the dimension of a model"; D. Heckerman, D. Geiger and D. Chickering
(1995), "Learning Bayesian networks: the combination of knowledge and statistical data".

Either score is a term for the family's columns less the same term for the parents'. A term belongs
to a set of columns, so all the families that share one, as when an arrow is reversed, count once.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from bnedit.learning.counting import unless_uniform
from bnedit.learning.structure.crosstabs import Counts, Crosstabs, Members
from bnedit.model import Bools, Floats, Ints, ModelError
from bnedit.model.provenance import ScoreName

MAX_FAMILY_CELLS = 2**18


class Scorer:
    """Scores in natural logarithms over columns that have no gaps. Higher is better."""

    def __init__(
        self,
        columns: Sequence[Ints],
        sizes: Sequence[int],
        weights: Floats,
        score: ScoreName = "bic",
        equivalent_cases: float = 1.0,
    ) -> None:
        if score not in ("bic", "bdeu"):
            raise ModelError(f"The score is 'bic' or 'bdeu', not {score!r}.")
        if not 0 < equivalent_cases < math.inf:
            raise ModelError(f"The equivalent cases must be above 0, not {equivalent_cases}.")
        self.sizes, self._sizes = np.array(sizes), list(sizes)
        self._equivalent_cases = equivalent_cases if score == "bdeu" else None
        self._cost_of_parameter = math.log(max(weights.sum(), 2)) / 2 if score == "bic" else 0.0
        self._crosstabs = Crosstabs(columns, self.sizes, unless_uniform(weights))
        self._x_log_x_of_whole = _x_log_x(np.arange(len(weights) + 1))
        self._varies, self._largest = self.sizes > 1, max(sizes)
        self._factors = np.array([*sizes, 1.0])
        self._no_gains = np.full(len(sizes), -np.inf)
        self._terms: dict[Members, float] = {}
        self._extended_terms: dict[Members, Floats] = {}

    def can_have_parents(self, child: int) -> bool:
        return self._sizes[child] > 1

    def score(self, child: int, parents: Members) -> float:
        return self._term(tuple(sorted((*parents, child)))) - self._term(parents)

    def with_one_changed(self, child: int, parents: Members, candidates: Bools) -> Floats:
        """What the family's score gains if a candidate is added or, being a parent, removed.

        It is minus infinity for all other columns.
        """
        family = tuple(sorted((*parents, child)))
        cells = self._cells(family)
        score = self.score(child, parents)
        # The fit is never above zero, so no arrow that costs more than the whole score can gain.
        cost = self._cost_of_parameter * (cells - cells // self._sizes[child])
        most_states = min(MAX_FAMILY_CELLS / cells, -score / cost if cost else math.inf)
        useful = candidates & self._varies
        if most_states < self._largest:
            useful &= self.sizes <= most_states
        gains = self._no_gains.copy()
        if np.count_nonzero(useful):
            np.subtract(
                self._extended(family) - score, self._extended(parents), gains, where=useful
            )
        for place, parent in enumerate(parents):
            fewer = parents[:place] + parents[place + 1 :]
            gains[parent] = self.score(child, fewer) - score if candidates[parent] else -np.inf
        return gains

    def information(self, child: int, given: Members) -> Floats:
        """For each column, the log-likelihood that it adds as one more parent."""
        family = tuple(sorted((*given, child)))
        tables = [self._crosstabs.against_all(members) for members in (family, given)]
        fits = self._by_column(tables[0], None) - self._by_column(tables[1], None)
        return np.asarray(fits[:-1] - fits[-1])

    def _cells(self, members: Members) -> int:
        return math.prod([self._sizes[member] for member in members])

    def _term(self, members: Members) -> float:
        if (term := self._terms.get(members)) is None:
            term = self._terms[members] = self._new_term(members)
        return term

    def _new_term(self, members: Members) -> float:
        for place, member in enumerate(members):
            others = members[:place] + members[place + 1 :]
            if others in self._extended_terms:
                return self._extended_terms[others].item(member)
        cells = self._cells(members)
        prior = None if self._equivalent_cases is None else self._equivalent_cases / cells
        fit = float(self._fit(self._crosstabs.counts(members), prior).sum())
        return fit - self._cost_of_parameter * cells

    def _extended(self, members: Members) -> Floats:
        """For each column, the term of the members together with it."""
        if (terms := self._extended_terms.get(members)) is None:
            cells = self._cells(members) * self._factors
            priors = None if self._equivalent_cases is None else self._equivalent_cases / cells
            terms = self._by_column(self._crosstabs.against_all(members), priors)
            terms -= self._cost_of_parameter * cells
            self._terms.setdefault(members, terms.item(-1))
            terms = self._extended_terms[members] = terms[:-1]
        return terms

    def _by_column(self, table: Counts, priors: Floats | None) -> Floats:
        """The fit with each column, and last that with none."""
        owners = self._crosstabs.owners
        fits = self._fit(table, None if priors is None else priors[owners])
        return np.asarray(np.bincount(owners, np.add.reduce(fits)), float)

    def _fit(self, counts: Counts, prior: Floats | float | None) -> Floats:
        """For each cell, its part of the log-likelihood or, with a prior, the marginal one."""
        if prior is None:
            is_whole = counts.dtype.kind == "i"
            return self._x_log_x_of_whole.take(counts) if is_whole else _x_log_x(counts)
        from scipy.special import gammaln

        # Subtracting weights can leave an empty cell a rounding error from zero.
        return np.asarray(gammaln(counts.round(9).clip(0) + prior) - gammaln(prior))


def _x_log_x(counts: Counts) -> Floats:
    return np.asarray(counts * np.log(np.maximum(counts, 1e-300)))
