"""What every discretizer and classifier shares: its spec, fitting, reading new rows, and the model file."""

from __future__ import annotations

import dataclasses
import inspect
import json
import operator
import os
from collections.abc import Iterable, Mapping
from typing import Any, ClassVar, Literal

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError
from sklearn.utils import Tags

from . import _tables
from ._cells import text_of
from ._display import Cuts, page
from ._header import Header, items_of
from ._labels import restored
from ._native import Model, Table, name_as_read, spec_parts, spec_text
from ._requests import FitRequest
from ._steering import Steering
from ._tables import Labelled, Weighting
from ._work import Work, work

Names = Iterable[Any] | str | int | None
"""Columns: by name, by position from 0, or as a mask."""
Tokens = Iterable[str | float] | str | float | None
Weights = Literal["relative", "counts"]
Option = float | str | Iterable[Any] | Mapping[str, Any] | None

Special = Mapping[Any, Any] | Iterable[float] | float | None
"""Values by column, or numbers for every column of numbers."""
File = str | os.PathLike[str] | None

_BY_NAME: dict[str, type[Method]] = {}


def class_name(label: Any, given: Labelled | None) -> str:
    return text_of(label) if given is None else given.labels.name_of(label)


def _points(attribute: Mapping[str, Any]) -> NDArray[Any]:
    cuts = np.array(attribute["cuts"], dtype=np.float64)
    if attribute["temporal"] is None:
        return cuts
    return (cuts * 1e6).round().astype("m8[us]" if attribute["temporal"] == "time" else "M8[us]")


