//! `/mcp/{project}`: the knowledge tools for an editor's agent, in the old revisions of MCP and the new.
//!
//! Nothing is kept between requests. An old client is given a session id, which only names its proposal.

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
use rmcp::{
    ErrorData, RoleServer, ServerHandler,
    model::*,
    service::RequestContext,
    transport::streamable_http_server::{
        StreamableHttpServerConfig, StreamableHttpService, session::never::NeverSessionManager,
    },
};
use serde_json::{Value, json};

use super::limits::{self, Limiter, Refusal};
use crate::{
    audit::{Actor, Entrance},
    clock::MINUTE,
    decisions::{Action, Asker, Deed, Policy, gate},
    engine::Call,
    hub::Hub,
    knowledge::{self, Access, Author, Item, Project, Right, outline},
    locale::Msg,
    secrets,
    store::Conn,
    team::{Agent, Person},
    text,
    tools::knowledge::{self as tools, Desk, KnowledgeTool, Work},
    work::Task,
};

const RATE_OF_ONE: (u32, u32) = (50, 200);
const LARGEST_KIB: usize = 2_048;
const SESSION: &str = "mcp-session-id";

#[derive(Clone)]
struct Server {
    hub: Arc<Hub>,
    access: Access,
    asker: Asker,
    policy: Policy,
    session: String,
    /// Of a task's coding engine, whose calls collect with its task's.
    conversation: Option<String>,
}

