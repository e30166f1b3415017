"""Writes `tabayes/_methods.py` from the engine's table of specs. Run it after changing that table."""

from __future__ import annotations

import json
import subprocess
import sys
import textwrap
from pathlib import Path
from typing import Any

TARGET = Path(__file__).parent / "tabayes" / "_methods.py"

# Names that are not just the spec's words with capitals.
CLASS_NAMES = {"chimerge": "ChiMerge", "none": "NoBins", "kdb-ensemble": "KDBEnsemble", "optimal": "OptimalBins"}
CLASS_NAMES |= {"multinomial": "MultinomialNB", "complement": "ComplementNB", "bernoulli": "BernoulliNB"}
ACRONYMS = {"mdlp", "caim", "cacc", "pkid", "modl", "tan", "aode", "kdb"}
# An estimator must be usable without arguments, so an option that a spec requires gets a default.
REQUIRED = {("manual", "cuts"): "(0.0,)"}
TYPES = {("additive", "pairs"): 'int | Literal["auto"]', ("bernoulli", "binarize"): "float | None"}
BASES = {
    "additive": "BoostedClassifier",
    "auto": "BoostedClassifier",
    "naive-bayes": "NaiveClassifier",
    "multinomial": "SparseClassifier",
    "complement": "SparseClassifier",
    "bernoulli": "SparseClassifier",
    "weighted-naive-bayes": "Tabulated",
    "scorecard": "RegressionClassifier",
}

Parameter = tuple[str, str, str, str]
"""Its name, type, default and meaning."""

READING: list[Parameter] = [
    ("categorical", "Names", "None", "columns to read as categories even if they hold numbers"),
    ("numeric", "Names", "None", "columns to read as numbers even if they look like codes"),
    ("text", "Names", "None", "columns to read as words; by default those that look like sentences"),
    ("ignore", "Names", "None", "columns to leave out"),
    ("use", "Names", "None", "columns to use although they look like IDs or names"),
    (
        "weights",
        "Weights",
        '"relative"',
        'what `sample_weight` holds: weights whose scale changes nothing, or "counts"',
    ),
    ("missing_values", "Tokens", "None", "further cells of X that mean no value, such as -999"),
    ("not_missing", "Tokens", "None", 'words such as "NA" to read as ordinary values'),
    ("decimal", "str | None", "None", 'the decimal mark of numbers that are text: "." or ","'),
    ("dates", "str | None", "None", 'the order in dates that are text, such as 03/04/2026: "dmy", "mdy" or "ymd"'),
    ("n_jobs", "int | None", "None", "threads; None is one, and -1 is one for each core"),
]
STATED: list[Parameter] = [
    ("special", "Special", "None", 'values with bins of their own: {"income": [-999]}, or a list for all numbers'),
    ("bins_file", "File", "None", "a file of cuts and groups to use, as `save_bins` writes it"),
]
OF_DISCRETIZERS: list[Parameter] = [
    ("encode", "Encoding", '"ordinal"', "what `transform` gives"),
    ("positive", "Option", "None", "the class that is the event; by default 1, True or yes, or else the rarer"),
]
OF_CLASSIFIERS: list[Parameter] = [
    ("discretizer", "Discretizer | str | None", "None", 'how numbers are cut; None is the default, and "none" no bins'),
    ("column_discretizers", "Mapping[str, Discretizer | str] | None", "None", "other discretizers for single columns"),
    ("random_state", "int | None", "1", "the seed of whatever it draws at random"),
    ("positive", "Option", "None", "the class that is the event; by default 1, True or yes, or else the rarer"),
    ("threshold", "Threshold", "None", 'a probability, or an aim: "f1", {"recall": 0.8} or {"fn": 5, "fp": 1}'),
    ("class_shares", "Mapping[Any, float] | None", "None", "true shares by label, where y was sampled by class"),
    (
        "class_weight",
        "ClassWeight",
        "None",
        'factors of the rows\' weights by label, or "balanced", as in scikit-learn',
    ),
]
OF_NAIVE_BAYES: list[Parameter] = [
    ("priors", "Priors", "None", "the classes' prior probabilities, by label or in the order of `classes_`"),
    ("preset", "str | None", "None", 'the conventions of a source, such as "weka", in place of the options above'),
]
OF_BASES: dict[str, list[Parameter]] = {
    "NaiveClassifier": OF_NAIVE_BAYES,
    "SparseClassifier": [
        ("class_prior", "Priors", "None", "the classes' prior probabilities, in the order of `classes_`"),
        ("force_alpha", "bool", "True", "whether an alpha between 0 and 1e-10 stays as it is"),
    ],
}

