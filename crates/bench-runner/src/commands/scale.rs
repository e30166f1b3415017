//! The flags that turn odds into points.

use nb_core::Scale;

#[derive(clap::Args)]
#[group(id = "scale")]
pub struct ScaleArgs {
    /// The score at the base odds [default: 600]
    #[arg(long, value_name = "POINTS", allow_negative_numbers = true)]
    base_score: Option<f64>,
    /// The odds against the positive class at the base score [default: 50]
    #[arg(long, value_name = "ODDS", allow_negative_numbers = true)]
    base_odds: Option<f64>,
    /// The points that double the odds [default: 20]
    #[arg(long, value_name = "POINTS", allow_negative_numbers = true)]
    pdo: Option<f64>,
    /// Round each line of the card to whole points
    #[arg(long)]
    round: bool,
}

impl ScaleArgs {
    pub fn is_given(&self) -> bool {
        self.round || self.base_score.or(self.base_odds).or(self.pdo).is_some()
    }

    pub fn scale(&self, positive: Option<&str>) -> Scale {
        let mut scale = Scale::default();
        scale.base_score = self.base_score.unwrap_or(scale.base_score);
        scale.base_odds = self.base_odds.unwrap_or(scale.base_odds);
        scale.pdo = self.pdo.unwrap_or(scale.pdo);
        (scale.round, scale.positive) = (self.round, positive.map(str::to_owned));
        scale
    }
}
