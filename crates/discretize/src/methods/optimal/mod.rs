//! The most informative bins that meet a reviewer's constraints.

mod candidates;
mod categories;
mod search;
mod steps;

use super::n_log_n::{Computed, NLogN};
use crate::data::prefix_sums::{PrefixSums, cuts_at};
use crate::trace::NOTHING_TO_SEPARATE;
use crate::{Cuts, Discretizer, Error, Histogram, Shortfall, Significance, Trace};
use search::{BestEdges, Neighbours, Segment, Segments};

pub use search::Trend;

/// Added to both counts of a bin that lacks events or non-events, whose value would be infinite.
const CORRECTION: f64 = 0.5;
/// Keeps rounding from refusing a bin that is just at a limit, such as 7 rows for 0.07 of 100.
const SLACK: f64 = 1.0 - 1e-12;
/// The least share of a bin, and of a rare flag's.
const USUAL_SHARE: f64 = 0.05;
const FLAG_SHARE: f64 = 0.001;
/// [`Trend::Auto`] takes a turn only for this many times the information value,
const TURN_RATIO: f64 = 1.1;
/// and only for this much more of it on the scale of chi-square, which noise seldom gives.
const TURN_CHI_SQUARE: f64 = 10.0;

/// The bins with the greatest information value, `Σ (pᵢ − qᵢ) ln(pᵢ / qᵢ)`, among those that meet
/// the constraints. `pᵢ` and `qᵢ` are a bin's shares of the [events](Histogram::event) and of the
/// non-events. All shares count the missing cells' rows too.
///
/// The search is exact over the candidate cuts: every midpoint of up to 128 values, or else the
/// percentiles and a decision tree's splits. With more than two classes it maximises the mutual
/// information, and only the constraints on size apply. It also [groups](Discretizer::groups) categories.
///
/// ```
/// use discretize::{Discretizer, Histogram, Optimal, Trend};
///
/// // The event rates are 1/4, 3/4 and 1/4.
/// let values = [1.0, 1.0, 1.0, 1.0, 2.0, 2.0, 2.0, 2.0, 3.0, 3.0, 3.0, 3.0];
/// let column = Histogram::new(&values, &[1, 0, 0, 0, 1, 1, 1, 0, 1, 0, 0, 0])?;
/// assert_eq!(Optimal::new().trend(Trend::Peak).cuts(&column).points(), [1.5, 2.5]);
/// assert_eq!(Optimal::new().trend(Trend::Descending).cuts(&column).points(), [2.5]);
/// # Ok::<(), discretize::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Optimal {
    trend: Trend,
    /// Nothing unless it was given.
    min_share: Option<f64>,
    max_bins: usize,
    min_events: f64,
    min_non_events: f64,
    min_difference: f64,
    max_p: Option<Significance>,
    rare: Option<f64>,
}

impl Default for Optimal {
    fn default() -> Self {
        Self {
            trend: Trend::Auto,
            min_share: None,
            max_bins: usize::MAX,
            min_events: 1.0,
            min_non_events: 1.0,
            min_difference: 0.0,
            max_p: None,
            rare: None,
        }
    }
}

fn checked_share(name: &'static str, share: f64) -> Result<f64, Error> {
    Error::check((0.0..=1.0).contains(&share), name, "from 0 to 1", share).map(|()| share)
}

fn checked_rows(name: &'static str, rows: f64) -> Result<f64, Error> {
    Error::check(rows >= 0.0 && rows.is_finite(), name, "finite, and 0 or more", rows).map(|()| rows)
}

impl Optimal {
    /// An automatic trend, and in each bin 5% of the rows, an event and a non-event.
    pub fn new() -> Self {
        Self::default()
    }

    /// How the event rate may move from bin to bin.
    #[must_use]
    pub fn trend(self, trend: Trend) -> Self {
        Self { trend, ..self }
    }

    /// The least share of all rows in a bin.
    pub fn min_share(self, share: f64) -> Result<Self, Error> {
        Ok(Self { min_share: Some(checked_share("min-share", share)?), ..self })
    }

