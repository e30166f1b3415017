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
    ".tabayes td.cuts{white-space:normal;max-width:48em}</style>"
)


def page(words: str, tables: Sequence[Shown], figure: str | None = None, fold: bool = True) -> str:
    """Each line of `words` is a paragraph. `figure` is SVG."""
    parts = [*(f"<p>{html.escape(line)}</p>" for line in words.splitlines()), figure or ""]
    for at, (title, _, table, note) in enumerate(tables):
        body = f"<p><small>{html.escape(note)}</small></p>{table}" if note else table
        if fold and len(tables) > _MOST_OPEN and at + 1 < len(tables):
            parts.append(f"<details><summary>{html.escape(title)}</summary>{body}</details>")
        else:
            parts.append(f"<p><b>{html.escape(title)}</b></p>{body}" if title else body)
    return f'<div class="tabayes">{_STYLE}{"".join(parts)}</div>'


@dataclass(frozen=True, repr=False)
class Explanation:
    """The arithmetic behind one prediction. `scores` and `posterior` are by label."""

    predicted: Any
    scores: dict[Any, float]
    posterior: dict[Any, float]
    parts: list[dict[str, Any]]
    _words: str = field(compare=False)
    _tables: Sequence[Shown] = field(compare=False)

    def __repr__(self) -> str:
        return "\n".join([*(text for _, text, *_ in self._tables), self._words])

    def _repr_html_(self) -> str:
        return page(self._words, self._tables)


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
