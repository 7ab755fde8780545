//! Acts on a decision whose snooze, deadline or life has ended.

use anyhow::Result;

use crate::{decisions::Decision, hub::Hub, store::ids::DecisionId, work::Task};

pub async fn run(hub: &Hub, id: DecisionId) -> Result<()> {
    let mut tx = hub.db.begin().await?;
    let due = sql!(
        "SELECT count(*) FROM decisions WHERE id = $1 AND wake_at <= $2",
        id,
        tx.now
    );
    if due.value::<i64>(&mut tx).await? > 0 {
        let mut decision = Decision::load(&mut tx, id).await?;
        let pauses_task = decision.on_timer(&mut tx).await?;
        if pauses_task && let Some(task) = decision.task_id {
            let task = Task::load(&mut tx, task).await?;
            task.mark_overdue(&mut tx).await?;
        }
    }
    tx.commit().await
}
