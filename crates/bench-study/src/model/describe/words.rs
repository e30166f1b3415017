//! The words that count most for each class.

use nb_core::Model;
use table_io::words::quoted;

use crate::report::table::Table;

const MOST_WORDS: usize = 10;

/// One for each column that is read as words.
pub fn tables(model: &Model) -> impl Iterator<Item = Table> {
    let schema = model.schema();
    let table = move |(at, attribute): (usize, &nb_core::Attribute)| {
        let row = |(class, words): (&String, Vec<nb_core::TellingWord>)| {
            (!words.is_empty())
                .then(|| vec![class.clone(), Vec::from_iter(words.into_iter().map(|own| own.word)).join(", ")])
        };
        let note = "A word with … stands for all that start so, and each # for a digit.";
        Table::new(&format!("Words of {} that count most", quoted(attribute.name())), 2, ["class", "words"])
            .noted(if model.has_own_bins() { note } else { "" })
            .with_rows(schema.classes().iter().zip(model.telling_words(at, MOST_WORDS)).filter_map(row))
    };
    schema.attributes().iter().enumerate().filter(|own| own.1.is_text()).map(table)
}