class Method(BaseEstimator):  # type: ignore[misc]
    """A line of the engine's table of specs."""

    _name: ClassVar[str]
    # The spec's key for each keyword argument that is one of its options.
    _keys: ClassVar[Mapping[str, str]] = {}

    categorical: Names
    numeric: Names
    text: Names
    ignore: Names
    use: Names
    weights: Weights
    missing_values: Tokens
    not_missing: Tokens
    decimal: str | None
    dates: str | None
    n_jobs: int | None
    special: Special
    bins_file: File

    _model: Model

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if "_name" in vars(cls):
            _BY_NAME.setdefault(cls._name, cls)

    @property
    def spec(self) -> str:
        """The method with its options, as the command line and configs write it."""
        return self._spec(None)

    def _option(self, key: str, value: Any, given: Labelled | None) -> Any:
        """With the `given` table, an option names a column or a class as that table does."""
        return class_name(value, given) if key == "positive" else value

    def _spec(self, given: Labelled | None) -> str:
        own = {key: getattr(self, keyword) for keyword, key in self._keys.items()}
        options = {key: self._option(key, value, given) for key, value in own.items() if value is not None}
        return spec_text(self._name, options)

    def _request(self, given: Labelled | None = None) -> FitRequest:
        """What to fit, without the bins that `_state_bins` adds."""
        raise NotImplementedError

    def _binners(self) -> list[tuple[str | None, Method]]:
        """Itself and the discretizers that it holds, each with its column if it has just one."""
        held = [(None, getattr(self, "discretizer", None)), *(getattr(self, "column_discretizers", None) or {}).items()]
        return [(None, self), *((column, method) for column, method in held if isinstance(method, Method))]

    def _states_bins(self) -> bool:
        return any(method.special is not None or method.bins_file is not None for _, method in self._binners())

    def _state_bins(self, request: FitRequest, header: Header) -> None:
        for column, method in self._binners():
            given = method.special
            if column is not None and method.bins_file is not None:
                raise ValueError("a single column's discretizer takes no bins_file; give it to the classifier")
            if given is None:
                continue
            if not isinstance(given, Mapping) and column is None:
                request.special_everywhere += (float(text_of(value)) for value in items_of(given, "special"))
                continue
            for key, values in given.items() if isinstance(given, Mapping) else [(column, given)]:
                request.special.setdefault(header.name(key, "special"), []).extend(
                    map(text_of, items_of(values, "special"))
                )
        files = (method.bins_file for _, method in self._binners() if method.bins_file is not None)
        request.bins_file = next(files, None)

    def _seed(self) -> int:
        return 1

    def _reading(self) -> dict[str, Any]:
        keys = ("categorical", "numeric", "text", "ignore", "use", "not_missing", "decimal", "dates")
        named_alike = {key: getattr(self, key) for key in keys}
        return named_alike | {"missing": self.missing_values}

    def _work(self) -> Work:
        return work(self.n_jobs)

    def _weighting(self, sample_weight: Any) -> Weighting:
        return Weighting(sample_weight, self.weights, getattr(self, "class_weight", None))

    def _held(self) -> dict[str, Any]:
        """The columns that are held rising or falling, by keyword."""
        return {}

    def _fit(
        self, X: Any, y: Any, sample_weight: Any, to_come: NDArray[Any] | None = None, steering: Steering | None = None
    ) -> None:
        """`to_come` says that more rows will follow, and has labels that the model needs before they do."""
        steering, weighting = steering or Steering(), self._weighting(sample_weight)
        splitting = {"groups": steering.groups, "time": steering.time}
        given = _tables.labelled(X, y, weighting, options=self._reading(), held=self._held(), splitting=splitting)
        note: dict[str, Any] = {
            "class": type(self).__name__,
            "labels": given.labels.dtype,
            "columns": given.columns,
            "named": given.cells.header.has_text,
            "matching": given.cells.header.matching,
            "ignore": given.ignored,
            "encode": getattr(self, "encode", None),
        }
        if to_come is None:
            given.labels.check_named(weighting.class_weight)
        if isinstance(factors := weighting.class_weight, Mapping):
            note["class_weight"] = {given.labels.name_of(label): float(factor) for label, factor in factors.items()}
        elif factors is not None:
            note["class_weight"] = factors
        labels = given.labels if to_come is None else given.labels.including(to_come)
        request = self._request(dataclasses.replace(given, labels=labels))
        self._state_bins(request, given.cells.header)
        request.group, request.time = given.splitting.get("groups"), given.splitting.get("time")
        request.orders, request.ignored = given.cells.orders(), given.ignored
        request.validation = steering.validation(given, weighting)
        added = None if to_come is None and y is not None else labels.names[len(given.labels.values) :]
        model = Model.fit(given.table, request, self._seed(), json.dumps(note), added, self._work())
        self._adopt(model, labels.typed(model.classes()))

    def _adopt(self, model: Model, labels: NDArray[Any] | None = None) -> None:
        """Sets every fitted attribute from the model."""
        facts = model.facts()
        note = facts["note"] or {}
        self._model = model
        self._attributes = [attribute["name"] for attribute in facts["attributes"]]
        self._columns: list[str] = note.get("columns", self._attributes)
        self._matching: str = note.get("matching", "name" if note.get("named", True) else "position")
        self._labels = restored(facts["classes"], note.get("labels")) if labels is None else labels
        self.positive_ = None if facts["event"] is None else self._labels.tolist()[facts["event"]]
        self.n_features_in_ = len(self._columns)
        self.cuts_ = Cuts({each["name"]: _points(each) for each in facts["attributes"] if each["cuts"] is not None})
        if note.get("named", True):
            self.feature_names_in_ = np.array(self._columns, dtype=object)
        elif hasattr(self, "feature_names_in_"):
            del self.feature_names_in_

    def _fitted(self) -> Model:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(f"This {type(self).__name__} instance is not fitted yet; call fit first")
        return self._model

    def _query(self, X: Any) -> Table:
        self._fitted()
        if isinstance(X, str) and " " in X and len(self._columns) == 1 and not os.path.exists(X):
            raise FileNotFoundError(f"there is no file {X[:40]!r}; to classify one text, put it in a list")
        return _tables.from_path(X) if _tables.is_path(X) else _tables.named(*self._matched(X))

    def _matched(self, X: Any) -> tuple[_tables.Cells, list[str], list[int]]:
        """The cells, their names, and those that the model reads. Columns without names are matched by position."""
        cells = _tables.Cells(X)
        needed = set(self._attributes)
        names = cells.header.names_for(self._matching, hasattr(self, "feature_names_in_"), needed) or self._columns
        if len(names) != cells.width:
            expected = f"{type(self).__name__} is expecting {len(names)} features as input"
            raise ValueError(f"X has {cells.width} features, but {expected}")
        as_read = [name_as_read(name) for name in names]
        # Where a column is absent the engine sees them all, so that it can name the nearest.
        has_all = needed.issubset(as_read)
        return cells, names, [at for at, name in enumerate(as_read) if name in needed or not has_all]

    def save(self, path: str | os.PathLike[str], *, force: bool = False) -> None:
        """Writes the model file, which `load` and the `bench-runner` command both read. `force` replaces any file."""
        self._fitted().save(path, force)

    def save_bins(self, path: str | os.PathLike[str], *, force: bool = False) -> None:
        """Writes the cuts, special values and groups as TOML, to edit and give to `bins_file` or to the command."""
        self._fitted().save_bins(path, force)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_model")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags

    def __getstate__(self) -> dict[str, Any]:
        """The parameters, the model file and the labels. The rest follows from them, so later releases can open it."""
        derived: tuple[str, ...] = (
            "_attributes",
            "_columns",
            "_matching",
            "cuts_",
            "n_features_in_",
            "feature_names_in_",
            "classes_",
            "_order",
        )
        derived += ("threshold_", "positive_")
        return {key: value for key, value in vars(self).items() if key not in derived}

    def __setstate__(self, state: dict[str, Any]) -> None:
        for key, value in (_defaults(type(self)) | state).items():
            setattr(self, key, value)
        if "_model" in state:
            self._adopt(state["_model"], state["_labels"])

    def _html(self) -> str:
        return page("\n".join([repr(self), *self._fitted().facts()["decision"]]), self._fitted().tables())

    def _repr_html_(self) -> str:
        return self._html() if self.__sklearn_is_fitted__() else page(f"{self!r}, not fitted yet", [])

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        return {"text/plain": repr(self), "text/html": self._repr_html_()}


