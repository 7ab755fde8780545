use serde_json::json;

use crate::support::*;

const GROUP: i64 = -1001;

#[test]
fn in_a_group_the_bot_serves_only_paired_people_who_address_it() {
    let hub = TestHub::start();
    let owner = hub.owner().in_group(GROUP, Some(7));
    owner.says("lunch, anyone?");
    owner.says("/tasks@other_bot");
    Person::new(&hub, 666, "Eve")
        .in_group(GROUP, Some(7))
        .says("just chatting");
    assert!(owner.heard().is_empty());

    let request = owner.says("@Test_Bot, what is 2+2?");
    assert_eq!(
        (
            owner.last().reply_to(),
            &owner.last().fields["message_thread_id"]
        ),
        (Some(request), &json!(7))
    );
    assert!(hub.model.last().last().ends_with("]\nwhat is 2+2?"));

    owner.replies(&owner.last(), "sure?");
    Person::new(&hub, 666, "Eve")
        .in_group(GROUP, Some(7))
        .says("@test_bot hello");
    has(owner.last().text, "private assistant");
    assert_eq!(hub.model.asked().len(), 2);
}

#[test]
fn nothing_private_is_shown_in_a_group() {
    let hub = TestHub::start();
    let private = hub.owner();
    let public = hub.owner().in_group(GROUP, None);
    for text in [
        "/memory a secret",
        "/task a secret",
        "/remind in 5 minutes a secret",
        "a secret",
    ] {
        private.says(text);
    }

    for command in ["/memory", "/settings", "/people"] {
        has(public.asks(command), "That is private");
    }
    for command in ["/tasks", "/tasks #1", "/tasks schedules", "/schedule"] {
        public.says(command);
    }
    hub.model
        .script([calls("status", json!({ "of": "tasks" }))
            .and_calls("status", json!({ "of": "schedules" }))]);
    public.says("@test_bot what do you know?");

    lacks(public.chat(), "secret");
    lacks(hub.model.last().text(), "secret");
}

#[test]
fn a_slow_answer_grows_in_one_message() {
    let hub = TestHub::start();
    let owner = hub.owner().in_group(GROUP, None);
    let gate = Gate::default();
    hub.model
        .script([says("The first half").then(&gate, " and the second.")]);

    owner.says("@test_bot tell me");
    owner.sees("The first half");
    gate.open();
    hub.settle();

    assert_eq!(
        owner.chat(),
        "> @test_bot tell me\n---\nThe first half and the second."
    );
}

#[test]
fn nobody_but_an_owner_uses_anothers_buttons() {
    let hub = TestHub::start();
    let owner = hub.owner().in_group(GROUP, None);
    let member = hub.owner().invites(200, "Max").in_group(GROUP, None);
    owner.says("/remind in 5 minutes stretch");
    has(member.presses("Cancel").unwrap(), "someone else’s");

    hub.model.script([says("never").after(&Gate::default())]);
    member.says("/task run away");
    assert_eq!(owner.presses("Cancel"), None);
    has(owner.sees("run away").text, "cancelled");
}

#[test]
fn a_group_that_gets_a_new_id_keeps_its_reminders() {
    let hub = TestHub::start();
    hub.owner()
        .in_group(-5, None)
        .says("/remind in 5 minutes stretch");
    let moved = Refusal::new(
        400,
        "Bad Request: group chat was upgraded to a supergroup chat",
    );
    let moved = moved.with(json!({ "migrate_to_chat_id": GROUP }));
    hub.telegram
        .fails(move |_, fields| (fields["chat_id"] == -5).then(|| moved.clone()));

    hub.pass(adjutant::testing::time::clock::HOUR);

    has(hub.owner().in_group(GROUP, None).last().text, "⏰ stretch");
}

#[test]
fn in_quiet_hours_a_groups_alert_comes_to_the_group_without_sound() {
    let hub = TestHub::start();
    let owner = hub.owner().in_group(GROUP, None);
    owner.says(&format!("/watch {}", hub.site.page("/p", "<p>Closed")));
    hub.site.page("/p", "<p>Open");
    hub.pass_to("2027-05-13T02:00:00+02:00");
    assert!(owner.sees("＋ Open").is_silent());
}

#[test]
fn a_reply_to_the_bots_picture_addresses_it() {
    let hub = TestHub::start();
    let owner = hub.owner().in_group(GROUP, None);
    owner.says("/tasks");
    let mut picture = owner.last().as_message();
    picture.as_object_mut().unwrap().remove("text");
    picture["photo"] = json!([{ "file_id": "p", "file_unique_id": "u", "width": 1, "height": 1 }]);

    owner.posts(json!({ "text": "what is this?", "reply_to_message": picture }));

    has(hub.model.last().last(), "what is this?");
}
