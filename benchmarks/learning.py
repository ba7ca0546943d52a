"""Learning, scoring and sampling beside pyAgrum, each timed from file to result.

    python -m benchmarks.learning [score] [em] [climb] [count] [sample] [bootstrap] [coverage]
        [--scale 0.1]

Both sides may use every core. Likelihoods and scores of both results are computed by the same code.
The last column says where pyAgrum was cut short, to keep the whole run short.
"""

from __future__ import annotations

import argparse
import math
import multiprocessing
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import pyagrum

import bnedit
from benchmarks.harness import (
    PEER_NETWORKS,
    best_time,
    forget_plans,
    generated,
    print_table,
    shared_path,
    to_pyagrum,
)
from bnedit import Cases, Engine, Network, Node
from bnedit.learning import DataWarning, fit_structure, sample_cases, score_file, write_cases
from bnedit.learning.counting import tally
from bnedit.learning.writing import OutputColumn, write_parts

Row = list[object]

PEER_SECONDS_SCORING = 0.5
_EM_CASES_AND_SECONDS = {
    "alarm": (2000, 45),
    "hepar2": (100, 10),
    "andes": (20, 10),
    "generated": (300, 10),
}
"""pyAgrum is asked to stop after so many seconds. Fewer cases let it take some steps in them."""
_SECONDS_TO_END_A_STEP = 15
_EM_SMOOTHING = 1e-4


def networks(job: str, only: list[str]) -> Iterator[tuple[str, Network]]:
    usual = (*PEER_NETWORKS, "link", "munin1") if job == "score" else ("alarm", "hepar2", "andes")
    for name in only or (*usual, "generated"):
        is_made = name == "generated"
        net = generated(50, seed=2718, reach=8) if is_made else bnedit.load(shared_path(name))
        yield name, net.replace(title=name)


def cases_file(folder: Path, net: Network, count: int, missing: float = 0) -> tuple[str, Cases]:
    """With ? for missing values, which both programs read."""
    cases, path = sample_cases(net, count, seed=1, missing=missing), folder / "cases.csv"
    columns = [OutputColumn(n, codes, [*net[n].states, "?"]) for n, codes in cases.codes.items()]
    write_parts([columns], path)
    return str(path), cases


