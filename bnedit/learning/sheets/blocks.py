"""A text file of any size as blocks of whole rows, in UTF-8 with line feeds."""

from __future__ import annotations

import codecs
import gzip
import io
import itertools
import os
import zlib
from collections.abc import Iterator
from typing import BinaryIO, cast

from bnedit.formats.source import decoded
from bnedit.model import FileError, Progress

BLOCK_BYTES = 2**23
_LEAST_BLOCK_BYTES = 2**20
_LOOK_AHEAD = 2**16
MAX_ROW_BYTES = 2**24
_MOST_LINES_IN_CELL = 200


def read_blocks(stored: io.BufferedReader, progress: Progress) -> Iterator[bytes]:
    size = max(os.fstat(stored.fileno()).st_size, 1)
    rest = b""
    try:
        # A small file makes a few blocks too, so that every core has one.
        for piece in _pieces(stored, min(BLOCK_BYTES, max(size // 8 + 1, _LEAST_BLOCK_BYTES))):
            if b'"' in rest or b'"' in piece or b"\n" not in piece:
                rest, piece = b"", rest + piece
            end = _end_of_rows(piece)
            block, rest = rest + piece[:end], piece[end:]
            if len(rest) > MAX_ROW_BYTES:
                raise FileError(f"A row is longer than the limit of {MAX_ROW_BYTES:,} bytes.")
            if end:
                yield _plain(block)
            progress(min(stored.tell() / size, 1))
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise FileError("The gzipped file is damaged or cut short.") from None
    if rest:
        yield _plain(rest).removesuffix(b"\n") + b"\n"


def _pieces(stored: io.BufferedReader, size: int) -> Iterator[bytes]:
    stream = gzip.GzipFile(fileobj=stored) if stored.peek(2).startswith(b"\x1f\x8b") else stored
    if stream.peek(2).startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        # In UTF-16 the byte of a line feed is also half of other letters, so rows cannot be cut.
        text = codecs.getreader("utf-16")(cast(BinaryIO, stream), "replace")
        return (piece.encode() for piece in iter(lambda: text.read(size, size), ""))
    return _whole_lines(stored, size) if stream is stored else iter(lambda: stream.read(size), b"")


def _whole_lines(stored: io.BufferedReader, size: int) -> Iterator[bytes]:
    """Looking ahead for where to stop saves a copy of each block."""
    for stop in itertools.count(size, size):
        start = stored.tell()
        near = stored.seek(max(start, stop - _LOOK_AHEAD))
        tail = stored.read(stop - near)
        if near + len(tail) == stop and b"\n" in tail:
            stop = near + tail.rfind(b"\n") + 1
        stored.seek(start)
        if not (piece := stored.read(stop - start)):
            return
        yield piece


def _end_of_rows(data: bytes) -> int:
    """Just past the last line end that is not inside quotes, or 0."""
    # A carriage return at the very end may be the first half of a Windows line end.
    last = end = data.rfind(b"\n") + 1 or data.rfind(b"\r", 0, -1) + 1
    if b'"' not in data:
        return last
    quotes = data.count(b'"', 0, end)
    for _ in range(_MOST_LINES_IN_CELL):
        if quotes % 2 == 0:
            return end
        earlier = data.rfind(b"\n", 0, end - 1) + 1
        quotes, end = quotes - data.count(b'"', earlier, end), earlier
    return last


def _plain(block: bytes) -> bytes:
    if not block.isascii():
        block = decoded(block).encode().removeprefix(codecs.BOM_UTF8)
    return block.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in block else block
