"""Times tabayes beside a Python peer in one process. Each line has a name, and seconds and an accuracy for either side."""

import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.naive_bayes import CategoricalNB, GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import KBinsDiscretizer

from tabayes import EqualWidth, NaiveBayes

TURNS = 9


def beside(name: str, theirs: Callable[[], Any], ours: Callable[[], Any], labels: object, calls: int = 1) -> None:
    """The two take turns, and each keeps its fastest."""

    def seconds(work: Callable[[], Any]) -> float:
        start = time.perf_counter()
        for _ in range(calls):
            work()
        return (time.perf_counter() - start) / calls

    fastest = np.min([(seconds(theirs), seconds(ours)) for _ in range(TURNS)], axis=0)
    print(name, fastest[0], np.mean(theirs() == labels), fastest[1], np.mean(ours() == labels), sep="\t")


def main(data: Path) -> None:
    table = pd.read_csv(data)
    X, y = np.ascontiguousarray(table.iloc[:, :-1]), pd.factorize(table.iloc[:, -1], sort=True)[0]
    bins = KBinsDiscretizer(n_bins=10, encode="ordinal", strategy="uniform", subsample=None)
    theirs, ours = make_pipeline(bins, CategoricalNB()), NaiveBayes(discretizer=EqualWidth(bins=10))
    beside("equal widths, fit and predict", lambda: theirs.fit(X, y).predict(X), lambda: ours.fit(X, y).predict(X), y)
    row = X[:1]
    beside("equal widths, predict one row", lambda: theirs.predict(row), lambda: ours.predict(row), y[:1], 100)
    theirs, ours = GaussianNB(), NaiveBayes(discretizer="none")
    beside("Gaussian, fit and predict", lambda: theirs.fit(X, y).predict(X), lambda: ours.fit(X, y).predict(X), y)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
