"""The one entry to inference."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import compress
from operator import is_not
from typing import Any

import numpy as np

from bnedit.caching import cached_property
from bnedit.inference import approximate, batches
from bnedit.inference.answers import (
    DEFAULT_SAMPLES,
    Beliefs,
    Counts,
    Derivatives,
    Explanation,
    JointPosterior,
    Scores,
)
from bnedit.inference.circuit_cache import CircuitCache, circuits_for
from bnedit.inference.conflicts import minimal_conflict
from bnedit.inference.elimination import EliminationQuery
from bnedit.inference.evidence import IndexedEvidence
from bnedit.inference.factor_graph import FactorGraph
from bnedit.inference.proportional_fitting import (
    Marginals,
    Rows,
    fitted_log_likelihoods,
    table_marginals,
    unattainable,
)
from bnedit.inference.sampling import draw_states, row_numbers
from bnedit.model import (
    MISSING,
    Belief,
    Cases,
    Evidence,
    Findings,
    Floats,
    ImpossibleEvidence,
    Ints,
    Likelihood,
    ModelError,
    Network,
    Progress,
    TooLarge,
    UnsupportedKind,
    no_progress,
)
from bnedit.model.definitions import ChanceDefinition
from bnedit.model.logarithms import from_logs
from bnedit.model.progress import progress_span

_LARGEST_BELIEF_TABLE = 4096
_LARGEST_SAMPLED_JOINT = 2**16
_MOST_SAMPLED_CELLS = 2**31


class Engine:
    """Answers questions about one network. It may be shared between threads, and pickled.

    It takes only discrete chance nodes: a model that needs `solve` raises `UnsupportedKind`.

    Each method takes the evidence to use; the network's own findings are not read. `progress` is
    called with the fraction done, and cancels the work by raising `Cancelled`. Past the limits of
    exact inference, answers that have an `exact` flag are estimated; the rest raise `TooLarge`.

    >>> import bnedit
    >>> engine = Engine(bnedit.example("sprinkler"))
    >>> round(engine.infer({"WetGrass": "yes"})["Sprinkler"]["yes"], 3)
    0.42
    """

    def __init__(self, network: Network) -> None:
        # The one gate: all that lies behind it may take every node to be a chance node.
        network.require_static()
        for node in network.nodes.values():
            if not isinstance(node.definition, ChanceDefinition):
                advice = "In Python, bnedit.solve answers any model."
                raise UnsupportedKind(node.label, node.definition.noun, advice)
        self.network = network

    def __reduce__(self) -> tuple[Any, ...]:
        return Engine, (self.network,)

    @cached_property
    def _graph(self) -> FactorGraph:
        return FactorGraph(self.network)

    @cached_property
    def _tables(self) -> list[Floats]:
        return self._graph.tables_of(self.network)

    @cached_property
    def _circuits(self) -> CircuitCache:
        return circuits_for(self._graph)

    def with_network(self, network: Network) -> Engine:
        """An engine for an edited network, which keeps the plan if only numbers changed."""
        engine = Engine(network)
        if "_circuits" not in vars(self) or len(network) != len(self.network):
            return engine
        old, new = list(self.network.nodes.values()), list(network.nodes.values())
        graph, tables = self._graph, list(self._tables)
        for variable in compress(range(len(new)), map(is_not, old, new)):
            if not graph.fits(variable, old[variable], new[variable]):
                return engine
            graph.put_node(tables, variable, new[variable])
        vars(engine).update(_graph=graph, _tables=tables, _circuits=self._circuits)
        return engine

    def with_parameters(self, parameters: Floats) -> Engine:
        """An engine that infers with other numbers, given as in a `ParameterLayout`, unchecked."""
        engine = Engine(self.network)
        tables = self._tables_with(parameters)
        vars(engine).update(_graph=self._graph, _tables=tables, _circuits=self._circuits)
        return engine

    def _tables_with(self, parameters: Floats) -> list[Floats]:
        tables = list(self._tables)
        for variable, place in self._graph.parameter_slices.items():
            tables[variable] = parameters[place].reshape(tables[variable].shape)
        return tables

    # Posteriors

    def infer(
        self,
        evidence: Evidence | None = None,
        targets: Iterable[str] | None = None,
        *,
        samples: int = DEFAULT_SAMPLES,
        patient: bool = True,
        progress: Progress = no_progress,
    ) -> Beliefs:
        """The posterior of every node, or of `targets`. Raises `ImpossibleEvidence`.

        Nodes that are out of reach of an exact answer are `estimated`. Sampling stops at the
        precision of `samples` independent samples, or after work in proportion to that number.
        Unless `patient`, it does not spend seconds on finding out whether a wide one can be exact.
        """
        query = self._read(evidence, progress)
        names = None if targets is None else _listed(targets)
        try:
            if patient or not approximate.looks_wide(query):
                return self._exact(query, names, may_compile=True)
        except TooLarge:
            pass
        return approximate.Approximation(query, samples).beliefs(names)

    def refine(
        self, evidence: Evidence | None = None, *, progress: Progress = no_progress
    ) -> Iterator[Beliefs]:
        """Like `infer`, for a display: one exact answer, or ever better ones on a wide network.

        After an exact answer, and not before, it prepares to give the next ones faster.
        """
        query = self._read(evidence, progress)
        approximation = approximate.Approximation(query) if approximate.looks_wide(query) else None
        # Finding out whether a wide network can be exact takes seconds, and so may the answer.
        if approximation and (first := approximation.first_beliefs()) is not None:
            yield first
        try:
            beliefs = self._exact(query, None, may_compile=False)
        except TooLarge:
            yield from (approximation or approximate.Approximation(query)).improving_beliefs(None)
        else:
            yield beliefs
            self._circuits.marginal_circuit.prepare(self._tables, progress)

    def looks_wide(self, evidence: Evidence | None = None) -> bool:
        """Whether exact posteriors would take seconds, if they can be had at all. Quick to tell."""
        return approximate.looks_wide(self._read(evidence, no_progress))

    def _exact(
        self, query: EliminationQuery, names: list[str] | None, may_compile: bool
    ) -> Beliefs:
        given, targets = query.evidence, None if names is None else self._variables(names)
        log_total, flat = self._posteriors(self._held(query), targets, may_compile)
        if given.beliefs:
            log_total = self._posteriors(query, [], may_compile)[0]
        return Beliefs(self._graph, flat, _possible(log_total) + given.log_scale, names)

    def _posteriors(
        self, query: EliminationQuery, targets: Sequence[int] | None, may_compile: bool
    ) -> tuple[float, Floats]:
        graph, given = self._graph, query.evidence
        found = self._circuits.posteriors(query, targets, may_compile)
        if found is None:
            found = query.posteriors(range(len(graph.names)) if targets is None else targets)
        elif found[0] > -math.inf:
            found = found[0], graph.normalised(found[1], is_whole=True)
        return found[0] if given.observed or given.likelihoods else 0.0, found[1]

    # Beliefs

    def _held(self, query: EliminationQuery) -> EliminationQuery:
        if not (given := query.evidence).beliefs:
            return query
        logs = self._belief_log_likelihoods(given, query.progress)
        return self._query(given.with_log_likelihoods(logs), query.progress)

    def _belief_log_likelihoods(self, given: IndexedEvidence, progress: Progress) -> Rows:
        marginals = self._belief_marginals(given, progress)
        logs = fitted_log_likelihoods(given.beliefs, marginals, progress)
        if logs is None:
            if not self._query(given, progress).is_possible():
                raise ImpossibleEvidence
            raise unattainable([self._graph.names[variable] for variable in given.beliefs])
        return logs

    def _belief_marginals(self, given: IndexedEvidence, progress: Progress) -> Marginals:
        graph, believed = self._graph, list(given.beliefs)
        if math.prod(graph.sizes[variable] for variable in believed) <= _LARGEST_BELIEF_TABLE:
            try:
                logs = self._query(given, progress).log_joint(believed)
            except TooLarge:
                pass
            else:
                states = np.indices(logs.shape).reshape(len(believed), -1)
                return table_marginals(logs.shape, list(states), logs.reshape(1, -1))
        places = [graph.places[graph.names[variable]] for variable in believed]
        ends = np.cumsum([graph.sizes[variable] for variable in believed])

        def under(logs: Floats, _: Ints) -> tuple[Floats, Floats]:
            rows = dict(zip(believed, np.split(logs[0], ends[:-1]), strict=True))
            held = given.with_log_likelihoods(rows)
            log_total, flat = self._posteriors(self._query(held, progress), believed, True)
            shares = np.concatenate([flat[place] for place in places])
            return np.array([log_total + held.log_scale]), shares[None]

        return Marginals(under, 1, self._query(given, progress).log_range(believed))

    def as_likelihoods(self, evidence: Evidence, *, progress: Progress = no_progress) -> Findings:
        """The findings, with each `Belief` replaced by the `Likelihood` that has its effect."""
        findings = self.network.checked_findings(evidence)
        if not any(isinstance(finding, Belief) for finding in findings.values()):
            return findings
        logs = self._belief_log_likelihoods(
            IndexedEvidence.read(self.network, self._graph, findings), progress
        )
        names = self._graph.names
        return {**findings, **{names[v]: Likelihood.from_logs(row) for v, row in logs.items()}}

    # Other questions

    def log_evidence(
        self, evidence: Evidence | None = None, *, progress: Progress = no_progress
    ) -> float:
        """The natural logarithm of P(evidence), leaving out `Belief`s; -inf if it is impossible."""
        query = self._read(evidence, progress)
        return self._posteriors(query, [], may_compile=True)[0] + query.evidence.log_scale

    def joint(
        self,
        names: Iterable[str],
        evidence: Evidence | None = None,
        *,
        progress: Progress = no_progress,
    ) -> Floats:
        """The exact posterior of several nodes together, with an axis for each."""
        variables = self._variables(_listed(names))
        if len(set(variables)) != len(variables):
            raise ModelError("A joint table takes each node once.")
        logs = self._ask(evidence, progress).log_joint(variables)
        table = from_logs(logs - _possible(float(logs.max())))
        table /= table.sum()
        return table

    def infer_joint(
        self,
        names: Iterable[str],
        evidence: Evidence | None = None,
        *,
        samples: int = DEFAULT_SAMPLES,
        progress: Progress = no_progress,
    ) -> JointPosterior:
        """`joint` where that is within reach, and otherwise an estimate of a small table."""
        names = _listed(names)
        try:
            table = self.joint(names, evidence, progress=progress)
        except TooLarge:
            variables = self._variables(names)
            if math.prod(self._graph.sizes[v] for v in variables) > _LARGEST_SAMPLED_JOINT:
                raise
        else:
            return JointPosterior(table, np.broadcast_to(0.0, table.shape))
        return self._approximation(evidence, progress, samples).joint(variables)

    def most_probable(
        self,
        evidence: Evidence | None = None,
        over: Iterable[str] | None = None,
        *,
        progress: Progress = no_progress,
    ) -> Explanation:
        """The likeliest states of all nodes together, or of `over` with the rest summed out.

        Past the limits they are the best that a search finds, and `exact` is false.
        """
        graph = self._graph
        variables = self._variables(graph.names if over is None else _listed(over))
        try:
            query = self._ask(evidence, progress)
            log_total = _possible(query.log_total())
            log_best, states = query.most_probable(variables)
        except TooLarge:
            pass
        else:
            named = {graph.names[v]: graph.states[v][state] for v, state in states.items()}
            return Explanation(named, min(log_best - log_total, 0.0))
        return self._approximation(evidence, progress).most_probable(variables)

    def conflict(self, evidence: Evidence, *, progress: Progress = no_progress) -> tuple[str, ...]:
        """Findings that cannot hold together, though they can with any one of them retracted.

        Empty if the evidence is possible.
        """
        findings = self.network.checked_findings(evidence)

        def can_hold(names: Iterable[str]) -> bool:
            try:
                return self._ask({name: findings[name] for name in names}, progress).is_possible()
            except ImpossibleEvidence:
                return False

        return minimal_conflict(findings, can_hold)

    def derivatives(
        self, evidence: Evidence | None = None, *, progress: Progress = no_progress
    ) -> Derivatives:
        """How log P(evidence) changes with each parameter. A `Belief` counts as its likelihood."""
        query = self._ask(evidence, progress)
        log_total, flat = self._circuits.derivatives(query) or query.derivatives()
        return Derivatives(self.network, flat, _possible(log_total) + query.evidence.log_scale)

    # Cases

    def score(
        self,
        cases: Any,
        targets: Iterable[str],
        *,
        may_estimate: bool = True,
        targets_only: bool = False,
        progress: Progress = no_progress,
    ) -> Scores:
        """The posteriors of `targets` in each case. A target that a case observes is certain.

        Cases past the limits are `estimated`, or without `may_estimate` raise `TooLarge`.
        With `targets_only` it skips what does not bear on the targets, which is faster. Then
        `log_evidence` is NaN, or -inf in the cases that were seen to be impossible.
        """
        cases = self._as_cases(cases)
        names, columns = _listed(targets), self._columns(cases)
        asked = self._variables(names)
        relevant = self._graph.ancestry([*columns, *asked])
        distinct = list(dict.fromkeys(asked))
        batch = batches.Batch(self._graph, columns, len(cases), relevant, distinct, progress)
        log_totals, posteriors = batch.posteriors(self._tables, targets_only)
        scores = Scores(zip(names, map(posteriors.__getitem__, asked), strict=True))
        scores.log_evidence, scores.estimated = log_totals, np.zeros(len(cases), bool)
        if not may_estimate:
            batches.require_exact(log_totals)
        if (rows := np.flatnonzero(np.isnan(log_totals))).size:
            rest = progress_span(progress, 1 - len(rows) / len(cases), 1)
            approximate.fill_in_scores(self._graph, self._tables, columns, scores, rows, rest)
        if targets_only:
            scores.log_evidence = np.where(scores.impossible, -np.inf, np.nan)
        return scores

    def expected_counts(self, cases: Any, *, progress: Progress = no_progress) -> Counts:
        """How often each table entry is expected to have been used in `cases`."""
        return self.counter(cases, progress=progress)(None)

    def counter(
        self, cases: Any, *, progress: Progress = no_progress
    ) -> Callable[[Floats | None], Counts]:
        """`expected_counts` as a function of the parameters, given as in a `ParameterLayout`."""
        graph, cases = self._graph, self._as_cases(cases)
        batch = batches.Batch(
            graph, self._columns(cases), len(cases), range(len(graph.sizes)), None, progress
        )

        def count(parameters: Floats | None) -> Counts:
            tables = list(self._tables) if parameters is None else self._tables_with(parameters)
            log_totals, flat = batch.counts(tables, cases.weights)
            return Counts(self.network, flat, log_totals)

        return count

    def sample(
        self,
        count: int,
        evidence: Evidence | None = None,
        seed: int = 0,
        *,
        progress: Progress = no_progress,
    ) -> Cases:
        """Independent cases from the posterior. The same seed gives the same cases.

        Past the limits they are only nearly so, and `exact` is false.
        """
        graph, rng = self._graph, np.random.default_rng(seed)
        if count < 0:
            raise ModelError(f"Cannot draw {count} cases.")
        if count * max(len(graph.sizes), 32) > _MOST_SAMPLED_CELLS:
            most = _MOST_SAMPLED_CELLS // max(len(graph.sizes), 32)
            raise TooLarge(f"At most {most:,} cases of this network can be drawn at once.")
        try:
            states, exact = self._ask(evidence, progress).draw(count, rng), True
        except TooLarge:
            states, exact = self._approximation(evidence, progress, seed=seed).draw(count), False
        if states is None:
            raise ImpossibleEvidence
        for done, variable in enumerate(graph.order):
            progress(done / len(graph.order))
            if variable not in states:
                rows = row_numbers(graph, variable, states)
                states[variable] = draw_states(self._tables[variable], rows, count, rng)
        codes = {name: states[variable] for name, variable in graph.index.items()}
        named = dict(zip(graph.names, graph.states, strict=True))
        return Cases(named, codes, np.ones(count), exact)

    # Translating

    def _variables(self, names: Iterable[str]) -> list[int]:
        return [self._graph.index[self.network[name].name] for name in names]

    def _as_cases(self, cases: Any) -> Cases:
        """They may be given as a data frame or a path."""
        if isinstance(cases, Cases):
            return cases
        from bnedit.learning.matching import as_cases

        return as_cases(cases, self.network)

    def _columns(self, cases: Cases) -> dict[int, Ints]:
        nodes = enumerate(self.network.nodes.values())
        columns = {at: cases.codes_for(node) for at, node in nodes if node.name in cases.codes}
        return {at: codes for at, codes in columns.items() if (codes != MISSING).any()}

    def _query(self, given: IndexedEvidence, progress: Progress) -> EliminationQuery:
        return EliminationQuery(self._graph, self._tables, given, progress)

    def _approximation(
        self,
        evidence: Evidence | None,
        progress: Progress,
        samples: int = DEFAULT_SAMPLES,
        seed: int = 0,
    ) -> approximate.Approximation:
        return approximate.Approximation(self._read(evidence, progress), samples, seed)

    def _read(self, evidence: Evidence | None, progress: Progress) -> EliminationQuery:
        return self._query(IndexedEvidence.read(self.network, self._graph, evidence), progress)

    def _ask(self, evidence: Evidence | None, progress: Progress) -> EliminationQuery:
        return self._held(self._read(evidence, progress))


def _possible(log_total: float) -> float:
    if log_total == -math.inf:
        raise ImpossibleEvidence
    return log_total


def _listed(names: Iterable[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)
