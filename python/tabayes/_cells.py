"""One column of any library, handed to the engine in its own type."""

from __future__ import annotations

import datetime
import decimal
import uuid
from collections.abc import Callable
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ._native import Columns, text_of_bytes

_WHOLE_LIMIT = 2**63
_PLAIN = str | bytes | int | float | decimal.Decimal | np.generic | datetime.date | uuid.UUID


def text_of(value: object) -> str:
    """A category's or a label's name, as pandas would write it in a file."""
    if isinstance(value, bytes):
        return text_of_bytes(value)
    if isinstance(value, datetime.datetime | np.datetime64):
        return str(pd.Timestamp(value)).removesuffix(" 00:00:00")
    return str(value)


def _by_distinct(values: NDArray[Any], convert: Callable[[Any], Any], dtype: str) -> NDArray[Any]:
    """Converts each distinct value once. A gap becomes NaN or NaT."""
    codes, distinct = pd.factorize(values)
    return np.array([*map(convert, distinct), None], dtype=dtype)[codes]


def add_numbers(columns: Columns, name: str, values: NDArray[Any]) -> None:
    """`float64` arrays are not copied. A shorter float is its shortest decimal, as in a file."""
    if values.dtype.kind == "f" and values.dtype.itemsize == 4:
        columns.singles(name, np.require(values, np.float32, "A"))
    elif values.dtype.kind == "f" and values.dtype.itemsize == 2:
        add_numbers(columns, name, _by_distinct(values.astype("f4"), lambda half: float(str(np.float16(half))), "f8"))
    else:
        columns.matrix([name], np.require(values, np.float64, "A")[:, None])


def _add_amounts(columns: Columns, name: str, values: NDArray[Any], gaps: NDArray[np.bool_], is_exact: bool) -> None:
    """Numbers as objects. Decimals and whole numbers are `is_exact`, and keep digits that a float would lose."""
    cells = [None if gap else value for value, gap in zip(values, gaps, strict=True)]
    if is_exact and columns.decimals(
        name, [None if cell is None else f"{decimal.Decimal(str(cell)):f}" for cell in cells]
    ):
        return
    numbers = [float(str(cell)) if isinstance(cell, np.float32 | np.float16) else cell for cell in cells]
    add_numbers(columns, name, np.array(numbers, dtype=np.float64))


def add_array(columns: Columns, name: str, values: NDArray[Any], gaps: NDArray[np.bool_] | None = None) -> None:
    kind = values.dtype.kind
    if np.ma.isMaskedArray(values):
        masked: Any = values
        add_array(columns, name, masked.data, np.ma.getmaskarray(masked))
    elif gaps is not None and kind not in "iub":
        add_array(
            columns, name, np.where(gaps, np.array(None, dtype=values.dtype if kind in "fMm" else object), values)
        )
    elif kind == "f":
        add_numbers(columns, name, values)
    elif kind == "u" and values.max(initial=0) >= _WHOLE_LIMIT:
        _add_amounts(columns, name, values, np.zeros(len(values), dtype=bool) if gaps is None else gaps, True)
    elif kind in "iu":
        columns.wholes(name, np.require(values, np.int64, ["A", "C"]), gaps)
    elif kind == "b":
        columns.booleans(name, values, np.zeros(len(values), dtype=bool) if gaps is None else gaps)
    elif kind == "M":
        columns.moments(name, (values.astype("M8[us]") - np.datetime64(0, "us")) / np.timedelta64(1, "s"), False)
    elif kind == "m":
        columns.durations(name, values / np.timedelta64(1, "D"))
    elif kind == "c":
        raise ValueError(f"Complex data not supported: column {name!r} holds complex numbers; take their parts")
    else:
        _add_objects(columns, name, values.astype(object, copy=False))


def _add_objects(columns: Columns, name: str, values: NDArray[Any]) -> None:
    if columns.texts(name, np.require(values, object, "A")):
        return
    gaps = pd.isna(values)
    kind = pd.api.types.infer_dtype(values[~gaps])
    types = {type(value) for value in values[~gaps]} if kind.startswith("mixed") or kind == "unknown-array" else set()
    is_amount = [issubclass(kind, int | float | decimal.Decimal | np.number) for kind in types]
    if kind == "integer" and max(abs(int(value)) for value in values[~gaps]) < _WHOLE_LIMIT:
        add_array(columns, name, np.where(gaps, 0, values).astype(np.int64), gaps)
    elif kind in ("empty", "integer", "floating", "mixed-integer-float", "decimal") or (is_amount and all(is_amount)):
        _add_amounts(columns, name, values, gaps, kind in ("integer", "decimal"))
    elif kind == "boolean":
        add_array(columns, name, np.where(gaps, False, values).astype(bool), gaps)
    elif kind in ("date", "datetime", "datetime64"):
        add_array(columns, name, _by_distinct(values, _in_utc, "M8[us]"))
    elif kind in ("timedelta", "timedelta64"):
        add_array(columns, name, pd.to_timedelta(np.where(gaps, np.array(None), values)).to_numpy())
    elif kind == "time":
        columns.moments(name, _by_distinct(values, _since_midnight, "f8"), True)
    else:
        for odd in types:
            if not issubclass(odd, _PLAIN):
                raise TypeError(
                    f"column {name!r} holds a {odd.__name__}, and each argument must be a string, a number or a date; "
                    "flatten the column, or drop it"
                )
        codes, names = pd.factorize(values)
        columns.categories(name, [text_of(value) for value in names], codes.astype(np.int64), True)


