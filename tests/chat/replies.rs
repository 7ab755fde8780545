//! Replies that cannot stand as they are: cut, refused, empty, endless, late, or promising what was
//! not done.

use adjutant::testing::{
    chat::promise::{self, Promise},
    sql,
    time::clock::SECOND,
};
use serde_json::json;

use crate::support::*;

fn reminds() -> Reply {
    calls(
        "schedule",
        json!({ "action": "create", "text": "pay rent", "when": "2027-05-14 09:00" }),
    )
}

#[test]
fn a_cut_answer_goes_on_from_its_last_whole_line_also_after_a_restart() {
    let hub = TestHub::start();
    hub.model.script([
        says("Rent: 900\nThe total that you owe is 12").ending("length"),
        says("lost").after(&Gate::default()),
        says("The total that you owe is 1240."),
    ]);
    hub.owner().says("total?");

    hub.restart();
    hub.settle();

    assert_eq!(
        hub.owner().chat(),
        "> total?\n---\nRent: 900\nThe total that you owe is 1240."
    );
    has(hub.model.last().last(), "Write only the rest");
    lacks(hub.model.last().text(), "is 12");
}

#[test]
fn an_answer_that_is_cut_every_time_is_marked() {
    let hub = TestHub::start();
    hub.model.rule(|_| says("More. And mo").ending("length"));
    has(
        hub.owner().asks("go"),
        "More. More. More. More. And mo\n\n✂️ Cut here",
    );

    hub.model.rule(|_| says("").ending("length"));
    has(
        hub.owner().asks("again"),
        "length limit before it had an answer",
    );
}

#[test]
fn a_cut_call_is_never_made() {
    let hub = TestHub::start();
    hub.model.script([reminds().ending("length")]);

    assert_eq!(hub.owner().asks("go"), "ok");

    has(hub.model.last().last(), "none of its calls was made");
    assert_eq!(hub.owner().times_seen("Reminder set"), 0);
}

#[test]
fn a_refusal_or_an_empty_reply_never_finishes_a_task() {
    let refusal = says("").beginning_with(json!({ "refusal": "I cannot help with that." }));
    let endings = [
        (says("").ending("content_filter"), "declined this"),
        (refusal, "cannot help"),
        (says(""), "gave no answer"),
    ];
    for (ending, reason) in endings {
        let hub = TestHub::start();
        hub.model.script([says("Let me read that page")
            .and_calls("write_file", json!({ "path": "a", "content": "" }))]);
        hub.model.rule(move |_| ending.clone());

        let report = hub.owner().asks("/task read it");

        has(&report, "Failed: read it");
        has(&report, reason);
        assert!(
            hub.count(sql!(
                "SELECT count(*) FROM model_calls WHERE input_tokens IS NULL"
            )) == 0
        );
    }
}

#[test]
fn the_fallback_is_tried_after_a_refusal_and_after_two_empty_replies() {
    for (ending, tries) in [(says("").ending("content_filter"), 2), (says(""), 3)] {
        let hub = World::default()
            .with("ADJUTANT_MODEL_FALLBACK", "spare")
            .start();
        hub.model.rule(move |asked| {
            if asked.body["model"] == "spare" {
                says("Spare here.")
            } else {
                ending.clone()
            }
        });
        assert_eq!(hub.owner().asks("hello"), "Spare here.");
        assert_eq!(hub.model.asked().len(), tries);
    }
}

#[test]
fn an_empty_reply_may_follow_a_change_but_not_a_lookup() {
    let hub = TestHub::start();
    hub.model.script([
        calls(
            "create_page",
            json!({ "title": "Bees", "content": "Two hives." }),
        ),
        says(""),
    ]);
    hub.owner().says("note the bees");
    assert_eq!(
        (hub.owner().times_seen("no answer"), hub.model.asked().len()),
        (0, 2)
    );

    hub.model.script([
        says("Let me look.").and_calls("status", json!({ "of": "tasks" })),
        says(""),
        says("None."),
    ]);
    assert_eq!(hub.owner().asks("any tasks?"), "None.");
}

