//! An agent's one state, from the evidence that there is of it.

use std::time::Duration;

use crate::{
    clock::{MINUTE, Moment},
    locale,
    locale::{Arg, Msg},
    run::Wait,
    team::{Presence, Signal},
    text,
};

/// Of an agent that has promised no heartbeat.
const LONG_SILENCE: Duration = MINUTE.saturating_mul(30);
/// A link that is back within this has proved nothing.
const BLINK: Duration = MINUTE;

text_enum! {
    /// In the order in which they need a person.
    #[derive(PartialOrd, Ord, strum::EnumIter)]
    pub enum State { Offline, Stuck, Waiting, Busy, Thinking, Idle, Unknown, NotDeployed }
}

text_enum! { pub enum Container { Running, Stopped, Missing } }

#[derive(Clone, Debug, Default)]
pub struct Evidence {
    pub is_external: bool,
    /// How long a run may be silent.
    pub patience: Duration,
    /// Its computer's, and since when.
    pub computer: Option<(Presence, Moment)>,
    pub container: Option<Container>,
    pub seen_at: Option<Moment>,
    pub beat: Option<Duration>,
    pub signal: Option<Signal>,
    pub going: Option<Going>,
    /// Why the oldest of its parked runs is, or it is itself held or asking.
    pub waits: Option<(Wait, Moment)>,
    pub idle_since: Option<Moment>,
    pub was_stuck: bool,
}

/// The run that has been silent the longest.
#[derive(Clone, Debug, Default)]
pub struct Going {
    pub title: String,
    pub since: Moment,
    pub progress_at: Moment,
    pub is_thinking: bool,
    /// A tool of the hub's own that it is in, which has a time limit.
    pub tool: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub state: State,
    pub evidence: Msg,
    pub since: Option<Moment>,
}

impl State {
    pub fn label(self) -> Msg {
        msg!("state", state = self)
    }

    pub fn counted(self, count: usize) -> Msg {
        msg!("state-count", state = self.label(), count = count)
    }

    pub fn is_trouble(self) -> bool {
        matches!(self, State::Offline | State::Stuck)
    }

    pub fn is_up(self) -> bool {
        matches!(self, State::Waiting | State::Busy | State::Thinking | State::Idle)
    }
}

fn found(state: State, why: &str, what: &str, since: impl Into<Option<Moment>>) -> Finding {
    Finding {
        state,
        evidence: msg!("evidence", why = Arg::Raw(why.into()), what = text::line(what, 60)),
        since: since.into(),
    }
}

impl Evidence {
    /// The hub has heard every call since `listening`.
    pub fn judge(&self, listening: Moment, now: Moment) -> Finding {
        let doubt = if self.is_external { self.doubt_life(listening, now) } else { self.doubt_link(now) };
        doubt.unwrap_or_else(|| self.at_work(listening, now))
    }

    fn doubt_link(&self, now: Moment) -> Option<Finding> {
        match self.computer? {
            (Presence::Online, _) => None,
            (Presence::Offline, since) if now.since(since) >= BLINK => Some(found(State::Offline, "link", "", since)),
            (_, since) => Some(found(State::Unknown, "computer", "", since)),
        }
    }

    fn doubt_life(&self, listening: Moment, now: Moment) -> Option<Finding> {
        let is_heard = self.seen_at.is_some_and(|seen| seen >= listening);
        let silence = now.since(self.seen_at.unwrap_or(listening).max(listening));
        // The last heartbeat that was stored may be a quarter of an interval older than the last that came.
        let is_missed = self.beat.is_some_and(|every| silence > every * 13 / 4);
        let is_silent = !is_heard
            || is_missed
            || self.beat.is_none() && silence > LONG_SILENCE && self.going.is_none() && self.waits.is_none();
        match self.container {
            Some(Container::Missing) => Some(found(State::NotDeployed, "no_container", "", None)),
            Some(Container::Stopped) => Some(found(State::Offline, "container", "", self.seen_at)),
            _ if is_silent && self.computer.is_some_and(|(presence, _)| presence != Presence::Online) => {
                Some(found(State::Unknown, "computer", "", self.seen_at))
            }
            _ if is_missed => Some(found(State::Offline, "heartbeats", "", self.seen_at)),
            Some(Container::Running) if self.beat.is_none() => None,
            _ if !is_silent => None,
            _ if self.seen_at.is_none() => Some(found(State::Unknown, "never", "", None)),
            _ => Some(found(State::Unknown, if is_heard { "silence" } else { "restart" }, "", self.seen_at)),
        }
    }

    fn at_work(&self, listening: Moment, now: Moment) -> Finding {
        // The hub's own agent works on other tasks while one waits.
        let waits = self.waits.filter(|_| self.is_external || self.going.is_none());
        match (waits, &self.signal, &self.going) {
            (Some((wait, since)), ..) => {
                Finding { state: State::Waiting, evidence: msg!("evidence-wait", wait = wait), since: Some(since) }
            }
            (_, Some(Signal::WaitingFor(what)), going) => {
                found(State::Waiting, "outside", what, going.as_ref().map(|going| going.progress_at))
            }
            (.., None) => found(State::Idle, "no_run", "", self.idle_since),
            (_, signal, Some(going)) => {
                // What it reported while the hub was away is lost.
                let is_silent =
                    now.since(if self.was_stuck { going.progress_at } else { going.progress_at.max(listening) })
                        >= self.patience;
                match &going.tool {
                    Some(tool) if is_silent => found(State::Waiting, "outside", tool, going.progress_at),
                    _ if is_silent => found(State::Stuck, "no_progress", &going.title, going.progress_at),
                    _ if going.is_thinking || signal.is_some() => {
                        found(State::Thinking, "run", &going.title, going.progress_at)
                    }
                    _ => found(State::Busy, "run", &going.title, going.since),
                }
            }
        }
    }
}

impl Finding {
    /// Its evidence and its age.
    pub fn account(&self, now: Moment) -> Msg {
        self.since.map_or(self.evidence.clone(), |since| {
            msg!("evidence-aged", evidence = self.evidence.clone(), age = locale::span(now.since(since)))
        })
    }
}
