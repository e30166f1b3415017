//! `table ROWS FILE` writes a large table. `gaussian` times Gaussian naive Bayes in three libraries.

use std::error::Error;
use std::fs::File;
use std::io::{BufWriter, Write};
use std::time::Instant;

use discretize::RankedColumn;
use linfa::traits::{Fit, Predict};
use nb_core::{Binning, Categories, Dataset, NaiveBayes, Training};
use ndarray::{Array1, Array2};
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{RngCore, SeedableRng};
use rand_distr::{Distribution, StandardNormal};
use smartcore::linalg::basic::matrix::DenseMatrix;
use smartcore::naive_bayes::gaussian::GaussianNB;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const COLUMNS: usize = 20;
const PASSES: usize = 15;
/// smartcore's fit is quadratic in the rows, so one pass of it is enough.
const LONG_PASS_SECONDS: f64 = 5.0;

/// Normal values to four decimals, in three classes that overlap.
fn rows() -> impl Iterator<Item = (Vec<f64>, u32)> {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    std::iter::repeat_with(move || {
        let class = random.next_u32() % 3;
        let value = |column: usize| {
            let noise: f64 = StandardNormal.sample(&mut random);
            ((noise + 0.4 * ((class as usize + column) % 3) as f64) * 1e4).round() / 1e4
        };
        ((0..COLUMNS).map(value).collect(), class)
    })
}

fn write_table(count: usize, path: &str) -> Result<()> {
    let mut file = BufWriter::new(File::create(path)?);
    (1..=COLUMNS).try_for_each(|column| write!(file, "x{column},"))?;
    writeln!(file, "class")?;
    for (values, class) in rows().take(count) {
        values.iter().try_for_each(|value| write!(file, "{value:.4},"))?;
        writeln!(file, "c{class}")?;
    }
    Ok(file.flush()?)
}

/// Prints the fastest pass and the accuracy.
fn time(name: &str, actual: &[u32], mut fit_and_predict: impl FnMut() -> Result<Vec<u32>>) -> Result<()> {
    let (mut fastest, mut predicted) = (f64::INFINITY, Vec::new());
    for _ in 0..PASSES {
        let start = Instant::now();
        predicted = fit_and_predict()?;
        fastest = fastest.min(start.elapsed().as_secs_f64());
        if fastest > LONG_PASS_SECONDS {
            break;
        }
    }
    let correct = predicted.iter().zip(actual).filter(|(predicted, actual)| predicted == actual).count();
    println!("{name} {fastest} {}", correct as f64 / actual.len() as f64);
    Ok(())
}

/// Each library starts with the rows in its own container.
fn gaussian() -> Result<()> {
    let (values, labels): (Vec<Vec<f64>>, Vec<u32>) = rows().take(100_000).unzip();
    let ((train, test), (train_labels, actual)) = (values.split_at(70_000), labels.split_at(70_000));

    let array = |rows: &[Vec<f64>]| Array2::from_shape_vec((rows.len(), COLUMNS), rows.concat());
    let targets = Array1::from_iter(train_labels.iter().map(|&label| label as usize));
    let (training, queries) = (linfa::Dataset::new(array(train)?, targets), array(test)?);
    time("linfa-bayes", actual, || {
        let model = linfa_bayes::GaussianNb::params().fit(&training)?;
        Ok(model.predict(&queries).iter().map(|&label| label as u32).collect())
    })?;

    let matrix = |rows: &[Vec<f64>]| DenseMatrix::from_2d_vec(&rows.to_vec());
    let (training, targets, queries) = (matrix(train)?, train_labels.to_vec(), matrix(test)?);
    time("smartcore", actual, || Ok(GaussianNB::fit(&training, &targets, Default::default())?.predict(&queries)?))?;

    let columns: Vec<Vec<f64>> = (0..COLUMNS).map(|column| values.iter().map(|row| row[column]).collect()).collect();
    let dataset = |prepare: &dyn Fn(&Vec<f64>) -> RankedColumn| {
        let classes = Categories::from_codes(["c0", "c1", "c2"].map(String::from).to_vec(), labels.clone())?;
        let named =
            |data: Dataset, (index, column): (usize, &Vec<f64>)| data.ranked(&index.to_string(), prepare(column));
        columns.iter().enumerate().try_fold(Dataset::new("class", classes)?, named)
    };
    let (train, test): (Vec<u32>, Vec<u32>) = (0..100_000).partition(|&row| row < 70_000);
    let ours = |data: &Dataset| -> Result<Vec<u32>> {
        let model = Training::on_rows(data, &train)?.bin(&Binning::none())?.fit(&NaiveBayes::default().into())?;
        Ok(model.predict_rows(data, &test)?.predicted().to_vec())
    };
    let data = dataset(&|column| RankedColumn::new(column))?;
    time("ours", actual, || ours(&data))?;
    time("ours-single", actual, || ours(&dataset(&|column| RankedColumn::deferred(column.clone().into()))?))
}

fn main() -> Result<()> {
    match &std::env::args().skip(1).collect::<Vec<_>>()[..] {
        [command, count, path] if command == "table" => write_table(count.parse()?, path),
        [command] if command == "gaussian" => gaussian(),
        _ => Err("usage: rust-peers table ROWS FILE, or rust-peers gaussian".into()),
    }
}
