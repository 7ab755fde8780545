//! Against a real llama.cpp server at `TEST_LLAMA_URL`, with a context of 8,192 tokens. Its tiny
//! model talks nonsense, so these hold the hub to the protocol and not the model to an answer.

use adjutant::sql;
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
    for text in ["Say hello in five words.", "Привет! Сколько будет 2+2?", "/task Name one colour."] {
        hub.owner().sends(json!({ "text": text }));
    }

    let mut calls = 0;
    while hub.count(sql!("SELECT count(*) FROM runs WHERE status IN ('done', 'failed')")) < 3 {
        calls = found("another model call", || {
            // Looking any oftener takes the processor from the model.
            std::thread::sleep(adjutant::clock::SECOND / 2);
            hub.skip(adjutant::clock::SECOND / 2);
            Some(hub.count(sql!("SELECT count(*) FROM model_calls"))).filter(|now| *now > calls)
        });
    }
    hub.settle();

    println!("{}", hub.owner().chat());
    assert_eq!(hub.owner().times_seen("Done: Name one") + hub.owner().times_seen("Failed: Name one"), 1);
    assert!(hub.owner().heard().len() >= 4);
    assert!(hub.count(sql!("SELECT count(*) FROM model_calls WHERE input_tokens > 0 AND cost = 0")) >= 2);
    assert!(hub.count(sql!("SELECT count(*) FROM model_calls WHERE cache_read_tokens > 0")) >= 1);
}

#[test]
#[ignore = "needs llama.cpp"]
fn doctor_finds_out_that_the_context_is_smaller_than_it_was_told() {
    let output = world().with("ADJUTANT_MODEL_CONTEXT", "32768").run("doctor", "").1;
    println!("{output}");
    has(&output, "✓ Model: scripted answers");
    has(&output, "✗ Its context is smaller than 32,768 tokens");
}
