use adjutant::testing::{
    attention::policy::{DeferralReason, NoticeFacts, NoticeRoute, Urgency, route},
    security::signing::{Scheme, Signature},
    sql,
    team::{NoticeTopic, NotificationPrefs, TopicRoute, Volume},
    time::clock::{DAY, HOUR, MINUTE, SECOND},
};
use axum::http::StatusCode;
use rand::{Rng, SeedableRng, rngs::StdRng, seq::IndexedRandom};
use serde_json::{Value, json};

use crate::support::*;

#[test]
fn the_policy() {
    let case = |topic| NoticeFacts {
        topic,
        urgency: Urgency::Now,
        trigger_is_off: false,
        is_repeat: false,
        is_quiet: false,
        delivered_last_hour: 0,
    };
    let usual = NotificationPrefs::default();
    let alert = case(NoticeTopic::Alert);
    let volume = |volume| NotificationPrefs {
        volume,
        ..NotificationPrefs::default()
    };
    let lane = |topic, lane| NotificationPrefs {
        lanes: [(topic, lane)].into(),
        ..NotificationPrefs::default()
    };
    let table = [
        (
            NoticeFacts {
                delivered_last_hour: 3,
                ..alert
            },
            usual.clone(),
            NoticeRoute::Deliver,
        ),
        (
            NoticeFacts {
                delivered_last_hour: 4,
                ..alert
            },
            usual.clone(),
            NoticeRoute::Digest(DeferralReason::Limit),
        ),
        (
            NoticeFacts {
                is_quiet: true,
                ..alert
            },
            usual.clone(),
            NoticeRoute::Digest(DeferralReason::Quiet),
        ),
        (
            NoticeFacts {
                is_repeat: true,
                ..alert
            },
            usual.clone(),
            NoticeRoute::Repeat,
        ),
        (
            NoticeFacts {
                trigger_is_off: true,
                ..alert
            },
            usual.clone(),
            NoticeRoute::Never(DeferralReason::Off),
        ),
        (
            NoticeFacts {
                urgency: Urgency::Digest,
                ..alert
            },
            usual.clone(),
            NoticeRoute::Digest(DeferralReason::Digest),
        ),
        (
            NoticeFacts {
                urgency: Urgency::Silent,
                ..alert
            },
            usual.clone(),
            NoticeRoute::Never(DeferralReason::Silent),
        ),
        (
            NoticeFacts {
                is_quiet: true,
                is_repeat: true,
                delivered_last_hour: 99,
                ..case(NoticeTopic::Reminder)
            },
            volume(Volume::Calm),
            NoticeRoute::Deliver,
        ),
        (
            NoticeFacts {
                is_quiet: true,
                ..case(NoticeTopic::Report)
            },
            usual.clone(),
            NoticeRoute::Deliver,
        ),
        (
            NoticeFacts {
                is_quiet: true,
                ..case(NoticeTopic::Alarm)
            },
            lane(NoticeTopic::Alarm, TopicRoute::Muted),
            NoticeRoute::Ring,
        ),
        (
            case(NoticeTopic::Question),
            lane(NoticeTopic::Question, TopicRoute::Muted),
            NoticeRoute::Deliver,
        ),
        (
            case(NoticeTopic::Report),
            lane(NoticeTopic::Report, TopicRoute::Digest),
            NoticeRoute::Digest(DeferralReason::Digest),
        ),
        (alert, volume(Volume::Calm), NoticeRoute::Deliver),
        (
            case(NoticeTopic::Failure),
            volume(Volume::Calm),
            NoticeRoute::Never(DeferralReason::Volume),
        ),
        (
            case(NoticeTopic::Failure),
            usual.clone(),
            NoticeRoute::Deliver,
        ),
        (
            case(NoticeTopic::State),
            usual,
            NoticeRoute::Never(DeferralReason::Volume),
        ),
        (
            case(NoticeTopic::State),
            volume(Volume::Detailed),
            NoticeRoute::Deliver,
        ),
    ];
    for (case, notification_prefs, wanted) in table {
        assert_eq!(route(case, &notification_prefs), wanted, "{case:?}");
    }
}

#[test]
fn a_repeat_within_six_hours_only_raises_the_count() {
    let hub = TestHub::start();
    let hook = hub.webhook("");
    for _ in 0..3 {
        hub.call(&hook, &[], "disk-full");
        hub.pass(HOUR * 2);
    }
    assert!(hub.owner().times_seen("disk-full") == 1 && hub.owner().last().text.ends_with("×3"));
    hub.call(&hook, &[], "disk-full");
    assert_eq!(hub.owner().times_seen("disk-full"), 2);
}

