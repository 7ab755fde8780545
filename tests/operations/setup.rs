//! `adjutant setup`, from an empty data folder.

use std::io::Write;

use serde_json::json;

use crate::support::*;

pub fn fresh() -> World {
    let world = World::default()
        .without_model()
        .with("ADJUTANT_MODEL_KEY", "");
    world
        .with("TELEGRAM_BOT_TOKEN", "")
        .with("ADJUTANT_OWNERS", "")
}

fn saved(world: &World) -> String {
    std::fs::read_to_string(world.config().home.join(".env")).unwrap()
}

fn calls_the_tool() -> Reply {
    calls("get_weather", json!({ "city": "Oslo" }))
}

/// Opens the link that set-up has printed, as a new person.
pub fn pair(world: &World, output: &str) {
    let token = output
        .split_once("?start=")
        .expect("a pairing link")
        .1
        .trim();
    world.telegram.say(OWNER, &format!("/start {token}"));
}

#[test]
fn it_lists_the_models_proves_one_and_ends_at_a_link_that_pairs() {
    let world = fresh();
    let small = |n| json!({ "id": format!("small-{n}"), "created": 10 + n });
    let large = json!({ "id": "large", "created": 1, "max_model_len": 65_536 });
    world.model.lists(
        (0..25)
            .map(small)
            .chain([large, json!({ "id": "text-embedding-3", "created": 99 })]),
    );
    world.model.script([
        fails(404, "The model `lrage` does not exist"),
        says("ready"),
        calls_the_tool(),
    ]);
    let url = world.model.url.trim_start_matches("http://");
    let answers = format!(
        "4242:wrong\n{TOKEN}\ngpt-6.2-sol\n{}\n\n6\n{url}\n{KEY}\nlrage\nLAR\n1.\n5\n",
        free_address()
    );

    let (succeeded, output) = world.run("setup", answers);

    assert!(succeeded, "{output}");
    let lines = [
        "✗ Telegram refused the token",
        "✓ Telegram: @test_bot",
        "own name comes later",
        "✗ Nothing answers at",
        "  1. small-24\n",
        "search the other 6",
        "✗ There is no model lrage",
        "  1. large\n",
        "✓ Model: large answers",
        "✓ It calls tools",
        "✓ Its context holds 65,536 tokens",
        "✓ Links to the web view will open on this computer only.",
    ];
    lines.iter().for_each(|line| has(&output, line));
    [KEY, "embedding", "adjutant setup"]
        .iter()
        .for_each(|words| lacks(&output, words));
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        assert_eq!(
            std::fs::metadata(world.config().home.join(".env"))
                .unwrap()
                .permissions()
                .mode()
                & 0o77,
            0
        );
    }

    pair(&world, &output);
    let _hub = world.serve();
    world.telegram.say(OWNER, "/task try");
    until("the task is done", || {
        world.telegram.transcript(Some(OWNER)).contains("Done: try")
    });
    assert_eq!(world.model.last().body["model"], "large");
}

#[test]
fn it_says_when_a_model_calls_no_tool_and_finds_a_context_that_is_cut_silently() {
    let world = fresh();
    world
        .model
        .rule(|asked| says("ready").having_read((asked.last().len() / 4).min(8_192)));

    let output = world
        .run(
            "setup",
            format!("\n{}\n\nmute\nn\nmute\ny\n\n", world.model.url),
        )
        .1;

    assert_eq!(
        output.matches("✗ It did not call the test tool").count(),
        2,
        "{output}"
    );
    ["✓ Its context holds 8,192 tokens", " chat"]
        .iter()
        .for_each(|line| has(&output, line));
    has(saved(&world), "ADJUTANT_MODEL_CONTEXT='8192'");
}

#[test]
fn a_number_that_is_not_listed_is_asked_for_again_and_stopping_there_keeps_the_token() {
    let world = fresh();
    world.model.lists([json!({ "id": "only" })]);
    let mut setup = world.spawn(&["setup"]);
    let answers = format!("{TOKEN}\n{}\n\n5\n", world.model.url);
    let keyboard = setup.child.stdin.as_mut().unwrap();
    keyboard.write_all(answers.as_bytes()).unwrap();

    until("it asks again", || {
        setup.output().matches("1. only").count() == 2
    });
    setup.signal("KILL");

    has(setup.output(), "✗ There is no model 5");
    has(saved(&world), TOKEN);
}

#[test]
fn a_provider_with_no_key_is_asked_for_again_and_nothing_is_saved() {
    let output = fresh().run("setup", "\n1\n\n\n\n").1;
    ["✗ The key is missing", "Nothing was changed"]
        .iter()
        .for_each(|line| has(&output, line));
}
