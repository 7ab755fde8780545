//! Whatever the hub sends unasked is a notice: a row that says where the policy sent it, and why.

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{
    Chat, Place, Post, outbox,
    outbox::Message,
    outside,
    policy::{self, Case, Reason, Route, Urgency},
};
use crate::{
    card::{Button, Card},
    clock::{HOUR, Moment},
    ids::{AgentId, DecisionId, MessageId, NoticeId, TaskId, TriggerId},
    store::{Conn, Tx, Wake},
    team::{Person, Topic},
    text, zone,
};

const REPEAT_HOURS: u32 = 6;

text_enum! {
    pub enum Fate {
        Delivered,
        /// For the next digest.
        Waiting,
        Digested,
        Withheld,
    }
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "notice", rename_all = "snake_case")]
pub enum NoticeButton {
    /// Offers to send this type to the digest, or to mute it.
    Options { topic: Topic },
}

pub struct Notice {
    pub topic: Topic,
    pub urgency: Urgency,
    pub post: Post,
    pub trigger: Option<TriggerId>,
    pub trigger_is_off: bool,
    pub task: Option<TaskId>,
    /// The external agent that it comes from, which has an hourly limit as a trigger does.
    pub agent: Option<AgentId>,
    pub decision: Option<DecisionId>,
    /// What makes another notice the same one, where that is not its text.
    pub sameness: Option<String>,
    /// It reads as part of the conversation, and has no button of options.
    pub is_conversation: bool,
}

#[derive(sqlx::FromRow)]
struct Earlier {
    id: NoticeId,
    text: String,
    count: i64,
    message_id: Option<MessageId>,
}

impl Notice {
    pub fn new(topic: Topic, post: impl Into<Post>) -> Notice {
        let (urgency, post) = (Urgency::Now, post.into());
        Notice {
            topic,
            urgency,
            post,
            trigger: None,
            trigger_is_off: false,
            task: None,
            agent: None,
            decision: None,
            sameness: None,
            is_conversation: false,
        }
    }

    pub async fn raise(self, tx: &mut Tx, chat: &Chat) -> Result<Route> {
        let (person, sameness) = (&chat.person, self.sameness(chat));
        let earlier = Earlier::find(tx, sameness.as_deref()).await?;
        let case = Case {
            topic: self.topic,
            urgency: self.urgency,
            trigger_is_off: self.trigger_is_off,
            is_repeat: earlier.is_some(),
            // A digest is private, so a group gets its notices at once, without sound.
            is_quiet: person.is_quiet_at(tx.now) && !chat.place.is_group(),
            lately: self.lately(tx).await?,
        };
        let route = policy::route(case, &person.habits);
        let (fate, reason, message) = match (route, earlier) {
            (Route::Repeat, Some(earlier)) => return earlier.repeat(tx).await.map(|()| route),
            (Route::Digest(reason), _) => (Fate::Waiting, Some(reason), None),
            (Route::Never(reason), _) => (Fate::Withheld, Some(reason), None),
            _ => (Fate::Delivered, None, Some(self.deliver(tx, chat, route == Route::Ring).await?)),
        };
        let insert = sql!(
            "INSERT INTO notices (person_id, chat_id, trigger_id, task_id, topic, sameness, text, fate, reason, message_id, unread, created_at, agent_id, decision_id)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14)",
            person.id,
            chat.id,
            self.trigger,
            self.task,
            self.topic,
            sameness,
            self.post.card.markdown,
            fate,
            reason,
            message,
            fate == Fate::Delivered, tx.now, self.agent, self.decision
        );
        insert.run(tx).await?;
        if reason == Some(Reason::Quiet) {
            plan_digest(tx, person).await?;
        }
        Ok(route)
    }

    /// `None` for one that is never taken for a repeat. Case, spacing and punctuation make no difference.
    fn sameness(&self, chat: &Chat) -> Option<String> {
        let words = || text::words(&self.post.card.markdown);
        let key = |what: String| json!([chat.id, self.trigger, self.trigger_is_off, self.topic, self.urgency, what]);
        (!self.topic.is_expected()).then(|| text::digest(&key(self.sameness.clone().unwrap_or_else(words)).to_string()))
    }

