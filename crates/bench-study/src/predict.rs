//! A saved model's answers to new rows.

use nb_core::{Attribute, Posteriors, Query, QueryColumn, UNSEEN, Value};
use rayon::prelude::*;

use crate::input::{QueryReader, ReadOptions, Source, typed_value};
use crate::observer::Observer;
use crate::problem::{Error, Result, Warning, WarningKind};
use crate::report::arithmetic::Explained;
use crate::store::SavedModel;
use crate::words::{counted, instead_of, quoted};

impl SavedModel {
    pub(crate) fn query_reader<'a>(&'a self, source: &Source, options: &'a ReadOptions) -> Result<QueryReader<'a>> {
        QueryReader::open(source, options, self.model().schema(), self.habits())
    }

    /// The answers to a batch, in one piece for each thread.
    pub(crate) fn predict_query(&self, query: &Query) -> Result<Vec<Posteriors>> {
        let length = query.rows().div_ceil(rayon::current_num_threads()).max(1);
        if length == query.rows() {
            return Ok(vec![self.model().predict(query)?]);
        }
        let predict = |start: usize| self.model().predict(&query.slice(start..start + length));
        Ok((0..query.rows()).into_par_iter().step_by(length).map(predict).collect::<Result<_, _>>()?)
    }

    /// Classifies one row of plain values, in the order of the attributes, without a table. It gives nothing where a value
    /// needs reading or a warning, as a date or a new category does; [`predict`](Self::predict) takes those.
    pub fn predict_plain(&self, row: &[Value<'_>]) -> Option<Posteriors> {
        let (schema, missing) = (self.model().schema(), &self.habits().missing_tokens);
        let is_plain = |(value, attribute): (&Value<'_>, &Attribute)| match value {
            Value::Number(number) => attribute.clock().is_none() && !missing.codes(false).contains(number),
            Value::Category(name) => !missing.covers(name) && name.trim() == *name,
            _ => true,
        };
        let query = schema.query(row).ok().filter(|_| row.iter().zip(schema.attributes()).all(is_plain))?;
        let is_new = |column: &QueryColumn| matches!(column, QueryColumn::Codes(codes) if codes[0] == UNSEEN);
        if query.columns().iter().any(is_new) { None } else { self.model().predict(&query).ok() }
    }

    /// Classifies a table as it is read, and hands `take` the answers to its rows in order, some at a time.
    pub fn predict(
        &self,
        source: &Source,
        options: &ReadOptions,
        observer: &dyn Observer,
        mut take: impl FnMut(Posteriors) -> Result<()> + Send,
    ) -> Result<Vec<Warning>> {
        let reader = self.query_reader(source, options)?;
        Ok(reader.for_each(observer, |batch| self.predict_query(&batch.query)?.into_iter().try_for_each(&mut take))?.1)
    }

    /// The natural logarithms of a table's probabilities, row after row. They stay finite where a probability is
    /// too small for a float.
    pub fn log_probabilities(
        &self,
        source: &Source,
        options: &ReadOptions,
        observer: &dyn Observer,
    ) -> Result<(Vec<f64>, Vec<Warning>)> {
        let mut logs = Vec::new();
        let (_, warnings) = self.query_reader(source, options)?.for_each(observer, |batch| {
            logs.extend(self.model().log_probabilities(&batch.query)?);
            Ok(())
        })?;
        Ok((logs, warnings))
    }

    /// The arithmetic behind the prediction for one of a table's data rows, counted from 1.
    pub fn explain_row(&self, source: &Source, options: &ReadOptions, row: usize) -> Result<Explained<'_>> {
        let (attributes, mut found) = (self.model().schema().attributes().len(), None);
        let (rows, warnings) = self.query_reader(source, options)?.for_each(&(), |batch| {
            if let Some(row) = row.checked_sub(batch.rows_before + 1).filter(|&row| row < batch.query.rows()) {
                let values = (0..attributes).map(|attribute| batch.text(row, attribute).into_owned()).collect();
                found = Some((batch.query.slice(row..row + 1), values));
            }
            Ok(())
        })?;
        let (query, values) = found.ok_or_else(|| {
            Error::invalid(format_args!("there is no row {row}"))
                .in_file(source.name())
                .advise(format!("it has {}, counted from 1", counted(rows, "data row")))
        })?;
        Explained::new(self.model(), &query, values, warnings)
    }

    /// The same for values as a user typed them, by column. A column that is left out is unknown.
    pub fn explain_typed(&self, typed: &[(String, String)]) -> Result<Explained<'_>> {
        let (habits, attributes) = (self.habits(), self.model().schema().attributes());
        let names = || attributes.iter().map(Attribute::name);
        let known: foldhash::HashSet<&str> = names().chain(habits.file_columns.iter().map(String::as_str)).collect();
        if let Some((name, _)) = typed.iter().find(|(name, _)| !known.contains(name.as_str())) {
            return Err(Error::invalid(format_args!("{} has no column {}", quoted(self.title()), quoted(name)))
                .advise(instead_of(name, names())));
        }
        let by_name: foldhash::HashMap<&str, &str> =
            typed.iter().map(|(name, text)| (name.as_str(), text.as_str())).collect();
        let values: Vec<String> = names().map(|name| by_name.get(name).copied().unwrap_or("").to_owned()).collect();
        let read = |(attribute, text): (&Attribute, &String)| typed_value(attribute, text, habits);
        let columns: Vec<QueryColumn> = attributes.iter().zip(&values).map(read).collect::<Result<_>>()?;
        let unseen = (0..columns.len()).filter(|&at| columns[at] == QueryColumn::Codes(vec![UNSEEN])).map(|at| {
            let cause = format!("{} was not seen in training, and adds no factor", quoted(&values[at]));
            Warning::new(WarningKind::Unseen, cause).in_column(None, Some(attributes[at].name()))
        });
        let warnings = unseen.collect();
        Explained::new(self.model(), &Query::new(1, columns), values, warnings)
    }
}
