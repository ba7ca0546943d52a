"""Coding the columns that hold few different texts, straight from the bytes of a block of rows.

A cell's bytes and its column make a 64-bit key, which is looked up in one sparse table with open
addressing and multiplicative hashing (D. Knuth, "The Art of Computer Programming", section 6.4).
So no cell ever becomes a string, which is where a CSV parser spends its time. Two texts are taken
for one in about 2⁵⁶ pairs.
"""

from __future__ import annotations

import copy
import re
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from bnedit.learning.sheets.sheet import Column
from bnedit.model import Ints

_Keys: TypeAlias = NDArray[np.uint64]

_BYTES_AT_A_TIME = 2**19
_CELLS_AT_A_TIME = 2**16
"""More leave the processor's cache. With fewer, threads keep waiting for the interpreter."""
_FEW_TEXTS, _MOST_TEXTS = 64, 128
_LONGEST_TEXT = 64
_SCATTER, _STIR = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xD6E8FEB86659FD93)
_MARGIN = bytes(8) + b"\n"
_QUOTED = re.compile(r'\A"([^"]*)"\Z')


class CellHasher:
    """It knows the texts that it has met, so a copy codes the next block without finding them."""

    def __init__(self, separator: str, headings: Sequence[str]) -> None:
        self._separator, self._headings, width = ord(separator), headings, len(headings)
        self._usable = np.ones(width, dtype=bool)
        self._known: list[tuple[str, ...]] = [()] * width
        """For each column its texts, in the order of their codes."""
        self._salts = _stirred(np.arange(1, width + 1, dtype=np.uint64))
        bits = (2 * _MOST_TEXTS * width).bit_length()
        self._table, self._shift = np.zeros(2**bits, np.uint64), np.uint64(64 - bits)
        """A slot is 0, or a key XOR its code: one look-up both checks and codes a cell."""

    def copy(self) -> CellHasher:
        twin = copy.copy(self)
        for part in ("_usable", "_known", "_table"):
            setattr(twin, part, getattr(self, part).copy())
        return twin

    def columns(self, block: bytes) -> tuple[int, dict[int, Column]] | None:
        """The number of rows, and by position the columns of few, short texts.

        None unless each line plainly has a cell for each heading.
        """
        if not block or b"\0" in block:
            return None
        start, parts, has_quotes = 0, [], b'"' in block
        # New texts are slow to code, so the first few rows go ahead to find the usual ones.
        step = _BYTES_AT_A_TIME // (4 if any(self._known) else 64)
        while start < len(block):
            end = block.find(b"\n", start + step) + 1 or len(block)
            codes = self._code(b"".join([_MARGIN, memoryview(block)[start:end]]))
            # Only a column's texts can show that no separator or line end is inside its quotes.
            if codes is None or (has_quotes and not self._usable.all()):
                return None
            parts.append(codes.T)
            start, step = end, min(_BYTES_AT_A_TIME, _CELLS_AT_A_TIME * (end - start) // codes.size)
        by_column = np.empty((len(self._headings), sum(p.shape[1] for p in parts)), np.uint8)
        np.concatenate(parts, axis=1, out=by_column)
        columns = {}
        for index in np.flatnonzero(self._usable).tolist():
            texts = [*self._known[index]]
            if '"' in "".join(texts):
                texts = [_QUOTED.sub(r"\1", text) for text in texts]
                if '"' in "".join(texts):
                    return None
            columns[index] = Column.coded(self._headings[index], texts, by_column[index])
        return by_column.shape[1], columns

    def _code(self, lines: bytes) -> NDArray[np.uint8] | None:
        """The codes of whole lines, a row for each. The margin comes before them."""
        width, letters = len(self._usable), np.frombuffer(lines, np.uint8)[8:]
        is_line_end = letters == ord("\n")
        edges = (is_line_end | (letters == self._separator)).nonzero()[0]
        rows = np.count_nonzero(is_line_end) - 1
        if not rows or len(edges) != rows * width + 1 or not is_line_end[edges[::width]].all():
            return None
        keys = self._cell_keys(lines, edges)
        codes = self._table.take((keys >> self._shift).view(np.int64), mode="wrap")
        codes ^= keys
        is_missed = codes >= _MOST_TEXTS
        if not self._usable.all():
            is_missed.reshape(rows, width)[:] &= self._usable
        cells = is_missed.nonzero()[0]
        keys = keys.take(cells)
        while len(cells):
            slots = (keys >> self._shift).view(np.int64)
            if len(free := (self._table.take(slots) == 0).nonzero()[0]):
                # Of the cells that want a slot, the one whose number stays in it gets it.
                self._table[slots[free]] = free
                new = free[self._table[slots[free]].view(np.int64) == free]
                given = self._add(lines, edges, cells[new])
                self._table[slots[new]] = np.where(given < _MOST_TEXTS, keys[new] ^ given, 0)
            held = self._table.take(slots)
            codes[cells] = found = held ^ keys
            left = ((found >= _MOST_TEXTS) & self._usable.take(cells % width)).nonzero()[0]
            cells, keys = cells.take(left), keys.take(left)
            keys = np.where(held.take(left), _stirred(keys + _STIR), keys)
        return codes.astype(np.uint8).reshape(rows, width) if self._usable.any() else None

    def _cell_keys(self, lines: bytes, edges: Ints) -> _Keys:
        """A cell lies between two edges, and `words` has the eight bytes before each edge."""
        words = np.ndarray(len(lines) - 8, "<u8", lines, strides=(1,)).copy()
        keys: _Keys = words.take(edges[1:], mode="wrap")
        spare = edges[:-1] - edges[1:]
        spare += 9
        longer = (spare < 0).nonzero()[0]
        left = -spare.take(longer)
        spare <<= 3
        spare[longer] = 0
        keys >>= spare.view(np.uint64)
        if len(longer):
            self._usable[longer[left > _LONGEST_TEXT - 8] % len(self._usable)] = False
        for done in range(8, _LONGEST_TEXT, 8):
            if not len(longer):
                break
            more = _stirred(keys.take(longer)) + left.view(np.uint64) * _STIR
            keys[longer] = more + words.take(edges.take(longer) + done + 1)
            remain = (left > done).nonzero()[0]
            longer, left = longer.take(remain), left.take(remain)
        keys.reshape(-1, len(self._salts))[:] += self._salts
        keys *= _SCATTER
        return keys

    def _add(self, lines: bytes, edges: Ints, cells: Ints) -> _Keys:
        """The codes of the new texts in these cells; too large where a column is given up."""
        width, codes = len(self._known), np.full(len(cells), _MOST_TEXTS, np.uint64)
        columns, rows = cells % width, len(edges) // width
        # A new text in most rows is the sign of measurements, which are given up at once.
        most = min(max(rows * 0.7, _FEW_TEXTS), _MOST_TEXTS)
        self._usable &= np.bincount(columns, minlength=width) <= most
        kept = self._usable[columns].nonzero()[0]
        places = (kept, columns[kept], edges[cells[kept]] + 9, edges[cells[kept] + 1] + 8)
        for place, column, start, end in zip(*(each.tolist() for each in places), strict=True):
            codes[place] = len(self._known[column])
            self._known[column] += (lines[start:end].decode(),)
        self._usable[columns[codes >= _MOST_TEXTS]] = False
        return codes


def _stirred(keys: _Keys) -> _Keys:
    keys = keys * _SCATTER
    keys ^= keys >> np.uint64(32)
    keys *= _STIR
    return keys
