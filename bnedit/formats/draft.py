"""What a reader has found so far, and the network that it becomes."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

import numpy as np

from bnedit.formats import limits
from bnedit.formats.decisions import in_own_terms
from bnedit.formats.extras import FINGERPRINT, fingerprint
from bnedit.formats.identifiers import PLACEHOLDER_TITLES, unique_names
from bnedit.formats.node_draft import NodeDraft, SubDrawing
from bnedit.formats.report import Misread, Remarks, excerpt
from bnedit.formats.rows import repaired_tables, sums_to_one
from bnedit.model import (
    BneditError,
    Continuous,
    ContinuousUtility,
    CycleError,
    Decision,
    Definition,
    Discrete,
    Equations,
    Finding,
    Floats,
    Formula,
    ModelError,
    Network,
    Node,
    NoisyMax,
    Table,
    Time,
    TooLarge,
    Utility,
    UtilitySum,
)
from bnedit.model.decisions.terms import utility_table
from bnedit.model.definitions import check_table_size
from bnedit.model.errors import did_you_mean
from bnedit.model.numeric import interval_names, value_names
from bnedit.model.time.steps import at_step, lag_of, split_step
from bnedit.model.time.structure import used_clones


@dataclass
class Draft:
    """Readers add nodes, then give each its parents with `link` and its numbers with `fill`.

    With an `origin`, the places that the file gives are held among that format's extras.
    `remembers` is the rule of the file's program about what decisions know.
    """

    report: Remarks
    origin: str = ""
    nodes: dict[str, NodeDraft] = field(default_factory=dict)
    title: str = ""
    description: str = ""
    findings: dict[str, Finding | float] = field(default_factory=dict)
    scenarios: dict[str, dict[str, Finding | float]] = field(default_factory=dict)
    sheets: dict[str, SubDrawing] = field(default_factory=lambda: {"": SubDrawing()})
    extras: dict[str, str] = field(default_factory=dict)
    remembers: bool = True
    time: Time | None = None
    _cells: int = 0

    def name_network(self, title: str) -> None:
        self.title = "" if title in PLACEHOLDER_TITLES else title

    def add(self, name: str, states: Sequence[str], place: object) -> NodeDraft:
        if name in self.nodes:
            raise Misread(f"Two nodes are called {excerpt(name)}.", place)
        if len(self.nodes) == limits.MAX_NODES:
            raise Misread(f"The file has more than the limit of {limits.MAX_NODES:,} nodes.", place)
        if not 0 < len(states) <= limits.MAX_STATES:
            check_state_count(name, len(states), place)
        node = self.nodes[name] = NodeDraft(name, states, place)
        return node

    def add_utility(self, name: str, place: object) -> NodeDraft:
        node = self.add(name, Utility.fixed_states, place)
        node.role = "utility"
        return node

    def add_quantity(self, name: str, place: object) -> NodeDraft:
        node = self.add(name, Continuous.fixed_states, place)
        node.role = "quantity"
        return node

    def add_labelled(
        self,
        name: str,
        labels: Sequence[str],
        place: object,
        values: Sequence[float] | None = None,
        bounds: Sequence[float] | None = None,
    ) -> NodeDraft:
        """Add a node whose states may be numeric, and their labels blank, repeated or absent."""
        count = len(labels) or len(values or ()) or max(0, len(bounds or ()) - 1)
        names: Sequence[str] = numbered_states(name, count, place, "state")
        scale = {}
        if values and len(values) == count and all(map(math.isfinite, values)):
            scale, names = {"values": values}, value_names(values)
        elif bounds and len(bounds) == count + 1 and all(map(operator.le, bounds, bounds[1:])):
            scale, names = {"bounds": bounds}, interval_names(bounds)
        elif values or bounds:
            self.report.skip("Levels that are not one a state, or bounds that do not rise,", name)
        if labels:
            names = [own if own.strip() else made for own, made in zip(labels, names, strict=True)]
        if len(set(names)) < count:
            self.report.note("States with the same name are numbered", name)
            names = list(unique_names(names, " ({})"))
        node = self.add(name, names, place)
        node.details.update(scale)
        return node

    def set_time(self, constant: Iterable[str], steps: int | None = None) -> None:
        """Without `steps`, there are as many as bnedit noted in the file, or the usual number."""
        timing = next((node.timing for node in self.nodes.values() if node.timing), "")
        noted, _, unit = timing.partition(" ")
        if steps is None:
            steps = int(noted) if noted.isdecimal() and len(noted) < 9 else Time().steps
        self.time = Time(steps, unit, frozenset(constant))

    def add_like(self, drawn: NodeDraft, name: str, place: object) -> NodeDraft:
        """Add a node that stands for `drawn` at another step. A past decision is a chance node."""
        node = self.add(name, drawn.states, place)
        node.identifiers, node.unit = drawn.identifiers, drawn.unit
        is_past = split_step(name)[1] is None or lag_of(name) > 0
        node.role = "chance" if drawn.role == "decision" and is_past else drawn.role
        node.details = {key: drawn.details.get(key) for key in ("values", "bounds")}
        node.details["extras"] = dict(drawn.details.get("extras", {}))
        return node

    def twin(self, name: str, step: int, place: object) -> NodeDraft:
        """The hidden node for `name` at a step, added if it is new."""
        hidden = at_step(name, step)
        return self.nodes.get(hidden) or self.add_like(self.node(name, place), hidden, place)

    def node(self, name: str, place: object) -> NodeDraft:
        try:
            return self.nodes[name]
        except KeyError:
            hint = did_you_mean(name[:100], self.nodes)
            raise Misread(f"There is no node {excerpt(name)}.{hint}", place) from None

    def link(self, node: NodeDraft, parents: Sequence[str], place: object) -> list[NodeDraft]:
        """Give `node` its parents, which are returned."""
        if node.table_place is not None:
            raise Misread(f"{node.name} is given two tables.", place)
        node.parents, node.table_place = parents, place
        return [self.nodes.get(parent) or self.node(parent, place) for parent in parents]

    def shape(self, node: NodeDraft) -> tuple[int, ...]:
        """The shape of a linked node's table, which is charged against the limits on size."""
        shape = (*[len(self.nodes[parent].states) for parent in node.parents], len(node.states))
        try:
            check_table_size(shape, node.name)
        except TooLarge as error:
            raise Misread(str(error), node.table_place) from None
        self._cells += math.prod(shape)
        if self._cells > limits.MAX_IMPLIED_CELLS:
            raise Misread(
                f"The tables hold more than the limit of {limits.MAX_IMPLIED_CELLS:,} numbers.",
                node.table_place,
            )
        return shape

    def fill(self, node: NodeDraft, numbers: Floats, order: str = "child fastest") -> None:
        """Give a linked node its table. `order` is as for `arranged`."""
        if node.role != "decision":
            node.table = arranged(node, numbers, self.shape(node), order)
        elif numbers.size and (numbers != numbers[0]).any():
            self.skip_policy(node)

    def fill_formulas(self, node: NodeDraft, texts: Sequence[str]) -> None:
        """Define a quantity, or a node below one, by a formula or by one for each row."""
        kind = ContinuousUtility if node.role == "utility" else Discrete
        node.definition = (Continuous if node.role == "quantity" else kind)(texts, node.unit)
        node.table = None

    def has_quantity_above(self, node: NodeDraft) -> bool:
        return any(self.nodes[parent].role == "quantity" for parent in node.parents)

    def skip_policy(self, node: NodeDraft) -> None:
        """A stored policy may be stale, and solving gives the best one."""
        self.report.note("Stored policies are left out, and worked out afresh", node.name)

    def fill_sum(self, node: NodeDraft, weights: Floats) -> None:
        """Make a linked utility the weighted sum of its parents."""
        self._check_combines_utilities(node)
        if len(weights) != len(node.parents):
            cause = f"{node.name} has {len(weights):,} weights for {len(node.parents):,} utilities."
            raise Misread(cause, node.table_place)
        with _about(node):
            node.definition = UtilitySum(weights, node.unit)

    def fill_combination(self, node: NodeDraft, formula: str) -> None:
        """Make a linked utility a formula of its parents."""
        self._check_combines_utilities(node)
        node.table, node.formula = np.zeros(self.shape(node)), formula

    def _check_combines_utilities(self, node: NodeDraft) -> None:
        for parent in node.parents:
            if self.nodes[parent].role != "utility":
                raise Misread(
                    f"{node.name} combines utilities in a way that depends on {parent}, "
                    "which bnedit does not read.",
                    node.table_place,
                )

    def child_slowest(self, node: NodeDraft, numbers: Floats, shape: tuple[int, ...]) -> Floats:
        """The table for a format that has the child slowest, which people often get wrong."""
        table = arranged(node, numbers, shape, "child slowest")
        if sums_to_one(table) or not sums_to_one(numbers.reshape(shape)):
            return table
        self.report.note("Tables that sum to 1 only with the child fastest are read so", node.name)
        return numbers.reshape(shape)

    def fill_noisy(
        self, node: NodeDraft, causes: list[Floats], leak: Floats, ranking: Sequence[int]
    ) -> None:
        """Give a linked node a noisy-MAX, whose rows are checked and rescaled as a table's are."""
        node.table = np.vstack([*causes, leak])
        rows = repaired_tables([node], self.report)[node.name].table
        *causes, leaks = np.split(rows, np.cumsum([len(cause) for cause in causes], dtype=int))
        node.table, node.definition = None, NoisyMax(causes, leaks[0], ranking)

    def fill_outcomes(self, node: NodeDraft, outcomes: Sequence[int]) -> None:
        """The table of a deterministic node, from its state in each row, or -1 if none is given."""
        shape = self.shape(node)
        if len(outcomes) != (rows := math.prod(shape[:-1])):
            raise Misread(
                f"{node.name} lists {len(outcomes):,} outcomes for {rows:,} parent combinations.",
                node.table_place,
            )
        node.table = np.equal.outer(outcomes, np.arange(shape[-1])).reshape(shape).astype(float)

    def network(self, restated: Callable[[Network], Network] = lambda net: net) -> Network:
        """`restated` makes the reader's last changes, before the nodes are placed."""
        drafts = list(self.nodes.values())
        tabled = [node for node in drafts if node.table is not None and node.role == "chance"]
        tables = repaired_tables(tabled, self.report)
        nodes = [self._node(node, tables.get(node.name)) for node in drafts]
        if self.time:
            nodes = [n if split_step(n.name)[1] is None else n.replace(extras={}) for n in nodes]
        try:
            net = Network(
                nodes,
                title=self.title,
                description=self.description,
                extras=self.extras,
                remembers=self.remembers or not any(node.role == "decision" for node in drafts),
                time=self.time,
            )
        except CycleError as error:
            raise Misread(f"{error}.", self.nodes[error.cycle[0]].table_place) from None
        for clone in sorted(used_clones(net)) if self.time else ():
            start = "uniform" if net[clone].has_states else "0"
            remark = f"The file gives no start, so these are {start} before the first step"
            self.report.note(remark, split_step(clone)[0])
        for node in drafts:
            if node.role == "utility" and node.formula:
                _check_combination(net, node)
            elif isinstance(node.definition, Equations):
                net = _with_checked_formulas(net, node)
        if memory := {node.name: node.memory for node in drafts if node.memory}:
            net = in_own_terms(net, memory)
        net = restated(net)
        placed = [node for node in drafts if node.position or node.colour]
        if placed or len(self.sheets) > 1 or self.sheets[""].notes:
            from bnedit.formats.sheet import drawn

            net = drawn(
                net,
                {n: own for n, own in self.nodes.items() if n in net.drawn},
                self.sheets,
                self.origin,
            )
        if not self.findings and not self.scenarios:
            return net
        return net.replace(
            findings=self._usable(net, self.findings),
            scenarios={name: self._usable(net, given) for name, given in self.scenarios.items()},
        )

    def _node(self, node: NodeDraft, table: Table | None) -> Node:
        definition = table or node.definition
        if self.time and lag_of(node.name) > 0:
            # It only stands for an earlier step.
            blank = Utility(unit=node.unit) if node.role == "utility" else None
            return node.outline(Continuous("0", node.unit) if node.role == "quantity" else blank)
        if node.role == "quantity":
            if definition is None:
                self.report.note("Continuous nodes with no distribution are 0", node.name)
                definition = Continuous("0", node.unit)
        elif node.role != "chance":
            definition = Decision() if node.role == "decision" else self._utility(node)
        elif table and node.formula:
            definition = Formula(node.formula, table.table)
        elif definition is None:
            self.report.note("Nodes with no table are uniform until they are filled", node.name)
            definition = Table.blank(self.shape(node))
        if node.tied:
            for key, text in node.tied.items():
                node.keep(key, text)
            family = [node, *map(self.nodes.__getitem__, node.parents)]
            node.keep(FINGERPRINT, fingerprint(family, definition))
        return node.outline(definition)

    def _utility(self, node: NodeDraft) -> Definition:
        if node.definition is not None:
            return node.definition
        table = np.full(self.shape(node), np.nan) if node.table is None else node.table
        if np.isnan(table).any():
            self.report.note("Utilities that are not given are 0 until they are filled", node.name)
        with _about(node):
            return Utility(table[..., 0], node.unit, node.formula)

    def _usable(self, net: Network, given: dict[str, Finding | float]) -> dict[str, Finding]:
        usable: dict[str, Finding] = {}
        for name, finding in given.items():
            if self.time and name in net and net.varies(name):
                self.report.skip("Findings that name no step", name)
                continue
            try:
                usable.update(net.checked_findings({name: finding}))
            except BneditError:
                self.report.skip("Findings that fit no state", name)
        return usable


