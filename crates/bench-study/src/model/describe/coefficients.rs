//! A scorecard's regression, as tables and as a sheet.

use nb_core::{Coefficient, LeftOut, Model};
use table_io::words::quoted;
use table_io::{Frame, FrameRows, RowWriter};

use crate::model::SavedModel;
use crate::report::table::{Table, fixed, p_value};

/// The title of a table.
pub(crate) const LEFT_OUT: &str = "Columns left out";

pub(crate) struct CoefficientLine<'a> {
    pub name: &'a str,
    pub iv: Option<f64>,
    pub coefficient: Option<Coefficient>,
    pub inflation: Option<f64>,
    pub left_out: Option<String>,
}

/// The intercept, then the columns from the greatest information value down.
pub(crate) fn lines(model: &Model) -> Option<Vec<CoefficientLine<'_>>> {
    let regression = model.regression()?;
    let attributes = model.schema().attributes();
    let reason = |why: LeftOut| match why {
        LeftOut::Correlated { with, correlation } => {
            format!("correlation of {} with {}", fixed(correlation, 3), quoted(attributes[with].name()))
        }
        LeftOut::Noise { p } => format!("could be noise: p = {} on held-out rows", fixed(p, 3)),
        LeftOut::Collinear => "a sum of stronger columns".to_owned(),
        LeftOut::WrongSign => "wrong sign beside the others".to_owned(),
        LeftOut::TurnsSign { of } => format!("it turns the sign of {}", quoted(attributes[of].name())),
        LeftOut::TooMany => "beyond max-columns".to_owned(),
        LeftOut::OneBin => "a rare value tells, but min-share or its given bins leave it one bin".to_owned(),
        _ => "too little information".to_owned(),
    };
    let columns = regression.columns.iter().zip(attributes).map(|(column, attribute)| CoefficientLine {
        name: attribute.name(),
        iv: Some(column.iv),
        coefficient: column.coefficient,
        inflation: column.inflation,
        left_out: column.left_out.map(reason),
    });
    let intercept = CoefficientLine {
        name: "(intercept)",
        iv: None,
        coefficient: Some(regression.intercept),
        inflation: None,
        left_out: None,
    };
    let mut lines: Vec<CoefficientLine<'_>> = [intercept].into_iter().chain(columns).collect();
    lines[1..].sort_by(|a, b| b.iv.unwrap_or(0.0).total_cmp(&a.iv.unwrap_or(0.0)));
    Some(lines)
}

/// The kept columns, and the others. Only a scorecard has them.
pub(crate) fn tables(model: &Model) -> Vec<Table> {
    let (Some(regression), Some(lines)) = (model.regression(), lines(model)) else { return Vec::new() };
    let iv = |line: &CoefficientLine<'_>| line.iv.map(|iv| fixed(iv, 4)).unwrap_or_default();
    let kept = lines.iter().filter_map(|line| {
        let coefficient = line.coefficient?;
        let remark = if line.iv.is_some() && coefficient.estimate > 0.0 { "wrong sign" } else { "" };
        let [estimate, error] = [coefficient.estimate, coefficient.standard_error].map(|figure| fixed(figure, 4));
        let (p, inflation) = (p_value(coefficient.p()), fixed(line.inflation.unwrap_or(f64::NAN), 2));
        Some(vec![line.name.to_owned(), remark.to_owned(), iv(line), estimate, error, p, inflation])
    });
    let others = lines.iter().filter_map(|line| Some(vec![line.name.to_owned(), line.left_out.clone()?, iv(line)]));
    let title =
        format!("Log odds of {}, from the weights of evidence", quoted(&model.schema().classes()[regression.event]));
    vec![
        Table::new(&title, 2, ["column", "remark", "iv", "coefficient", "standard error", "p", "vif"])
            .with_rows(kept)
            .without_empty_columns()
            .noted(model.class_shares().map_or("", |_| {
                "The intercept is that of the training rows. Probabilities and points are for the true class shares."
            })),
        Table::new(LEFT_OUT, 2, ["column", "reason", "iv"]).with_rows(others),
    ]
}

impl SavedModel {
    /// A scorecard's intercept and columns: `column`, `iv`, `coefficient`, `standard_error`, under `left_out`
    /// the reason why there is none, and `p` and `vif`. Nothing for other models.
    pub fn coefficient_sheet(&self) -> Option<Frame> {
        let mut sheet = FrameRows::headed("column,iv,coefficient,standard_error,left_out,p,vif");
        for CoefficientLine { name, iv, coefficient, inflation, left_out } in lines(self.model())? {
            sheet.text(name).ratio(iv).ratio(coefficient.map(|fitted| fitted.estimate));
            sheet.ratio(coefficient.map(|fitted| fitted.standard_error));
            if let Some(reason) = left_out { sheet.text(&reason) } else { sheet.blank() }
                .ratio(coefficient.map(Coefficient::p))
                .ratio(inflation)
                .end();
        }
        Some(sheet.into())
    }
}
