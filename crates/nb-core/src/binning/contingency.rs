use std::ops::Range;

use discretize::counting::Count;
use discretize::{Cuts, Histogram, RankedColumn};
use serde::{Deserialize, Serialize};

use super::edits::EditedBins;
use crate::data::counts::{Counts, Number, is_weight, sum, with_counts};
use crate::data::query::slot;
use crate::data::view::RowsView;
use crate::math::Logs;
use crate::{Attribute, Error, MISSING, Texts, Training, UNSEEN};

/// One attribute's class counts by bin or category, which every classifier starts from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(into = "ContingencyRecord", try_from = "ContingencyRecord")]
pub(crate) struct ContingencyTable {
    /// Absent for a categorical column.
    pub cuts: Option<Cuts>,
    /// Present if categories are counted in groups, whose numbers are then the codes.
    pub groups: Option<Vec<Option<u32>>>,
    /// Whether a numeric column had a single value in training.
    pub constant: bool,
    classes: usize,
    /// A row of class counts for each value, then one for the missing cells.
    counts: Counts,
    /// Under relative weights, the summed squares of the weights in the same cells. Otherwise empty.
    squares: Vec<f64>,
    pub edits: EditedBins,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct ContingencyRecord {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    cuts: Option<Cuts>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    groups: Option<Vec<Option<u32>>>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    constant: bool,
    counts: Vec<Vec<Number>>,
    missing: Vec<Number>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    squares: Vec<Number>,
    #[serde(default, skip_serializing_if = "EditedBins::is_empty")]
    edits: EditedBins,
}

impl From<ContingencyTable> for ContingencyRecord {
    fn from(contingency: ContingencyTable) -> Self {
        let row = |code: u32| contingency.counts(code).map(Number).collect();
        let counts = (0..contingency.size() as u32).map(row).collect();
        let missing = row(MISSING);
        let ContingencyTable { cuts, groups, constant, squares, edits, .. } = contingency;
        Self { cuts, groups, constant, counts, missing, squares: squares.into_iter().map(Number).collect(), edits }
    }
}

impl TryFrom<ContingencyRecord> for ContingencyTable {
    type Error = Error;
    fn try_from(
        ContingencyRecord { cuts, groups, constant, counts, missing, squares, edits }: ContingencyRecord,
    ) -> Result<Self, Error> {
        let classes = missing.len();
        Error::intact(
            classes > 0 && counts.iter().all(|row| row.len() == classes),
            "a row of counts lacks a class or has one too many",
        )?;
        let counts: Vec<f64> = counts.into_iter().flatten().chain(missing).map(|number| number.0).collect();
        Error::intact(counts.iter().copied().all(is_weight), "a count is out of range")?;
        let squares: Vec<f64> = squares.into_iter().map(|number| number.0).collect();
        let has_squares = squares.len() == counts.len() && squares.iter().all(|square| (0.0..1e60).contains(square));
        Error::intact(squares.is_empty() || has_squares, "the squares of the weights do not match the counts")?;
        Ok(Self { cuts, groups, constant, classes, counts: counts.into(), squares, edits })
    }
}

fn group_count(groups: &[Option<u32>]) -> usize {
    groups.iter().flatten().max().map_or(0, |&last| last as usize + 1)
}

impl ContingencyTable {
    /// `histogram` is that of the column's training rows.
    pub fn of_bins(column: &RankedColumn, histogram: &Histogram, cuts: Cuts, training: &Training<'_>) -> Self {
        let constant = histogram.values().len() == 1;
        if training.scale.is_some() {
            return Self { constant, ..Self::of_any_rows(column, cuts, training) };
        }
        let counts = histogram.binned_weights(&cuts).into();
        Self {
            counts,
            cuts: Some(cuts),
            groups: None,
            constant,
            classes: histogram.classes(),
            squares: Vec::new(),
            edits: EditedBins::default(),
        }
    }

    /// For rows without weights.
    pub fn of_rows(column: &RankedColumn, cuts: Cuts, training: &Training<'_>) -> Self {
        let classes = training.classes();
        Self::of_counts(column.binned(&training.rows, &training.labels, classes, &cuts), cuts, classes)
    }

    /// For a column that varies.
    pub fn of_counts(counts: Vec<u32>, cuts: Cuts, classes: usize) -> Self {
        Self {
            counts: Counts::Whole(counts),
            cuts: Some(cuts),
            groups: None,
            constant: false,
            classes,
            squares: Vec::new(),
            edits: EditedBins::default(),
        }
    }

    /// For any cuts and rows, but slower.
    pub fn of_any_rows(column: &RankedColumn, cuts: Cuts, training: &Training<'_>) -> Self {
        let mut bins = Vec::new();
        column.bins(&training.rows, &cuts, &mut bins);
        let counted = Self::of_codes(bins.iter().copied(), cuts.bins(), training);
        Self { cuts: Some(cuts), ..counted }
    }

