//! The bins file, written and read.

use discretize::Cuts;
use foldhash::HashMap;
use nb_core::{Attribute, BinEdits, BinName, BinTable, Model, ReasonLabel, TemporalKind};
use table_io::words::quoted;
use table_io::{Error, Result, Source, name_as_read, read_text};

use super::fixed::{BinsFile, Fixed, FixedColumn, Point};
use crate::files::document::{ConfigEntry, Document, Section};

const VERSION: i64 = 2;
const MOST_BYTES: u64 = 256 << 20;
const HEAD: &str = "\
# Move, add or delete cuts, keeping them in rising order. A value equal to a cut falls in the lower bin.
# Each number in a list such as special = [-999] gets a bin of its own, and so do missing cells.
# Move categories between groups. One that no group lists stays on its own.
# For a scorecard, name a bin by a value in it: missing = 30 joins the missing cells to that bin, and
# neutral = [30, \"(missing)\"] gives bins no points. special = [[-1, -2]] makes one bin of both.
# code = \"R01\" and text = \"Low income\" are what a column is called as a reason.
# A column that is not here is left to the discretizer.
";

/// Stands for the bin of the missing cells, where a value would name another.
const MISSING_NAME: &str = "(missing)";
const KEYS: [&str; 10] = ["name", "cuts", "special", "ties", "groups", "order", "missing", "neutral", "code", "text"];

fn string(text: &str) -> String {
    toml::Value::from(text).to_string()
}

/// The plainest text that reads back with every bit.
fn point_text(value: f64, temporal: Option<TemporalKind>) -> String {
    let Some(temporal) = temporal else { return zmij::Buffer::new().format(value).to_owned() };
    let is_exact = |text: &String| Point::parse(text).is_ok_and(|point| point.value == value);
    let text = [temporal, TemporalKind::DateTime].map(|temporal| temporal.text(value)).into_iter().find(is_exact);
    string(&text.unwrap_or_else(|| format!("{value} s")))
}

fn list(items: impl Iterator<Item = String>) -> String {
    format!("[{}]", items.collect::<Vec<_>>().join(", "))
}

/// A value that falls in a bin of these cuts.
fn value_in(cuts: &Cuts, bin: usize) -> f64 {
    let points = cuts.points();
    if let Some(at) = bin.checked_sub(points.len() + 1) {
        return cuts.special()[at];
    }
    let (low, high) = (bin.checked_sub(1).map(|at| points[at]), points.get(bin).copied());
    let near = [
        high,
        low,
        low.zip(high).map(|(low, high)| low.midpoint(high)),
        low.map(|low| low + 1.0),
        high.map(|high| high - 1.0),
    ];
    let beside = [low.map(f64::next_up), high.map(f64::next_down)].into_iter().flatten();
    near.into_iter()
        .flatten()
        .chain(beside)
        .chain((0..).map(f64::from).take(1000))
        .find(|&value| cuts.bin(value) == bin)
        .unwrap_or(0.0)
}

/// `name_of` gives a value in a bin.
fn edits_text(table: &BinTable, label: Option<&ReasonLabel>, name_of: impl Fn(usize) -> String) -> String {
    let last = table.bins.len() - 1;
    let neutral = (0..=last).filter(|&at| table.bins[at].is_neutral && table.bins[at].joined_to.is_none());
    let neutral: Vec<String> = neutral.map(|at| if at == last { string(MISSING_NAME) } else { name_of(at) }).collect();
    let lines = [
        table.bins[last].joined_to.map(|bin| format!("missing = {}\n", name_of(bin))),
        (!neutral.is_empty()).then(|| format!("neutral = {}\n", list(neutral.into_iter()))),
        label.map(|label| format!("code = {}\ntext = {}\n", string(&label.code), string(&label.text))),
    ];
    lines.into_iter().flatten().collect()
}

