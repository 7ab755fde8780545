//! `adjutant import openclaw`. `.ci/with-openclaw` has the real package write a folder for the last test.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use adjutant::testing::{config::Vars, sql, time::clock::DAY};
use serde_json::json;

use crate::support::*;

const SKILL: &str = "---\nname: tides\ndescription: Looks up the tides.\nmetadata: {\"openclaw\": {\"requires\": {\"env\": [\"TIDES_KEY\"]}}}\n---\nRun look.sh.";

fn contents(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let entries = walkdir::WalkDir::new(folder)
        .into_iter()
        .map(Result::unwrap);
    entries
        .map(|entry| {
            (
                entry.path().into(),
                std::fs::read(entry.path()).unwrap_or_default(),
            )
        })
        .collect()
}

#[track_caller]
fn imports(world: &World, arguments: &str) -> String {
    let (is_done, output) = world.run(&format!("import openclaw {arguments}"), "");
    assert!(is_done, "{output}");
    output
}

fn saved(world: &World, name: &str) -> Option<String> {
    let vars = Vars::of_file(&world.config().home.join(".env")).unwrap();
    vars.get(name).map(String::from)
}

/// As versions before 2026.6 kept it, and copied from another machine.
fn older_folder(world: &World) {
    let settings = r#"{
        // Comments are allowed.
        agents: {
            defaults: { workspace: "/home/gone/.openclaw/workspace", model: { primary: "sonnet", fallbacks: ["lab/qwen3"] },
                models: { "anthropic/claude-sonnet-5": { alias: "sonnet" } } },
            list: [{ id: "main" }, { id: "work" }],
        },
        models: { providers: { lab: { baseUrl: "${LAB}/v1", api: "openai-completions", apiKey: "${LAB_KEY}" } } },
        mcp: { $include: "mcp.json5" },
        channels: { telegram: { botToken: "1:never-shown" }, discord: {} },
        skills: { entries: { sonar: { enabled: false } } },
    }"#;
    let servers = json!({ "servers": {
        "crm": { "url": "http://127.0.0.1:9/mcp", "headers": { "Authorization": "Bearer ${DATABASE_URL}" }, "enabled": false, "sslVerify": false },
        "old": { "url": "http://127.0.0.1:9/sse?key=1" },
    } });
    let job = |id: &str, schedule, payload| json!({ "id": id, "name": id, "schedule": schedule, "payload": payload });
    let turn = json!({ "kind": "agentTurn", "message": "Send the tides." });
    let event = json!({ "kind": "systemEvent", "text": "Renew the passport" });
    let jobs = json!({ "jobs": [
        job("Tides", json!({ "kind": "cron", "expr": "0 30 7 * * 1-5", "tz": "Pacific/Chatham" }), &turn),
        job("Passport", json!({ "kind": "at", "at": "2099-03-01T09:00:00Z" }), &event),
        job("Past", json!({ "kind": "at", "atMs": 1_000 }), &event),
        job("Often", json!({ "kind": "every", "everyMs": 20_000 }), &turn),
    ] });
    let profiles = json!({ "profiles": { "a": { "type": "api_key", "provider": "anthropic", "key": "sk-ant-never-shown-0123456789" } } });
    let memory = format!(
        "\u{feff}# Memory\r\n\r\n## Boat\r\n\r\n- Moored at Pier 4\r\n  - The gate code changes in May\r\n- GitHub: ghp_{}\r\n\r\n{}",
        "a1B2".repeat(9),
        "Долгая история. ".repeat(60) + "Конец истории."
    );
    let user = "# USER.md\n\n- **Name:** Vera\n- **Pronouns:** _(optional)_\n- **Notes:**\n\n## Directives\n\n\
        <!-- observed: 2026-01-02 | status: superseded -->\n\n- Prefer long answers.\n\n\
        <!-- observed: 2026-03-02 | status: active -->\n\n- Prefer short answers.\n\n\
        ## Anna\n\n### Food\n\n- **Never:**\n  - nuts\n\n- **Likes:**\n  - tea *(until March)*\n\n<!--\nLives in Paris\n-->\n\n\
        Birthday ideas:\n- a kite\n";
    let files: [(&str, &str); 14] = [
        ("openclaw.json", settings),
        ("mcp.json5", &servers.to_string()),
        (
            ".env",
            "LAB_KEY=lab-never-shown-1\nLAB=http://127.0.0.1:8080\nDATABASE_URL=crm-never-shown-2",
        ),
        ("cron/jobs.json", &jobs.to_string()),
        (
            "agents/main/agent/auth-profiles.json",
            &profiles.to_string(),
        ),
        ("workspace/MEMORY.md", &memory),
        ("workspace/USER.md", user),
        (
            "workspace/SOUL.md",
            "# SOUL.md\n\nSpeak like a harbour master.\n\n## Continuity\n\nEach session, you wake up. Update these files.\n\nNever hurry.",
        ),
        (
            "workspace/IDENTITY.md",
            "- **Name:** Old Salt\n- **Emoji:**\n  ⚓\n",
        ),
        ("workspace/HEARTBEAT.md", "Check the weather."),
        (
            "workspace/memory/2026-03-01.md",
            &(1..=60).fold("Painted the hull.".to_owned(), |text, key| {
                format!("{text} ghp_{key:04}{}", "c3D4".repeat(8))
            }),
        ),
        ("workspace/skills/sea/tides/SKILL.md", SKILL),
        ("workspace/skills/sea/tides/look.sh", "echo high"),
        (
            "skills/sonar/SKILL.md",
            "---\nname: sonar\ndescription: Pings.\n---\nPing.",
        ),
    ];
    world.writes_files("claw", &files);
}

