//! The knowledge tools, as a chat's agent and an editor's use them.

use adjutant::testing::{sql, time::clock::MINUTE};
use serde_json::json;

use crate::support::{TestHub, calls, has, lacks, says};

pub fn hub_with_pages() -> TestHub {
    let hub = TestHub::start();
    hub.imports(&[
        ("Handbook.md", "How we work. See [[Releases]]."),
        ("Handbook/Releases.md", "---\ntags: [process]\n---\nWe ship on Tuesdays.\n\n## Rollback\n\nPress the red button.\n\nThen tell support."),
        ("Handbook/Отпуска.md", "Заявление на отпуск подают за две недели."),
    ]);
    hub
}

#[test]
fn a_chat_writes_a_page_and_a_linked_task_as_one_proposal_with_one_notice() {
    let hub = TestHub::start();
    hub.model.rule(|asked| match asked.results()[..] {
        [] => calls("create_page", json!({ "title": "Roof", "content": "It leaks." })),
        [page] => {
            let id = &serde_json::from_str::<serde_json::Value>(page).unwrap()["id"];
            calls("create_task", json!({ "title": "Mend it", "content": format!("See [Roof](kb:{id})."), "page": id }))
        }
        _ => says("Proposed."),
    });

    hub.owner().says("write down that the roof leaks");

    assert!(hub.base().is_empty());
    assert_eq!(hub.owner().times_seen("2 changes to Personal"), 1);
    let browser = hub.browser();
    assert_eq!(browser.queue().len(), 1);
    browser.accepts(browser.first());
    let page = browser.opens(&format!("/pages/{}", hub.item("Roof").0));
    has(page.text("article"), "It leaks.");
    has(page.text("aside"), "Mend it");
}

#[test]
fn a_chats_proposal_stays_open_across_turns_and_a_crash_until_new() {
    let hub = TestHub::start();
    hub.model.rule(|asked| match asked.follows_tool() {
        true => says("ok"),
        false => calls(
            "create_page",
            json!({ "title": asked.last().lines().last().unwrap(), "content": "" }),
        ),
    });

    hub.owner().says("One");
    hub.restart();
    hub.owner().says("Two");
    assert_eq!(
        (
            hub.owner().times_seen("to Personal"),
            hub.owner().times_seen("2 changes")
        ),
        (1, 1)
    );

    hub.owner().says("/new");
    hub.owner().says("Three");
    assert_eq!(hub.browser().queue().len(), 2);
}

#[test]
fn over_mcp_the_entry_is_there_at_once_and_its_notice_after_a_quiet_minute() {
    let hub = hub_with_pages();
    let editor = hub.editor();
    let browser = hub.browser();

    editor.proposes("create_page", json!({ "title": "One", "content": "" }));
    hub.pass(MINUTE / 2);
    editor.proposes("create_page", json!({ "title": "Two", "content": "" }));
    hub.pass(MINUTE * 3 / 4);
    assert_eq!(
        (browser.queue().len(), hub.owner().times_seen("to Team")),
        (1, 0)
    );

    hub.pass(MINUTE);
    editor.proposes("create_page", json!({ "title": "Three", "content": "" }));
    assert_eq!(
        (
            hub.owner().times_seen("to Team"),
            hub.owner().times_seen("3 changes to Team")
        ),
        (1, 1)
    );
}

#[test]
fn one_call_gives_a_page_with_all_around_it() {
    let hub = hub_with_pages();
    let editor = hub.editor();
    let releases = hub.item("Releases").0;
    let task = editor.proposes(
        "create_task",
        json!({ "title": "Automate", "page": releases }),
    );
    editor.calls("set_task_status", json!({ "id": task, "status": "doing" }));

    let page = editor.reads(releases);

    [
        "Tags: process",
        "Parent: #1 Handbook",
        "Linked from: #1 Handbook",
        "Automate [doing]",
        "We ship on",
    ]
    .iter()
    .for_each(|part| has(&page, part));
    has(editor.reads(1), &format!("Links to: #{releases} Releases"));
    has(
        editor.calls("list_pages", json!({})),
        &format!("#1 Handbook\n  #{releases} Releases"),
    );
    has(
        editor.calls("list_tasks", json!({ "status": "doing" })),
        "Automate",
    );
    has(
        editor.calls("get_task", json!({ "id": format!("#{task}") })),
        "Raised from",
    );
    has(
        editor.calls("find", json!({ "query": "RELEESES" })),
        "Releases (page)",
    );
}

