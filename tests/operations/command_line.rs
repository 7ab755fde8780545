use serde_json::json;

use crate::support::*;

fn bare() -> World {
    World::default()
        .without_model()
        .with("TELEGRAM_BOT_TOKEN", "")
        .with("ADJUTANT_OWNERS", "")
}

#[track_caller]
pub fn fails_with(world: &World, command: &str, words: &str) -> String {
    let (succeeded, output) = world.run(command, "");
    has(&output, words);
    assert!(!succeeded, "{output}");
    output
}

#[test]
fn the_terminal_works_with_nothing_set_up_and_buttons_are_numbers() {
    let world = bare();
    let (succeeded, output) = world.run(
        "chat",
        "remind me tomorrow at 17:45 to stretch\nhello\n/schedule\n1\n",
    );
    assert!(succeeded);
    for words in [
        "☑️ Reminder set: stretch",
        "17:45\n  [1] Cancel",
        "adjutant setup",
        "[1] Turn off  [2] Run now",
    ] {
        has(&output, words);
    }
    has(world.run("chat", "1\n").1, "Reminder turned off: stretch");
}

#[test]
fn piped_input_is_read_however_it_was_saved() {
    let text = "/memory чай\r\n\r\n  \r\n/memory";
    let utf16: Vec<u8> = [0xfeff]
        .into_iter()
        .chain(text.encode_utf16())
        .flat_map(u16::to_le_bytes)
        .collect();
    let clean = bare().run("chat", "/memory чай\n/memory\n");
    has(&clean.1, "1. чай");
    assert_eq!(bare().run("chat", format!("\u{feff}{text}")), clean);
    assert_eq!(bare().run("chat", utf16), clean);
}

#[test]
fn a_piped_chat_waits_for_its_task_beside_a_running_hub_or_alone() {
    let world = World::default();
    world.model.rule(|asked| match asked.last() {
        _ if asked.is_task() => says("RAW"),
        last if last.contains("RAW") => says("It is \u{1b}[2Jnoon."),
        _ if asked.follows_tool() => says("On it."),
        _ => calls("delegate", json!({ "goal": "Ferry" })),
    });
    has(
        world.run("chat", "when is the ferry?\n").1,
        "It is [2Jnoon.",
    );
    let _hub = world.serve();
    has(
        world.run("chat", "when is the ferry?\n").1,
        "It is [2Jnoon.",
    );
    assert!(world.telegram.heard(OWNER).is_empty());
}

#[test]
fn serve_prints_the_pairing_link_and_refuses_a_second_hub_on_sqlite() {
    let world = World::default()
        .with("ADJUTANT_OWNERS", "")
        .with("ADJUTANT_TYPO", "1");
    let (hub, _) = world.serve();
    has(hub.output(), "https://t.me/test_bot?start=");
    has(hub.output(), "ADJUTANT_TYPO is not a setting");
    if !world.is_on_postgres() {
        fails_with(&world, "serve", "Another hub is already running");
    }
}

#[test]
fn a_wrong_setting_stops_the_start_with_its_name_and_an_example() {
    let wrong = [
        ("TELEGRAM_BOT_TOKEN", "my-secret-word"),
        ("TELEGRAM_API_URL", "telegram"),
        ("ADJUTANT_OWNERS", "@olga"),
        ("ADJUTANT_LISTEN", "127.0.0.1"),
        ("ADJUTANT_MODEL_URL", "ftp://models"),
        ("ADJUTANT_MODEL_PRICE", "cheap"),
        ("ADJUTANT_MODEL_CONTEXT", "12"),
        ("ADJUTANT_ALLOW_LOCAL", "nas"),
        ("DATABASE_URL", "mysql://me:my-secret-word@db"),
        ("TZ", "Mars/Olympus"),
        ("ADJUTANT_KEEP_STEPS", "0"),
        ("ADJUTANT_KEEP_HISTORY", "3 months"),
        ("ADJUTANT_LOG", "xml"),
        ("ADJUTANT_TELEGRAM_MODE", "push"),
    ];
    for (name, value) in wrong {
        lacks(
            fails_with(
                &World::default().with(name, value),
                "serve",
                &format!("like this: {name}="),
            ),
            "my-secret-word",
        );
    }
}

