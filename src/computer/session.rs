//! Opens a coding engine's ACP session: a new one or an earlier one, with the knowledge tools, in a
//! mode that asks.

use std::path::Path;

use agent_client_protocol::{
    Agent, Error,
    v1::{ConnectionTo, schema::*},
};

use super::{Worker, updates::SERVER};

pub(super) struct EngineSession {
    pub id: SessionId,
    /// It is the earlier session, so the engine remembers the steps so far.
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
            let modes = if capabilities.session_capabilities.resume.is_some() {
                let request =
                    ResumeSessionRequest::new(id.clone(), folder).mcp_servers(servers.clone());
                engine
                    .send_request(request)
                    .block_task()
                    .await
                    .ok()
                    .map(|resumed| resumed.modes)
            } else if capabilities.load_session {
                let request =
                    LoadSessionRequest::new(id.clone(), folder).mcp_servers(servers.clone());
                engine
                    .send_request(request)
                    .block_task()
                    .await
                    .ok()
                    .map(|loaded| loaded.modes)
            } else {
                None
            };
            if let Some(modes) = modes {
                return Ok(EngineSession {
                    id,
                    is_resumed: true,
                    modes,
                });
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

    pub async fn set_mode(&self, engine: &ConnectionTo<Agent>, mode: &str) -> Result<(), Error> {
        let mode = SessionModeId::new(mode.to_owned());
        if self
            .modes
            .as_ref()
            .is_none_or(|modes| modes.current_mode_id != mode)
        {
            engine
                .send_request(SetSessionModeRequest::new(self.id.clone(), mode))
                .block_task()
                .await?;
        }
        Ok(())
    }
}

/// The hub's MCP server. An engine that cannot reach a server over HTTP gets the bridge.
pub(super) fn knowledge(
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