#[test]
fn keywords_are_stemmed_in_both_languages_and_follow_what_is_accepted() {
    let hub = hub_with_pages();
    let editor = hub.editor();
    let browser = hub.browser();
    let search = |query: &str| editor.calls("search_knowledge", json!({ "query": query }));

    has(search("pressing buttons"), "Releases › Rollback");
    has(search("заявления об отпуске"), "Отпуска");
    has(search("\"button\" AND (NEAR * ':"), "keywords only");

    editor.replaces(hub.item("Releases").0, "red button", "green lever");
    has(search("levers"), "Nothing was found");
    browser.accepts(browser.first());
    has(search("levers"), "green lever");
    has(search("buttons"), "Nothing was found");
}

#[test]
fn amending_leaves_one_change_that_only_its_author_reads() {
    let hub = hub_with_pages();
    let editor = hub.editor();
    let other = hub.editor();
    let browser = hub.browser();
    let releases = hub.item("Releases").0;

    let draft = editor.proposes("create_page", json!({ "title": "Draft", "content": "" }));
    has(
        other
            .tries("rename_page", json!({ "id": draft, "title": "Mine" }))
            .unwrap_err(),
        "no item",
    );
    editor.calls("delete_page", json!({ "id": draft }));
    assert!(browser.queue().is_empty());

    editor.replaces(releases, "Tuesdays", "Fridays");
    browser.does(browser.first(), "hide", &[]);
    editor.replaces(releases, "Fridays", "Mondays");
    let card = browser.card(browser.first());
    assert_eq!(
        (
            card.texts(".change").len(),
            card.text("del"),
            card.text("ins")
        ),
        (1, "Tuesdays".into(), "Mondays".into())
    );
    has(editor.reads(releases), "Mondays");
    has(other.reads(releases), "Tuesdays");
    has(
        other.calls("get_proposed_change", json!({ "id": releases })),
        "no such change",
    );

    browser.rejects_first("Nobody works on Mondays");
    has(
        editor.calls("get_proposed_change", json!({})),
        "rejected: Nobody works on Mondays",
    );
}

#[test]
fn a_wrong_call_says_what_to_do_and_proposes_nothing() {
    let hub = hub_with_pages();
    hub.writes_files("other", &[("Salaries.md", "High.")]);
    hub.kb("import other --project Board");
    let editor = hub.editor();
    let releases = hub.item("Releases").0;
    let foreign = hub.item("Salaries").0;

    for (tool, arguments, cause) in [
        ("move_page", json!({ "id": 1, "parent": 1 }), "under itself"),
        (
            "move_page",
            json!({ "id": 1, "parent": releases }),
            "under itself",
        ),
        (
            "move_page",
            json!({ "id": 1, "parent": foreign }),
            "no item",
        ),
        ("get_document", json!({ "id": foreign }), "no item"),
        ("delete_page", json!({ "id": 999 }), "no item #999"),
        ("delete_page", json!({ "id": 1 }), "pages under it"),
        ("delete_task", json!({ "id": releases }), "is a page"),
        (
            "rename_page",
            json!({ "id": "Releases", "title": "x" }),
            "expected an id",
        ),
        (
            "rename_page",
            json!({ "id": 1, "title": " " }),
            "A title takes",
        ),
        (
            "update_page",
            json!({ "id": releases, "old": "blue", "new": "x" }),
            "does not occur",
        ),
        (
            "update_page",
            json!({ "id": releases, "old": "ll", "new": "x" }),
            "occurs 2 times",
        ),
        (
            "update_page",
            json!({ "id": releases, "content": "All new." }),
            "before you replace",
        ),
        ("update_page", json!({ "id": releases }), "give either"),
        (
            "create_page",
            json!({ "title": "Big", "content": "word ".repeat(100_000) }),
            "Split it",
        ),
        (
            "update_page",
            json!({ "id": releases, "tags": vec!["tag"; 31] }),
            "up to 30 tags",
        ),
        (
            "move_page",
            json!({ "id": releases, "parent_id": 3 }),
            "parent_id",
        ),
        ("accept_proposal", json!({}), "create_page"),
    ] {
        has(editor.tries(tool, arguments).unwrap_err(), cause);
    }

    lacks(
        editor.calls("search_knowledge", json!({ "query": "salaries" })),
        "High",
    );
    assert!(hub.browser().queue().is_empty());
}

