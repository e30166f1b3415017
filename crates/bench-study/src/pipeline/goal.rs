//! What a threshold is chosen for.

use std::fmt;

use table_io::words::quoted;
use table_io::{Error, Result};

use crate::metrics::measure::ThresholdCounts;

const FORMS: &str = "write a probability, f1, recall=0.8, approve=0.8, or costs as in fn=5,fp=1";

/// What each outcome costs. A gain is a negative cost.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Costs {
    pub false_negative: f64,
    pub false_positive: f64,
    pub true_positive: f64,
    pub true_negative: f64,
}

impl Costs {
    /// The cost of a row where none is flagged, and where all are, at this share of the positive class.
    pub fn without_a_model(self, share: f64) -> [f64; 2] {
        [(self.false_negative, self.true_negative), (self.true_positive, self.false_positive)]
            .map(|(of_event, of_other)| share * of_event + (1.0 - share) * of_other)
    }

    /// Each outcome's cost, with its rows.
    pub fn of(self, outcomes: ThresholdCounts) -> [(f64, f64); 4] {
        [
            (self.false_negative, outcomes.false_negative),
            (self.false_positive, outcomes.false_positive),
            (self.true_positive, outcomes.true_positive),
            (self.true_negative, outcomes.true_negative),
        ]
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Goal {
    /// This very threshold.
    Given(f64),
    BestF1,
    /// The highest threshold that finds this share of the positive class.
    Recall(f64),
    /// The threshold that leaves most nearly this share of the rows unflagged.
    Approval(f64),
    LeastCost(Costs),
}

impl Goal {
    pub fn parse(text: &str) -> Result<Self> {
        let refuse = |cause: String, advice: &str| Err(Error::invalid(cause).about("threshold").advise(advice));
        let lower = text.trim().to_lowercase();
        if lower == "f1" {
            return Ok(Self::BestF1);
        }
        match lower.parse::<f64>() {
            Ok(probability) if (0.0..=1.0).contains(&probability) => return Ok(Self::Given(probability)),
            Ok(_) => return refuse(format!("{lower} is not from 0 to 1"), "write 30% as 0.3"),
            Err(_) => {}
        }
        if let Some((_, share)) = lower.split_once('=').filter(|parts| parts.0.trim() == "approve") {
            return match share.trim().parse() {
                Ok(share) if share > 0.0 && share < 1.0 => Ok(Self::Approval(share)),
                _ => refuse(format!("the approval rate {} is not between 0 and 1", quoted(share)), "write 80% as 0.8"),
            };
        }
        let mut given = [("recall", None), ("fn", None), ("fp", None), ("tp", None), ("tn", None)];
        for piece in lower.split(',') {
            let (key, value) = piece.split_once('=').unwrap_or((piece, ""));
            let number = value.trim().parse::<f64>().ok().filter(|number| number.abs() <= 1e100);
            match given.iter_mut().find(|known| known.0 == key.trim()) {
                Some((_, slot @ None)) if number.is_some() => *slot = number,
                _ => return refuse(format!("cannot read {}", quoted(text)), FORMS),
            }
        }
        match given.map(|known| known.1) {
            [Some(share), None, None, None, None] if share > 0.0 && share <= 1.0 => Ok(Self::Recall(share)),
            [Some(share), None, None, None, None] => {
                refuse(format!("the recall {share} is not above 0 and at most 1"), "write 80% as 0.8")
            }
            [None, Some(false_negative), Some(false_positive), hit, pass] => {
                let true_positive = hit.unwrap_or(0.0);
                let true_negative = pass.unwrap_or(0.0);
                if false_negative <= true_positive || false_positive <= true_negative {
                    let cause = "an error must cost more than the right answer for that row".to_owned();
                    return refuse(cause, "make fn greater than tp, and fp greater than tn, which are 0 unless given");
                }
                Ok(Self::LeastCost(Costs { false_negative, false_positive, true_positive, true_negative }))
            }
            _ => refuse(format!("{} gives neither a recall alone, nor both fn and fp", quoted(text)), FORMS),
        }
    }
}

/// As [`parse`](Self::parse) reads it.
impl fmt::Display for Goal {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Given(probability) => write!(formatter, "{probability}"),
            Self::BestF1 => write!(formatter, "f1"),
            Self::Recall(share) => write!(formatter, "recall={share}"),
            Self::Approval(share) => write!(formatter, "approve={share}"),
            Self::LeastCost(costs) => {
                write!(formatter, "fn={},fp={}", costs.false_negative, costs.false_positive)?;
                let rest = [("tp", costs.true_positive), ("tn", costs.true_negative)];
                rest.iter().filter(|cost| cost.1 != 0.0).try_for_each(|(key, cost)| write!(formatter, ",{key}={cost}"))
            }
        }
    }
}
