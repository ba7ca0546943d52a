"""Plans variable elimination for each case by itself, over the states that it leaves open.

The order is greedy, by the min-weight heuristic (Koller and Friedman, 2009, "Probabilistic
Graphical Models", section 9.4.3). A tensor is a strided view of one flat array, in which the tables
lie first, so slicing copies nothing. Its axes are in the order of their variables.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from bnedit.inference.batches.jit import Records, compiled, record, subroutine
from bnedit.model import Ints

TENSOR = record("address", "size", "start", "end", "wanted")
"""Its axes run from `start` to `end`. `wanted` is said of its gradient. Used up, its size is 0."""
AXIS = record("stride", "next", indices=("variable", "tensor"))
"""`next` is another axis of the same variable, or -1."""
_STEP = record("result", "left", "right", "size", "start", "end", "left_wanted", "right_wanted")
"""Three addresses, the result's size, a run of loops, and whose gradient is wanted."""
EXTENT, IN_RESULT, IN_LEFT, IN_RIGHT = range(4)
"""The columns of a loop: how often it runs, and its stride in each of the step's tensors."""
_ROOT = record("address", "wanted")
_END = record("steps", "roots", "declined")
_VARIABLE = record("first", "extent", "bits", "weight", "holders", "axis", "mark")
"""`weight` is the sum of its neighbours' `bits`, and `axis` starts the list of its axes.

`holders` counts the tensors that have such an axis and are not used up.
`mark` is 0 if it is left out. In the queue it is the weight that it last entered with, plus 1.
"""
_QUEUED = record("next", indices=("variable",))

MOST_CELLS = 2**24
"""In the results of one case."""
MOST_LOOPS = 64
"""In a step. Each runs at least twice, so two tensors with 32-bit addresses have no more axes."""
_PER_BIT = 8
_HEAVIEST = 32 * _PER_BIT
_STEPS_AT_A_TIME, _TERMS_AT_A_TIME = 2**14, 2**25


class Tables(NamedTuple):
    tensors: Records
    axes: Records
    one: int
    """The address after theirs. It holds a 1, and the results follow it."""


class Request(NamedTuple):
    """The cases to schedule."""

    start: int
    end: int
    wanted_only: bool
    """Leave out the tensors that no open variables link to a wanted table."""
    most_terms: int


class Schedule(NamedTuple):
    """What to multiply in a run of cases."""

    steps: Records
    loops: Ints
    roots: Records
    """Tensors without axes. Their product is the case's total."""
    ends: Records
    """Case i runs from entry i to entry i + 1, which also says whether it was declined."""

    def kept(self, cases: int) -> Schedule:
        """A copy of the part that these cases fill."""
        steps, roots, _ = self.ends[cases]
        loops = self.steps[steps - 1]["end"] if steps else 0
        lengths = steps, loops, roots, cases + 1
        return Schedule(*[part[:end].copy() for part, end in zip(self, lengths, strict=True)])


class Scratch(NamedTuple):
    tensors: Records
    axes: Records
    variables: Records
    bits: Ints
    """For each extent, its logarithm in small whole units."""
    links: Ints
    """A hash table of pairs of neighbours. A collision only makes the order a little worse.

    Pairs are added to the first slot, which grows with each case and so saves clearing the rest.
    """
    queue: Records
    heads: Ints
    """Where the list of the variables of each weight starts in the queue, or -1."""
    bucket: Ints
    """The tensors of the variable that is being summed out."""


def workspace(tables: Tables, sizes: Ints, most_cases: int) -> tuple[Scratch, Schedule]:
    """Room for the worst case, most of which is never touched."""
    most_steps = len(tables.tensors) + len(sizes)
    axes = MOST_LOOPS * most_steps + len(tables.axes)
    scratch = Scratch(
        np.empty(len(tables.tensors) + most_steps + 1, TENSOR),
        np.zeros(axes, AXIS),
        np.empty(len(sizes), _VARIABLE),
        np.rint(_PER_BIT * np.log2(np.arange(sizes.max() + 1).clip(1))).astype(np.int32),
        np.zeros(1 + 2 ** (32 * len(sizes)).bit_length(), np.int64),
        np.empty(axes, _QUEUED),
        np.empty(_HEAVIEST + 1, np.int32),
        np.empty(most_steps + 1, np.int32),
    )
    return scratch, Schedule(
        np.empty(_STEPS_AT_A_TIME + most_steps, _STEP),
        np.empty((MOST_LOOPS * (_STEPS_AT_A_TIME + most_steps), 4), np.uint32),
        np.empty(4 * _STEPS_AT_A_TIME + most_steps, _ROOT),
        np.zeros(most_cases + 1, _END),
    )


