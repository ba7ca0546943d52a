"""Getting a file's text."""

from __future__ import annotations

import gzip
import io
import math
import os
import re
import stat
import zlib
from typing import TypeAlias

from charset_normalizer import from_bytes

from bnedit.formats import limits
from bnedit.model import FileError

AnyPath: TypeAlias = str | os.PathLike[str]

_GZIP_START = b"\x1f\x8b"
_DOS_END = "\x1a"
_PIECE = 2**16
_WESTERN = ("cp1252", "latin_1")
# Writers put the Western names and UTF-8 on files of either kind, so only other names count.
_XML_ENCODING = re.compile(
    rb"""\s*<\?xml[^>]*encoding=["'](?!utf|us-ascii|(?:iso-8859-1|windows-1252)\b)([\w-]+)""",
    re.IGNORECASE,
)


def read_text(path: AnyPath) -> str:
    """The file's text, unpacked if it is gzipped, with every line ending in a line feed."""
    data = _stored_bytes(path)
    text = decoded(_unpacked(data) if data.startswith(_GZIP_START) else data)
    text = text.removesuffix(_DOS_END)
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _stored_bytes(path: AnyPath) -> bytes:
    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):
            raise FileError("This is a folder or device, not a file.")
        check_size(status.st_size, packed=False)
        with io.FileIO(path) as stream:
            return stream.readall()
    except FileNotFoundError:
        raise FileError("There is no such file.") from None
    except OSError as error:
        raise FileError(f"Could not read the file: {error.strerror}.") from None


def _unpacked(data: bytes) -> bytes:
    pieces: list[bytes] = []
    try:
        with gzip.GzipFile(fileobj=io.BytesIO(data)) as stream:
            while piece := stream.read(_PIECE):
                pieces.append(piece)
                check_size((len(pieces) - 1) * _PIECE + len(piece), packed=True)
    except (OSError, EOFError, zlib.error):
        raise FileError("The gzipped file is damaged or cut short.") from None
    return b"".join(pieces)


def check_size(size: int, packed: bool) -> None:
    limit = limits.MAX_UNPACKED_BYTES if packed else limits.MAX_FILE_BYTES
    if size > limit:
        verb = "unpacks to" if packed else "is"
        raise FileError(f"The file {verb} more than the limit of {limit:,} bytes.")


def decoded(data: bytes) -> str:
    """The text as UTF-8, as UTF-16 if so marked, or else as XML declares or the Western way."""
    declared = _XML_ENCODING.match(data)
    # Judging a sample by its looks garbles short UTF-8, so the sample is one byte and any passes.
    matches = from_bytes(
        data,
        cp_isolation=["utf_8", "utf_16", *([declared[1].decode()] if declared else _WESTERN)],
        preemptive_behaviour=False,
        steps=1,
        chunk_size=1,
        threshold=math.inf,
    )
    if not matches:
        raise FileError("The file is not in the encoding that it declares.", line=1)
    return str(matches.best())
