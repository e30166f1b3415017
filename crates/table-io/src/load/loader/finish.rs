//! What is decided and checked once every row is read.

use std::collections::{BTreeMap, BTreeSet};

use discretize::RankedColumn;
use nb_core::{Categories, Dataset, MISSING, TemporalKind};
use rayon::prelude::*;

use super::{Loader, Role, Wanted};
use crate::cells::amounts::Notation;
use crate::cells::dates::{Century, DateOrder};
use crate::cells::missing::Missing;
use crate::cells::number::{self, Mark};
use crate::infer::checks;
use crate::infer::column::{ColumnBuilder, ColumnCells, Stated};
use crate::infer::identifiers::{self, Identifier};
use crate::infer::leaks::Classes;
use crate::infer::texts::Texts;
use crate::load::request::Request;
use crate::load::weights::{self, WeightColumn};
use crate::problem::site::Site;
use crate::problem::{Control, Error, ErrorKind, Result, Warning, WarningKind, remedy};
use crate::words::{counted, listed, quoted};

enum Finished {
    Ranked(RankedColumn, Option<TemporalKind>),
    Categorical(Texts),
    Text(Texts),
}

/// An attribute with every row read.
struct FinishedColumn {
    name: String,
    site: Site,
    cells: Finished,
    /// Unless the user asked for the column.
    identifier: Option<Identifier>,
    /// Whether it holds sentences that the method does not read, and nobody asked for.
    is_unread: bool,
    /// What to tell if it is used.
    warnings: Vec<Warning>,
}

impl FinishedColumn {
    fn is_identifier(&self) -> bool {
        self.identifier.as_ref().is_some_and(|identifier| identifier.is_certain)
    }
}

impl Wanted<'_> {
    fn finish(
        mut self,
        classes: &Classes<'_>,
        missing: &Missing,
        request: &Request<'_>,
        scratch: &mut Vec<f64>,
    ) -> FinishedColumn {
        let name = &self.name;
        let site = &self.site;
        let ranked = match &self.builder.cells {
            ColumnCells::Shared(numbers) if request.defers_sorting => Some(RankedColumn::deferred(numbers.clone())),
            ColumnCells::Numbers(numbers, _) => numbers.ranked(),
            _ => None,
        };
        let ranked = ranked.or_else(|| self.builder.numbers(scratch).map(RankedColumn::new));
        let may_be_left_out = !self.is_asked_for;
        let (mut identifier, stated) = (None, self.builder.stated);
        let is_prose = matches!(&self.builder.cells, ColumnCells::Texts(texts) if stated == Stated::Nothing && identifiers::is_prose(name, texts));
        let (cells, of_column, of_cells) = if let Some(ranked) = ranked {
            let leak = || classes.told_by_numbers(name, &ranked);
            let (temporal, warning) = match &self.builder.cells {
                ColumnCells::Moments(seconds, calendar) => {
                    let temporal = calendar.temporal(seconds);
                    (Some(temporal), leak().or_else(|| checks::dates(name, seconds.len(), ranked.distinct(), temporal)))
                }
                _ => {
                    identifier = may_be_left_out.then(|| identifiers::among_numbers(name, &ranked)).flatten();
                    (None, identifier.as_ref().map(|identifier| identifier.kept(name)).or_else(leak))
                }
            };
            (Finished::Ranked(ranked, temporal), warning, Vec::new())
        } else if stated == Stated::Text || (is_prose && request.reads_words) {
            (
                Finished::Text(self.builder.take_texts()),
                (stated != Stated::Text).then(|| identifiers::taken_for_text(name)),
                Vec::new(),
            )
        } else {
            let texts = self.builder.take_texts();
            identifier = may_be_left_out.then(|| identifiers::among_texts(name, &texts)).flatten();
            let twins = identifier.is_none().then(|| checks::twins(&texts)).flatten();
            let diagnostics = vec![checks::dropped_word(&texts, missing), checks::kept_word(&texts, missing), twins];
            let leak = || classes.told_by_levels(name, texts.names.len(), |row| texts.codes[row] as usize);
            let warning = identifier.as_ref().map(|identifier| identifier.kept(name)).or_else(leak);
            (Finished::Categorical(texts), warning, diagnostics)
        };
        let of_cells = of_cells.into_iter().flatten().map(|doubt| site.at(doubt));
        let warnings = of_column.map(|warning| site.of(warning)).into_iter().chain(of_cells).collect();
        let is_unread = is_prose && may_be_left_out && !request.reads_words;
        FinishedColumn { name: self.name, site: self.site, cells, identifier, is_unread, warnings }
    }
}

