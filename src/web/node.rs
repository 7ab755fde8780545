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
use futures::{SinkExt, StreamExt, stream::SplitStream};
use serde_json::json;

use super::limits::{self, CallRate, Limiter, Refusal};
use crate::{
    computer::protocol::{self, JOIN_HEADER, NodeReport, PING, VERSION, VERSION_HEADER},
    hub::Hub,
    security::secrets,
    store::Wake,
    team::Computer,
};

const RATE_OF_ONE: CallRate = CallRate {
    per_second: 2,
    burst: 20,
};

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
    let key = limits::bearer(&headers).ok_or_else(unknown)?;
    limiter.admit(secrets::number_of_key(key).ok_or_else(unknown)?)?;
    let mut computer = Computer::with_key(&mut hub.db.read(), key).await?;
    if computer.is_none()
        && let Some(code) = header(JOIN_HEADER)
    {
        let mut tx = hub.db.begin().await?;
        computer = Computer::join(&mut tx, code, key).await?;
        tx.commit().await?;
    }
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
    let Some(NodeReport::Hello { facts, going }) = next_report(hub, &mut incoming).await else {
        return Ok(());
    };
    let mut tx = hub.db.begin().await?;
    let has_arrived = computer.mark_online(&mut tx, facts.clone()).await?;
    if !has_arrived {
        return Ok(());
    }
    let (link, mut orders) = hub.links.open(computer.id);
    link.handle_report(NodeReport::Hello { facts, going });
    let committed = tx.commit().await;
    if committed.is_ok() {
        let receiving = async {
            while let Some(report) = next_report(hub, &mut incoming).await {
                link.handle_report(report);
            }
        };
        let sending = async {
            while let Some(order) = orders.recv().await {
                let sent = outgoing.send(Message::text(json!(order).to_string())).await;
                if sent.is_err() {
                    break;
                }
            }
        };
        tokio::select! {
            () = receiving => {}
            () = sending => {}
            () = link.closed.cancelled() => {}
        }
    }
    hub.links.close(computer.id, &link);
    // Otherwise the tick finds that the link is gone.
    hub.db.wake(Wake::Timer);
    Ok(())
}

/// `None` when the node has closed the link, fallen silent, or sent what cannot be read.
async fn next_report(hub: &Hub, incoming: &mut SplitStream<WebSocket>) -> Option<NodeReport> {
    loop {
        let Ok(Some(Ok(message))) = tokio::time::timeout(PING * 3, incoming.next()).await else {
            return None;
        };
        match message {
            Message::Text(text) => {
                return serde_json::from_str(&hub.config.secrets.scrub(&text)).ok();
            }
            Message::Close(_) => return None,
            _ => {}
        }
    }
}
