"""A row of probabilities for each combination of parent states."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bnedit.model.definitions.base import BaseDefinition, FamilyEdit, StatesEdit
from bnedit.model.definitions.probabilities import (
    ROW_SUM_TOLERANCE,
    TYPED_SUM_TOLERANCE,
    check_table_size,
    conditional,
    moved,
    probability_rows,
    what_is_left,
)
from bnedit.model.errors import ModelError
from bnedit.model.frozen import Bools, Floats, Ints, frozen_array


class Tabulated(BaseDefinition):
    """A definition that holds its whole table. Rows are counted with the last parent fastest."""

    table: Floats
    unfilled: Bools | None

    @property
    def shape(self) -> tuple[int, ...]:
        return self.table.shape

    @property
    def parameter_count(self) -> int:
        return self.table.size - self.table.size // self.shape[-1]

    @property
    def rows(self) -> Floats:
        return self.table.reshape(-1, self.shape[-1])

    @property
    def blocks(self) -> tuple[Floats, ...]:
        """The `rows`, as the arrays that inference reads."""
        return (self.table,)

    @property
    def has_rows_to_fill(self) -> bool:
        return self.unfilled is not None

    def rows_to_fill(self) -> Ints:
        return np.arange(0) if self.unfilled is None else np.flatnonzero(self.unfilled)


class Interpolation(NamedTuple):
    """How rows were interpolated, with a weight for each parent, or none if all count the same.

    `outdated` says that the anchors, parents or states have changed since.
    """

    weights: tuple[float, ...] = ()
    slide: bool = False
    outdated: bool = False


_PLAIN = Interpolation()
MOST_WORTH = 1e15


@dataclass(frozen=True, eq=False, init=False)
class Table(Tabulated):
    """One distribution for each combination of parent states.

    `table` has an axis for each parent, in order, and then the node's. It is always valid, and it
    is all that inference reads. The rest records how the numbers came about:

    - `unfilled`, a flag a row: nobody has given this row's numbers yet.
    - `drafts`, shaped like `table`: typed rows that do not sum to 1 yet, and NaN elsewhere.
    - `counts`, a number a row: the cases behind a learned row.
    - `worth`, a number a row: its `sample_sizes`, as an expert gave it or where `counts` would
      mislead, and otherwise 0.
    - `derived`, a flag a row: `interpolation` made it. The other filled rows are its anchors.
    """

    noun = "a table"

    table: Floats
    unfilled: Bools | None = None
    drafts: Floats | None = None
    counts: Floats | None = None
    derived: Bools | None = None
    interpolation: Interpolation = _PLAIN
    worth: Floats | None = None

    def __init__(
        self,
        table: ArrayLike,
        unfilled: ArrayLike | None = None,
        drafts: ArrayLike | None = None,
        counts: ArrayLike | None = None,
        derived: ArrayLike | None = None,
        interpolation: Interpolation = _PLAIN,
        worth: ArrayLike | None = None,
    ) -> None:
        rows = probability_rows(table)
        check_table_size(rows.shape)
        flags = _shaped(unfilled, rows.shape[:-1], np.bool_, "unfilled rows")
        typed = _shaped(drafts, rows.shape, np.float64, "draft rows")
        made = _shaped(derived, rows.shape[:-1], np.bool_, "interpolated rows")
        if made is not None and flags is not None:
            made = frozen_array(made & ~flags, np.bool_)
        is_derived = made is not None and made.any()
        sizes = _shaped(worth, rows.shape[:-1], np.float64, "numbers of cases")
        if sizes is not None and not ((sizes >= 0) & (sizes <= MOST_WORTH)).all():
            raise ModelError(f"a row is worth 0 to {MOST_WORTH:,.0f} cases")
        self.__dict__.update(
            worth=sizes if sizes is not None and sizes.any() else None,
            derived=made if is_derived else None,
            interpolation=interpolation if is_derived else _PLAIN,
            table=rows,
            unfilled=flags if flags is not None and flags.any() else None,
            drafts=typed if typed is not None and not np.isnan(typed).all() else None,
            counts=_shaped(counts, rows.shape[:-1], np.float64, "case counts"),
        )

    @classmethod
    def of_checked(cls, rows: Floats) -> Table:
        """A table of `rows` that `probability_rows` returned, for checking many tables at once."""
        table = object.__new__(cls)
        table.__dict__["table"] = rows
        return table

    @classmethod
    def blank(cls, shape: Sequence[int]) -> Table:
        """A table whose rows are all unfilled, and uniform until they are filled."""
        check_table_size(shape)
        return cls(np.full(shape, 1 / shape[-1]), unfilled=np.ones(shape[:-1], dtype=bool))

    def fitted(self, shape: tuple[int, ...], name: str) -> Table | None:
        """The table of a node that was given no numbers, or a flat list of rows."""
        check_table_size(shape, name)
        if len(self.shape) == 1 and self.unfilled is not None:
            return Table.blank(shape)
        if self.shape == (math.prod(shape[:-1]), shape[-1]):
            return replace(self, table=self.table.reshape(shape))
        return None

    def as_table(self) -> Table:
        return self

    def replaced_by(self, table: Table, edit: FamilyEdit) -> Table:
        """`table`, after noting whatever it does not say."""
        return table

    @property
    def has_sample_sizes(self) -> bool:
        return self.counts is not None or self.worth is not None

    def sample_sizes(self, rows: Ints | slice = slice(None)) -> Floats:
        """Each row is the mean of a Dirichlet distribution worth so many cases; 0 if none is known.

        Unless its `worth` is given, those are its `counts` and one a cell, by Laplace's rule.
        """
        numbers = self.rows[rows]
        sizes = np.zeros(len(numbers))
        if self.counts is not None:
            counts, possible = self.counts.reshape(-1)[rows], numbers > 0
            # Without cases, an even row is the prior alone. Any other was typed.
            is_even = ((numbers == numbers.max(axis=1, keepdims=True)) == possible).all(axis=1)
            is_learned = (counts > 0) | (is_even & (counts == 0))
            sizes = np.where(is_learned, counts + possible.sum(axis=1), 0).clip(0, MOST_WORTH)
        if self.worth is not None:
            sizes = np.where((worth := self.worth.reshape(-1)[rows]) > 0, worth, sizes)
        return sizes

    # Rows as they were typed

    def typed_rows(self, rows: Ints) -> Floats:
        """These rows as they were given: the draft if there is one, and NaN where nothing was."""
        width = self.shape[-1]
        typed: Floats = self.table.reshape(-1, width)[rows]
        if self.unfilled is not None:
            typed[self.unfilled.reshape(-1)[rows]] = np.nan
        if self.drafts is not None:
            drafts = self.drafts.reshape(-1, width)[rows]
            typed = np.where(np.isnan(drafts).all(axis=1, keepdims=True), typed, drafts)
        return typed

    def draft_rows(self) -> Ints:
        """The rows that hold typed numbers which do not sum to 1 yet."""
        if self.drafts is None:
            return np.arange(0)
        rows = np.flatnonzero(~np.isnan(self.drafts)) // self.shape[-1]
        return rows[np.diff(rows, prepend=-1) > 0]

    def with_typed_rows(
        self, rows: Ints, typed: Floats, tolerance: float | Floats = TYPED_SUM_TOLERANCE
    ) -> Table:
        """With rows that sum to 1 put to use, empty ones unfilled, and others as drafts."""
        shape, width = self.shape, self.shape[-1]
        empty = np.isnan(typed).all(axis=1)
        complete = np.abs(what_is_left(typed)) <= tolerance
        numbers = self.table.reshape(-1, width).copy()
        numbers[rows[complete]] = np.nan_to_num(typed[complete])
        numbers[rows[empty]] = 1 / width
        unfilled = (
            np.zeros(len(numbers), bool) if self.unfilled is None else self.unfilled.flatten()
        )
        unfilled[rows[complete]] = False
        unfilled[rows[empty]] = True
        drafts = None
        if self.drafts is not None or not (complete | empty).all():
            drafts = np.full(shape, np.nan) if self.drafts is None else self.drafts.copy()
            drafts.reshape(-1, width)[rows] = np.where(complete[:, None], np.nan, typed)
        counts, worth = self.counts, self.worth
        if counts is not None:
            # No case stands behind a number that was typed over a learned one.
            before, counts = counts.ravel(), counts.flatten()
            counts[rows[(numbers[rows] != self.table.reshape(-1, width)[rows]).any(axis=1)]] = 0
            if worth is not None:
                worth = np.where(counts == before, worth.ravel(), 0)
        if worth is not None:
            worth = np.where(unfilled, 0, worth.ravel())
        derived, method = self.derived, self.interpolation
        if derived is not None:
            # A row that is typed over becomes an anchor, and one that is cleared is none.
            changed = rows[(numbers[rows] != self.rows[rows]).any(axis=1)]
            derived = derived.flatten()
            derived[changed] = False
            was_unfilled = False if self.unfilled is None else self.unfilled.ravel()
            if changed.size or (unfilled != was_unfilled).any():
                method = method._replace(outdated=True)
        return Table(numbers.reshape(shape), unfilled, drafts, counts, derived, method, worth)

    def with_rows(self, rows: Ints, numbers: Floats) -> Table:
        return self.with_typed_rows(rows, numbers, ROW_SUM_TOLERANCE)

    @property
    def has_rows_to_fill(self) -> bool:
        return self.unfilled is not None or self.drafts is not None

    def rows_to_fill(self) -> Ints:
        if self.unfilled is None:
            return self.draft_rows()
        waiting = self.unfilled.flatten()
        waiting[self.draft_rows()] = True
        return np.flatnonzero(waiting)

    def uses_states(self, columns: Sequence[int]) -> bool:
        used = self.table[..., columns].any(axis=-1)
        if self.unfilled is not None:
            used = used & ~self.unfilled
        return bool(
            used.any() or (self.drafts is not None and (self.drafts[..., columns] > 0).any())
        )

    # Edits

    def with_parent(self, edit: FamilyEdit, states: int) -> Table:
        axis = len(self.shape) - 1
        check_table_size((*self.shape[:-1], states, self.shape[-1]), edit.node.name)
        return (
            self._uncounted(edit)
            ._rearranged(lambda part: np.expand_dims(part, axis).repeat(states, axis))
            ._reweighted(lambda weights: (*weights, sum(weights) / len(weights)))
        )

    def with_parent_order(self, edit: FamilyEdit, axes: Sequence[int]) -> Table:
        return self._rearranged(lambda part: np.moveaxis(part, axes, range(len(axes))))._reweighted(
            lambda weights: tuple(weights[axis] for axis in axes)
        )

    def without_parents(self, edit: FamilyEdit, axes: tuple[int, ...]) -> Table:
        return self._averaged(axes, edit.parents_joint)._reweighted(
            lambda weights: tuple(weight for axis, weight in enumerate(weights) if axis not in axes)
        )

    def with_parent_states(self, edit: StatesEdit, axis: int) -> Table:
        shares, before, after = edit.shares, self.shape[:axis], self.shape[axis + 1 :]
        check_table_size((*before, shares.shape[1], *after), edit.node.name)
        old = self._uncounted(edit) if edit.is_a_guess else self

        def rows_for(column: Floats) -> Table:
            sources = np.flatnonzero(column)
            if not sources.size:
                return Table.blank((*before, *after))
            weights = _along(axis, column[sources], len(self.shape) - 1)
            rows = old._taken(axis, sources, column[sources])
            return rows._averaged(
                (axis,), lambda: edit.parents_joint().take(sources, axis) * weights
            )

        copied = old._taken(axis, shares.argmax(axis=0), shares.max(axis=0))
        others = np.flatnonzero(np.count_nonzero(shares, axis=0) != 1).tolist()
        slices = {state: rows_for(shares[:, state]) for state in others}
        table = copied._with_slices(axis, slices) if slices else copied
        return table._after_restating(self.interpolation, shares)

    def with_own_states(self, edit: StatesEdit) -> Table:
        shares, width = edit.shares, edit.shares.shape[1]
        check_table_size((*self.shape[:-1], width), edit.node.name)
        numbers = moved(self.table, shares, 1 / width)
        unfilled = ~self.table[..., shares.any(axis=1)].any(axis=-1)
        if self.unfilled is not None:
            unfilled |= self.unfilled
            if not shares.any(axis=0).all():
                # Placeholders stay uniform: a 0 there would rule out a state that nobody ruled out.
                numbers[self.unfilled & (np.ptp(self.table, axis=-1) == 0)] = 1 / width
        old = self._uncounted(edit) if edit.is_a_guess else self
        new = Table(numbers, unfilled, None, old.counts, self.derived, worth=old.worth)
        new = new._after_restating(self.interpolation, shares)
        if self.drafts is None:
            return new
        rows = self.draft_rows()
        typed = self.typed_rows(rows)
        given = ~np.isnan(typed)
        known = (given @ (shares > 0)) | given.all(axis=1, keepdims=True)
        carried = known.any(axis=1)
        typed = np.where(known, np.nan_to_num(typed) @ shares, np.nan)
        return new.with_typed_rows(rows[carried], typed[carried])

    def with_texts(self, respelled: Callable[[str], str]) -> Table:
        return self

    def _uncounted(self, edit: FamilyEdit) -> Table:
        if self.worth is not None and self.counts is None:
            edit.tell(f"{edit.node.label} has new rows. Say again how many cases they are worth.")
        return replace(self, counts=None, worth=None) if self.has_sample_sizes else self

    def _reweighted(self, change: Callable[[tuple[float, ...]], tuple[float, ...]]) -> Table:
        if not (method := self.interpolation).weights:
            return self
        weights = change(method.weights)
        return replace(self, interpolation=method._replace(weights=weights if any(weights) else ()))

    def _after_restating(self, method: Interpolation, shares: Floats) -> Table:
        if self.derived is None:
            return self
        only_renamed = np.array_equal(shares, np.eye(len(shares)))
        return replace(
            self, interpolation=method if only_renamed else method._replace(outdated=True)
        )

    def _rearranged(self, move: Callable[[NDArray[Any]], NDArray[Any]]) -> Table:
        """With `move` applied to its parent axes, which come first in each of its arrays."""
        unfilled, drafts, counts, derived, worth = (
            None if part is None else move(part)
            for part in (self.unfilled, self.drafts, self.counts, self.derived, self.worth)
        )
        return Table(move(self.table), unfilled, drafts, counts, derived, self.interpolation, worth)

    def _taken(self, axis: int, states: Ints, parts: Floats) -> Table:
        """The rows for these states of a parent, each with that part of its cases."""
        rows = self._rearranged(lambda part: part.take(states, axis))
        if not rows.has_sample_sizes:
            return rows
        shares = _along(axis, parts, len(rows.shape) - 1)
        counts, worth = (None if n is None else n * shares for n in (rows.counts, rows.worth))
        return replace(rows, counts=counts, worth=worth)

    def _with_slices(self, axis: int, slices: Mapping[int, Table]) -> Table:
        """With other rows for some states of a parent."""

        def replaced(record: str, shape: tuple[int, ...], absent: float) -> NDArray[Any] | None:
            whole, *parts = (getattr(each, record) for each in (self, *slices.values()))
            if whole is None and all(part is None for part in parts):
                return None
            changed: NDArray[Any] = np.full(shape, absent) if whole is None else whole.copy()
            for state, part in zip(slices, parts, strict=True):
                np.moveaxis(changed, axis, 0)[state] = absent if part is None else part
            return changed

        numbers = replaced("table", self.shape, 0.0)
        assert numbers is not None
        return Table(
            numbers,
            replaced("unfilled", self.shape[:-1], False),
            replaced("drafts", self.shape, np.nan),
            replaced("counts", self.shape[:-1], 0.0),
            replaced("derived", self.shape[:-1], False),
            worth=replaced("worth", self.shape[:-1], 0.0),
        )

    def _averaged(self, axes: tuple[int, ...], joint: Callable[[], Floats]) -> Table:
        """Without these parent axes, weighting its rows by the parents' `joint` distribution.

        Rows that all agree are kept bit for bit, and if all do then `joint` is never called. A row
        is unfilled or derived if any that went into it was. A draft survives if all held the same.
        """
        rows = self.table
        mean, highest = rows.min(axis=axes), rows.max(axis=axes)
        unfilled = self.unfilled
        sizes = None if self.worth is None else self.sample_sizes().reshape(self.shape[:-1])
        worth = None if sizes is None else sizes.min(axis=axes)
        if not np.array_equal(mean, highest):
            weights = conditional(joint(), axes)
            mean = np.where(mean == highest, mean, (rows * weights[..., None]).sum(axis=axes))
            unfilled = None if unfilled is None else unfilled & (weights > 0)
            if sizes is not None:
                # Variances add, each by the square of its weight.
                spread = (weights**2 / np.where(sizes > 0, sizes, np.inf)).sum(axis=axes)
                worth = np.where(sizes.all(axis=axes), 1 / spread.clip(1 / MOST_WORTH), 0)
        drafts = self.drafts
        if drafts is not None:
            typed = np.nan_to_num(drafts, nan=-1.0)
            agreed = (typed.min(axis=axes) == typed.max(axis=axes)).all(axis=-1, keepdims=True)
            drafts = np.where(agreed, drafts.max(axis=axes), np.nan)
        return Table(
            mean,
            None if unfilled is None else unfilled.any(axis=axes),
            drafts,
            None if self.counts is None else self.counts.sum(axis=axes),
            None if self.derived is None else self.derived.any(axis=axes),
            self.interpolation._replace(outdated=True),
            worth,
        )


def _along(axis: int, numbers: Floats, axes: int) -> Floats:
    return numbers.reshape([-1 if other == axis else 1 for other in range(axes)])


def _shaped(values: ArrayLike | None, shape: tuple[int, ...], dtype: type, what: str) -> Any:
    if values is None:
        return None
    try:
        return frozen_array(values, dtype).reshape(shape)
    except (TypeError, ValueError):
        raise ModelError(f"the {what} do not fit the table") from None
