use adjutant::testing::{
    config::{ApiFormat, Config, Vars},
    engine::{ModelProfile, Tokens},
    sql,
};
use serde_json::{Value, json};

use crate::support::*;

type Usage = (
    String,
    Option<i64>,
    Option<i64>,
    Option<i64>,
    Option<i64>,
    Option<i64>,
);

fn usage(hub: &TestHub) -> Vec<Usage> {
    hub.rows(sql!(
        "SELECT model, input_tokens, output_tokens, cache_read_tokens,
        cache_write_tokens, cost FROM model_calls ORDER BY id"
    ))
}

fn events(events: &[Value]) -> Reply {
    let frame = |event: &Value| match event["type"].as_str() {
        Some(name) => format!("event: {name}\ndata: {event}\n\n"),
        None => format!("data: {event}\n\n"),
    };
    Reply::raw(events.iter().map(frame).collect::<String>())
}

/// Each block is its start, then its deltas.
fn anthropic(blocks: &[&[Value]], stop: &str) -> Reply {
    let usage = json!({ "input_tokens": 10, "cache_read_input_tokens": 200, "cache_creation_input_tokens": 30, "output_tokens": 1 });
    let mut all = vec![
        json!({ "type": "message_start", "message": { "id": "m", "role": "assistant", "usage": usage } }),
    ];
    for (index, block) in blocks.iter().enumerate() {
        all.push(
            json!({ "type": "content_block_start", "index": index, "content_block": block[0] }),
        );
        all.extend(
            block[1..].iter().map(
                |delta| json!({ "type": "content_block_delta", "index": index, "delta": delta }),
            ),
        );
        all.push(json!({ "type": "content_block_stop", "index": index }));
    }
    all.push(json!({ "type": "message_delta", "delta": { "stop_reason": stop }, "usage": { "output_tokens": 40 } }));
    all.push(json!({ "type": "message_stop" }));
    events(&all)
}

#[test]
fn anthropic_gets_its_thinking_back_and_cache_marks() {
    let hub = World::default()
        .with("ADJUTANT_MODEL", "anthropic::claude-sonnet-4-5")
        .start();
    let thinking = [
        json!({ "type": "thinking", "thinking": "" }),
        json!({ "type": "thinking_delta", "thinking": "Let me look." }),
        json!({ "type": "signature_delta", "signature": "SIGNED" }),
    ];
    let call = [
        json!({ "type": "tool_use", "id": "toolu_1", "name": "status", "input": {} }),
        json!({ "type": "input_json_delta", "partial_json": "{\"of\": " }),
        json!({ "type": "input_json_delta", "partial_json": "\"tasks\"}" }),
    ];
    let text = [
        json!({ "type": "text", "text": "" }),
        json!({ "type": "text_delta", "text": "None." }),
    ];
    hub.model.script([
        anthropic(&[&thinking, &call], "tool_use"),
        anthropic(&[&text], "end_turn"),
        anthropic(&[&text], "end_turn"),
    ]);

    assert_eq!(hub.owner().asks("any tasks?"), "None.");

    let Asked {
        path,
        headers,
        body,
    } = hub.model.last();
    assert_eq!(
        (path.as_str(), headers["x-api-key"].to_str().unwrap()),
        ("/v1/messages", KEY)
    );
    assert_eq!(
        body["messages"][1]["content"][0],
        json!({ "type": "thinking", "thinking": "Let me look.", "signature": "SIGNED" })
    );
    assert_eq!(body["messages"][2]["content"][0]["tool_use_id"], "toolu_1");
    assert_eq!(body.to_string().matches("cache_control").count(), 2);
    assert_eq!(
        usage(&hub)[0],
        (
            "claude-sonnet-4-5".into(),
            Some(10),
            Some(40),
            Some(200),
            Some(30),
            Some(0)
        )
    );

    // A new fact changes the instructions, to which the thinking was bound.
    hub.owner().says("/memory I keep bees");
    hub.owner().says("and now?");
    lacks(hub.model.last().body.to_string(), "SIGNED");
}

