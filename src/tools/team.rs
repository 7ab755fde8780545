use anyhow::Result;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::{Caller, needed, tool::Record};
use crate::{
    decisions::{Autonomy, PolicyChange, PolicyOwner, PolicySetting},
    display::card::Card,
    review::policies::{self, PolicyChangeOutcome},
    run::ToolOutcome,
    store::{Tx, ids::TaskId},
    team::{Agent, ProfileField, RoutingRule},
    work::Task,
};

/// Create or change an agent (give only what changes; "-" empties), talk to one from now on, keep a routing rule
/// when the person says where a kind of work goes, or turn a finished task into a skill.
#[derive(Deserialize, JsonSchema)]
pub struct TeamTool {
    action: TeamAction,
    agent: Option<String>,
    computer: Option<String>,
    engine: Option<String>,
    /// Of a rule: words that such a goal would contain, comma-separated, in English and the person's language.
    work: Option<String>,
    /// Of a rule or a task.
    id: Option<i64>,
    emoji: Option<String>,
    role: Option<String>,
    instructions: Option<String>,
    skills: Option<String>,
    labels: Option<String>,
    owner: Option<String>,
    rename: Option<String>,
    autonomy: Option<TeamLevel>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum TeamAction {
    SaveAgent,
    RemoveAgent,
    Talk,
    AddRule,
    RemoveRule,
    LearnSkill,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum TeamLevel {
    Suggest,
    Assist,
    Act,
}

impl Record for TeamTool {
    async fn record(self, caller: Caller<'_>, tx: &mut Tx) -> Result<ToolOutcome> {
        let chat = caller.chat;
        let by = caller.asker().actor;
        let language = caller.chat.language();
        if !matches!(self.action, TeamAction::Talk | TeamAction::LearnSkill) {
            chat.person.must_be_owner()?;
        }
        let (id, receipts) = match self.action {
            TeamAction::SaveAgent | TeamAction::RemoveAgent => {
                self.change_agent(caller, tx).await?
            }
            TeamAction::Talk => {
                let id = crate::team::Team::load(tx)
                    .await?
                    .agent(&needed(self.agent, "agent")?)?;
                (id.0, vec![chat.talk_to(tx, id).await?])
            }
            TeamAction::AddRule => {
                let route_args = super::route_args::RouteArgs {
                    agent: self.agent,
                    computer: self.computer,
                    engine: self.engine,
                    skill: None,
                };
                let to = route_args.resolve(caller, tx).await?;
                let (id, receipt) =
                    RoutingRule::add(tx, &by, &needed(self.work, "work")?, to, language).await?;
                (id, vec![receipt])
            }
            TeamAction::RemoveRule => {
                let id = needed(self.id, "id")?;
                (id, vec![RoutingRule::remove(tx, &by, id, language).await?])
            }
            TeamAction::LearnSkill => {
                Task::find(tx, chat.scope(), TaskId(needed(self.id, "id")?))
                    .await?
                    .learn_from(tx, chat)
                    .await?;
                return Ok(ToolOutcome::Result(
                    "A task is writing the skill, which the person will get to approve.".into(),
                ));
            }
        };
        let mut stored = Vec::new();
        for receipt in receipts {
            stored.push(crate::display::rich::RichText::from_markdown(&receipt.markdown).text);
            chat.send(tx, receipt).await?;
        }
        Ok(ToolOutcome::Result(
            json!({ "id": id, "stored": stored.join("\n") }).to_string(),
        ))
    }
}

impl TeamTool {
    /// Returns its id and the receipts. Autonomy is a term of its policy, and has a receipt of its
    /// own.
    async fn change_agent(self, caller: Caller<'_>, tx: &mut Tx) -> Result<(i64, Vec<Card>)> {
        let chat = caller.chat;
        let name = needed(self.agent, "agent")?;
        let removes = matches!(self.action, TeamAction::RemoveAgent);
        let (mut agent, is_new) = match Agent::named(tx, &name).await? {
            Some(agent) if removes && agent.external => {
                refuse!("agent-remove-by-name", name = agent.name)
            }
            Some(agent) => (agent, false),
            None if removes => refuse!("agent-unknown", name = name),
            None => (Agent::create(tx, &chat.person, &name).await?, true),
        };
        let before = Agent {
            retired: is_new,
            ..agent.clone()
        }
        .form();
        let fields = [
            (ProfileField::Name, self.rename),
            (ProfileField::Emoji, self.emoji),
            (ProfileField::Role, self.role),
            (ProfileField::Instructions, self.instructions),
            (ProfileField::Skills, self.skills),
            (ProfileField::Labels, self.labels),
            (ProfileField::Engine, self.engine),
            (ProfileField::Computer, self.computer),
            (ProfileField::Owner, self.owner),
        ];
        for (field, value) in fields.into_iter().filter_map(|(field, value)| {
            Some((field, value.filter(|value| !value.trim().is_empty())?))
        }) {
            agent.edit(tx, field, &value).await?;
        }
        agent.retired = removes;
        agent.save(tx, &caller.asker().actor).await?;
        let mut receipts = vec![agent.receipt(tx, before, chat.language()).await?];
        if let Some(level) = self.autonomy {
            let change = PolicyChange::Set(PolicySetting::Autonomy(
                [Autonomy::Suggest, Autonomy::Assist, Autonomy::Act][level as usize],
            ));
            if let PolicyChangeOutcome::Applied(undo) =
                policies::change(tx, chat, PolicyOwner::Agent(agent.id), change.clone()).await?
            {
                receipts.push(
                    policies::receipt(
                        tx,
                        PolicyOwner::Agent(agent.id),
                        &change,
                        undo,
                        chat.language(),
                    )
                    .await?,
                );
            }
        }
        Ok((agent.id.0, receipts))
    }
}
