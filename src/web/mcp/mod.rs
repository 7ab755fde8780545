//! `/mcp/{project}`: the knowledge tools for an editor's agent, in the old revisions of MCP and the
//! new.
//!
//! Nothing is kept between requests. An old client is given a session id, which only names its
//! proposal.

mod server;

use std::sync::Arc;

use anyhow::Result;
use axum::{
    Router,
    body::Body,
    extract::{Path, Request, State},
    http::{HeaderValue, Method, StatusCode},
    response::{IntoResponse, Response},
    routing::any,
};
use rmcp::transport::streamable_http_server::{
    StreamableHttpServerConfig, StreamableHttpService, session::never::NeverSessionManager,
};
use serde_json::Value;

use self::server::KnowledgeServer;
use super::limits::{self, Limiter, Refusal};
use crate::{
    accounting::audit::{Actor, Entrance},
    decisions::{Asker, Policy},
    hub::Hub,
    knowledge::{Project, ProjectAccess, Right},
    security::secrets,
    store::Conn,
    team::{Agent, Person},
    text, tools,
    wording::locale::Msg,
    work::Task,
};

const RATE_OF_ONE: (u32, u32) = (50, 200);
const MAX_KIB: usize = 2_048;
const SESSION: &str = "mcp-session-id";

pub fn routes(hub: Arc<Hub>) -> Router {
    Router::new()
        .route("/mcp/{project}", any(serve))
        .with_state((hub, Arc::new(Limiter::new(RATE_OF_ONE))))
}

async fn serve(
    State((hub, limiter)): State<(Arc<Hub>, Arc<Limiter>)>,
    Path(project): Path<String>,
    request: Request,
) -> Result<Response, Refusal> {
    let (parts, body) = request.into_parts();
    let header = |name: &str| parts.headers.get(name)?.to_str().ok();
    let unknown = || {
        Refusal::new(
            StatusCode::UNAUTHORIZED,
            "The key is missing, revoked, or of another project. Get one with /kb in the chat.",
        )
    };
    if header("origin").is_some_and(|origin| origin != hub.address().origin().ascii_serialization())
    {
        return Err(Refusal::new(
            StatusCode::FORBIDDEN,
            "Calls from another site's pages are refused.",
        ));
    }
    let key = header("authorization")
        .map(text::first_word)
        .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
        .ok_or_else(unknown)?
        .1;
    limiter.admit(secrets::number_of_key(key).ok_or_else(unknown)?)?;

    let conn = &mut hub.db.read();
    let Some((agent, access, task)) = holder(conn, key, &project).await? else {
        return Err(unknown());
    };
    if !access.project.is_called(&project) {
        return Err(unknown());
    } else if parts.method == Method::DELETE {
        return Ok(StatusCode::NO_CONTENT.into_response());
    }

    let body = limits::read(body, MAX_KIB).await?;
    let session = session_for(&body);
    let given = text::head(header(SESSION).unwrap_or_default(), 100);
    let client = given
        .split_once('.')
        .map(|(_, name)| name)
        .or(header("user-agent"))
        .unwrap_or_default();
    let actor = Actor {
        entrance: Entrance::Mcp,
        ..agent.actor(key, &hub.config.secrets.scrub(client))
    };
    let (asker, conversation) = match &task {
        Some(task) => {
            let run = task.run(conn).await?;
            (
                task.asker(&run),
                Some(tools::knowledge::conversation_of_task(&run)),
            )
        }
        None => (
            Asker {
                actor,
                is_unattended: false,
                ..Asker::hub(agent.id, access.person.id)
            },
            None,
        ),
    };
    let server = KnowledgeServer {
        access,
        asker,
        conversation,
        policy: Policy::of(conn, Some(agent.id)).await?,
        session: given.into(),
        hub,
    };
    // The key, and not the host's name, is what keeps other sites out.
    let config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .disable_allowed_hosts();
    let service = StreamableHttpService::new(
        move || Ok(server.clone()),
        Arc::new(NeverSessionManager::default()),
        config,
    );
    let mut response = Box::pin(service.handle(Request::from_parts(parts, Body::from(body))))
        .await
        .map(Body::new);
    if let Some(id) = session.and_then(|id| HeaderValue::from_str(&id).ok()) {
        response.headers_mut().insert(SESSION, id);
    }
    Ok(response)
}

/// Whose key it is, and what it opens: an editor's agent's, or a running task's.
async fn holder(
    conn: &mut Conn,
    key: &str,
    project: &str,
) -> Result<Option<(Agent, ProjectAccess, Option<Task>)>> {
    let (agent, task) = match Agent::with_key(conn, key).await? {
        Some(agent) => (agent, None),
        None => {
            let Some(task) = Task::with_key(conn, key).await? else {
                return Ok(None);
            };
            (Agent::load(conn, task.agent_id).await?, Some(task))
        }
    };
    let (person, project) = match &task {
        Some(Task {
            project_id: None,
            person_id,
            ..
        }) => {
            let own = Project::with_slug(conn, project)
                .await?
                .filter(|project| project.personal && project.owner_id == *person_id);
            (Some(*person_id), own.map(|project| project.id))
        }
        Some(task) => (Some(task.person_id), task.project_id),
        None => (agent.owner_id, agent.project_id),
    };
    let Some((person, project)) = person.zip(project) else {
        return Ok(None);
    };
    let person = Person::load(conn, person).await?;
    let right = if agent.may_edit || task.is_some() {
        Right::Editor
    } else {
        Right::Reader
    };
    match ProjectAccess::of(conn, &person, project).await {
        Err(error) if error.is::<Msg>() => Ok(None),
        access => Ok(Some((agent, access?.at_most(right), task))),
    }
}

/// A new session id if the request is `initialize`. It carries the client's name, for the audit
/// log.
fn session_for(body: &[u8]) -> Option<String> {
    let request: Value = serde_json::from_slice(body)
        .ok()
        .filter(|request: &Value| request["method"] == "initialize")?;
    let name = request["params"]["clientInfo"]["name"]
        .as_str()
        .unwrap_or_default()
        .chars()
        .filter(char::is_ascii_graphic);
    Some(format!(
        "{}.{}",
        secrets::token(),
        name.take(40).collect::<String>()
    ))
}
