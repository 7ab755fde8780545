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
    http::{HeaderMap, HeaderValue, Method, StatusCode},
    response::{IntoResponse, Response},
    routing::any,
};
use rmcp::transport::streamable_http_server::{
    StreamableHttpServerConfig, StreamableHttpService, session::never::NeverSessionManager,
};
use serde_json::Value;

use self::server::KnowledgeServer;
use super::limits::{self, CallRate, Limiter, Refusal};
use crate::{
    accounting::audit::{Actor, Entrance},
    decisions::{Asker, Policy},
    hub::Hub,
    knowledge::{Project, ProjectAccess, Right},
    security::secrets,
    store::{Conn, ids::ProjectId},
    team::{Agent, Person},
    text, tools,
    wording::locale::Msg,
    work::Task,
};

const RATE_OF_ONE: CallRate = CallRate {
    per_second: 50,
    burst: 200,
};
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
    let own_origin = hub.address().origin().ascii_serialization();
    if header("origin").is_some_and(|origin| origin != own_origin) {
        return Err(Refusal::new(
            StatusCode::FORBIDDEN,
            "Calls from another site's pages are refused.",
        ));
    }
    let key = limits::bearer(&parts.headers).ok_or_else(unknown)?;
    limiter.admit(secrets::number_of_key(key).ok_or_else(unknown)?)?;

    let conn = &mut hub.db.read();
    let holder = KeyHolder::find(conn, key, &project)
        .await?
        .filter(|holder| holder.access.project.is_called(&project))
        .ok_or_else(unknown)?;
    if parts.method == Method::DELETE {
        return Ok(StatusCode::NO_CONTENT.into_response());
    }

    let body = limits::read(body, MAX_KIB).await?;
    let new_session = session_for(&body);
    let server = holder.into_server(conn, hub, key, &parts.headers).await?;
    let mut response = answer(server, Request::from_parts(parts, Body::from(body))).await;
    if let Some(id) = new_session.and_then(|id| HeaderValue::from_str(&id).ok()) {
        response.headers_mut().insert(SESSION, id);
    }
    Ok(response)
}

async fn answer(server: KnowledgeServer, request: Request) -> Response {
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
    Box::pin(service.handle(request)).await.map(Body::new)
}

/// The agent that holds an MCP key, for a code editor or a running task, and what the key opens.
struct KeyHolder {
    agent: Agent,
    access: ProjectAccess,
    task: Option<Task>,
}

impl KeyHolder {
    /// `slug` names the project in the address.
    async fn find(conn: &mut Conn, key: &str, slug: &str) -> Result<Option<KeyHolder>> {
        let (agent, task) = match Agent::with_key(conn, key).await? {
            Some(agent) => (agent, None),
            None => {
                let Some(task) = Task::with_key(conn, key).await? else {
                    return Ok(None);
                };
                (Agent::load(conn, task.agent_id).await?, Some(task))
            }
        };
        let person = task.as_ref().map(|task| task.person_id).or(agent.owner_id);
        let project = match &task {
            Some(task) => project_of_task(conn, task, slug).await?,
            None => agent.project_id,
        };
        let Some((person, project)) = person.zip(project) else {
            return Ok(None);
        };
        let person = Person::load(conn, person).await?;
        let access = match ProjectAccess::of(conn, &person, project).await {
            Ok(access) => access,
            Err(error) if error.is::<Msg>() => return Ok(None),
            Err(error) => return Err(error),
        };
        let right = if agent.may_edit || task.is_some() {
            Right::Editor
        } else {
            Right::Reader
        };
        Ok(Some(KeyHolder {
            agent,
            access: access.at_most(right),
            task,
        }))
    }

    async fn into_server(
        self,
        conn: &mut Conn,
        hub: Arc<Hub>,
        key: &str,
        headers: &HeaderMap,
    ) -> Result<KnowledgeServer> {
        let KeyHolder {
            agent,
            access,
            task,
        } = self;
        let header = |name: &str| headers.get(name)?.to_str().ok();
        let session = text::head(header(SESSION).unwrap_or_default(), 100);
        let mut conversation = None;
        let asker = match task {
            Some(task) => {
                let run = task.run(conn).await?;
                conversation = Some(tools::knowledge::conversation_of_task(&run));
                task.asker(&run)
            }
            None => {
                let named_in_session = session.split_once('.').map(|(_, name)| name);
                let client = named_in_session
                    .or(header("user-agent"))
                    .unwrap_or_default();
                let actor = Actor {
                    entrance: Entrance::Mcp,
                    ..agent.actor(key, &hub.config.secrets.scrub(client))
                };
                Asker {
                    actor,
                    is_unattended: false,
                    ..Asker::hub(agent.id, access.person.id)
                }
            }
        };
        Ok(KnowledgeServer {
            access,
            asker,
            conversation,
            policy: Policy::of(conn, Some(agent.id)).await?,
            session: session.into(),
            hub,
        })
    }
}

/// A task with no project of its own may open its person's personal one.
async fn project_of_task(conn: &mut Conn, task: &Task, slug: &str) -> Result<Option<ProjectId>> {
    if task.project_id.is_some() {
        return Ok(task.project_id);
    }
    let named = Project::with_slug(conn, slug).await?;
    let own = named.filter(|project| project.personal && project.owner_id == task.person_id);
    Ok(own.map(|project| project.id))
}

/// A new session id if the request is `initialize`. It carries the client's name, for the audit
/// log.
fn session_for(body: &[u8]) -> Option<String> {
    let request: Value = serde_json::from_slice(body).ok()?;
    if request["method"] != "initialize" {
        return None;
    }
    let name = request["params"]["clientInfo"]["name"]
        .as_str()
        .unwrap_or_default();
    let name: String = name
        .chars()
        .filter(char::is_ascii_graphic)
        .take(40)
        .collect();
    Some(format!("{}.{name}", secrets::token()))
}
