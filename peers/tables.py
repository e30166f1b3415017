"""Writes the measurements into docs/performance.md."""

import math
import re
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from programs import ROOT, Result, Usage


def duration(seconds: float) -> str:
    scale, unit = next(
        pair for pair in ((1, "s"), (1e3, "ms"), (1e6, "µs")) if seconds * pair[0] >= 1 or pair[1] == "µs"
    )
    return f"{seconds * scale:.3g} {unit}"


@dataclass
class Ratio:
    work: str
    data: str
    peer: str
    theirs: Result
    ours: Result

    def times(self) -> float:
        return self.theirs.seconds / self.ours.seconds

    def label(self) -> str:
        return f"{float(f'{self.times():.3g}'):,.0f}×" if self.times() >= 10 else f"{self.times():.2g}×"

    def row(self) -> str:
        times = f"{duration(self.theirs.seconds)} | {duration(self.ours.seconds)} | **{self.label()}**"
        accuracies = ("" if math.isnan(side.accuracy) else f"{side.accuracy:.4f}" for side in (self.theirs, self.ours))
        return f"| {self.work} | {self.data} | {self.peer} | {times} | {' | '.join(accuracies)} |"


@dataclass
class Figure:
    work: str
    usage: Usage
    remark: str

    def row(self) -> str:
        return f"| {self.work} | {duration(self.usage.wall)} | {self.usage.megabytes:,.0f} MB | {self.remark} |"


@dataclass
class LongRow:
    cells: list[str]

    def row(self) -> str:
        return f"| {' | '.join(self.cells)} |"


def cells(row: str) -> list[str]:
    return [cell.strip() for cell in row.split("|")[1:-1]]


def plot(rows: list[str], path: Path) -> None:
    # Imported late, since a child's peak memory starts from its parent's.
    from matplotlib.figure import Figure as Canvas

    canvas = Canvas(figsize=(10, 1 + 0.24 * len(rows)), layout="constrained")
    axes = canvas.subplots()
    names = [f"{work}, {data} (beside {peer})".replace("`", "") for work, data, peer, *_ in map(cells, rows)]
    labels = [cells(row)[5].strip("*") for row in rows]
    bars = axes.barh(names, [float(re.sub("[,×]", "", label)) - 1 for label in labels], left=1, color="#0072b2")
    axes.bar_label(bars, labels, padding=3)
    axes.axvline(1, color="black", linewidth=0.8)
    axes.set(xscale="log", xlim=(0.5, 3e6), xlabel="times as fast as the peer, on one thread")
    axes.invert_yaxis()
    axes.margins(y=0.01)
    axes.spines[["top", "right"]].set_visible(False)
    canvas.savefig(path, dpi=130)


def save(lines: list[Ratio | Figure | LongRow], cores: int) -> None:
    """A line replaces the row that names the same work, or else follows the others."""
    page = ROOT / "docs/performance.md"
    text = page.read_text()

    def rewrite(name: str, rows: list[str], key_cells: int) -> list[str]:
        nonlocal text
        before, opening, rest = text.partition(f"<!-- {name} -->\n")
        old, closing, after = rest.partition("\n<!-- end -->")
        kept = list({tuple(cells(row)[:key_cells]): row for row in [*old.splitlines(), *rows]}.values())
        text = before + opening + "\n".join(kept) + closing + after
        return kept

    processor = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text()) or ["an unnamed processor"]
    libraries = ", ".join(
        f"{name} {version(name)}" for name in ("scikit-learn", "pandas", "catboost", "lightgbm", "optbinning")
    )
    rewrite("machine", [f"Measured on {cores} cores of {processor[0]}, with {libraries}."], 0)
    rewrite("commands", [line.row() for line in lines if isinstance(line, Figure)], 1)
    rewrite("long", [line.row() for line in lines if isinstance(line, LongRow)], 2)
    ratios = rewrite("ratios", [line.row() for line in lines if isinstance(line, Ratio)], 3)
    page.write_text(text)
    plot(ratios[2:], ROOT / "docs/images/speed.png")
