//! An entry in the chat: a short message with a link to its card, edited as it changes.

use anyhow::Result;

use super::{Decision, DecisionKind, DecisionStatus, DecisionSubject, Tier};
use crate::{
    accounting::money,
    attention::{Chat, MessageSubject, NewMessage, Notice, outbox, policy::Urgency},
    display::card,
    store::{Tx, ids::NoticeId},
    team::{NoticeTopic, Person},
    text,
    wording::locale::{Language, Msg},
};

/// Past this many times a person's hourly limit, even an agent's T3 entries and questions go to the
/// digest.
const FLOOD: i64 = 5;
/// How many characters of a question or a message the chat shows. The card has the rest.
const MAX_BODY: usize = 3_000;

pub(super) enum AnnounceReason<'a> {
    /// `is_awaited` when the person has just asked for the work that asks.
    New {
        is_awaited: bool,
    },
    Overdue,
    BackFromSnooze,
    HandedOver(&'a str),
    /// From someone who can no longer decide it.
    TakenOver(&'a str),
    /// With no other owner it is only a repeat.
    Escalated {
        by: &'a str,
        is_repeat: bool,
    },
}

impl Decision {
    pub(super) async fn announce(&self, tx: &mut Tx, occasion: AnnounceReason<'_>) -> Result<()> {
        // A task's question has already reached the chat in the assistant's words.
        if matches!(
            (&self.content.subject, &occasion),
            (DecisionSubject::Question, AnnounceReason::New { .. })
        ) {
            return Ok(());
        }
        let chat = self.chat(tx).await?;
        let agent = self.is_external().then_some(self.agent_id);
        let is_new = matches!(occasion, AnnounceReason::New { .. });
        let is_flood = Notice::lately_from(tx, agent).await?
            >= chat.person.notification_prefs.per_hour * FLOOD;
        let topic = match occasion {
            AnnounceReason::Escalated { .. } => NoticeTopic::Risk,
            _ if self.kind == DecisionKind::Message || is_flood => NoticeTopic::Decision,
            _ if self.tier == Tier::T3 => NoticeTopic::Risk,
            _ if is_new && self.expiry().is_some() => NoticeTopic::Alarm,
            AnnounceReason::New { is_awaited }
                if is_awaited || self.kind == DecisionKind::Question =>
            {
                NoticeTopic::Question
            }
            _ => NoticeTopic::Decision,
        };
        let mut post = self.post(chat.language());
        let lead = match occasion {
            AnnounceReason::New { .. } | AnnounceReason::Overdue => None,
            AnnounceReason::BackFromSnooze => Some(msg!("decision-back")),
            AnnounceReason::HandedOver(name) => Some(msg!("decision-handed", name = name)),
            AnnounceReason::TakenOver(name) => Some(msg!("decision-taken-over", name = name)),
            AnnounceReason::Escalated { by, is_repeat } => {
                Some(msg!("decision-escalated", name = by, repeat = is_repeat))
            }
        };
        if let Some(lead) = lead {
            post.card
                .markdown
                .insert_str(0, &format!("{}\n", lead.markdown(chat.language())));
        }
        let notice = Notice {
            urgency: if self.kind == DecisionKind::Message {
                Urgency::Digest
            } else {
                Urgency::Now
            },
            // The queue has counted the repeats already.
            sameness: Some(crate::security::secrets::token()),
            is_conversation: topic == NoticeTopic::Question && !self.is_external(),
            agent,
            decision: Some(self.id),
            task: self.task_id,
            ..Notice::new(topic, post)
        };
        // One that has yet to go out says the same as this one.
        sql!(
            "DELETE FROM notices WHERE decision_id = $1 AND outcome = 'waiting'
             AND person_id = $2",
            self.id,
            self.person_id
        )
        .run(tx)
        .await?;
        notice.raise(tx, &chat).await.map(drop)
    }

    /// The chat that asked if it is this person's and private, and otherwise their own.
    async fn chat(&self, tx: &mut Tx) -> Result<Chat> {
        if let Some(id) = self.chat_id {
            let chat = Chat::load(tx, id).await?;
            if chat.person.id == self.person_id && !chat.place.is_group() {
                return Ok(chat);
            }
        }
        let person = Person::load(tx, self.person_id).await?;
        Chat::home(tx, person).await
    }

    /// Edits its messages without a sound, and the notices that have yet to go into a digest.
    pub(super) async fn refresh_messages(&self, tx: &mut Tx) -> Result<()> {
        for (message, language) in outbox::all_about(tx, MessageSubject::Decision(self.id)).await? {
            outbox::show_progress(tx, message, self.post(language)).await?;
        }
        const WAITING: &str = "SELECT notices.id, language FROM notices
            JOIN people ON people.id = person_id WHERE decision_id = $1";
        for (notice, language) in sql!(WAITING, self.id)
            .all::<(NoticeId, Language)>(tx)
            .await?
        {
            sql!(
                "UPDATE notices SET text = $2 WHERE id = $1",
                notice,
                self.post(language).card.markdown
            )
            .run(tx)
            .await?;
        }
        Ok(())
    }

    pub(super) async fn void_messages(&self, tx: &mut Tx) -> Result<()> {
        for (message, language) in outbox::all_about(tx, MessageSubject::Decision(self.id)).await? {
            let card = language.card(msg!(
                "decision-replaced",
                name = &self.agent,
                heading = self.content.heading()
            ));
            outbox::show_progress(
                tx,
                message,
                NewMessage::about(card, MessageSubject::Replaced(self.id)),
            )
            .await?;
        }
        Ok(())
    }

    pub fn post(&self, language: Language) -> NewMessage {
        let content = &self.content;
        let said = |message: Msg| message.markdown(language);
        let mut card = language.card(msg!(
            "decision-message",
            kind = self.kind,
            name = &self.agent,
            heading = content.heading()
        ));
        if let Some(exact) = content.exact() {
            card = card.line(card::verbatim(&text::clip(&exact, 200)));
        }
        card = content
            .effect()
            .into_iter()
            .chain(content.on_behalf())
            .fold(card, |card, effect| card.line(said(effect)));
        if self.kind != DecisionKind::Review && self.is_external() && !content.body.is_empty() {
            card = card
                .line(card::from_model(&text::clip(&content.body, MAX_BODY)))
                .line("");
        }
        if self.kind == DecisionKind::Question && self.is_open() {
            card = card.line(said(msg!("task-reply-to-answer")));
        }
        let state = if self.status == DecisionStatus::Pending {
            self.summary()
        } else {
            vec![self.outcome()]
        };
        card = card.line(state.into_iter().map(said).collect::<Vec<_>>().join(" · "));
        let has_more = self.kind == DecisionKind::Review || content.body.chars().count() > MAX_BODY;
        let open = has_more
            .then(|| language.link(msg!("button-decision", open = self.is_open()), self.page()));
        NewMessage::about(card.row(open), MessageSubject::Decision(self.id))
    }

    /// A link to its card, for where it stands among others.
    pub fn named_link(&self, language: Language) -> card::Button {
        let heading = text::line(&self.content.heading().plain(language), 40);
        language.link(msg!("as-is", text = format!("🔐 {heading}")), self.page())
    }

    /// Its tier and whatever else sets it apart.
    pub fn summary(&self) -> Vec<Msg> {
        let cost = self
            .content
            .hints
            .cost
            .filter(|cost| *cost > 0)
            .map(|cost| msg!("as-is", text = money::round_dollars(cost)));
        let repeats = (self.count > 1).then(|| msg!("as-is", text = format!("×{}", self.count)));
        let marks = [
            cost,
            self.content
                .hints
                .is_irreversible()
                .then(|| msg!("decision-irreversible")),
            repeats,
            self.mark(),
        ];
        let tier = if self.kind == DecisionKind::Question && self.tier < Tier::T3 {
            msg!("web-kind", kind = self.kind)
        } else {
            msg!("decision-tier-marked", tier = self.tier)
        };
        [tier]
            .into_iter()
            .chain(marks.into_iter().flatten())
            .collect()
    }

    /// Where a pending entry stands, unless it is simply waiting.
    fn mark(&self) -> Option<Msg> {
        match self {
            Decision {
                snoozed_until: Some(_),
                ..
            } => Some(msg!("decision-snoozed")),
            Decision {
                escalated: true, ..
            } => Some(msg!("decision-paused")),
            Decision { overdue: true, .. } => {
                Some(msg!("decision-overdue", paused = self.tier == Tier::T3))
            }
            _ => None,
        }
    }

    pub fn outcome(&self) -> Msg {
        msg!(
            "decision-outcome-marked",
            status = self.status,
            outcome = self.verdict()
        )
    }

    /// What came of it, and by whom.
    pub fn verdict(&self) -> Msg {
        let name = self.decider.clone().unwrap_or_default();
        let reason = text::line(self.reason.as_deref().unwrap_or_default(), 300);
        msg!(
            "decision-outcome",
            status = self.status,
            by_person = self.decided_by.is_some(),
            name = name,
            reason = reason
        )
    }
}