#[test]
fn a_key_opens_one_project_with_its_role_and_each_call_is_logged() {
    let hub = hub_with_pages();
    let key = hub.mcp_key("Team", "reader");
    let reader = hub.connects("Team", &key);

    let tools = reader.sends("tools/list", json!({})).json()["result"]["tools"].take();
    assert_eq!(
        tools
            .as_array()
            .unwrap()
            .iter()
            .map(|tool| &tool["annotations"]["readOnlyHint"])
            .collect::<Vec<_>>(),
        [&json!(true); 10]
    );
    assert!(
        reader
            .tries("create_page", json!({ "title": "x", "content": "" }))
            .is_err()
    );
    reader.reads(1);
    assert_eq!(
        hub.count(sql!(
            "SELECT count(*) FROM audit WHERE entrance = 'mcp' AND client LIKE '%quill'"
        )),
        2
    );

    hub.mcp_key("Board", "editor");
    assert_eq!(
        hub.connects("board", &key)
            .sends("tools/list", json!({}))
            .status,
        401
    );
    assert_eq!(
        hub.connects("team", "adj_1_wrong")
            .sends("tools/list", json!({}))
            .status,
        401
    );
    assert_eq!(
        hub.stranger()
            .sending("x-api-key", &key)
            .posts("/api/agent/heartbeat", "")
            .status,
        401
    );
}

#[test]
fn the_bridge_answers_on_standard_output_and_names_a_wrong_key() {
    let hub = hub_with_pages();
    let hello = json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": { "name": "quill", "version": "1" } });
    let input = [
        json!({ "jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello }),
        json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }),
        json!({ "jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": { "name": "get_document", "arguments": { "id": 1 } } }),
    ]
    .map(|message| format!("{message}\n"))
    .concat();
    let bridge = || hub.run(&format!("mcp --project Team --url {}", hub.url("")), &input);

    hub.set("ADJUTANT_MCP_KEY", hub.mcp_key("Team", "reader"));
    has(bridge().1, "How we work");

    hub.set("ADJUTANT_MCP_KEY", "adj_1_wrong");
    has(bridge().1, "the key is this project’s");
}

#[test]
#[ignore = "needs the Python MCP SDK"]
fn the_official_python_client_reads_proposes_and_gets_prompts() {
    let hub = hub_with_pages();
    hub.owner().says("/kb use Team");
    hub.owner()
        .says("/kb template Post-mortem\nAfter an outage\n## What happened");
    let root = env!("CARGO_MANIFEST_DIR");
    let mut command = std::process::Command::new(format!("{root}/target/ci/venv/bin/python"));
    command.args([
        &format!("{root}/.ci/mcp_client.py"),
        &hub.url("/mcp/team"),
        env!("CARGO_BIN_EXE_adjutant"),
    ]);

    let mut client =
        hub.start_program(command.env("ADJUTANT_MCP_KEY", hub.mcp_key("Team", "editor")));

    assert!(client.succeeds(), "{}", client.output());
    for way in ["http legacy", "http auto", "stdio legacy", "stdio auto"] {
        has(
            client.output(),
            &format!("{way}: 19 tools, read True, proposed True, prompt True"),
        );
    }
}

#[test]
fn over_mcp_a_call_that_must_ask_is_refused_with_the_reason() {
    let hub = hub_with_pages();
    hub.owner().says("/policies ask list_pages");
    has(
        hub.editor().tries("list_pages", json!({})).unwrap_err(),
        "must be approved first",
    );
}

#[test]
fn the_third_proposal_rejected_for_one_reason_proposes_a_standing_instruction() {
    let hub = hub_with_pages();
    let editor = hub.editor();
    let browser = hub.browser();
    for title in ["One", "Two", "Three"] {
        assert!(browser.queue().is_empty());
        editor.proposes("create_page", json!({ "title": title, "content": "x" }));
        browser.rejects_first("Cite a source");
    }
    has(
        browser.card(browser.first()).text(".sheet"),
        "Cite a source",
    );
}

#[test]
fn a_page_that_was_cut_to_fit_the_context_cannot_be_replaced_whole() {
    let hub = TestHub::start();
    let long = "A line of the page.\n".repeat(2_000);
    hub.writes_files("vault", &[("Long.md", &long)]);
    hub.kb("import vault");
    let id = hub.item("Long").0;
    hub.model.script([
        calls("get_document", json!({ "id": id.to_string() })),
        calls(
            "update_page",
            json!({ "id": id, "content": "Only what I saw." }),
        ),
    ]);

    hub.owner().says("tidy the long page");

    has(hub.model.last().last(), "too long to be shown at once");
    assert!(hub.browser().queue().is_empty());
}
