//! Joins a column's categories into groups, as a discretizer or a user has them.

use discretize::Discretizer;
use foldhash::HashMap;

use super::contingency::ContingencyTable;
use crate::{BinEdits, Error, Training};

/// The group of each category; nothing for one that adds no factor.
pub(crate) type CategoryGroups = Vec<Option<u32>>;

fn codes_by_name(names: &[String]) -> HashMap<&String, usize> {
    names.iter().zip(0..).collect()
}

/// The groups that a method draws from the categories' counts. Where they have an order, those are runs of it.
pub(crate) fn fitted(
    method: &dyn Discretizer,
    (names, counts): (&[String], &ContingencyTable),
    edits: &BinEdits,
    event: Option<usize>,
    training: &Training<'_>,
) -> Result<CategoryGroups, Error> {
    let code_of =
        if edits.order.is_empty() && edits.special.is_empty() { HashMap::default() } else { codes_by_name(names) };
    let codes = |names: &Vec<String>| Vec::from_iter(names.iter().filter_map(|name| code_of.get(name).copied()));
    let special: Vec<Vec<usize>> = edits.special.iter().map(codes).collect();
    let order = if edits.order.is_empty() { (0..counts.size()).collect() } else { codes(&edits.order) };
    let mut places = vec![None; counts.size()];
    order.iter().zip(0..).for_each(|(&code, place)| places[code] = Some(place));
    special.iter().flatten().for_each(|&code| places[code] = None);

    let row_weight = |class| if method.tests_counts() { training.row_weight(class) } else { 1.0 };
    let mut histogram = counts.histogram(|code| places[code as usize], row_weight)?;
    histogram.set_event(event);
    let groups: Vec<Vec<usize>> = if edits.order.is_empty() {
        let codes = |group: Vec<usize>| {
            group.into_iter().filter_map(|at| Some(*histogram.values().get(at)? as usize)).collect()
        };
        method.groups(&histogram).into_iter().map(codes).collect()
    } else {
        let cuts = method.cuts(&histogram);
        let bin = |code: &usize| places[*code].map(|place| cuts.bin(place.into()));
        let ordinary: Vec<usize> = order.iter().copied().filter(|code| bin(code).is_some()).collect();
        ordinary.chunk_by(|a, b| bin(a) == bin(b)).map(<[_]>::to_vec).collect()
    };
    Ok(numbered(groups.into_iter().chain(special), counts))
}

/// The groups that a user lists by name. A name that the column lacks is passed over.
pub(crate) fn listed(groups: &[Vec<String>], names: &[String], counts: &ContingencyTable) -> CategoryGroups {
    let code_of = codes_by_name(names);
    numbered(groups.iter().map(|group| group.iter().filter_map(|name| code_of.get(name).copied()).collect()), counts)
}

/// Numbers the groups that have a training row. A category with rows that none holds becomes a group of its own.
fn numbered(groups: impl Iterator<Item = Vec<usize>>, counts: &ContingencyTable) -> CategoryGroups {
    let mut group_of = vec![None; counts.size()];
    let mut next = 0;
    for mut group in groups.chain((0..counts.size()).map(|code| vec![code])) {
        group.retain(|&code| group_of[code].is_none());
        if group.iter().any(|&code| counts.has(code as u32)) {
            group.into_iter().for_each(|code| group_of[code] = Some(next));
            next += 1;
        }
    }
    group_of
}
