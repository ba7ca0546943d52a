"""Read-only containers, so that values can be shared between networks and threads."""

from __future__ import annotations

from typing import Any, NoReturn, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

Floats: TypeAlias = NDArray[np.float64]
Bools: TypeAlias = NDArray[np.bool_]
Ints: TypeAlias = NDArray[np.integer[Any]]

K = TypeVar("K")
V = TypeVar("V")


class FrozenDict(dict[K, V]):
    """A dict that refuses changes. Unlike `MappingProxyType` it can be pickled."""

    __slots__ = ()

    def _refuse(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise TypeError("This mapping is read-only; make a changed copy instead.")

    __setitem__ = __delitem__ = __ior__ = _refuse
    clear = pop = popitem = setdefault = update = _refuse

    def __reduce__(self) -> tuple[Any, ...]:
        return FrozenDict, (dict(self),)


def frozen_dict(mapping: Any) -> FrozenDict[Any, Any]:
    """`mapping` made read-only. One that already is keeps its identity."""
    return mapping if isinstance(mapping, FrozenDict) else FrozenDict(mapping)


def frozen_array(values: ArrayLike, dtype: DTypeLike = np.float64) -> NDArray[Any]:
    """A read-only, C-ordered copy of `values`."""
    array = np.array(values, dtype=dtype, order="C")
    array.flags.writeable = False
    return array


def least(values: Floats) -> float:
    """As `values.min()`, NaN included, in a fraction of its time on a small array."""
    return values.item(values.argmin())


def greatest(values: Floats) -> float:
    return values.item(values.argmax())
