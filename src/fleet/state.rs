//! An agent's one state, from the evidence that there is of it.

use std::time::Duration;

use crate::{
    run::RunWait,
    team::{Presence, ReportedState},
    text,
    time::clock::{MINUTE, Timestamp},
    wording::{
        locale,
        locale::{Arg, Msg},
    },
};

/// Of an agent that has promised no heartbeat.
const LONG_SILENCE: Duration = MINUTE.saturating_mul(30);
/// A link that is back within this has proved nothing.
const BLINK: Duration = MINUTE;

text_enum! {
    /// In the order in which they need a person.
    #[derive(PartialOrd, Ord, strum::EnumIter)]
    pub enum AgentState { Offline, Stuck, Waiting, Busy, Thinking, Idle, Unknown, NotDeployed }
}

text_enum! { pub enum ContainerState { Running, Stopped, Missing } }

#[derive(Clone, Debug, Default)]
pub struct Evidence {
    pub is_external: bool,
    /// How long a run may be silent.
    pub patience: Duration,
    /// Its computer's, and since when.
    pub computer: Option<(Presence, Timestamp)>,
    pub container: Option<ContainerState>,
    pub seen_at: Option<Timestamp>,
    pub beat: Option<Duration>,
    pub signal: Option<ReportedState>,
    pub going: Option<ActiveRun>,
    /// Why the oldest of its parked runs is, or it is itself held or asking.
    pub waits: Option<(RunWait, Timestamp)>,
    pub idle_since: Option<Timestamp>,
    pub was_stuck: bool,
}

/// The run that has been silent the longest.
#[derive(Clone, Debug, Default)]
pub struct ActiveRun {
    pub title: String,
    pub since: Timestamp,
    pub progress_at: Timestamp,
    pub is_thinking: bool,
    /// A tool of the hub's own that it is in, which has a time limit.
    pub tool: Option<String>,
}

#[derive(Clone, Debug)]
pub struct StateFinding {
    pub state: AgentState,
    pub evidence: Msg,
    pub since: Option<Timestamp>,
}

impl AgentState {
    pub fn label(self) -> Msg {
        msg!("state", state = self)
    }

    pub fn counted(self, count: usize) -> Msg {
        msg!("state-count", state = self.label(), count = count)
    }

    pub fn is_trouble(self) -> bool {
        matches!(self, AgentState::Offline | AgentState::Stuck)
    }

    pub fn is_up(self) -> bool {
        matches!(
            self,
            AgentState::Waiting | AgentState::Busy | AgentState::Thinking | AgentState::Idle
        )
    }
}

fn found(
    state: AgentState,
    why: &str,
    what: &str,
    since: impl Into<Option<Timestamp>>,
) -> StateFinding {
    StateFinding {
        state,
        evidence: msg!(
            "evidence",
            why = Arg::Raw(why.into()),
            what = text::line(what, 60)
        ),
        since: since.into(),
    }
}

impl Evidence {
    /// The hub has heard every call since `listening`.
    pub fn judge(&self, listening: Timestamp, now: Timestamp) -> StateFinding {
        let doubt = if self.is_external {
            self.doubt_life(listening, now)
        } else {
            self.doubt_link(now)
        };
        doubt.unwrap_or_else(|| self.at_work(listening, now))
    }

    fn doubt_link(&self, now: Timestamp) -> Option<StateFinding> {
        match self.computer? {
            (Presence::Online, _) => None,
            (Presence::Offline, since) if now.since(since) >= BLINK => {
                Some(found(AgentState::Offline, "link", "", since))
            }
            (_, since) => Some(found(AgentState::Unknown, "computer", "", since)),
        }
    }

    fn doubt_life(&self, listening: Timestamp, now: Timestamp) -> Option<StateFinding> {
        let is_heard = self.seen_at.is_some_and(|seen| seen >= listening);
        let silence = now.since(self.seen_at.unwrap_or(listening).max(listening));
        // The last heartbeat that was stored may be a quarter of an interval older than the last
        // that came.
        let is_missed = self.beat.is_some_and(|every| silence > every * 13 / 4);
        let is_silent = !is_heard
            || is_missed
            || self.beat.is_none()
                && silence > LONG_SILENCE
                && self.going.is_none()
                && self.waits.is_none();
        match self.container {
            Some(ContainerState::Missing) => {
                Some(found(AgentState::NotDeployed, "no_container", "", None))
            }
            Some(ContainerState::Stopped) => {
                Some(found(AgentState::Offline, "container", "", self.seen_at))
            }
            _ if is_silent
                && self
                    .computer
                    .is_some_and(|(presence, _)| presence != Presence::Online) =>
            {
                Some(found(AgentState::Unknown, "computer", "", self.seen_at))
            }
            _ if is_missed => Some(found(AgentState::Offline, "heartbeats", "", self.seen_at)),
            Some(ContainerState::Running) if self.beat.is_none() => None,
            _ if !is_silent => None,
            _ if self.seen_at.is_none() => Some(found(AgentState::Unknown, "never", "", None)),
            _ => Some(found(
                AgentState::Unknown,
                if is_heard { "silence" } else { "restart" },
                "",
                self.seen_at,
            )),
        }
    }

    fn at_work(&self, listening: Timestamp, now: Timestamp) -> StateFinding {
        // The hub's own agent works on other tasks while one waits.
        let waits = self
            .waits
            .filter(|_| self.is_external || self.going.is_none());
        match (waits, &self.signal, &self.going) {
            (Some((wait, since)), ..) => StateFinding {
                state: AgentState::Waiting,
                evidence: msg!("evidence-wait", wait = wait),
                since: Some(since),
            },
            (_, Some(ReportedState::WaitingFor(what)), going) => found(
                AgentState::Waiting,
                "outside",
                what,
                going.as_ref().map(|going| going.progress_at),
            ),
            (.., None) => found(AgentState::Idle, "no_run", "", self.idle_since),
            (_, signal, Some(going)) => {
                // What it reported while the hub was away is lost.
                let is_silent = now.since(if self.was_stuck {
                    going.progress_at
                } else {
                    going.progress_at.max(listening)
                }) >= self.patience;
                match &going.tool {
                    Some(tool) if is_silent => {
                        found(AgentState::Waiting, "outside", tool, going.progress_at)
                    }
                    _ if is_silent => found(
                        AgentState::Stuck,
                        "no_progress",
                        &going.title,
                        going.progress_at,
                    ),
                    _ if going.is_thinking || signal.is_some() => {
                        found(AgentState::Thinking, "run", &going.title, going.progress_at)
                    }
                    _ => found(AgentState::Busy, "run", &going.title, going.since),
                }
            }
        }
    }
}

impl StateFinding {
    /// Its evidence and its age.
    pub fn account(&self, now: Timestamp) -> Msg {
        self.since.map_or(self.evidence.clone(), |since| {
            msg!(
                "evidence-aged",
                evidence = self.evidence.clone(),
                age = locale::span(now.since(since))
            )
        })
    }
}
