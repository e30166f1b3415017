//! The steps of a trace. The search weighs whole binnings, so these weigh its result.

use super::{ClassWeights, Optimal, candidates};
use crate::data::prefix_sums::{PrefixSums, cut_at};
use crate::{Action, Histogram, TIE, Trace};

impl Optimal {
    /// Adds what each cut of the trace gains, and the best further candidate in each bin with what rules it out.
    pub(super) fn weighed(&self, column: &Histogram, mut trace: Trace) -> Trace {
        let Some(totals) = ClassWeights::of(column) else { return trace };
        let running = PrefixSums::of_values(column, &totals.classes);
        let free = Self { min_share: Some(0.0), min_events: 0.0, min_non_events: 0.0, ..*self };
        let value = |start, end| free.segment(&running, &totals, start, end).map_or(0.0, |segment| segment.value);
        let gain = |start: usize, at: usize, end: usize| value(start, at) + value(at, end) - value(start, end);
        let inner = trace.cuts.points().iter().map(|&cut| column.values().partition_point(|&value| value <= cut));
        let edges: Vec<usize> = [0].into_iter().chain(inner).chain([running.items()]).collect();
        trace.statistic = if totals.is_binary() { "information value added" } else { "nats added" }.to_owned();
        for cut in edges.windows(3) {
            trace.push(Action::Split, cut_at(column, cut[1]), gain(cut[0], cut[1], cut[2]), 0.0);
        }
        let candidates = candidates::edges(&running, totals.rows, self.min_share.unwrap_or(super::USUAL_SHARE));
        for (start, end) in edges.windows(2).map(|bin| (bin[0], bin[1])) {
            let is_lawful = |at: usize| {
                self.segment(&running, &totals, start, at).and(self.segment(&running, &totals, at, end)).is_some()
            };
            let within = candidates
                .iter()
                .rev()
                .filter(|&&at| start < at && at < end)
                .map(|&at| (is_lawful(at), gain(start, at, end), at));
            let Some((is_lawful, gain, at)) = within.max_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1))) else {
                continue;
            };
            trace.push(Action::Reject, cut_at(column, at), gain, 0.0);
            trace.because((gain > TIE).then_some(match () {
                () if !is_lawful => "a part would have too few rows, events or non-events",
                () if edges.len() > self.max_bins => "max-bins is reached",
                () => "it would break the trend, or a limit between neighbours",
            }));
        }
        trace
    }
}
