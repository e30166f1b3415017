use nb_core::{
    Additive, Aode, Auto, Classifier, Convention, CountBayes, Density, Estimator, EventModel, Kdb, KdbEnsemble,
    NaiveBayes, Prior, Scorecard, Tan,
};
use table_io::{Error, Result, name_as_read};

use crate::pipeline::spec::{Method, Setting, Settings};

const SMOOTHING: Setting = Setting::value("smoothing", "1", "what is added to every count");

const NAIVE_BAYES: &[Setting] = &[
    Setting::choice(
        "estimator",
        &["laplace", "m-estimate", "ml", "add-one-over-m", "zero-as-one"],
        "how counts become probabilities",
    ),
    Setting::value("alpha", "1", "what laplace adds to every count"),
    Setting::value("m", "1", "the m of m-estimate and add-one-over-m"),
    Setting::choice("prior", &["frequency", "laplace", "uniform"], "how class counts become the prior"),
    Setting::choice("density", &["gaussian", "kernel"], "for numeric columns without bins"),
    Setting::choice("store", &["grid", "rows"], "a kernel density is held on a grid, or as the training values"),
    Setting::choice("missing", &["skip", "value"], "a missing cell adds no factor, or is a value of its own"),
    Setting::value("variance-floor", "1e-9", "the least variance of a class, as a share of its column's"),
    Setting::choice(
        "variant",
        &["textbook", "makarevich", "e1071", "weka", "sklearn"],
        "whose details to follow; presets set it",
    ),
];

const RISING: Setting =
    Setting::names("rising", "ordered columns, as A/B, along which the positive class never gets less likely");
const FALLING: Setting = Setting::names("falling", "ordered columns along which it never gets likelier");
const POSITIVE: Setting = Setting::name(
    "positive",
    "the class that rising and falling speak of; by default 1, true or yes, or else the rarer",
);

const ALPHA: Setting = Setting::value("alpha", "1", "what is added to every count");
const FIT_PRIOR: Setting =
    Setting::choice("fit-prior", &["true", "false"], "the prior is the class frequencies, and not uniform");
const MIN_ROWS: Setting = Setting::value("min-rows", "5", "a word of a text from fewer training rows is not stored");

fn counting(events: EventModel, settings: &Settings<'_>) -> Result<Classifier> {
    let mut counts = CountBayes::new(events);
    (counts.alpha, counts.min_rows) = (settings.number("alpha")?, settings.number("min-rows")?);
    counts.fit_prior = settings.text("fit-prior") == "true";
    Ok(Classifier::Counts(counts))
}

/// The values of rising, falling and positive.
fn directions(settings: &Settings<'_>) -> (Vec<String>, Vec<String>, Option<String>) {
    let columns = |key| settings.names(key).iter().map(|name| name_as_read(name)).collect();
    (columns("rising"), columns("falling"), settings.is_given("positive").then(|| settings.text("positive").to_owned()))
}

