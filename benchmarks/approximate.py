"""Estimates beside pyAgrum's loopy propagation and samplers: errors, and coverage of the margins.

    python -m benchmarks.approximate [--quick] [--only TEXT] [errors] [coverage] [wide]

`errors` and `coverage` switch the exact path off, on networks whose truth can still be computed.
`wide` runs `refine` as the window does, on networks where it cannot. Without `--quick`, `errors` is
at the default settings, and the whole takes about five minutes on two cores.
"""

from __future__ import annotations

import argparse
import gzip
import json
import math
import multiprocessing
import time
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from typing import Any
from unittest import mock

import numpy as np

from benchmarks.harness import SHARED, forget_plans, print_table, shared_path, to_pyagrum
from benchmarks.wide_networks import YES_NO, dense, diagnosis, drawn_findings, grid, positives, some
from bnedit import Engine, Network, load
from bnedit.inference import Beliefs
from bnedit.inference.approximate import DEFAULT_SAMPLES, Approximation
from bnedit.inference.approximate.exact_parts import ExactParts
from bnedit.inference.elimination import EliminationQuery
from bnedit.inference.evidence import IndexedEvidence
from bnedit.inference.factor_graph import FactorGraph
from bnedit.model import Floats, no_progress

Problem = tuple[Network, dict[str, str]]
PEERS = (
    "LoopyBeliefPropagation",
    "WeightedSampling",
    "ImportanceSampling",
    "GibbsSampling",
    "LoopyWeightedSampling",
    "LoopyImportanceSampling",
    "LoopyGibbsSampling",
)
QUICK_SAMPLES = 10_000
NAMED = "alarm", "hepar2", "andes", "pigs", "barley", "diabetes", "munin1", "link", "munin"
QUICK_NAMED = "alarm", "andes", "pigs", "barley", "link"


def drawn(net: Network, share: float = 0.15, seed: int = 0) -> Problem:
    return net, drawn_findings(net, some(net, share, seed), seed)


def arbitrary(net: Network) -> Problem:
    """Findings that the network does not expect."""
    return net, {name: YES_NO[at % 2] for at, name in enumerate(some(net, 0.1))}


def patient(net: Network, present: int, absent: int = 0) -> Problem:
    return net, positives(net, present, absent)


def all_present(net: Network, count: int) -> Problem:
    return net, {f"F{at}": "yes" for at in range(count)}


@cache
def shared_case(name: str) -> Any:
    """The published case with the most findings."""
    return json.loads(gzip.decompress((SHARED / "networks/answers.json.gz").read_bytes()))[name][-1]


def named(name: str) -> Problem:
    return load(shared_path(name)), shared_case(name)["evidence"]


KNOWN: dict[str, Callable[[], Problem]] = {
    "grid 18×18": lambda: drawn(grid(18)),
    "grid 18×18, 99% sure, unlikely findings": lambda: arbitrary(grid(18, 1, 0.02)),
    "grid 18×18, 75% deterministic": lambda: drawn(grid(18, 0.75)),
    "dense 80": lambda: drawn(dense(80, 3), 0.25),
    "dense 80, 60% deterministic": lambda: drawn(dense(80, 3, certain=0.6), 0.25),
    "diagnosis 60×150, 18 positive": lambda: patient(diagnosis(60, 150, 8), 18, 20),
    "diagnosis 22×100, priors from 1e-6": lambda: all_present(diagnosis(22, 100, 6, 1e-6), 40),
}
LARGER: dict[str, Callable[[], Problem]] = {
    "grid 26×26, 99% sure, unlikely findings": lambda: arbitrary(grid(26, 1, 0.02, seed=1)),
    "grid 26×26, 90% deterministic": lambda: drawn(grid(26, 0.9)),
    "dense 100, 60% deterministic": lambda: drawn(dense(100, 3, certain=0.6), 0.25),
}
"""Their truth takes seconds."""
WIDE: dict[str, Callable[[int], Problem]] = {
    "grid 30×30, 75% deterministic": lambda seed: drawn(grid(30, 0.75, seed=seed), seed=seed),
    "dense 300": lambda seed: drawn(dense(300, 3, seed=seed), seed=seed),
    "dense 300, 60% deterministic": lambda seed: drawn(dense(300, 3, 2, 0.6, seed), seed=seed),
    "diagnosis 60×150, 12 positive": lambda seed: patient(diagnosis(60, 150, 8, seed=seed), 12),
    "diagnosis 60×150, 30 positive": lambda seed: patient(diagnosis(60, 150, 8, seed=seed), 30),
    "diagnosis 200×300, 50 positive": lambda seed: patient(
        diagnosis(200, 300, 14, 1e-3, seed), 50, 20
    ),
}


@cache
def solved(name: str) -> tuple[Network, dict[str, str], dict[str, Floats]]:
    if name in NAMED:
        return *named(name), {n: np.array(p) for n, p in shared_case(name)["posteriors"].items()}
    net, findings = (KNOWN | LARGER)[name]()
    asked = [node for node in net if not node.startswith("F")]
    truth = Engine(net).infer(findings, asked)
    assert truth.exact
    return net, findings, {node: truth.array(node) for node in asked}