def _in_utc(moment: Any) -> np.datetime64:
    """Without pandas, whose dates may end in 2262."""
    if getattr(moment, "tzinfo", None) is None:
        return np.datetime64(moment, "us")
    return np.datetime64(np.datetime64(moment.replace(tzinfo=None), "us") - np.timedelta64(moment.utcoffset()), "us")


def _since_midnight(time: datetime.time) -> float:
    local = datetime.timedelta(hours=time.hour, minutes=time.minute, seconds=time.second, microseconds=time.microsecond)
    return ((local - (time.utcoffset() or datetime.timedelta())) % datetime.timedelta(days=1)).total_seconds()


def _add_categories(columns: Columns, name: str, cells: list[Any]) -> None:
    codes, names = pd.factorize(np.array(cells, dtype=object))
    columns.categories(name, [text_of(value) for value in names], codes.astype(np.int64), False)


def ordered(series: Any) -> pd.Categorical | None:
    """The column as pandas holds one, if it is of categories that have an order."""
    if isinstance(series, nw.Series) and nw.is_ordered_categorical(series):
        return pd.Categorical(series.to_list(), series.cat.get_categories().to_list(), ordered=True)
    return pd.Categorical(series) if getattr(getattr(series, "dtype", None), "ordered", False) else None


def levels_of(values: pd.Categorical) -> list[str]:
    return [text_of(value) for value in np.asarray(values.categories)]


def add_ordered(columns: Columns, name: str, values: pd.Categorical) -> None:
    columns.ordered(name, levels_of(values), values.codes.astype(np.int64))


def add_any(columns: Columns, name: str, values: Any) -> None:
    if isinstance(values, pd.Series):
        add_series(columns, name, values)
    elif isinstance(values, nw.Series):
        add_other(columns, name, values)
    else:
        add_array(columns, name, values)


def add_series(columns: Columns, name: str, series: pd.Series[Any]) -> None:
    dtype = series.dtype
    if isinstance(dtype, pd.SparseDtype):
        add_series(columns, name, pd.Series(np.asarray(series)))
        return
    if getattr(dtype, "storage", None) == "python" and columns.texts(name, np.asarray(series.array, dtype=object)):
        return
    if isinstance(dtype, np.dtype):
        add_array(columns, name, series.to_numpy())
    elif isinstance(dtype, pd.CategoricalDtype | pd.StringDtype | pd.PeriodDtype | pd.IntervalDtype):
        codes, names = series.array.factorize()
        distinct = np.asarray(names)
        texts = distinct.tolist() if isinstance(dtype, pd.StringDtype) else [text_of(each) for each in distinct]
        is_text = isinstance(dtype, pd.StringDtype | pd.PeriodDtype)
        columns.categories(name, texts, codes.astype(np.int64, copy=False), is_text)
    elif isinstance(dtype, pd.ArrowDtype) and dtype.name.startswith("dictionary"):
        _add_categories(columns, name, series.tolist())
    elif isinstance(dtype, pd.DatetimeTZDtype):
        add_array(columns, name, series.dt.tz_convert(None).to_numpy())
    elif dtype.kind in "iufb":
        plain = np.dtype(getattr(dtype, "numpy_dtype", np.float64))
        add_array(columns, name, series.to_numpy(dtype=plain, na_value=plain.type(0)), series.isna().to_numpy())
    else:
        _add_objects(columns, name, series.to_numpy(dtype=object))


def add_other(columns: Columns, name: str, series: nw.Series[Any]) -> None:
    """A column of polars, pyarrow or another library that narwhals knows."""
    dtype = series.dtype
    if dtype.is_nested():
        raise TypeError(f"column {name!r} is nested ({dtype}); flatten it, or drop it")
    if (dtype.is_integer() and dtype not in (nw.Int128, nw.UInt128)) or dtype == nw.Boolean:
        filled = series.fill_null(False if dtype == nw.Boolean else 0)
        add_array(columns, name, filled.to_numpy(), series.is_null().to_numpy())
    elif dtype in (nw.Categorical, nw.Enum):
        _add_categories(columns, name, series.to_list())
    elif dtype == nw.Unknown and series.implementation.is_pyarrow():
        # Such as pandas' own periods.
        add_series(columns, name, series.to_native().to_pandas())
    elif dtype.is_float() or dtype in (nw.Date, nw.Datetime, nw.Duration, nw.String):
        add_array(columns, name, series.to_numpy())
    else:
        _add_objects(columns, name, np.array(series.to_list(), dtype=object))
