"""How well a network predicts one node from the rest of each case.

Cross-validation is stratified and k-fold (R. Kohavi, 1995, "A study of cross-validation and
bootstrap for accuracy estimation and model selection").
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from bnedit.caching import cached_property
from bnedit.displayed import Displayed
from bnedit.learning.counting import held_out, stratified, taken
from bnedit.learning.estimates import typed_zeros
from bnedit.learning.matching import as_cases, as_matched
from bnedit.learning.parameters import (
    check_amounts,
    check_threshold,
    default_learners,
    fit_parameters,
)
from bnedit.learning.predictions import Predictions
from bnedit.learning.quantities.scoring import case_scores
from bnedit.learning.quantities.validation import QuantityValidation
from bnedit.learning.recounting import without_learned_rows
from bnedit.learning.recutting import is_resizable, rediscretiser, resized
from bnedit.learning.scoring import without
from bnedit.model import (
    MISSING,
    Bools,
    Cases,
    Floats,
    ModelError,
    Network,
    Node,
    Progress,
    Table,
    no_progress,
)
from bnedit.model.cases import codes_of_numbers
from bnedit.model.progress import progress_span
from bnedit.text.wording import cases_text, percent

Learner: TypeAlias = Callable[[Cases, Progress], Network]

MAX_FOLDS = 10_000
_CALIBRATION_BINS = 10
_SAME_PROBABILITY_DECIMALS = 12


class Roc(NamedTuple):
    """One state against the rest. All are NaN if the cases lack either."""

    false_positive_rate: Floats
    true_positive_rate: Floats
    area: float


class Calibration(NamedTuple):
    """For each tenth of predicted probability in use: its mean, the share seen, and the cases."""

    predicted: Floats
    observed: Floats
    cases: Floats


class Calls(NamedTuple):
    """Calling a state wherever its probability reaches a threshold. A share of no cases is NaN."""

    precision: float
    recall: float
    false_positive_rate: float
    called: float
    right: float


class Validation(Predictions, Displayed):
    """`posteriors` holds each case's probabilities, and `truth` the index of its state."""

    @cached_property
    def confusion(self) -> Floats:
        """Cases by true state (rows) and likeliest state (columns)."""
        size = len(self.target.states)
        cells = self.truth.astype(int) * size + self.posteriors.argmax(axis=1)
        return np.bincount(cells, self.weights, size**2).reshape(size, size).astype(np.float64)

    @property
    def accuracy(self) -> float:
        return float(self.confusion.trace() / self.cases)

    @property
    def log_loss(self) -> float:
        """The mean of -ln P(true state): infinite if one true state was given no chance."""
        given = np.take_along_axis(self.posteriors, self.truth[:, None].astype(int), axis=1)[:, 0]
        return (
            float(-np.average(np.log(given), weights=self.weights)) + 0.0
            if given.all()
            else math.inf
        )

    @property
    def rarest_state(self) -> str:
        """Among those that occur. It is mostly the one worth finding."""
        cases = self.confusion.sum(axis=1)
        return self.target.states[int(np.where(cases > 0, cases, np.inf).argmin())]

    @property
    def baseline_accuracy(self) -> float:
        """Of always naming the commonest state."""
        return float(self.confusion.sum(axis=1).max() / self.cases)

    @property
    def baseline_log_loss(self) -> float:
        """Of always giving each state its share of the cases."""
        shares = self.confusion.sum(axis=1) / self.cases
        return float(-sum(share * math.log(share) for share in shares if share)) + 0.0

    def _for_state(self, state: str) -> tuple[Floats, Floats]:
        index = self.target.index(state)
        predicted = self.posteriors[:, index].round(_SAME_PROBABILITY_DECIMALS)
        return predicted, self.weights * (self.truth == index)

    def roc(self, state: str) -> Roc:
        predicted, hits = self._for_state(state)
        _, level = np.unique(-predicted, return_inverse=True)
        false, true = (
            np.r_[0, np.bincount(level, w).cumsum()] for w in (self.weights - hits, hits)
        )
        if not (false[-1] and true[-1]):
            return Roc(np.array([np.nan]), np.array([np.nan]), math.nan)
        false, true = false / false[-1], true / true[-1]
        return Roc(false, true, float(np.trapezoid(true, false)))

    def at_threshold(self, state: str, threshold: float = 0.5) -> Calls:
        check_threshold(threshold)
        predicted, hits = self._for_state(state)
        is_called = predicted >= threshold
        called, right = float(self.weights[is_called].sum()), float(hits[is_called].sum())
        others = float((self.weights - hits).sum())
        shares = (right, called), (right, float(hits.sum())), (called - right, others)
        precision, recall, false = (part / whole if whole else math.nan for part, whole in shares)
        return Calls(precision, recall, false, called, right)

    def calibration(self, state: str) -> Calibration:
        predicted, hits = self._for_state(state)
        bins = np.minimum(predicted * _CALIBRATION_BINS, _CALIBRATION_BINS - 1).astype(int)
        cases = np.bincount(bins, self.weights).astype(np.float64)
        used = cases > 0
        means = (np.bincount(bins, w)[used] / cases[used] for w in (predicted * self.weights, hits))
        return Calibration(next(means), next(means), cases[used])

    @property
    def notices(self) -> tuple[str, ...]:
        notices = [*super().notices]
        if self.log_loss == math.inf:
            notices.append("The log loss is infinite because a true state was given no chance.")
        return tuple(notices)

    def summary(self) -> list[str]:
        return [
            f"Right in {percent(self.accuracy)} of {cases_text(self.cases)}; "
            f"the commonest state alone gives {percent(self.baseline_accuracy)}.",
            f"Log loss {self.log_loss:.4g}, against {self.baseline_log_loss:.4g} "
            "without evidence. Lower is better.",
            *self._spread(),
        ]

    def _spread(self) -> list[str]:
        if not (folds := self.by_fold):
            return []
        right, losses = sorted(f.accuracy for f in folds), sorted(f.log_loss for f in folds)
        return [
            f"The {len(folds):,} folds range from {percent(right[0])} to {percent(right[-1])} "
            f"right, and from {losses[0]:.3g} to {losses[-1]:.3g} in log loss."
        ]


