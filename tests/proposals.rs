//! Reviewing proposals, and undoing.

use proptest::prelude::*;
use serde_json::{Value, json};

use crate::{
    knowledge_tools::hub_with_pages,
    support::{has, lacks, seeded},
};

#[test]
fn a_part_brings_along_what_it_needs_and_the_rest_is_left_out() {
    let hub = hub_with_pages();
    let (editor, browser) = (hub.editor(), hub.browser());
    let parent = editor.proposes("create_page", json!({ "title": "Parent", "content": "" }));
    let linked = editor.proposes("create_page", json!({ "title": "Linked", "content": "" }));
    let child = editor
        .proposes("create_page", json!({ "title": "Child", "content": format!("[x](kb:{linked})"), "parent": parent }));
    editor.proposes("create_page", json!({ "title": "Stray", "content": "" }));
    let card = browser.card(browser.first());

    has(browser.takes(&card, &[]).text(".problem"), "Choose at least one");
    assert_eq!([browser.takes(&card, &[child]).status, browser.takes(&card, &[child]).status], [303; 2]);

    assert_eq!(hub.base()[3..].iter().map(|(id, _)| *id).collect::<Vec<_>>(), [parent, linked, child]);
    has(editor.calls("get_proposed_change", json!({})), "Stray (left out");
}

#[test]
fn only_what_the_reviewer_saw_is_applied() {
    let hub = hub_with_pages();
    let (editor, other, browser, page) = (hub.editor(), hub.editor(), hub.browser(), hub.item("Releases").0);
    editor.replaces(page, "Tuesdays", "Fridays");
    let mine = browser.first();

    let seen = browser.card(mine);
    editor.replaces(page, "Fridays", "Sundays");
    assert_eq!(browser.takes(&seen, &[page]).status, 409);

    let seen = browser.card(mine);
    other.replaces(page, "support", "sales");
    browser.accepts(mine + 1);
    assert_eq!(browser.takes(&seen, &[page]).status, 409);

    has(browser.card(mine).text(".change"), "Merged with someone’s later edit");
    browser.accepts(mine);
    ["Sundays", "sales"].iter().for_each(|word| has(hub.content("Releases"), word));
}

#[test]
fn an_overlapping_change_is_stale_until_its_agent_redoes_it() {
    let hub = hub_with_pages();
    let (editor, other, browser, page) = (hub.editor(), hub.editor(), hub.browser(), hub.item("Releases").0);
    editor.reads(page);
    other.replaces(page, "Tuesdays", "Fridays");
    browser.accepts(browser.first());

    editor.calls("move_page", json!({ "id": page }));
    editor.calls("update_page", json!({ "id": page, "content": "We ship daily." }));
    editor.calls("rename_page", json!({ "id": page, "title": "Shipping" }));

    let card = browser.card(browser.first());
    has(card.text(".stale"), "same part");
    assert_eq!(browser.takes(&card, &[page]).status, 422);
    let own = editor.calls("get_proposed_change", json!({ "id": page }));
    ["stale", "We ship daily."].iter().for_each(|part| has(&own, part));
    has(editor.reads(page), "Fridays");
    editor.replaces(page, "on Fridays", "daily");
    browser.accepts(browser.first());
    has(hub.content("Shipping"), "We ship daily.\n\n## Rollback");
    assert!(hub.item("Shipping").1["parent"].is_null());
}

#[test]
fn review_says_what_moves_breaks_or_looks_secret_and_runs_nothing() {
    let hub = hub_with_pages();
    let (editor, browser, leave) = (hub.editor(), hub.browser(), hub.item("Отпуска").0);
    let hostile = "<script>alert(1)</script> ![x](https://example.com/x.png) <img src=x onerror=alert(1)> [y](javascript:alert(1))";
    editor.calls("delete_page", json!({ "id": hub.item("Releases").0 }));
    editor.calls("move_page", json!({ "id": leave }));
    editor.calls("rename_page", json!({ "id": leave, "title": "<b>Leave</b>" }));
    editor.calls("create_page", json!({ "title": "Hostile", "content": hostile }));
    editor.calls("create_page", json!({ "title": "Real", "content": "Password: hunter2-7731" }));
    editor.calls("create_page", json!({ "title": "Reference", "content": "Password: op://Team/Router/password" }));

    let card = browser.card(browser.first());

    for words in [
        "Breaks links from 1 page: Handbook",
        "Moves from “Handbook” to the top",
        "Renamed from “Отпуска”",
        "<b>Leave</b>",
    ] {
        has(card.text(".changes"), words);
    }
    assert_eq!(card.text(".changes").matches("looks like a real password").count(), 1);
    assert!(card.texts(".changes script, .changes img, .changes b, a[href^=javascript]").is_empty());
}

