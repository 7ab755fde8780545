//! What the hub knows of each maker's ACP adapter, where the protocol leaves a choice to it.

use std::{collections::BTreeMap, io, path::Path};

use agent_client_protocol::v1::schema::Usage;
use serde_json::{Value, json};

use crate::{config::EngineConfig, engine::Tokens};

/// OpenCode asks for nothing unless it is told to.
const OPENCODE_PERMISSION: &str =
    r#"{"bash":"ask","edit":"ask","webfetch":"ask","external_directory":"ask"}"#;
/// The id of Codex's way of signing in with the key in its environment.
const CODEX_KEY_METHOD: &str = "api-key";
/// `npx` takes its registry and its packages from the folder that it is run in.
const NPX_SETTINGS: [&str; 2] = [".npmrc", "node_modules/@agentclientprotocol"];
const MAX_TOKENS: u64 = 1 << 40;

/// The family that an engine belongs to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Adapter {
    Claude,
    Codex,
    Gemini,
    OpenCode,
    Other,
}

impl Adapter {
    /// Tells the family by the engine's command, or else its name. A running engine says itself
    /// what it is.
    pub fn guess(engine: &EngineConfig) -> Adapter {
        let words = [&engine.command].into_iter().chain(&engine.args);
        let programs = words.filter_map(|word| word.rsplit('/').next());
        programs
            .chain([engine.name.as_str()])
            .find_map(Adapter::named)
            .unwrap_or(Adapter::Other)
    }

    pub fn named(name: &str) -> Option<Adapter> {
        let name = name.rsplit('/').next()?.to_lowercase();
        let families = [
            ("claude", Adapter::Claude),
            ("codex", Adapter::Codex),
            ("gemini", Adapter::Gemini),
            ("opencode", Adapter::OpenCode),
        ];
        families
            .into_iter()
            .find(|(prefix, _)| name.starts_with(prefix))
            .map(|(_, adapter)| adapter)
    }

    /// The session mode in which the engine asks before it changes anything.
    pub fn asking_mode(self) -> Option<&'static str> {
        match self {
            Adapter::Claude | Adapter::Gemini => Some("default"),
            Adapter::Codex => Some("read-only"),
            Adapter::OpenCode | Adapter::Other => None,
        }
    }

    /// The ACP method that signs the engine in with a key from its `env`, if it has one and would
    /// not use it unprompted.
    pub fn key_method(self, engine: &EngineConfig) -> Option<&'static str> {
        let has_key = ["CODEX_API_KEY", "OPENAI_API_KEY"]
            .iter()
            .any(|name| engine.env.contains_key(*name));
        (self == Adapter::Codex && has_key).then_some(CODEX_KEY_METHOD)
    }

    /// Whether the engine's `env` signs it in with a subscription. The engine says so too, but that
    /// can come after its first cost.
    pub fn has_subscription(self, engine: &EngineConfig) -> bool {
        let has = |name: &str| engine.env.contains_key(name);
        self == Adapter::Claude
            && has("CLAUDE_CODE_OAUTH_TOKEN")
            && !has("ANTHROPIC_API_KEY")
            && !has("ANTHROPIC_AUTH_TOKEN")
    }

    /// The variables that the engine is started with. Those of its own `env` win.
    pub fn environment(self, engine: &EngineConfig) -> BTreeMap<String, String> {
        let mut variables = BTreeMap::new();
        if let Some(method) = self.key_method(engine) {
            variables.insert(
                "DEFAULT_AUTH_REQUEST".into(),
                json!({ "methodId": method }).to_string(),
            );
        }
        if self == Adapter::Gemini {
            // It starts no MCP server in a folder that it does not trust.
            variables.insert("GEMINI_CLI_TRUST_WORKSPACE".into(), "true".into());
        }
        if self == Adapter::OpenCode {
            variables.insert("OPENCODE_PERMISSION".into(), OPENCODE_PERMISSION.into());
        }
        variables.extend(engine.env.clone());
        variables
    }

    /// Whether the engine reads outside its workspace without asking.
    pub fn reads_anywhere(self) -> bool {
        self == Adapter::Codex
    }

    /// Gemini CLI loads the nearest `.env` above its folder, which would be the hub's own. An empty
    /// one ends its search.
    pub fn hide_hub_settings(self, workspaces: &Path) -> io::Result<()> {
        if self == Adapter::Gemini {
            std::fs::OpenOptions::new()
                .append(true)
                .create(true)
                .open(workspaces.join(".env"))?;
        }
        Ok(())
    }

    /// What the workspace holds that the engine would obey at start. Such settings can run programs
    /// and waive requests.
    pub fn settings_in(self, engine: &EngineConfig, workspace: &Path) -> Vec<&'static str> {
        let mut names = match self {
            Adapter::Claude => vec![".claude", ".mcp.json"],
            Adapter::Codex => vec![".codex"],
            Adapter::Gemini => vec![".gemini", ".env"],
            Adapter::OpenCode => vec![".opencode", "opencode.json", "opencode.jsonc"],
            Adapter::Other => Vec::new(),
        };
        if Path::new(&engine.command).ends_with("npx") {
            names.extend(NPX_SETTINGS);
        }
        names.retain(|name| has_content(&workspace.join(name)));
        names
    }

    /// The server and the tool of an MCP call. They come from fields that the adapter sets, never
    /// from a title, which a model can choose.
    pub fn mcp_tool(self, call: &Value) -> Option<(&str, &str)> {
        let meta = &call["_meta"];
        match self {
            Adapter::Codex if meta["is_mcp_tool_call"] == true => call["rawInput"]["server"]
                .as_str()
                .zip(call["rawInput"]["tool"].as_str()),
            Adapter::Gemini => {
                let mcp = &meta["gemini-cli"]["mcp"];
                mcp["server_name"].as_str().zip(mcp["tool_name"].as_str())
            }
            Adapter::Claude | Adapter::Other => {
                let name = meta["claudeCode"]["toolName"]
                    .as_str()
                    .or(call["name"].as_str())?;
                name.strip_prefix("mcp__")?.rsplit_once("__")
            }
            Adapter::Codex | Adapter::OpenCode => None,
        }
    }

    /// The hub counts cached input apart from other input, and thinking as output.
    pub fn tokens(self, usage: &Usage) -> Tokens {
        let count = |tokens: u64| tokens.min(MAX_TOKENS) as i64;
        let mut tokens = Tokens {
            input: count(usage.input_tokens),
            output: count(usage.output_tokens),
            cache_read: usage.cached_read_tokens.map_or(0, count),
            cache_write: usage.cached_write_tokens.map_or(0, count),
            reasoning: usage.thought_tokens.map_or(0, count),
        };
        if self == Adapter::Gemini {
            tokens.input = (tokens.input - tokens.cache_read).max(0);
            tokens.output += tokens.reasoning;
        }
        tokens
    }
}

/// An engine's own sandbox leaves empty files and folders as placeholders.
fn has_content(path: &Path) -> bool {
    match std::fs::read_dir(path) {
        Ok(mut entries) => entries.next().is_some(),
        Err(_) => path.symlink_metadata().is_ok_and(|file| file.len() > 0),
    }
}
