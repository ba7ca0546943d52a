"""Nodes for the columns of a sheet.

What a column declares is kept, distinct values stay distinct, and the node takes all its values.
"""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple, get_args
from weakref import WeakKeyDictionary

import numpy as np

from bnedit.formats.report import listed
from bnedit.learning.cuts import predictive_bounds
from bnedit.learning.first_row import check_headings
from bnedit.learning.intervals import date_cuts, interval_bounds, with_bracketed_bounds
from bnedit.learning.matching import Choices, column_weights, heading_meant, weight_heading
from bnedit.learning.names import is_error, is_missing
from bnedit.learning.numerals import Numbers, as_fractions, column_numbers
from bnedit.learning.sequences import unheeded_sequences
from bnedit.learning.sheets import Column, Sheet
from bnedit.learning.sheets.sheet import heading_as_written
from bnedit.learning.spellings import states_spelled
from bnedit.learning.values import case_numbers, states_of_texts
from bnedit.model import Bools, Continuous, Floats, ModelError, Network, Node
from bnedit.model.edits.nodes import unused_name
from bnedit.model.matching import tidied
from bnedit.model.numeric import interval_names, value_names
from bnedit.model.provenance import ColumnKind
from bnedit.text.gaps import MISSING_MARKS
from bnedit.text.periods import is_day_first, period_names, sortable_date

DEFAULT_BINS = 4
MAX_BINS = 100
_FINE_BINS = 16
_MOST_NUMBERS_AS_STATES = 8
_MOST_STATES = 100
_MOST_CATEGORIES = 1000
_FEW_STATES = 12
_NUMBERS_A_SLIP = 20
_FEWEST_WORDS_AMONG_CODES = 4
_MOST_SPELLINGS = 20 * _MOST_STATES
_IDENTIFIER = re.compile(
    r"(?i:(case|row|record)?[ _]?(id|idnum|index|no|nr|number|#)|.*[ _]id)|.*[a-z]I[Dd]"
)
_CODE = re.compile(r"0\d+|\d{16,}")
"""Digits that a number would lose: zeros in front, or more than a float holds."""


class _Unsuitable(Exception):
    """Why a column makes no node."""


class _Wish(NamedTuple):
    """How to read one column. `continuous` is for measurements of which nothing else is said."""

    bins: int
    kind: ColumnKind | None = None
    cuts: tuple[float, ...] = ()
    continuous: bool = False


_made: WeakKeyDictionary[Column, tuple[object, tuple[Node, list[str]]]] = WeakKeyDictionary()
"""So that a choice about one column costs nothing for the others."""


class Variables(NamedTuple):
    """A network without arrows, the choices that read the sheet for it, and what was left out."""

    network: Network
    choices: Choices
    notices: tuple[str, ...]


def default_bins(method: str | None) -> int:
    """Counted tables need many cases in each interval; smoothed ones gain from finer intervals."""
    return _FINE_BINS if method == "discriminative" else DEFAULT_BINS


