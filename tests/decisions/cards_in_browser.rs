//! Decision cards on a phone, in Chromium, which `.ci/run` installs.

use serde_json::json;

use crate::support::{TestHub, calls, login_in};

#[test]
#[ignore = "needs Chromium"]
fn a_revision_has_to_be_acknowledged_and_wipes_no_reason() {
    let hub = TestHub::start();
    let agent = hub.agent("deployer");
    let chromium = hub.phone();
    let cases = [
        (
            "en",
            "Drop the staging database?",
            "Drop the production database?",
        ),
        ("ru", "Удалить тестовую базу?", "Удалить боевую базу?"),
    ];
    for (language, first, second) in cases {
        hub.owner().says(&format!("/settings language {language}"));
        let body = format!(
            "{}rm -rf /var/*/cache/* && cp __init__.py",
            "- **a table** of `users`\n".repeat(40)
        );
        let request =
            json!({ "body": body, "dedupKey": "drop", "riskHints": { "reversible": false } });
        let id = agent.asks(first, request.clone())["id"].clone();
        let has_reason =
            || chromium.until("document.querySelector('textarea').value === 'half a thought'");
        chromium.opens(&format!("/decisions/{id}"));
        chromium.sees("rm -rf /var/*/cache/* && cp __init__.py");
        chromium.scrolls_to("dl");
        chromium.types("xhalf a");

        agent.asks(second, request);

        chromium.until(&format!(
            "document.querySelector('.acts .revised')?.textContent.includes({second:?})"
        ));
        chromium.types(" thought\x1ba");
        has_reason();
        chromium.fits(&format!("revised-{language}"));
        chromium.reloads();
        has_reason();
        assert_eq!(
            chromium.finds("document.querySelector('#approve, [data-act=approve]') === null"),
            true
        );
        chromium.clicks("[data-act=acknowledge]");
        chromium.clicks("[data-act=approve]");
        has_reason();
        chromium.until(&format!(
            "scrollY === 0 && document.querySelector('#approve').innerText.includes({second:?})"
        ));
        chromium.fits(&format!("confirmation-{language}"));
        chromium.types("\tdeployer\n");
        chromium.waits_for(".toast");
        assert_eq!(
            [&agent.entry(&id)["status"], &agent.entry(&id)["title"]],
            ["approved", second]
        );
        assert_eq!(chromium.finds("localStorage.length"), 0);
    }
}

#[test]
#[ignore = "needs Chromium"]
fn a_second_tap_signs_nobody_out_and_back_says_nothing_is_used() {
    let hub = TestHub::start();
    let agent = hub.agent("deployer");
    let chromium = hub.chromium();
    let id = agent.wants("Ship it");
    chromium.looks(390, "light");
    chromium.opens(&login_in(&hub.owner().asks(&format!("/start login_{id}"))));

    // The answer to the first tap never reaches the browser.
    let body = "new URLSearchParams(new FormData(document.forms[0]))";
    chromium
        .finds(&format!("fetch(location.href, {{ method: 'POST', body: {body}, credentials: 'omit' }}).then(() => 0)"));
    chromium.clicks("button.primary");
    chromium.waits_for("[data-act=approve]");
    chromium.goes_back();
    chromium.clicks(".row a");

    chromium.waits_for("[data-act=approve]");
    let place = chromium.place_of("[data-act=approve]");
    chromium.clicks("[data-act=approve]");
    chromium.sees("Approved by Olga");
    chromium.until("document.getAnimations().length === 0");
    chromium.taps(&place);
    chromium.reloads();
    chromium.sees("Nothing needs you");

    chromium.clicks("footer summary");
    chromium.clicks("#sign-out button");
    chromium.sees("Sign in to decide");
}

#[test]
#[ignore = "needs Chromium"]
fn a_long_queue_keeps_its_place_and_the_palette_searches_all_of_it() {
    let hub = TestHub::start();
    let agent = hub.agent("deployer");
    let chromium = hub.phone();
    let browser = hub.browser();
    let is_filter_shown = "getComputedStyle(document.querySelector('.filter')).opacity === '1'";
    assert_eq!(chromium.finds(is_filter_shown), false);
    let other = agent.wants("Something else");
    (1..=13).for_each(|number| drop(agent.asks(&format!("Refund {number}"), json!({}))));
    chromium.until(is_filter_shown);

    chromium.opens("/decisions?q=refund&page=2");
    chromium.clicks(".row a");
    chromium.clicks("[data-act=approve]");
    chromium.sees("Approved by Olga");
    assert_eq!(chromium.finds("location.search"), "?q=refund&page=2");

    chromium.types("^kelse");
    chromium.waits_for("#palette button");
    chromium.types("\n");
    chromium.waits_for("main > .card");
    chromium.types("S");
    chromium.sees("Hidden · Something else");
    browser.does(other, "approve", &[]);
    chromium.types("^z");
    chromium.sees("This is already settled");
}

#[test]
#[ignore = "needs Chromium"]
fn long_reasons_commands_steps_and_messages_fit_a_phone_in_both_languages() {
    let hub = TestHub::start();
    let agent = hub.agent("deployer");
    let chromium = hub.phone();
    let browser = hub.browser();
    let reasons = [
        "We never ship on a Friday, and least of all without the release manager's go.",
        &"Подробно. ".repeat(30),
    ];
    for reason in reasons {
        browser.does(agent.wants("Ship"), "reject", &[("reason", reason)]);
    }
    browser.does(agent.wants("Later"), "snooze", &[]);
    browser.does(agent.wants("Never"), "hide", &[]);
    let news = format!("{}The end.", "The backup has finished. ".repeat(30));
    let message = agent.asks("Backup", json!({ "type": "message", "body": news }))["id"].clone();
    let command = "rsync -a --delete --exclude drafts notes.md site:/var/www/releases/2027/may/\nsystemctl reload nginx";
    hub.model.script([
        calls(
            "write_file",
            json!({ "path": "notes.md", "content": "# 2.4\nThe last line of the notes." }),
        ),
        calls("run_command", json!({ "command": command, "host": true })),
    ]);
    hub.owner().says("/task publish the notes");
    let card = format!("/decisions/{}", browser.first());

    for language in ["en", "ru"] {
        hub.owner().says(&format!("/settings language {language}"));
        chromium.opens(&card);
        chromium.clicks(".steps summary");
        chromium.sees("The last line of the notes.");
        assert_eq!(
            chromium.finds("document.querySelectorAll('.exact .numbered').length"),
            2
        );
        chromium.fits(&format!("steps-{language}"));
        chromium.types("x");
        chromium.sees(reasons[0]);
        assert_eq!(
            chromium.finds(
                "[...document.querySelectorAll('.reasons button')].every((one) => one.scrollWidth <= one.clientWidth)"
            ),
            true
        );
        chromium.fits(&format!("reasons-{language}"));
        chromium.opens("/decisions/1");
        chromium.fits(&format!("decided-{language}"));
        chromium.opens("/decisions?view=messages");
        chromium.fits(&format!("tabs-{language}"));
    }

    chromium.clicks(".row a");
    chromium.sees("The end.");
    chromium.clicks("[data-act=hide]");
    chromium.waits_for(".toast");
    chromium.opens("/decisions?view=hidden");
    chromium.clicks(&format!(".row[data-id='{message}'] a"));
    chromium.clicks(".acts form[action*=restore] button");
    chromium.waits_for(".toast");
    assert_eq!(agent.entry(message)["status"], "delivered");
}
