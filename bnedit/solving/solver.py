"""What every method of solving offers, and the one for a network that needs no lowering."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator

from bnedit.caching import cached_property
from bnedit.inference import Beliefs, Engine
from bnedit.inference.approximate import DEFAULT_SAMPLES
from bnedit.model import Evidence, Network, Progress, no_progress
from bnedit.solving.answer import Answer
from bnedit.solving.interval_means import IntervalMeans, has_formula_mean


class Solver(ABC):
    """Answers one model under any evidence, keeping what it compiled. Threads may share it.

    The window makes one after each edit, so the constructor must be quick and must not raise: the
    methods do the work, and refuse what they cannot solve.
    """

    def __init__(self, network: Network) -> None:
        self.network = network

    @abstractmethod
    def solve(
        self,
        evidence: Evidence | None = None,
        targets: Iterable[str] | None = None,
        *,
        samples: int = DEFAULT_SAMPLES,
        progress: Progress = no_progress,
    ) -> Answer:
        """As `Engine.infer`."""

    @abstractmethod
    def refine(
        self, evidence: Evidence | None = None, *, progress: Progress = no_progress
    ) -> Iterator[Answer]:
        """For a display: one exact answer, or ever better ones."""

    @abstractmethod
    def conflict(self, evidence: Evidence, *, progress: Progress = no_progress) -> tuple[str, ...]:
        """As `Engine.conflict`."""

    @property
    @abstractmethod
    def chance_network(self) -> Network:
        """The model as chance nodes of the same names, whose priors weight the rows of edits."""

    @property
    def engine(self) -> Engine:
        """For analyses that need the model itself to be a chance network; else its refusal."""
        return Engine(self.network)


class ChanceSolver(Solver):
    def __init__(self, network: Network, last: Solver | None = None) -> None:
        super().__init__(network)
        self._engine: Engine = (
            last.engine.with_network(network) if isinstance(last, ChanceSolver) else Engine(network)
        )

    def solve(
        self,
        evidence: Evidence | None = None,
        targets: Iterable[str] | None = None,
        *,
        samples: int = DEFAULT_SAMPLES,
        progress: Progress = no_progress,
    ) -> Answer:
        beliefs = self._engine.infer(evidence, targets, samples=samples, progress=progress)
        return self._answer(beliefs, evidence)

    def refine(
        self, evidence: Evidence | None = None, *, progress: Progress = no_progress
    ) -> Iterator[Answer]:
        for beliefs in self._engine.refine(evidence, progress=progress):
            yield self._answer(beliefs, evidence)

    def _answer(self, beliefs: Beliefs, evidence: Evidence | None) -> Answer:
        if not self._has_formula_means:
            return Answer(self.network, beliefs)
        means = IntervalMeans.of(self._engine, evidence, beliefs.exact)
        return Answer(self.network, beliefs, means)

    @cached_property
    def _has_formula_means(self) -> bool:
        return any(map(has_formula_mean, self.network.nodes.values()))

    def conflict(self, evidence: Evidence, *, progress: Progress = no_progress) -> tuple[str, ...]:
        return self._engine.conflict(evidence, progress=progress)

    @property
    def chance_network(self) -> Network:
        return self.network

    @property
    def engine(self) -> Engine:
        return self._engine
