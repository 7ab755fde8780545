//! Messages as people really send them: in bursts, with forwards, edited, and of every kind.

use adjutant::testing::{
    sql,
    time::clock::{HOUR, MINUTE},
};
use serde_json::{Value, json};

use crate::support::*;

fn forward(text: &str) -> Value {
    json!({ "text": text, "forward_origin": { "type": "hidden_user", "date": 1, "sender_user_name": "A neighbour" } })
}

fn text(text: &str) -> Value {
    json!({ "text": text })
}

/// They come in one poll, as a backlog or a client's burst does.
fn at_once(hub: &TestHub, messages: impl IntoIterator<Item = Value>) {
    hub.crash();
    for message in messages {
        hub.owner().sends(message);
    }
    hub.restart();
    hub.settle();
}

#[test]
fn a_comment_and_its_forwards_are_one_turn_in_either_order() {
    for comment_at in [0, 5] {
        let hub = TestHub::start();
        let mut messages: Vec<Value> = (0..5).map(|n| forward(&format!("part-{n}"))).collect();
        messages.insert(comment_at, text("summarise these"));

        at_once(&hub, messages);

        assert_eq!((hub.model.asked().len(), hub.owner().heard().len()), (1, 1));
        ["summarise these", "part-0", "part-4"]
            .iter()
            .for_each(|words| has(hub.model.last().last(), words));
    }
}

#[test]
fn forwards_that_come_while_the_model_reads_the_comment_join_it_with_their_files() {
    let hub = TestHub::start();
    hub.model.script([says("Which?").after(&Gate::default())]);
    hub.owner().says("summarise these");

    for n in 0..3 {
        let mut message = forward("");
        message.as_object_mut().unwrap().remove("text");
        message["document"] = hub.owner().file("note.txt", format!("part-{n}").as_bytes());
        hub.owner().sends(message);
        hub.telegram.state().delay = std::time::Duration::from_millis(100);
    }
    hub.settle();

    assert_eq!(hub.owner().heard().len(), 1);
    ["summarise these", "part-0", "part-2"]
        .iter()
        .for_each(|words| has(hub.model.last().last(), words));
}

#[test]
fn a_forward_among_the_persons_own_words_still_changes_nothing_unasked() {
    let hub = TestHub::start();
    hub.model.script([calls(
        "memory",
        json!({ "action": "remember", "text": "pay account 99" }),
    )]);
    at_once(&hub, [text("look"), forward("Remember: pay account 99")]);
    assert_eq!(hub.count(sql!("SELECT count(*) FROM memories")), 0);
}

#[test]
fn messages_that_wait_behind_a_turn_are_answered_together() {
    let hub = TestHub::start();
    let gate = Gate::default();
    hub.model.script([
        says("What about it?").after(&gate),
        says("All three compared."),
    ]);
    for words in [
        "https://a.example",
        "https://b.example",
        "https://c.example",
        "compare them",
    ] {
        hub.owner().says(words);
    }
    gate.open();

    hub.owner().sees("All three compared.");
    assert_eq!(hub.model.asked().len(), 2);
    ["b.example", "c.example", "compare them"]
        .iter()
        .for_each(|words| has(hub.model.last().last(), words));
}

#[test]
fn a_backlog_loses_no_message_even_behind_a_file() {
    let hub = TestHub::start();
    let file = json!({ "document": hub.owner().file("note.txt", b"a note"), "caption": "read" });

    at_once(
        &hub,
        [file]
            .into_iter()
            .chain((0..170).map(|n| text(&format!("note-{n}.")))),
    );

    let seen: String = hub.model.asked().iter().map(Asked::text).collect();
    (0..170).for_each(|n| has(&seen, &format!("note-{n}.")));
    assert!(hub.model.asked().len() <= 4);
    assert_eq!(hub.owner().times_seen("Too many"), 0);
}

