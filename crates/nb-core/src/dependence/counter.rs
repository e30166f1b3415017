//! Counts one attribute in ever longer contexts, for just the contexts that a batch of queries has.

use super::Codes;
use super::interner::Interner;
use crate::query::slot;
use crate::{MISSING, UNSEEN};

/// One column in the training patterns and in the queries.
#[derive(Clone, Copy)]
pub(super) struct Paired<'a> {
    pub training: &'a [u32],
    pub query: Codes<'a>,
}

/// A training pattern that still shares its context with some query.
#[derive(Clone, Copy)]
struct Live {
    pattern: u32,
    context: u32,
}

/// A context is a combination of the parents' values; a cell is a context and a value of the
/// attribute. Both are numbered from 1. A query that has a value which is not counted gets 0.
#[derive(Default)]
pub(super) struct Counter {
    classes: usize,
    /// The lowest slot that is counted as a value.
    first_slot: usize,
    live: Vec<Live>,
    contexts: usize,
    interner: Interner,
    pub query_contexts: Vec<u32>,
    pub query_cells: Vec<u32>,
    pub cell_contexts: Vec<u32>,
    totals: Vec<u32>,
    counts: Vec<u32>,
}

impl Counter {
    pub fn new(classes: usize, missing_is_value: bool) -> Self {
        Self { classes, first_slot: slot(if missing_is_value { MISSING } else { 0 }), ..Self::default() }
    }

    /// Puts everything in the one context of no parents.
    pub fn start(&mut self, child: Paired<'_>) {
        let counted = |code: u32| slot(code) >= self.first_slot;
        self.live.clear();
        self.live.extend(
            (0..)
                .zip(child.training)
                .filter(|&(_, &code)| counted(code))
                .map(|(pattern, _)| Live { pattern, context: 1 }),
        );
        self.query_contexts.clear();
        self.query_contexts.extend(child.query.codes.iter().map(|&code| u32::from(code != UNSEEN && counted(code))));
        self.contexts = 2;
    }

    /// Numbers each query's pair of its context and its value in this column.
    fn intern_queries(&mut self, column: Codes<'_>) {
        self.interner.reset(self.contexts * column.slots);
        self.query_cells.clear();
        self.query_cells.extend(self.query_contexts.iter().zip(column.codes).map(|(&context, &code)| {
            if context == 0 || slot(code) < self.first_slot {
                0
            } else {
                self.interner.insert(context as usize * column.slots + slot(code))
            }
        }));
    }

    /// Adds a parent to the contexts.
    pub fn descend(&mut self, parent: Paired<'_>) {
        self.intern_queries(parent.query);
        std::mem::swap(&mut self.query_contexts, &mut self.query_cells);
        self.contexts = self.interner.range();
        let (live, slots) = (self.live.as_mut_slice(), parent.query.slots);
        let mut kept = 0;
        for at in 0..live.len() {
            let Live { pattern, context } = live[at];
            let context = self.interner.get(context as usize * slots + slot(parent.training[pattern as usize]));
            live[kept] = Live { pattern, context };
            kept += usize::from(context != 0);
        }
        self.live.truncate(kept);
    }

    /// Counts the classes in each context and each cell.
    pub fn count(&mut self, child: Paired<'_>, labels: &[u32], weights: &[u32]) {
        self.intern_queries(child.query);
        let (classes, slots) = (self.classes, child.query.slots);
        self.cell_contexts.clear();
        self.cell_contexts.push(0);
        self.cell_contexts.extend(self.interner.keys().iter().map(|&key| (key / slots) as u32));
        for (table, rows) in [(&mut self.totals, self.contexts), (&mut self.counts, self.interner.range())] {
            table.clear();
            table.resize(rows * classes, 0);
        }
        let (totals, counts) = (self.totals.as_mut_slice(), self.counts.as_mut_slice());
        for &Live { pattern, context } in &self.live {
            let (pattern, context) = (pattern as usize, context as usize);
            let cell = self.interner.get(context * slots + slot(child.training[pattern])) as usize;
            let (label, weight) = (labels[pattern] as usize, weights[pattern]);
            totals[context * classes + label] += weight;
            counts[cell * classes + label] += weight;
        }
        // Patterns that match no query were counted into cell 0, which spared a branch.
        counts[..classes].fill(0);
    }

    /// A cell's rows by class, and its context's.
    #[inline(always)]
    pub fn cell(&self, cell: usize) -> (&[u32], &[u32]) {
        let classes = self.classes;
        (
            &self.counts[cell * classes..][..classes],
            &self.totals[self.cell_contexts[cell] as usize * classes..][..classes],
        )
    }

    /// Replaces `logs` with `ln((count + added) / (total + added · values))` by cell and class; 0 for cell 0.
    pub fn smoothed_logs(&self, added: f64, values: f64, logs: &mut Vec<f64>) {
        let table = crate::maths::Logs::new();
        logs.clear();
        logs.resize(self.classes, 0.0);
        for (counts, totals) in (1..self.cell_contexts.len()).map(|cell| self.cell(cell)) {
            logs.extend(counts.iter().zip(totals).map(|(&count, &total)| {
                table.of(f64::from(count) + added) - table.of(f64::from(total) + added * values)
            }));
        }
    }

    /// The same fractions for the first query; nothing if it has no cell.
    pub fn smoothed_terms(&self, added: f64, values: f64) -> Option<Vec<crate::Term>> {
        let (counts, totals) = self.cell(self.query_cells.first().copied().filter(|&cell| cell != 0)? as usize);
        Some(
            counts
                .iter()
                .zip(totals)
                .map(|(&count, &total)| crate::Term::smoothed(count, added, total, added * values))
                .collect(),
        )
    }
}
