//! `adjutant doctor` and the services that are optional.

use axum::{Json, http::StatusCode};
use serde_json::json;

use crate::support::{World, has, lacks};

#[test]
fn it_tries_each_service_that_is_set_up_and_no_other() {
    let world = World::default().without_model();
    let (is_well, output) = world.run("doctor", "");
    assert!(is_well, "{output}");
    ["Transcription", "Embeddings", "Google", "Miro"]
        .iter()
        .for_each(|name| lacks(&output, name));

    let speech =
        axum::Router::new().fallback(async |_: axum::body::Bytes| Json(json!({ "text": "" })));
    world.set("ADJUTANT_SPEECH_URL", crate::support::serve(speech));
    world
        .site
        .serves("/v2/boards", |_| Json(json!({ "data": [] })));
    world.set("MIRO_API_URL", &world.site.url);
    world.set("MIRO_ACCESS_TOKEN", "miro-0123456789");
    let (is_well, output) = world.run("doctor", "");
    assert!(is_well, "{output}");
    [
        "✓ Transcription works",
        "✓ Miro",
        "– Docker does not answer",
    ]
    .iter()
    .for_each(|line| has(&output, line));

    world
        .site
        .serves("/v2/boards", |_| StatusCode::UNAUTHORIZED);
    world.writes_files("keys", &[("google.json", "{}")]);
    world.set(
        "GOOGLE_APPLICATION_CREDENTIALS",
        world.folder.path().join("keys/google.json").display(),
    );
    world.set("ADJUTANT_MODEL", "scripted");
    world.set("ADJUTANT_MODEL_URL", format!("{}/v1", world.site.url));
    world.set("ADJUTANT_EMBEDDINGS", "tiny");
    let hub = world.start();
    hub.agent("crawler");
    hub.owner().says("/agents crawler container crawl-1");
    hub.crash();
    let output = hub.run("doctor", "").1;
    for fix in [
        "MIRO_ACCESS_TOKEN",
        "GOOGLE_APPLICATION_CREDENTIALS",
        "ADJUTANT_EMBEDDINGS",
        "DOCKER_HOST",
    ] {
        assert!(
            output
                .lines()
                .any(|line| line.starts_with('✗') && line.contains(fix)),
            "{fix}: {output}"
        );
    }
}
