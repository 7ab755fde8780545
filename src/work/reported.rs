//! Runs that external agents do elsewhere, and report.

use std::time::Duration;

use anyhow::Result;
use schemars::JsonSchema;

use crate::{
    accounting::ledger::{self, LedgerKey, LedgerSums},
    decisions::{
        Asker, CapPeriod, Policy,
        caps::{BudgetStatus, Payer},
    },
    store::{
        Conn, Tx,
        ids::{AgentId, ComputerId},
    },
    team::{Agent, holds},
    time::clock::Timestamp,
};

/// The kind of work that the ledger has them under.
const KIND: &str = "external";

text_enum! {
    #[derive(JsonSchema)]
    pub enum ReportedProgress { Running, Done, Failed, Cancelled }
}

text_enum! {
    #[derive(JsonSchema)]
    pub enum RunOrder { Run, Pause, Stop }
}

pub struct ReportedStep {
    /// The agent's own id for it.
    pub name: String,
    pub title: Option<String>,
    pub model: Option<String>,
    pub input_tokens: Option<i64>,
    pub output_tokens: Option<i64>,
    /// Read from a cache or written to one, and not counted in the input.
    pub cached_tokens: Option<i64>,
    pub cost: Option<i64>,
    pub duration: Option<Duration>,
    pub error: Option<String>,
    pub at: Option<Timestamp>,
}

/// A repeat updates the run. One that has ended is not started again by a report that comes late.
/// Returns its status, and whether that is news.
pub async fn run(
    tx: &mut Tx,
    agent: &Agent,
    name: &str,
    title: Option<&str>,
    progress: ReportedProgress,
) -> Result<(ReportedProgress, bool)> {
    const UPSERT: &str = "INSERT INTO reported_runs (agent_id, name, title, status, computer_id,
        created_at, touched_at) VALUES ($agent_id, $name, coalesce($title, $name), 'running',
        $computer_id, $now, $now) ON CONFLICT (agent_id, name) DO UPDATE
        SET title = coalesce($title, reported_runs.title), touched_at = $now, status = CASE
        WHEN reported_runs.ended_at IS NULL THEN 'running' ELSE reported_runs.status END
        RETURNING id, status, computer_id, created_at, ended_at";
    let place = agent.profile.computer.unwrap_or(ComputerId::ELSEWHERE);
    let (id, before, computer, began, ended_at): (
        i64,
        ReportedProgress,
        _,
        Timestamp,
        Option<Timestamp>,
    ) = sql!(
        UPSERT,
        agent_id = agent.id,
        name = name,
        title = title,
        computer_id = place,
        now = tx.now
    )
    .one(tx)
    .await?;
    if progress == ReportedProgress::Running || progress == before {
        return Ok((before, began == tx.now));
    }
    let at = ended_at.unwrap_or(tx.now);
    let change = |end| i64::from(progress == end) - i64::from(before == end);
    sql!(
        "UPDATE reported_runs SET status = $2, ended_at = $3 WHERE id = $1",
        id,
        progress,
        at
    )
    .run(tx)
    .await?;
    sql!(
        "UPDATE agents SET idle_since = $2 WHERE id = $1",
        agent.id,
        tx.now
    )
    .run(tx)
    .await?;
    close_abandoned(tx, agent, began).await?;
    let sums = LedgerSums {
        done: change(ReportedProgress::Done),
        failed: change(ReportedProgress::Failed),
        ..LedgerSums::default()
    };
    ledger::add(
        tx,
        at,
        LedgerKey {
            agent: agent.id,
            computer,
            kind: KIND,
            model: "",
        },
        sums,
    )
    .await
    .map(|()| (progress, true))
}

/// A run that has been silent too long, while a later one has come and gone, was left by a crash.
/// It gets no `ended_at`, so any report of it brings it back. A freeze lapses with the last run
/// that it held.
async fn close_abandoned(tx: &mut Tx, agent: &Agent, later_began: Timestamp) -> Result<()> {
    const CLOSE: &str = "UPDATE reported_runs SET status = 'cancelled' WHERE status = 'running'
        AND agent_id = $1 AND touched_at < $2";
    sql!(
        CLOSE,
        agent.id,
        later_began.min(tx.now - agent.profile.patience())
    )
    .run(tx)
    .await?;
    const LAPSE: &str = "DELETE FROM holds WHERE cause = $2 AND agent_id = $1
        AND NOT EXISTS (SELECT 1 FROM reported_runs WHERE status = 'running' AND agent_id = $1)";
    sql!(LAPSE, agent.id, holds::FREEZE).run(tx).await.map(drop)
}

