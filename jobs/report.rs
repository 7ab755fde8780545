//! Takes a task's result or question to whoever it is for.

use anyhow::Result;

use crate::{
    attention::Chat,
    briefing::digest,
    chat::report,
    hub::Hub,
    ids::TaskId,
    triggers::{Trigger, check},
    work::{Duty, News, Task},
};

pub async fn run(hub: &Hub, task: TaskId) -> Result<()> {
    let mut tx = hub.db.begin().await?;
    let task = Task::load(&mut tx, task).await?;
    if let Some(news) = task.take_news(&mut tx).await? {
        let chat = Chat::load(&mut tx, task.chat_id).await?;
        if let (News::Failure(failure), Duty::Check | Duty::Editor | Duty::Digest) = (&news, task.duty) {
            failure.warn(&mut tx, &chat, |reason| reason).await?;
        }
        let how = Trigger::delivery(&mut tx, &task).await?;
        match task.duty {
            Duty::Work | Duty::Goal => report::deliver(&mut tx, chat, &task, news, how).await?,
            Duty::Check => check::ended(&mut tx, &chat, &task, news).await?,
            Duty::Digest => digest::written(&mut tx, task.id, news).await?,
            // Headlines that no editor has ranked stay in the order in which they were found.
            Duty::Editor => {}
            // The entry in the queue speaks for one that has been written.
            Duty::Skill if matches!(news, News::Result(_)) && task.has_proposed(&mut tx).await? => {}
            Duty::Skill => report::deliver(&mut tx, chat, &task, news, how).await?,
        }
    }
    tx.commit().await
}
