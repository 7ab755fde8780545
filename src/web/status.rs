//! `GET /healthz` for anyone, and `GET /metrics` for whoever has the key.

use std::{sync::Arc, time::Duration};

use axum::{
    Json, Router,
    extract::State,
    http::{HeaderMap, StatusCode, header},
    response::IntoResponse,
    routing::get,
};
use secrecy::ExposeSecret;
use serde_json::{Value, json};

use super::limits::{self, Refusal};
use crate::{attention::failures, hub::Hub, security::signing};

const CHECK_TIMEOUT: Duration = Duration::from_secs(3);

pub fn routes(hub: Arc<Hub>) -> Router {
    Router::new()
        .route("/healthz", get(health))
        .route("/metrics", get(metrics))
        .with_state(hub)
}

async fn health(State(hub): State<Arc<Hub>>) -> (StatusCode, Json<Value>) {
    let mut problems = hub.health.problems();
    match tokio::time::timeout(CHECK_TIMEOUT, failures::summary(&mut hub.db.read())).await {
        Ok(Ok(set_aside)) => {
            problems.extend(set_aside.map(|work| ("set_aside", work)));
            problems.extend(hub.db.write_failure().map(|cause| ("database", cause)));
        }
        Ok(Err(error)) => {
            problems.insert("database", error.to_string());
        }
        Err(_) => {
            problems.insert("database", "it does not answer".into());
        }
    }
    for problem in problems.values_mut() {
        *problem = hub.config.secrets.scrub(problem);
    }
    let status = if problems.is_empty() {
        StatusCode::OK
    } else {
        StatusCode::SERVICE_UNAVAILABLE
    };
    let report = json!({ "ok": problems.is_empty(), "leads": hub.leads(), "problems": problems });
    (status, Json(report))
}

async fn metrics(
    State(hub): State<Arc<Hub>>,
    headers: HeaderMap,
) -> Result<impl IntoResponse, Refusal> {
    let given = limits::bearer(&headers);
    let wanted = hub.config.metrics_key.as_ref();
    let is_authorised = given
        .zip(wanted)
        .is_some_and(|(given, wanted)| signing::constant_time_eq(given, wanted.expose_secret()));
    if !is_authorised {
        let fix = "Set ADJUTANT_METRICS_KEY on the hub, and send it as `Authorization: Bearer`.";
        return Err(Refusal::new(StatusCode::UNAUTHORIZED, fix));
    }
    let kind = "application/openmetrics-text; version=1.0.0; charset=utf-8";
    let figures = super::metrics::render(&hub).await?;
    Ok(([(header::CONTENT_TYPE, kind)], figures))
}