#[test]
fn thinking_that_never_ends_is_cut_off() {
    let hub = TestHub::start();
    let thought = json!({ "reasoning_content": "hm ".repeat(100_000) });
    let endless = (0..4).fold(says("never").after(&Gate::default()), |reply, _| {
        reply.beginning_with(thought.clone())
    });
    hub.model.script([endless]);

    hub.owner().says("go");

    hub.owner().sees("ok");
    has(hub.model.last().last(), "Think less");
    lacks(hub.model.last().body.to_string(), "hm hm");
}

#[test]
fn a_stream_with_no_reason_for_its_end_has_broken_off() {
    let hub = TestHub::start();
    hub.model.script([Reply::raw(
        "data: {\"choices\":[{\"delta\":{\"content\":\"You owe 12\"}}]}\n\ndata: [DONE]\n\n",
    )]);
    hub.owner().says("total?");
    hub.pass(SECOND);
    assert_eq!(hub.owner().chat(), "> total?\n---\nok");
}

#[test]
fn the_person_hears_of_a_silent_model_within_a_minute() {
    let hub = TestHub::start();
    let gate = Gate::default();
    hub.model.script([says("Here.").after(&gate)]);
    hub.owner().says("hello");

    hub.pass(SECOND * 59);
    hub.owner().sees("has not answered yet");
    gate.open();

    hub.owner().sees("Here.");
}

#[test]
fn a_promise_is_sent_back_until_a_call_stands_behind_it() {
    let hub = TestHub::start();
    hub.model.script([
        says("Done, I'll remind you on Friday."),
        reminds(),
        says("I'll remind you then."),
    ]);
    assert_eq!(
        hub.owner()
            .asks("rent is due on friday, don't let me forget"),
        "I'll remind you then."
    );
    assert_eq!(
        (
            hub.owner().times_seen("Done, I"),
            hub.owner().times_seen("Reminder set: pay rent")
        ),
        (0, 1)
    );

    let again = says("Yes, I'll remind you on Friday.");
    hub.model.script([
        again.clone(),
        calls("status", json!({ "of": "schedules" })),
        again,
    ]);
    assert_eq!(
        hub.owner().asks("will you really?"),
        "Yes, I'll remind you on Friday."
    );

    hub.model.script([calls(
        "memory",
        json!({ "action": "remember", "text": "tax is due in June" }),
    )]);
    hub.model.rule(|_| says("Хорошо, напомню в июне."));
    has(hub.owner().asks("и про налог"), "Nothing was set");
}

#[test]
fn reading_a_history_does_not_stand_for_a_promised_reminder() {
    let hub = TestHub::start();
    hub.owner().says("/remind tomorrow at 9 water the plants");
    hub.model.script([
        calls("schedule", json!({ "action": "history", "id": 1 })),
        calls("delegate", json!({ "goal": "find the rent" })),
    ]);
    hub.model.rule(|_| says("Done, I'll remind you on Friday."));

    hub.owner()
        .says("rent is due on friday, don't let me forget");

    assert_eq!(hub.owner().times_seen("Nothing was set"), 1);
}

#[test]
fn a_promise_to_report_stands_beside_a_running_task() {
    let hub = TestHub::start();
    hub.model.script([
        says("never").after(&Gate::default()),
        says("I'll tell you when it's done."),
    ]);
    hub.owner().says("/task count the stars");
    assert_eq!(
        hub.owner().asks("how long?"),
        "I'll tell you when it's done."
    );
}

