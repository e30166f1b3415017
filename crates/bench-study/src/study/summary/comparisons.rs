//! Pipelines set against each other on one dataset, and against their leaky twins.

use super::cell::Pairing;
use super::{CellSummary, Summary};
use crate::metrics::stats::{Chances, Estimate, Outcome, corrected_chances, corrected_difference, couples, holm};

/// Pipeline `a` less pipeline `b`, in the ranking measure, on the same splits.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PairedTest {
    /// The dataset's position.
    pub dataset: usize,
    /// The training share, where the resampling has one.
    pub ratio: Option<f64>,
    /// The position of the pipeline with the better mean over the ratios.
    pub a: usize,
    /// The other's position.
    pub b: usize,
    /// By the corrected resampled t-test. If every split gives the same difference other than 0, only its mean is a
    /// number. With one test file it is by DeLong's test, or the paired t-test over the rows.
    pub difference: Estimate,
    /// Corrected over the pairs at this dataset and ratio: all, or those with the control.
    pub p_holm: f64,
    /// By the Bayesian correlated t-test, if the study has a rope and the differences vary.
    pub chances: Option<Chances>,
}

/// What fitting the cuts on all rows does to the ranking measure.
pub struct Leak {
    pub dataset: usize,
    pub ratio: Option<f64>,
    pub pipeline: usize,
    pub honest: f64,
    pub leaky: f64,
    /// Leaky less honest, with its interval.
    pub gap: f64,
    pub interval: [f64; 2],
}

/// One pipeline beside another on one dataset, at each ratio that has a test.
pub struct Rivalry {
    pub rival: usize,
    pub outcomes: Vec<(Option<f64>, Outcome)>,
    /// The same by the Bayesian test.
    pub practical: Vec<(Option<f64>, Outcome)>,
    /// Whether each leads at some ratio, and one of them significantly.
    pub turns: bool,
}

fn differences(a: &[f64], b: &[f64]) -> Vec<f64> {
    a.iter().zip(b).map(|(a, b)| a - b).filter(|gap| !gap.is_nan()).collect()
}

impl Summary {
    /// `scores` are the dataset's, by pipeline and ratio.
    pub(super) fn compare_within(&mut self, dataset: usize, scores: &[Pairing]) {
        let order = self.scored(dataset);
        let ratios = self.ratios();
        let plan = &self.plan;
        let control = plan.control.map(|control| order.iter().position(|&at| at == control).unwrap_or(usize::MAX));
        let mut tests = Vec::new();
        let mut leaks = Vec::new();
        for at in 0..ratios {
            let cell = |pipeline: usize| -> &CellSummary { &self.cells_of(dataset, pipeline)[at] };
            let of = |pipeline: usize| &scores[pipeline * ratios + at];
            let gaps = |a: usize, b: usize| differences(&of(a).by_split, &of(b).by_split);
            let over_rows = |a: usize, b: usize| Some(of(a).by_row.as_ref()?.less(of(b).by_row.as_ref()?));
            let ratio = cell(0).cell.ratio;
            let first = tests.len();
            for (a, b) in couples(order.len(), control).map(|(a, b)| (order[a], order[b])) {
                let gaps = gaps(a, b);
                let difference = corrected_difference(&gaps, cell(a).test_to_train);
                let Some(difference) = difference.or_else(|| over_rows(a, b).filter(|own| !own.p.is_nan())) else {
                    continue;
                };
                let merits: Vec<f64> = gaps.iter().map(|&gap| plan.rank_by.merit(gap)).collect();
                let chances = plan.rope.and_then(|rope| corrected_chances(&merits, cell(a).test_to_train, rope));
                tests.push(PairedTest { dataset, ratio, a, b, difference, p_holm: difference.p, chances });
            }
            let adjusted = holm(&tests[first..].iter().map(|test| test.p_holm).collect::<Vec<_>>());
            tests[first..].iter_mut().zip(adjusted).for_each(|(test, p)| test.p_holm = p);

            let twins = plan.pipelines.iter().enumerate().filter_map(|(twin, plan)| Some((twin, plan.leaky_twin_of?)));
            let mean = |pipeline: usize| cell(pipeline).spread(plan.rank_by).mean;
            leaks.extend(twins.filter(|&(twin, pipeline)| cell(twin).failed + cell(pipeline).failed == 0).map(
                |(twin, pipeline)| Leak {
                    dataset,
                    ratio,
                    pipeline,
                    honest: mean(pipeline),
                    leaky: mean(twin),
                    gap: mean(twin) - mean(pipeline),
                    interval: Estimate::interval(corrected_difference(
                        &gaps(twin, pipeline),
                        cell(pipeline).test_to_train,
                    )),
                },
            ));
        }
        self.tests.extend(tests);
        self.leaks.extend(leaks);
    }

    /// A dataset's tests that a pipeline is in, each as seen from it.
    pub fn tests_of(&self, dataset: usize, pipeline: usize) -> impl Iterator<Item = PairedTest> {
        let own = &self.tests[self.tests.partition_point(|test| test.dataset < dataset)..];
        let own = own.iter().take_while(move |test| test.dataset == dataset);
        own.filter(move |test| test.a == pipeline || test.b == pipeline).map(move |test| match test.a == pipeline {
            true => test.clone(),
            false => {
                let difference = test.difference.negated();
                let chances = test.chances.map(Chances::flipped);
                PairedTest { a: test.b, b: test.a, difference, chances, ..*test }
            }
        })
    }

    pub fn outcome(&self, test: &PairedTest) -> Outcome {
        Outcome::of_test(test.p_holm, self.plan.rank_by.merit(test.difference.mean))
    }

    /// The pipeline that the others are set against on a dataset: the control, or else the best.
    pub fn reference(&self, dataset: usize) -> Option<usize> {
        self.plan.control.or_else(|| self.best_first(dataset).first().copied())
    }

    /// A pipeline beside each other contender that it was tested with on a dataset, from the best.
    pub fn rivalries(&self, dataset: usize, pipeline: usize) -> Vec<Rivalry> {
        let tests: Vec<PairedTest> = self.tests_of(dataset, pipeline).collect();
        let rivalry = |rival: usize| {
            let own = || tests.iter().filter(|test| test.b == rival);
            let leads = |sign: f64| own().any(|test| sign * test.difference.mean > 0.0);
            let is_significant = |test| matches!(self.outcome(test), Outcome::Better | Outcome::Worse);
            Rivalry {
                rival,
                turns: leads(1.0) && leads(-1.0) && own().any(is_significant),
                outcomes: own().map(|test| (test.ratio, self.outcome(test))).collect(),
                practical: own().map(|test| (test.ratio, Outcome::of_chances(test.chances))).collect(),
            }
        };
        self.best_first(dataset).into_iter().map(rivalry).filter(|rivalry| !rivalry.outcomes.is_empty()).collect()
    }

    /// The mean gap of the leaks, and the one that does most for its pipeline, if any does something for it.
    pub fn leak_size(&self) -> Option<(f64, Option<&Leak>)> {
        let known = self.leaks.iter().filter(|leak| !leak.gap.is_nan());
        let merit = |leak: &Leak| self.plan.rank_by.merit(leak.gap);
        let largest = known.clone().max_by(|a, b| merit(a).total_cmp(&merit(b)))?;
        let mean = known.clone().map(|leak| leak.gap).sum::<f64>() / known.count() as f64;
        Some((mean, Some(largest).filter(|leak| merit(leak) > 1e-12)))
    }
}