#[test]
fn gemini_gets_its_thought_signature_back_after_a_restart() {
    let hub = World::default()
        .with("ADJUTANT_MODEL", "gemini::gemini-3-pro-preview")
        .start();
    let gemini = |part: Value| {
        let candidate =
            json!({ "content": { "role": "model", "parts": [part] }, "finishReason": "STOP" });
        let usage =
            json!({ "promptTokenCount": 50, "candidatesTokenCount": 5, "totalTokenCount": 55 });
        events(&[json!({ "candidates": [candidate], "usageMetadata": usage })])
    };
    let words = events(&[
        json!({ "candidates": [{ "content": { "role": "model", "parts": [{ "text": "Let me look." }] } }] }),
    ]);
    let call = json!({ "functionCall": { "name": "status", "args": { "of": "tasks" } }, "thoughtSignature": "SIGNED" });
    hub.model.script([
        words.followed_by(gemini(call)),
        says("lost").after(&Gate::default()),
        gemini(json!({ "text": "None." })),
    ]);
    hub.owner().says("any tasks?");

    hub.restart();

    hub.owner().sees("None.");
    let Asked { path, body, .. } = hub.model.last();
    has(path, "/models/gemini-3-pro-preview:streamGenerateContent");
    assert_eq!(
        body["contents"][1]["parts"][0],
        json!({ "text": "Let me look." })
    );
    assert_eq!(
        body["contents"][1]["parts"][1]["thoughtSignature"],
        "SIGNED"
    );
    assert_eq!(
        body["contents"][2]["parts"][0]["functionResponse"]["name"],
        "status"
    );
}

