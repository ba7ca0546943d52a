"""Which nodes are decisions and utilities, in what order, and what makes a diagram ill-formed."""

from __future__ import annotations

import heapq

from bnedit.caching import cached_by_nodes
from bnedit.model.definitions import Decision, Utility, UtilitySum, Valued
from bnedit.model.edits.texts import bound_formula
from bnedit.model.errors import IllFormed
from bnedit.model.graph import reachable
from bnedit.model.network import Network
from bnedit.model.node import Node


@cached_by_nodes
def is_influence_diagram(net: Network) -> bool:
    one_of_each_kind = {type(node.definition): node for node in net.nodes.values()}
    return any(node.is_decision or node.is_utility for node in one_of_each_kind.values())


def decision_order(net: Network) -> tuple[str, ...]:
    """The decisions in the order in which they are made: by the arrows, and else as listed."""
    if not is_influence_diagram(net):
        return ()
    nodes = net.nodes
    if list(net.order) == list(nodes):
        return tuple([name for name, node in nodes.items() if type(node.definition) is Decision])
    # Chance nodes go as early as they can, so that the place of one never delays a decision.
    keys = {name: (node.is_decision, at, name) for at, (name, node) in enumerate(nodes.items())}
    waiting = {name: len(node.parents) for name, node in nodes.items()}
    ready, order = sorted(keys[name] for name in nodes if not waiting[name]), []
    while ready:
        is_decision, _, name = heapq.heappop(ready)
        if is_decision:
            order.append(name)
        for child in net.children[name]:
            waiting[child] -= 1
            if not waiting[child]:
                heapq.heappush(ready, keys[child])
    return tuple(order)


def known_at(net: Network, decision: str) -> tuple[str, ...]:
    """What is known when it is made: its parents, and with memory all that was known or chosen."""
    if not net.remembers:
        return net[decision].parents
    order, known = decision_order(net), list[str]()
    for name in order[: order.index(decision)]:
        known += [*net[name].parents, name]
    return tuple(dict.fromkeys([*known, *net[decision].parents]))


def outermost_utilities(net: Network) -> list[str]:
    """The utilities that are part of no other. The expected utility is that of their sum."""
    return _outermost(_utilities(net))


def _utilities(net: Network) -> list[Node]:
    return [node for node in net.nodes.values() if node.is_utility]


def _outermost(utilities: list[Node]) -> list[str]:
    inner = {parent for node in utilities for parent in node.parents}
    return [node.name for node in utilities if node.name not in inner]


def utility_unit(net: Network, name: str | None = None) -> str:
    """The unit of a utility, or of them all together.

    A sum without one has that of the parts that it adds or subtracts as they are. Any other weight
    may be a rate of exchange.
    """

    def parts(utility: str) -> tuple[str, ...]:
        own = net[utility].definition
        if not isinstance(own, UtilitySum) or own.unit:
            return ()
        weighted = zip(net[utility].parents, own.weights.tolist(), strict=True)
        return tuple(parent for parent, weight in weighted if abs(weight) == 1)

    found = reachable(outermost_utilities(net) if name is None else [name], parts)
    units = {own.unit for n in found if isinstance(own := net[n].definition, Valued) and own.unit}
    return units.pop() if len(units) == 1 else ""


def diagram_faults(net: Network) -> dict[str, str]:
    """For each node that keeps the diagram from being solved, a sentence that says why."""
    if not is_influence_diagram(net):
        return {}
    nodes = _utilities(net)
    utilities = {node.name for node in nodes}
    faults = {
        name: fault
        for name, node in net.nodes.items()
        if (type(node.definition) is UtilitySum or not utilities.isdisjoint(node.parents))
        and (fault := _fault_of(net, node))
    }
    first: tuple[str, str] | None = None
    for name in _outermost(nodes):
        own = net.nodes[name].definition
        if not (unit := own.unit if type(own) is Utility else utility_unit(net, name)):
            continue
        first = first or (net[name].label, unit)
        if unit.casefold() != first[1].casefold():
            faults.setdefault(
                name,
                f"{net[name].label} is in {unit} and {first[0]} in {first[1]}, so they cannot be "
                "added. Join them in a sum with weights.",
            )
    return faults


def check_diagram(net: Network) -> None:
    """Raises `IllFormed` for the first of the `diagram_faults`. One over time must be unrolled."""
    net.require_static()
    for name, fault in diagram_faults(net).items():
        raise IllFormed(name, fault)


def _fault_of(net: Network, node: Node) -> str:
    own, parents = node.definition, [net[parent] for parent in node.parents]
    if isinstance(own, UtilitySum):
        for parent in parents:
            if not parent.is_utility:
                return f"{node.label} adds up utilities, and {parent.label} is not one."
        return ""
    named: tuple[str, ...] = ()
    if isinstance(own, Utility) and own.formula:
        named = tuple(bound_formula(net, node.name, own.formula).nodes)
    for parent in parents:
        if parent.is_utility and parent.name not in named:
            if isinstance(own, Utility):
                return (
                    f"{node.label} follows the utility {parent.label}, so it must be a sum of "
                    "utilities, or have a formula that names it."
                )
            return f"{node.label} cannot depend on {parent.label}, which is a utility."
    return ""
