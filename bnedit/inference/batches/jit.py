"""Loops over single numbers, which Numba turns into machine code on first use and keeps on disk.

It notices a change only in a function's own file, so compiled code calls none from another file.
What it kept names the classes of the arguments, so renaming one breaks a kept function.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeAlias, TypeVar, cast

import numba
import numpy as np
from numba.core import event
from numba.extending import register_jitable

from bnedit.model.progress import explain_wait

F = TypeVar("F", bound=Callable[..., object])
Records: TypeAlias = Any
"""A structured array, or one of its rows. Compiled code reads their fields as attributes."""

CORES: int = numba.config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]
_OPTIONS: dict[str, Any] = {
    "error_model": "numpy",
    "fastmath": {"contract"},
    "no_cfunc_wrapper": True,
}


class _CompilingListener(event.Listener):
    """Numba also tells of each function that it compiles within another, but not of loading one."""

    depth = 0

    def on_start(self, event: event.Event) -> None:
        self.depth += 1
        if self.depth == 1:
            explain_wait("Compiling for first use, which takes some seconds.")

    def on_end(self, event: event.Event) -> None:
        self.depth -= 1
        if self.depth == 0:
            explain_wait("")


event.register("numba:compile", _CompilingListener())  # type: ignore[no-untyped-call]


def record(*fields: str, indices: Sequence[str] = ()) -> np.dtype[np.void]:
    """Whole numbers. `indices` come first, and are unsigned: a look-up then tests no sign."""
    return np.dtype([*[(f, np.uint32) for f in indices], *[(f, np.int32) for f in fields]])


def compiled(function: F) -> F:
    """For Python to call. It runs outside the interpreter's lock, and checks no bounds."""
    jit = partial(numba.njit, nogil=True, **_OPTIONS)
    try:
        return cast(F, jit(cache=True)(function))
    except RuntimeError:  # No folder can be written to.
        return cast(F, jit()(function))


def subroutine(function: F) -> F:
    """For compiled code to call. It is compiled once, and not again for each constant argument."""
    return register_jitable(**_OPTIONS)(function)
