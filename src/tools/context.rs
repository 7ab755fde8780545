//! What a run is equipped with when it starts.

use anyhow::Result;
use serde_json::{Value, json};

use crate::{
    attention::Chat,
    computer::WorkspaceHandle,
    decisions::Policy,
    hub::Hub,
    knowledge::{ProjectAccess, Right},
    mcp::RemoteTool,
    store::ids::{AgentId, ComputerId},
    team::{Computer, SkillCatalog, Team},
    text,
    work::{Task, TaskPurpose},
};

/// The room for all skills' descriptions in a prompt.
const MAX_SKILL_BYTES: usize = 6_000;

/// The policy, team, skills and servers' tools that a run works with, read once as it starts.
pub struct RunContext {
    pub policy: Policy,
    pub team: Team,
    pub catalog: SkillCatalog,
    /// A task's workspace.
    pub workspace: Option<WorkspaceHandle>,
    pub(super) remote: Vec<RemoteTool>,
    /// The run's right in its project, if it has one to work in.
    pub right: Option<Right>,
}

impl RunContext {
    /// MCP servers and the sandbox are looked for only when a task may act.
    pub async fn of(
        hub: &Hub,
        chat: &Chat,
        agent: AgentId,
        task: Option<&Task>,
    ) -> Result<RunContext> {
        let conn = &mut hub.db.read();
        let other = &mut hub.db.read();
        let (policy, team) = tokio::try_join!(Policy::of(conn, Some(agent)), Team::load(other))?;
        let is_work =
            task.is_none_or(|task| matches!(task.purpose, TaskPurpose::Work | TaskPurpose::Goal));
        let right = match task.map_or(chat.project_id, |task| task.project_id) {
            _ if !is_work => None,
            None => (!chat.place.is_group()).then_some(Right::Editor),
            Some(project) => ProjectAccess::right_in(conn, &chat.person, project).await?,
        };
        let mut context = RunContext {
            catalog: SkillCatalog::read(&hub.config.home, &team),
            policy,
            team,
            workspace: None,
            remote: Vec::new(),
            right,
        };
        let Some(task) = task.filter(|task| is_work || task.computer_id != ComputerId::HUB) else {
            return Ok(context);
        };
        let acts = chat.person.acts() && task.route.coder().is_none();
        if acts && is_work {
            let servers = Box::pin(hub.servers.list_tools()).await;
            let working = servers.into_iter().filter_map(|(_, tools)| tools.ok());
            context.remote = working.flatten().collect();
        }
        context.workspace = Some(Box::pin(workspace(hub, task, acts)).await?);
        Ok(context)
    }

    /// What the prompts say of the agent, its team and its skills.
    pub fn briefing(&self, agent: AgentId) -> Value {
        let own = &self.team.agent_by_id(agent).profile.skills;
        let skills = self
            .catalog
            .skills
            .iter()
            .filter(|skill| own.is_empty() || own.contains(&skill.name));
        let each = (MAX_SKILL_BYTES / self.catalog.skills.len().max(1)).max(60);
        let mut briefing = self.team.for_prompt(agent);
        briefing["skills"] = skills
            .map(|skill| format!("{}: {}", skill.name, text::clip(&skill.description, each)))
            .collect();
        briefing["notes"] = json!(self.policy.notes());
        briefing
    }
}

async fn workspace(hub: &Hub, task: &Task, acts: bool) -> Result<WorkspaceHandle> {
    let worker = &hub.links.worker;
    let workspace = task.root_id.unwrap_or(task.id);
    let (name, folder, has_sandbox) = match task.computer_id {
        ComputerId::HUB => (
            gethostname::gethostname().display().to_string(),
            worker.workspaces().display().to_string(),
            acts && worker.sandbox().await.is_ok(),
        ),
        id => {
            let computer = Computer::load(&mut hub.db.read(), id).await?;
            let facts = computer.facts.0;
            (computer.name, facts.folder, facts.has_sandbox)
        }
    };
    Ok(WorkspaceHandle {
        links: hub.links.clone(),
        computer: task.computer_id,
        name,
        folder: format!("{folder}/{workspace}"),
        has_sandbox,
        workspace,
    })
}
