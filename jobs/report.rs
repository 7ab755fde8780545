//! Takes a task's result or question to whoever it is for.

use anyhow::Result;

use crate::{
    attention::Chat,
    briefing::digest,
    chat::report,
    hub::Hub,
    store::ids::TaskId,
    triggers::{Trigger, check},
    work::{Task, TaskNews, TaskPurpose},
};

pub async fn run(hub: &Hub, task: TaskId) -> Result<()> {
    let mut tx = hub.db.begin().await?;
    let task = Task::load(&mut tx, task).await?;
    if let Some(news) = task.take_news(&mut tx).await? {
        let chat = Chat::load(&mut tx, task.chat_id).await?;
        if let (
            TaskNews::Failure(failure),
            TaskPurpose::Check | TaskPurpose::Editor | TaskPurpose::Digest,
        ) = (&news, task.purpose)
        {
            failure.warn(&mut tx, &chat, |reason| reason).await?;
        }
        let how = Trigger::delivery(&mut tx, &task).await?;
        match task.purpose {
            TaskPurpose::Work | TaskPurpose::Goal => {
                report::deliver(&mut tx, chat, &task, news, how).await?
            }
            TaskPurpose::Check => check::ended(&mut tx, &chat, &task, news).await?,
            TaskPurpose::Digest => digest::written(&mut tx, task.id, news).await?,
            // Headlines that no editor has ranked stay in the order in which they were found.
            TaskPurpose::Editor => {}
            // The entry in the queue speaks for one that has been written.
            TaskPurpose::Skill
                if matches!(news, TaskNews::Result(_)) && task.has_proposed(&mut tx).await? => {}
            TaskPurpose::Skill => report::deliver(&mut tx, chat, &task, news, how).await?,
        }
    }
    tx.commit().await
}
