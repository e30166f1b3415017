//! Progress and warnings, on standard error.

use std::io::Write;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

const MOST_WARNINGS: usize = 10;

/// Prints a line, and carries on if nobody is listening.
pub fn tell(line: impl std::fmt::Display) {
    let _ = writeln!(std::io::stderr(), "{line}");
}

pub fn warn(warnings: &[String]) {
    warnings.iter().take(MOST_WARNINGS).for_each(|warning| tell(format_args!("warning: {warning}")));
    if warnings.len() > MOST_WARNINGS {
        tell(format_args!("warning: {} more", warnings.len() - MOST_WARNINGS));
    }
}

/// A bar that is drawn on a terminal only. `amount` is a template for how much is done.
pub fn progress(task: &str, length: u64, amount: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(&format!("{{msg}} {{wide_bar}} {amount}, {{eta}} left"))
        .unwrap_or_else(|_| ProgressStyle::default_bar());
    ProgressBar::new(length).with_style(style).with_message(task.to_owned()).with_finish(ProgressFinish::AndClear)
}

/// Shows the time going by, for work whose length is not known.
pub fn while_waiting<T>(task: &str, work: impl FnOnce() -> T) -> T {
    let style =
        ProgressStyle::with_template("{spinner} {msg}, {elapsed}").unwrap_or_else(|_| ProgressStyle::default_spinner());
    let spinner = ProgressBar::new_spinner()
        .with_style(style)
        .with_message(task.to_owned())
        .with_finish(ProgressFinish::AndClear);
    if !spinner.is_hidden() {
        spinner.enable_steady_tick(std::time::Duration::from_millis(200));
    }
    work()
}
