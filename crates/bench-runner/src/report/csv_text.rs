//! Cells of the CSV files that we write.

/// Whether a spreadsheet would run the text as a formula. Labels such as `-1`, `+1` and `+` it would not.
fn is_formula(text: &str) -> bool {
    let shown = text.trim_start_matches(' ');
    let harmless =
        shown.parse::<f64>().is_ok_and(f64::is_finite) || shown.chars().all(|letter| matches!(letter, '+' | '-'));
    shown.starts_with(['=', '@', '\t', '\r']) || (shown.starts_with(['+', '-']) && !harmless)
}

/// Users' text as one cell: quoted if need be, and behind an apostrophe if it is a formula.
pub fn field(text: &str) -> String {
    let safe = if is_formula(text) { format!("'{text}") } else { text.to_owned() };
    if !safe.contains([',', '"', '\n', '\r', ';', '\t']) {
        return safe;
    }
    // Semicolons and tabs are quoted too, for spreadsheets that would split on them.
    let mut writer =
        csv::WriterBuilder::new().quote_style(csv::QuoteStyle::Always).buffer_capacity(256).from_writer(Vec::new());
    let bytes = writer.write_record([&safe]).ok().and_then(|()| writer.into_inner().ok()).unwrap_or_default();
    String::from_utf8_lossy(bytes.strip_suffix(b"\n").unwrap_or(&bytes)).into_owned()
}

/// One line being added to a text.
pub struct Line<'a> {
    text: &'a mut String,
    started: bool,
}

impl<'a> Line<'a> {
    pub fn new(text: &'a mut String) -> Self {
        Self { text, started: false }
    }

    /// One or more cells that are already encoded.
    pub fn raw(&mut self, cells: &str) -> &mut Self {
        if std::mem::replace(&mut self.started, true) {
            self.text.push(',');
        }
        self.text.push_str(cells);
        self
    }

    pub fn text(&mut self, cell: &str) -> &mut Self {
        self.raw(&field(cell))
    }

    pub fn count(&mut self, count: impl itoa::Integer) -> &mut Self {
        self.raw(itoa::Buffer::new().format(count))
    }

    pub fn maybe_count(&mut self, count: Option<u32>) -> &mut Self {
        if let Some(count) = count { self.count(count) } else { self.raw("") }
    }

    /// With the digits that read back as the same double; empty for NaN.
    pub fn number(&mut self, number: f64) -> &mut Self {
        if number.is_nan() { self.raw("") } else { self.raw(zmij::Buffer::new().format(number)) }
    }

    pub fn numbers(&mut self, numbers: impl IntoIterator<Item = f64>) -> &mut Self {
        numbers.into_iter().fold(self, Self::number)
    }

    pub fn ratio(&mut self, ratio: Option<f64>) -> &mut Self {
        self.number(ratio.unwrap_or(f64::NAN))
    }

    pub fn end(&mut self) {
        self.text.push('\n');
    }
}
