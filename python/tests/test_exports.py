"""Exported models, run by the real databases and by ONNX Runtime."""

import sqlite3
from contextlib import closing

import duckdb
import numpy as np
import onnx
import onnxruntime
import pandas as pd
import psycopg
import pytest
from sklearn.base import clone

from tabayes import (
    AODE,
    KDB,
    TAN,
    Additive,
    Auto,
    KDBEnsemble,
    Manual,
    NaiveBayes,
    OptimalBins,
    Scorecard,
    WeightedNaiveBayes,
)

pytestmark = pytest.mark.filterwarnings("ignore::tabayes.TabayesWarning")

MEAL, TABLE = 'me"al; --', 'my "table"'
COUNTRIES = ["Côte d'Ivoire", "back\\slash", "two\nlines", "100%", "Peru"]
KINDS = {"f": "DOUBLE PRECISION", "i": "BIGINT", "b": "BOOLEAN", "M": "TIMESTAMP", "O": "TEXT"}


@pytest.fixture(params=["sqlite", "duckdb", "postgres"])
def database(request):
    """Puts a frame in a table, and gives what a model's query makes of it."""
    dialect = request.param
    if dialect == "postgres":
        connection = psycopg.connect(**request.getfixturevalue("postgres"))
    else:
        connection = (sqlite3 if dialect == "sqlite" else duckdb).connect(":memory:")

    def quoted(name):
        return '"' + name.replace('"', '""') + '"'

    def cell(value):
        return None if pd.isna(value) else str(value) if isinstance(value, pd.Timestamp) else value

    def select(model, X, **card):
        cursor, X = connection.cursor(), X.assign(id=range(len(X)))
        cursor.execute(
            f"CREATE TABLE {quoted(TABLE)} ({', '.join(f'{quoted(c)} {KINDS[X[c].dtype.kind]}' for c in X)})"
        )
        marks = ", ".join(["%s" if dialect == "postgres" else "?"] * X.shape[1])
        rows = [[cell(value) for value in row] for row in X.astype(object).to_numpy()]
        cursor.executemany(f"INSERT INTO {quoted(TABLE)} VALUES ({marks})", rows)
        cursor.execute(model.to_sql(TABLE, dialect, **card))
        found = pd.DataFrame(cursor.fetchall(), columns=[column[0] for column in cursor.description]).sort_values("id")
        if card:
            return found.drop(columns=X.columns).reset_index(drop=True)
        assert list(found.columns) == [*X.columns, "predicted", *sorted(f"p_{label}" for label in model.classes_)]
        return found["predicted"].tolist(), found[[f"p_{label}" for label in model.classes_]].to_numpy(float)

    with closing(connection):
        yield select


def guests(rows, classes, seed):
    random = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            MEAL: random.normal(0, 1, rows),
            "select": random.choice(COUNTRIES, rows),
            "price": random.integers(0, 900, rows) / 100,
            "code": random.integers(1, 4, rows),
            "member": random.random(rows) < 0.5,
            "when": pd.Timestamp("2026-01-01") + pd.to_timedelta(random.integers(0, 9e6, rows), "s"),
        }
    )
    sign = np.where(X["member"], 2, -2)
    risk = X[MEAL] * (1 + sign) + 2 * X["select"].isin(COUNTRIES[:2]) - X["price"] / 2 + X["code"] + X["when"].dt.month
    y = pd.qcut(risk + random.logistic(size=rows) / 2, len(classes), labels=classes).astype(type(classes[0]))
    X.loc[::9, "price"], X.loc[::11, MEAL], X.loc[::13, "select"], X.loc[::17, "when"] = -999, np.nan, None, pd.NaT
    X.loc[::19, "price"] = -1
    return X, y


