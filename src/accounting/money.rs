//! Amounts of money, which are integer micro-dollars everywhere else.

use crate::text;

pub const DOLLAR: i64 = 1_000_000;
/// Sums of amounts this large still fit their integer.
const MAX_DOLLARS: f64 = 1e9;

/// Micro-dollars, or `None` for what is negative or not a number. An absurd amount becomes merely a
/// huge one.
pub fn from_dollars(dollars: f64) -> Option<i64> {
    (dollars >= 0.0).then(|| (dollars.min(MAX_DOLLARS) * DOLLAR as f64).round() as i64)
}

/// Dollars as people type them. `None` also for `1.000`, which is one or a thousand.
pub fn parse(typed: &str) -> Option<i64> {
    let typed = text::fold(typed).replace(char::is_whitespace, "");
    let found =
        pattern!(r"^\$?([0-9]+|[1-9][0-9]{0,2}(?:,[0-9]{3})+)(?:[.,]([0-9]{1,2}))?(?:\$|usd|dollars?|долл[а-я]*\.?)?$")
            .captures(&typed)?;
    let cents = found.get(2).map_or("0", |cents| cents.as_str());
    let whole = found[1].replace(',', "");
    from_dollars(format!("{whole}.{cents}").parse().ok()?)
}

pub fn dollars(micro: i64) -> String {
    match (micro + 5_000) / 10_000 {
        0 if micro > 0 => "<$0.01".into(),
        cents => format!("${}.{:02}", cents / 100, cents % 100),
    }
}

/// An amount with no cents when it has none, as a limit or an estimate is written.
pub fn round_dollars(micro: i64) -> String {
    dollars(micro).trim_end_matches(".00").into()
}
