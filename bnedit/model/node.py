"""A variable, a quantity, a decision or a utility, with its parents and its numbers."""

from __future__ import annotations

import bisect
import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

from numpy.typing import ArrayLike

from bnedit.displayed import Displayed
from bnedit.model.definitions import (
    ChanceDefinition,
    Continuous,
    ContinuousUtility,
    Decision,
    Definition,
    Discrete,
    Table,
    Utility,
    UtilitySum,
)
from bnedit.model.errors import ModelError, UnknownName, UnsupportedKind, did_you_mean
from bnedit.model.frozen import Floats, FrozenDict, frozen_dict

Moments = tuple[tuple[float, float] | None, ...]
_NO_EXTRAS: FrozenDict[str, str] = FrozenDict()
_STATES_LISTED_IN_ERRORS = 12


@dataclass(frozen=True, init=False, repr=False)
class Node(Displayed):
    """An immutable node.

    Give its numbers as `table` (axes: the parents in order, then the node; or one row for each
    parent combination, last parent fastest) or as a `definition`. With neither, its rows are
    unfilled. A numeric node has `values`, one for each state, or `bounds`, one more than states.
    `moments` may give the mean and sd within each interval, which is otherwise taken as uniform.
    `source` is the modeller's own text, and `notes` say what edits could not keep exactly.
    `undirected` lists the parents whose arrow could point either way, so is not read as a cause.
    For diagnosis, `faults` lists its faulty states; a `cost`, even 0, says that it can be observed.
    `extras` holds what another program's file said about it, for saving back to that format.

    >>> Node("Wet", parents=["Rain"], table=[[0.9, 0.1], [0.05, 0.95]]).states
    ('yes', 'no')
    """

    name: str
    states: tuple[str, ...]
    parents: tuple[str, ...]
    definition: Definition
    title: str
    description: str
    source: str
    notes: tuple[str, ...]
    undirected: tuple[str, ...]
    values: tuple[float, ...] | None
    bounds: tuple[float, ...] | None
    moments: Moments | None
    faults: tuple[str, ...]
    cost: float | None
    extras: Mapping[str, str]

    def __init__(
        self,
        name: str,
        states: Iterable[str] = ("yes", "no"),
        parents: Iterable[str] = (),
        table: ArrayLike | None = None,
        *,
        definition: Definition | None = None,
        title: str = "",
        description: str = "",
        source: str = "",
        notes: Iterable[str] = (),
        undirected: Iterable[str] = (),
        values: Sequence[float] | None = None,
        bounds: Sequence[float] | None = None,
        moments: Sequence[Sequence[float] | None] | None = None,
        faults: Iterable[str] = (),
        cost: float | None = None,
        extras: Mapping[str, str] = _NO_EXTRAS,
    ) -> None:
        if not isinstance(name, str) or not name.strip():
            raise ModelError(f"A node needs a name, not {name!r}.")
        try:
            if definition is not None and definition.fixed_states and table is None:
                states = definition.fixed_states
            state_names = _distinct_names(states, "state")
            if not state_names:
                raise ModelError("a node needs at least one state")
            if table is not None:
                definition = Table(table)
            elif definition is None:
                definition = Table.blank([len(state_names)])
            if definition.shape[-1:] not in ((len(state_names),), ()):
                raise ModelError(
                    f"its rows hold {definition.shape[-1]} numbers for {len(state_names)} states"
                )
            if values is not None and bounds is not None:
                raise ModelError("a node has values or intervals, not both")
            parent_names = _distinct_names(parents, "parent")
            marked = set(_distinct_names(undirected, "undirected parent")) if undirected else ()
            if faults or cost is not None:
                faults, cost = _checked_marks(faults, cost, state_names, definition)
            self.__dict__.update(
                name=name,
                states=state_names,
                parents=parent_names,
                # A mark goes when its arrow does.
                undirected=tuple(p for p in parent_names if p in marked) if marked else (),
                definition=definition,
                title=title,
                description=description,
                source=source,
                notes=(notes,) if isinstance(notes, str) else tuple(notes),
                values=None if values is None else _checked_values(values, len(state_names)),
                bounds=None if bounds is None else _checked_bounds(bounds, len(state_names)),
                moments=_checked_moments(moments, bounds) if moments else None,
                faults=faults or (),
                cost=cost,
                extras=frozen_dict(extras),
            )
        except ModelError as error:
            raise ModelError(f"{name}: {error}.") from None

    def __repr__(self) -> str:
        return f"Node({self.name!r}, states={list(self.states)}, parents={list(self.parents)})"

    @property
    def chance(self) -> ChanceDefinition:
        """The definition, for work that needs probabilities. Raises `UnsupportedKind`."""
        if not isinstance(self.definition, ChanceDefinition):
            raise UnsupportedKind(self.label, self.definition.noun)
        return self.definition

    @property
    def table(self) -> Floats:
        """Read-only probabilities. Axes: the parents in order, then the node."""
        return self.chance.table

    @property
    def label(self) -> str:
        """What people see: the title if there is one, else the name."""
        return self.title or self.name

    @property
    def is_numeric(self) -> bool:
        return self.values is not None or self.bounds is not None

    @property
    def is_decision(self) -> bool:
        return type(self.definition) is Decision

    @property
    def is_utility(self) -> bool:
        return type(self.definition) in (Utility, UtilitySum, ContinuousUtility)

    @property
    def is_quantity(self) -> bool:
        return type(self.definition) is Continuous

    @property
    def has_states(self) -> bool:
        """Utilities and quantities have only a placeholder."""
        return not self.definition.fixed_states

    @property
    def unit(self) -> str:
        """Of a quantity or a utility."""
        return getattr(self.definition, "unit", "")

    def replace(self, **changes: Any) -> Node:
        """A copy with some constructor arguments changed. An interval keeps its `moments`."""
        if self.moments and "bounds" in changes and "moments" not in changes:
            known = dict(zip(pairwise(self.bounds or ()), self.moments, strict=True))
            bounds = () if changes["bounds"] is None else changes["bounds"]
            changes["moments"] = [*map(known.get, pairwise(bounds))]
        return replace(self, **changes)

    @property
    def parent_states(self) -> Sequence[tuple[str, ...]] | None:
        """The states of each parent, once the node has been put into a network."""
        return self.__dict__.get("_parent_states")

    def under(self, parent_states: list[tuple[str, ...]]) -> Node:
        """For `Network`: this node, or a copy if it is in one that names those states otherwise."""
        if self.__dict__.setdefault("_parent_states", parent_states) == parent_states:
            return self
        return self.replace().under(parent_states)

    def index(self, state: str) -> int:
        """The position of the state with this name."""
        try:
            return self.states.index(state)
        except ValueError:
            listed = ", ".join(map(repr, self.states[:_STATES_LISTED_IN_ERRORS]))
            more = ", …" if len(self.states) > _STATES_LISTED_IN_ERRORS else ""
            raise UnknownName(
                f"{self.name} has no state {state!r}; its states are {listed}{more}."
                + did_you_mean(state, self.states)
            ) from None

    def state_of(self, number: float) -> str:
        """The state of a numeric node that holds `number`.

        An interval includes its lower bound, and the last one its upper bound too.
        """
        if self.bounds is not None:
            if not self.bounds[0] <= number <= self.bounds[-1]:
                raise UnknownName(
                    f"{number:g} is outside {self.name}, which runs from "
                    f"{self.bounds[0]:g} to {self.bounds[-1]:g}."
                )
            if number in self.bounds:
                # A zero-width interval holds exactly its bound.
                first = self.bounds.index(number)
                return self.states[min(first, len(self.states) - 1)]
            return self.states[bisect.bisect_right(self.bounds, number) - 1]
        values = self.values or ()
        if values.count(number) != 1:
            how_many = "several states" if number in values else "no state"
            raise UnknownName(f"{self.name} has {how_many} with the value {number:g}.")
        return self.states[values.index(number)]


