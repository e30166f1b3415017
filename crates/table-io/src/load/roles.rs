//! Which column of a table is the class, and which are attributes, weights, groups or times.

use nb_core::Weighting;

use crate::cells::settings::NamedOptions;
use crate::formats::reader::Reader;
use crate::infer::column::Stated;
use crate::problem::{Control, Error, Result, Warning, WarningKind, remedy};
use crate::source::options::ReadOptions;
use crate::words::quoted;

/// Positions among a reader's headings.
pub struct Roles {
    pub target: usize,
    pub attributes: Vec<(usize, Stated)>,
    pub options: NamedOptions,
    /// By position, whether the user asks for a column, so that it stays even if it looks like an ID.
    pub is_asked_for: Vec<bool>,
    pub group: Option<usize>,
    pub weight: Option<usize>,
    /// What the column of weights holds.
    pub weighting: Weighting,
    pub time: Option<usize>,
    pub warning: Option<Warning>,
}

impl Roles {
    pub fn new(reader: &Reader, options: &ReadOptions, group: Option<&str>, time: Option<&str>) -> Result<Self> {
        let width = reader.headings.len();
        let flags = |lists: &[String], control: Control| {
            let mut flags = vec![false; width];
            reader.all_named(lists, control)?.into_iter().for_each(|position| flags[position] = true);
            Ok::<_, Error>(flags)
        };
        let ignored = flags(&options.ignore, Control::Ignore)?;
        let categorical = flags(&options.categorical, Control::Categorical)?;
        let numeric = flags(&options.numeric, Control::Numeric)?;
        let text = flags(&options.text, Control::Text)?;
        let named = |name: Option<&str>, control: Control| name.map(|name| reader.named(name, control)).transpose();
        let group = named(group, Control::Group)?;
        let time = named(time, Control::Time)?;
        let column = options.weight_column()?;
        let weight = column.map(|(name, control, _)| reader.named(name, control)).transpose()?;
        let weighting = column.map_or(Weighting::Counts, |column| column.2);
        let used = flags(&options.r#use, Control::Use)?;
        let clashes = [
            ("ignored and asked for", (&ignored, Control::Ignore), (&used, Control::Use)),
            ("categorical and numeric", (&categorical, Control::Categorical), (&numeric, Control::Numeric)),
            ("categorical and text", (&categorical, Control::Categorical), (&text, Control::Text)),
            ("numeric and text", (&numeric, Control::Numeric), (&text, Control::Text)),
        ];
        for (both, one, other) in clashes {
            if let Some(position) = (0..width).find(|&position| one.0[position] && other.0[position]) {
                let error = Error::invalid(format_args!("it is both {both}"));
                return Err(reader.site_of(position).of(error.advise(remedy![
                    "take it out of ",
                    one.1,
                    " or ",
                    other.1
                ])));
            }
        }
        let is_asked_for = (0..width).map(|at| used[at] || categorical[at] || numeric[at] || text[at]).collect();
        let is_free = |&position: &usize| !ignored[position] && ![group, weight, time].contains(&Some(position));
        let labels_rows = |position: &usize| reader.labels_of_rows.contains(&reader.headings[*position].cell);

        let chosen = named(options.target.as_deref(), Control::Target)?.or(reader.class);
        let target = chosen.or_else(|| (0..width).rfind(|position| is_free(position) && !labels_rows(position)));
        let target = target.filter(is_free).ok_or_else(|| {
            let role = [(weight, "the weight"), (time, "the time")]
                .into_iter()
                .find(|role| role.0.is_some() && role.0 == target);
            let cause = format!("the class column is ignored or is {}", role.map_or("the group", |role| role.1));
            reader.site.of(Error::invalid(cause).advise(remedy!["choose another with ", Control::Target]))
        })?;
        let key =
            (0..width).filter(is_free).find(|&position| reader.folder_keys.contains(&reader.headings[position].cell));
        let warning = key.filter(|_| chosen.is_none()).map(|key| {
            let [class, key] = [target, key].map(|position| quoted(&reader.headings[position].name));
            let cause = format!("the class is taken to be {class}, and not {key}, which names the subfolders");
            reader
                .site
                .of(Warning::new(WarningKind::Reading, cause).advise(remedy!["say which with ", Control::Target]))
        });
        let attributes = (0..width).filter(|position| *position != target && is_free(position));
        if numeric[target] || text[target] {
            let control = if text[target] { Control::Text } else { Control::Numeric };
            let error = Error::invalid(format_args!("the class cannot be {}", control.key()));
            return Err(reader.site_of(target).of(error.advise(remedy![
                "take it out of ",
                control,
                ", or name the class with ",
                Control::Target
            ])));
        }
        let stated = |position: usize| match (categorical[position], numeric[position]) {
            (true, _) => Stated::Categorical,
            (_, true) => Stated::Numeric,
            _ if text[position] => Stated::Text,
            _ => Stated::Nothing,
        };
        let attributes = attributes.map(|position| (position, stated(position))).collect();
        let names = |flags: &[bool]| {
            (0..width).filter(|&at| flags[at] && at != target).map(|at| reader.headings[at].name.clone()).collect()
        };
        let options = NamedOptions {
            categorical: names(&categorical),
            numeric: names(&numeric),
            text: names(&text),
            ignore: names(&Vec::from_iter((0..width).map(|at| ignored[at] || [group, time].contains(&Some(at))))),
            r#use: names(&used),
            decimal: options.decimal.clone(),
            dates: options.dates.clone(),
        };
        Ok(Self { target, attributes, options, is_asked_for, group, weight, weighting, time, warning })
    }
}