    /// One bin, for the rows that have a text.
    pub fn of_texts(texts: &Texts, training: &Training<'_>) -> Self {
        let codes = training.rows.iter().map(|&row| texts.key(row as usize).map_or(MISSING, |_| 0));
        Self { cuts: Some(Cuts::default()), ..Self::of_codes(codes, 1, training) }
    }

    pub fn of_categories(codes: &[u32], values: usize, training: &Training<'_>) -> Self {
        Self::of_codes(training.rows.iter().map(|&row| codes[row as usize]), values, training)
    }

    /// Every category of a training row must have a group.
    pub fn of_groups(codes: &[u32], groups: Vec<Option<u32>>, training: &Training<'_>) -> Self {
        let size = group_count(&groups);
        let group = |&row: &u32| groups.get(codes[row as usize] as usize).copied().flatten().unwrap_or(MISSING);
        let counted = Self::of_codes(training.rows.iter().map(group), size, training);
        Self { groups: Some(groups), ..counted }
    }

    #[inline(always)]
    fn of_codes(codes: impl Iterator<Item = u32> + Clone, values: usize, training: &Training<'_>) -> Self {
        let classes = training.classes();
        let key = |(code, &label): (u32, &u32)| (code as usize).min(values) * classes + label as usize;
        let keys = codes.zip(&training.labels).map(key);
        let size = (values + 1) * classes;
        let mut squares = Vec::new();
        if let Some(weights) = training.weights().filter(|_| training.scale.is_some()) {
            squares.resize(size, 0.0);
            keys.clone().zip(weights).for_each(|(key, weight)| squares[key] += weight * weight);
        }
        let counts = Counts::of_keys(keys, training.weights(), size);
        Self { cuts: None, groups: None, constant: false, classes, counts, squares, edits: EditedBins::default() }
    }

    /// Adds up tables that have the same cuts. Each comes with where its codes and its classes go, and the
    /// factor that brings its weights to the common scale.
    pub fn sum<'a>(
        terms: impl Iterator<Item = (&'a Self, &'a [u32], &'a [u32], f64)>,
        groups: Option<Vec<Option<u32>>>,
        values: usize,
        classes: usize,
    ) -> Self {
        let size = groups.as_deref().map_or(values, group_count);
        let mut counts = vec![0.0; (size + 1) * classes];
        let mut squares = counts.clone();
        let mut has_squares = false;
        let mut cuts = None;
        let mut constant = true;
        let mut edits = EditedBins::default();
        for (contingency, codes, places, factor) in terms {
            for (own, &code) in (0..).zip(codes.iter().chain([&MISSING])) {
                for (at, &class) in contingency.row(own).zip(places) {
                    let cell = (code as usize).min(size) * classes + class as usize;
                    counts[cell] += contingency.counts.get(at) * factor;
                    // Without squares, its rows weigh 1 each.
                    squares[cell] +=
                        contingency.squares.get(at).unwrap_or(&contingency.counts.get(at)) * factor * factor;
                }
            }
            cuts = contingency.cuts.as_ref();
            edits.reason = edits.reason.or_else(|| contingency.edits.reason.clone());
            constant &= contingency.constant;
            has_squares |= !contingency.squares.is_empty();
        }
        let squares = if has_squares { squares } else { Vec::new() };
        Self { cuts: cuts.cloned(), groups, constant, classes, counts: counts.into(), squares, edits }
    }

    /// A histogram with this `value` for each code, where those without one count as missing. Each class's weights are
    /// divided by its `row_weight`.
    pub fn histogram(
        &self,
        value: impl Fn(u32) -> Option<u32>,
        row_weight: impl Fn(usize) -> f64,
    ) -> Result<Histogram, Error> {
        let mut values = Vec::new();
        let mut labels = Vec::new();
        let mut weights = Vec::new();
        for code in (0..self.size() as u32).chain([MISSING]) {
            for (label, weight) in (0..).zip(self.counts(code)) {
                values.push(Some(code).filter(|&code| code != MISSING).and_then(&value).map_or(f64::NAN, f64::from));
                labels.push(label);
                weights.push(weight / row_weight(label as usize));
            }
        }
        Ok(Histogram::weighted(&values, &labels, &weights)?)
    }

    /// Replaces categories by their groups, if it has any.
    #[inline(always)]
    pub fn regroup(&self, codes: &mut [u32]) {
        let Some(groups) = &self.groups else { return };
        for code in codes.iter_mut().filter(|code| **code != MISSING) {
            *code = groups.get(*code as usize).copied().flatten().unwrap_or(UNSEEN);
        }
    }

    /// The name of each bin, category or group.
    pub fn labels(&self, attribute: &Attribute) -> Vec<String> {
        if let Some(cuts) = &self.cuts {
            return (0..cuts.bins()).map(|bin| attribute.bin_label(cuts, bin)).collect();
        }
        let Some(members) = self.members(attribute) else { return attribute.values.clone().unwrap_or_default() };
        members.into_iter().map(|names| format!("{{{}}}", names.join(", "))).collect()
    }

