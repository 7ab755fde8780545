//! The hours in which messages arrive without sound.

use std::fmt;

use chrono::NaiveTime;
use serde::{Deserialize, Serialize};

/// A span of local time, which may run over midnight.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct QuietHours {
    pub from: NaiveTime,
    pub until: NaiveTime,
}

impl Default for QuietHours {
    fn default() -> QuietHours {
        let hour = |hour| NaiveTime::MIN + chrono::TimeDelta::hours(hour);
        QuietHours {
            from: hour(23),
            until: hour(8),
        }
    }
}

impl QuietHours {
    pub fn covers(self, time: NaiveTime) -> bool {
        if self.from <= self.until {
            self.from <= time && time < self.until
        } else {
            self.from <= time || time < self.until
        }
    }
}

impl fmt::Display for QuietHours {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            out,
            "{}–{}",
            self.from.format("%H:%M"),
            self.until.format("%H:%M")
        )
    }
}
