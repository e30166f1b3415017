//! `auto`: a stacked ensemble. Fits its members, and their weights on out-of-fold predictions.

mod bagging;
mod compact;
mod counting;
mod effects;
mod member;
mod record;
mod stack;
mod weights;

use std::collections::BTreeMap;

use super::boosting::additive::{model_of, own_tables, strongest, to_six_decimals};
use super::boosting::bag::Bag;
use super::boosting::derived::{Derived, OutOfFold};
use super::boosting::fine_bins::{FineBins, MOST_BINS, fine_bins};
use super::boosting::folds::Folds;
use super::boosting::monotone;
use super::boosting::options::BoostingOptions;
use super::boosting::residuals::Residuals;
use super::boosting::tree::{BinnedMatrix, BoostedTrees, RandomTrees};
use crate::data::positive::Positive;
use crate::{Binned, Error, Training};
pub(crate) use member::Member;
pub(crate) use stack::Stack;

/// The trees take up what the tables would still gain in later rounds.
const ADDITIVE: BoostingOptions = BoostingOptions { max_rounds: 100, ..BoostingOptions::ADDITIVE };
/// The trees share what the tables leave of so many bytes of a file, and always have the second.
const FILE_BYTES: (usize, usize) = (9_000_000, 2_000_000);
/// The numbers that all rates may take in a file, about 2 MB.
const RATE_NUMBERS: usize = 500_000;
/// A wide table with many classes gets fewer bins, so that its tables have about this many numbers.
const TABLE_NUMBERS: usize = 300_000;
const FEWEST_BINS: usize = 16;
/// The fewest groups that a numeric column's bins are joined into for the boosted trees.
const FEWEST_GROUPS: usize = 32;
/// Beyond so many scores in a bag, three copies of it would take too much memory.
const MOST_SCORES_SIDE_BY_SIDE: usize = 20_000_000;
/// So many of the strongest attributes are favoured before the derived columns.
const MOST_FAVOURED: usize = 8;

/// A stacked ensemble: the most accurate classifier, with nothing to tune.
///
/// Its log scores are a weighted sum of those of an [`Additive`](crate::Additive) model, of three kinds of
/// gradient-boosted trees, of deep random trees and of a linear discriminant. The weights are fitted on out-of-fold
/// predictions, which also calibrates the sum. A member that adds nothing is dropped;
/// [`Model::members`](crate::Model::members) tells which.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Auto {
    /// Columns of numbers, or of declared categories, along which the positive class's probability never falls.
    pub rising: Vec<String>,
    /// Those along which it never rises.
    pub falling: Vec<String>,
    /// The class that `rising` and `falling` speak of; by default the [dataset's](crate::Dataset::positive).
    pub positive: Option<String>,
    /// Whether to fit a smaller model, which can be written as SQL. It has no random trees, and fewer boosted ones.
    pub compact: bool,
}

/// The settings of a member that is boosted trees.
fn options_of(member: Member, is_compact: bool) -> BoostingOptions {
    let full = match member {
        Member::Trees => BoostingOptions::SHARP_TREES,
        Member::DerivedTrees => BoostingOptions::DERIVED_TREES,
        _ => BoostingOptions::TREES,
    };
    if is_compact { compact::options(&full) } else { full }
}

/// What the bags have added to the rows that they hold out, by row and output, since their scores were `before`.
fn gained<'a>(bags: &[Bag<'_>], before: impl Iterator<Item = &'a f32>) -> Vec<f64> {
    bags.iter().flat_map(Bag::held_out_scores).zip(before).map(|(after, before)| f64::from(after - before)).collect()
}

/// About how many bytes the counts and the tables take in a file, with each forest's groups.
fn table_bytes(columns: FineBins<'_>) -> usize {
    let names = columns.summary.schema.attributes.iter().flat_map(|attribute| attribute.values.iter().flatten());
    let slots: usize = (0..columns.len()).map(|attribute| columns.size(attribute)).sum();
    slots * (18 * columns.summary.classes() + 14) + names.map(String::len).sum::<usize>()
}

/// The first so many sums of the texts' scores, by row of the folds and output.
fn summed_scores(training: &Training<'_>, folds: &Folds, texts: &[Vec<usize>], length: usize) -> Vec<f64> {
    let mut sums = vec![0.0; length];
    for (output, &attribute) in texts.iter().flat_map(|text| text.iter().enumerate()) {
        let own = folds.read(training, |rows| rows.numbers(attribute, &mut Vec::new()).to_vec());
        let cells = sums.iter_mut().skip(output).step_by(folds.outputs.len()).zip(own);
        cells.filter(|cell| !cell.1.is_nan()).for_each(|(sum, own)| *sum += own);
    }
    sums
}

