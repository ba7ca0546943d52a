"""Which state each text of a column stands for, and the texts that stand for none."""

from __future__ import annotations

import bisect
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from bnedit.formats.netica.names import is_case_file, state_aliases
from bnedit.formats.report import listed
from bnedit.learning.names import is_missing, state_titles
from bnedit.learning.numerals import column_numbers
from bnedit.learning.sheets import Column, Sheet
from bnedit.learning.sheets.sheet import floats_of
from bnedit.model import MISSING, Bools, Floats, Ints, Node
from bnedit.model.cases import codes_of_numbers
from bnedit.model.errors import did_you_mean
from bnedit.model.matching import Names, state_names
from bnedit.text.gaps import MISSING_MARKS
from bnedit.text.periods import is_day_first, period_cuts, sortable_date
from bnedit.text.wording import counted

UNKNOWN = -2
_MOST_UNKNOWN_IN_COLUMN = 50
_BARE_MARKS = ("", "?", "*")
_WORDY = re.compile(r"[A-Za-z0-9]")
_ONE_OF = re.compile(r"\{.*\}")
_UNCERTAIN = re.compile(r"~?(\{.*\}|\[.*,.*\])|[-\d.eE]+\+-[-\d.eE]+")
"""Netica's sets of states, likelihoods, ranges and numbers with an error."""


@dataclass(frozen=True)
class UnknownValue:
    """A text that is no state of its column's node: where it first is, and in how many rows."""

    heading: str
    node: Node
    text: str
    row: int
    count: int
    is_number: bool

    def __str__(self) -> str:
        node, more = (
            self.node,
            (f" (and {counted(self.count - 1, 'more row')})" if self.count > 1 else ""),
        )
        if _UNCERTAIN.fullmatch(self.text):
            problem = "is an uncertain finding, but a case holds one state of a node or none."
        elif node.is_quantity:
            problem = f"is not a finite number, which {node.name} needs."
        elif period_cuts(node.states):
            problem = f"is neither a clear date, such as 2024-01-31, nor a state of {node.name}."
        elif node.bounds is None:
            problem = f"is not a state of {node.name}, which has {listed(node.states)}."
            problem += did_you_mean(self.text, node.states)
        elif self.is_number:
            problem = f"is outside {node.name}, {node.bounds[0]:g} to {node.bounds[-1]:g}."
        else:
            problem = f"is neither a number nor a state of {node.name}."
        return f"Row {self.row}{more}, column {self.heading!r}: {self.text[:60]!r} {problem}"


def states_of_texts(
    sheet: Sheet, column: Column, node: Node, mapped: Mapping[str, str | None]
) -> Ints:
    if node.is_quantity:
        return _codes_of_measurements(sheet, column, mapped)
    titles = state_titles(node)
    names, cuts = state_names(node, titles), period_cuts(node.states)
    chosen = Names(
        (str(text), MISSING if state is None else node.index(state))
        for text, state in mapped.items()
    )

    is_netica = is_case_file(sheet.path or "")
    aliases = {"*": MISSING, **state_aliases(node)} if is_netica else {}

    day_first = is_day_first(column.texts) if cuts else None

    def by_name(text: str) -> int:
        # Netica's words are exact, however much they look like the name of another state.
        if text in aliases and text not in mapped:
            return aliases[text]
        if text in node.states and text not in mapped:
            return node.index(text)
        if mapped and (index := chosen.find(text)) is not None:
            return index
        if cuts and (moment := sortable_date(text, day_first)):
            return bisect.bisect_right(cuts, moment)
        if text in _BARE_MARKS and all(map(_WORDY.search, (*node.states, *dict(titles)))):
            return MISSING  # It is like no name, and finding that out would take longer.
        distance, found = names.meanings(text.strip("{} ") if _ONE_OF.fullmatch(text) else text)
        # NA is not a careless spelling of the state Na.
        is_mark = distance > 1 and text.strip() in MISSING_MARKS
        if len(found) == 1 and not (is_mark and node.states[found[0]] not in MISSING_MARKS):
            return found[0]
        return MISSING if is_missing(text) else aliases.get(text.strip(), UNKNOWN)

    texts = column.texts
    found = np.full(len(texts), UNKNOWN, dtype=np.min_scalar_type(-len(node.states) - 1))
    if len(texts) <= 2 * len(node.states) + len(MISSING_MARKS):
        found[:] = [by_name(text) for text in texts.tolist()]
        if not (found == UNKNOWN).any() and (
            not node.is_numeric or _are_names(texts[found >= 0].tolist(), node, mapped)
        ):
            return found
    # Not all are names, so a number means itself even where a state happens to be called so.
    by_number = _states_of_numbers(sheet, column, node)
    words = np.flatnonzero(by_number == UNKNOWN)
    if mapped:
        words = np.union1d(words, np.flatnonzero(_are_mapped(column, mapped)))
    found[:] = by_number
    meaning = cache(by_name)
    found[words] = [meaning(text) for text in texts[words]]
    return found


