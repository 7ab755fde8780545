//! What a shop says of its product in markup: JSON-LD, then microdata, then meta tags.

use std::collections::HashSet;

use dom_query::Document;
use serde_json::Value;

use super::money::{self, Price};
use crate::{text, triggers::page};

#[derive(Default)]
pub struct ProductOffer {
    pub price: Option<Price>,
    pub in_stock: Option<bool>,
}

/// It needs the page with its scripts and head still in it, and takes out what is not about its
/// subject.
pub fn offer(page: &Document) -> ProductOffer {
    let linked = linked_data(page);
    let meta = |names: &[&str]| {
        names.iter().find_map(|name| {
            page.select(&format!("meta[property='{name}'], meta[name='{name}']"))
                .attr("content")
        })
    };
    let tagged = ProductOffer {
        price: meta(&[
            "product:sale_price:amount",
            "product:price:amount",
            "og:price:amount",
        ])
        .and_then(|amount| {
            price(
                &amount,
                &meta(&["product:price:currency", "og:price:currency"]).unwrap_or_default(),
            )
        }),
        in_stock: meta(&["product:availability", "og:availability"])
            .and_then(|word| availability(&word)),
    };
    let all = [linked, microdata(page), tagged];
    ProductOffer {
        price: all.iter().find_map(|offer| offer.price.clone()),
        in_stock: all.iter().find_map(|offer| offer.in_stock),
    }
}

/// Markup should have a plain number with a dot, and often does not. Zero stands for no price.
fn price(amount: &str, currency: &str) -> Option<Price> {
    // `1.299` may be either.
    if pattern!(r"^[1-9][0-9]{0,2}\.[0-9]{3}$").is_match(amount.trim()) {
        return None;
    }
    let plain = amount
        .trim()
        .parse()
        .ok()
        .map(|amount| Price::new(amount, currency));
    let price = plain.or_else(|| {
        money::find(&money::prepared(amount))
            .into_iter()
            .next()
            .map(|(_, price)| price)
    })?;
    Some(if currency.is_empty() {
        price
    } else {
        Price::new(price.amount, currency)
    })
    .filter(|price| price.amount > 0.0 && price.amount.is_finite())
}

fn availability(word: &str) -> Option<bool> {
    match word
        .rsplit('/')
        .next()?
        .to_lowercase()
        .replace([' ', '_'], "")
        .as_str()
    {
        "instock" | "limitedavailability" | "onlineonly" | "instoreonly" => Some(true),
        "outofstock" | "oos" | "soldout" | "preorder" | "presale" | "backorder"
        | "discontinued" => Some(false),
        _ => None,
    }
}

fn each(value: &Value) -> &[Value] {
    value
        .as_array()
        .map_or(std::slice::from_ref(value), Vec::as_slice)
}

fn linked_data(page: &Document) -> ProductOffer {
    let scripts = page.select("script[type='application/ld+json' i]");
    // Shops leave raw line breaks inside strings.
    let documents: Vec<Value> = scripts
        .nodes()
        .iter()
        .filter_map(|script| {
            serde_json::from_str(&script.text().replace(['\n', '\r', '\t'], " ")).ok()
        })
        .collect();
    let tops = documents
        .iter()
        .flat_map(each)
        .flat_map(|top| [top].into_iter().chain(each(&top["@graph"])));
    let is_product = |thing: &&Value| {
        thing["@type"].to_string().contains("Product") || thing.get("offers").is_some()
    };
    let products: Vec<&Value> = tops
        .flat_map(|top| [top, &top["mainEntity"]])
        .filter(is_product)
        .collect();

    let heading = text::fold(&text::line(&page.select_single("h1").text(), 300));
    let name = |product: &Value| {
        text::fold(&text::line(
            product["name"].as_str().unwrap_or_default(),
            300,
        ))
    };
    let is_akin = |product: &&&Value| {
        !name(product).is_empty()
            && (heading.contains(&name(product)) || name(product).contains(&heading))
    };
    let shares_a_word = |name: String| {
        name.is_empty()
            || heading.is_empty()
            || name
                .split(|c: char| !c.is_alphanumeric())
                .any(|word| word.len() > 1 && heading.contains(word))
    };
    let only = products.first().filter(|first| {
        shares_a_word(name(first)) && products.iter().all(|other| name(other) == name(first))
    });
    let own = products
        .iter()
        .find(|product| name(product) == heading)
        .or(only)
        .or_else(|| {
            products
                .iter()
                .find(is_akin)
                .filter(|_| !heading.is_empty())
        });
    let Some(product) = own else {
        return ProductOffer::default();
    };

    let variants = [*product].into_iter().chain(each(&product["hasVariant"]));
    let offers = variants
        .flat_map(|variant| each(&variant["offers"]))
        .flat_map(|offer| [offer].into_iter().chain(each(&offer["offers"])));
    let offers: Vec<ProductOffer> = offers.map(linked_offer).collect();
    let in_stock = offers.iter().filter_map(|offer| offer.in_stock).max();
    let on_sale = offers
        .into_iter()
        .filter(|offer| in_stock != Some(true) || offer.in_stock != Some(false));
    let prices: Vec<Price> = on_sale.filter_map(|offer| offer.price).collect();
    let comparable = prices
        .iter()
        .filter(|price| price.currency == prices[0].currency);
    ProductOffer {
        price: comparable
            .min_by(|a, b| a.amount.total_cmp(&b.amount))
            .cloned(),
        in_stock,
    }
}

fn linked_offer(offer: &Value) -> ProductOffer {
    let is_current = |specification: &&Value| {
        ["priceType", "billingDuration", "validForMemberTier"]
            .iter()
            .all(|mark| {
                specification
                    .get(mark)
                    .is_none_or(|kind| kind.to_string().contains("SalePrice"))
            })
    };
    let stated = |holder: &Value| {
        let amount = ["price", "lowPrice"]
            .iter()
            .find_map(|name| holder.get(name))?;
        let currency = holder
            .get("priceCurrency")
            .or(offer.get("priceCurrency"))
            .and_then(Value::as_str);
        price(
            &amount.as_str().map_or(amount.to_string(), String::from),
            currency.unwrap_or_default(),
        )
    };
    let price = stated(offer).or_else(|| {
        each(&offer["priceSpecification"])
            .iter()
            .filter(is_current)
            .find_map(stated)
    });
    ProductOffer {
        price,
        in_stock: offer["availability"].as_str().and_then(availability),
    }
}

fn microdata(page: &Document) -> ProductOffer {
    page::remove_surroundings(page);
    let products = page.select("[itemtype*='schema.org/Product']");
    if products.iter().any(|product| product.select("h1").exists()) || products.length() > 1 {
        let others: HashSet<_> = products.nodes().iter().map(|node| node.id).collect();
        page::remove(page, |node| others.contains(&node.id));
    }
    page.select("del, s, strike").remove();
    let property = |names: &str| {
        let node = *page.select_single(names).nodes().first()?;
        Some(
            node.attr("content")
                .or(node.attr("href"))
                .unwrap_or_else(|| node.text()),
        )
    };
    let currency = property("[itemprop=priceCurrency]").unwrap_or_default();
    ProductOffer {
        price: property("[itemprop=price], [itemprop=lowPrice]")
            .and_then(|amount| price(&amount, currency.trim())),
        in_stock: property("[itemprop=availability]").and_then(|word| availability(word.trim())),
    }
}
