//! One reading of a watch, and what it means beside the one before.

use std::collections::HashSet;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{Condition, WatchRequest, content, money::Price};
use crate::{
    text,
    triggers::feed::FeedItem,
    wording::locale::{Language, Msg},
};

const MAX_SHOWN: usize = 5;
const MAX_REMEMBERED: usize = 2_000;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum WatchReading {
    Price(Price),
    InStock(bool),
    /// The line that has the text, if any does.
    Found(Option<String>),
    Lines(Vec<String>),
    /// `seen` has the items of earlier readings too, since one may leave a feed and return.
    Items {
        items: Vec<FeedItem>,
        seen: Vec<String>,
    },
}

impl WatchRequest {
    /// Whether a condition that is a state holds. `None` for one that is an event.
    pub fn holds(&self, reading: &WatchReading) -> Result<Option<bool>> {
        Ok(Some(match (&self.condition, reading) {
            (
                Condition::Below(limit)
                | Condition::Above(limit)
                | Condition::AtMost(limit)
                | Condition::AtLeast(limit),
                WatchReading::Price(price),
            ) if !limit.currency.is_empty()
                && !price.currency.is_empty()
                && limit.currency != price.currency =>
            {
                refuse!(
                    "watch-currency",
                    found = &price.currency,
                    wanted = &limit.currency
                )
            }
            (Condition::Below(limit), WatchReading::Price(price)) => price.amount < limit.amount,
            (Condition::Above(limit), WatchReading::Price(price)) => price.amount > limit.amount,
            (Condition::AtMost(limit), WatchReading::Price(price)) => price.amount <= limit.amount,
            (Condition::AtLeast(limit), WatchReading::Price(price)) => price.amount >= limit.amount,
            (_, WatchReading::InStock(in_stock)) => *in_stock,
            (condition, WatchReading::Found(line)) => {
                line.is_some() == matches!(condition, Condition::Appears(_))
            }
            _ => return Ok(None),
        }))
    }
}

impl WatchReading {
    pub fn describe(&self, language: Language) -> Msg {
        match self {
            WatchReading::Price(price) => msg!("as-is", text = price.show(language)),
            WatchReading::InStock(in_stock) => msg!("reading-stock", in_stock = *in_stock),
            WatchReading::Found(Some(line)) => msg!("reading-line", line = line),
            WatchReading::Found(None) => msg!("reading-absent"),
            WatchReading::Lines(lines) if lines.len() == 1 => {
                msg!("reading-line", line = text::line(&lines[0], 200))
            }
            WatchReading::Lines(lines) => msg!(
                "reading-lines",
                count = lines.len(),
                first = text::line(&lines[0], 80)
            ),
            WatchReading::Items { items, .. } => msg!("reading-items", count = items.len()),
        }
    }

    /// Before and after, in Markdown, with at most `most` lines of each. `None` when nothing has
    /// changed.
    pub fn change(
        &self,
        before: &WatchReading,
        language: Language,
        most: Option<usize>,
    ) -> Option<String> {
        let listed = |lines: Vec<String>| {
            let most = most.unwrap_or(MAX_SHOWN);
            let more = (lines.len() > most)
                .then(|| msg!("and-more", count = lines.len() - most).markdown(language));
            lines.into_iter().take(most).chain(more).collect::<Vec<_>>()
        };
        let lines = match (before, self) {
            (WatchReading::Lines(before), WatchReading::Lines(after)) => {
                let marked = |mark: char, lines: Vec<&str>| {
                    listed(
                        lines
                            .iter()
                            .map(|line| format!("{mark} {}", text::escape(&text::line(line, 300))))
                            .collect(),
                    )
                };
                [
                    marked('−', content::only_in(before, after)),
                    marked('＋', content::only_in(after, before)),
                ]
                .concat()
            }
            (WatchReading::Items { seen: known, .. }, WatchReading::Items { items, seen }) => {
                let known: HashSet<&String> = known.iter().collect();
                let new = items.iter().zip(seen).filter(|(_, id)| !known.contains(id));
                listed(
                    new.map(|(item, _)| {
                        format!("• {}", text::link(&item.title, item.url.as_str()))
                    })
                    .collect(),
                )
            }
            (WatchReading::Price(before), WatchReading::Price(after))
                if before.amount == after.amount
                    || before.currency != after.currency
                        && !before.currency.is_empty()
                        && !after.currency.is_empty() =>
            {
                Vec::new()
            }
            (WatchReading::InStock(before), WatchReading::InStock(after)) if before == after => {
                Vec::new()
            }
            (WatchReading::Found(before), WatchReading::Found(after))
                if before.is_some() == after.is_some() =>
            {
                Vec::new()
            }
            _ => vec![
                msg!(
                    "watch-moved",
                    before = before.describe(language),
                    after = self.describe(language)
                )
                .markdown(language),
            ],
        };
        (!lines.is_empty()).then(|| lines.join("\n"))
    }

    /// As it is kept for the next comparison.
    pub fn following(mut self, before: Option<WatchReading>) -> WatchReading {
        if let (
            WatchReading::Items { seen, items },
            Some(WatchReading::Items { seen: earlier, .. }),
        ) = (&mut self, before)
        {
            let gone: Vec<String> = content::only_in(&earlier, seen)
                .into_iter()
                .map(String::from)
                .collect();
            seen.extend(gone);
            seen.truncate(MAX_REMEMBERED.max(items.len()));
        }
        self
    }
}
