//! Splits text into words by Unicode's rules (UAX 29).

use std::ops::Range;

use unicode_normalization::UnicodeNormalization;
use unicode_segmentation::UnicodeSegmentation;

/// A longer run of letters is an attachment or a key, and no word.
const MOST_BYTES: usize = 100;

/// One spelling for every letter case and every way to write an accent.
fn fold(word: &str, folded: &mut String) {
    folded.clear();
    if word.is_ascii() {
        folded.push_str(word);
        folded.make_ascii_lowercase();
    } else {
        // Through capitals, ß meets ss, and a final sigma the other.
        let letters = word.nfkc().flat_map(char::to_uppercase).flat_map(char::to_lowercase).nfc();
        folded.extend(letters.map(|letter| if letter == '’' { '\'' } else { letter }));
    }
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
    let mut folded = String::new();
    let mut found = |word: &str| {
        let start = word.as_ptr().addr() - text.as_ptr().addr();
        if word.len() <= MOST_BYTES {
            fold(word, &mut folded);
            take(start..start + word.len(), &folded);
        }
    };
    for piece in text.split_ascii_whitespace() {
        // By those rules, plain letters and digits are one word, which most pieces are.
        let plain = piece.trim_end_matches(['.', ',', '!', '?']);
        if !plain.is_empty() && plain.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
            found(plain);
        } else {
            piece.unicode_words().for_each(&mut found);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_short_cut_splits_as_the_library_does() {
        let letters: Vec<char> = "ab1 .,!?'_-é東\n".chars().collect();
        let mut random = crate::Random::seeded(1, 0);
        for _ in 0..3000 {
            let text: String = (0..12).map(|_| letters[random.word() as usize % letters.len()]).collect();
            let mut found = Vec::new();
            for_each_word(&text, |bytes, _| found.push(&text[bytes]));
            assert_eq!(found, Vec::from_iter(text.unicode_words()), "{text:?}");
        }
    }
}
