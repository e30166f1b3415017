"""Naive Bayes from pieces of a table."""

from __future__ import annotations

import copy
import warnings
from collections.abc import Iterable, Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from . import _dask, _native
from ._classifier import Classifier
from ._labels import Labels
from ._native import Model

_Self = TypeVar("_Self", bound="CountingClassifier")

Piece = tuple[Model, NDArray[Any]]
"""A model, and the label of each of its classes."""


def _labels_of(model: Model, named: Sequence[tuple[Sequence[str], NDArray[Any]]]) -> NDArray[Any]:
    """The label of each of its classes, from lists of names with their labels."""
    values = [labels for _, labels in named]
    is_alike = len({labels.dtype.kind in "iuf" or labels.dtype.kind for labels in values}) == 1
    joined = np.concatenate(values, dtype=None if is_alike else object)
    found = Labels(joined, np.arange(0)).typed(model.classes(), [name for names, _ in named for name in names])
    if len(set(found.tolist())) < len(found):
        raise ValueError(f"the pieces spell one class in two ways, among {model.classes()}; give y one type in all")
    return found


def _sum(pieces: Iterable[Piece | None], deciding_as: Model | None = None) -> Piece | None:
    present = [piece for piece in pieces if piece is not None]
    if not present:
        return None
    model = _native.merge([model for model, _ in present], deciding_as)
    return model, _labels_of(model, [(model.classes(), labels) for model, labels in present])


class CountingClassifier(Classifier):
    """A classifier whose model is a sum of counts."""

    def _piece(self) -> Piece:
        return self._fitted(), self._labels

    def _known(self, model: Model, given: NDArray[Any]) -> Piece:
        """A model whose classes are this one's, or among the `given` labels."""
        named = [(self._fitted().classes(), self._labels)]
        if len(model.classes()) > len(self._labels):
            named.append(([str(self._class_name(label)) for label in given], given))
        return model, _labels_of(model, named)

    def _recount(self, X: Any, y: Any, sample_weight: Any) -> Piece | None:
        """These rows in the fitted bins."""
        model = _native.recount(self._fitted(), self._scored(X, y, sample_weight), self._work())
        return None if model is None else self._known(model, Labels.of(y).values)

    def _fit_first(self, X: Any, y: Any, sample_weight: Any, classes: Any) -> None:
        listed = Labels.of([] if classes is None else classes).values
        self._fit(X, y, sample_weight, listed[np.array([label == self.positive for label in listed], dtype=bool)])
        if len(Labels.of(y).values) == 1 and self.cuts_ and not any(len(cuts) for cuts in self.cuts_.values()):
            cause = "the first rows have one class, so no cut was made, and later rows keep these bins"
            warnings.warn(f"{cause}; shuffle the rows, or give a bins_file", _native.TabayesWarning, stacklevel=3)

    def partial_fit(self: _Self, X: Any, y: Any, classes: Any = None, sample_weight: Any = None) -> _Self:
        """Adds rows to the counts. The first call fits the bins, and later ones keep them.

        Where most of the rows lie beyond all earlier ones, as in a sorted table, that column gets further bins.
        New categories and classes may come at any time. `classes` puts labels into `classes_` before they have a row.
        """
        if y is None:
            raise ValueError(f"{type(self).__name__} requires y to be passed, but the target y is None")
        self._check_pieces()
        # The work is done on a copy, so that a refusal changes nothing.
        grown = copy.copy(self)
        if self.__sklearn_is_fitted__():
            if self._fitted().has_lost_words():
                cause = "the model was stored without its rare words, so their counts start again"
                warnings.warn(f"{cause}; store it after many rows, not few", _native.TabayesWarning, stacklevel=2)
            grown._model = _native.widened(self._fitted(), self._query(X), self._work())
            grown._adopt(*(_sum([grown._piece(), grown._recount(X, y, sample_weight)]) or self._piece()))
        else:
            grown._fit_first(X, y, sample_weight, classes)
        labels = grown._labels if classes is None else Labels.of(classes).values
        widened = _native.with_classes(grown._fitted(), [str(grown._class_name(label)) for label in labels])
        self._adopt(*grown._known(widened, labels))
        return self

    def _fit_partitions(self, X: Any, y: Any, sample_weight: Any) -> None:
        self._check_pieces()
        partitions = _dask.Partitions(X, y, sample_weight)
        pattern = copy.copy(self)
        pattern._fit(*partitions.sample(self._seed()))
        model = _native.with_classes(pattern._fitted(), [])
        counted = partitions.reduce(type(self)._recount, pattern, _sum)
        self._adopt(*(_sum([counted], model) or pattern._piece()))


def merge(models: Iterable[_Self]) -> _Self:
    """The naive Bayes of all these models' rows together. They must have the same columns, options and bins.

    Classes and categories are matched by name. The parameters, the threshold and the class shares are the first's.
    """
    given = list(models)
    for model in given:
        if not isinstance(model, CountingClassifier):
            raise TypeError(
                f"only NaiveBayes, MultinomialNB and their like are sums of counts, and {type(model).__name__} cannot be merged"
            )
    piece = _sum(model._piece() for model in given)
    if piece is None:
        raise ValueError("there is no model to merge; give at least one")
    merged = copy.copy(given[0])
    merged._adopt(*piece)
    return merged
