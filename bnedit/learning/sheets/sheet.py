"""A table of text, before anything is known about its meaning."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from bnedit.caching import cached_property
from bnedit.model import Bools, FileError, Floats, Ints
from bnedit.text.spreadsheet import unguard

MAX_COLUMNS = 20_000
MAX_CELLS = 2**30
_FEW_TEXTS, _MANY_TEXTS = 100, 1000
_IDENTITY = bytes(range(256))
_COLUMN_NUMBER = re.compile(r"(^| )\(column \d+\)$")


Texts: TypeAlias = NDArray[Any]
"""Of numpy's `StringDType`."""


@dataclass(frozen=True, eq=False)
class Column:
    """The texts that occur, seldom twice, and for each row an index into them.

    `categories` are the values that its type declares, in order, whether they occur or not.
    `is_text` says that its type is text, so that digits in it may be labels.
    """

    heading: str
    texts: Texts
    codes: Ints
    categories: tuple[str, ...] | None = None
    is_text: bool = False

    @classmethod
    def of(cls, heading: str, cells: Sequence[str]) -> Column:
        places = {text: place for place, text in enumerate(dict.fromkeys(cells))}
        codes = np.fromiter(map(places.__getitem__, cells), np.min_scalar_type(len(places)))
        return cls(heading, _as_texts([*places]), codes)

    @classmethod
    def coded(cls, heading: str, texts: list[str], codes: Ints) -> Column:
        """A code of -1 stands for an empty cell."""
        if codes.dtype.kind == "i" and codes.min(initial=0) < 0:
            texts, codes = ["", *texts], codes + 1
        if codes.dtype != np.uint8 or len(texts) > 255:
            codes = codes.astype(np.min_scalar_type(len(texts)), copy=False)
        return cls(heading, _as_texts(texts), codes)

    def __getitem__(self, row: int) -> str:
        return str(self.texts[self.codes[row]])

    @cached_property
    def tally(self) -> Ints:
        """How many rows hold each text."""
        return np.bincount(self.codes, minlength=len(self.texts))

    @property
    def is_blank(self) -> Bools:
        """For each text."""
        return np.equal(np.strings.str_len(np.strings.strip(self.texts)), 0)

    def taken(self, rows: Bools | slice) -> Column:
        codes = self.codes[rows]
        used = np.bincount(codes, minlength=len(self.texts)) > 0
        renumbered = (np.cumsum(used) - 1).astype(codes.dtype)
        return replace(self, texts=self.texts[used], codes=recoded(codes, renumbered))

    def unguarded(self) -> Column:
        """Without the apostrophes that keep a spreadsheet from running a cell."""
        if len(self.texts) < _FEW_TEXTS:
            has_apostrophe = "'" in "".join(self.texts.tolist())
        else:
            has_apostrophe = bool(np.strings.startswith(self.texts, "'").any())
        if not (has_apostrophe or self.heading.startswith("'")):
            return self
        texts = _as_texts([unguard(text) for text in self.texts])
        return replace(self, heading=unguard(self.heading), texts=texts)


class FloatColumn(Column):
    """A frame's measurements, one text a row. Those are spelled only when somebody reads them."""

    floats: Floats | None = None
    """None in a copy that `replace` made."""

    @classmethod
    def holding(cls, heading: str, floats: Floats) -> FloatColumn:
        column = cls.__new__(cls)
        codes = np.arange(len(floats), dtype=np.uint32)
        vars(column).update(heading=heading, codes=codes, floats=floats)
        return column

    @cached_property
    def texts(self) -> Texts:
        import polars as pl

        series = pl.Series(self.floats, nan_to_null=True)
        return _as_texts(series.cast(pl.String).fill_null("").to_list())


def floats_of(column: Column) -> Floats | None:
    return column.floats if isinstance(column, FloatColumn) else None


def recoded(codes: Ints, table: NDArray[Any]) -> NDArray[Any]:
    """`table.take(codes)`, which for single bytes is quicker as a translation."""
    if codes.dtype != np.uint8 or table.itemsize > 1:
        return table.take(codes)
    entries = table[:256].tobytes()
    if _IDENTITY.startswith(entries):
        return codes.view(table.dtype)
    translation = entries.ljust(256, b"\0")
    return np.frombuffer(bytearray(codes.data).translate(translation), table.dtype)


