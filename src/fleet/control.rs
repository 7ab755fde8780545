//! Pausing, stopping and freezing. Each leaves a hold of its own, so undoing one releases nothing
//! else.

use anyhow::Result;

use super::{
    containers::ContainerOrder,
    views::{FleetAction, FleetView},
};
use crate::{
    accounting::audit::{Actor, AuditAction},
    attention::{Chat, Notice},
    display::card::Card,
    run::{Run, RunStatus},
    security::secrets,
    store::{
        Conn, Tx,
        ids::{AgentId, RunId},
    },
    team::{Agent, NoticeTopic, Person, holds},
    text,
    wording::locale::{Arg, Language, Msg},
    work::{Task, reported, slots},
};

fn pause_of(agent: AgentId) -> String {
    format!("pause {agent}")
}

fn stop_of(agent: AgentId) -> String {
    format!("{}{agent}", holds::STOP)
}

pub async fn is_paused(conn: &mut Conn, agent: AgentId) -> Result<bool> {
    holds::stands(conn, &pause_of(agent)).await
}

/// Its tasks park at their next step.
pub async fn pause(tx: &mut Tx, by: &Actor, agent: &Agent) -> Result<()> {
    holds::place(tx, &pause_of(agent.id), agent.id, None).await?;
    by.did(tx, AuditAction::Held, &agent.name).await
}

pub async fn resume(tx: &mut Tx, by: &Actor, agent: &Agent) -> Result<()> {
    holds::lift(tx, &pause_of(agent.id)).await?;
    by.did(tx, AuditAction::Released, &agent.name).await
}

/// Pauses or resumes several, and returns the receipt. Its Undo covers only those that this has
/// changed.
pub async fn hold(
    tx: &mut Tx,
    by: &Actor,
    agents: &[AgentId],
    pauses: bool,
    language: Language,
) -> Result<Card> {
    let mut changed = Vec::new();
    let mut names = Vec::new();
    for id in agents {
        let agent = Agent::load(tx, *id).await?;
        if is_paused(tx, *id).await? != pauses {
            if pauses {
                pause(tx, by, &agent).await?
            } else {
                resume(tx, by, &agent).await?
            }
            changed.push(*id);
        }
        names.push(agent.name);
    }
    let undo = (!changed.is_empty()).then(|| {
        language.button(
            msg!("button-undo"),
            FleetAction::Hold {
                agents: changed,
                pauses: !pauses,
            },
        )
    });
    Ok(language
        .receipt(msg!(
            "hold-receipt",
            pauses = pauses,
            names = text::line(&names.join(", "), 1_000)
        ))
        .row(undo))
}

/// Pauses it, and returns the owner who was told.
pub async fn escalate(tx: &mut Tx, by: &Chat, agent: &Agent) -> Result<Option<String>> {
    holds::place(tx, &pause_of(agent.id), agent.id, None).await?;
    by.actor()
        .did(tx, AuditAction::Escalated, &agent.name)
        .await?;
    let owners = Person::owners(tx).await?;
    let Some(next) = owners
        .into_iter()
        .filter(|owner| owner.id != by.person.id)
        .min_by_key(|owner| (owner.id < by.person.id, owner.id))
    else {
        return Ok(None);
    };
    let language = next.language;
    let name = next.name.clone();
    let chat = Chat::home(tx, next).await?;
    let card = language.card(msg!(
        "agent-escalated",
        by = &by.person.name,
        name = agent.label()
    ));
    let card =
        card.row([language.button(msg!("button-open"), FleetView::Agent { agent: agent.id })]);
    Notice {
        sameness: Some(secrets::token()),
        ..Notice::new(NoticeTopic::Risk, card)
    }
    .raise(tx, &chat)
    .await
    .map(|_| Some(name))
}

/// It is only a mark.
pub async fn quarantine(tx: &mut Tx, by: &Actor, agent: &Agent, is_marked: bool) -> Result<()> {
    sql!(
        "UPDATE agents SET quarantined = $2 WHERE id = $1",
        agent.id,
        is_marked
    )
    .run(tx)
    .await?;
    by.did(
        tx,
        AuditAction::Marked,
        &format!("{} {}", if is_marked { '+' } else { '−' }, agent.name),
    )
    .await
}

/// Ends its runs, and holds it until it is restarted. Returns what came of that.
pub async fn stop(tx: &mut Tx, by: &Chat, agent: &Agent) -> Result<Msg> {
    holds::place(tx, &stop_of(agent.id), agent.id, None).await?;
    by.actor()
        .did(tx, AuditAction::Stopped, &agent.name)
        .await?;
    let mut ended = reported::cancel_all(tx, agent.id).await? as i64;
    for id in tasks_of(tx, agent.id).await? {
        let task = Task::of_run(tx, id).await?;
        if !task.status.is_finished() {
            task.cancel(tx).await?;
        }
        ended += 1;
    }
    let how = order(tx, by, agent, false).await?;
    Ok(msg!(
        "agent-stopped",
        name = agent.label(),
        how = how,
        runs = ended
    ))
}

