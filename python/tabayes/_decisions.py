"""A fitted classifier at work: its measures and drift, and the forms that it is shipped in."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Literal

import pandas as pd

from . import _tables
from ._base import Method
from ._cells import text_of
from ._native import Decider, Model, Table, name_as_read
from ._reports import Description, Drift, Evaluation
from ._requests import CardRequest, Scale, ScaleRequest, ValidationRequest

if TYPE_CHECKING:
    from typing_extensions import Unpack

Period = Literal["day", "week", "month", "quarter", "year"] | None


def index_of(X: Any) -> pd.Index[Any] | None:
    return X.index if isinstance(X, pd.DataFrame) else None


def _column_of(by: Any) -> str | None:
    return by if by is None or isinstance(by, str) else _tables.BY


class Deciding(Method):
    """Wherever `positive` is None, it is `positive_`, the class that fitting settled on."""

    classes_: Any

    def _class_name(self, label: Any) -> str | None:
        """A label as the engine spells it, which for a model trained on a file may be `+1` for 1."""
        if label is None:
            return None
        names = dict(zip(self._labels.tolist(), self._fitted().classes(), strict=True))
        return str(names[label]) if label in names else text_of(label)

    def _decider(self, positive: Any = None, threshold: float | None = None) -> Decider:
        return Decider(self._fitted(), self._class_name(positive), threshold)

    def _with_positive(self, frame: pd.DataFrame, positive: Any) -> pd.DataFrame:
        """Notes in `attrs` which class the frame speaks of."""
        frame.attrs["positive"] = self.positive_ if positive is None else positive
        return frame

    def _rows(self, X: Any, y: Any, sample_weight: Any, by: Any = None, against: Deciding | None = None) -> Table:
        """Without `y`, the classes stay in the table, under the name that they had in training. So may the weights."""
        if not _tables.is_path(X):
            cells, names, wanted = self._matched(X)
            facts = self._fitted().facts()
            further = [facts["target"]] if y is None else []
            further += [facts["weight_column"]] if sample_weight is None else []
            further += [name_as_read(by)] if isinstance(by, str) else []
            further += [] if against is None else against._attributes
            wanted += [at for at, name in enumerate(names) if name_as_read(name) in further and at not in wanted]
            weighting, values = _tables.Weighting(sample_weight, self.weights), None if isinstance(by, str) else by
            return _tables.scored(cells, names, wanted, y, weighting, self._class_name, by=values)
        if not all(name is None or isinstance(name, str) for name in (y, sample_weight, by)):
            raise TypeError("with a file, y, sample_weight and by are the names of its columns")
        return _tables.from_path(X, target=y, **{_tables.weight_option(self.weights): sample_weight})

    def _scale(self, positive: Any, scale: Scale) -> ScaleRequest:
        for key in scale.keys() - Scale.__annotations__.keys():
            raise TypeError(f"there is no keyword {key!r}; a scale has {', '.join(Scale.__annotations__)}")
        return ScaleRequest(positive=self._class_name(positive), **scale)

    def _deciding(self, positive: Any, threshold: float | None, scale: Scale) -> Decider:
        if threshold is not None and scale.get("cutoff") is not None:
            raise ValueError("threshold= and cutoff= both say where to decide; give one")
        return self._decider(positive, threshold)

    def _rival(self, against: Any) -> Model | None:
        if against is not None and not isinstance(against, Deciding):
            raise TypeError("against= takes a fitted classifier of this package; run_study compares others")
        return None if against is None else against._fitted()

    def evaluate(
        self,
        X: Any,
        y: Any = None,
        sample_weight: Any = None,
        *,
        positive: Any = None,
        threshold: float | None = None,
        by: Any = None,
        period: Period = None,
        against: Deciding | None = None,
        grades: Iterable[float] = (),
        approve: float | None = None,
        **scale: Unpack[Scale],
    ) -> Evaluation:
        """The measures on labelled rows, with their intervals. Without `y`, `X` holds the column of classes.

        `by` names a column, or has a value for each row, and `period` takes its dates by month and so on. `against` is
        another model to test the differences from. `grades` are the scores at which grades begin, and `approve` a share
        of the rows to find the cut-off for. With `round` or `cutoff`, the card is measured in place of the model.
        """
        request = ValidationRequest(self._scale(positive, scale), _column_of(by), period, list(grades), approve)
        rival, decider = self._rival(against), self._deciding(positive, threshold, scale)
        found = decider.evaluate(self._rows(X, y, sample_weight, by, against), request, rival, self._work())
        return Evaluation(found, {str(self._class_name(label)): label for label in self.classes_.tolist()})

    def drift(self, X: Any, sample_weight: Any = None, *, by: Any = None, period: Period = None) -> Drift:
        """How far each column, and the score, has moved since training. It needs no labels. `by` is as in `evaluate`."""
        return Drift(
            self._decider().drift(self._rows(X, None, sample_weight, by), _column_of(by), period, self._work())
        )

    def describe(
        self,
        X: Any = None,
        y: Any = None,
        sample_weight: Any = None,
        *,
        positive: Any = None,
        threshold: float | None = None,
        by: Any = None,
        period: Period = None,
        against: Deciding | None = None,
        grades: Iterable[float] = (),
        approve: float | None = None,
        **scale: Unpack[Scale],
    ) -> Description:
        """What the model is and how it was made. Later rows add its drift, and with labels all that `evaluate` finds."""
        request = ValidationRequest(self._scale(positive, scale), _column_of(by), period, list(grades), approve)
        if X is None and (request.grades or any(given is not None for given in (y, by, against, approve))):
            raise ValueError("y, by, against, grades and approve need later rows in X")
        rival, decider = self._rival(against), self._deciding(positive, threshold, scale)
        rows = None if X is None else self._rows(X, y, sample_weight, by, against)
        return Description(*decider.describe(rows, request, rival, self._work()))

    def score_table(
        self,
        X: Any,
        *,
        points: bool = False,
        reasons: int = 0,
        positive: Any = None,
        threshold: float | None = None,
        **scale: Unpack[Scale],
    ) -> pd.DataFrame:
        """Each row's `predicted`, `p_CLASS` and `score`, and on request each column's `points` and so many `reasons`.

        With `round` or `cutoff`, the score decides. These are the columns of `to_sql`, and of the command's `predict`.
        """
        card = CardRequest(self._scale(positive, scale), True, points, reasons)
        pieces = self._deciding(positive, threshold, scale).answers(self._query(X), card, self._work())
        frame = pd.DataFrame({name: [cell for piece in pieces for cell in piece[name]] for name in list(pieces[0])[1:]})
        labels = dict(zip(self._fitted().classes(), self._labels.tolist(), strict=True))
        figures = [
            name for name in frame if str(name).startswith("reason_") and str(name).endswith(("_size", "_points"))
        ]
        frame = frame.assign(predicted=frame["predicted"].map(labels)).astype(dict.fromkeys(figures, float))
        index = index_of(X)
        return self._with_positive(frame if index is None else frame.set_axis(index), positive)

    def to_sql(
        self,
        table: str,
        dialect: Literal["sqlite", "duckdb", "postgres"] = "sqlite",
        *,
        positive: Any = None,
        threshold: float | None = None,
        score: bool = False,
        points: bool = False,
        reasons: int = 0,
        **scale: Unpack[Scale],
    ) -> str:
        """One `SELECT` that gives the table's columns, `predicted` and `p_CLASS`. `Auto` needs `compact=True`.

        `score`, `points` and `reasons` add the columns of `score_table`.
        """
        card = CardRequest(self._scale(positive, scale), score, points, reasons)
        return self._deciding(positive, threshold, scale).sql(dialect, table, card)

    def to_onnx(self, path: str | os.PathLike[str] | None = None, *, force: bool = False) -> bytes:
        """The same model for ONNX Runtime, also written to `path`. Its probabilities are in the order of `classes_`."""
        order = [str(self._class_name(label)) for label in self.classes_.tolist()]
        return self._decider().onnx(order, path, force)
