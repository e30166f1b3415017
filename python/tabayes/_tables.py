"""Arrays, data frames and files as the engine's tables."""

from __future__ import annotations

import os
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import issparse
from sklearn.utils import check_array

from . import _cells
from ._header import Header, items_of, unused
from ._labels import ClassWeight, Labels
from ._native import Columns, Table, name_as_read
from ._work import warn

BY = "(group)"
# As doubles, so many take 1.6 GB.
_MOST_SPARSE_CELLS = 200_000_000


def is_path(X: object) -> bool:
    return isinstance(X, str | os.PathLike)


def check_paired(X: Any, other: Any, keyword: str) -> None:
    """Rows are paired by position, which is in doubt where pandas has them under different labels."""
    if not (isinstance(X, pd.DataFrame) and isinstance(other, pd.Series | pd.DataFrame)):
        return
    indexes = X.index, other.index
    if len(X) != len(other) or indexes[0].equals(indexes[1]):
        return
    advice = f"pass {keyword}.loc[X.index] to pair the rows by label, or {keyword}.to_numpy() to do so by position"
    if set(indexes[0]) == set(indexes[1]):
        raise ValueError(f"X and {keyword} have one index in two orders; {advice}")
    # An index that only counts the rows says nothing of them.
    if not any(index.equals(pd.RangeIndex(len(X))) for index in indexes):
        warn(f"X and {keyword} have different indexes, and their rows are paired by position; {advice}")


def _check_dense_size(rows: int, width: int) -> None:
    if rows * width > _MOST_SPARSE_CELLS:
        cause = f"this needs every cell of the sparse matrix, and {rows:,} x {width:,} is past the limit of {_MOST_SPARSE_CELLS:,}"
        raise ValueError(f"{cause}; give fewer rows or columns, or fit and predict with MultinomialNB")


def _texts(X: Any) -> NDArray[Any] | None:
    """A flat list of strings as a table of one column."""
    if isinstance(X, list | tuple):
        is_flat = any(isinstance(cell, str) for cell in X) and not any(map(pd.api.types.is_list_like, X[:10]))
        return np.fromiter(X, object, len(X)).reshape(-1, 1) if is_flat else None
    if len(getattr(X, "shape", ())) != 1:
        return None
    cells = np.asarray(X, dtype=object)
    return cells.reshape(-1, 1) if any(isinstance(cell, str) for cell in cells) else None


class Cells:
    """A table as its user holds it."""

    def __init__(self, X: Any) -> None:
        if issparse(X):
            _check_dense_size(X.shape[0], X.shape[-1])
            X = X.astype(np.float64).toarray(order="F")
        texts = _texts(X)
        self.is_text = texts is not None
        X = X if texts is None else texts
        if is_path(X):
            raise TypeError("X is a path, where a table is needed; read the file first, as with pandas.read_csv")
        labels = None
        if isinstance(X, Mapping):
            X = pd.DataFrame(dict(X) if any(map(pd.api.types.is_list_like, X.values())) else [dict(X)])
        elif isinstance(X, list) and X and all(isinstance(row, Mapping) for row in X):
            X = pd.DataFrame([dict(row) for row in X])
        if not isinstance(X, np.ndarray | pd.DataFrame):
            X = nw.from_native(X, pass_through=True)
            if isinstance(X, nw.LazyFrame):
                raise TypeError("a lazy frame has no rows yet; collect or compute it first")
        if isinstance(X, pd.DataFrame | nw.DataFrame):
            labels = X.columns.tolist() if isinstance(X, pd.DataFrame) else X.columns
            if 0 in X.shape[1:]:
                raise ValueError("X has no columns; at least one is required")
        elif not (isinstance(X, np.ndarray) and X.ndim == 2 and X.size):
            # A list's cells keep their own types, which NumPy would otherwise turn into text.
            given = np.array(X, dtype=object) if isinstance(X, list | tuple) else X
            X = check_array(given, dtype=None, ensure_all_finite=False)
        self._X = np.asarray(X) if isinstance(X, np.matrix) else X
        self.rows, self.width = X.shape
        self.header = Header(self.width, labels)

    @property
    def columns(self) -> list[str]:
        return self.header.names

    def check_paired(self, other: Any, keyword: str) -> None:
        check_paired(self._X, other, keyword)

    def column(self, at: int) -> Any:
        return self._X.iloc[:, at] if isinstance(self._X, pd.DataFrame) else self._X[:, at]

    def orders(self) -> dict[str, list[str]]:
        """By name, the levels of each column of ordered categories."""
        if isinstance(self._X, pd.DataFrame):
            chosen = [at for at, dtype in enumerate(self._X.dtypes) if getattr(dtype, "ordered", False)]
        else:
            chosen = list(range(self.width)) if isinstance(self._X, nw.DataFrame) else []
        found = {name_as_read(self.columns[at]): _cells.ordered(self.column(at)) for at in chosen}
        return {name: list(map(name_as_read, _cells.levels_of(own))) for name, own in found.items() if own is not None}

    def add_to(self, columns: Columns, names: Sequence[str], wanted: Iterable[int], held: Container[int] = ()) -> None:
        """Only the `wanted` columns are converted, so the others may be of any type. Those `held` keep their order."""
        X, wanted = self._X, list(wanted)
        if type(X) is np.ndarray and X.dtype == np.float64 and len(wanted) == self.width:
            columns.matrix(list(names), np.require(X, np.float64, "A"))
            return
        for at in wanted:
            column = self.column(at)
            if at in held and (levels := _cells.ordered(column)) is not None:
                _cells.add_ordered(columns, names[at], levels)
            else:
                _cells.add_any(columns, names[at], column)


