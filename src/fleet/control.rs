//! Pausing, stopping and freezing. Each leaves a hold of its own, so undoing one releases nothing
//! else.

use anyhow::Result;

use super::{
    containers::{ContainerOrder, note_restart},
    views::{FleetAction, FleetView, command_label},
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

fn pause_cause(agent: AgentId) -> String {
    format!("pause {agent}")
}

fn stop_cause(agent: AgentId) -> String {
    format!("{}{agent}", holds::STOP)
}

pub async fn is_paused(conn: &mut Conn, agent: AgentId) -> Result<bool> {
    holds::exists(conn, &pause_cause(agent)).await
}

/// Holds the agent. Its tasks park at their next step.
pub async fn pause(tx: &mut Tx, by: &Actor, agent: &Agent) -> Result<()> {
    holds::place(tx, &pause_cause(agent.id), agent.id, None).await?;
    by.record(tx, AuditAction::Held, &agent.name).await
}

pub async fn resume(tx: &mut Tx, by: &Actor, agent: &Agent) -> Result<()> {
    holds::lift(tx, &pause_cause(agent.id)).await?;
    by.record(tx, AuditAction::Released, &agent.name).await
}

/// Pauses or resumes several agents, and returns the receipt. Its Undo covers only those that this
/// has changed.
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
    let names = text::line(&names.join(", "), 1_000);
    let receipt = language.receipt(msg!("hold-receipt", pauses = pauses, names = names));
    if changed.is_empty() {
        return Ok(receipt);
    }
    let undo = FleetAction::Hold {
        agents: changed,
        pauses: !pauses,
    };
    Ok(receipt.row([language.button(msg!("button-undo"), undo)]))
}

/// Pauses the agent and tells the next owner in turn. Returns that owner's name, if there is one.
pub async fn escalate(tx: &mut Tx, by: &Chat, agent: &Agent) -> Result<Option<String>> {
    holds::place(tx, &pause_cause(agent.id), agent.id, None).await?;
    by.actor()
        .record(tx, AuditAction::Escalated, &agent.name)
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
    let notice = Notice {
        dedup_key: Some(secrets::token()),
        ..Notice::new(NoticeTopic::Risk, card)
    };
    notice.raise(tx, &chat).await?;
    Ok(Some(name))
}

/// Sets or clears the mark of quarantine, which holds nothing back.
pub async fn quarantine(tx: &mut Tx, by: &Actor, agent: &Agent, is_marked: bool) -> Result<()> {
    sql!(
        "UPDATE agents SET quarantined = $2 WHERE id = $1",
        agent.id,
        is_marked
    )
    .run(tx)
    .await?;
    let sign = if is_marked { '+' } else { '−' };
    by.record(tx, AuditAction::Marked, &format!("{sign} {}", agent.name))
        .await
}

/// Ends the agent's runs, and holds it until it is restarted. Returns what came of that.
pub async fn stop(tx: &mut Tx, by: &Chat, agent: &Agent) -> Result<Msg> {
    holds::place(tx, &stop_cause(agent.id), agent.id, None).await?;
    by.actor()
        .record(tx, AuditAction::Stopped, &agent.name)
        .await?;
    let mut ended = reported::cancel_all(tx, agent.id).await? as i64;
    for id in unfinished_task_runs(tx, agent.id).await? {
        let task = Task::of_run(tx, id).await?;
        if !task.status.is_finished() {
            task.cancel(tx).await?;
        }
        ended += 1;
    }
    let how = order_container(tx, by, agent, false).await?;
    Ok(msg!(
        "agent-stopped",
        name = agent.label(),
        how = how,
        runs = ended
    ))
}

/// Lifts a stop. The hub's own agent takes its running tasks again from their last step.
pub async fn restart(tx: &mut Tx, by: &Chat, agent: &Agent) -> Result<Msg> {
    holds::lift(tx, &stop_cause(agent.id)).await?;
    note_restart(tx, agent.id).await?;
    by.actor()
        .record(tx, AuditAction::Restarted, &agent.name)
        .await?;
    for id in unfinished_task_runs(tx, agent.id).await? {
        let run = Run::load(tx, id).await?;
        if run.status == RunStatus::Running {
            run.suspend(tx).await?;
        }
    }
    holds::wake_held(tx).await?;
    let how = order_container(tx, by, agent, true).await?;
    Ok(msg!("agent-restarted", name = agent.label(), how = how))
}

async fn unfinished_task_runs(conn: &mut Conn, agent: AgentId) -> Result<Vec<RunId>> {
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

/// Has the agent's container stopped or restarted, if it has one. Returns how the agent is
/// reached, as the name of a variant in the wording.
async fn order_container(tx: &mut Tx, by: &Chat, agent: &Agent, restarts: bool) -> Result<Arg> {
    let how = if agent.profile.container.is_some() {
        ContainerOrder::give(tx, by, agent, restarts).await?;
        "container"
    } else if agent.external {
        "told"
    } else {
        "own"
    };
    Ok(Arg::Raw(how.into()))
}

pub async fn stopped_agents(conn: &mut Conn) -> Result<Vec<AgentId>> {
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
    let undo = (freezes && count > 0)
        .then(|| language.button(command_label("unfreeze"), FleetAction::command("unfreeze")));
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
    const EXTERNAL: &str = "SELECT DISTINCT agent_id FROM reported_runs WHERE status = 'running'";
    for agent in sql!(EXTERNAL).column(tx).await? {
        holds::place(tx, holds::FREEZE, agent, None).await?;
    }
    by.record(tx, AuditAction::Held, holds::FREEZE).await?;
    count_frozen(tx).await
}

/// Ends a freeze. Returns how many runs it had held.
pub async fn unfreeze(tx: &mut Tx, by: &Actor) -> Result<i64> {
    let count = count_frozen(tx).await?;
    sql!("DELETE FROM frozen").run(tx).await?;
    holds::lift(tx, holds::FREEZE).await?;
    holds::wake_held(tx).await?;
    slots::fill(tx).await?;
    by.record(tx, AuditAction::Released, holds::FREEZE).await?;
    Ok(count)
}

/// How many of the hub's tasks and of external agents' runs a freeze holds.
pub async fn count_frozen(conn: &mut Conn) -> Result<i64> {
    const COUNT: &str = concat!(
        "SELECT (SELECT count(*) FROM frozen JOIN runs ON runs.id = run_id WHERE ",
        unfinished!(),
        ") + (SELECT count(*) FROM holds JOIN reported_runs USING (agent_id)
            WHERE cause = $1 AND status = 'running')"
    );
    sql!(COUNT, holds::FREEZE).value(conn).await
}