pub const CLASSIFIERS: &[Method<Classifier>] = &[
    Method {
        name: "naive-bayes",
        supervised: true,
        about: "attributes are independent given the class",
        paper: "Mitchell (1997); John and Langley (1995) for kernels",
        options: NAIVE_BAYES,
        build: |settings| naive_bayes(settings).map(Classifier::NaiveBayes),
    },
    Method {
        name: "weighted-naive-bayes",
        supervised: true,
        about: "naive Bayes with a fitted exponent on each attribute",
        paper: "Zaidi et al. (2013)",
        options: NAIVE_BAYES,
        build: |settings| naive_bayes(settings).map(Classifier::WeightedNaiveBayes),
    },
    Method {
        name: "multinomial",
        supervised: true,
        about: "naive Bayes on counts, as of words",
        paper: "McCallum and Nigam (1998)",
        options: &[ALPHA, FIT_PRIOR, MIN_ROWS],
        build: |settings| counting(EventModel::Multinomial, settings),
    },
    Method {
        name: "complement",
        supervised: true,
        about: "the same from the counts outside each class, for classes of unequal size",
        paper: "Rennie et al. (2003)",
        options: &[
            ALPHA,
            FIT_PRIOR,
            Setting::choice("norm", &["false", "true"], "divide each class's weights by their sum"),
            MIN_ROWS,
        ],
        build: |settings| counting(EventModel::Complement { norm: settings.text("norm") == "true" }, settings),
    },
    Method {
        name: "bernoulli",
        supervised: true,
        about: "naive Bayes on whether each word or count is there",
        paper: "McCallum and Nigam (1998)",
        options: &[
            ALPHA,
            FIT_PRIOR,
            Setting::value("binarize", "0", "a count above this is there; none for 0 and 1 as they are"),
            MIN_ROWS,
        ],
        build: |settings| {
            let binarize = (settings.text("binarize") != "none").then(|| settings.number("binarize")).transpose()?;
            counting(EventModel::Bernoulli { binarize }, settings)
        },
    },
    Method {
        name: "tan",
        supervised: true,
        about: "each attribute depends on one other, along a tree",
        paper: "Friedman, Geiger and Goldszmidt (1997)",
        options: &[Setting::name("root", "the column without a parent; the first if not given"), SMOOTHING],
        build: |settings| {
            let mut tan = Tan::default();
            tan.root = settings.is_given("root").then(|| settings.text("root").to_owned());
            tan.smoothing = settings.number("smoothing")?;
            Ok(Classifier::Tan(tan))
        },
    },
    Method {
        name: "aode",
        supervised: true,
        about: "averages over each attribute as the parent of all others",
        paper: "Webb, Boughton and Wang (2005)",
        options: &[SMOOTHING],
        build: |settings| {
            let mut aode = Aode::default();
            aode.smoothing = settings.number("smoothing")?;
            Ok(Classifier::Aode(aode))
        },
    },
    Method {
        name: "kdb",
        supervised: true,
        about: "each attribute depends on up to k more informative ones",
        paper: "Sahami (1996)",
        options: &[Setting::value("k", "2", "the most parents"), SMOOTHING],
        build: |settings| {
            let mut kdb = Kdb::default();
            (kdb.k, kdb.smoothing) = (settings.count("k")?, settings.number("smoothing")?);
            Ok(Classifier::Kdb(kdb))
        },
    },
    Method {
        name: "kdb-ensemble",
        supervised: true,
        about: "many randomised kdb models with fitted exponents",
        paper: "After Zhang, Petitjean and Buntine (2020)",
        options: &[
            Setting::value("members", "", "how many models are combined; by default 20 to 60, more on small tables"),
            Setting::value("k", "5", "the most parents"),
            Setting::value("backoff", "3", "how many rows the estimate with one parent fewer is worth"),
            Setting::choice(
                "store",
                &["tables", "rows"],
                "the model holds pruned tables of counts, or the binned training rows",
            ),
        ],
        build: |settings| {
            let mut ensemble = KdbEnsemble::default();
            ensemble.members = settings.is_given("members").then(|| settings.count("members")).transpose()?;
            ensemble.k = settings.count("k")?;
            ensemble.backoff = settings.number("backoff")?;
            ensemble.pruned = settings.text("store") == "tables";
            Ok(Classifier::KdbEnsemble(ensemble))
        },
    },
    Method {
        name: "additive",
        supervised: true,
        about: "a table of factors for each column, fitted together by boosting",
        paper: "After Lou, Caruana and Gehrke (2012)",
        options: &[
            Setting::value(
                "pairs",
                "0",
                "how many tables of two columns to add; or auto, which also tries formulas of two",
            ),
            RISING,
            FALLING,
            POSITIVE,
        ],
        build: |settings| {
            let mut additive = Additive::default();
            additive.chooses_pairs = settings.text("pairs") == "auto";
            additive.pairs = if additive.chooses_pairs { 0 } else { settings.count("pairs")? };
            (additive.rising, additive.falling, additive.positive) = directions(settings);
            Ok(Classifier::Additive(additive))
        },
    },
    Method {
        name: "auto",
        supervised: true,
        about: "stacks the additive model, boosted and random trees and a linear discriminant; the most accurate",
        paper: "",
        options: &[
            RISING,
            FALLING,
            POSITIVE,
            Setting::choice("compact", &["false", "true"], "fit a smaller model, which can be written as SQL"),
        ],
        build: |settings| {
            let mut auto = Auto::default();
            (auto.rising, auto.falling, auto.positive) = directions(settings);
            auto.compact = settings.text("compact") == "true";
            Ok(Classifier::Auto(auto))
        },
    },
    Method {
        name: "scorecard",
        supervised: true,
        about: "logistic regression on weights of evidence, for two classes",
        paper: "Siddiqi (2006)",
        options: &[
            Setting::value(
                "min-iv",
                "0.02",
                "the least information value of a column; 0 also skips the test against noise",
            ),
            Setting::value("max-correlation", "0.9", "how closely a column may follow a stronger one"),
            Setting::name(
                "positive",
                "the class whose log odds are fitted; by default 1, true or yes, or else the rarer",
            ),
            Setting::value("fdr", "0.05", "the false discovery rate of the test against noise; 1 skips the test"),
            Setting::names("keep", "columns, as A/B, that enter whatever the tests say"),
            Setting::value("max-columns", "", "the most columns; the least significant go"),
            Setting::choice(
                "wrong-sign",
                &["drop", "allow"],
                "whether a column may have the wrong sign where the model needs it",
            ),
        ],
        build: |settings| {
            let mut scorecard = Scorecard::default();
            scorecard.min_iv = settings.number("min-iv")?;
            scorecard.false_discovery_rate = settings.number("fdr")?;
            scorecard.max_correlation = settings.number("max-correlation")?;
            scorecard.positive = settings.is_given("positive").then(|| settings.text("positive").to_owned());
            scorecard.keep = settings.names("keep");
            scorecard.allows_wrong_signs = settings.text("wrong-sign") == "allow";
            if settings.is_given("max-columns") {
                scorecard.max_columns = settings.count("max-columns")?;
            }
            Ok(Classifier::Scorecard(scorecard))
        },
    },
    Method {
        name: "majority",
        supervised: true,
        about: "always the commonest class, as a baseline",
        paper: "",
        options: &[],
        build: |_| Ok(Classifier::Majority),
    },
];

