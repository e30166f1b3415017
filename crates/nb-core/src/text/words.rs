//! Splits text into words by Unicode's rules (UAX 29).

use std::ops::Range;

use unicode_normalization::UnicodeNormalization;
use unicode_segmentation::UnicodeSegmentation;

/// A longer run of letters is an attachment or a key, and no word.
const MOST_BYTES: usize = 100;

/// A word of up to so many bytes is held as numbers.
const SHORT_BYTES: usize = 12;

/// A word's bytes from the lowest up, and then zeros, which no word has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ShortWord(u32, u32, u32);

/// A word in lower case. It is short wherever it can be, so that equal words are equal.
#[derive(Clone, Copy)]
pub(crate) enum Word<'a> {
    Short(ShortWord),
    Long(&'a str),
}

impl<'a> Word<'a> {
    pub fn new(word: &'a str) -> Self {
        if word.len() > SHORT_BYTES { Self::Long(word) } else { Self::short(first_bytes(word.as_bytes())) }
    }

    fn short(bytes: u128) -> Self {
        Self::Short(ShortWord(bytes as u32, (bytes >> 32) as u32, (bytes >> 64) as u32))
    }

    pub fn spelled<T>(self, take: impl FnOnce(&str) -> T) -> T {
        match self {
            Self::Long(word) => take(word),
            Self::Short(ShortWord(low, middle, high)) => {
                let all = u128::from(low) | u128::from(middle) << 32 | u128::from(high) << 64;
                take(str::from_utf8(&all.to_le_bytes()[..16 - all.leading_zeros() as usize / 8]).unwrap_or_default())
            }
        }
    }
}

/// The first sixteen, with zeros for any that it lacks.
#[inline(always)]
fn first_bytes(bytes: &[u8]) -> u128 {
    let short = || bytes.iter().rev().fold(0, |all, &byte| all << 8 | u128::from(byte));
    bytes.first_chunk().map_or_else(short, |&first| u128::from_le_bytes(first))
}

/// How many of sixteen bytes, from the first, are ASCII letters or digits; and all of them in lower case.
#[inline(always)]
fn plain_run(bytes: u128) -> (usize, u128) {
    const ONES: u128 = u128::MAX / 255;
    // Each byte's top bit tells whether its other seven are in the range.
    let within = |bytes: u128, low: u8, high: u8| {
        let seven = bytes & (0x7f * ONES);
        (seven + u128::from(0x80 - low) * ONES) & !(seven + u128::from(0x7f - high) * ONES)
    };
    let lower = bytes | (0x20 * ONES);
    let is_plain = (within(lower, b'a', b'z') | within(bytes, b'0', b'9')) & !bytes;
    ((!is_plain & (0x80 * ONES)).trailing_zeros() as usize / 8, lower)
}

/// One spelling for every letter case and every way to write an accent.
fn fold<'a>(word: &str, folded: &'a mut String) -> &'a str {
    folded.clear();
    if word.is_ascii() {
        folded.push_str(word);
        folded.make_ascii_lowercase();
    } else {
        // Through capitals, ß meets ss, and a final sigma the other.
        let letters = word.nfkc().flat_map(char::to_uppercase).flat_map(char::to_lowercase).nfc();
        folded.extend(letters.map(|letter| if letter == '’' { '\'' } else { letter }));
    }
    folded
}

/// Hands `take` each word of a text in lower case, with the bytes that it stands in. In a script without spaces, each
/// character is a word.
///
/// ```
/// let mut words = Vec::new();
/// nb_core::for_each_word("Don’t CAFE\u{301}, 3.5 東京!", |_, word| words.push(word.to_owned()));
/// assert_eq!(words, ["don't", "café", "3.5", "東", "京"]);
/// ```
pub fn for_each_word(text: &str, mut take: impl FnMut(Range<usize>, &str)) {
    split(text, |bytes, word| word.spelled(|word| take(bytes, word)));
}

/// The same, without spelling the words out.
#[inline(always)]
pub(crate) fn split(text: &str, mut take: impl FnMut(Range<usize>, Word<'_>)) {
    let (bytes, mut start, mut folded) = (text.as_bytes(), 0, String::new());
    while start < bytes.len() {
        // By those rules, plain letters and digits before a space or a stop are one word, as most words are.
        let (length, lower) = plain_run(first_bytes(&bytes[start..]));
        let end = start + length;
        let step = match bytes[end..] {
            [] | [b' ', ..] => 1,
            [b'.' | b',' | b'!' | b'?'] | [b'.' | b',' | b'!' | b'?', b' ', ..] => 2,
            _ => 0,
        };
        if step > 0 && (1..=SHORT_BYTES).contains(&length) {
            take(start..end, Word::short(lower & ((1 << (8 * length)) - 1)));
            start = end + step;
            continue;
        }
        let end = bytes[start..].iter().position(u8::is_ascii_whitespace).map_or(bytes.len(), |length| start + length);
        for (at, word) in text[start..end].unicode_word_indices().filter(|word| word.1.len() <= MOST_BYTES) {
            take(start + at..start + at + word.len(), Word::new(fold(word, &mut folded)));
        }
        start = end + 1;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_of_any_length_keeps_its_letters() {
        for word in (1..20).map(|length| &"Abcdefghijklmnopqrstuvwxyz"[..length]) {
            let mut found = Vec::new();
            for_each_word(&format!("{word}, {word}"), |_, word| found.push(word.to_owned()));
            assert_eq!(found, [word.to_lowercase(), word.to_lowercase()]);
        }
    }

    #[test]
    fn the_short_cut_splits_as_the_library_does() {
        let letters: Vec<char> = "azAZ09abc  .,!?'_-@[`{/:é東\n".chars().collect();
        let mut random = crate::Random::seeded(1, 0);
        for _ in 0..3000 {
            let text: String =
                (0..random.word() % 30).map(|_| letters[random.word() as usize % letters.len()]).collect();
            let mut found = Vec::new();
            for_each_word(&text, |bytes, word| found.push((&text[bytes], word.to_owned())));
            assert_eq!(found, Vec::from_iter(text.unicode_words().map(|word| (word, word.to_lowercase()))), "{text:?}");
        }
    }
}