impl<'a> Loader<'a> {
    /// Decides each column's type and the file's decimal mark.
    pub fn settle(&mut self, semicolons: bool) -> Result<Mark> {
        let rules = self.rules;
        let diagnostics: Vec<_> =
            self.columns.par_iter_mut().map(|column| column.builder.finish(column.rules)).collect();
        for (column, doubt) in self.columns.iter().zip(diagnostics) {
            match doubt.map_err(|fault| column.site.at(fault))? {
                Some((line, doubt))
                    if column.role == Role::Time && matches!(column.builder.cells, ColumnCells::Texts(_)) =>
                {
                    let error =
                        doubt.recast(ErrorKind::Invalid).advise("give every row a date or a number as its time");
                    return Err(column.site.at((line, error)));
                }
                doubt => self.warnings.extend(doubt.map(|doubt| column.site.at(doubt))),
            }
        }
        if let Some(stated) = rules.decimal {
            return Ok(stated);
        }
        let marks = self.columns.iter().filter_map(|column| {
            if let ColumnCells::Numbers(_, marks) = &column.builder.cells { Some((&column.site, marks)) } else { None }
        });
        let (mark, warning) = number::settle(semicolons, &marks.collect::<Vec<_>>())?;
        self.warnings.extend(warning);
        Ok(mark)
    }

