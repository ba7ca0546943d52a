"""Arguments that several commands share."""

from __future__ import annotations

import argparse
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from bnedit.model import (
    Belief,
    Do,
    EvidenceError,
    Finding,
    Findings,
    Likelihood,
    Network,
    Node,
    Progress,
    RuledOut,
)
from bnedit.model.observed import observed_state
from bnedit.model.progress import explaining_waits
from bnedit.model.time.evidence import checked_series, place_of
from bnedit.model.time.series import Series
from bnedit.model.time.structure import horizon, time_of


def add_network_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a network in any format that bnedit reads")


def load_network(path: str) -> Network:
    """Read a network, listing on standard error what was repaired or not carried over."""
    from bnedit.formats import read

    opened = read(path)
    for notice in opened.notices:
        print(f"note: {notice}", file=sys.stderr)
    return opened.network


def add_steps_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--steps", metavar="N", type=int, help="over time, run for so many steps")


def load_with_evidence(args: argparse.Namespace) -> tuple[Network, Findings]:
    """The network, run for `--steps` if the command has that, and the findings asked for."""
    net = load_network(args.file)
    findings = read_evidence(args, net)
    if (steps := getattr(args, "steps", None)) is not None:
        time = time_of(net).replace(steps=horizon(net, findings, steps))
        net = net.replace(time=time, findings={})
    return net, findings


def add_evidence_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("evidence (each may be repeated)")
    for flags, form, meaning in [
        (
            ("-e", "--evidence"),
            "NODE=STATE",
            "observe a state, number or range (2..5, >3); NODE!=STATE rules a state out; "
            "over time, NODE@2=STATE, NODE@2+=STATE from then on, or a series NODE=STATE,,STATE",
        ),
        (("--likelihood",), "NODE=P,P", "an unreliable report: its chance in each state"),
        (("--belief",), "NODE=P,P", "fix the node's distribution (Jeffrey's rule)"),
        (("--do",), "NODE=STATE", "force a state or value, cutting the node from its causes"),
    ]:
        group.add_argument(*flags, metavar=form, help=meaning, action="append", default=[])
    group.add_argument(
        "--findings",
        metavar="SHEET",
        action="append",
        default=[],
        help="over time, a spreadsheet with a column for each node and a row for each step",
    )
    group.add_argument("--saved", action="store_true", help="start from the file's own findings")
    group.add_argument("--scenario", metavar="NAME", help="start from a scenario in the file")


def read_evidence(args: argparse.Namespace, net: Network) -> Findings:
    """The findings that the arguments of `add_evidence_arguments` ask for."""
    given: dict[str, Finding] = {}
    loaded: dict[str, Finding] = {}
    for path in args.findings:
        from bnedit.learning.observations import read_observations

        time_of(net)
        read = read_observations(path, net)
        loaded |= read.findings
        for notice in read.notices:
            print(f"note: {notice}", file=sys.stderr)
    for kind in ("evidence", "likelihood", "belief", "do"):
        for text in getattr(args, kind):
            if (sign := re.search("[<>≤≥]", text)) and kind == "evidence":
                name = text[: sign.start()].strip()
                text = f"{name}={text[sign.start() :]}" if _names_node(net, name) else text
            key, negated, value = split_assignment(text, net, may_negate=kind == "evidence")
            node = place_of(net, key)[0] if net.time else net[key]
            if key == node.name and net.varies(key):
                finding: Finding = _series(kind, node, value, negated)
            else:
                finding = RuledOut(value) if negated else _finding(kind, node, value)
            earlier = given.get(key, finding)
            if isinstance(earlier, RuledOut) and isinstance(finding, RuledOut):
                finding = RuledOut(earlier.states + finding.states)
            elif node.is_quantity and {str(earlier)[:1], str(finding)[:1]} == {"<", ">"}:
                finding = f"{earlier} and {finding}"
            elif earlier != finding:
                raise EvidenceError(f"{key} is given two findings; it can have one.")
            given[key] = finding
    return net.checked_findings({**_stored_findings(args, net), **loaded, **given})


def _series(kind: str, node: Node, text: str, negated: bool) -> Series:
    """A finding for each step, between commas."""
    if negated or kind not in ("evidence", "do") or "," not in text or text in node.states:
        raise EvidenceError(
            f"{node.label} changes over time, so say when: {node.name}@3 for one step, or "
            f"{node.name}@3+ from that step on. States or values between commas go step by step."
        )
    cells = [cell.strip() for cell in text.split(",")]
    is_gap = {cell: cell not in node.states and cell in ("", "?", "*") for cell in cells}
    return checked_series(node, [None if is_gap[c] else _finding(kind, node, c) for c in cells])


def _names_node(net: Network, key: str) -> bool:
    return key in net or (net.time is not None and net.drawn_name(key.removesuffix("+")) in net)


def _stored_findings(args: argparse.Namespace, net: Network) -> Findings:
    if args.scenario is not None:
        from bnedit.analysis.review.scenarios import scenario_findings

        return scenario_findings(net, args.scenario)
    if net.findings and not args.saved:
        print("note: the findings saved in the file are used only with --saved", file=sys.stderr)
        return {}
    return net.findings


def split_assignment(text: str, net: Network, may_negate: bool = False) -> tuple[str, bool, str]:
    """`NODE=VALUE` as the name, whether it was written with `!=`, and the value.

    Either side may itself hold `=`, so the split is the first that leaves a node's name.
    """
    splits = [(text[:at], text[at + 1 :]) for at, letter in enumerate(text) if letter == "="]
    if not splits:
        raise EvidenceError(f"Expected NODE=VALUE, not {text!r}.")
    for left, right in splits:
        for name, value in ((left, right), (left.strip(), right.strip())):
            if _names_node(net, name):
                return name, False, value
            if may_negate and name.endswith("!") and _names_node(net, name[:-1].rstrip()):
                return name[:-1].rstrip(), True, value
    return splits[0][0].rstrip("! "), False, splits[0][1]


def _finding(kind: str, node: Node, value: str) -> Finding:
    if kind in ("evidence", "do"):
        state = value if node.is_quantity else observed_state(node, value)
        return Do(state) if kind == "do" else state
    try:
        numbers = [float(number) for number in value.split(",")]
    except ValueError:
        raise EvidenceError(
            f"--{kind} {node.name} needs a number for each of {', '.join(node.states)}, "
            f"separated by commas; not {value!r}."
        ) from None
    return Belief(numbers) if kind == "belief" else Likelihood(numbers)


@contextmanager
def progress_bar(label: str) -> Iterator[Progress]:
    """A progress callback that draws a bar on a terminal once the work has taken a second."""
    if not sys.stderr.isatty():
        yield lambda fraction: None
        return
    from tqdm import tqdm

    with tqdm(
        total=1.0, desc=label, delay=1, leave=False, bar_format="{l_bar}{bar}| {remaining}"
    ) as bar:

        def advance(fraction: float) -> None:
            bar.update(fraction - bar.n)

        def explain(reason: str) -> None:
            bar.delay = 0
            bar.unpause()  # The wait says nothing of the time that remains.
            bar.set_description_str(reason.rstrip(".") or label)

        with explaining_waits(explain):
            yield advance
