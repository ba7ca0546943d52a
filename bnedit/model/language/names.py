"""How nodes and states are spelled in the language, and what they count as."""

from __future__ import annotations

import math
import re
from functools import lru_cache

from bnedit.model.node import Node
from bnedit.model.scales import as_numeric
from bnedit.model.time.steps import at_step, split_step

CONSTANTS = {"true": 1.0, "false": 0.0, "pi": math.pi}
"""By name in lower case."""

_KEYWORDS = {
    "and", "else", "given", "if", "iff", "implies", "in", "indep", "not", "or", "then", "xor",
}  # fmt: skip
_YES = {
    "yes", "y", "true", "t", "present", "on", "1", "positive", "pos", "+",
    "ja", "oui", "si", "sí", "sì", "sim", "wahr", "vrai", "verdadero", "да", "是", "はい",
}  # fmt: skip
_NO = {
    "no", "n", "false", "f", "absent", "off", "0", "negative", "neg", "-", "none",
    "nein", "nee", "nej", "non", "não", "falsch", "faux", "falso", "нет", "否", "いいえ",
}  # fmt: skip
_DENIALS = ("no", "not", "non", "¬", "~", "!", "-")


def quote_name(name: str) -> str:
    """A node or state as it must be written: as it is if plain, else in double quotes."""
    if re.fullmatch(r"[^\W\d]\w*", name) and name.casefold() not in _KEYWORDS:
        return name
    return '"' + name.replace('"', '""') + '"'


def quote_at_step(name: str) -> str:
    """As `quote_name`, with the step left bare: `"Wet grass"@3`."""
    base, step = split_step(name)
    return at_step(quote_name(base), step)


def yes_state(node: Node) -> str | None:
    """The state that means yes, if the node has two and they are a yes and a no.

    They may be in either order, as words (`False`, `True`) or as a denial (`Visit`, `No_Visit`).
    """
    return _yes_among(node.states) if len(node.states) == 2 else None


@lru_cache(1000)
def _yes_among(states: tuple[str, ...]) -> str | None:
    for state, other in (states, states[::-1]):
        yes, no = (re.sub(r"[\s_]|(?<=\w)-", "", word.casefold()) for word in (state, other))
        if yes in _YES and no in _NO:
            return state
        if any(no == denial + yes.removeprefix("+") for denial in _DENIALS):
            return state
    return None


def starts_with_no(node: Node) -> bool:
    """Whether the first state says that there is nothing, as in (`absent`, `mild`, `severe`)."""
    if len(node.states) == 2 and (yes := yes_state(node)) is not None:
        return yes == node.states[1]
    return any(len(first) > 1 and first.casefold() in _NO for first in node.states[:1])


def with_numbers(node: Node) -> Node | None:
    """The node with a number for each state, if it has any claim to them. Yes is 1, no is 0."""
    if not node.has_states:
        return node.replace(values=[0.0])  # Its true values stand in when it is worked out.
    if not node.is_numeric and (yes := yes_state(node)) is not None:
        return node.replace(values=[float(state == yes) for state in node.states])
    return as_numeric(node)


def are_comparable(node: Node, other: Node) -> bool:
    """Whether one can equal the other, by the names of their states or by their numbers."""
    return not set(node.states).isdisjoint(other.states) or all(map(with_numbers, (node, other)))
