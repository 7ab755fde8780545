//! Making a call of a knowledge tool, in two parts, since reading may need the network and
//! recording a transaction.

use anyhow::Result;
use serde_json::json;

use super::{KnowledgeResume, KnowledgeTool, ReadResult};
use crate::{
    engine::ToolCall,
    hub::Hub,
    knowledge::{Draft, DraftAuthor, ItemEdit, MergeResolution, ProjectAccess},
    run::Run,
    store::Tx,
    text,
};

/// How many characters of a change a result quotes.
const MAX_QUOTED: usize = 2_000;

/// An agent at work in one project.
pub struct KnowledgeContext<'a> {
    pub hub: &'a Hub,
    pub access: ProjectAccess,
    pub author: DraftAuthor,
}

/// What a call has come to before anything of it is stored.
pub enum PreparedCall {
    Reading(ReadResult),
    Edit(ItemEdit),
}

impl PreparedCall {
    /// An item that the agent is shown only a part of does not count as read.
    pub fn shown_up_to(mut self, bytes: usize) -> PreparedCall {
        if let PreparedCall::Reading(reading) = &mut self
            && reading.text.len() > bytes
        {
            reading.read = None;
        }
        self
    }

    pub fn is_outside(&self) -> bool {
        matches!(self, PreparedCall::Reading(reading) if reading.is_outside)
    }
}

impl KnowledgeContext<'_> {
    /// For a tool that reads, no transaction may be open.
    pub async fn prepare(&self, tool: &KnowledgeTool, call: &ToolCall) -> Result<PreparedCall> {
        match tool.resume {
            KnowledgeResume::Retry(read) => read(self, call).await.map(PreparedCall::Reading),
            KnowledgeResume::CommitWithStep(edit) => edit(call).map(PreparedCall::Edit),
        }
    }

    /// Stores what the call leaves behind, and returns its result.
    pub async fn finish(&self, tx: &mut Tx, prepared: PreparedCall) -> Result<String> {
        match prepared {
            PreparedCall::Reading(reading) => {
                if let Some((id, version)) = reading.read {
                    self.author.mark_read(tx, id, version).await?;
                }
                Ok(reading.text)
            }
            PreparedCall::Edit(edit) => self.propose(tx, edit).await,
        }
    }

    async fn propose(&self, tx: &mut Tx, edit: ItemEdit) -> Result<String> {
        let mut draft = Draft::open(tx, &self.access, &self.author).await?;
        let id = draft.propose(tx, edit).await?;
        let (Some(proposal), Some(change)) = (&draft.proposal, draft.change(id)) else {
            return Ok(json!({ "id": id, "status": "nothing is proposed for it now" }).to_string());
        };
        let mut result = json!({
            "id": id,
            "link": format!("kb:{id}"),
            "status": "proposed, not yet accepted",
            "review": self.hub.link(&format!("proposals/{}", proposal.id)),
        });
        if let (_, MergeResolution::Stale(why)) = change.resolve(tx, &self.access).await? {
            result["stale"] = format!(
                "{}. Read it again, and redo that part",
                msg!("kb-stale", why = why)
            )
            .into();
        }
        let lost = change.traces.lost_in_redoing(&change.doc);
        if !lost.is_empty() && !change.doc.deleted {
            result["lines_that_clashed_and_are_left_out"] =
                text::clip(&lost.join("\n"), MAX_QUOTED).into();
        }
        Ok(result.to_string())
    }
}

/// A task's calls collect in one proposal with its subtasks', be they a model's or a coding
/// engine's.
pub fn conversation_of_task(run: &Run) -> String {
    format!("run {}", run.family())
}