def estimated(net: Network, findings: Mapping[str, str], samples: int, seed: int = 0) -> Beliefs:
    """Every posterior, with the exact path switched off."""
    graph = FactorGraph(net)
    evidence = IndexedEvidence.read(net, graph, findings)
    query = EliminationQuery(graph, graph.tables_of(net), evidence, no_progress)
    with mock.patch.object(ExactParts, "solve", lambda parts, _: parts):
        return Approximation(query, samples, seed).beliefs(None)


def worst_error(posterior: Callable[[str], Floats], truth: Mapping[str, Floats]) -> float:
    errors = np.array([np.abs(posterior(name) - row).max() for name, row in truth.items()])
    return float(np.nan_to_num(errors, nan=math.inf).max())


def run_peer(peer: Any, method: str, name: str, limit: float, answer: Any) -> None:
    import pyagrum

    _, findings, truth = solved(name)
    inference = getattr(pyagrum, method)(peer)
    inference.setEvidence(findings)
    inference.setMaxTime(limit)
    if method != PEERS[0]:
        inference.setEpsilon(1e-12)
        inference.setMinEpsilonRate(1e-15)
    try:
        inference.makeInference()
        answer.value = worst_error(lambda node: inference.posterior(node).toarray(), truth)
    except pyagrum.GumException:
        pass


def peer_errors(peer: Any, name: str, limit: float) -> Iterator[float]:
    """Infinite if it fails or overruns badly; a sampler that finds no sample never returns."""
    context = multiprocessing.get_context("fork")
    for methods in PEERS[:1], *zip(PEERS[1::2], PEERS[2::2], strict=True):
        answers = [context.Value("d", math.inf) for _ in methods]
        processes = [
            context.Process(target=run_peer, args=(peer, method, name, limit, answer))
            for method, answer in zip(methods, answers, strict=True)
        ]
        end = time.perf_counter() + 1.5 * limit + 0.5
        for process in processes:
            process.start()
        for process, answer in zip(processes, answers, strict=True):
            process.join(max(end - time.perf_counter(), 0))
            process.kill()
            process.join()
            yield float(answer.get_obj().value)  # A killed process may still hold the lock.


def error_rows(names: list[str], samples: int) -> Iterator[list[object]]:
    for name in names:
        net, findings, truth = solved(name)
        start = time.perf_counter()
        found = estimated(net, findings, samples)
        limit, error = time.perf_counter() - start, worst_error(found.array, truth)
        errors = list(peer_errors(to_pyagrum(net), name, limit))
        best = min(errors[1:])
        sampler = PEERS[errors.index(best, 1)] if best < math.inf else "–"
        ours = [limit, error, found.widest_margin]
        yield [name, *ours, errors[0], best, sampler, min(errors) / error]


def coverage_rows(names: list[str], samples: int, seeds: int) -> Iterator[list[object]]:
    for name in names:
        net, findings, truth = solved(name)
        inside, uncertain, rare, worst = [], [], [], []
        for seed in range(seeds):
            beliefs = estimated(net, findings, samples, seed)
            worst.append(worst_error(beliefs.array, truth))
            for node in beliefs.estimated & truth.keys():
                covered = np.abs(beliefs.array(node) - truth[node]) <= beliefs.margin(node)
                inside += covered.tolist()
                uncertain += covered[abs(truth[node] - 0.5) < 0.49].tolist()
                rare += covered[(truth[node] > 0) & (truth[node] < 1e-3)].tolist()
        shares = [f"{np.mean(part):.1%}" if part else "–" for part in (inside, uncertain, rare)]
        yield [name, *shares, max(worst)]


def wide_figures(net: Network, findings: dict[str, str]) -> list[float]:
    forget_plans()
    start = time.process_time()
    answers = [(found, time.process_time() - start) for found in Engine(net).refine(findings)]
    (first, first_time), (last, last_time) = answers[0], answers[-1]
    estimates = len(last.estimated)
    return [first_time, first.widest_margin, last_time, last.widest_margin, estimates]


def wide_rows(names: list[str], seeds: int) -> Iterator[list[object]]:
    """The worst of each figure, over networks and findings from several seeds."""
    for name in names:
        figures = [wide_figures(*WIDE[name](seed)) for seed in range(seeds)]
        yield [name, *map(max, zip(*figures, strict=True))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", default=["errors", "coverage", "wide"])
    parser.add_argument("--quick", action="store_true", help="a tenth of the work, fewer networks")
    parser.add_argument("--only", default="", help="only networks whose name has this")
    args = parser.parse_args()
    names = [n for n in (*KNOWN, *(QUICK_NAMED if args.quick else NAMED)) if args.only in n]
    if "errors" in args.tables:
        ours = ["Seconds", "Worst error", "Widest margin"]
        header = ["Network", *ours, "Loopy", "Best sampler", "Which", "× better"]
        larger = [name for name in LARGER if args.only in name and not args.quick]
        samples = QUICK_SAMPLES if args.quick else DEFAULT_SAMPLES
        print_table(header, error_rows(names + larger, samples))
    if "coverage" in args.tables:
        header = ["Network", "All states", "From 1% to 99%", "Below 0.1%", "Worst error"]
        print_table(header, coverage_rows(names, 3000, 6 if args.quick else 30))
    if "wide" in args.tables:
        header = ["Network", "First, s", "Its margin", "Last, s", "Its margin", "Estimated nodes"]
        wide = [name for name in WIDE if args.only in name]
        print_table(header, wide_rows(wide, 1 if args.quick else 3))


if __name__ == "__main__":
    main()
