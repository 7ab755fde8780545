//! The price and the stock of a page's own product, from what a visitor sees.

use dom_query::{Document, NodeRef};

use super::money::{self, Price};
use crate::{text, triggers::page};

/// An element with one of these names holds some other amount than the price.
const NOT_CURRENT: &str = "old|was|compare|strike*|crossed|previous|original|before|former|rrp|\
    mrp|msrp|uvp|list|instal*|credit|monthly|financ*|split|shipping|delivery|saving*|save|\
    cashback|bonus*|unit|badge|review*|rating*|count";
/// Before or after an amount, these say that it is not what the product costs now.
const BEFORE: &str = "was|rrp|mrp|msrp|uvp|statt|list|previously|originally|regular|save|saving*|\
    shipping|delivery|postage|over|orders|spend|payments|instal*|deposit|warranty|x|×|было|была|\
    старая|скидка|выгода|эконом*|доставк*|рассрочк*|кредит*|кешбэк|кэшбэк|платеж*|самовывоз";
const AFTER: &str = "off|mo|month|monthly|mth|monat|kg|shipping|delivery|cashback|discount|x|×|\
    мес*|кг|скидк*|бонус*|кешбэк|кэшбэк|доставк*";

/// The amount nearest to the heading that is neither struck out nor about something else.
pub fn price(page: &Document) -> Option<Price> {
    remove_neighbours(page);
    page::remove(page, |node| {
        node.has_name("header")
            || page::is_named(node, "cart|basket") && !page::is_named(node, "add|to|form")
    });
    remove_other_amounts(page);
    around_heading(page).find_map(|node| {
        let named = node
            .descendants_it()
            .filter(|inner| inner.is_element() && page::is_named(inner, "price*"));
        let mut candidates = named.take(50).collect::<Vec<_>>();
        // A sale price stands after the regular one.
        candidates.sort_by_key(|inner| {
            !page::is_named(
                inner,
                "sale|special|discounted|promo|current|now|new|final|actual",
            )
        });
        candidates
            .iter()
            .chain([&node])
            .find_map(|inner| current_price_in(inner))
    })
}

/// The amount in a part that the person chose, which needs no currency.
pub fn price_in(page: &Document, part: &[NodeRef]) -> Option<Price> {
    remove_other_amounts(page);
    // A node that has been taken out counts only if it is all that was chosen.
    let (kept, taken): (Vec<&NodeRef>, Vec<_>) = part
        .iter()
        .partition(|node| node.ancestors_it(None).any(|above| above.is_document()));
    let nodes = if kept.is_empty() { taken } else { kept };
    let lines: Vec<String> = nodes.into_iter().flat_map(page::lines).collect();
    let alone = lines.first().and_then(|line| money::alone(line));
    alone
        .or_else(|| lines.iter().flat_map(|line| current_amounts(line)).next())
        .or_else(|| lines.iter().find_map(|line| money::first(line)))
}

/// Other products stand in links, or under headings of their own.
fn remove_neighbours(page: &Document) {
    page::remove_surroundings(page);
    if !page.select_single("h1").exists() {
        return;
    }
    page::remove_sections(page, |heading, words, section| {
        let stands_apart = heading
            .parent()
            .is_some_and(|parent| !parent.children_it(false).any(|child| child.has_name("h1")));
        let has_link = || {
            section.iter().any(|node| {
                node.has_name("a") || node.descendants_it().any(|inner| inner.has_name("a"))
            })
        };
        let is_own = words
            .split_whitespace()
            .any(|word| text::matches_any("price*|buy|offer*|цена|стоимость|купить", word))
            || !current_amounts(words).is_empty();
        let opens_own_box = stands_apart
            && section.iter().any(|node| node.is_element())
            && heading.prev_element_sibling().is_none();
        !is_own && (opens_own_box || has_link())
    });
    page::remove(page, |node| {
        node.has_name("a")
            && says_stock(&node.text()).is_none()
            && node.text().split_whitespace().count() > 2
            && !current_amounts(&node.text()).is_empty()
    });
}

fn remove_other_amounts(page: &Document) {
    let is_struck = |node: &NodeRef| {
        ["del", "s", "strike"]
            .iter()
            .any(|name| node.has_name(name))
            || node
                .attr("style")
                .or(node.class())
                .is_some_and(|style| style.contains("line-through"))
    };
    // A wrapper may be named after one of the amounts in it.
    let holds_one = |node: &NodeRef| {
        page::lines(node)
            .iter()
            .flat_map(|line| money::with_currency(line))
            .count()
            <= 1
    };
    page::remove(page, |node| {
        is_struck(node) || page::is_named(node, NOT_CURRENT) && holds_one(node)
    });
    mark_cents(page);
}

