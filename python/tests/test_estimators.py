import importlib.util
import pickle
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import polars as pl
import pytest
import sklearn
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import load_iris
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import KBinsDiscretizer
from sklearn.utils.estimator_checks import check_estimator

import tabayes
from tabayes import MDLP, ChiMerge, EqualWidth, NaiveBayes, _methods, _native

CLASSES = [getattr(_methods, name) for name in _methods.__all__]
CLASSIFIERS = [kind for kind in CLASSES if hasattr(kind, "predict")]
STORED = Path(__file__).parent / "stored"


def test_every_method_has_its_class_as_the_table_describes_it():
    spec = importlib.util.spec_from_file_location("generate", Path(__file__).parents[1] / "generate.py")
    generate = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(generate)
    table = _native.methods()
    assert Path(_methods.__file__).read_text() == generate.source(table), "run python/generate.py"
    assert {kind._name for kind in CLASSES} == {each["name"] for each in table["discretizers"] + table["classifiers"]}
    assert all(getattr(tabayes, kind.__name__) is kind for kind in CLASSES)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("kind", CLASSES)
@pytest.mark.parametrize("weights", ["relative", "counts"])
def test_scikit_learn_accepts_it(kind, weights):
    repeats = [f"check_sample_weight_equivalence_on_{kind}_data" for kind in ("dense", "sparse")]
    # For a classifier of two classes, scikit-learn 1.6 gives the repeated rows other labels than the weighted ones.
    is_expected = weights == "relative" or (kind is tabayes.Scorecard and sklearn.__version__.startswith("1.6."))
    expected = dict.fromkeys(repeats if is_expected else [], "only counts equal repeats")
    if kind in (tabayes.MultinomialNB, tabayes.ComplementNB):
        negative = ["check_class_weight_classifiers", "check_decision_proba_consistency"]
        expected |= dict.fromkeys(negative, "it passes negative counts, despite the tag")
    results = check_estimator(kind(weights=weights), on_fail=None, expected_failed_checks=expected)
    assert not {each["check_name"]: each["exception"] for each in results if each["status"] == "failed"}


@pytest.mark.parametrize("kind", CLASSIFIERS)
def test_fitted_pickled_and_loaded_models_give_the_commands_probabilities(
    kind, loans, command, command_probabilities, tmp_path
):
    X, y = loans
    X.assign(status=y).to_csv(tmp_path / "loans.csv", index=False)
    model = kind().fit(X, y)
    command("train", "loans.csv", "--classifier", model.spec, "--model", "theirs.json")
    expected = command_probabilities("theirs.json", "loans.csv")
    model.save(tmp_path / "ours.json")
    loaded = [tabayes.load(tmp_path / name) for name in ("ours.json", "theirs.json")]
    for each in [model, pickle.loads(pickle.dumps(model)), *loaded, clone(loaded[1]).fit(X, y)]:
        assert type(each) is kind and list(each.classes_) == ["bad", "good"]
        np.testing.assert_allclose(each.predict_proba(X), expected, rtol=0, atol=1e-12)
    np.testing.assert_allclose(command_probabilities("ours.json", "loans.csv"), expected, rtol=0, atol=1e-12)


@pytest.mark.skipif(np.__version__ < "2", reason="NumPy 1 cannot open the arrays that NumPy 2 pickled")
def test_a_pickle_of_the_first_release_still_opens():
    model = pickle.loads((STORED / "naive-bayes-0.1.0.pickle").read_bytes())
    # Fitted on [[1], [2], [8], [9]] and [3, 3, 10, 10] with a cut at 5: (2 + 1) / 4 against 1 / 4.
    np.testing.assert_allclose(model.predict_proba([[1.0]]), [[0.75, 0.25]])
    assert model.predict([[9.0]]).tolist() == [10] and model.discretizer.spec == "equal-width:bins=2"


def test_weights_give_what_scikit_learn_gives():
    X, y = load_iris(return_X_y=True)
    weights = np.random.default_rng(1).random(len(y)) * 3
    ours = NaiveBayes(discretizer="none", variant="sklearn").fit(X, y, sample_weight=weights)
    np.testing.assert_allclose(ours.predict_proba(X), GaussianNB().fit(X, y, weights).predict_proba(X), atol=1e-12)


def test_logarithms_stay_finite_where_scikit_learns_do():
    X, y = load_iris(return_X_y=True)
    ours, rows = NaiveBayes(discretizer="none", variant="sklearn").fit(X, y), np.vstack([X, X * 20])
    assert (ours.predict_proba(rows) == 0).any()
    np.testing.assert_allclose(ours.predict_log_proba(rows), GaussianNB().fit(X, y).predict_log_proba(rows), atol=1e-9)


