//! Outside text leaves a chat's context soon after its turn, so that it stops counting against what
//! the person asks.
//!
//! It is shown in its own turn and the next. A task's report is shown only in its own. What is left
//! afterwards is what the person wrote and what they were answered; the rest can be read again with
//! `read_output`.

use serde::Deserialize;
use serde_json::json;

use super::{Step, StepRecord};
use crate::{
    display::rich::RichText,
    engine::{ModelReply, ReplyFlaw, ToolCall},
    store::{
        Json,
        ids::{RunId, StepId},
    },
};

/// What a step's run has read.
#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum OutsideReads {
    Clean,
    /// Outside text, in a turn of the person's messages.
    Outside,
    /// Outside text, in a turn that the hub began.
    Relayed,
}

/// A step as it is loaded.
#[derive(Deserialize)]
pub(super) struct LoadedStep {
    id: StepId,
    run_id: RunId,
    body: Step,
    reading: OutsideReads,
    /// What remains of an input once the outside text in it is left out.
    stand_in: Option<String>,
}

/// The steps as the model is shown them, and the faded forms of those that have yet to fade. A
/// summary is made of faded forms only, since it stays for good.
pub(super) fn apply(
    steps: Vec<LoadedStep>,
    current: RunId,
    is_chat: bool,
) -> (Vec<StepRecord>, Vec<StepRecord>) {
    let previous = steps
        .iter()
        .map(|step| step.run_id)
        .rfind(|run| *run != current);
    let mut shown = Vec::new();
    let mut later = Vec::new();
    let mut run = None;
    let mut saw_outside = false;
    let mut next_sees_outside = false;
    for step in steps {
        if run != Some(step.run_id) {
            run = Some(step.run_id);
            // A turn that saw the outside text of the one before may have copied it into its own
            // calls.
            saw_outside = next_sees_outside || step.reading != OutsideReads::Clean;
            next_sees_outside = step.reading == OutsideReads::Outside;
        }
        let entry = StepRecord {
            id: step.id,
            run_id: step.run_id,
            body: Json(step.body),
        };
        let is_fresh = step.run_id == current
            || Some(step.run_id) == previous && step.reading == OutsideReads::Outside;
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

/// A step with only what the person wrote or was shown.
pub(super) fn faded(entry: &StepRecord, stand_in: Option<String>) -> StepRecord {
    let left_out = format!(
        r#"[Left out. To read it again: read_output {{"step": {}, "offset": 0}}]"#,
        entry.id
    );
    let body = match &*entry.body {
        Step::Input(text) => match stand_in {
            Some(own) => Step::Input(format!("{own}\n{left_out}").trim().into()),
            None => Step::Input(text.clone()),
        },
        Step::Result(_) => Step::Result(left_out),
        Step::Begun => Step::Begun,
        Step::Reply(reply) => {
            let was_shown =
                reply.calls.is_empty() && matches!(reply.flaw, None | Some(ReplyFlaw::Cut));
            let bare = |call: &ToolCall| ToolCall {
                arguments: json!({}),
                ..call.clone()
            };
            Step::Reply(ModelReply {
                // Markdown can hold text that nobody is shown.
                text: if was_shown {
                    RichText::from_markdown(&reply.text).text
                } else {
                    String::new()
                },
                calls: reply.calls.iter().map(bare).collect(),
                echo: None,
                flaw: reply.flaw,
            })
        }
    };
    StepRecord {
        body: Json(body),
        ..*entry
    }
}
