//! What can be done to an entry short of deciding it, and what time does to it.

use anyhow::Result;

use super::{Decision, DecisionKind, DecisionStatus, Policy, Tier, Undo, announce::AnnounceReason};
use crate::{
    accounting::audit::AuditAction,
    attention::Chat,
    store::{
        Conn, Tx,
        ids::{AgentId, PersonId},
    },
    team::{Person, Reviewer, holds},
    time::clock::MINUTE,
};

const MAX_SNOOZE_MINUTES: u32 = 7 * 1_440;

impl Decision {
    /// A question can only be hidden.
    pub fn must_be_open_review(&self) -> Result<()> {
        if !self.is_open() {
            refuse!("decision-closed", outcome = self.outcome());
        } else if self.kind != DecisionKind::Review {
            refuse!("decision-is-question");
        }
        Ok(())
    }

    /// Whether its agent is paused until it is decided.
    pub async fn holds_agent(&self, conn: &mut Conn) -> Result<bool> {
        Ok(self.is_open()
            && (self.escalated || holds::stands(conn, &self.cause_of_hold("overdue")).await?))
    }

    pub async fn snooze(&mut self, tx: &mut Tx, by: &Reviewer, minutes: u32) -> Result<()> {
        self.must_be_open_review()?;
        let until = tx.now + MINUTE * minutes.clamp(1, MAX_SNOOZE_MINUTES);
        if self
            .snoozed_until
            .is_some_and(|before| (before..before + MINUTE).contains(&until))
        {
            return Ok(());
        }
        let patience = Policy::of(tx, Some(self.agent_id))
            .await?
            .patience(self.tier);
        self.remember(Undo::Snooze, by);
        self.status = DecisionStatus::Pending;
        self.snoozed_until = Some(until);
        self.deadline = self.deadline.map(|_| until + patience);
        self.overdue = false;
        self.handled(tx, by, AuditAction::Snoozed, None).await
    }

    pub async fn hide(&mut self, tx: &mut Tx, by: &Reviewer) -> Result<()> {
        match self.status {
            DecisionStatus::Hidden => return Ok(()),
            _ if self.holds_agent(tx).await? => refuse!("decision-holds", name = &self.agent),
            DecisionStatus::Pending | DecisionStatus::Delivered => self.remember(Undo::Hide, by),
            _ => refuse!("decision-closed", outcome = self.outcome()),
        }
        self.status = DecisionStatus::Hidden;
        self.snoozed_until = None;
        self.handled(tx, by, AuditAction::Hid, None).await
    }

    /// The owners to whom this person can pass it.
    pub async fn colleagues(&self, conn: &mut Conn, of: &Person) -> Result<Vec<Person>> {
        Ok(Person::owners(conn)
            .await?
            .into_iter()
            .filter(|owner| ![of.id, self.person_id].contains(&owner.id))
            .collect())
    }

    /// With nobody named it goes to the next owner.
    pub async fn hand_over(
        &mut self,
        tx: &mut Tx,
        by: &Reviewer,
        to: Option<PersonId>,
    ) -> Result<()> {
        self.must_be_open_review()?;
        if to == Some(self.person_id) {
            return Ok(());
        }
        let mut colleagues = self.colleagues(tx, by.person()).await?.into_iter();
        let to = colleagues
            .find(|owner| to.is_none_or(|to| owner.id == to))
            .ok_or(msg!("decision-no-colleague"))?;
        self.remember(Undo::HandOver, by);
        self.give_to(to.id);
        self.handled(tx, by, AuditAction::HandedOver, Some(&to.name))
            .await?;
        self.announce(tx, AnnounceReason::HandedOver(&by.person().name))
            .await
    }

    /// Pauses the agent until it is decided. The assistant serves everyone, so only the asker's
    /// work is held.
    pub async fn escalate(&mut self, tx: &mut Tx, by: &Reviewer) -> Result<()> {
        self.must_be_open_review()?;
        if self.escalated {
            return Ok(());
        }
        let asker = match self.chat_id {
            _ if self.is_external() || self.agent_id != AgentId::ASSISTANT => None,
            Some(chat) => Some(Chat::load(tx, chat).await?.person.id),
            None => Some(self.person_id),
        };
        holds::place(tx, &self.cause_of_hold("escalated"), self.agent_id, asker).await?;
        let next = Person::owners(tx)
            .await?
            .into_iter()
            .find(|owner| owner.id != by.person().id);
        self.remember(Undo::Escalate, by);
        self.give_to(next.as_ref().map_or(self.person_id, |next| next.id));
        self.escalated = true;
        self.handled(
            tx,
            by,
            AuditAction::Escalated,
            next.as_ref().map(|next| next.name.as_str()),
        )
        .await?;
        self.announce(
            tx,
            AnnounceReason::Escalated {
                by: &by.person().name,
                is_repeat: next.is_none(),
            },
        )
        .await
    }

    /// It goes to `person`, who has taken from its holder the right to decide it.
    pub async fn take_over(&mut self, tx: &mut Tx, person: &Person) -> Result<()> {
        let holder = Person::load(tx, self.person_id).await?;
        self.last_handling = None;
        self.give_to(person.id);
        self.save(tx).await?;
        self.announce(tx, AnnounceReason::TakenOver(&holder.name))
            .await
    }

    fn give_to(&mut self, person: PersonId) {
        self.passed_from.get_or_insert(self.person_id);
        self.person_id = person;
        self.status = DecisionStatus::Pending;
        self.snoozed_until = None;
    }

    pub(super) async fn handled(
        &self,
        tx: &mut Tx,
        by: &Reviewer,
        act: AuditAction,
        detail: Option<&str>,
    ) -> Result<()> {
        self.save(tx).await?;
        self.log(tx, &by.actor(), act, detail).await
    }

    /// Its timer has run out. Silence never approves. True when the task that asked is now paused.
    pub async fn lapse(&mut self, tx: &mut Tx) -> Result<bool> {
        if self.expiry().is_some_and(|expiry| expiry <= tx.now) {
            return self.withdraw(tx).await.map(|()| false);
        } else if self.snoozed_until.take().is_some() {
            let patience = Policy::of(tx, Some(self.agent_id))
                .await?
                .patience(self.tier);
            self.deadline = self.deadline.map(|_| tx.now + patience);
            self.last_handling = None;
            self.save(tx).await?;
            return self
                .announce(tx, AnnounceReason::BackFromSnooze)
                .await
                .map(|()| false);
        }
        // What pauses work does not stay hidden.
        (self.overdue, self.status) = (true, DecisionStatus::Pending);
        self.save(tx).await?;
        match self.tier {
            Tier::T3 if self.is_external() => {
                holds::place(tx, &self.cause_of_hold("overdue"), self.agent_id, None).await?
            }
            Tier::T3 => return Ok(true),
            Tier::T1 | Tier::T2 => self.announce(tx, AnnounceReason::Overdue).await?,
        }
        Ok(false)
    }

    /// Gives what waited for someone who has left to someone who has not.
    pub async fn pass_on(tx: &mut Tx, from: PersonId, to: PersonId) -> Result<()> {
        const UPDATE: &str = "UPDATE decisions SET person_id = $2, last_handling = NULL
            WHERE person_id = $1 AND status IN ('pending', 'hidden', 'delivered')";
        sql!(UPDATE, from, to).run(tx).await.map(drop)
    }
}