#[test]
fn what_is_urgent_in_quiet_hours_comes_as_one_digest_when_they_end() {
    let hub = World::default().without_model().start();
    let hook = hub.webhook("");
    hub.pass_to("2027-05-13T02:00:00+02:00");
    for payload in ["disk-full", "db-down"] {
        hub.call(&hook, &[], payload);
    }
    hub.restart();
    hub.pass_to("2027-05-13T07:59:59+02:00");
    assert_eq!(hub.owner().heard().len(), 1);

    hub.pass(SECOND);
    assert_eq!(
        hub.owner().last().text,
        "Morning digest\n\nNotices (/inbox)\n• 🔗 Webhook 2 · disk-full\n• 🔗 Webhook 2 · db-down"
    );
    assert!(!hub.owner().last().is_silent());
    hub.pass(DAY);
    assert_eq!(hub.owner().heard().len(), 2);
}

#[test]
fn a_type_is_sent_to_the_digest_or_muted_from_the_notice_and_restored_in_settings() {
    let hub = World::default().without_model().start();
    let owner = hub.owner();
    let hook = hub.webhook("");
    hub.call(&hook, &[], "one");
    for (button, payload) in [("To the digest", "two"), ("Mute", "three")] {
        owner.presses("⋯");
        owner.presses(button);
        hub.call(&hook, &[], payload);
    }
    assert!(owner.asks("/digest").ends_with("two"));

    has(owner.asks("/settings"), "Webhook payloads: muted");
    owner.presses("Webhook payloads: as usual");
    hub.call(&hook, &[], "four");
    assert_eq!(
        (owner.times_seen("three"), owner.times_seen("four")),
        (0, 1)
    );

    owner.presses("Less often");
    has(owner.last().text, "Its notices go to the digest.");
    hub.call(&hook, &[], "five");
    assert_eq!(owner.times_seen("five"), 0);
}

#[test]
fn the_inbox_in_both_languages() {
    for (language, behind) in [("en", "Behind the scenes"), ("ru", "За кулисами")] {
        let hub = TestHub::start();
        let hook = hub.webhook("");
        let owner = hub.owner().speaking(language);
        owner.says("/settings notices 2");
        hub.model
            .script([calls("ask", json!({ "question": "Which city?" }))]);
        owner.says("/task find a flat");
        owner.says("/remind in 1 minute stretch");
        hub.pass(DAY);
        for payload in ["backup ok", "backup ok", "disk 90%", "disk 95%"] {
            hub.call(&hook, &[], payload);
        }

        let mut seen = vec![
            owner.asks("/inbox"),
            format!("{:?}", owner.last().buttons()),
        ];
        owner.presses(behind);
        seen.push(owner.last().text);
        owner.presses("1");
        seen.push(owner.last().text);
        insta::assert_snapshot!(format!("inbox_{language}"), seen.join("\n---\n"));
        lacks(owner.asks("/inbox"), "🔹");
    }
}

#[test]
fn writing_in_a_chat_marks_what_came_there_as_read_and_an_inbox_is_ones_own() {
    let hub = TestHub::start();
    let owner = hub.owner();
    let member = hub.owner().invites(200, "Max");
    let hook = hub.webhook("");
    hub.call(&hook, &[], "owner-secret");
    lacks(member.asks("/inbox"), "owner-secret");
    owner.in_group(-1, None).says("/tasks");
    has(owner.asks("/inbox"), "1 unread");

    hub.call(&hook, &[], "another");
    owner.says("hello");
    has(owner.asks("/inbox"), "0 unread");
}

#[test]
fn notices_are_also_posted_outside_signed_and_tried_again() {
    let hub = TestHub::start();
    let owner = hub.owner();
    let hook = hub.webhook("");
    let mut tries = 0;
    let url = hub.site.serves("/outside", move |_| {
        tries += 1;
        if tries == 1 {
            StatusCode::BAD_GATEWAY
        } else {
            StatusCode::NO_CONTENT
        }
    });
    has(
        owner
            .invites(200, "Max")
            .asks(&format!("/settings outside {url}")),
        "Only an owner",
    );
    hub.model.script([calls(
        "settings",
        json!({ "name": "outside", "value": url }),
    )]);
    owner.says("read that page");
    has(hub.model.last().last(), "sets this themselves");
    let secret = owner
        .asks(&format!("/settings outside {url}"))
        .lines()
        .last()
        .unwrap()
        .to_owned();

    hub.call(&hook, &[], "disk-full");
    until("the first try", || hub.site.posts().len() == 1);
    hub.restart();
    hub.pass(MINUTE);
    until("the second try", || {
        hub.count(sql!("SELECT count(*) FROM posts")) == 0
    });

    let [(first, _), (headers, body)] = &hub.site.posts()[..] else {
        panic!("two tries")
    };
    assert_eq!(first["webhook-id"], headers["webhook-id"]);
    assert!(Signature::new(Scheme::Standard, &secret).unwrap().is_valid(
        |name| headers.get(name)?.to_str().ok(),
        body.as_bytes(),
        hub.now()
    ));
    let data = json!({ "text": "🔗 Webhook 2\n\ndisk-full", "links": ["https://t.me/test_bot"] });
    assert_eq!(serde_json::from_str::<Value>(body).unwrap()["data"], data);
}

