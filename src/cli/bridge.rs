//! `adjutant mcp`: the hub's MCP server on standard input and output, for clients that speak
//! nothing else.

use anyhow::Result;
use rmcp::{
    RoleServer,
    transport::{
        StreamableHttpClientTransport, Transport, async_rw::AsyncRwTransport,
        streamable_http_client::StreamableHttpClientTransportConfig,
    },
};
use url::Url;

use super::local;
use crate::config::{self, Config, Vars};

#[derive(clap::Args)]
pub struct Bridge {
    #[arg(long, value_name = "NAME", default_value = "personal")]
    project: String,
    #[arg(long, value_name = "URL", help = local(msg!("cli-mcp-url")))]
    url: Option<Url>,
}

/// The key comes from the environment, where other users of the machine cannot see it.
pub async fn run(bridge: Bridge) -> Result<()> {
    let vars = Vars::load()?;
    let key = vars.get("ADJUTANT_MCP_KEY").ok_or(msg!("cli-mcp-no-key"))?;
    let url = match bridge.url {
        Some(url) if url.path().contains("/mcp/") => url,
        Some(root) => format!(
            "{}/mcp/{}",
            root.as_str().trim_end_matches('/'),
            bridge.project
        )
        .parse()?,
        None => format!(
            "http://{}/mcp/{}",
            config::from_here(Config::from_vars(&vars)?.listen),
            bridge.project
        )
        .parse()?,
    };
    let failed = |cause: String| msg!("cli-mcp-failed", address = url.as_str(), cause = cause);
    // A wrong key or a hub that is down would otherwise look to the client like silence.
    let tried = reqwest::Client::new()
        .delete(url.clone())
        .bearer_auth(key)
        .send()
        .await
        .and_then(|answer| answer.error_for_status());
    tried.map_err(|error| {
        failed(
            anyhow::Error::from(error.without_url())
                .root_cause()
                .to_string(),
        )
    })?;

    let mut hub = StreamableHttpClientTransport::from_config(
        StreamableHttpClientTransportConfig::with_uri(url.as_str()).auth_header(key),
    );
    let mut client =
        AsyncRwTransport::<RoleServer, _, _>::new_server(tokio::io::stdin(), tokio::io::stdout());
    // Requests that were sent before the input ended still get their answers.
    let mut unanswered = 0usize;
    let mut is_open = true;
    while is_open || unanswered > 0 {
        tokio::select! {
            message = client.receive(), if is_open => match message {
                Some(message) => {
                    unanswered += usize::from(matches!(message, rmcp::model::JsonRpcMessage::Request(_)));
                    hub.send(message).await.map_err(|error| failed(error.to_string()))?;
                }
                None => is_open = false,
            },
            message = hub.receive() => {
                client.send(message.ok_or_else(|| failed("closed".into()))?).await?;
                unanswered = unanswered.saturating_sub(1);
            }
        }
    }
    Ok(())
}
