"""What a study or a comparison found, as data frames and as a display."""

from __future__ import annotations

from typing import Any

import pandas as pd

from . import _native, _work
from ._display import Shown, page
from ._tables import data_frame


def _text(finding: str, tables: list[Shown]) -> str:
    return "\n\n".join([finding, *(text.rstrip() for _, text, *_ in tables)])


class _Drawn:
    """What a pickle keeps in place of the engine's results."""

    def __init__(self, page: str, overview: str) -> None:
        self._page, self._overview = page, overview

    def page(self, _: _work.Work) -> str:
        return self._page

    def overview(self, _: _work.Work) -> str:
        return self._overview


class StudyResults:
    """What `run_study` found. Each CSV file of a study's folder is an attribute, as a data frame.

    Attributes
    ----------
    trials, summary : DataFrame
        A row for each trial, and a row for each dataset, pipeline and ratio.
    sheets : dict of DataFrame
        Those and all the others by name, such as `tests`, `confusion`, and whatever `save` asked for.
    finding : str
        The outcome, in sentences.
    failures : int
        The trials that failed. `trials["error"]` says why.
    warnings : list of str
        Doubts about the files that were written.
    """

    def __init__(self, results: _native.Results, n_jobs: int | None) -> None:
        self._results: _native.Results | _Drawn = results
        self._n_jobs, self._tables, self._sentences = n_jobs, results.tables(), results.finding()
        sheets = results.sheets(_work.work(n_jobs, False))
        self.sheets = {name: data_frame(columns) for name, columns in sheets.items()}
        self.trials, self.summary = self.sheets["trials"], self.sheets["summary"]
        self.finding = " ".join(self._sentences)
        self.failures = results.failures()
        self.warnings = results.warnings()

    def page(self) -> str:
        """The whole report with its plots, as one HTML page that needs no other file."""
        return self._results.page(_work.work(self._n_jobs, False))

    def __getstate__(self) -> dict[str, Any]:
        overview = self._results.overview(_work.work(self._n_jobs, False))
        return {**vars(self), "_results": _Drawn(self.page(), overview)}

    def __getattr__(self, name: str) -> pd.DataFrame:
        sheets: dict[str, pd.DataFrame] = vars(self).get("sheets", {})
        if name in sheets:
            return sheets[name]
        if name in ("predictions", "probabilities", "splits"):
            raise AttributeError(f"the study kept no {name}; run it with save=[{name!r}]")
        raise AttributeError(f"the study has no {name!r}; its sheets are {', '.join(sheets)}")

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *self.sheets})

    def __repr__(self) -> str:
        return _text(self.finding, self._tables)

    def _repr_html_(self) -> str:
        return page("\n".join(self._sentences), self._tables, self._results.overview(_work.work(self._n_jobs, False)))


class Comparison:
    """What `compare` found. `comparison[key]` is that key of the command's JSON.

    Attributes
    ----------
    mean_ranks, mean_scores : dict
        By pipeline. Rank 1 is the best.
    friedman, iman_davenport : dict or None
        Each test's `statistic` and `p`; None with too few datasets.
    critical_difference : float or None
        Nemenyi's, in mean ranks.
    pairs : DataFrame
        Wilcoxon's test of each pair `a`, `b`, with `p` and `p_holm`; with a rope, also `p_a`, `p_rope` and `p_b`.
    verdict : dict
        The `best` by mean rank, those that it `beats` and `loses_to` by that test, and whether it `can_decide`.
    finding : str
        The outcome, in sentences.
    diagram : str or None
        The critical-difference diagram, as SVG.
    """

    def __init__(self, figures: dict[str, Any], tables: list[Shown], diagram: str | None) -> None:
        self._figures, self._tables, self.diagram = figures, tables, diagram
        self.mean_ranks: dict[str, float] = figures["mean_ranks"]
        self.mean_scores: dict[str, float] = figures["mean_scores"]
        self.friedman: dict[str, float] | None = figures["friedman"]
        self.iman_davenport: dict[str, float] | None = figures["iman_davenport"]
        self.critical_difference: float | None = figures["critical_difference"]
        self.verdict: dict[str, Any] = figures["verdict"]
        self.finding: str = figures["finding"]
        self.pairs = data_frame({key: [pair[key] for pair in figures["pairs"]] for key in figures["pairs"][0]})

    def __getitem__(self, key: str) -> Any:
        return self._figures[key]

    def __repr__(self) -> str:
        return _text(self.finding, self._tables)

    def _repr_html_(self) -> str:
        return page(self.finding, self._tables, self.diagram)
