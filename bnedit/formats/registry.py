"""The formats, and which one a file's content or name calls for."""

from __future__ import annotations

import importlib
import os
import re
from dataclasses import dataclass
from functools import cache
from typing import Any

from bnedit.formats.source import AnyPath
from bnedit.model import FileError

_imported = cache(importlib.import_module)


@dataclass(frozen=True)
class Format:
    """A file format. Its module has `read(text, report)` and, if it can, `write(net, lost)`.

    If it holds steps, its `time_module` has `converted(net, lost)`, which restates a network so.
    """

    name: str
    suffixes: tuple[str, ...]
    can_write: bool
    module_name: str
    has_quantities: bool = False
    time_module: str = ""

    @property
    def module(self) -> Any:
        """Imported on first use, so that opening a file pays for one reader only."""
        return _imported(f"bnedit.formats.{self.module_name}")


NATIVE = Format("bnedit", (".bnedit",), True, "native", has_quantities=True)
XDSL = Format(
    "GeNIe XDSL", (".xdsl",), True, "xdsl", has_quantities=True, time_module="xdsl.plates"
)
NET = Format(
    "Hugin NET", (".net", ".oobn"), True, "hugin", has_quantities=True, time_module="hugin.clones"
)
DNE = Format("Netica DNE", (".dne", ".dnet"), True, "netica", time_module="netica.delays")
XMLBIF = Format("XMLBIF", (".xmlbif", ".bifxml", ".xbif", ".xml"), True, "xmlbif")
BIF = Format("BIF", (".bif",), True, "bif")
UAI = Format("UAI", (".uai",), True, "uai")
DSC = Format("DSC", (".dsc",), False, "dsc")
PGMX = Format("OpenMarkov PGMX", (".pgmx",), False, "pgmx")
JGUM = Format("pyAgrum JGUM", (".jgum",), False, "jgum")
FORMATS = (NATIVE, XDSL, NET, DNE, XMLBIF, BIF, UAI, DSC, PGMX, JGUM)

_FIRST_WORD = re.compile(r"(?>\s++|(?://|[%#])[^\n]*+|/\*.*?\*/)*+(\w+|.)", re.DOTALL)
_FIRST_VARIABLE = re.compile(r"\b(variable|node)[ \t]++[^\s{;]{1,200}+\s*+\{")
_BY_FIRST_WORD = {
    word: chosen
    for chosen, words in [
        (BIF, "network variable probability"),
        (NET, "net class node discrete continuous function decision utility potential"),
        (DNE, "bnet define"),
        (DSC, "belief diagnostic trouble"),
        (UAI, "bayes markov"),
    ]
    for word in words.split()
}
_BY_ROOT_ELEMENT = {"smile": XDSL, "bif": XMLBIF, "network": XMLBIF, "probmodelxml": PGMX}
_UNREAD_FORMATS = {
    ".elv": "in Elvira's format. Save it from OpenMarkov as .pgmx",
    ".neta": "Netica's binary format. Save it from Netica as .dne",
    ".hkb": "Hugin's binary format. Save it from Hugin as .net",
    ".bgum": "pyAgrum's binary format. Save it from pyAgrum as .jgum",
    ".dsl": "GeNIe's format before version 2. Save it from GeNIe as .xdsl",
    ".cmpx": "an AgenaRisk model, which bnedit does not read",
    ".xbl": "BayesiaLab's own format. Export it from BayesiaLab as .bif or .net",
}


def suffix_of(path: AnyPath) -> str:
    """The suffix in lower case, looking past a final `.gz`."""
    return os.path.splitext(os.fspath(path).lower().removesuffix(".gz"))[1]


def format_named_by(path: AnyPath) -> Format | None:
    suffix = suffix_of(path)
    return next((known for known in FORMATS if suffix in known.suffixes), None)


def format_to_write(path: AnyPath) -> Format:
    """The format that the suffix asks for. Raises `FileError` if it cannot be written."""
    chosen = format_named_by(path)
    if chosen and chosen.can_write:
        return chosen
    cause = f"{chosen.name} can be read but not written" if chosen else "The suffix names no format"
    offered = ", ".join(known.suffixes[0] for known in FORMATS if known.can_write)
    raise FileError(f"{cause}. Use one of {offered}.", os.fspath(path))


def recognise(text: str, path: AnyPath) -> Format:
    """The format of `text`. The name only decides whose error a damaged file gets."""
    start = _FIRST_WORD.match(text)
    if not start:
        raise FileError("The file is empty.")
    word = start[1].lower()
    if word == "<":
        root = re.search(r"<(?:\w+:)?(smile|bif|network|probmodelxml)[\s>/]", text, re.IGNORECASE)
        found = _BY_ROOT_ELEMENT[root[1].lower()] if root else None
    elif word == "{":
        marked = re.search(r'"format"\s*:\s*"bnedit"|"(?:cpt|GumJsonVersion)"\s*:', text)
        found = None if not marked else NATIVE if marked[0].startswith('"format"') else JGUM
    else:
        found = _BY_FIRST_WORD.get(word)
        if (found is BIF or word == "node") and _is_dsc(text):
            found = DSC
    if found := found or format_named_by(path):
        return found
    names = ", ".join(known.name for known in FORMATS)
    raise FileError(f"This is not a network in a format that bnedit reads ({names}).")


def _is_dsc(text: str) -> bool:
    """It declares nodes as NET does, and gives their tables as BIF does."""
    first = _FIRST_VARIABLE.search(text)
    return bool(first and first[1] == "node" and re.search(r"\bprobability\s*\(", text))


def true_cause(error: FileError, path: AnyPath) -> FileError:
    """`error`, unless the name shows that the file is in a format that bnedit does not read."""
    if (suffix := suffix_of(path)) in _UNREAD_FORMATS and os.path.isfile(path):
        return FileError(f"A {suffix} file is {_UNREAD_FORMATS[suffix]}.", os.fspath(path))
    return FileError(error.cause, os.fspath(path), error.line)
