"""What a model's evaluation, drift and description found, as data frames and as a display."""

from __future__ import annotations

import html
import os
from collections.abc import Mapping
from typing import Any

import pandas as pd

from . import _native
from ._display import Shown, page
from ._tables import data_frame

Found = tuple[dict[str, Any], dict[str, dict[str, list[Any]]], list[Shown], list[str]]
"""The command's JSON, the sheets by name, the tables, and the finding's sentences."""


class _Report:
    def __init__(self, found: Found) -> None:
        self._figures, sheets, self._tables, self._sentences = found
        self._sheets = {name: data_frame(columns) for name, columns in sheets.items()}
        self.finding = " ".join(self._sentences)

    def _sheet(self, name: str, *index: str) -> pd.DataFrame | None:
        return self._sheets[name].set_index(list(index)) if name in self._sheets else None

    def __getitem__(self, key: str) -> Any:
        return self._figures[key]

    def __repr__(self) -> str:
        return "\n".join([*(text for _, text, *_ in self._tables), *self._sentences])

    def _repr_html_(self) -> str:
        return page(self.finding, self._tables, fold=False)


class Evaluation(_Report):
    """What `evaluate` found. `evaluation["auc"]` is that key of the command's JSON.

    Attributes
    ----------
    measures : DataFrame
        By measure: its `value`, and the `low` and `high` end of its 95% interval.
    classes : DataFrame
        By label: its `rows`, `precision`, `recall` and `f1`, with their intervals.
    confusion : DataFrame
        A row for each actual label, and a column for each predicted one.
    gains : DataFrame
        By tenth of the positive class's probability, from the highest.
    grades, cutoffs : DataFrame or None
        With two classes: each band of scores with its rates and binomial test, and what each cut-off approves.
    by : DataFrame or None
        By group and measure: the `rows`, and the `value` with its interval.
    against, swaps : DataFrame or None
        By measure, the difference from the other model with its test; the rows that the two decide differently.
    finding : str
        The outcome, in sentences.
    """

    def __init__(self, evaluation: _native.Evaluation, labels: Mapping[str, Any]) -> None:
        super().__init__(evaluation.found())
        self._evaluation: _native.Evaluation | None = evaluation
        self._plots: dict[str, str] | None = None
        self.measures = self._sheets["measures"].set_index("measure")
        self.classes = self._sheets["classes"].set_index("class").rename(index=labels).loc[list(labels.values())]
        matrix = pd.DataFrame(self["confusion"]).T.loc[list(labels), list(labels)]
        self.confusion = matrix.rename(index=labels, columns=labels).rename_axis(index="actual", columns="predicted")
        self.gains = self._sheets["gains"].set_index("tenth")

    grades = property(lambda self: self._sheet("grades", "grade"))
    cutoffs = property(lambda self: self._sheet("cutoffs", "cutoff"))
    by = property(lambda self: self._sheet("by", "group", "measure"))
    against = property(lambda self: self._sheet("against", "measure"))
    swaps = property(lambda self: self._sheet("swaps", "this", "other"))

    def plots(self) -> dict[str, str]:
        """`roc`, `calibration` and the page's other plots, as SVG; none without a positive class."""
        if self._plots is None:
            self._plots = dict(self._rows().plots())
        return self._plots

    def save(self, folder: str | os.PathLike[str], *, force: bool = False) -> None:
        """Writes the page `evaluation.html` into a folder, with each plot and table beside it."""
        self._rows().save(folder, force)

    def _rows(self) -> _native.Evaluation:
        if self._evaluation is None:
            raise ValueError("a pickle keeps an evaluation's figures and plots, but not its rows; evaluate again")
        return self._evaluation

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_plots": self.plots(), "_evaluation": None}

    def _repr_html_(self) -> str:
        halves = (f'<div style="display:inline-block;width:24em">{svg}</div>' for svg in self.plots().values())
        return page(self.finding, self._tables, "".join(halves), fold=False)


class _Paged(_Report):
    _page: str | None = None

    def save(self, path: str | os.PathLike[str], *, force: bool = False) -> None:
        """Writes one page that needs no other file."""
        if self._page is None:
            raise ValueError("this was pickled without its page; measure it again")
        _native.Decider.save_page(self._page, path, force)


class Description(_Paged):
    """What `describe` found. `description[key]` is that key of the command's JSON, and a notebook shows the page."""

    def __init__(self, found: Found, page: str) -> None:
        super().__init__(found)
        self._page = page

    def _repr_html_(self) -> str:
        return f'<iframe srcdoc="{html.escape(self._page or "")}" style="width:100%;height:45em;border:0"></iframe>'


class Drift(_Paged):
    """What `drift` found. `drift[key]` is that key of the command's JSON.

    Attributes
    ----------
    psi : dict
        Each column's population stability index, from the greatest.
    score_psi : float or None
        That of the model's score.
    columns, bins, new_categories : DataFrame
        Each column's index and missing shares; each bin's share in training and now; what training never saw.
    by : DataFrame or None
        By group and column: the index, and the share outside the training range. The score has no column.
    finding : str
        The outcome, in sentences.
    """

    by = property(lambda self: self._sheet("by", "group", "column"))

    def __init__(self, drift: _native.Drift) -> None:
        super().__init__(drift.found())
        self._page = drift.page()
        self.psi: dict[str, float] = self["psi"]
        self.score_psi: float | None = self["score_psi"]
        self.columns = self._sheets["columns"].set_index("column")
        self.bins, self.new_categories = self._sheets["bins"], self._sheets["new_categories"]
