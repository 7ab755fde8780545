//! Amounts of money in any common notation: `1 299,00 ₽`, `1.299,00 €`, `$1,299.00`, `CHF 1'299.–`.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::{
    text,
    triggers::page::SEAM,
    wording::{locale, locale::Language},
};

/// Each currency's sign, and the ways in which it is written.
const CURRENCIES: [(&str, &str); 15] = [
    ("$", "us$|c$|a$|$|usd|cad|aud|dollars|долларов"),
    ("€", "€|euros|euro|eur|евро"),
    ("£", "£|gbp|pounds"),
    ("₽", "₽|рублей|рубля|рубль|руб|roubles|rubles|rub|rur|р"),
    ("₸", "₸|тенге|kzt|тг"),
    ("₴", "₴|uah|грн"),
    ("¥", "¥|￥|jpy|cny|円"),
    ("₹", "₹|inr|rs"),
    ("₺", "₺|tl"),
    ("₾", "₾|gel"),
    ("zł", "zł|pln"),
    ("Kč", "kč|czk"),
    ("kr", "kr|sek|nok|dkk"),
    ("CHF", "chf"),
    ("BYN", "byn"),
];
const NUMBER: &str = r"[0-9]{1,3}(?: [0-9]{3}(?-u:\b))+(?:[.,][0-9]+)?|[0-9]+(?:[.,'’][0-9]+)*";

/// An amount, in a currency or in none.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Price {
    pub amount: f64,
    /// The currency's sign. It is empty for a bare number.
    pub currency: String,
}

impl Price {
    pub fn new(amount: f64, currency: &str) -> Price {
        let known = CURRENCIES
            .iter()
            .find(|(_, names)| names.split('|').any(|name| name == currency.to_lowercase()));
        Price {
            amount,
            currency: known.map_or(text::line(currency, 8), |(sign, _)| sign.to_string()),
        }
    }

    pub fn show(&self, language: Language) -> String {
        let plain = self.amount.abs().to_string();
        let (whole, fraction) = plain.split_once('.').unwrap_or((&plain, ""));
        let mut number = locale::grouped(whole.parse().unwrap_or(i64::MAX), language);
        if !fraction.is_empty() {
            let width = if self.currency.is_empty() { 1 } else { 2 };
            let point = match language {
                Language::En => '.',
                Language::Ru => ',',
            };
            number += &format!("{point}{fraction:0<width$}");
        }
        let minus = if self.amount < 0.0 { "−" } else { "" };
        match self.currency.as_str() {
            "" => format!("{minus}{number}"),
            sign @ ("$" | "£" | "€" | "¥" | "₹") if language == Language::En => {
                format!("{minus}{sign}{number}")
            }
            sign => format!("{minus}{number}\u{a0}{sign}"),
        }
    }
}

/// A longer run of digits is a code, not an amount.
const MAX_PRICE: f64 = 1e18;

/// The last separator marks thousands if exactly three digits follow it, and otherwise the
/// fraction.
fn parse_number(written: &str) -> Option<f64> {
    let digits = |text: &str| {
        text.chars()
            .filter(char::is_ascii_digit)
            .collect::<String>()
    };
    let number = match written.rsplit_once(['.', ',']) {
        Some((whole, part))
            if part.len() != 3 || whole == "0" || whole.len() > 3 && digits(whole) == whole =>
        {
            format!("{}.{part}", digits(whole)).parse().ok()
        }
        _ => digits(written).parse().ok(),
    };
    number.filter(|number| *number < MAX_PRICE)
}

/// A line in the form that [`find`] reads and gives positions in.
pub fn prepared(line: &str) -> String {
    let is_space = |c: char| c.is_whitespace() && c != SEAM;
    let line = line.to_lowercase().replace(is_space, " ");
    let line = pattern!(r"([0-9])\t?€\t?\.?([0-9]{2})(?-u:\b)").replace_all(&line, "$1,$2€");
    pattern!(r"([0-9])\t?([.,])\t?([0-9])")
        .replace_all(&line, "$1$2$3")
        .replace(".–", "")
        .replace(",-", "")
}

/// Every number in a prepared line, with the currency written before or after it, if any.
pub fn find(line: &str) -> Vec<(Range<usize>, Price)> {
    let names = || CURRENCIES.iter().flat_map(|(_, names)| names.split('|'));
    let is_word = |name: &str, neighbour: Option<char>| {
        !name.starts_with(char::is_alphabetic) || !neighbour.is_some_and(char::is_alphabetic)
    };
    let mut found = Vec::new();
    let mut taken = 0;
    for written in pattern!(NUMBER).find_iter(line) {
        let before =
            line[taken.min(written.start())..written.start()].trim_end_matches([' ', '.', SEAM]);
        let after = line[written.end()..].trim_start_matches([' ', SEAM]);
        let prefix = names().find(|name| {
            before
                .strip_suffix(name)
                .is_some_and(|rest| is_word(name, rest.chars().next_back()))
        });
        let suffix = names().find(|name| {
            // In `2 $5` the sign is the next number's.
            after.strip_prefix(name).is_some_and(|rest| {
                is_word(name, rest.chars().next())
                    && !rest.starts_with(|c: char| c.is_ascii_digit())
            })
        });
        let range = match (prefix, suffix) {
            (Some(name), _) => taken + before.len() - name.len()..written.end(),
            (None, Some(name)) => written.start()..line.len() - after.len() + name.len(),
            (None, None) => written.range(),
        };
        taken = range.end;
        if let Some(amount) = parse_number(written.as_str()) {
            let currency = prefix.or(suffix).unwrap_or_default();
            found.push((range, Price::new(amount, currency)));
        }
    }
    found
}

/// The amounts in a line that have a currency.
pub fn with_currency(line: &str) -> impl Iterator<Item = Price> + use<> {
    find(&prepared(line))
        .into_iter()
        .map(|(_, price)| price)
        .filter(|price| !price.currency.is_empty())
}

/// The first number in a line, with its sign.
pub fn first(line: &str) -> Option<Price> {
    let line = prepared(line);
    let (range, mut price) = find(&line).into_iter().next()?;
    let before = line[..range.start]
        .trim_end_matches(SEAM)
        .strip_suffix(['-', '−', '–']);
    let is_negative = before.is_some_and(|before| !before.ends_with(char::is_alphanumeric));
    if is_negative {
        price.amount = -price.amount;
    }
    Some(price)
}

/// Text that is one amount and nothing else, as a person types a limit. It may be negative.
pub fn alone(text: &str) -> Option<Price> {
    let text = prepared(text.trim());
    let (sign, text) = match text.strip_prefix(['-', '−']) {
        Some(rest) => (-1.0, rest),
        None => (1.0, text.as_str()),
    };
    let (range, price) = find(text).into_iter().next()?;
    if range.start != 0 {
        return None;
    }
    let factor = match text[range.end..].trim().trim_end_matches('.') {
        "" => 1.0,
        "k" | "к" | "тыс" | "тысяч" => 1_000.0,
        _ => return None,
    };
    Some(Price {
        amount: price.amount * sign * factor,
        ..price
    })
}