/// Lifts a stop. The hub's own agent takes its running tasks again from their last step.
pub async fn restart(tx: &mut Tx, by: &Chat, agent: &Agent) -> Result<Msg> {
    holds::lift(tx, &stop_of(agent.id)).await?;
    note_restart(tx, agent.id).await?;
    by.actor()
        .did(tx, AuditAction::Restarted, &agent.name)
        .await?;
    for id in tasks_of(tx, agent.id).await? {
        let run = Run::load(tx, id).await?;
        if run.status == RunStatus::Running {
            run.suspend(tx).await?;
        }
    }
    holds::wake_held(tx).await?;
    let how = order(tx, by, agent, true).await?;
    Ok(msg!("agent-restarted", name = agent.label(), how = how))
}

pub(super) async fn note_restart(tx: &mut Tx, agent: AgentId) -> Result<()> {
    sql!(
        "UPDATE agents SET restarted_at = $2 WHERE id = $1",
        agent,
        tx.now
    )
    .run(tx)
    .await
    .map(drop)
}

async fn tasks_of(conn: &mut Conn, agent: AgentId) -> Result<Vec<RunId>> {
    sql!(
        concat!(
            "SELECT id FROM runs WHERE ",
            unfinished!(),
            " AND kind = 'task' AND agent_id + 0 = $1 ORDER BY id DESC"
        ),
        agent
    )
    .column(conn)
    .await
}

/// Returns how the agent is reached.
async fn order(tx: &mut Tx, by: &Chat, agent: &Agent, restarts: bool) -> Result<Arg> {
    if agent.profile.container.is_none() {
        return Ok(Arg::Raw(if agent.external { "told" } else { "own" }.into()));
    }
    ContainerOrder::give(tx, by, agent, restarts)
        .await
        .map(|()| Arg::Raw("container".into()))
}

pub async fn stopped(conn: &mut Conn) -> Result<Vec<AgentId>> {
    sql!(
        "SELECT agent_id FROM holds WHERE cause LIKE $1 ORDER BY agent_id",
        format!("{}%", holds::STOP)
    )
    .column(conn)
    .await
}

/// Freezes or unfreezes, and returns the receipt.
pub async fn set_frozen(
    tx: &mut Tx,
    by: &Actor,
    freezes: bool,
    language: Language,
) -> Result<Card> {
    let count = if freezes {
        freeze(tx, by).await?
    } else {
        unfreeze(tx, by).await?
    };
    let undo = (freezes && count > 0).then(|| {
        language.button(
            msg!("view-name", view = Arg::Raw("unfreeze".into())),
            FleetAction::Command {
                typed: "unfreeze".into(),
            },
        )
    });
    Ok(language
        .receipt(msg!("freeze-receipt", freezes = freezes, count = count))
        .row(undo))
}

/// Stops the runs that are going where they are, and holds those that wait. Returns how many it
/// holds.
pub async fn freeze(tx: &mut Tx, by: &Actor) -> Result<i64> {
    let runs: Vec<Run> = sql!(concat!(
        "SELECT * FROM runs WHERE ",
        unfinished!(),
        " AND kind = 'task'"
    ))
    .all(tx)
    .await?;
    for run in &runs {
        sql!(
            "INSERT INTO frozen (run_id) VALUES ($1) ON CONFLICT DO NOTHING",
            run.id
        )
        .run(tx)
        .await?;
        if run.status != RunStatus::Waiting {
            run.suspend(tx).await?;
            Task::of_run(tx, run.id).await?.refresh_line(tx).await?;
        }
    }
    for agent in sql!("SELECT DISTINCT agent_id FROM reported_runs WHERE status = 'running'")
        .column(tx)
        .await?
    {
        holds::place(tx, holds::FREEZE, agent, None).await?;
    }
    by.did(tx, AuditAction::Held, holds::FREEZE).await?;
    count_frozen(tx).await
}

/// Returns how many it had held.
pub async fn unfreeze(tx: &mut Tx, by: &Actor) -> Result<i64> {
    let count = count_frozen(tx).await?;
    sql!("DELETE FROM frozen").run(tx).await?;
    holds::lift(tx, holds::FREEZE).await?;
    holds::wake_held(tx).await?;
    slots::fill(tx).await?;
    by.did(tx, AuditAction::Released, holds::FREEZE)
        .await
        .map(|()| count)
}

/// Of the hub's tasks, and of external agents' runs.
pub async fn count_frozen(conn: &mut Conn) -> Result<i64> {
    const COUNT: &str = concat!(
        "SELECT (SELECT count(*) FROM frozen JOIN runs ON runs.id = run_id WHERE ",
        unfinished!(),
        ") + (SELECT count(*) FROM holds JOIN reported_runs USING (agent_id) WHERE cause = $1 AND status = 'running')"
    );
    sql!(COUNT, holds::FREEZE).value(conn).await
}
