//! Gathers the batches of a labelled table into a dataset.

mod finish;

use std::collections::BTreeSet;

use nb_core::{MISSING, Weighting};
use rayon::prelude::*;

use super::roles::Roles;
use crate::batch::Batch;
use crate::batch::heading::Declared;
use crate::cells::missing::Missing;
use crate::cells::rules::Rules;
use crate::formats::reader::Reader;
use crate::infer::column::{ColumnBuilder, ColumnCells, Stated};
use crate::infer::na::{self, NaEvidence};
use crate::limits;
use crate::observer::Observer;
use crate::problem::site::{CellError, Site};
use crate::problem::{Control, Error, Result, Warning, remedy};
use crate::words::{grouped, quoted};

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Target,
    Attribute,
    Group,
    Weight,
    Time,
}

/// A column that is being read.
struct Wanted<'a> {
    name: String,
    role: Role,
    site: Site,
    cell: usize,
    builder: ColumnBuilder,
    rules: Rules<'a>,
    is_asked_for: bool,
}

pub struct Loader<'a> {
    /// Every file so far.
    site: Site,
    rules: Rules<'a>,
    target: Wanted<'a>,
    columns: Vec<Wanted<'a>>,
    pub rows_read: u32,
    pub unlabelled: Vec<u32>,
    unlabelled_tokens: BTreeSet<String>,
    /// The line of each labelled row, where weights or times have yet to be checked.
    lines: Option<Vec<u64>>,
    /// The weights that the file itself gives to the first labelled rows. The rest weigh 1.
    own_weights: Vec<f64>,
    /// What a column of weights holds.
    weighting: Weighting,
    /// The names of the columns that were left out as IDs or free text.
    pub left_out: Vec<String>,
    pub warnings: Vec<Warning>,
}

impl<'a> Wanted<'a> {
    fn new(reader: &Reader, position: usize, role: Role, stated: Stated, rules: Rules<'a>) -> Result<Self> {
        reader.check_usable(position, matches!(stated, Stated::Categorical | Stated::Text))?;
        let heading = &reader.headings[position];
        let declared = if role == Role::Weight { &Declared::Numeric } else { &heading.declared };
        let mut builder = ColumnBuilder::new(declared, stated, rules);
        if [Role::Time, Role::Weight].contains(&role) {
            builder.rule_out_codes();
        }
        let site = reader.site_of(position);
        Ok(Self { name: heading.name.clone(), role, site, cell: heading.cell, builder, rules, is_asked_for: false })
    }

    /// Places a fault in a file's cell.
    fn refuse(&self, file: &Site, (line, error): CellError) -> Error {
        let error = if self.role == Role::Weight { error.advise("give the row a number as its weight") } else { error };
        Site { column: self.site.column.clone(), ..file.clone() }.at((line, error))
    }
}

