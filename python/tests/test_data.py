import datetime
import decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import tabayes
from tabayes import EqualWidth, NaiveBayes, TabayesWarning

DAY = datetime.date(2026, 3, 1)
CELLS = {
    "amount": [1.5, None, 2.5, 7.0, 8.5, 9.0],
    "count": [1, 2, None, 7, 9, 8],
    "kind": ["p", "p", None, "q", "q", "p"],
    "flag": [True, None, True, False, False, True],
    "day": [DAY + datetime.timedelta(days=days) if days else None for days in (1, 2, None, 20, 30, 25)],
}
Y = ["a", "a", "a", "b", "b", "b"]
# By hand, for the first row: a has 3/4 in all five columns; b has 1/5 in three of them and 2/5 in two.
FIRST = 0.75**5 / (0.75**5 + 0.2**3 * 0.4**2)


def frames():
    plain = pd.DataFrame(CELLS)
    yield plain
    yield plain.convert_dtypes().assign(day=pd.to_datetime(plain.day))
    yield plain.assign(kind=plain.kind.astype("category"), day=pd.to_datetime(plain.day, utc=True))
    yield plain.astype({"kind": pd.StringDtype("python")})
    if int(pd.__version__.partition(".")[0]) >= 3:
        yield plain.astype({"kind": pd.StringDtype("python", np.nan)})
    yield plain.astype({"kind": object})
    yield pa.table(CELLS).to_pandas(types_mapper=pd.ArrowDtype)
    yield plain.assign(amount=[None if cell is None else decimal.Decimal(cell) for cell in CELLS["amount"]])
    yield pl.DataFrame(CELLS)
    yield pl.DataFrame(CELLS).with_columns(
        pl.col("kind").cast(pl.Categorical), pl.col("day").cast(pl.Datetime("ms", "UTC"))
    )
    yield pa.table(CELLS)
    yield pa.table(CELLS | {"kind": pa.array(CELLS["kind"]).dictionary_encode()})
    yield [list(row) for row in zip(*CELLS.values(), strict=True)]


@pytest.mark.parametrize("X", list(frames()))
def test_every_container_keeps_its_types_and_gaps(X):
    model = NaiveBayes(discretizer=EqualWidth(bins=2)).fit(X, Y)
    assert model.predict_proba(X)[0, 0] == pytest.approx(FIRST, abs=1e-12)
    assert list(model.cuts_.values())[2][0] == np.datetime64("2026-03-16T12:00")
    for other in frames():
        np.testing.assert_allclose(model.predict_proba(other), model.predict_proba(X), atol=1e-12)


def test_equal_strings_are_one_category_whether_or_not_they_are_one_object():
    random = np.random.default_rng(3)
    numbers, y = random.integers(300, size=50_000), random.integers(2, size=50_000)
    apart = np.array([f"é{number}" for number in numbers], dtype=object)
    shared = np.array([f"é{number}" for number in range(300)], dtype=object)[numbers]
    counts = pd.crosstab(numbers, y).to_numpy()
    joint = ((counts + 1) / (counts.sum(axis=0) + 300))[numbers] * counts.sum(axis=0)
    for cells in (apart, shared):
        found = NaiveBayes().fit(cells[::-1, None], y[::-1]).predict_proba(cells[:, None])
        np.testing.assert_allclose(found, joint / joint.sum(axis=1, keepdims=True), atol=1e-6)


@pytest.mark.parametrize("dtype", ["u1", "i2", "i8", "u8", "f2", "f4", ">f8", "O"])
@pytest.mark.parametrize("order", "CF")
def test_arrays_of_any_type_and_order(dtype, order):
    X = np.array([[1, 9], [2, 7], [8, 1], [9, 3]], dtype=dtype, order=order)
    assert [cuts.tolist() for cuts in EqualWidth(bins=2).fit(X[::-1]).cuts_.values()] == [[5], [5]]


@pytest.mark.parametrize(
    "y",
    [
        np.array([10, 10, 2, 2], dtype=np.int16),
        np.array([1.0, 1.0, -1.0, -1.0]),
        np.array([True, True, False, False]),
        pd.Series([10, 10, 2, 2], dtype="category"),
        pl.Series([10, 10, 2, 2]),
        pa.array([10, 10, 2, 2]),
    ],
)
def test_labels_come_back_as_they_came(y, tmp_path):
    X, expected = [[1], [2], [8], [9]], np.asarray(y)
    NaiveBayes(discretizer="none").fit(X, y).save(tmp_path / "model.json")
    for model in (NaiveBayes(discretizer="none").fit(X, y), tabayes.load(tmp_path / "model.json")):
        assert model.predict(X).dtype == expected.dtype and model.predict(X).tolist() == expected.tolist()
        assert model.classes_.tolist() == sorted(set(expected.tolist())) and model.predict_proba(X)[0, 1] > 0.99


def test_a_row_without_a_label_is_left_out():
    for y in (pd.Series([1, 1, None, 2, 2], dtype="Int64"), pl.Series([1, 1, None, 2, 2]), [1, 1, None, 2, 2]):
        with pytest.warns(TabayesWarning, match="1 row without a class"):
            model = NaiveBayes(discretizer="none").fit([[1], [2], [5], [8], [9]], y)
        assert model.classes_.tolist() == [1, 2] and model.classes_.dtype.kind == "i"


def test_columns_are_matched_by_name(loans):
    X, y = loans
    model = NaiveBayes(ignore="age").fit(X, y)
    others = X[["owner", "job", "income"]].assign(nested=[[1]] * len(X))
    np.testing.assert_array_equal(model.predict_proba(others), model.predict_proba(X.to_numpy()))
    with pytest.raises(ValueError, match='no column "job"'):
        model.predict(X.drop(columns="job"))
    with pytest.warns(TabayesWarning, match="unseen") as seen:
        model.predict(X.assign(job="pilot"))
    assert seen[0].filename == __file__


def test_errors_are_pythons_own_and_name_its_keywords(loans, tmp_path):
    X, y = loans
    with pytest.raises(ValueError, match="alpha must be between 0 and 1"):
        tabayes.ChiMerge(alpha=2).fit(X, y)
    with pytest.raises(ValueError, match="row 2: .*negative"):
        NaiveBayes().fit(X, y, sample_weight=[1, -1] * 150)
    with pytest.raises(ValueError, match="missing_values="):
        NaiveBayes().fit(X.assign(age=[*X.age[1:], "old"]), y)
    with pytest.raises(TypeError, match=r"X.pop\('job'\)"):
        NaiveBayes().fit(X, "job")
    with pytest.raises(TypeError, match="read the file first"):
        NaiveBayes().fit("loans.csv", y)
    with pytest.raises(ValueError, match="no row 300"):
        NaiveBayes().fit(X, y).explain(X, 300)
    with pytest.raises(FileNotFoundError):
        tabayes.load(tmp_path / "absent.json")
    with pytest.warns(TabayesWarning, match=r'use=\["id"\]'):
        NaiveBayes().fit(X.assign(id=range(len(X))), y)