def _as_texts(texts: list[str]) -> Texts:
    return np.array(texts, dtype=np.dtypes.StringDType())


@dataclass(frozen=True, eq=False)
class Sheet:
    """Columns with distinct headings. `rows` holds each row's number as a spreadsheet shows it.

    `decimal` is "." or "," if the user said which marks decimals. `point_is_decimal` is false for
    the kind of file in which 1.234 may well be a thousand and more. `has_headings` is true if the
    user or the format says that the headings are no case.
    """

    columns: tuple[Column, ...]
    rows: Ints
    path: str | None = None
    notices: tuple[str, ...] = ()
    decimal: str | None = None
    point_is_decimal: bool = True
    sheet_names: tuple[str, ...] = ()
    sheet_name: str | None = None
    has_headings: bool = False
    first_row: int | None = None
    """The number of the row under the headings and units, even if it was empty and skipped."""

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def headings(self) -> list[str]:
        return [column.heading for column in self.columns]

    def column(self, heading: str) -> Column:
        return self.columns[self.headings.index(heading)]

    def taken(self, rows: Bools | slice) -> Sheet:
        columns = tuple(column.taken(rows) for column in self.columns)
        return replace(self, columns=columns, rows=self.rows[rows])

    def noting(self, *notices: str) -> Sheet:
        return replace(self, notices=(*self.notices, *notices))

    def error(self, cause: str) -> FileError:
        return FileError(cause, self.path)


def joined(parts: Sequence[Sheet]) -> Sheet:
    """The parts of one file, one under another."""
    if len(parts) == 1:
        return parts[0]
    return replace(
        parts[0],
        columns=tuple(map(_joined_column, zip(*(part.columns for part in parts), strict=True))),
        rows=np.concatenate([part.rows for part in parts]),
        notices=tuple(notice for part in parts for notice in part.notices),
    )


def _joined_column(parts: Sequence[Column]) -> Column:
    sizes, rows = [len(part.texts) for part in parts], sum(len(part.codes) for part in parts)
    if sum(sizes) < max(_MANY_TEXTS * len(parts), rows / 4):
        merged = Column.of(parts[0].heading, [t for part in parts for t in part.texts.tolist()])
    else:
        # Measurements seldom repeat, so looking for repeats would save nothing.
        texts = np.concatenate([part.texts for part in parts])
        merged = Column(parts[0].heading, texts, np.arange(len(texts), dtype=np.uint32))
    codes = [
        recoded(part.codes, merged.codes[start:end])
        for (start, end), part in zip(pairwise(accumulate(sizes, initial=0)), parts, strict=True)
    ]
    return Column(merged.heading, merged.texts, np.concatenate(codes))


def with_headings_as_case(sheet: Sheet) -> Sheet:
    """The sheet with its headings once more, as its first row."""
    cells = (Column.of(c.heading, [heading_as_written(c.heading)]) for c in sheet.columns)
    row = sheet.rows[:1] - 1 if len(sheet) else np.ones(1, dtype=int)
    return joined([replace(sheet, columns=tuple(cells), rows=row, notices=()), sheet])


def with_numbered_headings(sheet: Sheet) -> Sheet:
    columns = (replace(c, heading=f"Column {n}") for n, c in enumerate(sheet.columns, start=1))
    return replace(sheet, columns=tuple(columns))


def distinct_headings(cells: Sequence[str]) -> list[str]:
    """The headings, with a name for each blank one and a number after each repeat."""
    if len(cells) > MAX_COLUMNS:
        raise FileError(f"There are {len(cells):,} columns; the limit is {MAX_COLUMNS:,}.")
    headings: dict[str, None] = {}
    for index, cell in enumerate(cells):
        heading = cell if cell.strip() else f"(column {index + 1})"
        while heading in headings:
            heading = f"{heading} (column {index + 1})"
        headings[heading] = None
    return list(headings)


def heading_as_written(heading: str) -> str:
    """Without what `distinct_headings` added."""
    return _COLUMN_NUMBER.sub("", heading)
