"""`Additive` and `Auto` on Dask, in bags that the workers fit."""

from __future__ import annotations

import copy
from typing import Any

from . import _dask, _native
from ._factors import TableClassifier
from ._native import Model
from ._work import warn


class BoostedClassifier(TableClassifier):
    """A classifier that is the mean of its bags."""

    def _refitted(self, bag: list[Any]) -> tuple[Model | None, list[str]]:
        return _native.refitted(self._fitted(), self._scored(*bag), self._work())

    def _fit_partitions(self, X: Any, y: Any, sample_weight: Any) -> None:
        self._check_pieces()
        partitions = _dask.Partitions(X, y, sample_weight)
        first, *others = partitions.bags(self._seed())
        pattern, rows = copy.copy(self), first.compute()
        try:
            pattern._fit(*rows)
        except ValueError as error:
            if not others:
                raise
            raise ValueError(f"{error}. Only the first bag, of {len(rows[0]):,} rows, was seen so far") from None
        model = pattern._fitted()
        if others:
            bags = partitions.each(type(self)._refitted, pattern, others)
            for message in dict.fromkeys(message for _, messages in bags for message in messages):
                warn(message)
            fitted = [bag for bag, _ in bags if bag is not None]
            model = _native.with_bags(model, pattern._scored(*rows), fitted, self._work())
        self._adopt(model, pattern._labels)
