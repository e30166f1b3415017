"""`partial_fit`, `merge` and Dask beside one fit of all the rows, and the quick paths beside the general one."""

import os
import pickle
import signal
import warnings

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from sklearn.datasets import load_wine
from sklearn.metrics import log_loss
from sklearn.naive_bayes import GaussianNB

from tabayes import TAN, Additive, Auto, NaiveBayes, TabayesWarning, _native, load, merge

CUTS = "manual:cuts=35/45/55"


def assert_same(found, expected, X):
    assert found.classes_.tolist() == expected.classes_.tolist()
    np.testing.assert_allclose(found.predict_proba(X), expected.predict_proba(X), rtol=0, atol=1e-12)


@pytest.fixture
def growing(loans):
    """The last rows bring a category and a class."""
    X, y = loans
    X.loc[280:, "job"], y.loc[290:] = "actor", "arrears"
    return X, y


@pytest.mark.parametrize("discretizer", [CUTS, "none"])
def test_pieces_add_up_to_one_fit(growing, discretizer, tmp_path):
    X, y = growing
    weights = np.random.default_rng(1).uniform(0, 2, len(X))
    pieces = [(X[at : at + 100], y[at : at + 100], weights[at : at + 100]) for at in (0, 100, 200)]
    whole, grown = NaiveBayes(discretizer=discretizer).fit(X, y, weights), NaiveBayes(discretizer=discretizer)
    for rows, labels, own in pieces:
        grown = pickle.loads(pickle.dumps(grown.partial_fit(rows, labels, sample_weight=own)))
    assert_same(grown, whole, X)
    merge(NaiveBayes(discretizer=discretizer).fit(*piece) for piece in pieces).save(tmp_path / "sum.json")
    assert_same(load(tmp_path / "sum.json"), whole, X)


@pytest.mark.filterwarnings("ignore::tabayes.TabayesWarning")
def test_partial_fit_matches_gaussian_nb_and_keeps_the_labels_type():
    X, y = load_wine(return_X_y=True)
    y = np.array([10, 9, 2])[y]
    model = NaiveBayes(discretizer="none", variant="sklearn").partial_fit(X[:50], y[:50], classes=[2, 9, 10])
    assert model.predict_proba(X[:2]).tolist() == [[0, 0, 1]] * 2
    model.partial_fit(X[50:], y[50:].astype(float))
    np.testing.assert_allclose(model.predict_proba(X), GaussianNB().fit(X, y).predict_proba(X), atol=1e-9)
    assert model.classes_.dtype.kind == "i"


def test_the_first_piece_sets_the_bins_and_a_refusal_changes_nothing(loans):
    X, y = loans
    model = NaiveBayes(discretizer="optimal").partial_fit(X[:200], y[:200])
    cuts, before = model.cuts_["income"].tolist(), model.predict_proba(X)
    with pytest.raises(ValueError, match='no column "age"'):
        model.partial_fit(X.drop(columns="age"), y)
    assert (model.predict_proba(X) == before).all()
    assert model.partial_fit(X[200:], y[200:]).cuts_["income"].tolist() == cuts
    assert (model.predict_proba(X) != before).any()


def test_a_threshold_is_for_the_rarer_class_of_all_the_pieces():
    X, pieces = pd.DataFrame({"kind": ["p"] * 10}), [[0] * 3 + [1] * 7, [0] * 9 + [1]]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", TabayesWarning)
        # 8 of the 20 rows are 1, and either class is above the threshold.
        for positive, expected in [(None, 1), (0, 0)]:
            grown = NaiveBayes(threshold=0.2, positive=positive).partial_fit(X, pieces[0]).partial_fit(X, pieces[1])
            merged = merge(NaiveBayes(threshold=0.2, positive=positive).fit(X, y) for y in pieces)
            assert grown.predict(X[:1]).tolist() == merged.predict(X[:1]).tolist() == [expected]


def test_the_positive_class_may_come_late(loans):
    X, y = loans
    options, is_good = {"discretizer": CUTS, "positive": "bad", "threshold": 0.3}, y == "good"
    grown = NaiveBayes(**options).partial_fit(X[is_good], y[is_good], classes=["bad", "good"])
    grown.partial_fit(X[~is_good], y[~is_good])
    whole = NaiveBayes(**options).fit(X, y)
    assert_same(grown, whole, X)
    assert (grown.predict(X) == whole.predict(X)).all()
    with pytest.warns(TabayesWarning, match="one class, so no cut was made"):
        NaiveBayes().partial_fit(X[is_good], y[is_good])


def test_what_does_not_add_up_is_refused(loans):
    X, y = loans
    with pytest.raises(ValueError, match="other bins"):
        merge([NaiveBayes(discretizer="equal-width").fit(X[:rows], y[:rows]) for rows in (50, 300)])
    with pytest.raises(ValueError, match="in two ways"):
        merge([NaiveBayes(discretizer=CUTS).fit(X, (y == "bad").astype(kind)) for kind in (int, float)])
    with pytest.raises(TypeError, match="TAN cannot be merged"):
        merge([TAN().fit(X, y)])
    with pytest.raises(ValueError, match="kernel"):
        NaiveBayes(discretizer="none", density="kernel").partial_fit(X, y)


@pytest.fixture(scope="module")
def cluster():
    with LocalCluster(n_workers=2, threads_per_worker=1, dashboard_address=None) as workers, Client(workers):
        yield


def die_once(partition, marker):
    """Kills the worker that reads the last partition for the third time, which is when it is counted."""
    if 299 in partition.index:
        with marker.open("a") as file:
            file.write("x")
        if len(marker.read_text()) == 3:
            os.kill(os.getpid(), signal.SIGKILL)
    return partition


