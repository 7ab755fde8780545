//! Takes a task's result or question to its chat.

use anyhow::Result;

use crate::{chat::report, hub::Hub, ids::TaskId, work::Task};

pub async fn run(hub: &Hub, task: TaskId) -> Result<()> {
    let mut tx = hub.db.begin().await?;
    let task = Task::load(&mut tx, task).await?;
    report::deliver(&mut tx, &task).await?;
    tx.commit().await
}
