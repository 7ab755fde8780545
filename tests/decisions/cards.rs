//! What a card shows, and what its forms keep.

use adjutant::testing::{
    sql,
    time::clock::{DAY, HOUR, MINUTE},
};
use rand::{SeedableRng, rngs::StdRng, seq::IndexedRandom};
use serde_json::json;

use crate::support::{TestHub, calls, has, number, says};

#[test]
fn a_card_has_every_character_that_was_sent() {
    let hub = TestHub::start();
    let agent = hub.agent("deployer");
    let browser = hub.browser();
    let pieces = [
        "rm -rf /var/*/cache/* && cp __init__.py",
        "\n",
        "\n\n",
        " ",
        "    ",
        "**",
        "`",
        "```",
        "\\",
        "&amp;",
        "# ",
        "> ",
        "- ",
        "3. ",
        "[a]: https://example.com 'title'",
        "[a]",
        "[b](https://example.com/\"x)",
        "![c](kb:1)",
        "<b>",
        "<!--",
        "-->",
        "| a |\n|---|\n| b | surplus |",
        "===",
        "я",
        "⚠️",
        "👩‍💻",
        "\t",
    ];
    let mut dice = StdRng::seed_from_u64(number("TEST_SEED", 8420));
    for round in 0..30 {
        let middle: String = (0..40)
            .map(|_| *pieces.choose(&mut dice).unwrap())
            .collect();
        let body = format!("from {middle} to");
        let id = agent.asks(&format!("Case {round}"), json!({ "body": body }))["id"]
            .as_i64()
            .unwrap();

        assert_eq!(browser.card(id).raw(".sent"), body);
    }
}

#[test]
fn a_calls_reason_reads_as_the_agent_wrote_it() {
    let hub = TestHub::start();
    let why = "It frees /var/*/cache/*, as __init__.py asks.\n<br> & `so` on";
    hub.model.script([calls(
        "run_command",
        json!({ "command": "reboot", "host": true, "why": why }),
    )]);
    hub.owner().says("/task tidy up");
    let browser = hub.browser();

    assert_eq!(browser.card(1).raw(".reason"), why);
    assert_eq!(
        browser
            .opens("/decisions?q=__init__.py")
            .texts(".row")
            .len(),
        1
    );
}

#[test]
fn nothing_on_a_card_is_invisible_or_reordered() {
    let hub = TestHub::start();
    let agent = hub.agent("deployer");
    let browser = hub.browser();
    let text = "exe\u{202e}txt";
    agent.reports(text, "running");
    agent.steps(text, &json!({ "id": 1, "title": text }));
    agent.asks(
        "Run it",
        json!({ "body": format!("{text}\n\n| a |\n|-|\n| &#x202e; |"), "dedupKey": text, "agentChatId": text }),
    );
    hub.imports(&[("Plan.md", "x")]);
    hub.editor().calls(
        "create_page",
        json!({ "title": text, "content": text, "tags": [text] }),
    );

    for page in [
        browser.card(1),
        browser.card(2),
        browser.opens("/decisions"),
    ] {
        assert!(!page.body.contains('\u{202e}'), "{}", page.body);
        has(page.text("main"), "exe⟨U+202E⟩txt");
    }
}

#[test]
fn a_refused_form_keeps_the_reason_and_a_revision_offers_no_approval_until_it_is_acknowledged() {
    let hub = TestHub::start();
    let agent = hub.agent("deployer");
    let browser = hub.browser();
    agent.asks("Ship 1.0", json!({ "dedupKey": "ship" }));
    let form = browser
        .card(1)
        .form("reject")
        .with("reason", "one\r\n".repeat(250));
    agent.asks("Ship 2.0", json!({ "dedupKey": "ship" }));

    let refused = browser.submits(&form);

    assert_eq!(refused.raw("textarea"), "one\n".repeat(250));
    assert!(refused.texts("#approve").is_empty());
    let link = &refused.attributes("[data-act=acknowledge]", "href")[0];
    assert_eq!(browser.opens(link).texts("#approve").len(), 1);
    agent.asks("Ship 3.0", json!({ "dedupKey": "ship" }));
    has(browser.opens(link).text(".revised"), "Ship 3.0");

    let form = browser.card(1).form("reject");
    browser.follows(&form.clone().with("reason", "one\r\n".repeat(250)));
    assert_eq!(agent.entry(1)["reason"], "one\n".repeat(250).trim());
    has(
        browser
            .submits(&form.with("reason", "from my other phone"))
            .text("blockquote"),
        "from my other phone",
    );
    has(
        browser.card(1).text("dl"),
        "SettledWednesday, 12 May, 14:00",
    );
}

