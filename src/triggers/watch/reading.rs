//! One reading of a watch, and what it means beside the one before.

use std::collections::HashSet;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{Condition, Watch, content, money::Price};
use crate::{
    locale::{Language, Msg},
    text,
    triggers::feed::Item,
};

const MOST_SHOWN: usize = 5;
const MOST_REMEMBERED: usize = 2_000;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reading {
    Price(Price),
    InStock(bool),
    /// The line that has the text, if any does.
    Found(Option<String>),
    Lines(Vec<String>),
    /// `seen` has the items of earlier readings too, since one may leave a feed and return.
    Items {
        items: Vec<Item>,
        seen: Vec<String>,
    },
}

impl Watch {
    /// Whether a condition that is a state holds. `None` for one that is an event.
    pub fn holds(&self, reading: &Reading) -> Result<Option<bool>> {
        Ok(Some(match (&self.condition, reading) {
            (
                Condition::Below(limit)
                | Condition::Above(limit)
                | Condition::AtMost(limit)
                | Condition::AtLeast(limit),
                Reading::Price(price),
            ) if !limit.currency.is_empty() && !price.currency.is_empty() && limit.currency != price.currency => {
                refuse!("watch-currency", found = &price.currency, wanted = &limit.currency)
            }
            (Condition::Below(limit), Reading::Price(price)) => price.amount < limit.amount,
            (Condition::Above(limit), Reading::Price(price)) => price.amount > limit.amount,
            (Condition::AtMost(limit), Reading::Price(price)) => price.amount <= limit.amount,
            (Condition::AtLeast(limit), Reading::Price(price)) => price.amount >= limit.amount,
            (_, Reading::InStock(in_stock)) => *in_stock,
            (condition, Reading::Found(line)) => line.is_some() == matches!(condition, Condition::Appears(_)),
            _ => return Ok(None),
        }))
    }
}

impl Reading {
    pub fn describe(&self, language: Language) -> Msg {
        match self {
            Reading::Price(price) => msg!("as-is", text = price.show(language)),
            Reading::InStock(in_stock) => msg!("reading-stock", in_stock = *in_stock),
            Reading::Found(Some(line)) => msg!("reading-line", line = line),
            Reading::Found(None) => msg!("reading-absent"),
            Reading::Lines(lines) if lines.len() == 1 => msg!("reading-line", line = text::line(&lines[0], 200)),
            Reading::Lines(lines) => msg!("reading-lines", count = lines.len(), first = text::line(&lines[0], 80)),
            Reading::Items { items, .. } => msg!("reading-items", count = items.len()),
        }
    }

    /// Before and after, in Markdown, with at most `most` lines of each. `None` when nothing has changed.
    pub fn change(&self, before: &Reading, language: Language, most: Option<usize>) -> Option<String> {
        let listed = |lines: Vec<String>| {
            let most = most.unwrap_or(MOST_SHOWN);
            let more = (lines.len() > most).then(|| msg!("and-more", count = lines.len() - most).markdown(language));
            lines.into_iter().take(most).chain(more).collect::<Vec<_>>()
        };
        let lines = match (before, self) {
            (Reading::Lines(before), Reading::Lines(after)) => {
                let marked = |mark: char, lines: Vec<&str>| {
                    listed(
                        lines.iter().map(|line| format!("{mark} {}", text::escape(&text::line(line, 300)))).collect(),
                    )
                };
                [marked('−', content::only_in(before, after)), marked('＋', content::only_in(after, before))].concat()
            }
            (Reading::Items { seen: known, .. }, Reading::Items { items, seen }) => {
                let known: HashSet<&String> = known.iter().collect();
                let new = items.iter().zip(seen).filter(|(_, id)| !known.contains(id));
                listed(new.map(|(item, _)| format!("• {}", text::link(&item.title, item.url.as_str()))).collect())
            }
            (Reading::Price(before), Reading::Price(after))
                if before.amount == after.amount
                    || before.currency != after.currency
                        && !before.currency.is_empty()
                        && !after.currency.is_empty() =>
            {
                Vec::new()
            }
            (Reading::InStock(before), Reading::InStock(after)) if before == after => Vec::new(),
            (Reading::Found(before), Reading::Found(after)) if before.is_some() == after.is_some() => Vec::new(),
            _ => vec![
                msg!("watch-moved", before = before.describe(language), after = self.describe(language))
                    .markdown(language),
            ],
        };
        (!lines.is_empty()).then(|| lines.join("\n"))
    }

    /// As it is kept for the next comparison.
    pub fn following(mut self, before: Option<Reading>) -> Reading {
        if let (Reading::Items { seen, items }, Some(Reading::Items { seen: earlier, .. })) = (&mut self, before) {
            let gone: Vec<String> = content::only_in(&earlier, seen).into_iter().map(String::from).collect();
            seen.extend(gone);
            seen.truncate(MOST_REMEMBERED.max(items.len()));
        }
        self
    }
}
