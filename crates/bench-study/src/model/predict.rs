//! A saved model's answers to new rows.

use std::sync::OnceLock;

use foldhash::{HashMap, HashSet};
use nb_core::{Attribute, Explanation, Model, Posteriors, Query, QueryColumn, UNSEEN, Value, readable};
use rayon::prelude::*;
use table_io::words::{counted, instead_of, quoted};
use table_io::{
    Error, Lexicon, Observer, QueryReader, ReadOptions, Result, Source, Spellings, Warning, WarningKind, name_as_read,
    typed_value,
};

use super::SavedModel;
use crate::report::arithmetic::Explained;

/// Classifies one row of plain values after another, without a table. It keeps what it finds out about one model's categories.
pub struct SingleRows(Vec<OnceLock<Spellings>>);

impl SingleRows {
    /// For this model alone.
    pub fn new(saved: &SavedModel) -> Self {
        Self(saved.model().schema().attributes().iter().map(|_| OnceLock::new()).collect())
    }

    /// The answer to values in the order of the attributes, and the attributes in which they are new categories. It gives
    /// nothing where a value needs reading, as a date does; [`SavedModel::predict`] takes those.
    pub fn predict(&self, saved: &SavedModel, row: &[Value<'_>]) -> Option<(Posteriors, Vec<usize>)> {
        let schema = saved.model().schema();
        let missing = &saved.parse_settings().missing_tokens;
        let is_plain = |(value, attribute): (&Value<'_>, &Attribute)| match value {
            Value::Number(number) => attribute.temporal().is_none() && !missing.codes(false).contains(number),
            Value::Category(name) => !missing.covers(name) && name_as_read(name) == *name && name.trim() == *name,
            _ => true,
        };
        let query = schema.query(row).ok().filter(|_| row.iter().zip(schema.attributes()).all(is_plain))?;
        let mut new = Vec::new();
        for (at, (column, value)) in query.columns().iter().zip(row).enumerate() {
            if let (QueryColumn::Codes(codes), Value::Category(name), Some(names)) =
                (column, value, schema.attributes()[at].values())
                && codes[0] == UNSEEN
            {
                let spellings = self.0.get(at)?.get_or_init(|| Lexicon::new(names, missing).spellings());
                new.push((spellings.code(name) == UNSEEN).then_some(at)?);
            }
        }
        Some((saved.model().predict(&query).ok()?, new))
    }
}

impl SavedModel {
    pub(crate) fn query_reader<'a>(&'a self, source: &Source, options: &'a ReadOptions) -> Result<QueryReader<'a>> {
        QueryReader::open(source, options, self.model().schema(), self.parse_settings())
    }

    /// The same for a table that may lack the columns which the model does not use.
    pub(crate) fn answer_reader<'a>(&'a self, source: &Source, options: &'a ReadOptions) -> Result<QueryReader<'a>> {
        QueryReader::open_needing(source, options, self.model().schema(), self.parse_settings(), || self.model().uses())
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

    /// Classifies a table as it is read, and hands `take` the answers to its rows in order, some at a time.
    pub fn predict(
        &self,
        source: &Source,
        options: &ReadOptions,
        observer: &dyn Observer,
        mut take: impl FnMut(Posteriors) -> Result<()> + Send,
    ) -> Result<Vec<Warning>> {
        let reader = self.answer_reader(source, options)?;
        Ok(reader.for_each(observer, |batch| self.predict_query(&batch.query)?.into_iter().try_for_each(&mut take))?.1)
    }

    fn gathered(
        &self,
        reader: QueryReader<'_>,
        observer: &dyn Observer,
        of_rows: fn(&Model, &Query) -> Result<Vec<f64>, nb_core::Error>,
    ) -> Result<(Vec<f64>, Vec<Warning>)> {
        let mut all = Vec::new();
        let (_, warnings) = reader.for_each(observer, |batch| {
            all.extend(of_rows(self.model(), &batch.query)?);
            Ok(())
        })?;
        Ok((all, warnings))
    }

    /// The natural logarithms of a table's probabilities, row after row. They stay finite where a probability is
    /// too small for a float.
    pub fn log_probabilities(
        &self,
        source: &Source,
        options: &ReadOptions,
        observer: &dyn Observer,
    ) -> Result<(Vec<f64>, Vec<Warning>)> {
        self.gathered(self.answer_reader(source, options)?, observer, Model::log_probabilities)
    }

    /// The same [before they are normalised](nb_core::Model::joint_logs).
    pub fn joint_logs(
        &self,
        source: &Source,
        options: &ReadOptions,
        observer: &dyn Observer,
    ) -> Result<(Vec<f64>, Vec<Warning>)> {
        self.gathered(self.answer_reader(source, options)?, observer, Model::joint_logs)
    }

    /// The arithmetic behind the prediction for one of a table's data rows, counted from 1.
    pub fn explain_row(&self, source: &Source, options: &ReadOptions, row: usize) -> Result<Explained<'_>> {
        let attributes = self.model().schema().attributes().len();
        let mut found = None;
        let (rows, warnings) = self.answer_reader(source, options)?.for_each(&(), |batch| {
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
        Ok(Explained::new(self.model(), self.model().explain(&query)?, query, values, warnings))
    }

    /// The same for values as a user typed them, by column. A column that is left out or blank is not known yet, and
    /// is no evidence. A word for no value, such as `?`, says that the record lacks the value.
    pub fn explain_typed(&self, typed: &[(String, String)]) -> Result<Explained<'_>> {
        self.explain_record(typed, &[])
    }

    /// The same for a record that lacks a value in the columns `missing`. They are read as blank cells of a file are,
    /// which a model may have learnt from.
    pub fn explain_record(&self, typed: &[(String, String)], missing: &[String]) -> Result<Explained<'_>> {
        self.record(typed, missing, Model::explain)
    }

