//! Takes a reading from what was fetched: the part that a watch looks at, as its condition needs
//! it.

use anyhow::Result;
use dom_query::Document;
use serde_json::Value;

use super::{
    Condition, PageSelector, WatchReading, WatchRequest, content,
    money::{self, Price},
    shop, structured,
};
use crate::{
    fetch::{self, Fetched},
    text,
    triggers::{feed, page},
};

/// The part of a document that a watch looks at.
enum WatchedPart {
    Page(Document),
    Json(Vec<Value>),
    Text(String),
}

impl WatchRequest {
    /// An error says why the page cannot be read for this watch.
    pub fn reading(&self, fetched: &Fetched) -> Result<WatchReading> {
        let is_feed = self.part.is_none() && feed::is_feed(fetched);
        if self.condition == Condition::NewItems
            || is_feed && matches!(self.condition, Condition::Change | Condition::Appears(_))
        {
            let mut items = feed::items(fetched)?;
            if let Condition::Appears(wanted) = &self.condition {
                items.retain(|item| content::mentions(&item.title, wanted));
            }
            return Ok(WatchReading::Items {
                seen: items
                    .iter()
                    .map(|item| text::digest(&item.id)[..16].into())
                    .collect(),
                items,
            });
        }
        let text = fetched.decoded()?;
        let subject = match (&self.part, serde_json::from_str::<Value>(&text)) {
            _ if is_feed => WatchedPart::Text(
                feed::items(fetched)?
                    .iter()
                    .map(|item| format!("{}\n", item.title))
                    .collect(),
            ),
            (Some(PageSelector::JsonPath(path)), Ok(json)) => WatchedPart::Json(
                serde_json_path::JsonPath::parse(path)?
                    .query(&json)
                    .all()
                    .into_iter()
                    .cloned()
                    .collect(),
            ),
            (None, Ok(json)) if content::is_error(&json) => refuse!("watch-error-page"),
            (None, Ok(json)) => WatchedPart::Json(vec![json]),
            (Some(PageSelector::JsonPath(_)), Err(_)) => refuse!("watch-not-json"),
            (None, Err(_)) if fetched.essence().contains("json") => refuse!("watch-not-json"),
            (None, _) if !fetched.is_html() => WatchedPart::Text(text),
            _ => match self.stated(&text)? {
                Some(reading) => return Ok(reading),
                None => WatchedPart::Page(page::visible(&text)?),
            },
        };
        match &self.condition {
            condition if condition.is_of_price() => Ok(WatchReading::Price(self.price(&subject)?)),
            Condition::InStock => self.in_stock(&subject).map(WatchReading::InStock),
            Condition::Appears(wanted) | Condition::Disappears(wanted) => {
                let line = self
                    .lines(&subject)?
                    .into_iter()
                    .find(|line| content::mentions(line, wanted));
                Ok(WatchReading::Found(line.map(|line| text::line(&line, 200))))
            }
            _ => {
                if let (WatchedPart::Page(page), None) = (&subject, &self.part) {
                    page::remove_surroundings(page);
                }
                Ok(WatchReading::Lines(content::of_lines(
                    self.lines(&subject)?,
                    self.part.is_some(),
                )))
            }
        }
    }

    /// What the shop's markup says, which counts before the visible text.
    fn stated(&self, html: &str) -> Result<Option<WatchReading>> {
        let offer = || fetch::html::parse(html).map(|page| structured::offer(&page));
        Ok(match self.condition {
            _ if self.part.is_some() => None,
            _ if self.condition.is_of_price() => offer()?.price.map(WatchReading::Price),
            Condition::InStock => offer()?.in_stock.map(WatchReading::InStock),
            _ => None,
        })
    }

    /// Never empty: an empty page is not a change.
    fn lines(&self, subject: &WatchedPart) -> Result<Vec<String>> {
        let lines: Vec<String> = match (subject, &self.part) {
            (WatchedPart::Page(page), Some(PageSelector::Selector(selector))) => page
                .select(selector)
                .nodes()
                .iter()
                .flat_map(page::lines)
                .collect(),
            (WatchedPart::Page(page), _) => page::lines(&page.root()),
            (WatchedPart::Json(values), part) => values
                .iter()
                .flat_map(|value| content::of_json(value, part.is_some()))
                .collect(),
            (WatchedPart::Text(text), _) => text
                .lines()
                .filter(|line| !line.trim().is_empty())
                .map(String::from)
                .collect(),
        };
        match &self.part {
            _ if !lines.is_empty() => Ok(lines),
            Some(PageSelector::Selector(part) | PageSelector::JsonPath(part)) => {
                refuse!("watch-no-match", part = part)
            }
            None => refuse!("fetch-empty"),
        }
    }

    fn price(&self, subject: &WatchedPart) -> Result<Price> {
        self.lines(subject)?;
        let in_text = |text: &str| money::alone(text).or_else(|| money::with_currency(text).next());
        let price = match (subject, &self.part) {
            (WatchedPart::Page(page), Some(PageSelector::Selector(selector))) => {
                shop::price_in(page, page.select(selector).nodes())
            }
            (WatchedPart::Page(page), _) => shop::price(page),
            (WatchedPart::Json(values), _) => {
                let value = values[0].get("price").unwrap_or(&values[0]);
                let plain = value
                    .as_f64()
                    .or_else(|| value.as_str()?.parse().ok())
                    .filter(|amount: &f64| amount.is_finite());
                plain
                    .map(|amount| Price::new(amount, ""))
                    .or_else(|| in_text(value.as_str()?))
            }
            (WatchedPart::Text(text), _) => in_text(text),
        };
        Ok(price.ok_or(msg!("watch-no-price"))?)
    }

    fn in_stock(&self, subject: &WatchedPart) -> Result<bool> {
        let lines = self.lines(subject)?;
        let found = match (subject, &self.part) {
            (WatchedPart::Page(page), None) => shop::in_stock(page),
            (WatchedPart::Json(values), _) => values[0]
                .as_bool()
                .or(values[0].as_f64().map(|count| count > 0.0)),
            _ => None,
        };
        let worded = || {
            shop::says_stock(&lines.join("\n"))
                .filter(|_| !matches!((subject, &self.part), (WatchedPart::Page(_), None)))
        };
        Ok(found.or_else(worded).ok_or(msg!("watch-no-stock"))?)
    }
}
