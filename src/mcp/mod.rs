//! The MCP client. A server is started when a task first needs tools, and one that is dead costs
//! only its own.

use std::{
    process::Stdio,
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::{Context, Result};
use futures::future::join_all;
use rmcp::{
    ClientLifecycleMode, ClientServiceExt, Peer, RoleClient,
    model::{CallToolRequestParams, ProtocolVersion},
    service::RunningService,
    transport::{
        StreamableHttpClientTransport, TokioChildProcess,
        streamable_http_client::StreamableHttpClientTransportConfig,
    },
};
use serde_json::{Value, json};
use tokio::time::timeout;

use crate::{
    config::ServerConfig,
    engine::ToolSpec,
    shell, text,
    time::clock::{MINUTE, SECOND},
    wording::locale::Msg,
};

const MAX_START: Duration = Duration::from_secs(30);
const MAX_CALL: Duration = Duration::from_secs(300);
/// Providers take no longer name.
const MAX_NAME: usize = 64;
const MAX_DESCRIPTION: usize = 1_000;
const MAX_RESULT: usize = 1 << 20;

pub struct McpServers(Vec<RemoteServer>);

struct RemoteServer {
    config: ServerConfig,
    link: tokio::sync::Mutex<ServerConnection>,
}

enum ServerConnection {
    Closed,
    Open(RunningService<RoleClient, ()>),
    /// It is left alone until then, so that every task does not wait for it in turn.
    Failed(Instant, String),
}

pub struct RemoteTool {
    pub spec: Arc<ToolSpec>,
    pub server: String,
    /// As its server knows it.
    name: String,
    /// The server's own marks, which count only when an owner trusts it.
    pub is_read_only: bool,
    pub reaches_out: bool,
}

impl McpServers {
    pub fn new(configs: &[ServerConfig]) -> McpServers {
        McpServers(
            configs
                .iter()
                .map(|config| RemoteServer {
                    config: config.clone(),
                    link: ServerConnection::Closed.into(),
                })
                .collect(),
        )
    }

    /// The tools of each server, or why it has none.
    pub async fn survey(&self) -> Vec<(&str, Result<Vec<RemoteTool>, Msg>)> {
        join_all(
            self.0
                .iter()
                .map(async |server| (server.config.name.as_str(), server.tools().await)),
        )
        .await
    }

    pub async fn call(&self, tool: &RemoteTool, arguments: &Value) -> Result<String> {
        let server = self
            .0
            .iter()
            .find(|server| server.config.name == tool.server)
            .context("a tool has a server")?;
        let mut request = CallToolRequestParams::new(tool.name.clone());
        request.arguments = arguments.as_object().cloned();
        let failed = |cause: String| {
            msg!(
                "mcp-call-failed",
                name = &tool.server,
                cause = text::line(&cause, 500)
            )
        };
        let answer = timeout(MAX_CALL, server.peer().await?.call_tool(request)).await;
        let result = answer
            .map_err(|late| failed(late.to_string()))?
            .map_err(|error| failed(error.to_string()))?;

        let written = |block: Value| match block["text"]
            .as_str()
            .or(block["resource"]["text"].as_str())
            .or(block["uri"].as_str())
        {
            Some(text) => text.to_owned(),
            None => format!(
                "[{} that cannot be shown]",
                block["type"].as_str().unwrap_or("content")
            ),
        };
        let blocks = result
            .content
            .iter()
            .map(|block| written(json!(block)))
            .reduce(|all, block| all + "\n" + &block);
        let text = blocks
            .or(result.structured_content.map(|data| data.to_string()))
            .unwrap_or("Done.".into());
        let text = text::head(&text, MAX_RESULT);
        if result.is_error == Some(true) {
            refuse!("as-is", text = text)
        } else {
            Ok(text.into())
        }
    }
}

impl RemoteServer {
    async fn tools(&self) -> Result<Vec<RemoteTool>, Msg> {
        let began = Instant::now();
        let listed = timeout(MAX_START, self.peer().await?.list_all_tools()).await;
        match listed
            .map_err(anyhow::Error::from)
            .and_then(|listed| Ok(listed?))
        {
            Ok(tools) => Ok(tools.into_iter().map(|tool| self.offer(tool)).collect()),
            Err(error) => Err(self.fail(&mut *self.link.lock().await, began, error)),
        }
    }

    fn offer(&self, tool: rmcp::model::Tool) -> RemoteTool {
        let whole = format!("{}__{}", self.config.name, tool.name);
        let mut name = whole.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_");
        if name != whole || name.len() > MAX_NAME {
            name = format!(
                "{}_{}",
                text::head(&name, MAX_NAME - 5),
                &text::digest(&whole)[..4]
            );
        }
        let schema = (*tool.input_schema).clone();
        let description = text::line(
            tool.description.as_deref().unwrap_or(&tool.name),
            MAX_DESCRIPTION,
        );
        let marks = tool.annotations.unwrap_or_default();
        RemoteTool {
            spec: ToolSpec::foreign(name, description, schema.into()),
            server: self.config.name.clone(),
            name: tool.name.into(),
            is_read_only: marks.read_only_hint == Some(true),
            reaches_out: marks.open_world_hint != Some(false),
        }
    }

    async fn peer(&self) -> Result<Peer<RoleClient>, Msg> {
        let mut link = self.link.lock().await;
        let began = Instant::now();
        match &*link {
            ServerConnection::Open(client) if !client.is_transport_closed() => {
                return Ok(client.peer().clone());
            }
            ServerConnection::Failed(until, cause) if began < *until => {
                return Err(self.down(cause));
            }
            _ => {}
        }
        match timeout(MAX_START, Box::pin(self.connect()))
            .await
            .map_err(anyhow::Error::from)
            .flatten()
        {
            Ok(client) => {
                let peer = client.peer().clone();
                *link = ServerConnection::Open(client);
                Ok(peer)
            }
            Err(error) => Err(self.fail(&mut link, began, error)),
        }
    }

    /// The longer it kept a task waiting, the longer it is left alone.
    fn fail(&self, link: &mut ServerConnection, began: Instant, error: anyhow::Error) -> Msg {
        // An address may hold a key, so only the innermost cause is kept.
        let cause = pattern!(r"https?://\S+")
            .replace_all(&error.root_cause().to_string(), "its address")
            .into_owned();
        let cause = text::line(cause.rsplit("] error: ").next().unwrap_or_default(), 300);
        tracing::warn!("{}", self.down(&cause));
        *link = ServerConnection::Failed(
            Instant::now() + (began.elapsed() * 20).clamp(SECOND, MINUTE * 10),
            cause.clone(),
        );
        self.down(&cause)
    }

    fn down(&self, cause: &str) -> Msg {
        msg!("mcp-down", name = &self.config.name, cause = cause)
    }

    async fn connect(&self) -> Result<RunningService<RoleClient, ()>> {
        let ServerConfig {
            command,
            args,
            env,
            cwd,
            url,
            headers,
            ..
        } = &self.config;
        let either_era = ClientLifecycleMode::Auto {
            preferred_versions: vec![ProtocolVersion::V_2026_07_28],
            legacy_version: None,
        };
        if let Some(program) = command {
            let mut command = shell::clean(program);
            command
                .args(args)
                .envs(env)
                .current_dir(cwd.as_deref().unwrap_or("."));
            let (process, _) = TokioChildProcess::builder(command)
                .stderr(Stdio::null())
                .process_tree_cleanup(true)
                .spawn()?;
            return Ok(().serve_with_lifecycle(process, either_era).await?);
        }
        let mut config =
            StreamableHttpClientTransportConfig::with_uri(url.clone().unwrap_or_default());
        for (name, value) in headers {
            config.custom_headers.insert(name.parse()?, value.parse()?);
        }
        Ok(()
            .serve_with_lifecycle(
                StreamableHttpClientTransport::from_config(config),
                either_era,
            )
            .await?)
    }
}
