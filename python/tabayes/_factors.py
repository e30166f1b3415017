"""The base of the classifiers that hold a table of factors for each column."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.utils import Tags

from ._classifier import Classifier
from ._display import page
from ._header import is_flag, items_of
from ._steering import Steering
from ._tables import Labelled

_HELD = ("rising", "falling")
# A notebook shows this many columns' plots, and as many pairs'.
_MOST_PLOTS = 6


class Tabulated(Classifier):
    """A classifier with a table for each column."""

    @property
    def tables_(self) -> dict[str | tuple[str, ...], pd.DataFrame]:
        """Each column's or formula's log factors by its name, and each pair's by its two. For `Auto`, the additive member's."""
        sheets = self._fitted().factor_sheets()
        return {names[0] if len(names) == 1 else tuple(names): pd.DataFrame(sheet) for names, sheet in sheets}


class TableClassifier(Tabulated):
    """A classifier whose tables were fitted together."""

    def _held(self) -> dict[str, Any]:
        return {key: getattr(self, key) for key in _HELD if key in self._keys}

    def _option(self, key: str, value: Any, given: Labelled | None) -> Any:
        if key not in (*_HELD, "keep"):
            return super()._option(key, value, given)
        if given is not None:
            return [given.columns[at] for at in given.cells.header.positions(value, key)]
        items = items_of(value, key)
        items = [at for at, flag in enumerate(items) if flag] if all(map(is_flag, items)) else items
        return [item if isinstance(item, str) else f"x{item}" for item in items]

    @property
    def intercept_(self) -> NDArray[np.float64]:
        """The log scores that the tables add to, in the order of `classes_`."""
        return np.array(self._fitted().base(), dtype=np.float64)[self._order]

    @property
    def members_(self) -> dict[str, float]:
        """The weight of each member that `Auto` tried, with 0 for those that it dropped. `Additive` has none."""
        return dict(self._fitted().members())

    def _html(self) -> str:
        plots = "".join(plot.svg for plot in self.plots(most=_MOST_PLOTS).values())
        return super()._html() + page("The columns of most effect follow; save_plots draws them all.", [], plots)


class RegressionClassifier(TableClassifier):
    """A classifier of two classes whose tables are coefficients times weights of evidence."""

    def _fit(
        self, X: Any, y: Any, sample_weight: Any, to_come: NDArray[Any] | None = None, steering: Steering | None = None
    ) -> None:
        try:
            super()._fit(X, y, sample_weight, to_come, steering)
        except ValueError as error:
            if pd.Series(np.asarray(y).ravel()).nunique() > 2:
                # scikit-learn asks for these very words.
                raise ValueError(f"Only binary classification is supported. {error}") from None
            raise

    @property
    def coefficients_(self) -> pd.DataFrame:
        """By column: its `iv`, `coefficient`, `standard_error`, `p` and `vif`, or why it was `left_out`. The intercept is first."""
        return pd.DataFrame(self._fitted().coefficients()).set_index("column")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags
