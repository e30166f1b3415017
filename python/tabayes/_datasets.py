"""A study's datasets: as keys of the engine's config, and as the rows that an outside classifier is given."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.utils import _safe_indexing

from . import _native, _tables
from ._cells import ordered, text_of
from ._labels import Labels

Rows = NDArray[np.integer[Any]]

# With any other key, such as `missing`, the study's cells are no longer those of the user's table.
_KEEP_THE_CELLS = {"name", "path", "target", "ignore", "weight", "group", "time", "folds", "positive", "published"}
_KEEP_THE_CELLS |= {"split_copies", "count", "use", "text"}


@dataclass(frozen=True)
class Sample:
    """Rows are numbered as the engine numbers them: without those that have no class."""

    X: Any
    positions: Rows
    labels: Rows
    classes: NDArray[Any]
    weights: NDArray[np.float64] | None
    are_counts: bool

    def attributes(self, rows: Rows) -> Any:
        positions = self.positions[rows]
        return self.X.take(positions) if _is_arrow(self.X) else _safe_indexing(self.X, positions)

    def weights_of(self, rows: Rows) -> NDArray[np.float64] | None:
        """Relative weights get a mean of 1, since their scale would change a classifier's regularisation."""
        if self.weights is None:
            return None
        return self.weights[rows] if self.are_counts else self.weights[rows] / self.weights[rows].mean()


def column_names(frame: Any) -> list[str] | None:
    """None for what is not a data frame."""
    names = getattr(frame, "column_names", None) if _is_arrow(frame) else getattr(frame, "columns", None)
    return None if names is None else [str(name) for name in names]


def _is_arrow(frame: Any) -> bool:
    return type(frame).__module__.startswith("pyarrow")


def _columns_at(X: Any, at: int | list[int]) -> Any:
    """scikit-learn 1.6 cannot index Arrow's tables."""
    if not _is_arrow(X):
        return _safe_indexing(X, at, axis=1)
    return X.column(at) if isinstance(at, int) else X.select(at)


class Dataset:
    """One of `run_study`'s datasets. `tables` are those in memory, by the path that `keys` gives them."""

    def __init__(self, name: str, given: Any) -> None:
        self.keyword = f"datasets[{name!r}]"
        self.tables: dict[str, _native.Table] = {}
        self.X: Any = None
        self.labelled: _tables.Labelled | None = None
        keys = dict(given) if isinstance(given, Mapping) else {"path": given}
        if "data" in keys and "path" not in keys:
            keys["path"] = keys.pop("data")
        self.keys: dict[str, Any] = {"name": name} | {key: value for key, value in keys.items() if value is not None}
        keeps_cells = self.keys.keys() <= _KEEP_THE_CELLS
        for key, place in (("test", f"{self.keyword}['test']"), ("path", self.keyword)):
            if not isinstance(self.keys.get(key, ""), str | os.PathLike):
                self.tables[place] = self._table(self.keys[key], place)
                self.keys[key] = place
        if "positive" in self.keys:
            self.keys["positive"] = self._class_name(self.keys["positive"])
        if not keeps_cells or self.keyword not in self.tables:
            self.X = None

    def _class_name(self, label: Any) -> str:
        if self.labelled is not None:
            return self.labelled.labels.name_of(label)
        names = column_names(self.X) or []
        target = self.keys.get("target", names[-1] if names else None)
        if target not in names:
            return text_of(label)
        return Labels.of(_columns_at(self.X, names.index(target))).name_of(label)

    def _table(self, data: Any, place: str) -> _native.Table:
        if isinstance(data, tuple) and len(data) in (2, 3):
            self.X, y, weights = (*data, None)[:3]
            if y is None:
                raise ValueError(f"{place}: y is None; give a class for each row")
            self.labelled = _tables.labelled(self.X, y, _tables.Weighting(weights), name=place)
            named = {key: value for key, value in _native.Study.keys_of(self.labelled.table).items() if value}
            if "target" in self.keys and self.keys["target"] != named.get("target"):
                raise ValueError(f"{place}: y is the class already; remove target")
            self.keys = named | self.keys
            return self.labelled.table
        if column_names(data) is None:
            raise TypeError(
                f"{place}: {type(data).__name__} is not a dataset; "
                "give (X, y), (X, y, sample_weight), a data frame, a path or a mapping"
            )
        self.X, self.labelled = data, None
        return _tables.unlabelled(data, place)

    def groups(self) -> NDArray[Any] | None:
        """By data row, as the user has them."""
        if "group" not in self.keys:
            return None
        if self.X is None:
            raise ValueError(
                f"{self.keyword}: a splitter needs the groups in memory; give a data frame, and no reading key"
            )
        cells = _tables.Cells(self.X)
        return np.asarray(cells.column(cells.header.position(self.keys["group"], "group")))

    def has_ordered_column(self) -> bool:
        cells = None if column_names(self.X) is None else _tables.Cells(self.X)
        return cells is not None and any(ordered(cells.column(at)) is not None for at in range(cells.width))

    def layout(self) -> str:
        """What an outside classifier sees of the table, and the engine's checksum does not."""
        if self.X is None:
            return ""
        types = self.X.schema.types if _is_arrow(self.X) else getattr(self.X, "dtypes", None)
        kinds = [getattr(self.X, "dtype", None)] if types is None else types
        categories = [(list(kind.categories), kind.ordered) for kind in kinds if isinstance(kind, pd.CategoricalDtype)]
        return f"{type(self.X).__module__.partition('.')[0]} {[str(kind) for kind in kinds]} {categories}"

    def sample(self, study: _native.Study, name: str) -> Sample:
        outline = study.outline(name)
        labels, unlabelled = outline["labels"], outline["unlabelled"]
        positions = np.delete(np.arange(len(labels) + len(unlabelled)), unlabelled)
        # Most estimators cannot take a text, so they get only those that were asked for.
        withheld = [] if "text" in self.keys else outline["texts"]
        attributes = [name for name in outline["attributes"] if name not in withheld] or outline["attributes"]
        X = self._own_attributes(attributes)
        if self.labelled is not None:
            classes = self.labelled.labels.typed(outline["classes"])
        elif X is not None:
            column = _columns_at(self.X, _tables.Cells(self.X).columns.index(outline["target"]))
            firsts = positions[np.unique(labels, return_index=True)[1]]
            classes = np.array(
                np.asarray(column.take(firsts) if _is_arrow(column) else _safe_indexing(column, firsts)).tolist()
            )
        else:
            classes = np.array(outline["classes"])
        if X is None:
            X, positions = _rebuilt(study.cells(name))[attributes], np.arange(len(labels))
        return Sample(X, positions, labels, classes, outline["weights"], outline["are_counts"])

    def _own_attributes(self, attributes: list[str]) -> Any:
        """The user's table without its class, weights, groups and ignored columns, if they can be told apart."""
        if self.X is None:
            return None
        position = {name: at for at, name in enumerate(_tables.Cells(self.X).columns)}
        if self.labelled is not None and len(position) == len(attributes):
            return self.X
        if isinstance(self.X, list | tuple) or not position.keys() >= set(attributes):
            return None
        return _columns_at(self.X, [position[name] for name in attributes])


def _rebuilt(cells: Mapping[str, tuple[Any, list[str] | None, bool]]) -> Any:
    def column(values: Any, categories: list[str] | None, is_dated: bool) -> Any:
        if categories is not None:
            return pd.Categorical.from_codes(values, pd.Index(categories))
        return (values * 1e6).round().astype("M8[us]") if is_dated else values

    return pd.DataFrame({name: column(*parts) for name, parts in cells.items()})
