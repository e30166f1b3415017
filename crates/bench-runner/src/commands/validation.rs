//! The flags that `evaluate`, `drift` and `describe` share.

use std::path::PathBuf;

use bench_study::{Destination, EvaluationRequest, Period, SavedModel, Segmenting, Source};

use super::scale::ScaleArgs;
use crate::error::Result;

#[derive(clap::Args)]
pub struct ByArgs {
    /// Measure the rows of each value of this column too
    #[arg(long, value_name = "COLUMN")]
    by: Option<String>,
    /// Take that column's dates by day, week, month, quarter or year
    #[arg(long, value_name = "LENGTH", requires = "by")]
    period: Option<Period>,
}

impl ByArgs {
    pub fn segmenting(&self) -> Result<Option<Segmenting>> {
        Ok(self.by.as_ref().map(|column| Segmenting::new(column, self.period)).transpose()?)
    }
}

#[derive(clap::Args)]
pub struct ValidationArgs {
    /// The class that the threshold, recall, curves and score speak of [default: the model's]
    #[arg(long, value_name = "CLASS", allow_negative_numbers = true)]
    pub positive: Option<String>,
    #[command(flatten)]
    by: ByArgs,
    /// Test the differences from another model on the same rows
    #[arg(long, value_name = "MODEL")]
    against: Option<PathBuf>,
    /// The scores at which grades begin [default: a whole number of doublings of the odds apart]
    #[arg(long, value_name = "A,B", value_delimiter = ',', allow_hyphen_values = true)]
    grades: Vec<f64>,
    /// Find the cut-off that approves most nearly this share of the rows
    #[arg(long, value_name = "SHARE", allow_negative_numbers = true)]
    approve: Option<f64>,
    #[command(flatten)]
    scale: ScaleArgs,
}

impl ValidationArgs {
    pub fn needs_rows(&self) -> bool {
        self.by.by.is_some() || self.against.is_some() || !self.grades.is_empty() || self.approve.is_some()
    }

    pub fn request(&self) -> Result<EvaluationRequest> {
        let mut request = EvaluationRequest::default();
        (request.scale, request.by) = (self.scale.scale(self.positive.as_deref()), self.by.segmenting()?);
        (request.grades, request.approve) = (self.grades.clone(), self.approve);
        request.against = self
            .against
            .as_ref()
            .map(|path| SavedModel::read(&Source::from_argument(path)).map(Into::into))
            .transpose()?;
        Ok(request)
    }

    pub fn spare(&self, output: Destination) -> Destination {
        self.against.iter().fold(output, |output, path| output.sparing(&Source::from_argument(path), "the other model"))
    }
}
