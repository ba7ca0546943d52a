"""A Bayesian network as one immutable value."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import reduce
from itertools import count
from operator import or_
from typing import TYPE_CHECKING, Any

from bnedit.caching import cached_property
from bnedit.displayed import Displayed
from bnedit.model.definitions import Definition, Equations
from bnedit.model.diagram import Diagram
from bnedit.model.edit_record import EditRecord
from bnedit.model.errors import InTime, ModelError, UnknownName, did_you_mean
from bnedit.model.findings import Evidence, Findings, checked_finding
from bnedit.model.frozen import FrozenDict, frozen_dict
from bnedit.model.graph import parents_first, reachable
from bnedit.model.node import Node
from bnedit.model.provenance import Provenance, with_true_confidence
from bnedit.model.rows import without_gaps
from bnedit.model.target import AnalysisTarget, MeanOf, ProbabilityOf
from bnedit.model.time.evidence import checked_over_time
from bnedit.model.time.hidden import after_changes_of_sort, with_hidden
from bnedit.model.time.steps import Time, split_step
from bnedit.model.time.structure import check_openings, drawn_arrows

if TYPE_CHECKING:
    import networkx

_EMPTY: FrozenDict[str, Any] = FrozenDict()
_NO_DIAGRAM = Diagram()
_NOT_LEARNED = Provenance()


@dataclass(frozen=True, init=False, repr=False)
class Network(Displayed):
    """Nodes by name, and beside them everything else that a file holds.

    Iterating gives the names, and `net[name]` the node. Parts that an edit leaves alone keep their
    identity: `new.nodes is old.nodes` means that no probability changed. `order` lists the names
    with parents before children. `expectations` are statements in the question language.
    `target` is what the analyses are about. It goes when its node or state does.
    `provenance` says how it was learned.
    With `remembers`, each decision knows all earlier ones and what they knew; without, it knows
    only its parents. With `time`, a parent may be `Rain@-1`, which is Rain one step earlier, and
    nodes with such names are `hidden`.
    """

    nodes: Mapping[str, Node]
    title: str
    description: str
    findings: Findings
    diagram: Diagram
    scenarios: Mapping[str, Findings]
    expectations: tuple[str, ...]
    target: AnalysisTarget | None
    extras: Mapping[str, str]
    remembers: bool
    time: Time | None
    provenance: Provenance

    def __init__(
        self,
        nodes: Iterable[Node] | Mapping[str, Node] = (),
        *,
        title: str = "",
        description: str = "",
        findings: Evidence = _EMPTY,
        diagram: Diagram = _NO_DIAGRAM,
        scenarios: Mapping[str, Evidence] = _EMPTY,
        expectations: Iterable[str] = (),
        target: AnalysisTarget | None = None,
        extras: Mapping[str, str] = _EMPTY,
        remembers: bool = True,
        provenance: Provenance = _NOT_LEARNED,
        time: Time | None = None,
    ) -> None:
        if time is not None and not isinstance(time, Time):
            raise ModelError(f"Give the steps as Time(steps, unit), not as {time!r}.")
        linked = _linked(_listed(nodes), time)
        self.__dict__.update(nodes=linked, time=time, remembers=bool(remembers))
        self.order  # noqa: B018  (finding the order is the check for cycles)
        if time is not None:
            check_openings(self)
        self._set(
            title=title,
            description=description,
            findings=findings,
            diagram=diagram,
            scenarios=scenarios,
            expectations=expectations,
            target=target,
            extras=extras,
            provenance=provenance,
        )

    def _set(self, **parts: Any) -> None:
        for key, value in parts.items():
            if value is _EMPTY or value is _NO_DIAGRAM or value is _NOT_LEARNED:
                pass
            elif key == "findings":
                value = self.checked_findings(value)
            elif key == "scenarios":
                checked = {name: self.checked_findings(given) for name, given in value.items()}
                value = _unless_same(value, checked)
            elif key == "diagram":
                value = self._own_diagram(value)
            elif key == "expectations":
                value = tuple(value)
            elif key == "target":
                node = value and self.drawn.get(value[0])
                if node and value[1] is None:
                    value = MeanOf(node.name) if node.is_numeric or node.is_quantity else None
                else:
                    value = ProbabilityOf(*value) if node and value[1] in node.states else None
                    value = MeanOf(node.name) if node and node.is_quantity else value
            elif key == "provenance":
                value = value.among(self.nodes)
            elif key == "extras":
                value = frozen_dict(value)
            elif key not in ("title", "description"):
                raise TypeError(f"A network has no part called {key!r}.")
            self.__dict__[key] = value

    def _own_diagram(self, diagram: Diagram) -> Diagram:
        drawn = diagram.positions.keys() | diagram.colours.keys() | diagram.compact
        if drawn | diagram.group_of.keys() <= self.drawn.keys():
            return diagram
        return diagram.renamed({name: name for name in self.drawn})

    def checked_findings(self, evidence: Evidence | None) -> Findings:
        """`evidence` checked against the nodes, in the form that `findings` holds."""
        evidence = without_gaps(self, evidence)
        if self.time is None:
            checked = {name: checked_finding(self[name], given) for name, given in evidence.items()}
        else:
            checked = checked_over_time(self, evidence)
        findings: Findings = _unless_same(evidence, checked)
        return findings

    def replace(self, **changes: Any) -> Network:
        """A checked copy with some constructor arguments changed."""
        notices: list[str] = []
        if self.time is not None and "nodes" in changes and "time" not in changes:
            nodes, notices = after_changes_of_sort(self.nodes, _listed(changes["nodes"]))
            constant = self.time.constant.intersection(node.name for node in nodes)
            changes |= {"nodes": nodes, "time": self.time.replace(constant=constant)}
        # Another rule of memory or time gives other answers, so the nodes lose their identity.
        if "nodes" in changes or "remembers" in changes or "time" in changes:
            parts = {name: getattr(self, name) for name in self.__dataclass_fields__}
            changed = Network(**(parts | changes))
        else:
            changed = object.__new__(Network)
            changed.__dict__.update(self.__dict__)
            changed._set(**changes)
        changed.__dict__["record"] = self.record
        changed = changed.recording(*notices) if notices else changed
        return changed if "provenance" in changes else with_true_confidence(self, changed)

    @property
    def record(self) -> EditRecord:
        """What the edits that led here recorded. It is not compared, pickled or saved."""
        record: EditRecord = self.__dict__.setdefault("record", EditRecord())
        return record

    def recording(
        self,
        *notices: str,
        renamed: Mapping[str, str] = _EMPTY,
        renamed_states: Mapping[str, Mapping[str, str]] = _EMPTY,
    ) -> Network:
        """An equal network, for an edit to return so that `Changes` can tell what it did.

        `notices` are sentences that its user must be told. Names map from old to new.
        """
        states = {name: dict(names) for name, names in renamed_states.items() if names}
        if not (notices or renamed or states):
            return self
        changed, last = self.replace(), self.record
        changed.__dict__["record"] = EditRecord(
            last, last.depth + 1, dict(renamed), states, notices
        )
        return changed

    def __getstate__(self) -> dict[str, Any]:
        # The dotted keys of `cached_by_nodes` may hold the nodes of an earlier network.
        return {key: part for key, part in vars(self).items() if key != "record" and "." not in key}

    def with_nodes(self, *nodes: Node, **changes: Any) -> Network:
        """A copy in which these nodes replace their namesakes, or are added at the end."""
        merged = {**self.nodes, **{node.name: node for node in nodes}}
        if self.time or not all(_same_outline(node, self.nodes.get(node.name)) for node in nodes):
            return self.replace(nodes=merged, **changes)
        for node in nodes:
            merged[node.name] = node.under([merged[parent].states for parent in node.parents])
        changed = self.replace(**changes)
        changed.__dict__["nodes"] = FrozenDict(merged)
        return changed if "provenance" in changes else with_true_confidence(self, changed)

    def __getitem__(self, name: str) -> Node:
        try:
            return self.nodes[name]
        except KeyError:
            hint = did_you_mean(name, self.nodes)
            raise UnknownName(f"There is no node {name!r}.{hint}") from None

    def __iter__(self) -> Iterator[str]:
        return iter(self.nodes)

    def __len__(self) -> int:
        return len(self.nodes)

    def __contains__(self, name: object) -> bool:
        return name in self.nodes

    def __repr__(self) -> str:
        title = f" {self.title!r}" if self.title else ""
        if self.time is not None:
            return f"<Network{title}: {len(self.drawn)} nodes over {self.time.steps:,} steps>"
        return f"<Network{title}: {len(self)} nodes, {len(self.arrows)} arrows>"

    def to_networkx(self) -> networkx.DiGraph[str]:
        """The graph. A node has its `states`, `title`, `node` and, if it is placed, `pos`.

        As in a plot, the second coordinate of `pos` rises upwards. An edge says if it is
        `undirected`, and lists its `lags`: over time, edges may form cycles.
        """
        import networkx

        graph: networkx.DiGraph[str] = networkx.DiGraph(name=self.title)
        for name, node in self.drawn.items():
            graph.add_node(name, states=node.states, title=node.title, node=node)
        for name, (x, y) in self.diagram.positions.items():
            graph.nodes[name]["pos"] = (x, -y)
        for parent, child, lag in drawn_arrows(self):
            graph.add_edge(parent, child, undirected=parent in self.nodes[child].undirected)
            graph[parent][child].setdefault("lags", []).append(lag)
        return graph

    @cached_property
    def hidden(self) -> Mapping[str, tuple[str, int]]:
        """For each node that stands for a drawn one at another step, that node and that step."""
        pairs = ((name, *split_step(name)) for name in self.nodes) if self.time else ()
        return {name: (drawn, step) for name, drawn, step in pairs if step is not None}

    @property
    def drawn(self) -> Mapping[str, Node]:
        """The nodes that people see: all but the `hidden`."""
        return self.nodes if self.time is None else self._drawn

    @cached_property
    def _drawn(self) -> Mapping[str, Node]:
        return {name: node for name, node in self.nodes.items() if name not in self.hidden}

    @cached_property
    def _hidden_of(self) -> Mapping[str, list[str]]:
        found: dict[str, list[str]] = {}
        for name, (drawn, _) in self.hidden.items():
            found.setdefault(drawn, []).append(name)
        return found

    def twins(self, name: str) -> list[str]:
        """A node, and then its hidden ones."""
        return [name, *self._hidden_of.get(name, ())]

    def drawn_name(self, name: str) -> str:
        """Rain, for Rain at any step."""
        return split_step(name)[0] if self.time is not None else name

    def varies(self, name: str) -> bool:
        """Whether the node has a state for each step."""
        return self.time is not None and name not in self.time.constant

    def require_static(self, work: str = "This") -> None:
        """For work that would take the stored nodes of a network over time to be the model."""
        if self.time is not None:
            raise InTime(work)

    @cached_property
    def order(self) -> tuple[str, ...]:
        return parents_first({name: node.parents for name, node in self.nodes.items()})

    @property
    def has_quantities(self) -> bool:
        """Whether some node is a quantity, or a formula of quantities."""
        kinds = {type(node.definition) for node in self.nodes.values()}
        return any(issubclass(kind, Equations) for kind in kinds)

    @property
    def has_faults(self) -> bool:
        return any(node.faults for node in self.nodes.values())

    @property
    def has_observables(self) -> bool:
        """Whether some node is marked as one that can be observed."""
        return any(node.cost is not None for node in self.nodes.values())

    @cached_property
    def arrows(self) -> tuple[tuple[str, str], ...]:
        """Every (parent, child) pair."""
        return tuple((parent, name) for name, node in self.nodes.items() for parent in node.parents)

    @property
    def undirected_arrows(self) -> frozenset[tuple[str, str]]:
        """The arrows that could point either way, as structure learning leaves them."""
        return frozenset((p, name) for name, node in self.nodes.items() for p in node.undirected)

    @cached_property
    def children(self) -> Mapping[str, tuple[str, ...]]:
        found: dict[str, list[str]] = {name: [] for name in self.nodes}
        for parent, child in self.arrows:
            found[parent].append(child)
        return FrozenDict({name: tuple(names) for name, names in found.items()})

    @cached_property
    def _roots(self) -> Mapping[str, int]:
        """For each node, a bit for each parentless node at or above it."""
        roots: dict[str, int] = {}
        bits = (1 << place for place in count())
        for name in self.order:
            roots[name] = reduce(or_, map(roots.__getitem__, self.nodes[name].parents), 0) or next(
                bits
            )
        return roots

    def are_related(self, first: str, second: str) -> bool:
        """Whether one is an ancestor of the other, or they share one."""
        return bool(self._roots[self[first].name] & self._roots[self[second].name])

    def ancestors(self, *names: str) -> set[str]:
        """The nodes from which arrows lead to any of `names`."""
        parents = [parent for name in names for parent in self[name].parents]
        return set(reachable(parents, lambda name: self.nodes[name].parents))

    def descendants(self, *names: str) -> set[str]:
        """The nodes to which arrows lead from any of `names`."""
        children = [child for name in names for child in self.children[self[name].name]]
        return set(reachable(children, self.children.__getitem__))

    def markov_blanket(self, name: str) -> set[str]:
        """The node's parents, its children and their other parents."""
        blanket = {*self[name].parents, *self.children[name]}
        blanket.update(*(self.nodes[child].parents for child in self.children[name]))
        return blanket - {name}

    @property
    def parameter_count(self) -> int:
        """How many free numbers the nodes hold."""
        return sum(node.definition.parameter_count for node in self.nodes.values())

    @property
    def joint_parameter_count(self) -> int:
        """How many free numbers the full joint table would hold."""
        return math.prod(len(node.states) for node in self.nodes.values()) - 1