fn naive_bayes(settings: &Settings<'_>) -> Result<NaiveBayes> {
    let mut naive = NaiveBayes::default();
    naive.estimator = match settings.text("estimator") {
        "m-estimate" => Estimator::MEstimate(settings.number("m")?),
        "add-one-over-m" => Estimator::AddOneOverM(settings.number("m")?),
        _ if settings.is_given("m") => {
            return Err(Error::invalid("m needs estimator=m-estimate or estimator=add-one-over-m"));
        }
        "ml" => Estimator::MaximumLikelihood,
        "zero-as-one" => Estimator::ZeroAsOne,
        _ => Estimator::Laplace,
    };
    naive.estimator = match (naive.estimator, settings.number("alpha")?) {
        (estimator, 1.0) => estimator,
        (Estimator::Laplace, alpha) => Estimator::Lidstone(alpha),
        _ => return Err(Error::invalid("alpha needs estimator=laplace")),
    };
    naive.prior = match settings.text("prior") {
        "laplace" => Prior::Laplace,
        "uniform" => Prior::Uniform,
        _ => Prior::Frequency,
    };
    naive.convention = match settings.text("variant") {
        "makarevich" => Convention::Makarevich,
        "e1071" => Convention::E1071,
        "weka" => Convention::Weka,
        "sklearn" => Convention::Sklearn,
        _ => Convention::Textbook,
    };
    naive.density = if settings.text("density") == "kernel" { Density::Kernel } else { Density::Gaussian };
    naive.keeps_values = settings.text("store") == "rows";
    naive.missing_is_value = settings.text("missing") == "value";
    naive.variance_floor = settings.number("variance-floor")?;
    Ok(naive)
}
