"""The meaning of `P(… | …)` in a particular network."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bnedit.analysis.questions.events import ALWAYS, Condition, Event, joined, nodes_of, opposite
from bnedit.analysis.questions.probes import Probes, number_and_literal
from bnedit.model import Do, Findings, Network, Node
from bnedit.model.formula.evaluating import EVERYWHERE, chance, is_condition
from bnedit.model.formula.scope import Scope
from bnedit.model.language import (
    Arithmetic,
    Bound,
    Call,
    Compare,
    Expression,
    If,
    Independence,
    LanguageError,
    Logic,
    Name,
    Negative,
    Not,
    Probability,
    State,
    Strictness,
    Variable,
    bind,
    literal,
    parse,
    quote_name,
    spelled,
    walk,
    with_numbers,
    yes_state,
)
from bnedit.model.language.binding import EQUALITIES
from bnedit.model.language.resolver import unknown_state
from bnedit.text.wording import large_count

_MAX_COMBINATIONS = 2**20
_MEANT_BY = {
    "/": "For “given”, write a bar, as in P(A | B).",
    "^": "For both, write “and” or a comma.",
    "*": "For both, write “and” or a comma.",
    "+": "For either, write “or”.",
}


@dataclass(frozen=True)
class Query:
    """P(`event`, `asked` | `condition`, `cases`, do(`forced`)).

    `asked` and `cases` are the nodes that were named without a state. `values` are the
    numbers at which quantities are seen, as more of the condition.
    """

    event: Event
    asked: tuple[str, ...]
    condition: Event
    cases: tuple[str, ...]
    forced: dict[str, Do]
    values: tuple[tuple[str, float], ...] = ()

    @property
    def nodes(self) -> list[str]:
        """Every node that it mentions."""
        before, after = nodes_of(self.event), nodes_of(self.condition)
        given = [*after, *self.cases, *self.forced, *dict(self.values)]
        return list(dict.fromkeys([*before, *self.asked, *given]))


@dataclass(frozen=True)
class IndependenceQuery:
    """Whether `left` and `right` are independent in each state of `given` and of `forced`."""

    left: tuple[str, ...]
    right: tuple[str, ...]
    given: tuple[str, ...]
    forced: dict[str, Do]

    @property
    def nodes(self) -> list[str]:
        return [*self.given, *self.left, *self.right]

    def other_findings(self, findings: Findings) -> Findings:
        """Those that the question does not overrule. An intervention's arrows stay cut."""
        stated = {*self.nodes, *self.forced}
        return {n: f for n, f in findings.items() if n not in stated or isinstance(f, Do)}


def as_probability(part: Expression) -> Probability | None:
    """`part` if it is one probability. A bare event stands for its probability."""
    if type(part) is Probability:
        return part
    is_event = isinstance(part, Name | Variable) or is_condition(part)
    if is_event and not any(isinstance(inner, Probability) for inner in walk(part)):
        return Probability((part,), ())
    return None


def asks_probability(text: str) -> bool:
    """Whether `text` is one probability, and not a sum, a comparison or an independence."""
    try:
        return as_probability(parse(text)) is not None
    except LanguageError:
        return False


def asks_independence(text: str) -> bool:
    try:
        return isinstance(parse(text), Independence)
    except LanguageError:
        return False


def read_query(net: Network, text: str) -> Query:
    """The one probability that `text` asks for."""
    reader = Reader(net, text)
    if (probability := as_probability(part := reader.bound.tree)) is None:
        raise reader.error(part, "One probability belongs here, as in P(A | B).")
    query = reader.query(probability)
    for probe in reader.probes.nodes.values():
        if probe.title:
            raise reader.error(part, f"This needs whole states, and {probe.title} is not one.")
    return query


