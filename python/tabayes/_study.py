"""`run_study`: keywords become the engine's config, and its results become data frames."""

from __future__ import annotations

import os
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from . import _native, _tables, _work
from ._base import Method
from ._datasets import Dataset, Sample, column_names
from ._findings import StudyResults
from ._outside import Outside, interrupt
from ._requests import StudyKeywords
from ._splitters import fold_file, folds_of

# These join the categories of an ordered column along its order.
_GROUPING = ("scorecard", "optimal", "modl")


def run_study(
    datasets: Mapping[str, Any] | str | os.PathLike[str],
    pipelines: Mapping[str, Any] | None = None,
    resampling: Any = None,
    seed: int | None = None,
    out: str | os.PathLike[str] | None = None,
    *,
    n_jobs: int | None = None,
    fresh: bool = False,
    force: bool = False,
    progress: bool | _work.Progress | None = None,
    **keys: Any,
) -> StudyResults:
    """Fits and scores every pipeline on the same splits of every dataset.

    Parameters
    ----------
    datasets : mapping, or the path of a config file
        By name: `(X, y)`, `(X, y, sample_weight)`, a data frame whose last column is the class, or a path.
        A mapping holds any keys of a config's `[[dataset]]`, with one of those as its `path` or `data`.
    pipelines : mapping
        By name: one of this package's classifiers, a classifier's spec, a mapping with the keys of a config's
        `[[pipeline]]`, or any scikit-learn classifier. That is cloned for each trial, and an unset `random_state`
        gets the trial's seed. It is given `X` as it came, or a pandas frame with categoricals where the data is a
        file or a key such as `missing` changes the cells. Its own `predict` decides, and `decision_function` or
        `predict_proba` ranks the rows. A measure that it cannot give is NaN, and the finding says why.
    resampling : mapping or splitter
        The keys of a config's `[resampling]`, such as `{"kind": "cv", "folds": 10}`, or a splitter of scikit-learn.
    seed : int, default 1
        Decides the splits, and each trial's own seed.
    out : path
        A folder for the tables, plots and report. The trials that it already holds are not run again.
    n_jobs : int
        The number of threads: one by default, and -1 for one on each core.
    fresh : bool
        Forget the trials that `out` holds.
    force : bool
        Also replace the study's inputs, and files in `out` that it did not write.
    progress : bool or function
        Whether to draw a bar, which by default shows in a terminal or a notebook; or `progress(stage, done, total)`.
    **keys
        Any other key of a config, such as `name`, `rank_by`, `measures`, `save`, `control`, `rope` or `leak`.
    """
    work = _work.work(n_jobs, progress)
    learners: dict[str, Outside] = {}
    if not isinstance(datasets, str | os.PathLike):
        study = _from_keywords(datasets, pipelines, {"seed": seed, **keys, "resampling": resampling}, learners, work)
    else:
        given = {"pipelines": pipelines, "resampling": resampling, "seed": seed, **keys}
        if extra := [key for key, value in given.items() if value is not None]:
            raise TypeError(f"{extra[0]}= cannot go with a config file; write it there, or give datasets as a mapping")
        study = _native.Study.read(Path(datasets), work)
    try:
        results = StudyResults(study.run(None if out is None else Path(out), fresh, force, work), n_jobs)
    except BaseException:
        interrupt(learners.values())
        raise
    if results.failures:
        first = results.trials[results.trials["error"].notna()].iloc[0]
        _work.warn(
            f"{results.failures} of {len(results.trials)} trials failed, and trials['error'] says why. "
            f"The first, {first['pipeline']!r} on {first['dataset']!r}: {first['error']}"
        )
    return results


def _by_name(given: Any, keyword: str) -> list[tuple[str, Any]]:
    if not isinstance(given, Mapping):
        raise TypeError(f"{keyword} must be a mapping from names, as in {{'first': ...}}, not {type(given).__name__}")
    if not given:
        raise ValueError(f"{keyword} is empty; give at least one")
    return [(str(name), value) for name, value in given.items()]


