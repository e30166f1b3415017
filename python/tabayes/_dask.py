"""Dask's data frames, partition by partition. Dask is imported only once one is given."""

from __future__ import annotations

import copy
import operator
import sys
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from . import _native

_MERGED_AT_ONCE = 8


def is_frame(X: object) -> bool:
    frames = sys.modules.get("dask.dataframe")
    return frames is not None and isinstance(X, frames.DataFrame)


def _count_rows(*parts: Any) -> int:
    lengths = [len(part) for part in parts if part is not None]
    if len(set(lengths)) > 1:
        raise ValueError(
            f"a partition of X has {lengths[0]} rows, and y or sample_weight another number; take them from one frame"
        )
    return lengths[0]


def _take(rows: NDArray[np.int64], *parts: Any) -> list[Any]:
    return [None if part is None else part.iloc[rows] for part in parts]


def _joined(parts: tuple[Any, ...]) -> Any:
    """Each partition may have its own categories, which pandas would join as plain values."""
    joined = pd.concat(parts, ignore_index=True)
    types = parts[0].dtypes.items() if isinstance(joined, pd.DataFrame) else []
    names = [name for name, kind in types if isinstance(kind, pd.CategoricalDtype)]
    return joined.astype(dict.fromkeys(names, "category")) if names else joined


def _all_joined(taken: list[list[Any]]) -> list[Any]:
    return [None if kind[0] is None else _joined(kind) for kind in zip(*taken, strict=True)]


def _unless_empty(work: Callable[..., Any], shared: Any, X: pd.DataFrame, *rest: Any) -> Any:
    return work(shared, X, *rest) if len(X) else None


class Partitions:
    """Each partition of `X`, with those of `y` and the weights."""

    def __init__(self, X: Any, y: Any, sample_weight: Any) -> None:
        series = sys.modules["dask.dataframe"].Series
        for name, given in (("y", y), ("sample_weight", sample_weight)):
            if given is not None and not (isinstance(given, series) and given.npartitions == X.npartitions):
                raise TypeError(
                    f"with a Dask frame, {name} is a Dask series with the same partitions, such as a column"
                )
        self._dask: Any = sys.modules["dask"]
        self._width = len(X.columns) + 1
        # Optimising each by itself could join its partitions in another way.
        by_kind = [
            [None] * X.npartitions if each is None else each.to_delayed(optimize_graph=False)
            for each in (X, y, sample_weight)
        ]
        self._parts = list(zip(*by_kind, strict=True))

    @cached_property
    def _ends(self) -> NDArray[np.int64]:
        ends = np.cumsum(self._dask.compute(*(self._dask.delayed(_count_rows)(*parts) for parts in self._parts)))
        if not ends[-1]:
            raise ValueError("X has no rows; at least one is required")
        return ends

    def _gathered(self, chosen: NDArray[np.uint64]) -> Any:
        """`X`, `y` and the weights in these rows, not yet computed."""
        delayed, rows, ends = self._dask.delayed, chosen.astype(np.int64), self._ends
        by_partition = zip(np.split(rows, np.searchsorted(rows, ends[:-1])), [0, *ends[:-1]], self._parts, strict=True)
        return delayed(_all_joined)(
            [delayed(_take)(own - start, *parts) for own, start, parts in by_partition if len(own)]
        )

    def sample(self, seed: int) -> Any:
        """Those in the rows that a streamed `train` would fit its bins on."""
        return self._gathered(_native.sample_rows(int(self._ends[-1]), self._width, seed)).compute()

    def bags(self, seed: int) -> list[Any]:
        """Those of each bag that a streamed `train` would deal, not yet computed."""
        rows = self._dask.config.get("tabayes.bag-rows", None)
        if rows is not None and operator.index(rows) < 1:
            raise ValueError(f"tabayes.bag-rows cannot be {rows}; give 1 or more")
        return [self._gathered(own) for own in _native.bag_rows(int(self._ends[-1]), self._width, rows, seed)]

    def each(self, work: Callable[..., Any], shared: Any, bags: list[Any]) -> Any:
        """`work(shared, bag)` of each bag, on the workers."""
        shared = self._dask.delayed(shared, traverse=False)
        return self._dask.compute(*(self._dask.delayed(work)(shared, bag) for bag in bags))

    def reduce(self, work: Callable[..., Any], shared: Any, join: Callable[[list[Any]], Any]) -> Any:
        """Joins `work(shared, X, y, weights)` of each partition in a fixed order, so a task that is run again counts once."""
        delayed = self._dask.delayed
        shared = delayed(shared, traverse=False)
        level = [delayed(_unless_empty)(work, shared, *parts) for parts in self._parts]
        while len(level) > 1:
            level = [delayed(join)(level[at : at + _MERGED_AT_ONCE]) for at in range(0, len(level), _MERGED_AT_ONCE)]
        return level[0].compute()


def _labels(X: pd.DataFrame, model: Any, options: dict[str, Any]) -> pd.Series[Any]:
    return pd.Series(model.predict(X, **options) if len(X) else model.classes_[:0], index=X.index, name="predicted")


def _probabilities(X: pd.DataFrame, model: Any) -> pd.DataFrame:
    shares = model.predict_proba(X) if len(X) else np.empty((0, len(model.classes_)))
    return pd.DataFrame(shares, index=X.index, columns=model.classes_)


def _by_partition(work: Callable[..., Any], X: Any, model: Any, *rest: Any) -> Any:
    model._fitted()
    # The frame is lazy, and the estimator may be fitted anew before it is computed.
    frozen = copy.copy(model)
    return X.map_partitions(work, frozen, *rest, meta=work(X._meta, frozen, *rest))


def predict(model: Any, X: Any, **options: Any) -> Any:
    return _by_partition(_labels, X, model, options)


def predict_proba(model: Any, X: Any) -> Any:
    return _by_partition(_probabilities, X, model)
