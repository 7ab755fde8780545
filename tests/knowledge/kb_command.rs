//! `/kb`, and files sent to the chat.

use serde_json::json;

use crate::{
    knowledge::{tools::hub_with_pages, transfer::zip},
    support::{TestHub, has},
};

#[test]
fn a_person_browses_searches_and_reads_in_both_languages() {
    for (language, pages, under) in [
        ("en", "Pages: 3", "Pages under it: 2"),
        ("ru", "Страницы: 3", "Вложенные страницы: 2"),
    ] {
        let hub = hub_with_pages();
        let owner = hub.owner();
        owner.says(&format!("/settings language {language}"));
        let mut screens = vec![owner.asks("/kb use team")];
        for button in [pages, "1", under, "1"] {
            owner.presses(button);
            screens.push(format!(
                "{}\n{:?}",
                owner.last().text,
                owner.last().buttons()
            ));
        }
        screens.push(owner.asks("/kb red buttons"));
        owner.presses("1");

        has(owner.last().text, "We ship on Tuesdays");
        insta::assert_snapshot!(
            format!("kb_{language}"),
            screens.join("\n---\n").replace(&hub.url(""), "")
        );
        assert!(hub.model.asked().is_empty());
    }
}

#[test]
fn a_template_is_a_tool_result_and_a_prompt_at_once() {
    let hub = hub_with_pages();
    let owner = hub.owner();
    let editor = hub.editor();
    owner.says("/kb use Team");
    owner.presses("Templates: 0");
    owner.presses("Add");

    owner.says("Bug report\nWhen something is broken\n## Steps");

    has(
        editor.calls("list_templates", json!({})),
        "Bug report: When something is broken",
    );
    has(
        editor.calls("get_template", json!({ "id": hub.item("Bug report").0 })),
        "## Steps",
    );
    let prompt = editor
        .sends(
            "prompts/get",
            json!({ "name": "bug_report", "arguments": { "about": "the door" } }),
        )
        .body;
    ["## Steps", "the door"]
        .iter()
        .for_each(|part| has(&prompt, part));
}

#[test]
fn a_members_key_loses_its_rights_when_the_member_does() {
    let hub = hub_with_pages();
    let owner = hub.owner();
    let member = hub.owner().invites(200, "Max");
    has(member.asks("/kb use Team"), "closed to you");
    owner.says("/kb use Team");
    ["Members", "Max · no access", "Max · reader"]
        .iter()
        .for_each(|button| drop(owner.presses(button)));
    member.says("/kb use Team");
    ["MCP keys", "New editor’s key"]
        .iter()
        .for_each(|button| drop(member.presses(button)));
    let line = member.last().text;
    let editor = hub.connects(
        "team",
        line.split_once("Bearer ")
            .unwrap()
            .1
            .split('"')
            .next()
            .unwrap(),
    );
    editor.proposes("create_page", json!({ "title": "Mine", "content": "" }));
    let browser = hub.browser_of(&member);
    let card = browser.card(browser.first());

    owner.presses("Max · editor");

    assert_eq!(editor.sends("tools/list", json!({})).status, 401);
    assert_ne!(browser.takes(&card, &[4]).status, 303);
    assert_eq!(hub.base().len(), 3);
    has(member.asks("/kb"), "📚 Personal");
}

#[test]
fn markdown_images_and_zips_sent_to_the_chat_are_saved_on_a_press() {
    let hub = TestHub::start();
    let owner = hub.owner();
    has(owner.asks("/kb new Дом и сад"), "Дом и сад");
    has(owner.asks("/kb new ДОМ И САД"), "is taken");
    has(owner.asks("/kb new ../"), "a letter or a digit");

    for (name, bytes, saved) in [
        ("Roof.md", b"It leaks.".to_vec(), 1),
        ("roof.png", b"PNG".to_vec(), 2),
        ("notes.zip", zip(&[("n/Wall.md", b"Dry.")]), 3),
    ] {
        let before = hub.base();
        owner.uploads(name, &bytes);
        assert_eq!(hub.base(), before);
        owner.presses("Save");
        assert_eq!(owner.times_seen("Imported into Дом и сад: 1 new"), saved);
    }

    let image = format!("/files/{}", hub.item("roof.png").0);
    assert_eq!(
        hub.browser().opens(&image).header("content-type"),
        "image/png"
    );
    assert_ne!(hub.stranger().opens(&image).body, "PNG");
    assert_eq!(
        [hub.content("Roof"), hub.content("Wall")],
        ["It leaks.", "Dry."]
    );
}

#[test]
fn joining_and_what_is_done_to_a_project_directly_are_in_the_audit_log() {
    let hub = TestHub::start();
    let owner = hub.owner();
    owner.invites(200, "Max");
    let _node = hub.computer("studio").joins();
    owner.says("/kb new Garden");
    owner.says("/kb template Bed\nFor a new bed\n## Soil");
    ["Open", "Delete", "Delete"]
        .iter()
        .for_each(|button| assert_eq!(owner.presses(button), None));

    let log = owner.asks("/audit");
    for row in [
        "Max joined",
        "studio joined",
        "Olga created a project",
        "Olga added",
        "Olga removed",
        "template Bed",
    ] {
        has(&log, row);
    }
}
