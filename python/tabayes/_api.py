"""Every public name. The package imports this when one is first asked for."""

from . import _methods
from ._compare import compare
from ._display import Explanation, Plot
from ._findings import Comparison, StudyResults
from ._incremental import merge
from ._load import load
from ._methods import *
from ._native import TabayesWarning, __version__
from ._reports import Description, Drift, Evaluation
from ._study import run_study

__all__ = [
    "Comparison",
    "Description",
    "Drift",
    "Evaluation",
    "Explanation",
    "Plot",
    "StudyResults",
    "TabayesWarning",
    "__version__",
    "compare",
    "load",
    "merge",
    "run_study",
]
__all__ += _methods.__all__
