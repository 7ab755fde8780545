//! `/task <what>` starts a task at once. Alone, it asks for what, the title, the agent and how.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{
    CommandContext, forwards,
    pending_prompt::{self, PendingPrompt},
};
use crate::{
    chat::inputs::InputEffect,
    display::card::ListPage,
    store::ids::AgentId,
    team::{Destination, Team},
    triggers::phrase,
    work::{NewTask, Task},
};

#[derive(Clone, Serialize, Deserialize)]
pub struct TaskDraft {
    pub goal: String,
    pub title: Option<String>,
    /// Telegram's id of the message with the goal.
    pub request: Option<i64>,
    pub agent: Option<AgentId>,
}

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
        return start(
            ctx,
            TaskDraft {
                goal: goal.into(),
                title: None,
                request: ctx.message,
                agent: None,
            },
            false,
        )
        .await;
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
    let skip = ctx.button(
        msg!("button-skip"),
        TaskDraftButton::How {
            draft: TaskDraft {
                goal: goal.clone(),
                title: None,
                request,
                agent: None,
            },
        },
    );
    pending_prompt::expect(ctx, PendingPrompt::TaskTitle { goal, request }).await?;
    ctx.send(ctx.card(msg!("form-title")).row([
        skip,
        ctx.button(msg!("button-cancel"), TaskDraftButton::Drop),
    ]))
    .await
}

pub async fn ask_how(ctx: &mut CommandContext<'_>, draft: TaskDraft) -> Result<()> {
    offer(ctx, draft, None).await
}

/// With no page of agents named, it shows the chosen one's.
async fn offer(ctx: &mut CommandContext<'_>, draft: TaskDraft, page: Option<i64>) -> Result<()> {
    let team = Team::load(ctx.tx).await?;
    let way = |background: bool| {
        ctx.button(
            msg!("button-start-task", background = background),
            TaskDraftButton::Start {
                draft: draft.clone(),
                background,
            },
        )
    };
    let chosen = team.member(draft.agent.unwrap_or(ctx.chat.agent_id));
    let choice = |agent: &crate::team::TeamAgent| {
        ctx.button(
            agent.label(),
            TaskDraftButton::How {
                draft: TaskDraft {
                    agent: Some(agent.id),
                    ..draft.clone()
                },
            },
        )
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
        .row([way(false)])
        .row([way(true)]);
    ctx.show(card.row([ctx.button(msg!("button-cancel"), TaskDraftButton::Drop)]))
        .await
}

pub async fn press(ctx: &mut CommandContext<'_>, press: TaskDraftButton) -> Result<()> {
    match press {
        TaskDraftButton::How { draft } => ask_how(ctx, draft).await,
        TaskDraftButton::Agents { draft, page } => offer(ctx, draft, Some(page)).await,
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
    for forward in forwards::take_preceding(ctx, phrase::has_pointer(&draft.goal)).await? {
        forwards::tell_task(
            ctx,
            task.id,
            forward.forwarded_from.as_deref(),
            &forward.text,
        )
        .await?;
    }
    ctx.chat
        .note(
            ctx.tx,
            &format!("The person started task {}: {}", task.id, task.goal),
        )
        .await
}
