"""A class for each method. Written by `python/generate.py` from the engine's table of specs: do not edit."""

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


__all__ = [
    "AODE",
    "Additive",
    "Ameva",
    "Auto",
    "BernoulliNB",
    "CACC",
    "CAIM",
    "Chi2",
    "ChiMerge",
    "ComplementNB",
    "EqualFrequency",
    "EqualWidth",
    "ExtendedChi2",
    "KDB",
    "KDBEnsemble",
    "MDLP",
    "MODL",
    "Majority",
    "Manual",
    "ModifiedChi2",
    "MultinomialNB",
    "NaiveBayes",
    "NoBins",
    "OneR",
    "OptimalBins",
    "PKID",
    "Scorecard",
    "TAN",
    "WeightedNaiveBayes",
]


class ChiMerge(Discretizer):
    """`chimerge`: merges the neighbours with the lowest chi-square.

    Kerber (1992).

    Parameters
    ----------
    alpha : default=0.05
        The significance level that sets the threshold.
    threshold : default=None
        The threshold itself, in place of alpha.
    max_bins : default=None
        Merge on until at most this many bins are left.
    variant : default="r"
        R pads the cells as chiM does; kerber follows the paper.
    encode : default="ordinal"
        What `transform` gives.
    positive : default=None
        The class that is the event; by default 1, True or yes, or else the rarer.
    special : default=None
        Values with bins of their own: {"income": [-999]}, or a list for all numbers.
    bins_file : default=None
        A file of cuts and groups to use, as `save_bins` writes it.
    categorical : default=None
        Columns to read as categories even if they hold numbers.
    numeric : default=None
        Columns to read as numbers even if they look like codes.
    text : default=None
        Columns to read as words; by default those that look like sentences.
    ignore : default=None
        Columns to leave out.
    use : default=None
        Columns to use although they look like IDs or names.
    weights : default="relative"
        What `sample_weight` holds: weights whose scale changes nothing, or "counts".
    missing_values : default=None
        Further cells of X that mean no value, such as -999.
    not_missing : default=None
        Words such as "NA" to read as ordinary values.
    decimal : default=None
        The decimal mark of numbers that are text: "." or ",".
    dates : default=None
        The order in dates that are text, such as 03/04/2026: "dmy", "mdy" or "ymd".
    n_jobs : default=None
        Threads; None is one, and -1 is one for each core.
    """

    _name = "chimerge"
    _keys: ClassVar = {"alpha": "alpha", "threshold": "threshold", "max_bins": "max-bins", "variant": "variant"}

    def __init__(
        self,
        *,
        alpha: float = 0.05,
        threshold: Option = None,
        max_bins: Option = None,
        variant: Literal["r", "kerber"] = "r",
        encode: Encoding = "ordinal",
        positive: Option = None,
        special: Special = None,
        bins_file: File = None,
        categorical: Names = None,
        numeric: Names = None,
        text: Names = None,
        ignore: Names = None,
        use: Names = None,
        weights: Weights = "relative",
        missing_values: Tokens = None,
        not_missing: Tokens = None,
        decimal: str | None = None,
        dates: str | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.alpha = alpha
        self.threshold = threshold
        self.max_bins = max_bins
        self.variant = variant
        self.encode = encode
        self.positive = positive
        self.special = special
        self.bins_file = bins_file
        self.categorical = categorical
        self.numeric = numeric
        self.text = text
        self.ignore = ignore
        self.use = use
        self.weights = weights
        self.missing_values = missing_values
        self.not_missing = not_missing
        self.decimal = decimal
        self.dates = dates
        self.n_jobs = n_jobs


class MDLP(Discretizer):
    """`mdlp`: splits by entropy while a cut pays for its description.

    Fayyad and Irani (1993).

    Parameters
    ----------
    variant : default="paper"
        All three give the same cuts.
    encode : default="ordinal"
        What `transform` gives.
    positive : default=None
        The class that is the event; by default 1, True or yes, or else the rarer.
    special : default=None
        Values with bins of their own: {"income": [-999]}, or a list for all numbers.
    bins_file : default=None
        A file of cuts and groups to use, as `save_bins` writes it.
    categorical : default=None
        Columns to read as categories even if they hold numbers.
    numeric : default=None
        Columns to read as numbers even if they look like codes.
    text : default=None
        Columns to read as words; by default those that look like sentences.
    ignore : default=None
        Columns to leave out.
    use : default=None
        Columns to use although they look like IDs or names.
    weights : default="relative"
        What `sample_weight` holds: weights whose scale changes nothing, or "counts".
    missing_values : default=None
        Further cells of X that mean no value, such as -999.
    not_missing : default=None
        Words such as "NA" to read as ordinary values.
    decimal : default=None
        The decimal mark of numbers that are text: "." or ",".
    dates : default=None
        The order in dates that are text, such as 03/04/2026: "dmy", "mdy" or "ymd".
    n_jobs : default=None
        Threads; None is one, and -1 is one for each core.
    """

    _name = "mdlp"
    _keys: ClassVar = {"variant": "variant"}

    def __init__(
        self,
        *,
        variant: Literal["paper", "r", "weka"] = "paper",
        encode: Encoding = "ordinal",
        positive: Option = None,
        special: Special = None,
        bins_file: File = None,
        categorical: Names = None,
        numeric: Names = None,
        text: Names = None,
        ignore: Names = None,
        use: Names = None,
        weights: Weights = "relative",
        missing_values: Tokens = None,
        not_missing: Tokens = None,
        decimal: str | None = None,
        dates: str | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.variant = variant
        self.encode = encode
        self.positive = positive
        self.special = special
        self.bins_file = bins_file
        self.categorical = categorical
        self.numeric = numeric
        self.text = text
        self.ignore = ignore
        self.use = use
        self.weights = weights
        self.missing_values = missing_values
        self.not_missing = not_missing
        self.decimal = decimal
        self.dates = dates
        self.n_jobs = n_jobs


class CAIM(Discretizer):
    """`caim`: splits while the class-attribute interdependence rises.

    Kurgan and Cios (2004).

    Parameters
    ----------
    max_bins : default=1000
        Stop at this many bins.
    variant : default="paper"
        Both give the same cuts.
    encode : default="ordinal"
        What `transform` gives.
    positive : default=None
        The class that is the event; by default 1, True or yes, or else the rarer.
    special : default=None
        Values with bins of their own: {"income": [-999]}, or a list for all numbers.
    bins_file : default=None
        A file of cuts and groups to use, as `save_bins` writes it.
    categorical : default=None
        Columns to read as categories even if they hold numbers.
    numeric : default=None
        Columns to read as numbers even if they look like codes.
    text : default=None
        Columns to read as words; by default those that look like sentences.
    ignore : default=None
        Columns to leave out.
    use : default=None
        Columns to use although they look like IDs or names.
    weights : default="relative"
        What `sample_weight` holds: weights whose scale changes nothing, or "counts".
    missing_values : default=None
        Further cells of X that mean no value, such as -999.
    not_missing : default=None
        Words such as "NA" to read as ordinary values.
    decimal : default=None
        The decimal mark of numbers that are text: "." or ",".
    dates : default=None
        The order in dates that are text, such as 03/04/2026: "dmy", "mdy" or "ymd".
    n_jobs : default=None
        Threads; None is one, and -1 is one for each core.
    """

    _name = "caim"
    _keys: ClassVar = {"max_bins": "max-bins", "variant": "variant"}

    def __init__(
        self,
        *,
        max_bins: float = 1000,
        variant: Literal["paper", "r"] = "paper",
        encode: Encoding = "ordinal",
        positive: Option = None,
        special: Special = None,
        bins_file: File = None,
        categorical: Names = None,
        numeric: Names = None,
        text: Names = None,
        ignore: Names = None,
        use: Names = None,
        weights: Weights = "relative",
        missing_values: Tokens = None,
        not_missing: Tokens = None,
        decimal: str | None = None,
        dates: str | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.max_bins = max_bins
        self.variant = variant
        self.encode = encode
        self.positive = positive
        self.special = special
        self.bins_file = bins_file
        self.categorical = categorical
        self.numeric = numeric
        self.text = text
        self.ignore = ignore
        self.use = use
        self.weights = weights
        self.missing_values = missing_values
        self.not_missing = not_missing
        self.decimal = decimal
        self.dates = dates
        self.n_jobs = n_jobs


class CACC(Discretizer):
    """`cacc`: splits while the contingency coefficient rises.

    Tsai, Lee and Yang (2008).

    Parameters
    ----------
    max_bins : default=1000
        Stop at this many bins.
    variant : default="paper"
        R has log(bins + 1) for log(bins).
    encode : default="ordinal"
        What `transform` gives.
    positive : default=None
        The class that is the event; by default 1, True or yes, or else the rarer.
    special : default=None
        Values with bins of their own: {"income": [-999]}, or a list for all numbers.
    bins_file : default=None
        A file of cuts and groups to use, as `save_bins` writes it.
    categorical : default=None
        Columns to read as categories even if they hold numbers.
    numeric : default=None
        Columns to read as numbers even if they look like codes.
    text : default=None
        Columns to read as words; by default those that look like sentences.
    ignore : default=None
        Columns to leave out.
    use : default=None
        Columns to use although they look like IDs or names.
    weights : default="relative"
        What `sample_weight` holds: weights whose scale changes nothing, or "counts".
    missing_values : default=None
        Further cells of X that mean no value, such as -999.
    not_missing : default=None
        Words such as "NA" to read as ordinary values.
    decimal : default=None
        The decimal mark of numbers that are text: "." or ",".
    dates : default=None
        The order in dates that are text, such as 03/04/2026: "dmy", "mdy" or "ymd".
    n_jobs : default=None
        Threads; None is one, and -1 is one for each core.
    """

    _name = "cacc"
    _keys: ClassVar = {"max_bins": "max-bins", "variant": "variant"}

    def __init__(
        self,
        *,
        max_bins: float = 1000,
        variant: Literal["paper", "r"] = "paper",
        encode: Encoding = "ordinal",
        positive: Option = None,
        special: Special = None,
        bins_file: File = None,
        categorical: Names = None,
        numeric: Names = None,
        text: Names = None,
        ignore: Names = None,
        use: Names = None,
        weights: Weights = "relative",
        missing_values: Tokens = None,
        not_missing: Tokens = None,
        decimal: str | None = None,
        dates: str | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.max_bins = max_bins
        self.variant = variant
        self.encode = encode
        self.positive = positive
        self.special = special
        self.bins_file = bins_file
        self.categorical = categorical
        self.numeric = numeric
        self.text = text
        self.ignore = ignore
        self.use = use
        self.weights = weights
        self.missing_values = missing_values
        self.not_missing = not_missing
        self.decimal = decimal
        self.dates = dates
        self.n_jobs = n_jobs


class Ameva(Discretizer):
    """`ameva`: splits while chi-square per bin rises.

    González-Abril et al. (2009).

    Parameters
    ----------
    max_bins : default=1000
        Stop at this many bins.
    variant : default="paper"
        Both give the same cuts.
    encode : default="ordinal"
        What `transform` gives.
    positive : default=None
        The class that is the event; by default 1, True or yes, or else the rarer.
    special : default=None
        Values with bins of their own: {"income": [-999]}, or a list for all numbers.
    bins_file : default=None
        A file of cuts and groups to use, as `save_bins` writes it.
    categorical : default=None
        Columns to read as categories even if they hold numbers.
    numeric : default=None
        Columns to read as numbers even if they look like codes.
    text : default=None
        Columns to read as words; by default those that look like sentences.
    ignore : default=None
        Columns to leave out.
    use : default=None
        Columns to use although they look like IDs or names.
    weights : default="relative"
        What `sample_weight` holds: weights whose scale changes nothing, or "counts".
    missing_values : default=None
        Further cells of X that mean no value, such as -999.
    not_missing : default=None
        Words such as "NA" to read as ordinary values.
    decimal : default=None
        The decimal mark of numbers that are text: "." or ",".
    dates : default=None
        The order in dates that are text, such as 03/04/2026: "dmy", "mdy" or "ymd".
    n_jobs : default=None
        Threads; None is one, and -1 is one for each core.
    """

    _name = "ameva"
    _keys: ClassVar = {"max_bins": "max-bins", "variant": "variant"}

    def __init__(
        self,
        *,
        max_bins: float = 1000,
        variant: Literal["paper", "r"] = "paper",
        encode: Encoding = "ordinal",
        positive: Option = None,
        special: Special = None,
        bins_file: File = None,
        categorical: Names = None,
        numeric: Names = None,
        text: Names = None,
        ignore: Names = None,
        use: Names = None,
        weights: Weights = "relative",
        missing_values: Tokens = None,
        not_missing: Tokens = None,
        decimal: str | None = None,
        dates: str | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.max_bins = max_bins
        self.variant = variant
        self.encode = encode
        self.positive = positive
        self.special = special
        self.bins_file = bins_file
        self.categorical = categorical
        self.numeric = numeric
        self.text = text
        self.ignore = ignore
        self.use = use
        self.weights = weights
        self.missing_values = missing_values
        self.not_missing = not_missing
        self.decimal = decimal
        self.dates = dates
        self.n_jobs = n_jobs


class Chi2(Discretizer):
    """`chi2`: ChiMerge on all columns at falling levels, while the table stays consistent.

    Liu and Setiono (1995).

    Parameters
    ----------
    delta : default=0.05
        The inconsistency rate allowed.
    variant : default="paper"
        R keeps the step that goes too far.
    encode : default="ordinal"
        What `transform` gives.
    positive : default=None
        The class that is the event; by default 1, True or yes, or else the rarer.
    special : default=None
        Values with bins of their own: {"income": [-999]}, or a list for all numbers.
    bins_file : default=None
        A file of cuts and groups to use, as `save_bins` writes it.
    categorical : default=None
        Columns to read as categories even if they hold numbers.
    numeric : default=None
        Columns to read as numbers even if they look like codes.
    text : default=None
        Columns to read as words; by default those that look like sentences.
    ignore : default=None
        Columns to leave out.
    use : default=None
        Columns to use although they look like IDs or names.
    weights : default="relative"
        What `sample_weight` holds: weights whose scale changes nothing, or "counts".
    missing_values : default=None
        Further cells of X that mean no value, such as -999.
    not_missing : default=None
        Words such as "NA" to read as ordinary values.
    decimal : default=None
        The decimal mark of numbers that are text: "." or ",".
    dates : default=None
        The order in dates that are text, such as 03/04/2026: "dmy", "mdy" or "ymd".
    n_jobs : default=None
        Threads; None is one, and -1 is one for each core.
    """

    _name = "chi2"
    _keys: ClassVar = {"delta": "delta", "variant": "variant"}

    def __init__(
        self,
        *,
        delta: float = 0.05,
        variant: Literal["paper", "r"] = "paper",
        encode: Encoding = "ordinal",
        positive: Option = None,
        special: Special = None,
        bins_file: File = None,
        categorical: Names = None,
        numeric: Names = None,
        text: Names = None,
        ignore: Names = None,
        use: Names = None,
        weights: Weights = "relative",
        missing_values: Tokens = None,
        not_missing: Tokens = None,
        decimal: str | None = None,
        dates: str | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.delta = delta
        self.variant = variant
        self.encode = encode
        self.positive = positive
        self.special = special
        self.bins_file = bins_file
        self.categorical = categorical
        self.numeric = numeric
        self.text = text
        self.ignore = ignore
        self.use = use
        self.weights = weights
        self.missing_values = missing_values
        self.not_missing = not_missing
        self.decimal = decimal
        self.dates = dates
        self.n_jobs = n_jobs


class ModifiedChi2(Discretizer):
    """`modified-chi2`: Chi2 that keeps the level of consistency, with degrees of freedom by pair.

    Tay and Shen (2002).

    Parameters
    ----------
    encode : default="ordinal"
        What `transform` gives.
    positive : default=None
        The class that is the event; by default 1, True or yes, or else the rarer.
    special : default=None
        Values with bins of their own: {"income": [-999]}, or a list for all numbers.
    bins_file : default=None
        A file of cuts and groups to use, as `save_bins` writes it.
    categorical : default=None
        Columns to read as categories even if they hold numbers.
    numeric : default=None
        Columns to read as numbers even if they look like codes.
    text : default=None
        Columns to read as words; by default those that look like sentences.
    ignore : default=None
        Columns to leave out.
    use : default=None
        Columns to use although they look like IDs or names.
    weights : default="relative"
        What `sample_weight` holds: weights whose scale changes nothing, or "counts".
    missing_values : default=None
        Further cells of X that mean no value, such as -999.
    not_missing : default=None
        Words such as "NA" to read as ordinary values.
    decimal : default=None
        The decimal mark of numbers that are text: "." or ",".
    dates : default=None
        The order in dates that are text, such as 03/04/2026: "dmy", "mdy" or "ymd".
    n_jobs : default=None
        Threads; None is one, and -1 is one for each core.
    """

    _name = "modified-chi2"
    _keys: ClassVar = {}

    def __init__(
        self,
        *,
        encode: Encoding = "ordinal",
        positive: Option = None,
        special: Special = None,
        bins_file: File = None,
        categorical: Names = None,
        numeric: Names = None,
        text: Names = None,
        ignore: Names = None,
        use: Names = None,
        weights: Weights = "relative",
        missing_values: Tokens = None,
        not_missing: Tokens = None,
        decimal: str | None = None,
        dates: str | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.encode = encode
        self.positive = positive
        self.special = special
        self.bins_file = bins_file
        self.categorical = categorical
        self.numeric = numeric
        self.text = text
        self.ignore = ignore
        self.use = use
        self.weights = weights
        self.missing_values = missing_values
        self.not_missing = not_missing
        self.decimal = decimal
        self.dates = dates
        self.n_jobs = n_jobs


class ExtendedChi2(Discretizer):
    """`extended-chi2`: Chi2 that keeps the misclassification bound, with a normalised merge order.

    Su and Hsu (2005).

    Parameters
    ----------
    encode : default="ordinal"
        What `transform` gives.
    positive : default=None
        The class that is the event; by default 1, True or yes, or else the rarer.
    special : default=None
        Values with bins of their own: {"income": [-999]}, or a list for all numbers.
    bins_file : default=None
        A file of cuts and groups to use, as `save_bins` writes it.
    categorical : default=None
        Columns to read as categories even if they hold numbers.
    numeric : default=None
        Columns to read as numbers even if they look like codes.
    text : default=None
        Columns to read as words; by default those that look like sentences.
    ignore : default=None
        Columns to leave out.
    use : default=None
        Columns to use although they look like IDs or names.
    weights : default="relative"
        What `sample_weight` holds: weights whose scale changes nothing, or "counts".
    missing_values : default=None
        Further cells of X that mean no value, such as -999.
    not_missing : default=None
        Words such as "NA" to read as ordinary values.
    decimal : default=None
        The decimal mark of numbers that are text: "." or ",".
    dates : default=None
        The order in dates that are text, such as 03/04/2026: "dmy", "mdy" or "ymd".
    n_jobs : default=None
        Threads; None is one, and -1 is one for each core.
    """

    _name = "extended-chi2"
    _keys: ClassVar = {}

    def __init__(
        self,
        *,
        encode: Encoding = "ordinal",
        positive: Option = None,
        special: Special = None,
        bins_file: File = None,
        categorical: Names = None,
        numeric: Names = None,
        text: Names = None,
        ignore: Names = None,
        use: Names = None,
        weights: Weights = "relative",
        missing_values: Tokens = None,
        not_missing: Tokens = None,
        decimal: str | None = None,
        dates: str | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.encode = encode
        self.positive = positive
        self.special = special
        self.bins_file = bins_file
        self.categorical = categorical
        self.numeric = numeric
        self.text = text
        self.ignore = ignore
        self.use = use
        self.weights = weights
        self.missing_values = missing_values
        self.not_missing = not_missing
        self.decimal = decimal
        self.dates = dates
        self.n_jobs = n_jobs


class OptimalBins(Discretizer):
    """`optimal`: the bins and groups of categories with the greatest information value, under constraints.

    Navas-Palencia (2020).

    Parameters
    ----------
    trend : default="auto"
        How the event rate may move from bin to bin.
    min_share : default=0.05
        The least share of all rows in a bin.
    max_bins : default=None
        The most bins, besides those of missing and special values.
    min_events : default=1
        The fewest events in a bin.
    min_non_events : default=1
        The fewest non-events in a bin.
    min_difference : default=0
        The least difference in event rate between neighbours.
    max_p : default=None
        The greatest p-value between neighbours.
    positive : default=None
        The class that is the event; by default 1, true or yes, or else the rarer.
    rare : default=None
        Pool the categories below this share; by default 0.01, or less in a long table.
    encode : default="ordinal"
        What `transform` gives.
    special : default=None
        Values with bins of their own: {"income": [-999]}, or a list for all numbers.
    bins_file : default=None
        A file of cuts and groups to use, as `save_bins` writes it.
    categorical : default=None
        Columns to read as categories even if they hold numbers.
    numeric : default=None
        Columns to read as numbers even if they look like codes.
    text : default=None
        Columns to read as words; by default those that look like sentences.
    ignore : default=None
        Columns to leave out.
    use : default=None
        Columns to use although they look like IDs or names.
    weights : default="relative"
        What `sample_weight` holds: weights whose scale changes nothing, or "counts".
    missing_values : default=None
        Further cells of X that mean no value, such as -999.
    not_missing : default=None
        Words such as "NA" to read as ordinary values.
    decimal : default=None
        The decimal mark of numbers that are text: "." or ",".
    dates : default=None
        The order in dates that are text, such as 03/04/2026: "dmy", "mdy" or "ymd".
    n_jobs : default=None
        Threads; None is one, and -1 is one for each core.
    """

    _name = "optimal"
    _keys: ClassVar = {
        "trend": "trend",
        "min_share": "min-share",
        "max_bins": "max-bins",
        "min_events": "min-events",
        "min_non_events": "min-non-events",
        "min_difference": "min-difference",
        "max_p": "max-p",
        "positive": "positive",
        "rare": "rare",
    }

    def __init__(
        self,
        *,
        trend: Literal["auto", "none", "ascending", "descending", "peak", "valley"] = "auto",
        min_share: float = 0.05,
        max_bins: Option = None,
        min_events: float = 1,
        min_non_events: float = 1,
        min_difference: float = 0,
        max_p: Option = None,
        positive: Option = None,
        rare: Option = None,
        encode: Encoding = "ordinal",
        special: Special = None,
        bins_file: File = None,
        categorical: Names = None,
        numeric: Names = None,
        text: Names = None,
        ignore: Names = None,
        use: Names = None,
        weights: Weights = "relative",
        missing_values: Tokens = None,
        not_missing: Tokens = None,
        decimal: str | None = None,
        dates: str | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.trend = trend
        self.min_share = min_share
        self.max_bins = max_bins
        self.min_events = min_events
        self.min_non_events = min_non_events
        self.min_difference = min_difference
        self.max_p = max_p
        self.positive = positive
        self.rare = rare
        self.encode = encode
        self.special = special
        self.bins_file = bins_file
        self.categorical = categorical
        self.numeric = numeric
        self.text = text
        self.ignore = ignore
        self.use = use
        self.weights = weights
        self.missing_values = missing_values
        self.not_missing = not_missing
        self.decimal = decimal
        self.dates = dates
        self.n_jobs = n_jobs


class MODL(Discretizer):
    """`modl`: the most probable bins and groups of categories, with no parameter.

    Boullé (2005, 2006).

    Parameters
    ----------
    encode : default="ordinal"
        What `transform` gives.
    positive : default=None
        The class that is the event; by default 1, True or yes, or else the rarer.
    special : default=None
        Values with bins of their own: {"income": [-999]}, or a list for all numbers.
    bins_file : default=None
        A file of cuts and groups to use, as `save_bins` writes it.
    categorical : default=None
        Columns to read as categories even if they hold numbers.
    numeric : default=None
        Columns to read as numbers even if they look like codes.
    text : default=None
        Columns to read as words; by default those that look like sentences.
    ignore : default=None
        Columns to leave out.
    use : default=None
        Columns to use although they look like IDs or names.
    weights : default="relative"
        What `sample_weight` holds: weights whose scale changes nothing, or "counts".
    missing_values : default=None
        Further cells of X that mean no value, such as -999.
    not_missing : default=None
        Words such as "NA" to read as ordinary values.
    decimal : default=None
        The decimal mark of numbers that are text: "." or ",".
    dates : default=None
        The order in dates that are text, such as 03/04/2026: "dmy", "mdy" or "ymd".
    n_jobs : default=None
        Threads; None is one, and -1 is one for each core.
    """

    _name = "modl"
    _keys: ClassVar = {}

    def __init__(
        self,
        *,
        encode: Encoding = "ordinal",
        positive: Option = None,
        special: Special = None,
        bins_file: File = None,
        categorical: Names = None,
        numeric: Names = None,
        text: Names = None,
        ignore: Names = None,
        use: Names = None,
        weights: Weights = "relative",
        missing_values: Tokens = None,
        not_missing: Tokens = None,
        decimal: str | None = None,
        dates: str | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.encode = encode
        self.positive = positive
        self.special = special
        self.bins_file = bins_file
        self.categorical = categorical
        self.numeric = numeric
        self.text = text
        self.ignore = ignore
        self.use = use
        self.weights = weights
        self.missing_values = missing_values
        self.not_missing = not_missing
        self.decimal = decimal
        self.dates = dates
        self.n_jobs = n_jobs


class OneR(Discretizer):
    """`one-r`: cuts where the largest class changes, once a bin has enough of it.

    Holte (1993).

    Parameters
    ----------
    min_bucket : default=6
        The fewest rows of a bin's largest class.
    encode : default="ordinal"
        What `transform` gives.
    positive : default=None
        The class that is the event; by default 1, True or yes, or else the rarer.
    special : default=None
        Values with bins of their own: {"income": [-999]}, or a list for all numbers.
    bins_file : default=None
        A file of cuts and groups to use, as `save_bins` writes it.
    categorical : default=None
        Columns to read as categories even if they hold numbers.
    numeric : default=None
        Columns to read as numbers even if they look like codes.
    text : default=None
        Columns to read as words; by default those that look like sentences.
    ignore : default=None
        Columns to leave out.
    use : default=None
        Columns to use although they look like IDs or names.
    weights : default="relative"
        What `sample_weight` holds: weights whose scale changes nothing, or "counts".
    missing_values : default=None
        Further cells of X that mean no value, such as -999.
    not_missing : default=None
        Words such as "NA" to read as ordinary values.
    decimal : default=None
        The decimal mark of numbers that are text: "." or ",".
    dates : default=None
        The order in dates that are text, such as 03/04/2026: "dmy", "mdy" or "ymd".
    n_jobs : default=None
        Threads; None is one, and -1 is one for each core.
    """

    _name = "one-r"
    _keys: ClassVar = {"min_bucket": "min-bucket"}

    def __init__(
        self,
        *,
        min_bucket: float = 6,
        encode: Encoding = "ordinal",
        positive: Option = None,
        special: Special = None,
        bins_file: File = None,
        categorical: Names = None,
        numeric: Names = None,
        text: Names = None,
        ignore: Names = None,
        use: Names = None,
        weights: Weights = "relative",
        missing_values: Tokens = None,
        not_missing: Tokens = None,
        decimal: str | None = None,
        dates: str | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.min_bucket = min_bucket
        self.encode = encode
        self.positive = positive
        self.special = special
        self.bins_file = bins_file
        self.categorical = categorical
        self.numeric = numeric
        self.text = text
        self.ignore = ignore
        self.use = use
        self.weights = weights
        self.missing_values = missing_values
        self.not_missing = not_missing
        self.decimal = decimal
        self.dates = dates
        self.n_jobs = n_jobs


class EqualWidth(Discretizer):
    """`equal-width`: equal steps from the smallest value to the largest.

    Dougherty, Kohavi and Sahami (1995).

    Parameters
    ----------
    bins : default=10
        The number of bins.
    variant : default="paper"
        Sklearn follows KBinsDiscretizer.
    encode : default="ordinal"
        What `transform` gives.
    positive : default=None
        The class that is the event; by default 1, True or yes, or else the rarer.
    special : default=None
        Values with bins of their own: {"income": [-999]}, or a list for all numbers.
    bins_file : default=None
        A file of cuts and groups to use, as `save_bins` writes it.
    categorical : default=None
        Columns to read as categories even if they hold numbers.
    numeric : default=None
        Columns to read as numbers even if they look like codes.
    text : default=None
        Columns to read as words; by default those that look like sentences.
    ignore : default=None
        Columns to leave out.
    use : default=None
        Columns to use although they look like IDs or names.
    weights : default="relative"
        What `sample_weight` holds: weights whose scale changes nothing, or "counts".
    missing_values : default=None
        Further cells of X that mean no value, such as -999.
    not_missing : default=None
        Words such as "NA" to read as ordinary values.
    decimal : default=None
        The decimal mark of numbers that are text: "." or ",".
    dates : default=None
        The order in dates that are text, such as 03/04/2026: "dmy", "mdy" or "ymd".
    n_jobs : default=None
        Threads; None is one, and -1 is one for each core.
    """

    _name = "equal-width"
    _keys: ClassVar = {"bins": "bins", "variant": "variant"}
    _supervised = False

    def __init__(
        self,
        *,
        bins: float = 10,
        variant: Literal["paper", "sklearn"] = "paper",
        encode: Encoding = "ordinal",
        positive: Option = None,
        special: Special = None,
        bins_file: File = None,
        categorical: Names = None,
        numeric: Names = None,
        text: Names = None,
        ignore: Names = None,
        use: Names = None,
        weights: Weights = "relative",
        missing_values: Tokens = None,
        not_missing: Tokens = None,
        decimal: str | None = None,
        dates: str | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.bins = bins
        self.variant = variant
        self.encode = encode
        self.positive = positive
        self.special = special
        self.bins_file = bins_file
        self.categorical = categorical
        self.numeric = numeric
        self.text = text
        self.ignore = ignore
        self.use = use
        self.weights = weights
        self.missing_values = missing_values
        self.not_missing = not_missing
        self.decimal = decimal
        self.dates = dates
        self.n_jobs = n_jobs


class EqualFrequency(Discretizer):
    """`equal-frequency`: equally many rows in each bin.

    Dougherty, Kohavi and Sahami (1995).

    Parameters
    ----------
    bins : default=5
        The most bins.
    variant : default="paper"
        Sklearn follows KBinsDiscretizer.
    encode : default="ordinal"
        What `transform` gives.
    positive : default=None
        The class that is the event; by default 1, True or yes, or else the rarer.
    special : default=None
        Values with bins of their own: {"income": [-999]}, or a list for all numbers.
    bins_file : default=None
        A file of cuts and groups to use, as `save_bins` writes it.
    categorical : default=None
        Columns to read as categories even if they hold numbers.
    numeric : default=None
        Columns to read as numbers even if they look like codes.
    text : default=None
        Columns to read as words; by default those that look like sentences.
    ignore : default=None
        Columns to leave out.
    use : default=None
        Columns to use although they look like IDs or names.
    weights : default="relative"
        What `sample_weight` holds: weights whose scale changes nothing, or "counts".
    missing_values : default=None
        Further cells of X that mean no value, such as -999.
    not_missing : default=None
        Words such as "NA" to read as ordinary values.
    decimal : default=None
        The decimal mark of numbers that are text: "." or ",".
    dates : default=None
        The order in dates that are text, such as 03/04/2026: "dmy", "mdy" or "ymd".
    n_jobs : default=None
        Threads; None is one, and -1 is one for each core.
    """

    _name = "equal-frequency"
    _keys: ClassVar = {"bins": "bins", "variant": "variant"}
    _supervised = False

    def __init__(
        self,
        *,
        bins: float = 5,
        variant: Literal["paper", "sklearn"] = "paper",
        encode: Encoding = "ordinal",
        positive: Option = None,
        special: Special = None,
        bins_file: File = None,
        categorical: Names = None,
        numeric: Names = None,
        text: Names = None,
        ignore: Names = None,
        use: Names = None,
        weights: Weights = "relative",
        missing_values: Tokens = None,
        not_missing: Tokens = None,
        decimal: str | None = None,
        dates: str | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.bins = bins
        self.variant = variant
        self.encode = encode
        self.positive = positive
        self.special = special
        self.bins_file = bins_file
        self.categorical = categorical
        self.numeric = numeric
        self.text = text
        self.ignore = ignore
        self.use = use
        self.weights = weights
        self.missing_values = missing_values
        self.not_missing = not_missing
        self.decimal = decimal
        self.dates = dates
        self.n_jobs = n_jobs


class PKID(Discretizer):
    """`pkid`: as many bins as rows in each.

    Yang and Webb (2001).

    Parameters
    ----------
    variant : default="paper"
        Both give the same cuts.
    encode : default="ordinal"
        What `transform` gives.
    positive : default=None
        The class that is the event; by default 1, True or yes, or else the rarer.
    special : default=None
        Values with bins of their own: {"income": [-999]}, or a list for all numbers.
    bins_file : default=None
        A file of cuts and groups to use, as `save_bins` writes it.
    categorical : default=None
        Columns to read as categories even if they hold numbers.
    numeric : default=None
        Columns to read as numbers even if they look like codes.
    text : default=None
        Columns to read as words; by default those that look like sentences.
    ignore : default=None
        Columns to leave out.
    use : default=None
        Columns to use although they look like IDs or names.
    weights : default="relative"
        What `sample_weight` holds: weights whose scale changes nothing, or "counts".
    missing_values : default=None
        Further cells of X that mean no value, such as -999.
    not_missing : default=None
        Words such as "NA" to read as ordinary values.
    decimal : default=None
        The decimal mark of numbers that are text: "." or ",".
    dates : default=None
        The order in dates that are text, such as 03/04/2026: "dmy", "mdy" or "ymd".
    n_jobs : default=None
        Threads; None is one, and -1 is one for each core.
    """

    _name = "pkid"
    _keys: ClassVar = {"variant": "variant"}
    _supervised = False

    def __init__(
        self,
        *,
        variant: Literal["paper", "weka"] = "paper",
        encode: Encoding = "ordinal",
        positive: Option = None,
        special: Special = None,
        bins_file: File = None,
        categorical: Names = None,
        numeric: Names = None,
        text: Names = None,
        ignore: Names = None,
        use: Names = None,
        weights: Weights = "relative",
        missing_values: Tokens = None,
        not_missing: Tokens = None,
        decimal: str | None = None,
        dates: str | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.variant = variant
        self.encode = encode
        self.positive = positive
        self.special = special
        self.bins_file = bins_file
        self.categorical = categorical
        self.numeric = numeric
        self.text = text
        self.ignore = ignore
        self.use = use
        self.weights = weights
        self.missing_values = missing_values
        self.not_missing = not_missing
        self.decimal = decimal
        self.dates = dates
        self.n_jobs = n_jobs


class Manual(Discretizer):
    """`manual`: the cuts that you give.

    Parameters
    ----------
    cuts : default=(0.0,)
        Increasing numbers or ISO dates, as in 1.5/2.5.
    encode : default="ordinal"
        What `transform` gives.
    positive : default=None
        The class that is the event; by default 1, True or yes, or else the rarer.
    special : default=None
        Values with bins of their own: {"income": [-999]}, or a list for all numbers.
    bins_file : default=None
        A file of cuts and groups to use, as `save_bins` writes it.
    categorical : default=None
        Columns to read as categories even if they hold numbers.
    numeric : default=None
        Columns to read as numbers even if they look like codes.
    text : default=None
        Columns to read as words; by default those that look like sentences.
    ignore : default=None
        Columns to leave out.
    use : default=None
        Columns to use although they look like IDs or names.
    weights : default="relative"
        What `sample_weight` holds: weights whose scale changes nothing, or "counts".
    missing_values : default=None
        Further cells of X that mean no value, such as -999.
    not_missing : default=None
        Words such as "NA" to read as ordinary values.
    decimal : default=None
        The decimal mark of numbers that are text: "." or ",".
    dates : default=None
        The order in dates that are text, such as 03/04/2026: "dmy", "mdy" or "ymd".
    n_jobs : default=None
        Threads; None is one, and -1 is one for each core.
    """

    _name = "manual"
    _keys: ClassVar = {"cuts": "cuts"}
    _supervised = False

    def __init__(
        self,
        *,
        cuts: Option = (0.0,),
        encode: Encoding = "ordinal",
        positive: Option = None,
        special: Special = None,
        bins_file: File = None,
        categorical: Names = None,
        numeric: Names = None,
        text: Names = None,
        ignore: Names = None,
        use: Names = None,
        weights: Weights = "relative",
        missing_values: Tokens = None,
        not_missing: Tokens = None,
        decimal: str | None = None,
        dates: str | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.cuts = cuts
        self.encode = encode
        self.positive = positive
        self.special = special
        self.bins_file = bins_file
        self.categorical = categorical
        self.numeric = numeric
        self.text = text
        self.ignore = ignore
        self.use = use
        self.weights = weights
        self.missing_values = missing_values
        self.not_missing = not_missing
        self.decimal = decimal
        self.dates = dates
        self.n_jobs = n_jobs


class NoBins(Discretizer):
    """`none`: keeps the numbers, for densities or for a classifier that draws its own cuts.

    Parameters
    ----------
    encode : default="ordinal"
        What `transform` gives.
    positive : default=None
        The class that is the event; by default 1, True or yes, or else the rarer.
    special : default=None
        Values with bins of their own: {"income": [-999]}, or a list for all numbers.
    bins_file : default=None
        A file of cuts and groups to use, as `save_bins` writes it.
    categorical : default=None
        Columns to read as categories even if they hold numbers.
    numeric : default=None
        Columns to read as numbers even if they look like codes.
    text : default=None
        Columns to read as words; by default those that look like sentences.
    ignore : default=None
        Columns to leave out.
    use : default=None
        Columns to use although they look like IDs or names.
    weights : default="relative"
        What `sample_weight` holds: weights whose scale changes nothing, or "counts".
    missing_values : default=None
        Further cells of X that mean no value, such as -999.
    not_missing : default=None
        Words such as "NA" to read as ordinary values.
    decimal : default=None
        The decimal mark of numbers that are text: "." or ",".
    dates : default=None
        The order in dates that are text, such as 03/04/2026: "dmy", "mdy" or "ymd".
    n_jobs : default=None
        Threads; None is one, and -1 is one for each core.
    """

    _name = "none"
    _keys: ClassVar = {}
    _supervised = False

    def __init__(
        self,
        *,
        encode: Encoding = "ordinal",
        positive: Option = None,
        special: Special = None,
        bins_file: File = None,
        categorical: Names = None,
        numeric: Names = None,
        text: Names = None,
        ignore: Names = None,
        use: Names = None,
        weights: Weights = "relative",
        missing_values: Tokens = None,
        not_missing: Tokens = None,
        decimal: str | None = None,
        dates: str | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.encode = encode
        self.positive = positive
        self.special = special
        self.bins_file = bins_file
        self.categorical = categorical
        self.numeric = numeric
        self.text = text
        self.ignore = ignore
        self.use = use
        self.weights = weights
        self.missing_values = missing_values
        self.not_missing = not_missing
        self.decimal = decimal
        self.dates = dates
        self.n_jobs = n_jobs


class NaiveBayes(NaiveClassifier):
    """`naive-bayes`: attributes are independent given the class.

    Mitchell (1997); John and Langley (1995) for kernels.

    Parameters
    ----------
    estimator : default="laplace"
        How counts become probabilities.
    alpha : default=1
        What laplace adds to every count.
    m : default=1
        The m of m-estimate and add-one-over-m.
    prior : default="frequency"
        How class counts become the prior.
    density : default="gaussian"
        For numeric columns without bins.
    store : default="grid"
        A kernel density is held on a grid, or as the training values.
    missing : default="skip"
        A missing cell adds no factor, or is a value of its own.
    variance_floor : default=1e-9
        The least variance of a class, as a share of its column's.
    variant : default="textbook"
        Whose details to follow; presets set it.
    priors : default=None
        The classes' prior probabilities, by label or in the order of `classes_`.
    preset : default=None
        The conventions of a source, such as "weka", in place of the options above.
    discretizer : default=None
        How numbers are cut; None is the default, and "none" no bins.
    column_discretizers : default=None
        Other discretizers for single columns.
    random_state : default=1
        The seed of whatever it draws at random.
    positive : default=None
        The class that is the event; by default 1, True or yes, or else the rarer.
    threshold : default=None
        A probability, or an aim: "f1", {"recall": 0.8} or {"fn": 5, "fp": 1}.
    class_shares : default=None
        True shares by label, where y was sampled by class.
    class_weight : default=None
        Factors of the rows' weights by label, or "balanced", as in scikit-learn.
    special : default=None
        Values with bins of their own: {"income": [-999]}, or a list for all numbers.
    bins_file : default=None
        A file of cuts and groups to use, as `save_bins` writes it.
    categorical : default=None
        Columns to read as categories even if they hold numbers.
    numeric : default=None
        Columns to read as numbers even if they look like codes.
    text : default=None
        Columns to read as words; by default those that look like sentences.
    ignore : default=None
        Columns to leave out.
    use : default=None
        Columns to use although they look like IDs or names.
    weights : default="relative"
        What `sample_weight` holds: weights whose scale changes nothing, or "counts".
    missing_values : default=None
        Further cells of X that mean no value, such as -999.
    not_missing : default=None
        Words such as "NA" to read as ordinary values.
    decimal : default=None
        The decimal mark of numbers that are text: "." or ",".
    dates : default=None
        The order in dates that are text, such as 03/04/2026: "dmy", "mdy" or "ymd".
    n_jobs : default=None
        Threads; None is one, and -1 is one for each core.
    """

    _name = "naive-bayes"
    _keys: ClassVar = {
        "estimator": "estimator",
        "alpha": "alpha",
        "m": "m",
        "prior": "prior",
        "density": "density",
        "store": "store",
        "missing": "missing",
        "variance_floor": "variance-floor",
        "variant": "variant",
    }

    def __init__(
        self,
        *,
        estimator: Literal["laplace", "m-estimate", "ml", "add-one-over-m", "zero-as-one"] = "laplace",
        alpha: float = 1,
        m: float = 1,
        prior: Literal["frequency", "laplace", "uniform"] = "frequency",
        density: Literal["gaussian", "kernel"] = "gaussian",
        store: Literal["grid", "rows"] = "grid",
        missing: Literal["skip", "value"] = "skip",
        variance_floor: float = 1e-9,
        variant: Literal["textbook", "makarevich", "e1071", "weka", "sklearn"] = "textbook",
        priors: Priors = None,
        preset: str | None = None,
        discretizer: Discretizer | str | None = None,
        column_discretizers: Mapping[str, Discretizer | str] | None = None,
        random_state: int | None = 1,
        positive: Option = None,
        threshold: Threshold = None,
        class_shares: Mapping[Any, float] | None = None,
        class_weight: ClassWeight = None,
        special: Special = None,
        bins_file: File = None,
        categorical: Names = None,
        numeric: Names = None,
        text: Names = None,
        ignore: Names = None,
        use: Names = None,
        weights: Weights = "relative",
        missing_values: Tokens = None,
        not_missing: Tokens = None,
        decimal: str | None = None,
        dates: str | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.estimator = estimator
        self.alpha = alpha
        self.m = m
        self.prior = prior
        self.density = density
        self.store = store
        self.missing = missing
        self.variance_floor = variance_floor
        self.variant = variant
        self.priors = priors
        self.preset = preset
        self.discretizer = discretizer
        self.column_discretizers = column_discretizers
        self.random_state = random_state
        self.positive = positive
        self.threshold = threshold
        self.class_shares = class_shares
        self.class_weight = class_weight
        self.special = special
        self.bins_file = bins_file
        self.categorical = categorical
        self.numeric = numeric
        self.text = text
        self.ignore = ignore
        self.use = use
        self.weights = weights
        self.missing_values = missing_values
        self.not_missing = not_missing
        self.decimal = decimal
        self.dates = dates
        self.n_jobs = n_jobs


class WeightedNaiveBayes(Tabulated):
    """`weighted-naive-bayes`: naive Bayes with a fitted exponent on each attribute.

    Zaidi et al. (2013).

    Parameters
    ----------
    estimator : default="laplace"
        How counts become probabilities.
    alpha : default=1
        What laplace adds to every count.
    m : default=1
        The m of m-estimate and add-one-over-m.
    prior : default="frequency"
        How class counts become the prior.
    density : default="gaussian"
        For numeric columns without bins.
    store : default="grid"
        A kernel density is held on a grid, or as the training values.
    missing : default="skip"
        A missing cell adds no factor, or is a value of its own.
    variance_floor : default=1e-9
        The least variance of a class, as a share of its column's.
    variant : default="textbook"
        Whose details to follow; presets set it.
    discretizer : default=None
        How numbers are cut; None is the default, and "none" no bins.
    column_discretizers : default=None
        Other discretizers for single columns.
    random_state : default=1
        The seed of whatever it draws at random.
    positive : default=None
        The class that is the event; by default 1, True or yes, or else the rarer.
    threshold : default=None
        A probability, or an aim: "f1", {"recall": 0.8} or {"fn": 5, "fp": 1}.
    class_shares : default=None
        True shares by label, where y was sampled by class.
    class_weight : default=None
        Factors of the rows' weights by label, or "balanced", as in scikit-learn.
    special : default=None
        Values with bins of their own: {"income": [-999]}, or a list for all numbers.
    bins_file : default=None
        A file of cuts and groups to use, as `save_bins` writes it.
    categorical : default=None
        Columns to read as categories even if they hold numbers.
    numeric : default=None
        Columns to read as numbers even if they look like codes.
    text : default=None
        Columns to read as words; by default those that look like sentences.
    ignore : default=None
        Columns to leave out.
    use : default=None
        Columns to use although they look like IDs or names.
    weights : default="relative"
        What `sample_weight` holds: weights whose scale changes nothing, or "counts".
    missing_values : default=None
        Further cells of X that mean no value, such as -999.
    not_missing : default=None
        Words such as "NA" to read as ordinary values.
    decimal : default=None
        The decimal mark of numbers that are text: "." or ",".
    dates : default=None
        The order in dates that are text, such as 03/04/2026: "dmy", "mdy" or "ymd".
    n_jobs : default=None
        Threads; None is one, and -1 is one for each core.
    """

    _name = "weighted-naive-bayes"
    _keys: ClassVar = {
        "estimator": "estimator",
        "alpha": "alpha",
        "m": "m",
        "prior": "prior",
        "density": "density",
        "store": "store",
        "missing": "missing",
        "variance_floor": "variance-floor",
        "variant": "variant",
    }

    def __init__(
        self,
        *,
        estimator: Literal["laplace", "m-estimate", "ml", "add-one-over-m", "zero-as-one"] = "laplace",
        alpha: float = 1,
        m: float = 1,
        prior: Literal["frequency", "laplace", "uniform"] = "frequency",
        density: Literal["gaussian", "kernel"] = "gaussian",
        store: Literal["grid", "rows"] = "grid",
        missing: Literal["skip", "value"] = "skip",
        variance_floor: float = 1e-9,
        variant: Literal["textbook", "makarevich", "e1071", "weka", "sklearn"] = "textbook",
        discretizer: Discretizer | str | None = None,
        column_discretizers: Mapping[str, Discretizer | str] | None = None,
        random_state: int | None = 1,
        positive: Option = None,
        threshold: Threshold = None,
        class_shares: Mapping[Any, float] | None = None,
        class_weight: ClassWeight = None,
        special: Special = None,
        bins_file: File = None,
        categorical: Names = None,
        numeric: Names = None,
        text: Names = None,
        ignore: Names = None,
        use: Names = None,
        weights: Weights = "relative",
        missing_values: Tokens = None,
        not_missing: Tokens = None,
        decimal: str | None = None,
        dates: str | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.estimator = estimator
        self.alpha = alpha
        self.m = m
        self.prior = prior
        self.density = density
        self.store = store
        self.missing = missing
        self.variance_floor = variance_floor
        self.variant = variant
        self.discretizer = discretizer
        self.column_discretizers = column_discretizers
        self.random_state = random_state
        self.positive = positive
        self.threshold = threshold
        self.class_shares = class_shares
        self.class_weight = class_weight
        self.special = special
        self.bins_file = bins_file
        self.categorical = categorical
        self.numeric = numeric
        self.text = text
        self.ignore = ignore
        self.use = use
        self.weights = weights
        self.missing_values = missing_values
        self.not_missing = not_missing
        self.decimal = decimal
        self.dates = dates
        self.n_jobs = n_jobs


class MultinomialNB(SparseClassifier):
    """`multinomial`: naive Bayes on counts, as of words.

    McCallum and Nigam (1998).

    Parameters
    ----------
    alpha : default=1
        What is added to every count.
    fit_prior : default=True
        The prior is the class frequencies, and not uniform.
    min_rows : default=5
        A word of a text from fewer training rows is not stored.
    class_prior : default=None
        The classes' prior probabilities, in the order of `classes_`.
    force_alpha : default=True
        Whether an alpha between 0 and 1e-10 stays as it is.
    discretizer : default=None
        How numbers are cut; None is the default, and "none" no bins.
    column_discretizers : default=None
        Other discretizers for single columns.
    random_state : default=1
        The seed of whatever it draws at random.
    positive : default=None
        The class that is the event; by default 1, True or yes, or else the rarer.
    threshold : default=None
        A probability, or an aim: "f1", {"recall": 0.8} or {"fn": 5, "fp": 1}.
    class_shares : default=None
        True shares by label, where y was sampled by class.
    class_weight : default=None
        Factors of the rows' weights by label, or "balanced", as in scikit-learn.
    special : default=None
        Values with bins of their own: {"income": [-999]}, or a list for all numbers.
    bins_file : default=None
        A file of cuts and groups to use, as `save_bins` writes it.
    categorical : default=None
        Columns to read as categories even if they hold numbers.
    numeric : default=None
        Columns to read as numbers even if they look like codes.
    text : default=None
        Columns to read as words; by default those that look like sentences.
    ignore : default=None
        Columns to leave out.
    use : default=None
        Columns to use although they look like IDs or names.
    weights : default="relative"
        What `sample_weight` holds: weights whose scale changes nothing, or "counts".
    missing_values : default=None
        Further cells of X that mean no value, such as -999.
    not_missing : default=None
        Words such as "NA" to read as ordinary values.
    decimal : default=None
        The decimal mark of numbers that are text: "." or ",".
    dates : default=None
        The order in dates that are text, such as 03/04/2026: "dmy", "mdy" or "ymd".
    n_jobs : default=None
        Threads; None is one, and -1 is one for each core.
    """

    _name = "multinomial"
    _keys: ClassVar = {"alpha": "alpha", "fit_prior": "fit-prior", "min_rows": "min-rows"}

    def __init__(
        self,
        *,
        alpha: float = 1,
        fit_prior: bool = True,
        min_rows: float = 5,
        class_prior: Priors = None,
        force_alpha: bool = True,
        discretizer: Discretizer | str | None = None,
        column_discretizers: Mapping[str, Discretizer | str] | None = None,
        random_state: int | None = 1,
        positive: Option = None,
        threshold: Threshold = None,
        class_shares: Mapping[Any, float] | None = None,
        class_weight: ClassWeight = None,
        special: Special = None,
        bins_file: File = None,
        categorical: Names = None,
        numeric: Names = None,
        text: Names = None,
        ignore: Names = None,
        use: Names = None,
        weights: Weights = "relative",
        missing_values: Tokens = None,
        not_missing: Tokens = None,
        decimal: str | None = None,
        dates: str | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.alpha = alpha
        self.fit_prior = fit_prior
        self.min_rows = min_rows
        self.class_prior = class_prior
        self.force_alpha = force_alpha
        self.discretizer = discretizer
        self.column_discretizers = column_discretizers
        self.random_state = random_state
        self.positive = positive
        self.threshold = threshold
        self.class_shares = class_shares
        self.class_weight = class_weight
        self.special = special
        self.bins_file = bins_file
        self.categorical = categorical
        self.numeric = numeric
        self.text = text
        self.ignore = ignore
        self.use = use
        self.weights = weights
        self.missing_values = missing_values
        self.not_missing = not_missing
        self.decimal = decimal
        self.dates = dates
        self.n_jobs = n_jobs


class ComplementNB(SparseClassifier):
    """`complement`: the same from the counts outside each class, for classes of unequal size.

    Rennie et al. (2003).

    Parameters
    ----------
    alpha : default=1
        What is added to every count.
    fit_prior : default=True
        The prior is the class frequencies, and not uniform.
    norm : default=False
        Divide each class's weights by their sum.
    min_rows : default=5
        A word of a text from fewer training rows is not stored.
    class_prior : default=None
        The classes' prior probabilities, in the order of `classes_`.
    force_alpha : default=True
        Whether an alpha between 0 and 1e-10 stays as it is.
    discretizer : default=None
        How numbers are cut; None is the default, and "none" no bins.
    column_discretizers : default=None
        Other discretizers for single columns.
    random_state : default=1
        The seed of whatever it draws at random.
    positive : default=None
        The class that is the event; by default 1, True or yes, or else the rarer.
    threshold : default=None
        A probability, or an aim: "f1", {"recall": 0.8} or {"fn": 5, "fp": 1}.
    class_shares : default=None
        True shares by label, where y was sampled by class.
    class_weight : default=None
        Factors of the rows' weights by label, or "balanced", as in scikit-learn.
    special : default=None
        Values with bins of their own: {"income": [-999]}, or a list for all numbers.
    bins_file : default=None
        A file of cuts and groups to use, as `save_bins` writes it.
    categorical : default=None
        Columns to read as categories even if they hold numbers.
    numeric : default=None
        Columns to read as numbers even if they look like codes.
    text : default=None
        Columns to read as words; by default those that look like sentences.
    ignore : default=None
        Columns to leave out.
    use : default=None
        Columns to use although they look like IDs or names.
    weights : default="relative"
        What `sample_weight` holds: weights whose scale changes nothing, or "counts".
    missing_values : default=None
        Further cells of X that mean no value, such as -999.
    not_missing : default=None
        Words such as "NA" to read as ordinary values.
    decimal : default=None
        The decimal mark of numbers that are text: "." or ",".
    dates : default=None
        The order in dates that are text, such as 03/04/2026: "dmy", "mdy" or "ymd".
    n_jobs : default=None
        Threads; None is one, and -1 is one for each core.
    """

    _name = "complement"
    _keys: ClassVar = {"alpha": "alpha", "fit_prior": "fit-prior", "norm": "norm", "min_rows": "min-rows"}

    def __init__(
        self,
        *,
        alpha: float = 1,
        fit_prior: bool = True,
        norm: bool = False,
        min_rows: float = 5,
        class_prior: Priors = None,
        force_alpha: bool = True,
        discretizer: Discretizer | str | None = None,
        column_discretizers: Mapping[str, Discretizer | str] | None = None,
        random_state: int | None = 1,
        positive: Option = None,
        threshold: Threshold = None,
        class_shares: Mapping[Any, float] | None = None,
        class_weight: ClassWeight = None,
        special: Special = None,
        bins_file: File = None,
        categorical: Names = None,
        numeric: Names = None,
        text: Names = None,
        ignore: Names = None,
        use: Names = None,
        weights: Weights = "relative",
        missing_values: Tokens = None,
        not_missing: Tokens = None,
        decimal: str | None = None,
        dates: str | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.alpha = alpha
        self.fit_prior = fit_prior
        self.norm = norm
        self.min_rows = min_rows
        self.class_prior = class_prior
        self.force_alpha = force_alpha
        self.discretizer = discretizer
        self.column_discretizers = column_discretizers
        self.random_state = random_state
        self.positive = positive
        self.threshold = threshold
        self.class_shares = class_shares
        self.class_weight = class_weight
        self.special = special
        self.bins_file = bins_file
        self.categorical = categorical
        self.numeric = numeric
        self.text = text
        self.ignore = ignore
        self.use = use
        self.weights = weights
        self.missing_values = missing_values
        self.not_missing = not_missing
        self.decimal = decimal
        self.dates = dates
        self.n_jobs = n_jobs


class BernoulliNB(SparseClassifier):
    """`bernoulli`: naive Bayes on whether each word or count is there.

    McCallum and Nigam (1998).

    Parameters
    ----------
    alpha : default=1
        What is added to every count.
    fit_prior : default=True
        The prior is the class frequencies, and not uniform.
    binarize : default=0
        A count above this is there; none for 0 and 1 as they are.
    min_rows : default=5
        A word of a text from fewer training rows is not stored.
    class_prior : default=None
        The classes' prior probabilities, in the order of `classes_`.
    force_alpha : default=True
        Whether an alpha between 0 and 1e-10 stays as it is.
    discretizer : default=None
        How numbers are cut; None is the default, and "none" no bins.
    column_discretizers : default=None
        Other discretizers for single columns.
    random_state : default=1
        The seed of whatever it draws at random.
    positive : default=None
        The class that is the event; by default 1, True or yes, or else the rarer.
    threshold : default=None
        A probability, or an aim: "f1", {"recall": 0.8} or {"fn": 5, "fp": 1}.
    class_shares : default=None
        True shares by label, where y was sampled by class.
    class_weight : default=None
        Factors of the rows' weights by label, or "balanced", as in scikit-learn.
    special : default=None
        Values with bins of their own: {"income": [-999]}, or a list for all numbers.
    bins_file : default=None
        A file of cuts and groups to use, as `save_bins` writes it.
    categorical : default=None
        Columns to read as categories even if they hold numbers.
    numeric : default=None
        Columns to read as numbers even if they look like codes.
    text : default=None
        Columns to read as words; by default those that look like sentences.
    ignore : default=None
        Columns to leave out.
    use : default=None
        Columns to use although they look like IDs or names.
    weights : default="relative"
        What `sample_weight` holds: weights whose scale changes nothing, or "counts".
    missing_values : default=None
        Further cells of X that mean no value, such as -999.
    not_missing : default=None
        Words such as "NA" to read as ordinary values.
    decimal : default=None
        The decimal mark of numbers that are text: "." or ",".
    dates : default=None
        The order in dates that are text, such as 03/04/2026: "dmy", "mdy" or "ymd".
    n_jobs : default=None
        Threads; None is one, and -1 is one for each core.
    """

    _name = "bernoulli"
    _keys: ClassVar = {"alpha": "alpha", "fit_prior": "fit-prior", "binarize": "binarize", "min_rows": "min-rows"}

    def __init__(
        self,
        *,
        alpha: float = 1,
        fit_prior: bool = True,
        binarize: float | None = 0,
        min_rows: float = 5,
        class_prior: Priors = None,
        force_alpha: bool = True,
        discretizer: Discretizer | str | None = None,
        column_discretizers: Mapping[str, Discretizer | str] | None = None,
        random_state: int | None = 1,
        positive: Option = None,
        threshold: Threshold = None,
        class_shares: Mapping[Any, float] | None = None,
        class_weight: ClassWeight = None,
        special: Special = None,
        bins_file: File = None,
        categorical: Names = None,
        numeric: Names = None,
        text: Names = None,
        ignore: Names = None,
        use: Names = None,
        weights: Weights = "relative",
        missing_values: Tokens = None,
        not_missing: Tokens = None,
        decimal: str | None = None,
        dates: str | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.alpha = alpha
        self.fit_prior = fit_prior
        self.binarize = binarize
        self.min_rows = min_rows
        self.class_prior = class_prior
        self.force_alpha = force_alpha
        self.discretizer = discretizer
        self.column_discretizers = column_discretizers
        self.random_state = random_state
        self.positive = positive
        self.threshold = threshold
        self.class_shares = class_shares
        self.class_weight = class_weight
        self.special = special
        self.bins_file = bins_file
        self.categorical = categorical
        self.numeric = numeric
        self.text = text
        self.ignore = ignore
        self.use = use
        self.weights = weights
        self.missing_values = missing_values
        self.not_missing = not_missing
        self.decimal = decimal
        self.dates = dates
        self.n_jobs = n_jobs


class TAN(Classifier):
    """`tan`: each attribute depends on one other, along a tree.

    Friedman, Geiger and Goldszmidt (1997).

    Parameters
    ----------
    root : default=None
        The column without a parent; the first if not given.
    smoothing : default=1
        What is added to every count.
    discretizer : default=None
        How numbers are cut; None is the default, and "none" no bins.
    column_discretizers : default=None
        Other discretizers for single columns.
    random_state : default=1
        The seed of whatever it draws at random.
    positive : default=None
        The class that is the event; by default 1, True or yes, or else the rarer.
    threshold : default=None
        A probability, or an aim: "f1", {"recall": 0.8} or {"fn": 5, "fp": 1}.
    class_shares : default=None
        True shares by label, where y was sampled by class.
    class_weight : default=None
        Factors of the rows' weights by label, or "balanced", as in scikit-learn.
    special : default=None
        Values with bins of their own: {"income": [-999]}, or a list for all numbers.
    bins_file : default=None
        A file of cuts and groups to use, as `save_bins` writes it.
    categorical : default=None
        Columns to read as categories even if they hold numbers.
    numeric : default=None
        Columns to read as numbers even if they look like codes.
    text : default=None
        Columns to read as words; by default those that look like sentences.
    ignore : default=None
        Columns to leave out.
    use : default=None
        Columns to use although they look like IDs or names.
    weights : default="relative"
        What `sample_weight` holds: weights whose scale changes nothing, or "counts".
    missing_values : default=None
        Further cells of X that mean no value, such as -999.
    not_missing : default=None
        Words such as "NA" to read as ordinary values.
    decimal : default=None
        The decimal mark of numbers that are text: "." or ",".
    dates : default=None
        The order in dates that are text, such as 03/04/2026: "dmy", "mdy" or "ymd".
    n_jobs : default=None
        Threads; None is one, and -1 is one for each core.
    """

    _name = "tan"
    _keys: ClassVar = {"root": "root", "smoothing": "smoothing"}

    def __init__(
        self,
        *,
        root: Option = None,
        smoothing: float = 1,
        discretizer: Discretizer | str | None = None,
        column_discretizers: Mapping[str, Discretizer | str] | None = None,
        random_state: int | None = 1,
        positive: Option = None,
        threshold: Threshold = None,
        class_shares: Mapping[Any, float] | None = None,
        class_weight: ClassWeight = None,
        special: Special = None,
        bins_file: File = None,
        categorical: Names = None,
        numeric: Names = None,
        text: Names = None,
        ignore: Names = None,
        use: Names = None,
        weights: Weights = "relative",
        missing_values: Tokens = None,
        not_missing: Tokens = None,
        decimal: str | None = None,
        dates: str | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.root = root
        self.smoothing = smoothing
        self.discretizer = discretizer
        self.column_discretizers = column_discretizers
        self.random_state = random_state
        self.positive = positive
        self.threshold = threshold
        self.class_shares = class_shares
        self.class_weight = class_weight
        self.special = special
        self.bins_file = bins_file
        self.categorical = categorical
        self.numeric = numeric
        self.text = text
        self.ignore = ignore
        self.use = use
        self.weights = weights
        self.missing_values = missing_values
        self.not_missing = not_missing
        self.decimal = decimal
        self.dates = dates
        self.n_jobs = n_jobs


class AODE(Classifier):
    """`aode`: averages over each attribute as the parent of all others.

    Webb, Boughton and Wang (2005).

    Parameters
    ----------
    smoothing : default=1
        What is added to every count.
    discretizer : default=None
        How numbers are cut; None is the default, and "none" no bins.
    column_discretizers : default=None
        Other discretizers for single columns.
    random_state : default=1
        The seed of whatever it draws at random.
    positive : default=None
        The class that is the event; by default 1, True or yes, or else the rarer.
    threshold : default=None
        A probability, or an aim: "f1", {"recall": 0.8} or {"fn": 5, "fp": 1}.
    class_shares : default=None
        True shares by label, where y was sampled by class.
    class_weight : default=None
        Factors of the rows' weights by label, or "balanced", as in scikit-learn.
    special : default=None
        Values with bins of their own: {"income": [-999]}, or a list for all numbers.
    bins_file : default=None
        A file of cuts and groups to use, as `save_bins` writes it.
    categorical : default=None
        Columns to read as categories even if they hold numbers.
    numeric : default=None
        Columns to read as numbers even if they look like codes.
    text : default=None
        Columns to read as words; by default those that look like sentences.
    ignore : default=None
        Columns to leave out.
    use : default=None
        Columns to use although they look like IDs or names.
    weights : default="relative"
        What `sample_weight` holds: weights whose scale changes nothing, or "counts".
    missing_values : default=None
        Further cells of X that mean no value, such as -999.
    not_missing : default=None
        Words such as "NA" to read as ordinary values.
    decimal : default=None
        The decimal mark of numbers that are text: "." or ",".
    dates : default=None
        The order in dates that are text, such as 03/04/2026: "dmy", "mdy" or "ymd".
    n_jobs : default=None
        Threads; None is one, and -1 is one for each core.
    """

    _name = "aode"
    _keys: ClassVar = {"smoothing": "smoothing"}

    def __init__(
        self,
        *,
        smoothing: float = 1,
        discretizer: Discretizer | str | None = None,
        column_discretizers: Mapping[str, Discretizer | str] | None = None,
        random_state: int | None = 1,
        positive: Option = None,
        threshold: Threshold = None,
        class_shares: Mapping[Any, float] | None = None,
        class_weight: ClassWeight = None,
        special: Special = None,
        bins_file: File = None,
        categorical: Names = None,
        numeric: Names = None,
        text: Names = None,
        ignore: Names = None,
        use: Names = None,
        weights: Weights = "relative",
        missing_values: Tokens = None,
        not_missing: Tokens = None,
        decimal: str | None = None,
        dates: str | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.smoothing = smoothing
        self.discretizer = discretizer
        self.column_discretizers = column_discretizers
        self.random_state = random_state
        self.positive = positive
        self.threshold = threshold
        self.class_shares = class_shares
        self.class_weight = class_weight
        self.special = special
        self.bins_file = bins_file
        self.categorical = categorical
        self.numeric = numeric
        self.text = text
        self.ignore = ignore
        self.use = use
        self.weights = weights
        self.missing_values = missing_values
        self.not_missing = not_missing
        self.decimal = decimal
        self.dates = dates
        self.n_jobs = n_jobs


class KDB(Classifier):
    """`kdb`: each attribute depends on up to k more informative ones.

    Sahami (1996).

    Parameters
    ----------
    k : default=2
        The most parents.
    smoothing : default=1
        What is added to every count.
    discretizer : default=None
        How numbers are cut; None is the default, and "none" no bins.
    column_discretizers : default=None
        Other discretizers for single columns.
    random_state : default=1
        The seed of whatever it draws at random.
    positive : default=None
        The class that is the event; by default 1, True or yes, or else the rarer.
    threshold : default=None
        A probability, or an aim: "f1", {"recall": 0.8} or {"fn": 5, "fp": 1}.
    class_shares : default=None
        True shares by label, where y was sampled by class.
    class_weight : default=None
        Factors of the rows' weights by label, or "balanced", as in scikit-learn.
    special : default=None
        Values with bins of their own: {"income": [-999]}, or a list for all numbers.
    bins_file : default=None
        A file of cuts and groups to use, as `save_bins` writes it.
    categorical : default=None
        Columns to read as categories even if they hold numbers.
    numeric : default=None
        Columns to read as numbers even if they look like codes.
    text : default=None
        Columns to read as words; by default those that look like sentences.
    ignore : default=None
        Columns to leave out.
    use : default=None
        Columns to use although they look like IDs or names.
    weights : default="relative"
        What `sample_weight` holds: weights whose scale changes nothing, or "counts".
    missing_values : default=None
        Further cells of X that mean no value, such as -999.
    not_missing : default=None
        Words such as "NA" to read as ordinary values.
    decimal : default=None
        The decimal mark of numbers that are text: "." or ",".
    dates : default=None
        The order in dates that are text, such as 03/04/2026: "dmy", "mdy" or "ymd".
    n_jobs : default=None
        Threads; None is one, and -1 is one for each core.
    """

    _name = "kdb"
    _keys: ClassVar = {"k": "k", "smoothing": "smoothing"}

    def __init__(
        self,
        *,
        k: float = 2,
        smoothing: float = 1,
        discretizer: Discretizer | str | None = None,
        column_discretizers: Mapping[str, Discretizer | str] | None = None,
        random_state: int | None = 1,
        positive: Option = None,
        threshold: Threshold = None,
        class_shares: Mapping[Any, float] | None = None,
        class_weight: ClassWeight = None,
        special: Special = None,
        bins_file: File = None,
        categorical: Names = None,
        numeric: Names = None,
        text: Names = None,
        ignore: Names = None,
        use: Names = None,
        weights: Weights = "relative",
        missing_values: Tokens = None,
        not_missing: Tokens = None,
        decimal: str | None = None,
        dates: str | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.k = k
        self.smoothing = smoothing
        self.discretizer = discretizer
        self.column_discretizers = column_discretizers
        self.random_state = random_state
        self.positive = positive
        self.threshold = threshold
        self.class_shares = class_shares
        self.class_weight = class_weight
        self.special = special
        self.bins_file = bins_file
        self.categorical = categorical
        self.numeric = numeric
        self.text = text
        self.ignore = ignore
        self.use = use
        self.weights = weights
        self.missing_values = missing_values
        self.not_missing = not_missing
        self.decimal = decimal
        self.dates = dates
        self.n_jobs = n_jobs


class KDBEnsemble(Classifier):
    """`kdb-ensemble`: many randomised kdb models with fitted exponents.

    After Zhang, Petitjean and Buntine (2020).

    Parameters
    ----------
    members : default=None
        How many models are combined; by default 20 to 60, more on small tables.
    k : default=5
        The most parents.
    backoff : default=3
        How many rows the estimate with one parent fewer is worth.
    store : default="tables"
        The model holds pruned tables of counts, or the binned training rows.
    discretizer : default=None
        How numbers are cut; None is the default, and "none" no bins.
    column_discretizers : default=None
        Other discretizers for single columns.
    random_state : default=1
        The seed of whatever it draws at random.
    positive : default=None
        The class that is the event; by default 1, True or yes, or else the rarer.
    threshold : default=None
        A probability, or an aim: "f1", {"recall": 0.8} or {"fn": 5, "fp": 1}.
    class_shares : default=None
        True shares by label, where y was sampled by class.
    class_weight : default=None
        Factors of the rows' weights by label, or "balanced", as in scikit-learn.
    special : default=None
        Values with bins of their own: {"income": [-999]}, or a list for all numbers.
    bins_file : default=None
        A file of cuts and groups to use, as `save_bins` writes it.
    categorical : default=None
        Columns to read as categories even if they hold numbers.
    numeric : default=None
        Columns to read as numbers even if they look like codes.
    text : default=None
        Columns to read as words; by default those that look like sentences.
    ignore : default=None
        Columns to leave out.
    use : default=None
        Columns to use although they look like IDs or names.
    weights : default="relative"
        What `sample_weight` holds: weights whose scale changes nothing, or "counts".
    missing_values : default=None
        Further cells of X that mean no value, such as -999.
    not_missing : default=None
        Words such as "NA" to read as ordinary values.
    decimal : default=None
        The decimal mark of numbers that are text: "." or ",".
    dates : default=None
        The order in dates that are text, such as 03/04/2026: "dmy", "mdy" or "ymd".
    n_jobs : default=None
        Threads; None is one, and -1 is one for each core.
    """

    _name = "kdb-ensemble"
    _keys: ClassVar = {"members": "members", "k": "k", "backoff": "backoff", "store": "store"}

    def __init__(
        self,
        *,
        members: Option = None,
        k: float = 5,
        backoff: float = 3,
        store: Literal["tables", "rows"] = "tables",
        discretizer: Discretizer | str | None = None,
        column_discretizers: Mapping[str, Discretizer | str] | None = None,
        random_state: int | None = 1,
        positive: Option = None,
        threshold: Threshold = None,
        class_shares: Mapping[Any, float] | None = None,
        class_weight: ClassWeight = None,
        special: Special = None,
        bins_file: File = None,
        categorical: Names = None,
        numeric: Names = None,
        text: Names = None,
        ignore: Names = None,
        use: Names = None,
        weights: Weights = "relative",
        missing_values: Tokens = None,
        not_missing: Tokens = None,
        decimal: str | None = None,
        dates: str | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.members = members
        self.k = k
        self.backoff = backoff
        self.store = store
        self.discretizer = discretizer
        self.column_discretizers = column_discretizers
        self.random_state = random_state
        self.positive = positive
        self.threshold = threshold
        self.class_shares = class_shares
        self.class_weight = class_weight
        self.special = special
        self.bins_file = bins_file
        self.categorical = categorical
        self.numeric = numeric
        self.text = text
        self.ignore = ignore
        self.use = use
        self.weights = weights
        self.missing_values = missing_values
        self.not_missing = not_missing
        self.decimal = decimal
        self.dates = dates
        self.n_jobs = n_jobs


class Additive(BoostedClassifier):
    """`additive`: a table of factors for each column, fitted together by boosting.

    After Lou, Caruana and Gehrke (2012).

    Parameters
    ----------
    pairs : default=0
        How many tables of two columns to add; or auto, which also tries formulas of two.
    rising : default=None
        Ordered columns, as A/B, along which the positive class never gets less likely.
    falling : default=None
        Ordered columns along which it never gets likelier.
    positive : default=None
        The class that rising and falling speak of; by default 1, true or yes, or else the rarer.
    discretizer : default=None
        How numbers are cut; None is the default, and "none" no bins.
    column_discretizers : default=None
        Other discretizers for single columns.
    random_state : default=1
        The seed of whatever it draws at random.
    threshold : default=None
        A probability, or an aim: "f1", {"recall": 0.8} or {"fn": 5, "fp": 1}.
    class_shares : default=None
        True shares by label, where y was sampled by class.
    class_weight : default=None
        Factors of the rows' weights by label, or "balanced", as in scikit-learn.
    special : default=None
        Values with bins of their own: {"income": [-999]}, or a list for all numbers.
    bins_file : default=None
        A file of cuts and groups to use, as `save_bins` writes it.
    categorical : default=None
        Columns to read as categories even if they hold numbers.
    numeric : default=None
        Columns to read as numbers even if they look like codes.
    text : default=None
        Columns to read as words; by default those that look like sentences.
    ignore : default=None
        Columns to leave out.
    use : default=None
        Columns to use although they look like IDs or names.
    weights : default="relative"
        What `sample_weight` holds: weights whose scale changes nothing, or "counts".
    missing_values : default=None
        Further cells of X that mean no value, such as -999.
    not_missing : default=None
        Words such as "NA" to read as ordinary values.
    decimal : default=None
        The decimal mark of numbers that are text: "." or ",".
    dates : default=None
        The order in dates that are text, such as 03/04/2026: "dmy", "mdy" or "ymd".
    n_jobs : default=None
        Threads; None is one, and -1 is one for each core.
    """

    _name = "additive"
    _keys: ClassVar = {"pairs": "pairs", "rising": "rising", "falling": "falling", "positive": "positive"}

    def __init__(
        self,
        *,
        pairs: int | Literal["auto"] = 0,
        rising: Option = None,
        falling: Option = None,
        positive: Option = None,
        discretizer: Discretizer | str | None = None,
        column_discretizers: Mapping[str, Discretizer | str] | None = None,
        random_state: int | None = 1,
        threshold: Threshold = None,
        class_shares: Mapping[Any, float] | None = None,
        class_weight: ClassWeight = None,
        special: Special = None,
        bins_file: File = None,
        categorical: Names = None,
        numeric: Names = None,
        text: Names = None,
        ignore: Names = None,
        use: Names = None,
        weights: Weights = "relative",
        missing_values: Tokens = None,
        not_missing: Tokens = None,
        decimal: str | None = None,
        dates: str | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.pairs = pairs
        self.rising = rising
        self.falling = falling
        self.positive = positive
        self.discretizer = discretizer
        self.column_discretizers = column_discretizers
        self.random_state = random_state
        self.threshold = threshold
        self.class_shares = class_shares
        self.class_weight = class_weight
        self.special = special
        self.bins_file = bins_file
        self.categorical = categorical
        self.numeric = numeric
        self.text = text
        self.ignore = ignore
        self.use = use
        self.weights = weights
        self.missing_values = missing_values
        self.not_missing = not_missing
        self.decimal = decimal
        self.dates = dates
        self.n_jobs = n_jobs


class Auto(BoostedClassifier):
    """`auto`: stacks the additive model, boosted and random trees and a linear discriminant; the most accurate.

    Parameters
    ----------
    rising : default=None
        Ordered columns, as A/B, along which the positive class never gets less likely.
    falling : default=None
        Ordered columns along which it never gets likelier.
    positive : default=None
        The class that rising and falling speak of; by default 1, true or yes, or else the rarer.
    compact : default=False
        Fit a smaller model, which can be written as SQL.
    discretizer : default=None
        How numbers are cut; None is the default, and "none" no bins.
    column_discretizers : default=None
        Other discretizers for single columns.
    random_state : default=1
        The seed of whatever it draws at random.
    threshold : default=None
        A probability, or an aim: "f1", {"recall": 0.8} or {"fn": 5, "fp": 1}.
    class_shares : default=None
        True shares by label, where y was sampled by class.
    class_weight : default=None
        Factors of the rows' weights by label, or "balanced", as in scikit-learn.
    special : default=None
        Values with bins of their own: {"income": [-999]}, or a list for all numbers.
    bins_file : default=None
        A file of cuts and groups to use, as `save_bins` writes it.
    categorical : default=None
        Columns to read as categories even if they hold numbers.
    numeric : default=None
        Columns to read as numbers even if they look like codes.
    text : default=None
        Columns to read as words; by default those that look like sentences.
    ignore : default=None
        Columns to leave out.
    use : default=None
        Columns to use although they look like IDs or names.
    weights : default="relative"
        What `sample_weight` holds: weights whose scale changes nothing, or "counts".
    missing_values : default=None
        Further cells of X that mean no value, such as -999.
    not_missing : default=None
        Words such as "NA" to read as ordinary values.
    decimal : default=None
        The decimal mark of numbers that are text: "." or ",".
    dates : default=None
        The order in dates that are text, such as 03/04/2026: "dmy", "mdy" or "ymd".
    n_jobs : default=None
        Threads; None is one, and -1 is one for each core.
    """

    _name = "auto"
    _keys: ClassVar = {"rising": "rising", "falling": "falling", "positive": "positive", "compact": "compact"}

    def __init__(
        self,
        *,
        rising: Option = None,
        falling: Option = None,
        positive: Option = None,
        compact: bool = False,
        discretizer: Discretizer | str | None = None,
        column_discretizers: Mapping[str, Discretizer | str] | None = None,
        random_state: int | None = 1,
        threshold: Threshold = None,
        class_shares: Mapping[Any, float] | None = None,
        class_weight: ClassWeight = None,
        special: Special = None,
        bins_file: File = None,
        categorical: Names = None,
        numeric: Names = None,
        text: Names = None,
        ignore: Names = None,
        use: Names = None,
        weights: Weights = "relative",
        missing_values: Tokens = None,
        not_missing: Tokens = None,
        decimal: str | None = None,
        dates: str | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.rising = rising
        self.falling = falling
        self.positive = positive
        self.compact = compact
        self.discretizer = discretizer
        self.column_discretizers = column_discretizers
        self.random_state = random_state
        self.threshold = threshold
        self.class_shares = class_shares
        self.class_weight = class_weight
        self.special = special
        self.bins_file = bins_file
        self.categorical = categorical
        self.numeric = numeric
        self.text = text
        self.ignore = ignore
        self.use = use
        self.weights = weights
        self.missing_values = missing_values
        self.not_missing = not_missing
        self.decimal = decimal
        self.dates = dates
        self.n_jobs = n_jobs


class Scorecard(RegressionClassifier):
    """`scorecard`: logistic regression on weights of evidence, for two classes.

    Siddiqi (2006).

    Parameters
    ----------
    min_iv : default=0.02
        The least information value of a column; 0 also skips the test against noise.
    max_correlation : default=0.9
        How closely a column may follow a stronger one.
    positive : default=None
        The class whose log odds are fitted; by default 1, true or yes, or else the rarer.
    fdr : default=0.05
        The false discovery rate of the test against noise; 1 skips the test.
    keep : default=None
        Columns, as A/B, that enter whatever the tests say.
    max_columns : default=None
        The most columns; the least significant go.
    wrong_sign : default="drop"
        Whether a column may have the wrong sign where the model needs it.
    discretizer : default=None
        How numbers are cut; None is the default, and "none" no bins.
    column_discretizers : default=None
        Other discretizers for single columns.
    random_state : default=1
        The seed of whatever it draws at random.
    threshold : default=None
        A probability, or an aim: "f1", {"recall": 0.8} or {"fn": 5, "fp": 1}.
    class_shares : default=None
        True shares by label, where y was sampled by class.
    class_weight : default=None
        Factors of the rows' weights by label, or "balanced", as in scikit-learn.
    special : default=None
        Values with bins of their own: {"income": [-999]}, or a list for all numbers.
    bins_file : default=None
        A file of cuts and groups to use, as `save_bins` writes it.
    categorical : default=None
        Columns to read as categories even if they hold numbers.
    numeric : default=None
        Columns to read as numbers even if they look like codes.
    text : default=None
        Columns to read as words; by default those that look like sentences.
    ignore : default=None
        Columns to leave out.
    use : default=None
        Columns to use although they look like IDs or names.
    weights : default="relative"
        What `sample_weight` holds: weights whose scale changes nothing, or "counts".
    missing_values : default=None
        Further cells of X that mean no value, such as -999.
    not_missing : default=None
        Words such as "NA" to read as ordinary values.
    decimal : default=None
        The decimal mark of numbers that are text: "." or ",".
    dates : default=None
        The order in dates that are text, such as 03/04/2026: "dmy", "mdy" or "ymd".
    n_jobs : default=None
        Threads; None is one, and -1 is one for each core.
    """

    _name = "scorecard"
    _keys: ClassVar = {
        "min_iv": "min-iv",
        "max_correlation": "max-correlation",
        "positive": "positive",
        "fdr": "fdr",
        "keep": "keep",
        "max_columns": "max-columns",
        "wrong_sign": "wrong-sign",
    }

    def __init__(
        self,
        *,
        min_iv: float = 0.02,
        max_correlation: float = 0.9,
        positive: Option = None,
        fdr: float = 0.05,
        keep: Option = None,
        max_columns: Option = None,
        wrong_sign: Literal["drop", "allow"] = "drop",
        discretizer: Discretizer | str | None = None,
        column_discretizers: Mapping[str, Discretizer | str] | None = None,
        random_state: int | None = 1,
        threshold: Threshold = None,
        class_shares: Mapping[Any, float] | None = None,
        class_weight: ClassWeight = None,
        special: Special = None,
        bins_file: File = None,
        categorical: Names = None,
        numeric: Names = None,
        text: Names = None,
        ignore: Names = None,
        use: Names = None,
        weights: Weights = "relative",
        missing_values: Tokens = None,
        not_missing: Tokens = None,
        decimal: str | None = None,
        dates: str | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.min_iv = min_iv
        self.max_correlation = max_correlation
        self.positive = positive
        self.fdr = fdr
        self.keep = keep
        self.max_columns = max_columns
        self.wrong_sign = wrong_sign
        self.discretizer = discretizer
        self.column_discretizers = column_discretizers
        self.random_state = random_state
        self.threshold = threshold
        self.class_shares = class_shares
        self.class_weight = class_weight
        self.special = special
        self.bins_file = bins_file
        self.categorical = categorical
        self.numeric = numeric
        self.text = text
        self.ignore = ignore
        self.use = use
        self.weights = weights
        self.missing_values = missing_values
        self.not_missing = not_missing
        self.decimal = decimal
        self.dates = dates
        self.n_jobs = n_jobs


class Majority(Classifier):
    """`majority`: always the commonest class, as a baseline.

    Parameters
    ----------
    discretizer : default=None
        How numbers are cut; None is the default, and "none" no bins.
    column_discretizers : default=None
        Other discretizers for single columns.
    random_state : default=1
        The seed of whatever it draws at random.
    positive : default=None
        The class that is the event; by default 1, True or yes, or else the rarer.
    threshold : default=None
        A probability, or an aim: "f1", {"recall": 0.8} or {"fn": 5, "fp": 1}.
    class_shares : default=None
        True shares by label, where y was sampled by class.
    class_weight : default=None
        Factors of the rows' weights by label, or "balanced", as in scikit-learn.
    special : default=None
        Values with bins of their own: {"income": [-999]}, or a list for all numbers.
    bins_file : default=None
        A file of cuts and groups to use, as `save_bins` writes it.
    categorical : default=None
        Columns to read as categories even if they hold numbers.
    numeric : default=None
        Columns to read as numbers even if they look like codes.
    text : default=None
        Columns to read as words; by default those that look like sentences.
    ignore : default=None
        Columns to leave out.
    use : default=None
        Columns to use although they look like IDs or names.
    weights : default="relative"
        What `sample_weight` holds: weights whose scale changes nothing, or "counts".
    missing_values : default=None
        Further cells of X that mean no value, such as -999.
    not_missing : default=None
        Words such as "NA" to read as ordinary values.
    decimal : default=None
        The decimal mark of numbers that are text: "." or ",".
    dates : default=None
        The order in dates that are text, such as 03/04/2026: "dmy", "mdy" or "ymd".
    n_jobs : default=None
        Threads; None is one, and -1 is one for each core.
    """

    _name = "majority"
    _keys: ClassVar = {}

    def __init__(
        self,
        *,
        discretizer: Discretizer | str | None = None,
        column_discretizers: Mapping[str, Discretizer | str] | None = None,
        random_state: int | None = 1,
        positive: Option = None,
        threshold: Threshold = None,
        class_shares: Mapping[Any, float] | None = None,
        class_weight: ClassWeight = None,
        special: Special = None,
        bins_file: File = None,
        categorical: Names = None,
        numeric: Names = None,
        text: Names = None,
        ignore: Names = None,
        use: Names = None,
        weights: Weights = "relative",
        missing_values: Tokens = None,
        not_missing: Tokens = None,
        decimal: str | None = None,
        dates: str | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.discretizer = discretizer
        self.column_discretizers = column_discretizers
        self.random_state = random_state
        self.positive = positive
        self.threshold = threshold
        self.class_shares = class_shares
        self.class_weight = class_weight
        self.special = special
        self.bins_file = bins_file
        self.categorical = categorical
        self.numeric = numeric
        self.text = text
        self.ignore = ignore
        self.use = use
        self.weights = weights
        self.missing_values = missing_values
        self.not_missing = not_missing
        self.decimal = decimal
        self.dates = dates
        self.n_jobs = n_jobs
