"""Naive Bayes on counts, which takes a sparse matrix as it is."""

from __future__ import annotations

import json
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import issparse
from scipy.special import log_softmax
from sklearn.utils import Tags

from ._display import Cuts
from ._incremental import CountingClassifier
from ._labels import Labels
from ._naive import Priors, prior_shares, state_priors
from ._native import Counts, Model, name_as_read, spec_text
from ._requests import FitRequest
from ._steering import Steering
from ._tables import Labelled

_Self = TypeVar("_Self", bound="SparseClassifier")

_OF_TABLES = "discretizer column_discretizers special bins_file categorical text ignore missing_values"
_INSTEAD = dict.fromkeys(_OF_TABLES.split(), "leave it out, or pass a table")
_INSTEAD |= {"positive": "give it to predict", "threshold": "give it to predict", "class_shares": "use class_prior"}


def _compressed(X: Any) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray[Any]]:
    if X.ndim != 2 or 0 in X.shape or max(X.nnz, X.shape[1]) >= 2**31:
        raise ValueError(f"X has the shape {X.shape}; give a matrix with rows, columns and under 2**31 entries")
    rows = X.tocsr()
    values = rows.data if rows.dtype == np.int64 else rows.data.astype(np.float64, casting="same_kind", copy=False)
    return (
        np.ascontiguousarray(rows.indptr, np.int32),
        np.ascontiguousarray(rows.indices, np.int32),
        np.require(values, None, ["C", "A"]),
    )


