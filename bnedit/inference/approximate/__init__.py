"""Answers for networks past the limits of exact inference.

`approximation` is the entry. `exact_parts` solves what it can, node by node. For the rest,
`sampler` draws particles through a `join_graph` by `smc` and moves them by `gibbs`, and
`estimates` turns independent runs into values and margins.
"""

from typing import TYPE_CHECKING

from bnedit.inference.answers import DEFAULT_SAMPLES
from bnedit.lazy import on_first_use

if TYPE_CHECKING:
    from bnedit.inference.approximate.approximation import Approximation
    from bnedit.inference.approximate.exact_parts import looks_wide
    from bnedit.inference.approximate.scoring import fill_in_scores
else:
    __getattr__, __dir__ = on_first_use(__name__)

__all__ = ["DEFAULT_SAMPLES", "Approximation", "fill_in_scores", "looks_wide"]
