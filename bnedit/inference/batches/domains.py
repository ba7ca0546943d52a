"""The range of states that each variable can still take in each case.

Besides what a case observes, two things narrow it when the tables are fixed. Zeros rule states
out, which generalised arc consistency finds (Mackworth, 1977, "On reading sketch maps"), here for
64 cases in each machine word. And a barren variable, with nothing observed or asked at or below
it, sums to 1 and needs no states at all (Shachter, 1986, "Evaluating influence diagrams").
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from bnedit.inference.batches.jit import compiled, subroutine
from bnedit.inference.factor_graph import FactorGraph
from bnedit.model import MISSING, Bools, Floats, Ints

_MOST_REVISED_ENTRIES = 100_000
_LEAST_SHARE_OF_ZEROS = 0.1
_WORDS = 4
CASES_AT_A_TIME = 64 * _WORDS
_PADDING = 16
"""Rows whose length is a power of two would push each other out of the processor's cache."""


class Domains(NamedTuple):
    """Variables × cases. The extent is 0 if a variable is barren, or zeros leave it no state."""

    first: Ints
    extents: Ints
    ruled_out: Bools


class Constraints(NamedTuple):
    """What narrows the domains. States are numbered through all variables, from their `starts`."""

    starts: Ints
    may_be_barren: Bools
    arrows: Ints
    """Rows of a child and its parent, children first."""
    narrowed: Bools
    """Whether a variable is a member of a table that is revised."""
    revisions: Ints
    """Rows of where a table starts and ends in `members`, and in `entries`: up, then down."""
    members: Ints
    entries: Ints
    """For each positive entry of a table in turn, the state of each member."""


def constraints(
    graph: FactorGraph,
    place: Mapping[int, int],
    tables: Sequence[Floats],
    targets: Sequence[int],
) -> Constraints:
    """For the variables that have a `place`. Without `tables`, only what is observed narrows."""
    starts = np.cumsum([0, *[graph.sizes[variable] for variable in place]])
    may_be_barren, narrowed = np.zeros((2, len(place)), bool)
    arrows, revisions, entries, end = [], [], [np.empty(0, np.uint32)], 0
    members: list[int] = []
    for variable in filter(place.__contains__, graph.order) if tables else ():
        family, table = [place[member] for member in graph.families[variable]], tables[variable]
        may_be_barren[family[-1]] = variable not in targets
        arrows += [(family[-1], parent) for parent in family[:-1]]
        most = min(_MOST_REVISED_ENTRIES, (1 - _LEAST_SHARE_OF_ZEROS) * table.size)
        if np.count_nonzero(table) <= most:
            narrowed[family] = True
            entries.append((np.argwhere(table) + starts[family]).ravel().astype(np.uint32))
            start, end = end, end + len(entries[-1])
            revisions.append((len(members), len(members) + len(family), start, end))
            members += family
    return Constraints(
        starts,
        may_be_barren,
        np.array(arrows[::-1], np.intp).reshape(-1, 2),
        narrowed,
        np.array(revisions[::-1] + revisions[1:], np.intp).reshape(-1, 4),
        np.array(members, np.intp),
        np.concatenate(entries),
    )


def domains_of(codes: Ints, rows: Ints, rules: Constraints) -> Domains:
    """For at most `CASES_AT_A_TIME` `rows` of `codes`, which is variables × cases."""
    is_run = rows[-1] - rows[0] == len(rows) - 1
    own = codes[:, rows[0] : rows[-1] + 1] if is_run else codes.take(rows, axis=1)
    first = np.zeros((len(codes), CASES_AT_A_TIME + _PADDING), np.int32)
    first[:, : len(rows)] = own
    found = Domains(first, np.empty_like(first), np.zeros(CASES_AT_A_TIME, bool))
    allowed, supported = np.zeros((2, rules.starts[-1], _WORDS), np.int64)
    _fill(rules, allowed, supported, found)
    return found


