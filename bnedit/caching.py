"""Values that are worked out once. This `cached_property` takes no lock.

Before Python 3.12 the standard one holds a single lock for all instances, so the window can wait
for a small table while a worker computes a large one.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Any, TypeVar

__all__ = ["cached_by_nodes", "cached_property"]

N = TypeVar("N")
T = TypeVar("T")

if TYPE_CHECKING:
    from functools import cached_property  # noqa: TID251
else:

    class cached_property:
        """Two threads may both compute the value; both then get the one that was stored first."""

        def __init__(self, compute: Callable[[Any], Any]) -> None:
            self._compute, self.__doc__ = compute, compute.__doc__

        def __set_name__(self, owner: type, name: str) -> None:
            self._name = name

        def __get__(self, instance: Any, owner: type | None = None) -> Any:
            if instance is None:
                return self
            return instance.__dict__.setdefault(self._name, self._compute(instance))


def cached_by_nodes(compute: Callable[[N], T]) -> Callable[[N], T]:
    """For a function of a network that reads only its nodes. The network holds the value."""
    key = f"{compute.__module__}.{compute.__name__}"

    @wraps(compute)
    def cached(net: Any) -> T:
        known: tuple[object, T] | None = vars(net).get(key)
        if known is None or known[0] is not net.nodes:
            known = vars(net)[key] = net.nodes, compute(net)
        return known[1]

    return cached
