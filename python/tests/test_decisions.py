"""Measures against scikit-learn and SciPy, and thresholds, reasons and drift against arithmetic of our own."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest
from conftest import ROOT
from scipy import stats
from sklearn import metrics
from sklearn.base import clone
from sklearn.datasets import load_digits

from tabayes import AODE, TAN, Additive, Auto, KDBEnsemble, NaiveBayes, Scorecard, load, run_study


def month(name):
    X = pd.read_csv(ROOT / "data" / "churn" / f"{name}.csv").drop(columns="customer")
    return X, X.pop("left")


@pytest.fixture(scope="module")
def churn():
    return (*month("january"), *month("february"))


def weights_for(rows, kind):
    random = np.random.default_rng(3)
    return {"none": None, "whole": random.integers(0, 4, rows), "real": random.gamma(2, 1, rows)}[kind]


def assert_common_measures(found, model, X, y, w):
    if w is not None:
        # Relative weights are reported with a mean of 1.
        w = w / w[w > 0].mean()
    predicted, p = model.predict(X), model.predict_proba(X)
    expected = {
        "accuracy": metrics.accuracy_score(y, predicted, sample_weight=w),
        "balanced_accuracy": metrics.balanced_accuracy_score(y, predicted, sample_weight=w),
        "macro_f1": metrics.f1_score(y, predicted, average="macro", sample_weight=w),
        "kappa": metrics.cohen_kappa_score(y, predicted, sample_weight=w),
        "log_loss": metrics.log_loss(y, p, sample_weight=w),
    }
    assert {name: found[name] for name in expected} == pytest.approx(expected, abs=1e-9)
    by_class = metrics.precision_recall_fscore_support(y, predicted, sample_weight=w, zero_division=0)
    np.testing.assert_allclose(found.classes[["precision", "recall", "f1", "rows"]].T, by_class, atol=1e-9)
    np.testing.assert_allclose(found.confusion, metrics.confusion_matrix(y, predicted, sample_weight=w), atol=1e-9)
    assert list(found.confusion.index) == list(model.classes_)


@pytest.mark.parametrize("kind", ["none", "whole", "real"])
@pytest.mark.parametrize("positive", ["yes", "no"])
@pytest.mark.parametrize("model", [NaiveBayes(), Additive(threshold=0.2)], ids=repr)
def test_two_classes_are_measured_as_by_scikit_learn(churn, model, positive, kind):
    X, y, later, actual = churn
    model, w = clone(model).fit(X, y), weights_for(len(later), kind)
    found = model.evaluate(later, actual, w, positive=positive)
    assert_common_measures(found, model, later, actual, w)
    event, p = actual == positive, model.predict_proba(later)[:, list(model.classes_).index(positive)]
    alarms, hits, _ = metrics.roc_curve(event, p, sample_weight=w, drop_intermediate=False)
    expected = {
        "brier": metrics.brier_score_loss(event, p, sample_weight=w),
        "auc": metrics.roc_auc_score(event, p, sample_weight=w),
        "gini": 2 * metrics.roc_auc_score(event, p, sample_weight=w) - 1,
        "ks": stats.ks_2samp(p[event], p[~event]).statistic if w is None else np.abs(hits - alarms).max(),
        "average_precision": metrics.average_precision_score(event, p, sample_weight=w),
    }
    assert {name: found[name] for name in expected} == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("kind", ["none", "real"])
def test_many_classes_are_measured_as_by_scikit_learn(kind):
    X, y = load_digits(return_X_y=True)
    X, y = X[:, 18:24], 3 * y
    model, w = NaiveBayes().fit(X[:1000], y[:1000]), weights_for(797, kind)
    found, p = model.evaluate(X[1000:], y[1000:], w), model.predict_proba(X[1000:])
    assert_common_measures(found, model, X[1000:], y[1000:], w)
    assert found["auc"] == pytest.approx(metrics.roc_auc_score(y[1000:], p, multi_class="ovr", sample_weight=w))
    assert found.gains.empty and not found.plots()


def test_intervals_are_as_wide_as_the_bootstraps(churn):
    X, y, later, actual = churn
    model, random = Additive(threshold=0.12).fit(X, y), np.random.default_rng(0)
    found = model.evaluate(later, actual).measures
    draws = [model.evaluate(later, actual, random.poisson(1, len(later))).measures["value"] for _ in range(300)]
    # A narrow interval would claim too much. Wilson's, and that of the average precision, err on the wide side.
    assert ((found["high"] - found["low"]) / (2 * 1.96 * pd.DataFrame(draws).std())).between(0.85, 1.3).all()
    wilson = stats.binomtest(int((model.predict(later) == actual).sum()), len(later)).proportion_ci(method="wilson")
    assert found.loc["accuracy", ["low", "high"]].tolist() == pytest.approx(list(wilson))


def test_gains_agree_with_sorting(churn):
    X, y, later, actual = churn
    model = NaiveBayes(discretizer="none").fit(X, y)
    tenths = (actual == "yes").to_numpy()[np.argsort(-model.predict_proba(later)[:, 1])].reshape(10, -1)
    gains = model.evaluate(later, actual).gains
    np.testing.assert_allclose(gains["events"], tenths.sum(axis=1), atol=1e-9)
    np.testing.assert_allclose(gains["lift"], tenths.mean(axis=1) / tenths.mean())


def test_the_command_and_python_agree(churn, command, tmp_path):
    X, y, later, actual = churn
    model = Additive(threshold={"fn": 8, "fp": 1}, class_shares={"yes": 0.04}).fit(X, y)
    model.save(tmp_path / "m.json")
    path, found = ROOT / "data/churn/february.csv", model.evaluate(later, actual)
    assert json.loads(command("evaluate", "m.json", path, "--format", "json"))["cost"] == found["cost"]
    assert model.evaluate(path)["auc"] == model.evaluate(later.assign(left=actual))["auc"] == found["auc"]
    for copy in (load(tmp_path / "m.json"), pickle.loads(pickle.dumps(model))):
        assert (copy.predict(later) == model.predict(later)).all()
        assert clone(copy).fit(X, y).threshold_ == pytest.approx(model.threshold_)
    assert pickle.loads(pickle.dumps(found)).plots() == found.plots()
    found.save(tmp_path / "page")
    assert (tmp_path / "page/evaluation.html").read_text().count("<svg") == 6


def test_a_chosen_threshold_serves_its_aim_on_new_rows(churn):
    X, y, later, actual = churn
    low, high = NaiveBayes(threshold={"recall": 0.8}).fit(X, y).evaluate(later, actual)["intervals"]["recall"]
    assert low < 0.8 < high
    plain, tuned = (Additive(threshold=aim).fit(X, y) for aim in (None, "f1"))
    assert tuned.evaluate(later, actual)["f1"] > plain.evaluate(later, actual)["f1"] + 0.1
    np.testing.assert_array_equal(tuned.predict_proba(later), plain.predict_proba(later))
    assert ((tuned.predict(later) == "yes") == (plain.predict_proba(later)[:, 1] >= tuned.threshold_)).all()
    assert (plain.predict(later, threshold=tuned.threshold_) == tuned.predict(later)).all()


@pytest.mark.parametrize("model", [NaiveBayes(), TAN(), AODE(), Additive(), Auto()], ids=repr)
def test_true_class_shares_scale_the_odds(churn, model):
    X, y, later, _ = churn
    kept = (y == "yes") | (np.arange(len(y)) % 10 == 0)
    sampled, shifted = (
        clone(model).set_params(class_shares=each).fit(X[kept], y[kept]) for each in (None, {"yes": 0.05})
    )
    share = (y[kept] == "yes").mean()
    expected = sampled.predict_proba(later) * [0.95 / (1 - share), 0.05 / share]
    np.testing.assert_allclose(shifted.predict_proba(later), expected / expected.sum(axis=1, keepdims=True))
    assert shifted.explain(later).posterior["yes"] == pytest.approx(shifted.predict_proba(later)[0, 1])


@pytest.mark.parametrize("discretizer", ["mdlp", "none"])
def test_reasons_and_additions_are_what_blanking_a_column_shows_beyond_its_average(churn, discretizer):
    X, y, later, actual = churn
    model = NaiveBayes(discretizer=discretizer).fit(X, y)

    def factors(rows):
        whole = model.decision_function(rows)
        return pd.DataFrame({name: whole - model.decision_function(rows.assign(**{name: np.nan})) for name in X})

    def loss(log_odds):
        return metrics.log_loss(actual, 1 / (1 + np.exp(-log_odds)))

    pushes, whole = factors(later) - factors(X).mean(), model.decision_function(later)
    first = pushes.idxmax(axis=1).where(pushes.max(axis=1) >= 0.05, "")
    assert model.reasons(later, 2)["reason_1"].fillna("").tolist() == first.tolist()
    rises = {name: loss(whole - pushes[name]) - loss(whole) for name in X}
    assert model.additions(later, actual).to_dict() == pytest.approx(rises, abs=1e-9)


@pytest.mark.parametrize("model", [TAN(), KDBEnsemble(members=3), Scorecard(), Auto()], ids=repr)
def test_contributions_differ_between_rows_as_the_explanations_do(model):
    X = pd.read_csv(ROOT / "data/uci/tic-tac-toe.csv.gz")
    y = X.pop("class")
    model = clone(model).fit(X, y)
    first, second = model.classes_
    gaps = model.contributions(X[::97], second)[X.columns]
    for row in gaps.index:
        parts = model.explain(X, row).parts
        for factor in (each for part in parts for each in part["factors"] if each["classes"]):
            ratio = factor["classes"][second]["value"] / factor["classes"][first]["value"]
            gaps.loc[row, factor["attribute"]] -= factor["power"] * np.log(ratio) / len(parts)
    assert gaps.std().max() < 1e-5


@pytest.mark.parametrize("model", [NaiveBayes(), NaiveBayes(discretizer="none"), Additive(), Auto()], ids=repr)
def test_only_the_scaled_column_drifts(churn, model):
    X, y, later, _ = churn
    model = clone(model).fit(X, y)
    assert max(model.drift(X).psi.values()) < 1e-12 and model.drift(X).score_psi < 1e-12
    psi = model.drift(later.assign(fee=1.5 * later["fee"])).psi
    assert psi.pop("fee") > 0.25 and max(psi.values()) < 0.05


def test_drift_names_new_categories_and_gaps(churn):
    X, y, later, _ = churn
    later = later.assign(region=["moon"] * 150 + list(later["region"][150:]), rating=np.nan)
    drift = NaiveBayes().fit(X, y).drift(later)
    assert drift.new_categories.to_numpy().tolist() == [["region", "moon", 150]]
    assert drift.columns.loc["rating", ["missing_training", "missing_now"]].tolist() == [X["rating"].isna().mean(), 1]


def test_a_study_measures_the_rare_class_as_scikit_learn_does(churn):
    X, y, *_ = churn
    names = ["precision", "recall", "f1", "average_precision", "ks", "gini"]
    study = run_study({"churn": (X, y)}, {"nb": "naive-bayes"}, {"repeats": 1}, measures=names, save=["probabilities"])
    rows = study.probabilities.query("`class` == 'yes'")
    event, p = rows["actual"] == "yes", rows["probability"]
    expected = [
        *metrics.precision_recall_fscore_support(event, p > 0.5, average="binary")[:3],
        metrics.average_precision_score(event, p),
        stats.ks_2samp(p[event], p[~event]).statistic,
        2 * metrics.roc_auc_score(event, p) - 1,
    ]
    assert study.trials.loc[0, names].tolist() == pytest.approx(expected, abs=1e-9)