def _defaults(kind: type[Method]) -> dict[str, Any]:
    return {name: parameter.default for name, parameter in inspect.signature(kind).parameters.items()}


def from_spec(spec: str, **further: Any) -> Any:
    """The estimator that a spec describes."""
    name, options = spec_parts(spec)
    if name not in _BY_NAME:
        raise ValueError(f"this package has no method {name!r}; it has {', '.join(_BY_NAME)}")
    keywords = {key: keyword for keyword, key in _BY_NAME[name]._keys.items()}
    for key in options:
        if key not in keywords:
            raise ValueError(f"{name} has no option {key!r}; it has {', '.join(keywords) or 'none'}")
    flags = {keyword for keyword, default in _defaults(_BY_NAME[name]).items() if isinstance(default, bool)}
    options = {key: value == "true" if keywords[key] in flags else value for key, value in options.items()}
    return _BY_NAME[name](**{keywords[key]: value for key, value in options.items()}, **further)


def spec_of(discretizer: Any, given: Labelled | None = None) -> str:
    if isinstance(discretizer, str):
        return discretizer
    if isinstance(discretizer, Method) and hasattr(discretizer, "transform"):
        return discretizer._spec(given)
    raise TypeError(f"{discretizer!r} is no discretizer; give one of this package's, such as MDLP(), or its spec")


def seed_of(random_state: Any) -> int:
    if isinstance(random_state, np.random.RandomState):
        return int(random_state.randint(2**31))
    if isinstance(random_state, np.random.Generator):
        return int(random_state.integers(2**31))
    return 1 if random_state is None else operator.index(random_state) % 2**64
