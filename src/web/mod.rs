//! The HTTP listener.

mod hooks;

use std::{sync::Arc, time::Duration};

use anyhow::Result;
use axum::{Json, Router, extract::State, http::StatusCode, routing::get};
use serde_json::{Value, json};
use tokio::net::TcpListener;

use crate::hub::Hub;

const LONGEST_CHECK: Duration = Duration::from_secs(3);

pub async fn listen(hub: &Hub) -> Result<TcpListener> {
    let address = hub.config.listen;
    let unusable =
        |error: std::io::Error| msg!("listen-unusable", address = address.to_string(), cause = error.to_string());
    Ok(TcpListener::bind(address).await.map_err(unusable)?)
}

pub async fn serve(hub: Arc<Hub>, listener: TcpListener) -> Result<()> {
    let routes = Router::new().route("/healthz", get(health)).with_state(hub.clone()).merge(hooks::routes(hub));
    let listener = axum::serve::ListenerExt::tap_io(listener, |stream| drop(stream.set_nodelay(true)));
    Ok(axum::serve(listener, routes).await?)
}

async fn health(State(hub): State<Arc<Hub>>) -> (StatusCode, Json<Value>) {
    let mut problems = hub.health.problems();
    match tokio::time::timeout(LONGEST_CHECK, sql!("SELECT count(*) FROM facts").value::<i64>(&mut hub.db.read())).await
    {
        Ok(Ok(_)) => {}
        Ok(Err(error)) => drop(problems.insert("database", error.to_string())),
        Err(_) => drop(problems.insert("database", "it does not answer".into())),
    }
    problems.values_mut().for_each(|problem| *problem = hub.config.secrets.scrub(problem));
    let status = if problems.is_empty() { StatusCode::OK } else { StatusCode::SERVICE_UNAVAILABLE };
    (status, Json(json!({ "ok": problems.is_empty(), "problems": problems })))
}
