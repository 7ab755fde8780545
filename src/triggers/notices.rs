//! A trigger's notices, and the feedback that a person gives under them.

use anyhow::Result;

use super::{Form, State, Trigger, TriggerButton};
use crate::{
    attention::{About, Chat, Notice, Post, policy::Urgency},
    card::Card,
    chat::report::Delivery,
    clock::Moment,
    ids::{MessageId, TriggerId},
    locale::{Language, Msg},
    store::{Conn, Tx},
    team::{Person, Topic},
    work::Task,
};

impl Trigger {
    /// How a task's report is delivered, which is up to the trigger that started it, if one did.
    pub async fn delivery(conn: &mut Conn, task: &Task) -> Result<Delivery> {
        let Some(id) = task.trigger_id else { return Ok(Delivery::default()) };
        let trigger = Trigger::load(conn, id).await?;
        Ok(Delivery { is_reviewed: trigger.reviewed, rings: trigger.rings })
    }

    /// A notice from this trigger.
    pub fn notice(&self, topic: Topic, card: Card) -> Notice {
        Notice {
            trigger: Some(self.id),
            trigger_is_off: matches!(self.state, State::Off | State::Deleted),
            urgency: if self.muffled { Urgency::Digest } else { Urgency::Now },
            ..Notice::new(topic, Post::about(card, About::Trigger(self.id)))
        }
    }

    /// A notice of what it found, with the three buttons of feedback.
    pub fn finding(&self, topic: Topic, card: Card, slot: Moment, language: Language) -> Notice {
        let useful = language.button(msg!("button-useful"), TriggerButton::Useful { id: self.id });
        let less = language.button(msg!("button-less-often"), TriggerButton::LessOften { id: self.id, slot });
        self.notice(topic, card.row([useful, less, self.switch(language, msg!("button-turn-off"), State::Off)]))
    }

    pub(super) async fn tell(&self, tx: &mut Tx, chat: &Chat, topic: Topic, message: Msg) -> Result<()> {
        self.notice(topic, chat.language().card(message)).raise(tx, chat).await.map(drop)
    }

    /// Its later checks are shown the notice in this message as an example.
    pub async fn praise(&self, tx: &mut Tx, message: MessageId) -> Result<()> {
        let update = "UPDATE notices SET useful = TRUE WHERE trigger_id = $1 AND message_id = $2";
        sql!(update, self.id, message).run(tx).await.map(drop)
    }

    pub(super) async fn useful(conn: &mut Conn, id: TriggerId) -> Result<Option<String>> {
        let select =
            "SELECT text FROM notices WHERE trigger_id = $1 AND fate = 'delivered' AND useful ORDER BY id DESC LIMIT 1";
        Ok(sql!(select, id).column(conn).await?.pop())
    }

    /// One whose schedule cannot be thinned sends its notices to the digest instead.
    pub async fn less_often(&mut self, tx: &mut Tx, slot: Moment) -> Result<()> {
        let (form, zone) = (self.form(), Person::load(tx, self.person_id).await?.zone);
        match self.schedule.less_often(slot, tx.now, zone) {
            Some(schedule) => self.reshape(tx, Form { schedule, thinned: true, ..form }).await,
            None => self.reshape(tx, Form { muffled: true, ..form }).await,
        }
    }
}
