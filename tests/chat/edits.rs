//! An edited message corrects what it caused.

use adjutant::testing::{sql, time::clock::HOUR};
use serde_json::json;

use crate::support::*;

#[test]
fn an_edit_moves_its_reminder_and_a_mended_word_moves_nothing() {
    let hub = TestHub::start();
    let owner = hub.owner();
    let request = owner.says("remind me tomorrow at 9 to call the bank");
    owner.edits(request, "remind me tomorrow at 11 to call the bank");
    has(owner.last().text, "11:00");
    lacks(owner.asks("/schedule"), "09:00");

    let request = owner.says("/remind in 2 hours to strech");
    hub.pass(HOUR);
    owner.edits(request, "/remind in 2 hours to stretch");
    ["stretch", "16:00"]
        .iter()
        .for_each(|words| has(owner.last().text, words));

    let heard = owner.heard().len();
    owner.edits(request, "/remind in 2 hours to stretch");
    assert_eq!(owner.heard().len(), heard);

    owner.edits(request, "how do I stretch?");
    assert_eq!(owner.last().text, "ok");
    assert_eq!(
        hub.count(sql!(
            "SELECT count(*) FROM triggers WHERE kind = 'reminder' AND state = 'on'"
        )),
        1
    );
}

#[test]
fn an_edit_reaches_its_task_its_memory_or_the_model() {
    let hub = TestHub::start();
    let owner = hub.owner();
    let request = owner.says("/task find trains to Riga");
    owner.edits(request, "/task find trains to Tartu");
    has(
        hub.model.last().last(),
        "It now reads: find trains to Tartu",
    );
    assert_eq!(hub.count(sql!("SELECT count(*) FROM tasks")), 1);

    let request = owner.says("/memory my size is 41");
    owner.edits(request, "/memory my size is 42");
    let facts = owner.asks("/memory");
    assert!(facts.contains("42") && !facts.contains("41"), "{facts}");

    hub.model.script([calls(
        "schedule",
        json!({ "action": "create", "text": "tea", "when": "in 5 minutes" }),
    )]);
    let request = owner.says("tea soon, nudge me");
    owner.edits(request, "remind me in 10 minutes to make tea");
    has(
        hub.model.last().last(),
        "edited an earlier message, which read: tea soon, nudge me",
    );
    assert_eq!(owner.times_seen("Reminder set"), 1);
}

#[test]
fn an_edit_before_the_answer_gets_one_answer_and_an_edited_answer_to_the_hub_reaches_no_model() {
    let hub = TestHub::start();
    let owner = hub.owner();
    hub.model
        .script([says("Vienna.").after(&Gate::default()), says("Canberra.")]);
    let request = owner.says("capital of Austria?");
    owner.edits(request, "capital of Australia?");
    owner.sees("Canberra.");
    assert_eq!(
        owner
            .heard()
            .iter()
            .map(|shown| shown.text.as_str())
            .collect::<Vec<_>>(),
        ["Canberra."]
    );

    owner.says("/task");
    let answer = owner.says("private words");
    owner.says("cancel");
    owner.edits(answer, "other private words");
    has(owner.last().text, "Send the change as a new message");
    assert_eq!(hub.model.asked().len(), 2);
}

#[test]
fn an_edit_that_the_hub_cannot_read_leaves_its_reminder_standing() {
    let hub = TestHub::start();
    let owner = hub.owner();
    let reminders = "SELECT count(*) FROM triggers WHERE kind = 'reminder' AND state = 'on'";
    let message = owner.says("remind me tomorrow at 9 to call mom");

    owner.edits(
        message,
        "remind me tomorrow at 9 to call mom. also whats 15% of 840",
    );

    has(hub.model.last().last(), "whats 15% of 840");
    assert_eq!(
        (hub.count(sql!(reminders)), owner.times_seen("deleted")),
        (1, 0)
    );
}

#[test]
fn a_task_gets_the_message_that_it_replies_to_and_the_title_of_its_edit() {
    let hub = TestHub::start();
    let owner = hub.owner();
    owner.says("hello");
    let mut quoted = owner.last().as_message();
    quoted["text"] = "the earth is flat".into();

    let message = owner.posts(json!({ "text": "/task check this", "reply_to_message": quoted }));
    has(hub.model.last().text(), "the earth is flat");
    owner.edits(message, "/task refute this");

    owner.sees("Done: refute this");
}