/// Whether the step is new, which is the only time that its cost counts. `None` when there is no
/// such run.
pub async fn step(
    tx: &mut Tx,
    asker: &Asker,
    run: &str,
    step: ReportedStep,
) -> Result<Option<bool>> {
    let touch = sql!(
        "UPDATE reported_runs SET touched_at = $3, status = CASE
         WHEN ended_at IS NULL THEN 'running' ELSE status END
         WHERE agent_id = $1 AND name = $2 RETURNING id, computer_id",
        asker.agent,
        run,
        tx.now
    );
    let Some((run, computer)) = touch.optional::<(i64, ComputerId)>(tx).await? else {
        return Ok(None);
    };
    let at = step.at.unwrap_or(tx.now);
    let counts = [step.input_tokens, step.output_tokens, step.cached_tokens];
    const INSERT: &str = "INSERT INTO reported_steps (run_id, name, title, model, input_tokens,
        output_tokens, cached_tokens, cost, duration_ms, error, created_at)
        VALUES ($run_id, $name, $title, $model, $input_tokens, $output_tokens, $cached_tokens,
        $cost, $duration_ms, $error, $created_at) ON CONFLICT DO NOTHING";
    let duration = step.duration.map(crate::time::clock::millis);
    let is_new = sql!(
        INSERT,
        run_id = run,
        name = step.name,
        title = step.title,
        model = step.model,
        input_tokens = counts[0],
        output_tokens = counts[1],
        cached_tokens = counts[2],
        cost = step.cost,
        duration_ms = duration,
        error = step.error,
        created_at = at
    )
    .run(tx)
    .await?
        > 0;
    if is_new && (step.cost.is_some() || counts.iter().any(Option::is_some)) {
        let account = LedgerKey {
            agent: asker.agent,
            computer,
            kind: KIND,
            model: step.model.as_deref().unwrap_or_default(),
        };
        ledger::add(
            tx,
            at,
            account,
            LedgerSums::of_call(step.cost, counts.into_iter().flatten().sum()),
        )
        .await?;
    }
    if is_new && step.cost > Some(0) {
        Payer {
            asker: asker.clone(),
            task: None,
        }
        .spend(tx, step.cost, 0)
        .await?;
    }
    Ok(Some(is_new))
}

/// What the agent should be doing. At one of its caps, this raises the review.
pub async fn command(tx: &mut Tx, asker: &Asker, policy: &Policy) -> Result<RunOrder> {
    let held = held(tx, asker.agent).await?;
    let payer = Payer {
        asker: asker.clone(),
        task: None,
    };
    if held != RunOrder::Stop
        && is_capped(policy)
        && let BudgetStatus::Spent(budget) = payer.standing(tx, 0).await?
    {
        return payer
            .ask_for_more(tx, &budget)
            .await
            .map(|()| RunOrder::Pause);
    }
    Ok(held)
}

pub fn is_capped(policy: &Policy) -> bool {
    let has_cap = |policy: &Policy| {
        policy
            .cap(CapPeriod::Day)
            .or(policy.cap(CapPeriod::Month))
            .is_some()
    };
    has_cap(policy) || policy.of_fleets().any(|(_, fleets)| has_cap(&fleets))
}

/// What its holds alone come to. Safe mode holds one that has no run going.
pub async fn held(conn: &mut Conn, agent: AgentId) -> Result<RunOrder> {
    const SELECT: &str = "SELECT cause FROM holds WHERE agent_id = $1 AND person_id IS NULL
        UNION ALL SELECT 'safe mode' FROM incidents
        WHERE ended_at IS NULL AND safe AND NOT EXISTS (SELECT 1 FROM reported_runs
        WHERE status = 'running' AND agent_id = $1)";
    let causes: Vec<String> = sql!(SELECT, agent).column(conn).await?;
    Ok(
        match causes.iter().any(|cause| cause.starts_with(holds::STOP)) {
            true => RunOrder::Stop,
            false if causes.is_empty() => RunOrder::Run,
            false => RunOrder::Pause,
        },
    )
}

/// Returns how many were going. The agent can still say how each really ended.
pub async fn cancel_all(tx: &mut Tx, agent: AgentId) -> Result<u64> {
    sql!(
        "UPDATE reported_runs SET status = 'cancelled', ended_at = $2 WHERE status = 'running'
         AND agent_id = $1",
        agent,
        tx.now
    )
    .run(tx)
    .await
}

/// The costs that were reported for steps since a moment, if any were.
pub async fn spent(conn: &mut Conn, since: Timestamp) -> Result<Option<i64>> {
    const SELECT: &str = "SELECT CAST(sum(cost) AS BIGINT) FROM reported_steps
        WHERE created_at > $1 AND run_id IN (SELECT id FROM reported_runs WHERE touched_at > $1)";
    sql!(SELECT, since).value(conn).await
}

/// The titles of a run's last steps, oldest first.
pub async fn last_steps(
    conn: &mut Conn,
    agent: AgentId,
    run: &str,
    count: i64,
) -> Result<Vec<String>> {
    const SELECT: &str = "SELECT coalesce(title, name) FROM reported_steps
        WHERE run_id = (SELECT id FROM reported_runs WHERE agent_id = $1 AND name = $2)
        ORDER BY id DESC LIMIT $3";
    Ok(sql!(SELECT, agent, run, count)
        .column(conn)
        .await?
        .into_iter()
        .rev()
        .collect())
}

/// A batch of the runs that have been silent since before then, and still have steps.
pub async fn with_old_steps(
    conn: &mut Conn,
    before: crate::time::clock::Timestamp,
) -> Result<Vec<i64>> {
    const SELECT: &str =
        "SELECT id FROM reported_runs WHERE status <> 'running' AND touched_at < $1
        AND EXISTS (SELECT 1 FROM reported_steps WHERE run_id = reported_runs.id) LIMIT 200";
    sql!(SELECT, before).column(conn).await
}

/// The ledger keeps their sums.
pub async fn forget_steps(tx: &mut Tx, run: i64) -> Result<()> {
    sql!("DELETE FROM reported_steps WHERE run_id = $1", run)
        .run(tx)
        .await
        .map(drop)
}
