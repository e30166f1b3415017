//! A text as TF-IDF features: its words, its pairs of words, the starts of long words, and the lengths of numbers.

use foldhash::HashMap;

use crate::text::texts::Tally;
use crate::text::vocabulary::{LEAST_WORD_ROWS, Vocabulary, commonest};
use crate::{Texts, UNSEEN};

const STEM_LETTERS: usize = 4;
const MOST_DIGITS: usize = 12;

/// What a word shares with others: its start, and its number of digits. So a word that is too rare to store can still tell.
/// No word is spelled as these are.
fn forms(word: &str) -> [Option<String>; 2] {
    let digits = word.bytes().filter(u8::is_ascii_digit).count();
    let stem = word.char_indices().nth(STEM_LETTERS).map(|(end, _)| format!("{}…", &word[..end]));
    [stem, (digits > 0).then(|| "#".repeat(digits.min(MOST_DIGITS)))]
}

/// The `most` commonest words and forms, and as many pairs, of some rows. Each of those comes with how many it stands for.
pub fn vocabulary(texts: &Texts, rows: &[(usize, f64)], most: usize) -> Vocabulary {
    let mut names: Vec<String> = texts.distinct().map(str::to_owned).collect();
    let mut numbers = HashMap::default();
    let mut number = |form: String| {
        *numbers.entry(form.clone()).or_insert_with(|| {
            names.push(form);
            names.len() as u32 - 1
        })
    };
    let forms = Vec::from_iter(texts.distinct().map(|word| forms(word).map(|form| form.map_or(UNSEEN, &mut number))));
    let (mut singles, mut tally) =
        (Vec::from_iter(names.iter().map(|name| (name.as_str(), 0.0))), Tally::new(names.len()));
    let words = |row: usize| texts.words(row).unwrap_or_default();
    for &(row, count) in rows {
        words(row)
            .iter()
            .for_each(|&word| [word].into_iter().chain(forms[word as usize]).for_each(|own| tally.add(own)));
        tally.drain(|at, _| singles[at].1 += count);
    }
    let (chosen, mut is_chosen) = (commonest(&singles, LEAST_WORD_ROWS, most), vec![false; names.len()]);
    chosen.iter().for_each(|&at| is_chosen[at] = true);
    // Each pair's rows, and the last that had it.
    let mut pairs: HashMap<[u32; 2], (f64, usize)> = HashMap::default();
    for (at, &(row, count)) in rows.iter().enumerate() {
        for pair in words(row).windows(2).filter(|pair| pair.iter().all(|&word| is_chosen[word as usize])) {
            let own = pairs.entry([pair[0], pair[1]]).or_insert((0.0, usize::MAX));
            *own = (own.0 + if own.1 == at { 0.0 } else { count }, at);
        }
    }
    let common = pairs.into_iter().filter(|pair| pair.1.0 >= LEAST_WORD_ROWS);
    let pairs =
        Vec::from_iter(common.map(|(words, own)| (words.map(|word| singles[word as usize].0).join(" "), own.0)));
    let pairs = Vec::from_iter(pairs.iter().map(|pair| (pair.0.as_str(), pair.1)));
    let mut all = Vec::from_iter(
        chosen.iter().map(|&at| singles[at]).chain(commonest(&pairs, 0.0, most).into_iter().map(|at| pairs[at])),
    );
    all.sort_unstable_by_key(|own| own.0);
    Vocabulary::new(all.into_iter().map(|(name, rows)| (name.into(), rows)))
}

/// What follows from a vocabulary.
#[derive(Debug)]
pub struct Weighting {
    /// By feature, its inverse document frequency.
    pub rarities: Vec<f64>,
    pairs: HashMap<[u32; 2], u32>,
}

impl Weighting {
    /// `rows` had a text.
    pub fn new(vocabulary: &Vocabulary, rows: f64) -> Self {
        let pair = |(name, place): (&str, u32)| {
            name.split_once(' ').map(|(first, second)| ([first, second].map(|word| vocabulary.place(word)), place))
        };
        Self {
            rarities: vocabulary.rows.iter().map(|own| 1.0 + libm::log((1.0 + rows.max(*own)) / (1.0 + own))).collect(),
            pairs: vocabulary.words.iter().map(|name| &**name).zip(0..).filter_map(pair).collect(),
        }
    }
}

/// Reads one column's texts by a vocabulary.
pub struct FeatureReader<'a> {
    weighting: &'a Weighting,
    /// By distinct word: the places of itself and of its forms.
    places: Vec<[u32; 3]>,
    tally: Tally,
}

impl<'a> FeatureReader<'a> {
    pub fn new(vocabulary: &Vocabulary, weighting: &'a Weighting, texts: &Texts) -> Self {
        let places = |word: &str| {
            let [stem, digits] = forms(word).map(|form| form.map_or(UNSEEN, |form| vocabulary.place(&form)));
            [vocabulary.place(word), stem, digits]
        };
        Self { weighting, places: texts.distinct().map(places).collect(), tally: Tally::new(vocabulary.len()) }
    }

    /// The features that end at a word, of which the last is its pair with the word before. [`UNSEEN`] stands for none.
    pub fn at(&self, words: &[u32], at: usize) -> [u32; 4] {
        let [own, stem, digits] = self.places[words[at] as usize];
        let before = at
            .checked_sub(1)
            .map(|before| self.places[words[before] as usize][0])
            .filter(|&before| before.max(own) < UNSEEN);
        [
            own,
            stem,
            digits,
            before.and_then(|before| self.weighting.pairs.get(&[before, own])).copied().unwrap_or(UNSEEN),
        ]
    }

    /// Appends a text's features with their values, whose squares sum to 1.
    pub fn read(&mut self, words: &[u32], features: &mut Vec<(u32, f32)>) {
        (0..words.len()).for_each(|at| self.at(words, at).into_iter().for_each(|feature| self.tally.add(feature)));
        let (start, rarities) = (features.len(), &self.weighting.rarities);
        self.tally.drain(|feature, count| {
            features.push((
                feature as u32,
                (rarities[feature] * if count > 1.0 { 1.0 + libm::log(count) } else { 1.0 }) as f32,
            ))
        });
        let length = features[start..].iter().map(|own| own.1 * own.1).sum::<f32>().sqrt();
        features[start..].iter_mut().for_each(|own| own.1 /= length);
    }
}