def variables(sheet: Sheet, choices: Choices, bins: int = DEFAULT_BINS) -> Variables:
    """A node for each column that can make one, unless `choices` leaves it out."""
    if not 2 <= bins <= MAX_BINS:
        raise ModelError(f"Numbers go into 2 to {MAX_BINS} intervals, not {bins}.")
    if not len(sheet):
        raise sheet.error("There are no cases under the headings.")
    notices = check_headings(sheet)
    chosen = {heading_meant(sheet, heading): name for heading, name in choices.columns.items()}
    weight = weight_heading(sheet, choices, (h for h in sheet.headings if h not in chosen))
    nodes: dict[str, Node] = {}
    columns: dict[str, str | None] = dict.fromkeys(sheet.headings)
    not_available, choices = [], _checked(sheet, choices)
    for column in sheet.columns:
        name = chosen.get(column.heading, " ".join(tidied(column.heading).split()))
        if name is None or column.heading == weight:
            continue
        try:
            if not heading_as_written(column.heading) and column.heading not in chosen:
                raise _Unsuitable("it has no heading")
            mapped = {tidied(str(k)): v for k, v in choices.values.get(name, {}).items()}
            kind, cuts = choices.kinds.get(column.heading), choices.cuts.get(column.heading, ())
            wish = _Wish(bins, kind or ("intervals" if cuts else None), cuts, choices.continuous)
            key = unused_name(nodes, name), wish, sheet.decimal, mapped
            if column not in _made or _made[column][0] != key:
                _made[column] = key, _node(key[0], sheet, column, wish, mapped)
            node, own = _made[column][1]
        except _Unsuitable as reason:
            notices.append(f"Left out the column {name!r}: {reason}.")
            continue
        nodes[node.name], columns[column.heading] = node, node.name
        notices += own
        if (
            not (node.is_numeric or node.is_quantity or "NA" in (*node.states, *mapped))
            and "NA" in column.texts
        ):
            not_available.append(node.name)
    if not nodes:
        raise sheet.error(" ".join(["No column can become a node.", *notices[:5]]))
    if choices.cut_for is not None:
        notices += _cut_to_predict(
            sheet, nodes, replace(choices, columns=columns, weight=weight), bins
        )
    notices += unheeded_sequences(sheet, columns)
    if not_available:
        notices.append(f"Read 'NA' as a missing value, not a state, in {listed(not_available)}.")
    return Variables(Network(nodes), replace(choices, columns=columns, weight=weight), (*notices,))


def _checked(sheet: Sheet, choices: Choices) -> Choices:
    """With the sheet's own spelling of each heading."""
    for kind in choices.kinds.values():
        if kind not in get_args(ColumnKind):
            raise ModelError(f"A column is read as states, intervals or continuous, not {kind!r}.")
    return replace(
        choices,
        kinds={heading_meant(sheet, h): kind for h, kind in choices.kinds.items()},
        cuts={heading_meant(sheet, h): checked_cuts(h, cuts) for h, cuts in choices.cuts.items()},
        cut_for=choices.cut_for and heading_meant(sheet, choices.cut_for),
    )


def checked_cuts(heading: str, cuts: Sequence[float]) -> tuple[float, ...]:
    if not all(map(math.isfinite, cuts)) or not 0 < len(cuts) < MAX_BINS:
        raise ModelError(f"The cuts of {heading!r} are 1 to {MAX_BINS - 1} finite numbers.")
    if any(cuts.count(cut) > 2 for cut in cuts):
        raise ModelError(f"The cuts of {heading!r} hold a number more than twice.")
    return tuple(sorted(cuts))


def _cut_to_predict(sheet: Sheet, nodes: dict[str, Node], choices: Choices, bins: int) -> list[str]:
    """Cuts again, in `nodes`, each column of measurements that was not cut by hand."""
    assert choices.cut_for is not None
    if (name := choices.columns[choices.cut_for]) is None or nodes[name].is_quantity:
        return [f"No cuts can predict {choices.cut_for!r}, as it has no states or intervals."]
    column, idle = sheet.column(choices.cut_for), []
    states = states_of_texts(sheet, column, nodes[name], choices.values.get(name, {}))
    labels = states.take(column.codes)
    weights = column_weights(sheet, choices.weight) if choices.weight else np.ones(len(sheet))
    for heading, other in choices.columns.items():
        node = nodes[other] if other and other != name and heading not in choices.cuts else None
        if node and node.bounds and node.states == interval_names(node.bounds):
            numbers = case_numbers(sheet, heading, node, choices.values.get(node.name, {}))
            bounds, helps = predictive_bounds(numbers, labels, weights, bins)
            nodes[node.name] = Node(node.name, interval_names(bounds), bounds=bounds)
            idle += [] if helps else [node.name]
    return [f"No cut of {listed(idle)} predicts {name}; cut in two instead."] if idle else []


