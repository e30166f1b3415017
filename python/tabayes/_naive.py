"""The keywords that only naive Bayes has."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from ._cells import text_of
from ._factors import Tabulated
from ._incremental import CountingClassifier
from ._labels import Labels
from ._requests import FitRequest
from ._tables import Labelled

Priors = Mapping[Any, float] | Iterable[float] | None


def prior_shares(priors: Priors, keyword: str, labels: Labels | None) -> dict[str, float]:
    """By class name, from shares by label or in the order of the sorted labels."""
    name = text_of if labels is None else labels.name_of
    if isinstance(priors, Mapping):
        return {name(label): float(share) for label, share in priors.items()}
    shares = np.asarray(priors, dtype=np.float64).ravel().tolist()
    values = range(len(shares)) if labels is None else np.sort(labels.values)
    if len(values) != len(shares):
        raise ValueError(f"{keyword} has {len(shares)} numbers and y has {len(values)} classes; give one for each")
    return {name(label): share for label, share in zip(values, shares, strict=True)}


def state_priors(request: FitRequest, priors: Priors, keyword: str, given: Labelled | None) -> None:
    if priors is None:
        return
    if request.class_shares:
        raise ValueError(f"{keyword} and class_shares both replace the class frequencies; give one")
    request.class_shares = prior_shares(priors, keyword, None if given is None else given.labels)


class NaiveClassifier(Tabulated, CountingClassifier):
    preset: str | None
    priors: Priors

    def _request(self, given: Labelled | None = None) -> FitRequest:
        request = super()._request(given)
        state_priors(request, self.priors, "priors", given)
        if self.preset is not None:
            if request.classifier != "naive-bayes":
                raise ValueError(f"a preset decides the options of {request.classifier}; give it or them, not both")
            request.classifier, request.preset = None, self.preset
        return request