pub fn routes(hub: Arc<Hub>) -> Router {
    Router::new().route("/mcp/{project}", any(serve)).with_state((hub, Arc::new(Limiter::new(RATE_OF_ONE))))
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
    if header("origin").is_some_and(|origin| origin != hub.address().origin().ascii_serialization()) {
        return Err(Refusal::new(StatusCode::FORBIDDEN, "Calls from another site's pages are refused."));
    }
    let key = header("authorization")
        .map(text::first_word)
        .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
        .ok_or_else(unknown)?
        .1;
    limiter.admit(secrets::number_of_key(key).ok_or_else(unknown)?)?;

    let conn = &mut hub.db.read();
    let Some((agent, access, task)) = holder(conn, key, &project).await? else { return Err(unknown()) };
    if !access.project.is_called(&project) {
        return Err(unknown());
    } else if parts.method == Method::DELETE {
        return Ok(StatusCode::NO_CONTENT.into_response());
    }

    let body = limits::read(body, LARGEST_KIB).await?;
    let session = session_for(&body);
    let given = text::head(header(SESSION).unwrap_or_default(), 100);
    let client = given.split_once('.').map(|(_, name)| name).or(header("user-agent")).unwrap_or_default();
    let actor = Actor { entrance: Entrance::Mcp, ..agent.actor(key, &hub.config.secrets.scrub(client)) };
    let (asker, conversation) = match &task {
        Some(task) => {
            let run = task.run(conn).await?;
            (task.asker(&run), Some(format!("run {}", run.family())))
        }
        None => (Asker { actor, is_unattended: false, ..Asker::hub(agent.id, access.person.id) }, None),
    };
    let server = Server {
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
    let service =
        StreamableHttpService::new(move || Ok(server.clone()), Arc::new(NeverSessionManager::default()), config);
    let mut response = Box::pin(service.handle(Request::from_parts(parts, Body::from(body)))).await.map(Body::new);
    response.headers_mut().extend(
        session
            .and_then(|id| Some((SESSION.parse::<axum::http::HeaderName>().ok()?, HeaderValue::from_str(&id).ok()?))),
    );
    Ok(response)
}

/// Whose key it is, and what it opens: an editor's agent's, or a running task's.
async fn holder(conn: &mut Conn, key: &str, project: &str) -> Result<Option<(Agent, Access, Option<Task>)>> {
    let (agent, task) = match Agent::with_key(conn, key).await? {
        Some(agent) => (agent, None),
        None => {
            let Some(task) = Task::with_key(conn, key).await? else { return Ok(None) };
            (Agent::load(conn, task.agent_id).await?, Some(task))
        }
    };
    let (person, project) = match &task {
        Some(Task { project_id: None, person_id, .. }) => {
            let own = Project::with_slug(conn, project)
                .await?
                .filter(|project| project.personal && project.owner_id == *person_id);
            (Some(*person_id), own.map(|project| project.id))
        }
        Some(task) => (Some(task.person_id), task.project_id),
        None => (agent.owner_id, agent.project_id),
    };
    let Some((person, project)) = person.zip(project) else { return Ok(None) };
    let (person, right) = (
        Person::load(conn, person).await?,
        if agent.may_edit || task.is_some() { Right::Editor } else { Right::Reader },
    );
    match Access::of(conn, &person, project).await {
        Err(error) if error.is::<Msg>() => Ok(None),
        access => Ok(Some((agent, access?.at_most(right), task))),
    }
}

/// A new session id if the request is `initialize`. It carries the client's name, for the audit log.
fn session_for(body: &[u8]) -> Option<String> {
    let request: Value =
        serde_json::from_slice(body).ok().filter(|request: &Value| request["method"] == "initialize")?;
    let name =
        request["params"]["clientInfo"]["name"].as_str().unwrap_or_default().chars().filter(char::is_ascii_graphic);
    Some(format!("{}.{}", secrets::token(), name.take(40).collect::<String>()))
}

fn internal(error: anyhow::Error) -> ErrorData {
    ErrorData::internal_error(Msg::of_error(error).to_string(), None)
}

/// A template's name as a client's slash command.
fn prompt_name(title: &str) -> String {
    text::words(title).replace(' ', "_")
}

impl Server {
    fn offered(&self) -> impl Iterator<Item = &'static KnowledgeTool> {
        tools::offered(self.access.may_edit()).filter(|tool| !self.policy.withholds(&tool.spec.name))
    }

    async fn call(&self, call: &Call, mut asker: Asker, client: Option<Implementation>) -> Result<String> {
        if let Some(client) = client.filter(|_| self.session.is_empty()).filter(|client| client.name != "rmcp") {
            asker.actor.client = format!("{} {}", text::first_word(&asker.actor.client).0, client.name);
        }
        let (reader, hub) = (format!("agent {}", asker.agent), &*self.hub);
        let (conversation, reader, patience) = match &self.conversation {
            Some(tasks) => (tasks.clone(), tasks.clone(), MINUTE * 30),
            None => (format!("{reader} {}", self.session), reader, MINUTE),
        };
        let author = Author { asker: asker.clone(), conversation, reader, patience };
        let desk = Desk { hub, access: self.access.clone(), author };
        let action = Action { deed: Deed::Routine, tool: call.name.clone(), target: tools::subject(call), site: None };
        let work = self.offered().find(|tool| tool.spec.name == call.name).map(|tool| &tool.work);
        let refusal = match work {
            None => Some(msg!(
                "tool-unknown",
                name = &call.name,
                names = self.offered().map(|tool| tool.spec.name.as_str()).collect::<Vec<_>>().join(", ")
            )),
            Some(_) => gate::forbids(&self.policy, &action),
        };
        let reading = match (work, &refusal) {
            (Some(Work::Read(read)), None) => Some(read(&desk, call).await),
            _ => None,
        };

        let mut tx = hub.db.begin().await?;
        gate::log(&mut tx, &asker, &action, refusal.as_ref()).await?;
        tx.mark().await?;
        let result = match (refusal, reading, work) {
            (Some(refusal), ..) => Err(refusal.into()),
            (_, Some(reading), _) => {
                async {
                    let reading = reading?;
                    reading.record(&mut tx, &desk).await.map(|()| reading.text)
                }
                .await
            }
            (_, _, Some(Work::Propose(edit))) => async { desk.propose(&mut tx, edit(call)?).await }.await,
            _ => unreachable!("a tool reads or proposes"),
        };
        if result.is_err() {
            tx.undo().await?;
        }
        tx.commit().await.and(result)
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        let instructions = crate::prompts::render(
            "mcp",
            json!({ "project": self.access.project.name, "may_edit": self.access.may_edit(), "notes": self.policy.notes() }),
        );
        ServerConfig::new(ServerCapabilities::builder().enable_tools().enable_prompts().build())
            .with_server_info(Implementation::new("adjutant", env!("CARGO_PKG_VERSION")))
            .with_instructions(instructions.unwrap_or_default())
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let listed = |tool: &KnowledgeTool| {
            // A proposal destroys nothing by itself, and only `get_document` reaches beyond the hub.
            let marks = ToolAnnotations::new()
                .read_only(tool.is_read_only())
                .destructive(false)
                .open_world(tool.spec.name == "get_document");
            Tool::new(
                tool.spec.name.clone(),
                tool.spec.description.clone(),
                tool.spec.schema.as_object().cloned().unwrap_or_default(),
            )
            .with_annotations(marks)
        };
        Ok(ListToolsResult::with_all_items(self.offered().map(listed).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let arguments =
            self.hub.config.secrets.scrub(&Value::Object(request.arguments.unwrap_or_default()).to_string());
        let call = Call {
            id: String::new(),
            name: text::line(&request.name, 128),
            arguments: serde_json::from_str(&arguments).unwrap_or_default(),
        };
        Ok(match Box::pin(self.call(&call, self.asker.clone(), context.client_info())).await {
            Ok(text) => CallToolResult::success(vec![ContentBlock::text(self.hub.config.secrets.scrub(&text))]),
            Err(error) => CallToolResult::error(vec![ContentBlock::text(Msg::of_error(error).to_string())]),
        }
        .into())
    }

    async fn list_prompts(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListPromptsResult, ErrorData> {
        let templates =
            outline::all(&mut self.hub.db.read(), &self.access, knowledge::Kind::Template).await.map_err(internal)?;
        let prompt = |template: outline::Heading| {
            Prompt::new(prompt_name(&template.title), Some(template.note), Some(vec![PromptArgument::new("about")]))
        };
        Ok(ListPromptsResult::with_all_items(templates.into_iter().map(prompt).collect()))
    }

    async fn get_prompt(
        &self,
        request: GetPromptRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<GetPromptResponse, ErrorData> {
        let conn = &mut self.hub.db.read();
        let templates = outline::all(conn, &self.access, knowledge::Kind::Template).await.map_err(internal)?;
        let found = templates.iter().find(|template| prompt_name(&template.title) == request.name);
        let id = found.ok_or_else(|| ErrorData::invalid_params("There is no such template.", None))?.id;
        let template = Item::live(conn, &self.access, id).await.map_err(internal)?.doc.0;
        let about = request.arguments.and_then(|mut arguments| arguments.remove("about"));
        let text = crate::prompts::render(
            "template",
            json!({ "title": template.title, "content": template.content, "about": about }),
        )
        .map_err(internal)?;
        Ok(GetPromptResult::new(vec![PromptMessage::new_text(Role::User, text)]).into())
    }
}
