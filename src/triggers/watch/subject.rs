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
            return self.feed_reading(fetched);
        }
        let text = fetched.decoded()?;
        if is_feed {
            let items = feed::items(fetched)?;
            let titles = items.iter().map(|item| format!("{}\n", item.title));
            return self.reading_of(&WatchedPart::Text(titles.collect()));
        }
        let subject = match (&self.part, serde_json::from_str::<Value>(&text)) {
            (Some(PageSelector::JsonPath(path)), Ok(json)) => {
                let found = serde_json_path::JsonPath::parse(path)?.query(&json).all();
                WatchedPart::Json(found.into_iter().cloned().collect())
            }
            (Some(PageSelector::JsonPath(_)), Err(_)) => refuse!("watch-not-json"),
            (None, Ok(json)) if content::is_error(&json) => refuse!("watch-error-page"),
            (None, Ok(json)) => WatchedPart::Json(vec![json]),
            (None, Err(_)) if fetched.essence().contains("json") => refuse!("watch-not-json"),
            (None, Err(_)) if !fetched.is_html() => WatchedPart::Text(text),
            (None, Err(_)) => match self.reading_from_markup(&text)? {
                Some(reading) => return Ok(reading),
                None => WatchedPart::Page(page::visible(&text)?),
            },
            (Some(PageSelector::Selector(_)), _) => WatchedPart::Page(page::visible(&text)?),
        };
        self.reading_of(&subject)
    }

    fn feed_reading(&self, fetched: &Fetched) -> Result<WatchReading> {
        let mut items = feed::items(fetched)?;
        if let Condition::Appears(wanted) = &self.condition {
            items.retain(|item| content::mentions(&item.title, wanted));
        }
        let seen = items
            .iter()
            .map(|item| text::digest(&item.id)[..16].into())
            .collect();
        Ok(WatchReading::Items { items, seen })
    }

    fn reading_of(&self, subject: &WatchedPart) -> Result<WatchReading> {
        use Condition::*;
        match &self.condition {
            Below(_) | Above(_) | AtMost(_) | AtLeast(_) | PriceChange | PriceDrop => {
                Ok(WatchReading::Price(self.price(subject)?))
            }
            InStock => Ok(WatchReading::InStock(self.in_stock(subject)?)),
            Appears(wanted) | Disappears(wanted) => {
                let lines = self.lines(subject)?;
                let line = lines.iter().find(|line| content::mentions(line, wanted));
                Ok(WatchReading::Found(line.map(|line| text::line(line, 200))))
            }
            Change | NewItems | Judged(_) => {
                let is_chosen = self.part.is_some();
                if let WatchedPart::Page(page) = subject
                    && !is_chosen
                {
                    page::remove_surroundings(page);
                }
                let lines = content::of_lines(self.lines(subject)?, is_chosen);
                Ok(WatchReading::Lines(lines))
            }
        }
    }

    /// What the shop's markup says, which counts before the visible text.
    fn reading_from_markup(&self, html: &str) -> Result<Option<WatchReading>> {
        let offer = || fetch::html::parse(html).map(|page| structured::offer(&page));
        if self.condition.is_of_price() {
            Ok(offer()?.price.map(WatchReading::Price))
        } else if self.condition == Condition::InStock {
            Ok(offer()?.in_stock.map(WatchReading::InStock))
        } else {
            Ok(None)
        }
    }

    /// The part's lines. Having none is an error, since an empty page is not a change.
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
        if !lines.is_empty() {
            return Ok(lines);
        }
        match &self.part {
            Some(PageSelector::Selector(part) | PageSelector::JsonPath(part)) => {
                refuse!("watch-no-match", part = part)
            }
            None => refuse!("fetch-empty"),
        }
    }

    fn price(&self, subject: &WatchedPart) -> Result<Price> {
        // A part that is empty is refused as such, and not for its lack of a price.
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
        let from_words = || shop::says_stock(&lines.join("\n"));
        let found = match subject {
            WatchedPart::Page(page) if self.part.is_none() => shop::in_stock(page),
            WatchedPart::Page(_) | WatchedPart::Text(_) => from_words(),
            WatchedPart::Json(values) => {
                let from_count = values[0].as_f64().map(|count| count > 0.0);
                values[0].as_bool().or(from_count).or_else(from_words)
            }
        };
        Ok(found.ok_or(msg!("watch-no-stock"))?)
    }
}