    async fn lately(&self, tx: &mut Tx) -> Result<i64> {
        if self.topic.is_expected() {
            return Ok(0);
        }
        let count = "SELECT count(*) FROM notices WHERE trigger_id = $1 AND fate = 'delivered' AND created_at > $2";
        match (self.trigger, self.agent) {
            (Some(trigger), _) => sql!(count, trigger, tx.now - HOUR).value(tx).await,
            (None, agent) => Notice::lately_from(tx, agent).await,
        }
    }

    /// How many of an external agent's notices were delivered in the last hour.
    pub async fn lately_from(conn: &mut Conn, agent: Option<AgentId>) -> Result<i64> {
        let count = "SELECT count(*) FROM notices WHERE agent_id = $1 AND fate = 'delivered' AND created_at > $2";
        if agent.is_some() { sql!(count, agent, conn.now - HOUR).value(conn).await } else { Ok(0) }
    }

    async fn deliver(&self, tx: &mut Tx, chat: &Chat, rings: bool) -> Result<MessageId> {
        let mut post = Post { rings: rings || self.post.rings, unasked: !self.is_conversation, ..self.post.clone() };
        if !self.is_conversation {
            let options = Button::new("⋯", NoticeButton::Options { topic: self.topic });
            match post.card.buttons.first_mut().filter(|row| row.len() < 3) {
                Some(row) => row.push(options),
                None => post.card.buttons.push(vec![options]),
            }
        }
        if !chat.has_unread {
            chat.mark_unread(tx).await?;
        }
        outside::queue(tx, &chat.person, self.topic.as_str(), &post.card.markdown).await?;
        // Nobody may be looking at the terminal.
        if chat.place == Place::TERMINAL && chat.person.telegram_id.is_some() && post.unasked {
            Chat::home(tx, chat.person.clone()).await?.send(tx, post.clone()).await?;
        }
        chat.send(tx, post).await
    }
}

impl Earlier {
    async fn find(tx: &mut Tx, sameness: Option<&str>) -> Result<Option<Earlier>> {
        let Some(sameness) = sameness else { return Ok(None) };
        let select = "SELECT id, text, count, message_id FROM notices WHERE sameness = $1 AND (created_at > $2 OR fate = 'waiting' AND reason = 'digest') LIMIT 1";
        sql!(select, sameness, tx.now - HOUR * REPEAT_HOURS).optional(tx).await
    }

    /// Its message shows the new count, and makes no sound.
    async fn repeat(self, tx: &mut Tx) -> Result<()> {
        sql!("UPDATE notices SET count = count + 1 WHERE id = $1", self.id).run(tx).await?;
        let Some(id) = self.message_id else { return Ok(()) };
        let Some(message) = Message::find(tx, id).await? else { return Ok(()) };
        let card = Card { markdown: self.text, ..message.card.0 }.paragraph(format!("×{}", self.count + 1));
        outbox::show_progress(tx, id, Post { about: message.about.map(|about| about.0), ..card.into() }).await
    }
}

/// Sets when a person's next digest is: at its time, or sooner if notices are held until quiet hours end.
pub async fn plan_digest(tx: &mut Tx, person: &Person) -> Result<()> {
    let held = sql!(
        "SELECT id FROM notices WHERE fate = 'waiting' AND person_id = $1 AND reason = 'quiet' LIMIT 1",
        person.id
    );
    let release = match (held.column::<NoticeId>(tx).await?.is_empty(), *person.quiet) {
        (true, _) => Moment(i64::MAX),
        (false, Some(quiet)) if person.is_quiet_at(tx.now) => zone::next_time(&[quiet.until], tx.now, person.zone),
        (false, _) => tx.now,
    };
    let at = zone::next_time(&person.habits.digests, tx.now, person.zone).min(release);
    tx.wake(Wake::Timer);
    // One that is already due keeps its turn.
    sql!("UPDATE people SET digest_at = $2 WHERE id = $1 AND digest_at > $3", person.id, at, tx.now)
        .run(tx)
        .await
        .map(drop)
}