class Reader:
    """Turns the parts of one bound text into events."""

    def __init__(
        self, net: Network, text: str | Bound, strictness: Strictness = Strictness.TYPED
    ) -> None:
        net.require_static()
        self.net = net
        self.bound = bind(text, net.nodes, strictness=strictness) if isinstance(text, str) else text
        self.probes = Probes(net, self.bound)

    def corrected(self, part: Expression | None = None) -> str:
        """The text, or a part of it, with its names spelled exactly."""
        return spelled(self.bound, part=part).strip().rstrip("?= ")

    def error(self, part: Expression, cause: str, fix: str | None = None) -> LanguageError:
        return LanguageError.at(part, self.bound.text, cause, fix)

    def query(self, part: Probability) -> Query:
        if not part.events:
            raise self.error(part, "Say what to find the probability of, as in P(A | B).")
        forced, observed = self.interventions(part.given)
        event, asked = self._events_and_open_nodes(part.events)
        values, observed = self._values(observed)
        condition, cases = self._events_and_open_nodes(observed)
        if twice := set(asked) & set(cases):
            raise self.error(part, f"{min(twice)} is on both sides of the bar.")
        return Query(event, asked, condition, cases, forced, values)

    def number(self, part: Expression) -> str:
        """The name of a quantity that is worth `part`."""
        self._check_inside(part)
        if not any(isinstance(inner, Variable) for inner in walk(part)):
            raise self.error(part, "This names no node.")
        return self.probes.number(part)

    def _values(
        self, parts: Sequence[Expression]
    ) -> tuple[tuple[tuple[str, float], ...], list[Expression]]:
        """The quantities that these parts say are seen at a number, and the other parts."""
        values, others = [], []
        for part in parts:
            if not (isinstance(part, Compare) and part.operator == "=" and self._is_measured(part)):
                others.append(part)
            elif sides := number_and_literal(part):
                values.append((self.number(sides[0]), sides[2]))
            else:
                self._check_inside(part)
                values.append((self.probes.difference(part), 0.0))
        return tuple(values), others

    def _is_measured(self, part: Expression) -> bool:
        return any(isinstance(p, Variable) and self.net[p.node].is_quantity for p in walk(part))

    def _check_inside(self, part: Expression) -> None:
        for inner in walk(part):
            if isinstance(inner, Call):
                Scope(self.bound, {}).function(inner)
            elif isinstance(inner, Probability):
                raise self.error(inner, "One question cannot go inside another. Type its number.")
            self._refuse_utility(inner)

    def _refuse_utility(self, part: Expression) -> None:
        if isinstance(part, Variable) and self.net[part.node].is_utility:
            example = f"E({quote_name(part.node)})"
            raise self.error(part, f"{part.node} is a utility. Ask for its mean: {example}.")

    def independence(self, part: Independence) -> IndependenceQuery:
        forced, given = self.interventions(part.given, any_state=True)
        for side in conjuncts([*part.left, *part.right]):
            if isinstance(side, Not):
                raise self.error(
                    side, "Independence is between whole nodes, so “not” has no meaning here."
                )
        named: list[tuple[str, ...]] = []
        for group in part.left, part.right, given:
            names = {self.subject(member).name: member for member in conjuncts(group)}
            for name in (name for earlier in named for name in earlier if name in names):
                raise self.error(names[name], f"{name} is already on another side.")
            named.append(tuple(names))
        return IndependenceQuery(named[0], named[1], named[2], forced)

    def subject(self, part: Expression) -> Node:
        """The node that `part` names, alone or with one of its states."""
        if (sides := number_and_literal(part)) and sides[1] == "=" and self._is_measured(part):
            part = sides[0]
        return self.net[part.node] if isinstance(part, Variable) else self._one_state(part)[0]

    def _one_state(self, part: Expression) -> tuple[Node, str]:
        event = self._event(part)
        if (
            not isinstance(event, Condition)
            or event.table.ndim != 1
            or event.table.sum() != 1
            or event.nodes[0] not in self.net
        ):
            raise self.error(part, "One node in one state belongs here, as in A=a.")
        node = self.net[event.nodes[0]]
        return node, node.states[event.table.argmax()]

    def interventions(
        self, parts: Sequence[Expression], any_state: bool = False
    ) -> tuple[dict[str, Do], list[Expression]]:
        """What `do(…)` forces among these parts, and the other parts."""
        forced: dict[str, Do] = {}
        others = []
        for part in conjuncts(parts):
            if not (isinstance(part, Call) and part.function == "do" and part.arguments):
                others.append(part)
                continue
            for argument in conjuncts(part.arguments):
                if any_state:
                    node = self.subject(argument)
                    action = Do(node.states[0] if node.has_states else 0)
                elif self._is_measured(argument):
                    match number_and_literal(argument):
                        case Variable(name), "=", float(value):
                            node, action = self.net[name], Do(value)
                        case _:
                            cause = "A quantity is forced to one number, as in do(A = 1.5)."
                            raise self.error(argument, cause)
                else:
                    node, state = self._one_state(argument)
                    action = Do(state)
                if forced.setdefault(node.name, action) != action:
                    raise self.error(argument, f"{node.name} cannot be forced into two states.")
        return forced, others

    def condition(self, parts: Sequence[Expression]) -> Query:
        """What follows the bar of a mean, as a query that asks for nothing yet."""
        forced, observed = self.interventions(parts)
        values, observed = self._values(observed)
        condition, cases = self._events_and_open_nodes(observed)
        for node in map(self.net.__getitem__, cases):
            example = f"{quote_name(node.name)}={quote_name(node.states[0])}"
            raise self.error(parts[0], f"Name a state of {node.name}, as in {example}.")
        return Query(ALWAYS, (), condition, (), forced, values)

    def _events_and_open_nodes(self, parts: Sequence[Expression]) -> tuple[Event, tuple[str, ...]]:
        events, left_open = [], []
        for inner in (inner for part in parts for inner in walk(part)):
            self._refuse_utility(inner)
        for part in conjuncts(parts):
            if (
                isinstance(part, Variable)
                and self.net[part.node].has_states
                and yes_state(self.net[part.node]) is None
            ):
                left_open.append(part.node)
            else:
                events.append(self._event(part))
        return joined("and", events), tuple(dict.fromkeys(left_open))

    def _event(self, part: Expression) -> Event:
        match part:
            case Variable(name) if self.net[name].is_quantity:
                word = quote_name(name)
                cause = f"{name} is a quantity. Compare it, as in {word} > 2, or ask for E({word})."
                raise self.error(part, cause)
            case Variable(name) if yes_state(self.net[name]) is None:
                fix = f"{quote_name(name)}={quote_name(self.net[name].states[0])}"
                cause = f"{name} is not a yes/no node. Name a state, as in {fix}."
                raise self.error(part, cause, fix)
            case Not(operand) | Negative(Variable() | Compare() | Logic() as operand):
                return opposite(self._event(operand))
            case Logic(operator, operands):
                return joined(operator, map(self._event, operands))
            case Arithmetic(operator) if operator in _MEANT_BY:
                raise self.error(part, f"This is arithmetic, not an event. {_MEANT_BY[operator]}")
            case Compare() | Call() | If() if self._is_measured(part) and is_condition(part):
                return self._probed(part)
            case Compare("=", Variable(name), State(_, state)):
                node = self.net[name]
                return Condition((name,), np.arange(len(node.states)) == node.index(state))
            case Compare(operator, left, right) if operator in EQUALITIES:
                self._check_value(left, right)
                self._check_value(right, left)
            case Call():
                Scope(self.bound, {}).function(part)
        if not (is_condition(part) or isinstance(part, Variable | If)):
            raise self.error(part, "An event belongs here, such as A, A=a, not A, or A or B.")
        try:
            return self._condition(part)
        except LanguageError:
            # Where the test cuts through an interval, no table of states can hold it.
            names = (inner.node for inner in walk(part) if isinstance(inner, Variable))
            is_cut = any((own := with_numbers(self.net[name])) and own.bounds for name in names)
            if is_cut and isinstance(part, Compare) and part.operator[0] in "<>":
                return self._probed(part)
            raise

    def _probed(self, part: Expression) -> Condition:
        self._check_inside(part)
        return Condition((self.probes.test(part),), np.array([True, False]))

    def _check_value(self, subject: Expression, value: Expression) -> None:
        """Nobody asks for a value that a node never takes: it is a slip, or a state now gone."""
        named = (isinstance(inner, Variable | State) for inner in walk(value))
        if not isinstance(subject, Variable) or any(named):
            return
        node, number = self.net[subject.node], literal(value)
        numeric = with_numbers(node)
        if number is None or not (node.bounds or (numeric and number in (numeric.values or ()))):
            typed = self.bound.text[value.start : value.end]
            raise self.error(value, *unknown_state(node, typed))

    def _condition(self, part: Expression) -> Condition:
        """Where `part` holds, among all combinations of the states of the nodes in it."""
        names = tuple(dict.fromkeys(p.node for p in walk(part) if isinstance(p, Variable)))
        if not names:
            raise self.error(part, "This compares no node.")
        shape = [len(self.net[name].states) for name in names]
        if math.prod(shape) > _MAX_COMBINATIONS or len(shape) > math.log2(_MAX_COMBINATIONS):
            raise self.error(
                part,
                f"This covers {large_count(math.prod(shape))} combinations of {len(shape)} nodes; "
                f"the limit is {_MAX_COMBINATIONS:,}.",
            )
        states = dict(zip(names, np.indices([1, *shape], sparse=True)[1:], strict=True))
        with np.errstate(all="ignore"):
            holds = chance(Scope(self.bound, states), part, EVERYWHERE).yes > 0
        return Condition(names, np.broadcast_to(holds, [1, *shape])[0])


def conjuncts(parts: Sequence[Expression]) -> list[Expression]:
    """The parts with `and` taken apart, as it means the same as a comma."""
    flat: list[Expression] = []
    for part in parts:
        is_and = isinstance(part, Logic) and part.operator == "and"
        flat += conjuncts(part.parts) if is_and else [part]
    return flat