#[test]
fn openais_responses_api_calls_tools() {
    let hub = World::default()
        .with("ADJUTANT_MODEL", "openai_resp::gpt-5")
        .start();
    let completed = |output: Value| {
        let usage = json!({ "input_tokens": 50, "output_tokens": 5, "total_tokens": 55 });
        json!({ "type": "response.completed", "response": { "id": "r", "status": "completed", "model": "gpt-5", "output": output, "usage": usage } })
    };
    let call = json!({ "type": "function_call", "id": "fc_1", "call_id": "call_1", "name": "status", "arguments": "{\"of\":\"tasks\"}" });
    let thought =
        json!({ "type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "SEALED" });
    let mut started = call.clone();
    started["arguments"] = "".into();
    hub.model.script([
        events(&[
            json!({ "type": "response.output_item.done", "output_index": 0, "item": thought }),
            json!({ "type": "response.output_item.added", "output_index": 1, "item": started }),
            json!({ "type": "response.function_call_arguments.delta", "output_index": 1, "delta": call["arguments"] }),
            json!({ "type": "response.output_item.done", "output_index": 1, "item": call }),
            completed(json!([thought, call])),
        ]),
        events(&[json!({ "type": "response.output_text.delta", "delta": "None." }), completed(json!([]))]),
    ]);

    assert_eq!(hub.owner().asks("any tasks?"), "None.");

    let Asked { path, body, .. } = hub.model.last();
    assert_eq!(path, "/v1/responses");
    assert_eq!(
        body["input"].as_array().unwrap().last().unwrap()["call_id"],
        "call_1"
    );
    has(body.to_string(), "SEALED");
    assert!(
        body["tools"]
            .as_array()
            .unwrap()
            .iter()
            .all(|tool| tool["strict"] == false)
    );
}

#[test]
fn compatible_servers_get_their_reasoning_back() {
    let details = json!([{ "type": "reasoning.encrypted", "data": "SEALED", "index": 0 }]);
    for (field, value) in [
        ("reasoning_content", json!("Let me look.")),
        ("reasoning_details", details),
    ] {
        let hub = TestHub::start();
        hub.model.script([
            calls("status", json!({ "of": "tasks" })).beginning_with(json!({ field: value }))
        ]);

        assert_eq!(hub.owner().asks("any tasks?"), "ok");

        assert_eq!(hub.model.last().body["messages"][2][field], value);
        assert_eq!(
            hub.model.last().headers["authorization"],
            format!("Bearer {KEY}")
        );
    }
}

#[test]
fn usage_is_recorded_for_every_call() {
    let hub = World::default()
        .with("ADJUTANT_MODEL_PRICE", "$3, $15")
        .start();
    hub.model.script([says("Hi."), fails(400, "no")]);
    hub.owner().says("one");
    hub.owner().says("two");
    let answered = (
        "scripted".into(),
        Some(600),
        Some(100),
        Some(400),
        Some(0),
        Some(4_500),
    );
    assert_eq!(
        usage(&hub),
        [answered, ("scripted".into(), None, None, None, None, None)]
    );
}

#[test]
fn a_listed_model_has_its_price_a_local_one_is_free_and_any_other_is_unknown() {
    let cost = |name: &str, url: &str| {
        let mut vars = Vars::default();
        vars.extend([
            ("ADJUTANT_HOME", "unused"),
            ("ADJUTANT_MODEL", name),
            ("ADJUTANT_MODEL_URL", url),
        ]);
        let profile = ModelProfile::of(
            &Config::from_vars(&vars).unwrap().models.unwrap().main,
            None,
        );
        profile.cost(Some(Tokens {
            input: 1_000,
            output: 100,
            ..Tokens::default()
        }))
    };
    assert_eq!(cost("claude-sonnet-4-5", ""), Some(4_500));
    assert_eq!(
        cost("anthropic/claude-sonnet-4.5", "https://router.example/v1"),
        Some(4_500)
    );
    assert_eq!(cost("qwen3:8b", ""), Some(0));
    assert_eq!(cost("home-made", "https://models.example/v1"), None);
}

#[test]
fn a_name_and_an_address_lead_to_the_right_api() {
    let ollama = (ApiFormat::Ollama, "http://127.0.0.1:11434/");
    let table = [
        ("deepseek-r1:8b", "", "", ollama),
        ("glm4:9b", "", "ADJUTANT_MODEL_KEY", ollama),
        ("command-r", "", "", ollama),
        ("gpt-oss", "", "", ollama),
        (
            "qwen3:8b",
            "http://gpu.local:11434/v1",
            "",
            (ApiFormat::Ollama, "http://gpu.local:11434/"),
        ),
        (
            "deepseek-v4-pro",
            "",
            "DEEPSEEK_API_KEY",
            (ApiFormat::Completions, "https://api.deepseek.com/v1/"),
        ),
        (
            "gpt-4.1",
            "",
            "OPENAI_API_KEY",
            (ApiFormat::Completions, "https://api.openai.com/v1/"),
        ),
        (
            "gpt-6.2-sol",
            "https://api.openai.com/v1",
            "OPENAI_API_KEY",
            (ApiFormat::Responses, "https://api.openai.com/v1/"),
        ),
        (
            "openai::gpt-6.2-sol",
            "",
            "OPENAI_API_KEY",
            (ApiFormat::Responses, "https://api.openai.com/v1/"),
        ),
        (
            "gemini-3.8-flash",
            "https://generativelanguage.googleapis.com/v1beta/openai/",
            "GEMINI_API_KEY",
            (
                ApiFormat::Gemini,
                "https://generativelanguage.googleapis.com/v1beta/",
            ),
        ),
        (
            "OpenRouter::qwen/qwen3-max",
            "",
            "OPENROUTER_API_KEY",
            (ApiFormat::Completions, "https://openrouter.ai/api/v1/"),
        ),
    ];
    for (name, url, key, wanted) in table {
        let mut vars = Vars::default();
        vars.extend([
            ("ADJUTANT_HOME", "unused"),
            ("ADJUTANT_MODEL", name),
            ("ADJUTANT_MODEL_URL", url),
            (key, KEY),
        ]);
        let model = Config::from_vars(&vars).unwrap().models.unwrap().main;
        assert_eq!((model.format, model.url.as_str()), wanted, "{name}");
        assert_eq!(model.name, name.rsplit("::").next().unwrap());
        assert_eq!(model.key.is_some(), !key.is_empty(), "{name}");
    }
}

#[test]
fn a_server_that_publishes_its_context_and_price_is_taken_at_its_word() {
    let hub = TestHub::start();
    let pricing =
        json!({ "prompt": "0.000002", "completion": "0.00001", "input_cache_read": "0.000001" });
    hub.model.lists([
        json!({ "id": "other" }),
        json!({ "id": "scripted", "context_length": 16_000, "pricing": pricing }),
    ]);

    hub.owner().says("hello");

    assert_eq!(usage(&hub)[0].5, Some(600 * 2 + 400 + 100 * 10));
    assert_eq!(hub.model.last().body["max_tokens"], 4_000);
}

#[test]
fn a_reply_that_an_earlier_release_stored_with_its_thinking_is_still_read() {
    let hub = TestHub::start();
    hub.owner().says("hello");
    let echo = json!({ "model": "scripted", "prefix": null, "parts": [{ "reasoning": "Hm." }, { "signature": "SIGNED" }] });
    let stored = json!({ "reply": { "text": "Hello from before.", "echo": echo } });
    hub.write(sql!(
        "UPDATE steps SET body = $1 WHERE kind = 'reply'",
        stored.to_string()
    ));

    assert_eq!(hub.owner().asks("again"), "ok");

    has(hub.model.last().text(), "Hello from before.");
}
