"""Sequences in a sheet: a row for each subject and step, in any order, with steps left out."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple
from unicodedata import normalize

import numpy as np

from bnedit.formats.report import listed
from bnedit.learning.names import STEP_HEADINGS, SUBJECT_HEADINGS
from bnedit.learning.sheets import Column, Sheet
from bnedit.learning.timestamps import Moments, column_moments
from bnedit.model import MISSING, Cases, Finding, Floats, Ints, Network
from bnedit.model.cases import Sequences
from bnedit.model.matching import folded
from bnedit.model.time.series import Series
from bnedit.model.time.steps import MAX_STEPS
from bnedit.model.time.structure import time_of
from bnedit.text.wording import and_list, counted

_TIME_HEADINGS = (
    *STEP_HEADINGS,
    *("time", "timestamp", "date", "datetime", "period", "wave", "visit", "round"),
    *("hour", "day", "week", "month", "quarter", "year"),
)
_ENDS_IN_ID = re.compile(r".*([ _.-](?i:id)|[a-z]I[dD])")
_LEAST_FILLED = 0.2
"""If a spacing that is only guessed leaves fewer of the steps with a row, it is no spacing."""


class KeyColumns(NamedTuple):
    """The headings of the columns that say whose each row is, and when."""

    subject: str | None = None
    step: str | None = None


def key_columns(sheet: Sheet, net: Network, chosen: KeyColumns, free: Sequence[str]) -> KeyColumns:
    """Those that were not `chosen` are looked for among the `free` headings."""
    subject, step = keys = _usual_keys(chosen, free, time_of(net).unit)
    free = [heading for heading in free if heading not in keys]
    if step is None and free:
        raise sheet.error(
            f"The network runs over time. Say which column holds the step, and which the subject, "
            f"or leave out {listed([*map(repr, free)])} to take the rows in order."
        )
    if step and not subject and len(free) == 1 and sheet.column(step).tally.max(initial=0) > 1:
        subject = free[0]
    if step is not None and step == subject:
        raise sheet.error(f"The column {step!r} cannot hold both the subject and the step.")
    return KeyColumns(subject, step)


def _usual_keys(chosen: KeyColumns, free: Sequence[str], unit: str = "step") -> KeyColumns:
    free = [heading for heading in free if heading not in chosen]

    def first(words: Sequence[str]) -> str | None:
        by_word = {folded(heading).removesuffix("s"): heading for heading in reversed(free)}
        return next((by_word[word] for word in words if word in by_word), None)

    step = chosen.step or first([folded(unit).removesuffix("s"), *_TIME_HEADINGS])
    free = [heading for heading in free if heading != step]
    subject = chosen.subject or first(SUBJECT_HEADINGS)
    subject = subject or next((h for h in free if _ENDS_IN_ID.fullmatch(h.strip())), None)
    return KeyColumns(subject, step)


def unheeded_sequences(sheet: Sheet, nodes: Mapping[str, str | None]) -> list[str]:
    """A notice if `nodes`, by heading, were made of what looks like a subject or its steps."""
    subject, step = _usual_keys(KeyColumns(), sheet.headings)
    if not (subject and step and (made := [*filter(None, (nodes[subject], nodes[step]))])):
        return []
    whose, when = sheet.column(subject), sheet.column(step)
    if 2 * len(whose.texts) > len(sheet) or _repeats(whose.codes, when.codes):
        return []
    return [
        f"The columns {subject!r} and {step!r} look like sequences, but each row counts as a "
        f"separate case, and {and_list(made)} became {'nodes' if made[1:] else 'a node'}. "
        "To learn from sequences, draw a network over time and learn its tables."
    ]


def read_sequences(sheet: Sheet, net: Network, keys: KeyColumns) -> tuple[Sequences, list[str]]:
    """The sequence and step of each row, and notices of what had to be worked out."""
    subjects, notices = _subjects(sheet, keys)
    if keys.step is None or not len(sheet):
        order, steps = subjects.argsort(kind="stable"), np.empty_like(subjects)
        steps[order] = np.arange(len(order)) - subjects[order].searchsorted(subjects[order])
        return Sequences(subjects, steps), [
            *notices,
            "No column numbers the steps: each row is one.",
        ]
    column = sheet.column(keys.step)
    readings = [_steps(subjects, each) for each in column_moments(sheet, column, time_of(net).unit)]
    # Of two ways to read the dates, one without repeats and with even spacing was the one meant.
    if len(readings) > 1:
        distinct = [found for found in readings if not _repeats(subjects, found[0])]
        readings = distinct or readings[:1]
    even = [
        found for found in readings if len(found[0]) >= _LEAST_FILLED * _span(subjects, found[0])
    ]
    (steps, length), *others = even or readings[:1]
    if any((steps != other).any() for other, _ in others):
        raise sheet.error(
            f"The dates under {keys.step!r}, such as {column[0]!r}, could have the day or the "
            "month first. Write the year first, as in 2024-03-01."
        )
    sequences, total = Sequences(subjects, steps), _span(subjects, steps)
    if length and not even:
        raise sheet.error(
            f"The rows are not evenly spaced under {keys.step!r}: in steps of {length}, only "
            f"{len(steps):,} of {total:,} have a row. Name the network's step after the column, or "
            "after a length of time such as month; or number the steps in a column called step."
        )
    if total > MAX_STEPS:
        raise sheet.error(
            f"The sequences span {total:,} steps together; the limit is {MAX_STEPS:,}."
        )
    _refuse_repeats(sheet, keys, sequences)
    if length.partition(" ")[0] not in ("", "1"):
        notices.append(f"Took one step to be {length} under {keys.step!r}.")
    if total > len(steps):
        notices.append(f"No row for {counted(total - len(steps), 'step')}; counted as unobserved.")
    return sequences, notices


def _span(subjects: Ints, steps: Ints) -> int:
    return int(Sequences(subjects, steps).lengths.sum(dtype=float))


def _subjects(sheet: Sheet, keys: KeyColumns) -> tuple[Ints, list[str]]:
    if keys.subject is None:
        notice = "No column names a subject, so all rows are one sequence."
        return np.zeros(len(sheet), np.intp), [notice]
    column = sheet.column(keys.subject)
    if (blank := column.is_blank[column.codes]).any():
        raise sheet.error(
            f"Row {sheet.rows[blank.argmax()]} has no subject under {keys.subject!r}."
        )
    texts = [" ".join(normalize("NFKC", text).split()) for text in column.texts.tolist()]
    exact, loose = (
        np.unique(Column.of("", names).codes[column.codes], return_inverse=True)[1]
        for names in (texts, [text.casefold().rstrip(".") for text in texts])
    )
    # Codes such as aB and Ab are different subjects, which shows when they have the same step.
    if (
        keys.step is None
        or loose.max(initial=0) == exact.max(initial=0)
        or _repeats(loose, sheet.column(keys.step).codes)
    ):
        return exact, []
    firsts = np.unique(loose, return_index=True)[1][loose]
    row = int((exact != exact[firsts]).argmax())
    return loose, [f"Took {column[row]!r} and {column[firsts[row]]!r} to be one subject."]


def _repeats(subjects: Ints, steps: Ints) -> bool:
    order = np.lexsort((steps, subjects))
    return bool(((np.diff(subjects[order]) == 0) & (np.diff(steps[order]) == 0)).any())


def _steps(subjects: Ints, moments: Moments) -> tuple[Ints, str]:
    """And the length of a step, if that had to be guessed."""
    ticks, spacing = moments.ticks, moments.spacing
    starts = np.full(subjects.max() + 1, ticks.max())
    np.minimum.at(starts, subjects, ticks)
    # Steps that count from 0 or 1 do so for all. Years and dates start at each subject's first row.
    if moments.scale is None and spacing and ticks.min() in (0, spacing):
        starts[:] = ticks.min()
    elapsed = ticks - starts[subjects]
    if spacing or not elapsed.any():
        return elapsed // (spacing or 1), ""
    spacing = int(np.gcd.reduce(elapsed))
    return elapsed // spacing, moments.length_text(spacing)


def _refuse_repeats(sheet: Sheet, keys: KeyColumns, sequences: Sequences) -> None:
    places = sequences.places
    if (repeated := np.bincount(places)[places] > 1).any():
        first, second = np.flatnonzero(places == places[repeated.argmax()])[:2]
        cells = [f"{h} {sheet.column(h)[first].strip()!r}" for h in keys if h is not None]
        advice = "Keep one row for each." if keys.subject else "Say which column holds the subject."
        raise sheet.error(
            f"Rows {sheet.rows[first]} and {sheet.rows[second]} are the same step: "
            f"{', '.join(cells)}. {advice}"
        )


def check_constants(
    sheet: Sheet, net: Network, subjects: Ints, codes: Mapping[str, Ints], weights: Floats
) -> None:
    """Raises `FileError` if a subject's rows disagree on a constant, or on their weight."""
    columns = {
        f"{net[n].label}, which is constant": c for n, c in codes.items() if not net.varies(n)
    }
    for what, values in {**columns, "the weight, which is the sequence's": weights}.items():
        known = np.flatnonzero(values != MISSING)
        firsts = np.zeros(len(subjects), np.intp)
        firsts[subjects[known[::-1]]] = known[::-1]
        if len(odd := known[values[known] != values[firsts[subjects[known]]]]):
            first, second = sheet.rows[[firsts[subjects[odd[0]]], odd[0]]]
            raise sheet.error(f"Rows {first} and {second} have one subject, but differ in {what}.")


def case_findings(net: Network, cases: Cases, case: int) -> dict[str, Finding]:
    """What one case holds; over time, what its whole sequence does."""
    if (own := cases.sequences) is None:
        return {**cases.findings(case)}
    rows, findings = np.flatnonzero(own.subjects == own.subjects[case]), dict[str, Finding]()
    for name, codes in cases.codes.items():
        if not len(known := rows[codes[rows] != MISSING]):
            continue
        values: Sequence[Finding] = cases.states[name]
        places = codes[known]
        if name in cases.numbers:
            numbers, places = np.unique(cases.numbers[name][known], return_inverse=True)
            values = numbers.tolist()
        by_step = np.full(own.steps[rows].max() + 1, MISSING)
        by_step[own.steps[known]] = places
        findings[name] = Series(values, by_step) if net.varies(name) else values[places[0]]
    return findings
