//! `/task <what>` starts a task at once. Alone, it asks for what, the title, the agent and how.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{
    Visit,
    awaited::{self, Awaited},
    forwards,
};
use crate::{
    card::Page,
    chat::inputs::Cause,
    ids::AgentId,
    team::{Destination, Team},
    triggers::phrase,
    work::{NewTask, Task},
};

#[derive(Clone, Serialize, Deserialize)]
pub struct Draft {
    pub goal: String,
    pub title: Option<String>,
    /// Telegram's id of the message with the goal.
    pub request: Option<i64>,
    pub agent: Option<AgentId>,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "form", rename_all = "snake_case")]
pub enum Press {
    How { draft: Draft },
    Agents { draft: Draft, page: i64 },
    Start { draft: Draft, background: bool },
    Drop,
}

pub async fn command(visit: &mut Visit<'_>, goal: &str) -> Result<()> {
    if !goal.is_empty() {
        return start(visit, Draft { goal: goal.into(), title: None, request: visit.message, agent: None }, false)
            .await;
    }
    awaited::expect(visit, Awaited::TaskGoal).await?;
    visit.send(visit.card(msg!("form-goal")).row([visit.button(msg!("button-cancel"), Press::Drop)])).await
}

pub async fn ask_title(visit: &mut Visit<'_>, goal: String) -> Result<()> {
    let request = visit.message;
    let skip = visit.button(
        msg!("button-skip"),
        Press::How { draft: Draft { goal: goal.clone(), title: None, request, agent: None } },
    );
    awaited::expect(visit, Awaited::TaskTitle { goal, request }).await?;
    visit.send(visit.card(msg!("form-title")).row([skip, visit.button(msg!("button-cancel"), Press::Drop)])).await
}

pub async fn ask_how(visit: &mut Visit<'_>, draft: Draft) -> Result<()> {
    offer(visit, draft, None).await
}

/// With no page of agents named, it shows the chosen one's.
async fn offer(visit: &mut Visit<'_>, draft: Draft, page: Option<i64>) -> Result<()> {
    let team = Team::load(visit.tx).await?;
    let way = |background: bool| {
        visit.button(
            msg!("button-start-task", background = background),
            Press::Start { draft: draft.clone(), background },
        )
    };
    let chosen = team.member(draft.agent.unwrap_or(visit.chat.agent_id));
    let choice = |agent: &crate::team::Member| {
        visit
            .button(agent.label(), Press::How { draft: Draft { agent: Some(agent.id), ..draft.clone() } })
            .current(agent.id == chosen.id)
    };
    let place = team.agents.iter().position(|agent| agent.id == chosen.id).unwrap_or(0) as i64;
    let page = Page::of(page.unwrap_or(place / Page::SIZE + 1), team.agents.len() as i64);
    let card = visit
        .card(msg!("form-how", agent = chosen.label()))
        .pairs(page.slice(&team.agents).iter().filter(|_| page.total > 1).map(choice))
        .row(page.buttons(|page| Press::Agents { draft: draft.clone(), page }))
        .row([way(false)])
        .row([way(true)]);
    visit.show(card.row([visit.button(msg!("button-cancel"), Press::Drop)])).await
}

pub async fn press(visit: &mut Visit<'_>, press: Press) -> Result<()> {
    match press {
        Press::How { draft } => ask_how(visit, draft).await,
        Press::Agents { draft, page } => offer(visit, draft, Some(page)).await,
        Press::Drop => visit.show(visit.card(msg!("form-dropped"))).await,
        Press::Start { draft, background } => {
            visit.close(None).await?;
            start(visit, draft, background).await
        }
    }
}

async fn start(visit: &mut Visit<'_>, draft: Draft, background: bool) -> Result<()> {
    let new = NewTask {
        goal: &draft.goal,
        title: draft.title.as_deref(),
        background,
        reply_to: draft.request,
        wish: Destination { agent: draft.agent, ..Default::default() },
        files: &visit.files,
        ..NewTask::default()
    };
    let task = Task::start(visit.tx, &visit.chat, new).await?;
    visit.cause = Some(Cause::Task(task.id));
    for forward in forwards::take_preceding(visit, phrase::has_pointer(&draft.goal)).await? {
        forwards::tell_task(visit, task.id, forward.forwarded_from.as_deref(), &forward.text).await?;
    }
    visit.chat.note(visit.tx, &format!("The person started task {}: {}", task.id, task.goal)).await
}
