//! Edits that meet: two agents', and an agent's and the reviewer's.

use serde_json::json;

use crate::{
    knowledge::tools::hub_with_pages,
    support::{Answer, Client, TestHub, has, lacks},
};

/// The page Plan, whose id is 1.
fn hub_with(text: &str) -> TestHub {
    let hub = TestHub::start();
    hub.imports(&[("Plan.md", text)]);
    hub
}

/// Saves what an editor holds, with one replacement.
fn saves(browser: &Client, editor: &Answer, old: &str, new: &str) -> Answer {
    let form = editor
        .form("changes")
        .with("title", &editor.attributes("[name=title]", "value")[0]);
    browser.submits(
        &form.with(
            "content",
            editor
                .raw("textarea")
                .replace(old, new)
                .replace('\n', "\r\n"),
        ),
    )
}

#[track_caller]
fn edits(browser: &Client, proposal: i64, item: i64, old: &str, new: &str) {
    let answer = saves(
        browser,
        &browser.opens(&format!("/proposals/{proposal}/changes/{item}")),
        old,
        new,
    );
    assert_eq!(answer.status, 303, "{}", answer.text("main"));
}

#[test]
fn edits_of_different_lines_merge_however_close_they_are() {
    let cases = [
        ("a\nb\nc", "A\nb\nc", "a\nB\nc", Some("A\nB\nc")),
        ("a\nb\nc", "A\nB\nc", "a\nB\nC", Some("A\nB\nC")),
        ("a\nb\nc", "a\nc", "a\nb\nC", Some("a\nC")),
        ("a\nb", "a\nx\nb", "a\nB", Some("a\nx\nB")),
        (
            "| 1 |",
            "| 1 |\n| 2 |",
            "| 1 |\n| 3 |",
            Some("| 1 |\n| 3 |\n| 2 |"),
        ),
        ("a\nb", "A\nb\nx", "a\nb\nx", Some("A\nb\nx")),
        ("a\nb", "a\nb\nx\ny", "a\nb\nx", None),
        ("a\nb\nc", "a\nc", "a\nB\nc", None),
        ("a\nb\nc\nd", "a\nd", "a\nb\nx\nc\nd", None),
    ];
    let hub = hub_with("");
    let one = hub.editor();
    let other = hub.editor();
    let browser = hub.browser();
    for (base, ours, theirs, merged) in cases {
        let page = one.proposes("create_page", json!({ "title": "Case", "content": base }));
        browser.accepts(browser.first());
        other.reads(page);
        other.calls("update_page", json!({ "id": page, "content": theirs }));
        browser.accepts(browser.first());

        let result = one.calls("update_page", json!({ "id": page, "content": ours }));

        assert_eq!(
            result.contains("stale"),
            merged.is_none(),
            "{ours:?} and {theirs:?}"
        );
        match merged {
            Some(_) => browser.accepts(browser.first()),
            None => browser.rejects_first(ours),
        }
        assert_eq!(
            hub.base().last().unwrap().1["content"],
            merged.unwrap_or(theirs)
        );
    }
}

