"""What inference found for the window, and the background work that finds it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from bnedit.model import BneditError, Cancelled, ImpossibleEvidence, Progress, TooLarge
from bnedit.model.errors import NoFitFound

if TYPE_CHECKING:
    from bnedit.analysis.glances import Glance
    from bnedit.analysis.trends import Trend
    from bnedit.model import Findings, Network, Node
    from bnedit.solving import Answer, Solver

_PRIOR_MARGIN, _PRIOR_SAMPLES = 0.01, 20_000
"""A first estimate of the priors is improved once the posteriors are done."""


@dataclass(frozen=True, eq=False)
class Result:
    """The beliefs of `network` under `findings`, or in `problem` the reason that there are none.

    `previous` are the beliefs before the findings last changed. `conflict` names a smallest set of
    findings that cannot hold together. That `is_unproved` if only a search says so. Over time, the
    answers and `glances` are those of `step`.
    """

    network: Network
    findings: Findings = field(default_factory=dict)
    beliefs: Answer | None = None
    priors: Answer | None = None
    previous: Answer | None = None
    impossible: bool = False
    is_unproved: bool = False
    conflict: tuple[str, ...] = ()
    problem: str = ""
    is_preview: bool = False
    glances: Mapping[str, Glance] = field(default_factory=dict)
    trends: Mapping[str, Trend] = field(default_factory=dict)
    step: int = 0
    filtered: bool = False

    def at(self, step: int) -> Result:
        """Another step of the same result, without inference."""
        if step == self.step or self.network.time is None:
            return self
        from bnedit.analysis.glances import glances
        from bnedit.analysis.trends import at_one_step

        now, priors, previous = (
            at_one_step(a, step) for a in (self.beliefs, self.priors, self.previous)
        )
        seen = glances(now, findings=self.findings, priors=priors, previous=previous)
        return replace(self, beliefs=now, priors=priors, previous=previous, glances=seen, step=step)

    def listed_states(self, node: Node) -> Sequence[int]:
        """The order in which to offer states. A finding on the node says nothing of its others."""
        from bnedit.model.ranking import listed_states

        name = node.name
        answer = self.priors if name in self.findings else self.beliefs
        if answer is None or name not in answer or self.network[name].states != node.states:
            return range(len(node.states))
        return listed_states(node, answer.array(name).tolist())


def results(solver: Solver, result: Result, last: Result, progress: Progress) -> Iterator[Result]:
    """Fill `result` in: once if exact, and ever better if sampled. `last` lends what holds."""
    from bnedit.analysis.glances import glances
    from bnedit.analysis.trends import at_one_step, trends

    network, findings, step = result.network, result.findings, result.step
    is_preview, filtered = result.is_preview, result.filtered
    if last.network.nodes is network.nodes:
        same_findings = (last.findings, last.filtered) == (findings, filtered) and not is_preview
        previous = last.previous if same_findings else last.beliefs
        result = replace(result, priors=last.priors, previous=previous)
    try:
        if findings and result.priors is None:
            # The first answer of `refine` never waits for the engine to compile.
            priors = at_one_step(next(solver.refine(progress=progress)), step)
            trends(priors, progress)
            result = replace(result, priors=priors)
        for answer in solver.refine(findings, progress=progress):
            beliefs = at_one_step(answer, step, filtered)
            result = replace(result, trends=trends(beliefs, progress))
            for name in (n for n, node in network.nodes.items() if node.bounds and n in beliefs):
                progress(1)
                beliefs.numeric(name)  # Here, so that painting never waits for it.
            seen = glances(beliefs, progress, findings, result.priors, result.previous)
            result = replace(result, glances=seen)
            yield replace(result, beliefs=beliefs, priors=result.priors if findings else beliefs)
            if is_preview:
                return
        if findings and result.priors and result.priors.widest_margin > _PRIOR_MARGIN:
            priors = at_one_step(solver.solve(samples=_PRIOR_SAMPLES, progress=progress), step)
            yield replace(result, beliefs=beliefs, priors=priors)
    except ImpossibleEvidence as error:
        is_unproved = isinstance(error, NoFitFound)
        result = replace(result, impossible=True, is_unproved=is_unproved, problem=str(error))
        yield replace(result, conflict=() if is_preview else _conflict(solver, findings, progress))
    except Cancelled:
        raise
    except BneditError as error:
        yield replace(result, problem=str(error))


def _conflict(solver: Solver, findings: Findings, progress: Progress) -> tuple[str, ...]:
    try:
        return solver.conflict(findings, progress=progress)
    except TooLarge:
        return ()