#[test]
fn every_notice_ends_in_exactly_one_place() {
    let settings = [
        "quiet off",
        "quiet 20:00-09:30",
        "notices 1",
        "notices 3",
        "digest 7:00, 13:00",
        "digest 21:00",
        "timezone Tokyo",
        "timezone Lima",
    ];
    for seed in 0..4 {
        let hub = TestHub::start();
        let mut random = StdRng::seed_from_u64(seed);
        let owner = hub.owner();
        let hooks = [hub.webhook(""), hub.webhook("judge")];
        hub.model.rule(
            |asked| match asked.last().rsplit("```").nth(1).map(str::trim) {
                Some(payload) if asked.is_check() => {
                    notifies(payload, payload.rsplit('-').next().unwrap())
                }
                _ if asked.is_digest() && asked.last().len() % 2 == 0 => fails(400, "no"),
                _ => says("Fine."),
            },
        );
        let mut raised: Vec<(usize, String)> = Vec::new();
        for step in 0..70 {
            match random.random_range(0..12) {
                0 => hub.restart(),
                1 => drop(owner.says(&format!(
                    "/settings {}",
                    settings.choose(&mut random).unwrap()
                ))),
                2 => drop(owner.says("/digest")),
                3..6 => hub.pass(MINUTE * random.random_range(1..400)),
                kind => {
                    let fresh = (
                        random.random_range(0..2),
                        format!(
                            "event-{step}-{}",
                            ["now", "now", "digest", "silent"]
                                .choose(&mut random)
                                .unwrap()
                        ),
                    );
                    let (hook, payload) = raised
                        .last()
                        .filter(|_| kind == 6)
                        .cloned()
                        .unwrap_or(fresh);
                    assert_eq!(hub.call(&hooks[hook], &[], payload.as_str()), 202);
                    raised.push((hook, payload));
                }
            }
        }
        (0..2).for_each(|_| hub.pass(DAY));

        let rows: Vec<(String, String, Option<String>, i64)> =
            hub.rows(sql!("SELECT text, outcome, reason, count FROM notices"));
        for (_, payload) in &raised {
            let rows: Vec<_> = rows
                .iter()
                .filter(|(text, ..)| text.contains(payload))
                .collect();
            let in_rows = |outcome: &str| rows.iter().filter(|row| row.1 == outcome).count();
            let in_chat = |digest: bool| {
                owner
                    .heard()
                    .iter()
                    .filter(|shown| shown.text.contains(" digest\n") == digest)
                    .map(|shown| shown.text.matches(payload).count())
                    .sum()
            };
            assert_eq!(
                rows.iter().map(|row| row.3 as usize).sum::<usize>(),
                raised.iter().filter(|(_, other)| other == payload).count()
            );
            assert_eq!(
                (
                    in_rows("delivered"),
                    in_rows("digested"),
                    in_rows("waiting")
                ),
                (in_chat(false), in_chat(true), 0),
                "{payload}"
            );
            assert!(
                rows.iter()
                    .all(|(_, outcome, reason, _)| (outcome == "delivered") == reason.is_none())
            );
        }
    }
}

#[test]
fn an_answer_goes_before_a_backlog_of_reminders() {
    let hub = TestHub::start();
    (0..5).for_each(|number| {
        has(
            hub.owner()
                .asks(&format!("remind me in 1 minute to do job {number}")),
            "14:01",
        )
    });
    hub.telegram
        .fails(|method, _| (method == "sendmessage").then(|| Refusal::new(502, "Bad Gateway")));
    hub.skip(MINUTE);
    until("they are due", || {
        hub.count(sql!("SELECT count(*) FROM notices")) == 5
    });
    hub.owner().sends(json!({ "text": "hello" }));
    until("it is answered", || {
        hub.count(sql!("SELECT count(*) FROM messages")) == 11
    });

    hub.crash();
    hub.telegram.recovers();
    hub.restart();
    hub.settle();

    assert_eq!(hub.owner().heard()[5].text, "ok");
}
