//! Reviewing proposals, and undoing.

use proptest::prelude::*;
use serde_json::{Value, json};

use crate::{
    knowledge::tools::hub_with_pages,
    support::{Answer, TestHub, calls, has, lacks, says, seeded},
};

#[test]
fn a_part_brings_along_what_it_needs_and_the_rest_is_left_out() {
    let hub = hub_with_pages();
    let editor = hub.editor();
    let browser = hub.browser();
    let parent = editor.proposes("create_page", json!({ "title": "Parent", "content": "" }));
    let linked = editor.proposes("create_page", json!({ "title": "Linked", "content": "" }));
    let child = editor.proposes(
        "create_page",
        json!({ "title": "Child", "content": format!("[x](kb:{linked})"), "parent": parent }),
    );
    editor.proposes("create_page", json!({ "title": "Stray", "content": "" }));
    let card = browser.card(browser.first());

    has(
        browser.takes(&card, &[]).text(".problem"),
        "Choose at least one",
    );
    assert_eq!(
        [
            browser.takes(&card, &[child]).status,
            browser.takes(&card, &[child]).status
        ],
        [303; 2]
    );

    assert_eq!(
        hub.base()[3..]
            .iter()
            .map(|(id, _)| *id)
            .collect::<Vec<_>>(),
        [parent, linked, child]
    );
    has(
        editor.calls("get_proposed_change", json!({})),
        "Stray (left out",
    );
}

#[test]
fn only_what_the_reviewer_saw_is_applied() {
    let hub = hub_with_pages();
    let editor = hub.editor();
    let other = hub.editor();
    let browser = hub.browser();
    let page = hub.item("Releases").0;
    editor.replaces(page, "Tuesdays", "Fridays");
    let mine = browser.first();

    let seen = browser.card(mine);
    editor.replaces(page, "Fridays", "Sundays");
    assert_eq!(browser.takes(&seen, &[page]).status, 409);

    let seen = browser.card(mine);
    other.replaces(page, "support", "sales");
    browser.accepts(mine + 1);
    assert_eq!(browser.takes(&seen, &[page]).status, 409);

    has(
        browser.card(mine).text(".change"),
        "Merged with someone’s later edit",
    );
    browser.accepts(mine);
    ["Sundays", "sales"]
        .iter()
        .for_each(|word| has(hub.content("Releases"), word));
}

#[test]
fn an_overlapping_change_is_stale_until_its_agent_redoes_it() {
    let hub = hub_with_pages();
    let editor = hub.editor();
    let other = hub.editor();
    let browser = hub.browser();
    let page = hub.item("Releases").0;
    editor.reads(page);
    other.replaces(page, "Tuesdays", "Fridays");
    browser.accepts(browser.first());

    editor.calls("move_page", json!({ "id": page }));
    editor.calls(
        "update_page",
        json!({ "id": page, "content": "We ship daily." }),
    );
    editor.calls("rename_page", json!({ "id": page, "title": "Shipping" }));

    let card = browser.card(browser.first());
    has(card.text(".stale"), "same part");
    assert_eq!(browser.takes(&card, &[page]).status, 422);
    let own = editor.calls("get_proposed_change", json!({ "id": page }));
    ["stale", "We ship daily."]
        .iter()
        .for_each(|part| has(&own, part));
    has(editor.reads(page), "Fridays");
    editor.replaces(page, "on Fridays", "daily");
    browser.accepts(browser.first());
    has(hub.content("Shipping"), "We ship daily.\n\n## Rollback");
    assert!(hub.item("Shipping").1["parent"].is_null());
}

#[test]
fn review_says_what_moves_breaks_or_looks_secret_and_runs_nothing() {
    let hub = hub_with_pages();
    let editor = hub.editor();
    let browser = hub.browser();
    let leave = hub.item("Отпуска").0;
    let hostile = "<script>alert(1)</script> ![x](https://example.com/x.png) <img src=x onerror=alert(1)> [y](javascript:alert(1))";
    editor.calls("delete_page", json!({ "id": hub.item("Releases").0 }));
    editor.calls("move_page", json!({ "id": leave }));
    editor.calls(
        "rename_page",
        json!({ "id": leave, "title": "<b>Leave</b>" }),
    );
    editor.calls(
        "create_page",
        json!({ "title": "Hostile", "content": hostile }),
    );
    editor.calls(
        "create_page",
        json!({ "title": "Real", "content": "Password: hunter2-7731" }),
    );
    editor.calls(
        "create_page",
        json!({ "title": "Reference", "content": "Password: op://Team/Router/password" }),
    );

    let card = browser.card(browser.first());

    for words in [
        "Breaks links from 1 page: Handbook",
        "Moves from “Handbook” to the top",
        "Renamed from “Отпуска”",
        "<b>Leave</b>",
    ] {
        has(card.text(".changes"), words);
    }
    assert_eq!(
        card.text(".changes")
            .matches("looks like a real password")
            .count(),
        1
    );
    assert!(
        card.texts(".changes script, .changes img, .changes b, a[href^=javascript]")
            .is_empty()
    );
}

