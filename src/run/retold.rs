//! What stays in a chat of the turns that had outside text in sight. It has been shown to the
//! person, so it does not count against everything. It counts against the sites that it names, and
//! against changes that copy it.

use anyhow::Result;
use url::Url;

use super::{Run, RunKind, Step};
use crate::{
    store::{Conn, Json},
    text,
};

/// More than a prompt holds before it is summarised.
const STEPS: i64 = 400;

/// The answers and the messages of a chat's earlier turns that had outside text in sight.
#[derive(Default)]
pub struct RetoldText {
    pub answers: String,
    messages: String,
}

impl RetoldText {
    /// Whether they name the site of this address, however it is spelt.
    pub fn names(&self, address: &Url) -> bool {
        let Some(host) = address.host_str() else {
            return false;
        };
        // A subdomain is its parent's to read.
        let parent = address
            .domain()
            .and_then(|domain| domain.rmatch_indices('.').nth(1));
        let site = parent.map_or(host, |(dot, _)| &host[dot + 1..]);
        let site = letters(site);
        [&self.answers, &self.messages]
            .iter()
            .any(|text| letters(text).contains(&site))
    }
}

/// The form in which "example.com", "Example dot com" and "e-x-a-m-p-l-e[.]com" are the same.
fn letters(text: &str) -> String {
    let words = text::words(text);
    words
        .split(' ')
        .filter(|word| !text::matches_any("dot|точка", word))
        .collect()
}

impl Run {
    pub async fn retold(&self, conn: &mut Conn) -> Result<RetoldText> {
        let mut retold = RetoldText::default();
        if self.kind == RunKind::Task {
            return Ok(retold);
        }
        const SELECT: &str =
            "SELECT run_id, read_outside, body FROM steps JOIN runs ON runs.id = run_id
            WHERE steps.thread_id = $1 AND run_id < $2 AND steps.kind IN ('input', 'reply')
            ORDER BY run_id DESC, steps.id DESC LIMIT $3";
        let steps: Vec<(i64, bool, Json<Step>)> = sql!(SELECT, self.thread_id, self.id, STEPS)
            .all(conn)
            .await?;
        let mut follows_outside = false;
        for turn in steps.chunk_by(|(one, ..), (other, ..)| one == other).rev() {
            let (_, has_read, _) = turn[0];
            for (_, _, step) in turn {
                match &**step {
                    Step::Reply(reply) if has_read || follows_outside => {
                        retold.answers += &format!("{}\n", reply.text)
                    }
                    Step::Input(text) if has_read => retold.messages += &format!("{text}\n"),
                    _ => {}
                }
            }
            follows_outside = has_read;
        }
        Ok(retold)
    }
}
