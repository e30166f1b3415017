//! Numbers words in the order in which they come.

use foldhash::HashMap;

use super::words::{ShortWord, Word};
use crate::UNSEEN;

/// Looking a word up is most of the work of reading text. So a short word is its own key, and no pointer is followed.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Numbering {
    short: HashMap<ShortWord, u32>,
    long: HashMap<Box<str>, u32>,
}

impl Numbering {
    /// [`UNSEEN`] for a word that it lacks.
    #[inline(always)]
    pub fn get(&self, word: Word<'_>) -> u32 {
        let found = match word {
            Word::Short(short) => self.short.get(&short),
            Word::Long(long) => self.long.get(long),
        };
        found.copied().unwrap_or(UNSEEN)
    }

    /// Gives the next number to a word that it lacks.
    pub fn add(&mut self, word: Word<'_>) -> u32 {
        let number = (self.short.len() + self.long.len()) as u32;
        match word {
            Word::Short(short) => self.short.insert(short, number),
            Word::Long(long) => self.long.insert(long.into(), number),
        };
        number
    }
}