    /// The same without the arithmetic, which may take longer than the answer.
    pub fn answer_record(&self, typed: &[(String, String)], missing: &[String]) -> Result<Explained<'_>> {
        self.record(typed, missing, Model::explain_briefly)
    }

    fn record(
        &self,
        typed: &[(String, String)],
        missing: &[String],
        explain: fn(&Model, &Query) -> Result<Explanation, nb_core::Error>,
    ) -> Result<Explained<'_>> {
        let parse_settings = self.parse_settings();
        let attributes = self.model().schema().attributes();
        let names = || attributes.iter().map(Attribute::name);
        let known: HashSet<&str> = names().chain(parse_settings.file_columns.iter().map(String::as_str)).collect();
        if let Some(name) = typed.iter().map(|pair| &pair.0).chain(missing).find(|name| !known.contains(name.as_str()))
        {
            return Err(Error::invalid(format_args!("{} has no column {}", quoted(self.title()), quoted(name)))
                .advise(instead_of(name, names())));
        }
        let filled = typed.iter().filter(|pair| !pair.1.trim().is_empty());
        let mut by_name: HashMap<&str, &str> = filled.map(|(name, text)| (name.as_str(), text.as_str())).collect();
        for name in missing {
            if by_name.insert(name, "").is_some_and(|text| !text.is_empty()) {
                let error = Error::invalid("it has a value, and is also said to be missing");
                return Err(error.in_column(None, Some(name)).advise("choose one"));
            }
        }
        let values: Vec<String> = names().map(|name| by_name.get(name).copied().unwrap_or("").to_owned()).collect();
        let read = |(attribute, text): (&Attribute, &String)| typed_value(attribute, text, parse_settings);
        let columns: Vec<QueryColumn> = attributes.iter().zip(&values).map(read).collect::<Result<_>>()?;
        let warnings = (0..columns.len()).filter_map(|at| self.novelty(at, &columns[at], &values[at])).collect();
        let is_unknown: Vec<bool> = names().map(|name| !by_name.contains_key(name)).collect();
        let query = (0..columns.len()).filter(|&at| is_unknown[at]).fold(Query::new(1, columns), Query::without);
        Ok(Explained::new(self.model(), explain(self.model(), &query)?, query, values, warnings)
            .with_unknown(is_unknown))
    }

    /// A note on a typed value of which training had no example.
    fn novelty(&self, at: usize, value: &QueryColumn, text: &str) -> Option<Warning> {
        let attribute = &self.model().schema().attributes()[at];
        let cause = match value {
            QueryColumn::Codes(codes) if codes[0] == UNSEEN => {
                format!("{} was not seen in training, and adds no factor", quoted(text))
            }
            QueryColumn::Numbers(numbers) => {
                let [low, high] = self.range(at)?;
                let is_special = self.model().cuts(at).is_some_and(|cuts| cuts.special().contains(&numbers[0]));
                if is_special || numbers[0].is_nan() || (low..=high).contains(&numbers[0]) {
                    return None;
                }
                let written =
                    |end: f64| attribute.temporal().map_or_else(|| readable(end), |temporal| temporal.text(end));
                format!("{} is outside the training range, {} to {}", text.trim(), written(low), written(high))
            }
            QueryColumn::Texts(texts) if texts.key(0).is_some() && self.model().vocabulary_size(at).is_some() => {
                let counts = |word: &nb_core::MarkedWord| word.logs.iter().any(|&log| log != 0.0);
                (!self.model().marked_words(at, text).iter().any(counts))
                    .then(|| "the model knows none of its words".to_owned())?
            }
            _ => return None,
        };
        Some(Warning::new(WarningKind::Unseen, cause).in_column(None, Some(attribute.name())))
    }
}