#[test]
fn people_roll_back_restore_from_the_bin_and_revert() {
    let hub = hub_with_pages();
    let editor = hub.editor();
    let browser = hub.browser();
    let page = hub.item("Releases").0;
    let before = hub.base();
    editor.replaces(page, "Tuesdays", "Fridays");
    let first = browser.first();
    browser.accepts(first);
    editor.replaces(page, "Fridays", "Sundays");
    browser.accepts(browser.first());

    let blocked = browser.opens(&format!("/proposals/{first}/revert"));
    has(blocked.text(".problem"), "nothing was reverted");
    assert!(blocked.texts("main form").is_empty());
    browser.submits(
        &browser
            .opens(&format!("/pages/{page}?version=1"))
            .form("restore"),
    );
    assert_eq!(hub.base(), before);

    editor.reads(page);
    editor.calls("delete_page", json!({ "id": page }));
    browser.accepts(browser.first());
    has(browser.opens("/projects/1/bin").text("main"), "Releases");
    browser.submits(&browser.opens(&format!("/pages/{page}")).form("restore"));
    assert_eq!(hub.base(), before);
}

#[test]
fn a_member_sees_and_undoes_only_as_far_as_their_role_goes() {
    let hub = hub_with_pages();
    let owner = hub.owner();
    let page = format!("/pages/{}?version=1", hub.item("Releases").0);
    hub.editor()
        .replaces(hub.item("Releases").0, "Tuesdays", "Fridays");
    let member = owner.invites(200, "Max");
    let browser = hub.browser();
    let own = hub.browser_of(&member);
    let proposal = browser.first();
    assert_eq!(
        [own.opens(&page).status, own.card(proposal).status],
        [404; 2]
    );
    browser.accepts(proposal);

    owner.says("/kb use team");
    owner.presses("Members");
    owner.presses("Max · no access");

    has(own.opens(&page).text("article"), "Tuesdays");
    has(
        own.submits(&own.opens(&page).form("restore")).text("main"),
        "You can only read",
    );
    member.says("/kb use Team");
    member.says("hello");
    let tools = hub.model.last().tools().join(" ");
    has(&tools, "search_knowledge");
    lacks(&tools, "create_page");
}

#[test]
fn neither_a_second_window_nor_an_amendment_erases_someones_edit() {
    let hub = hub_with_pages();
    let key = hub.mcp_key("Team", "editor");
    let browser = hub.browser();
    let page = hub.item("Releases").0;
    let one = hub.connects("team", &key);
    let two = hub.connects("team", &key);
    let old = hub.content("Releases");
    one.reads(page);
    hub.editor().replaces(page, "Tuesdays", "Fridays");
    browser.accepts(browser.first());
    two.reads(page);
    let rewrite = || {
        one.tries(
            "update_page",
            json!({ "id": page, "content": old.replace("support", "sales") }),
        )
    };

    rewrite().unwrap();
    let editing = browser.opens(&format!("/proposals/2/changes/{page}"));
    let text = editing.raw("textarea").replace("red", "blue");
    browser.submits(
        &editing
            .form("changes")
            .with("title", "Releases")
            .with("content", text),
    );
    has(rewrite().unwrap_err(), "The reviewer has edited");

    browser.accepts(2);
    ["Fridays", "sales", "blue"]
        .iter()
        .for_each(|word| has(hub.content("Releases"), word));
}

#[test]
fn a_deletion_takes_the_mending_of_its_links_along_and_strands_what_was_to_stand_under_it() {
    let hub = hub_with_pages();
    let editor = hub.editor();
    let other = hub.editor();
    let browser = hub.browser();
    let page = hub.item("Releases").0;
    editor.replaces(1, &format!("[Releases](kb:{page})"), "the wall");
    editor.calls("delete_page", json!({ "id": page }));
    other.proposes(
        "create_page",
        json!({ "title": "Child", "content": "", "parent": page }),
    );

    browser.takes(&browser.card(1), &[page]);

    has(hub.content("Handbook"), "the wall");
    has(
        other.calls("get_proposed_change", json!({})),
        "stale: its place in the tree",
    );
}