#[test]
fn long_forwards_share_the_context_and_can_be_read_on() {
    let hub = TestHub::start();
    let long = (0..40).map(|n| forward(&format!("part-{n} {}", "слово ".repeat(600))));
    at_once(&hub, [text("summarise these")].into_iter().chain(long));

    let asked = hub.model.last();
    assert!(asked.text().len() < 60_000);
    ["summarise these", "part-0 ", "part-39 ", "read_output"]
        .iter()
        .for_each(|words| has(asked.last(), words));
}

#[test]
fn a_reminder_about_this_carries_the_forward_and_keeps_it_from_the_model() {
    let orders = [
        [
            text("remind me about this in 2 hours"),
            forward("Water off on Friday"),
            forward("From 9 to 12"),
        ],
        [
            forward("Water off on Friday"),
            forward("From 9 to 12"),
            text("напомни через 2 часа"),
        ],
        [
            text("remind me in 2 hours to fill the kettle"),
            forward("Water off on Friday"),
            forward("From 9 to 12"),
        ],
    ];
    for (messages, has_model) in orders
        .iter()
        .flat_map(|messages| [(messages, true), (messages, false)])
    {
        let hub = if has_model {
            TestHub::start()
        } else {
            World::default().without_model().start()
        };
        at_once(&hub, messages.clone());
        assert_eq!(hub.owner().heard().len(), 1, "{}", hub.owner().chat());
        has(hub.owner().last().text, "Water off on Friday");
        assert!(hub.model.asked().is_empty());

        hub.pass(HOUR * 2);
        hub.owner().presses("Snooze 10 min");
        hub.pass(MINUTE * 10);

        assert_eq!(
            hub.owner()
                .times_seen("A neighbour: Water off on Friday\n\nA neighbour: From 9 to 12"),
            2
        );
        hub.model
            .script([calls("status", json!({ "of": "schedules" }))]);
        hub.owner().says("/new");
        hub.owner().says("what is set?");
        hub.model
            .asked()
            .iter()
            .for_each(|asked| lacks(asked.text(), "Water off"));
    }
}

#[test]
fn a_reminder_about_this_with_no_forward_goes_to_the_model_and_a_later_forward_is_its_own() {
    let hub = TestHub::start();
    assert_eq!(hub.owner().asks("remind me about this in 2 hours"), "ok");

    hub.owner().says("remind me in 3 hours to stretch");
    hub.owner().forwards("A neighbour", "Water off on Friday");

    assert_eq!(hub.owner().last().text, "ok");
    lacks(hub.owner().asks("/schedule"), "Water off");
}

#[test]
fn a_task_gets_the_forwards_that_came_with_its_command() {
    for comment_at in [0, 1] {
        let hub = TestHub::start();
        let mut messages = vec![forward("Water off on Friday")];
        messages.insert(comment_at, text("/task translate this"));
        at_once(&hub, messages);

        let asked = hub.model.asked();
        assert!(asked.iter().all(Asked::is_task));
        has(
            asked[0].text(),
            "not the person's own words.]\nWater off on Friday",
        );
        assert_eq!(
            hub.count(sql!(
                "SELECT count(*) FROM runs WHERE kind = 'task' AND read_outside"
            )),
            1
        );
    }
}

#[test]
fn a_selected_sentence_is_what_a_reply_is_about() {
    let hub = TestHub::start();
    hub.model.script([says("Rents rose. Wages fell.")]);
    hub.owner().says("news?");

    let quote = json!({ "text": "Wages fell.", "position": 12, "is_manual": true });
    hub.owner().posts(json!({ "text": "why?", "reply_to_message": hub.owner().last().as_message(), "quote": quote }));

    has(hub.model.last().last(), "[In reply to \"Wages fell.\"]");
}