#[test]
fn redoing_a_stale_change_keeps_the_rest_of_it_and_shows_what_it_left_out() {
    let hub = hub_with("one\ntwo\nthree\nfour");
    let editor = hub.editor();
    let other = hub.editor();
    let browser = hub.browser();
    for (old, new) in [("one", "first"), ("two", "second"), ("three", "third")] {
        editor.replaces(1, old, new);
    }
    edits(&browser, 1, 1, "four", "by Olga");
    other.replaces(1, "one\ntwo", "uno\ndos");
    browser.accepts(2);
    has(editor.reads(1), "uno\ndos\nthird\nby Olga");

    let result = editor.calls(
        "update_page",
        json!({ "id": 1, "old": "uno", "new": "first" }),
    );

    has(result, r#"left_out":"second""#);
    let card = browser.card(1);
    assert_eq!(card.text(".lost del"), "second");
    has(card.text(".change"), "Edited in review");
    browser.accepts(1);
    assert_eq!(hub.content("Plan"), "first\ndos\nthird\nby Olga");
}

#[test]
fn a_stale_change_shows_both_sides_and_the_reviewer_can_settle_it() {
    let hub = hub_with("price: 30\nstock: 5");
    let editor = hub.editor();
    let other = hub.editor();
    let browser = hub.browser();
    editor.replaces(1, "30", "35");
    editor.calls("rename_page", json!({ "id": 1, "title": "Prices" }));
    other.replaces(1, "30", "40");
    browser.accepts(2);

    let card = browser.card(1);
    assert_eq!(
        [
            card.text(".change > .diff ins"),
            card.text(".meanwhile ins")
        ],
        ["35", "40"]
    );
    let opened = browser.opens("/proposals/1/changes/1");
    let both = "▼▼▼ In this change\nprice: 35\n▼▼▼ Written meanwhile\nprice: 40\n▲▲▲";
    let unsettled = saves(&browser, &opened, "5\n▼", "6\n▼");
    has(unsettled.text(".problem"), "nothing was saved");
    saves(&browser, &unsettled, &both.replace("35", "36"), "price: 45");

    browser.accepts(1);
    assert_eq!(hub.content("Prices"), "price: 45\nstock: 5");
}

#[test]
fn a_save_is_merged_with_what_came_meanwhile_and_a_second_save_overwrites_nothing() {
    let hub = hub_with("one\ntwo\nthree\nfour");
    let editor = hub.editor();
    let other = hub.editor();
    let browser = hub.browser();
    editor.replaces(1, "one", "first");
    let opened = browser.opens("/proposals/1/changes/1");
    editor.replaces(1, "two", "amended");
    other.replaces(1, "three", "accepted");
    browser.accepts(2);

    let refused = saves(&browser, &opened, "two", "typed");
    let again = saves(&browser, &refused, "", "");

    assert_eq!([refused.status, again.status], [409; 2]);
    ["typed", "amended", "accepted"]
        .iter()
        .for_each(|word| has(again.raw("textarea"), word));
    assert_eq!(saves(&browser, &opened, "four", "typed").status, 303);
    browser.accepts(1);
    assert_eq!(hub.content("Plan"), "first\namended\naccepted\ntyped");
    has(
        saves(&browser, &opened, "four", "too late").raw("textarea"),
        "too late",
    );
}

#[test]
fn an_exact_edit_is_no_reading_of_the_whole_page() {
    let hub = hub_with("one\ntwo");
    let editor = hub.editor();
    let browser = hub.browser();
    let rewrite = || editor.tries("update_page", json!({ "id": 1, "content": "all new" }));

    editor.replaces(1, "one", "first");
    has(rewrite().unwrap_err(), "before you replace");
    browser.accepts(1);
    has(rewrite().unwrap_err(), "before you replace");

    editor.replaces(1, "two", "second");
    editor.reads(1);
    browser.accepts(2);
    rewrite().unwrap();
    browser.accepts(3);
    assert_eq!(hub.content("Plan"), "all new");
}

#[test]
fn what_the_reviewer_wrote_is_not_overwritten_or_dropped_and_is_shown_when_it_is_replaced() {
    let hub = hub_with_pages();
    let editor = hub.editor();
    let browser = hub.browser();
    let task = editor.proposes(
        "create_task",
        json!({ "title": "Mend it", "content": "soon" }),
    );
    let form = browser
        .opens(&format!("/proposals/1/changes/{task}"))
        .form("changes");
    browser.submits(
        &form
            .with("title", "Mend the roof")
            .with("content", "by Friday"),
    );

    has(
        editor
            .tries("update_task", json!({ "id": task, "content": "later" }))
            .unwrap_err(),
        "reviewer has edited",
    );
    has(
        editor
            .tries("delete_task", json!({ "id": task }))
            .unwrap_err(),
        "only they can drop it",
    );
    assert!(browser.card(1).texts(".lost").is_empty());
    editor.calls(
        "update_task",
        json!({ "id": task, "title": "Roof", "old": "Friday", "new": "May" }),
    );

    assert_eq!(browser.card(1).raw(".lost del"), "Mend the roof\nby Friday");
}

#[test]
fn a_change_that_was_decided_is_never_to_be_redone() {
    let hub = hub_with("one");
    let editor = hub.editor();
    let other = hub.editor();
    let browser = hub.browser();
    editor.replaces(1, "one", "first");
    browser.rejects_first("no");
    other.replaces(1, "one", "uno");
    browser.accepts(2);

    let outcome = editor.calls("get_proposed_change", json!({}));

    has(&outcome, "rejected: no");
    lacks(outcome, "redo");
}
