use discretize::{Chi2, ChiMerge, Cuts, EqualFrequency, EqualWidth, Mdlp, Modl, OneR, Optimal, Pkid, TopDown, Trend};
use nb_core::Binning;
use table_io::words::quoted;
use table_io::{Error, Result, iso_moment};

use crate::pipeline::spec::{Method, Setting, Settings};

const MAX_BINS: Setting = Setting::value("max-bins", "1000", "stop at this many bins");
const SKLEARN: Setting = Setting::choice("variant", &["paper", "sklearn"], "sklearn follows KBinsDiscretizer");
const UNSUPERVISED_PAPER: &str = "Dougherty, Kohavi and Sahami (1995)";

pub const DISCRETIZERS: &[Method<Binning>] = &[
    Method {
        name: "chimerge",
        supervised: true,
        about: "merges the neighbours with the lowest chi-square",
        paper: "Kerber (1992)",
        options: &[
            Setting::value("alpha", "0.05", "the significance level that sets the threshold"),
            Setting::value("threshold", "", "the threshold itself, in place of alpha"),
            Setting::value("max-bins", "", "merge on until at most this many bins are left"),
            Setting::choice("variant", &["r", "kerber"], "r pads the cells as chiM does; kerber follows the paper"),
        ],
        build: chimerge,
    },
    Method {
        name: "mdlp",
        supervised: true,
        about: "splits by entropy while a cut pays for its description",
        paper: "Fayyad and Irani (1993)",
        options: &[Setting::choice("variant", &["paper", "r", "weka"], "all three give the same cuts")],
        build: |_| Ok(Binning::new(Mdlp::new())),
    },
    Method {
        name: "caim",
        supervised: true,
        about: "splits while the class-attribute interdependence rises",
        paper: "Kurgan and Cios (2004)",
        options: &[MAX_BINS, Setting::choice("variant", &["paper", "r"], "both give the same cuts")],
        build: |settings| top_down(TopDown::caim(), settings),
    },
    Method {
        name: "cacc",
        supervised: true,
        about: "splits while the contingency coefficient rises",
        paper: "Tsai, Lee and Yang (2008)",
        options: &[MAX_BINS, Setting::choice("variant", &["paper", "r"], "r has log(bins + 1) for log(bins)")],
        build: |settings| {
            top_down(if settings.text("variant") == "r" { TopDown::cacc_as_in_r() } else { TopDown::cacc() }, settings)
        },
    },
    Method {
        name: "ameva",
        supervised: true,
        about: "splits while chi-square per bin rises",
        paper: "González-Abril et al. (2009)",
        options: &[MAX_BINS, Setting::choice("variant", &["paper", "r"], "both give the same cuts")],
        build: |settings| top_down(TopDown::ameva(), settings),
    },
    Method {
        name: "chi2",
        supervised: true,
        about: "ChiMerge on all columns at falling levels, while the table stays consistent",
        paper: "Liu and Setiono (1995)",
        options: &[
            Setting::value("delta", "0.05", "the inconsistency rate allowed"),
            Setting::choice("variant", &["paper", "r"], "r keeps the step that goes too far"),
        ],
        build: |settings| {
            Ok(Binning::new(
                if settings.text("variant") == "r" { Chi2::as_in_r() } else { Chi2::new() }
                    .delta(settings.number("delta")?)?,
            ))
        },
    },
    Method {
        name: "modified-chi2",
        supervised: true,
        about: "Chi2 that keeps the level of consistency, with degrees of freedom by pair",
        paper: "Tay and Shen (2002)",
        options: &[],
        build: |_| Ok(Binning::new(Chi2::modified())),
    },
    Method {
        name: "extended-chi2",
        supervised: true,
        about: "Chi2 that keeps the misclassification bound, with a normalised merge order",
        paper: "Su and Hsu (2005)",
        options: &[],
        build: |_| Ok(Binning::new(Chi2::extended())),
    },
    Method {
        name: "optimal",
        supervised: true,
        about: "the bins and groups of categories with the greatest information value, under constraints",
        paper: "Navas-Palencia (2020)",
        options: &[
            Setting::choice(
                "trend",
                &["auto", "none", "ascending", "descending", "peak", "valley"],
                "how the event rate may move from bin to bin",
            ),
            Setting::value("min-share", "0.05", "the least share of all rows in a bin"),
            Setting::value("max-bins", "", "the most bins, besides those of missing and special values"),
            Setting::value("min-events", "1", "the fewest events in a bin"),
            Setting::value("min-non-events", "1", "the fewest non-events in a bin"),
            Setting::value("min-difference", "0", "the least difference in event rate between neighbours"),
            Setting::value("max-p", "", "the greatest p-value between neighbours"),
            Setting::name("positive", "the class that is the event; by default 1, true or yes, or else the rarer"),
            Setting::value(
                "rare",
                "",
                "pool the categories below this share; by default 0.01, or less in a long table",
            ),
        ],
        build: optimal,
    },
    Method {
        name: "modl",
        supervised: true,
        about: "the most probable bins and groups of categories, with no parameter",
        paper: "Boullé (2005, 2006)",
        options: &[],
        build: |_| Ok(Binning::new(Modl::new())),
    },
    Method {
        name: "one-r",
        supervised: true,
        about: "cuts where the largest class changes, once a bin has enough of it",
        paper: "Holte (1993)",
        options: &[Setting::value("min-bucket", "6", "the fewest rows of a bin's largest class")],
        build: |settings| Ok(Binning::new(OneR::new(settings.count("min-bucket")?)?)),
    },
    Method {
        name: "equal-width",
        supervised: false,
        about: "equal steps from the smallest value to the largest",
        paper: UNSUPERVISED_PAPER,
        options: &[Setting::value("bins", "10", "the number of bins"), SKLEARN],
        build: |settings| {
            let method = EqualWidth::new(settings.count("bins")?)?;
            Ok(Binning::new(if settings.text("variant") == "sklearn" { method.as_in_sklearn() } else { method }))
        },
    },
    Method {
        name: "equal-frequency",
        supervised: false,
        about: "equally many rows in each bin",
        paper: UNSUPERVISED_PAPER,
        options: &[Setting::value("bins", "5", "the most bins"), SKLEARN],
        build: |settings| {
            let method = EqualFrequency::new(settings.count("bins")?)?;
            Ok(Binning::new(if settings.text("variant") == "sklearn" { method.as_in_sklearn() } else { method }))
        },
    },
    Method {
        name: "pkid",
        supervised: false,
        about: "as many bins as rows in each",
        paper: "Yang and Webb (2001)",
        options: &[Setting::choice("variant", &["paper", "weka"], "both give the same cuts")],
        build: |_| Ok(Binning::new(Pkid::new())),
    },
    Method {
        name: "manual",
        supervised: false,
        about: "the cuts that you give",
        paper: "",
        options: &[Setting::value("cuts", "", "increasing numbers or ISO dates, as in 1.5/2.5")],
        build: manual,
    },
    Method {
        name: "none",
        supervised: false,
        about: "keeps the numbers, for densities or for a classifier that draws its own cuts",
        paper: "",
        options: &[],
        build: |_| Ok(Binning::none()),
    },
];