fn column_text(model: &Model, index: usize, attribute: &Attribute) -> Option<String> {
    let mut text = format!("\n[[column]]\nname = {}\n", string(attribute.name()));
    let (table, label) = (model.bin_table(index, None).ok()??, model.reason_label(index));
    if let Some(values) = attribute.values() {
        let groups = model.groups(index).unwrap_or_else(|| values.iter().map(|name| vec![name.clone()]).collect());
        let line = |group: &Vec<String>| format!("    {},\n", list(group.iter().map(|name| string(name))));
        let edits = edits_text(&table, label, |bin| string(&groups[bin][0]));
        return Some(format!("{text}groups = [\n{}]\n{edits}", groups.iter().map(line).collect::<String>()));
    }
    let cuts = model.cuts(index)?;
    text += &format!("cuts = {}\n", list(cuts.points().iter().map(|&value| point_text(value, attribute.temporal()))));
    if *cuts == cuts.clone().ties_upward() {
        text += "ties = \"upper\"  # a value equal to a cut falls in the upper bin\n";
    }
    let name_of = |bin: usize| point_text(value_in(cuts, bin), attribute.temporal());
    let special = cuts.points().len() + 1..cuts.bins();
    let with_joined =
        |first: usize| match Vec::from_iter(special.clone().filter(|&bin| table.bins[bin].joined_to == Some(first))) {
            none if none.is_empty() => name_of(first),
            others => list([first].into_iter().chain(others).map(name_of)),
        };
    if !special.is_empty() {
        let firsts = special.clone().filter(|&bin| table.bins[bin].joined_to.is_none());
        text += &format!("special = {}\n", list(firsts.map(with_joined)));
    }
    Some(text + &edits_text(&table, label, name_of))
}

fn items<'a>(section: Section<'a>, key: &str) -> Vec<ConfigEntry<'a>> {
    section.get(key).map(ConfigEntry::items).unwrap_or_default()
}

fn point(item: ConfigEntry<'_>) -> Result<(Point, u64)> {
    Ok((Point::parse(&item.point()?).map_err(|error| item.blame(error))?, item.line()))
}

/// Reads one `[[column]]`, and keeps what it names for the checks against a table.
struct ColumnReader<'a> {
    section: Section<'a>,
    name: String,
    points: Vec<(Point, u64)>,
    categories: Vec<(String, u64)>,
    /// By category, the line of its group.
    grouped: HashMap<String, u64>,
}