def score(folder: Path, net: Network, scale: float) -> Row:
    """pyAgrum scores a case at a time, so it is timed on the first cases and scaled up.

    By default bnedit's file also holds each case's probability, which takes the whole network.
    Both sides are timed with that and without. As with imports, loading compiled code is not.
    """
    count, target = round(20_000 * scale), net.order[len(net) // 2]
    path, _ = cases_file(folder, net, count, missing=0.5)
    out = folder / "scores.csv"

    columns = []

    def own_time(targets_only: bool) -> float:
        def own() -> None:
            forget_plans()
            score_file(Engine(net), path, [target], out, targets_only=targets_only)

        own()
        spent = best_time(own, repeats=3)
        columns.append(pl.read_csv(out, columns=[f"P({target}={net[target].states[0]})"]))
        return spent

    ours, ours_alone = own_time(False), own_time(True)
    rows = pl.read_csv(path, infer_schema=False, n_rows=min(2000, 200_000 // len(net))).drop(target)
    cases = [{n: s for n, s in row.items() if s != "?"} for row in rows.to_dicts()]
    peer, errors = to_pyagrum(net), []

    def peer_time(with_probability: bool) -> float:
        inference, found = pyagrum.LazyPropagation(peer), []
        inference.addTarget(target)
        start = time.perf_counter()
        for case in cases:
            inference.setEvidence(case)
            if with_probability:
                inference.evidenceProbability()
            found.append(inference.posterior(target).tolist()[0])
            if (spent := time.perf_counter() - start) > PEER_SECONDS_SCORING:
                break
        errors.extend(np.abs(own.to_numpy()[: len(found), 0] - found).max() for own in columns)
        return spent * count / len(found)

    theirs, alone = peer_time(True), peer_time(False)
    return [count, ours, theirs, alone / ours, alone / ours_alone, f"{max(errors):.0e}"]


def em(folder: Path, net: Network, scale: float) -> Row:
    """From blank tables. bnedit is timed to the log-likelihood at which pyAgrum stops.

    pyAgrum looks at its time limit only between steps, so it runs in a process that can be ended.
    If it has nothing to show by then, bnedit is timed to the end and the ratio is a lower bound.
    """
    count, patience = _EM_CASES_AND_SECONDS.get(net.title, (100, 10))
    count = round(count * scale)
    path, cases = cases_file(folder, net, count, missing=0.2)
    blank = Network(Node(node.name, node.states, node.parents) for node in net.nodes.values())
    results: dict[str, Network] = {}

    def likelihood(fit: Network) -> float:
        return float(Engine(fit).score(cases, []).log_evidence.sum())

    def own(**options: Any) -> None:
        results["ours"] = bnedit.learn_parameters(blank, path, smoothing=0, **options)

    in_full = best_time(own, repeats=2)
    finished = f"{likelihood(results['ours']):,.1f} in {in_full:.2f} s"
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        pool.apply(peer_is_ready)
        try:
            limit = patience * scale + _SECONDS_TO_END_A_STEP
            theirs, fit = pool.apply_async(peer_em, (blank, path, patience * scale)).get(limit)
        except multiprocessing.TimeoutError:
            cut = "ended with no result: its time and the ratio are lower bounds"
            return [count, in_full, float(limit), "", "", finished, cut]
    goal = likelihood(fit)
    # EM takes its steps in threes, after a first one.
    for steps in (1, 4, 7, 10, 16, 31, 1000):
        ours = best_time(partial(own, max_steps=steps), repeats=2, budget=1)
        if (reached := likelihood(results["ours"])) >= goal:
            break
    cut = "stopped by its time limit" if theirs >= patience * scale else "no"
    if reached < goal:
        cut += "; bnedit did not reach its log-likelihood"
    return [count, ours, theirs, f"{reached:,.1f}", f"{goal:,.1f}", finished, cut]


def peer_is_ready() -> None:
    """Calling it makes the other process do its imports, which are not to be timed."""


def peer_em(blank: Network, path: str, patience: float) -> tuple[float, Network]:
    template, start = to_pyagrum(blank), time.perf_counter()
    learner = pyagrum.BNLearner(path, template, ["?"])
    learner.useEM(1e-4)
    learner.useSmoothingPrior(_EM_SMOOTHING)
    learner.EMsetMaxTime(patience)
    fit = learner.learnParameters(template.dag())
    return time.perf_counter() - start, from_pyagrum(fit, blank)


def from_pyagrum(peer: Any, net: Network) -> Network:
    """The peer's tables, for a network of the same arrows."""
    nodes = []
    for name, node in net.nodes.items():
        table = peer.cpt(name).reorganize([name, *reversed(node.parents)]).toarray()
        nodes.append(Node(name, node.states, node.parents, table.copy()))
    return Network(nodes)


def climb(folder: Path, net: Network, scale: float) -> Row:
    count = round(20_000 * scale)
    path, cases = cases_file(folder, net, count)
    bare = Network(Node(node.name, node.states) for node in net.nodes.values())
    parents: dict[str, dict[str, list[str]]] = {}

    def own() -> None:
        found = fit_structure(bare, bnedit.read_cases(path, bare)).network
        parents["ours"] = {name: list(found[name].parents) for name in found}

    def peer() -> None:
        parents["theirs"] = peer_climb(path, bare)

    times = [best_time(own), best_time(peer, repeats=3, budget=2)]
    return [count, *times, *(f"{bic(cases, found):,.0f}" for found in parents.values())]


def peer_climb(path: str, bare: Network) -> dict[str, list[str]]:
    learner = pyagrum.BNLearner(path, to_pyagrum(bare))
    learner.useGreedyHillClimbing()
    learner.useScoreBIC()
    learner.useNoPrior()
    dag, name_of = learner.learnDAG(), learner.nameFromId
    return {name_of(n): [*map(name_of, dag.parents(n))] for n in dag.nodes()}


def bootstrap(folder: Path, net: Network, scale: float) -> Row:
    """pyAgrum has no bootstrap, so it climbs on resampled frames: a few, scaled up."""
    count, resamples, peer_resamples = round(2000 * scale), 20, 2
    path, _ = cases_file(folder, net, count)
    bare, found = Network(Node(node.name, node.states) for node in net.nodes.values()), []

    def own() -> None:
        found.append(fit_structure(bare, bnedit.read_cases(path, bare), resamples=resamples))

    def peer() -> None:
        frame = pl.read_csv(path, infer_schema=False)
        for seed in range(peer_resamples):
            frame.sample(count, with_replacement=True, seed=seed).write_csv(folder / "resample.csv")
            peer_climb(str(folder / "resample.csv"), bare)

    times = best_time(own, repeats=1), best_time(peer, repeats=1) * resamples / peer_resamples
    true, links = {*map(frozenset, net.arrows)}, found[0].network.provenance.confidence.links
    shares = []
    for least, most in ((0.9, 1.1), (0.5, 0.9), (0, 0.5)):
        right = [{a, b} in true for a, b, *ways in links if least <= sum(ways) / resamples < most]
        shares.append(f"{sum(right)} of {len(right)}")
    return [count, *times, *shares]


def coverage(scale: float) -> Iterator[Row]:
    """How often 95% intervals hold the truth, over repeated samples on alarm's arrows.

    The true tables are alarm's own, which have many cells near 0, or are drawn from the flat prior
    that learning assumes. The posteriors are given five findings of a fresh case.
    """
    alarm, rng = bnedit.load(shared_path("alarm")), np.random.default_rng(0)
    blank = Network(Node(node.name, node.states, node.parents) for node in alarm.nodes.values())

    def drawn(node: Node) -> Node:
        rows = rng.dirichlet(np.ones(len(node.states)), node.table.shape[:-1])
        return Node(node.name, node.states, node.parents, rows)

    for tables, (count, missing) in product(
        ("drawn", "alarm's"), ((200, 0), (5000, 0), (1000, 0.2))
    ):
        cells, bars = [], []
        for seed in range(max(2, round(20 * scale))):
            truth = Network(map(drawn, alarm.nodes.values())) if tables == "drawn" else alarm
            net = bnedit.learn_parameters(
                blank, sample_cases(truth, count, seed=seed, missing=missing)
            )
            case = sample_cases(truth, 1, seed=1000 + seed).codes
            evidence = {n: net[n].states[case[n][0]] for n in rng.permutation([*net])[:5].tolist()}
            found, true = bnedit.credible_intervals(net, evidence), Engine(truth).infer(evidence)
            for name in net:
                cells += _within(truth[name].chance.rows, bnedit.row_intervals(net[name]))
                bars += _within(true.array(name), found.ends[name]) if name not in evidence else []
        yield [
            tables,
            f"{count:,}",
            f"{missing:.0%}",
            f"{np.mean(cells):.1%}",
            f"{np.mean(bars):.1%}",
        ]


def _within(truth: np.ndarray, ends: np.ndarray) -> list[bool]:
    return ((ends[..., 0] <= truth) & (truth <= ends[..., 1])).ravel().tolist()


def bic(cases: Cases, parents: dict[str, list[str]]) -> float:
    total = 0.0
    for name, own in parents.items():
        family = [*own, name]
        shape = [len(cases.states[member]) for member in family]
        counts = tally([cases.codes[member] for member in family], shape, None)
        shares = counts / np.maximum(counts.sum(axis=-1, keepdims=True), 1)
        total += float(counts[counts > 0] @ np.log(shares[counts > 0]))
        total -= math.log(len(cases)) / 2 * math.prod(shape[:-1]) * (shape[-1] - 1)
    return total


def count(folder: Path, net: Network, scale: float) -> Row:
    size = round(200_000 * scale)
    path, _ = cases_file(folder, net, size)
    template, results = to_pyagrum(net), {}

    def peer() -> None:
        learner = pyagrum.BNLearner(path, template)
        learner.useSmoothingPrior(1)
        results["theirs"] = learner.learnParameters(template.dag())

    def own() -> None:
        results["ours"] = bnedit.learn_parameters(net, path, smoothing=1)

    times = [best_time(own, repeats=3), best_time(peer, repeats=3)]
    theirs = from_pyagrum(results["theirs"], net)
    error = max(np.abs(results["ours"][name].table - theirs[name].table).max() for name in net)
    return [size, *times, f"{error:.0e}"]


def sample(folder: Path, net: Network, scale: float) -> Row:
    size, path, peer_net = round(200_000 * scale), folder / "sample.csv", to_pyagrum(net)

    def peer() -> None:
        generator = pyagrum.BNDatabaseGenerator(peer_net)
        generator.drawSamples(size)
        generator.toCSV(str(path))

    ours = best_time(lambda: write_cases(sample_cases(net, size), path), repeats=3)
    return [size, ours, best_time(peer, repeats=3)]


_CUT = "pyAgrum cut short"
JOBS: dict[str, tuple[Callable[[Path, Network, float], Row], str, list[str]]] = {
    "score": (
        score,
        "Score one target, half missing",
        ["Times faster than the target alone", "With targets_only", "Largest difference"],
    ),
    "em": (em, "EM, 20% missing", ["Log-likelihood", "pyAgrum's", "bnedit to the end", _CUT]),
    "climb": (climb, "Hill climbing", ["BIC", "pyAgrum's"]),
    "bootstrap": (bootstrap, "20 resamples", ["True links, 90% and up", "50 to 90%", "Below"]),
    "count": (count, "Counting", ["Largest difference"]),
    "sample": (sample, "Sampling to a file", []),
}


def rows(job: str, scale: float, only: list[str]) -> Iterator[Row]:
    for name, net in networks(job, only):
        with tempfile.TemporaryDirectory() as folder:
            size, ours, theirs, *checks = JOBS[job][0](Path(folder), net, scale)
        yield [name, f"{size:,}", ours, theirs, theirs / ours, *checks]  # type: ignore[operator]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", help=f"any of {', '.join(JOBS)}, coverage")
    parser.add_argument("--scale", type=float, default=1, help="times the usual number of cases")
    parser.add_argument("--network", action="append", default=[], help="these networks instead")
    args = parser.parse_args()
    warnings.simplefilter("ignore", DataWarning)
    for job in args.jobs or [*JOBS, "coverage"]:
        if job == "coverage":
            header = ["True tables", "Cases", "Missing", "Cells covered", "Posteriors covered"]
            print_table(header, coverage(args.scale))
            continue
        _, title, checks = JOBS[job]
        header = [title, "Cases", "bnedit (s)", "pyAgrum (s)", "Times faster", *checks]
        print_table(header, rows(job, args.scale, args.network))


if __name__ == "__main__":
    main()
