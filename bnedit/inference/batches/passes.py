"""Carries out a schedule: up for each case's total, and down for the gradients of its logarithm.

Darwiche (2003), "A differential approach to inference in Bayesian networks". The first half of
`cells` holds the tensors, and the second half their gradients.
"""

from __future__ import annotations

import math
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from bnedit.inference.batches.jit import Records, compiled, subroutine
from bnedit.inference.batches.schedules import EXTENT, IN_LEFT, IN_RESULT, IN_RIGHT, Schedule
from bnedit.model import Floats, Ints

_Operand: TypeAlias = tuple[int, int]
"""An address, and the column of the loops that has its strides."""
UNDERFLOW = math.inf


class Mode(NamedTuple):
    in_logs: bool
    safe_total: float
    probes: int
    """The address of the tables of ones whose gradients are the targets' masses."""
    lone_probe: bool
    """Then its masses add up to its root, and what lies above it need not be computed going up."""


@compiled
def run(
    schedule: Schedule,
    cells: Floats,
    counters: Ints,
    mode: Mode,
    weights: Floats,
    log_totals: Floats,
    masses: Floats,
) -> None:
    """Fill in each case's log total and masses, and add to the gradients of the wanted tables.

    A case adds nothing if it was declined, and gets NaN; or if it has a root below the safe
    total, and gets `UNDERFLOW`. `counters` are zeros, for counting through a step's loops.
    """
    steps, loops, roots, ends = schedule
    in_logs, safe_total, probes, lone_probe = mode
    zero, half = -math.inf if in_logs else 0.0, len(cells) // 2
    for case in range(len(log_totals)):
        before, after = ends[case], ends[case + 1]
        # Up.
        for at in range(before.steps, after.steps):
            step = steps[at]
            wanted = step.left_wanted | step.right_wanted
            result, left, right = _operands(step, 0)
            if wanted:
                _clear(cells, half + result[0], step.size, zero)
            if not (wanted and lone_probe):
                _clear(cells, result[0], step.size, zero)
                _add_products(cells, loops, counters, step, in_logs, result, left, right)
        # The roots are multiplied, with a logarithm only before the product could underflow.
        log_total, product = math.nan if after.declined else 0.0, 1.0
        for at in range(before.roots, after.roots):
            value = 1.0 if lone_probe and roots[at].wanted else cells[roots[at].address]
            if in_logs:
                log_total += value
            elif value <= safe_total:
                log_total = UNDERFLOW
            elif product * value < 1e-50:
                log_total, product = log_total + math.log(product * value), 1.0
            else:
                product *= value
        log_totals[case] = log_total = log_total + math.log(product)
        if not math.isfinite(log_total):
            continue
        # Down.
        for at in range(before.roots, after.roots):
            value, seed = cells[roots[at].address], half + roots[at].address
            if roots[at].wanted and in_logs:
                cells[seed] = np.logaddexp(cells[seed], math.log(weights[case]) - value)
            elif roots[at].wanted:
                cells[seed] += 1.0 if lone_probe else weights[case] / value
        for at in range(after.steps - 1, before.steps - 1, -1):
            step = steps[at]
            (_, left, right), (above, of_left, of_right) = _operands(step, 0), _operands(step, half)
            if step.left_wanted:
                _add_products(cells, loops, counters, step, in_logs, of_left, above, right)
            if step.right_wanted:
                _add_products(cells, loops, counters, step, in_logs, of_right, above, left)
        total = 0.0
        for at in range(masses.shape[1]):
            mass = cells[half + probes + at]
            masses[case, at], total = math.exp(mass) if in_logs else mass, total + mass
        _clear(cells, half + probes, masses.shape[1], zero)
        if lone_probe:
            log_totals[case] += math.log(total) if total > safe_total else UNDERFLOW


@subroutine
def _operands(step: Records, offset: int) -> tuple[_Operand, _Operand, _Operand]:
    return (
        (offset + step.result, IN_RESULT),
        (offset + step.left, IN_LEFT),
        (offset + step.right, IN_RIGHT),
    )


@subroutine
def _clear(cells: Floats, start: int, size: int, zero: float) -> None:
    for at in range(size):
        cells[np.uintp(start + at)] = zero


@subroutine
def _add_products(
    cells: Floats,
    loops: Ints,
    counters: Ints,
    step: Records,
    in_logs: bool,
    sums: _Operand,
    first: _Operand,
    second: _Operand,
) -> None:
    """sums += first * second, over a step's loops.

    The longest loop that sums is innermost, then the longest that does not, then the longest left.
    Most are short. They end at an address, since a compiler that could count them would unroll
    them, which here takes twice as long.
    """
    inner = outer = third = -1
    depth = width = height = 1
    for loop in range(step.start, step.end):
        if loops[loop, sums[1]] == 0 and loops[loop, EXTENT] > depth:
            inner, depth = loop, loops[loop, EXTENT]
        elif loops[loop, sums[1]] != 0 and loops[loop, EXTENT] > width:
            outer, width = loop, loops[loop, EXTENT]
    for loop in range(step.start, step.end):
        if loop != inner and loop != outer and loops[loop, EXTENT] > height:
            third, height = loop, loops[loop, EXTENT]
    # The inner loop ends at an address of `first`, which therefore has to move.
    if inner >= 0 and loops[inner, first[1]] == 0:
        first, second = second, first
    # x, y and z are addresses in the three operands; d, e and f the strides of the three loops.
    (x, of_x), (y, of_y), (z, of_z) = sums, first, second
    _, dy, dz = _strides(loops, inner, of_x, of_y, of_z)
    ex, ey, ez = _strides(loops, outer, of_x, of_y, of_z)
    fx, fy, fz = _strides(loops, third, of_x, of_y, of_z)
    span, reach = np.uintp(depth) * dy, np.uintp(width) * ex
    while True:
        for at in range(np.uintp(height)):
            a, b, c = np.uintp(x) + at * fx, np.uintp(y) + at * fy, np.uintp(z) + at * fz
            stop = a + reach
            if in_logs:
                while a != stop:
                    for i in range(np.uintp(depth)):
                        cells[a] = np.logaddexp(cells[a], cells[b + i * dy] + cells[c + i * dz])
                    a, b, c = a + ex, b + ey, c + ez
            elif inner < 0:
                while a != stop:
                    cells[a] += cells[b] * cells[c]
                    a, b, c = a + ex, b + ey, c + ez
            else:
                while a != stop:
                    total, j, k = cells[a], b, c
                    while j != b + span:
                        total, j, k = total + cells[j] * cells[k], j + dy, k + dz
                    cells[a] = total
                    a, b, c = a + ex, b + ey, c + ez
        # The other loops turn like an odometer, which ends with all at zero again.
        for loop in range(step.start, step.end):
            if loop != inner and loop != outer and loop != third:
                count = counters[loop - step.start]
                move = 1 if count + 1 < loops[loop, EXTENT] else -count
                counters[loop - step.start] += move
                x, y = x + move * loops[loop, of_x], y + move * loops[loop, of_y]
                z += move * loops[loop, of_z]
                if move == 1:
                    break
        else:
            return


@subroutine
def _strides(loops: Ints, loop: int, x: int, y: int, z: int) -> tuple[Any, Any, Any]:
    """Unsigned, which saves testing each address for a sign. Without a loop, any will do."""
    if loop < 0:
        return np.uintp(1), np.uintp(1), np.uintp(1)
    return np.uintp(loops[loop, x]), np.uintp(loops[loop, y]), np.uintp(loops[loop, z])
