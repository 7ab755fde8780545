//! What a watch waits for, and reading that from typed words in either language.

use serde::{Deserialize, Serialize};

use super::money::{self, Price};
use crate::text;

/// Words that say nothing that the rest of a condition does not.
const FILLER: &str = "tell|let|notify|alert|me|know|when|if|once|whenever|watch|monitor|track|\
    for|on|at|in|the|a|its|it|this|that|page|is|are|gets|goes|falls|drops|rises|becomes|price|\
    cost|costs|value|there|any|again|back|please|and|сообщи|скажи|напиши|дай|знать|мне|когда|\
    если|следи|отслеживай|за|на|в|по|это|этот|эта|он|она|страниц*|товар|цена|цену|ценой|значение|\
    станет|будет|упадет|опустится|поднимется|вырастет|стоить|снова|опять|любые|любое|что-то|\
    пожалуйста|и";
const CHEAPER: &str = "drops|falls|cheaper|упадет|снизится|опустится|подешевеет|дешевле";
const APPEARS: &str = "appears|appear|contains|says|mentions|shows|появ*";
const DISAPPEARS: &str = "disappears|disappear|vanishes|gone|исчез*|пропадет";
const TEXT: &str = "text|word|words|phrase|from|текст|слово|слова|фраза|надпись|со|с";
const STOCK: &str = "stock|available|restock*|наличии|наличие|продаже";
const NEW: &str = "new|нов*";
const NEW_ITEMS: &str = "new|items|item|posts|post|entries|articles|feed|rss|\
    нов*|запис*|пост*|стать*|ленте|появ*";
const MOVES: &str = "drops|falls|rises|упадет|опустится|вырастет|поднимется";
const CHANGE: &str = "change|changes|changed|update|updates|updated|измен*|обнов*";

/// What has to happen for a watch to fire.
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
    /// A condition in the person's own words, which a model judges.
    Judged(String),
}

impl Condition {
    pub fn is_of_price(&self) -> bool {
        use Condition::*;
        match self {
            Below(_) | Above(_) | AtMost(_) | AtLeast(_) | PriceChange | PriceDrop => true,
            Change | InStock | Appears(_) | Disappears(_) | NewItems | Judged(_) => false,
        }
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
        if let Some(limit) = Condition::read_limit(&words) {
            return limit;
        }
        let quoted = pattern!(r#"(?:["“«]|(?:^| )')([^"”»]+)(?:["”»]|'(?: |$))"#).captures(typed);
        let unquoted = match &quoted {
            Some(found) => text::fold(&typed.replacen(&found[0], " ", 1)),
            None => words.clone(),
        };
        let has = |list: &str| {
            unquoted
                .split([' ', ',', '.', '!', ':'])
                .any(|word| text::matches_any(list, word))
        };
        if has(STOCK) && is_only(&words, &format!("{STOCK}|появ*")) {
            return Condition::InStock;
        }
        if has(CHEAPER) && is_only(&words, CHEAPER) {
            return Condition::PriceDrop;
        }
        if has("price|цена") && has(NEW) && is_only(&words, NEW) {
            return Condition::PriceChange;
        }
        if has(NEW) && is_only(&words, NEW_ITEMS) {
            return Condition::NewItems;
        }
        let wanted = match &quoted {
            Some(found) => {
                let is_plain = is_only(&unquoted, &format!("{APPEARS}|{DISAPPEARS}|{TEXT}"));
                is_plain.then(|| found[1].to_owned())
            }
            None => text_without_quotes(typed),
        };
        if let Some(wanted) = wanted {
            if has(DISAPPEARS) {
                return Condition::Disappears(wanted);
            }
            if has(APPEARS) || quoted.is_some() {
                return Condition::Appears(wanted);
            }
        }
        if is_only(&words, CHANGE) && !has(MOVES) {
            if has("price|цена|цену|ценой") {
                return Condition::PriceChange;
            }
            if !has("back") {
                return Condition::Change;
            }
        }
        Condition::Judged(typed.trim().into())
    }

    /// A limit on the price, such as "below $50", in folded words.
    fn read_limit(words: &str) -> Option<Condition> {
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
            let Some(found) = wording.captures(words.trim_end_matches(['.', '!'])) else {
                continue;
            };
            let parts: Vec<&str> = found
                .iter()
                .skip(1)
                .flatten()
                .map(|part| part.as_str())
                .collect();
            if let [before, amount] = parts[..]
                && is_only(before, "")
                && let Some(price) = money::alone(amount)
            {
                return Some(condition(price));
            }
        }
        None
    }
}

/// Whether each word of the text is a filler or in `list`.
fn is_only(text: &str, list: &str) -> bool {
    text.split([' ', ',', '.', '!', ':', '?', '\'', '’'])
        .filter(|word| !word.is_empty() && *word != "s")
        .all(|word| text::matches_any(FILLER, word) || text::matches_any(list, word))
}

/// The text to look for, in "text sold out appears" or "appears: sold out".
fn text_without_quotes(typed: &str) -> Option<String> {
    let wording = pattern!(
        r"(?i)^(?:text|текст) (.+) \S+$|^(?:appears|disappears|contains|появится|исчезнет|пропадет)[: ] ?(?:текст |слово )?(.+)$"
    );
    let found = wording.captures(typed.trim())?;
    Some(found.get(1).or(found.get(2))?.as_str().to_owned())
}
