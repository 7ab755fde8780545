//! The knowledge tools. A chat's agent, a task's and an editor's over MCP all get these very ones.

mod context;
mod document;
mod proposing;
mod reading;

use std::sync::{Arc, LazyLock};

use anyhow::Result;
use futures::future::BoxFuture;
use schemars::JsonSchema;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::Value;

pub use self::context::{KnowledgeContext, conversation_of_task};
use super::tool::{arguments, spec};
use crate::{
    engine::{ToolCall, ToolSpec},
    knowledge::{Draft, ItemEdit},
    store::{Conn, ids::ItemId},
    text,
};

pub struct KnowledgeTool {
    pub spec: Arc<ToolSpec>,
    work: KnowledgeCall,
}

type ArgsParser =
    for<'a> fn(&'a KnowledgeContext<'a>, &'a ToolCall) -> BoxFuture<'a, Result<ReadResult>>;

enum KnowledgeCall {
    Read(ArgsParser),
    Propose(fn(&ToolCall) -> Result<ItemEdit>),
}

pub struct ReadResult {
    text: String,
    /// The version of an item that the agent has now read.
    read: Option<(ItemId, i64)>,
    /// It has text from Google or Miro, which anyone may have written.
    is_outside: bool,
}

trait ReadTool: DeserializeOwned + JsonSchema + Send {
    fn read(
        self,
        context: &KnowledgeContext,
        draft: Draft,
        conn: &mut Conn,
    ) -> impl Future<Output = Result<ReadResult>> + Send;
}

trait ProposeTool: DeserializeOwned + JsonSchema {
    fn edit(self) -> Result<ItemEdit>;
}

pub static TOOLS: LazyLock<[KnowledgeTool; 19]> = LazyLock::new(|| {
    fn reads<T: ReadTool>(name: &str) -> KnowledgeTool {
        let work = KnowledgeCall::Read(|context, call| {
            Box::pin(async move {
                let conn = &mut context.hub.db.read();
                arguments::<T>(call)?
                    .read(
                        context,
                        Draft::open(conn, &context.access, &context.author).await?,
                        conn,
                    )
                    .await
            })
        });
        KnowledgeTool {
            spec: spec::<T>(name),
            work,
        }
    }
    fn proposes<T: ProposeTool>(name: &str) -> KnowledgeTool {
        KnowledgeTool {
            spec: spec::<T>(name),
            work: KnowledgeCall::Propose(|call| arguments::<T>(call)?.edit()),
        }
    }
    use self::{document::*, proposing::*, reading::*};
    [
        reads::<SearchKnowledge>("search_knowledge"),
        reads::<Find>("find"),
        reads::<ListPages>("list_pages"),
        reads::<GetDocument>("get_document"),
        reads::<ListDocuments>("list_documents"),
        reads::<ListTemplates>("list_templates"),
        reads::<GetTemplate>("get_template"),
        reads::<ListTasks>("list_tasks"),
        reads::<GetTask>("get_task"),
        reads::<GetProposedChange>("get_proposed_change"),
        proposes::<CreatePage>("create_page"),
        proposes::<UpdatePage>("update_page"),
        proposes::<RenamePage>("rename_page"),
        proposes::<MovePage>("move_page"),
        proposes::<DeletePage>("delete_page"),
        proposes::<CreateTask>("create_task"),
        proposes::<UpdateTask>("update_task"),
        proposes::<SetTaskStatus>("set_task_status"),
        proposes::<DeleteTask>("delete_task"),
    ]
});

/// A reader's agent is not even offered the tools that propose.
pub fn offered(may_edit: bool) -> impl Iterator<Item = &'static KnowledgeTool> {
    TOOLS
        .iter()
        .filter(move |tool| may_edit || tool.is_read_only())
}

/// What a call is about, for the audit log and the task's line.
pub fn subject(call: &ToolCall) -> String {
    let named = ["id", "query", "title"]
        .into_iter()
        .filter_map(|name| call.arguments.get(name))
        .filter(|value| !value.is_null());
    named
        .map(|value| {
            value
                .as_str()
                .map_or(format!("#{value}"), |text| text::line(text, 200))
        })
        .collect::<Vec<_>>()
        .join(" ")
}

impl KnowledgeTool {
    pub fn is_read_only(&self) -> bool {
        matches!(self.work, KnowledgeCall::Read(_))
    }
}

impl From<String> for ReadResult {
    fn from(text: String) -> ReadResult {
        ReadResult {
            text,
            read: None,
            is_outside: false,
        }
    }
}

/// An item's id. It is read as a number, or as a model may have copied it: `"12"`, `#12`, `kb:12` or its page's address.
#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(try_from = "Value")]
#[schemars(with = "i64", description = "")]
struct ItemIdArg(ItemId);

impl TryFrom<Value> for ItemIdArg {
    type Error = &'static str;

    fn try_from(value: Value) -> Result<ItemIdArg, Self::Error> {
        let written = value.as_str().map_or(value.to_string(), String::from);
        let found =
            pattern!(r"^(?:#|kb:|https?://\S*/pages/)?([0-9]+)(?:#\S*)?$").captures(written.trim());
        found
            .and_then(|found| found[1].parse().ok())
            .map(|id| ItemIdArg(ItemId(id)))
            .ok_or("expected an id such as 12, which `find` gives for a name")
    }
}
