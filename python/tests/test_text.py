import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn import naive_bayes
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import tabayes
from tabayes import Auto, BernoulliNB, MultinomialNB, NaiveBayes, load, merge, run_study

FOLDER = Path(__file__).parents[2] / "data" / "messages"
SETTINGS = [
    ("MultinomialNB", {}),
    ("MultinomialNB", {"alpha": 0.01, "fit_prior": False}),
    ("MultinomialNB", {"class_prior": [0.5, 0.25, 0.25]}),
    ("ComplementNB", {}),
    ("ComplementNB", {"norm": True, "alpha": 0.5}),
    ("BernoulliNB", {}),
    ("BernoulliNB", {"binarize": 1.5, "class_prior": [0.1, 0.2, 0.7]}),
]


def counts(rows=300, columns=60):
    random = np.random.default_rng(1)
    y = random.choice([2, 10, 33], rows)
    return sparse.csr_matrix(random.poisson(0.05 + 0.3 * (np.arange(columns) % 5 == y[:, None] % 4))), y


def messages():
    X, later = (pd.read_csv(FOLDER / f"{name}.csv") for name in ("inbox", "later"))
    return X, X.pop("class"), later, later.pop("class")


@pytest.mark.parametrize(("name", "options"), SETTINGS)
@pytest.mark.parametrize("weighted", [False, True])
def test_the_models_equal_scikit_learns(name, options, weighted, tmp_path):
    X, y = counts()
    weights = np.random.default_rng(2).gamma(1, 2, len(y)) if weighted else None
    theirs = getattr(naive_bayes, name)(**options).fit(X, y, weights)
    ours = getattr(tabayes, name)(**options).fit(X, y, weights)
    for attribute in ("classes_", "class_count_", "feature_count_", "feature_log_prob_"):
        np.testing.assert_allclose(getattr(ours, attribute), getattr(theirs, attribute), rtol=1e-9)
    np.testing.assert_allclose(ours.predict_joint_log_proba(X), theirs.predict_joint_log_proba(X), atol=1e-9)
    np.testing.assert_allclose(ours.predict_log_proba(X), theirs.predict_log_proba(X), atol=1e-9)
    assert (ours.predict(X) == theirs.predict(X)).all()

    def part(rows):
        return X[rows], y[rows], None if weights is None else weights[rows]

    first, second = part(slice(100)), part(slice(100, None))
    grown = (
        clone(ours).partial_fit(*first[:2], sample_weight=first[2]).partial_fit(*second[:2], sample_weight=second[2])
    )
    merged = merge([clone(ours).fit(*first), clone(ours).fit(*second)])
    ours.save(tmp_path / "m.json")
    dense = clone(ours).fit(X.toarray(), y, weights)
    for model in (ours, grown, merged, dense, load(tmp_path / "m.json"), pickle.loads(pickle.dumps(grown))):
        for rows in (X, X.tocsc().astype(np.float32), X.toarray()):
            np.testing.assert_allclose(model.predict_proba(rows), theirs.predict_proba(X), atol=1e-9)


def test_flags_are_counts():
    X, y = counts()
    flags = X.toarray() > 0
    expected = naive_bayes.BernoulliNB().fit(flags, y).predict_proba(flags)
    for rows in (flags, pd.DataFrame(flags), sparse.csr_array(flags)):
        np.testing.assert_allclose(BernoulliNB(binarize=None).fit(rows, y).predict_proba(rows), expected, atol=1e-9)


def test_a_matrix_too_large_to_be_dense_is_counted_or_refused():
    X = sparse.eye(100_000, 1_000_000, format="csr")
    y = np.arange(100_000) % 2
    assert (MultinomialNB().fit(X, y).predict(X) == y).all()
    with pytest.raises(ValueError, match=r"past the limit.*MultinomialNB"):
        Auto().fit(X, y)