impl ColumnReader<'_> {
    fn cuts(&mut self, edits: &mut BinEdits) -> Result<Cuts> {
        let section = self.section;
        let edges: Vec<(Point, u64)> = items(section, "cuts").into_iter().map(point).collect::<Result<_>>()?;
        if let Some(at) = (1..edges.len()).find(|&at| edges[at - 1].0.value >= edges[at].0.value) {
            return Err(section
                .at(edges[at].1)
                .fault(format_args!("cut {} of {} is not above the one before it", at + 1, quoted(&self.name)))
                .advise("put the cuts in rising order, each once, with a point as the decimal mark"));
        }
        let values = |points: &[(Point, u64)]| points.iter().map(|point| point.0.value).collect::<Vec<_>>();
        let mut cuts = Cuts::new(values(&edges))?;
        self.points.extend(edges);
        for group in items(section, "special") {
            let group = group.each(point)?;
            cuts = cuts.with_special(&values(&group));
            edits.joins.extend(values(&group).windows(2).map(|pair| [pair[0], pair[1]].map(BinName::Number)));
            self.points.extend(group);
        }
        let is_upward = section.read("ties", |entry| entry.one_of(&[("lower", false), ("upper", true)]))? == Some(true);
        Ok(if is_upward { cuts.ties_upward() } else { cuts })
    }

    fn group(&mut self, group: ConfigEntry<'_>) -> Result<Vec<(String, u64)>> {
        group.each(|item| {
            let name = name_as_read(&item.text()?);
            match self.grouped.insert(name.clone(), item.line()) {
                Some(line) => Err(item
                    .fault(format_args!("{} is already in a group, on line {line}", quoted(&name)))
                    .advise("keep it in one")),
                None => Ok((name, item.line())),
            }
        })
    }

    fn groups(&mut self, edits: &mut BinEdits) -> Result<Fixed> {
        let mut groups = Vec::new();
        for group in items(self.section, "groups") {
            if !group.is_list() {
                return Err(group.fault("a group is not a list").advise(r#"write groups = [["a", "b"], ["c"]]"#));
            }
            groups.push(self.group(group)?);
        }
        for group in items(self.section, "special") {
            edits.special.push(self.group(group)?.into_iter().map(|name| name.0).collect());
        }
        for item in items(self.section, "order") {
            let name = name_as_read(&item.text()?);
            if edits.order.contains(&name) {
                return Err(item.fault(format_args!("{} is in the order twice", quoted(&name))).advise("keep one"));
            }
            edits.order.push(name);
        }
        Ok(if self.section.get("groups").is_some() { Fixed::Groups(groups) } else { Fixed::Ungrouped })
    }

    fn bin_name(&mut self, item: ConfigEntry<'_>) -> Result<BinName> {
        if item.text().is_ok_and(|text| text == MISSING_NAME) {
            return Ok(BinName::Missing);
        }
        if self.section.get("cuts").is_some() {
            let own = point(item)?;
            self.points.push(own);
            return Ok(BinName::Number(own.0.value));
        }
        let name = name_as_read(&item.text()?);
        self.categories.push((name.clone(), item.line()));
        Ok(BinName::Category(name))
    }
}

fn column(entry: ConfigEntry<'_>) -> Result<FixedColumn> {
    let section = entry.section()?.allow("[[column]]", &KEYS, &["version"])?;
    let named = section.get("name").ok_or_else(|| section.fault("this [[column]] has no name").advise("add one"))?;
    let name = name_as_read(&named.text()?);
    let first_of = |keys: &[&str]| keys.iter().find_map(|key| section.get(key));
    if let (Some(one), Some(other)) = (first_of(&["groups", "order"]), first_of(&["cuts", "ties"])) {
        return Err(other
            .fault(format_args!("{} has both {} and {}", quoted(&name), one.key, other.key))
            .advise("keep groups for categories, or cuts for numbers"));
    }
    if let (Some(_), Some(order)) = (section.get("groups"), section.get("order")) {
        let error = order.fault(format_args!("{} has both groups and an order", quoted(&name)));
        return Err(error.advise("delete groups, to have them drawn along the order"));
    }
    let (points, categories, grouped) = Default::default();
    let (mut reader, mut edits) = (ColumnReader { section, name, points, categories, grouped }, BinEdits::default());
    let cuts = section.get("cuts").map(|_| reader.cuts(&mut edits)).transpose()?;
    let groups = if cuts.is_none() { reader.groups(&mut edits)? } else { Fixed::Ungrouped };
    edits.joins.extend(section.read("missing", |entry| Ok([BinName::Missing, reader.bin_name(entry)?]))?);
    edits.neutral = items(section, "neutral").into_iter().map(|item| reader.bin_name(item)).collect::<Result<_>>()?;
    let (code, text) = (section.read("code", ConfigEntry::text)?, section.read("text", ConfigEntry::text)?);
    edits.reason = (code.is_some() || text.is_some())
        .then(|| ReasonLabel { code: code.unwrap_or_default(), text: text.unwrap_or_default() });
    let bins = cuts.map_or(groups, |cuts| Fixed::Cuts(cuts, reader.points));
    Ok(FixedColumn { name: reader.name, line: named.line(), bins, edits, named: reader.categories })
}

impl BinsFile {
    /// Opens a bins file of this or any earlier release.
    pub fn read(source: &Source) -> Result<Self> {
        let file = source.name();
        let text = read_text(source, MOST_BYTES)?;
        let document = Document::parse(&file, &text)?;
        let root = document.root();
        let version = root.get("version").ok_or_else(|| {
            root.fault("it has no version, so it may not be a bins file").advise("start it with version = 2")
        })?;
        if version.whole(1..=1_000_000)? > VERSION {
            return Err(Error::stored("this bins file is from a newer release")
                .at(&file, version.line())
                .advise("upgrade to read it"));
        }
        let entries = root.allow("a bins file", &["version", "column"], &[])?.get("column").map(ConfigEntry::items);
        let columns = entries.unwrap_or_default().into_iter().map(column).collect::<Result<Vec<_>>>()?;
        let mut line_of = HashMap::default();
        for FixedColumn { name, line, .. } in &columns {
            if let Some(first) = line_of.insert(name.clone(), *line) {
                let cause = format!("{} already has bins, on line {first}", quoted(name));
                return Err(root.at(*line).fault(cause).advise("keep one [[column]] for it"));
            }
        }
        Ok(Self { file: file.clone(), columns })
    }

    /// The text of the file for a model's cuts and groups.
    pub(crate) fn text(model: &Model) -> String {
        let attributes = model.schema().attributes().iter().enumerate();
        let columns: String =
            attributes.filter_map(|(index, attribute)| column_text(model, index, attribute)).collect();
        format!("{HEAD}version = {VERSION}\n{columns}")
    }
}
