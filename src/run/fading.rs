//! Outside text leaves a chat's context soon after its turn, so that it stops counting against what the person asks.
//!
//! It is shown in its own turn and the next. A task's report is shown only in its own. What is left afterwards is what
//! the person wrote and what they were answered; the rest can be read again with `read_output`.

use serde::Deserialize;
use serde_json::json;

use super::{Entry, Step};
use crate::{
    engine::{Call, Flaw, Reply},
    ids::{RunId, StepId},
    rich::Rich,
    store::Json,
};

/// What a step's run has read.
#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Reading {
    Clean,
    /// Outside text, in a turn of the person's messages.
    Outside,
    /// Outside text, in a turn that the hub began.
    Relayed,
}

/// A step as it is loaded.
#[derive(Deserialize)]
pub(super) struct Stored {
    id: StepId,
    run_id: RunId,
    body: Step,
    reading: Reading,
    /// Of an input with outside text in it: the rest of it.
    stand_in: Option<String>,
}

/// The steps as the model is shown them, and the faded forms of those that have yet to fade. A summary is made of
/// faded forms only, since it stays for good.
pub(super) fn apply(steps: Vec<Stored>, current: RunId, is_chat: bool) -> (Vec<Entry>, Vec<Entry>) {
    let previous = steps.iter().map(|step| step.run_id).rfind(|run| *run != current);
    let (mut shown, mut later) = (Vec::new(), Vec::new());
    let mut run = None;
    let mut saw_outside = false;
    let mut next_sees_outside = false;
    for step in steps {
        if run.replace(step.run_id) != Some(step.run_id) {
            // A turn that saw the outside text of the one before may have copied it into its own calls.
            saw_outside = next_sees_outside || step.reading != Reading::Clean;
            next_sees_outside = step.reading == Reading::Outside;
        }
        let entry = Entry { id: step.id, run_id: step.run_id, body: Json(step.body) };
        let is_fresh = step.run_id == current || Some(step.run_id) == previous && step.reading == Reading::Outside;
        if is_chat && is_fresh {
            later.push(faded(&entry, step.stand_in));
            shown.push(entry);
        } else if is_chat && saw_outside {
            shown.push(faded(&entry, step.stand_in));
        } else {
            shown.push(entry);
        }
    }
    (shown, later)
}

pub(super) fn faded(entry: &Entry, stand_in: Option<String>) -> Entry {
    let left_out = format!(r#"[Left out. To read it again: read_output {{"step": {}, "offset": 0}}]"#, entry.id);
    let body = match &*entry.body {
        Step::Input(text) => {
            Step::Input(stand_in.map_or(text.clone(), |own| format!("{own}\n{left_out}").trim().into()))
        }
        Step::Result(_) => Step::Result(left_out),
        Step::Begun => Step::Begun,
        Step::Reply(reply) => {
            let was_shown = reply.calls.is_empty() && matches!(reply.flaw, None | Some(Flaw::Cut));
            let bare = |call: &Call| Call { arguments: json!({}), ..call.clone() };
            Step::Reply(Reply {
                // Markdown can hold text that nobody is shown.
                text: if was_shown { Rich::from_markdown(&reply.text).text } else { String::new() },
                calls: reply.calls.iter().map(bare).collect(),
                echo: None,
                flaw: reply.flaw,
            })
        }
    };
    Entry { body: Json(body), ..*entry }
}