def _is_short_float(dtype: Any) -> bool:
    return bool(dtype.kind == "f" and getattr(dtype, "itemsize", 0) < 8)


def only_row(X: Any, names: list[Any] | None) -> list[Any] | None:
    """The cells of a table of one row, if they can be had at once. A frame's columns must have these `names`."""
    if type(X) is pd.DataFrame:
        is_plain = len(X) == 1 and names in (None, X.columns.tolist()) and not any(map(_is_short_float, X.dtypes))
        X = X.to_numpy() if is_plain else None
    if type(X) is np.ndarray:
        return (
            X[0].tolist()
            if X.ndim == 2 and len(X) == 1 and X.dtype.kind in "fiuO" and not _is_short_float(X.dtype)
            else None
        )
    return X[0] if type(X) is list and len(X) == 1 and type(X[0]) is list else None


def _reading(options: Mapping[str, Any]) -> dict[str, list[str]]:
    """Reading options as the engine takes them."""
    given = {key: value for key, value in options.items() if value is not None and value is not False}
    keywords = {"missing": "missing_values"}
    return {
        key: [] if value is True else [str(item) for item in items_of(value, keywords.get(key, key))]
        for key, value in given.items()
    }


def _own_name(series: Any, otherwise: str) -> str:
    name = getattr(series, "name", None)
    return name if isinstance(name, str) and name.strip() else otherwise


@dataclass(frozen=True)
class Labelled:
    table: Table
    labels: Labels
    cells: Cells
    ignored: list[str]
    splitting: dict[str, str]
    """The columns that shape the splits, by keyword."""

    @property
    def columns(self) -> list[str]:
        return self.cells.columns


def _labels(y: Any, cells: Cells) -> Labels:
    if isinstance(y, str):
        raise TypeError(f"y must hold a label for each row; to take it out of a frame, write y = X.pop({y!r})")
    labels = Labels.of(y)
    cells.check_paired(y, "y")
    if len(labels.codes) != cells.rows:
        raise ValueError(f"X has {cells.rows} rows and y has {len(labels.codes)}; give one label for each row")
    return labels


def weight_option(weights: str) -> str:
    """The reading option that names a column of this kind."""
    if weights not in ("relative", "counts"):
        raise ValueError(f'weights cannot be {weights!r}; choose "relative" or "counts", and pass the numbers to fit')
    return "weight" if weights == "relative" else "count"


@dataclass(frozen=True)
class Weighting:
    """What the rows weigh: `sample_weight`, which is of this `kind`, times the factor of each row's label."""

    sample_weight: Any = None
    kind: str = "relative"
    class_weight: ClassWeight = None

    def of_rows(self, cells: Cells, labels: Labels | None) -> NDArray[np.float64]:
        cells.check_paired(self.sample_weight, "sample_weight")
        return self.of_so_many(cells.rows, labels)

    def of_so_many(self, rows: int, labels: Labels | None) -> NDArray[np.float64]:
        weights = np.ma.asarray(1 if self.sample_weight is None else self.sample_weight, np.float64).filled(np.nan)
        weights = np.full(rows, weights) if weights.ndim == 0 else weights
        if weights.shape != (rows,):
            raise ValueError(f"sample_weight has the shape {weights.shape}; give one weight for each of {rows} rows")
        return weights if labels is None or self.class_weight is None else labels.weighted(weights, self.class_weight)

    def add_to(self, columns: Columns, cells: Cells, labels: Labels | None, taken: Sequence[str]) -> dict[str, str]:
        """Gives the reading option that names their column, which a model remembers."""
        option = weight_option(self.kind)
        if self.sample_weight is None and self.class_weight is None:
            return {}
        name = unused(_own_name(self.sample_weight, "sample_weight"), taken)
        _cells.add_numbers(columns, name, self.of_rows(cells, labels))
        columns.apart()
        return {option: name}