def _distinct_names(names: Iterable[str], kind: str) -> tuple[str, ...]:
    if isinstance(names, str):
        raise ModelError(f"give its {kind}s as a list, not as the text {names!r}")
    listed = tuple(names)
    for name in listed:
        if not (isinstance(name, str) and name.strip()):
            raise ModelError(f"a {kind} needs a name in text, not {name!r}")
    if len(listed) > 1 and len(set(listed)) != len(listed):
        raise ModelError(f"the {kind} {Counter(listed).most_common(1)[0][0]!r} appears twice")
    return listed


def _checked_marks(
    faults: Iterable[str], cost: float | None, states: Sequence[str], definition: Definition
) -> tuple[tuple[str, ...], float | None]:
    if not isinstance(definition, ChanceDefinition | Discrete):
        return (), None  # The marks go when the node becomes another kind.
    marked = set(_distinct_names(faults, "fault"))
    for fault in sorted(marked.difference(states)):
        raise ModelError(f"the fault {fault!r} is none of its states")
    if cost is None:
        return tuple(state for state in states if state in marked), None
    if marked:
        raise ModelError("a node has faults or can be observed, not both")
    if not 0 <= cost < math.inf:
        raise ModelError(f"the cost of observing it must be a number, 0 or more, not {cost:g}")
    return (), float(cost) + 0.0


def _checked_values(values: Sequence[float], states: int) -> tuple[float, ...]:
    numbers = tuple(map(float, values))
    if len(numbers) != states or not all(map(math.isfinite, numbers)):
        raise ModelError(f"{states} states need {states} finite values")
    return numbers


def _checked_bounds(bounds: Sequence[float], states: int) -> tuple[float, ...]:
    numbers = tuple(map(float, bounds))
    if len(numbers) != states + 1 or not all(low <= high for low, high in pairwise(numbers)):
        raise ModelError(f"{states} intervals need {states + 1} bounds in rising order")
    return numbers


def _checked_moments(
    moments: Sequence[Sequence[float] | None], bounds: Sequence[float] | None
) -> Moments | None:
    if bounds is None or len(moments) != len(bounds) - 1:
        raise ModelError("moments need an interval each")
    for pair in filter(None, moments):
        if len(pair) != 2 or not all(map(math.isfinite, pair)) or pair[1] < 0:
            raise ModelError("the moments of an interval are a finite mean and sd")
    pairs = tuple((float(pair[0]), float(pair[1])) if pair else None for pair in moments)
    return pairs if any(pairs) else None
