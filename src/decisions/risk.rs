//! Risk: three tiers, and a decision's place in the queue.

use serde::{Deserialize, Serialize};

use crate::{
    accounting::money::DOLLAR,
    time::clock::{MINUTE, Timestamp},
};

text_enum! {
    /// How risky a decision is.
    #[derive(PartialOrd, Ord)]
    pub enum Tier {
        /// Reversible and cheap.
        T1,
        /// Neither of the others.
        T2,
        /// Blocking, irreversible or large.
        T3,
    }
}

/// What an agent says of its own request. Whatever it leaves out counts as unknown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct AgentRiskHints {
    pub cost: Option<i64>,
    pub reversible: Option<bool>,
    pub blocking: bool,
    /// How sure the agent is, in per cent.
    pub confidence: Option<i64>,
}

/// The costs up to which an action is cheap, and from which it is large.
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

    /// The sort key within a tier, lowest first: the deadline, ten minutes sooner for every tenfold
    /// of cost.
    pub(super) fn queue_order(&self, deadline: Option<Timestamp>) -> i64 {
        let tenfolds = (self.cost.unwrap_or(0) as f64 / DOLLAR as f64 + 1.0).log10();
        let head_start = (MINUTE * 10).mul_f64(tenfolds.max(0.0));
        let deadline = deadline.unwrap_or(Timestamp(i64::MAX));
        (deadline - head_start).0
    }
}
