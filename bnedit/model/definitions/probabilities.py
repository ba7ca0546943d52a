"""Arrays whose last axis is a distribution: their limits, checks and arithmetic."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from bnedit.model.errors import ModelError, TooLarge
from bnedit.model.frozen import Floats, greatest, least

MAX_TABLE_CELLS = 2**24
MAX_TABLE_PARENTS = 48
ROW_SUM_TOLERANCE = 1e-5
"""Rows this close to 1 were rounded by whoever printed them, and are rescaled."""
TYPED_SUM_TOLERANCE = 1e-12
"""Tight, so that typing 1e-6 into a complete row is noticed and not scaled away."""
ROUNDING_NOISE = 1e-13
"""Rows this close to 1 keep their numbers bit for bit."""


def check_table_size(shape: Sequence[int], name: str = "") -> None:
    """Refuse a table of this shape if it is past the limits."""
    if (cells := math.prod(shape)) <= MAX_TABLE_CELLS and len(shape) - 1 <= MAX_TABLE_PARENTS:
        return
    subject = f"The table of {name}" if name else "The table"
    advice = "A noisy-MAX node needs only one row for each cause."
    if cells > MAX_TABLE_CELLS:
        size = f"{cells:,}" if cells < 10**15 else f"about 10^{round(math.log10(cells))}"
        raise TooLarge(
            f"{subject} would hold {size} numbers; the limit is {MAX_TABLE_CELLS:,}. {advice}"
        )
    raise TooLarge(
        f"{subject} would have {len(shape) - 1} parents; the limit is {MAX_TABLE_PARENTS}. {advice}"
    )


def probability_rows(values: ArrayLike) -> Floats:
    """A read-only copy of `values`, checked to be a distribution along its last axis."""
    try:
        rows = np.array(values, dtype=np.float64, order="C")
    except (TypeError, ValueError, OverflowError):
        raise ModelError("the table must hold numbers, in rows of equal length") from None
    if rows.ndim == 0 or rows.size == 0:
        raise ModelError("the table needs one number for each state")
    flat = rows.reshape(-1, rows.shape[-1])
    if not least(flat) >= 0:
        row, column = np.argwhere(~(flat >= 0))[0]
        raise ModelError(f"row {row + 1} holds {flat[row, column]}, which is not a probability")
    sums = np.einsum("ij->i", flat)  # Several times quicker than `sum` on many short rows.
    errors = abs(sums - 1.0)
    worst = greatest(errors)
    if worst > ROW_SUM_TOLERANCE:
        row = np.argmax(errors > ROW_SUM_TOLERANCE)
        raise ModelError(f"row {row + 1} sums to {sums[row]:.8g}, not 1")
    if worst > ROUNDING_NOISE:
        flat /= np.where(errors > ROUNDING_NOISE, sums, 1.0)[:, None]
    rows.setflags(write=False)
    return rows


def what_is_left(typed: Floats) -> Floats:
    """1 less the sum of each row, without float dust: 0.9 leaves 0.1, not 0.09999999999999998."""
    numbers = np.nan_to_num(typed)
    with np.errstate(over="ignore"):
        left: Floats = 1 - numbers.sum(axis=-1)
        are_decimals = (numbers.round(14) == numbers).all(axis=-1)
        return np.where(are_decimals, left.round(14), left) + 0.0


def conditional(joint: Floats, axes: tuple[int, ...]) -> Floats:
    """The distribution along `axes` given the other axes.

    Where the others cannot occur it is the overall distribution, and failing that uniform.
    """
    others = tuple(axis for axis in range(joint.ndim) if axis not in axes)
    overall = joint.sum(axis=others, keepdims=True)
    if not overall.any():
        overall = np.ones_like(overall)
    weights = np.where(joint.any(axis=axes, keepdims=True), joint, overall)
    shares: Floats = weights / weights.sum(axis=axes, keepdims=True)
    return shares


def moved(rows: Floats, shares: Floats, fallback: Floats | float) -> Floats:
    """Distributions over the new states. A row that loses all of its mass becomes `fallback`."""
    shifted: Floats = rows @ shares
    lost = rows[..., ~shares.any(axis=1)].any(axis=-1, keepdims=True)
    if lost.any():
        kept = shifted.sum(axis=-1, keepdims=True)
        shifted = np.where(kept > 0, shifted / np.where(lost & (kept > 0), kept, 1), fallback)
    return shifted
