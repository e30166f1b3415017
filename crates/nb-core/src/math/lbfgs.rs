//! Minimises a smooth convex function of many numbers, by limited-memory BFGS (Nocedal, 1980).

use std::collections::VecDeque;

use super::cholesky::dot;

const MEMORY: usize = 5;
const MOST_STEPS: usize = 60;
/// It stops when a step gains less than this share of the value.
const TOLERANCE: f64 = 1e-4;

fn add_scaled(sums: &mut [f64], factor: f64, terms: &[f64]) {
    sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += factor * term);
}

/// Moves `point` downhill. `objective` gives the value at a point, and writes the gradient there.
pub(crate) fn minimise(point: &mut Vec<f64>, mut objective: impl FnMut(&[f64], &mut [f64]) -> f64) {
    let mut gradient = vec![0.0; point.len()];
    let mut value = objective(point, &mut gradient);
    // Each step, the change of the gradient over it, and their product.
    let mut history: VecDeque<(Vec<f64>, Vec<f64>, f64)> = VecDeque::new();
    for _ in 0..MOST_STEPS {
        let (mut step, mut shares) = (Vec::from_iter(gradient.iter().map(|slope| -slope)), Vec::new());
        for (moved, change, product) in history.iter().rev() {
            shares.push(dot(moved, &step) / product);
            add_scaled(&mut step, -shares[shares.len() - 1], change);
        }
        let scale = history
            .back()
            .map_or_else(|| 1.0 / dot(&gradient, &gradient).sqrt().max(1.0), |last| last.2 / dot(&last.1, &last.1));
        step.iter_mut().for_each(|own| *own *= scale);
        for ((moved, change, product), share) in history.iter().zip(shares.iter().rev()) {
            let back = dot(change, &step) / product;
            add_scaled(&mut step, share - back, moved);
        }
        let mut next = vec![0.0; point.len()];
        let reached = (0..30).find_map(|_| {
            let tried = Vec::from_iter(point.iter().zip(&step).map(|(own, step)| own + step));
            let found = objective(&tried, &mut next);
            let is_enough = found <= value + 1e-4 * dot(&gradient, &step);
            if !is_enough {
                step.iter_mut().for_each(|own| *own *= 0.3);
            }
            is_enough.then_some((tried, found))
        });
        let Some((tried, found)) = reached else { return };
        let is_done = history.len() == MEMORY && value - found <= TOLERANCE * value.abs();
        let change = Vec::from_iter(next.iter().zip(&gradient).map(|(new, old)| new - old));
        let product = dot(&step, &change);
        (*point, value, gradient) = (tried, found, next);
        if is_done || product <= 1e-300 {
            return;
        }
        history.drain(..(history.len() + 1).saturating_sub(MEMORY));
        history.push_back((step, change, product));
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn finds_the_bottom_of_a_narrow_bowl() {
        let mut point = vec![0.0; 3];
        super::minimise(&mut point, |at, gradient| {
            let widths = [1.0, 10.0, 100.0];
            (0..3).for_each(|axis| gradient[axis] = 2.0 * widths[axis] * (at[axis] - 3.0));
            (0..3).map(|axis| widths[axis] * (at[axis] - 3.0).powi(2)).sum()
        });
        assert!(point.iter().all(|own| (own - 3.0).abs() < 1e-4), "{point:?}");
    }
}
