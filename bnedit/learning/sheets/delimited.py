"""CSV and its relatives, Netica's case files among them."""

from __future__ import annotations

import csv
import io
import itertools
import re
from collections import Counter, deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
import polars as pl

from bnedit.learning.sheets.coding import coded_columns
from bnedit.learning.sheets.hashing import CellHasher
from bnedit.learning.sheets.header import ROWS_EXAMINED, Header, filled, find_header, skipped_above
from bnedit.learning.sheets.sheet import Column, Sheet, distinct_headings
from bnedit.model import FileError, Ints
from bnedit.model.matching import Names
from bnedit.text.wording import counted

_SPACES = " "
_ONE_COLUMN = "\x1f"
_SEPARATORS = ("\t", ";", ",", "|", _SPACES, _ONE_COLUMN)
_HEAD_BYTES = 2**19
_SAMPLE_BYTES = 2**16
_BLOCKS_AT_A_TIME = 2
_QUOTE, _LINE_FEED = b'"\n'
_NETICA_COMMENT = re.compile(rb"[ \t]*(?<!\S)(?://[^\n]*|/\*.*?(?:\*/|(\Z)))", re.DOTALL)
_NETICA_SET = re.compile(rb'"[^"\n]*"|(?<![^\s,])(~?[{[][^][{}()"\t\n]*[]}])(?![^\s,])')


class _Dialect(NamedTuple):
    separator: str
    header: Header
    rows: list[list[str]]
    line_counts: list[int]


class _Rows(NamedTuple):
    """A block as columns, and the places in it of the rows that ended early."""

    columns: tuple[Column, ...]
    length: int
    short: list[int]


class _BadRow(Exception):
    def __init__(self, place: int, fault: str) -> None:
        self.place, self.fault = place, fault


def delimited_parts(blocks: Iterator[bytes], nodes: Names[str], is_netica: bool) -> Iterator[Sheet]:
    """A sheet for each block. There is at least one."""
    if is_netica:
        blocks = _netica_as_csv(blocks)
    first = next(blocks, b"")
    while len(first) < _HEAD_BYTES and (more := next(blocks, b"")):
        first += more
    separator, header, rows, line_counts = _dialect(first, nodes, is_netica)
    headings = distinct_headings(rows[header.row])
    *_, body = first.split(b"\n", line_counts[header.row])
    notices, next_row = skipped_above(rows, header.row), header.row + 2

    for parsing in _started(itertools.chain([body], blocks), separator, headings):
        try:
            columns, length, short = parsing.result()
        except _BadRow as row:
            raise FileError(f"Row {next_row + row.place} {row.fault}") from None
        if short:
            notices += (
                f"{counted(len(short), 'row')} ended early, first row {next_row + short[0]}; "
                "the cells that are not there count as missing.",
            )
        numbers = np.arange(next_row, next_row := next_row + length)
        yield Sheet(columns, numbers, notices=notices, point_is_decimal=separator != ";")
        notices = ()


