//! The attention budget: how much deciding a person has done today, and what would spare them the
//! most.

use std::time::Duration;

use anyhow::Result;

use super::{Policy, PolicyRule};
use crate::{
    store::{Conn, Json},
    team::Person,
    time::{clock::DAY, zone},
};

pub struct DecisionQuota {
    pub today: i64,
    pub ceiling: i64,
    pub spent: Duration,
    /// Past the ceiling: an agent, a rule for it, and how many of this week's approvals it would
    /// have spared.
    pub remedies: Vec<(String, Json<PolicyRule>, i64)>,
}

impl DecisionQuota {
    pub async fn of(conn: &mut Conn, person: &Person) -> Result<DecisionQuota> {
        let midnight = zone::next_time(&[chrono::NaiveTime::MIN], conn.now - DAY, person.zone);
        const TOTALS: &str = "SELECT count(*), CAST(coalesce(sum(spent_ms), 0) AS BIGINT)
            FROM decisions WHERE decided_at >= $2 AND decided_by = $1";
        let (today, spent): (i64, i64) = sql!(TOTALS, person.id, midnight).one(conn).await?;
        let ceiling = Policy::of(conn, None).await?.ceiling();
        let remedies = sql!(
            "SELECT (SELECT name FROM agents WHERE agents.id = agent_id), rule, count(*)
             FROM decisions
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
