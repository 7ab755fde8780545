//! `/task <what>` starts a task at once. Alone, it asks for what, the title, the agent and how.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::{
    bot_commands::{
        CommandContext, forwards,
        pending_prompt::{self, PendingPrompt},
    },
    chat::inputs::InputEffect,
    display::card::ListPage,
    store::ids::AgentId,
    team::{Destination, Team},
    triggers::phrase,
    work::{NewTask, Task},
};

/// What the form has gathered so far. Its buttons carry it.
#[derive(Clone, Serialize, Deserialize)]
pub struct TaskDraft {
    pub goal: String,
    pub title: Option<String>,
    /// Telegram's id of the message with the goal.
    pub request: Option<i64>,
    pub agent: Option<AgentId>,
}

impl TaskDraft {
    fn new(goal: String, request: Option<i64>) -> TaskDraft {
        TaskDraft {
            goal,
            title: None,
            request,
            agent: None,
        }
    }
}

/// A step of the form that starts a task.
#[derive(Serialize, Deserialize)]
#[serde(tag = "form", rename_all = "snake_case")]
pub enum TaskDraftButton {
    How { draft: TaskDraft },
    Agents { draft: TaskDraft, page: i64 },
    Start { draft: TaskDraft, background: bool },
    Drop,
}

pub async fn command(ctx: &mut CommandContext<'_>, goal: &str) -> Result<()> {
    if !goal.is_empty() {
        let draft = TaskDraft::new(goal.into(), ctx.message);
        return start(ctx, draft, false).await;
    }
    pending_prompt::expect(ctx, PendingPrompt::TaskGoal).await?;
    ctx.send(
        ctx.card(msg!("form-goal"))
            .row([ctx.button(msg!("button-cancel"), TaskDraftButton::Drop)]),
    )
    .await
}

pub async fn ask_title(ctx: &mut CommandContext<'_>, goal: String) -> Result<()> {
    let request = ctx.message;
    let draft = TaskDraft::new(goal.clone(), request);
    let skip = ctx.button(msg!("button-skip"), TaskDraftButton::How { draft });
    pending_prompt::expect(ctx, PendingPrompt::TaskTitle { goal, request }).await?;
    ctx.send(ctx.card(msg!("form-title")).row([
        skip,
        ctx.button(msg!("button-cancel"), TaskDraftButton::Drop),
    ]))
    .await
}

pub async fn answer_title(
    ctx: &mut CommandContext<'_>,
    goal: String,
    request: Option<i64>,
    title: &str,
) -> Result<()> {
    let mut draft = TaskDraft::new(goal, request);
    draft.title = Some(title.into());
    ask_how(ctx, draft, None).await
}

/// Offers the agents and the two ways to start. With no page named, it shows the chosen agent's.
async fn ask_how(ctx: &mut CommandContext<'_>, draft: TaskDraft, page: Option<i64>) -> Result<()> {
    let team = Team::load(ctx.tx).await?;
    let start_button = |background: bool| {
        ctx.button(
            msg!("button-start-task", background = background),
            TaskDraftButton::Start {
                draft: draft.clone(),
                background,
            },
        )
    };
    let chosen = team.agent_by_id(draft.agent.unwrap_or(ctx.chat.agent_id));
    let choice = |agent: &crate::team::TeamAgent| {
        let draft = TaskDraft {
            agent: Some(agent.id),
            ..draft.clone()
        };
        ctx.button(agent.label(), TaskDraftButton::How { draft })
            .current(agent.id == chosen.id)
    };
    let place = team
        .agents
        .iter()
        .position(|agent| agent.id == chosen.id)
        .unwrap_or(0) as i64;
    let page = ListPage::of(
        page.unwrap_or(place / ListPage::SIZE + 1),
        team.agents.len() as i64,
    );
    let card = ctx
        .card(msg!("form-how", agent = chosen.label()))
        .pairs(
            page.slice(&team.agents)
                .iter()
                .filter(|_| page.total > 1)
                .map(choice),
        )
        .row(page.buttons(|page| TaskDraftButton::Agents {
            draft: draft.clone(),
            page,
        }))
        .row([start_button(false)])
        .row([start_button(true)]);
    ctx.show(card.row([ctx.button(msg!("button-cancel"), TaskDraftButton::Drop)]))
        .await
}

pub async fn press(ctx: &mut CommandContext<'_>, press: TaskDraftButton) -> Result<()> {
    match press {
        TaskDraftButton::How { draft } => ask_how(ctx, draft, None).await,
        TaskDraftButton::Agents { draft, page } => ask_how(ctx, draft, Some(page)).await,
        TaskDraftButton::Drop => ctx.show(ctx.card(msg!("form-dropped"))).await,
        TaskDraftButton::Start { draft, background } => {
            ctx.close(None).await?;
            start(ctx, draft, background).await
        }
    }
}

async fn start(ctx: &mut CommandContext<'_>, draft: TaskDraft, background: bool) -> Result<()> {
    let new = NewTask {
        goal: &draft.goal,
        title: draft.title.as_deref(),
        background,
        reply_to: draft.request,
        route_args: Destination {
            agent: draft.agent,
            ..Default::default()
        },
        files: &ctx.files,
        ..NewTask::default()
    };
    let task = Task::start(ctx.tx, &ctx.chat, new).await?;
    ctx.cause = Some(InputEffect::Task(task.id));
    let forwarded = forwards::take_preceding(ctx, phrase::has_pointer(&draft.goal)).await?;
    for forward in forwarded {
        let author = forward.forwarded_from.as_deref();
        forwards::tell_task(ctx, task.id, author, &forward.text).await?;
    }
    ctx.note(&format!(
        "The person started task {}: {}",
        task.id, task.goal
    ))
    .await
}
