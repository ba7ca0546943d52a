"""How a network was learned: from which file, read how, with what options and to what confidence.

`formats/native/records.py` saves these classes by their annotations, so a new field needs only a
default, and a line in `Provenance.renamed` if it names nodes. Names of nodes that have since gone
may stay here; `fitting` leaves them out.
"""

from __future__ import annotations

from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Annotated, Literal, NamedTuple, TypeAlias

from bnedit.caching import cached_property
from bnedit.displayed import Displayed
from bnedit.model.errors import ModelError
from bnedit.text.wording import counted

if TYPE_CHECKING:
    from bnedit.model.network import Network

Method: TypeAlias = Literal["tabu", "naive", "tan", "discriminative"]
ScoreName: TypeAlias = Literal["bic", "bdeu"]
ColumnKind: TypeAlias = Literal["states", "intervals", "continuous"]
Signed: TypeAlias = Annotated[float, "of either sign"]

MAX_RESAMPLES = 10_000


@dataclass(frozen=True)
class DataFile:
    """`path` is absolute in memory, and relative to the network's own file on disk."""

    path: str
    checksum: str = ""
    sheet: str | None = None
    decimal: str | None = None
    headings: bool | None = None

    def __post_init__(self) -> None:
        if not self.path or "\0" in self.path:
            raise ModelError(f"The data file's path cannot be {self.path!r}.")


@dataclass(frozen=True)
class Choices:
    """What the user decides about a sheet. `read_cases` and `learn_structure` describe each."""

    columns: Mapping[str, str | None] = field(default_factory=dict)
    values: Mapping[str, Mapping[str, str | None]] = field(default_factory=dict)
    weight: str | None = None
    unknown: Literal["error", "missing"] = "error"
    subject: str | None = None
    step: str | None = None
    continuous: bool = False
    kinds: Mapping[str, ColumnKind] = field(default_factory=dict)
    cuts: Mapping[str, tuple[Signed, ...]] = field(default_factory=dict)
    cut_for: str | None = None

    def fitting(self, net: Network, headings: Container[str] | None = None) -> Choices:
        """Without the choices that name a node, state or column which has gone."""
        columns = {
            heading: name
            for heading, name in self.columns.items()
            if (name is None or name in net) and (headings is None or heading in headings)
        }
        values = {
            name: {text: s for text, s in mapped.items() if s in (None, *net[name].states)}
            for name, mapped in self.values.items()
            if name in net
        }
        subject, step = (
            heading if net.time and heading and (headings is None or heading in headings) else None
            for heading in (self.subject, self.step)
        )
        own = replace(self, columns=columns, values=values, subject=subject, step=step)
        if headings is None:
            return own
        return replace(
            own,
            kinds={heading: kind for heading, kind in self.kinds.items() if heading in headings},
            cuts={heading: cuts for heading, cuts in self.cuts.items() if heading in headings},
            cut_for=self.cut_for if self.cut_for in headings else None,
        )

    def renamed(self, names: Mapping[str, str]) -> Choices:
        columns = {h: name and names.get(name, name) for h, name in self.columns.items()}
        values = {names.get(name, name): mapped for name, mapped in self.values.items()}
        return replace(self, columns=columns, values=values)

    def with_states_renamed(self, name: str, states: Mapping[str, str]) -> Choices:
        """A cell that holds the old name of a state still means that state."""
        if not states or name not in self.columns.values():
            return self
        mapped = {text: s and states.get(s, s) for text, s in self.values.get(name, {}).items()}
        return replace(self, values={**self.values, name: {**states, **mapped}})


@dataclass(frozen=True)
class ArrowOptions:
    """The options of `fit_structure`."""

    method: Method = "tabu"
    target: str | None = None
    score: ScoreName = "bic"
    equivalent_cases: float = 1.0
    required: tuple[tuple[str, str], ...] = ()
    forbidden: tuple[tuple[str, str], ...] = ()
    tiers: tuple[tuple[str, ...], ...] = ()
    max_parents: int | None = None
    smoothing: float | None = None
    seed: int = 0
    resamples: int = 0
    threshold: float | None = 0.5

    def fitting(self, names: Container[str]) -> ArrowOptions:
        """With only the rules about these nodes."""
        return replace(
            self,
            required=tuple((a, b) for a, b in self.required if a in names and b in names),
            forbidden=tuple((a, b) for a, b in self.forbidden if a in names and b in names),
            tiers=tuple(tuple(name for name in tier if name in names) for tier in self.tiers),
        )

    def renamed(self, names: Mapping[str, str]) -> ArrowOptions:
        return replace(
            self,
            target=self.target and names.get(self.target, self.target),
            required=tuple((names.get(a, a), names.get(b, b)) for a, b in self.required),
            forbidden=tuple((names.get(a, a), names.get(b, b)) for a, b in self.forbidden),
            tiers=tuple(_renamed(tier, names) for tier in self.tiers),
        )

    @property
    def named(self) -> set[str]:
        rules = (*self.required, *self.forbidden, *self.tiers, [self.target or ""])
        return {name for rule in rules for name in rule if name}


