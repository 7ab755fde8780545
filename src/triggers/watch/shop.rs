//! The price and the stock of a page's own product, from what a visitor sees.

use dom_query::{Document, NodeRef};

use super::money::{self, Price};
use crate::{text, triggers::page};

const NOT_CURRENT: &str = "old|was|compare|strike*|crossed|previous|original|before|former|rrp|mrp|msrp|uvp|list|\
                           instal*|credit|monthly|financ*|split|shipping|delivery|saving*|save|cashback|bonus*|unit";
/// Before or after an amount, these say that it is not what the product costs now.
const BEFORE: &str = "was|rrp|mrp|msrp|uvp|statt|list|previously|originally|regular|save|saving*|shipping|delivery|postage|over|orders|payments|instal*|\
                      deposit|warranty|x|×|было|была|старая|скидка|выгода|эконом*|доставк*|рассрочк*|кредит*|кешбэк|кэшбэк|платеж*|самовывоз";
const AFTER: &str = "off|mo|month|monthly|mth|monat|kg|shipping|delivery|cashback|discount|x|×|мес*|кг|скидк*|бонус*|кешбэк|кэшбэк|доставк*";

/// The amount nearest to the heading that is neither struck out nor about something else.
pub fn price(page: &Document) -> Option<Price> {
    page::remove_surroundings(page);
    page::remove(page, |node| {
        node.has_name("header") || page::is_named(node, "cart|basket") && !page::is_named(node, "add|to|form")
    });
    remove_other_amounts(page);
    around_heading(page).find_map(|node| {
        let named = node.descendants_it().filter(|inner| inner.is_element() && page::is_named(inner, "price*"));
        let mut candidates = named.take(50).collect::<Vec<_>>();
        // A sale price stands after the regular one.
        candidates.sort_by_key(|inner| !page::is_named(inner, "sale|special|current|now|new|final|actual"));
        candidates.iter().chain([&node]).find_map(|inner| current(inner, false))
    })
}

/// The amount in a part that the person chose, which needs no currency.
pub fn price_in(page: &Document, part: &[NodeRef]) -> Option<Price> {
    page.select("del, s, strike").remove();
    mark_cents(page);
    part.iter().find_map(|node| current(node, false).or_else(|| current(node, true)))
}

fn remove_other_amounts(page: &Document) {
    let is_struck = |node: &NodeRef| {
        ["del", "s", "strike"].iter().any(|name| node.has_name(name))
            || node.attr("style").or(node.class()).is_some_and(|style| style.contains("line-through"))
    };
    // A wrapper may be named after one of the amounts in it.
    let holds_one = |node: &NodeRef| {
        page::lines(node)
            .iter()
            .flat_map(|line| money::find(&money::prepared(line)))
            .filter(|(_, price)| !price.currency.is_empty())
            .count()
            <= 1
    };
    page::remove(page, |node| is_struck(node) || page::is_named(node, NOT_CURRENT) && holds_one(node));
    mark_cents(page);
}

/// Cents that are only set smaller get a separator.
fn mark_cents(page: &Document) {
    let is_cents = |node: &NodeRef| {
        (node.has_name("sup") || page::is_named(node, "cents|fraction|decimals|kop*"))
            && pattern!("^[0-9]{2}$").is_match(node.text().trim())
    };
    for node in page.root().descendants_it().filter(|node| node.is_element() && is_cents(node)).collect::<Vec<_>>() {
        let before = std::iter::successors(node.prev_sibling(), NodeRef::prev_sibling)
            .map(|node| node.text())
            .find(|text| !text.trim().is_empty());
        if before.is_some_and(|before| before.trim_end().ends_with(|c: char| c.is_ascii_digit())) {
            node.set_text(format!(".{}", node.text().trim()));
        }
    }
}

/// The heading's parent, then that one's, and so on out to the whole page.
fn around_heading(page: &Document) -> impl Iterator<Item = NodeRef<'_>> {
    page.select_single("h1").nodes().first().map_or(vec![page.root()], |heading| heading.ancestors(None)).into_iter()
}

fn current(node: &NodeRef, may_be_bare: bool) -> Option<Price> {
    // The words beside an inline element belong to its line.
    let own: Vec<Price> = page::lines(node).iter().flat_map(|line| amounts(line, may_be_bare)).collect();
    let line = node.parent().filter(|parent| !may_be_bare && parent.normalized_char_count() < 200);
    let in_context: Option<Vec<Price>> =
        line.map(|parent| page::lines(&parent).iter().flat_map(|line| amounts(line, may_be_bare)).collect());
    own.into_iter().find(|price| in_context.as_ref().is_none_or(|all| all.contains(price)))
}

fn amounts(line: &str, may_be_bare: bool) -> Vec<Price> {
    let line = money::prepared(line);
    let found: Vec<_> =
        money::find(&line).into_iter().filter(|(_, price)| may_be_bare || !price.currency.is_empty()).collect();
    let words = |text: &str| {
        text.split(|c: char| !c.is_alphabetic() && c != '×')
            .filter(|word| !word.is_empty())
            .map(String::from)
            .collect::<Vec<_>>()
    };
    let is_current = |at: usize| {
        let (start, end) = (
            at.checked_sub(1).map_or(0, |before| found[before].0.end),
            found.get(at + 1).map_or(line.len(), |next| next.0.start),
        );
        let before = line[start..found[at].0.start].rsplit(['.', ',', ';', '|', '·', '(']).next().unwrap_or_default();
        let after = line[found[at].0.end..end]
            .trim_start_matches('.')
            .split(['.', ',', ';', '|', '·', '(', '+'])
            .next()
            .unwrap_or_default();
        let after = if at + 1 < found.len() && !after.trim_start().starts_with('/') && words(after).len() == 1 {
            ""
        } else {
            after
        };
        let is_offered = |text: &str| words(text).iter().any(|word| text::is("free|бесплатн*|incl*", word));
        !before.trim_end().ends_with(['−', '+'])
            && !words(before)
                .iter()
                .rev()
                .take(4)
                .take_while(|word| !text::is("now|only|теперь|сейчас", word))
                .any(|word| text::is(BEFORE, word))
            && (is_offered(after) || !words(after).iter().take(2).any(|word| text::is(AFTER, word)))
    };
    (0..found.len())
        .filter(|at| is_current(*at) && (may_be_bare || found[*at].1.amount > 0.0))
        .map(|at| found[at].1.clone())
        .collect()
}

pub fn in_stock(page: &Document) -> Option<bool> {
    page::remove_surroundings(page);
    page.select("button[disabled], [aria-disabled=true]")
        .iter()
        .filter(|button| says_stock(&button.text()) != Some(false))
        .for_each(|button| button.remove());
    around_heading(page).find_map(|node| says_stock(&page::lines(&node).join("\n")))
}

pub fn says_stock(text: &str) -> Option<bool> {
    const OUT: &str = "out of stock|not in stock|sold out|unavailable|not available|notify me when|back in stock|pre-order|coming soon|\
                       нет в наличии|не в наличии|нет в продаже|закончил|распродан|отсутствует|о поступлении|предзаказ|под заказ";
    const IN: &str = "in stock|add to cart|add to basket|add to bag|buy now|в наличии|в корзину|купить";
    let text = text::fold(text).replace(page::SEAM, " ");
    let says = |signs: &str| signs.split('|').any(|sign| text.contains(sign));
    if says(OUT) { Some(false) } else { says(IN).then_some(true) }
}
