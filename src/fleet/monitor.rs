//! Tells of each agent that becomes stuck or offline, and of its return, once. Unknown is neither,
//! so a restart of the hub or a computer out of reach changes nothing that was told.

use std::time::Duration;

use anyhow::Result;

use super::{
    census::{Census, CensusEntry},
    incident::Incident,
    shift::Shift,
    state::AgentState,
    views::FleetView,
};
use crate::{
    attention::{Chat, Notice, policy::Urgency},
    security::secrets,
    store::{Conn, Db, Tx},
    team::NoticeTopic,
    time::clock::{MINUTE, Timestamp},
    wording::locale::Msg,
};

/// When more change together, or during an incident, they wait for the digest.
const MAX_AT_ONCE: usize = 3;
const WINDOW: Duration = MINUTE.saturating_mul(5);
const MIN_LOST: usize = 5;
const LOST_PER_CENT: usize = 30;
const MIN_FAILED: i64 = 20;

pub const EVERY: Duration = Duration::from_secs(10);

/// Since when this hub has listened, and when it next looks.
#[derive(Clone, Copy, Default)]
pub struct FleetMonitor {
    pub listening: Timestamp,
    pub next_round: Timestamp,
}

impl CensusEntry {
    fn has_changed(&self) -> bool {
        match self.state() {
            state if state.is_trouble() && !self.is_stopped => self.alarm != Some(state),
            AgentState::Unknown => false,
            _ => self.alarm.is_some(),
        }
    }
}

/// It writes only when something has changed.
pub async fn round(db: &Db) -> Result<()> {
    let conn = &mut db.read();
    let census = Census::take(conn).await?;
    let is_stale = match Incident::open(conn).await? {
        Some(_) => true,
        None => emergency(conn, &census).await?.is_some(),
    };
    if !is_stale && !census.agents.iter().any(CensusEntry::has_changed) {
        return Ok(());
    }
    let mut tx = db.begin().await?;
    let mut census = Census::take(&mut tx).await?;
    let changed: Vec<usize> = (0..census.agents.len())
        .filter(|at| census.agents[*at].has_changed())
        .collect();
    for agent in census.agents.iter_mut().filter(|agent| agent.has_changed()) {
        (agent.alarm, agent.alarm_at) = (
            Some(agent.state()).filter(|state| state.is_trouble() && !agent.is_stopped),
            Some(tx.now),
        );
        sql!(
            "UPDATE agents SET alarm = $2, alarm_at = $3 WHERE id = $1",
            agent.id,
            agent.alarm,
            tx.now
        )
        .run(&mut tx)
        .await?;
    }
    let incident = match (
        Incident::open(&mut tx).await?,
        emergency(&mut tx, &census).await?,
    ) {
        (None, Some(reason)) => Some(Incident::declare_by_itself(&mut tx, reason).await?),
        (open, _) => open,
    };
    let is_crowded = incident.is_some()
        || changed
            .iter()
            .filter(|at| census.agents[**at].alarm.is_some())
            .count()
            > MAX_AT_ONCE;
    let told: Vec<&CensusEntry> = changed
        .into_iter()
        .map(|at| &census.agents[at])
        .filter(|agent| agent.alarm.is_some() || agent.state().is_up() && !agent.is_stopped)
        .collect();
    for agent in &told {
        tell(
            &mut tx,
            agent,
            if is_crowded || agent.alarm.is_none() {
                Urgency::Digest
            } else {
                Urgency::Now
            },
        )
        .await?;
    }
    match incident {
        Some(incident) => incident.refresh(&mut tx).await?,
        None if is_crowded => {
            tell_of_crowd(
                &mut tx,
                told.iter().filter(|agent| agent.alarm.is_some()).count(),
            )
            .await?
        }
        None => {}
    }
    tx.commit().await
}

async fn tell(tx: &mut Tx, agent: &CensusEntry, urgency: Urgency) -> Result<()> {
    sql!(
        "INSERT INTO events (agent_id, state, created_at) VALUES ($1, $2, $3)",
        agent.id,
        agent.state(),
        tx.now
    )
    .run(tx)
    .await?;
    let Some(person) = Shift::answering_for(tx, agent.owner_id).await? else {
        return Ok(());
    };
    let language = person.language;
    let chat = Chat::home(tx, person).await?;
    let news = msg!(
        "state-news",
        name = agent.label(),
        is_back = agent.alarm.is_none(),
        state = agent.state().label(),
        evidence = agent.finding().account(tx.now)
    );
    let card = language
        .card(news)
        .row([language.button(msg!("button-open"), FleetView::Agent { agent: agent.id })]);
    // Each is a real change, so none is a repeat of an earlier one.
    let notice = Notice {
        urgency,
        agent: Some(agent.id),
        sameness: Some(secrets::token()),
        ..Notice::new(NoticeTopic::Agent, card)
    };
    notice.raise(tx, &chat).await.map(drop)
}

async fn tell_of_crowd(tx: &mut Tx, count: usize) -> Result<()> {
    let Some(person) = Shift::answering_for(tx, None).await? else {
        return Ok(());
    };
    let language = person.language;
    let chat = Chat::home(tx, person).await?;
    let card = language
        .card(msg!("state-crowd", count = count))
        .row([language.button(msg!("button-open"), FleetView::trouble())]);
    Notice {
        sameness: Some(secrets::token()),
        ..Notice::new(NoticeTopic::Agent, card)
    }
    .raise(tx, &chat)
    .await
    .map(drop)
}

/// An agent that the hub has not heard since its own start or sleep was not seen to be lost.
async fn emergency(conn: &mut Conn, census: &Census) -> Result<Option<Msg>> {
    let since = Incident::last_end(conn).await?.max(conn.now - WINDOW);
    let is_lost = |agent: &&CensusEntry| {
        let was_heard = agent
            .seen_at
            .or(agent.idle_since)
            .is_some_and(|seen| seen >= census.listening);
        agent.alarm == Some(AgentState::Offline) && agent.alarm_at > Some(since) && was_heard
    };
    let lost = census.agents.iter().filter(is_lost).count();
    let known = census
        .deployed()
        .filter(|agent| agent.state() != AgentState::Unknown)
        .count();
    let failed = super::runs::count_failed(conn, since + Duration::from_millis(1)).await?;
    Ok(
        match (
            lost >= MIN_LOST && lost * 100 >= known * LOST_PER_CENT,
            failed >= MIN_FAILED,
        ) {
            (true, _) => Some(msg!("incident-lost", lost = lost, total = known)),
            (_, true) => Some(msg!("incident-failed", count = failed)),
            _ => None,
        },
    )
}

/// The agents that the web view's red mark counts.
pub async fn count_alarms(conn: &mut Conn) -> Result<i64> {
    sql!("SELECT count(*) FROM agents WHERE alarm IS NOT NULL AND NOT retired")
        .value(conn)
        .await
}

/// Newest first. Each is an agent's name, the state that it came into, and when.
pub async fn events(
    conn: &mut Conn,
    since: Timestamp,
    limit: i64,
) -> Result<Vec<(String, AgentState, Timestamp)>> {
    const SELECT: &str = "SELECT (SELECT name FROM agents WHERE agents.id = agent_id), state,
        created_at FROM events WHERE created_at >= $1 ORDER BY created_at DESC, id DESC LIMIT $2";
    sql!(SELECT, since, limit).all(conn).await
}
