//! A model's tables as sheets.

use nb_core::SumTerm;
use table_io::Frame;

use crate::model::SavedModel;
use crate::model::factors::Factors;

impl SavedModel {
    /// The model's [tables](nb_core::Model::tables), if it has any, each with the names of its one or two columns.
    /// A column with normal curves has each class's mean and standard deviation.
    pub fn factor_sheets(&self) -> Vec<(Vec<String>, Frame)> {
        let model = self.model();
        let Some(tables) = model.tables().or_else(|| model.counted_tables()) else { return Vec::new() };
        let factors = Factors::new(model, tables);
        let terms = model.has_densities().then(|| model.terms().ok()).flatten().into_iter().flat_map(|sum| sum.terms);
        let curves = terms.filter_map(|term| {
            let SumTerm::Normal(normal) = term else { return None };
            let [means, deviations] = [0, 1].map(|at| Vec::from_iter(normal.curves.iter().map(|curve| curve[at])));
            let sheet = Frame::new("curves").categories("class", model.schema().classes());
            Some((
                vec![factors.name(normal.attribute).to_owned()],
                sheet.numbers("mean", means).numbers("sd", deviations),
            ))
        });
        let columns = factors.columns().filter(|column| !factors.is_text(column.attribute));
        let pairs = factors.tables.pairs.iter();
        columns
            .map(|column| (vec![factors.name(column.attribute).to_owned()], factors.column_sheet(column)))
            .chain(curves)
            .chain(
                pairs.map(|pair| {
                    (pair.attributes.map(|at| factors.name(at).to_owned()).to_vec(), factors.pair_sheet(pair))
                }),
            )
            .collect()
    }
}