def measurements(sheet: Sheet, column: Column, node: Node) -> Floats:
    """For each text, its number on the scale of the intervals. For a quantity, 25% is 25."""
    numbers = column_numbers(sheet, column)
    return numbers.on_scale_of(np.array(node.bounds)) if node.bounds else numbers.written


def case_numbers(
    sheet: Sheet, heading: str, node: Node, mapped: Mapping[str, str | None]
) -> Floats:
    """For each row its measurement, or NaN."""
    column = sheet.column(heading)
    numbers = np.where(_are_mapped(column, mapped), np.nan, measurements(sheet, column, node))
    return numbers.take(column.codes)


def _are_mapped(column: Column, mapped: Mapping[str, str | None]) -> Bools:
    if not mapped:
        return np.zeros(len(column.texts), bool)
    return np.isin(np.strings.strip(column.texts), [*map(str, mapped)])


def _codes_of_measurements(sheet: Sheet, column: Column, mapped: Mapping[str, str | None]) -> Ints:
    if (floats := floats_of(column)) is not None and not (mapped or np.isinf(floats).any()):
        return codes_of_numbers(floats)
    found = np.zeros(len(column.texts), np.int8)
    words = np.flatnonzero(~np.isfinite(column_numbers(sheet, column).written))
    found[words] = MISSING
    words = words[column.texts[words] != ""]
    found[words] = [MISSING if is_missing(text) else UNKNOWN for text in column.texts[words]]
    found[_are_mapped(column, mapped)] = MISSING
    return found


def _are_names(texts: list[str], node: Node, mapped: Mapping[str, str | None]) -> bool:
    """Whether none is a number that is only like a state's name, as 1.234 may be a thousand."""
    return all(text in node.states or text in mapped or text[:1].isalpha() for text in texts)


def _states_of_numbers(sheet: Sheet, column: Column, node: Node) -> Ints:
    """As `Node.state_of`, for all texts at once. States named like numbers count as those."""
    landmarks = np.array(node.bounds or node.values or [*map(_number_or_nan, node.states)])
    if np.isnan(landmarks).all():
        return np.full(len(column.texts), UNKNOWN)
    numbers = column_numbers(sheet, column).on_scale_of(landmarks)
    if node.bounds is not None:
        if is_learned_from_zero(node):
            numbers = np.maximum(numbers, 0)
        inside = (numbers >= landmarks[0]) & (numbers <= landmarks[-1])
        return np.where(inside, interval_indices(landmarks, numbers), UNKNOWN)
    order = np.argsort(landmarks, kind="stable")
    first, past = (np.searchsorted(landmarks[order], numbers, side) for side in ("left", "right"))
    found = order[np.minimum(first, len(order) - 1)]
    return np.where((past - first == 1) & ~np.isnan(numbers), found, UNKNOWN)


def is_learned_from_zero(node: Node) -> bool:
    """Its first state is 0 only because its first cases had nothing lower."""
    return bool(node.moments and node.bounds and node.bounds[:2] == (0, 0))


def interval_indices(bounds: Floats, numbers: Floats) -> Ints:
    """An interval holds its lower bound, unless one of no width holds just that."""
    first, past = (np.searchsorted(bounds, numbers, side) for side in ("left", "right"))
    return np.minimum(np.where(past > first, first, first - 1), len(bounds) - 2)


def _number_or_nan(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return np.nan


def unknown_values(sheet: Sheet, column: Column, node: Node, found: Ints) -> list[UnknownValue]:
    rows = np.flatnonzero((found == UNKNOWN).take(column.codes))
    _, firsts = np.unique(column.codes[rows], return_index=True)
    numbers = column_numbers(sheet, column).written if node.bounds else None
    values: dict[str, UnknownValue] = {}
    for row in np.sort(rows[firsts]).tolist():
        text, code = column[row].strip(), column.codes[row]
        if text in values:
            values[text] = replace(values[text], count=values[text].count + int(column.tally[code]))
        elif len(values) < _MOST_UNKNOWN_IN_COLUMN:
            is_number = numbers is not None and not np.isnan(numbers[code])
            place, count = int(sheet.rows[row]), int(column.tally[code])
            values[text] = UnknownValue(column.heading, node, text, place, count, is_number)
    return [*values.values()]
