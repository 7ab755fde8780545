//! Search by meaning.

use adjutant::testing::sql;
use axum::{Json, Router, routing::post};
use serde_json::{Value, json};

use crate::support::{OWNER, TestHub, World, has, lacks, serve, until};

const PAGES: [(&str, &str); 3] = [
    ("Teeth.md", "My dentist appointment is on Friday at 3 pm"),
    ("Car.md", "Winter tyres go on in November"),
    ("Кот.md", "Корм покупаем по субботам"),
];

fn search(hub: &TestHub, query: &str) -> String {
    hub.editor()
        .calls("search_knowledge", json!({ "query": query }))
}

fn until_embedded(hub: &TestHub) {
    until("all is embedded", || {
        hub.count(sql!("SELECT count(*) FROM fragments WHERE NOT embedded")) == 0
    });
}

#[test]
fn a_failed_download_is_told_once_and_leaves_keywords_working() {
    let world = World::default().with("ADJUTANT_EMBEDDINGS", "local");
    world.set("HF_ENDPOINT", &world.site.url);
    world.site.page(
        "/sentence-transformers/paraphrase-multilingual-mpnet-base-v2/resolve/main/tokenizer.json",
        "A hotel's sign-in page",
    );
    let hub = world.start();
    hub.owner().says("hello");
    assert!(hub.site.visits().is_empty());

    hub.imports(&PAGES);

    has(hub.owner().sees("does not work yet").text, "wrong checksum");
    let found = search(&hub, "tyre");
    ["keywords only", "Winter tyres"]
        .iter()
        .for_each(|part| has(&found, part));
    assert_eq!(hub.owner().times_seen("📚"), 1);
}

#[test]
fn an_endpoint_can_give_the_embeddings() {
    let embed = async |Json(asked): Json<Value>| {
        let row = |(index, text): (usize, &Value)| {
            let is_dental = ["dentist", "зуб"]
                .iter()
                .any(|word| text.to_string().contains(word));
            json!({ "object": "embedding", "index": index, "embedding": if is_dental { [1.0, 0.1] } else { [0.1, 1.0] } })
        };
        let texts = asked["input"]
            .as_array()
            .cloned()
            .unwrap_or(vec![asked["input"].clone()]);
        let usage = json!({ "prompt_tokens": 1, "total_tokens": 1 });
        Json(
            json!({ "object": "list", "model": asked["model"], "data": texts.iter().enumerate().map(row).collect::<Vec<_>>(), "usage": usage }),
        )
    };
    let url = serve(Router::new().route("/v1/embeddings", post(embed)));
    let hub = World::default()
        .with("ADJUTANT_EMBEDDINGS", "tiny")
        .with("ADJUTANT_MODEL_URL", format!("{url}/v1"))
        .start();
    hub.imports(&PAGES);
    until_embedded(&hub);

    let found = search(&hub, "Когда мне к зубному?");

    has(found.lines().next().unwrap(), "Teeth");
    lacks(found, "keywords");
    let counted = sql!("SELECT calls, tokens FROM ledger WHERE kind = 'embedding' AND NOT hourly");
    assert!(matches!(hub.rows::<(i64, i64)>(counted)[..], [(2.., 2..)]));
}

#[test]
#[ignore = "downloads the embedding model"]
fn the_real_model_is_downloaded_and_finds_across_languages() {
    use base64::prelude::*;
    let hub = World::default()
        .with("ADJUTANT_EMBEDDINGS", "local")
        .start();
    hub.owner().says("hello");
    hub.imports(&PAGES);
    hub.owner().sees("is downloaded");
    until_embedded(&hub);

    has(
        search(&hub, "Когда мне к зубному?").lines().next().unwrap(),
        "Teeth",
    );
    has(
        search(&hub, "when to buy cat food").lines().next().unwrap(),
        "Кот",
    );

    let file = hub
        .config()
        .home
        .join("models/paraphrase-multilingual-mpnet-base-v2/tokenizer.json");
    let own = adjutant::testing::embed::Vocabulary::load(&file).unwrap();
    let long = "Долгое слово, ".repeat(200);
    let odd = [
        "",
        "  a\u{a0}b\n",
        "ﬁ ① 🦀🫨 𒀀𒀀x",
        "東京は雨です",
        "a▁b ▁c",
        &long,
    ];
    let wiki = include_str!("../../benches/hub/wiki.txt");
    let texts: Vec<&str> = wiki.lines().chain(odd).collect();
    let listed = file.with_file_name("texts.json");
    std::fs::write(&listed, json!(texts).to_string()).unwrap();
    let mut library = std::process::Command::new("target/ci/venv/bin/python");
    let printed = library
        .arg(".ci/tokens.py")
        .args([&file, &listed])
        .output()
        .unwrap();
    let wanted: Vec<Vec<u32>> = serde_json::from_slice(&printed.stdout).unwrap();
    for (number, text) in texts.iter().enumerate() {
        assert_eq!(own.encode(text), wanted[number], "{text}");
    }

    // A page with only a title is embedded as that title. The reference is from a full-precision
    // pass in NumPy, and eight-bit weights move a value by a few thousandths.
    hub.imports(&[("My dentist appointment is on Friday at 3 pm.md", "")]);
    until_embedded(&hub);
    let stored = hub
        .rows::<(String,)>(sql!("SELECT vector FROM vectors ORDER BY id DESC"))
        .remove(0)
        .0;
    let vector: Vec<f32> = BASE64_STANDARD
        .decode(stored)
        .unwrap()
        .into_iter()
        .map(|byte| f32::from(byte as i8))
        .collect();
    let length = vector.iter().map(|value| value * value).sum::<f32>().sqrt();
    for (value, reference) in vector.iter().zip([
        -0.008884, -0.060280, -0.002036, -0.014240, 0.004161, -0.026253,
    ]) {
        assert!(
            (value / length - reference).abs() < 0.005,
            "{} against {reference}",
            value / length
        );
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_hub_with_too_little_memory_stays_on_keywords_and_says_so() {
    let world = World::default()
        .with("ADJUTANT_EMBEDDINGS", "")
        .with("PATH", "/usr/bin:/bin");
    world.set("HF_ENDPOINT", &world.site.url);
    world.writes_files("vault", &PAGES);
    world.kb("import vault");
    let mut command = std::process::Command::new("sh");
    let limited = "ulimit -d 389120; exec \"$0\" serve";
    command.args(["-c", limited, env!("CARGO_BIN_EXE_adjutant")]);
    let began = std::time::Instant::now();

    let _hub = world.start_program(world.settings_for(&mut command));

    world
        .telegram
        .arrival(OWNER, "the hub has 380 MB of memory", began);
    world.telegram.say(OWNER, "/kb dentist");
    world.telegram.arrival(OWNER, "Teeth", began);
    assert_eq!(world.site.visits(), [""; 0]);
}