    fn attributes(&self) -> impl Iterator<Item = &Wanted<'a>> {
        self.columns.iter().filter(|column| column.role == Role::Attribute)
    }

    pub fn amounts(&self) -> BTreeMap<String, Notation> {
        self.attributes().filter_map(|column| Some((column.name.clone(), column.builder.notation.clone()?))).collect()
    }

    pub fn date_orders(&self) -> BTreeMap<String, DateOrder> {
        let order = |column: &Wanted<'_>| match &column.builder.cells {
            ColumnCells::Moments(_, calendar) => Some((column.name.clone(), calendar.order()?)),
            _ => None,
        };
        self.attributes().filter_map(order).collect()
    }

    pub fn centuries(&self) -> BTreeMap<String, Century> {
        let century = |column: &Wanted<'_>| match &column.builder.cells {
            ColumnCells::Moments(_, calendar) => Some((column.name.clone(), calendar.century?)),
            _ => None,
        };
        self.attributes().filter_map(century).collect()
    }

    pub fn names_where(&self, holds: fn(&ColumnBuilder) -> bool) -> BTreeSet<String> {
        self.attributes().filter(|column| holds(&column.builder)).map(|column| column.name.clone()).collect()
    }

    pub fn weight_column(&self) -> Option<WeightColumn> {
        let column = self.columns.iter().find(|column| column.role == Role::Weight)?;
        Some(WeightColumn { column: column.name.clone(), kind: self.weighting })
    }

    fn take(&mut self, role: Role) -> Option<Wanted<'a>> {
        Some(self.columns.remove(self.columns.iter().position(|column| column.role == role)?))
    }

    pub fn groups(&mut self) -> Result<Option<Vec<u32>>> {
        let Some(mut column) = self.take(Role::Group) else { return Ok(None) };
        let codes = column.builder.take_texts().codes;
        if codes.contains(&MISSING) {
            return Err(column.site.of(Error::invalid("a row has no group").advise("fill it in")));
        }
        Ok(Some(codes))
    }

    /// The numbers of a column in which each must pass a check.
    fn checked(&self, column: &Wanted<'_>, check: fn(f64) -> Result<f64>) -> Result<Vec<f64>> {
        let mut scratch = Vec::new();
        let numbers = column.builder.numbers(&mut scratch).ok_or_else(|| {
            let error = Error::new(ErrorKind::Type, "it holds categories, which have no order");
            column.site.of(error.advise(remedy!["name a column of dates or numbers in ", Control::Time]))
        })?;
        let lines = self.lines.iter().flatten();
        numbers.iter().zip(lines).map(|(&number, &line)| check(number).map_err(|e| column.site.at((line, e)))).collect()
    }

    pub fn times(&mut self) -> Result<Option<Vec<f64>>> {
        let check = |time: f64| {
            if time.is_nan() {
                Err(Error::invalid("the row has no time").advise("fill it in, or remove the row"))
            } else {
                Ok(time)
            }
        };
        self.take(Role::Time).map(|column| self.checked(&column, check)).transpose()
    }

    fn weighted(&mut self, data: Dataset) -> Result<Dataset> {
        let (site, weights) = match self.take(Role::Weight) {
            Some(column) => (column.site.clone(), self.checked(&column, weights::checked)?),
            None if self.own_weights.is_empty() => return Ok(data),
            None => {
                self.own_weights.resize(data.rows(), 1.0);
                self.weighting = weights::kind_of_own(&self.own_weights);
                (self.site.clone(), std::mem::take(&mut self.own_weights))
            }
        };
        let data = data.weighted_as(weights, self.weighting).map_err(|error| site.of(Error::from(error)))?;
        if data.weights().is_some_and(|weights| weights.iter().all(|&weight| weight == 0.0)) {
            return Err(site.of(Error::invalid("every weight is zero").advise("give some row a weight above 0")));
        }
        Ok(data)
    }

    fn unlabelled_warning(&self) -> Option<Warning> {
        let last = self.unlabelled_tokens.last()?;
        let shown = |token: &String| if token.is_empty() { "blank".to_owned() } else { quoted(token) };
        let rows = counted(self.unlabelled.len(), "row");
        let tokens = listed(self.unlabelled_tokens.iter().map(shown), 4);
        let warning = Warning::new(WarningKind::Unlabelled, format_args!("left out {rows} without a class ({tokens})"));
        let advice = remedy![format!("if {} is a real class, add ", quoted(last)), (Control::NotMissing, last)];
        Some(self.site.of(if last.is_empty() { warning } else { warning.advise(advice) }))
    }

    fn labels(&mut self) -> Result<Categories> {
        let labels = self.target.builder.take_texts();
        let target = &self.target.site;
        if self.rows_read == 0 {
            return Err(self.site.of(Error::invalid("there are no data rows")));
        }
        if labels.codes.is_empty() {
            let advice = remedy!["choose another with ", Control::Target];
            return Err(target.of(Error::invalid("no row has a class").advise(advice)));
        }
        self.warnings.extend(self.unlabelled_warning());
        self.warnings.extend(checks::target(&labels).map(|warning| target.of(warning)));
        self.warnings.extend(checks::kept_word(&labels, self.rules.missing).map(|doubt| target.at(doubt)));
        self.warnings
            .extend(checks::twins(&labels).or_else(|| checks::one_number(&labels)).map(|doubt| target.at(doubt)));
        labels.into_categories()
    }

    /// The groups and the times must have been taken.
    pub fn dataset(&mut self, request: &Request<'_>) -> Result<Dataset> {
        let labels = self.labels()?;
        let mut data = self.weighted(Dataset::new(&self.target.name, labels)?)?;
        let columns = std::mem::take(&mut self.columns).into_par_iter();
        let classes = Classes::new(data.labels());
        let missing = self.rules.missing;
        let finished: Vec<_> =
            columns.map_init(Vec::new, |scratch, column| column.finish(&classes, missing, request, scratch)).collect();
        // A table's only column stays, and so do numbers if nothing else would.
        let is_alone = finished.len() == 1;
        let has_others = !finished.iter().all(FinishedColumn::is_identifier);
        for attribute in finished {
            let has_names = matches!(attribute.cells, Finished::Categorical(_));
            let goes = attribute.is_identifier() && !is_alone && (has_others || has_names);
            let FinishedColumn { name, site, cells, identifier, is_unread, warnings } = attribute;
            if is_unread && is_alone {
                let error = Error::invalid("the only column holds free text, which this method does not read");
                return Err(site.of(error.advise(identifiers::unread(&name).remedy().clone())));
            }
            let leaving = is_unread.then(|| identifiers::unread(&name));
            if let Some(warning) = leaving.or_else(|| Some(identifier.filter(|_| goes)?.left_out(&name))) {
                self.warnings.retain(|warning| warning.place().column_name.as_ref() != Some(&name));
                self.warnings.push(site.of(warning));
                self.left_out.push(name);
                continue;
            }
            if let Finished::Text(_) = cells {
                // How its cells would do as numbers or dates is of no account.
                self.warnings.retain(|warning| warning.place().column_name.as_ref() != Some(&name));
            }
            self.warnings.extend(warnings);
            data = match cells {
                Finished::Ranked(column, None) => data.ranked(&name, column)?,
                Finished::Ranked(column, Some(temporal)) => data.temporal(&name, column, temporal)?,
                Finished::Categorical(texts) => data.categorical(&name, texts.into_categories()?)?,
                Finished::Text(texts) if request.reads_words => {
                    data.text(&name, nb_core::Texts::from_codes(texts.names, texts.codes)?)?
                }
                Finished::Text(_) => {
                    let advice = remedy![
                        "use ",
                        (Control::Classifier, "naive-bayes"),
                        ", multinomial, additive or auto, or take it out of ",
                        Control::Text
                    ];
                    return Err(site.of(Error::invalid("this method does not read words").advise(advice)));
                }
            };
        }
        Ok(data)
    }
}