@dataclass(frozen=True)
class TableOptions:
    """The options of `fit_parameters`."""

    nodes: tuple[str, ...] | None = None
    prior_weight: float = 0.0
    smoothing: float | None = None
    restarts: int | None = None
    seed: int = 0


class Support(NamedTuple):
    """The share of resamples that link two nodes, and the share of those that point this way.

    A link that could point either way counts half for each.
    """

    presence: float
    direction: float

    def in_words(self, resamples: int) -> str:
        found = (
            f"linked in {round(self.presence * resamples):,} of {counted(resamples, 'resample')}"
        )
        return (
            f"{found}; {self.direction:.0%} support for this direction" if self.presence else found
        )


@dataclass(frozen=True)
class Confidence(Displayed):
    """What searches among `nodes` found in resamples of the cases.

    Each of `links` is two nodes, then how many equivalence classes had an arrow from the first,
    from the second, and a link that could point either way.
    """

    nodes: tuple[str, ...]
    resamples: int
    links: tuple[tuple[str, str, int, int, int], ...] = ()

    def __post_init__(self) -> None:
        names = {*self.nodes}
        check_resamples(self.resamples)
        for a, b, *found in self.links:
            if a == b or not {a, b} <= names or min(found) < 0 or sum(found) > self.resamples:
                raise ModelError(f"The confidence in the link of {a} and {b} does not add up.")

    @cached_property
    def _supports(self) -> dict[tuple[str, str], Support]:
        supports = {}
        for a, b, forward, backward, either in self.links:
            if found := forward + backward + either:
                supports[a, b] = Support(found / self.resamples, (forward + either / 2) / found)
                supports[b, a] = Support(found / self.resamples, (backward + either / 2) / found)
        return supports

    @cached_property
    def _names(self) -> frozenset[str]:
        return frozenset(self.nodes)

    def of(self, parent: str, child: str) -> Support | None:
        """For any arrow, drawn or not. None if one of its nodes took no part in the search."""
        if parent not in self._names or child not in self._names:
            return None
        return self._supports.get((parent, child), Support(0.0, 0.0))


@dataclass(frozen=True)
class Provenance:
    """`bins` is given if the nodes were made from the columns.

    `found_cuts` are then, by heading, the cuts that were chosen from the cases and not by hand.
    """

    data: DataFile | None = None
    choices: Choices = field(default_factory=Choices)
    bins: int | None = None
    arrows: ArrowOptions | None = None
    tables: TableOptions | None = None
    confidence: Confidence | None = None
    found_cuts: Mapping[str, tuple[Signed, ...]] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return self != _NOTHING

    def support(self, parent: str, child: str) -> Support | None:
        """The confidence in an arrow, unless it was required, and so never put to the test."""
        if self.confidence is None or (self.arrows and (parent, child) in self.arrows.required):
            return None
        return self.confidence.of(parent, child)

    def fitting(self, net: Network) -> Provenance:
        """Without what it says of nodes and states that have gone."""
        tables = self.tables
        if tables and tables.nodes is not None:
            tables = replace(tables, nodes=tuple(name for name in tables.nodes if name in net))
        arrows = self.arrows and self.arrows.fitting(net)
        return replace(self, choices=self.choices.fitting(net), arrows=arrows, tables=tables)

    def among(self, names: Container[str]) -> Provenance:
        """Without a confidence that was measured with other nodes than these."""
        if self.confidence and not all(map(names.__contains__, self.confidence.nodes)):
            return replace(self, confidence=None)
        return self

    def renamed(self, names: Mapping[str, str]) -> Provenance:
        tables, found = self.tables, self.confidence
        if tables and tables.nodes:
            tables = replace(tables, nodes=_renamed(tables.nodes, names))
        if found:
            links = [(names.get(a, a), names.get(b, b), f, r, e) for a, b, f, r, e in found.links]
            found = Confidence(_renamed(found.nodes, names), found.resamples, tuple(links))
        return replace(
            self,
            choices=self.choices.renamed(names),
            arrows=self.arrows and self.arrows.renamed(names),
            tables=tables,
            confidence=found,
        )


_NOTHING = Provenance()


def with_true_confidence(old: Network, new: Network) -> Network:
    """Arrows found among other nodes, or states that part the cases otherwise, say nothing now."""
    if (found := old.provenance.confidence) is None or new.nodes is old.nodes:
        return new
    for name in found.nodes:
        was, now = old[name], new.nodes.get(name)
        if now is None or (len(now.states), now.bounds) != (len(was.states), was.bounds):
            return new.replace(provenance=replace(new.provenance, confidence=None)).recording(
                f"The confidence in the arrows was measured with {was.label} as it was, "
                "so it no longer holds."
            )
    return new


def check_resamples(resamples: int) -> None:
    if not 1 <= resamples <= MAX_RESAMPLES:
        raise ModelError(f"Take 1 to {MAX_RESAMPLES:,} resamples, not {resamples}.")


def _renamed(some: Iterable[str], names: Mapping[str, str]) -> tuple[str, ...]:
    return tuple(names.get(name, name) for name in some)
