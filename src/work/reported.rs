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
    time::clock::{self, Timestamp},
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

/// One step of a run, as its agent reports it.
pub struct ReportedStep {
    /// The agent's own id for it.
    pub name: String,
    pub title: Option<String>,
    pub model: Option<String>,
    pub input_tokens: Option<i64>,
    pub output_tokens: Option<i64>,
    /// The tokens read from a cache or written to one, which the input does not count.
    pub cached_tokens: Option<i64>,
    pub cost: Option<i64>,
    pub duration: Option<Duration>,
    pub error: Option<String>,
    pub at: Option<Timestamp>,
}

/// A reported run's row, as a report finds it.
#[derive(sqlx::FromRow)]
struct ReportedRunRow {
    id: i64,
    status: ReportedProgress,
    computer_id: ComputerId,
    created_at: Timestamp,
    ended_at: Option<Timestamp>,
}

/// Records a report of a run, and returns the run's status and whether that is news. A repeat
/// updates the run. One that has ended is not started again by a report that comes late.
pub async fn record_run(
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
    let computer = agent.profile.computer.unwrap_or(ComputerId::ELSEWHERE);
    let upsert = sql!(
        UPSERT,
        agent_id = agent.id,
        name = name,
        title = title,
        computer_id = computer,
        now = tx.now
    );
    let stored: ReportedRunRow = upsert.one(tx).await?;
    if progress == ReportedProgress::Running || progress == stored.status {
        let is_new = stored.created_at == tx.now;
        return Ok((stored.status, is_new));
    }
    end_run(tx, agent, &stored, progress).await?;
    Ok((progress, true))
}

/// A run that had already ended in another way keeps its time, and the ledger is corrected.
async fn end_run(
    tx: &mut Tx,
    agent: &Agent,
    run: &ReportedRunRow,
    outcome: ReportedProgress,
) -> Result<()> {
    const END: &str = "UPDATE reported_runs SET status = $2, ended_at = $3 WHERE id = $1";
    const MARK_IDLE: &str = "UPDATE agents SET idle_since = $2 WHERE id = $1";
    let ended_at = run.ended_at.unwrap_or(tx.now);
    sql!(END, run.id, outcome, ended_at).run(tx).await?;
    sql!(MARK_IDLE, agent.id, tx.now).run(tx).await?;
    close_abandoned(tx, agent, run.created_at).await?;
    let change = |end| i64::from(outcome == end) - i64::from(run.status == end);
    let sums = LedgerSums {
        done: change(ReportedProgress::Done),
        failed: change(ReportedProgress::Failed),
        ..LedgerSums::default()
    };
    let key = LedgerKey {
        agent: agent.id,
        computer: run.computer_id,
        kind: KIND,
        model: "",
    };
    ledger::add(tx, ended_at, key, sums).await
}

/// A run that has been silent too long, while a later one has come and gone, was left by a crash.
/// It gets no `ended_at`, so any report of it brings it back. A freeze lapses with the last run
/// that it held.
async fn close_abandoned(tx: &mut Tx, agent: &Agent, later_began: Timestamp) -> Result<()> {
    const CLOSE: &str = "UPDATE reported_runs SET status = 'cancelled' WHERE status = 'running'
        AND agent_id = $1 AND touched_at < $2";
    let silent_since = later_began.min(tx.now - agent.profile.patience());
    sql!(CLOSE, agent.id, silent_since).run(tx).await?;
    const LAPSE: &str = "DELETE FROM holds WHERE cause = $2 AND agent_id = $1
        AND NOT EXISTS (SELECT 1 FROM reported_runs WHERE status = 'running' AND agent_id = $1)";
    sql!(LAPSE, agent.id, holds::FREEZE).run(tx).await.map(drop)
}

/// Records a step, and returns whether it is new, which is the only time that its cost counts.
/// `None` when there is no such run.
pub async fn record_step(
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
    const INSERT: &str = "INSERT INTO reported_steps (run_id, name, title, model, input_tokens,
        output_tokens, cached_tokens, cost, duration_ms, error, created_at)
        VALUES ($run_id, $name, $title, $model, $input_tokens, $output_tokens, $cached_tokens,
        $cost, $duration_ms, $error, $created_at) ON CONFLICT DO NOTHING";
    let duration = step.duration.map(clock::millis);
    let insert = sql!(
        INSERT,
        run_id = run,
        name = step.name,
        title = step.title,
        model = step.model,
        input_tokens = step.input_tokens,
        output_tokens = step.output_tokens,
        cached_tokens = step.cached_tokens,
        cost = step.cost,
        duration_ms = duration,
        error = step.error,
        created_at = at
    );
    let is_new = insert.run(tx).await? > 0;
    if is_new {
        charge(tx, asker, computer, &step, at).await?;
    }
    Ok(Some(is_new))
}