/// The labels are model-written.
#[test]
fn offers_questions_and_quotations_promise_nothing() {
    let table = [
        ("Done, I’ll remind you on Friday.", Some(Promise::Reminder)),
        ("I've set a reminder for 9:00.", Some(Promise::Reminder)),
        ("Your reminder has been set.", Some(Promise::Reminder)),
        ("I will keep an eye on the price.", Some(Promise::FollowUp)),
        (
            "Готово, поставил напоминание на пятницу.",
            Some(Promise::Reminder),
        ),
        ("Буду следить за ценой!", Some(Promise::FollowUp)),
        ("I'll let you know if it changes.", Some(Promise::Report)),
        ("Запомнил.", Some(Promise::Change)),
        (
            "No problem, I'll remind you on Friday morning.",
            Some(Promise::Reminder),
        ),
        ("Не волнуйтесь, напомню в пятницу.", Some(Promise::Reminder)),
        ("Your reminder for Friday is set.", Some(Promise::Reminder)),
        (
            "You'll get a reminder on Friday at 9:00.",
            Some(Promise::Reminder),
        ),
        (
            "I'm going to remind you on Friday.",
            Some(Promise::Reminder),
        ),
        (
            "Напоминание на пятницу установлено.",
            Some(Promise::Reminder),
        ),
        (
            "I'll check every morning and send you the price.",
            Some(Promise::FollowUp),
        ),
        (
            "I'll look into it and get back to you.",
            Some(Promise::Report),
        ),
        ("Saved to memory.", Some(Promise::Change)),
        (
            "I've changed your time zone to Berlin.",
            Some(Promise::Change),
        ),
        ("Напоминание удалено.", Some(Promise::Change)),
        (
            "Here's a draft:\n\nHi Tom. I'll let you know by Friday.",
            None,
        ),
        ("Перевод: Я дам знать завтра.", None),
        ("Напомню: столица Австралии — Канберра.", None),
        ("You have one reminder set for Friday at 9.", None),
        ("Напоминание пока не установлено.", None),
        ("Shall I set a reminder?", None),
        ("Tell me when, and I'll remind you.", None),
        ("If you like, I'll remind you on Friday.", None),
        ("No reminder is set for Friday.", None),
        ("Напомню, что встреча в пятницу.", None),
        ("Скажите когда, и я напомню.", None),
        ("«Я напомню вам» is \"I will remind you\".", None),
        ("> I'll let you know by Monday", None),
        ("I'll tell you a story.", None),
    ];
    for (answer, wanted) in table {
        assert_eq!(promise::find(answer).first().copied(), wanted, "{answer}");
    }
}

#[test]
fn a_task_stands_behind_no_reminder_and_a_promise_finishes_no_task() {
    let hub = TestHub::start();
    let mut turn = [calls("delegate", json!({ "goal": "find a repair shop" }))].into_iter();
    let mut task = [
        says("I'll start by researching this and will let you know."),
        says("At the station."),
    ]
    .into_iter();
    hub.model.rule(move |asked| match asked.is_task() {
        true => task.next().unwrap(),
        false if asked.last().contains("At the station") => says("It is at the station."),
        false => turn
            .next()
            .unwrap_or(says("Started, and I'll remind you tomorrow at 10.")),
    });

    hub.owner()
        .says("remind me tomorrow at 10 to call the bank and find a phone repair");

    has(hub.owner().sees("I'll remind you").text, "Nothing was set");
    hub.owner().sees("It is at the station.");
}

#[test]
fn a_receipt_alone_does_not_answer_two_requests() {
    let hub = TestHub::start();
    hub.model.script([reminds(), says(""), says("126.")]);
    assert_eq!(
        hub.owner()
            .asks("remind me on friday to pay rent. also whats 15% of 840"),
        "126."
    );
}

#[test]
fn a_cut_answer_is_kept_when_its_rest_fails() {
    for failure in [says(""), fails(402, "Insufficient balance")] {
        let hub = TestHub::start();
        hub.model
            .script([says("Line one.\nLine tw").ending("length")]);
        hub.model.rule(move |_| failure.clone());
        let answer = hub.owner().asks("list them");
        ["Line one.", "✂️"]
            .iter()
            .for_each(|part| has(&answer, part));
    }
}
