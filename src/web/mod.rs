//! HTTP: health, webhooks, the Agent API and the web view, and the ways in from a phone.

mod api;
mod hooks;
mod limits;
mod mcp;
mod node;
mod pages;
mod tls;
mod tunnel;

use std::{net::SocketAddr, sync::Arc, time::Duration};

use anyhow::Result;
use axum::{Json, Router, extract::State, http::StatusCode, routing::get};
use serde_json::{Value, json};
use tokio::net::TcpListener;

use crate::{config::Reach, hub::Hub};

const LONGEST_CHECK: Duration = Duration::from_secs(3);

pub async fn listen(address: SocketAddr) -> Result<TcpListener> {
    let unusable =
        |error: std::io::Error| msg!("listen-unusable", address = address.to_string(), cause = error.to_string());
    Ok(TcpListener::bind(address).await.map_err(unusable)?)
}

/// Starts listening, and returns the local address.
pub async fn open(hub: &Arc<Hub>, parts: &mut tokio::task::JoinSet<Result<()>>) -> Result<SocketAddr> {
    let listener = listen(hub.config.listen).await?;
    let address = listener.local_addr()?;
    if hub.address().port() == Some(0) {
        let _ = hub.address.lock().set_port(Some(address.port()));
    }
    *hub.links.worker.hub.lock() = Some(format!("http://{}/", crate::config::from_here(address)).parse()?);
    let routes = Router::new().route("/healthz", get(health)).with_state(hub.clone());
    let routes = [hooks::routes, api::routes, mcp::routes, node::routes, pages::routes]
        .into_iter()
        .fold(routes, |routes, more| routes.merge(more(hub.clone())));
    match hub.config.reach.clone() {
        Reach::Direct => {}
        Reach::Tunnel(tunnel) => drop(parts.spawn(tunnel::supervise(hub.clone(), tunnel, address))),
        Reach::Domain(domain) => {
            let unusable = |error: std::io::Error| {
                msg!("reach-no-port", address = domain.listen.to_string(), cause = error.to_string())
            };
            let secure = TcpListener::bind(domain.listen).await.map_err(unusable)?;
            parts.spawn(tls::serve(hub.clone(), domain, secure, routes.clone()));
        }
    }
    let listener = axum::serve::ListenerExt::tap_io(listener, |stream| drop(stream.set_nodelay(true)));
    parts.spawn(async { Ok(axum::serve(listener, routes).await?) });
    Ok(address)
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