    /// The most bins, besides those of missing and special values.
    pub fn max_bins(self, bins: usize) -> Result<Self, Error> {
        Error::check_bins("max-bins", bins).map(|()| Self { max_bins: bins, ..self })
    }

    /// The fewest events in a bin. A bin without one is valued with half a row added to both its counts.
    pub fn min_events(self, rows: f64) -> Result<Self, Error> {
        Ok(Self { min_events: checked_rows("min-events", rows)?, ..self })
    }

    /// The fewest non-events in a bin.
    pub fn min_non_events(self, rows: f64) -> Result<Self, Error> {
        Ok(Self { min_non_events: checked_rows("min-non-events", rows)?, ..self })
    }

    /// The least difference between the event rates of neighbours. They are never equal.
    pub fn min_difference(self, difference: f64) -> Result<Self, Error> {
        Ok(Self { min_difference: checked_share("min-difference", difference)?, ..self })
    }

    /// The greatest p-value between neighbours, by the two-sided z-test of two proportions.
    pub fn max_p(self, p: f64) -> Result<Self, Error> {
        Error::check(p > 0.0 && p <= 1.0, "max-p", "above 0, and at most 1", p)?;
        Ok(Self { max_p: (p < 1.0).then_some(Significance(p)), ..self })
    }

    /// Pools the categories that each have less than this share of the rows. By default that is 1%,
    /// or if it is less, the share in which 50 rows from outside the largest class are to be expected.
    pub fn rare(self, share: f64) -> Result<Self, Error> {
        Ok(Self { rare: Some(checked_share("rare", share)?), ..self })
    }

    /// The best lawful bins of these items, and the trend that they were held to.
    fn solve(&self, running: &PrefixSums, totals: &ClassWeights, trend: Trend) -> (Trend, BestEdges) {
        let edges = candidates::edges(running, totals.rows, self.min_share.unwrap_or(USUAL_SHARE));
        let segments = Segments::new(edges, |start, end| self.segment(running, totals, start, end));
        let neighbours = totals.is_binary().then(|| Neighbours {
            difference: self.min_difference * SLACK,
            chi_square: self.max_p.map(|p| p.threshold(1)),
        });
        let trends = match trend {
            _ if !totals.is_binary() => &[Trend::None][..],
            Trend::Auto => &[Trend::Ascending, Trend::Descending, Trend::Peak, Trend::Valley],
            _ => &[trend],
        };
        let mut found = segments.best(trends, neighbours, self.max_bins);
        let values: Vec<f64> = found.iter().map(|binning| binning.value).collect();
        let chosen = if trends.len() > 1 { chosen_trend(&values, totals) } else { 0 };
        (trends[chosen], found.swap_remove(chosen))
    }

    /// The items between two edges as one bin, if that is lawful.
    #[inline]
    fn segment(&self, running: &PrefixSums, totals: &ClassWeights, start: usize, end: usize) -> Option<Segment> {
        let rows = running.rows(start, end);
        if rows <= 0.0 || rows < self.min_share.unwrap_or(USUAL_SHARE) * totals.rows * SLACK {
            return None;
        }
        let [all_events, all_others] = totals.by_class[..] else {
            // The mutual information, less a term that every binning shares.
            let within = running.counts(start, end).map(|count| Computed.of(count)).sum::<f64>() - Computed.of(rows);
            return Some(Segment { value: within / totals.rows, rate: 0.0, rows });
        };
        let events = running.count(start, end, 0);
        let others = running.count(start, end, 1);
        (events >= self.min_events * SLACK && others >= self.min_non_events * SLACK).then(|| {
            let added = if events.min(others) == 0.0 { CORRECTION } else { 0.0 };
            let p = (events + added) / all_events;
            let q = (others + added) / all_others;
            Segment { value: (p - q) * libm::log(p / q), rate: events / (events + others), rows }
        })
    }

