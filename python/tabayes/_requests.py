"""What the engine is asked to do. It checks every field, and supplies the defaults."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, TypedDict

from ._native import Table


@dataclass
class FitRequest:
    """A pipeline, with what its user states about bins and decisions."""

    classifier: str | None
    preset: str | None = None
    discretizer: str | None = None
    columns: dict[str, str] = field(default_factory=dict)
    special: dict[str, list[str]] = field(default_factory=dict)
    special_everywhere: list[float] = field(default_factory=list)
    orders: dict[str, list[str]] = field(default_factory=dict)
    ignored: list[str] = field(default_factory=list)
    positive: str | None = None
    bins_file: str | os.PathLike[str] | None = None
    threshold: float | str | Mapping[str, float] | None = None
    class_shares: dict[str, float] = field(default_factory=dict)
    group: str | None = None
    time: str | None = None
    validation: Table | None = None


@dataclass(frozen=True)
class ScaleRequest:
    """How odds become points."""

    base_score: float = 600
    base_odds: float = 50
    pdo: float = 20
    round: bool = False
    positive: str | None = None
    cutoff: float | None = None


class Scale(TypedDict, total=False):
    """The keywords of `points`, and the `cutoff`: the least score at which the positive class is not predicted."""

    base_score: float
    base_odds: float
    pdo: float
    round: bool
    cutoff: float | None


@dataclass(frozen=True)
class CardRequest:
    """The columns that follow the probabilities."""

    scale: ScaleRequest
    score: bool
    points: bool
    reasons: int


@dataclass(frozen=True)
class ValidationRequest:
    """What an evaluation finds out besides the measures."""

    scale: ScaleRequest
    by: str | None
    period: str | None
    grades: list[float]
    approve: float | None


@dataclass(frozen=True)
class StudyKeywords:
    """A config's keys. Each dataset and pipeline comes with the keyword that a message about it names."""

    keys: Mapping[str, Any]
    datasets: list[tuple[str, Mapping[str, Any]]]
    pipelines: list[tuple[str, Mapping[str, Any]]]
