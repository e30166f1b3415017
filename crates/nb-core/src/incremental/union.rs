//! Matches the classes and categories of two tables by name.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use crate::{Attribute, Column, Dataset, Error, MISSING, Schema, TemporalKind};

/// Where each of `some` stands among `all`.
pub(crate) fn positions(some: &[String], all: &[String]) -> Vec<u32> {
    let place: HashMap<&String, u32> = all.iter().zip(0..).collect();
    some.iter().map(|name| place.get(name).copied().unwrap_or(MISSING)).collect()
}

fn united(first: &[String], second: &[String], is_sorted: bool) -> Vec<String> {
    let mut seen = HashSet::default();
    let mut all: Vec<String> = first.iter().chain(second).filter(|&name| seen.insert(name)).cloned().collect();
    if is_sorted {
        all.sort();
    }
    all
}

impl Attribute {
    fn kind(&self) -> &'static str {
        match (&self.values, self.temporal) {
            _ if self.is_text => "text",
            (Some(_), _) if self.declared => "declared categories",
            (Some(_), _) => "categories",
            (_, None) => "numbers",
            (_, Some(TemporalKind::Time)) => "times of day",
            _ => "dates",
        }
    }
}

impl Schema {
    /// Refuses other columns, and columns of other types.
    pub(crate) fn check_alike(&self, other: &Self) -> Result<(), Error> {
        let own = &self.attributes;
        let theirs = &other.attributes;
        let name =
            |attribute: Option<&Attribute>| attribute.map_or("nothing".to_owned(), |it| format!("{:?}", it.name));
        for at in 0..own.len().max(theirs.len()) {
            let cause = match own.get(at).zip(theirs.get(at)).filter(|(a, b)| a.name == b.name) {
                None => format!(
                    "column {} is {} in one, and {} in the other",
                    at + 1,
                    name(own.get(at)),
                    name(theirs.get(at))
                ),
                Some((a, b)) if a.kind() != b.kind() => {
                    format!("column {:?} holds {} in one, and {} in the other", a.name, a.kind(), b.kind())
                }
                _ => continue,
            };
            return Err(Error::Mismatch(cause));
        }
        Ok(())
    }

    /// With the classes and categories of both.
    pub(crate) fn union(&self, other: &Self) -> Result<Self, Error> {
        self.check_alike(other)?;
        let attribute = |(a, b): (&Attribute, &Attribute)| Attribute {
            name: a.name.clone(),
            values: a.values().zip(b.values()).map(|(first, second)| united(first, second, !a.declared)),
            declared: a.declared,
            is_text: a.is_text,
            temporal: if a.temporal == b.temporal { a.temporal } else { Some(TemporalKind::DateTime) },
        };
        Ok(Self {
            target: self.target.clone(),
            classes: united(&self.classes, &other.classes, true),
            classes_declared: self.classes_declared,
            attributes: self.attributes.iter().zip(&other.attributes).map(attribute).collect(),
        })
    }
}

impl Dataset {
    /// The same rows, where these classes exist too, with or without a row.
    pub fn with_classes(self, classes: &[String]) -> Result<Self, Error> {
        let schema = self.schema.union(&Schema { classes: classes.to_vec(), ..Schema::clone(&self.schema) })?;
        self.under(&schema)
    }

    /// The same rows under a schema that has further classes or categories, as that of a merged model may.
    pub fn under(mut self, schema: &Schema) -> Result<Self, Error> {
        if schema.union(&self.schema)? != *schema {
            return Err(Error::Mismatch("the rows have a class or a category that the schema lacks".to_owned()));
        }
        let recode = |codes: &mut [u32], own: &[String], all: &[String]| {
            let places = positions(own, all);
            codes.iter_mut().for_each(|code| *code = places.get(*code as usize).copied().unwrap_or(MISSING));
        };
        recode(&mut self.labels, &self.schema.classes, &schema.classes);
        for ((column, own), all) in self.columns.iter_mut().zip(&self.schema.attributes).zip(&schema.attributes) {
            if let (Column::Categorical(codes), Some(own), Some(all)) = (column, own.values(), all.values()) {
                recode(codes, own, all);
            }
        }
        let places = positions(&self.schema.classes, &schema.classes);
        self.positive.iter_mut().for_each(|positive| positive.class = places[positive.class] as usize);
        self.schema = Arc::new(schema.clone());
        Ok(self.with_default_positive())
    }
}
