//! A trigger's notices, and the feedback that a person gives under them.

use anyhow::Result;

use super::{Trigger, TriggerButton, TriggerState};
use crate::{
    attention::{Chat, MessageSubject, NewMessage, Notice, policy::Urgency},
    chat::report::ReportDelivery,
    display::card::Card,
    store::{
        Conn, Tx,
        ids::{MessageId, TriggerId},
    },
    team::{NoticeTopic, Person},
    time::clock::Timestamp,
    wording::locale::{Language, Msg},
    work::Task,
};

impl Trigger {
    /// How a task's report is delivered, which is up to the trigger that started it, if one did.
    pub async fn delivery(conn: &mut Conn, task: &Task) -> Result<ReportDelivery> {
        let Some(id) = task.trigger_id else {
            return Ok(ReportDelivery::default());
        };
        let trigger = Trigger::load(conn, id).await?;
        Ok(ReportDelivery {
            is_reviewed: trigger.reviewed,
            rings: trigger.rings,
        })
    }

    /// A notice from this trigger.
    pub fn notice(&self, topic: NoticeTopic, card: Card) -> Notice {
        Notice {
            trigger: Some(self.id),
            trigger_is_off: matches!(self.state, TriggerState::Off | TriggerState::Deleted),
            urgency: if self.digest_only {
                Urgency::Digest
            } else {
                Urgency::Now
            },
            ..Notice::new(
                topic,
                NewMessage::about(card, MessageSubject::Trigger(self.id)),
            )
        }
    }

    /// A notice of what it found, with the three buttons of feedback.
    pub fn finding(
        &self,
        topic: NoticeTopic,
        card: Card,
        slot: Timestamp,
        language: Language,
    ) -> Notice {
        let useful = language.button(msg!("button-useful"), TriggerButton::Useful { id: self.id });
        let less = language.button(
            msg!("button-less-often"),
            TriggerButton::LessOften { id: self.id, slot },
        );
        let off = self.state_button(language, msg!("button-turn-off"), TriggerState::Off);
        self.notice(topic, card.row([useful, less, off]))
    }

    /// The notice that the trigger has used up its runs for the day, with an offer to double them.
    pub(super) fn limit_notice(&self, language: Language) -> Notice {
        let runs = self.daily_runs * 2;
        let raise = language.button(
            msg!("button-raise", runs = runs),
            TriggerButton::Raise { id: self.id, runs },
        );
        let news = msg!(
            "trigger-limit",
            text = self.name(language),
            runs = self.daily_runs,
            waits = !self.has_slots()
        );
        self.notice(NoticeTopic::Check, language.card(news).row([raise]))
    }

    /// Raises a notice that is only these words.
    pub(super) async fn notify(
        &self,
        tx: &mut Tx,
        chat: &Chat,
        topic: NoticeTopic,
        message: Msg,
    ) -> Result<()> {
        self.notice(topic, chat.language().card(message))
            .raise(tx, chat)
            .await
            .map(drop)
    }

    /// Marks the notice in this message, which the trigger's later checks are shown as an example.
    pub async fn mark_useful(&self, tx: &mut Tx, message: MessageId) -> Result<()> {
        const UPDATE: &str =
            "UPDATE notices SET useful = TRUE WHERE trigger_id = $1 AND message_id = $2";
        sql!(UPDATE, self.id, message).run(tx).await.map(drop)
    }

    pub(super) async fn last_useful_notice(
        conn: &mut Conn,
        id: TriggerId,
    ) -> Result<Option<String>> {
        const SELECT: &str = "SELECT text FROM notices
            WHERE trigger_id = $1 AND outcome = 'delivered' AND useful ORDER BY id DESC LIMIT 1";
        Ok(sql!(SELECT, id).column(conn).await?.pop())
    }

    /// Makes the schedule less frequent or, where it cannot be, sends the notices to the digest.
    pub async fn less_often(&mut self, tx: &mut Tx, slot: Timestamp) -> Result<()> {
        let mut form = self.form();
        let zone = Person::load(tx, self.person_id).await?.zone;
        match self.schedule.less_often(slot, tx.now, zone) {
            Some(schedule) => {
                form.schedule = schedule;
                form.rate_reduced = true;
            }
            None => form.digest_only = true,
        }
        self.apply_form(tx, form).await
    }
}
