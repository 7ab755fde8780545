//! Against a real llama.cpp server at `TEST_LLAMA_URL`, with a context of 8,192 tokens, and a real
//! Ollama. Their tiny model talks nonsense, so these hold the hub to the protocol and not the model
//! to an answer.

use adjutant::testing::sql;
use serde_json::json;

use crate::support::*;

fn world() -> World {
    let url = std::env::var("TEST_LLAMA_URL").expect("TEST_LLAMA_URL");
    World::default()
        .with("ADJUTANT_MODEL_URL", url)
        .with("ADJUTANT_MODEL_CONTEXT", "4096")
        .with("ADJUTANT_ALLOW_LOCAL", "")
}

#[test]
#[ignore = "needs llama.cpp"]
fn turns_and_a_task_end_whatever_the_model_says() {
    let hub = world().start();
    for text in [
        "Say hello in five words.",
        "Привет! Сколько будет 2+2?",
        "/task Name one colour.",
    ] {
        hub.owner().sends(json!({ "text": text }));
    }

    let mut calls = 0;
    while hub.count(sql!(
        "SELECT count(*) FROM runs WHERE status IN ('done', 'failed')"
    )) < 3
    {
        calls = found("another model call", || {
            // Looking any oftener takes the processor from the model.
            std::thread::sleep(adjutant::testing::time::clock::SECOND / 2);
            hub.skip(adjutant::testing::time::clock::SECOND / 2);
            Some(hub.count(sql!("SELECT count(*) FROM model_calls"))).filter(|now| *now > calls)
        });
    }
    hub.settle();

    println!("{}", hub.owner().chat());
    assert_eq!(
        hub.owner().times_seen("Done: Name one") + hub.owner().times_seen("Failed: Name one"),
        1
    );
    assert!(hub.owner().heard().len() >= 4);
    assert!(
        hub.count(sql!(
            "SELECT count(*) FROM model_calls WHERE input_tokens > 0 AND cost = 0"
        )) >= 2
    );
    assert!(
        hub.count(sql!(
            "SELECT count(*) FROM model_calls WHERE cache_read_tokens > 0"
        )) >= 1
    );
}

#[test]
#[ignore = "needs llama.cpp"]
fn doctor_finds_out_that_the_context_is_smaller_than_it_was_told() {
    let output = world()
        .with("ADJUTANT_MODEL_CONTEXT", "32768")
        .run("doctor", "")
        .1;
    println!("{output}");
    has(&output, "✓ Model: scripted answers");
    has(&output, "✗ Its context is smaller than 32,768 tokens");
}

#[test]
#[ignore = "needs llama.cpp"]
fn setup_leads_from_nothing_to_a_paired_chat_and_a_finished_task() {
    let world = crate::operations::setup::fresh();
    let url = std::env::var("TEST_LLAMA_URL").expect("TEST_LLAMA_URL");
    // The last two answers also do for a model that happens to call the tool.
    let (succeeded, output) = world.run("setup", format!("{TOKEN}\n6\n{url}\n\n1\ny\n5\n"));
    println!("{output}");
    assert!(succeeded);
    ["1. tiny.gguf", "✓ Its context holds 8,192 tokens"]
        .iter()
        .for_each(|line| has(&output, line));

    crate::operations::setup::pair(&world, &output);
    let _hub = world.serve();
    world.telegram.say(OWNER, "/task Name one colour.");

    let chat = found("the task ends", || {
        std::thread::sleep(adjutant::testing::time::clock::SECOND / 2);
        Some(world.telegram.transcript(Some(OWNER)))
            .filter(|chat| chat.contains("Done: Name") || chat.contains("Failed: Name"))
    });
    has(chat, "Done: Name one colour");
}

#[test]
#[ignore = "needs Ollama"]
fn ollama_is_given_its_context_and_never_cuts_a_prompt_silently() {
    use adjutant::testing::engine::{
        ApiEngine, Engine, ModelErrorKind, ModelMessage, ModelRequest, ToolSpec,
    };
    let url = std::env::var("TEST_OLLAMA_URL").expect("TEST_OLLAMA_URL");
    let ask = |name: &str, words: usize| {
        let config = World::default()
            .with("ADJUTANT_MODEL", name)
            .with("ADJUTANT_MODEL_URL", &url)
            .config();
        let engine = ApiEngine::new(&config.models.unwrap().main, &config.secrets);
        let messages = vec![
            ModelMessage::User(" the".repeat(words)),
            ModelMessage::assistant("Go on."),
            ModelMessage::User("Say: hello".into()),
        ];
        let tools = vec![ToolSpec::new(
            "status".into(),
            "Lists tasks.".into(),
            json!({ "type": "object", "properties": {} }),
        )];
        let request = ModelRequest {
            system: "Be brief.".into(),
            messages,
            tools,
            ..ModelRequest::default()
        };
        RUNTIME.block_on(async {
            (
                engine.profile().await.context,
                engine.answer(&request, &|_| {}).await,
            )
        })
    };

    // By default Ollama would keep 4,096 tokens of this.
    let (context, answer) = ask("ollama::tiny", 4_300);
    assert_eq!(context, 8_192);
    assert!(answer.unwrap().tokens.unwrap().input > 4_300);
    assert_eq!(
        ask("ollama::tiny", 9_000).1.err().map(|fault| fault.kind),
        Some(ModelErrorKind::Overflow)
    );
    assert_eq!(
        ask("ollama::tyni", 1).1.err().map(|fault| fault.kind),
        Some(ModelErrorKind::NoSuchModel)
    );
}
