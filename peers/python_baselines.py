"""scikit-learn's and pandas' side of the comparison. Each command prints seconds and an accuracy."""

import sys
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.naive_bayes import CategoricalNB
from sklearn.preprocessing import KBinsDiscretizer

PASSES = 3


def equal_width(data: Path, splits: Path) -> tuple[float, float]:
    """One trial of ten equal bins and naive Bayes, in the fastest pass over the splits."""
    table = pd.read_csv(data)
    numbers, labels = table.iloc[:, :-1].to_numpy(), pd.factorize(table.iloc[:, -1], sort=True)[0]
    masks = [np.array(list(line)) == "1" for line in splits.read_text().split()]
    warnings.filterwarnings("ignore", message=".*is constant")
    fastest = float("inf")
    for _ in range(PASSES):
        start, accuracies = time.process_time(), []
        for is_test in masks:
            bins = KBinsDiscretizer(n_bins=10, encode="ordinal", strategy="uniform", subsample=None)
            model = CategoricalNB().fit(bins.fit_transform(numbers[~is_test]), labels[~is_test])
            accuracies.append(np.mean(model.predict(bins.transform(numbers[is_test])) == labels[is_test]))
        fastest = min(fastest, time.process_time() - start)
    return fastest / len(masks), float(np.mean(accuracies))


def forest(folder: Path) -> tuple[float, float]:
    """A forest of 100 trees on every fold of every dataset. Only fitting and predicting are timed."""
    seconds, accuracies = 0.0, []
    for path in sorted(folder.glob("*.csv.gz")):
        table = pd.read_csv(path, na_values="?", keep_default_na=False, true_values=[], false_values=[])
        columns, labels = pd.get_dummies(table.iloc[:, :-1], dtype=float).astype(float), table.iloc[:, -1].to_numpy()
        folds = np.loadtxt(folder / "folds" / path.name.replace(".csv.gz", ".txt"))
        correct = 0
        for fold in np.unique(folds):
            is_test = folds == fold
            numbers = columns.fillna(columns[~is_test].median()).to_numpy()
            start = time.process_time()
            model = RandomForestClassifier(100, random_state=0).fit(numbers[~is_test], labels[~is_test])
            correct += np.sum(model.predict(numbers[is_test]) == labels[is_test])
            seconds += time.process_time() - start
        accuracies.append(correct / len(labels))
    return seconds, float(np.mean(accuracies))


def read_csv(data: Path) -> tuple[float, float]:
    fastest = float("inf")
    for _ in range(PASSES):
        start = time.perf_counter()
        pd.read_csv(data)
        fastest = min(fastest, time.perf_counter() - start)
    return fastest, float("nan")


if __name__ == "__main__":
    paths = [Path(argument) for argument in sys.argv[2:]]
    if sys.argv[1] == "equal-width":
        print(*equal_width(*paths))
    elif sys.argv[1] == "forest":
        print(*forest(*paths))
    else:
        print(*read_csv(*paths))
