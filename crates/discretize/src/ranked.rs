use std::cell::RefCell;

use foldhash::HashMap;

use crate::{Cuts, MISSING};

/// A numeric column sorted once: its distinct values, and each row's place among them.
///
/// Ranks use no labels, so ranking before a split leaks nothing. NaN is a missing cell.
#[derive(Clone, Debug, PartialEq)]
pub struct RankedColumn {
    pub(crate) distinct: Vec<f64>,
    pub(crate) ranks: Ranks,
}

/// The narrowest integers that hold the ranks. A missing cell ranks after every value.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Ranks {
    Byte(Vec<u8>),
    Short(Vec<u16>),
    Long(Vec<u32>),
}

/// Evaluates `$body` for whichever width the ranks have.
macro_rules! with_ranks {
    ($column:expr, $ranks:ident => $body:expr) => {
        match &$column.ranks {
            $crate::ranked::Ranks::Byte($ranks) => $body,
            $crate::ranked::Ranks::Short($ranks) => $body,
            $crate::ranked::Ranks::Long($ranks) => $body,
        }
    };
}
pub(crate) use with_ranks;

thread_local! {
    static BIN_OF_RANK: RefCell<Vec<u32>> = const { RefCell::new(Vec::new()) };
}

impl RankedColumn {
    /// Ranks the values.
    pub fn new(values: &[f64]) -> Self {
        // Measured data repeats itself, so hashing first leaves far less to sort.
        let mut seen: HashMap<u64, u32> = HashMap::default();
        let mut codes: Vec<u32> = values
            .iter()
            .map(|&value| {
                // Adding zero makes −0 and 0 one value.
                let canonical = if value.is_nan() { f64::NAN.abs() } else { value + 0.0 };
                let next = seen.len() as u32;
                *seen.entry(canonical.to_bits()).or_insert(next)
            })
            .collect();
        let mut sorted: Vec<(f64, u32)> = seen.into_iter().map(|(bits, code)| (f64::from_bits(bits), code)).collect();
        sorted.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let mut rank_of_code = vec![0; sorted.len()];
        for (rank, &(_, code)) in sorted.iter().enumerate() {
            rank_of_code[code as usize] = rank as u32;
        }
        let distinct: Vec<f64> = sorted.iter().map(|pair| pair.0).filter(|value| !value.is_nan()).collect();
        codes.iter_mut().for_each(|code| *code = rank_of_code[*code as usize]);
        let ranks = match sorted.len() {
            ..=0x100 => Ranks::Byte(codes.iter().map(|&rank| rank as u8).collect()),
            0x101..=0x1_0000 => Ranks::Short(codes.iter().map(|&rank| rank as u16).collect()),
            _ => Ranks::Long(codes),
        };
        Self { distinct, ranks }
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        with_ranks!(self, ranks => ranks.len())
    }

    /// The distinct values, increasing, without NaN.
    #[inline]
    pub fn distinct(&self) -> &[f64] {
        &self.distinct
    }

    /// Replaces `values` with the values of these rows; NaN where missing.
    ///
    /// # Panics
    /// If a row is past the column's end.
    pub fn values(&self, rows: &[u32], values: &mut Vec<f64>) {
        values.clear();
        let value_of = |rank: usize| self.distinct.get(rank).copied().unwrap_or(f64::NAN);
        with_ranks!(self, ranks => values.extend(rows.iter().map(|&row| value_of(ranks[row as usize] as usize))));
    }

    /// Replaces `bins` with the bins of these rows; [`MISSING`] where missing.
    ///
    /// # Panics
    /// If a row is past the column's end.
    pub fn bins(&self, rows: &[u32], cuts: &Cuts, bins: &mut Vec<u32>) {
        bins.clear();
        // A table by rank pays only when enough rows will look into it.
        if rows.len() * 32 < self.distinct.len() {
            let bin_of = |rank: usize| self.distinct.get(rank).map_or(MISSING, |&value| cuts.bin(value) as u32);
            return with_ranks!(self, ranks => bins.extend(rows.iter().map(|&row| bin_of(ranks[row as usize] as usize))));
        }
        BIN_OF_RANK.with_borrow_mut(|bin_of_rank| {
            bin_of_rank.clear();
            for (bin, end) in cuts.ends(&self.distinct).chain([self.distinct.len()]).enumerate() {
                bin_of_rank.resize(end, bin as u32);
            }
            bin_of_rank.push(MISSING);
            let bin_of_rank = bin_of_rank.as_slice();
            with_ranks!(self, ranks => bins.extend(rows.iter().map(|&row| bin_of_rank[ranks[row as usize] as usize])));
        });
    }
}
