//! Reads an engine's tool call as the gate needs it: which of the hub's tools it is like, what it
//! touches, and whether it keeps to the workspace.

use std::{
    collections::BTreeSet,
    path::{Component, Path},
};

use serde_json::Value;

use super::adapter::Adapter;
use crate::{computer::protocol::EngineToolUse, text};

/// What the hub's MCP server is called in a session.
pub const SERVER: &str = "adjutant";
/// The tools of that server. OpenCode joins a server's name and a tool's with `_`, so only the
/// whole name is telling.
pub const KNOWLEDGE_TOOLS: &str = "search_knowledge find list_pages get_document list_documents \
    list_templates get_template list_tasks get_task get_proposed_change create_page update_page \
    rename_page move_page delete_page create_task update_task set_task_status delete_task";
/// The name of a tool that is like none of the hub's.
const OTHER: &str = "other";
const MAX_TARGET: usize = 20_000;

/// What has to be known of a session to read its calls.
pub(super) struct ToolCallReader<'a> {
    pub folder: &'a Path,
    pub adapter: Adapter,
    /// Whether the engine was given the hub's MCP server.
    pub has_knowledge: bool,
}

impl ToolCallReader<'_> {
    pub fn read(&self, call: &Value) -> EngineToolUse {
        let input = &call["rawInput"];
        let title = call["title"].as_str().unwrap_or_default();
        let described = if input.is_null() {
            title.to_owned()
        } else {
            format!("{title} {input}")
        };
        if let Some((server, tool)) = self.mcp_tool(call) {
            let name = format!("{server}: {tool}");
            let target = if title == name {
                described
            } else {
                format!("{name} {described}")
            };
            let is_confined = self.has_knowledge && server == SERVER && is_knowledge_tool(tool);
            return EngineToolUse::clipped(OTHER, &target, is_confined);
        }

        let paths = paths_in(call);
        let kind = call["kind"].as_str().unwrap_or(OTHER);
        match (kind, input["url"].as_str()) {
            ("execute", _) => {
                let command = command_line(&input["command"]).unwrap_or(title.into());
                EngineToolUse::clipped("run_command", &command, false)
            }
            ("read" | "search", _) if !paths.is_empty() => self.file_use("read_file", &paths),
            ("edit" | "delete" | "move", _) if !paths.is_empty() => {
                self.file_use("write_file", &paths)
            }
            ("fetch", Some(url)) => EngineToolUse::clipped("fetch_url", url, false),
            _ => EngineToolUse::clipped(kind, &described, false),
        }
    }

    fn file_use(&self, tool: &str, paths: &BTreeSet<&str>) -> EngineToolUse {
        let shown = |path: &&str| match Path::new(path).strip_prefix(self.folder) {
            Ok(inside) => inside.display().to_string(),
            Err(_) => path.to_string(),
        };
        let files: Vec<String> = paths.iter().map(shown).collect();
        let is_confined = paths.iter().all(|path| self.is_workspace_file(path));
        EngineToolUse::clipped(tool, &files.join("\n"), is_confined)
    }

    /// OpenCode has no field for the server, and titles a call of kind `other` with the tool's own
    /// name.
    fn mcp_tool<'c>(&self, call: &'c Value) -> Option<(&'c str, &'c str)> {
        if self.adapter != Adapter::OpenCode {
            return self.adapter.mcp_tool(call);
        }
        let (server, tool) = call["title"].as_str()?.split_once('_')?;
        let kind = call["kind"].as_str().unwrap_or(OTHER);
        (kind == OTHER && server == SERVER && is_knowledge_tool(tool)).then_some((server, tool))
    }

    /// Whether the path is an ordinary file of the workspace, both as written and after its links.
    fn is_workspace_file(&self, path: &str) -> bool {
        let path = self.folder.join(path);
        let real = path
            .ancestors()
            .find(|above| above.symlink_metadata().is_ok())
            .and_then(|above| above.canonicalize().ok());
        let is_inside = |path: &Path| {
            path.strip_prefix(self.folder)
                .is_ok_and(|inside| inside.components().all(is_ordinary))
        };
        is_inside(&path) && real.is_some_and(|real| is_inside(&real))
    }
}

/// Hidden files and OpenCode's own do not count, since an engine takes its permissions from them.
fn is_ordinary(component: Component) -> bool {
    let Component::Normal(name) = component else {
        return false;
    };
    !text::matches_any(".*|opencode.json*", &text::fold(&name.to_string_lossy()))
}

/// Every path that the call names, in any of the fields that engines use for one.
fn paths_in(call: &Value) -> BTreeSet<&str> {
    let listed = ["locations", "content"]
        .into_iter()
        .filter_map(|field| call[field].as_array())
        .flatten()
        .map(|entry| &entry["path"]);
    let arguments = ["filePath", "filepath", "file_path"].map(|field| &call["rawInput"][field]);
    listed.chain(arguments).filter_map(Value::as_str).collect()
}

/// A command comes as one line or as a list of words.
fn command_line(command: &Value) -> Option<String> {
    match command {
        Value::String(line) => Some(line.clone()),
        Value::Array(words) => Some(shell_words::join(words.iter().filter_map(Value::as_str))),
        _ => None,
    }
}

fn is_knowledge_tool(name: &str) -> bool {
    KNOWLEDGE_TOOLS.split_whitespace().any(|tool| tool == name)
}

impl EngineToolUse {
    fn clipped(tool: &str, target: &str, is_confined: bool) -> EngineToolUse {
        EngineToolUse {
            tool: tool.into(),
            target: text::clip(target, MAX_TARGET).into(),
            is_confined,
        }
    }

    /// The hub's MCP server puts such a call through the gate and into the audit log itself.
    pub fn is_knowledge_call(&self) -> bool {
        self.is_confined && self.tool == OTHER
    }
}
