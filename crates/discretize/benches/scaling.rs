//! Every single-column method on ever longer columns of distinct values.

use criterion::{BenchmarkId, Criterion, SamplingMode, Throughput};
use discretize::{ChiMerge, Discretizer, EqualFrequency, EqualWidth, Histogram, Mdlp, Pkid, TopDown};
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{RngCore, SeedableRng};

/// Three classes whose bell-shaped values overlap.
fn column(rows: usize) -> (Vec<f64>, Vec<u32>) {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let row = |_| {
        let class = random.next_u32() % 3;
        let noise: f64 = (0..4).map(|_| random.next_u64() as f64 / u64::MAX as f64).sum();
        (noise + 0.4 * f64::from(class), class)
    };
    (0..rows).map(row).unzip()
}

fn scaling(criterion: &mut Criterion) {
    let methods: [(&str, &dyn Discretizer); 9] = [
        ("chimerge", &ChiMerge::new()),
        ("chimerge-kerber", &ChiMerge::new().kerber()),
        ("mdlp", &Mdlp::new()),
        ("caim", &TopDown::caim()),
        ("cacc", &TopDown::cacc()),
        ("ameva", &TopDown::ameva()),
        ("equal-width", &EqualWidth::new(10).unwrap()),
        ("equal-frequency", &EqualFrequency::new(5).unwrap()),
        ("pkid", &Pkid::new()),
    ];
    let mut group = criterion.benchmark_group("scaling");
    group.sample_size(10).sampling_mode(SamplingMode::Flat);
    for rows in [1_000, 10_000, 100_000, 1_000_000] {
        let (values, labels) = column(rows);
        let histogram = Histogram::new(&values, &labels).unwrap();
        group.throughput(Throughput::Elements(rows as u64));
        group.bench_function(BenchmarkId::new("sort-and-count", rows), |bencher| {
            bencher.iter(|| Histogram::new(&values, &labels))
        });
        for (name, method) in methods {
            group.bench_function(BenchmarkId::new(name, rows), |bencher| bencher.iter(|| method.cuts(&histogram)));
        }
    }
}

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    scaling(&mut criterion);
    criterion.final_summary();
}