#[test]
fn what_was_unticked_stays_so_through_a_refusal_and_amendments() {
    let hub = hub_with_pages();
    let editor = hub.editor();
    let browser = hub.browser();
    let leave = hub.item("Отпуска").0;
    let ticked = |card: &Answer| card.texts(".head:has([checked]) strong");
    editor.calls("delete_page", json!({ "id": leave }));
    let tea = editor.proposes("create_page", json!({ "title": "Tea", "content": "" }));
    let coffee = editor.proposes("create_page", json!({ "title": "Coffee", "content": "" }));
    let card = browser.card(1);
    editor.calls(
        "create_page",
        json!({ "title": "Green", "content": "", "parent": tea }),
    );

    let refused = browser.takes(&card, &[coffee]);

    assert_eq!(
        (refused.status, ticked(&refused)),
        (409, vec!["Coffee".to_owned()])
    );
    assert!(refused.texts("[data-act=approve]").is_empty());
    hub.restart();
    let card = browser.opens(&refused.attributes("[data-act=acknowledge]", "href")[0]);
    assert_eq!(card.text("[data-act=approve]"), "Accept 1 of 4");
    let queue = browser.opens(browser.takes(&card, &[coffee]).header("location"));
    assert_eq!(queue.text(".toast"), "Accepted: 1 of 4 · Team");
    let missed = browser.takes(&card, &[leave, coffee]);
    assert_eq!((missed.status, hub.base().len()), (409, 4));
    has(missed.text(".outcome"), "Accepted: 1 of 4");
}

#[test]
fn an_unticked_deletion_is_never_brought_along() {
    let hub = hub_with_pages();
    let editor = hub.editor();
    let browser = hub.browser();
    for id in [3, 2, 1] {
        editor.calls("delete_page", json!({ "id": id }));
    }

    has(
        browser.takes(&browser.card(1), &[1, 2]).text(".problem"),
        "also needs “Отпуска” deleted",
    );

    assert_eq!(hub.base().len(), 3);
}

#[test]
fn every_link_that_would_lead_nowhere_is_warned_of() {
    let hub = hub_with_pages();
    let editor = hub.editor();
    let browser = hub.browser();
    let leave = hub.item("Отпуска").0;
    editor.calls("delete_page", json!({ "id": leave }));
    editor.replaces(
        2,
        "support",
        &format!("[them](kb:{leave}) and [us](kb:99), as in [the book](kb:1)"),
    );
    let tea = editor.proposes("create_page", json!({ "title": "Tea", "content": "" }));

    assert_eq!(
        browser.card(1).texts(".caution"),
        [
            "Links to what goes to the bin: Отпуска",
            "Links to what is not in this project: kb:99",
            "Breaks links from 1 page: Releases"
        ]
    );

    browser.takes(&browser.card(1), &[tea]);
    editor.replaces(1, "work", &format!("[drink](kb:{tea})"));
    browser.accepts(2);
    assert_eq!(
        browser.opens("/proposals/1/revert").text(".caution"),
        "Breaks links from 1 page: Handbook"
    );
}

#[test]
fn undoing_says_what_it_will_do_and_does_only_that() {
    let hub = hub_with_pages();
    let editor = hub.editor();
    let browser = hub.browser();
    let before = hub.base();
    editor.replaces(2, "Tuesdays", "Fridays");
    editor.calls("rename_page", json!({ "id": 2, "title": "Shipping" }));
    editor.calls("delete_page", json!({ "id": 3 }));
    browser.accepts(1);
    let revert = browser.opens("/proposals/1/revert");
    let old = browser.opens("/pages/2?version=1");

    assert_eq!(
        [revert.text("h1"), revert.text("del"), revert.text("ins")],
        ["Revert proposal #1", "Fridays", "Tuesdays"]
    );
    assert_eq!(
        [old.text(".restoring del"), old.text(".restoring .faint")],
        ["Fridays", "Renamed from “Shipping”"]
    );
    assert_eq!(
        old.texts(".versions a"),
        [
            "2. Text edited, Renamed",
            "Revert proposal #1…",
            "1. Created"
        ]
    );

    browser.follows(&browser.opens("/pages/3").form("restore"));
    editor.replaces(2, "support", "sales");
    browser.accepts(2);
    has(
        browser.submits(&revert.form("revert")).text(".problem"),
        "has changed since you looked",
    );
    let again = browser.follows(&old.form("restore"));
    has(again.text(".problem"), "has changed since you looked");
    has(again.text(".restoring del"), "sales");

    for proposal in [1, 2] {
        let done = browser.follows(
            &browser
                .opens(&format!("/proposals/{proposal}/revert"))
                .form("revert"),
        );
        has(done.text("h1"), "is reverted");
    }
    assert_eq!(hub.base(), before);
}

