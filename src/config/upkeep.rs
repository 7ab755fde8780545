//! Settings for running it over years: how long things are kept, and how the log is written.

use std::time::Duration;

use anyhow::Result;
use tracing::Level;

use super::Vars;
use crate::{text, time::clock::DAY};

/// A century, which is as long as any date in the database.
const FOREVER: u32 = 36_500;

#[derive(Clone, Copy)]
pub struct Retention {
    /// Sent messages, which their buttons and replies need, and the files that went either way.
    pub messages: Duration,
    /// Of triggers.
    pub history: Duration,
    /// Of webhook calls that have been handled.
    pub payloads: Duration,
    /// What was said and done in turns and tasks that have ended, and the steps that external
    /// agents reported.
    pub steps: Option<Duration>,
    /// Of tasks that have ended.
    pub workspaces: Option<Duration>,
}

#[derive(Clone, Copy)]
pub struct LogConfig {
    pub is_json: bool,
    pub level: Option<Level>,
}

impl Retention {
    pub(super) fn from_vars(vars: &Vars) -> Result<Retention> {
        let days = |name: &str, usual: u32| -> Result<Option<Duration>> {
            let days = vars.parse(name, "90 | forever", |value| match text::fold(value) {
                word if text::matches_any("forever|always|всегда", &word) => Some(FOREVER),
                span => pattern!(r"^([0-9]+)\s*(d|days?|д|дн|день|дня|дней)?$").captures(&span)?[1]
                    .parse()
                    .ok()
                    .filter(|days| *days > 0),
            })?;
            Ok(Some(days.unwrap_or(usual))
                .filter(|days| *days < FOREVER)
                .map(|days| DAY * days))
        };
        Ok(Retention {
            messages: days("ADJUTANT_KEEP_MESSAGES", 90)?.unwrap_or(DAY * FOREVER),
            history: days("ADJUTANT_KEEP_HISTORY", 90)?.unwrap_or(DAY * FOREVER),
            payloads: days("ADJUTANT_KEEP_PAYLOADS", 30)?.unwrap_or(DAY * FOREVER),
            steps: days("ADJUTANT_KEEP_STEPS", FOREVER)?,
            workspaces: days("ADJUTANT_KEEP_WORKSPACES", FOREVER)?,
        })
    }
}

impl LogConfig {
    pub(super) fn from_vars(vars: &Vars) -> Result<LogConfig> {
        let is_json = vars
            .choice("ADJUTANT_LOG", [("json", true), ("text", false)])?
            .unwrap_or(false);
        let levels = [
            ("info", Level::INFO),
            ("warn", Level::WARN),
            ("warning", Level::WARN),
            ("error", Level::ERROR),
            ("debug", Level::DEBUG),
        ];
        Ok(LogConfig {
            is_json,
            level: vars.choice("ADJUTANT_LOG_LEVEL", levels)?,
        })
    }
}
