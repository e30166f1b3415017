//! What the page calls its controls.

use bench_study::{Control, ReadOptions, Wording};
use table_io::words::quoted;

use crate::terminal::Flags;

pub fn label(control: Control) -> String {
    let words = match control {
        Control::Target => "class column",
        Control::Categorical => "categorical columns",
        Control::Numeric => "numeric columns",
        Control::Text => "text columns",
        Control::Ignore => "ignored columns",
        Control::Weight => "weight column",
        Control::Count => "count column",
        Control::Use => "columns to use",
        Control::Missing => "missing values",
        Control::Decimal => "decimal mark",
        Control::Dates => "date order",
        other => other.key(),
    };
    words[..1].to_uppercase() + &words[1..].replace('_', " ")
}

/// Names a setting by its label.
pub struct FormWording;

impl Wording for FormWording {
    fn control(&self, control: Control, value: Option<&str>) -> String {
        if !ReadOptions::ALL.iter().any(|option| option.control == control) {
            return format!("{} (when starting the form)", Flags.control(control, value));
        }
        match value {
            Some(value) => format!("{} under “{}”", quoted(value), label(control)),
            None => format!("“{}”", label(control)),
        }
    }
}