def _unless_same(given: Any, checked: dict[str, Any]) -> Any:
    return given if isinstance(given, FrozenDict) and given == checked else FrozenDict(checked)


def _same_outline(new: Node, old: Node | None) -> bool:
    return (
        old is not None
        and (new.states, new.parents) == (old.states, old.parents)
        and new.definition.shape == old.definition.shape
    )


def _listed(nodes: Iterable[Node] | Mapping[str, Node]) -> Iterable[Node]:
    return nodes.values() if type(nodes) is not list and isinstance(nodes, Mapping) else nodes


def _linked(nodes: Iterable[Node], time: Time | None) -> FrozenDict[str, Node]:
    """The nodes by name, each with a definition that fits its parents."""
    by_name: dict[str, Node] = {}
    for node in nodes:
        if not isinstance(node, Node):
            raise ModelError(f"A network is made of Node objects, not {node!r}.")
        if node.name in by_name:
            raise ModelError(f"Two nodes are called {node.name!r}.")
        by_name[node.name] = node
    if time is not None:
        by_name = with_hidden(by_name, time)
    for name, node in by_name.items():
        try:
            givens = [by_name[parent].states for parent in node.parents]
        except KeyError as missing:
            hint = did_you_mean(missing.args[0], by_name)
            if split_step(missing.args[0])[0] in by_name:
                hint = " For an earlier step, give the network time=Time(steps)."
            raise UnknownName(f"{name} has the parent {missing}, which is no node.{hint}") from None
        if node.definition.shape != (shape := (*map(len, givens), len(node.states))):
            node = node.replace(definition=_fitted(node, shape))
        by_name[name] = node.under(givens)
    return FrozenDict(by_name)


def _fitted(node: Node, shape: tuple[int, ...]) -> Definition:
    if (fitted := node.definition.fitted(shape, node.name)) is not None:
        return fitted
    raise ModelError(
        f"{node.name}: its table has the shape {node.definition.shape}, but its parents "
        f"({', '.join(node.parents) or 'none'}) and states need {shape}."
    )