def hard_rows(model, classes):
    """New rows with unseen categories, and with values on each cut and on either side of it."""
    X, _ = guests(120, classes, 2)
    X.loc[1, "select"], X.loc[2, "select"], X.loc[3, "select"], X.loc[4, "code"] = "Mars", "NA", "", 77
    X.loc[5, MEAL], X.loc[6, MEAL] = np.inf, -np.inf
    parts = [X]
    X.loc[7, "price"], X.loc[8, "price"], X.loc[9, "code"], X.loc[9, "select"] = 1e9, -1e200, 78, "Venus"
    for name in (MEAL, "price") if model.discretizer != "none" else ():
        cuts = model.cuts_[name] if name in model.cuts_ else model.tables_[name]["up_to"].dropna().to_numpy()[:-1:7]
        cuts = cuts[:: len(cuts) // 37 + 1]
        values = np.concatenate([cuts, np.nextafter(cuts, -np.inf), np.nextafter(cuts, np.inf)])
        parts.append(X.iloc[7 : 7 + len(values)].assign(**{name: values}))
    return pd.concat(parts, ignore_index=True)


TWO, THREE = ["it's", "ok"], [2, 10, 33]
CASES = [
    (NaiveBayes(), THREE),
    (NaiveBayes(missing="value", discretizer="equal-frequency:bins=7", missing_values=[-1]), TWO),
    (NaiveBayes(variant="makarevich", discretizer="equal-width"), TWO),
    (NaiveBayes(estimator="ml", discretizer="equal-frequency:bins=30"), list(range(40))),
    (NaiveBayes(threshold=0.3, positive=10, class_shares={2: 0.8}), THREE),
    (WeightedNaiveBayes(), THREE),
    (Scorecard(discretizer=OptimalBins(), special={"price": [-999]}, threshold="f1"), TWO),
    (Additive(pairs=2), TWO),
    (Additive(pairs=1, column_discretizers={"price": "equal-frequency"}, special={"price": [-999]}), THREE),
    (TAN(), THREE),
    (KDB(k=3, special={"price": [-999]}, class_shares={"ok": 0.9}), TWO),
    (NaiveBayes(discretizer="none", missing_values=[-1]), THREE),
    (WeightedNaiveBayes(discretizer="none", variant="e1071"), TWO),
    (Auto(compact=True, special={"price": [-999]}), TWO),
    (Auto(compact=True, missing_values=[-1]), THREE),
]


@pytest.fixture(scope="module", params=CASES, ids=lambda case: repr(case[0])[:50])
def case(request):
    model, classes = request.param
    model = clone(model).set_params(categorical=["code"]).fit(*guests(1500, classes, 1))
    assert not getattr(model, "pairs", 0) or any(isinstance(name, tuple) for name in model.tables_)
    return model, hard_rows(model, classes)


def assert_same_in_database(database, model, X):
    predicted, probabilities = database(model, X)
    np.testing.assert_allclose(probabilities, model.predict_proba(X), rtol=0, atol=1e-12)
    expected = model.predict(X)
    # A tie goes to the class that sorts first as text, and in Python to the one that does so by value.
    top_two = np.sort(probabilities)[:, -2:]
    is_clear = top_two[:, 1] - top_two[:, 0] > 1e-9
    assert np.array(predicted)[is_clear].tolist() == expected[is_clear].astype(str).tolist()


def run_onnx(model, X):
    onnx.checker.check_model(graph := onnx.load_from_string(model.to_onnx()), full_check=True)
    assert {node.domain for node in graph.graph.node} == {""}
    session = onnxruntime.InferenceSession(model.to_onnx())

    def cells(column, kind):
        if kind == "tensor(string)":
            return column.astype(object).where(column.notna(), "").astype(str).to_numpy(object)
        return ((column - pd.Timestamp(0)).dt.total_seconds() if column.dtype.kind == "M" else column).to_numpy(float)

    assert {each.name for each in session.get_inputs()} <= set(X.columns)
    return session.run(["probabilities"], {i.name: cells(X[i.name], i.type)[:, None] for i in session.get_inputs()})[0]


def test_the_query_gives_the_probabilities_of_predict(database, case):
    assert_same_in_database(database, *case)


def test_onnx_gives_the_probabilities_of_predict(case):
    model, X = case
    np.testing.assert_allclose(run_onnx(model, X), model.predict_proba(X), rtol=0, atol=1e-12)


def test_formulas_are_exported_with_their_gaps_and_zeros(database):
    random = np.random.default_rng(3)
    X = pd.DataFrame({"debt": random.integers(0, 90, 6000), "income": random.integers(0, 60, 6000)})
    X[["bid", "ask"]] = random.normal(0, 1, (6000, 2))
    X.loc[::15, "bid"] = np.nan
    risk = 3 * (X["debt"] / X["income"]).between(1, 2) + 3 * ((X["ask"] - X["bid"]).abs() < 0.3)
    model = Additive(pairs="auto").fit(X, np.where(risk + random.logistic(size=6000) > 2, "bad", "good"))
    assert {"/", "-"} <= {name.split()[1] for name in model.tables_ if " " in name}
    X = X[:400].copy()
    X.loc[1, "ask"], X.loc[2, ["bid", "ask"]], X.loc[3, ["debt", "income"]] = np.inf, [1e300, -1e300], 0
    assert_same_in_database(database, model, X)
    np.testing.assert_allclose(run_onnx(model, X), model.predict_proba(X), atol=1e-9)


@pytest.mark.parametrize("classes", [TWO, THREE])
def test_onnx_runs_every_member_of_auto(classes):
    def table(rows, seed):
        X, y = guests(rows, classes, seed)
        random = np.random.default_rng(seed)
        X["a"], X["b"], X["c"] = random.normal(size=(3, rows))
        X["host"], X["room"] = (random.integers(0, 25, rows).astype(str).astype(object) + kind for kind in "hr")
        is_lucky = (X["host"] + X["room"]).map(lambda text: sum(map(ord, text * 3)) * len(text) % 5 == 0)
        return X, y.where(~(is_lucky | ((X["a"] + X["b"] - X["c"]).abs() < 0.4)), classes[0])

    model = Auto(categorical=["code"]).fit(*table(6000, 1))
    assert sum(weight > 0 for weight in model.members_.values()) >= 3
    X = table(300, 2)[0]
    X.loc[::7, "host"], X.loc[::5, "a"], X.loc[::10, "select"], X.loc[3, "b"] = "new", np.nan, "Mars", np.inf
    for rows in (X, X[:1]):
        np.testing.assert_allclose(run_onnx(model, rows), model.predict_proba(rows), rtol=0, atol=1e-12)
    assert run_onnx(model, X[:0]).shape == (0, len(classes))


def test_the_spec_decides_whether_auto_is_written_as_sql(database):
    random = np.random.default_rng(1)
    X, y = pd.DataFrame(random.normal(size=(300, 2)), columns=["a", "b"]), random.choice(TWO, 300)
    with pytest.raises(ValueError, match="compact"):
        Auto().fit(X, y).to_sql("t")
    model = Auto(compact=True).fit(X, y)
    assert not any(model.members_.values())
    assert_same_in_database(database, model, X)
    np.testing.assert_allclose(run_onnx(model, X), model.predict_proba(X))


def test_only_the_columns_that_a_model_uses_are_needed(loans):
    X, y = loans[0].assign(idle=1.0), loans[1]
    model = Scorecard().fit(X, y)
    used = [each.name for each in onnxruntime.InferenceSession(model.to_onnx()).get_inputs()]
    assert "income" in used and "idle" not in used
    np.testing.assert_array_equal(model.predict_proba(X[used]), model.predict_proba(X))
    with pytest.raises(ValueError, match='no column "income"'):
        model.predict(X.drop(columns="income"))


def test_a_far_value_gives_no_chance_to_a_class_without_rows(database):
    X, y = pd.DataFrame(np.random.default_rng(1).normal(size=(90, 2)), columns=["a", "b"]), np.repeat(THREE, 30)
    model = NaiveBayes(discretizer="none").fit(X.add(y, axis=0), y, sample_weight=y != 2)
    far = pd.DataFrame({"a": [1e20, 1e300, 3.0], "b": [0.0, -1e300, -1e30]})
    assert_same_in_database(database, model, far)
    np.testing.assert_allclose(run_onnx(model, far), model.predict_proba(far), atol=1e-12)


def test_no_score_overflows_in_a_wide_table(database):
    y = np.arange(400) % 2
    X = pd.DataFrame(np.tile(y[:, None], 1002).astype(float)).add_prefix("c")
    model = NaiveBayes().fit(X, y)
    assert model.predict_log_proba(X[:1]).min() < -5000
    assert_same_in_database(database, model, X[:2])
    np.testing.assert_allclose(run_onnx(model, X[:2]), np.eye(2))


def test_cuts_keep_every_bit(database):
    random = np.random.default_rng(4)
    cuts = np.sort([*(random.normal(size=60) * 10.0 ** random.integers(-300, 300, 60)), *random.random(60).round(7)])
    X = pd.DataFrame({"x": np.concatenate([cuts, np.nextafter(cuts, np.inf)])})
    y = np.concatenate([np.arange(120), 1 + np.arange(120)]) % 2
    assert_same_in_database(database, NaiveBayes(discretizer=Manual(cuts=cuts)).fit(X, y), X)


def test_sqlite_reads_a_file_that_was_imported_as_text():
    model = NaiveBayes(missing="value").fit(pd.DataFrame({"x": [0, 0, 0, 5, 5, 5, None] * 9}), list("aaabbbb") * 9)
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.executescript("CREATE TABLE t (x TEXT); INSERT INTO t VALUES ('0'), ('5.0'), (''), ('NA')")
        found = [row[2:] for row in connection.execute(model.to_sql("t"))]
    np.testing.assert_allclose(found, model.predict_proba(pd.DataFrame({"x": [0, 5, None, None]})))


@pytest.mark.parametrize(
    ("model", "reason"),
    [
        (NaiveBayes(discretizer="none", density="kernel"), "kernel"),
        (NaiveBayes(preset="weka"), "rounded"),
        (AODE(), "averages"),
        (KDBEnsemble(), "averages"),
    ],
)
def test_other_models_are_refused_with_the_reason(model, reason):
    model.fit(*guests(100, TWO, 1))
    for export in (model.to_onnx, lambda: model.to_sql("t")):
        with pytest.raises(ValueError, match=reason):
            export()


def test_a_query_fails_where_it_could_not_give_the_answer_of_predict(database):
    X = pd.DataFrame({"x": ["1.200,5", "7,5"] * 20})
    model = NaiveBayes(decimal=",").fit(X, list("ab") * 20)
    with pytest.raises((sqlite3.Error, duckdb.Error, psycopg.Error), match="give plain numbers, not 1.200"):
        database(model, pd.DataFrame({"x": ["1.200"]}))


def test_a_query_fails_on_a_table_that_has_one_of_its_columns(database):
    X = pd.DataFrame({"x": [1, 5] * 20})
    with pytest.raises(ValueError, match="p_a"):
        NaiveBayes().fit(X.assign(p_a=X["x"]), list("ab") * 20).to_sql("t")
    with pytest.raises((sqlite3.Error, duckdb.Error, psycopg.Error), match="(?i)ambiguous"):
        database(NaiveBayes().fit(X, list("ab") * 20), X.assign(p_a=1))


def test_thousands_of_cuts_and_categories(database):
    random = np.random.default_rng(6)
    X = pd.DataFrame(
        {"x": random.normal(size=20_000), "shop": [f"shop no. {at}" for at in random.integers(5000, size=20_000)]}
    )
    model = NaiveBayes(discretizer="equal-frequency:bins=5000", use=["shop"]).fit(X, random.integers(2, size=20_000))
    assert_same_in_database(database, model, X[:200])
    np.testing.assert_allclose(run_onnx(model, X), model.predict_proba(X), rtol=0, atol=1e-12)


@pytest.mark.parametrize("scale", [{}, {"round": True}, {"round": True, "cutoff": 490, "pdo": 30}])
@pytest.mark.parametrize("kind", ["scorecard", "naive-bayes", "pairs"])
def test_scores_points_and_reasons_are_those_of_predict(database, tmp_path, kind, scale):
    edits = 'name = "price"\ncuts = [2.5, 6]\nspecial = [[-999, -1]]\nmissing = 1\ncode = "R*/1"\ntext = "it\'s dear"'
    (tmp_path / "bins.toml").write_text(f"version = 2\n[[column]]\n{edits}")
    X, y = guests(900, TWO, 1)
    X["twin"] = X["price"]
    X.loc[X["select"] == "Peru", "select"] = "*/ Peru /*"
    model = {
        "scorecard": Scorecard(bins_file=tmp_path / "bins.toml", keep=["price"], fdr=1, threshold=0.4),
        "naive-bayes": NaiveBayes(),
        "pairs": Additive(pairs=3),
    }[kind].fit(X, y)
    rows = hard_rows(model, TWO).assign(twin=lambda rows: rows["price"])
    expected = model.score_table(rows, points=True, reasons=3, **scale)
    found = database(model, rows, points=True, reasons=3, **scale)
    assert list(found) == list(expected) and ("reason_1_code" in found) == (kind == "scorecard")
    for name in expected:
        if expected[name].dtype.kind == "f":
            np.testing.assert_allclose(found[name].astype(float), expected[name], rtol=0, atol=1e-9)
        else:
            assert found[name].fillna("").tolist() == expected[name].fillna("").tolist(), name
