"""The file of cases that a network learned from: noting it, and reading it again."""

from __future__ import annotations

import os
import zlib
from dataclasses import replace
from functools import partial

from bnedit.learning.matching import Matched, heading_meant, match
from bnedit.learning.recutting import inner_cuts, with_fresh_cuts
from bnedit.learning.sheets import Sheet, read_sheet
from bnedit.model import FileError, ModelError, Network, Progress, no_progress
from bnedit.model.provenance import DataFile

_BLOCK = 2**22


def data_file(sheet: Sheet, headings: bool | None = None) -> DataFile | None:
    """Where a sheet that has just been read came from, if from a file."""
    if sheet.path is None:
        return None
    checksum = 0
    try:
        with open(sheet.path, "rb") as stored:
            for block in iter(partial(stored.read, _BLOCK), b""):
                checksum = zlib.crc32(block, checksum)
    except OSError as error:
        raise FileError(f"Could not read the file: {error.strerror}.", sheet.path) from None
    path = os.path.abspath(sheet.path).replace(os.sep, "/")
    return DataFile(path, f"crc32:{checksum:08x}", sheet.sheet_name, sheet.decimal, headings)


def remembering(net: Network, matched: Matched, data: DataFile | None) -> Network:
    """`net`, noting that it has learned from these cases.

    Confidence that was measured on another file is dropped.
    """
    known, nodes = net.provenance, matched.nodes
    left_out = (heading_meant(matched.sheet, heading) for heading in matched.choices.columns)
    columns = {**dict.fromkeys(left_out), **nodes}
    values = {
        name: {str(t): s for t, s in own.items()} for name, own in matched.choices.values.items()
    }
    choices = replace(matched.choices, columns=columns, values=values, weight=matched.weight)
    choices = replace(choices, subject=matched.keys.subject, step=matched.keys.step)
    if known.bins and not known.choices.columns:  # The nodes have just been made.
        made = {h: net[n] for h, n in nodes.items() if net[n].bounds and h not in choices.cuts}
        known = replace(known, found_cuts={h: inner_cuts(node) for h, node in made.items()})
    if known.data is not None and not is_same_data(known.data, data):
        known = replace(known, confidence=None)
    return net.replace(provenance=replace(known, data=data, choices=choices))


def is_same_data(known: DataFile, other: DataFile | None) -> bool:
    return other is not None and (known.checksum, known.sheet) == (other.checksum, other.sheet)


def changed_notice(known: DataFile, now: DataFile | None) -> tuple[str, ...]:
    if is_same_data(known, now):
        return ()
    return (f"{os.path.basename(known.path)} has changed since the network learned from it.",)


def remembered_cases(
    net: Network, progress: Progress = no_progress
) -> tuple[Matched, DataFile | None]:
    """The network's own file, read as it was before. The notices say if it has changed."""
    if (known := net.provenance.data) is None:
        raise ModelError("This network remembers no file of cases. Name one.")
    sheet = read_sheet(
        known.path,
        net,
        sheet=known.sheet,
        decimal=known.decimal,
        headings=known.headings,
        progress=progress,
    )
    now = data_file(sheet, known.headings)
    choices = net.provenance.choices.fitting(net, sheet.headings)
    matched = match(sheet.noting(*changed_notice(known, now)), net, choices)
    matched.check(choices.unknown)
    return matched, now


def brought_up_to_date(net: Network) -> tuple[Network, Matched]:
    """`net`, ready to learn again from its file, and the cases. A changed file is cut afresh."""
    (matched, now), known = remembered_cases(net), net.provenance
    if known.arrows and known.data and not is_same_data(known.data, now):
        net, notices = with_fresh_cuts(net, matched)
        if notices:
            matched = match(matched.sheet.noting(*notices), net, matched.choices.fitting(net))
    return remembering(net, matched, now), matched
