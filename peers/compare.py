"""Times bench-runner beside its peers on the same work. `run.sh` installs them and starts this."""

import json
import os
import sys
from collections.abc import Callable, Iterator
from statistics import mean

import programs
from programs import HOME, ROOT, Command, Result, Study, fastest_of, large_table, made_table, peer, usage_of
from tables import Figure, LongRow, Ratio, duration, save

SMALL = {name: ROOT / f"data/{name}.csv" for name in ("iris", "wine", "ionosphere")}
OTHER_R_METHODS = {
    "mdlp": "mdlp",
    "caim": "caim",
    "cacc": "cacc:variant=r",
    "ameva": "ameva",
    "chi2": "chi2:variant=r",
    "modified-chi2": "modified-chi2",
    "extended-chi2": "extended-chi2",
}


def beside(study: Study, command: Command, repeats: tuple[int, int], *last: str, rounds: int = 1) -> list[Result]:
    """The peer's result and ours. Both accuracies are of the first count of repeats; our time is of the second.
    The two take turns, since a shared machine's speed drifts, and each keeps its fastest round."""
    splits, accuracy = study.export_splits(repeats[0])
    turns = [
        (peer([*command, study.data, splits, *last]), Result(study.seconds_per_trial(repeats[1]), accuracy))
        for _ in range(rounds)
    ]
    return [min(side, key=lambda result: result.seconds) for side in zip(*turns, strict=True)]


def r() -> Iterator[Ratio]:
    for name, data in SMALL.items():
        results = beside(
            Study(data, "discretizer = 'chimerge'"), programs.R, (4 if name == "iris" else 1, 1000), "chimerge"
        )
        yield Ratio("chimerge", name, "R", *results)
    for method, spec in OTHER_R_METHODS.items():
        study = Study(SMALL["wine"], f"discretizer = '{spec}'", (0.7,))
        yield Ratio(method, "wine", "R", *beside(study, programs.R, (2, 2000), method))


def at_every_size(discretizer: str, preset: str, name: str, command: Command) -> Iterator[Ratio]:
    pipeline, work = f"preset = '{preset}'\ndiscretizer = '{discretizer}'", discretizer.split(":")[0]
    for dataset, data in SMALL.items():
        yield Ratio(work, dataset, name, *beside(Study(data, pipeline), command, (20, 2000), rounds=3))
    yield Ratio(work, "100,000 × 20", name, *beside(Study(large_table(100_000), pipeline), command, (1, 5), rounds=3))


def weka() -> Iterator[Ratio]:
    return at_every_size("mdlp", "weka", "Weka", [*programs.WEKA, "time"])


def sklearn() -> Iterator[Ratio]:
    return at_every_size("equal-width:variant=sklearn", "sklearn", "scikit-learn", [*programs.PYTHON, "equal-width"])


def rust() -> Iterator[Ratio]:
    lines = (line.split() for line in programs.output_of([programs.RUST_PEERS, "gaussian"]).splitlines())
    results = {name: Result(float(seconds), float(accuracy)) for name, seconds, accuracy in lines}
    for name in ("linfa-bayes", "smartcore"):
        yield Ratio("Gaussian", "100,000 × 20", name, results[name], results["ours"])
    faster = min(("linfa-bayes", "smartcore"), key=lambda name: results[name].seconds)
    yield Ratio("Gaussian, a single fit", "100,000 × 20", faster, results[faster], results["ours-single"])


def in_python(script: str, *arguments: str) -> Iterator[tuple[str, Result, Result]]:
    for line in programs.output_of([sys.executable, ROOT / "peers" / script, *arguments]).splitlines():
        name, *figures = line.split("\t")
        yield name, Result(*map(float, figures[:2])), Result(*map(float, figures[2:]))


def python() -> Iterator[Ratio]:
    for work, theirs, ours in in_python("fits.py", str(large_table(100_000))):
        yield Ratio(f"Python: {work}", "100,000 × 20", "scikit-learn", theirs, ours)


def words() -> Iterator[Ratio]:
    for work, theirs, ours in in_python("words.py"):
        yield Ratio(f"Python: {work}", "50,000 texts", "scikit-learn", theirs, ours)


def on_field_tables(work: str, rival: str, *arguments: str) -> Iterator[Ratio]:
    if not (ROOT / "data/field/adult.csv").exists():
        print(f"The field tables are absent, so {rival} is left out; see docs/accuracy.md.")
        return
    for name, theirs, ours in in_python("field.py", rival.lower(), *arguments):
        yield Ratio(f"Python: {work}", name, rival, theirs, ours)


def optbinning() -> Iterator[Ratio]:
    return on_field_tables("`OptimalBins`", "optbinning")


def catboost() -> Iterator[Ratio]:
    return on_field_tables("`Auto`, fit and predict", "CatBoost")


def arena() -> Iterator[Ratio]:
    if not (ROOT / "data/arena/yeast.csv").exists():
        print("The arena's tables are absent, so they are left out; data/arena/manifest.csv has their origins.")
        return
    for name, theirs, ours in in_python("field.py", "arena"):
        yield Ratio("Python: `Auto`, fit and predict", name, "CatBoost", theirs, ours)


def long() -> Iterator[LongRow]:
    for line in programs.output_of([sys.executable, ROOT / "peers/long.py"]).splitlines():
        yield LongRow(line.split("\t"))


def lightgbm() -> Iterator[Ratio]:
    return on_field_tables("`Auto.contributions`", "LightGBM")


