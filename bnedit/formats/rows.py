"""Checking and rescaling the rows of all of a file's tables in one pass."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from bnedit.formats.node_draft import NodeDraft
from bnedit.formats.report import Misread, Remarks
from bnedit.model import Bools, Floats, Table
from bnedit.model.definitions import ROW_SUM_TOLERANCE
from bnedit.model.frozen import greatest, least

_ROUNDING_NOISE = 1e-13
_LOOSE_SUM = 1e-3
_LARGEST_ENTRY = 1e300
UNFILLED = "Rows that are missing or all zeros are uniform until they are filled"
RESCALED = "Rows that did not sum to 1 are rescaled"


def repaired_tables(nodes: Sequence[NodeDraft], report: Remarks) -> dict[str, Table]:
    """Each node's table with rows that sum to 1. The tables share one read-only array."""
    if not nodes:
        return {}
    given: list[Any] = [node.table for node in nodes]
    flat = np.concatenate(given, axis=None)
    row_counts = [table.size // table.shape[-1] for table in given]
    widths = np.array([table.shape[-1] for table in given]).repeat(row_counts)
    if not (least(flat) >= 0 and greatest(flat) < _LARGEST_ENTRY):
        for node, table in zip(nodes, given, strict=True):
            _check_entries(node, table)
        # A program that computes the last entry as 1 less the rest may leave it just below 0.
        flat[flat < 0] = 0
    sums = np.add.reduceat(flat, np.add.accumulate(widths) - widths)
    errors = abs(sums - 1.0)
    worst = greatest(errors)
    unfilled: dict[str, Bools] = {}
    if not worst <= ROW_SUM_TOLERANCE:
        unfilled = _reported(nodes, np.split(sums, np.cumsum(row_counts)[:-1]), report)
        empty = ~(sums > 0)
        flat[empty.repeat(widths)] = 1
        sums[empty], errors[empty] = widths[empty], 1
    if not worst <= _ROUNDING_NOISE:
        flat /= np.where(errors > _ROUNDING_NOISE, sums, 1.0).repeat(widths)
    flat.setflags(write=False)

    tables, start = {}, 0
    for node, table in zip(nodes, given, strict=True):
        rows = flat[start : (start := start + table.size)].reshape(table.shape)
        if node.counts is None and node.name not in unfilled:
            tables[node.name] = Table.of_checked(rows)
        else:
            tables[node.name] = Table(rows, unfilled.get(node.name), counts=node.counts)
    return tables


def sums_to_one(table: Floats) -> bool:
    """Loosely: enough to tell in which order a file has its numbers."""
    with np.errstate(all="ignore"):
        return bool(np.abs(table.sum(axis=-1) - 1).max() < _LOOSE_SUM)


def _check_entries(node: NodeDraft, table: Floats) -> None:
    rows = table.reshape(-1, table.shape[-1])
    residue = ROW_SUM_TOLERANCE * (rows > 0).any(axis=1, keepdims=True)
    sound = (rows >= -residue) & (rows < _LARGEST_ENTRY)
    wrong = ~sound & ~np.isnan(rows).all(axis=1, keepdims=True)
    if wrong.any():
        row, column = np.argwhere(wrong)[0]
        raise Misread(
            f"Row {row + 1} of {node.name} holds {rows[row, column]}, which is not a probability.",
            node.table_place,
        )


def _reported(nodes: Sequence[NodeDraft], sums: list[Floats], report: Remarks) -> dict[str, Bools]:
    """Note the repairs, and give the unfilled rows of each node that has any."""
    unfilled = {}
    for node, own in zip(nodes, sums, strict=True):
        if (empty := ~(own > 0)).any():
            unfilled[node.name] = empty
            report.note(UNFILLED, node.name)
        errors = np.where(empty, 0, np.abs(own - 1))
        if errors.max() > ROW_SUM_TOLERANCE:
            report.note(RESCALED, f"{node.name} (sum {own[errors.argmax()]:.6g})")
    return unfilled
