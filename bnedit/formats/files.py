"""Opening and saving networks."""

from __future__ import annotations

import gzip
import os
import warnings
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from bnedit.formats.atomic import write_atomically
from bnedit.formats.reach import within_reach
from bnedit.formats.registry import NATIVE, Format, format_to_write, recognise, true_cause
from bnedit.formats.report import Remarks
from bnedit.formats.source import AnyPath, check_size, read_text
from bnedit.model import BneditError, FileError, Network
from bnedit.model.errors import UnknownName, did_you_mean
from bnedit.paths import EXAMPLES


class FormatWarning(UserWarning):
    """Something was repaired on loading, or is missing from a loaded or saved network."""


@dataclass(frozen=True)
class Opened:
    """A network with what reading it involved, as sentences.

    `notices` lists all that was repaired or not carried over. `unread` is the part of that list
    which saving over the file would lose.
    """

    network: Network
    format: Format
    notices: tuple[str, ...]
    unread: tuple[str, ...]


def read(path: AnyPath) -> Opened:
    """Read a file of any format, recognised by its content. Raises `FileError`."""
    report = Remarks()
    return Opened(*_read(path, report), report.notices, report.unread)


def _read(path: AnyPath, report: Remarks) -> tuple[Network, Format]:
    try:
        text = read_text(path)
        found = recognise(text, path)
        network = _drawable(found.module.read(text, report), report)
    except FileError as error:
        raise true_cause(error, path) from None
    except BneditError as error:
        raise FileError(str(error), os.fspath(path)) from error
    return _with_data_path(network, path, _resolved), found


def _with_data_path(net: Network, path: AnyPath, moved: Callable[[str, str], str]) -> Network:
    """Only the text of the path is worked on: the data file is not touched."""
    if (data := net.provenance.data) is not None:
        folder = os.path.dirname(os.path.abspath(path))
        data = replace(data, path=moved(folder, data.path).replace(os.sep, "/"))
        return net.replace(provenance=replace(net.provenance, data=data))
    return net


def _resolved(folder: str, data: str) -> str:
    path = os.path.expanduser(data) if data.startswith("~/") else os.path.join(folder, data)
    return os.path.normpath(path)


def _as_saved(folder: str, data: str) -> str:
    """Relative to `folder`, or to "~" where that would spell out the name of the user's home."""
    home = Path(os.path.expanduser("~"))
    if Path(data).is_relative_to(home) and not Path(folder).is_relative_to(home):
        return os.path.join("~", os.path.relpath(data, home))
    with suppress(ValueError):  # No relative path leads to another drive.
        data = os.path.relpath(data, folder)
    return os.path.join(".", data) if data.startswith("~") else data


def _drawable(net: Network, report: Remarks) -> Network:
    diagram = within_reach(net.diagram, report)
    return net if diagram is net.diagram else net.replace(diagram=diagram)


def load(path: AnyPath) -> Network:
    """The network in a file of any format. Each notice of `read` becomes a `FormatWarning`."""
    report = Remarks()
    network, _ = _read(path, report)
    _warn(path, report.notices)
    return network


@dataclass(frozen=True)
class PendingSave:
    """A file ready to be written, and what writing it would lose.

    `is_whole` if the file holds all of the network, so that any `losses` are of the old file.
    """

    path: AnyPath
    data: bytes
    losses: tuple[str, ...]
    is_whole: bool

    def write(self) -> None:
        write_atomically(self.path, self.data)


def prepare_save(net: Network, path: AnyPath, format: Format | None = None) -> PendingSave:
    """All of `save` but the writing, so that the losses can be shown first."""
    chosen = format or format_to_write(path)
    if not chosen.can_write:
        raise FileError(f"{chosen.name} can be read but not written.", os.fspath(path))
    lost = Remarks()
    packed = os.fspath(path).lower().endswith(".gz")
    try:
        net = _with_data_path(net, path, _as_saved)
        if chosen is not NATIVE and net.time is not None:
            from bnedit.formats.time.exporting import for_format

            net = for_format(net, chosen, lost)
        if net.has_quantities and not chosen.has_quantities:
            from bnedit.formats.quantities import quantities_of, with_intervals

            net = with_intervals(net, quantities_of(net), lost)
        net = net if chosen is NATIVE else _drawable(net, lost)
        # Half a surrogate pair has no UTF-8 form, but its escape is valid in JSON.
        data = chosen.module.write(net, lost).encode("utf-8", "backslashreplace")
        check_size(len(data), packed)
    except BneditError as error:
        raise FileError(f"Could not save as {chosen.name}. {error}", os.fspath(path)) from error
    if packed:
        data = gzip.compress(data, compresslevel=6, mtime=0)
    overwritten = () if chosen is NATIVE else _unread_in(path)
    return PendingSave(path, data, lost.notices + overwritten, not lost.notices)


def losses(net: Network, path: AnyPath, format: Format | None = None) -> list[str]:
    """What the format cannot hold, and what a foreign file now at `path` holds unread."""
    if (format or format_to_write(path)) is NATIVE:
        return []
    return list(prepare_save(net, path, format).losses)


def save(net: Network, path: AnyPath, format: Format | None = None) -> None:
    """Write `net` atomically, in the format that the suffix names unless one is given.

    Each of its `losses` becomes a `FormatWarning` before anything is written, so a warnings filter
    of "error" refuses a lossy save. Raises `FileError`, leaving the old file whole.
    """
    pending = prepare_save(net, path, format)
    _warn(path, pending.losses)
    pending.write()


def _unread_in(path: AnyPath) -> tuple[str, ...]:
    if not os.path.isfile(path) or not os.path.getsize(path):
        return ()
    try:
        return read(path).unread
    except FileError as error:
        return (f"The file being replaced cannot be opened, so all of it is lost. {error.cause}",)


def _warn(path: AnyPath, sentences: tuple[str, ...]) -> None:
    for sentence in sentences:
        warnings.warn(f"{os.fspath(path)}: {sentence}", FormatWarning, stacklevel=3)


def example_names() -> list[str]:
    return sorted(path.stem for path in EXAMPLES.glob("*.bnedit"))


def example(name: str) -> Network:
    """One of the networks that ship with bnedit, such as "sprinkler"."""
    names = example_names()
    if name not in names:
        raise UnknownName(
            f"There is no example {name!r}; there are {', '.join(names)}."
            + did_you_mean(name, names)
        )
    return load(EXAMPLES / f"{name}.bnedit")