#[test]
fn undo_gives_a_members_entry_back_to_them() {
    let hub = TestHub::start();
    let member = hub.owner().invites(200, "Max");
    hub.owner().invites_owner(300, "Ada");
    let olga = hub.browser();
    let max = hub.browser_of(&member);
    hub.model.script([
        calls("create_page", json!({ "title": "Mine", "content": "" })),
        says("Done."),
    ]);
    member.says("write it down");

    for browser in [&olga, &max] {
        for (act, words) in [("escalate", "Escalated"), ("hand-over", "Handed over")] {
            let form = browser.card(1).form(act);
            browser.follows(&form);
            let queue = browser.opens(&format!("/decisions?done=1&undo={}", act.replace('-', "_")));
            has(queue.text(".toast"), words);
            assert_eq!(max.queue(), [0; 0]);

            browser.follows(&queue.form("restore"));
            browser.follows(&queue.form("restore"));
            assert_eq!(max.queue(), [1]);
        }
    }

    let card = max.card(1);
    max.follows(&card.form("escalate"));
    has(
        max.follows(&card.form("escalate")).text(".toast"),
        "Escalated",
    );
    assert_eq!(max.card(1).texts(".acts button"), ["Take it back"]);
    has(max.card(1).text("dl"), "Waits forOlga");
    assert_eq!(
        [
            max.submits(&card.form("hide")).status,
            max.takes(&card, &[1]).status
        ],
        [409; 2]
    );
    let undo = max.card(1).form("restore");
    olga.does(1, "snooze", &[]);
    has(
        max.submits(&undo).text(".problem"),
        "can no longer be undone",
    );
}

#[test]
fn undo_puts_back_a_snooze_and_its_deadline() {
    let hub = TestHub::start();
    let agent = hub.agent("deployer");
    let browser = hub.browser();
    let deadline = agent.asks("Ship it", json!({}))["deadline"].clone();
    hub.pass(MINUTE * 20);

    browser.follows(
        &browser
            .follows(&browser.card(1).form("snooze"))
            .form("restore"),
    );
    assert_eq!(
        (browser.queue(), &agent.entry(1)["deadline"]),
        (vec![1], &deadline)
    );

    browser.does(1, "snooze", &[]);
    browser.follows(
        &browser
            .follows(&browser.card(1).form("hide"))
            .form("restore"),
    );
    has(
        browser.opens("/decisions?view=snoozed").text(".row"),
        "back in 60 min",
    );
    hub.pass(HOUR);
    assert_eq!(browser.queue(), [1]);
}

#[test]
fn a_message_that_is_brought_back_stays() {
    let hub = TestHub::start();
    let agent = hub.agent("deployer");
    let browser = hub.browser();
    agent.asks("Backup is done", json!({ "type": "message" }));
    hub.pass(DAY * 8);
    assert_eq!(agent.entry(1)["status"], "hidden");

    browser.does(1, "restore", &[]);
    hub.pass(HOUR * 2);

    assert_eq!(agent.entry(1)["status"], "delivered");
}

#[test]
fn the_filter_finds_what_a_row_or_its_card_says() {
    let hub = TestHub::start();
    let agent = hub.agent("deployer");
    let browser = hub.browser();
    hub.model.script([calls(
        "run_command",
        json!({ "command": "reboot", "host": true }),
    )]);
    hub.owner().says("/task restart it");
    for number in 2..=21 {
        agent.asks(
            "Refund",
            json!({ "body": format!("{} customer{number}", "Long. ".repeat(200)) }),
        );
    }
    browser.does(20, "reject", &[("reason", "Слишком дорого")]);
    let found = |path: &str| browser.opens(path).attributes(".row", "data-id").join(" ");
    let searches = [
        ("/decisions?q=вне+песочницы", "1"),
        ("/decisions?q=customer17+refund", "17"),
        ("/decisions?q=%232", "2"),
        ("/decisions?q=%2321", "21"),
        ("/log?q=слишком", "20"),
        ("/log?q=olga", "20"),
    ];

    searches
        .iter()
        .for_each(|(path, ids)| assert_eq!(found(path), *ids, "{path}"));

    // As an earlier release stored them.
    hub.write(sql!(
        "UPDATE decisions SET searched = '', needs_indexing = TRUE WHERE id = 20"
    ));
    hub.pass(HOUR * 2);
    assert_eq!(found("/log?q=слишком"), "20");
}
