use std::{os::unix::fs::PermissionsExt, path::PathBuf};

use anyhow::Result;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{
    Caller,
    tool::{Perform, Record},
};
use crate::{run::ToolOutcome, store::Tx, team::Skill};

const MAX_FILES: usize = 200;
const MAX_FILE: u64 = 5 << 20;

/// Load a skill's instructions before work that its description fits.
#[derive(Deserialize, JsonSchema)]
pub struct UseSkill {
    name: String,
}

/// Propose the skill, which ends this task.
#[derive(Deserialize, JsonSchema)]
pub struct SaveSkill {
    /// A few words joined by hyphens.
    name: String,
    /// What it does and when to use it, in a sentence or two.
    description: String,
    /// The instructions, in Markdown.
    body: String,
}

impl Perform for UseSkill {
    async fn perform(self, caller: Caller<'_>) -> Result<String> {
        let skill = caller.context.catalog.find(&self.name)?;
        let body = skill.open(&mut caller.hub.db.read()).await?;
        Ok(if caller.unpack(skill).await? {
            format!(
                "[Its files are in skills/{}/ of your workspace.]\n{body}",
                skill.name
            )
        } else {
            body
        })
    }
}

impl Caller<'_> {
    /// Copies a skill's scripts and references into the task's workspace. False when there are none
    /// to copy.
    pub async fn unpack(&self, skill: &Skill) -> Result<bool> {
        let Some((folder, workspace)) = skill.folder.as_ref().zip(self.context.workspace.as_ref())
        else {
            return Ok(false);
        };
        let is_shown = |entry: &walkdir::DirEntry| {
            entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with('.')
        };
        let is_small = |entry: &walkdir::DirEntry| {
            entry
                .metadata()
                .is_ok_and(|facts| facts.is_file() && facts.len() <= MAX_FILE)
        };
        let found = walkdir::WalkDir::new(folder)
            .into_iter()
            .filter_entry(is_shown)
            .flatten()
            .filter(is_small);
        let files: Vec<PathBuf> = found
            .take(MAX_FILES)
            .map(|entry| entry.into_path())
            .collect();
        for file in files.iter().filter(|_| files.len() > 1) {
            let path = format!(
                "skills/{}/{}",
                skill.name,
                file.strip_prefix(folder)?.display()
            );
            workspace.put(&path, &tokio::fs::read(file).await?).await?;
            if tokio::fs::metadata(file).await?.permissions().mode() & 0o111 != 0 {
                workspace.make_executable(&path).await?;
            }
        }
        Ok(files.len() > 1)
    }
}

impl Record for SaveSkill {
    async fn record(self, caller: Caller<'_>, tx: &mut Tx) -> Result<ToolOutcome> {
        let skill = Skill::learned(&self.name, &self.description, &self.body)?;
        if caller
            .context
            .catalog
            .find(&skill.name)
            .is_ok_and(|other| other.folder.is_some())
        {
            refuse!("skill-twice");
        }
        caller.task()?.propose_skill(tx, skill.clone()).await?;
        Ok(ToolOutcome::Finish(skill.name))
    }
}