#[test]
fn a_refused_token_a_taken_address_and_an_absent_database_name_the_setting() {
    let world = World::default().with("TELEGRAM_BOT_TOKEN", "4242:another-secret");
    lacks(
        fails_with(&world, "serve", "TELEGRAM_BOT_TOKEN"),
        "another-secret",
    );

    world.set(
        "ADJUTANT_LISTEN",
        world.site.url.trim_start_matches("http://"),
    );
    fails_with(&world, "serve", "Set ADJUTANT_LISTEN");

    world.set(
        "DATABASE_URL",
        format!("postgres://me:another-secret@{}/hub", free_address()),
    );
    lacks(
        fails_with(&world, "serve", "Check DATABASE_URL"),
        "another-secret",
    );
}

#[test]
fn the_environment_wins_over_the_working_folder_and_that_over_the_data_folder() {
    let world = bare().with("TZ", "Europe/Berlin");
    let zone = || {
        world
            .run("doctor", "")
            .1
            .lines()
            .next()
            .unwrap()
            .rsplit(' ')
            .next()
            .unwrap()
            .to_owned()
    };
    assert_eq!(zone(), "Europe/Berlin");
    std::fs::write(world.config().home.join(".env"), "TZ=Asia/Tokyo\n").unwrap();
    assert_eq!(zone(), "Europe/Berlin");
    world.set("TZ", "");
    assert_eq!(zone(), "Asia/Tokyo");

    let local = world.folder.path().join(".env");
    std::fs::write(
        &local,
        "\u{feff}# mine\r\n\r\nexport tz = \"Asia/Almaty\"\r\n",
    )
    .unwrap();
    assert_eq!(zone(), "Asia/Almaty");
    std::fs::write(&local, "# mine\nTZ=UTC\njust some words\n").unwrap();
    fails_with(&world, "serve", "Line 3 of .env");
}

#[test]
fn the_example_settings_work_as_they_are() {
    let world = bare();
    std::fs::write(
        world.folder.path().join(".env"),
        include_str!("../../.env.example"),
    )
    .unwrap();
    let (succeeded, output) = world.run("doctor", "");
    assert!(succeeded && !output.contains("Warning"), "{output}");
}

#[test]
fn doctor_tests_tool_calling_and_the_context_size() {
    let world = World::default().with("ADJUTANT_LISTEN", free_address());
    let _hub = world.serve();
    // The stand-in always reports a thousand tokens read, like a server that cuts the prompt.
    let output = fails_with(
        &world,
        "doctor",
        "✗ Its context is smaller than 32,768 tokens",
    );
    for words in [
        "✓ Telegram: @test_bot",
        "is healthy",
        "✗ It did not call the test tool",
    ] {
        has(&output, words);
    }

    world.model.script([
        says("ready"),
        calls("get_weather", json!({ "city": "Oslo" })),
        says("ready").having_read(23_000),
    ]);
    let (succeeded, output) = world.run("doctor", "");
    assert!(succeeded && output.contains("✓ It calls tools"), "{output}");

    world.model.script([fails(401, KEY)]);
    lacks(fails_with(&world, "doctor", "ADJUTANT_MODEL_KEY"), KEY);
}

#[test]
fn the_command_line_speaks_the_terminals_language() {
    let world = bare().with("LANG", "ru_RU.UTF-8");
    has(world.run("--help", "").1, "Запустить хаб");
    has(world.run("chat", "/tasks\n").1, "Задачи");
}

#[cfg(unix)]
#[test]
fn a_request_to_stop_ends_the_hub_cleanly_and_the_log_holds_no_secret() {
    let world = World::default();
    world.model.script([fails(401, &format!("bad key {KEY}"))]);
    let (mut hub, _) = world.serve();
    world.telegram.say(OWNER, "private words");
    until("an answer", || !world.telegram.heard(OWNER).is_empty());

    hub.signal("TERM");

    assert!(hub.succeeds());
    has(hub.output(), "bad key [secret]");
    [KEY, TOKEN, "private words"]
        .iter()
        .for_each(|secret| lacks(hub.output(), secret));
}

#[test]
fn in_the_terminal_a_number_under_a_question_is_its_answer() {
    let world = World::default();
    world.model.script([
        calls("ask", json!({ "question": "How many?" })),
        says("Booked."),
    ]);
    has(
        world
            .run("chat", "/task book a table\n2\nexit\n/task never\n")
            .1,
        "Booked.",
    );
    assert_eq!(world.model.last().results(), ["The answer: 2"]);
}
