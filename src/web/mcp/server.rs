//! What one request may do over MCP: the knowledge tools, and the templates as prompts.

use std::sync::Arc;

use anyhow::Result;
use rmcp::{ErrorData, RoleServer, ServerHandler, model::*, service::RequestContext};
use serde_json::{Value, json};

use crate::{
    decisions::{Action, Asker, Policy, gate},
    engine::ToolCall,
    hub::Hub,
    knowledge::{DraftAuthor, Item, ItemKind, ProjectAccess, outline},
    text,
    time::clock::MINUTE,
    tools::{
        self,
        knowledge::{KnowledgeContext, KnowledgeTool},
    },
    wording::{locale::Msg, prompts},
};

/// The server for one request, with the rights of its key.
#[derive(Clone)]
pub struct KnowledgeServer {
    pub hub: Arc<Hub>,
    pub access: ProjectAccess,
    pub asker: Asker,
    pub policy: Policy,
    pub session: String,
    /// The task's conversation, when its coding engine calls, so that their changes collect in one
    /// proposal.
    pub conversation: Option<String>,
}

fn internal(error: anyhow::Error) -> ErrorData {
    ErrorData::internal_error(Msg::of_error(error).to_string(), None)
}

/// A template's name as a client's slash command.
fn prompt_name(title: &str) -> String {
    text::words(title).replace(' ', "_")
}

impl KnowledgeServer {
    fn offered(&self) -> impl Iterator<Item = &'static KnowledgeTool> {
        tools::knowledge::offered(self.access.may_edit())
            .filter(|tool| !self.policy.withholds(&tool.spec.name))
    }

    /// `client` is what a request with no session says of itself.
    fn author(&self, client: Option<Implementation>) -> DraftAuthor {
        let mut asker = self.asker.clone();
        if let Some(client) =
            client.filter(|client| self.session.is_empty() && client.name != "rmcp")
        {
            asker.actor.client = format!(
                "{} {}",
                text::first_word(&asker.actor.client).0,
                client.name
            );
        }
        match &self.conversation {
            Some(conversation) => DraftAuthor::own(asker, conversation.clone()),
            None => {
                let reader = format!("agent {}", asker.agent);
                DraftAuthor {
                    asker,
                    conversation: format!("{reader} {}", self.session),
                    reader,
                    patience: MINUTE,
                }
            }
        }
    }

    /// Every call is logged, whether it is refused, fails or works.
    async fn call(&self, call: &ToolCall, author: DraftAuthor) -> Result<String> {
        let context = KnowledgeContext {
            hub: &self.hub,
            access: self.access.clone(),
            author,
        };
        let action = Action::routine(call, tools::knowledge::subject(call));
        let admitted = match self.offered().find(|tool| tool.spec.name == call.name) {
            Some(tool) => match gate::forbids(&self.policy, &action) {
                Some(refusal) => Err(refusal),
                None => Ok(tool),
            },
            None => Err(tools::unknown(call, self.offered().map(|tool| &tool.spec))),
        };
        let prepared = match &admitted {
            Ok(tool) => context.prepare(tool, call).await,
            Err(refusal) => Err(refusal.clone().into()),
        };

        let refusal = admitted.as_ref().err();
        let mut tx = self.hub.db.begin().await?;
        gate::log(&mut tx, &context.author.asker, &action, refusal).await?;
        let savepoint = tx.savepoint("tool").await?;
        let result = match prepared {
            Ok(prepared) => context.finish(&mut tx, prepared).await,
            Err(error) => Err(error),
        };
        if result.is_err() {
            tx.rollback_to(savepoint).await?;
        }
        tx.commit().await?;
        result
    }
}

impl ServerHandler for KnowledgeServer {
    fn get_info(&self) -> ServerConfig {
        let values = json!({
            "project": self.access.project.name,
            "may_edit": self.access.may_edit(),
            "notes": self.policy.notes(),
        });
        let instructions = prompts::render("mcp", values);
        let capabilities = ServerCapabilities::builder()
            .enable_tools()
            .enable_prompts()
            .build();
        ServerConfig::new(capabilities)
            .with_server_info(Implementation::new("adjutant", env!("CARGO_PKG_VERSION")))
            .with_instructions(instructions.unwrap_or_default())
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let listed = |tool: &KnowledgeTool| {
            // A proposal destroys nothing by itself.
            let marks = ToolAnnotations::new()
                .read_only(tool.is_read_only())
                .destructive(false)
                .open_world(tool.reaches_out());
            Tool::new(
                tool.spec.name.clone(),
                tool.spec.description.clone(),
                tool.spec.schema.as_object().cloned().unwrap_or_default(),
            )
            .with_annotations(marks)
        };
        Ok(ListToolsResult::with_all_items(
            self.offered().map(listed).collect(),
        ))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let secrets = &self.hub.config.secrets;
        let arguments = Value::Object(request.arguments.unwrap_or_default());
        let arguments = secrets.scrub(&arguments.to_string());
        let call = ToolCall {
            id: String::new(),
            name: text::line(&request.name, 128),
            arguments: serde_json::from_str(&arguments).unwrap_or_default(),
        };
        let author = self.author(context.client_info());
        let result = match Box::pin(self.call(&call, author)).await {
            Ok(text) => CallToolResult::success(vec![ContentBlock::text(secrets.scrub(&text))]),
            Err(error) => {
                let problem = Msg::of_error(error).to_string();
                CallToolResult::error(vec![ContentBlock::text(problem)])
            }
        };
        Ok(result.into())
    }

    async fn list_prompts(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListPromptsResult, ErrorData> {
        let conn = &mut self.hub.db.read();
        let templates = outline::all(conn, &self.access, ItemKind::Template)
            .await
            .map_err(internal)?;
        let prompt = |template: outline::OutlineEntry| {
            Prompt::new(
                prompt_name(&template.title),
                Some(template.note),
                Some(vec![PromptArgument::new("about")]),
            )
        };
        Ok(ListPromptsResult::with_all_items(
            templates.into_iter().map(prompt).collect(),
        ))
    }

    async fn get_prompt(
        &self,
        request: GetPromptRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<GetPromptResponse, ErrorData> {
        let conn = &mut self.hub.db.read();
        let templates = outline::all(conn, &self.access, ItemKind::Template)
            .await
            .map_err(internal)?;
        let found = templates
            .iter()
            .find(|template| prompt_name(&template.title) == request.name);
        let id = found
            .ok_or_else(|| ErrorData::invalid_params("There is no such template.", None))?
            .id;
        let item = Item::live(conn, &self.access, id).await.map_err(internal)?;
        let about = request
            .arguments
            .and_then(|mut arguments| arguments.remove("about"));
        let values =
            json!({ "title": item.doc.title, "content": item.doc.content, "about": about });
        let text = prompts::render("template", values).map_err(internal)?;
        Ok(GetPromptResult::new(vec![PromptMessage::new_text(Role::User, text)]).into())
    }
}
