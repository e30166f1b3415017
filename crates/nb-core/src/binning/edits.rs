//! What a user does to a column's bins by hand, beyond giving its cuts or groups.

use discretize::Cuts;
use serde::{Deserialize, Serialize};

use crate::{Attribute, MISSING, UNSEEN};

/// Names a bin by something that falls in it.
#[derive(Clone, Debug, PartialEq)]
pub enum BinName {
    /// That of the missing cells.
    Missing,
    /// An interval, or a special value's.
    Number(f64),
    /// A category's, or its group's.
    Category(String),
}

/// The user's own words for a column, where it is a reason.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ReasonLabel {
    /// Such as `R07`.
    pub code: String,
    /// Such as `Too many late payments`.
    pub text: String,
}

/// One column's edits. A name that the training rows give no bin is passed over.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct BinEdits {
    /// Each bin with another, whose weight of evidence it shares. Their rows are pooled.
    pub joins: Vec<[BinName; 2]>,
    /// The bins whose weight of evidence is 0.
    pub neutral: Vec<BinName>,
    /// Groups of categories that a method leaves as they are.
    pub special: Vec<Vec<String>>,
    /// The categories' order. A method then joins only neighbours.
    pub order: Vec<String>,
    /// What the column is called as a reason.
    pub reason: Option<ReasonLabel>,
}

/// A column's edits as a model holds them, by code. These keys are frozen.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct EditedBins {
    /// Each code with the one that it has joined, which has joined none.
    joins: Vec<[u32; 2]>,
    /// Codes that have joined none.
    neutral: Vec<u32>,
    pub reason: Option<ReasonLabel>,
}

impl EditedBins {
    /// `regroup` turns categories' codes into their groups'.
    pub fn new(edits: &BinEdits, attribute: &Attribute, cuts: Option<&Cuts>, regroup: impl Fn(&mut [u32])) -> Self {
        let code = |name: &BinName| match name {
            BinName::Missing => Some(MISSING),
            BinName::Number(number) => Some(cuts?.bin(*number) as u32),
            BinName::Category(name) => {
                let mut code = [attribute.values.as_ref()?.iter().position(|own| own == name)? as u32];
                regroup(&mut code);
                Some(code[0]).filter(|&code| code != UNSEEN)
            }
        };
        let mut edited = Self { reason: edits.reason.clone(), ..Self::default() };
        for codes in edits.joins.iter().filter_map(|[own, other]| Some([code(own)?, code(other)?])) {
            // Intervals have the lowest codes and missing the highest, so each joins a bin with a better name.
            let [own, other] = codes.map(|code| edited.head(code));
            let (later, first) = (own.max(other), own.min(other));
            edited.joins.iter_mut().filter(|join| join[1] == later).for_each(|join| join[1] = first);
            edited.joins.extend((later != first).then_some([later, first]));
        }
        edited.neutral = edits.neutral.iter().filter_map(code).map(|code| edited.head(code)).collect();
        edited
    }

    /// The code that this one has joined, or else itself.
    pub fn head(&self, code: u32) -> u32 {
        self.joins.iter().find(|join| join[0] == code).map_or(code, |join| join[1])
    }

    /// The codes that share this one's weight of evidence, with itself.
    pub fn pool(&self, code: u32) -> impl Iterator<Item = u32> + Clone {
        let head = self.head(code);
        [head].into_iter().chain(self.joins.iter().filter(move |join| join[1] == head).map(|join| join[0]))
    }

    pub fn is_neutral(&self, code: u32) -> bool {
        self.neutral.contains(&self.head(code))
    }

    pub fn changes_evidence(&self) -> bool {
        !(self.joins.is_empty() && self.neutral.is_empty())
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub fn fits(&self, size: usize) -> bool {
        let is_code = |&code: &u32| code == MISSING || (code as usize) < size;
        self.joins.iter().flatten().chain(&self.neutral).all(is_code) && self.joins.iter().all(|join| join[1] < join[0])
    }
}
