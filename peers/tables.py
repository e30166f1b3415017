"""Writes the measurements into docs/performance.md."""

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
        return f"| {self.work} | {self.data} | {self.peer} | {times} | {self.theirs.accuracy:.4f} | {self.ours.accuracy:.4f} |"


@dataclass
class Figure:
    work: str
    usage: Usage
    remark: str

    def row(self) -> str:
        return f"| {self.work} | {duration(self.usage.wall)} | {self.usage.megabytes:,.0f} MB | {self.remark} |"


def plot(ratios: list[Ratio], path: Path) -> None:
    # Imported late, since a child's peak memory starts from its parent's.
    from matplotlib.figure import Figure as Canvas

    canvas = Canvas(figsize=(8, 1 + 0.28 * len(ratios)), layout="constrained")
    axes = canvas.subplots()
    names = [f"{ratio.work}, {ratio.data} (beside {ratio.peer})" for ratio in ratios]
    bars = axes.barh(names, [ratio.times() - 1 for ratio in ratios], left=1, color="#0072b2")
    axes.bar_label(bars, [ratio.label() for ratio in ratios], padding=3)
    axes.axvline(1, color="black", linewidth=0.8)
    axes.set(xscale="log", xlim=(0.03, 3e6), xlabel="times as fast as the peer, on one thread")
    axes.invert_yaxis()
    axes.margins(y=0.01)
    axes.spines[["top", "right"]].set_visible(False)
    canvas.savefig(path, dpi=130)


def save(lines: list[Ratio | Figure], cores: int) -> None:
    ratios = [line for line in lines if isinstance(line, Ratio)]
    processor = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text()) or ["an unnamed processor"]
    libraries = f"scikit-learn {version('scikit-learn')} and pandas {version('pandas')}"
    parts = {
        "machine": [f"Measured on {cores} cores of {processor[0]}, with {libraries}."],
        "ratios": [
            "| work | data | peer | its time | ours | ratio | its accuracy | ours |",
            "|---|---|---|--:|--:|--:|--:|--:|",
            *(ratio.row() for ratio in ratios),
        ],
        "commands": [
            "| command | time | peak memory | |",
            "|---|--:|--:|---|",
            *(line.row() for line in lines if isinstance(line, Figure)),
        ],
    }
    page = ROOT / "docs/performance.md"
    text = page.read_text()
    for name, rows in parts.items():
        before, opening, rest = text.partition(f"<!-- {name} -->\n")
        text = before + opening + "\n".join(rows) + rest[rest.index("\n<!-- end -->") :]
    page.write_text(text)
    plot(ratios, ROOT / "docs/images/speed.png")
