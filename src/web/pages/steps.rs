//! The last steps of the run that asks, on its card.

use anyhow::Result;
use serde::Serialize;

use super::verbatim;
use crate::{
    decisions::{Decision, DecisionSubject},
    engine::ToolCall,
    run::{Run, Step},
    store::{Conn, ids::StepId},
    text,
    work::reported,
};

const STEPS: usize = 4;
/// How many characters of a result the closed row has, and of a call or a result the opened one.
const MAX_GIST: usize = 120;
const MAX_WHOLE: usize = 20_000;

/// One step. An external agent's has only its title.
#[derive(Default, Serialize)]
pub struct StepRow {
    call: String,
    gist: String,
    /// As HTML.
    arguments: String,
    result: String,
}

pub async fn last(conn: &mut Conn, entry: &Decision) -> Result<Vec<StepRow>> {
    let run = match (&entry.content.subject, entry.run_id) {
        (DecisionSubject::External { run: Some(run), .. }, _) => {
            let titles = reported::last_steps(conn, entry.agent_id, run, STEPS as i64).await?;
            return Ok(titles
                .iter()
                .map(|title| StepRow {
                    call: verbatim::reveal(title),
                    ..StepRow::default()
                })
                .collect());
        }
        (_, Some(run)) => Run::load(conn, run).await?,
        _ => return Ok(Vec::new()),
    };
    let last = if let DecisionSubject::Call { after, .. } = entry.content.subject {
        after
    } else {
        StepId(i64::MAX)
    };
    let steps: Vec<Step> = run
        .steps(conn)
        .await?
        .into_iter()
        .filter(|step| step.id <= last)
        .map(|step| step.body.0)
        .collect();
    let finished: Vec<(&ToolCall, &str)> = Step::all_calls(&steps)
        .filter_map(|(call, result)| Some((call, result?)))
        .collect();
    let recent = &finished[finished.len().saturating_sub(STEPS)..];
    Ok(recent
        .iter()
        .map(|(call, result)| row(call, result))
        .collect())
}

fn row(call: &ToolCall, result: &str) -> StepRow {
    let mut arguments = Vec::new();
    for (name, value) in call.arguments.as_object().into_iter().flatten() {
        let value = value
            .as_str()
            .map_or_else(|| value.to_string(), String::from);
        arguments.push(format!("{name}: {value}"));
    }
    StepRow {
        call: verbatim::reveal(&call.summary()),
        gist: verbatim::reveal(&text::line(result, MAX_GIST)),
        arguments: verbatim::numbered(&text::clip(&arguments.join("\n"), MAX_WHOLE)),
        result: verbatim::reveal(&text::clip(result, MAX_WHOLE)),
    }
}
