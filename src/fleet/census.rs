//! Every agent with its evidence, read in a few queries however many there are.

use std::{collections::BTreeMap, time::Duration};

use anyhow::Result;

use super::state::{ActiveRun, AgentState, ContainerState, Evidence, StateFinding};
use crate::{
    decisions::Tier,
    run::RunWait,
    store::{
        Conn, Json,
        facts::Fact,
        ids::{AgentId, ComputerId, PersonId},
    },
    team::{AgentProfile, Presence, ReportedState, holds},
    text,
    time::clock::Timestamp,
    wording::locale::Msg,
    work::Activity,
};

pub struct Census {
    /// Those that are not deployed are among them.
    pub agents: Vec<CensusEntry>,
    pub listening: Timestamp,
}

#[derive(sqlx::FromRow)]
pub struct CensusEntry {
    pub id: AgentId,
    pub name: String,
    pub profile: Json<AgentProfile>,
    pub external: bool,
    pub owner_id: Option<PersonId>,
    pub owner: Option<String>,
    pub seen_at: Option<Timestamp>,
    beat_ms: Option<i64>,
    progress_at: Option<Timestamp>,
    signal: Option<Json<ReportedState>>,
    pub idle_since: Option<Timestamp>,
    pub container: Option<ContainerState>,
    /// The trouble that has been told and has not passed.
    pub alarm: Option<AgentState>,
    pub alarm_at: Option<Timestamp>,
    pub quarantined: bool,
    restarted_at: Option<Timestamp>,
    #[sqlx(skip)]
    pub computer: Option<String>,
    /// The highest tier and the first deadline of what it has asked.
    #[sqlx(skip)]
    pub asks: Option<(Tier, Option<Timestamp>)>,
    #[sqlx(skip)]
    pub is_stopped: bool,
    #[sqlx(skip)]
    evidence: Evidence,
    #[sqlx(skip)]
    finding: Option<StateFinding>,
}

impl CensusEntry {
    pub fn finding(&self) -> &StateFinding {
        self.finding.as_ref().expect("the census has judged it")
    }

    pub fn state(&self) -> AgentState {
        self.finding().state
    }

    pub fn label(&self) -> Msg {
        crate::team::profile::label(&self.name, &self.profile)
    }

    pub fn computer_id(&self) -> ComputerId {
        self.profile.computer.unwrap_or(if self.external {
            ComputerId::ELSEWHERE
        } else {
            ComputerId::HUB
        })
    }

    /// It is stuck or offline, or was when last known, and nobody has stopped it.
    pub fn needs_a_look(&self) -> bool {
        !self.is_stopped
            && (self.state().is_trouble()
                || self.state() == AgentState::Unknown && self.alarm.is_some())
    }

    /// It reports, and has no owner.
    pub fn is_shadow(&self) -> bool {
        self.external && self.owner_id.is_none() && self.seen_at.is_some()
    }
}

