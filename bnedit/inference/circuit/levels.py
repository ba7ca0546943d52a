"""Small steps, which call overhead would swamp, done together as one list of terms."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import NamedTuple, Protocol, TypeAlias

import numpy as np

from bnedit.inference.circuit.costs import LEVEL_TIME, TERM_TIME
from bnedit.model import Floats, Ints

Operation: TypeAlias = Callable[[], object]


class Stage(Protocol):
    """Calls that take in changed tables, that evaluate, and that differentiate."""

    time: float
    load: list[Operation]
    up: list[Operation]
    down: list[Operation]


class Terms(NamedTuple):
    """Addresses for `result += left × right`. A `constant` right side is a table of the network."""

    left: Ints
    right: Ints
    result: Ints
    constant: bool


class TermLevel:
    """The terms of steps that do not depend on each other, as calls bound to their arrays.

    `operands` are all left addresses, then all right ones, of which the first `varying` are not
    constant.
    """

    def __init__(
        self, operands: Ints, results: Ints, varying: int, values: Floats, gradients: Floats
    ) -> None:
        count = len(results)
        changing = count + varying
        gathered, scratch = np.empty(2 * count), np.empty(changing)
        left, right, products = gathered[:count], gathered[count:], scratch[:count]
        changing_operands = operands[:changing]
        self.time = LEVEL_TIME + TERM_TIME * count
        self.products = products
        self.load: list[Operation] = []
        # Any mode but the default lets `take` write straight into its output.
        self.up: list[Operation] = [
            partial(values.take, changing_operands, None, gathered[:changing], "wrap"),
            partial(np.multiply, left, right, products),
            partial(np.add.at, values, results, products),
        ]
        self.down: list[Operation] = [
            partial(gradients.take, results, None, products, "wrap"),
            partial(np.multiply, products[:varying], left[:varying], scratch[count:]),
            partial(np.multiply, products, right, products),
            partial(np.add.at, gradients, changing_operands, scratch),
        ]
        if not varying:
            del self.down[1]
        if varying < count:
            constants = operands[changing:]
            self.load.append(partial(values.take, constants, None, gathered[changing:], "wrap"))

    @classmethod
    def of(cls, steps: list[Terms], values: Floats, gradients: Floats) -> TermLevel:
        steps = sorted(steps, key=lambda terms: terms.constant)
        results = np.concatenate([terms.result for terms in steps])
        operands = np.concatenate([terms[side] for side in (0, 1) for terms in steps])
        varying = sum([len(terms.result) for terms in steps if not terms.constant])
        return cls(operands, results, varying, values, gradients)
