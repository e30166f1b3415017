//! Two ways to keep finding the lowest-scoring pair of intervals, which give the same order.
//!
//! A pair is known by its left interval. Its key holds its score above that number, so the smallest key is the lowest pair,
//! and the leftmost on a tie.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::data::ordered_bits;

pub(super) const NO_PAIR: u64 = u64::MAX;

pub(super) trait PairQueue {
    /// Room for the key of each interval's pair. `places` is a power of two.
    fn first_keys(&mut self, places: usize) -> &mut [u64];

    /// Once those are written.
    fn start(&mut self);

    /// There must be a pair.
    fn lowest(&mut self) -> u64;

    /// After the lowest was merged, gives new keys to the pair before it and its own, and drops the one after it.
    fn replace(&mut self, before: (usize, u64), own: (usize, u64), after: usize);
}

/// A tournament tree, for a short column.
#[derive(Default)]
pub(super) struct Tournament(Vec<u64>);

impl PairQueue for Tournament {
    #[inline(always)]
    fn first_keys(&mut self, places: usize) -> &mut [u64] {
        self.0.clear();
        self.0.resize(2 * places, NO_PAIR);
        &mut self.0[places..]
    }

    #[inline(always)]
    fn start(&mut self) {
        let tree = self.0.as_mut_slice();
        for node in (1..tree.len() / 2).rev() {
            tree[node] = tree[2 * node].min(tree[2 * node + 1]);
        }
    }

    #[inline(always)]
    fn lowest(&mut self) -> u64 {
        self.0[1]
    }

    /// The three leaves are mostly close, so their paths to the root soon join.
    #[inline(always)]
    fn replace(&mut self, before: (usize, u64), own: (usize, u64), after: usize) {
        let (tree, leaves) = (self.0.as_mut_slice(), [before, own, (after, NO_PAIR)]);
        let mut nodes = leaves.map(|leaf| tree.len() / 2 + leaf.0);
        nodes.iter().zip(leaves).for_each(|(&node, leaf)| tree[node] = leaf.1);
        let pairs = tree.as_chunks_mut::<2>().0;
        let mut key = NO_PAIR;
        for _ in 0..=(nodes[0] ^ nodes[2]).ilog2() {
            nodes = nodes.map(|node| node / 2);
            let keys = nodes.map(|node| pairs[node][0].min(pairs[node][1]));
            nodes.iter().zip(keys).for_each(|(&node, key)| pairs[node / 2][node % 2] = key);
            key = keys[0];
        }
        let mut node = nodes[0];
        while node > 1 {
            key = key.min(tree[node ^ 1]);
            node /= 2;
            tree[node] = key;
        }
    }
}

/// Each doubling of the score has 2 to this power buckets, from [`LEAST_SCORE`] up.
const BUCKET_BITS: u32 = 5;
const BUCKETS: usize = 512;
const LEAST_SCORE: f64 = 1.0 / 128.0;

/// Rounds of merges at about one score, for a long column. A pair waits unsorted in its score's bucket until that round
/// comes, and by then most have been replaced. The next pair is then known before the last merge's scores are.
#[derive(Default)]
pub(super) struct Rounds {
    /// Each pair's present key. Any other that is kept for it is out of date.
    keys: Vec<u64>,
    buckets: Vec<Vec<u64>>,
    /// The buckets before this one have had their round.
    waiting: usize,
    /// The rest of this round, in falling order.
    round: Vec<u64>,
    /// The pairs that came too late for their bucket.
    late: BinaryHeap<Reverse<u64>>,
}

impl Rounds {
    #[inline(always)]
    fn bucket(key: u64) -> usize {
        let place = |bits: u64| bits >> (f64::MANTISSA_DIGITS - 1 - BUCKET_BITS);
        (place(key).saturating_sub(place(ordered_bits(LEAST_SCORE))) as usize).min(BUCKETS - 1)
    }

    #[inline(always)]
    fn set(&mut self, (pair, key): (usize, u64)) {
        self.keys[pair] = key;
        match Self::bucket(key) {
            bucket if bucket < self.waiting => self.late.push(Reverse(key)),
            bucket => self.buckets[bucket].push(key),
        }
    }

    fn next_round(&mut self) {
        std::mem::swap(&mut self.round, &mut self.buckets[self.waiting]);
        self.waiting += 1;
        let (mask, mut kept) = (self.keys.len() - 1, 0);
        for at in 0..self.round.len() {
            let key = self.round[at];
            self.round[kept] = key;
            kept += usize::from(self.keys[key as usize & mask] == key);
        }
        self.round.truncate(kept);
        self.round.sort_unstable();
        self.round.reverse();
    }
}

impl PairQueue for Rounds {
    fn first_keys(&mut self, places: usize) -> &mut [u64] {
        self.keys.clear();
        self.keys.resize(places, NO_PAIR);
        &mut self.keys
    }

    fn start(&mut self) {
        self.buckets.resize(BUCKETS, Vec::new());
        self.buckets.iter_mut().chain([&mut self.round]).for_each(Vec::clear);
        self.late.clear();
        self.waiting = 0;
        self.keys.iter().take_while(|&&key| key != NO_PAIR).for_each(|&key| self.buckets[Self::bucket(key)].push(key));
    }

    #[inline(always)]
    fn lowest(&mut self) -> u64 {
        loop {
            let next = self.round.last().copied().unwrap_or(NO_PAIR);
            let key = match self.late.peek() {
                Some(&Reverse(late)) if late <= next => self.late.pop().map_or(late, |late| late.0),
                _ if self.round.pop().is_some() => next,
                _ => {
                    self.next_round();
                    continue;
                }
            };
            if self.keys[key as usize & (self.keys.len() - 1)] == key {
                return key;
            }
        }
    }

    #[inline(always)]
    fn replace(&mut self, before: (usize, u64), own: (usize, u64), after: usize) {
        self.keys[after] = NO_PAIR;
        self.set(before);
        self.set(own);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::counting::mix;

    #[test]
    fn both_queues_give_the_pairs_in_one_order() {
        let key = |pair: usize, turn: usize| {
            // Many ties, and scores beyond the buckets at both ends.
            let score = 1.3_f64.powi((mix((turn << 16 | pair) as u64) % 70) as i32 - 30);
            (pair, ordered_bits(score) & !1023 | pair as u64)
        };
        let order = |queue: &mut dyn FnMut(Option<[(usize, u64); 3]>) -> u64| {
            let mut left: Vec<usize> = (0..1000).collect();
            let mut keys = vec![queue(None)];
            for turn in 1..999 {
                let at = left.binary_search(&(keys[turn - 1] as usize & 1023)).unwrap();
                let after = (left.remove(at + 1), 0);
                let own = if at + 1 == left.len() { (left[at], NO_PAIR) } else { key(left[at], turn) };
                keys.push(queue(Some([if at == 0 { own } else { key(left[at - 1], turn) }, own, after])));
            }
            keys
        };
        fn turn(queue: &mut impl PairQueue, change: Option<[(usize, u64); 3]>) -> u64 {
            change.into_iter().for_each(|[before, own, after]| queue.replace(before, own, after.0));
            queue.lowest()
        }
        let (mut tournament, mut rounds) = (Tournament::default(), Rounds::default());
        for keys in [tournament.first_keys(1024), rounds.first_keys(1024)] {
            (0..999).for_each(|pair| keys[pair] = key(pair, 0).1);
        }
        tournament.start();
        rounds.start();
        assert_eq!(order(&mut |change| turn(&mut rounds, change)), order(&mut |change| turn(&mut tournament, change)));
    }
}
