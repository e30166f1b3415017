use crate::{Cuts, Histogram, RankedColumn, Table, Trace};

/// How a method's bins for a column fall short of what was asked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Shortfall {
    /// No cut both meets the constraints and adds information, so the column has one bin.
    NoLawfulCut,
    /// The constraints that speak of events were not applied, since there are more than two classes.
    NeedsTwoClasses,
}

/// A way to choose cut points. Only [`cuts`](Self::cuts) has to be written.
///
/// [`Cuts`] is itself a discretizer: it ignores the data, which gives manual cuts.
pub trait Discretizer: Send + Sync {
    /// The cuts for one column.
    fn cuts(&self, column: &Histogram) -> Cuts;

    /// The same cuts, where a method can find them in these rows sooner than a histogram is counted.
    /// It is not for weighted rows.
    fn cuts_without_counts(&self, _column: &RankedColumn, _rows: &[u32]) -> Option<Cuts> {
        None
    }

    /// The same cuts, where a method needs only the smallest finite value and the largest, which is greater.
    fn cuts_of_range(&self, _low: f64, _high: f64) -> Option<Cuts> {
        None
    }

    /// The steps behind [`cuts`](Self::cuts).
    fn trace(&self, column: &Histogram) -> Trace {
        Trace::new("", "the method sets all its cuts at once", self.cuts(column))
    }

    /// The memory that it works in for each value and class of a histogram, so that a caller can refuse a column that
    /// would not fit.
    fn bytes_per_count(&self) -> usize {
        0
    }

    /// Whether it is a test of the classes' counts. Where one class's rows weigh more than another's, it is then given
    /// the rows that each class really has, and not their weights.
    fn tests_counts(&self) -> bool {
        false
    }

    /// Whether it holds the rate of the [event](Histogram::event) to a direction, so that it matters which class that is.
    fn has_direction(&self) -> bool {
        false
    }

    /// Whether its cuts were given to it, and so may have been chosen on any rows.
    fn is_given(&self) -> bool {
        false
    }

    /// The same method with room for a rare value's bin, if only a default of its own forbids that.
    fn for_flags(&self) -> Option<Box<dyn Discretizer>> {
        None
    }

    /// Whether it also joins categories, through [`groups`](Self::groups).
    fn is_grouping(&self) -> bool {
        false
    }

    /// Joins the categories of a column, whose values are their codes and have no order. Each group
    /// lists positions in [`Histogram::values`]. A category that none lists stays on its own.
    fn groups(&self, _column: &Histogram) -> Vec<Vec<usize>> {
        Vec::new()
    }

    /// What a user should be told when the method made so many intervals or groups of a column that has
    /// several values, in a table where so many classes have rows.
    fn shortfall(&self, _bins: usize, _classes: usize) -> Option<Shortfall> {
        None
    }

    /// Whether one column's cuts depend on the others, so that a caller with several columns
    /// must use [`cuts_jointly`](Self::cuts_jointly).
    fn is_joint(&self) -> bool {
        false
    }

    /// The cuts for each numeric column of a table, in order.
    fn cuts_jointly(&self, table: &Table<'_>) -> Vec<Cuts> {
        table.histograms().map(|column| self.cuts(&column)).collect()
    }

    /// The steps behind [`cuts_jointly`](Self::cuts_jointly).
    fn trace_jointly(&self, table: &Table<'_>) -> Vec<Trace> {
        table.histograms().map(|column| self.trace(&column)).collect()
    }
}

impl Discretizer for Cuts {
    fn cuts(&self, _column: &Histogram) -> Cuts {
        self.clone()
    }

    fn is_given(&self) -> bool {
        true
    }
}