/// Counts a step's tokens and cost in the ledger, and its cost against the agent's caps.
async fn charge(
    tx: &mut Tx,
    asker: &Asker,
    computer: ComputerId,
    step: &ReportedStep,
    at: Timestamp,
) -> Result<()> {
    let counts = [step.input_tokens, step.output_tokens, step.cached_tokens];
    if step.cost.is_some() || counts.iter().any(Option::is_some) {
        let key = LedgerKey {
            agent: asker.agent,
            computer,
            kind: KIND,
            model: step.model.as_deref().unwrap_or_default(),
        };
        let tokens = counts.into_iter().flatten().sum();
        ledger::add(tx, at, key, LedgerSums::of_call(step.cost, tokens)).await?;
    }
    if step.cost > Some(0) {
        payer(asker).spend(tx, step.cost, 0).await?;
    }
    Ok(())
}

fn payer(asker: &Asker) -> Payer {
    Payer {
        asker: asker.clone(),
        task: None,
    }
}

/// What the agent should be doing. At one of its caps, this raises the review.
pub async fn order_for(tx: &mut Tx, asker: &Asker, policy: &Policy) -> Result<RunOrder> {
    let order = order_from_holds(tx, asker.agent).await?;
    if order == RunOrder::Stop || !is_capped(policy) {
        return Ok(order);
    }
    let payer = payer(asker);
    if let BudgetStatus::Spent(budget) = payer.status(tx, 0).await? {
        payer.ask_for_more(tx, &budget).await?;
        return Ok(RunOrder::Pause);
    }
    Ok(order)
}

/// Whether the agent, or any of its fleets, has a daily or a monthly cap.
pub fn is_capped(policy: &Policy) -> bool {
    let has_cap = |policy: &Policy| {
        policy
            .cap(CapPeriod::Day)
            .or(policy.cap(CapPeriod::Month))
            .is_some()
    };
    has_cap(policy) || policy.fleet_policies().any(|(_, fleets)| has_cap(&fleets))
}

/// The order that follows from the agent's holds alone. Safe mode holds one that has no run going.
pub async fn order_from_holds(conn: &mut Conn, agent: AgentId) -> Result<RunOrder> {
    const SELECT: &str = "SELECT cause FROM holds WHERE agent_id = $1 AND person_id IS NULL
        UNION ALL SELECT 'safe mode' FROM incidents
        WHERE ended_at IS NULL AND safe AND NOT EXISTS (SELECT 1 FROM reported_runs
        WHERE status = 'running' AND agent_id = $1)";
    let causes: Vec<String> = sql!(SELECT, agent).column(conn).await?;
    if causes.iter().any(|cause| cause.starts_with(holds::STOP)) {
        Ok(RunOrder::Stop)
    } else if causes.is_empty() {
        Ok(RunOrder::Run)
    } else {
        Ok(RunOrder::Pause)
    }
}

/// Cancels the agent's runs, and returns how many were going. It can still say how each ended.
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
    let mut titles = sql!(SELECT, agent, run, count).column(conn).await?;
    titles.reverse();
    Ok(titles)
}

/// A batch of the runs that have been silent since before then, and still have steps.
pub async fn with_old_steps(conn: &mut Conn, before: Timestamp) -> Result<Vec<i64>> {
    const SELECT: &str =
        "SELECT id FROM reported_runs WHERE status <> 'running' AND touched_at < $1
        AND EXISTS (SELECT 1 FROM reported_steps WHERE run_id = reported_runs.id) LIMIT 200";
    sql!(SELECT, before).column(conn).await
}

/// Deletes a run's steps. The ledger keeps their sums.
pub async fn forget_steps(tx: &mut Tx, run: i64) -> Result<()> {
    sql!("DELETE FROM reported_steps WHERE run_id = $1", run)
        .run(tx)
        .await
        .map(drop)
}
