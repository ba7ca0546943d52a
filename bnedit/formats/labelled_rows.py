"""The `probability` blocks of BIF and DSC, whose rows say which parent states they belong to."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Sequence
from itertools import product

import numpy as np

from bnedit.formats.draft import Draft
from bnedit.formats.node_draft import NodeDraft
from bnedit.formats.numbers import json_numbers, numbers_in
from bnedit.formats.report import Misread, excerpt
from bnedit.formats.scanner import STRING, Scanner, unquoted
from bnedit.model import Floats
from bnedit.text.wording import counted

_NAME = re.compile(rf'{STRING}|[^\s,"]+')
_BRACKETED = r"[(\[][^][()]*+[])]|[][] ?[-+.\w]++ ?, ?[-+.\w]++ ?[][]"
_UP_TO_A_COMMA = re.compile(rf"(?>{_BRACKETED}|[^,])++")
_UP_TO_A_BLANK = re.compile(rf"(?>{_BRACKETED}|[^\s,])++")
_BLOCK_REST = re.compile(rf'(?>[^"{{}}]++|{STRING})*+\}}')
_STATEMENT = re.compile(rf'\s*+((?>[^";}}]++|{STRING})*+)(?:;|(?=\}}))')
_KEYWORD = re.compile(r"(table|default|property)\b", re.IGNORECASE)


def names_in(text: str, count: int | None = None) -> list[str]:
    """Names separated by commas or blanks. Between commas, a name may itself hold blanks.

    A comma within brackets, as in the interval `(0, 5]`, is part of its name.
    """
    if '"' not in text and ("," in text or count == 1):
        ways = [text.split(",")]
        if "(" in text or "[" in text or "]" in text:
            ways = [_UP_TO_A_COMMA.findall(text), *ways, _UP_TO_A_BLANK.findall(text)]
        for names in ways:
            if count in (None, len(names)) and all(names := list(map(str.strip, names))):
                return names
    return list(map(unquoted, _NAME.findall(text)))


def block_body(scanner: Scanner) -> str:
    """Step over the rest of a block without inner braces, and give the text before its end."""
    start, end = scanner.at, scanner.text.find("}", scanner.at)
    body = scanner.text[start:end]
    if end >= 0 and '"' not in body and "{" not in body:
        scanner.at = end + 1
        return body
    if not (found := scanner.match(_BLOCK_REST)):
        cause = "The file ends too early: this" if end < 0 else "This"
        raise Misread(f"{cause} table has no closing brace.", start - 1)
    return found[0][:-1]


def read_block(draft: Draft, header: str, body: str, at: int, by_index: bool = False) -> None:
    """Link and fill a node. `body` starts at the offset `at`. DSC labels rows `by_index`."""
    node, parents = linked(draft, header, at)
    shape = draft.shape(node)
    labels = index_labels(parents) if by_index else [parent.identifiers for parent in parents]
    node.table = _plain_table(body, labels, shape)
    if node.table is None:
        node.table = _any_table(draft, node, body, at, labels, shape)


def index_labels(parents: list[NodeDraft]) -> list[Sequence[str]]:
    return [list(map(str, range(len(parent.states)))) for parent in parents]


def linked(draft: Draft, header: str, at: int) -> tuple[NodeDraft, list[NodeDraft]]:
    """The node that `child | parents` is about, and the parents that it now has."""
    child, bar, rest = header.partition("|")
    if bar and '"' not in header:
        child, parent_names = child.strip(), list(map(str.strip, rest.split(",")))
        if parent_names[0] not in draft.nodes:
            parent_names = names_in(rest.replace(",", " "))
    elif (child := header.strip()) in draft.nodes:
        parent_names = []
    else:
        child, *parent_names = [name for name in names_in(header) if name != "|"] or [""]
    if child not in draft.nodes or not all(map(draft.nodes.__contains__, parent_names)):
        child, *parent_names = _as_declared(draft, [child, *parent_names])
    node = draft.node(child, at - 1)
    return node, draft.link(node, parent_names, at - 1)


def _as_declared(draft: Draft, names: list[str]) -> list[str]:
    """Each name in the letter case of the one node that it can mean."""
    folded = Counter(map(str.casefold, draft.nodes))
    only = {known.casefold(): known for known in draft.nodes if folded[known.casefold()] == 1}
    return [only.get(name.casefold(), name) for name in names]


def _plain_table(body: str, labels: list[Sequence[str]], shape: tuple[int, ...]) -> Floats | None:
    """The table in bulk, if the block holds one sound row for each combination and nothing else."""
    width = shape[-1]
    if not labels:
        count, text = 1, body.lstrip().removeprefix("table ")
    else:
        parts = body.replace(")", "(").split("(")
        count = math.prod(shape) // width
        if len(parts) != 2 * count + 1 or parts[0].strip():
            return None
        given = parts[1::2]
        if given[0][:1] == " ":
            given = list(map(str.strip, given))
        rows = dict(zip(given, parts[2::2], strict=True))
        if len(rows) != count:
            return None
        separator = ", " if ", " in given[0] else "," if "," in given[0] else " "
        try:
            text = "".join(map(rows.__getitem__, map(separator.join, product(*labels))))
        except KeyError:
            return None
    text = text.replace(":", " ").rstrip()
    if "," not in text:
        text = ",".join(text.split()).replace(",;", ";").replace(";,", ";")
    table = json_numbers(f"[[{text[:-1].replace(';', '],[')}]]") if text[-1:] == ";" else None
    return table.reshape(shape) if table is not None and table.shape == (count, width) else None


def _any_table(
    draft: Draft,
    node: NodeDraft,
    body: str,
    start: int,
    labels: list[Sequence[str]],
    shape: tuple[int, ...],
) -> Floats | None:
    """Labelled rows, then `table`, then `default` for what is left."""
    rows, whole = statements(draft, node, body, start, labels)
    if "table" in whole:
        table = draft.child_slowest(node, whole["table"], shape)
    elif "default" in whole:
        table = np.broadcast_to(whole["default"], shape).copy()
    elif not rows:
        return None
    elif len(rows) < math.prod(shape[:-1]):
        missing = next(index for index in np.ndindex(shape[:-1]) if index not in rows)
        label = ", ".join(own[index] for own, index in zip(labels, missing, strict=True))
        raise Misread(f"The table of {node.name} lacks the row ({label}).", start - 1)
    else:
        table = np.empty(shape)
    for index, numbers in rows.items():
        table[index] = numbers
    return table


def statements(
    draft: Draft, node: NodeDraft, body: str, start: int, labels: list[Sequence[str]]
) -> tuple[dict[tuple[int, ...], Floats], dict[str, Floats]]:
    """The labelled rows by their parent states, and the numbers of `table` and `default`."""
    rows: dict[tuple[int, ...], Floats] = {}
    whole: dict[str, Floats] = {}
    indices = [{label: index for index, label in enumerate(own)} for own in labels]
    for statement in _STATEMENT.finditer(body + "}"):
        text, at = statement[1], start + statement.start(1)
        if not text:
            continue
        keyword = _KEYWORD.match(text)
        kind = keyword[1].lower() if keyword else "row" if text[0] == "(" else "table"
        if kind == "property":
            draft.report.skip("Properties of tables", node.name)
            continue
        label, _, rest = text[1:].rpartition(")") if kind == "row" else ("", "", text)
        rest = re.sub("[,:=]", " ", rest[keyword.end() if keyword else 0 :])
        numbers = numbers_in(rest, f"The table of {node.name}", at)
        if kind != "table" and numbers.size != len(node.states):
            given = counted(numbers.size, "number")
            raise Misread(f"A row of {node.name} has {given} for {len(node.states)} states.", at)
        if kind != "row":
            if whole.setdefault(kind, numbers) is not numbers:
                raise Misread(f"{node.name} is given a second {kind!r}.", at)
        elif rows.setdefault(_row_index(node, label, indices, at), numbers) is not numbers:
            raise Misread(f"The table of {node.name} repeats the row ({label.strip()}).", at)
    return rows, whole


def _row_index(
    node: NodeDraft, label: str, indices: list[dict[str, int]], at: int
) -> tuple[int, ...]:
    names = names_in(label, len(indices))
    if len(names) != len(indices):
        raise Misread(
            f"The row {excerpt(label)} of {node.name} names {len(names)} states "
            f"for {len(indices)} parents.",
            at,
        )
    for parent, name, known in zip(node.parents, names, indices, strict=True):
        if name not in known:
            raise Misread(f"A row of {node.name} has {excerpt(name)}, no state of {parent}.", at)
    return tuple(known[name] for name, known in zip(names, indices, strict=True))
