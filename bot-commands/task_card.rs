//! A task's card, and the buttons under its line.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{Visit, task_log, tasks};
use crate::{
    attention::{About, Post},
    card::{self, Card, Page},
    decisions::Decision,
    ids::TaskId,
    run::usage,
    team::Person,
    text,
    work::{Duty, News, Task, TaskButton, list::Query},
};

/// Characters of a goal or a result. The rest is among the task's messages.
const LONGEST: usize = 1_500;

/// `back` is the list that the card was opened from.
#[derive(Serialize, Deserialize)]
#[serde(tag = "card", rename_all = "snake_case")]
pub enum Press {
    Show { task: TaskId, back: Query },
    Cancel { task: TaskId, back: Query },
    Retry { task: TaskId, back: Query },
    Log { task: TaskId, back: Query, calls: bool, page: i64 },
}

pub async fn line_press(visit: &mut Visit<'_>, press: TaskButton) -> Result<()> {
    let (TaskButton::Open { task }
    | TaskButton::Cancel { task }
    | TaskButton::Retry { task }
    | TaskButton::Pause { task }) = press;
    let task = Task::find(visit.tx, visit.chat.scope(), task).await?;
    match press {
        TaskButton::Open { .. } => {
            visit.pressed = None;
            return show(visit, task.id, Query::default()).await;
        }
        TaskButton::Cancel { .. } => cancel(visit, &task).await?,
        TaskButton::Retry { .. } => task.retry(visit.tx).await?,
        TaskButton::Pause { .. } => task.pause(visit.tx).await?,
    }
    // The line has changed by itself. Any other message says what the press did.
    if visit.pressed.as_ref().map(|message| message.id) != task.line_id {
        let task = Task::load(visit.tx, task.id).await?;
        visit.close(Some(task.state())).await?;
    }
    Ok(())
}

pub async fn press(visit: &mut Visit<'_>, press: Press) -> Result<()> {
    let (Press::Show { task, back }
    | Press::Cancel { task, back }
    | Press::Retry { task, back }
    | Press::Log { task, back, .. }) = &press;
    let (task, back) = (Task::find(visit.tx, visit.chat.scope(), *task).await?, back.clone());
    match press {
        Press::Show { .. } => {}
        Press::Cancel { .. } => cancel(visit, &task).await?,
        Press::Retry { .. } => task.retry(visit.tx).await?,
        Press::Log { calls, page, .. } => return task_log::show(visit, &task, back, calls, page).await,
    }
    show(visit, task.id, back).await
}

async fn cancel(visit: &mut Visit<'_>, task: &Task) -> Result<()> {
    task.cancel(visit.tx).await?;
    visit.chat.note(visit.tx, &format!("The person cancelled task {}.", task.id)).await
}

/// The status, the agent, who started it, and whether it is in the background.
pub async fn about(visit: &mut Visit<'_>, task: &Task) -> Result<String> {
    let name = Person::load(visit.tx, task.person_id).await?.name;
    Ok(visit.text(msg!(
        "task-about",
        who = task.who(),
        status = task.progress(),
        starter = task.starter,
        name = name,
        background = task.background
    )))
}

pub async fn show(visit: &mut Visit<'_>, id: TaskId, back: Query) -> Result<()> {
    let task = Task::find(visit.tx, visit.chat.scope(), id).await?;
    let started = visit.moment(task.created_at);
    let mut card = visit.card(msg!("task-row", id = id, title = &task.title)).line(about(visit, &task).await?);
    card = card.line(visit.text(msg!("task-facts", started = started, depth = task.depth, kind = task.kind)));
    if let Some(why) = task.route.why() {
        card = card.line(visit.text(why));
    }
    if task.duty == Duty::Goal {
        card = card.line(visit.text(msg!("goal-turn", turn = task.turn, last = task.last_turn)));
    }
    if let Some(usage) = usage::summary(visit.tx, task.run_id).await? {
        card = card.line(visit.text(usage));
    }
    if let Some(parent) = task.parent_id {
        let title = Task::load(visit.tx, parent).await?.title;
        card = card.line(visit.text(msg!("task-parent", id = parent, title = title)));
        card = card.row([visit.button(msg!("button-parent"), Press::Show { task: parent, back: back.clone() })]);
    }
    card = card.paragraph(visit.text(msg!("task-goal", goal = text::clip(&task.goal, LONGEST).into_owned())));
    card = with_news(visit, &task, card);
    let mut reviews = Decision::open_under(visit.tx, task.run_id).await?;
    reviews.retain(|entry| entry.kind == crate::decisions::Kind::Review);
    let link = |entry: &Decision| match reviews.len() {
        1 => visit.language().link(msg!("button-decision", open = true), entry.page()),
        _ => entry.named_link(visit.language()),
    };
    card = card.rows_of(1, reviews.iter().take(Page::SIZE as usize).map(link));

    let log = |label, calls| visit.button(label, Press::Log { task: id, back: back.clone(), calls, page: 1 });
    let act = match task.status.is_finished() {
        true => visit.button(msg!("button-retry"), Press::Retry { task: id, back: back.clone() }),
        false => visit.button(msg!("button-cancel"), Press::Cancel { task: id, back: back.clone() }),
    };
    let card = card.row([log(msg!("button-messages"), false), log(msg!("button-tool-calls"), true)]);
    let learn = (task.status == crate::run::Status::Done && task.duty == Duty::Work)
        .then(|| visit.button(msg!("button-learn"), super::skills::Press::Learn { task: id }));
    let card = card.row(learn).row([act, visit.back(tasks::Press::List { query: back.clone() })]);
    visit.show(Post::about(card, About::Task(id))).await
}

fn with_news(visit: &Visit, task: &Task, card: Card) -> Card {
    let written = |text: &str| card::from_model(&text::clip(text, LONGEST));
    let (heading, body) = match task.current_news() {
        None => return card,
        Some(News::Result(text)) => (msg!("task-result"), written(text)),
        Some(News::Paused(text)) => (msg!("goal-progress"), written(text)),
        Some(News::Question(text)) => (msg!("task-question"), written(text)),
        Some(News::Failure(failure)) => (msg!("task-reason"), visit.text(failure.explain())),
    };
    card.paragraph(visit.text(heading)).line(body)
}