fn chimerge(settings: &Settings<'_>) -> Result<Binning> {
    let mut method = match (settings.is_given("alpha"), settings.is_given("threshold")) {
        (true, true) => return Err(Error::invalid("give alpha or threshold, not both")),
        (_, true) => ChiMerge::new().threshold(settings.number("threshold")?)?,
        (_, false) => ChiMerge::new().alpha(settings.number("alpha")?.try_into()?),
    };
    if settings.is_given("max-bins") {
        method = method.max_bins(settings.count("max-bins")?)?;
    }
    Ok(Binning::new(if settings.text("variant") == "kerber" { method.kerber() } else { method }))
}

fn optimal(settings: &Settings<'_>) -> Result<Binning> {
    let trend = match settings.text("trend") {
        "none" => Trend::None,
        "ascending" => Trend::Ascending,
        "descending" => Trend::Descending,
        "peak" => Trend::Peak,
        "valley" => Trend::Valley,
        _ => Trend::Auto,
    };
    let mut method = Optimal::new()
        .trend(trend)
        .min_events(settings.number("min-events")?)?
        .min_non_events(settings.number("min-non-events")?)?
        .min_difference(settings.number("min-difference")?)?;
    if settings.is_given("min-share") {
        method = method.min_share(settings.number("min-share")?)?;
    }
    if settings.is_given("max-bins") {
        method = method.max_bins(settings.count("max-bins")?)?;
    }
    if settings.is_given("max-p") {
        method = method.max_p(settings.number("max-p")?)?;
    }
    if settings.is_given("rare") {
        method = method.rare(settings.number("rare")?)?;
    }
    let binning = Binning::new(method);
    Ok(if settings.is_given("positive") { binning.positive(settings.text("positive")) } else { binning })
}

fn top_down(method: TopDown, settings: &Settings<'_>) -> Result<Binning> {
    Ok(Binning::new(method.max_bins(settings.count("max-bins")?)?))
}

fn manual(settings: &Settings<'_>) -> Result<Binning> {
    let text = settings.text("cuts");
    let points = text.split('/').map(str::trim).map(|point| point.parse().ok().or_else(|| iso_moment(point)));
    let unreadable = || {
        Error::invalid(format_args!(
            "cuts must be numbers or ISO dates, as in manual:cuts=1.5/2.5, not {}",
            quoted(text)
        ))
    };
    Ok(Binning::new(Cuts::new(points.collect::<Option<_>>().ok_or_else(unreadable)?)?))
}