def node_of_column(sheet: Sheet, column: Column, bins: int) -> tuple[Node | None, list[str]]:
    """The node for one column, if it can make one, and notices."""
    try:
        return _node(column.heading, sheet, column, _Wish(bins), {})
    except _Unsuitable as reason:
        return None, [f"Left out the column {column.heading!r}: {reason}."]


def _node(
    name: str, sheet: Sheet, column: Column, wish: _Wish, mapped: Mapping[str, str | None]
) -> tuple[Node, list[str]]:
    bins, must_measure = wish.bins, wish.kind in ("intervals", "continuous")
    if column.categories is not None and not must_measure:
        return _declared_node(name, column, mapped), []
    numbers = column_numbers(sheet, column)
    # What the user gave a meaning to, such as 999 for "not asked", is no measurement.
    is_mapped = np.isin(np.strings.strip(column.texts), [*mapped]) if mapped else False
    is_number = ~np.isnan(numbers.written) & np.logical_not(is_mapped)
    if not must_measure and _are_codes(column, is_number):
        is_number[:] = False
    words: Counter[str] = Counter()
    for text, rows in zip(column.texts[~is_number], column.tally[~is_number].tolist(), strict=True):
        if (text := tidied(text)) in mapped:
            words.update({state: rows} if (state := mapped[text]) else {})
        elif not (text in MISSING_MARKS or is_error(text)):
            words[text] += rows
    tally = column.tally[is_number]
    numbers = Numbers(numbers.written[is_number], numbers.is_percent[is_number])
    distinct = np.unique(numbers.written)
    finite = np.isfinite(distinct)
    if len(distinct) and not wish.kind and _numbers_the_cases(name, distinct, len(sheet)):
        raise _Unsuitable("it numbers the cases")
    # A few words among many numbers are slips, which matching then reports with their rows.
    numbers_a_word = 1 if len(words) <= _FEW_STATES else _NUMBERS_A_SLIP
    is_measured = tally.sum() > numbers_a_word * words.total()
    if must_measure and finite.sum() < 2:
        raise _Unsuitable("it has fewer than two different numbers")
    if wish.kind == "states" and len(distinct) > _MOST_CATEGORIES:
        raise _Unsuitable(f"it has {len(distinct):,} different numbers, too many for states")
    has_many = finite.sum() > max(bins, _MOST_NUMBERS_AS_STATES)
    if must_measure or (is_measured and has_many and wish.kind != "states"):
        rows = np.bincount(np.searchsorted(distinct, numbers.written), tally).astype(np.float64)
        is_wanted, notices = wish.continuous and not wish.kind, []
        if is_wanted and rows.max() > rows.sum() / 2:
            usual = distinct[rows.argmax()]
            notices = [f"Read {name} as intervals: no normal fits, as it is mostly {usual:g}."]
        elif is_wanted or wish.kind == "continuous":
            return Node(name, definition=Continuous("Normal(0, 1)")), []
        if wish.cuts:
            # A cut given twice is a state of its own. None that would stay empty goes below it.
            has_floor = wish.cuts[1:2] == wish.cuts[:1] and wish.cuts[0] <= distinct[0]
            ends = [*([] if has_floor else [-math.inf]), *wish.cuts, math.inf]
            return Node(name, interval_names(ends), bounds=ends), []
        bounds = interval_bounds(distinct, rows, bins)
        if numbers.is_percent.any() and np.abs(bounds[np.isfinite(bounds)]).max() <= 1:
            bounds = as_fractions(bounds)
        return Node(name, interval_names(bounds.tolist()), bounds=bounds.tolist()), notices
    values, places = np.unique(numbers.on_scale_of(numbers.written), return_inverse=True)
    if len(values) > 1 and finite.all() and not words:
        return Node(name, _exact_names(values), values=values.tolist()), []
    if not len(values) and (periods := _period_node(name, words, bins)):
        return periods, []
    rows_of_values = np.bincount(places, tally).astype(int).tolist()
    words.update(dict(zip(_exact_names(values), rows_of_values, strict=True)))
    return _named_node(name, words)


