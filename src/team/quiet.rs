//! The hours in which messages arrive without sound.

use std::fmt;

use chrono::NaiveTime;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Quiet {
    pub from: NaiveTime,
    pub until: NaiveTime,
}

impl Default for Quiet {
    fn default() -> Quiet {
        let hour = |hour| NaiveTime::MIN + chrono::TimeDelta::hours(hour);
        Quiet { from: hour(23), until: hour(8) }
    }
}

impl Quiet {
    pub fn covers(self, time: NaiveTime) -> bool {
        match self.from <= self.until {
            true => self.from <= time && time < self.until,
            false => self.from <= time || time < self.until,
        }
    }
}

impl fmt::Display for Quiet {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}–{}", self.from.format("%H:%M"), self.until.format("%H:%M"))
    }
}
