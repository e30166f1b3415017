//! Fits naive Bayes and prints its arithmetic: `cargo run -p nb-core --example explain`

use nb_core::{Binning, Categories, Dataset, Error, NaiveBayes, Training, Value};

fn main() -> Result<(), Error> {
    let data = Dataset::new("play", Categories::new(["no", "no", "no", "yes", "yes", "yes", "yes"]))?
        .categorical("sky", Categories::new(["rain", "rain", "sun", "sun", "sun", "cloud", "rain"]))?
        .numeric("wind", &[31.0, 24.0, 38.0, 6.0, 12.0, 17.0, 9.0])?;
    let model = Training::new(&data).bin(&Binning::none())?.fit(&NaiveBayes::default().into())?;
    let explanation = model.explain(&model.schema().query(&[Value::Category("sun"), Value::Number(20.0)])?)?;
    for (class, name) in model.schema().classes().iter().enumerate() {
        let part = &explanation.parts[0];
        let factors: Vec<&str> = part.factors.iter().map(|factor| factor.terms[class].working.as_str()).collect();
        println!(
            "P({name}) = {:.3}, from {} × {}",
            explanation.posterior[class],
            part.prior[class].working,
            factors.join(" × ")
        );
    }
    Ok(())
}
