//! Advice that names settings without saying how a front spells them.

/// A setting or an action that a remedy can point to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each is named as its key")]
pub enum Control {
    Target,
    Categorical,
    Ignore,
    Missing,
    NotMissing,
    Weight,
    Delimiter,
    Decimal,
    Dates,
    Encoding,
    Sheet,
    NoHeader,
    Header,
    Group,
    Time,
    Discretizer,
    Classifier,
    Positive,
    Out,
    Fresh,
    LowerIsBetter,
    Keep,
    /// The column whose values part the rows.
    By,
    /// The length of the periods that its dates are taken in.
    Period,
    Control,
    Tune,
    Count,
    Use,
    Force,
    Numeric,
    Text,
}

impl Control {
    /// Its name in a config, such as `not_missing`.
    pub fn key(self) -> &'static str {
        match self {
            Self::Target => "target",
            Self::Categorical => "categorical",
            Self::Ignore => "ignore",
            Self::Missing => "missing",
            Self::NotMissing => "not_missing",
            Self::Weight => "weight",
            Self::Delimiter => "delimiter",
            Self::Decimal => "decimal",
            Self::Dates => "dates",
            Self::Encoding => "encoding",
            Self::Sheet => "sheet",
            Self::NoHeader => "no_header",
            Self::Header => "header",
            Self::Group => "group",
            Self::Time => "time",
            Self::Discretizer => "discretizer",
            Self::Classifier => "classifier",
            Self::Positive => "positive",
            Self::Out => "out",
            Self::Fresh => "fresh",
            Self::LowerIsBetter => "lower_is_better",
            Self::Keep => "keep",
            Self::By => "by",
            Self::Period => "period",
            Self::Control => "control",
            Self::Tune => "tune",
            Self::Count => "count",
            Self::Use => "use",
            Self::Force => "force",
            Self::Numeric => "numeric",
            Self::Text => "text",
        }
    }

    /// Whether it is only on or off.
    pub fn is_switch(self) -> bool {
        matches!(self, Self::NoHeader | Self::Header | Self::Fresh | Self::LowerIsBetter | Self::Tune | Self::Force)
    }
}

/// How a front names its settings: `--target` on a command line, `target=` in Python, a label on a page.
pub trait Wording {
    /// A control, with the value to give it if the remedy has one.
    fn control(&self, control: Control, value: Option<&str>) -> String;
}

/// As a config would write it.
pub(super) struct ConfigKeys;

impl Wording for ConfigKeys {
    fn control(&self, control: Control, value: Option<&str>) -> String {
        match value {
            Some(value) => format!("{} = {}", control.key(), crate::words::quoted(value)),
            None if control.is_switch() => format!("{} = true", control.key()),
            None => format!("`{}`", control.key()),
        }
    }
}

/// What to do about a problem: words, and the controls that they point to.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Remedy(pub(crate) Vec<RemedyPart>);

/// A part of a [`Remedy`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RemedyPart {
    /// Plain words.
    Words(String),
    /// A control, with any value to give it.
    Control(Control, Option<String>),
}

/// A remedy from words, controls, and `(control, value)` pairs.
#[macro_export]
macro_rules! remedy {
    ($($piece:expr),+ $(,)?) => {
        $crate::Remedy::default()$(.and($piece))+
    };
}
impl Remedy {
    /// The same with more words, or a control, at its end.
    #[must_use]
    pub fn and(mut self, part: impl Into<RemedyPart>) -> Self {
        self.0.push(part.into());
        self
    }

    /// Whether there is no advice.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The controls that it points to, each with any value that it suggests.
    pub fn controls(&self) -> impl Iterator<Item = (Control, Option<&str>)> {
        self.0.iter().filter_map(|piece| match piece {
            RemedyPart::Words(_) => None,
            RemedyPart::Control(control, value) => Some((*control, value.as_deref())),
        })
    }

    /// The advice in a front's own terms.
    pub fn worded(&self, wording: &dyn Wording) -> String {
        let word = |piece: &RemedyPart| match piece {
            RemedyPart::Words(words) => words.clone(),
            RemedyPart::Control(control, value) => wording.control(*control, value.as_deref()),
        };
        self.0.iter().map(word).collect()
    }
}

impl From<String> for Remedy {
    fn from(words: String) -> Self {
        Self(vec![words.into()])
    }
}

impl From<&str> for Remedy {
    fn from(words: &str) -> Self {
        words.to_owned().into()
    }
}

impl From<String> for RemedyPart {
    fn from(words: String) -> Self {
        Self::Words(words)
    }
}

impl From<&str> for RemedyPart {
    fn from(words: &str) -> Self {
        Self::Words(words.to_owned())
    }
}

impl From<Control> for RemedyPart {
    fn from(control: Control) -> Self {
        Self::Control(control, None)
    }
}

impl<Value: AsRef<str>> From<(Control, Value)> for RemedyPart {
    fn from((control, value): (Control, Value)) -> Self {
        Self::Control(control, Some(value.as_ref().to_owned()))
    }
}
