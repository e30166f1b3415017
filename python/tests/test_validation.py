"""Measures by group, paired tests and grades, beside scikit-learn and SciPy."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import metrics

from tabayes import NaiveBayes, OptimalBins, Scorecard, load

pytestmark = pytest.mark.filterwarnings("ignore::tabayes.TabayesWarning")


def applicants(rows, seed):
    random = np.random.default_rng(seed)
    X = pd.DataFrame(random.normal(size=(rows, 2)), columns=["a", "b"])
    X["region"] = random.choice(["north", "south", "west", None], rows)
    X["opened"] = pd.Timestamp("2025-01-01") + pd.to_timedelta(random.integers(0, 365, rows), "D")
    return X, (X["a"] + X["b"] - 1 + random.logistic(size=rows) > 0).astype(int)


@pytest.mark.parametrize("weighted", [False, True])
def test_measures_by_group_are_scikit_learns(weighted):
    model, (X, y) = Scorecard(ignore=["region", "opened"]).fit(*applicants(3000, 1)), applicants(2000, 2)
    weights = np.random.default_rng(3).uniform(0.2, 3, len(y)) if weighted else np.ones(len(y))
    p, said = model.predict_proba(X)[:, 1], model.predict(X)
    quarters = X["opened"].dt.to_period("Q").dt.strftime("%Y-Q%q")
    for keywords, groups in [
        ({"by": "region"}, X["region"].fillna("(missing)")),
        ({"by": "opened", "period": "quarter"}, quarters),
        ({"by": quarters}, quarters),
    ]:
        found = model.evaluate(X, y, weights, **keywords)
        assert set(found["by"]) == set(groups)
        flagged = {name: np.average(said[groups == name], weights=weights[groups == name]) for name in set(groups)}
        for name, own in found["by"].items():
            rows = (groups == name).to_numpy()
            expected = {
                "auc": metrics.roc_auc_score(y[rows], p[rows], sample_weight=weights[rows]),
                "log_loss": metrics.log_loss(y[rows], p[rows], sample_weight=weights[rows]),
                "brier": metrics.brier_score_loss(y[rows], p[rows], sample_weight=weights[rows]),
                "accuracy": metrics.accuracy_score(y[rows], said[rows], sample_weight=weights[rows]),
                "predicted_rate": np.average(p[rows], weights=weights[rows]),
                "observed_rate": np.average(y[rows], weights=weights[rows]),
                "flagged_ratio": flagged[name] / max(flagged.values()),
            }
            assert {key: own[key] for key in expected} == pytest.approx(expected, abs=1e-12)
            assert found.by.loc[(name, "auc"), "value"] == own["auc"]


def test_paired_tests_match_scipy_and_reject_one_in_twenty_equal_models():
    X, y = applicants(3000, 1)
    first = NaiveBayes(discretizer="none").fit(X[["a"]], y)
    # The same model on the other column, which tells just as much.
    second = NaiveBayes(discretizer="none").fit(X[["a"]].rename(columns={"a": "b"}), y)
    X, y = applicants(500, 2)
    losses = [-np.log(model.predict_proba(X)[np.arange(500), y]) for model in (first, second)]
    found = first.evaluate(X, y, against=second)
    assert found["against"]["log_loss"]["p"] == pytest.approx(stats.ttest_rel(*losses).pvalue, rel=1e-9)
    assert found.swaps["rows"].sum() == (first.predict(X) != second.predict(X)).sum()

    tests = [first.evaluate(*applicants(300, seed), against=second)["against"] for seed in range(10, 610)]
    for measure in ("auc", "log_loss"):
        assert 0.025 < np.mean([test[measure]["p"] < 0.05 for test in tests]) < 0.08


def test_grades_have_the_binomial_test():
    model, (X, y) = Scorecard().fit(*applicants(3000, 1)), applicants(2000, 2)
    scores, p = model.predict_score(X), model.predict_proba(X)[:, 1]
    grades = model.evaluate(X, y).grades.fillna({"from": -np.inf, "below": np.inf})
    assert grades["rows"].sum() == 2000
    for _, grade in grades.iterrows():
        rows = (scores >= grade["from"]) & (scores < grade["below"])
        test = stats.binomtest(int(y[rows].sum()), int(rows.sum()), p[rows].mean(), alternative="greater")
        assert grade["p"] == pytest.approx(test.pvalue, rel=1e-8)


def test_ordered_categories_join_only_neighbours():
    levels, rates = ["none", "school", "college", "doctor"], np.array([0.5, 0.1, 0.5, 0.1])
    codes = np.arange(4000) % 4
    X = pd.DataFrame({"schooling": pd.Categorical.from_codes(codes, levels, ordered=True)})
    y = np.random.default_rng(1).random(4000) < rates[codes]
    groups = OptimalBins(max_bins=2).fit(X, y).groups_["schooling"]
    assert sorted(map(sorted, groups)) in (
        [["college", "doctor", "school"], ["none"]],
        [["college", "none", "school"], ["doctor"]],
    )
    free = OptimalBins(max_bins=2).fit(X.astype(str), y).groups_["schooling"]
    assert sorted(map(sorted, free)) == [["college", "none"], ["doctor", "school"]]


def test_a_description_is_the_commands(tmp_path, command):
    X, y = applicants(3000, 1)
    Scorecard().fit(X, y).save_bins(tmp_path / "bins.toml")
    model = Scorecard(bins_file=tmp_path / "bins.toml", ignore=["region"], keep=[0]).fit(X, y)
    model.save(tmp_path / "m.json")
    found = model.describe(round=True)
    assert json.loads(command("describe", "m.json", "--round", "--format", "json"))["points"] == found["points"]
    assert "region" in found["left_out"] and found["data"]["rows"] == 3000 and found["data"]["checksum"]
    assert load(tmp_path / "m.json").ignore == ["region"]
    for report in (model.describe(*applicants(500, 2), by="region"), model.drift(X, by="opened", period="month")):
        pickle.loads(pickle.dumps(report)).save(tmp_path / "page.html")
        assert "<svg" in (tmp_path / "page.html").read_text()
    with pytest.raises(TypeError, match="no keyword 'rounded'"):
        model.describe(rounded=True)
