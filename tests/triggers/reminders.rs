use adjutant::testing::{
    sql,
    time::clock::{DAY, HOUR, MINUTE, SECOND},
};
use serde_json::json;

use crate::support::*;

#[test]
fn a_reminder_needs_no_model_and_can_be_snoozed() {
    for (language, request, snooze, done) in [
        (
            "en",
            "Remind me tomorrow at 9 to call the bank",
            "Snooze 10 min",
            "Done",
        ),
        (
            "ru",
            "Напомни завтра в 9 позвонить в банк",
            "Через 10 мин",
            "Готово",
        ),
    ] {
        let hub = TestHub::start();
        let owner = hub.owner().speaking(language);
        owner.says(request);
        hub.pass_to("2027-05-13T08:59:59+02:00");
        assert_eq!(owner.heard().len(), 1);

        hub.pass(SECOND);
        owner.presses(snooze);
        hub.pass(MINUTE * 10);
        owner.presses(done);
        hub.pass(DAY * 2);

        insta::assert_snapshot!(format!("reminder_{language}"), owner.chat());
        assert!(hub.model.asked().is_empty());
    }
}

#[test]
fn a_paused_reminder_is_listed_with_its_date() {
    let hub = TestHub::start();
    let owner = hub.owner();
    owner.says("remind me tomorrow at 9 to call the bank");
    owner.manages("/schedule", &["Turn off"]);
    has(owner.asks("/schedule"), "Thursday, 13 May, 09:00 · off");
}

#[test]
fn a_time_in_the_past_is_refused() {
    let hub = TestHub::start();
    has(
        hub.owner().asks("remind me today at 13:00 to eat"),
        "Wednesday, 12 May, 13:00 is in the past",
    );
    assert_eq!(
        hub.count(sql!(
            "SELECT count(*) FROM triggers WHERE kind = 'reminder'"
        )),
        0
    );
}

#[test]
fn in_quiet_hours_a_reminder_is_soundless_unless_told_to_ring() {
    let hub = TestHub::start();
    let owner = hub.owner();
    has(
        owner.asks("remind me at 23:30 to lock up"),
        "it will be soundless",
    );
    owner.says("remind me at 23:30 to take the pill");
    owner.presses("Ring anyway");
    has(owner.last().text, "will ring anyway");

    hub.pass_to("2027-05-12T23:30:00+02:00");

    assert!(owner.sees("⏰ lock up").is_silent() && !owner.sees("⏰ take the pill").is_silent());
    owner.says("/help");
    assert!(owner.last().is_silent());
}

#[test]
fn each_slot_comes_once_through_restarts_listing_and_edits() {
    let hub = TestHub::start();
    let owner = hub.owner();
    owner.says("remind me every 5 minutes to blink");
    for round in 1..=30 {
        hub.pass(MINUTE * 5);
        match round % 3 {
            0 => hub.restart(),
            1 => has(owner.asks("/schedule"), "Every 5 minutes"),
            _ => {
                hub.model.script([calls(
                    "schedule",
                    json!({ "action": "change", "id": 2, "text": format!("blink {round}") }),
                )]);
                owner.says("reword it");
            }
        }
        hub.settle();
        assert_eq!(
            owner
                .heard()
                .iter()
                .filter(|shown| shown.text.starts_with("⏰ blink"))
                .count(),
            round
        );
    }
}

#[test]
fn slots_missed_while_off_are_caught_up_once_and_marked_late() {
    let hub = TestHub::start();
    hub.owner().says("remind me every day at 12:30 to eat");
    hub.crash();
    hub.pass(DAY * 5);

    hub.restart();
    hub.settle();

    assert_eq!(hub.owner().times_seen("⏰"), 1);
    assert_eq!(
        hub.owner().last().text,
        "⏰ eat\nLate: it was due on Monday, 17 May, 12:30."
    );
}

#[test]
fn a_new_zone_moves_recurring_schedules_and_says_so() {
    let hub = TestHub::start();
    let owner = hub.owner();
    owner.says("remind me every day at 9 to stretch");
    owner.says("remind me in 2 hours to call");

    has(
        owner.asks("/settings timezone Asia/Almaty"),
        "1 recurring schedule has moved",
    );

    let list = owner.asks("/schedule");
    has(&list, "call · Wednesday, 12 May, 19:00");
    has(&list, "Next: Thursday, 13 May, 09:00");
    hub.pass_to("2027-05-13T09:00:00+05:00");
    assert_eq!(owner.last().text, "⏰ stretch");
}

