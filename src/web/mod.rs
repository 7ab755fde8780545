//! HTTP: health, metrics, webhooks, the Agent API and the web view, and the ways in from a phone.

mod api;
mod connections;
mod hooks;
mod limits;
mod mcp;
pub mod metrics;
mod node;
mod oauth;
mod pages;
mod status;
mod telegram;
mod tls;
pub mod tunnel;

use std::{net::SocketAddr, sync::Arc};

use anyhow::Result;
use futures::FutureExt;
use tokio::net::TcpListener;

use crate::{
    config::{self, ReachConfig},
    hub::Hub,
    telegram::api::BotApi,
};

pub async fn listen(address: SocketAddr) -> Result<TcpListener> {
    let unusable = |error: std::io::Error| {
        msg!(
            "listen-unusable",
            address = address.to_string(),
            cause = error.to_string()
        )
    };
    Ok(TcpListener::bind(address).await.map_err(unusable)?)
}

/// Starts listening, and returns the local address.
pub async fn open(
    hub: &Arc<Hub>,
    bot: Option<&BotApi>,
    parts: &mut tokio::task::JoinSet<Result<()>>,
) -> Result<SocketAddr> {
    let listener = listen(hub.config.listen).await?;
    let address = listener.local_addr()?;
    if hub.address().port() == Some(0) {
        let _ = hub.address.lock().set_port(Some(address.port()));
    }
    let local_url = format!("http://{}/", config::local_address(address)).parse()?;
    *hub.links.worker.hub.lock() = Some(local_url);
    let routes = telegram::routes(hub.clone(), bot)
        .merge(status::routes(hub.clone()))
        .merge(hooks::routes(hub.clone()))
        .merge(api::routes(hub.clone()))
        .merge(mcp::routes(hub.clone()))
        .merge(node::routes(hub.clone()))
        .merge(oauth::routes(hub.clone()))
        .merge(pages::routes(hub.clone()));
    let connections = connections::Connections::new();
    if let ReachConfig::Domain(domain) = hub.config.reach.clone() {
        let unusable = |error: std::io::Error| {
            msg!(
                "reach-no-port",
                address = domain.listen.to_string(),
                cause = error.to_string()
            )
        };
        let secure = TcpListener::bind(domain.listen).await.map_err(unusable)?;
        parts.spawn(
            tls::serve(
                hub.clone(),
                domain,
                secure,
                routes.clone(),
                connections.clone(),
            )
            .boxed(),
        );
    }
    parts.spawn(
        connections
            .serve(listener, routes, |stream| std::future::ready(Some(stream)))
            .boxed(),
    );
    Ok(address)
}