#[test]
fn a_page_lists_all_its_children_a_hundred_at_a_time() {
    let hub = TestHub::start();
    let names: Vec<String> = (0..110)
        .map(|number| format!("Top/Child {number:03}.md"))
        .collect();
    let children = names.iter().map(|name| (name.as_str(), "x"));
    hub.imports(&children.chain([("Top.md", "x")]).collect::<Vec<_>>());
    let browser = hub.browser();
    let path = format!("/pages/{}", hub.item("Top").0);

    let first = browser.opens(&path);
    let second = browser.opens(&(path + &first.attributes(".pager a", "href")[1]));

    assert_eq!(
        [
            first.texts("ul.neighbours a").len(),
            second.texts("ul.neighbours a").len()
        ],
        [100, 10]
    );
    has(second.text("aside"), "Child 109");
}

#[test]
fn a_proposal_goes_to_whoever_takes_away_its_holders_right_to_accept_it() {
    let hub = hub_with_pages();
    let owner = hub.owner();
    let member = hub.owner().invites(200, "Max");
    let browser = hub.browser_of(&member);
    owner.says("/kb use team");
    ["Members", "Max · no access", "Max · reader"]
        .iter()
        .for_each(|button| drop(owner.presses(button)));
    let members = owner.last();
    member.says("/kb use team");
    hub.model.script([
        calls(
            "create_page",
            json!({ "title": "Mine", "content": "secret plan" }),
        ),
        says("Proposed."),
    ]);
    member.says("write it down");
    assert_eq!(browser.queue(), [1]);

    owner.presses_on(&members, "Max · editor");

    has(owner.last().text, "Max can no longer edit this project");
    let card = browser.card(1);
    assert_eq!((card.status, browser.queue()), (200, vec![]));
    has(card.text("main"), "closed to you");
    lacks(card.text("main"), "secret plan");

    owner.presses_on(&owner.sees("Members of"), "Max · no access");
    let card = browser.card(1);
    has(card.text("main"), "secret plan");
    assert!(
        card.texts("[data-act=approve], [name=take], [name=edit]")
            .is_empty()
    );
    hub.browser().accepts(1);
}

/// Ids reach past what exists, so that some calls name pending items, and some nothing.
fn any_call() -> impl Strategy<Value = (&'static str, Value)> {
    (
        0..12,
        1..9i64,
        0..9i64,
        prop::sample::select(&["ship", "work", "отпуск", "red", "[x](kb:5)", "a\n\nb"][..]),
    )
        .prop_map(|(tool, id, other, word)| match tool {
            0 | 1 => (
                "create_page",
                json!({ "title": word, "content": word, "parent": other }),
            ),
            2 => ("create_task", json!({ "title": word, "page": other })),
            3 => ("get_document", json!({ "id": id })),
            4 => (
                "update_page",
                json!({ "id": id, "content": word, "tags": [other.to_string()] }),
            ),
            5 => (
                "update_page",
                json!({ "id": id, "old": word, "new": other.to_string() }),
            ),
            6 => ("rename_page", json!({ "id": id, "title": word })),
            7 => ("move_page", json!({ "id": id, "parent": other })),
            8 => ("delete_page", json!({ "id": id })),
            9 => (
                "update_task",
                json!({ "id": id, "content": word, "page": other }),
            ),
            10 => ("set_task_status", json!({ "id": id, "status": "done" })),
            _ => ("delete_task", json!({ "id": id })),
        })
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn no_calls_change_the_base_before_accept_and_revert_restores_it(calls in prop::collection::vec(any_call(), 5..30), pick in any::<prop::sample::Index>(), is_whole: bool) {
        let hub = hub_with_pages();
        let editor = hub.editor();
let browser = hub.browser();
        editor.calls("create_task", json!({ "title": "Old", "page": 2 }));
        browser.accepts(browser.first());
        let before = hub.base();

        for (tool, arguments) in calls {
            let _ = editor.tries(tool, arguments);
        }
        editor.calls("create_page", json!({ "title": "Last", "content": "" }));
        prop_assert_eq!(&hub.base(), &before);

        let proposal = browser.first();
let card = browser.card(browser.first());
        let ids: Vec<i64> = card.attributes("[name=take]", "value").iter().map(|id| id.parse().unwrap()).collect();
        let answer = browser.takes(&card, if is_whole { &ids } else { std::slice::from_ref(pick.get(&ids)) });
        prop_assume!(!answer.text(".problem").contains("also needs"));
        prop_assert_eq!(answer.status, 303);
        prop_assert_ne!(&hub.base(), &before);

        browser.follows(&browser.opens(&format!("/proposals/{proposal}/revert")).form("revert"));
        prop_assert_eq!(hub.base(), before);
    }
}
