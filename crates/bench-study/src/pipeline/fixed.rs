//! Bins that a user states: special values, and the content of a bins file.

use chrono::{NaiveTime, Timelike};
use discretize::Cuts;
use foldhash::{HashMap, HashSet};
use nb_core::{Attribute, BinEdits, Binning, Column, Dataset, Schema};
use table_io::words::{instead_of, nearest, quoted};
use table_io::{Control, Error, Result, Warning, WarningKind, iso_moment, remedy};

/// Cuts, special values and groups of categories, as a file that can be edited holds them.
#[derive(Clone, Debug, PartialEq)]
pub struct BinsFile {
    pub(crate) file: String,
    pub(crate) columns: Vec<FixedColumn>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct FixedColumn {
    pub name: String,
    pub line: u64,
    pub bins: Fixed,
    pub edits: BinEdits,
    /// The categories that its edits name, each with its line.
    pub named: Vec<(String, u64)>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Fixed {
    /// With each point as it was written, and its line.
    Cuts(Cuts, Vec<(Point, u64)>),
    /// Each name with its line.
    Groups(Vec<Vec<(String, u64)>>),
    /// Categories that the discretizer groups.
    Ungrouped,
}

/// A cut or a special value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Point {
    pub value: f64,
    pub is_moment: bool,
}

impl Point {
    /// A number, an ISO date or time, or seconds as in `1.5 s`.
    pub fn parse(text: &str) -> Result<Self> {
        let text = text.trim();
        let of_day = || {
            let time = text.parse::<NaiveTime>().ok()?;
            Some(f64::from(time.num_seconds_from_midnight()) + f64::from(time.nanosecond()) / 1e9)
        };
        let moment = || iso_moment(text).or_else(of_day).or_else(|| text.strip_suffix(" s")?.parse().ok());
        let number = text.parse().ok().map(|value| Self { value, is_moment: false });
        let point = number.or_else(|| Some(Self { value: moment()?, is_moment: true }));
        point.filter(|point| point.value.is_finite()).ok_or_else(|| {
            Error::invalid(format_args!("{} is neither a finite number nor a date or time", quoted(text)))
                .advise("write it as in -999, 1.5 or 2026-01-31")
        })
    }

    /// Refuses a date among numbers and a number among dates, since either would be taken for seconds.
    pub fn check(self, attribute: &Attribute) -> Result<()> {
        let name = quoted(attribute.name());
        match (self.is_moment, attribute.temporal()) {
            (true, None) => Err(Error::invalid(format_args!("{name} holds numbers, and is given a date or time"))
                .advise("write a number")),
            (false, Some(temporal)) => {
                Err(Error::invalid(format_args!("{name} holds dates or times, and is given {}", self.value))
                    .advise(format!("write it as in {}", temporal.text(0.0))))
            }
            _ => Ok(()),
        }
    }
}

fn by_name(schema: &Schema) -> HashMap<&str, &Attribute> {
    schema.attributes().iter().map(|attribute| (attribute.name(), attribute)).collect()
}

impl BinsFile {
    /// Those of its columns that the table has.
    pub(crate) fn apply(&self, binning: Binning, schema: &Schema) -> Binning {
        let names = |group: &Vec<(String, u64)>| group.iter().map(|name| name.0.clone()).collect();
        let attributes = by_name(schema);
        let present = self.columns.iter().filter(|column| attributes.contains_key(column.name.as_str()));
        present.fold(binning, |binning, column| {
            let binning = match &column.bins {
                Fixed::Cuts(cuts, _) => binning.column(&column.name, &Binning::new(cuts.clone())),
                Fixed::Groups(groups) => binning.groups(&column.name, groups.iter().map(names).collect()),
                Fixed::Ungrouped => binning,
            };
            binning.edits(&column.name, column.edits.clone())
        })
    }

    /// Eight digits that change with its bins, and not with its comments.
    pub(crate) fn checksum(&self) -> String {
        let column = |column: &FixedColumn| {
            let bins = match &column.bins {
                Fixed::Cuts(cuts, _) => format!("{cuts:?}"),
                Fixed::Groups(groups) => format!(
                    "{:?}",
                    Vec::from_iter(groups.iter().map(|own| Vec::from_iter(own.iter().map(|name| &name.0))))
                ),
                Fixed::Ungrouped => String::new(),
            };
            format!("{:?}{bins}{:?}", column.name, column.edits)
        };
        format!("{:08x}", crc32fast::hash(self.columns.iter().map(column).collect::<String>().as_bytes()))
    }

