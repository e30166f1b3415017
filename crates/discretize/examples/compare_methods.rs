//! Cuts one column in four ways: `cargo run -p discretize --example compare_methods`

use discretize::{ChiMerge, Discretizer, EqualWidth, Error, Histogram, Mdlp, TopDown};

fn main() -> Result<(), Error> {
    let ages = [19.0, 22.0, 23.0, 25.0, 28.0, 31.0, 35.0, 38.0, 44.0, 47.0, 52.0, 58.0, 61.0, 66.0];
    let bought = [0, 0, 0, 0, 0, 0, 1, 0, 1, 1, 1, 1, 1, 1];
    let column = Histogram::new(&ages, &bought)?;
    let methods: [(&str, &dyn Discretizer); 4] = [
        ("ChiMerge", &ChiMerge::new()),
        ("MDLP", &Mdlp::new()),
        ("CAIM", &TopDown::caim()),
        ("equal width", &EqualWidth::new(3)?),
    ];
    for (name, method) in methods {
        let cuts = method.cuts(&column);
        println!("{name:<12} cuts at {:?}, so 40 falls in {}", cuts.points(), cuts.label(cuts.bin(40.0)));
    }
    Ok(())
}
