//! `adjutant mcp`: the hub's MCP server on standard input and output, for clients that speak
//! nothing else.

use anyhow::Result;
use rmcp::{
    RoleServer,
    model::JsonRpcMessage,
    transport::{
        StreamableHttpClientTransport, Transport, async_rw::AsyncRwTransport,
        streamable_http_client::StreamableHttpClientTransportConfig,
    },
};
use url::Url;

use super::localized;
use crate::config::{self, Config, Vars};

#[derive(clap::Args)]
pub struct Bridge {
    #[arg(long, value_name = "NAME", default_value = "personal")]
    project: String,
    #[arg(long, value_name = "URL", help = localized(msg!("cli-mcp-url")))]
    url: Option<Url>,
}

/// The key comes from the environment, where other users of the machine cannot see it.
pub async fn run(bridge: Bridge) -> Result<()> {
    let vars = Vars::load()?;
    let key = vars.get("ADJUTANT_MCP_KEY").ok_or(msg!("cli-mcp-no-key"))?;
    let url = server_url(bridge, &vars)?;
    let failed = |cause: String| msg!("cli-mcp-failed", address = url.as_str(), cause = cause);
    // A wrong key or a hub that is down would otherwise look to the client like silence.
    let tried = reqwest::Client::new()
        .delete(url.clone())
        .bearer_auth(key)
        .send()
        .await
        .and_then(|answer| answer.error_for_status());
    if let Err(error) = tried {
        let error = anyhow::Error::from(error.without_url());
        return Err(failed(error.root_cause().to_string()).into());
    }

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
                    if matches!(message, JsonRpcMessage::Request(_)) {
                        unanswered += 1;
                    }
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

/// `--url` may be the server's whole address or the hub's. Without it the hub is on this machine.
fn server_url(bridge: Bridge, vars: &Vars) -> Result<Url> {
    let hub = match bridge.url {
        Some(url) if url.path().contains("/mcp/") => return Ok(url),
        Some(root) => root.as_str().trim_end_matches('/').to_owned(),
        None => {
            let listen = Config::from_vars(vars)?.listen;
            format!("http://{}", config::local_address(listen))
        }
    };
    Ok(format!("{hub}/mcp/{}", bridge.project).parse()?)
}