@compiled
def _fill(rules: Constraints, allowed: Ints, supported: Ints, found: Domains) -> None:
    """`found.first` holds the codes at the start. The other arrays have a bit for each case."""
    starts, arrows, (first, extents, ruled_out) = rules.starts, rules.arrows, found
    # What is observed. A variable that may be barren starts as such.
    for variable in range(len(first)):
        start, end = starts[variable], starts[variable + 1]
        for word in range(_WORDS * rules.narrowed[variable]):
            missing = 0
            for bit in range(64):
                code = first[variable, 64 * word + bit]
                missing |= (code == MISSING) << bit
                allowed[np.uintp(start + max(code, 0)), word] |= 1 << bit
            for state in range(start, end):
                allowed[state, word] |= missing
        open_extent = 0 if rules.may_be_barren[variable] else end - start
        for case in range(CASES_AT_A_TIME):
            extents[variable, case] = open_extent if first[variable, case] == MISSING else 1
            first[variable, case] = max(first[variable, case], 0)
    # The parents of what is not barren are not barren.
    for at in range(len(arrows)):
        child, parent = np.uintp(arrows[at, 0]), np.uintp(arrows[at, 1])
        size = np.int32(starts[arrows[at, 1] + 1] - starts[parent])
        for case in range(CASES_AT_A_TIME):
            is_needed = (extents[parent, case] == 0) & (extents[child, case] != 0)
            extents[parent, case] += size * is_needed
    # What zeros rule out.
    _revise(rules, allowed, supported)
    for variable in range(len(first)):
        for word in range(_WORDS * rules.narrowed[variable]):
            start, end, base = starts[variable], starts[variable + 1], 64 * word
            _enclose(
                allowed,
                supported,
                start,
                end,
                word,
                first[variable, base:],
                extents[variable, base:],
                ruled_out[base:],
            )


@subroutine
def _revise(rules: Constraints, allowed: Ints, supported: Ints) -> None:
    """Keep the states that some positive entry of each table uses, among the states kept."""
    starts, revisions, entries = rules.starts, rules.revisions, rules.entries
    for at in range(len(revisions)):
        width = revisions[at, 1] - revisions[at, 0]
        for entry in range(revisions[at, 2], revisions[at, 3], width):
            a = b = c = d = -1  # One for each of the words.
            for axis in range(width):
                state = entries[np.uintp(entry + axis)]
                a, b = a & allowed[state, 0], b & allowed[state, 1]
                c, d = c & allowed[state, 2], d & allowed[state, 3]
            for axis in range(width):
                state = entries[np.uintp(entry + axis)]
                supported[state, 0] |= a
                supported[state, 1] |= b
                supported[state, 2] |= c
                supported[state, 3] |= d
        for place in range(revisions[at, 0], revisions[at, 1]):
            for state in range(starts[rules.members[place]], starts[rules.members[place] + 1]):
                for word in range(_WORDS):
                    allowed[state, word], supported[state, word] = supported[state, word], 0


@subroutine
def _enclose(
    allowed: Ints,
    since: Ints,
    start: int,
    end: int,
    word: int,
    first: Ints,
    extents: Ints,
    ruled_out: Bools,
) -> None:
    """Narrow a variable, in one word's cases, to run from its first allowed state to its last.

    Going up, `since` gets the cases that allow a state up to this one. Going down, a state counts
    towards `first` if it lies before them all, and towards the extent if `later` has one too.
    """
    seen = later = 0
    for state in range(start, end):
        seen |= allowed[state, word]
        since[state, word] = seen
    for bit in range(64):
        first[bit] = 0
        ruled_out[bit] |= (~seen >> bit) & 1
        extents[bit] = 0 if extents[bit] else start - end  # A barren one stays at or below 0.
    for state in range(end - 1, start - 1, -1):
        later |= allowed[state, word]
        before, within = ~since[state, word] & seen, since[state, word] & later
        for half in range(2):
            low, inside = np.uint32(before >> 32 * half), np.uint32(within >> 32 * half)
            for bit in range(32):
                first[32 * half + bit] += np.uint32(low >> np.uint32(bit)) & 1
                extents[32 * half + bit] += np.uint32(inside >> np.uint32(bit)) & 1
    for bit in range(64):
        extents[bit] = max(extents[bit], 0)
