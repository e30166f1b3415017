//! A row's texts, with the words that moved its answer marked.

use foldhash::HashMap;
use serde::Serialize;
use table_io::words::{printable, quoted};

use super::table::Table;

/// The words after so many count, but are not shown.
const MOST_SHOWN: usize = 500;
const MOST_LISTED: usize = 10;
/// A word is marked from this share of the strongest up.
const LEAST_SHARE: f64 = 0.2;
/// Less would be written as 0.0.
const LEAST_MARKED: f64 = 0.05;

/// A marked word, or the text between two.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct TextPiece {
    /// As it was written.
    pub text: String,
    /// What a marked word adds for the first class against the second.
    pub log_odds: Option<f64>,
}

/// One text of a row.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct MarkedText {
    /// Its column.
    pub column: String,
    /// The predicted class, and the likeliest other.
    pub classes: [String; 2],
    /// The text in order. A long one ends early, in `…`.
    pub pieces: Vec<TextPiece>,
    /// The words that add or take most in all, in lower case, from the strongest.
    pub words: Vec<(String, f64)>,
    /// What the figures are, in a sentence.
    pub meaning: String,
}

impl MarkedText {
    /// Nothing unless the model reads words in this text.
    pub(super) fn new(
        model: &nb_core::Model,
        attribute: usize,
        text: &str,
        [first, second]: [usize; 2],
    ) -> Option<Self> {
        let words = Some(model.marked_words(attribute, text)).filter(|words| !words.is_empty())?;
        let odds = Vec::from_iter(words.iter().map(|word| word.logs[first] - word.logs[second]));
        let least = odds.iter().fold(LEAST_MARKED, |least: f64, odds| least.max(LEAST_SHARE * odds.abs()));
        let (mut pieces, mut end) = (Vec::new(), 0);
        for (word, &odds) in words.iter().zip(&odds).take(MOST_SHOWN).filter(|own| own.1.abs() >= least) {
            pieces.push(TextPiece { text: text[end..word.bytes.start].to_owned(), log_odds: None });
            pieces.push(TextPiece { text: text[word.bytes.clone()].to_owned(), log_odds: Some(odds) });
            end = word.bytes.end;
        }
        let rest = words
            .get(MOST_SHOWN)
            .map_or_else(|| text[end..].to_owned(), |next| format!("{}…", &text[end..next.bytes.start]));
        pieces.push(TextPiece { text: rest, log_odds: None });
        pieces.retain(|piece| !piece.text.is_empty());

        let mut sums: HashMap<String, f64> = HashMap::default();
        words
            .iter()
            .zip(odds)
            .for_each(|(word, odds)| *sums.entry(text[word.bytes.clone()].to_lowercase()).or_default() += odds);
        let mut words = Vec::from_iter(sums.into_iter().filter(|own| own.1.abs() >= 0.005));
        words.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()).then(a.0.cmp(&b.0)));
        words.truncate(MOST_LISTED);
        let classes = [first, second].map(|class| model.schema().classes()[class].clone());
        let whole = if model.has_own_bins() { "the text's score for" } else { "the log odds of" };
        let meaning = format!("Each figure is what a word adds to {whole} {} against {}.", classes[0], classes[1]);
        Some(Self { column: model.schema().attributes()[attribute].name().to_owned(), classes, pieces, words, meaning })
    }

    /// The text on one line, with each marked word and its figure in brackets.
    pub fn line(&self) -> String {
        let written = |piece: &TextPiece| {
            piece.log_odds.map_or_else(|| piece.text.clone(), |odds| format!("[{} {odds:+.1}]", piece.text))
        };
        printable(&format!("{}: {}", self.column, self.pieces.iter().map(written).collect::<String>()))
    }

    /// Its strongest words.
    pub fn table(&self) -> Table {
        Table::new(&format!("Words of {} that moved it most", quoted(&self.column)), 1, ["word", "adds"])
            .noted(&self.meaning)
            .with_rows(self.words.iter().map(|(word, odds)| vec![word.clone(), format!("{odds:+.2}")]))
    }
}
