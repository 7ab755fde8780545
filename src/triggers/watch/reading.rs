//! One reading of a watch, and what it means beside the one before.

use std::collections::HashSet;

use anyhow::Result;
use dom_query::Document;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{
    Condition, Part, Watch, content,
    money::{self, Price},
    shop, structured,
};
use crate::{
    fetch,
    fetch::Fetched,
    locale::{Language, Msg},
    text,
    triggers::{
        feed::{self, Item},
        page,
    },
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

/// The part of a document that a watch looks at.
enum Subject {
    Page(Document),
    Json(Vec<Value>),
    Text(String),
}

impl Watch {
    /// An error says why the page cannot be read for this watch.
    pub fn reading(&self, fetched: &Fetched) -> Result<Reading> {
        let is_feed = self.part.is_none() && feed::is_feed(fetched);
        if self.condition == Condition::NewItems
            || is_feed && matches!(self.condition, Condition::Change | Condition::Appears(_))
        {
            let mut items = feed::items(fetched)?;
            if let Condition::Appears(wanted) = &self.condition {
                items.retain(|item| content::mentions(&item.title, wanted));
            }
            return Ok(Reading::Items {
                seen: items.iter().map(|item| text::digest(&item.id)[..16].into()).collect(),
                items,
            });
        }
        let text = fetched.decoded()?;
        let subject = match (&self.part, serde_json::from_str::<Value>(&text)) {
            _ if is_feed => {
                Subject::Text(feed::items(fetched)?.iter().map(|item| format!("{}\n", item.title)).collect())
            }
            (Some(Part::JsonPath(path)), Ok(json)) => {
                Subject::Json(serde_json_path::JsonPath::parse(path)?.query(&json).all().into_iter().cloned().collect())
            }
            (None, Ok(json)) if content::is_error(&json) => refuse!("watch-error-page"),
            (None, Ok(json)) => Subject::Json(vec![json]),
            (Some(Part::JsonPath(_)), Err(_)) => refuse!("watch-not-json"),
            (None, Err(_)) if fetched.essence().contains("json") => refuse!("watch-not-json"),
            (None, _) if !fetched.is_html() => Subject::Text(text),
            _ => match self.stated(&text)? {
                Some(reading) => return Ok(reading),
                None => Subject::Page(page::visible(&text)?),
            },
        };
        match &self.condition {
            condition if condition.is_of_price() => Ok(Reading::Price(self.price(&subject)?)),
            Condition::InStock => self.in_stock(&subject).map(Reading::InStock),
            Condition::Appears(wanted) | Condition::Disappears(wanted) => {
                let line = self.lines(&subject)?.into_iter().find(|line| content::mentions(line, wanted));
                Ok(Reading::Found(line.map(|line| text::line(&line, 200))))
            }
            _ => {
                if let (Subject::Page(page), None) = (&subject, &self.part) {
                    page::remove_surroundings(page);
                }
                Ok(Reading::Lines(content::of_lines(self.lines(&subject)?, self.part.is_some())))
            }
        }
    }

    /// What the shop's markup says, which counts before the visible text.
    fn stated(&self, html: &str) -> Result<Option<Reading>> {
        let offer = || fetch::html::parse(html).map(|page| structured::offer(&page));
        Ok(match self.condition {
            _ if self.part.is_some() => None,
            _ if self.condition.is_of_price() => offer()?.price.map(Reading::Price),
            Condition::InStock => offer()?.in_stock.map(Reading::InStock),
            _ => None,
        })
    }

    /// Never empty: an empty page is not a change.
    fn lines(&self, subject: &Subject) -> Result<Vec<String>> {
        let lines: Vec<String> = match (subject, &self.part) {
            (Subject::Page(page), Some(Part::Selector(selector))) => {
                page.select(selector).nodes().iter().flat_map(page::lines).collect()
            }
            (Subject::Page(page), _) => page::lines(&page.root()),
            (Subject::Json(values), part) => {
                values.iter().flat_map(|value| content::of_json(value, part.is_some())).collect()
            }
            (Subject::Text(text), _) => text.lines().filter(|line| !line.trim().is_empty()).map(String::from).collect(),
        };
        match &self.part {
            _ if !lines.is_empty() => Ok(lines),
            Some(Part::Selector(part) | Part::JsonPath(part)) => refuse!("watch-no-match", part = part),
            None => refuse!("fetch-empty"),
        }
    }

    fn price(&self, subject: &Subject) -> Result<Price> {
        self.lines(subject)?;
        let in_text = |text: &str| {
            money::alone(text).or_else(|| {
                money::find(&money::prepared(text))
                    .into_iter()
                    .map(|found| found.1)
                    .find(|price| !price.currency.is_empty())
            })
        };
        let price = match (subject, &self.part) {
            (Subject::Page(page), Some(Part::Selector(selector))) => {
                shop::price_in(page, page.select(selector).nodes())
            }
            (Subject::Page(page), _) => shop::price(page),
            (Subject::Json(values), _) => {
                let value = values[0].get("price").unwrap_or(&values[0]);
                let plain =
                    value.as_f64().or_else(|| value.as_str()?.parse().ok()).filter(|amount: &f64| amount.is_finite());
                plain.map(|amount| Price::new(amount, "")).or_else(|| in_text(value.as_str()?))
            }
            (Subject::Text(text), _) => in_text(text),
        };
        Ok(price.ok_or(msg!("watch-no-price"))?)
    }

    fn in_stock(&self, subject: &Subject) -> Result<bool> {
        let lines = self.lines(subject)?;
        let found = match (subject, &self.part) {
            (Subject::Page(page), None) => shop::in_stock(page),
            (Subject::Json(values), _) => values[0].as_bool().or(values[0].as_f64().map(|count| count > 0.0)),
            _ => None,
        };
        let worded = || {
            shop::says_stock(&lines.join("\n")).filter(|_| !matches!((subject, &self.part), (Subject::Page(_), None)))
        };
        Ok(found.or_else(worded).ok_or(msg!("watch-no-stock"))?)
    }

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