HEAD = '''"""A class for each method. Written by `python/generate.py` from the engine's table of specs: do not edit."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, ClassVar, Literal

from ._bagging import BoostedClassifier
from ._base import File, Names, Option, Special, Tokens, Weights
from ._classifier import Classifier, Threshold
from ._discretizer import Discretizer, Encoding
from ._factors import RegressionClassifier, Tabulated
from ._labels import ClassWeight
from ._naive import NaiveClassifier, Priors
from ._sparse import SparseClassifier
'''


def class_name(spec: str) -> str:
    return CLASS_NAMES.get(spec) or (spec.upper() if spec in ACRONYMS else spec.title().replace("-", ""))


def parameter(method: str, option: dict[str, Any]) -> Parameter:
    if sorted(option["choices"] or []) == ["false", "true"]:
        kind, default = "bool", option["default"].title()
    elif option["choices"]:
        kind, default = f"Literal[{', '.join(map(json.dumps, option['choices']))}]", json.dumps(option["default"])
    elif option["default"] is None:
        kind, default = "Option", REQUIRED.get((method, option["key"]), "None")
    else:
        kind, default = TYPES.get((method, option["key"]), "float"), option["default"]
    return option["key"].replace("-", "_"), kind, default, option["about"]


def sentence(phrase: str, indent: str) -> str:
    return textwrap.fill(f"{phrase[0].upper()}{phrase[1:]}.", 116, initial_indent=indent, subsequent_indent=indent)


def source_of(method: dict[str, Any], base: str, shared: list[Parameter]) -> str:
    own = [parameter(method["name"], option) for option in method["options"]]
    shared = OF_BASES.get(BASES.get(method["name"], base), []) + shared
    parameters = own + [each for each in shared if all(each[0] != name for name, *_ in own)] + STATED + READING
    keys = {name: option["key"] for (name, *_), option in zip(own, method["options"], strict=True)}
    paper = f"\n\n    {method['paper']}." if method["paper"] else ""
    described = "".join(
        f"    {name} : default={default}\n{sentence(about, ' ' * 8)}\n" for name, _, default, about in parameters
    )
    lines = [
        f"class {class_name(method['name'])}({BASES.get(method['name'], base)}):",
        f'    """`{method["name"]}`: {method["about"]}.{paper}\n\n    Parameters\n    ----------\n{described}    """\n',
        f"    _name = {json.dumps(method['name'])}",
        f"    _keys: ClassVar = {json.dumps(keys)}",
        *(["    _supervised = False"] if method.get("supervised") is False else []),
        "\n    def __init__(self, *,",
        *(f"        {name}: {kind} = {default}," for name, kind, default, _ in parameters),
        "    ) -> None:",
        *(f"        self.{name} = {name}" for name, *_ in parameters),
    ]
    return "\n".join(lines)


def source(methods: dict[str, Any]) -> str:
    names = sorted(class_name(method["name"]) for method in methods["discretizers"] + methods["classifiers"])
    classes = [source_of(method, "Discretizer", OF_DISCRETIZERS) for method in methods["discretizers"]]
    classes += [source_of(method, "Classifier", OF_CLASSIFIERS) for method in methods["classifiers"]]
    text = "\n\n".join([HEAD, f"__all__ = {json.dumps(names)}", *classes])
    ruff = [sys.executable, "-m", "ruff", "format", "--stdin-filename", str(TARGET)]
    return subprocess.run(ruff, input=text, capture_output=True, text=True, check=True).stdout


if __name__ == "__main__":
    listing = ["cargo", "run", "--quiet", "--bin", "bench-runner", "--", "methods", "--format", "json"]
    TARGET.write_text(source(json.loads(subprocess.check_output(sys.argv[1:] or listing))))