def _split(splitter: Any, sources: list[Dataset], tables: dict[str, _native.Table], work: _work.Work) -> dict[str, Any]:
    """Gives each dataset the splitter's folds, and returns the resampling that follows them."""
    request = StudyKeywords(
        {"resampling": {"kind": "cv", "folds": 2}}, [(source.keyword, source.keys) for source in sources], []
    )
    # Only the classes are wanted here, and the study itself will warn.
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", _native.TabayesWarning)
        read = _native.Study(request, tables, {}, {}, work)
    counts = set()
    for name, source in zip(read.datasets(), sources, strict=True):
        outline, groups = read.outline(name), source.groups()
        unlabelled = np.array(outline["unlabelled"], dtype=np.int64)
        repeats = folds_of(splitter, outline["labels"], None if groups is None else np.delete(groups, unlabelled))
        counts.add(len(repeats))
        place = source.keys["folds"] = f"the splits of {source.keyword}"
        tables[place] = _native.Table.of_text(place, fold_file(repeats, unlabelled))
    if len(counts) > 1:
        raise ValueError("the splitter makes more repeats of one dataset than of another; run a study for each")
    return {"kind": "file", "repeats": counts.pop()}


def _from_keywords(
    datasets: Any, pipelines: Any, keys: Mapping[str, Any], learners: dict[str, Outside], work: _work.Work
) -> _native.Study:
    """Adds the outside classifiers to `learners`, by their specs."""
    samples: dict[str, Sample] = {}
    sources = [Dataset(name, given) for name, given in _by_name(datasets, "datasets")]
    tables = {path: table for source in sources for path, table in source.tables.items()}
    if hasattr(keys["resampling"], "get_n_splits"):
        keys = {**keys, "resampling": _split(keys["resampling"], sources, tables, work)}
    request = StudyKeywords(keys, [(source.keyword, source.keys) for source in sources], [])
    for name, given in [] if pipelines is None else _by_name(pipelines, "pipelines"):
        keyword = f"pipelines[{name!r}]"
        specs = _specs(given, sources)
        if specs is None:
            specs = {"classifier": _enrol(Outside(given, samples, keyword), learners)}
        if column_names(specs.get("probabilities")) is not None:
            tables[keyword] = _tables.unlabelled(specs["probabilities"], keyword)
            specs = {**specs, "probabilities": keyword}
        request.pipelines.append((keyword, {"name": name, **specs}))
    layouts = {str(source.keys["name"]).strip(): source.layout() for source in sources if learners}
    study = _native.Study(request, tables, learners, layouts, work)
    if learners:
        samples |= {name: source.sample(study, name) for name, source in zip(study.datasets(), sources, strict=True)}
    return study


def _specs(given: Any, sources: list[Dataset]) -> Mapping[str, Any] | None:
    """The keys of a pipeline that the engine can run by itself."""
    if isinstance(given, str):
        return {"classifier": given}
    if isinstance(given, Mapping):
        return given
    # The engine knows nothing of what a subclass has changed.
    if not isinstance(given, Method) or type(given).__module__.partition(".")[0] != __package__:
        return None
    # It reads a dataset once, and seeds a trial once, for all pipelines.
    has_own_reading = any(option is not None for option in given._reading().values())
    has_own_reading |= given.weights != "relative" or getattr(given, "class_weight", None) is not None
    binning = str(getattr(given, "discretizer", None) or given._name).lower()
    if binning.startswith(_GROUPING) or any(held is not None for held in given._held().values()):
        has_own_reading |= any(source.has_ordered_column() for source in sources)
    has_own_seed = getattr(given, "random_state", None) not in (None, 1)
    if not hasattr(given, "predict") or has_own_reading or has_own_seed or given._states_bins():
        return None
    request = given._request()
    if request.positive is not None or request.threshold is not None or request.class_shares:
        return None
    specs = {"discretizer": request.discretizer, "classifier": request.classifier, "preset": request.preset}
    return specs | {"columns": request.columns or None}


def _enrol(learner: Outside, learners: dict[str, Outside]) -> str:
    """Gives it a spec that is its own, and stays the same when other pipelines come or go."""
    kind = type(learner.estimator)
    spec = f"{kind.__module__.partition('.')[0]}.{kind.__name__}-{learner.fingerprint[:8]}"
    learners[spec] = learner
    return spec
