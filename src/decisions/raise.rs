//! Putting an entry in the queue: as a new one, a repeat, or a revision of one that is there.

use anyhow::{Context, Result};
use serde_json::json;

use super::{Decision, Kind, Matter, Policy, Status, Tier, announce::Occasion};
use crate::{
    attention::Chat,
    audit::{Act, Actor},
    clock::Moment,
    ids::{AgentId, ChatId, DecisionId, PersonId, RunId, TaskId},
    store::{Conn, Json, Tx},
    team::Person,
    text,
};

#[derive(Clone)]
pub struct Asker {
    pub agent: AgentId,
    /// The person whose task asks, or the agent's owner.
    pub person: PersonId,
    pub actor: Actor,
    pub chat: Option<ChatId>,
    /// The run that waits, and the run at the top of its task.
    pub run: Option<(RunId, RunId)>,
    pub task: Option<TaskId>,
    /// Nobody is waiting for this work at the moment.
    pub is_unattended: bool,
}

pub struct Request {
    pub kind: Kind,
    pub tier: Tier,
    pub matter: Matter,
    /// Another open entry of this agent's with the same one is this entry.
    pub sameness: String,
    /// What has to be the same for that to be a repeat, and not a revision.
    pub content: String,
    pub operation: Option<String>,
}

impl Asker {
    /// The hub itself asks, on an agent's account.
    pub fn hub(agent: AgentId, person: PersonId) -> Asker {
        Asker { agent, person, actor: Actor::hub(person), chat: None, run: None, task: None, is_unattended: true }
    }

    /// A person in this chat is waiting for it.
    pub fn in_chat(agent: AgentId, chat: &Chat) -> Asker {
        Asker { chat: Some(chat.id), is_unattended: false, ..Asker::hub(agent, chat.person.id) }
    }
}

impl Request {
    /// A T2 review.
    pub fn new(matter: Matter, sameness: String) -> Request {
        let content = text::digest(&json!(matter).to_string());
        Request { kind: Kind::Review, tier: Tier::T2, matter, sameness, content, operation: None }
    }

    pub async fn raise(self, tx: &mut Tx, asker: &Asker) -> Result<Decision> {
        let policy = Policy::of(tx, Some(asker.agent)).await?;
        let deadline =
            (self.kind != Kind::Message && self.matter.has_deadline()).then(|| tx.now + policy.patience(self.tier));
        if let Some(earlier) = self.earlier(tx, asker).await? {
            return self.revise(tx, asker, earlier, deadline).await;
        }
        let status = self.kind.first_status();
        let decision = Decision { deadline, ..self.insert(tx, asker, status).await? };
        decision.save(tx).await?;
        decision.log(tx, &asker.actor, Act::Asked, None).await?;
        decision.announce(tx, Occasion::New { is_awaited: !asker.is_unattended }).await?;
        Ok(decision)
    }

    /// Enters it with no deadline, and with no notice until it is [told](Decision::tell) of.
    pub async fn enter_quietly(self, tx: &mut Tx, asker: &Asker) -> Result<Decision> {
        let decision = self.insert(tx, asker, Status::Pending).await?;
        decision.save(tx).await?;
        decision.log(tx, &asker.actor, Act::Asked, None).await.map(|()| decision)
    }

    /// Puts on record what the gate has let through. It is never in the queue.
    pub(super) async fn let_through(self, tx: &mut Tx, asker: &Asker, why: &str) -> Result<Decision> {
        let decision = Decision { decided_at: Some(tx.now), ..self.insert(tx, asker, Status::Approved).await? };
        decision.save(tx).await?;
        decision.log(tx, &asker.actor, Act::LetThrough, Some(why)).await.map(|()| decision)
    }

    /// A message is never decided, so after a day the same one is new.
    pub(super) async fn earlier(&self, conn: &mut Conn, asker: &Asker) -> Result<Option<Decision>> {
        let select = select_decisions!(
            "WHERE agent_id = $1 AND sameness = $2 AND status IN ('pending', 'hidden', 'delivered')
            AND (kind <> 'message' OR created_at > $3) ORDER BY id DESC LIMIT 1"
        );
        sql!(select, asker.agent, self.key(), conn.now - crate::clock::DAY).optional(conn).await
    }

    /// A message never stands in for something that needs deciding.
    fn key(&self) -> String {
        if self.kind == Kind::Message { format!("message {}", self.sameness) } else { self.sameness.clone() }
    }

    async fn insert(self, tx: &mut Tx, asker: &Asker, status: Status) -> Result<Decision> {
        let mut person = Person::load(tx, asker.person).await?;
        if self.matter.is_for_owners() && !person.is_owner() {
            person = Person::owners(tx).await?.into_iter().next().context("a hub has an owner")?;
        }
        let (run, family) = asker.run.unzip();
        let insert = sql!(
            "INSERT INTO decisions (agent_id, person_id, chat_id, run_id, family_id, task_id, kind, tier, matter, searched, sameness,
                content, operation, status, created_at)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, '', $10, $11, $12, $13, $14) RETURNING id",
            asker.agent, person.id, asker.chat, run, family, asker.task, self.kind, self.tier, Json(&self.matter), self.key(),
            self.content, self.operation, status, tx.now
        );
        let id: DecisionId = insert.value(tx).await?;
        Decision::load(tx, id).await
    }

    /// A revision voids the forms that are open, and cannot lower the risk or put the deadline off.
    async fn revise(
        mut self,
        tx: &mut Tx,
        asker: &Asker,
        mut entry: Decision,
        deadline: Option<Moment>,
    ) -> Result<Decision> {
        entry.count += 1;
        if entry.content == self.content {
            return entry.save(tx).await.map(|()| entry);
        }
        // A reply has no revision to be checked by, so a changed question is a new message.
        let is_news = self.tier > entry.tier || self.kind != entry.kind || self.kind == Kind::Question;
        if entry.kind == Kind::Question {
            entry.void_messages(tx).await?;
        }
        if entry.matter.hints.is_irreversible() {
            self.matter.hints.reversible = Some(false);
        }
        if is_news || entry.status == Status::Hidden {
            entry.status = self.kind.first_status();
            entry.deadline =
                if entry.overdue || entry.snoozed_until.is_some() { deadline } else { entry.deadline.min(deadline) };
            (entry.overdue, entry.snoozed_until) = (false, None);
        }
        entry.kind = self.kind;
        entry.tier = self.tier.max(entry.tier);
        entry.revision += 1;
        entry.matter = Json(self.matter);
        entry.content = self.content;
        entry.operation = self.operation;
        entry.save(tx).await?;
        entry.log(tx, &asker.actor, Act::Asked, None).await?;
        if is_news {
            entry.announce(tx, Occasion::New { is_awaited: false }).await?;
        }
        Ok(entry)
    }
}

impl Decision {
    /// Replaces what it is about, which voids the forms that are open and edits its notice.
    /// What was hidden is the earlier matter, so the entry returns to the queue.
    pub async fn amend(&mut self, tx: &mut Tx, matter: Matter) -> Result<()> {
        (self.matter, self.revision) = (Json(matter), self.revision + 1);
        if self.status == Status::Hidden {
            self.status = Status::Pending;
        }
        self.save(tx).await
    }

    pub async fn tell(&self, tx: &mut Tx, is_awaited: bool) -> Result<()> {
        if self.status == Status::Pending { self.announce(tx, Occasion::New { is_awaited }).await } else { Ok(()) }
    }
}
