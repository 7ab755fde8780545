//! Works out why a coding engine did not finish its prompt.

use std::process::ExitStatus;

use agent_client_protocol::{Error, v1::schema::ErrorCode};
use serde_json::Value;

use super::monitor::OutputMonitor;
use crate::{
    computer::protocol::{EngineFailure, JobEvent},
    text,
};

pub(super) fn broke(failure: EngineFailure, detail: &str) -> JobEvent {
    JobEvent::Broke {
        failure,
        detail: text::line(detail, 300),
    }
}

/// The last event of a conversation that broke off. `error` is `None` if the hub gave up waiting,
/// and `exit` is `None` while the engine still runs.
pub(super) fn diagnose(
    monitor: &OutputMonitor,
    error: Option<Error>,
    exit: Option<ExitStatus>,
) -> JobEvent {
    if let Some(error) = &error
        && error.code == ErrorCode::AuthRequired
    {
        return broke(EngineFailure::SignedOut, &error.message);
    }
    if let Some(line) = monitor.garbage() {
        return broke(EngineFailure::Rubbish, &line);
    }
    let Some(error) = error else {
        return broke(EngineFailure::Hung, "");
    };
    // An error that the engine sent last is the cause, however it then exits.
    if let Some(exit) = exit
        && !monitor.last_message_was_error()
    {
        return diagnose_exit(exit, &monitor.stderr_line());
    }
    let data = error
        .data
        .as_ref()
        .map(Value::to_string)
        .unwrap_or_default();
    let message = format!("{} {data}", error.message);
    broke(classify(&message), &message)
}

fn diagnose_exit(exit: ExitStatus, stderr_line: &str) -> JobEvent {
    if is_about_load(stderr_line) {
        broke(EngineFailure::Busy, stderr_line)
    } else if is_about_signing_in(stderr_line) {
        broke(EngineFailure::SignedOut, stderr_line)
    } else {
        broke(EngineFailure::Crashed, &format!("{exit} {stderr_line}"))
    }
}

/// Sorts an error that the engine has put in its own words.
pub(super) fn classify(error: &str) -> EngineFailure {
    if is_about_load(error) {
        EngineFailure::Busy
    } else if error.contains("max_output_tokens") {
        EngineFailure::Cut
    } else if is_about_signing_in(error) {
        EngineFailure::SignedOut
    } else {
        EngineFailure::Refused
    }
}

fn is_about_signing_in(text: &str) -> bool {
    pattern!(r"(?i)\b(?:(?:un)?auth(?:entic|oriz)|log ?in\b|sign ?in\b|(?:logged|signed) (?:in|out)\b)|api[ _]?key")
        .is_match(text)
}

/// Whether the engine's provider is overloaded or limits its rate. Spent credit does not pass by
/// waiting.
fn is_about_load(text: &str) -> bool {
    pattern!(r"(?i)overloaded|rate[ _-]?limit|too many requests|at capacity|high demand|resource[ _]exhausted|(?:error|status|code)\W{1,3}(?:429|503|529)\b").is_match(text)
        && !pattern!(r"(?i)insufficient_quota|credit|billing").is_match(text)
}
