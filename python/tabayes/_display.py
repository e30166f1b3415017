"""What a notebook and a prompt show."""

from __future__ import annotations

import html
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._cells import text_of

Shown = tuple[str, str, str, str]
"""A table's title, its text, its HTML, and how to read it."""

# More tables than this are folded away, all but the last.
_MOST_OPEN = 3
_STYLE = (
    "<style>.tabayes table .words{text-align:left}.tabayes td{white-space:nowrap}.tabayes p{max-width:48em}"
    ".tabayes .scroll{overflow-x:auto;margin-bottom:1em}.tabayes svg{max-width:100%;height:auto}"
    ".tabayes td.cuts{white-space:normal;max-width:48em}"
    ".tabayes .chart{display:grid;grid-template-columns:fit-content(40%) minmax(0,1fr) auto;gap:.2em .6em;"
    "align-items:center;max-width:48em;margin-bottom:1em;overflow-wrap:anywhere}"
    ".tabayes .track{background:linear-gradient(#888,#888) center/1px 100% no-repeat}"
    ".tabayes .track div{height:1.1em;margin-block:.2em}"
    ".tabayes .sides{display:grid;grid-template-columns:1fr 1fr;gap:1em;font-weight:600}"
    ".tabayes .sides :first-child{text-align:right}</style>"
)


def _section(table: Shown, is_folded: bool, otherwise: str = "") -> str:
    title, _, cells, note = table
    body = f"<p><small>{html.escape(note)}</small></p>{cells}" if note else cells
    if is_folded:
        return f"<details><summary>{html.escape(title or otherwise)}</summary>{body}</details>"
    return f"<p><b>{html.escape(title)}</b></p>{body}" if title else body


def page(words: str, tables: Sequence[Shown], figure: str | None = None, fold: bool = True) -> str:
    """Each line of `words` is a paragraph. `figure` is SVG."""
    parts = [*(f"<p>{html.escape(line)}</p>" for line in words.splitlines()), figure or ""]
    folded = len(tables) - 1 if fold and len(tables) > _MOST_OPEN else 0
    parts += (_section(table, at < folded) for at, table in enumerate(tables))
    return f'<div class="tabayes">{_STYLE}{"".join(parts)}</div>'


class Plot:
    """A picture, which a notebook shows. `svg` is its text."""

    def __init__(self, svg: str) -> None:
        self.svg = svg

    def __repr__(self) -> str:
        return "<a plot, whose text is in .svg>"

    def _repr_html_(self) -> str:
        return page("", [], self.svg)


def _marked(text: dict[str, Any]) -> str:
    def shown(piece: dict[str, Any]) -> str:
        words, odds = html.escape(piece["text"]), piece["log_odds"]
        style = f"color:inherit;background:{'#0072b244' if (odds or 0) > 0 else '#e69f0055'}"
        return words if odds is None else f'<mark style="{style}">{words}<sup>{odds:+.1f}</sup></mark>'

    pieces = "".join(map(shown, text["pieces"]))
    return f"<p><b>{html.escape(text['column'])}</b>: {pieces}<br><small>{html.escape(text['meaning'])}</small></p>"


@dataclass(frozen=True, repr=False)
class Explanation:
    """The arithmetic behind one prediction. `scores` and `posterior` are by label."""

    predicted: Any
    scores: dict[Any, float]
    posterior: dict[Any, float]
    parts: list[dict[str, Any]]
    _method: str = field(compare=False)
    _shown: dict[str, Any] = field(compare=False)
    _tables: Sequence[Shown] = field(compare=False)
    texts: list[dict[str, Any]] = field(default_factory=list)
    """For each text: its `column`, its `pieces` with what each marked word adds, and its strongest `words`."""

    def waterfall(self) -> Plot:
        """The row's contributions, on the way from the average training row's log odds to its own."""
        return Plot(self._shown["waterfall"])

    def __repr__(self) -> str:
        tables = (text for _, text, *_ in self._tables)
        return "\n".join([*self._shown["lines"], *tables, f"{self._shown['verdict']} {self._method}"])

    def _chart(self, likeliest: Sequence[Any]) -> str:
        if not self._shown["bars"]:
            return ""
        first, second = (html.escape(str(label)) for label in likeliest)
        cells = [f'<span></span><span class="sides"><span>← {second}</span><span>{first} →</span></span><span></span>']
        for label, odds, start, length in self._shown["bars"]:
            style = f"margin-left:{start:.1f}%;width:{length:.1f}%;background:{'#e69f00' if start < 50 else '#0072b2'}"
            cells.append(
                f'<span>{html.escape(label)}</span><div class="track"><div style="{style}"></div></div><span>{odds}</span>'
            )
        lead = "<p><small>How much each value multiplies the odds between the two likeliest classes.</small></p>"
        return f'{lead}<div class="chart">{"".join(cells)}</div>'

    def _repr_html_(self) -> str:
        labels = list(self.posterior)
        likeliest = [labels[at] for at in self._shown["ranked"][:2]]
        chances = ", and ".join(f"{self.posterior[label]:.4g} for {label}" for label in likeliest)
        *working, result = self._tables
        parts = [
            *map(_marked, self.texts),
            self._chart(likeliest),
            *(_section(own, at > 0 or not self._shown["is_by_hand"], "The factors") for at, own in enumerate(working)),
            _section((*result[:3], self._method), not self._shown["is_by_hand"] or len(labels) > 6, "The scores"),
        ]
        return page(f"{self._shown['verdict']} The probability is {chances}.", [], "".join(parts))


class Cuts(dict[str, NDArray[Any]]):
    """Each numeric column's cut points, by its name. The columns of an array are `x0`, `x1` and so on, or 0, 1."""

    def __missing__(self, column: object) -> NDArray[Any]:
        if isinstance(column, int | np.integer):
            return self[f"x{column}"]
        raise KeyError(column)

    def _repr_html_(self) -> str:
        def written(cuts: NDArray[Any]) -> str:
            if cuts.dtype.kind == "m":
                return ", ".join(str(cut.item()) for cut in cuts)
            return ", ".join(f"{cut:.12g}" if cuts.dtype.kind == "f" else text_of(cut) for cut in cuts)

        rows = "".join(
            f'<tr><td class="words">{html.escape(name)}</td><td>{len(cuts) + 1}</td>'
            f'<td class="words cuts">{written(cuts)}</td></tr>'
            for name, cuts in self.items()
        )
        head = '<thead><tr><th class="words">column</th><th>bins</th><th class="words">cuts</th></tr></thead>'
        return (
            f'<div class="tabayes">{_STYLE}<div class="scroll"><table>{head}<tbody>{rows}</tbody></table></div></div>'
        )
