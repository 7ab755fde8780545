//! How much deciding a person has done today, and which rules would spare them the most.

use std::time::Duration;

use anyhow::Result;

use super::{Policy, PolicyRule};
use crate::{
    store::{Conn, Json},
    team::Person,
    time::{clock::DAY, zone},
};

/// A person's decisions today, against the number that they can bear.
pub struct DecisionQuota {
    pub today: i64,
    pub ceiling: i64,
    pub spent: Duration,
    /// The rules that would spare them the most. There are none until the ceiling is passed.
    pub remedies: Vec<SuggestedRule>,
}

/// A rule for an agent, and how many of this week's approvals it would have spared.
#[derive(sqlx::FromRow)]
pub struct SuggestedRule {
    pub agent: String,
    pub rule: Json<PolicyRule>,
    pub spared: i64,
}

impl DecisionQuota {
    pub async fn of(conn: &mut Conn, person: &Person) -> Result<DecisionQuota> {
        let midnight = zone::next_time(&[chrono::NaiveTime::MIN], conn.now - DAY, person.zone);
        const TOTALS: &str = "SELECT count(*), CAST(coalesce(sum(spent_ms), 0) AS BIGINT)
            FROM decisions WHERE decided_at >= $2 AND decided_by = $1";
        let (today, spent): (i64, i64) = sql!(TOTALS, person.id, midnight).one(conn).await?;
        let ceiling = Policy::of(conn, None).await?.ceiling();
        let remedies = sql!(
            "SELECT (SELECT name FROM agents WHERE agents.id = agent_id) AS agent, rule,
             count(*) AS spared FROM decisions
             WHERE decided_at > $2 AND decided_by = $1 AND rule IS NOT NULL AND tier <> 't3'
             GROUP BY agent_id, rule
             HAVING count(CASE WHEN status = 'rejected' THEN 1 END) = 0 ORDER BY 3 DESC, 2
             LIMIT 3",
            person.id,
            conn.now - DAY * 7
        );
        let remedies = if today > ceiling {
            remedies.all(conn).await?
        } else {
            Vec::new()
        };
        Ok(DecisionQuota {
            today,
            ceiling,
            spent: Duration::from_millis(spent as u64),
            remedies,
        })
    }
}
