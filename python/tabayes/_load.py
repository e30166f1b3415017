"""Opens a model file as the estimator that would have written it."""

from __future__ import annotations

import os
from typing import Any

from . import _methods
from ._base import from_spec
from ._native import Model, name_as_read
from ._work import work


def _restore_policy(estimator: Any, facts: dict[str, Any]) -> None:
    if estimator.positive is None:
        estimator.positive = facts["positive"]
    estimator.threshold = facts["threshold_goal"] or (facts["threshold"] or {}).get("probability")
    if facts["class_shares"]:
        shares = zip(facts["classes"], facts["class_shares"], strict=True)
        estimator.class_shares = {name: share for name, share in shares if share > 0}


def _reading(facts: dict[str, Any]) -> dict[str, Any]:
    """The keywords that say how the training table was read."""
    note = facts["note"] or {}
    used = {attribute["name"] for attribute in facts["attributes"]}
    # Before format 4 a model held no options, and only its columns show them.
    options = facts["options"] or {
        "ignore": [name for name in note.get("columns", []) if name_as_read(name) not in used],
        "categorical": [attribute["name"] for attribute in facts["attributes"] if attribute["is_categorical"]],
    }
    # Groups and times that were given beside X are no columns of it.
    own = {name_as_read(name) for name in note.get("columns", options["ignore"])}
    named = {name_as_read(name): name for name in options["ignore"] + note.get("ignore", [])}
    options["ignore"] = [name for key, name in named.items() if key in own]
    options |= {"missing_values": facts["missing"], "not_missing": facts["not_missing"]}
    if not note.get("named", True):
        options["use"] = None
    return {key: value or None for key, value in options.items()} | {"weights": facts["weights"] or "relative"}


def load(path: str | os.PathLike[str]) -> Any:
    """The fitted estimator in a file that `save` or `bench-runner train` wrote."""
    model = Model.load(path, work())
    facts = model.facts()
    dated = {attribute["name"] for attribute in facts["attributes"] if attribute["temporal"]}
    special = {
        name: [f"{value} s" for value in values] if name in dated else values
        for name, values in facts["special"].items()
    }
    if special and facts["special_everywhere"]:
        special |= {
            each["name"]: each["special"] for each in facts["attributes"] if each["special"] and not each["temporal"]
        }
    stated = {"special": special or facts["special_everywhere"] or None, "bins_file": facts["bins_file"]}
    stated |= _reading(facts)
    if hasattr(getattr(_methods, (facts["note"] or {}).get("class", ""), None), "transform"):
        estimator = from_spec(facts["discretizer"], **stated).set_params(positive=facts["positive"])
        estimator.encode = facts["note"].get("encode", "ordinal")
    else:
        estimator = from_spec(
            facts["classifier"],
            discretizer=facts["discretizer"],
            column_discretizers=facts["column_discretizers"] or None,
            random_state=facts["seed"],
            **stated,
        )
        _restore_policy(estimator, facts)
    estimator._adopt(model)
    if isinstance(factors := (facts["note"] or {}).get("class_weight"), dict):
        label = dict(zip(facts["classes"], estimator._labels.tolist(), strict=True))
        estimator.class_weight = {label.get(name_as_read(name), name): factor for name, factor in factors.items()}
    elif factors is not None:
        estimator.class_weight = factors
    return estimator
