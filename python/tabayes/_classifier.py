"""The base of every classifier."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin
from sklearn.utils import Tags

from . import _dask, _tables
from ._base import Option, class_name, from_spec, seed_of, spec_of
from ._discretizer import Discretizer
from ._explaining import Explaining
from ._labels import ClassWeight, Labels
from ._native import Model, Table
from ._requests import FitRequest, ScaleRequest
from ._steering import Steering
from ._tables import Labelled

_Self = TypeVar("_Self", bound="Classifier")

_OF_THE_CLASSIFIER: tuple[str, ...] = ("categorical", "numeric", "ignore", "use", "missing_values", "not_missing")
_OF_THE_CLASSIFIER += ("text", "decimal", "dates", "weights", "positive")

_LEAST_LOG = -1e30

Threshold = float | str | Mapping[str, float] | None
"""A probability, or what to choose it for: "f1", {"recall": 0.8}, or costs such as {"fn": 5, "fp": 1}."""


class Classifier(ClassifierMixin, Explaining):  # type: ignore[misc]
    """A scikit-learn classifier that takes numbers, categories, dates and missing values as they are."""

    discretizer: Discretizer | str | None
    column_discretizers: Mapping[str, Discretizer | str] | None
    random_state: int | None
    positive: Option
    threshold: Threshold
    class_shares: Mapping[Any, float] | None
    class_weight: ClassWeight

    def _check_held(self) -> None:
        """A discretizer within only cuts, so any other option of its own would be passed over."""
        for _, held in self._binners()[1:]:
            own, outer = held.get_params(deep=False), self.get_params(deep=False)
            for key in _OF_THE_CLASSIFIER:
                is_set = own[key] != "relative" if key == "weights" else own[key] is not None
                if is_set and key not in held._keys and not np.array_equal(own[key], outer[key]):
                    raise ValueError(
                        f"{key}= has no effect on a classifier's discretizer; give it to {type(self).__name__}"
                    )

    def _request(self, given: Labelled | None = None) -> FitRequest:
        self._check_held()
        shares = {} if self.class_shares is None else dict(self.class_shares)
        columns = {
            name if given is None else given.cells.header.name(name, "column_discretizers"): spec_of(own, given)
            for name, own in (self.column_discretizers or {}).items()
        }
        return FitRequest(
            classifier=self._spec(given),
            discretizer=None if self.discretizer is None else spec_of(self.discretizer, given),
            columns=columns,
            positive=None if self.positive is None or "positive" in self._keys else class_name(self.positive, given),
            threshold=self.threshold,
            class_shares={class_name(label, given): float(share) for label, share in shares.items()},
        )

    def _seed(self) -> int:
        return seed_of(self.random_state)

    def _adopt(self, model: Model, labels: NDArray[Any] | None = None) -> None:
        super()._adopt(model, labels)
        self._sort_classes()
        self.threshold_ = model.threshold()

    def _sort_classes(self) -> None:
        # The engine sorts the classes as text, and scikit-learn by value.
        is_mixed = len({isinstance(label, str) for label in self._labels}) > 1
        self._order = np.arange(len(self._labels)) if is_mixed else np.argsort(self._labels, kind="stable")
        self.classes_ = self._labels[self._order]

    def set_params(self: _Self, **params: Any) -> _Self:
        """As in scikit-learn. `discretizer__alpha` and the like also reach into a discretizer given as a spec."""
        nested = next((key for key in params if key.startswith("discretizer__")), None)
        discretizer = params.get("discretizer", self.discretizer)
        if nested and discretizer is None:
            raise ValueError(f"{nested} needs a discretizer to set it on, such as discretizer=ChiMerge()")
        if nested and isinstance(discretizer, str):
            params["discretizer"] = from_spec(discretizer)
        super().set_params(**params)
        return self

    def fit(
        self: _Self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        *,
        groups: Any = None,
        time: Any = None,
        X_val: Any = None,
        y_val: Any = None,
        sample_weight_val: Any = None,
    ) -> _Self:
        """Fits the cuts and the classifier. `weights` says what `sample_weight` holds. A row without a label is left out.

        `groups` and `time` shape every split inside the fit: a group's rows stay on one side, and the rows held out are
        the latest. Each has a value for every row, or names a column of `X`, which is then no attribute.
        `Auto` and `Additive` stop on `X_val` and `y_val`, if these are given.
        """
        if y is None:
            raise ValueError(f"{type(self).__name__} requires y to be passed, but the target y is None")
        steering = Steering(groups, time, X_val, y_val, sample_weight_val)
        if not _dask.is_frame(X):
            self._fit(X, y, sample_weight, steering=steering)
        elif steering.is_empty():
            self._fit_partitions(X, y, sample_weight)
        else:
            raise TypeError("groups, time and X_val need all the rows at once; compute the frame")
        return self

    def _fit_partitions(self, X: Any, y: Any, sample_weight: Any) -> None:
        raise TypeError(
            f"{type(self).__name__} needs all its rows at once; compute the frame, or use NaiveBayes, Additive or Auto"
        )

    def _check_pieces(self) -> None:
        if self.class_weight == "balanced":
            raise ValueError("class_weight needs a mapping from labels where the rows come in pieces; give the factors")

    def _scored(self, X: Any, y: Any, sample_weight: Any) -> Table:
        """Further training rows, as the fitted model reads them."""
        return _tables.scored(*self._matched(X), y, self._weighting(sample_weight), self._class_name)

    def predict(self, X: Any, *, positive: Any = None, threshold: float | None = None) -> NDArray[Any]:
        """Each row's label: the likeliest, with a tie going to the class whose name sorts first as text.

        With a threshold, given here or in fitting, it is the positive class wherever that has at least that probability.
        """
        if _dask.is_frame(X):
            return _dask.predict(self, X, positive=positive, threshold=threshold)  # type: ignore[no-any-return]
        has_threshold = threshold is not None or self._fitted().threshold() is not None
        if has_threshold or positive is not None or getattr(X, "shape", (1,))[:1] != (1,):
            return np.take(self._labels, self._decider(positive, threshold).predicted(self._query(X), self._work()))
        # One row is answered sooner in this way. The engine's order of classes decides a tie.
        best: NDArray[np.intp] = self._probabilities(X).reshape(-1, len(self._labels)).argmax(axis=1)
        labels: NDArray[Any] = self._labels[best]
        return labels

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Each row's probabilities, in the order of `classes_`."""
        if _dask.is_frame(X):
            return _dask.predict_proba(self, X)  # type: ignore[no-any-return]
        return self._by_class(self._probabilities(X))

    def _probabilities(self, X: Any) -> NDArray[np.float64]:
        model = self._fitted()
        labels = list(range(len(self._columns))) if self._matching == "number" else self._columns
        row = _tables.only_row(X, None if self._matching == "position" else labels)
        is_whole = row is not None and len(row) == len(self._columns) == len(self._attributes)
        at_once = model.row_probabilities(row) if row is not None and is_whole else None
        return model.probabilities(self._query(X), self._work()) if at_once is None else at_once

    def predict_log_proba(self, X: Any) -> NDArray[np.float64]:
        """Their natural logarithms, which stay finite where a probability is too small for a float."""
        return self._by_class(self._fitted().log_probabilities(self._query(X), self._work()))

    def predict_joint_log_proba(self, X: Any) -> NDArray[np.float64]:
        """The log scores before they are normalised. For naive Bayes they are log P(x, y)."""
        return self._by_class(self._fitted().joint_logs(self._query(X), self._work()))

    def decision_function(self, X: Any) -> NDArray[np.float64]:
        """With two classes, the log odds of `classes_[1]`. With more, each class's log probability."""
        # A factor of 0 would give an infinity, which scikit-learn's scorers refuse.
        logs = np.maximum(self.predict_log_proba(X), _LEAST_LOG)
        return logs[:, 1] - logs[:, 0] if logs.shape[1] == 2 else logs

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The accuracy, as in scikit-learn. A row without a label is left out."""
        _tables.check_paired(X, y, "y")
        _tables.check_paired(X, sample_weight, "sample_weight")
        labels = Labels.of(y)
        if (known := labels.codes >= 0).all():
            return float(super().score(X, y, sample_weight))
        weights = None if sample_weight is None else np.asarray(sample_weight)[known]
        return float(np.average(self.predict(X)[known] == labels.values[labels.codes[known]], weights=weights))

    def _by_class(self, figures: NDArray[np.float64]) -> NDArray[np.float64]:
        rows = figures.reshape(-1, len(self._order))
        return rows if self._is_in_order() else rows.take(self._order, axis=1)

    def _is_in_order(self) -> bool:
        return bool(self._order.tolist() == list(range(len(self._order))))

    def points(
        self,
        *,
        base_score: float = 600,
        base_odds: float = 50,
        pdo: float = 20,
        round: bool = False,
        positive: Any = None,
    ) -> pd.DataFrame:
        """The `points` of each `column` and `bin`, for a model of two classes that is a sum of tables.

        Odds of `base_odds` to 1 against the `positive` class score `base_score`, and `pdo` more points double them.
        By default that class is `positive_`. `round` makes each line a whole number.
        """
        lines = self._fitted().points(ScaleRequest(base_score, base_odds, pdo, round, self._class_name(positive)))
        return self._with_positive(pd.DataFrame(lines), positive)

    def predict_score(
        self,
        X: Any,
        *,
        base_score: float = 600,
        base_odds: float = 50,
        pdo: float = 20,
        round: bool = False,
        positive: Any = None,
    ) -> NDArray[np.float64]:
        """Each row's sum of its `points`. A higher score means a lower chance of the positive class."""
        return self._fitted().scores(
            self._query(X), ScaleRequest(base_score, base_odds, pdo, round, self._class_name(positive)), self._work()
        )

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = self._name == "majority"
        return tags
