"""How one network differs from another."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from itertools import filterfalse

from bnedit.caching import cached_property
from bnedit.model.edit_record import EditRecord, followed
from bnedit.model.frozen import FrozenDict
from bnedit.model.network import Network
from bnedit.model.node import Node


@dataclass(frozen=True, eq=False, repr=False)
class Changes:
    """What differs between `old` and `new`, however many edits or undos lie between them.

    Nodes go by their new names, except in `removed`. Only what an edit recorded counts as a
    rename, so networks that share no past have none. Each part is worked out when first read, in
    time linear in the number of nodes; only nodes that an edit replaced are compared in depth.

    >>> from bnedit.edits import rename_node
    >>> old = Network([Node("Rain"), Node("Wet", parents=["Rain"])])
    >>> changes = Changes(old, rename_node(old, "Rain", "Storm"))
    >>> changes.renamed, changes.added, changes.rewired
    ({'Rain': 'Storm'}, (), ())
    """

    old: Network
    new: Network

    @cached_property
    def _entries(self) -> list[EditRecord]:
        return self.old.record.path_to(self.new.record)

    @cached_property
    def notices(self) -> tuple[str, ...]:
        """What the edits did that their user would not expect, as sentences. Undoing has none."""
        return tuple(dict.fromkeys(text for entry in self._entries for text in entry.notices))

    # Which nodes there are

    @cached_property
    def kept(self) -> Mapping[str, str]:
        """The old name and the new of every node that both networks hold."""
        nodes, renames = self.new.nodes, [entry.nodes for entry in self._entries if entry.nodes]
        if not renames:
            return {name: name for name in self.old if name in nodes}
        names = followed(self.old, renames)
        return {old: new for old, new in names.items() if new in nodes}

    @cached_property
    def added(self) -> tuple[str, ...]:
        if self._has_same_names:
            return ()
        kept = set(self.kept.values())
        return tuple(filterfalse(kept.__contains__, self.new))

    @cached_property
    def removed(self) -> tuple[str, ...]:
        if self._has_same_names:
            return ()
        return tuple(filterfalse(self.kept.__contains__, self.old))

    @cached_property
    def renamed(self) -> Mapping[str, str]:
        """From old names to new."""
        if not any(entry.nodes for entry in self._entries):
            return {}
        return {old: new for old, new in self.kept.items() if old != new}

    @cached_property
    def reordered(self) -> bool:
        """Whether the nodes that stayed are listed in another order."""
        if self._has_same_names:
            return False
        added = set(self.added)
        return self.follow(self.old) != tuple(name for name in self.new if name not in added)

    def follow(self, names: Iterable[str]) -> tuple[str, ...]:
        """What these nodes of `old` are called now, leaving out those that are gone."""
        if self._has_same_names:
            return tuple(name for name in names if name in self.new)
        return tuple(self.kept[name] for name in names if name in self.kept)

    # What became of the nodes that stayed

    @cached_property
    def _has_same_names(self) -> bool:
        """The usual case, in which no name needs to be followed."""
        old, new = self.old.nodes, self.new.nodes
        renames = any(entry.nodes for entry in self._entries)
        return old is new or (not renames and list(old) == list(new))

    @cached_property
    def _replaced(self) -> list[tuple[Node, Node]]:
        old, new = self.old.nodes, self.new.nodes
        if old is new:
            return []
        pairs: Iterable[tuple[Node, Node]] = zip(old.values(), new.values(), strict=True)
        if not self._has_same_names:
            pairs = ((old[was], new[now]) for was, now in self.kept.items())
        # Another node may have taken the name of a parent.
        freed = {*self.removed, *self.renamed}
        return [
            (was, now) for was, now in pairs if was is not now or not freed.isdisjoint(was.parents)
        ]

    def _where(self, differs: Callable[[Node, Node], bool]) -> tuple[str, ...]:
        return tuple(now.name for was, now in self._replaced if differs(was, now))

    @cached_property
    def restated(self) -> tuple[str, ...]:
        """Nodes whose states, or the values or intervals that those stand for, differ."""
        return self._where(
            lambda was, now: (
                (was.states, was.values, was.bounds) != (now.states, now.values, now.bounds)
            )
        )

    @cached_property
    def renamed_states(self) -> Mapping[str, Mapping[str, str]]:
        """For each node that has some, from old names of states to new."""
        steps: dict[str, list[Mapping[str, str]]] = {}
        for entry in self._entries:
            steps.update({new: steps.pop(old, []) for old, new in entry.nodes.items()})
            for name, states in entry.states.items():
                steps.setdefault(name, []).append(states)
        found = {
            now.name: {
                old: new
                for old, new in followed(was.states, steps[now.name]).items()
                if old != new and new in now.states
            }
            for was, now in self._replaced
            if now.name in steps
        }
        return {name: states for name, states in found.items() if states}

    def follow_state(self, name: str, state: str) -> str | None:
        """What a state of the node `name` of `old` is called now, or None if it is gone."""
        if (now := self.kept.get(name)) is None:
            return None
        renames = self.renamed_states.get(now, {})
        stays = state in self.new[now].states and state not in renames.values()
        return renames.get(state, state if stays else None)

    @cached_property
    def rewired(self) -> tuple[str, ...]:
        """Nodes with other parents, or with the same in another order."""
        return self._where(
            lambda was, now: (
                len(was.parents) != len(now.parents) or self.follow(was.parents) != now.parents
            )
        )

    @cached_property
    def renumbered(self) -> tuple[str, ...]:
        """Nodes whose definition differs: its kind, its numbers or its formula."""
        return self._where(lambda was, now: was.definition != now.definition)

    @cached_property
    def relabelled(self) -> tuple[str, ...]:
        """Nodes that people see under another label."""
        return self._where(lambda was, now: was.label != now.label)

    @cached_property
    def edited(self) -> tuple[str, ...]:
        """Nodes that differ in anything, be it only their description."""
        return self._where(lambda was, now: was is not now and was != now)

    # What must be worked out again

    @cached_property
    def affects_graph(self) -> bool:
        """Whether the names of the nodes, their order or the arrows differ."""
        if self.old.nodes is not self.new.nodes and list(self.old) != list(self.new):
            return True
        return bool(self.added or self.removed or self.renamed or self.rewired or self.reordered)

    @property
    def affects_outline(self) -> bool:
        """Whether the graph, labels or states differ: what lists and choosers show."""
        return self.affects_graph or bool(self.relabelled or self.restated)

    @property
    def _has_new_rules(self) -> bool:
        return (self.old.remembers, self.old.time) != (self.new.remembers, self.new.time)

    @property
    def affects_priors(self) -> bool:
        """Whether answers may differ even when the findings are the same."""
        return self.affects_graph or self._has_new_rules or bool(self.restated or self.renumbered)

    @property
    def affects_findings(self) -> bool:
        return self.old.findings != self.new.findings

    @property
    def affects_answers(self) -> bool:
        return self.affects_priors or self.affects_findings

    @cached_property
    def affects_nodes(self) -> bool:
        """Whether any node differs in anything, or the rules of memory or time."""
        return (
            self.affects_graph
            or self._has_new_rules
            or any(was != now for was, now in self._replaced)
        )

    @cached_property
    def parts(self) -> frozenset[str]:
        """Which of `Network`'s fields differ, such as "findings", "diagram" or "scenarios"."""
        return frozenset(
            part
            for part in Network.__dataclass_fields__
            if (self.affects_nodes if part == "nodes" else self._differs(part))
        )

    def _differs(self, part: str) -> bool:
        was, now = getattr(self.old, part), getattr(self.new, part)
        if was is now:
            return False
        # Scenarios are shown in their order, which the equality of mappings ignores.
        return bool(was != now or (part == "scenarios" and list(was) != list(now)))

    def __repr__(self) -> str:
        shown = ("added", "removed", "renamed", "restated", "rewired", "renumbered", "notices")
        found = [f"{name}={value!r}" for name in shown if (value := getattr(self, name))]
        return f"<Changes {', '.join(found) or sorted(self.parts)}>"


class Replacement(Changes):
    """Another model has taken the place of `old`, so no node is kept, whatever its name."""

    kept = FrozenDict[str, str]()
    _has_same_names = False
