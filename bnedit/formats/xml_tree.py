"""Parsing and printing XML. No entity is expanded and nothing is fetched."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from xml.etree.ElementTree import Element, ParseError, fromstringlist
from xml.parsers import expat

from bnedit.formats import limits
from bnedit.formats.report import Misread, Remarks
from bnedit.model import FileError

DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>'
# The text is decoded already, and XMLBIF 0.2 spells its declaration in a way no parser accepts.
_DECLARATION = re.compile(r"<\?xml\s[^>]*+>?", re.IGNORECASE)
_DOCTYPE = re.compile(r"<!DOCTYPE[^\[>]*+(?:\[.*?(?:\]\s*+>|\Z)|>)?", re.DOTALL)
_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_IN_TEXT = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "\r": "&#13;"})
_IN_ATTRIBUTE = _IN_TEXT | str.maketrans({'"': "&quot;", "\n": "&#10;", "\t": "&#9;"})


@contextmanager
def xml_document(text: str) -> Iterator[Element]:
    """The root element, without namespaces. A `Misread` at an element is given its line."""
    text = _DECLARATION.sub(_blanked, text, count=1)
    if "<!DOCTYPE" in text:
        text = _DOCTYPE.sub(_blanked, text)
    root = _parsed(text)
    try:
        yield root
    except Misread as error:
        if isinstance(error.place, Element):
            error.line = _line_of(text, list(root.iter()).index(error.place))
        raise


def _blanked(found: re.Match[str]) -> str:
    if (entity := found[0].find("<!ENTITY")) >= 0:
        line = found.string.count("\n", 0, found.start() + entity) + 1
        raise FileError("The file declares XML entities, which bnedit does not expand.", line=line)
    return " " + "\n" * found[0].count("\n")


def _parsed(text: str) -> Element:
    # Each part holds the interpreter until it is parsed, and the window must get its turns.
    size = max(2**18, len(text) // 32)
    try:
        root = fromstringlist([text[at : at + size] for at in range(0, len(text), size)])
    except ParseError as error:
        cause = expat.ErrorString(error.code)
        if cause in ("no element found", "unclosed token", "unclosed CDATA section"):
            cause = "it ends too early"
        raise FileError(f"The file is damaged: {cause}.", line=error.position[0]) from None
    level = [root]
    for _ in range(limits.MAX_NESTING):
        level = [child for parent in level for child in parent]
    if level:
        raise FileError(f"Elements are nested deeper than the limit of {limits.MAX_NESTING}.")
    if root.tag.startswith("{"):
        for element in root.iter():
            element.tag = element.tag.rpartition("}")[2]
    return root


def _line_of(text: str, index: int) -> int:
    lines: list[int] = []
    parser = expat.ParserCreate()
    parser.StartElementHandler = lambda *_: lines.append(parser.CurrentLineNumber)
    parser.Parse(text, True)
    return lines[index]


def attribute(element: Element, name: str) -> str:
    value = element.get(name, "")
    if not value.strip():
        raise Misread(f"<{element.tag}> has no {name}.", element)
    return value


def child_of(element: Element, tag: str) -> Element:
    found = element.find(tag)
    if found is None:
        raise Misread(f"<{element.tag}> has no <{tag}>.", element)
    return found


def opening(name: str, attributes: Mapping[str, str]) -> str:
    listed = (f' {key}="{text.translate(_IN_ATTRIBUTE)}"' for key, text in attributes.items())
    return f"<{name}{''.join(listed)}>"


def tag(name: str, text: str = "", attributes: Mapping[str, str] | None = None) -> str:
    """A whole element that holds only text."""
    start = opening(name, attributes or {})
    return f"{start}{text.translate(_IN_TEXT)}</{name}>" if text else f"{start[:-1]} />"


def nested(name: str, attributes: Mapping[str, str], lines: list[str]) -> list[str]:
    return [opening(name, attributes), *(f"\t{line}" for line in lines), f"</{name}>"]


def document(lines: list[str], lost: Remarks) -> str:
    text, count = _FORBIDDEN.subn("\ufffd", "\n".join([DECLARATION, *lines, ""]))
    if count:
        lost.note("Control characters, which XML forbids, are replaced")
    return text
