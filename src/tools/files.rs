use anyhow::Result;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Caller, tool::Perform};
use crate::work::Workspace;

/// Read a text file in your workspace, or list a folder ("." is the top).
#[derive(Deserialize, JsonSchema)]
pub struct ReadFile {
    path: String,
}

/// Create or replace a text file in your workspace, which your subtasks share.
#[derive(Deserialize, JsonSchema)]
pub struct WriteFile {
    path: String,
    content: String,
}

impl Perform for ReadFile {
    async fn perform(self, caller: Caller<'_>) -> Result<String> {
        Workspace::of(caller.task()?, &caller.hub.config.home).read(self.path).await
    }
}

impl Perform for WriteFile {
    async fn perform(self, caller: Caller<'_>) -> Result<String> {
        Workspace::of(caller.task()?, &caller.hub.config.home).write(self.path, self.content).await
    }
}