#[test]
fn people_roll_back_restore_from_the_bin_and_revert() {
    let hub = hub_with_pages();
    let (editor, browser, page, before) = (hub.editor(), hub.browser(), hub.item("Releases").0, hub.base());
    editor.replaces(page, "Tuesdays", "Fridays");
    let first = browser.first();
    browser.accepts(first);
    editor.replaces(page, "Fridays", "Sundays");
    browser.accepts(browser.first());

    has(browser.submits(&browser.card(first).form("revert")).text("main"), "nothing was reverted");
    browser.submits(&browser.opens(&format!("/pages/{page}?version=1")).form("restore"));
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
    let (owner, page) = (hub.owner(), format!("/pages/{}?version=1", hub.item("Releases").0));
    hub.editor().replaces(hub.item("Releases").0, "Tuesdays", "Fridays");
    let (member, browser) = (owner.invites(200, "Max"), hub.browser());
    let (own, proposal) = (hub.browser_of(&member), browser.first());
    assert_eq!([own.opens(&page).status, own.card(proposal).status], [404; 2]);
    browser.accepts(proposal);

    owner.says("/kb use team");
    owner.presses("Members");
    owner.presses("Max · no access");

    has(own.opens(&page).text("article"), "Tuesdays");
    has(own.submits(&own.opens(&page).form("restore")).text("main"), "You can only read");
    member.says("/kb use Team");
    member.says("hello");
    let tools = hub.model.last().tools().join(" ");
    has(&tools, "search_knowledge");
    lacks(&tools, "create_page");
}

#[test]
fn neither_a_second_window_nor_an_amendment_erases_someones_edit() {
    let hub = hub_with_pages();
    let (key, browser, page) = (hub.mcp_key("Team", "editor"), hub.browser(), hub.item("Releases").0);
    let (one, two, old) = (hub.connects("team", &key), hub.connects("team", &key), hub.content("Releases"));
    one.reads(page);
    hub.editor().replaces(page, "Tuesdays", "Fridays");
    browser.accepts(browser.first());
    two.reads(page);
    let rewrite = || one.tries("update_page", json!({ "id": page, "content": old.replace("support", "sales") }));

    rewrite().unwrap();
    let editing = browser.opens(&format!("/proposals/2/changes/{page}"));
    let text = editing.text("textarea").replace("red", "blue");
    browser.submits(&editing.form("changes").with("title", "Releases").with("content", text));
    has(rewrite().unwrap_err(), "The reviewer has edited");

    browser.accepts(2);
    ["Fridays", "sales", "blue"].iter().for_each(|word| has(hub.content("Releases"), word));
}

#[test]
fn a_deletion_takes_the_mending_of_its_links_along_and_strands_what_was_to_stand_under_it() {
    let hub = hub_with_pages();
    let (editor, other, browser, page) = (hub.editor(), hub.editor(), hub.browser(), hub.item("Releases").0);
    editor.replaces(1, &format!("[Releases](kb:{page})"), "the wall");
    editor.calls("delete_page", json!({ "id": page }));
    other.proposes("create_page", json!({ "title": "Child", "content": "", "parent": page }));

    browser.takes(&browser.card(1), &[page]);

    has(hub.content("Handbook"), "the wall");
    has(other.calls("get_proposed_change", json!({})), "stale: its place in the tree");
}

/// Ids reach past what exists, so that some calls name pending items, and some nothing.
fn any_call() -> impl Strategy<Value = (&'static str, Value)> {
    (0..12, 1..9i64, 0..9i64, prop::sample::select(&["ship", "work", "отпуск", "red", "[x](kb:5)", "a\n\nb"][..]))
        .prop_map(|(tool, id, other, word)| match tool {
            0 | 1 => ("create_page", json!({ "title": word, "content": word, "parent": other })),
            2 => ("create_task", json!({ "title": word, "page": other })),
            3 => ("get_document", json!({ "id": id })),
            4 => ("update_page", json!({ "id": id, "content": word, "tags": [other.to_string()] })),
            5 => ("update_page", json!({ "id": id, "old": word, "new": other.to_string() })),
            6 => ("rename_page", json!({ "id": id, "title": word })),
            7 => ("move_page", json!({ "id": id, "parent": other })),
            8 => ("delete_page", json!({ "id": id })),
            9 => ("update_task", json!({ "id": id, "content": word, "page": other })),
            10 => ("set_task_status", json!({ "id": id, "status": "done" })),
            _ => ("delete_task", json!({ "id": id })),
        })
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn no_calls_change_the_base_before_accept_and_revert_restores_it(calls in prop::collection::vec(any_call(), 5..30), pick in any::<prop::sample::Index>(), is_whole: bool) {
        let hub = hub_with_pages();
        let (editor, browser) = (hub.editor(), hub.browser());
        editor.calls("create_task", json!({ "title": "Old", "page": 2 }));
        browser.accepts(browser.first());
        let before = hub.base();

        for (tool, arguments) in calls {
            let _ = editor.tries(tool, arguments);
        }
        editor.calls("create_page", json!({ "title": "Last", "content": "" }));
        prop_assert_eq!(&hub.base(), &before);

        let (proposal, card) = (browser.first(), browser.card(browser.first()));
        let ids: Vec<i64> = card.attributes("[name=take]", "value").iter().map(|id| id.parse().unwrap()).collect();
        prop_assert_eq!(browser.takes(&card, if is_whole { &ids } else { std::slice::from_ref(pick.get(&ids)) }).status, 303);
        prop_assert_ne!(&hub.base(), &before);

        browser.does(proposal, "revert", &[]);
        prop_assert_eq!(hub.base(), before);
    }
}
