//! A task's card, and the buttons under its line.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{CommandContext, task_log, tasks};
use crate::{
    attention::{MessageSubject, NewMessage},
    decisions::Decision,
    display::card::{self, Card, ListPage},
    run::usage,
    store::ids::TaskId,
    team::Person,
    text,
    work::{Task, TaskButton, TaskNews, TaskPurpose, list::TaskQuery},
};

/// Characters of a goal or a result. The rest is among the task's messages.
const MAX_RESULT_CHARS: usize = 1_500;

/// `back` is the list that the card was opened from.
#[derive(Serialize, Deserialize)]
#[serde(tag = "card", rename_all = "snake_case")]
pub enum TaskCardButton {
    Show {
        task: TaskId,
        back: TaskQuery,
    },
    Cancel {
        task: TaskId,
        back: TaskQuery,
    },
    Retry {
        task: TaskId,
        back: TaskQuery,
    },
    Log {
        task: TaskId,
        back: TaskQuery,
        calls: bool,
        page: i64,
    },
}

pub async fn line_press(ctx: &mut CommandContext<'_>, press: TaskButton) -> Result<()> {
    let (TaskButton::Open { task }
    | TaskButton::Cancel { task }
    | TaskButton::Retry { task }
    | TaskButton::Pause { task }) = press;
    let task = Task::find(ctx.tx, ctx.chat.scope(), task).await?;
    match press {
        TaskButton::Open { .. } => {
            ctx.pressed = None;
            return show(ctx, task.id, TaskQuery::default()).await;
        }
        TaskButton::Cancel { .. } => cancel(ctx, &task).await?,
        TaskButton::Retry { .. } => task.retry(ctx.tx).await?,
        TaskButton::Pause { .. } => task.pause(ctx.tx).await?,
    }
    // The line has changed by itself. Any other message says what the press did.
    if ctx.pressed.as_ref().map(|message| message.id) != task.line_id {
        let task = Task::load(ctx.tx, task.id).await?;
        ctx.close(Some(task.state())).await?;
    }
    Ok(())
}

pub async fn press(ctx: &mut CommandContext<'_>, press: TaskCardButton) -> Result<()> {
    let (TaskCardButton::Show { task, back }
    | TaskCardButton::Cancel { task, back }
    | TaskCardButton::Retry { task, back }
    | TaskCardButton::Log { task, back, .. }) = &press;
    let task = Task::find(ctx.tx, ctx.chat.scope(), *task).await?;
    let back = back.clone();
    match press {
        TaskCardButton::Show { .. } => {}
        TaskCardButton::Cancel { .. } => cancel(ctx, &task).await?,
        TaskCardButton::Retry { .. } => task.retry(ctx.tx).await?,
        TaskCardButton::Log { calls, page, .. } => {
            return task_log::show(ctx, &task, back, calls, page).await;
        }
    }
    show(ctx, task.id, back).await
}

async fn cancel(ctx: &mut CommandContext<'_>, task: &Task) -> Result<()> {
    task.cancel(ctx.tx).await?;
    ctx.chat
        .note(ctx.tx, &format!("The person cancelled task {}.", task.id))
        .await
}

/// The status, the agent, who started it, and whether it is in the background.
pub async fn about(ctx: &mut CommandContext<'_>, task: &Task) -> Result<String> {
    let name = Person::load(ctx.tx, task.person_id).await?.name;
    Ok(ctx.text(msg!(
        "task-about",
        who = task.who(),
        status = task.progress(),
        starter = task.starter,
        name = name,
        background = task.background
    )))
}

pub async fn show(ctx: &mut CommandContext<'_>, id: TaskId, back: TaskQuery) -> Result<()> {
    let task = Task::find(ctx.tx, ctx.chat.scope(), id).await?;
    let started = ctx.moment(task.created_at);
    let mut card = ctx
        .card(msg!("task-row", id = id, title = &task.title))
        .line(about(ctx, &task).await?);
    card = card.line(ctx.text(msg!(
        "task-facts",
        started = started,
        depth = task.depth,
        kind = task.kind
    )));
    if let Some(why) = task.route.why() {
        card = card.line(ctx.text(why));
    }
    if task.purpose == TaskPurpose::Goal {
        card = card.line(ctx.text(msg!("goal-turn", turn = task.turn, last = task.last_turn)));
    }
    if let Some(usage) = usage::summary(ctx.tx, task.run_id).await? {
        card = card.line(ctx.text(usage));
    }
    if let Some(parent) = task.parent_id {
        let title = Task::load(ctx.tx, parent).await?.title;
        card = card.line(ctx.text(msg!("task-parent", id = parent, title = title)));
        card = card.row([ctx.button(
            msg!("button-parent"),
            TaskCardButton::Show {
                task: parent,
                back: back.clone(),
            },
        )]);
    }
    card = card.paragraph(ctx.text(msg!(
        "task-goal",
        goal = text::clip(&task.goal, MAX_RESULT_CHARS).into_owned()
    )));
    card = with_news(ctx, &task, card);
    let mut reviews = Decision::open_under(ctx.tx, task.run_id).await?;
    reviews.retain(|entry| entry.kind == crate::decisions::DecisionKind::Review);
    let link = |entry: &Decision| match reviews.len() {
        1 => ctx
            .language()
            .link(msg!("button-decision", open = true), entry.page()),
        _ => entry.named_link(ctx.language()),
    };
    card = card.rows_of(1, reviews.iter().take(ListPage::SIZE as usize).map(link));

    let log = |label, calls| {
        ctx.button(
            label,
            TaskCardButton::Log {
                task: id,
                back: back.clone(),
                calls,
                page: 1,
            },
        )
    };
    let act = match task.status.is_finished() {
        true => ctx.button(
            msg!("button-retry"),
            TaskCardButton::Retry {
                task: id,
                back: back.clone(),
            },
        ),
        false => ctx.button(
            msg!("button-cancel"),
            TaskCardButton::Cancel {
                task: id,
                back: back.clone(),
            },
        ),
    };
    let card = card.row([
        log(msg!("button-messages"), false),
        log(msg!("button-tool-calls"), true),
    ]);
    let learn = (task.status == crate::run::RunStatus::Done && task.purpose == TaskPurpose::Work)
        .then(|| {
            ctx.button(
                msg!("button-learn"),
                super::skills::SkillButton::Learn { task: id },
            )
        });
    let card = card.row(learn).row([
        act,
        ctx.back(tasks::TaskListButton::List {
            query: back.clone(),
        }),
    ]);
    ctx.show(NewMessage::about(card, MessageSubject::Task(id)))
        .await
}

fn with_news(ctx: &CommandContext, task: &Task, card: Card) -> Card {
    let written = |text: &str| card::from_model(&text::clip(text, MAX_RESULT_CHARS));
    let (heading, body) = match task.current_news() {
        None => return card,
        Some(TaskNews::Result(text)) => (msg!("task-result"), written(text)),
        Some(TaskNews::Paused(text)) => (msg!("goal-progress"), written(text)),
        Some(TaskNews::Question(text)) => (msg!("task-question"), written(text)),
        Some(TaskNews::Failure(failure)) => (msg!("task-reason"), ctx.text(failure.explain())),
    };
    card.paragraph(ctx.text(heading)).line(body)
}
