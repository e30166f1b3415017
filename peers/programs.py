"""Starts bench-runner and its peers, and measures them."""

import csv
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

ROOT = Path(__file__).resolve().parent.parent
HOME = Path(os.environ.get("PEERS_HOME", ROOT / "target/peers"))
RUNNER = ROOT / "target/release/bench-runner"
RUST_PEERS = HOME / "rust/release/rust-peers"
R = [HOME / "r/bin/Rscript", ROOT / "peers/baseline.R"]
WEKA = ["java", "-Xmx4g", "-cp", "/usr/share/java/weka.jar", str(ROOT / "peers/WekaBaseline.java")]
PYTHON = [sys.executable, str(ROOT / "peers/python_baselines.py")]
PASSES = 3

Command = Sequence[str | Path]


@dataclass
class Usage:
    wall: float
    processor: float
    megabytes: float


@dataclass
class Result:
    seconds: float
    accuracy: float


def output_of(command: Command) -> str:
    one_thread = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, env=os.environ | one_thread).stdout


def peer(command: Command) -> Result:
    return Result(*map(float, output_of(command).split()))


def usage_of(*arguments: str | Path) -> Usage:
    """One whole run of bench-runner."""
    with tempfile.TemporaryFile("w+") as messages:
        start = time.perf_counter()
        process = subprocess.Popen([RUNNER, *arguments], stdout=subprocess.DEVNULL, stderr=messages)
        _, status, used = os.wait4(process.pid, 0)
        wall = time.perf_counter() - start
        if status != 0:
            messages.seek(0)
            raise RuntimeError(messages.read())
    return Usage(wall, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)


def fastest_of(*arguments: str | Path, passes: int = PASSES) -> Usage:
    return min((usage_of(*arguments) for _ in range(passes)), key=lambda usage: usage.wall)


def rows_of(path: Path) -> list[dict[str, str]]:
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


@dataclass
class Study:
    """Holdouts of one pipeline on one table. `pipeline` holds the lines of its `[[pipeline]]`."""

    data: Path
    pipeline: str
    ratios: tuple[float, ...] = (0.5, 0.6, 0.7, 0.8, 0.9)

    def arguments(self, repeats: int, save: str = "") -> list[str | Path]:
        config = HOME / "study.toml"
        resampling = f"[resampling]\nratios = {list(self.ratios)}\nrepeats = {repeats}"
        dataset = f"[[dataset]]\npath = {json.dumps(str(self.data))}"
        config.write_text(f"{save}\n{resampling}\n{dataset}\n[[pipeline]]\n{self.pipeline}\n")
        return [config, "--out", HOME / "study", "--fresh"]

    def export_splits(self, repeats: int) -> tuple[Path, float]:
        """A file with a line for each split, 1 marking a test row, and our mean accuracy on those splits."""
        usage_of(*self.arguments(repeats, "save = ['splits']"))
        splits: dict[tuple[str, str], bytearray] = defaultdict(bytearray)
        with (HOME / "study/splits.csv").open(newline="") as file:
            for row in csv.DictReader(file):
                splits[row["ratio"], row["repeat"]] += b"1" if row["set"] == "test" else b"0"
        (HOME / "splits.txt").write_bytes(b"\n".join(splits.values()) + b"\n")
        return HOME / "splits.txt", mean(float(row["accuracy"]) for row in rows_of(HOME / "study/trials.csv"))

    def seconds_per_trial(self, repeats: int) -> float:
        """Splitting, fitting, predicting, scoring and storing. A shard writes no report, and a run of
        one repeat is taken off for the start and the reading of the data."""
        long, short = (
            fastest_of(*self.arguments(count), "--threads", "1", "--shard", "1/1").processor
            for count in (repeats + 1, 1)
        )
        return (long - short) / (repeats * len(self.ratios))


def made_table(rows: int, columns: int, classes: int) -> Path:
    """Normal values, of which the first ten columns rise with the class."""
    path, draw = HOME / f"made-{rows}-{columns}-{classes}.csv", random.Random(1)
    with path.open("w") as file:
        print(*(f"x{column}" for column in range(columns)), "class", sep=",", file=file)
        for label in (draw.randrange(classes) for _ in range(rows)):
            values = (draw.gauss(2 * label / classes * (column < 10), 1) for column in range(columns))
            print(*(f"{value:.6f}" for value in values), f"c{label}", sep=",", file=file)
    return path


def large_table(rows: int) -> Path:
    path = HOME / f"large-{rows}.csv"
    if not path.exists():
        output_of([RUST_PEERS, "table", str(rows), path.with_suffix(".part")])
        path.with_suffix(".part").rename(path)
    return path
