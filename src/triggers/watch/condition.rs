//! What a watch looks at and waits for, and reading that from typed words in either language.

use anyhow::Result;
use serde::{Deserialize, Serialize};
use url::Url;

use super::money::{self, Price};
use crate::{
    locale::{Language, Msg},
    text,
    triggers::{Schedule, edit, phrase::Now},
};

const LONGEST: usize = 1_000;
/// Words that say nothing that the rest of a condition does not.
const FILLER: &str = "tell|let|notify|alert|me|know|when|if|once|whenever|watch|monitor|track|for|on|at|in|the|a|its|it|this|that|page|is|are|\
    gets|goes|falls|drops|rises|becomes|price|cost|costs|value|there|any|again|back|please|and|\
    сообщи|скажи|напиши|дай|знать|мне|когда|если|следи|отслеживай|за|на|в|по|это|этот|эта|он|она|страниц*|товар|цена|цену|ценой|значение|\
    станет|будет|упадет|опустится|поднимется|вырастет|стоить|снова|опять|любые|любое|что-то|пожалуйста|и";
const CHANGE: &str = "change|changes|changed|update|updates|updated|измен*|обнов*";
const LEAD_IN: &str =
    "watch|monitor|track|tell me when|tell me if|let me know|notify me|alert me|следи|отслеживай|сообщи|дай знать";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Watch {
    pub url: Url,
    pub part: Option<Part>,
    pub condition: Condition,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Part {
    Selector(String),
    JsonPath(String),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Condition {
    Change,
    PriceChange,
    Below(Price),
    Above(Price),
    InStock,
    Appears(String),
    Disappears(String),
    NewItems,
    /// In the person's own words, for a model.
    Judged(String),
}

impl Watch {
    /// An address, then in any order a selector or path, a condition and a schedule. What the words
    /// leave out is taken from `old`.
    pub fn read(words: &str, old: Option<&Watch>, now: Now) -> Result<(Watch, Option<Schedule>)> {
        if words.chars().count() > LONGEST {
            refuse!("schedule-long", limit = LONGEST);
        }
        let mut words: Vec<&str> = words.split_whitespace().collect();
        // Without its scheme, an address could as well be a selector: `div.price`.
        let at = words
            .iter()
            .position(|word| word.contains("://"))
            .or_else(|| words.iter().position(|word| old.is_none() && edit::address(word).is_some()));
        let url = match at {
            Some(at) => edit::address(words.remove(at)).ok_or(msg!("fetch-bad-address"))?,
            None => old.ok_or(msg!("watch-help"))?.url.clone(),
        };
        let (schedule, rest) = edit::take_schedule(&words.join(" "), now);
        let (part, rest) = Part::take(&rest)?;
        let condition = match old {
            Some(old) if rest.trim().is_empty() => old.condition.clone(),
            _ => Condition::read(&rest),
        };
        let part = part.or(old.filter(|old| old.url == url).and_then(|old| old.part.clone()));
        Ok((Watch { url, part, condition }, schedule))
    }

    /// A chat message that is plainly a request for a watch, with a condition that needs no model.
    pub fn in_chat(words: &str, now: Now) -> Option<(Watch, Option<Schedule>)> {
        let opening = text::fold(text::head(words, 40));
        let asks = LEAD_IN.split('|').any(|lead| opening.starts_with(lead)) && words.matches("://").count() == 1;
        asks.then(|| Watch::read(words, None, now).ok())?
            .filter(|(watch, _)| !matches!(watch.condition, Condition::Judged(_)))
    }

    /// The address, as a name.
    pub fn place(&self) -> String {
        let host = self.url.host_str().unwrap_or_default().trim_start_matches("www.");
        text::line(&format!("{host}{}", self.url.path().trim_end_matches('/')), 80)
    }

    pub fn describe(&self, language: Language) -> Msg {
        let condition = match &self.condition {
            Condition::Change => msg!("watch-change"),
            Condition::PriceChange => msg!("watch-price-change"),
            Condition::Below(limit) => msg!("watch-below", limit = limit.show(language)),
            Condition::Above(limit) => msg!("watch-above", limit = limit.show(language)),
            Condition::InStock => msg!("watch-in-stock"),
            Condition::Appears(text) => msg!("watch-appears", text = text),
            Condition::Disappears(text) => msg!("watch-disappears", text = text),
            Condition::NewItems => msg!("watch-new-items"),
            Condition::Judged(words) => msg!("watch-judged", words = words),
        };
        match &self.part {
            Some(Part::Selector(part) | Part::JsonPath(part)) => msg!("watch-part", condition = condition, part = part),
            None => condition,
        }
    }
}

impl Part {
    /// `$.a.b`, `.price`, `#total`, `div.price`, or any selector after `css:`, in quotes if it has spaces.
    fn take(words: &str) -> Result<(Option<Part>, String)> {
        let marked = pattern!(
            r#"(?i)(?:^| )(?:css|selector|селектор|jsonpath|json)[: ] ?(?:`([^`]+)`|["“«]([^"”»]+)["”»]|([^ ]+))"#
        );
        let bare = pattern!(
            r"(?:^| )(?:`([^`]+)`|(\$[.\[][^ ]*|(?:[.#][A-Za-z_]|\[[a-z]|(?:div|span|p|ul|li|table|h[1-6])[.#\[])[^ ]*))"
        );
        let Some(found) = marked.captures(words).or_else(|| bare.captures(words)) else {
            return Ok((None, words.into()));
        };
        let source = found.iter().skip(1).flatten().next().map_or("", |part| part.as_str());
        let part = match source.starts_with('$') {
            true if serde_json_path::JsonPath::parse(source).is_ok() => Part::JsonPath(source.into()),
            false if dom_query::Matcher::new(source).is_ok() => Part::Selector(source.into()),
            _ => refuse!("watch-bad-selector", part = source),
        };
        Ok((Some(part), words.replacen(&found[0], "", 1)))
    }
}

impl Condition {
    /// Whatever is not plainly one of the known conditions is left to a model.
    fn read(typed: &str) -> Condition {
        let words = text::fold(typed);
        let quoted = pattern!(r#"["“«']([^"”»]+)["”»']"#).captures(typed);
        let outside = quoted.as_ref().map_or(words.clone(), |found| text::fold(&typed.replacen(&found[0], " ", 1)));
        let is_only = |text: &str, more: &str| {
            let mut words =
                text.split([' ', ',', '.', '!', ':', '?', '\'', '’']).filter(|word| !word.is_empty() && *word != "s");
            words.all(|word| text::is(FILLER, word) || text::is(more, word))
        };
        let has = |list: &str| outside.split([' ', ',', '.', '!', ':']).any(|word| text::is(list, word));
        let limit = pattern!(
            r"^(.*?)(?:(below|under|less than|cheaper than|lower than|<|ниже|меньше|дешевле)|above|over|more than|higher than|exceeds|>|выше|больше|дороже)(?: чем)?(.+)$"
        );
        if let Some(found) = limit.captures(&words).filter(|found| is_only(&found[1], ""))
            && let Some(price) = money::alone(found[3].trim_end_matches(['.', '!']))
        {
            return if found.get(2).is_some() { Condition::Below(price) } else { Condition::Above(price) };
        }
        const APPEARS: &str = "appears|appear|contains|says|mentions|shows|появ*";
        const GOES: &str = "disappears|disappear|vanishes|gone|исчез*|пропадет";
        const TEXT: &str = "text|word|words|phrase|from|текст|слово|слова|фраза|надпись|со|с";
        let named = pattern!(
            r"(?i)^(?:text|текст) (.+) \S+$|^(?:appears|disappears|contains|появится|исчезнет|пропадет)[: ] ?(?:текст |слово )?(.+)$"
        );
        let stock = has("stock|available|restock*|наличии|наличие|продаже")
            && is_only(&words, "stock|available|restock*|наличии|наличие|продаже|появ*");
        let text = match &quoted {
            Some(found) => is_only(&outside, &format!("{APPEARS}|{GOES}|{TEXT}")).then(|| found[1].to_owned()),
            None => {
                named.captures(typed.trim()).and_then(|found| Some(found.get(1).or(found.get(2))?.as_str().to_owned()))
            }
        };
        match text {
            _ if stock => Condition::InStock,
            _ if has("new|нов*")
                && is_only(
                    &words,
                    "new|items|item|posts|post|entries|articles|feed|rss|нов*|запис*|пост*|стать*|ленте|появ*",
                ) =>
            {
                Condition::NewItems
            }
            Some(text) if has(GOES) => Condition::Disappears(text),
            Some(text) if has(APPEARS) || quoted.is_some() => Condition::Appears(text),
            _ if is_only(&words, CHANGE)
                && has("price|цена|цену|ценой")
                && !has("drops|falls|rises|упадет|опустится|вырастет|поднимется") =>
            {
                Condition::PriceChange
            }
            _ if is_only(&words, CHANGE) && !has("drops|falls|rises|back|упадет|опустится|вырастет|поднимется") => {
                Condition::Change
            }
            _ => Condition::Judged(typed.trim().into()),
        }
    }
}