impl<'a> Loader<'a> {
    /// Columns that were given apart from the table have only the `usual` missing tokens.
    pub fn new(reader: &Reader, roles: Roles, rules: Rules<'a>, usual: &'a Missing) -> Result<Self> {
        let attributes = roles.attributes.iter().map(|&(position, stated)| (position, Role::Attribute, stated));
        let others = [(roles.group, Role::Group), (roles.weight, Role::Weight), (roles.time, Role::Time)];
        let stated = |role: Role| if role == Role::Group { Stated::Categorical } else { Stated::Nothing };
        let others = others.into_iter().filter_map(|(position, role)| Some((position?, role, stated(role))));
        let wanted = |(position, role, stated): (usize, _, _)| -> Result<Wanted<'a>> {
            let missing = if reader.apart.contains(&reader.headings[position].cell) { usual } else { rules.missing };
            let column = Wanted::new(reader, position, role, stated, Rules { missing, ..rules })?;
            Ok(Wanted { is_asked_for: roles.is_asked_for[position], ..column })
        };
        Ok(Self {
            site: reader.site.clone(),
            rules,
            target: wanted((roles.target, Role::Target, Stated::Categorical))?,
            columns: attributes.chain(others).map(wanted).collect::<Result<_>>()?,
            rows_read: 0,
            unlabelled: Vec::new(),
            unlabelled_tokens: BTreeSet::new(),
            lines: roles.weight.or(roles.time).map(|_| Vec::new()),
            own_weights: Vec::new(),
            weighting: roles.weighting,
            left_out: Vec::new(),
            warnings: roles.warning.into_iter().collect(),
        })
    }

    /// Takes the labels of some of a batch's rows, and returns the rows that have one.
    fn label(&mut self, batch: &Batch, rows: Vec<usize>) -> Result<Vec<usize>, CellError> {
        let ColumnCells::Texts(labels) = &mut self.target.builder.cells else { return Ok(Vec::new()) };
        let before = labels.codes.len();
        labels.extend(batch, rows.iter().copied(), self.target.cell, self.target.rules.missing)?;
        if let Some(doubt) = na::settle(labels, self.target.rules.missing, NaEvidence::Classes) {
            self.warnings.push(self.target.site.at(doubt));
        }
        if let Some(&line) = labels.lines.get(limits::CLASSES) {
            let cause = format!("the target has more than the limit of {} classes", grouped(limits::CLASSES));
            return Err((line, Error::limit(cause).advise(remedy!["choose another with ", Control::Target])));
        }
        if !labels.codes[before..].contains(&MISSING) {
            return Ok(rows);
        }
        let mut labelled = Vec::with_capacity(batch.rows());
        for ((row, code), number) in rows.into_iter().zip(labels.codes.split_off(before)).zip(self.rows_read..) {
            if code == MISSING {
                self.unlabelled.push(number);
                self.unlabelled_tokens.insert(batch.cell(row, self.target.cell).into_owned());
            } else {
                labels.codes.push(code);
                labelled.push(row);
            }
        }
        Ok(labelled)
    }

    fn weigh(&mut self, batch: &Batch, labelled: &[usize], labelled_before: usize) -> Result<(), CellError> {
        if let Some(&(row, _)) = batch.weights().first()
            && self.columns.iter().any(|column| column.role == Role::Weight)
        {
            return Err((batch.line(row), super::weights::given_twice()));
        }
        for &(row, weight) in batch.weights() {
            if let Ok(at) = labelled.binary_search(&row) {
                self.own_weights.resize(labelled_before + at, 1.0);
                self.own_weights.push(weight);
            }
        }
        Ok(())
    }

    fn check_size(&self, more_rows: u64) -> Result<()> {
        let rows = u64::from(self.rows_read).saturating_add(more_rows);
        if rows.saturating_mul(self.columns.len() as u64 + 1) <= limits::CELLS {
            return Ok(());
        }
        let cause = format!("the table has more than the limit of {} cells", grouped(limits::CELLS));
        Err(Error::limit(cause).advise("use a sample of it"))
    }

    /// Reads all the rows, or `only` those with these rising numbers.
    pub fn read(&mut self, reader: &mut Reader, mut only: Option<&[u64]>, observer: &dyn Observer) -> Result<()> {
        let file = reader.site.clone();
        let mut passed = 0;
        self.check_size(reader.stated_rows().filter(|_| only.is_none()).unwrap_or(0))
            .map_err(|error| file.of(error))?;
        reader.want(self.columns.iter().chain([&self.target]).map(|column| column.cell));
        reader.take_held_rows_at_once();
        reader.for_each_batch(observer, |batch| {
            let end = passed + batch.rows() as u64;
            let here = only.as_mut().and_then(|rest| rest.split_off(..rest.partition_point(|&row| row < end)));
            let rows: Vec<usize> = here.map_or_else(
                || (0..batch.rows()).collect(),
                |here| here.iter().map(|row| (row - passed) as usize).collect(),
            );
            let count = rows.len();
            passed = end;
            self.check_size(count as u64).map_err(|error| file.at((batch.line(0), error)))?;
            let labelled_before = self.rows_read as usize - self.unlabelled.len();
            let labelled = self.label(batch, rows).map_err(|fault| self.target.refuse(&file, fault))?;
            self.rows_read += count as u32;
            self.weigh(batch, &labelled, labelled_before).map_err(|fault| file.at(fault))?;
            self.lines.iter_mut().for_each(|lines| lines.extend(labelled.iter().map(|&row| batch.line(row))));
            let faults = self.columns.par_iter_mut().filter_map(|column| {
                column.builder.extend(batch, &labelled, column.cell, column.rules).err().map(|fault| (fault, &*column))
            });
            faults
                .min_by_key(|(fault, column)| (fault.0, column.cell))
                .map_or(Ok(()), |(fault, column)| Err(column.refuse(&file, fault)))
        })?;
        self.warnings.append(&mut reader.warnings);
        Ok(())
    }

    /// Points every column at its namesake in another file.
    pub fn follow(&mut self, reader: &Reader) -> Result<()> {
        let both = format!("{} or {}", self.site.file, reader.site.file).into();
        let first = std::mem::replace(&mut self.site.file, both);
        for column in self.columns.iter_mut().chain([&mut self.target]) {
            let position = reader.position(&column.name).ok_or_else(|| {
                let cause = format!("there is no column {}, which {first} has", quoted(&column.name));
                reader.site.of(Error::invalid(cause).advise("add it"))
            })?;
            reader.check_usable(position, matches!(column.builder.cells, ColumnCells::Texts(_)))?;
            column.builder.follow(&reader.headings[position].declared);
            (column.cell, column.site.file) = (reader.headings[position].cell, self.site.file.clone());
        }
        Ok(())
    }
}
