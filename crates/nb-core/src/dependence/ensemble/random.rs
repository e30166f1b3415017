use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{RngCore, SeedableRng};

/// What a stream of random numbers is for. Each has its own, so that threads change no result.
#[derive(Clone, Copy)]
pub enum Stream {
    Sample,
    CutsOfAttribute(usize),
    ParentsInMember(usize),
}

pub struct Random(ChaCha8Rng);

impl Random {
    pub fn new(seed: u64, stream: Stream) -> Self {
        let mut key = [0; 32];
        key[..8].copy_from_slice(&seed.to_le_bytes());
        let mut generator = ChaCha8Rng::from_seed(key);
        generator.set_stream(match stream {
            Stream::Sample => u64::MAX,
            Stream::CutsOfAttribute(index) => 2 * index as u64,
            Stream::ParentsInMember(index) => 2 * index as u64 + 1,
        });
        Self(generator)
    }

    /// Strictly between 0 and 1.
    pub fn uniform(&mut self) -> f64 {
        (f64::from(self.0.next_u32()) + 0.5) / 2_f64.powi(32)
    }

    /// At most `most` of the numbers below `count`, in random order.
    pub fn sample(&mut self, count: usize, most: usize) -> Vec<usize> {
        let mut moved = foldhash::HashMap::default();
        let pick = |at: usize| {
            let other = at + (self.uniform() * (count - at) as f64) as usize;
            let displaced = moved.get(&at).copied().unwrap_or(at);
            moved.insert(other, displaced).unwrap_or(other)
        };
        (0..count.min(most)).map(pick).collect()
    }

    /// Sorting by this, highest first, draws in proportion to `weight`.
    pub fn priority(&mut self, weight: f64) -> f64 {
        libm::log(weight.max(1e-9)) - libm::log(-libm::log(self.uniform()))
    }
}
