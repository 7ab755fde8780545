//! `adjutant node`: makes this computer one of a hub's. It dials out, so it needs no open port.

use std::{path::Path, sync::Arc, time::Duration};

use anyhow::Result;
use futures::{SinkExt, StreamExt};
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::sync::mpsc;
use tokio_tungstenite::{
    WebSocketStream,
    tungstenite::{Message, handshake::client::generate_key, protocol::Role},
};
use url::Url;

use super::{interrupted, local, say};
use crate::{
    computer::{
        Worker,
        protocol::{JOIN_HEADER, NodeReport, PING, VERSION, VERSION_HEADER},
    },
    config::Config,
    security::secrets,
    text,
    time::clock::back_off,
    wording::locale::Msg,
};

const MAX_PAUSE: Duration = Duration::from_secs(10);

#[derive(clap::Args)]
pub struct NodeArgs {
    #[arg(long, value_name = "URL", help = local(msg!("cli-node-hub")))]
    hub: Option<Url>,
    #[arg(long, value_name = "CODE", requires = "hub", help = local(msg!("cli-node-join")))]
    join: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct NodeCredentials {
    hub: Url,
    key: String,
    /// The hash of the code that it joined with.
    code: String,
}

pub async fn run(config: Config, node: NodeArgs) -> Result<()> {
    let folder = config.home.join("node");
    crate::config::make_home(&folder)?;
    let lock = std::fs::File::create(folder.join("lock"))?;
    let file = folder.join("pass.json");
    lock.try_lock().map_err(|_| msg!("node-twice"))?;
    let kept: Option<NodeCredentials> = std::fs::read(&file)
        .ok()
        .and_then(|bytes| serde_json::from_slice(&bytes).ok());
    let hub = node
        .hub
        .map(|url| Url::parse(&format!("{}/", url.as_str().trim_end_matches('/'))))
        .transpose()?;
    // The command that it joined with goes on working, so it can be left in a service's file.
    let pass = match (kept, hub, &node.join) {
        (Some(kept), hub, None) => NodeCredentials {
            hub: hub.unwrap_or(kept.hub),
            ..kept
        },
        (Some(kept), Some(hub), Some(code)) if kept.code == text::digest(code.trim()) => {
            NodeCredentials { hub, ..kept }
        }
        (_, Some(hub), Some(code)) => NodeCredentials {
            hub,
            key: secrets::key(),
            code: text::digest(code.trim()),
        },
        _ => refuse!("node-not-joined"),
    };
    let worker = Worker::new(config, folder);
    *worker.hub.lock() = Some(pass.hub.clone());
    tokio::select! {
        error = stay(&worker, &pass, node.join.as_deref(), &file) => error,
        done = interrupted() => done,
    }
}

/// Ends only when the hub refuses it.
async fn stay(
    worker: &Arc<Worker>,
    pass: &NodeCredentials,
    code: Option<&str>,
    file: &Path,
) -> Result<()> {
    let client = reqwest::Client::builder()
        .http1_only()
        .tcp_nodelay(true)
        .build()?;
    let facts = worker.facts().await;
    let mut failures = 0;
    loop {
        let cause = match tokio::time::timeout(PING, dial(&client, pass, code))
            .await
            .map_err(Into::into)
            .flatten()
        {
            Ok(socket) => {
                crate::config::write_privately(file, &json!(pass).to_string())?;
                say(msg!("node-linked", hub = pass.hub.as_str()));
                worker.expire();
                failures = 0;
                obey(
                    worker,
                    socket,
                    NodeReport::Hello {
                        facts: facts.clone(),
                        going: worker.going(),
                    },
                )
                .await
            }
            Err(error) if error.is::<Msg>() => return Err(error),
            Err(error) => error.root_cause().to_string(),
        };
        if failures == 0 {
            say(msg!("node-unlinked", cause = cause));
        }
        failures += 1;
        tokio::time::sleep(
            (back_off(failures, MAX_PAUSE * 4) / 4).mul_f64(rand::random_range(0.5..1.0)),
        )
        .await;
    }
}

async fn dial(
    client: &reqwest::Client,
    pass: &NodeCredentials,
    code: Option<&str>,
) -> Result<WebSocketStream<reqwest::Upgraded>> {
    let headers = [
        ("connection", "upgrade".into()),
        ("upgrade", "websocket".into()),
        ("sec-websocket-version", "13".into()),
        ("sec-websocket-key", generate_key()),
        (VERSION_HEADER, VERSION.to_string()),
    ];
    let headers = headers
        .into_iter()
        .chain(code.map(|code| (JOIN_HEADER, code.trim().into())));
    let request = headers.fold(
        client.get(pass.hub.join("node")?),
        |request, (name, value)| request.header(name, value),
    );
    let response = request.bearer_auth(&pass.key).send().await?;
    let theirs = response
        .headers()
        .get(VERSION_HEADER)
        .and_then(|version| version.to_str().ok()?.parse::<u32>().ok());
    match (response.status().as_u16(), theirs) {
        (101, _) => {
            Ok(
                WebSocketStream::from_raw_socket(response.upgrade().await?, Role::Client, None)
                    .await,
            )
        }
        (426, Some(theirs)) => refuse!("node-version", is_older = VERSION < theirs),
        (401, _) => refuse!("node-refused"),
        (status, _) => anyhow::bail!("HTTP {status}"),
    }
}

/// Returns why the link ended.
async fn obey(
    worker: &Arc<Worker>,
    socket: WebSocketStream<reqwest::Upgraded>,
    hello: NodeReport,
) -> String {
    let (mut outgoing, mut incoming) = socket.split();
    let (reports, mut reported) = mpsc::unbounded_channel();
    let _ = reports.send(hello);
    let listening = async {
        while let Some(message) = tokio::time::timeout(PING * 3, incoming.next()).await? {
            if let Message::Text(text) = message? {
                worker.obey(serde_json::from_str(&text)?, &reports);
            }
        }
        anyhow::Ok(())
    };
    let speaking = async {
        let mut pings = tokio::time::interval_at(tokio::time::Instant::now() + PING, PING);
        loop {
            let message = tokio::select! {
                Some(report) = reported.recv() => Message::text(json!(report).to_string()),
                _ = pings.tick() => Message::Ping(Default::default()),
            };
            outgoing.send(message).await?;
        }
    };
    let ended = tokio::select! { ended = listening => ended, ended = speaking => ended };
    ended.map_or_else(|error| error.root_cause().to_string(), |()| "closed".into())
}
