"""Times the count models beside scikit-learn's, on a made-up corpus. It prints as fits.py does."""

import itertools
from typing import Any

import numpy as np
from fits import beside
from numpy.typing import NDArray
from sklearn import naive_bayes
from sklearn.base import BaseEstimator
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.pipeline import make_pipeline

import tabayes


def corpus(rows: int) -> tuple[list[str], NDArray[Any]]:
    """Texts of 30 words on average, from 131,072 that follow Zipf's law. The classes differ in one word in ten."""
    random = np.random.default_rng(1)
    words = np.array(["".join(random.choice(list("abcdefghijklmnop"), 3 + at % 6)) for at in range(2**17)])
    labels, lengths = random.integers(0, 2, rows), 1 + random.poisson(29, rows)
    chances = 1 / np.arange(1, len(words) + 1)
    ranks = random.choice(len(words), lengths.sum(), p=chances / chances.sum())
    ranks ^= np.repeat(labels, lengths) * (random.random(len(ranks)) < 0.1) * 64
    running = words[ranks].tolist()
    return [" ".join(running[a:b]).capitalize() + "." for a, b in itertools.pairwise([0, *np.cumsum(lengths)])], labels


def fitting(name: str, theirs: BaseEstimator, ours: BaseEstimator, X: object, y: NDArray[Any]) -> None:
    beside(name, lambda: theirs.fit(X, y).predict(X), lambda: ours.fit(X, y).predict(X), y)


def main() -> None:
    texts, y = corpus(50_000)
    counts = CountVectorizer().fit_transform(texts)
    for name in ("MultinomialNB", "ComplementNB", "BernoulliNB"):
        fitting(f"`{name}`, sparse, fit and predict", getattr(naive_bayes, name)(), getattr(tabayes, name)(), counts, y)
    theirs = make_pipeline(CountVectorizer(min_df=5), naive_bayes.MultinomialNB())
    fitting("`MultinomialNB`, raw text, fit and predict", theirs, tabayes.MultinomialNB(), texts, y)


if __name__ == "__main__":
    main()