def _declared_node(name: str, column: Column, mapped: Mapping[str, str | None]) -> Node:
    meant = (mapped.get(tidied(text), text) for text in column.categories or ())
    states = [*dict.fromkeys(state for state in meant if state and state.strip())]
    used = column.tally[~column.is_blank]
    if len(states) < 2 or not used.any():
        raise _Unsuitable("it has only one value" if used.any() else "it is empty")
    if len(states) > _MOST_CATEGORIES or (len(used) > _MOST_STATES and used.max() == 1):
        raise _Unsuitable(f"it has {len(states):,} categories")
    return with_bracketed_bounds(Node(name, states))


def _are_codes(column: Column, is_number: Bools) -> bool:
    """Whether its numbers are labels, as in the postcode 01067 or where its type is text."""
    texts = np.strings.strip(column.texts[is_number])
    if not len(texts):
        return False
    if not np.strings.isdecimal(texts).all():
        return column.is_text and len(texts) <= _FEW_STATES and _collide(texts.tolist())
    if len(column.texts) <= _MOST_STATES:
        others = column.texts[~(is_number | column.is_blank)].tolist()
        words = [text for text in others if not is_missing(text)]
        # One "?" among measurements is enough to make a data frame call them text.
        if len(words) >= _FEWEST_WORDS_AMONG_CODES or (column.is_text and not others):
            return True
    return any(map(_CODE.fullmatch, texts))


def _collide(texts: list[str]) -> bool:
    """As the versions 1.1 and 1.10 would."""
    return len({text.rstrip("0") if "." in text else text for text in texts}) < len({*texts})


def _numbers_the_cases(name: str, distinct: Floats, cases: int) -> bool:
    if _IDENTIFIER.fullmatch(name):
        return len(distinct) > min(cases / 2, _MOST_STATES)
    consecutive = len(distinct) == cases > _FEW_STATES and (np.diff(distinct) == 1).all()
    return bool(consecutive and distinct[0] in (0, 1))


def _exact_names(values: Floats) -> list[str]:
    """Names that read back as the values, with every digit that this takes."""
    return [
        name if "(" not in name and float(name) == value else repr(value).removesuffix(".0")
        for name, value in zip(value_names(values), values.tolist(), strict=True)
    ]


def _period_node(name: str, words: Counter[str], bins: int) -> Node | None:
    moments: Counter[str] = Counter()
    if not all(sortable_date(text, True) or sortable_date(text, False) for text in words):
        return None
    day_first = is_day_first(words)
    for text, rows in words.items():
        if (moment := sortable_date(text, day_first)) is None:
            if len(words) <= max(bins, _FEW_STATES):
                return None
            raise _Unsuitable(f"{text!r} could have the day or the month first")
        moments[moment] += rows
    if len(moments) <= max(bins, _FEW_STATES):
        return None
    distinct = sorted(moments)
    counts = np.array([moments[moment] for moment in distinct], dtype=np.float64)
    return Node(name, period_names(date_cuts(np.array(distinct), counts, bins)))


def _named_node(name: str, words: Counter[str]) -> tuple[Node, list[str]]:
    if len(words) > _MOST_SPELLINGS:
        raise _Unsuitable(f"it has {len(words):,} different texts")
    states, notices = states_spelled(name, words)
    if len(states) < 2:
        raise _Unsuitable("it has only one value" if states else "it is empty")
    filled = words.total()
    if len(states) > min(_MOST_STATES, max(_FEW_STATES, filled / 2)) or len(states) == filled > 3:
        raise _Unsuitable(f"it has {len(states):,} different texts")
    rare = [repr(state) for state in states if words[state] <= min(2, filled // 100)]
    if rare and len(states) <= _FEW_STATES:
        notices.append(f"Check for slips: {name} is rarely {listed(rare)}.")
    return with_bracketed_bounds(Node(name, states)), notices
