//! The classes and weights of rows that a saved model is tried on.

use nb_core::{Attribute, Categories, Dataset, QueryColumn, Schema, UNSEEN, Weighting};

use crate::batch::Batch;
use crate::cells::decoder::Decoder;
use crate::cells::missing::Missing;
use crate::cells::number::Marks;
use crate::cells::rules::Rules;
use crate::cells::settings::ParseSettings;
use crate::formats::reader::Reader;
use crate::load::weights;
use crate::problem::site::Site;
use crate::problem::{Control, Error, Result, remedy};
use crate::words::{instead_of, quoted};

/// The classes as a column's categories, so that they are read in every spelling that those are.
pub fn class_column(schema: &Schema) -> Result<Attribute> {
    let classes = || Categories::declared(schema.classes().to_vec(), Vec::new());
    let empty = Dataset::new("", classes()?)?.categorical(schema.target(), classes()?)?;
    Ok(empty.schema().attributes()[0].clone())
}

/// A column of dates, for a reader to be [segmented](crate::QueryReader::segmented) by.
pub fn date_column(name: &str) -> Result<Attribute> {
    let empty = Dataset::new("", Categories::new([""; 0]))?;
    let empty = empty.temporal(name, discretize::RankedColumn::new(&[]), nb_core::TemporalKind::DateTime)?;
    Ok(empty.schema().attributes()[0].clone())
}

pub struct LabelReader<'a> {
    pub cell: usize,
    /// Whether a class that the model lacks comes as `UNSEEN`, and is not refused.
    pub may_be_new: bool,
    classes: &'a [String],
    decoder: Decoder<'a>,
}

impl<'a> LabelReader<'a> {
    pub fn new(
        reader: &Reader,
        position: usize,
        classes: &'a Attribute,
        parse_settings: &ParseSettings,
        rules: Rules<'_>,
    ) -> Result<Self> {
        reader.check_usable(position, true)?;
        let heading = &reader.headings[position];
        let decoder = Decoder::new(reader.site_of(position), classes, &heading.declared, parse_settings, rules);
        Ok(Self { cell: heading.cell, may_be_new: false, classes: classes.values().unwrap_or_default(), decoder })
    }

    /// Each row's class, or `MISSING`.
    pub fn read(&mut self, batch: &Batch, rules: Rules<'_>) -> Result<Vec<u32>> {
        let decoded = self.decoder.decode(batch, self.cell, rules).map_err(|fault| self.decoder.site.at(fault))?;
        let QueryColumn::Codes(codes) = decoded else { return Ok(Vec::new()) };
        let Some(row) = codes.iter().position(|&code| code == UNSEEN && !self.may_be_new) else { return Ok(codes) };
        let cell = batch.cell(row, self.cell);
        let advice = remedy![
            "leave such rows out with ",
            (Control::Missing, &cell),
            ", or correct it: ",
            instead_of(&cell, self.classes)
        ];
        let error = Error::invalid(format_args!("the model has no class {}", quoted(&cell))).advise(advice);
        Err(self.decoder.site.at((batch.line(row), error)))
    }
}

pub struct Weights {
    pub name: String,
    pub kind: Weighting,
    pub cell: usize,
    pub site: Site,
    pub marks: Marks,
    /// Its own tokens, if it was given apart from the table.
    missing: Option<Missing>,
}

impl Weights {
    pub fn new(reader: &Reader, position: usize, kind: Weighting) -> Result<Self> {
        reader.check_usable(position, false)?;
        let heading = &reader.headings[position];
        Ok(Self {
            name: heading.name.clone(),
            kind,
            cell: heading.cell,
            site: reader.site_of(position),
            marks: Marks::default(),
            missing: reader.apart.contains(&heading.cell).then(Missing::default),
        })
    }

    /// Those of the column if there is one, or else the file's own. A row that does not count is not read.
    pub fn read(
        column: Option<&mut Self>,
        batch: &Batch,
        counts: impl Fn(usize) -> bool,
        rules: Rules<'_>,
    ) -> Result<Vec<f64>> {
        let mut all: Vec<f64> = (0..batch.rows()).map(|row| f64::from(counts(row))).collect();
        let Some(Self { cell, site, marks, missing, .. }) = column else {
            batch.weights().iter().for_each(|&(row, weight)| all[row] *= weight);
            return Ok(all);
        };
        if let Some(&(row, _)) = batch.weights().first() {
            return Err(site.at((batch.line(row), weights::given_twice())));
        }
        let rules = Rules { missing: missing.as_ref().unwrap_or(rules.missing), ..rules };
        for (row, weight) in all.iter_mut().enumerate().filter(|row| counts(row.0)) {
            let number = rules.value(batch, row, *cell, marks).map_err(|fault| site.at(fault))?;
            *weight = weights::checked(number).map_err(|error| site.at((batch.line(row), error)))?;
        }
        Ok(all)
    }
}
