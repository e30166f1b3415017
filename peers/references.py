"""Rewrites the tests' reference values that come from Weka and scikit-learn. Start it with `run.sh references`."""

import numpy as np
import pandas as pd
from programs import HOME, ROOT, WEKA, output_of, usage_of
from sklearn import metrics

REFERENCE = ROOT / "crates/bench-runner/tests/reference"
TRIAL = ["dataset", "pipeline", "fold"]


def weka_gaussian(dataset: str) -> None:
    train, test = (
        (REFERENCE / f"posteriors/{dataset}.{part}.csv").read_text().splitlines() for part in ("train", "test")
    )
    (HOME / "joined.csv").write_text("\n".join(train + test[1:]) + "\n")
    (HOME / "splits.txt").write_text("0" * (len(train) - 1) + "1" * (len(test) - 1) + "\n")
    (REFERENCE / "weka-gaussian").mkdir(exist_ok=True)
    posteriors = output_of([*WEKA, "posteriors", HOME / "joined.csv", HOME / "splits.txt"])
    (REFERENCE / f"weka-gaussian/{dataset}.csv").write_text(posteriors)


def scores(predictions: pd.DataFrame, probabilities: pd.DataFrame) -> dict[str, float]:
    actual, predicted = predictions["actual"], predictions["predicted"]
    by_class = probabilities.pivot(index="row", columns="class", values="probability").loc[predictions["row"]]
    classes, table = list(by_class.columns), by_class.to_numpy()
    own = table[np.arange(len(table)), [classes.index(label) for label in actual]]
    return {
        "accuracy": metrics.accuracy_score(actual, predicted),
        # scikit-learn clips at the smallest step of a double; the study's columns clip at 1e-15.
        "log_loss": metrics.log_loss(np.ones(len(own)), np.maximum(own, 1e-15), labels=[0, 1]),
        "balanced_accuracy": metrics.balanced_accuracy_score(actual, predicted),
        "macro_f1": metrics.f1_score(actual, predicted, average="macro"),
        "kappa": metrics.cohen_kappa_score(actual, predicted),
        "brier": metrics.brier_score_loss(actual, table, labels=classes),
        "auc": metrics.roc_auc_score(actual, table[:, 1] if len(classes) == 2 else table, multi_class="ovr"),
    }


def measures() -> None:
    usage_of(REFERENCE / "measures.toml", "--out", HOME / "study", "--fresh")
    predictions, probabilities = (
        pd.read_csv(
            HOME / f"study/{name}.csv",
            dtype={"actual": str, "predicted": str, "class": str},
        ).groupby(TRIAL, sort=False)
        for name in ("predictions", "probabilities")
    )
    rows = [
        dict(zip(TRIAL, key, strict=True)) | scores(part, probabilities.get_group(key)) for key, part in predictions
    ]
    pd.DataFrame(rows).to_csv(REFERENCE / "measures.csv", index=False)


if __name__ == "__main__":
    for name in ("iris", "wine", "pima"):
        weka_gaussian(name)
    measures()