#[test]
fn a_preview_changes_nothing_and_a_second_move_adds_nothing() {
    let world = World::default().without_model();
    older_folder(&world);
    world.writes_files("home", &[("mcp.json", "{ // Mine.\n  \"mcpServers\": { \"own\": { \"command\": \"x\", \"disabled\": true } } }")]);
    let source = contents(&world.folder.path().join("claw"));
    let home = world.config().home;
    let stored = || {
        world.count(sql!(
            "SELECT (SELECT count(*) FROM memories) + (SELECT count(*) FROM triggers WHERE state = 'off')
             + (SELECT count(*) FROM items)"
        ))
    };

    let preview = imports(&world, "claw");
    assert_eq!(
        (
            stored(),
            home.join(".env").exists(),
            home.join("skills").exists()
        ),
        (0, false, false)
    );
    let first = imports(&world, "claw --apply");
    let after_first = (
        stored(),
        std::fs::read_to_string(home.join("mcp.json")).unwrap(),
    );
    let second = imports(&world, "claw --apply");

    let things = |report: &str| report.lines().filter(|line| line.starts_with(' ')).count();
    assert_eq!(things(&preview), things(&first));
    let (taken, left) = first.split_once("Left:").unwrap();
    for words in [
        "Old-Salt",
        "facts for /memory: 10",
        "Pacific/Chatham",
        "TIDES_KEY",
        "sslVerify",
        "lab/qwen3",
    ] {
        has(taken, words);
    }
    for words in [
        "“Past”",
        "“Often”",
        "sonar",
        "server old",
        "agent work",
        "discord",
        "HEARTBEAT.md",
        "keys written in MEMORY.md",
    ] {
        has(left, words);
    }
    lacks(&first, "never-shown");
    lacks(&second, "Taken:");
    has(&second, "nothing new to take");
    assert_eq!(
        after_first,
        (
            stored(),
            std::fs::read_to_string(home.join("mcp.json")).unwrap()
        )
    );
    has(&after_first.1, "// Mine.");
    assert_eq!(
        json5::from_str::<serde_json::Value>(&after_first.1).unwrap()["mcpServers"]["crm"]["disabled"],
        true
    );
    assert_eq!(contents(&world.folder.path().join("claw")), source);
    assert_eq!(
        [
            "ADJUTANT_MODEL",
            "ADJUTANT_MODEL_FALLBACK_KEY",
            "OPENCLAW_DATABASE_URL",
            "DATABASE_URL"
        ]
        .map(|name| saved(&world, name).unwrap_or_default()),
        [
            "anthropic::claude-sonnet-5",
            "lab-never-shown-1",
            "crm-never-shown-2",
            ""
        ]
    );
}

