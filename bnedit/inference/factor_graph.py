"""A network as numbered variables with one factor each, which is all that inference reads.

A noisy-MAX is factorised by temporal decomposition (Heckerman, 1993, "Causal independence for
knowledge acquisition and inference").
"""

from __future__ import annotations

from collections.abc import Container, Iterable
from functools import lru_cache
from itertools import accumulate

import numpy as np

from bnedit.caching import cached_property
from bnedit.inference.factors import Array
from bnedit.model import Floats, Ints, Network, Node, NoisyMax
from bnedit.model.definitions import check_table_size
from bnedit.model.frozen import frozen_array
from bnedit.model.graph import reachable


class FactorGraph:
    """The structure: node i is variable i, and hidden variables follow.

    A noisy-MAX becomes a chain of hidden variables: each cause has its own effect, and each link
    takes the stronger of that effect and the link before. Its cost so grows with the number of
    causes, not with their combinations.
    """

    def __init__(self, net: Network) -> None:
        nodes = net.nodes.values()
        self.names = tuple(net.nodes)
        self.states = tuple([node.states for node in nodes])
        self.index = index = {name: variable for variable, name in enumerate(self.names)}
        self.sizes = [len(states) for states in self.states]
        self.starts = [0, *accumulate(self.sizes)]
        self.families = [
            (*[index[parent] for parent in node.parents], variable)
            for variable, node in enumerate(nodes)
        ]
        self.owners: list[tuple[int, ...]] = [(variable,) for variable in index.values()]
        """For each node, the variables whose tables are the `blocks` of its definition."""
        self.chains: dict[int, range] = {}
        """For each noisy-MAX with causes, its hidden variables."""
        self.rankings: dict[int, tuple[int, ...]] = {}
        for variable, node in enumerate(nodes):
            # A failing `isinstance` on an abstract class costs a tenth of a first query.
            if type(node.definition) is NoisyMax and node.parents:
                check_table_size([len(node.states)] * 3, node.name)
                self._add_chain(variable, node.definition.ranking)
        self._node_order = net.order

    def _add_chain(self, variable: int, ranking: tuple[int, ...]) -> None:
        def hidden(*parents: int) -> int:
            self.families.append((*parents, len(self.sizes)))
            self.sizes.append(self.sizes[variable])
            return len(self.sizes) - 1

        link = leak = hidden()
        effects = [hidden(cause) for cause in self.families[variable][:-1]]
        for effect in effects[:-1]:
            link = hidden(link, effect)
        self.families[variable] = (link, effects[-1], variable)
        self.owners[variable] = (*effects, leak)
        self.chains[variable] = range(leak, len(self.sizes))
        self.rankings[variable] = ranking

    def tables_of(self, net: Network) -> list[Floats]:
        """A table for each variable, from a network that has this structure."""
        tables = [np.empty(0)] * len(self.sizes)
        for variable, node in enumerate(net.nodes.values()):
            self.put_node(tables, variable, node)
        return tables

    def put_node(self, tables: list[Floats], variable: int, node: Node) -> None:
        if variable not in self.chains:
            tables[variable] = node.chance.table
            return
        for link in (*self.chains[variable], variable):
            tables[link] = _max_table(self.rankings[variable])
        for owner, block in zip(self.owners[variable], node.chance.blocks, strict=True):
            tables[owner] = block

    def fits(self, variable: int, old: Node, new: Node) -> bool:
        """Whether `new` differs from `old`, the node at `variable`, in nothing but its numbers."""
        given = new.chance
        ranking = given.ranking if isinstance(given, NoisyMax) and new.parents else None
        same_outline = (old.name, old.states, old.parents) == (new.name, new.states, new.parents)
        return same_outline and ranking == self.rankings.get(variable)

    @cached_property
    def order(self) -> list[int]:
        """Every variable, after its parents."""
        nodes = map(self.index.__getitem__, self._node_order)
        return [variable for node in nodes for variable in (*self.chains.get(node, ()), node)]

    @cached_property
    def constants(self) -> dict[int, int]:
        """The variables that have a single state, each with that state."""
        return {variable: 0 for variable, size in enumerate(self.sizes) if size == 1}

    @cached_property
    def parameter_slices(self) -> dict[int, slice]:
        """Where each table of parameters lies in a `ParameterLayout`."""
        slices, start = {}, 0
        for owners in self.owners:
            for owner in owners:
                size = 1
                for member in self.families[owner]:
                    size *= self.sizes[member]
                slices[owner] = slice(start, start := start + size)
        return slices

    @property
    def parameter_count(self) -> int:
        return next(reversed(self.parameter_slices.values())).stop if self.names else 0

    @cached_property
    def places(self) -> dict[str, slice]:
        """Where each node lies in a flat array of all nodes' states."""
        return dict(zip(self.names, map(slice, self.starts, self.starts[1:]), strict=True))

    @cached_property
    def _node_of_state(self) -> Ints:
        return np.arange(len(self.names)).repeat(self.sizes[: len(self.names)])

    def normalised(self, flat: Floats, is_whole: bool = False) -> Floats:
        """Each node's part of `flat` scaled to sum to 1, which makes a certain state exactly 1."""
        nodes = self._node_of_state
        totals: Array = np.bincount(nodes, flat)
        if not is_whole:
            totals += 5e-324  # Parts that were not asked for are all zero.
        return flat / totals.take(nodes)

    def ancestry(self, variables: Iterable[int], cut: Container[int] = ()) -> list[int]:
        """`variables` and their ancestors, not following arrows into `cut`. The rest sums to 1."""
        families = self.families
        if cut:
            families = [() if child in cut else own for child, own in enumerate(families)]
        return sorted(reachable(variables, families.__getitem__))


@lru_cache(maxsize=16)
def _max_table(ranking: tuple[int, ...]) -> Floats:
    rank = np.argsort(ranking)
    winner = np.array(ranking)[np.minimum.outer(rank, rank)]
    return frozen_array(np.eye(len(ranking))[winner])