AnyValidation: TypeAlias = Validation | QuantityValidation
_Scored: TypeAlias = tuple[Floats, Any, Floats, Bools]


def validate(
    net: Network, cases: Any, target: str, *, progress: Progress = no_progress
) -> AnyValidation:
    """Test the network as it stands. That flatters it if it learned from the same cases."""
    net.require_static("Validating")
    cases = as_cases(cases, net)
    return _validation(net[target], [_predictions(net, cases, target, progress)])


@dataclass(frozen=True)
class Relearner:
    """A `Learner` whose nodes `cross_validate` may replace with those that a fold would make."""

    net: Network
    fit: Callable[..., Any]
    """Takes the nodes, cases and `progress`, and gives a result that has a `network`."""

    def __call__(self, cases: Cases, progress: Progress) -> Network:
        learned: Network = self.fit(self.net, cases, progress=progress).network
        return learned


def table_learner(net: Network, cases: Cases, **options: Any) -> Learner:
    """Learns as `fit_parameters` does, once what the tables learned from `cases` is forgotten."""
    names = options.get("nodes") or default_learners(net)
    names = [names] if isinstance(names, str) else [*names]
    start, arrows = without_learned_rows(net, cases, names), net.provenance.arrows
    if arrows and arrows.method == "discriminative":
        # Tuned tables keep no counts to know them by, so even as a prior they might be of these.
        tuned = (net[n] for n in names if n in cases.codes and isinstance(net[n].definition, Table))
        start = start.with_nodes(
            *(node.replace(definition=None) for node in tuned if not typed_zeros(node).any())
        )
    return Relearner(start, partial(fit_parameters, **options))


def cross_validate(
    net: Network,
    cases: Any,
    target: str,
    *,
    folds: int = 5,
    seed: int = 0,
    learn: Learner | None = None,
    progress: Progress = no_progress,
) -> AnyValidation:
    """Predict each case with a network that learned from the other folds.

    `learn(cases, progress)` gives that network: by default `net` with tables learned as
    `learn_parameters` does. Each fold gets its share of every state of the target. Intervals that
    were chosen from this file or frame are chosen again for each fold, from the others.
    """
    net.require_static("Validating")
    node, recut, may_resize = net[target], None, False
    if not isinstance(cases, Cases):
        matched = as_matched(cases, net)
        cases = matched.cases
        may_resize = isinstance(learn, Relearner | None) and is_resizable(net, cases)
        recut = rediscretiser(matched, net, node.name, may_resize)
    check_amounts(seed=seed)
    if not 2 <= folds <= MAX_FOLDS:
        raise ModelError(f"Cross-validation takes 2 to {MAX_FOLDS:,} folds, not {folds}.")
    _check_labelled(node, cases)
    first, units = stratified(cases.codes_for(node), cases.weights, seed)
    if units.sum() < folds:
        raise ModelError(f"{folds} folds need at least {folds} cases; there are {units.sum()}.")
    learn, results = learn or table_learner(net, cases, seed=seed), []
    for fold in range(folds):
        span = progress_span(progress, fold / folds, (fold + 1) / folds)
        held = held_out(first, units, fold, folds)
        unit_weights = cases.weights / np.maximum(units, 1)
        dealt = cases if recut is None else recut((units - held) * unit_weights)
        training, testing = (
            taken(dealt, count > 0, (count * unit_weights)[count > 0])
            for count in (units - held, held)
        )
        own = learn
        if may_resize and isinstance(learn, Relearner):
            own = replace(learn, net=resized(learn.net, dealt))
        model = own(training, progress_span(span, 0, 0.8))
        results.append(_predictions(model, testing, target, progress_span(span, 0.8, 1)))
    return _validation(node, results)


def _predictions(net: Network, cases: Cases, target: str, progress: Progress) -> _Scored:
    scores = case_scores(net, without(cases, [target]), [target], progress, may_estimate=False)
    truth = cases.numbers.get(target, cases.codes_for(net[target]))
    return scores[target], truth, cases.weights, scores.estimated


def _check_labelled(node: Node, cases: Cases) -> None:
    if not cases.weights[cases.codes_for(node) != MISSING].any():
        raise ModelError(f"No case has a value for {node.name}, so nothing can be checked.")


def _validation(node: Node, results: list[_Scored]) -> AnyValidation:
    posteriors, truth, weights, estimated = map(np.concatenate, zip(*results, strict=True))
    codes = codes_of_numbers(truth) if truth.dtype.kind == "f" else truth
    _check_labelled(node, Cases({node.name: node.states}, {node.name: codes}, weights))
    unlabelled = codes == MISSING
    impossible = np.isnan(posteriors[:, 0]) & ~unlabelled
    judged = ~unlabelled & ~impossible & (weights > 0)
    if not judged.any():
        cause = "No fit was found for any" if estimated.any() else "The network rules out every"
        raise ModelError(f"{cause} case, so nothing can be checked.")
    left_out = (float(weights[rows].sum()) for rows in (unlabelled, impossible))
    folds = np.repeat(np.arange(len(results)), [len(result[1]) for result in results])[judged]
    return (QuantityValidation if node.is_quantity else Validation)(
        node,
        posteriors[judged],
        truth[judged],
        weights[judged],
        next(left_out),
        next(left_out),
        folds,
        bool(estimated.any()),
    )