class SparseClassifier(CountingClassifier):
    """After a fit to a sparse matrix it has only `_counts`. The model of a table is made when something needs it."""

    class_prior: Priors
    force_alpha: bool

    _counts: Counts | None
    _fitted_as: FitRequest

    def _spec(self, given: Labelled | None) -> str:
        options = {key: getattr(self, keyword) for keyword, key in self._keys.items()}
        if not self.force_alpha and options["alpha"] >= 0:
            options["alpha"] = max(options["alpha"], 1e-10)
        return spec_text(self._name, {key: "none" if value is None else value for key, value in options.items()})

    def _prior(self) -> Priors:
        """As in scikit-learn, the complement uses none."""
        return None if self._name == "complement" else self.class_prior

    def _request(self, given: Labelled | None = None) -> FitRequest:
        request = super()._request(given)
        state_priors(request, self._prior(), "class_prior", given)
        return request

    def _count(self, X: Any, y: Any, sample_weight: Any, earlier: Counts | None, classes: Any = None) -> None:
        for key, instead in _INSTEAD.items():
            if (value := getattr(self, key)) is not None and (key, value) != ("discretizer", "none"):
                raise ValueError(f"{key}= does not apply to a sparse matrix; {instead}")
        matrix, labels, request = _compressed(X), Labels.of(y), FitRequest(classifier=self._spec(None))
        known = labels if earlier is None else Labels(self._labels, labels.codes).including(labels.values)
        known = known if classes is None else known.including(Labels.of(classes).values)
        own = [*labels.values, *(label for label in known.values if label not in labels.values.tolist())]
        names, weights = [name_as_read(known.name_of(label)) for label in own], None
        if sample_weight is not None or self.class_weight is not None:
            weights = np.ascontiguousarray(self._weighting(sample_weight).of_so_many(X.shape[0], labels))
        counts = (earlier or Counts(request, X.shape[1])).with_rows(matrix, names, labels.codes, weights)
        if self._prior() is not None:
            shares = {
                name_as_read(name): own for name, own in prior_shares(self._prior(), "class_prior", known).items()
            }
            counts = counts.with_prior([shares.get(name, 0.0) for name in counts.classes()])
        for stale in ("_model", "_attributes", "_columns", "feature_names_in_"):
            self.__dict__.pop(stale, None)
        self._counts, self._fitted_as, self._labels = counts, request, known.typed(counts.classes())
        self._sort_classes()
        self.positive_ = None if (positive := counts.positive()) is None else self._labels.tolist()[positive]
        self.n_features_in_, self.threshold_, self.cuts_ = X.shape[1], None, Cuts()

    def _fit(
        self, X: Any, y: Any, sample_weight: Any, to_come: NDArray[Any] | None = None, steering: Steering | None = None
    ) -> None:
        if not issparse(X):
            # As numbers, an array's flags also suit a later sparse matrix.
            super()._fit(
                X.astype(np.float64) if isinstance(X, np.ndarray) and X.dtype == bool else X,
                y,
                sample_weight,
                to_come,
                steering,
            )
        elif steering is None or steering.is_empty():
            self._count(X, y, sample_weight, None)
        else:
            raise ValueError("groups, time and X_val do not apply to a sparse matrix; leave them out")

    def partial_fit(self: _Self, X: Any, y: Any, classes: Any = None, sample_weight: Any = None) -> _Self:
        """Adds rows to the counts. New classes may come at any time; `classes` lists some before they have a row."""
        earlier = self._counts_for(X) if self.__sklearn_is_fitted__() else None
        if y is None or not issparse(X) or (earlier is None and self.__sklearn_is_fitted__()):
            return super().partial_fit(X, y, classes, sample_weight)
        self._check_pieces()
        self._count(X, y, sample_weight, earlier, classes)
        return self

    def _adopt(self, model: Model, labels: NDArray[Any] | None = None) -> None:
        super()._adopt(model, labels)
        self._counts = Counts.of(model)

    def _fitted(self) -> Model:
        if not hasattr(self, "_model") and (counts := getattr(self, "_counts", None)):
            dtype = Labels(self._labels, np.arange(0)).dtype
            note = {"class": type(self).__name__, "labels": dtype, "named": False, "matching": "position"}
            self._adopt(counts.model(self._fitted_as, json.dumps(note)), self._labels)
        return super()._fitted()

    def _counts_for(self, X: Any) -> Counts | None:
        """Its counts, if they can answer for X as it is."""
        counts: Counts | None = getattr(self, "_counts", None)
        if (
            not issparse(X)
            or counts is None
            or len(getattr(self, "_attributes", ())) < len(getattr(self, "_columns", ()))
        ):
            return None
        if X.shape[-1] != self.n_features_in_:
            expected = f"{type(self).__name__} is expecting {self.n_features_in_} features as input"
            raise ValueError(f"X has {X.shape[-1]} features, but {expected}")
        return counts

    def predict(self, X: Any, *, positive: Any = None, threshold: float | None = None) -> NDArray[Any]:
        """Each row's label: the likeliest, or with a threshold the positive class wherever that has such a probability."""
        counts = self._counts_for(X)
        if counts is not None and (positive is not None or threshold is not None):
            counts = Counts.of(self._decider(positive, threshold).model())
        if counts is None:
            return super().predict(X, positive=positive, threshold=threshold)
        return np.take(self._labels, counts.predicted(_compressed(X)))

    def _probabilities(self, X: Any) -> NDArray[np.float64]:
        counts = self._counts_for(X)
        return super()._probabilities(X) if counts is None else counts.probabilities(_compressed(X))

    def predict_joint_log_proba(self, X: Any) -> NDArray[np.float64]:
        """The log scores before they are normalised."""
        counts = self._counts_for(X)
        return (
            super().predict_joint_log_proba(X) if counts is None else self._by_class(counts.joint_logs(_compressed(X)))
        )

    def predict_log_proba(self, X: Any) -> NDArray[np.float64]:
        """The probabilities' natural logarithms, which stay finite where one is too small for a float."""
        if self._counts_for(X) is None:
            return super().predict_log_proba(X)
        return np.asarray(log_softmax(self.predict_joint_log_proba(X), axis=1))

    def _figures(self, name: str) -> NDArray[np.float64]:
        if (counts := getattr(self, "_counts", None)) is None:
            raise AttributeError(f"{name} needs a model that was fitted to counts alone; for text, see top_words")
        return self._by_class(counts.figures(name))

    @property
    def class_count_(self) -> NDArray[np.float64]:
        """By class, the summed weight of its rows."""
        return self._figures("class_count_").ravel()

    @property
    def class_log_prior_(self) -> NDArray[np.float64]:
        """By class, the logarithm of its prior."""
        return self._figures("class_log_prior_").ravel()

    @property
    def feature_count_(self) -> NDArray[np.float64]:
        """By class and column, the weighted sum of the counts."""
        return self._figures("feature_count_").T

    @property
    def feature_log_prob_(self) -> NDArray[np.float64]:
        """By class and column, the logarithm of its probability; for the complement, its weight."""
        return self._figures("feature_log_prob_").T

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_counts")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only, tags.classifier_tags.poor_score = self._name != "bernoulli", True
        return tags

    def __getstate__(self) -> dict[str, Any]:
        if self.__sklearn_is_fitted__():
            self._fitted()
        return {key: value for key, value in super().__getstate__().items() if key not in ("_counts", "_fitted_as")}