    /// The trend and the cuts, unless there is nothing to separate.
    fn fit(&self, column: &Histogram) -> Option<(Trend, Cuts)> {
        let totals = ClassWeights::of(column)?;
        let (trend, binning) = self.solve(&PrefixSums::of_values(column, &totals.classes), &totals, self.trend);
        Some((trend, cuts_at(column, &binning.edges)))
    }

    fn speaks_of_events(&self) -> bool {
        self.has_direction()
            || self.min_events.max(self.min_non_events) > 1.0
            || self.min_difference > 0.0
            || self.max_p.is_some()
    }
}

/// Picks among the values of the ascending, descending, peak and valley bins.
fn chosen_trend(values: &[f64], totals: &ClassWeights) -> usize {
    let better = |first: usize| first + usize::from(values[first + 1] > values[first] + crate::TIE);
    let monotonic = better(0);
    let turning = better(2);
    let chi_square = (values[turning] - values[monotonic]) * totals.by_class[0] * totals.by_class[1] / totals.rows;
    if values[turning] > TURN_RATIO * values[monotonic] && chi_square > TURN_CHI_SQUARE { turning } else { monotonic }
}

/// The classes that have rows, those of the missing cells included. Of two, the event is first.
struct ClassWeights {
    classes: Vec<usize>,
    by_class: Vec<f64>,
    rows: f64,
}

impl ClassWeights {
    /// Nothing without two values and two classes among them.
    fn of(column: &Histogram) -> Option<Self> {
        if column.values().len() < 2 || column.present_classes().count() < 2 {
            return None;
        }
        let all = column.class_weights();
        let classes: Vec<usize> = match column.event() {
            Some((event, other)) => vec![event, other],
            None => (0..all.len()).filter(|&class| all[class] > 0.0).collect(),
        };
        Some(Self { by_class: classes.iter().map(|&class| all[class]).collect(), classes, rows: all.iter().sum() })
    }

    fn is_binary(&self) -> bool {
        self.classes.len() == 2
    }
}

impl Discretizer for Optimal {
    fn has_direction(&self) -> bool {
        !matches!(self.trend, Trend::Auto | Trend::None)
    }

    fn bytes_per_count(&self) -> usize {
        size_of::<f64>()
    }

    fn cuts(&self, column: &Histogram) -> Cuts {
        self.fit(column).map(|(_, cuts)| cuts).unwrap_or_default()
    }

    fn trace(&self, column: &Histogram) -> Trace {
        let Some((trend, cuts)) = self.fit(column) else { return Trace::new("", NOTHING_TO_SEPARATE, Cuts::default()) };
        let stopped = match trend {
            _ if cuts.points().is_empty() => "no cut both meets the constraints and adds information",
            Trend::Ascending => "these are the best ascending bins",
            Trend::Descending => "these are the best descending bins",
            Trend::Peak => "these are the best bins with at most one peak",
            Trend::Valley => "these are the best bins with at most one valley",
            Trend::Auto | Trend::None => "these are the best bins of any trend",
        };
        self.weighed(column, Trace::new("", stopped, cuts))
    }

    fn is_grouping(&self) -> bool {
        true
    }

    fn for_flags(&self) -> Option<Box<dyn Discretizer>> {
        let rare = self.rare.or(Some(FLAG_SHARE));
        let method = Self { min_share: Some(FLAG_SHARE), max_bins: self.max_bins.min(2), rare, ..*self };
        self.min_share.is_none().then(|| Box::new(method) as _)
    }

    fn groups(&self, column: &Histogram) -> Vec<Vec<usize>> {
        let Some(totals) = ClassWeights::of(column) else { return vec![(0..column.values().len()).collect()] };
        categories::groups(column, &totals, self.rare, |running| self.solve(running, &totals, Trend::None).1)
    }

    fn shortfall(&self, bins: usize, classes: usize) -> Option<Shortfall> {
        if classes > 2 && self.speaks_of_events() {
            return Some(Shortfall::NeedsTwoClasses);
        }
        (bins < 2 && classes > 1 && self.max_bins > 1).then_some(Shortfall::NoLawfulCut)
    }
}
