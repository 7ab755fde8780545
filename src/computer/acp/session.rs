//! Opens a coding engine's ACP session: a new one or an earlier one, with the knowledge tools, in a
//! mode that asks.

use std::path::Path;

use agent_client_protocol::{
    Agent, Error,
    v1::{ConnectionTo, schema::*},
};

use super::tool_use::SERVER;
use crate::computer::Worker;

/// An open session of an engine.
pub(super) struct EngineSession {
    pub id: SessionId,
    /// Whether this is the earlier session, so that the engine remembers the steps so far.
    pub is_resumed: bool,
    modes: Option<SessionModeState>,
}

impl EngineSession {
    /// An earlier session that cannot be reopened gives way to a new one.
    pub async fn open(
        engine: &ConnectionTo<Agent>,
        capabilities: &AgentCapabilities,
        earlier: Option<SessionId>,
        folder: &Path,
        servers: Vec<McpServer>,
    ) -> Result<EngineSession, Error> {
        if let Some(id) = earlier {
            let reopened = EngineSession::reopen(engine, capabilities, id, folder, &servers).await;
            if let Some(session) = reopened {
                return Ok(session);
            }
        }
        let created = engine
            .send_request(NewSessionRequest::new(folder).mcp_servers(servers))
            .block_task()
            .await?;
        Ok(EngineSession {
            id: created.session_id,
            is_resumed: false,
            modes: created.modes,
        })
    }

    async fn reopen(
        engine: &ConnectionTo<Agent>,
        capabilities: &AgentCapabilities,
        id: SessionId,
        folder: &Path,
        servers: &[McpServer],
    ) -> Option<EngineSession> {
        let modes = if capabilities.session_capabilities.resume.is_some() {
            let request =
                ResumeSessionRequest::new(id.clone(), folder).mcp_servers(servers.to_vec());
            engine.send_request(request).block_task().await.ok()?.modes
        } else if capabilities.load_session {
            let request = LoadSessionRequest::new(id.clone(), folder).mcp_servers(servers.to_vec());
            engine.send_request(request).block_task().await.ok()?.modes
        } else {
            return None;
        };
        Some(EngineSession {
            id,
            is_resumed: true,
            modes,
        })
    }

    pub async fn set_mode(&self, engine: &ConnectionTo<Agent>, mode: &str) -> Result<(), Error> {
        let mode = SessionModeId::new(mode.to_owned());
        let current = self.modes.as_ref().map(|modes| &modes.current_mode_id);
        if current != Some(&mode) {
            let request = SetSessionModeRequest::new(self.id.clone(), mode);
            engine.send_request(request).block_task().await?;
        }
        Ok(())
    }
}

/// The hub's MCP server. An engine that cannot reach a server over HTTP gets the bridge.
pub(super) fn knowledge_server(
    worker: &Worker,
    access: Option<(String, String)>,
    speaks_http: bool,
) -> Option<McpServer> {
    let (path, key) = access?;
    let url = worker.hub.lock().as_ref()?.join(&path).ok()?.to_string();
    if speaks_http {
        let authorization = HttpHeader::new("Authorization", format!("Bearer {key}"));
        return Some(McpServer::Http(
            McpServerHttp::new(SERVER, url).headers(vec![authorization]),
        ));
    }
    let bridge = McpServerStdio::new(SERVER, &worker.config.program).args(vec![
        "mcp".into(),
        "--url".into(),
        url,
    ]);
    Some(McpServer::Stdio(
        bridge.env(vec![EnvVariable::new("ADJUTANT_MCP_KEY", key)]),
    ))
}