/// Cents that are only set smaller get a separator.
fn mark_cents(page: &Document) {
    let is_cents = |node: &NodeRef| {
        (node.has_name("sup")
            || node.has_name("small")
            || page::is_named(node, "cents|fraction|decimals|kop*"))
            && pattern!("^[0-9]{2}$").is_match(node.text().trim())
    };
    let cents: Vec<_> = page
        .root()
        .descendants_it()
        .filter(|node| node.is_element() && is_cents(node))
        .collect();
    for node in cents {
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
    page.select_single("h1")
        .nodes()
        .first()
        .map_or(vec![page.root()], |heading| heading.ancestors(None))
        .into_iter()
}

fn current_price_in(node: &NodeRef) -> Option<Price> {
    let all = |node: &NodeRef| {
        page::lines(node)
            .iter()
            .flat_map(|line| current_amounts(line))
            .collect::<Vec<_>>()
    };
    // The words beside an inline element belong to its line.
    let in_context = node
        .parent()
        .filter(|parent| parent.normalized_char_count() < 200)
        .map(|parent| all(&parent));
    all(node)
        .into_iter()
        .find(|price| in_context.as_ref().is_none_or(|all| all.contains(price)))
}

/// The amounts in a line that may be what the product costs now.
fn current_amounts(line: &str) -> Vec<Price> {
    let line = money::prepared(line);
    let found: Vec<_> = money::find(&line)
        .into_iter()
        .filter(|(_, price)| !price.currency.is_empty())
        .collect();
    let mut prices = Vec::new();
    for (at, (range, price)) in found.iter().enumerate() {
        let start = at
            .checked_sub(1)
            .map_or(0, |previous| found[previous].0.end);
        let next = found.get(at + 1).map(|(next, _)| next.start);
        let before = &line[start..range.start];
        let after = &line[range.end..next.unwrap_or(line.len())];
        if price.amount > 0.0
            && !is_ruled_out_by_prefix(before)
            && !is_ruled_out_by_suffix(after, next.is_some())
        {
            prices.push(price.clone());
        }
    }
    prices
}

/// Whether the text before an amount makes it a discount, a surcharge, a unit price or an old one.
fn is_ruled_out_by_prefix(before: &str) -> bool {
    let clause = before
        .rsplit(['.', ',', ';', '|', '·', '('])
        .next()
        .unwrap_or_default();
    let has_sign = clause.trim_end().ends_with(['−', '+']) || clause.ends_with('-');
    let by_measure = pattern!(r"(за|per) [0-9 ]*(л|мл|кг|г|kg|g|l|litre|liter|lb|oz)[^a-zа-я]*$");
    let has_label = words_of(clause)
        .rev()
        .take(4)
        .take_while(|word| !text::matches_any("now|only|теперь|сейчас", word))
        .any(|word| text::matches_any(BEFORE, word));
    has_sign || has_label || by_measure.is_match(clause)
}

/// Whether the text after an amount makes it a discount, an instalment or the cost of delivery.
fn is_ruled_out_by_suffix(after: &str, has_next_amount: bool) -> bool {
    let clause = after
        .trim_start_matches('.')
        .split(['.', ',', ';', '|', '·', '(', '+'])
        .next()
        .unwrap_or_default();
    // A single word between two amounts is the label of the second.
    if has_next_amount && !clause.trim_start().starts_with('/') && words_of(clause).count() == 1 {
        return false;
    }
    let is_included = words_of(clause).any(|word| text::matches_any("free|бесплатн*|incl*", word));
    !is_included
        && words_of(clause)
            .take(2)
            .any(|word| text::matches_any(AFTER, word))
}

fn words_of(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(|c: char| !c.is_alphabetic() && c != '×')
        .filter(|word| !word.is_empty())
}

pub fn in_stock(page: &Document) -> Option<bool> {
    remove_neighbours(page);
    page::remove(page, |node| {
        (node.has_attr("disabled") || &*node.attr_or("aria-disabled", "") == "true")
            && says_stock(&node.text()) != Some(false)
    });
    around_heading(page).find_map(|node| says_stock(&page::lines(&node).join("\n")))
}

/// Only a line that is about the product's own stock counts, and "out" outweighs a button to buy.
pub fn says_stock(text: &str) -> Option<bool> {
    let opening = pattern!(
        r"^[^a-zа-я0-9]*((availability|stock|status|наличие|статус): ?|(sorry|this item is|this product is|currently|temporarily|товара?|сейчас|временно),? )*"
    );
    let out = pattern!(
        r"^(out of stock|not in stock|no longer (in stock|available|sold)|0 (left )?in stock|sold out|unavailable|not available$|(notify|email|tell) me when|pre-?order|coming soon|back in stock (soon|on|in)|нет в наличии|не в наличии|нет в продаже|закончил|распродан|отсутствует|сообщить|уведомить|ожидается|предзаказ|под заказ)"
    );
    let there = pattern!(
        r"^((only )?[0-9]+ (left )?|back |есть )?(in stock|в наличии)|^(add to (cart|basket|bag)|buy now|(добавить )?в корзину|купить( сейчас)?$)"
    );
    let text = text::fold(text);
    let phrases = text
        .split(['\n', page::SEAM, '.', '!'])
        .map(|phrase| opening.replace(phrase.trim(), "").into_owned());
    phrases
        .filter_map(|phrase| {
            if out.is_match(&phrase) {
                Some(false)
            } else {
                there.is_match(&phrase).then_some(true)
            }
        })
        .min()
}