    /// Refuses a column that the table holds as another type, or lacks. It may lack those that are `spare`.
    pub(crate) fn check(&self, schema: &Schema, spare: &[String]) -> Result<()> {
        let attributes = by_name(schema);
        self.columns.iter().try_for_each(|column| {
            let name = quoted(&column.name);
            let fault = |cause: String| Error::invalid(cause).at(&self.file, column.line);
            let Some(attribute) = attributes.get(column.name.as_str()) else {
                if spare.contains(&column.name) {
                    return Ok(());
                }
                let choices = instead_of(&column.name, schema.attributes().iter().map(Attribute::name));
                return Err(fault(format!("the data has no column {name} to bin"))
                    .advise(format!("delete this [[column]] or correct its name: {choices}")));
            };
            match (&column.bins, attribute.values()) {
                (Fixed::Cuts(_, points), None) => points
                    .iter()
                    .try_for_each(|(point, line)| point.check(attribute).map_err(|error| error.at(&self.file, *line))),
                (Fixed::Cuts(..), Some(_)) => {
                    Err(fault(format!("{name} holds categories, which cannot be cut")).advise("give it groups"))
                }
                (Fixed::Ungrouped, None) => {
                    Err(fault(format!("{name} has neither cuts nor groups")).advise("add them; cuts = [] is one bin"))
                }
                (Fixed::Groups(_), None) => Err(fault(format!("{name} holds numbers, which cannot be grouped"))
                    .advise(remedy!["give it cuts, or use ", (Control::Categorical, column.name.as_str())])),
                (_, Some(values)) => {
                    column.named.iter().find(|own| !values.contains(&own.0)).map_or(Ok(()), |(own, line)| {
                        let cause = format!("{name} has no category {}", quoted(own));
                        Err(Error::invalid(cause).at(&self.file, *line).advise(instead_of(own, values)))
                    })
                }
            }
        })
    }

    fn empty_interval(
        &self,
        fixed: &FixedColumn,
        cuts: &Cuts,
        attribute: &Attribute,
        values: &[f64],
    ) -> Option<Warning> {
        let filled: HashSet<usize> = values.iter().map(|&value| cuts.bin(value)).collect();
        let empty =
            (0..=cuts.points().len()).find(|bin| !filled.contains(bin)).filter(|_| !cuts.points().is_empty())?;
        let cut = |at: Option<usize>| Some(attribute.cut_text(*cuts.points().get(at?)?));
        let stretch = match (cut(empty.checked_sub(1)), cut(Some(empty))) {
            (Some(low), Some(high)) => format!("between {low} and {high}"),
            (Some(low), None) => format!("above {low}"),
            (None, high) => format!("below {}", high?),
        };
        let cause = format!("no row has {} {stretch}, so that bin is empty", quoted(&fixed.name));
        Some(Warning::new(WarningKind::Column, cause).at(&self.file, fixed.line).advise("move or delete a cut"))
    }

    fn absent_category(&self, column: &str, groups: &[Vec<(String, u64)>], values: &[String]) -> Option<Warning> {
        let known: HashSet<&String> = values.iter().collect();
        let mut absent = groups.iter().flatten().filter(|name| !known.contains(&name.0));
        let (name, line) = absent.next()?;
        let more = Some(absent.count()).filter(|&more| more > 0).map(|more| format!(", nor {more} more of these"));
        let cause = format!("{} has no category {}{}", quoted(column), quoted(name), more.unwrap_or_default());
        let advice = match nearest(name, values.iter().map(String::as_str)) {
            _ if ["", "?", "NA", "missing", "(missing)"].contains(&name.as_str()) => {
                "missing cells join a group through the key missing".to_owned()
            }
            Some(near) => format!("did you mean {}?", quoted(near)),
            None => "check the spelling".to_owned(),
        };
        Some(Warning::new(WarningKind::Column, cause).at(&self.file, *line).advise(advice))
    }

    /// A warning for each column with an interval or a category that the table has no row for.
    pub(crate) fn diagnostics(&self, data: &Dataset) -> Vec<Warning> {
        let columns = data.schema().attributes().iter().zip(data.columns());
        let columns: HashMap<&str, _> = columns.map(|column| (column.0.name(), column)).collect();
        let doubt = |fixed: &FixedColumn| match (&fixed.bins, *columns.get(fixed.name.as_str())?) {
            (Fixed::Cuts(cuts, _), (attribute, Column::Numeric(values))) => {
                self.empty_interval(fixed, cuts, attribute, values.distinct())
            }
            (bins, (attribute, _)) => {
                let groups = if let Fixed::Groups(groups) = bins { &groups[..] } else { &[] };
                let listed = fixed
                    .edits
                    .special
                    .iter()
                    .flatten()
                    .chain(&fixed.edits.order)
                    .map(|name| (name.clone(), fixed.line));
                self.absent_category(&fixed.name, &[groups, &[listed.collect()]].concat(), attribute.values()?)
            }
        };
        self.columns.iter().filter_map(doubt).collect()
    }
}