impl Census {
    /// An editor's agent, which only calls when its person does, is not counted.
    pub async fn take(conn: &mut Conn) -> Result<Census> {
        const SELECT: &str = "SELECT id, name, profile, external, owner_id, (SELECT name
            FROM people WHERE people.id = owner_id) AS owner, seen_at, beat_ms,
                progress_at, signal, container, alarm, alarm_at, quarantined, restarted_at,
                CASE WHEN external THEN idle_since ELSE (SELECT touched_at FROM runs
                WHERE agent_id = agents.id ORDER BY runs.id DESC LIMIT 1) END AS idle_since
            FROM agents WHERE NOT retired AND project_id IS NULL ORDER BY id";
        let mut census = Census {
            agents: sql!(SELECT).all(conn).await?,
            listening: Fact::Listening.get(conn).await?.unwrap_or(conn.now),
        };
        let computers: Vec<(ComputerId, String, Presence, Timestamp)> =
            sql!("SELECT id, name, presence, since FROM computers ORDER BY id")
                .all(conn)
                .await?;
        for agent in &mut census.agents {
            let computer = agent
                .profile
                .computer
                .and_then(|id| {
                    computers
                        .binary_search_by_key(&id, |computer| computer.0)
                        .ok()
                })
                .map(|at| &computers[at]);
            agent.computer = computer.map(|computer| computer.1.clone());
            agent.evidence = Evidence {
                is_external: agent.external,
                patience: agent.profile.patience(),
                computer: computer.map(|computer| (computer.2, computer.3)),
                container: agent
                    .container
                    .filter(|_| agent.profile.container.is_some()),
                seen_at: agent.seen_at,
                beat: agent
                    .beat_ms
                    .map(|millis| Duration::from_millis(millis as u64)),
                signal: agent.signal.take().map(|signal| signal.0),
                idle_since: agent.idle_since,
                was_stuck: agent.alarm == Some(AgentState::Stuck),
                ..Evidence::default()
            };
        }
        census.add_runs(conn).await?;
        census.add_waits(conn).await?;
        census.agents.iter_mut().for_each(|agent| {
            // Silence while it was being restarted proves nothing.
            let listening = census.listening.max(agent.restarted_at.unwrap_or_default());
            agent.finding = Some(agent.evidence.judge(listening, conn.now));
        });
        Ok(census)
    }

    pub fn find(&self, id: AgentId) -> Option<&CensusEntry> {
        self.agents
            .binary_search_by_key(&id, |agent| agent.id)
            .ok()
            .map(|at| &self.agents[at])
    }

    /// One whose container does not exist is in no number.
    pub fn deployed(&self) -> impl Iterator<Item = &CensusEntry> {
        self.agents
            .iter()
            .filter(|agent| agent.state() != AgentState::NotDeployed)
    }

    /// Each word is an agent's name, in which `*` stands for anything, a label or a computer.
    pub fn named(&self, words: &str) -> Result<BTreeMap<AgentId, String>> {
        let mut named = BTreeMap::new();
        for word in text::items(&text::fold(words)) {
            let is_named = |agent: &&CensusEntry| {
                text::glob_match(word, &text::fold(&agent.name))
                    || agent
                        .profile
                        .labels
                        .iter()
                        .chain(&agent.computer)
                        .any(|name| text::fold(name) == word)
            };
            let found: Vec<&CensusEntry> = self.agents.iter().filter(is_named).collect();
            if found.is_empty() {
                refuse!("agent-unknown", name = text::line(word, 40));
            }
            named.extend(
                found
                    .into_iter()
                    .map(|agent| (agent.id, agent.name.clone())),
            );
        }
        Ok(named)
    }

    /// Those that any agent is in, each with how many are.
    pub fn states(&self) -> Vec<(AgentState, usize)> {
        let counted = <AgentState as strum::IntoEnumIterator>::iter().map(|state| {
            (
                state,
                self.deployed()
                    .filter(|agent| agent.state() == state)
                    .count(),
            )
        });
        counted.filter(|(_, count)| *count > 0).collect()
    }

    fn edit(&mut self, id: AgentId, change: impl FnOnce(&mut CensusEntry)) {
        if let Ok(at) = self.agents.binary_search_by_key(&id, |agent| agent.id) {
            change(&mut self.agents[at]);
        }
    }

    async fn add_runs(&mut self, conn: &mut Conn) -> Result<()> {
        const REPORTED: &str = "SELECT agent_id, title, created_at FROM reported_runs
            WHERE id IN (SELECT max(id) FROM reported_runs WHERE status = 'running'
            GROUP BY agent_id)";
        for (id, title, since) in sql!(REPORTED).all(conn).await? {
            self.edit(id, |agent| {
                agent.evidence.going = Some(ActiveRun {
                    title,
                    since,
                    progress_at: agent.progress_at.unwrap_or(since),
                    ..ActiveRun::default()
                })
            });
        }
        const OWN: &str = "SELECT agent_id, coalesce(title, ''), runs.created_at, touched_at,
            activity, session IS NOT NULL
            FROM runs LEFT JOIN tasks ON run_id = runs.id WHERE status = 'running'
            ORDER BY touched_at DESC";
        for (id, title, since, progress_at, activity, is_coder) in sql!(OWN)
            .all::<(_, _, _, _, Option<Json<Activity>>, bool)>(conn)
            .await?
        {
            let is_thinking = activity.is_none();
            let tool = activity.filter(|_| !is_coder).map(|doing| doing.0.subject);
            self.edit(id, |agent| {
                agent.evidence.going = Some(ActiveRun {
                    title,
                    since,
                    progress_at,
                    is_thinking,
                    tool,
                })
            });
        }
        Ok(())
    }

    async fn add_waits(&mut self, conn: &mut Conn) -> Result<()> {
        const PARKED: &str = concat!(
            "SELECT agent_id, waits_for, min(touched_at) FROM runs WHERE ",
            unfinished!(),
            " AND waits_for NOT IN ('subtask', 'paused') GROUP BY 1, 2 ORDER BY 3 DESC"
        );
        for (id, wait, since) in sql!(PARKED).all(conn).await? {
            self.edit(id, |agent| agent.evidence.waits = Some((wait, since)));
        }
        const ASKED: &str = "SELECT agent_id, max(tier), min(deadline), min(created_at)
            FROM decisions WHERE status = 'pending' GROUP BY agent_id";
        for (id, tier, deadline, since) in sql!(ASKED).all(conn).await? {
            self.edit(id, |agent| {
                agent.asks = Some((tier, deadline));
                agent.evidence.waits = agent
                    .evidence
                    .waits
                    .or(agent.external.then_some((RunWait::Decision, since)));
            });
        }
        for id in sql!("SELECT agent_id FROM container_orders WHERE outcome IS NULL")
            .column(conn)
            .await?
        {
            self.edit(id, |agent| agent.is_stopped = true);
        }
        let now = conn.now;
        for (id, cause) in sql!("SELECT agent_id, cause FROM holds WHERE person_id IS NULL")
            .all::<(_, String)>(conn)
            .await?
        {
            self.edit(id, |agent| {
                agent.is_stopped |= cause.starts_with(holds::STOP);
                agent.evidence.waits = Some((
                    RunWait::Hold,
                    agent.progress_at.or(agent.idle_since).unwrap_or(now),
                ));
            });
        }
        Ok(())
    }
}
