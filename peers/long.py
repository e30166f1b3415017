"""Times `Auto` and `Additive` on a long table: beside LightGBM, on one thread and two, and in bags on Dask.

Each line is a row of the table "Long tables" in docs/performance.md.
"""

import re
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import dask
import dask.dataframe as dd
import lightgbm
import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.metrics import log_loss
from tables import duration

from tabayes import Additive, Auto

Labels = NDArray[np.int64]


def table(rows: int, seed: int) -> tuple[pd.DataFrame, Labels]:
    """28 numbers and two categories. The log odds have curves, products and a ratio."""
    random, fixed = np.random.default_rng(seed), np.random.default_rng(0)
    x, few, many = random.normal(size=(rows, 28)), random.integers(0, 8, rows), random.integers(0, 60, rows)
    odds = np.sin(2 * x[:, 0]) + (x[:, 1] ** 2 - 1) / 2 + x[:, 2] * x[:, 3] + 0.7 * x[:, 4] * x[:, 5]
    odds += np.tanh(x[:, 6] / (np.abs(x[:, 7]) + 0.3)) + x[:, 8:16] @ fixed.normal(0, 0.3, 8)
    odds += fixed.normal(0, 0.5, 8)[few] * (1 + x[:, 16]) + fixed.normal(0, 0.4, 60)[many]
    X = pd.DataFrame(x).add_prefix("x")
    X["few"] = pd.Categorical.from_codes(few, pd.Index([f"a{code}" for code in range(8)]))
    X["many"] = pd.Categorical.from_codes(many, pd.Index([f"b{code}" for code in range(60)]))
    return X, (odds + random.logistic(size=rows) > 0).astype(np.int64)


def seconds(work: Callable[[], Any], calls: int = 1) -> float:
    start = time.perf_counter()
    for _ in range(calls):
        work()
    return (time.perf_counter() - start) / calls


def fastest(works: list[Callable[[], Any]], turns: int, calls: int = 1) -> list[float]:
    """They take turns, since a shared machine's speed drifts."""
    return list(np.min([[seconds(work, calls) for work in works] for _ in range(turns)], axis=0))


def report(work: str, beside: str, theirs: float, ours: float) -> None:
    print(work, beside, duration(theirs), duration(ours), f"**{theirs / ours:.2g}×** as fast", sep="\t", flush=True)


def report_losses(work: str, beside: str, theirs: float, ours: float) -> None:
    print(work, beside, f"{theirs:.4f}", f"{ours:.4f}", f"{ours / theirs:.3f}× as much", sep="\t", flush=True)


def megabytes(key: str) -> float:
    return int(re.findall(rf"{key}:\s*(\d+)", Path("/proc/self/status").read_text())[0]) * 1024 / 1e6


def beside_lightgbm(X: pd.DataFrame, y: Labels, tried: pd.DataFrame, labels: Labels) -> float:
    ours, tenth = Auto(n_jobs=2), len(y) // 10
    Path("/proc/self/clear_refs").write_text("5")
    before = megabytes("VmRSS")
    our_time = seconds(partial(ours.fit, X, y))
    grown, doubles = megabytes("VmHWM") - before, X.size * 8 / 1e6
    theirs = lightgbm.LGBMClassifier(n_jobs=2, num_leaves=63, n_estimators=5000, verbose=-1)
    stop: dict[str, Any] = {
        "eval_X": X[:tenth],
        "eval_y": y[:tenth],
        "callbacks": [lightgbm.early_stopping(20, verbose=False)],
    }
    report(
        "`Auto.fit`, 1,000,000 rows", "LightGBM", seconds(partial(theirs.fit, X[tenth:], y[tenth:], **stop)), our_time
    )
    losses = [log_loss(labels, model.predict_proba(tried)) for model in (theirs, ours)]
    report_losses("its log loss", "LightGBM", *losses)
    sizes = (f"{doubles:.0f} MB", f"{grown:.0f} MB", f"{grown / doubles:.1f}× as much")
    print("the memory that the fit adds, at its peak", "the table as doubles", *sizes, sep="\t")
    for work, rows, calls in [
        ("`predict_proba`, 200,000 rows", tried, 1),
        ("one row of a data frame", tried[:1], 200),
        ("the same with an unseen category", tried[:1].assign(many=pd.Categorical(["new"])), 200),
    ]:
        report(work, "LightGBM", *fastest([partial(model.predict_proba, rows) for model in (theirs, ours)], 3, calls))
    return float(losses[1])


def main() -> None:
    (X, y), (tried, labels) = table(1_000_000, 1), table(200_000, 2)
    whole = beside_lightgbm(X, y, tried, labels)
    frame = dd.from_pandas(X.assign(y=y), npartitions=4)  # type: ignore[no-untyped-call, unused-ignore]
    with dask.config.set({"tabayes.bag-rows": 250_000}):
        bagged = Auto().fit(frame[list(X)], frame["y"])
    loss = log_loss(labels, bagged.predict_proba(tried))
    report_losses("log loss of `Auto` on Dask, four bags", "the fit in memory", whole, loss)
    for kind, turns in ((Auto, 2), (Additive, 3)):
        fits: list[Callable[[], Any]] = [partial(kind(n_jobs=jobs).fit, X[:400_000], y[:400_000]) for jobs in (1, 2)]
        report(f"`{kind.__name__}.fit`, 400,000 rows", "one thread", *fastest(fits, turns))


if __name__ == "__main__":
    main()
