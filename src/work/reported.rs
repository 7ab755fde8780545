//! Runs that external agents do elsewhere, and report.

use anyhow::Result;
use schemars::JsonSchema;

use crate::{
    decisions::{
        Asker, Period, Policy,
        caps::{Payer, Standing},
    },
    ids::AgentId,
    store::{Conn, Tx},
    team::holds,
};

text_enum! { #[derive(JsonSchema)] pub enum Progress { Running, Done, Failed } }
text_enum! { #[derive(JsonSchema)] pub enum Command { Run, Pause, Stop } }

pub struct ReportedStep {
    /// The agent's own id for it.
    pub name: String,
    pub title: Option<String>,
    pub model: Option<String>,
    pub input_tokens: Option<i64>,
    pub output_tokens: Option<i64>,
    pub cost: Option<i64>,
}

/// A repeat updates the run. One that has ended is not started again by a report that comes late.
pub async fn run(tx: &mut Tx, agent: AgentId, name: &str, title: Option<&str>, progress: Progress) -> Result<Progress> {
    let upsert = sql!(
        "INSERT INTO reported_runs (agent_id, name, title, status, created_at, touched_at) VALUES ($1, $2, coalesce($3, $2), $4, $5, $5)
         ON CONFLICT (agent_id, name) DO UPDATE SET title = coalesce($3, reported_runs.title), touched_at = $5,
            status = CASE WHEN $4 = 'running' THEN reported_runs.status ELSE $4 END
         RETURNING status",
        agent, name, title, progress, tx.now
    );
    upsert.value(tx).await
}

/// Whether the step is new, which is the only time that its cost counts. `None` when there is no such run.
pub async fn step(tx: &mut Tx, asker: &Asker, run: &str, step: ReportedStep) -> Result<Option<bool>> {
    let touch = sql!(
        "UPDATE reported_runs SET touched_at = $3 WHERE agent_id = $1 AND name = $2 RETURNING id",
        asker.agent,
        run,
        tx.now
    );
    let Some(run) = touch.column::<i64>(tx).await?.pop() else { return Ok(None) };
    let insert = sql!(
        "INSERT INTO reported_steps (run_id, name, title, model, input_tokens, output_tokens, cost, created_at)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8) ON CONFLICT DO NOTHING",
        run,
        step.name,
        step.title,
        step.model,
        step.input_tokens,
        step.output_tokens,
        step.cost,
        tx.now
    );
    let is_new = insert.run(tx).await? > 0;
    if is_new && step.cost > Some(0) {
        Payer { asker: asker.clone(), task: None }.spend(tx, step.cost, 0).await?;
    }
    Ok(Some(is_new))
}

/// What the agent should be doing. At one of its caps, this raises the review.
pub async fn command(tx: &mut Tx, asker: &Asker, policy: &Policy) -> Result<Command> {
    let payer = Payer { asker: asker.clone(), task: None };
    if policy.cap(Period::Day).or(policy.cap(Period::Month)).is_some()
        && let Standing::Spent(purse) = payer.standing(tx, 0).await?
    {
        return payer.ask_for_more(tx, &purse).await.map(|()| Command::Pause);
    }
    Ok(if holds::cover(tx, asker.agent, None).await? { Command::Pause } else { Command::Run })
}

/// The titles of a run's last steps, oldest first.
pub async fn last_steps(conn: &mut Conn, agent: AgentId, run: &str, count: i64) -> Result<Vec<String>> {
    let select = "SELECT coalesce(title, name) FROM reported_steps
        WHERE run_id = (SELECT id FROM reported_runs WHERE agent_id = $1 AND name = $2) ORDER BY id DESC LIMIT $3";
    Ok(sql!(select, agent, run, count).column(conn).await?.into_iter().rev().collect())
}
