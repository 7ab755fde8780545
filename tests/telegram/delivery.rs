use adjutant::testing::time::clock::{HOUR, MINUTE, SECOND};
use serde_json::{Value, json};

use crate::support::*;

fn refuse_sends(
    hub: &TestHub,
    refusal: Refusal,
    mut which: impl FnMut(&Value) -> bool + Send + 'static,
) {
    hub.telegram.fails(move |method, fields| {
        (method == "sendmessage" && which(fields)).then(|| refusal.clone())
    });
}

/// Lets time run until the words arrive, and returns how many seconds that took.
fn seconds_until(hub: &TestHub, words: &str) -> u64 {
    let began = hub.now();
    until(words, || {
        hub.skip(SECOND);
        hub.owner().times_seen(words) > 0
    });
    hub.now().since(began).as_secs()
}

#[test]
fn flood_control_is_obeyed_and_delays_no_other_chat() {
    let hub = TestHub::start();
    let member = hub.owner().invites(200, "Max");
    let sent = hub.telegram.calls("sendmessage").len();
    let mut first = true;
    let flood =
        Refusal::new(429, "Too Many Requests: retry after 300").with(json!({ "retry_after": 300 }));
    refuse_sends(&hub, flood, move |_| std::mem::take(&mut first));
    hub.model.script([says("held back"), says("at once")]);

    hub.owner().sends(json!({ "text": "one" }));
    until("the refusal", || {
        hub.telegram.calls("sendmessage").len() > sent
    });
    member.sends(json!({ "text": "two" }));
    member.sees("at once");

    assert!(seconds_until(&hub, "held back") >= 300);
}

#[test]
fn messages_wait_out_an_outage_and_a_crash_in_order() {
    let hub = TestHub::start();
    refuse_sends(&hub, Refusal::new(502, "Bad Gateway"), |_| true);
    hub.model.script([says("first"), says("second")]);
    hub.owner().sends(json!({ "text": "a" }));
    hub.owner().sends(json!({ "text": "b" }));
    until("both are answered", || {
        hub.count(adjutant::testing::sql!("SELECT count(*) FROM messages")) == 2
    });

    hub.crash();
    hub.telegram.recovers();
    hub.restart();
    hub.settle();

    assert!(hub.owner().chat().ends_with("> b\n---\nfirst\n---\nsecond"));
}

#[test]
fn a_long_message_goes_on_from_the_part_that_failed() {
    let hub = TestHub::start();
    let mut sends = 0;
    refuse_sends(
        &hub,
        Refusal::new(500, "Internal Server Error"),
        move |_| {
            sends += 1;
            sends == 2
        },
    );
    let lines: Vec<String> = (0..900).map(|number| format!("line {number} 🦀")).collect();
    hub.model.script([says(lines.join("\n"))]);

    hub.owner().sends(json!({ "text": "go" }));
    hub.owner().sees("line 0");
    seconds_until(&hub, "line 899");

    let parts = hub.owner().heard();
    assert_eq!(
        parts
            .iter()
            .flat_map(|part| part.text.lines())
            .collect::<Vec<_>>(),
        lines
    );
    assert!(parts.len() == 3 && !parts[0].is_silent() && parts[1].is_silent());
}

#[test]
fn what_a_blocked_bot_could_not_send_arrives_when_the_person_returns() {
    let hub = TestHub::start();
    hub.owner().says("/remind in 5 minutes stretch");
    refuse_sends(
        &hub,
        Refusal::new(403, "Forbidden: bot was blocked by the user"),
        |_| true,
    );
    hub.pass(MINUTE * 5);
    hub.pass(HOUR);
    assert_eq!(hub.telegram.calls("sendmessage").len(), 2);

    hub.telegram.recovers();
    hub.owner().says("I am back");

    assert_eq!(hub.owner().times_seen("⏰ stretch"), 1);
}

#[test]
fn refused_markup_goes_plain() {
    let hub = TestHub::start();
    refuse_sends(
        &hub,
        Refusal::new(400, "Bad Request: can't parse entities"),
        |fields| fields["entities"].is_array(),
    );
    hub.model
        .script([says("**See** [this](https://example.com/a)")]);

    assert_eq!(hub.owner().asks("hi"), "See this (https://example.com/a)");
}

#[test]
fn a_message_that_telegram_will_never_take_blocks_nothing() {
    let hub = TestHub::start();
    refuse_sends(
        &hub,
        Refusal::new(400, "Bad Request: something new"),
        |fields| fields["text"] == "cursed",
    );
    hub.model.script([says("cursed")]);
    hub.owner().says("one");

    assert_eq!(hub.owner().asks("two"), "ok");
}

#[test]
fn a_deleted_task_line_is_not_sent_again() {
    let hub = TestHub::start();
    let gate = Gate::default();
    hub.model.script([says("Found.").after(&gate)]);
    hub.owner().says("/task search");
    hub.telegram.state().messages.clear();

    gate.open();
    hub.settle();

    assert_eq!(hub.owner().chat(), "Done: search\n\nFound.");
}
