//! `/node`: the WebSocket that another computer's node opens to the hub.

use std::sync::Arc;

use anyhow::Result;
use axum::{
    Router,
    extract::{
        State,
        ws::{Message, WebSocket, WebSocketUpgrade},
    },
    http::{HeaderMap, StatusCode},
    response::{IntoResponse, Response},
    routing::get,
};
use futures::{SinkExt, StreamExt};
use serde_json::json;

use super::limits::{Limiter, Refusal};
use crate::{
    computer::protocol::{self, JOIN_HEADER, NodeReport, PING, VERSION, VERSION_HEADER},
    hub::Hub,
    security::secrets,
    store::Wake,
    team::Computer,
};

const RATE_OF_ONE: (u32, u32) = (2, 20);

pub fn routes(hub: Arc<Hub>) -> Router {
    Router::new()
        .route("/node", get(admit))
        .with_state((hub, Arc::new(Limiter::new(RATE_OF_ONE))))
}

async fn admit(
    State((hub, limiter)): State<(Arc<Hub>, Arc<Limiter>)>,
    headers: HeaderMap,
    upgrade: WebSocketUpgrade,
) -> Result<Response, Refusal> {
    let header = |name: &str| headers.get(name)?.to_str().ok();
    if header(VERSION_HEADER) != Some(&VERSION.to_string()) {
        let refusal = Refusal::new(
            StatusCode::UPGRADE_REQUIRED,
            "The node and the hub are of different versions. Upgrade the older one.",
        );
        return Ok(([(VERSION_HEADER, VERSION.to_string())], refusal).into_response());
    }
    let unknown = || {
        Refusal::new(
            StatusCode::UNAUTHORIZED,
            "The key is wrong or revoked. Get a new command with /computers.",
        )
    };
    let key = super::limits::bearer(&headers).ok_or_else(unknown)?;
    limiter.admit(secrets::number_of_key(key).ok_or_else(unknown)?)?;
    let computer = match (
        Computer::with_key(&mut hub.db.read(), key).await?,
        header(JOIN_HEADER),
    ) {
        (None, Some(code)) => {
            let mut tx = hub.db.begin().await?;
            let computer = Computer::join(&mut tx, code, key).await?;
            tx.commit().await.map(|()| computer)?
        }
        (known, _) => known,
    };
    let computer = computer.ok_or_else(unknown)?;
    let upgrade = upgrade
        .read_buffer_size(4_096)
        .write_buffer_size(0)
        .max_message_size(protocol::MAX_MESSAGE);
    Ok(upgrade.on_upgrade(async move |socket| {
        if let Err(error) = serve(&hub, &computer, socket).await {
            tracing::warn!("the link to {} failed: {error:#}", computer.name);
        }
    }))
}

async fn serve(hub: &Hub, computer: &Computer, socket: WebSocket) -> Result<()> {
    let (mut outgoing, mut incoming) = socket.split();
    let mut report = async || loop {
        match tokio::time::timeout(PING * 3, incoming.next())
            .await
            .ok()??
            .ok()?
        {
            Message::Text(text) => {
                return serde_json::from_str::<NodeReport>(&hub.config.secrets.scrub(&text)).ok();
            }
            Message::Close(_) => return None,
            _ => {}
        }
    };
    let Some(NodeReport::Hello { facts, going }) = report().await else {
        return Ok(());
    };
    let mut tx = hub.db.begin().await?;
    if !computer.arrive(&mut tx, facts.clone()).await? {
        return Ok(());
    }
    let (link, mut orders) = hub.links.open(computer.id);
    link.hear(NodeReport::Hello { facts, going });
    if tx.commit().await.is_ok() {
        tokio::select! {
            () = async { while let Some(report) = report().await { link.hear(report) } } => {}
            () = async { while let Some(order) = orders.recv().await && outgoing.send(Message::text(json!(order).to_string())).await.is_ok() {} } => {}
            () = link.closed.cancelled() => {}
        }
    }
    hub.links.close(computer.id, &link);
    // Otherwise the tick finds that the link is gone.
    hub.db.wake(Wake::Timer);
    Ok(())
}