@pytest.mark.parametrize("is_killed", [False, True])
def test_dask_partitions_give_the_one_fit(cluster, growing, tmp_path, is_killed):
    X, y = growing
    frame = dd.from_pandas(X.assign(status=y, row=X.index), npartitions=12)
    frame = frame[~frame["row"].between(50, 74)]
    rows = frame.map_partitions(die_once, tmp_path / "reads", meta=frame._meta) if is_killed else frame
    options = {"positive": "bad", "threshold": 0.3, "class_shares": {"bad": 0.2}}
    model = NaiveBayes(**options).fit(rows[list(X)], frame["status"])
    assert not is_killed or len((tmp_path / "reads").read_text()) > 3
    X, y = X.drop(range(50, 75)), y.drop(range(50, 75))
    whole = NaiveBayes(**options).fit(X, y)
    assert_same(model, whole, X)
    shares = model.predict_proba(frame).compute()
    assert shares.index.equals(X.index) and list(shares) == ["arrears", "bad", "good"]
    np.testing.assert_allclose(shares, whole.predict_proba(X), rtol=0, atol=1e-12)
    assert model.predict(frame).compute().tolist() == whole.predict(X).tolist()


@pytest.fixture(scope="module")
def curved():
    """Rows to fit, sorted by class, and rows to try."""
    random = np.random.default_rng(1)
    X = pd.DataFrame(random.normal(size=(30_000, 4)), columns=list("abcd"))
    X["kind"] = random.choice(list("pqrstu"), len(X))
    odds = np.sin(2 * X["a"]) + X["b"] * X["c"] + X["d"] + (X["kind"] < "r") + random.logistic(size=len(X))
    X.loc[::13, "a"] = np.nan
    table = X.assign(status=np.where(odds > 0, "bad", "good"), row=X.index)
    return table[:20_000].sort_values("status", ignore_index=True), table[20_000:]


@pytest.mark.parametrize(
    "model", [Auto(), Auto(compact=True, rising="d", positive="bad"), Additive(pairs="auto")], ids=repr
)
def test_boosting_in_bags_on_dask_is_near_the_one_fit(cluster, curved, model):
    (table, tried), columns = curved, [*"abcd", "kind"]
    frame = dd.from_pandas(table, npartitions=4)

    def loss(X, y):
        return log_loss(tried["status"], model.fit(X, y).predict_proba(tried))

    whole = loss(table[columns], table["status"])
    assert loss(frame[columns], frame["status"]) == whole
    sample = table.iloc[_native.bag_rows(len(table), 6, 5000, 1)[0]]
    first = loss(sample[columns], sample["status"])
    with dask.config.set({"tabayes.bag-rows": 5000}):
        assert loss(frame[columns], frame["status"]) < min(1.02 * whole, first)
    if model.rising:
        rows = tried[:50].merge(pd.DataFrame({"e": np.linspace(-3, 3, 40)}), how="cross").assign(d=lambda own: own["e"])
        chances = model.predict_proba(rows)[:, list(model.classes_).index(model.positive_)]
        assert np.diff(chances.reshape(50, 40)).min() > -1e-12


def test_a_killed_worker_changes_no_bag(cluster, growing, tmp_path):
    X, y = growing
    frame = dd.from_pandas(X.assign(status=y), npartitions=4)
    dying = frame.map_partitions(die_once, tmp_path / "reads", meta=frame._meta)
    with dask.config.set({"tabayes.bag-rows": 100}):
        found, expected = (Auto().fit(rows[list(X)], frame["status"]).predict_proba(X) for rows in (dying, frame))
    assert len((tmp_path / "reads").read_text()) > 3
    assert (found == expected).all()


def test_dask_is_refused_where_rows_cannot_be_counted_in_pieces(loans):
    X, y = loans
    with pytest.raises(TypeError, match="needs all its rows"):
        TAN().fit(dd.from_pandas(X, npartitions=2), y)
    with pytest.raises(TypeError, match="same partitions"):
        NaiveBayes().fit(dd.from_pandas(X, npartitions=2), y)


@pytest.mark.parametrize("discretizer", ["none", "equal-width", "mdlp"])
def test_every_layout_of_a_matrix_gives_the_same_model(discretizer):
    X, y = load_wine(return_X_y=True)
    X[::9, 2] = np.nan
    records = np.zeros(len(X), dtype=[("flag", "i1"), ("values", "f8", X.shape[1])])
    records["values"] = X
    layouts = [np.asfortranarray(X), np.repeat(X, 2, axis=1)[:, ::2], X[::-1].copy()[::-1], records["values"]]
    expected = NaiveBayes(discretizer=discretizer).fit(X, y).predict_proba(X)
    for layout in layouts:
        assert (NaiveBayes(discretizer=discretizer).fit(layout, y).predict_proba(layout) == expected).all()


def test_one_row_is_answered_as_in_a_table(loans):
    X, y = loans
    X = X.drop(columns="owner")
    model = NaiveBayes(missing_values=30).fit(X, y)
    X.loc[1, "age"] = 30
    expected = model.predict_proba(X)
    for row in range(30):
        for one in (X[row : row + 1], X[row : row + 1].iloc[:, ::-1], [X.iloc[row].tolist()]):
            assert (model.predict_proba(one) == expected[row]).all()
    with pytest.warns(TabayesWarning, match="unseen"):
        model.predict(pd.DataFrame({"income": [40.0], "age": [25], "job": ["pilot"]}))
    for job in ("pilot", "diver", X["job"].dropna().iloc[0] + "\u00a0"):
        assert (model.predict_proba(X[:1].assign(job=job)) == model.predict_proba(X[:2].assign(job=job))[0]).all()
    with pytest.raises(ValueError, match="2 features"):
        model.predict(np.array([[40.0, 25.0]]))
