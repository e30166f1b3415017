//! Monotone constraints: the columns along which the positive class's probability may move only one way.

use super::fine_bins::FineBins;
use super::loss::Outputs;
use crate::binning::contingency::ContingencyTable;
use crate::data::positive::Positive;
use crate::{Binned, Column, Error};

/// For each attribute, the sign of the only slope that the log odds may have.
pub type Signs = Vec<Option<f64>>;

/// The columns that are held rising and falling, and the class that this speaks of.
pub type Held<'a> = ([&'a [String]; 2], Option<Positive>);

pub fn check(rising: &[String], falling: &[String]) -> Result<(), Error> {
    rising
        .iter()
        .find(|&name| falling.contains(name))
        .map_or(Ok(()), |name| Err(Error::Mismatch(format!("column {name:?} cannot be held both rising and falling"))))
}

/// Gives each held column of categories counts of its own, in which a category without rows has joined the one before it, or
/// the first after it. It would otherwise act as the average value, and break the order.
pub fn join_empty(held: [&[String]; 2], binned: &Binned<'_>, fine: &mut [Option<ContingencyTable>]) {
    let summary = &binned.summary;
    for attribute in held.into_iter().flatten().filter_map(|name| summary.schema.position(name)) {
        let own = summary.contingencies[attribute].as_ref().filter(|own| own.groups.is_none());
        let (Column::Categorical(codes), Some(own)) = (&binned.training.data.columns[attribute], own) else { continue };
        let mut filled = 0_u32;
        let group = |code: u32| {
            filled += u32::from(own.has(code));
            Some(filled.saturating_sub(1))
        };
        let groups: Vec<Option<u32>> = (0..own.size() as u32).map(group).collect();
        if (filled as usize) < groups.len() {
            fine[attribute] = Some(ContingencyTable::of_groups(codes, groups, binned.training));
        }
    }
}

/// Categories that were declared, and not joined, are in the order of their declaration.
pub fn signs(
    [rising, falling]: [&[String]; 2],
    columns: FineBins<'_>,
    positive: Option<Positive>,
) -> Result<Signs, Error> {
    let schema = &columns.summary.schema;
    let outputs = Outputs::new(columns.summary);
    let event = columns.summary.event(positive);
    let up = if event.is_none_or(|(event, _)| event == outputs.classes[0]) { 1.0 } else { -1.0 };
    let has_order = |&at: &usize| {
        columns.is_ordered(at) || (schema.attributes[at].declared && columns.summary.groups(at).is_none())
    };
    let mut signs = vec![None; columns.len()];
    for (name, sign) in rising.iter().map(|name| (name, up)).chain(falling.iter().map(|name| (name, -up))) {
        if outputs.len() > 1 {
            let classes = outputs.len();
            return Err(Error::Mismatch(format!("rising and falling need two classes, and there are {classes}")));
        }
        let attribute = schema.position(name).filter(has_order);
        signs[attribute.ok_or_else(|| Error::Unknown { kind: "column with an order", name: name.clone() })?] =
            Some(sign);
    }
    Ok(signs)
}
