//! What a fitted model holds, as tables.

use nb_core::{FactorTables, Model, readable};
use table_io::words::{counted, listed, quoted};

use crate::model::SavedModel;
use crate::model::ranking::ColumnRank;
use crate::report::table::{Table, fixed};

const MOST_LISTED_COLUMNS: usize = 100;

fn column_row(model: &Model, tables: Option<&FactorTables>, rank: &ColumnRank) -> Vec<String> {
    let index = rank.attribute;
    let attribute = &model.schema().attributes()[index];
    let (size, cuts) = match (model.cuts(index), attribute.values()) {
        (Some(cuts), _) => {
            let written = |points: &[f64]| listed(points.iter().map(|&point| attribute.cut_text(point)), 6);
            let special = (!cuts.special().is_empty()).then(|| format!(" (special: {})", written(cuts.special())));
            let both = written(cuts.points()) + &special.unwrap_or_default();
            (counted(cuts.bins(), "bin"), both.trim_start().to_owned())
        }
        _ if attribute.is_text() => (
            model.vocabulary_size(index).map_or("text".to_owned(), |words| {
                counted(words, if model.has_own_bins() { "feature" } else { "word" })
            }),
            String::new(),
        ),
        (None, None) => {
            let own = tables.and_then(|tables| tables.columns.get(index));
            (own.map_or("numbers".to_owned(), |table| counted(table.entries.len(), "bin")), String::new())
        }
        (None, Some(values)) => {
            let groups = model.groups(index).map(|groups| format!(" in {}", counted(groups.len(), "group")));
            (counted(values.len(), "value") + &groups.unwrap_or_default(), String::new())
        }
    };
    vec![
        attribute.name().to_owned(),
        size,
        cuts,
        fixed(rank.effect.unwrap_or(rank.bits), 4),
        fixed(rank.adds.unwrap_or(f64::NAN), 4),
    ]
}

impl SavedModel {
    /// Its classes, with their training rows.
    pub fn class_table(&self) -> Table {
        let schema = self.model().schema();
        let weights = self.model().class_weights();
        let total: f64 = weights.iter().sum();
        let row = |((class, &rows), &weight): ((&String, &f64), &f64)| {
            vec![class.clone(), readable(rows), format!("{:.1}%", 100.0 * weight / total)]
        };
        Table::new(&format!("Classes of {}", quoted(schema.target())), 1, ["class", "rows", "share"])
            .with_rows(schema.classes().iter().zip(self.model().class_rows()).zip(weights).map(row))
    }

    /// Its columns in the order of `ranks`, which [`ranks_on`](Self::ranks_on) or [`ranks`](Self::ranks) gives.
    pub fn column_table(&self, ranks: &[ColumnRank]) -> Table {
        let some = if ranks.len() > MOST_LISTED_COLUMNS {
            format!(" (the first {MOST_LISTED_COLUMNS})")
        } else {
            String::new()
        };
        let tables = self.model().tables().filter(|tables| !tables.is_counted);
        let (measure, by) = match &tables {
            _ if ranks.iter().all(|rank| rank.effect.is_none()) => ("bits", "the bits that they tell about the class"),
            Some(tables) if !tables.is_whole_model && self.sampled_effects().is_none() => {
                ("effect", "how far they move the log odds on average, in the additive member only")
            }
            _ => ("effect", "how far they move the log odds on average"),
        };
        let note = ranks.iter().any(|rank| rank.adds.is_some()).then_some(
            "What a column adds is the rise in log loss on a sample of the training rows when its contribution is taken out.",
        );
        Table::new(&format!("Columns, by {by}{some}"), 3, ["column", "holds", "cuts", measure, "adds"])
            .noted(note.unwrap_or_default())
            .with_rows(
                ranks.iter().take(MOST_LISTED_COLUMNS).map(|rank| column_row(self.model(), tables.as_ref(), rank)),
            )
            .without_empty_columns()
    }

    /// What only some models have: a blend's members with their powers, an additive model's pairs, telling words, and a scorecard's
    /// coefficients.
    pub fn part_tables(&self) -> Vec<Table> {
        let member = |(name, power): (&str, f64)| match power > 0.0 {
            true => vec![name.to_owned(), "kept".to_owned(), fixed(power, 3)],
            false => vec![name.to_owned(), "dropped".to_owned(), String::new()],
        };
        let members = Table::new("Members, with weights fitted out of fold", 2, ["member", "was", "weight"]);
        let pairs = self.model().tables().into_iter().flat_map(|tables| tables.pairs);
        let names = |pair: nb_core::PairTable| {
            pair.attributes.map(|at| self.model().schema().attributes()[at].name().to_owned()).to_vec()
        };
        let formulas = self.model().tables().into_iter().flat_map(|tables| tables.formulas);
        let formulas = formulas.map(|table| vec![table.formula.name(self.model().schema())]);
        let tables = [
            members.with_rows(self.model().members().into_iter().map(member)),
            Table::new("Pairs with a table of their own", 2, ["column", "with"]).with_rows(pairs.map(names)),
            Table::new("Formulas with a table of their own", 1, ["formula"]).with_rows(formulas),
        ];
        tables
            .into_iter()
            .chain(super::words::tables(self.model()))
            .chain(super::coefficients::tables(self.model()))
            .filter(|table| !table.rows.is_empty())
            .collect()
    }
}