def forest() -> Iterator[Ratio]:
    shipped = (ROOT / "experiments/classifiers.toml").read_text()
    datasets = shipped[shipped.index("[[dataset]]") :].replace("../data", str(ROOT / "data"))
    (HOME / "study.toml").write_text(f"resampling.kind = 'file'\n[[pipeline]]\nclassifier = 'kdb-ensemble'\n{datasets}")
    usage = usage_of(HOME / "study.toml", "--out", HOME / "study", "--fresh", "--threads", "1")
    accuracy = mean(float(row["accuracy_pooled"]) for row in programs.rows_of(HOME / "study/summary.csv"))
    theirs = peer([*programs.PYTHON, "forest", ROOT / "data/uci"])
    yield Ratio("kdb-ensemble", "20 datasets", "random forest", theirs, Result(usage.processor, accuracy))


def large() -> Iterator[Figure]:
    def one_trial(rows: int) -> programs.Usage:
        return fastest_of(*Study(large_table(rows), "discretizer = 'mdlp'", (0.7,)).arguments(1))

    read_csv = [*programs.PYTHON, "read-csv", str(large_table(1_000_000))]
    turns = [(one_trial(1_000_000), peer(read_csv).seconds) for _ in range(3)]
    million, pandas = min((ours for ours, _ in turns), key=lambda usage: usage.wall), min(them for _, them in turns)
    ten_million = one_trial(10_000_000)
    remark = f"pandas' `read_csv` alone takes {duration(pandas)}, {pandas / million.wall:.2f}× as long"
    yield Figure("read 1,000,000 × 20, run one `mdlp` trial, report", million, remark)
    yield Figure("the same at 10,000,000 × 20", ten_million, f"{ten_million.wall / million.wall:.1f}× the time")
    usage_of("train", large_table(100_000), "--model", HOME / "model.json")
    yield Figure("`predict` 1,000,000 × 20", fastest_of("predict", HOME / "model.json", large_table(1_000_000)), "")


def growth() -> Iterator[Figure]:
    def cutting(method: str, classes: int) -> programs.Usage:
        return fastest_of("cuts", made_table(10_000, 10, classes), "--discretizer", method, "--threads", "1")

    for method in ("caim", "cacc", "ameva", "chi2"):
        few, many = cutting(method, 30), cutting(method, 300)
        remark = f"{many.wall / few.wall:.1f}× the time with 30 classes"
        yield Figure(f"`{method}` cuts of 10,000 × 10 with 300 classes, one thread", many, remark)
    both = [Study(large_table(100_000), f"discretizer = '{method}'") for method in ("equal-width", "chimerge")]
    widths, merging = map(min, zip(*([study.seconds_per_trial(3) for study in both] for _ in range(3)), strict=True))
    remark = f"a trial takes {duration(merging)}, or {merging / widths:.1f} `equal-width` ones"
    yield Figure(
        "five `chimerge` trials on 100,000 × 20, one thread", usage_of(*both[1].arguments(1), "--threads", "1"), remark
    )
    plain, paired = (
        fastest_of(
            "train", made_table(846, 18, 4), "--classifier", spec, "--model", HOME / "model.json", "--threads", "1"
        )
        for spec in ("additive", "additive:pairs=30")
    )
    remark = f"{paired.wall / plain.wall:.1f}× the time without pairs"
    yield Figure("`train` `additive:pairs=30` on 846 × 18 with 4 classes, one thread", paired, remark)
    for name in ("kdb-ensemble", "auto"):
        narrow, wide = (
            usage_of("train", made_table(2000, columns, 2), "--classifier", name, "--model", HOME / "model.json")
            for columns in (200, 2000)
        )
        yield Figure(
            f"`train` `{name}` on 2,000 × 2,000", wide, f"{wide.wall / narrow.wall:.1f}× the time with 200 columns"
        )


def streaming() -> Iterator[Figure]:
    def train(*flags: str) -> tuple[programs.Usage, float]:
        usage = usage_of("train", large_table(10_000_000), "--model", HOME / "model.json", *flags)
        tried: Command = [programs.RUNNER, "evaluate", HOME / "model.json", large_table(1_000_000), "--format", "json"]
        return usage, json.loads(programs.output_of(tried))["log_loss"]

    (held, least), (streamed, loss) = train("--in-memory"), train()
    yield Figure("`train --in-memory` on 10,000,000 × 20", held, "")
    yield Figure("the same, streamed", streamed, f"{loss / least:.4f}× the log loss")


def studies() -> Iterator[Figure]:
    out = ["--out", str(HOME / "study"), "--fresh"]
    one, two = (fastest_of(*out, "--threads", threads, passes=5) for threads in "12")
    yield Figure("the published study, one thread", one, "15,000 trials, tables, plots and report")
    yield Figure("the same, two threads", two, f"{one.wall / two.wall:.2f}× as fast")
    yield Figure(
        "1,000,000 trials on iris", usage_of(*Study(SMALL["iris"], "preset = 'makarevich-2016'").arguments(200_000)), ""
    )
    yield Figure(
        "`experiments/discretizers.toml`", usage_of(ROOT / "experiments/discretizers.toml", *out), "1,800 trials"
    )


PARTS: dict[str, Callable[[], Iterator[Ratio | Figure | LongRow]]] = {
    part.__name__: part
    for part in (
        r,
        weka,
        sklearn,
        rust,
        forest,
        python,
        words,
        optbinning,
        catboost,
        arena,
        long,
        lightgbm,
        large,
        growth,
        streaming,
        studies,
    )
}


def main(chosen: list[str]) -> None:
    if not set(chosen) <= set(PARTS):
        sys.exit(f"the parts are: {', '.join(PARTS)}")
    lines: list[Ratio | Figure | LongRow] = []
    for name in chosen or PARTS:
        for line in PARTS[name]():
            print(line.row(), flush=True)
            lines.append(line)
    save(lines, os.cpu_count() or 1)


if __name__ == "__main__":
    main(sys.argv[1:])
