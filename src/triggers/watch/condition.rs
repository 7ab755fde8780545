//! What a watch waits for, and reading that from typed words in either language.

use serde::{Deserialize, Serialize};

use super::money::{self, Price};
use crate::text;

/// Words that say nothing that the rest of a condition does not.
const FILLER: &str = "tell|let|notify|alert|me|know|when|if|once|whenever|watch|monitor|track|for|on|at|in|the|a|its|it|this|that|page|is|are|\
    gets|goes|falls|drops|rises|becomes|price|cost|costs|value|there|any|again|back|please|and|\
    сообщи|скажи|напиши|дай|знать|мне|когда|если|следи|отслеживай|за|на|в|по|это|этот|эта|он|она|страниц*|товар|цена|цену|ценой|значение|\
    станет|будет|упадет|опустится|поднимется|вырастет|стоить|снова|опять|любые|любое|что-то|пожалуйста|и";
const CHANGE: &str = "change|changes|changed|update|updates|updated|измен*|обнов*";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Condition {
    Change,
    PriceChange,
    Below(Price),
    Above(Price),
    AtMost(Price),
    AtLeast(Price),
    PriceDrop,
    InStock,
    Appears(String),
    Disappears(String),
    NewItems,
    /// In the person's own words, for a model.
    Judged(String),
}

impl Condition {
    pub fn is_of_price(&self) -> bool {
        use Condition::*;
        matches!(
            self,
            Below(_) | Above(_) | AtMost(_) | AtLeast(_) | PriceChange | PriceDrop
        )
    }

    /// The same condition with another limit, when the words are only a number.
    pub(super) fn with_limit(&self, typed: &str) -> Option<Condition> {
        let mut moved = self.clone();
        let new = money::alone(typed)?;
        let (Condition::Below(limit)
        | Condition::Above(limit)
        | Condition::AtMost(limit)
        | Condition::AtLeast(limit)) = &mut moved
        else {
            return None;
        };
        *limit = new;
        Some(moved)
    }

    /// Whatever is not plainly one of the known conditions is left to a model.
    pub(super) fn read(typed: &str) -> Condition {
        let words = text::fold(typed);
        let quoted = pattern!(r#"(?:["“«]|(?:^| )')([^"”»]+)(?:["”»]|'(?: |$))"#).captures(typed);
        let outside = quoted.as_ref().map_or(words.clone(), |found| {
            text::fold(&typed.replacen(&found[0], " ", 1))
        });
        let is_only = |text: &str, more: &str| {
            let mut words = text
                .split([' ', ',', '.', '!', ':', '?', '\'', '’'])
                .filter(|word| !word.is_empty() && *word != "s");
            words.all(|word| text::matches_any(FILLER, word) || text::matches_any(more, word))
        };
        let has = |list: &str| {
            outside
                .split([' ', ',', '.', '!', ':'])
                .any(|word| text::matches_any(list, word))
        };
        type Limit = fn(Price) -> Condition;
        let limits: [(&regex::Regex, Limit); 4] = [
            (
                pattern!(
                    r"^(.*?)(?:<=|≤|at most|(?:drops|falls) to|(?:упадет|опустится|подешевеет) до|не (?:дороже|выше|больше))(.+)$|^([^0-9$€£]*?)([0-9$€£].*) (?:or less|or lower|и ниже|или меньше)$"
                ),
                Condition::AtMost,
            ),
            (
                pattern!(
                    r"^(.*?)(?:>=|≥|at least|rises to|(?:вырастет|поднимется) до|не (?:ниже|меньше))(.+)$|^([^0-9$€£]*?)([0-9$€£].*) (?:or more|or higher|и выше|или больше)$"
                ),
                Condition::AtLeast,
            ),
            (
                pattern!(
                    r"^(.*?)(?:below|under|less than|cheaper than|lower than|<|ниже|меньше|дешевле)(?: чем)?(.+)$"
                ),
                Condition::Below,
            ),
            (
                pattern!(
                    r"^(.*?)(?:above|over|more than|higher than|exceeds|>|выше|больше|дороже)(?: чем)?(.+)$"
                ),
                Condition::Above,
            ),
        ];
        for (wording, condition) in limits {
            let parts: Vec<&str> = wording
                .captures(words.trim_end_matches(['.', '!']))
                .iter()
                .flat_map(|found| found.iter().skip(1).flatten().map(|part| part.as_str()))
                .collect();
            if let [before, amount] = parts[..]
                && let Some(price) = money::alone(amount).filter(|_| is_only(before, ""))
            {
                return condition(price);
            }
        }
        const CHEAPER: &str = "drops|falls|cheaper|упадет|снизится|опустится|подешевеет|дешевле";
        const APPEARS: &str = "appears|appear|contains|says|mentions|shows|появ*";
        const GOES: &str = "disappears|disappear|vanishes|gone|исчез*|пропадет";
        const TEXT: &str = "text|word|words|phrase|from|текст|слово|слова|фраза|надпись|со|с";
        let named = pattern!(
            r"(?i)^(?:text|текст) (.+) \S+$|^(?:appears|disappears|contains|появится|исчезнет|пропадет)[: ] ?(?:текст |слово )?(.+)$"
        );
        let stock = has("stock|available|restock*|наличии|наличие|продаже")
            && is_only(
                &words,
                "stock|available|restock*|наличии|наличие|продаже|появ*",
            );
        let text = match &quoted {
            Some(found) => {
                is_only(&outside, &format!("{APPEARS}|{GOES}|{TEXT}")).then(|| found[1].to_owned())
            }
            None => named
                .captures(typed.trim())
                .and_then(|found| Some(found.get(1).or(found.get(2))?.as_str().to_owned())),
        };
        match text {
            _ if stock => Condition::InStock,
            _ if has(CHEAPER) && is_only(&words, CHEAPER) => Condition::PriceDrop,
            _ if has("price|цена") && has("new|нов*") && is_only(&words, "new|нов*") => {
                Condition::PriceChange
            }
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
            _ if is_only(&words, CHANGE)
                && !has("drops|falls|rises|back|упадет|опустится|вырастет|поднимется") =>
            {
                Condition::Change
            }
            _ => Condition::Judged(typed.trim().into()),
        }
    }
}