@contextmanager
def _about(node: NodeDraft) -> Iterator[None]:
    try:
        yield
    except ModelError as error:
        raise Misread(f"{node.name}: {error}.", node.table_place) from None


def _check_combination(net: Network, node: NodeDraft) -> None:
    try:
        utility_table(net, net[node.name])
    except BneditError as error:
        cause = f"The expression of {node.name} cannot be worked out. {error}"
        raise Misread(cause.partition("\n")[0], node.table_place) from None


def _with_checked_formulas(net: Network, node: NodeDraft) -> Network:
    from bnedit.model.formula.equations import bound_equations, check_formula, with_tables

    own = net[node.name]
    if isinstance(own.definition, Continuous) and own.definition.plain:
        return net
    try:
        for bound in bound_equations(net, node.name).formulas:
            check_formula(bound, own)
        return net if own.is_quantity else net.with_nodes(with_tables(own, net.nodes))
    except BneditError as error:
        cause = f"The equation of {node.name} cannot be worked out. {error}"
        raise Misread(cause.partition("\n")[0], node.table_place) from None


def check_state_count(name: str, count: int, place: object) -> None:
    if count < 1:
        raise Misread(f"{name} has no states.", place)
    if count > limits.MAX_STATES:
        raise Misread(f"{name} has {count:,} states; the limit is {limits.MAX_STATES:,}.", place)


def numbered_states(name: str, count: int, place: object, prefix: str = "") -> list[str]:
    check_state_count(name, count, place)
    return [f"{prefix}{index}" for index in range(count)]


def arranged(node: NodeDraft, numbers: Floats, shape: tuple[int, ...], order: str) -> Floats:
    """A run of numbers as a table. With parents P1, P2 and child C, slowest first, `order` is
    "child fastest" (P1, P2, C), "child slowest" (C, P1, P2) or "first parent next" (P2, P1, C).
    """
    if numbers.size != (cells := math.prod(shape)):
        raise Misread(
            f"The table of {node.name} has {numbers.size:,} numbers, but needs {cells:,}.",
            node.table_place,
        )
    if order == "child fastest" or len(shape) == 1:
        return numbers.reshape(shape)
    if order == "child slowest":
        return numbers.reshape(shape[-1], -1).T.reshape(shape)
    return np.moveaxis(numbers.reshape(*shape[-2::-1], shape[-1]).T, 0, -1)
