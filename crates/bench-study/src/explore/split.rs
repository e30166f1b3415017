//! Parts a table into rows to develop a model on and rows to validate it on, as a study's holdout does.

use nb_core::Copies;
use table_io::words::quoted;
use table_io::{
    CodedTexts, Control, Error, Frame, Loaded, Observer, ReadOptions, Reader, Request, Result, Source, Values, Warning,
    WarningKind, is_formula, load, remedy,
};

use crate::files::destination::Destination;
use crate::files::table_file::TableFile;
use crate::resample::{Resampling, Scheme, Split, SplitInputs, Splitter};

/// How a table is parted.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Parting {
    /// The share of each class's rows that trains. The default is 0.7.
    pub ratio: f64,
    /// The default is 1.
    pub seed: i64,
    /// A column whose rows of one value stay on one side.
    pub group: Option<String>,
    /// A column of dates or numbers, by which the earliest rows train.
    pub time: Option<String>,
}

impl Default for Parting {
    fn default() -> Self {
        Self { ratio: 0.7, seed: 1, group: None, time: None }
    }
}

/// The categories that plain text would turn into numbers.
fn lost_types(table: &Loaded) -> impl Iterator<Item = Warning> {
    let named = table.parse_settings.options.as_ref().map_or(&[][..], |options| &options.categorical);
    let are_numbers = |values: &[String]| !values.is_empty() && values.iter().all(|value| value.parse::<f64>().is_ok());
    let lost = table.data.schema().attributes().iter().filter(move |own| own.values().is_some_and(are_numbers));
    lost.filter(move |own| named.iter().all(|name| name != own.name())).map(|own| {
        Warning::new(WarningKind::Output, "its categories are numbers, and the new files do not declare them")
            .in_column(None, Some(own.name()))
            .advise(remedy!["read those with ", (Control::Categorical, own.name())])
    })
}

impl Parting {
    fn split(&self, table: &mut Loaded) -> Result<Split> {
        let data = &table.data;
        let copies = Copies::find(data, &Vec::from_iter(0..data.rows() as u32));
        let scheme = if self.time.is_some() { Scheme::Earlier } else { Scheme::Holdout };
        let rows = SplitInputs {
            name: &table.title,
            labels: data.labels(),
            groups: table.groups.as_deref(),
            times: table.times.as_deref(),
            copies: copies.as_ref().map(Copies::sets),
            given_folds: None,
        };
        let resampling = Resampling { scheme: scheme(vec![self.ratio]), repeats: 1, ..Resampling::default() };
        let splitter = Splitter::new(&resampling, self.seed, rows)?;
        table.warnings.extend(copies.as_ref().and_then(|copies| splitter.tell_of(copies, data.labels())));
        let mut split = Split::default();
        splitter.draw(0, 0, &mut split);
        Ok(split)
    }

    /// Writes the training rows and the test rows, with every cell as text. Gives their numbers, and the warnings.
    pub fn write(
        &self,
        source: &Source,
        options: &ReadOptions,
        outputs: [Destination; 2],
        observer: &dyn Observer,
    ) -> Result<([usize; 2], Vec<Warning>)> {
        if !(self.ratio > 0.0 && self.ratio < 1.0) {
            return Err(Error::invalid(format_args!("the ratio {} is not between 0 and 1", self.ratio))
                .advise("write 70% as 0.7"));
        }
        if self.group.is_some() && self.time.is_some() {
            return Err(Error::invalid("groups cannot be split by time").advise("give only one of the two"));
        }
        if std::path::absolute(outputs[0].path()).ok() == std::path::absolute(outputs[1].path()).ok() {
            return Err(Error::invalid("both sides would go to this file")
                .in_file(outputs[0].path().display())
                .advise("name two"));
        }
        outputs.iter().try_for_each(Destination::check)?;
        let (source, group, time) = (&source.clone().repeatable()?, self.group.as_deref(), self.time.as_deref());
        let mut table = load(&Request { group, time, observer, ..Request::new(source, options) })?;
        if table.data.weights().is_some() && table.parse_settings.weights().is_none() {
            return Err(
                Error::invalid("its rows have weights outside any column, which would be lost").in_file(source.name())
            );
        }
        let split = self.split(&mut table).map_err(|error| error.in_file(source.name()))?;
        let labelled =
            Vec::from_iter((0..table.first_file_rows).filter(|row| table.unlabelled.binary_search(row).is_err()));
        let mut sides = vec![None; table.first_file_rows as usize];
        for (side, rows) in [&split.train, &split.test].into_iter().enumerate() {
            rows.iter().for_each(|&row| sides[labelled[row as usize] as usize] = Some(side));
        }
        let mut reader = Reader::open(source, options)?;
        let usable = (0..reader.headings.len()).filter(|&at| reader.check_usable(at, true).is_ok());
        let columns = Vec::from_iter(usable.map(|at| (reader.headings[at].name.clone(), reader.headings[at].cell)));
        reader.want(columns.iter().map(|column| column.1));
        // A table that is there already may be anyone's data, so only force replaces it.
        let [train, test] = outputs.map(|output| TableFile::create(output.judged_by(|_| false)));
        let (mut files, mut passed, mut formula) = ([train?, test?], 0, None);
        reader.for_each_batch(observer, |batch| {
            for (side, file) in files.iter_mut().enumerate() {
                let rows = Vec::from_iter((0..batch.rows()).filter(|row| sides.get(passed + row) == Some(&Some(side))));
                let mut frame = Frame::new("");
                for (name, cell) in &columns {
                    let texts = CodedTexts::new(
                        rows.iter().map(|&row| Some(batch.cell(row, *cell)).filter(|text| !text.is_empty())),
                    );
                    formula = formula.take().or_else(|| texts.names.iter().find(|text| is_formula(text)).cloned());
                    frame = frame.with(name, Values::Text(texts));
                }
                file.write(&frame)?;
            }
            passed += batch.rows();
            Ok(())
        })?;
        files.into_iter().try_for_each(TableFile::finish)?;
        let guarded = formula.map(|text| {
            let cause =
                format!("in CSV, {} gets an apostrophe before it, so that no spreadsheet runs it", quoted(&text));
            Warning::new(WarningKind::Output, cause).advise("Parquet keeps it as it is")
        });
        let further = Vec::from_iter(lost_types(&table).chain(guarded));
        Ok(([split.train.len(), split.test.len()], [table.warnings, further].concat()))
    }
}