def _add_splitting(columns: Columns, cells: Cells, keyword: str, values: Any, name: str) -> str:
    cells.check_paired(values, keyword)
    values = (
        nw.from_native(values, series_only=True, pass_through=True) if not isinstance(values, pd.Series) else values
    )
    if not isinstance(values, pd.Series | nw.Series) and np.ndim(values) == 1:
        values = values if isinstance(values, np.ndarray) else pd.Series(values)
    if getattr(values, "shape", None) != (cells.rows,):
        raise ValueError(f"{keyword}= takes a value for each of the {cells.rows} rows, or the name of a column of X")
    _cells.add_any(columns, name, values)
    columns.apart()
    return name


def labelled(
    X: Any,
    y: Any,
    weighting: Weighting,
    name: str = "X",
    options: Mapping[str, Any] | None = None,
    held: Mapping[str, Any] | None = None,
    splitting: Mapping[str, Any] | None = None,
) -> Labelled:
    """Without `y`, every row is given one class. `held` and `splitting` have columns or values by their keywords."""
    cells, columns, reading = Cells(X), Columns(name), dict(options or {})
    names = cells.columns
    labels = _labels(np.zeros(cells.rows, dtype=np.int64) if y is None else y, cells)
    splitting = {key: values for key, values in (splitting or {}).items() if values is not None}
    own = {key: cells.header.position(item, key) for key, item in splitting.items() if isinstance(item, str)}
    ignored = set(cells.header.positions(reading.pop("ignore", None), "ignore")).difference(own.values())
    kept = [at for at in range(cells.width) if at not in ignored]
    if cells.is_text:
        reading["text"] = [0]
    for key in ("categorical", "numeric", "text", "use"):
        chosen = cells.header.positions(reading.get(key), key)
        # Whoever builds a plain array has chosen its columns.
        chosen = kept if key == "use" and not cells.header.has_text else chosen
        reading[key] = [names[at] for at in chosen if at not in ignored]
    in_order = {at for key, chosen in (held or {}).items() for at in cells.header.positions(chosen, key)}
    cells.add_to(columns, names, kept, in_order)
    reading["target"] = unused(_own_name(y, "class"), names)
    columns.categories(reading["target"], labels.names, labels.codes, False)
    columns.apart()
    taken = [*(names[at] for at in kept), reading["target"]]
    weight = weighting.add_to(columns, cells, labels, taken)
    taken += [*names, *weight.values()]
    shaping = {
        key: names[own[key]] if key in own else _add_splitting(columns, cells, key, values, unused(key, taken))
        for key, values in splitting.items()
    }
    table = columns.table(_reading(reading | weight))
    return Labelled(table, labels, cells, [names[at] for at in sorted(ignored)], shaping)


def scored(
    cells: Cells,
    names: Sequence[str],
    wanted: Iterable[int],
    y: Any,
    weighting: Weighting,
    spell: Callable[[Any], Any],
    name: str = "X",
    by: Any = None,
) -> Table:
    """Rows to try a model on. `spell` names a label as that model does. `by` has the values of a further column, `BY`."""
    columns, target = Columns(name), None if y is None else unused("y", names)
    cells.add_to(columns, names, wanted)
    labels = None if y is None else _labels(y, cells)
    if target is not None and labels is not None:
        columns.categories(target, [spell(label) for label in labels.values], labels.codes, False)
        columns.apart()
    weight = weighting.add_to(columns, cells, labels, [*names, target or ""])
    if by is not None:
        _add_splitting(columns, cells, "by", by, BY)
    return columns.table(_reading({"target": target, **weight}))


def named(cells: Cells, names: Sequence[str], wanted: Iterable[int], name: str = "X", **options: Any) -> Table:
    columns = Columns(name)
    cells.add_to(columns, names, wanted)
    return columns.table(_reading(options))


def unlabelled(X: Any, name: str = "X", **options: Any) -> Table:
    cells = Cells(X)
    return named(cells, cells.columns, range(cells.width), name, **options)


def from_path(path: str | os.PathLike[str], **options: Any) -> Table:
    return Table(path, _reading(options))


def data_frame(columns: Mapping[str, Any]) -> pd.DataFrame:
    """A column without any value is one of numbers, as pandas reads it from a file."""
    empty = {name: np.nan for name, cells in columns.items() if all(cell is None for cell in cells)}
    return pd.DataFrame(dict(columns)).astype(dict.fromkeys(empty, float))
