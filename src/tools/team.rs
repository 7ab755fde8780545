use anyhow::Result;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::{Caller, needed, tool::Record};
use crate::{
    card::Card,
    decisions::{Autonomy, Change, Holder, Term},
    ids::TaskId,
    review::policies::{self, Changed},
    run::Outcome,
    store::Tx,
    team::{Agent, Field, Rule},
    work::Task,
};

/// Create or change an agent (give only what changes; "-" empties), talk to one from now on, keep a routing rule
/// when the person says where a kind of work goes, or turn a finished task into a skill.
#[derive(Deserialize, JsonSchema)]
pub struct Team {
    action: Action,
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
    autonomy: Option<Level>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Action {
    SaveAgent,
    RemoveAgent,
    Talk,
    AddRule,
    RemoveRule,
    LearnSkill,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Level {
    Suggest,
    Assist,
    Act,
}

impl Record for Team {
    async fn record(self, caller: Caller<'_>, tx: &mut Tx) -> Result<Outcome> {
        let (chat, by, language) = (caller.chat, caller.asker().actor, caller.chat.language());
        if !matches!(self.action, Action::Talk | Action::LearnSkill) {
            chat.person.must_be_owner()?;
        }
        let (id, receipts) = match self.action {
            Action::SaveAgent | Action::RemoveAgent => self.change_agent(caller, tx).await?,
            Action::Talk => {
                let id = crate::team::Team::load(tx).await?.agent(&needed(self.agent, "agent")?)?;
                (id.0, vec![chat.talk_to(tx, id).await?])
            }
            Action::AddRule => {
                let wish =
                    super::wish::Wish { agent: self.agent, computer: self.computer, engine: self.engine, skill: None };
                let to = wish.resolve(caller, tx).await?;
                let (id, receipt) = Rule::add(tx, &by, &needed(self.work, "work")?, to, language).await?;
                (id, vec![receipt])
            }
            Action::RemoveRule => {
                let id = needed(self.id, "id")?;
                (id, vec![Rule::remove(tx, &by, id, language).await?])
            }
            Action::LearnSkill => {
                Task::find(tx, chat.scope(), TaskId(needed(self.id, "id")?)).await?.learn_from(tx, chat).await?;
                return Ok(Outcome::Result(
                    "A task is writing the skill, which the person will get to approve.".into(),
                ));
            }
        };
        let mut stored = Vec::new();
        for receipt in receipts {
            stored.push(crate::rich::Rich::from_markdown(&receipt.markdown).text);
            chat.send(tx, receipt).await?;
        }
        Ok(Outcome::Result(json!({ "id": id, "stored": stored.join("\n") }).to_string()))
    }
}

impl Team {
    /// Returns its id and the receipts. Autonomy is a term of its policy, and has a receipt of its own.
    async fn change_agent(self, caller: Caller<'_>, tx: &mut Tx) -> Result<(i64, Vec<Card>)> {
        let chat = caller.chat;
        let name = needed(self.agent, "agent")?;
        let removes = matches!(self.action, Action::RemoveAgent);
        let (mut agent, is_new) = match Agent::named(tx, &name).await? {
            Some(agent) if removes && agent.external => refuse!("agent-remove-by-name", name = agent.name),
            Some(agent) => (agent, false),
            None if removes => refuse!("agent-unknown", name = name),
            None => (Agent::create(tx, &chat.person, &name).await?, true),
        };
        let before = Agent { retired: is_new, ..agent.clone() }.form();
        let fields = [
            (Field::Name, self.rename),
            (Field::Emoji, self.emoji),
            (Field::Role, self.role),
            (Field::Instructions, self.instructions),
            (Field::Skills, self.skills),
            (Field::Labels, self.labels),
            (Field::Engine, self.engine),
            (Field::Computer, self.computer),
            (Field::Owner, self.owner),
        ];
        for (field, value) in fields
            .into_iter()
            .filter_map(|(field, value)| Some((field, value.filter(|value| !value.trim().is_empty())?)))
        {
            agent.edit(tx, field, &value).await?;
        }
        agent.retired = removes;
        agent.save(tx, &caller.asker().actor).await?;
        let mut receipts = vec![agent.receipt(tx, before, chat.language()).await?];
        if let Some(level) = self.autonomy {
            let change =
                Change::Set(Term::Autonomy([Autonomy::Suggest, Autonomy::Assist, Autonomy::Act][level as usize]));
            if let Changed::Applied(undo) = policies::change(tx, chat, Holder::Agent(agent.id), change.clone()).await? {
                receipts.push(policies::receipt(tx, Holder::Agent(agent.id), &change, undo, chat.language()).await?);
            }
        }
        Ok((agent.id.0, receipts))
    }
}
