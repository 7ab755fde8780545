//! Risk: three tiers, and an entry's place in the queue.

use serde::{Deserialize, Serialize};

use crate::{
    accounting::money::DOLLAR,
    time::clock::{MINUTE, Timestamp},
};

text_enum! { #[derive(PartialOrd, Ord)] pub enum Tier {
    /// Reversible and cheap.
    T1, T2,
    /// Blocking, irreversible or large.
    T3,
} }

/// What an agent says of its own request. Whatever it leaves out counts as unknown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct AgentRiskHints {
    pub cost: Option<i64>,
    pub reversible: Option<bool>,
    pub blocking: bool,
    /// In per cent.
    pub confidence: Option<i64>,
}

#[derive(Clone, Copy, Debug)]
pub struct Thresholds {
    pub cheap: i64,
    pub large: i64,
}

impl AgentRiskHints {
    pub fn tier(&self, Thresholds { cheap, large }: Thresholds) -> Tier {
        match (self.reversible, self.cost) {
            _ if self.blocking => Tier::T3,
            (Some(false), _) => Tier::T3,
            (_, Some(cost)) if cost >= large => Tier::T3,
            (Some(true), Some(cost)) if (0..=cheap).contains(&cost) => Tier::T1,
            _ => Tier::T2,
        }
    }

    pub fn is_irreversible(&self) -> bool {
        self.reversible == Some(false)
    }

    /// Within a tier the lowest goes first. It is the deadline, ten minutes sooner for every
    /// tenfold of cost.
    pub(super) fn place(&self, deadline: Option<Timestamp>) -> i64 {
        let tenfolds = (self.cost.unwrap_or(0) as f64 / DOLLAR as f64 + 1.0).log10();
        (deadline.unwrap_or(Timestamp(i64::MAX)) - (MINUTE * 10).mul_f64(tenfolds.max(0.0))).0
    }
}