impl Auto {
    pub(crate) fn check(&self) -> Result<(), Error> {
        monotone::check(&self.rising, &self.falling)
    }

    /// `texts` has for each text the attributes that hold its scores, by output. It also gives the weight of their sum.
    pub(crate) fn fit(
        &self,
        binned: &Binned<'_>,
        positive: Option<Positive>,
        texts: &[Vec<usize>],
    ) -> Result<(Stack, Option<f64>), Error> {
        let mut stack = self.stacked(binned, positive, texts)?;
        let of_words = stack.weights.drain(Member::ALL.len()..).next().flatten();
        Ok((Stack { is_compact: self.compact, ..stack }, of_words))
    }

    fn stacked(&self, binned: &Binned<'_>, positive: Option<Positive>, texts: &[Vec<usize>]) -> Result<Stack, Error> {
        let training = binned.training;
        let summary = &*binned.summary;
        let most_bins = TABLE_NUMBERS / (summary.contingencies.len() * (summary.classes() + 1)).max(1);
        let mut fine = fine_bins(binned, most_bins.clamp(FEWEST_BINS, MOST_BINS))?;
        monotone::join_empty([&self.rising, &self.falling], binned, &mut fine);
        let columns = FineBins { summary, fine: &fine };
        let folds = &Folds::new(training, columns);
        let signs = monotone::signs([&self.rising, &self.falling], columns, positive)?;
        let mut tables = own_tables(training, columns, folds, (&signs, positive), &ADDITIVE, 15)?;
        if columns.len() == 0 || folds.all.len() == 1 || !folds.outputs.has_two_classes() {
            return Ok(Stack::without_members(model_of(columns, &tables)));
        }
        let prior = folds.outputs.prior(summary);
        let from_prior: Vec<Bag<'_>> =
            tables.bags.iter().map(|bag| Bag::new(training, folds, &bag.held_out, &prior)).collect();
        let mut scores =
            vec![(Member::Additive, gained(&tables.bags, from_prior.iter().flat_map(Bag::held_out_scores)))];

        let residuals = Residuals::new(&mut tables.bags);
        tables.bags.iter_mut().for_each(|bag| bag.derivatives = Vec::new());
        let strongest = strongest(training, columns, &signs, &tables, &residuals)?;
        let rate_numbers = if self.compact { compact::RATE_NUMBERS } else { RATE_NUMBERS };
        let (derived, OutOfFold { groups: derived_groups, mut discriminant }) =
            Derived::fit(training, columns, &strongest, &residuals, rate_numbers)?;
        let (first, rest) = strongest.split_at(strongest.len().min(MOST_FAVOURED));
        let with_derived = [first, &Vec::from_iter(columns.len()..columns.len() + derived_groups.len()), rest].concat();
        let bytes = FILE_BYTES.0.saturating_sub(table_bytes(columns) + derived.bytes()).max(FILE_BYTES.1);
        let bytes_a_forest = if self.compact { compact::TREE_BYTES / 3 * from_prior.len() } else { bytes / 5 };

        let kinds = [
            (Member::Interactions, &tables.bags, 20..35),
            (Member::Trees, &from_prior, 35..60),
            (Member::DerivedTrees, &from_prior, 60..80),
        ];
        // A lone bag leaves threads idle, so its forests then grow side by side, and the slowest reports the progress.
        let is_side_by_side = matches!(&from_prior[..], [only] if only.scores.len() <= MOST_SCORES_SIDE_BY_SIDE);
        // On a long table all the trees have the same groups, and share their matrix.
        let mut matrices = BTreeMap::new();
        let mut matrix_with = |groups: usize| {
            let groups = groups.clamp(FEWEST_GROUPS, MOST_BINS + 1);
            matrices.entry(groups).or_insert_with(|| BinnedMatrix::new(columns, folds, &signs, groups)).clone()
        };
        let of_kinds =
            kinds.each_ref().map(|kind| matrix_with(folds.len() / options_of(kind.0, self.compact).rows_per_group));
        let grow = |kind: usize| {
            let (member, starts, progress) = kinds[kind].clone();
            let options = options_of(member, self.compact);
            let (derived, favoured) = match member {
                Member::DerivedTrees => (&derived_groups[..], &with_derived),
                _ => (&[][..], &strongest),
            };
            let matrix = of_kinds[kind].clone().with_derived(derived);
            let (mut bags, stream) = (starts.clone(), progress.start as u64);
            let progress = if !is_side_by_side {
                progress
            } else if member == Member::Trees {
                20..80
            } else {
                0..0
            };
            let trees = BoostedTrees { training, columns, matrix: &matrix, favoured, options: &options };
            let forest = trees.fit(&mut bags, bytes_a_forest, stream, progress)?;
            Ok((gained(&bags, starts.iter().flat_map(Bag::held_out_scores)), (member, forest, matrix, options)))
        };
        let count = kinds.len() - usize::from(derived_groups.is_empty());
        let grown: Result<Vec<_>, Error> = if is_side_by_side {
            training.map(count, grow).into_iter().collect()
        } else {
            (0..count).map(grow).collect()
        };
        let (gains, mut boosted): (Vec<_>, Vec<_>) = grown?.into_iter().unzip();
        scores.extend(
            boosted.iter().zip(gains).filter(|own| !own.0.1.trees.is_empty()).map(|(own, gains)| (own.0, gains)),
        );

        let matrix = if self.compact { of_kinds[0].clone() } else { matrix_with(MOST_BINS + 1) };
        let random = RandomTrees { training, columns, matrix: &matrix, folds };
        let mut random_trees = 0;
        if !self.compact && !random.usable().is_empty() {
            let of_random;
            (of_random, random_trees) = random.out_of_fold(from_prior.len(), 2 * bytes / 5)?;
            scores.push((Member::RandomTrees, of_random));
        }
        discriminant.truncate(scores[0].1.len());
        scores.extend(derived.discriminant.is_some().then_some((Member::Discriminant, discriminant)));
        scores.extend(
            (!texts.is_empty()).then(|| (Member::Words, summed_scores(training, folds, texts, scores[0].1.len()))),
        );
        training.progress(90, 100)?;

        let whole = tables.finish(training)?;
        let mut stack = Stack::without_members(model_of(columns, &tables));
        stack.weights.resize(Member::Words as usize + 1, None);
        let tried = scores.iter().map(|member| member.0).chain(boosted.iter().map(|member| member.0));
        tried.for_each(|member| stack.weights[member as usize] = Some(0.0));
        let Some(weighing) = weights::weigh(summary, folds, &scores) else { return Ok(stack) };
        scores
            .iter()
            .zip(weighing.weights)
            .for_each(|(member, weight)| stack.weights[member.0 as usize] = Some(weight));
        let reference = folds.outputs.reference.map_or(0.0, |class| weighing.intercept[class]);
        stack.intercept =
            folds.outputs.classes.iter().map(|&class| to_six_decimals(weighing.intercept[class] - reference)).collect();

        let from_tables = whole.map_or(tables.bags, |whole| vec![whole]);
        boosted.retain(|member| stack.weight(member.0) > 0.0);
        if self.compact {
            compact::keep_bags(&mut Vec::from_iter(boosted.iter_mut().map(|own| (stack.weight(own.0), &mut own.1))));
        }
        let finish = |at: usize| {
            let (member, forest, matrix, options) = &boosted[at];
            let starts = if *member == Member::Interactions { &from_tables } else { &from_prior };
            let mut forest =
                BoostedTrees { training, columns, matrix, favoured: &[], options }.refit(forest.clone(), starts)?;
            if self.compact {
                forest.settle(columns, matrix, folds, &derived.knows_missing());
            }
            Ok::<_, Error>((*member, forest))
        };
        for finished in training.map(boosted.len(), finish) {
            match finished? {
                (Member::Interactions, forest) => stack.interactions = Some(forest),
                (Member::Trees, forest) => stack.trees = Some(forest),
                (_, forest) => stack.derived_trees = Some(forest),
            }
        }
        stack.random_trees = (stack.weight(Member::RandomTrees) > 0.0).then(|| random.fit(random_trees)).transpose()?;
        stack.derived = match (stack.derived_trees.is_some(), stack.weight(Member::Discriminant) > 0.0) {
            (true, _) => derived,
            (false, is_kept) => {
                Derived { discriminant: derived.discriminant.filter(|_| is_kept), ..Derived::default() }
            }
        };
        Ok(stack)
    }
}