def _started(
    blocks: Iterator[bytes], separator: str, headings: list[str]
) -> Iterator[Future[_Rows]]:
    """numpy and polars let go of the interpreter, so several blocks are parsed at once."""
    with ThreadPoolExecutor(_BLOCKS_AT_A_TIME) as pool:
        waiting: deque[Future[_Rows]] = deque()
        hasher = CellHasher(separator, headings)
        for number, block in enumerate(blocks):
            if number == 0 and len(block) > 4 * _SAMPLE_BYTES:
                # The first row may hold units, which are no values of the later blocks.
                end = block.rfind(b"\n", 0, max(_SAMPLE_BYTES, len(block) // 32)) + 1
                sample = block[block.find(b"\n") + 1 : end]
                if separator != _SPACES and (tried := hasher.copy()).columns(sample):
                    hasher = tried
            waiting.append(pool.submit(_parsed, block, separator, headings, hasher.copy()))
            if len(waiting) > _BLOCKS_AT_A_TIME:
                yield waiting.popleft()
        yield from waiting


def _parsed(block: bytes, separator: str, headings: list[str], hasher: CellHasher) -> _Rows:
    if separator == _SPACES:
        block = _regular(block, separator)
    short: list[int] = []
    if hashed := hasher.columns(block):
        length, columns = hashed
    else:
        block, columns = block if separator == _SPACES else _regular(block, separator), {}
        length, short = _checked_rows(block, separator, len(headings))
    if rest := [index for index in range(len(headings)) if index not in columns]:
        columns.update(zip(rest, _columns(block, separator, headings, rest), strict=True))
    return _Rows(tuple(columns[index] for index in range(len(headings))), length, short)


def _netica_as_csv(blocks: Iterator[bytes]) -> Iterator[bytes]:
    """Without comments, and with quotes around the cells that may hold separators."""
    in_comment = False

    def line_ends(comment: re.Match[bytes]) -> bytes:
        nonlocal in_comment
        in_comment = comment[1] is not None
        return b"\n" * comment[0].count(b"\n")

    for block in blocks:
        if in_comment or b"/" in block:
            block = _NETICA_COMMENT.sub(line_ends, b"/* " + block if in_comment else block)
        if b"{" in block or b"[" in block:
            block = _NETICA_SET.sub(lambda cell: b'"%b"' % cell[1] if cell[1] else cell[0], block)
        yield block
    if in_comment:
        raise FileError("A comment opens with /* and does not close with */.")


def _dialect(block: bytes, nodes: Names[str], is_netica: bool) -> _Dialect:
    """The separator that makes the headings name most nodes, and then most rows equally wide."""
    head = block[: block.find(b"\n", _HEAD_BYTES) + 1 or None]
    head = b"".join(itertools.islice(io.BytesIO(head), 2 * ROWS_EXAMINED))
    if head.count(b"\0") > head.count(b"\n") * 8 + 8 or head.startswith((b"PAR1", b"%PDF")):
        raise FileError("This is not a table of cases. Save it as CSV or as an Excel workbook.")
    text = head.decode()

    def merit(dialect: _Dialect) -> tuple[bool, int, float]:
        rows = [row for row in dialect.rows[dialect.header.row :] if filled(row)]
        fitting = Counter(map(len, rows))[len(rows[0])]
        named = dialect.header.nodes_named
        convincing = named > 0 and 2 * fitting > len(rows)
        if dialect.separator == _ONE_COLUMN:
            return convincing, named, 0.5
        score = float(fitting if len(rows[0]) > 1 else 0)
        if dialect.separator == _SPACES and not is_netica:
            # Spaces also come inside cells, as under one heading, so they must fit much better.
            is_under_a_word = dialect.header.row == 1 and len(dialect.rows[0]) == 1
            score = 0 if is_under_a_word else score / 3
        return convincing, named, score

    found: list[tuple[tuple[bool, int, float], _Dialect]] = []
    for separator in _SEPARATORS:
        # Whole lines name one node at most, so they cannot beat headings that name two.
        as_lines = separator == _ONE_COLUMN and all(each[:2] < (True, 2) for each, _ in found)
        if separator in text or as_lines or (separator == _SPACES and is_netica):
            rows, line_counts = _first_rows(text, separator)
            if _has_row_names(rows, text):
                rows[0].insert(0, "")
            if header := find_header(rows, nodes):
                dialect = _Dialect(separator, header, rows, line_counts)
                found.append((merit(dialect), dialect))
    if not found:
        raise FileError("The file is empty.")
    return max(found, key=lambda each: each[0])[1]


def _first_rows(text: str, separator: str) -> tuple[list[list[str]], list[int]]:
    """Rows of cells, and how many lines have been read by the end of each."""
    reader = csv.reader(_lines(text, separator), delimiter=separator, skipinitialspace=True)
    rows, line_counts = [], []
    try:
        for row in itertools.islice(reader, ROWS_EXAMINED):
            rows.append(row)
            line_counts.append(reader.line_num)
    except csv.Error:
        pass  # The rows so far are enough to go by; reading them all reports the fault.
    return rows, line_counts


def _has_row_names(rows: list[list[str]], text: str) -> bool:
    """R's `write.table` starts each row with its number in quotes, and gives those no heading."""
    return (
        len(rows) > 1
        and re.match(r'.*\n"\d+"', text) is not None
        and all(len(row) == len(rows[0]) + 1 and row[0].isdigit() for row in rows[1:] if row)
        and any(row[-1] for row in rows[1:] if row)
    )


def _lines(text: str, separator: str) -> Iterator[str]:
    if separator == _SPACES:
        return (line.replace("\t", " ").strip() + "\n" for line in io.StringIO(text))
    return io.StringIO(text)


def _regular(block: bytes, separator: str) -> bytes:
    """The block as strict CSV, which is all that polars reads."""
    padded = separator == _SPACES and (
        block.startswith(b" ") or any(gap in block for gap in (b"  ", b"\t", b" \n", b"\n "))
    )
    if not padded and _quotes_are_regular(block, separator):
        return block
    text = block.decode()
    if separator != _SPACES:
        text = re.sub(rf'" +(?=[\n{re.escape(separator)}])', '"', text)
    output = io.StringIO()
    writer = csv.writer(output, delimiter=separator, lineterminator="\n")
    reader = csv.reader(
        _lines(text, separator), delimiter=separator, skipinitialspace=True, strict=True
    )
    row = 0
    try:
        for cells in reader:
            writer.writerow(cells)
            row += 1
    except csv.Error:
        raise _BadRow(row, "opens a quotation mark that does not close its cell.") from None
    return output.getvalue().encode()


def _quotes_are_regular(block: bytes, separator: str) -> bool:
    if b'"' not in block:
        return True
    letters = np.frombuffer(block, np.uint8)
    quotes = np.flatnonzero(letters == _QUOTE)
    # The block ends in a line feed, which index -1 finds for a quote at its very start.
    outside = np.concatenate([letters[quotes[::2] - 1], letters[quotes[1::2] + 1]])
    edges = (outside == ord(separator)) | (outside == _LINE_FEED) | (outside == _QUOTE)
    return len(quotes) % 2 == 0 and bool(edges.all())


def _checked_rows(block: bytes, separator: str, width: int) -> tuple[int, list[int]]:
    """The number of rows, and the places of short ones. Cells that cannot be placed are refused."""
    letters = np.frombuffer(block, np.uint8)
    is_gap, is_end = letters == ord(separator), letters == _LINE_FEED
    if b'"' in block:
        unquoted = ~np.logical_xor.accumulate(letters == _QUOTE)
        is_gap &= unquoted
        is_end &= unquoted
    ends = np.flatnonzero(is_end)
    if not len(ends):
        return 0, []
    starts = np.concatenate([[0], ends[:-1] + 1])
    widths = _bits_between(np.packbits(is_gap, bitorder="little"), ends) + 1

    def line(row: int) -> bytes:
        return block[starts[row] : ends[row]]

    def misfit(row: int, advice: str) -> _BadRow:
        sizes = f"{counted(widths[row], 'cell')} under {counted(width, 'heading')}"
        return _BadRow(row, f"has {sizes}. {advice}")

    for row in np.flatnonzero(widths > width).tolist():
        spare = line(row).rsplit(separator.encode(), widths[row] - width)[1:]
        if b"".join(spare).strip(b' "'):
            raise misfit(row, "A cell that holds the separator must be in quotation marks.")
    short = [row for row in np.flatnonzero(widths < width).tolist() if line(row).strip()]
    if short and separator == _SPACES:
        raise misfit(short[0], "Write * for a missing value.")
    return len(ends), short


def _bits_between(bits: Ints, ends: Ints) -> Ints:
    """How many bits are set from each end to the next. Whole words are counted at a time."""
    words = np.concatenate([bits, np.zeros(-len(bits) % 8, np.uint8)]).view("<u8")
    totals = np.cumsum(np.bitwise_count(words), dtype=np.int64)
    word, place = np.divmod(ends, 64)
    before: Ints = totals[word] - np.bitwise_count(words[word] >> place.astype("u8"))
    return np.diff(before, prepend=0)


def _columns(
    block: bytes, separator: str, headings: list[str], wanted: list[int]
) -> tuple[Column, ...]:
    schema = {str(index): pl.String for index in range(len(headings))}
    frame = pl.read_csv(
        separator.join(schema).encode() + b"\n" + block,
        separator=separator,
        schema=schema,
        columns=wanted,
        empty_string_is_null=False,
        truncate_ragged_lines=True,
    )
    return coded_columns([headings[index] for index in wanted], frame)