def test_a_tie_goes_where_the_command_sends_it():
    # As text, 10 sorts before 2.
    assert tabayes.Majority().fit([[1], [2]], [10, 2]).predict([[1]]).tolist() == [10]


def test_nested_parameters_reach_into_a_spec():
    model = NaiveBayes(discretizer="equal-width:variant=sklearn").set_params(discretizer__bins=3)
    assert model.discretizer.get_params() == EqualWidth(bins=3, variant="sklearn").get_params()
    with pytest.raises(ValueError, match="discretizer=ChiMerge"):
        NaiveBayes().set_params(discretizer__alpha=0.1)


def test_labels_are_strings_in_polars_even_after_a_gap():
    bins = EqualWidth(bins=2, encode="labels").set_output(transform="polars")
    column = bins.fit_transform(pl.DataFrame({"size": [None, 1, 9]}))["size"]
    assert column.dtype == pl.String and column.to_list() == [None, "(-inf, 5]", "(5, inf)"]


def test_bins_are_those_of_scikit_learn():
    X = load_iris().data
    ours, theirs = EqualWidth(bins=4, variant="sklearn"), KBinsDiscretizer(4, strategy="uniform", encode="ordinal")
    np.testing.assert_array_equal(ours.fit_transform(X), theirs.fit_transform(X))
    np.testing.assert_allclose(ours.cuts_[2], theirs.bin_edges_[2][1:-1])


def test_each_encoding_has_its_names(tmp_path):
    X = pd.DataFrame({"size": [1, 2, 8, 9, None], "kind": ["p", "p", "q", None, "q"]})
    bins = EqualWidth(bins=2).fit(X).set_output(transform="pandas")
    np.testing.assert_array_equal(bins.transform(X), [[0, 0], [0, 0], [1, 1], [1, np.nan], [np.nan, 1]])
    assert bins.set_params(encode="labels").transform(X).iloc[2].tolist() == ["(5, inf)", "q"]
    hot = bins.set_params(encode="onehot").transform(X)
    assert list(hot) == ["size_(-inf, 5]", "size_(5, inf)", "kind_p", "kind_q"] and hot.iloc[4].tolist() == [0, 0, 0, 1]
    bins.save(tmp_path / "bins.json")
    assert tabayes.load(tmp_path / "bins.json").cuts_["size"].tolist() == [5]


def test_it_works_in_searches_pipelines_and_other_processes(loans, tmp_path):
    X, y = loans
    search = GridSearchCV(NaiveBayes(discretizer=ChiMerge()), {"discretizer__alpha": [1e-12, 0.01]}, n_jobs=2)
    scores = search.set_params(scoring="neg_log_loss").fit(X, y).cv_results_["mean_test_score"]
    assert scores[0] != scores[1]
    assert CalibratedClassifierCV(NaiveBayes()).fit(X, y).score(X, y) > 0.7
    pipeline = make_pipeline(MDLP(encode="onehot"), LogisticRegression()).fit(X, y)
    joblib.dump(pipeline, tmp_path / "pipeline.joblib")
    assert joblib.load(tmp_path / "pipeline.joblib").score(X, y) == pipeline.score(X, y) > 0.7


def test_displays_keep_users_text_as_text():
    X, y = pd.DataFrame({"<b>size": [1.0, 2, 8, 9]}), ["<i>", "<i>", "b", "b"]
    model = NaiveBayes(discretizer=EqualWidth(bins=2)).fit(X, y)
    explanation = model.explain(X, 3)
    assert explanation.predicted == "b" and explanation.posterior == pytest.approx({"<i>": 0.25, "b": 0.75})
    for shown in (model, model.cuts_, explanation):
        page = shown._repr_html_()
        assert "size" in page and "<b>size" not in page and "<i>" not in page


def test_auto_is_calibrated_where_most_rows_have_copies():
    random = np.random.default_rng(1)
    effects = random.normal(0, 0.6, (3, 20))
    cells = np.minimum(random.geometric(0.25, (30_000, 3)), 20) - 1
    odds = effects[np.arange(3), cells].sum(axis=1) - 1.5
    X, y = pd.DataFrame(cells).astype("category"), odds + random.logistic(size=len(odds)) > 0
    found = tabayes.Auto().fit(X[:15_000], y[:15_000]).predict_proba(X[15_000:])[:, 1]
    assert found.mean() == pytest.approx(np.mean(1 / (1 + np.exp(-odds[15_000:]))), abs=0.01)