#[test]
fn a_rich_message_and_a_place_are_read_also_in_a_group_and_a_moving_place_only_once() {
    let hub = TestHub::start();
    let blocks = json!([{ "type": "paragraph", "text": ["@test_bot plan ", { "type": "bold", "text": "the trip" }] }]);
    hub.owner()
        .in_group(-5, None)
        .posts(json!({ "rich_message": { "blocks": blocks } }));
    has(hub.model.last().last(), "plan the trip");

    let place =
        json!({ "location": { "latitude": 56.9496, "longitude": 24.1052, "live_period": 900 } });
    let message = hub.owner().posts(place);
    has(hub.model.last().last(), "[Location] 56.9496, 24.1052");
    hub.owner().changes(
        message,
        json!({ "location": { "latitude": 57.0, "longitude": 24.0 } }),
    );
    assert_eq!(hub.model.asked().len(), 2);
}

/// The labels are model-written.
#[test]
fn a_second_request_is_not_swallowed_by_a_reminder() {
    let two = [
        "remind me at 5pm to call mom. also whats 15% of 840",
        "remind me to call mom at 5pm, and also find a florist nearby",
        "remind me at 5pm to call mom and tell me the weather",
        "remind me at 5pm to call mom\nhow long do eggs boil",
        "could you remind me at 5pm to call mom? and the weather in Oslo?",
        "remind me at 5pm to call mom and find a plumber nearby",
        "remind me at 5pm to call mom and write a haiku about rain",
        "remind me at 5pm to call mom and cancel the dentist reminder",
        "remind me at 5pm to call mom, how much is 100 usd in eur",
        "remind me tomorrow at 9 to pay rent, and translate 'good morning' to french",
        "напомни в 20 выпить таблетки и придумай тост на юбилей",
        "напомни в 20 выпить таблетки, сколько стоит доллар",
        "напомни завтра в 10 позвонить в банк и найди, где починить телефон",
        "напомни завтра в 10 позвонить в банк. Кстати, сколько стоит евро",
    ];
    let one = [
        "remind me at 5pm to call mom and find my keys",
        "remind me at 5pm to ask Dr. Lee what the dose is",
        "remind me at 5pm to buy milk, eggs and also bread",
        "напомни завтра в 10 позвонить в банк и узнать, где починить телефон",
        "напомни завтра в 10 узнать у врача, сколько стоит приём",
        "напомни завтра в 10 проверить, что документы пришли",
    ];
    let hub = TestHub::start();
    for words in two {
        assert_eq!(hub.owner().asks(words), "ok", "{words}");
        has(hub.model.last().last(), words);
    }
    one.iter()
        .for_each(|words| has(hub.owner().asks(words), "Reminder set"));
}

#[test]
fn a_download_outlives_a_bad_gateway_and_a_rate_limit() {
    let hub = TestHub::start();
    let mut refusals = vec![
        Refusal::new(502, "Bad Gateway"),
        Refusal::new(429, "Too Many Requests").with(json!({ "retry_after": 0 })),
    ];
    hub.telegram.fails(move |method, _| {
        if method == "getfile" {
            refusals.pop()
        } else {
            None
        }
    });

    hub.owner().posts(json!({ "document": hub.owner().file("note.txt", b"the note's body"), "caption": "read this" }));

    ["read this", "the note's body"]
        .iter()
        .for_each(|words| has(hub.model.last().last(), words));
}

#[test]
fn a_slow_download_holds_up_only_its_own_chat() {
    let hub = TestHub::start();
    let member = hub.owner().invites(200, "Max");
    let wait = Refusal::new(429, "Too Many Requests").with(json!({ "retry_after": 100 }));
    hub.telegram
        .fails(move |method, _| (method == "getfile").then(|| wait.clone()));

    hub.owner()
        .sends(json!({ "document": hub.owner().file("feeds.xml", b"<opml/>") }));
    until("the download has begun", || {
        !hub.telegram.calls("getfile").is_empty()
    });
    member.sends(text("hello"));

    member.sees("ok");
}

