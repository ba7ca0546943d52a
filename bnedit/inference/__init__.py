"""Exact inference by variable elimination and arithmetic circuits; else by sampling.

A small network's joint table is enumerated (`circuit/enumeration`). Easy one-off sums go to
`buckets`, and any other to `elimination`, on a dtree from `planning`. Repeated questions get a
circuit, first a direct and then a tuned one (`circuit_cache`). Many cases go to `batches`, and what
is past the limits to `conditioning` or `approximate`. A pass that underflows is run again in
logarithms, and a posterior too small for a float is given as about 1e-300.
"""

from bnedit.inference.answers import (
    Beliefs,
    Counts,
    Derivatives,
    Explanation,
    JointPosterior,
    Scores,
)
from bnedit.inference.engine import Engine

__all__ = ["Beliefs", "Counts", "Derivatives", "Engine", "Explanation", "JointPosterior", "Scores"]
