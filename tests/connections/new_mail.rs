//! New mail as a trigger.

use std::time::{Duration, SystemTime};

use serde_json::json;

use super::{result_of, with_mail};
use crate::support::*;

#[test]
#[ignore = "needs Dovecot"]
fn each_letter_fires_once_across_restarts_dropped_links_and_new_numbers_and_old_mail_never() {
    let (hub, mut dovecot) = with_mail();
    let owner = hub.owner();
    let from_anna = |subject| letter("Anna <anna@example.org>", subject, "Hello.");
    let last_year = SystemTime::now() - Duration::from_secs(365 * 86_400);
    dovecot.delivers(from_anna("Before"));
    has(
        owner.asks("/watch mail from Anna@Example.org"),
        "Letters from Anna@Example.org",
    );

    let first = from_anna("First");
    dovecot.delivers(letter(
        "\"anna@example.org\" <eve@example.net>",
        "Forged",
        "Hello.",
    ));
    dovecot.delivers(format!(
        "Auto-Submitted: auto-replied\n{}",
        from_anna("Away")
    ));
    dovecot.delivers_to(ADDRESS, from_anna("Restored"), last_year);
    dovecot.delivers(&first);
    owner.sees("First");

    hub.settle();
    hub.crash();
    dovecot.delivers(&first);
    dovecot.delivers(from_anna("Second"));
    hub.restart();
    owner.sees("Second");

    dovecot.halt();
    for file in std::fs::read_dir(dovecot.maildir(ADDRESS))
        .unwrap()
        .flatten()
    {
        if file.file_name().to_string_lossy().starts_with("dovecot") {
            std::fs::remove_file(file.path()).unwrap();
        }
    }
    std::fs::write(
        dovecot.maildir(ADDRESS).join("dovecot-uidlist"),
        "3 V42 N1\n",
    )
    .unwrap();
    dovecot.delivers_to(
        ADDRESS,
        from_anna("Third"),
        SystemTime::now() + Duration::from_secs(2),
    );
    dovecot.resume();
    owner.sees("Third");
    hub.settle();

    let times = [
        "Before", "Forged", "Away", "Restored", "First", "Second", "Third",
    ]
    .map(|subject| owner.times_seen(subject));
    assert_eq!(times, [0, 0, 0, 0, 1, 1, 1]);
    assert!(hub.model.asked().is_empty());
    assert_eq!(
        hub.count(adjutant::testing::sql!(
            "SELECT count(*) FROM services WHERE inbox_cursor LIKE '%\"validity\":42,%'"
        )),
        1
    );
}

#[test]
#[ignore = "needs Dovecot"]
fn a_condition_is_judged_only_for_new_letters_that_match_and_the_hubs_own_start_nothing() {
    let (hub, dovecot) = with_mail();
    let owner = hub.owner();
    has(
        owner.asks("/watch почта тема счёт если он просрочен"),
        "A model reads each",
    );
    result_of(
        &hub,
        "send it to me",
        "send_mail",
        json!({ "to": ADDRESS, "subject": "Счёт", "body": "Свой." }),
    );
    hub.browser().approves_first();
    hub.model.forget();
    hub.model.rule(|asked| {
        if asked.follows_tool() {
            says("Told.")
        } else {
            notifies("Overdue.", "now")
        }
    });

    dovecot.delivers(&dovecot.letters_in("Sent")[0].1);
    dovecot.delivers(letter("shop@example.org", "Скидки", "Чайники."));
    dovecot.delivers(letter("gas@example.org", "Ваши счета", "Срок вышел."));
    owner.sees("Overdue.");
    hub.settle();

    let asked = hub.model.asked();
    assert_eq!(asked.len(), 2);
    has(asked[0].last(), "Срок вышел.");
    lacks(asked[0].last(), "Чайники");
    lacks(asked[0].last(), "Свой");
}

#[test]
#[ignore = "needs Dovecot"]
fn tell_me_when_the_landlord_writes_needs_no_approval_and_a_pause_skips_letters() {
    let (hub, dovecot) = with_mail();
    let owner = hub.owner();
    dovecot.delivers(letter(
        "Your landlord <anna@example.org>",
        "Lease",
        "Signed.",
    ));
    hub.model.script([
        calls("search_mail", json!({ "query": "landlord" })),
        calls("watch_mail", json!({ "from": "anna@example.org" })),
        says("-"),
    ]);
    owner.says("tell me when the landlord writes");
    let receipt = owner.sees("Mail watch set");

    owner.replies(&receipt, "pause");
    until("nothing listens", || {
        hub.count(adjutant::testing::sql!(
            "SELECT count(inbox_cursor) FROM services"
        )) == 0
    });
    dovecot.delivers(letter("anna@example.org", "Unwatched", "Hello."));
    owner.replies(&receipt, "resume");
    until("it listens again", || {
        hub.count(adjutant::testing::sql!(
            "SELECT count(inbox_cursor) FROM services"
        )) == 1
    });
    dovecot.delivers(letter(
        "anna@example.org",
        "Boiler *on* [Friday](https://evil.example)",
        "Be home.",
    ));

    let alert = owner.sees("Boiler *on* [Friday]");
    has(&alert.text, "Be home.");
    assert_eq!(owner.times_seen("Unwatched"), 0);
}

#[test]
#[ignore = "needs Dovecot"]
fn a_reply_to_an_alert_names_that_letter_among_its_likes() {
    let (hub, dovecot) = with_mail();
    let owner = hub.owner();
    owner.asks("/watch mail from anna@example.org");
    dovecot.delivers(letter("anna@example.org", "Boiler", "Is Monday fine?"));
    let alert = owner.sees("Is Monday fine?");
    dovecot.delivers(letter("anna@example.org", "Boiler", "Or Friday?"));
    owner.sees("Or Friday?");
    hub.model.rule(|asked| {
        if asked.follows_tool() {
            return says("Read.");
        }
        let (_, from_id) = asked.last().split_once("{\"id\":\"").unwrap();
        let (id, _) = from_id.split_once('"').unwrap();
        calls("read_mail", json!({ "id": id }))
    });

    owner.replies(&alert, "what does she want?");
    owner.sees("Read.");

    let asked = hub.model.asked();
    has(asked[1].last(), "Is Monday fine?");
    lacks(asked[1].last(), "Or Friday?");
}