#[test]
fn the_assistant_has_what_was_moved_and_no_schedule_runs() {
    let world = World::default();
    older_folder(&world);
    has(imports(&world, "claw --apply"), "the hub has its own");
    let hub = world.start();

    hub.owner().says("hello");
    hub.pass(DAY * 7);

    let [asked] = &hub.model.asked()[..] else {
        panic!("a schedule has run")
    };
    for words in [
        "Old-Salt",
        "harbour master",
        "Boat: Moored at Pier 4: The gate code",
        "Конец истории",
        "Name: Vera",
        "Prefer short answers",
        "Never hurry",
        "Anna: Food: Never: nuts",
        "Likes: tea (until March)",
        "Birthday ideas: a kite",
        "Looks up the tides",
    ] {
        has(asked.text(), words);
    }
    for words in [
        "Update these files",
        "ghp_",
        "Prefer long",
        "Pronouns",
        "Paris",
        "Pings",
    ] {
        lacks(asked.text(), words);
    }
    has(hub.owner().asks("/kb hull"), "2026-03-01");
    lacks(hub.content("2026-03-01"), "ghp_");
    has(hub.owner().asks("/schedule"), "Send the tides.");
    assert_eq!(saved(&hub, "ADJUTANT_MODEL"), None);
}

#[test]
fn a_workspace_that_is_missing_is_named() {
    let world = World::default();
    let settings = "{ agents: { defaults: { workspace: '/gone/clawd' } } }";
    world.writes_files("claw", &[("openclaw.json", settings)]);

    has(imports(&world, "claw"), "/gone/clawd — it is missing");
}

#[test]
fn another_folder_is_refused_by_name() {
    let world = World::default();
    world.writes_files("broken", &[("openclaw.json", "{ agents: ")]);
    world.writes_files(
        "endless",
        &[("openclaw.json", "{ $include: 'openclaw.json' }")],
    );
    for (folder, words) in [
        ("none", "has no openclaw.json"),
        ("broken", "openclaw.json"),
        ("endless", "includes itself"),
    ] {
        let (is_done, output) = world.run(&format!("import openclaw {folder} --apply"), "");
        assert!(!is_done, "{output}");
        has(output, words);
    }
}

#[test]
#[ignore = "needs a folder that OpenClaw has written: see .ci/with-openclaw"]
fn real_openclaw_moves_in() {
    let folder = std::env::var("TEST_OPENCLAW").unwrap();
    let world = World::default().without_model();
    let source = contents(folder.as_ref());

    let report = imports(&world, &format!("{folder} --apply"));

    println!("{report}");
    let (taken, left) = report.split_once("Left:").unwrap();
    for words in [
        "SOUL.md",
        "“Morning brief”",
        "“Inbox”",
        "“Passport”",
        "server files",
        "model anthropic/",
    ] {
        has(taken, words);
    }
    // Its templates hold no fact and no name, and its own jobs are of no use here.
    lacks(taken, "facts");
    lacks(taken, "the name");
    has(left, "“Disk”");
    has(left, "Heartbeat");
    assert_eq!(
        world.count(sql!("SELECT count(*) FROM triggers WHERE state = 'off'")),
        3
    );
    has(
        saved(&world, "ADJUTANT_MODEL_KEY").unwrap(),
        "sk-ant-made-up",
    );
    assert_eq!(contents(folder.as_ref()), source);
}