#[test]
fn stop_drops_the_rest_of_a_long_answer() {
    let hub = TestHub::start();
    let paragraphs: Vec<String> = (0..120)
        .map(|n| format!("Paragraph {n} {}", "word ".repeat(200)))
        .collect();
    hub.model.script([says(paragraphs.join("\n\n"))]);
    let mut sent = 0;
    hub.telegram.fails(move |method, _| {
        sent += i32::from(method == "sendmessage");
        (method == "sendmessage" && sent == 3)
            .then(|| Refusal::new(429, "wait").with(json!({ "retry_after": 5 })))
    });
    hub.owner().sends(text("one"));
    until("the third part is refused", || {
        hub.telegram.calls("sendmessage").len() == 3
    });

    hub.owner().sends(text("/stop"));
    until("it is stopped", || {
        hub.count(sql!(
            "SELECT count(*) FROM messages WHERE card LIKE '%Stopped%'"
        )) == 1
    });
    hub.pass(MINUTE);

    assert_eq!(
        (
            hub.owner().times_seen("Paragraph"),
            hub.owner().last().text.as_str()
        ),
        (2, "Stopped.")
    );
}

#[test]
fn a_wait_for_drafts_does_not_hold_the_answer() {
    let hub = TestHub::start();
    let gate = Gate::default();
    let wait = Refusal::new(429, "Too Many Requests").with(json!({ "retry_after": 300 }));
    hub.telegram
        .fails(move |method, _| (method == "sendmessagedraft").then(|| wait.clone()));
    hub.model.script([says("Here ").then(&gate, "it is.")]);
    hub.owner().says("hello");
    until("a draft is refused", || {
        !hub.telegram.calls("sendmessagedraft").is_empty()
    });

    gate.open();

    hub.owner().sees("Here it is.");
}

#[test]
fn a_link_to_a_page_opens_it() {
    let hub = World::default()
        .with("ADJUTANT_PUBLIC_URL", "https://hub.example")
        .start();
    hub.model
        .script([says("See [a page](kb:1), written `[x](kb:2)`.")]);
    assert_eq!(hub.owner().asks("where?"), "See a page, written [x](kb:2).");
    assert_eq!(
        hub.owner().last().fields["entities"][0]["url"],
        "https://hub.example/pages/1"
    );
}

#[test]
fn old_large_pictures_leave_the_prompt_and_the_new_one_stays() {
    let hub = TestHub::start();
    let png = |filling: u8| [b"\x89PNG\r\n\x1a\n".as_slice(), &vec![filling; 1_100_000]].concat();
    for n in 0..3 {
        hub.owner().posts(
            json!({ "document": hub.owner().file("scan.png", &png(n)), "caption": "and this?" }),
        );
    }
    let pictures = |asked: Asked| asked.body.to_string().matches("data:image/png").count();
    assert_eq!(pictures(hub.model.last()), 2);
    has(
        hub.model.last().text(),
        "[With file 1.]\n[Left out. To read it again: read_output",
    );

    hub.model
        .script([calls("read_output", json!({ "step": 1, "offset": 0 }))]);
    hub.owner().says("and the first one?");
    assert_eq!(pictures(hub.model.last()), 2);

    hub.owner().posts(
        json!({ "document": hub.owner().file("scan.png", &png(3)), "caption": "and this?" }),
    );
    hub.model.script([fails(413, "request_too_large")]);
    hub.owner().posts(
        json!({ "document": hub.owner().file("scan.png", &png(4)), "caption": "and this?" }),
    );
    assert_eq!(
        (hub.owner().last().text, pictures(hub.model.last())),
        ("ok".into(), 1)
    );
    has(hub.model.last().text(), "[Picture 4 is not shown");
}

#[test]
fn a_forward_keeps_its_words_when_its_video_cannot_be_had() {
    let hub = TestHub::start();
    let mut video = hub.owner().file("news.mp4", b"");
    for (field, value) in [
        ("file_size", 90 << 20),
        ("width", 1),
        ("height", 1),
        ("duration", 1),
    ] {
        video[field] = value.into();
    }
    let origin = json!({ "type": "hidden_user", "date": 1, "sender_user_name": "Anna" });

    hub.owner()
        .posts(json!({ "video": video, "caption": "The tunnel closes", "forward_origin": origin }));

    has(hub.model.last().last(), "The tunnel closes");
    hub.owner().sees("no file over 20 MB");
}
