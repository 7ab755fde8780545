//! Telegram's flood limits. teloxide's throttle passes over edits and drafts.

use std::time::Duration;

use crate::time::clock::Timestamp;

/// A steady rate that allows a short burst. Its times are by the steady clock.
pub struct Pace {
    interval: Duration,
    burst: u32,
    /// When everything taken so far will have been paid for.
    clear_at: Timestamp,
}

impl Pace {
    /// A chat's pace: one message a second to a person, and twenty a minute to a group.
    pub fn of_chat(unit: Duration, is_group: bool) -> Pace {
        Pace {
            interval: if is_group { unit * 13 / 4 } else { unit },
            burst: if is_group { 2 } else { 4 },
            clear_at: Timestamp(0),
        }
    }

    /// The whole bot's pace: thirty messages a second.
    pub fn of_bot(unit: Duration) -> Pace {
        Pace {
            interval: unit / 28,
            burst: 28,
            clear_at: Timestamp(0),
        }
    }

    /// When a turn can be taken that leaves `spare` of the burst to what matters more.
    pub fn ready_at(&self, spare: u32) -> Timestamp {
        self.clear_at - self.interval * (self.burst - 1).saturating_sub(spare)
    }

    /// Books a turn, and returns when it is.
    pub fn take(&mut self, now: Timestamp) -> Timestamp {
        let turn = self.ready_at(0).max(now);
        self.clear_at = self.clear_at.max(now) + self.interval;
        turn
    }
}
