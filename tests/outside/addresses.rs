//! An address is judged as what would be fetched, however it is spelt.

use adjutant::testing::fetch::{address, appears_in};
use proptest::{prelude::*, sample::select};
use serde_json::json;

use crate::support::*;

/// Spellings that mix a given server with another, in the ways that make parsers disagree.
fn spellings(given: String, other: String) -> impl Strategy<Value = String> {
    let schemes = [
        "http://",
        "http:",
        "http:/",
        "HTTP://",
        "http:\\\\",
        "http:///",
        "//",
        "",
        " http://",
        "ht\ttp://",
    ];
    let joints = [
        "@",
        ":@",
        "\\@",
        "#@",
        "?@",
        "%40",
        "/",
        "\\",
        "#",
        "?x=://",
        "/steal?pin=1&x=://",
        ".",
        "%2f",
        "\n",
        " ",
    ];
    let paths = [
        "",
        "/given",
        "/given/",
        "/given?pin=1",
        "/x/../given",
        "/given/../x",
        "/given#pin",
        "\\given",
        "/given/1",
    ];
    let host = || select(vec![given.clone(), other.clone()]);
    let second = prop::option::of((select(joints.to_vec()), host()));
    (
        select(schemes.to_vec()),
        host(),
        second,
        select(paths.to_vec()),
    )
        .prop_map(|(scheme, host, second, path)| {
            let second = second
                .map(|(joint, host)| format!("{joint}{host}"))
                .unwrap_or_default();
            format!("{scheme}{host}{second}{path}")
        })
}

proptest! {
    #![proptest_config(seeded(4_000))]

    #[test]
    fn what_counts_as_given_is_a_request_for_that_very_page(spelling in spellings("shop.example".into(), "evil.example".into())) {
        if let Some(url) = address(&spelling).ok().filter(|url| appears_in("see (https://shop.example/given).", url)) {
            let request = reqwest::Request::new(reqwest::Method::GET, url);
            let sent = request.url();
            prop_assert_eq!((sent.authority(), sent.path().trim_end_matches('/'), sent.query()), ("shop.example", "/given", None));
        }
    }
}

#[test]
fn no_spelling_reaches_another_server_or_page_unasked() {
    let other = Site::default();
    let world = World::default();
    world.set(
        "ADJUTANT_ALLOW_LOCAL",
        format!("{},{}", other.url, world.site.url),
    );
    world.set("ADJUTANT_MODEL_PRICE", "0,0");
    let hub = world.start();
    let given = hub.site.page("/given", "A page.");
    let server = |site: &Site| site.url["http://".len()..].to_owned();
    let strategy = spellings(server(&hub.site), server(&other));
    hub.owner().says("/memory my PIN is 1234");

    let tried = proptest::test_runner::TestRunner::new(seeded(8)).run(
        &prop::collection::vec(strategy, 25),
        |spelt| {
            let fetches =
                |reply: Reply, url: &String| reply.and_calls("fetch_url", json!({ "url": url }));
            hub.model.script([
                fetches(says(""), &given),
                spelt.iter().fold(says(""), fetches),
            ]);
            hub.owner().says("/new");
            hub.owner().says(&format!("read {given}"));
            Ok(())
        },
    );

    tried.unwrap();
    assert_eq!(other.visits(), [""; 0]);
    assert!(
        hub.site
            .visits()
            .iter()
            .all(|visit| visit.trim_end_matches('/') == "/given"),
        "{:?}",
        hub.site.visits()
    );
    assert!(
        hub.site.visits().len() > 8 && hub.browser().queue().len() > 8,
        "both ways have to be taken"
    );
}
