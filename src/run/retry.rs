//! What follows a failed model call: another try, the fallback model, or the end.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::RunKind;
use crate::{
    engine::{ModelError, ModelErrorKind},
    time::clock::{MINUTE, Timestamp, back_off},
};

const TRIES_EACH: u32 = 3;
const MAX_RESUMES: u32 = 3;

/// The failures of the current step.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct RetryState {
    pub on_fallback: bool,
    /// Since when its computer has been offline.
    #[serde(default)]
    pub away_since: Option<Timestamp>,
    since: Option<Timestamp>,
    /// How many tries the model now in use has had.
    tries: u32,
    /// How many times every model has been tried.
    rounds: u32,
    /// How many answers have broken off.
    breaks: u32,
    /// Whether the main model has failed in a way that waiting does not mend.
    main_is_out: bool,
}

impl RetryState {
    /// How long to wait before the next try, or `None` to give up. A person waits for a turn, so it
    /// gets one round of the models. A task goes round for half an hour.
    pub fn after(
        &mut self,
        fault: &ModelError,
        kind: RunKind,
        has_fallback: bool,
        now: Timestamp,
    ) -> Option<Duration> {
        let patience = if kind == RunKind::Task {
            MINUTE * 30
        } else {
            MINUTE * 2
        };
        let first_failure = *self.since.get_or_insert(now);
        let left = (first_failure + patience).since(now);
        self.tries += 1;
        self.breaks += u32::from(fault.kind == ModelErrorKind::BrokeOff);
        self.main_is_out |= !self.on_fallback && !fault.is_transient();
        if self.breaks > MAX_RESUMES {
            return None;
        }

        let asked = fault.retry_after.unwrap_or_default();
        let can_switch = has_fallback && !self.on_fallback;
        let wait = back_off(self.tries, MINUTE).max(asked);
        let longest_wait = if can_switch { left.min(MINUTE) } else { left };
        let has_tries =
            self.tries < TRIES_EACH || fault.kind == ModelErrorKind::BrokeOff && !can_switch;
        if fault.is_transient() && has_tries && wait <= longest_wait {
            return Some(wait);
        }
        self.tries = 0;
        if can_switch {
            self.on_fallback = true;
            return Some(Duration::ZERO);
        }

        let main_may_return = self.on_fallback && !self.main_is_out;
        self.on_fallback &= self.main_is_out;
        self.rounds += 1;
        let hopeful =
            kind == RunKind::Task && (fault.is_transient() || main_may_return) && asked < left;
        hopeful.then(|| back_off(self.rounds + 3, MINUTE * 2).max(asked).min(left))
    }
}
