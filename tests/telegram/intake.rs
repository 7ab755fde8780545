use adjutant::testing::{sql, time::clock::SECOND};
use serde_json::json;

use crate::support::*;

#[test]
fn an_update_that_cannot_be_parsed_is_kept_and_blocks_nothing() {
    let hub = TestHub::start();
    hub.owner().says("/help");
    hub.telegram.update(
        json!({ "message": { "from": { "id": OWNER }, "date": "yesterday", "text": "keep me" } }),
    );
    hub.telegram.update(json!({ "message": 7 }));

    assert_eq!(hub.owner().asks("hello"), "ok");

    let kept: Vec<(String,)> = hub.rows(sql!(
        "SELECT payload FROM updates WHERE payload IS NOT NULL ORDER BY id"
    ));
    assert_eq!(kept.len(), 2);
    has(&kept[0].0, "keep me");
}

#[test]
fn an_update_delivered_twice_is_handled_once() {
    let hub = TestHub::start();
    let chat = json!({ "id": OWNER, "type": "private" });
    let from = json!({ "id": OWNER, "is_bot": false, "first_name": "Olga" });
    let update = hub
        .telegram
        .update(json!({ "message": { "message_id": 1, "date": 1, "chat": chat, "from": from, "text": "hi" } }));
    hub.settle();

    hub.restart();
    hub.telegram.update(update);
    hub.settle();

    assert_eq!((hub.model.asked().len(), hub.owner().heard().len()), (1, 1));
}

#[test]
fn an_unknown_entity_does_not_hide_the_text_and_a_hidden_link_is_passed_on() {
    let hub = TestHub::start();
    let entities = json!([
        { "type": "hologram", "offset": 0, "length": 2 },
        { "type": "text_link", "offset": 8, "length": 4, "url": "https://example.com/a" },
    ]);

    hub.owner()
        .posts(json!({ "text": "🦀 read this", "entities": entities }));

    has(hub.model.last().last(), "🦀 read this");
    has(hub.model.last().last(), "https://example.com/a");
}

#[test]
fn what_has_nothing_to_read_gets_a_message_that_says_so() {
    let hub = TestHub::start();
    hub.owner().posts(json!({ "text": "" }));
    has(hub.owner().last().text, "Send text, a voice note");
}

#[test]
fn commands_work_as_people_type_them() {
    let hub = TestHub::start();
    for typed in [
        "/TASKS",
        "/tasks@Test_Bot",
        "  /tasks \n",
        "\u{feff}/tasks",
        "/tasks.",
    ] {
        has(hub.owner().asks(typed), "0 active");
    }
    assert_eq!(hub.owner().asks("/etc/hosts is what?"), "ok");
    assert_eq!(hub.owner().asks("a nul \0 inside"), "ok");
}

#[test]
fn a_polling_conflict_shows_in_health_and_passes() {
    let hub = TestHub::start();
    hub.owner().says("/help");
    assert_eq!(hub.health().0, 200);

    let conflict = Refusal::new(409, "Conflict: terminated by other getUpdates request");
    hub.telegram
        .fails(move |method, _| (method == "getupdates").then(|| conflict.clone()));
    until("health says so", || hub.health().0 == 503);
    has(hub.health().1, "another program is polling");

    hub.telegram.recovers();
    hub.owner().sends(json!({ "text": "still there?" }));
    until("it is well again", || {
        hub.skip(SECOND);
        hub.health().0 == 200
    });
    hub.owner().sees("ok");
}

#[test]
fn a_leftover_webhook_is_removed() {
    let world = World::default();
    let mut is_set = true;
    world.telegram.fails(move |method, _| {
        is_set &= method != "deletewebhook";
        (is_set && method == "getupdates").then(|| {
            Refusal::new(
                409,
                "Conflict: can't use getUpdates method while webhook is active",
            )
        })
    });
    assert_eq!(world.start().owner().asks("hello"), "ok");
}
