//! The flags that turn odds into points.

use bench_study::Extras;
use nb_core::Scale;

use crate::error::{Error, Result};

#[derive(clap::Args)]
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
    /// Predict the positive class below this score
    #[arg(long, value_name = "SCORE", allow_negative_numbers = true, conflicts_with = "threshold")]
    cutoff: Option<f64>,
}

/// The columns that `predict` and SQL both may add.
#[derive(clap::Args)]
pub struct CardArgs {
    /// Add a column of scores: the sum of the card's points
    #[arg(long)]
    score: bool,
    /// Add the score, and points_COLUMN for each column of the card
    #[arg(long)]
    points: bool,
    /// Name the N columns that push each row most towards the positive class, with their sizes
    #[arg(long, value_name = "N", default_value_t = 0, hide_default_value = true)]
    reasons: usize,
    #[command(flatten)]
    pub scale: ScaleArgs,
}

impl CardArgs {
    pub fn adds_columns(&self) -> bool {
        self.score || self.points || self.reasons > 0
    }

    pub fn extras(&self, positive: Option<&str>) -> Result<Extras> {
        let mut extras = Extras::default();
        extras.scale = (self.score || self.points).then(|| self.scale.scale(positive));
        if extras.scale.is_none() && self.scale.is_given() {
            return Err(Error::input("the scale of points goes with --score"));
        }
        (extras.points, extras.reasons, extras.positive) = (self.points, self.reasons, positive.map(str::to_owned));
        Ok(extras)
    }
}

pub fn tell_cutoff(cutoff: Option<f64>) {
    if let Some(cutoff) = cutoff {
        crate::terminal::tell(format_args!("The score decides: the positive class is predicted below {cutoff}."));
    }
}

impl ScaleArgs {
    pub fn is_given(&self) -> bool {
        self.round || self.base_score.or(self.base_odds).or(self.pdo).or(self.cutoff).is_some()
    }

    pub fn scale(&self, positive: Option<&str>) -> Scale {
        let mut scale = Scale::default();
        scale.base_score = self.base_score.unwrap_or(scale.base_score);
        scale.base_odds = self.base_odds.unwrap_or(scale.base_odds);
        scale.pdo = self.pdo.unwrap_or(scale.pdo);
        scale.cutoff = self.cutoff;
        (scale.round, scale.positive) = (self.round, positive.map(str::to_owned));
        scale
    }
}