#[test]
fn with_no_model_a_doubt_is_a_question() {
    let hub = World::default().without_model().start();
    let owner = hub.owner();
    has(owner.asks("remind me to call Anna"), "When?");
    has(owner.asks("on 6/7 at 17:00"), "Which do you mean");
    owner.presses("Monday, 7 June, 17:00");
    assert_eq!(
        owner.last().text,
        "☑️ Reminder set: call Anna\nMonday, 7 June, 17:00"
    );
}

#[test]
fn the_hubs_own_questions_take_their_answers() {
    let hub = World::default().without_model().start();
    let talks = [
        (
            &["remind me tomorrow at 5 to wake Anna", "5pm"][..],
            "wake Anna\nThursday, 13 May, 17:00",
        ),
        (
            &["remind me today at 13:00 to eat", "21:00"],
            "eat\nWednesday, 12 May, 21:00",
        ),
        (
            &["remind me to call", "at 5pm please"],
            "call\nWednesday, 12 May, 17:00",
        ),
        (
            &["/remind", "in 20 minutes check the oven"],
            "check the oven\nWednesday, 12 May, 14:20",
        ),
        (&["/start", "yes"], "☑️ Time zone: Europe/Berlin"),
        (
            &["/start", "Atlantis", "нет, Москва"],
            "☑️ Time zone: Europe/Moscow",
        ),
    ];
    for (said, receipt) in talks {
        has(
            said.iter()
                .map(|text| hub.owner().asks(text))
                .collect::<Vec<_>>()
                .pop()
                .unwrap(),
            receipt,
        );
    }
}

#[test]
fn a_doubt_that_the_model_fails_on_becomes_a_question() {
    let hub = TestHub::start();
    hub.model.rule(|_| fails(401, "no"));
    has(hub.owner().asks("/remind call Anna"), "When?");
    has(hub.owner().asks("in an hour"), "Reminder set: call Anna");
}

#[test]
fn a_reminder_set_in_the_terminal_also_reaches_telegram() {
    let world = World::default();
    world.run("chat", "remind me every day at 10:00 to stretch\n");
    let hub = world.start();
    hub.pass((adjutant::testing::time::clock::Clock::System.now() + DAY).since(hub.now()));
    has(hub.owner().last().text, "⏰ stretch");
}

#[test]
fn with_a_model_a_doubt_goes_to_it_and_the_receipt_is_the_hubs() {
    let hub = TestHub::start();
    let create = json!({ "action": "create", "text": "buy eggs", "when": "2027-05-14 10:00" });
    hub.model.script([calls("schedule", create), says("")]);

    let receipt = hub
        .owner()
        .asks("remind me to buy eggs two days before the weekend ends");

    assert_eq!(receipt, "☑️ Reminder set: buy eggs\nFriday, 14 May, 10:00");
}

#[test]
fn a_second_reading_is_offered_on_the_receipt() {
    let hub = TestHub::start();
    has(
        hub.owner().asks("remind me next Friday at 10:00 to pay"),
        "Friday, 21 May, 10:00",
    );
    hub.owner().presses("I meant Friday, 14 May, 10:00");
    assert_eq!(
        hub.owner().last().text,
        "☑️ Reminder set: pay\nFriday, 14 May, 10:00"
    );
}

#[test]
fn cancelling_turning_off_and_deleting_silence_it_and_can_be_undone() {
    let hub = TestHub::start();
    let owner = hub.owner();
    let rings = || {
        let before = owner.heard().len();
        hub.pass(HOUR);
        owner.heard().len() > before
    };
    owner.says("remind me every hour to stand up");
    owner.presses("Cancel");
    assert!(!rings());
    owner.presses("Undo");
    assert!(rings());

    for buttons in [&["1", "Turn off"][..], &["1", "Delete", "Delete"]] {
        owner.says("/schedule");
        buttons
            .iter()
            .for_each(|button| assert_eq!(owner.presses(button), None));
        assert!(!rings());
        owner.presses("Undo");
        assert!(rings());
    }
}
