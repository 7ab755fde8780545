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

use super::{interrupted, localized, say};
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
    #[arg(long, value_name = "URL", help = localized(msg!("cli-node-hub")))]
    hub: Option<Url>,
    #[arg(long, value_name = "CODE", requires = "hub", help = localized(msg!("cli-node-join")))]
    join: Option<String>,
}

/// What a node keeps in `pass.json`, in order to dial its hub again.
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
    let credentials = load_credentials(&file, &node)?;
    let worker = Worker::new(config, folder);
    *worker.hub.lock() = Some(credentials.hub.clone());
    tokio::select! {
        error = stay_linked(&worker, &credentials, node.join.as_deref(), &file) => error,
        done = interrupted() => done,
    }
}

/// The credentials that are stored in `file`, or new ones for a new code. The command that the node
/// joined with goes on working, so it can be left in a service's file.
fn load_credentials(file: &Path, args: &NodeArgs) -> Result<NodeCredentials> {
    let stored: Option<NodeCredentials> = std::fs::read(file)
        .ok()
        .and_then(|bytes| serde_json::from_slice(&bytes).ok());
    let with_slash = |url: &Url| Url::parse(&format!("{}/", url.as_str().trim_end_matches('/')));
    let hub = args.hub.as_ref().map(with_slash).transpose()?;
    let code = args.join.as_ref().map(|code| text::digest(code.trim()));
    match (stored, hub, code) {
        (Some(stored), None, None) => Ok(stored),
        (Some(stored), Some(hub), None) => Ok(NodeCredentials { hub, ..stored }),
        (Some(stored), Some(hub), Some(code)) if stored.code == code => {
            Ok(NodeCredentials { hub, ..stored })
        }
        (_, Some(hub), Some(code)) => Ok(NodeCredentials {
            hub,
            key: secrets::key(),
            code,
        }),
        _ => refuse!("node-not-joined"),
    }
}

/// Dials the hub again whenever the link ends. It returns only when the hub refuses this node.
async fn stay_linked(
    worker: &Arc<Worker>,
    credentials: &NodeCredentials,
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
        let dialled = tokio::time::timeout(PING, dial(&client, credentials, code)).await;
        let dialled = dialled.unwrap_or_else(|elapsed| Err(elapsed.into()));
        let cause = match dialled {
            Ok(socket) => {
                crate::config::write_privately(file, &json!(credentials).to_string())?;
                say(msg!("node-linked", hub = credentials.hub.as_str()));
                worker.expire();
                failures = 0;
                let hello = NodeReport::Hello {
                    facts: facts.clone(),
                    going: worker.running_tickets(),
                };
                serve_link(worker, socket, hello).await
            }
            Err(error) if error.is::<Msg>() => return Err(error),
            Err(error) => error.root_cause().to_string(),
        };
        if failures == 0 {
            say(msg!("node-unlinked", cause = cause));
        }
        failures += 1;
        let pause = back_off(failures, MAX_PAUSE * 4) / 4;
        let jitter = rand::random_range(0.5..1.0);
        tokio::time::sleep(pause.mul_f64(jitter)).await;
    }
}

async fn dial(
    client: &reqwest::Client,
    credentials: &NodeCredentials,
    code: Option<&str>,
) -> Result<WebSocketStream<reqwest::Upgraded>> {
    let mut request = client
        .get(credentials.hub.join("node")?)
        .header("connection", "upgrade")
        .header("upgrade", "websocket")
        .header("sec-websocket-version", "13")
        .header("sec-websocket-key", generate_key())
        .header(VERSION_HEADER, VERSION.to_string());
    if let Some(code) = code {
        request = request.header(JOIN_HEADER, code.trim());
    }
    let response = request.bearer_auth(&credentials.key).send().await?;
    let hub_version = response
        .headers()
        .get(VERSION_HEADER)
        .and_then(|version| version.to_str().ok()?.parse::<u32>().ok());
    match (response.status().as_u16(), hub_version) {
        (101, _) => {
            let stream = response.upgrade().await?;
            Ok(WebSocketStream::from_raw_socket(stream, Role::Client, None).await)
        }
        (426, Some(hub_version)) => refuse!("node-version", is_older = VERSION < hub_version),
        (401, _) => refuse!("node-refused"),
        (status, _) => anyhow::bail!("HTTP {status}"),
    }
}

/// Carries orders and reports until the link ends, and returns why it did.
async fn serve_link(
    worker: &Arc<Worker>,
    socket: WebSocketStream<reqwest::Upgraded>,
    hello: NodeReport,
) -> String {
    let (mut outgoing, mut incoming) = socket.split();
    let (reports, mut reported) = mpsc::unbounded_channel();
    let _ = reports.send(hello);
    let receiving = async {
        while let Some(message) = tokio::time::timeout(PING * 3, incoming.next()).await? {
            if let Message::Text(text) = message? {
                worker.handle_order(serde_json::from_str(&text)?, &reports);
            }
        }
        anyhow::Ok(())
    };
    let sending = async {
        let mut pings = tokio::time::interval_at(tokio::time::Instant::now() + PING, PING);
        loop {
            let message = tokio::select! {
                Some(report) = reported.recv() => Message::text(json!(report).to_string()),
                _ = pings.tick() => Message::Ping(Default::default()),
            };
            outgoing.send(message).await?;
        }
    };
    let ended = tokio::select! { ended = receiving => ended, ended = sending => ended };
    ended.map_or_else(|error| error.root_cause().to_string(), |()| "closed".into())
}
