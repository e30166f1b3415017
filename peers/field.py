"""Times tabayes beside a peer's defaults on the tables in data/field, in CPU seconds on one thread.

    python peers/field.py catboost     `Auto`, to fit and predict the first fold of each table
    python peers/field.py arena        the same on the tables in data/arena
    python peers/field.py lightgbm     `Auto.contributions`, for 2,000 rows of each table
    python peers/field.py optbinning   `OptimalBins`, to fit a whole two-class table

Each line has a name, and seconds and an accuracy for either side. Needs tabayes and that peer installed.
"""

import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import pandas as pd

FIELD, ARENA = (Path(__file__).parents[1] / "data" / name for name in ("field", "arena"))
SMALL_ROWS = 15_000


def tables(folder: Path = FIELD) -> Iterator[tuple[str, pd.DataFrame, "pd.Series[str]"]]:
    for name in pd.read_csv(folder / "manifest.csv").sort_values("rows")["name"]:
        table = pd.read_csv(folder / f"{name}.csv", na_values="?", keep_default_na=False)
        yield name, table.iloc[:, :-1], table.iloc[:, -1]


def seconds(work: Callable[..., object], *arguments: object) -> float:
    start = time.process_time()
    work(*arguments)
    return time.process_time() - start


def report(name: str, ours: float, theirs: float) -> None:
    print(name, theirs, "nan", ours, "nan", sep="\t", flush=True)


def beside_catboost(folder: Path) -> None:
    from catboost import CatBoostClassifier

    from tabayes import Auto

    def ours(train: pd.DataFrame, labels: "pd.Series[str]", test: pd.DataFrame) -> None:
        Auto(n_jobs=1).fit(train, labels).predict_proba(test)

    def theirs(train: pd.DataFrame, labels: "pd.Series[str]", test: pd.DataFrame) -> None:
        gaps = dict.fromkeys(train.select_dtypes(exclude="number"), "?")
        model = CatBoostClassifier(thread_count=1, verbose=False, allow_writing_files=False, cat_features=list(gaps))
        model.fit(train.fillna(gaps), labels).predict_proba(test.fillna(gaps), thread_count=1)

    lines, small = [], []
    for name, X, y in tables(folder):
        is_tried = pd.read_csv(folder / f"folds/{name}.txt", header=None)[0] == 1
        lines.append([seconds(work, X[~is_tried], y[~is_tried], X[is_tried]) for work in (ours, theirs)])
        small += lines[-1:] if folder == FIELD and len(y) < SMALL_ROWS and y.nunique() == 2 else []
    report(f"{len(lines)} {folder.name} tables", *map(sum, zip(*lines, strict=True)))
    if small:
        report(f"the {len(small)} with two classes and under {SMALL_ROWS:,} rows", *map(sum, zip(*small, strict=True)))


def beside_lightgbm() -> None:
    from lightgbm import LGBMClassifier

    from tabayes import Auto

    ours = theirs = 0.0
    for _, given, y in tables():
        X = given.astype(dict.fromkeys(given.select_dtypes(exclude="number"), "category"))
        rows = X.sample(2000, random_state=1)
        ours += seconds(Auto(n_jobs=1).fit(X, y).contributions, rows, y.iloc[0])
        theirs += seconds(partial(LGBMClassifier(n_jobs=1, verbose=-1).fit(X, y).predict, pred_contrib=True), rows)
    report("8 field tables", ours, theirs)


def beside_optbinning() -> None:
    from optbinning import BinningProcess

    from tabayes import OptimalBins

    for name, X, y in tables():
        if y.nunique() != 2:
            continue
        events = (y == y.value_counts().idxmin()).astype(int)
        categories = list(X.select_dtypes(exclude="number"))
        peer = BinningProcess(list(X), categorical_variables=categories, n_jobs=1)
        # The two take turns, since a shared machine's speed drifts.
        turns = [[seconds(each.fit, X, events) for each in (OptimalBins(n_jobs=1), peer)] for _ in range(9)]
        report(name, *map(min, zip(*turns, strict=True)))


if __name__ == "__main__":
    if sys.argv[1:] in (["catboost"], ["arena"]):
        beside_catboost(ARENA if sys.argv[1] == "arena" else FIELD)
    elif sys.argv[1:] == ["lightgbm"]:
        beside_lightgbm()
    elif sys.argv[1:] == ["optbinning"]:
        beside_optbinning()
    else:
        sys.exit(__doc__)