    /// The names of the categories in each group, if it has groups.
    pub fn members(&self, attribute: &Attribute) -> Option<Vec<Vec<String>>> {
        let names = attribute.values.as_ref()?;
        let groups = self.groups.as_ref()?;
        let mut members = vec![Vec::new(); self.size()];
        for (name, group) in names.iter().zip(groups) {
            group.iter().for_each(|&group| members[group as usize].push(name.clone()));
        }
        Some(members)
    }

    /// The number of bins or categories, seen in training or not.
    pub fn size(&self) -> usize {
        self.counts.len() / self.classes - 1
    }

    /// The codes of its special values.
    pub fn special_codes(&self) -> Range<u32> {
        self.cuts.as_ref().map_or(0..0, |cuts| cuts.points().len() as u32 + 1..cuts.bins() as u32)
    }

    /// Whether a code is that of missing cells or of a special value.
    pub fn is_exception(&self, code: u32) -> bool {
        code == MISSING || self.special_codes().contains(&code)
    }

    /// The number of counts of values, which those of the missing cells follow.
    pub fn cells(&self) -> usize {
        self.counts.len() - self.classes
    }

    /// The counts of every value, row after row, if they are whole numbers.
    pub fn whole_cells(&self) -> Option<&[u32]> {
        match &self.counts {
            Counts::Whole(counts) => Some(&counts[..self.cells()]),
            Counts::Real(_) => None,
        }
    }

    /// A class's rows that have a value.
    pub fn present(&self, class: usize) -> f64 {
        (class..self.cells()).step_by(self.classes).fold(0.0, |sum, at| sum + self.counts.get(at))
    }

    /// A class's rows that have none.
    #[inline(always)]
    pub fn missing(&self, class: usize) -> f64 {
        self.counts.get(self.cells() + class)
    }

    #[inline(always)]
    fn row(&self, code: u32) -> Range<usize> {
        let start = (code as usize).saturating_mul(self.classes).min(self.cells());
        start..start + self.classes
    }

    /// Whether any training row has a value's code, or [`MISSING`].
    #[inline(always)]
    pub fn has(&self, code: u32) -> bool {
        self.counts.any(self.row(code))
    }

    /// The class counts of a value's code, or of [`MISSING`].
    #[inline(always)]
    pub fn counts(&self, code: u32) -> impl Iterator<Item = f64> + use<'_> {
        self.row(code).map(|at| self.counts.get(at))
    }

    /// The summed squares of a code's weights by class; nothing unless they are relative.
    pub fn squares(&self, code: u32) -> Option<&[f64]> {
        self.squares.get(self.row(code))
    }

    /// Whether every value counts, with or without a training row. Otherwise a category that only
    /// test rows hold would change the smoothing.
    pub fn knows_all(&self, attribute: &Attribute) -> bool {
        self.cuts.is_some() || self.groups.is_some() || attribute.declared
    }

    pub fn knows(&self, code: u32, attribute: &Attribute) -> bool {
        code < UNSEEN && (self.knows_all(attribute) || self.has(code))
    }

    /// The number of values, seen or declared.
    pub fn known_values(&self, attribute: &Attribute) -> usize {
        if self.knows_all(attribute) {
            self.size()
        } else {
            (0..self.size() as u32).filter(|&code| self.has(code)).count()
        }
    }

    /// The rows' bins or categories, with [`UNSEEN`] for a category that training lacked.
    pub fn code(&self, rows: RowsView<'_>, index: usize, attribute: &Attribute) -> Vec<u32> {
        let mut codes = Vec::new();
        rows.codes(index, self.cuts.as_ref(), &mut codes);
        self.regroup(&mut codes);
        if !self.knows_all(attribute) {
            let known = (0..self.size() as u32).map(|code| if self.knows(code, attribute) { code } else { UNSEEN });
            let by_slot: Vec<u32> = [UNSEEN, MISSING].into_iter().chain(known).collect();
            codes.iter_mut().for_each(|code| *code = by_slot[slot(*code)]);
        }
        codes
    }

    /// Mutual information with the class, in nats. Missing counts as a value.
    pub fn information(&self, class_weights: &[f64]) -> f64 {
        fn cost<C: Count>(counts: &[C]) -> f64 {
            let logs = Logs::new();
            logs.n_log_n(sum(counts)) - counts.iter().map(|&count| logs.n_log_n(count)).sum::<f64>()
        }
        let within: f64 = with_counts!(&self.counts, counts => counts.chunks_exact(self.classes).map(cost).sum());
        ((cost(class_weights) - within) / sum(class_weights)).max(0.0)
    }

    pub fn check(&self, attribute: &Attribute, classes: usize) -> Result<(), Error> {
        let size = match (&self.cuts, &attribute.values, &self.groups) {
            (Some(cuts), None, None) => Some(cuts.bins()),
            (None, Some(values), None) => Some(values.len()),
            (None, Some(values), Some(groups)) if groups.len() == values.len() => Some(group_count(groups)),
            _ => None,
        };
        Error::intact(
            size == Some(self.size()) && self.classes == classes && self.edits.fits(self.size()),
            "a column's counts do not match its values or the classes",
        )
    }
}
