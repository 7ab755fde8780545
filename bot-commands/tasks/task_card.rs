//! A task's card, and the buttons under its line.

use anyhow::Result;

use super::{
    navigation::{TaskCardButton, TaskListButton},
    task_log,
};
use crate::{
    attention::{MessageSubject, NewMessage},
    bot_commands::{CommandContext, team::skills::SkillButton},
    decisions::Decision,
    display::card::{self, Card, ListPage},
    run::{RunStatus, usage},
    store::ids::TaskId,
    team::Person,
    text,
    work::{Task, TaskButton, TaskNews, TaskPurpose, list::TaskQuery},
};

/// Characters of a goal or a result. The rest is among the task's messages.
const MAX_RESULT_CHARS: usize = 1_500;

pub async fn press_under_line(ctx: &mut CommandContext<'_>, press: TaskButton) -> Result<()> {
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
    ctx.note(&format!("The person cancelled task {}.", task.id))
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
        let open = TaskCardButton::Show {
            task: parent,
            back: back.clone(),
        };
        card = card.row([ctx.button(msg!("button-parent"), open)]);
    }
    card = card.paragraph(ctx.text(msg!(
        "task-goal",
        goal = text::clip(&task.goal, MAX_RESULT_CHARS).into_owned()
    )));
    card = with_news(ctx, &task, card);
    let mut reviews = Decision::open_under(ctx.tx, task.run_id).await?;
    reviews.retain(|entry| entry.kind.takes_verdict());
    let link = |entry: &Decision| match reviews.len() {
        1 => ctx
            .language()
            .link(msg!("button-decision", open = true), entry.page()),
        _ => entry.named_link(ctx.language()),
    };
    card = card.rows_of(1, reviews.iter().take(ListPage::SIZE as usize).map(link));

    let card = with_controls(ctx, &task, back, card);
    ctx.show(NewMessage::about(card, MessageSubject::Task(id)))
        .await
}

fn with_controls(ctx: &CommandContext, task: &Task, back: TaskQuery, card: Card) -> Card {
    let id = task.id;
    let log = |calls| TaskCardButton::Log {
        task: id,
        back: back.clone(),
        calls,
        page: 1,
    };
    let mut card = card.row([
        ctx.button(msg!("button-messages"), log(false)),
        ctx.button(msg!("button-tool-calls"), log(true)),
    ]);
    if task.status == RunStatus::Done && task.purpose == TaskPurpose::Work {
        card = card.row([ctx.button(msg!("button-learn"), SkillButton::Learn { task: id })]);
    }
    let to_list = ctx.back(TaskListButton::List {
        query: back.clone(),
    });
    let control = if task.status.is_finished() {
        ctx.button(
            msg!("button-retry"),
            TaskCardButton::Retry { task: id, back },
        )
    } else {
        ctx.button(
            msg!("button-cancel"),
            TaskCardButton::Cancel { task: id, back },
        )
    };
    card.row([control, to_list])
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
