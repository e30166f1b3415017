//! Fits exponents on factors by conditional likelihood, which is convex in them.

/// Log factors are held within this of their row's largest, so that a zero stays finite.
const DEEPEST: f64 = -1e4;
/// Independent running sums, which the compiler keeps in vector registers.
const LANES: usize = 16;

/// At most `most` positions, evenly spaced within each class so that no row order biases them.
pub(crate) fn evenly_spaced(labels: &[u32], most: usize) -> Vec<usize> {
    let mut positions: Vec<usize> = (0..labels.len()).collect();
    if labels.len() > most {
        positions.sort_by_key(|&at| labels[at]);
        positions = (0..most).map(|pick| positions[(2 * pick + 1) * labels.len() / (2 * most)]).collect();
        positions.sort_unstable();
    }
    positions
}

/// Labelled rows with a fixed log score, and features that each add a log factor, by row and class.
pub(crate) struct Evidence {
    labels: Vec<u32>,
    classes: usize,
    fixed: Vec<f32>,
    features: Vec<Vec<f32>>,
}

/// Where weights start and may go: from 0 to `most`, drawn to `centre` by a ridge of strength `pull`.
pub(crate) struct Search<'a> {
    pub start: &'a [f64],
    pub centre: &'a [f64],
    pub pull: f64,
    pub most: f64,
    pub steps: usize,
}

fn dot(a: &[f32], b: &[f32]) -> f64 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
    let mut sums = [0.0_f32; LANES];
    for (a, b) in a.iter().zip(b) {
        (0..LANES).for_each(|lane| sums[lane] += a[lane] * b[lane]);
    }
    sums.into_iter().chain(a_rest.iter().zip(b_rest).map(|(a, b)| a * b)).map(f64::from).sum()
}

impl Evidence {
    pub fn new(labels: Vec<u32>, log_prior: &[f64]) -> Self {
        let prior: Vec<f32> = log_prior.iter().map(|&log| log.max(DEEPEST) as f32).collect();
        Self { classes: prior.len(), fixed: prior.repeat(labels.len()), labels, features: Vec::new() }
    }

    pub fn push(&mut self, logs: &[f64]) {
        let centred = logs.chunks_exact(self.classes).flat_map(|row| {
            let top = row.iter().copied().fold(f64::MIN, f64::max);
            row.iter().map(move |log| (log - top).max(DEEPEST) as f32)
        });
        self.features.push(centred.collect());
    }

    /// The summed log loss under these weights. Leaves each score's derivative in `scores`.
    fn loss(&self, weights: &[f64], scores: &mut Vec<f32>) -> f64 {
        scores.clone_from(&self.fixed);
        for (feature, &weight) in self.features.iter().zip(weights).filter(|pair| *pair.1 != 0.0) {
            scores.iter_mut().zip(feature).for_each(|(score, log)| *score += weight as f32 * log);
        }
        let row_loss = |(row, &label): (&mut [f32], &u32)| {
            let top = row.iter().copied().fold(f32::MIN, f32::max);
            let own = row[label as usize] - top;
            row.iter_mut().for_each(|score| *score = libm::expf((*score - top).max(-40.0)));
            let total: f32 = row.iter().sum();
            row.iter_mut().for_each(|score| *score /= total);
            row[label as usize] -= 1.0;
            f64::from(libm::logf(total) - own)
        };
        scores.chunks_exact_mut(self.classes).zip(&self.labels).map(row_loss).sum()
    }

    /// Spectral projected gradient (Birgin, Martínez and Raydan, 2000).
    pub fn fit(&self, search: &Search<'_>) -> Vec<f64> {
        let mut residuals = Vec::new();
        let objective = |weights: &[f64], residuals: &mut Vec<f32>| {
            let ridge: f64 = weights.iter().zip(search.centre).map(|(weight, centre)| (weight - centre).powi(2)).sum();
            self.loss(weights, residuals) + 0.5 * search.pull * ridge
        };
        let gradient = |weights: &[f64], residuals: &[f32]| -> Vec<f64> {
            let offsets = weights.iter().zip(search.centre).map(|(weight, centre)| weight - centre);
            self.features
                .iter()
                .zip(offsets)
                .map(|(feature, offset)| dot(feature, residuals) + search.pull * offset)
                .collect()
        };
        let mut weights = search.start.to_vec();
        let mut recent = vec![objective(&weights, &mut residuals)];
        let mut best = (recent[0], weights.clone());
        let mut slope = gradient(&weights, &residuals);
        let mut length =
            0.1 * search.most.min(1.0) / slope.iter().fold(1e-9, |steepest: f64, part| steepest.max(part.abs()));
        for _ in 0..search.steps {
            let trial: Vec<f64> = weights
                .iter()
                .zip(&slope)
                .map(|(weight, part)| (weight - length * part).clamp(0.0, search.most))
                .collect();
            let moved: Vec<f64> = trial.iter().zip(&weights).map(|(new, old)| new - old).collect();
            if moved.iter().all(|change| change.abs() < 1e-6) {
                break;
            }
            let value = objective(&trial, &mut residuals);
            // A step may go uphill, as long as it beats the worst of the last few.
            if !recent.iter().rev().take(5).any(|&earlier| value < earlier) {
                length /= 4.0;
                continue;
            }
            let new_slope = gradient(&trial, &residuals);
            let curvature: f64 =
                moved.iter().zip(new_slope.iter().zip(&slope)).map(|(change, (new, old))| change * (new - old)).sum();
            length = if curvature > 0.0 {
                moved.iter().map(|change| change * change).sum::<f64>() / curvature
            } else {
                2.0 * length
            };
            if value < best.0 {
                best = (value, trial.clone());
            }
            recent.push(value);
            (weights, slope) = (trial, new_slope);
        }
        best.1
    }
}