@compiled
def plan(
    tables: Tables,
    first: Ints,
    extents: Ints,
    request: Request,
    scratch: Scratch,
    schedule: Schedule,
) -> tuple[int, int, int]:
    """Schedule as many cases as fit. Returns how many, the most cells of any, and all terms."""
    start, end, wanted_only, most_terms = request
    tensors, axes, variables, bits, links, _, _, bucket = scratch
    steps, loops, roots, ends = schedule
    step_count = loop_count = root_count = all_terms = most_cells = 0
    for case in range(end - start):
        for at in range(len(variables)):
            variable = variables[at]
            variable.first, variable.extent = first[at, start + case], extents[at, start + case]
            variable.bits = bits[variable.extent]
            variable.weight = variable.holders = 0
            variable.axis, variable.mark = -1, not wanted_only
        count, root_count = _slice(tables, variables, tensors, axes, roots, root_count)
        links[0] += len(variables) ** 2
        for at in range(count):
            _enter(tensors, axes, variables, links, at)
        if wanted_only:
            _reach(tensors, axes, variables, bucket, count)
        step_count, loop_count, cells, terms = _eliminate(
            scratch, steps, loops, count, step_count, loop_count, tables.one, most_terms
        )
        before, after = ends[case], ends[case + 1]
        if declined := terms > most_terms or cells > MOST_CELLS:
            step_count, root_count = before.steps, before.roots
            loop_count = steps[step_count - 1].end if step_count else 0
        else:
            all_terms, most_cells = all_terms + terms, max(most_cells, cells)
        # A result with no axes is a root. Each is written, and counted only if it is one.
        for at in range(before.steps, step_count):
            step, root = steps[at], roots[root_count]
            root.address, root.wanted = step.result, step.left_wanted | step.right_wanted
            root_count += step.size == 1
        after.steps, after.roots, after.declined = step_count, root_count, declined
        if max(step_count, root_count // 4 + 1) >= _STEPS_AT_A_TIME or all_terms > _TERMS_AT_A_TIME:
            return case + 1, most_cells, all_terms
    return end - start, most_cells, all_terms


@subroutine
def _slice(
    tables: Tables,
    variables: Records,
    tensors: Records,
    axes: Records,
    roots: Records,
    root_count: int,
) -> tuple[int, int]:
    """Make a tensor of each table that has an open axis, and a root of each other.

    What is open cannot be predicted, so each is written anyway and counted only if it is kept.
    """
    count = end = 0
    for at in range(len(tables.tensors)):
        table = tables.tensors[at]
        address, size, start = table.address, 1, end
        for member in range(table.start, table.end):
            own, stride = tables.axes[member].variable, tables.axes[member].stride
            address += variables[own].first * stride
            size *= variables[own].extent
            axes[end].variable, axes[end].stride = own, stride
            end += variables[own].extent > 1
        tensor, root = tensors[count], roots[root_count]
        tensor.address, tensor.size, tensor.wanted = address, size, table.wanted
        tensor.start, tensor.end = start, end
        root.address, root.wanted = address, table.wanted
        count += size > 1
        root_count += size == 1
        end = end if size else start
    return count, root_count


@subroutine
def _enter(tensors: Records, axes: Records, variables: Records, links: Ints, at: int) -> None:
    """List a tensor under its variables, and make them neighbours."""
    start, end = tensors[at].start, tensors[at].end
    for place in range(start, end):
        axis = axes[place]
        variable = variables[axis.variable]
        axis.tensor, axis.next, variable.axis = at, variable.axis, place
        variable.holders += 1
        for before in range(start, place):
            other = variables[axes[before].variable]
            link = axes[before].variable * len(variables) + axis.variable
            slot = 1 + (link & (len(links) - 2))
            new = links[slot] != links[0] + link
            links[slot] = links[0] + link
            variable.weight += new * other.bits
            other.weight += new * variable.bits


@subroutine
def _reach(tensors: Records, axes: Records, variables: Records, waiting: Ints, count: int) -> None:
    """Mark the variables that tensors link to a wanted one."""
    left = 0
    for at in range(count):
        if tensors[at].wanted:
            waiting[left] = variable = axes[tensors[at].start].variable
            variables[variable].mark, left = True, left + 1
    while left:
        left -= 1
        axis = variables[waiting[left]].axis
        while axis >= 0:
            tensor = tensors[axes[axis].tensor]
            for place in range(tensor.start, tensor.end):
                waiting[left] = variable = axes[place].variable
                left += not variables[variable].mark
                variables[variable].mark = True
            axis = axes[axis].next


@subroutine
def _enqueue(variables: Records, queue: Records, heads: Ints, at: int, variable: int) -> int:
    """Queue a variable by its weight, which is returned. Its earlier entries go stale."""
    weight = max(0, min(variables[variable].weight, _HEAVIEST))
    variables[variable].mark = weight + 1
    queue[at].variable, queue[at].next, heads[weight] = variable, heads[weight], at
    return weight


@subroutine
def _eliminate(
    scratch: Scratch,
    steps: Records,
    loops: Ints,
    count: int,
    step_count: int,
    loop_count: int,
    one: int,
    most_terms: int,
) -> tuple[int, int, int, int]:
    """Add steps until all is summed out. Returns the new counts, and the cells and terms."""
    tensors, axes, variables, _, links, queue, heads, bucket = scratch
    end = tensors[count - 1].end if count else 0
    unit = tensors[count]
    unit.address, unit.size, unit.start, unit.end, unit.wanted = one, 1, 0, 0, False
    unit_at, count = count, count + 1
    queued = weight = cells = terms = 0
    for at in range(len(heads)):
        heads[at] = -1
    for at in range(len(variables)):
        if variables[at].holders and variables[at].mark:
            _enqueue(variables, queue, heads, queued, at)
            queued += 1
    while weight <= _HEAVIEST:
        if heads[weight] < 0:
            weight += 1
            continue
        entry = queue[heads[weight]]
        variable = variables[entry.variable]
        heads[weight] = entry.next
        if not variable.holders or variable.mark != weight + 1:
            continue
        # Its tensors, smallest first. A lone one is multiplied by the unit.
        held, axis = 0, variable.axis
        while axis >= 0:
            at, size = axes[axis].tensor, tensors[axes[axis].tensor].size
            axis = axes[axis].next
            if size:
                place, held = held, held + 1
                while place and tensors[bucket[place - 1]].size > size:
                    bucket[place] = bucket[place - 1]
                    place -= 1
                bucket[place] = at
        bucket[held], product = unit_at, bucket[0]
        for at in range(1, max(2, held)):
            step, result = steps[step_count], tensors[count]
            step.start, result.start, result.address = loop_count, end, one + 1 + cells
            size, work = _join(
                axes, variables, loops, step, tensors[product], tensors[bucket[at]], result
            )
            cells, terms = cells + size, terms + work
            if terms > most_terms or cells > MOST_CELLS:
                return step_count, loop_count, cells, terms
            _enter(tensors, axes, variables, links, count)
            product, count, end = count, count + 1, result.end
            step_count, loop_count = step_count + 1, step.end
        for place in range(tensors[product].start, end):
            weight = min(weight, _enqueue(variables, queue, heads, queued, axes[place].variable))
            queued += 1
    return step_count, loop_count, cells, terms


@subroutine
def _join(
    axes: Records,
    variables: Records,
    loops: Ints,
    step: Records,
    left: Records,
    right: Records,
    result: Records,
) -> tuple[int, int]:
    """Merge the axes into loops, summing out what no other tensor holds. Returns size and terms."""
    at, other, end, loop = np.int64(left.start), np.int64(right.start), result.start, step.start
    size = terms = 1
    gone_left = gone_right = gone = 0
    while at < left.end or other < right.end:
        ours = axes[at].variable if at < left.end else len(variables)
        theirs = axes[other].variable if other < right.end else len(variables)
        own = min(ours, theirs)
        variable, in_left, in_right = variables[own], np.int64(ours == own), np.int64(theirs == own)
        variable.holders -= in_left + in_right
        kept = np.int64(variable.holders > 0)
        loops[loop, EXTENT], loops[loop, IN_RESULT] = variable.extent, size * kept
        loops[loop, IN_LEFT] = axes[at].stride * in_left
        loops[loop, IN_RIGHT] = axes[other].stride * in_right
        axes[end].variable, axes[end].stride, axes[end].next = own, size, in_left + 2 * in_right
        size *= variable.extent if kept else 1
        terms *= variable.extent
        lost = variable.bits * (1 - kept)
        gone += lost
        gone_left += lost * in_left
        gone_right += lost * in_right
        at, other, end, loop = at + in_left, other + in_right, end + kept, loop + 1
    # What stays loses the weight of the neighbours that are gone. Until the result is entered,
    # `next` says which operands held each axis: 1 the left, 2 the right, 3 both.
    for place in range(result.start, end):
        sides = axes[place].next
        lost = gone if sides == 3 else gone_left if sides == 1 else gone_right
        variables[axes[place].variable].weight -= lost
    step.result, step.left, step.right = result.address, left.address, right.address
    step.left_wanted, step.right_wanted, step.size, step.end = left.wanted, right.wanted, size, loop
    result.size, result.end, result.wanted = size, end, left.wanted | right.wanted
    left.size = right.size = 0
    return size, terms
