//! Telegram posts updates to the hub.

use adjutant::testing::{sql, time::clock::MINUTE};
use serde_json::{Value, json};

use crate::{operations::command_line::fails_with, support::*};

const HEADER: &str = "x-telegram-bot-api-secret-token";

/// With the secret that Telegram was given.
fn hub() -> (TestHub, String) {
    let world = World::default()
        .with("ADJUTANT_TELEGRAM_MODE", "Webhook")
        .with("ADJUTANT_PUBLIC_URL", "https://hub.example");
    let hub = world.start();
    let secret = found("the webhook is set", || {
        Some(
            hub.telegram.state().webhook["secret_token"]
                .as_str()?
                .to_owned(),
        )
    });
    (hub, secret)
}

fn update(hub: &TestHub, text: &str) -> Value {
    hub.owner().sends(json!({ "text": text }));
    hub.telegram.state().updates.pop().unwrap()
}

#[test]
fn an_update_is_stored_before_its_200_and_counts_once() {
    let (hub, secret) = hub();
    let telegram = hub.stranger().sending(HEADER, &secret);
    let update = update(&hub, "hello");
    let gate = Gate::default();
    assert_eq!(
        hub.telegram.state().webhook["url"],
        "https://hub.example/telegram"
    );
    hub.model.script([says("never").after(&gate)]);

    assert_eq!(telegram.posts("/telegram", &update).status, 200);
    hub.restart();
    assert_eq!(telegram.posts("/telegram", &update).status, 200);

    assert_eq!(hub.owner().chat(), "> hello\n---\nok");
    assert_eq!(hub.telegram.calls("getupdates"), [(); 0].map(|()| json!(0)));
}

#[test]
fn a_post_without_the_secret_or_that_is_no_update_is_refused() {
    let (hub, secret) = hub();
    let update = update(&hub, "hello");
    let telegram = hub.stranger().sending(HEADER, &secret);
    for stranger in [
        hub.stranger(),
        hub.stranger().sending(HEADER, ""),
        hub.stranger().sending(HEADER, &secret[1..]),
    ] {
        assert_eq!(stranger.posts("/telegram", &update).status, 401);
    }
    assert_eq!(
        ["", "[]", "{}", "words"].map(|body| telegram.posts("/telegram", body).status),
        [400; 4]
    );
    assert_eq!(hub.count(sql!("SELECT count(*) FROM updates")), 0);
    lacks(&secret, TOKEN.split_once(':').unwrap().1);
}

#[test]
fn health_says_when_telegram_cannot_get_through_and_a_lost_webhook_is_set_again() {
    let (hub, _) = hub();
    hub.owner().sends(json!({ "text": "waiting" }));
    hub.telegram.state().webhook["last_error_message"] = "Connection refused".into();
    hub.telegram.state().webhook["last_error_date"] = (hub.now().0 / 1_000 + 3_600).into();
    until("it is unhealthy", || {
        hub.skip(MINUTE / 20);
        std::thread::sleep(MINUTE / 1_000);
        hub.health()
            .1
            .contains("cannot post to https://hub.example/telegram (Connection refused)")
    });

    hub.telegram.state().webhook = json!({});
    hub.skip(MINUTE);
    until("it is set again", || {
        hub.health().0 == 200 && hub.telegram.calls("setwebhook").len() == 2
    });
}

#[test]
fn going_back_to_polling_keeps_the_updates_that_wait() {
    let (hub, secret) = hub();
    hub.owner().sends(json!({ "text": "hello" }));
    hub.set("ADJUTANT_TELEGRAM_MODE", "polling");
    hub.restart();
    hub.owner().sees("ok");
    assert_eq!(
        hub.stranger()
            .sending(HEADER, &secret)
            .sends("/telegram", "{}")
            .status,
        404
    );
}

#[test]
fn it_needs_a_public_address() {
    let world = World::default()
        .with("ADJUTANT_TELEGRAM_MODE", "webhook")
        .with("TELEGRAM_API_URL", "");
    fails_with(&world, "login", "Set ADJUTANT_PUBLIC_URL");
}
