//! The words that the queue's filter finds a decision by.

use std::collections::HashSet;

use anyhow::Result;

use super::Decision;
use crate::{
    display::rich::RichText,
    store::Tx,
    text,
    wording::locale::{Language, Msg},
};

/// How many decisions have their words brought up to date at a time.
const INDEXING_BATCH: i64 = 1_000;

/// A word is found anywhere, and `#21` only as the whole number.
pub(super) fn word_pattern(word: &str) -> String {
    if pattern!(r"^#[0-9]+$").is_match(word) {
        format!("%{word} %")
    } else {
        text::like_pattern(word)
    }
}

impl Decision {
    /// The words that the filter finds it by: what its row and its card say, in either language.
    pub(super) fn search_words(&self) -> String {
        let content = &self.content;
        let mut parts = vec![
            format!("#{}", self.id),
            self.agent.clone(),
            content.title.clone(),
            content.body.clone(),
        ];
        if content.rules().is_body_escaped {
            parts.push(RichText::from_markdown(&content.body).text);
        }
        parts.extend(self.task_id.map(|task| format!("#{task}")));
        parts.extend(content.action().map(|action| action.label()));
        parts.extend(content.exact());
        parts.extend(self.reason.clone());
        parts.extend(self.answer.clone());
        for message in self.search_messages() {
            parts.extend([Language::En, Language::Ru].map(|language| message.plain(language)));
        }

        let folded = text::fold(&parts.join(" "));
        let mut seen = HashSet::new();
        let words = folded
            .split(|c: char| c.is_whitespace() || c == '\0')
            .filter(|word| seen.insert(*word));
        words.flat_map(|word| [word, " "]).collect()
    }

    fn search_messages(&self) -> Vec<Msg> {
        let mut messages = vec![self.content.heading()];
        messages.extend(self.content.effect());
        if self.content.is_proposal() {
            messages.push(msg!("web-proposal"));
        }
        if !self.kind.takes_verdict() {
            messages.push(msg!("web-kind", kind = self.kind));
        }
        if self.decided_at.is_some() {
            messages.push(self.describe_outcome());
        } else {
            messages.extend(self.summary());
        }
        messages
    }
}

/// Stores the words of the newest decisions that are marked as lacking them.
pub(super) async fn index_batch(tx: &mut Tx) -> Result<()> {
    const SELECT: &str = select_decisions!("WHERE needs_indexing ORDER BY id DESC LIMIT $1");
    for decision in sql!(SELECT, INDEXING_BATCH).all::<Decision>(tx).await? {
        const UPDATE: &str =
            "UPDATE decisions SET searched = $2, needs_indexing = FALSE WHERE id = $1";
        sql!(UPDATE, decision.id, decision.search_words())
            .run(tx)
            .await?;
    }
    Ok(())
}