def test_bad_matrices_are_refused_and_change_nothing():
    X, y = counts()
    model = MultinomialNB().fit(X, y)
    before = model.predict_proba(X)
    for rows, words in [(-X, "Negative"), (X * np.nan, "NaN"), (X[:, :5], "5 features"), (X[:5], "one label")]:
        with pytest.raises(ValueError, match=words):
            model.partial_fit(rows, y)
    assert (model.predict_proba(X) == before).all()
    with pytest.raises(ValueError, match="give it to predict"):
        MultinomialNB(threshold=0.2).fit(X, y)
    assert ((model.predict(X, positive=33, threshold=0.2) == 33) == (before[:, 2] >= 0.2)).all()


def test_other_estimators_take_a_sparse_matrix():
    X, y, later, actual = messages()
    assert make_pipeline(CountVectorizer(), NaiveBayes()).fit(X["message"], y).score(later["message"], actual) > 0.9
    steps = (OneHotEncoder(), ["sender"]), (CountVectorizer(), "message")
    assert (
        make_pipeline(make_column_transformer(*steps, sparse_threshold=1), Auto()).fit(X, y).score(later, actual) > 0.9
    )


@pytest.mark.parametrize("name", ["MultinomialNB", "ComplementNB", "BernoulliNB"])
def test_raw_text_gives_what_a_vectorizer_does(name):
    X, y, later, _ = messages()
    words = CountVectorizer(token_pattern=r"\w+", min_df=5)
    theirs = make_pipeline(words, getattr(naive_bayes, name)()).fit(X["message"], y)
    whole, pieces = getattr(tabayes, name)().fit(X["message"].tolist(), y), getattr(tabayes, name)()
    for start in range(0, len(X), 50):
        pieces.partial_fit(X["message"][start : start + 50], y[start : start + 50])
    for ours in (whole, pieces):
        np.testing.assert_allclose(
            ours.predict_proba(later["message"]), theirs.predict_proba(later["message"]), atol=1e-9
        )


@pytest.mark.parametrize("kind", [NaiveBayes, MultinomialNB, tabayes.Additive, Auto])
def test_a_model_of_text_explains_itself_and_is_stored(kind, tmp_path):
    X, y, later, _ = messages()
    later.loc[0, "message"], later.loc[1, "message"] = "Claim <script>your</script> prize", None
    model = kind(text="message").fit(X, y)
    model.save(tmp_path / "m.json")
    loaded = load(tmp_path / "m.json")
    assert loaded.text == ["message"]
    assert (loaded.predict_proba(later) == model.predict_proba(later)).all()
    np.testing.assert_allclose(model.contributions(later).sum(axis=1), model.decision_function(later), atol=1e-6)
    assert model.predict_proba(later[:1])[0] == pytest.approx(model.predict_proba(later)[0])
    assert "lunch" not in set(model.top_words().query("`class` == 'spam'")["word"])
    page = model.explain(later)._repr_html_()
    assert "<mark" in page
    assert "<script" not in page
    assert "message" not in model.plots()


def test_an_outside_estimator_gets_only_a_text_that_was_named():
    table = pd.read_csv(FOLDER / "inbox.csv")
    plain = make_pipeline(OneHotEncoder(), LogisticRegression())
    words = make_pipeline(make_column_transformer((CountVectorizer(), "message")), LogisticRegression())
    found = [
        run_study(
            {"inbox": {"data": data, **keys}}, {"ours": MultinomialNB(), "theirs": theirs}, {"kind": "cv", "folds": 3}
        ).summary["accuracy_mean"]
        for data, keys, theirs in [(table, {}, plain), (str(FOLDER / "inbox.csv"), {"text": ["message"]}, words)]
    ]
    assert found[0][0] == found[1][0]
    assert found[0][1] < 0.9 < found[1][1]


def test_going_on_from_a_pickle_tells_of_the_rare_words():
    X, y, *_ = messages()
    model = pickle.loads(pickle.dumps(MultinomialNB().partial_fit(X[:50], y[:50])))
    with pytest.warns(tabayes.TabayesWarning, match="rare words"):
        model.partial_fit(X[50:], y[50:])
