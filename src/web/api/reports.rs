//! What an agent says of itself: that it is alive, its runs, and their steps with what they cost.

use std::{sync::Arc, time::Duration};

use axum::{
    Json,
    extract::{Path, State},
    http::StatusCode,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    ApiResult, ApiState, AuthenticatedAgent, ExternalId, JsonBody, Refusal, checked_length,
    dollars, invalid_field,
};
use crate::{
    decisions::{Policy, PolicyRule, RuleEffect},
    store::Tx,
    team::ReportedState,
    time::clock::{DAY, MINUTE, Timestamp},
    work::reported::{self, ReportedProgress, ReportedStep, RunOrder},
};

const MAX_TEXT: usize = 300;
const MAX_INTERVAL: f64 = 604_800.0;
const MAX_TOKENS: i64 = 10_000_000_000;
const MAX_COST: f64 = 1_000_000.0;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Heartbeat {
    /// Seconds until the next one.
    #[schemars(range(min = 1, max = MAX_INTERVAL))]
    interval: Option<f64>,
    /// It is reasoning, or in a long step. Unlike a plain heartbeat, this shows that its run is not stuck.
    #[serde(default)]
    thinking: bool,
    /// What it is waiting for, such as a provider, a system or a tool.
    #[schemars(length(max = MAX_TEXT))]
    waiting_for: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Orders {
    /// `pause` holds its work until it is `run` again, and `stop` ends its runs.
    command: RunOrder,
    /// What its policy forbids. The hub cannot enforce this.
    forbidden: Vec<String>,
    /// Its owners' standing instructions.
    notes: Vec<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct NewRun {
    /// A repeat updates the run.
    id: ExternalId,
    #[schemars(length(max = MAX_TEXT))]
    title: Option<String>,
    status: ReportedProgress,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct StoredRun {
    id: String,
    status: ReportedProgress,
    command: RunOrder,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct NewStep {
    /// A repeat counts once.
    id: ExternalId,
    #[schemars(length(max = MAX_TEXT))]
    title: Option<String>,
    #[schemars(length(max = MAX_TEXT))]
    model: Option<String>,
    #[schemars(range(min = 0, max = MAX_TOKENS))]
    input_tokens: Option<i64>,
    #[schemars(range(min = 0, max = MAX_TOKENS))]
    output_tokens: Option<i64>,
    /// US dollars, which count against the agent's caps.
    #[schemars(range(min = 0, max = MAX_COST))]
    cost: Option<f64>,
    /// Tokens read from a cache and written to one, which `inputTokens` leaves out.
    #[schemars(range(min = 0, max = MAX_TOKENS))]
    cached_tokens: Option<i64>,
    /// How long it took. By default, the time since the step before it.
    #[schemars(range(min = 0, max = MAX_INTERVAL))]
    seconds: Option<f64>,
    /// Why it failed.
    #[schemars(length(max = MAX_TEXT))]
    error: Option<String>,
    /// When it ended, if it is reported late: within the last week.
    #[schemars(with = "Option<String>", extend("format" = "date-time"))]
    at: Option<chrono::DateTime<chrono::FixedOffset>>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct StoredStep {
    repeat: bool,
    command: RunOrder,
}

/// A short text, where an empty one is as none.
fn short_text(field: &str, text: Option<String>) -> Result<Option<String>, Refusal> {
    Ok(text
        .map(|text| checked_length(field, &text, 0..=MAX_TEXT))
        .transpose()?
        .filter(|text| !text.is_empty()))
}

fn checked_range<T: PartialOrd + std::fmt::Display>(
    field: &str,
    number: Option<T>,
    min: T,
    max: T,
) -> Result<Option<T>, Refusal> {
    match number {
        Some(number) if number < min || number > max => Err(invalid_field(
            field,
            &format!("it goes from {min} to {max}"),
        )),
        number => Ok(number),
    }
}

pub(super) async fn heartbeat(
    State(state): State<Arc<ApiState>>,
    by: AuthenticatedAgent,
    JsonBody(beat): JsonBody<Heartbeat>,
) -> ApiResult<Orders> {
    let interval =
        checked_range("interval", beat.interval, 1.0, MAX_INTERVAL)?.map(Duration::from_secs_f64);
    let signal = short_text("waitingFor", beat.waiting_for)?
        .map(ReportedState::WaitingFor)
        .or(beat.thinking.then_some(ReportedState::Thinking));
    let conn = &mut state.hub.db.read();
    let listening = state.hub.monitor.lock().listening;
    let policy = Policy::of(conn, Some(by.agent.id)).await?;
    // A heartbeat that says nothing new takes no writer's turn.
    let is_routine = signal.is_none()
        && by.agent.is_fresh(interval, listening, conn.now)
        && !reported::is_capped(&policy);
    let command = if is_routine {
        reported::order_from_holds(conn, by.agent.id).await?
    } else {
        let mut tx = state.hub.db.begin().await?;
        by.agent.record_heartbeat(&mut tx, interval).await?;
        if signal.is_some() || by.agent.signal.is_some() {
            by.agent.progress(&mut tx, signal).await?;
        }
        let command = Box::pin(reported::order_for(&mut tx, &by.asker, &policy)).await?;
        tx.commit().await?;
        command
    };
    let forbidden = policy
        .rules()
        .filter(|rule| rule.stance == RuleEffect::Forbid)
        .map(PolicyRule::what)
        .collect();
    Ok(Json(Orders {
        command,
        forbidden,
        notes: policy.notes().into_iter().map(String::from).collect(),
    }))
}

pub(super) async fn run(
    State(state): State<Arc<ApiState>>,
    by: AuthenticatedAgent,
    JsonBody(run): JsonBody<NewRun>,
) -> ApiResult<StoredRun> {
    let id = run.id.checked("id")?;
    let title = short_text("title", run.title)?;
    let mut tx = state.hub.db.begin().await?;
    let (status, is_news) =
        reported::record_run(&mut tx, &by.agent, &id, title.as_deref(), run.status).await?;
    note_report(&mut tx, &by, is_news).await?;
    let command = reported::order_from_holds(&mut tx, by.agent.id).await?;
    tx.commit().await?;
    Ok(Json(StoredRun {
        id,
        status,
        command,
    }))
}

/// A repeat shows life, and no progress.
async fn note_report(tx: &mut Tx, by: &AuthenticatedAgent, is_news: bool) -> anyhow::Result<()> {
    if is_news {
        by.agent.progress(tx, None).await
    } else {
        by.agent.record_heartbeat(tx, None).await
    }
}

pub(super) async fn step(
    State(state): State<Arc<ApiState>>,
    by: AuthenticatedAgent,
    Path(run): Path<String>,
    JsonBody(step): JsonBody<NewStep>,
) -> ApiResult<StoredStep> {
    let now = state.hub.db.clock.now();
    let at = step.at.map(Timestamp::from);
    if at.is_some_and(|at| at < now - DAY * 7 || at > now + MINUTE * 5) {
        return Err(invalid_field("at", "it has to be within the last week"));
    }
    let step = ReportedStep {
        at: at.map(|at| at.min(now)),
        cached_tokens: checked_range("cachedTokens", step.cached_tokens, 0, MAX_TOKENS)?,
        duration: checked_range("seconds", step.seconds, 0.0, MAX_INTERVAL)?
            .map(Duration::from_secs_f64),
        error: short_text("error", step.error)?,
        name: step.id.checked("id")?,
        title: short_text("title", step.title)?,
        model: short_text("model", step.model)?,
        input_tokens: checked_range("inputTokens", step.input_tokens, 0, MAX_TOKENS)?,
        output_tokens: checked_range("outputTokens", step.output_tokens, 0, MAX_TOKENS)?,
        cost: dollars("cost", checked_range("cost", step.cost, 0.0, MAX_COST)?)?,
    };
    let policy = Policy::of(&mut state.hub.db.read(), Some(by.agent.id)).await?;
    let mut tx = state.hub.db.begin().await?;
    let unknown = Refusal::of_field(
        StatusCode::NOT_FOUND,
        "run",
        "there is no such run. Post it to /api/agent/runs first.",
    );
    let is_new = Box::pin(reported::record_step(&mut tx, &by.asker, &run, step))
        .await?
        .ok_or(unknown)?;
    note_report(&mut tx, &by, is_new).await?;
    let command = Box::pin(reported::order_for(&mut tx, &by.asker, &policy)).await?;
    tx.commit().await?;
    Ok(Json(StoredStep {
        repeat: !is_new,
        command,
    }))
}
