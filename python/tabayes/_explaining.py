"""What a fitted classifier says of itself: contributions, reasons, importance and plots."""

from __future__ import annotations

import os
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ._decisions import Deciding, index_of
from ._display import Explanation, Plot
from ._header import unused
from ._native import Explainer, Table, name_as_read


class Explaining(Deciding):
    def contributions(self, X: Any, positive: Any = None) -> pd.DataFrame:
        """What each column adds to each row's log odds of the `positive` class, from the average training row's in `base`.

        A row sums to its log odds. Trees give their Shapley values. With more than two classes, name one.
        """
        found = self._decider(positive).contributions(self._query(X), self._work())
        names = [*self._attributes, unused("base", self._attributes)]
        return self._with_positive(pd.DataFrame(dict(zip(names, found, strict=True)), index=index_of(X)), positive)

    def reasons(self, X: Any, n: int = 3, *, positive: Any = None) -> pd.DataFrame:
        """The `n` columns that contribute most to each row's positive class, and then their sizes; None where no more do.

        With more than two classes and none named, they are for the row's predicted class.
        """
        if n < 1:
            raise ValueError("n counts the reasons, and must be at least 1")
        found = self._decider(positive).reasons(self._query(X), n, self._work())
        names = [[self._attributes[at] for at, _ in row] + [None] * (n - len(row)) for row in found]
        frame = pd.DataFrame(names, index=index_of(X), columns=[f"reason_{at + 1}" for at in range(n)], dtype=object)
        for at in range(n):
            frame[f"reason_{at + 1}_size"] = np.array([row[at][1] if at < len(row) else np.nan for row in found])
        return self._with_positive(frame, positive)

    def additions(self, X: Any, y: Any = None, sample_weight: Any = None) -> pd.Series[float]:
        """By column, from the greatest: how far the log loss on these rows rises when its contribution is taken out."""
        rises = self._decider().additions(self._rows(X, y, sample_weight), self._work())
        return pd.Series(rises, index=self._attributes, name="adds").sort_values(ascending=False, kind="stable")

    @property
    def feature_importances_(self) -> NDArray[np.float64]:
        """By column of the training table, its share in the mean size of the training rows' contributions."""
        found = Explainer(self._fitted()).importances()
        if found is None:
            raise AttributeError("this model was saved without feature_importances_; fit it again")
        by_name = dict(zip(self._attributes, found, strict=True))
        sizes = np.array([by_name.get(name_as_read(name), 0.0) for name in self._columns], dtype=np.float64)
        return sizes / (float(sizes.sum()) or 1.0)

    def top_words(self, n: int = 10) -> pd.DataFrame:
        """For each `column` of text and each `class`, the `n` words that count most, with their `rows` in training.

        A word's `lead` is what it adds to its class's log score, less the most that it adds to another's.
        """
        if n < 1:
            raise ValueError("n counts the words, and must be at least 1")
        found, labels = Explainer(self._fitted()).words(n), self._labels.tolist()
        rows = [(column, labels[at], *figures) for column, at, *figures in found]
        return pd.DataFrame(rows, columns=["column", "class", "word", "rows", "lead"])

    def explain(self, X: Any, row: int = 0) -> Explanation:
        """The arithmetic behind the prediction for one row of `X`, by its position from 0."""
        if row < 0:
            raise ValueError("row counts from 0, and cannot be negative")
        if hasattr(X, "shape") and row >= X.shape[0]:
            raise ValueError(f"X has {X.shape[0]} rows, counted from 0, so there is no row {row}")
        figures, tables = Explainer(self._fitted()).row(self._query(X), row + 1, self._work())
        label = dict(zip(figures["posterior"], self._labels.tolist(), strict=True))
        scores, posterior = (
            {label[name]: value for name, value in figures[key].items()} for key in ("scores", "posterior")
        )
        shown = figures["method"], figures["shown"], tables
        return Explanation(
            label[figures["predicted"]], scores, posterior, figures["parts"], *shown, figures.get("texts", [])
        )

    def _drawn_on(self, X: Any) -> Table | None:
        return None if X is None else self._query(X)

    def plots(self, X: Any = None, most: int = 20) -> dict[str, Plot]:
        """By title: a summary of the `"contributions"`, and the effects of the `most` strongest columns and pairs.

        They are drawn on a sample of `X`, or else of the training rows, which a loaded model no longer has.
        """
        found = Explainer(self._fitted()).plots(self._drawn_on(X), most, self._work())
        return {title: Plot(svg) for title, svg in found}

    def save_plots(self, folder: str | os.PathLike[str], X: Any = None, *, force: bool = False) -> None:
        """Draws all the `plots` into a folder, as SVG and PNG."""
        Explainer(self._fitted()).save_plots(self._drawn_on(X), folder, force, self._work())
