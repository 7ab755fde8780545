//! Whatever the hub sends unasked is a notice: a row that says where the policy sent it, and why.

use anyhow::Result;
use futures::future::BoxFuture;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{
    Chat, ChatAddress, NewMessage, notice_webhook,
    outbox::{self, OutboxMessage},
    policy::{self, DeferralReason, NoticeFacts, NoticeRoute, Urgency},
};
use crate::{
    display::card::{Button, Card},
    store::{
        Conn, Tx, Wake,
        ids::{AgentId, DecisionId, MessageId, NoticeId, PersonId, TaskId, TriggerId},
    },
    team::{NoticeTopic, Person},
    text,
    time::{clock::HOUR, zone},
};

const REPEAT_HOURS: u32 = 6;

text_enum! {
    /// What became of a notice.
    pub enum NoticeOutcome {
        Delivered,
        /// It waits for the next digest.
        Waiting,
        Digested,
        Withheld,
    }
}

/// The button under a notice that came unasked.
#[derive(Serialize, Deserialize)]
#[serde(tag = "notice", rename_all = "snake_case")]
pub enum NoticeButton {
    /// Offers to send this type to the digest, or to mute it.
    Options { topic: NoticeTopic },
}

/// Something to tell a person unasked, before the policy has routed it.
pub struct Notice {
    pub topic: NoticeTopic,
    pub urgency: Urgency,
    pub post: NewMessage,
    pub trigger: Option<TriggerId>,
    pub trigger_is_off: bool,
    pub task: Option<TaskId>,
    /// The external agent that it comes from, which has an hourly limit as a trigger does.
    pub agent: Option<AgentId>,
    pub decision: Option<DecisionId>,
    /// What makes another notice the same one, where that is not its text.
    pub dedup_key: Option<String>,
    /// It reads as part of the conversation, and has no button of options.
    pub is_conversation: bool,
}

/// A notice that a new one repeats.
#[derive(sqlx::FromRow)]
struct EarlierNotice {
    id: NoticeId,
    text: String,
    count: i64,
    message_id: Option<MessageId>,
}

impl Notice {
    pub fn new(topic: NoticeTopic, post: impl Into<NewMessage>) -> Notice {
        Notice {
            topic,
            urgency: Urgency::Now,
            post: post.into(),
            trigger: None,
            trigger_is_off: false,
            task: None,
            agent: None,
            decision: None,
            dedup_key: None,
            is_conversation: false,
        }
    }

    /// Routes the notice by the policy, records it, and delivers it if that is its route.
    pub fn raise<'a>(self, tx: &'a mut Tx, chat: &'a Chat) -> BoxFuture<'a, Result<NoticeRoute>> {
        Box::pin(async move {
            let person = &chat.person;
            let dedup_key = self.dedup_key(chat);
            let earlier = EarlierNotice::find(tx, dedup_key.as_deref()).await?;
            let facts = NoticeFacts {
                topic: self.topic,
                urgency: self.urgency,
                trigger_is_off: self.trigger_is_off,
                is_repeat: earlier.is_some(),
                // A digest is private, so a group gets its notices at once, without sound.
                is_quiet: person.is_quiet_at(tx.now) && !chat.place.is_group(),
                delivered_last_hour: self.delivered_last_hour(tx, person.id).await?,
            };
            let route = policy::route(facts, &person.notification_prefs);
            if route == NoticeRoute::Repeat
                && let Some(earlier) = earlier
            {
                earlier.repeat(tx).await?;
                return Ok(route);
            }
            let (outcome, reason) = match route {
                NoticeRoute::Digest(reason) => (NoticeOutcome::Waiting, Some(reason)),
                NoticeRoute::Never(reason) => (NoticeOutcome::Withheld, Some(reason)),
                NoticeRoute::Deliver | NoticeRoute::Ring | NoticeRoute::Repeat => {
                    (NoticeOutcome::Delivered, None)
                }
            };
            let message = if outcome == NoticeOutcome::Delivered {
                Some(self.deliver(tx, chat, route == NoticeRoute::Ring).await?)
            } else {
                None
            };
            let insert = sql!(
            "INSERT INTO notices (person_id, chat_id, trigger_id, task_id, topic, dedup_key, text,
             outcome, reason, message_id, unread, created_at, agent_id, decision_id)
             VALUES ($person_id, $chat_id, $trigger_id, $task_id, $topic, $dedup_key, $text,
             $outcome, $reason, $message_id, $unread, $now, $agent_id, $decision_id)",
            person_id = person.id,
            chat_id = chat.id,
            trigger_id = self.trigger,
            task_id = self.task,
            topic = self.topic,
            dedup_key = dedup_key,
            text = self.post.card.markdown,
            outcome = outcome,
            reason = reason,
            message_id = message,
            unread = outcome == NoticeOutcome::Delivered,
            now = tx.now,
            agent_id = self.agent,
            decision_id = self.decision
        );
            insert.run(tx).await?;
            if reason == Some(DeferralReason::Quiet) {
                plan_digest(tx, person).await?;
            }
            Ok(route)
        })
    }

    /// The digest that a repeat would share, or `None` for a notice that is never taken for one.
    /// Case, spacing and punctuation make no difference.
    fn dedup_key(&self, chat: &Chat) -> Option<String> {
        if self.topic.is_expected() {
            return None;
        }
        let content = match &self.dedup_key {
            Some(dedup_key) => dedup_key.clone(),
            None => text::words(&self.post.card.markdown),
        };
        let key = json!([
            chat.id,
            self.trigger,
            self.trigger_is_off,
            self.topic,
            self.urgency,
            content
        ]);
        Some(text::digest(&key.to_string()))
    }

    /// How many notices count against the hourly limit of this one's trigger or agent.
    async fn delivered_last_hour(&self, tx: &mut Tx, to: PersonId) -> Result<i64> {
        if self.topic.is_expected() {
            return Ok(0);
        }
        const COUNT: &str = "SELECT count(*) FROM notices
            WHERE trigger_id = $1 AND outcome = 'delivered' AND created_at > $2";
        match self.trigger {
            Some(trigger) => sql!(COUNT, trigger, tx.now - HOUR).value(tx).await,
            None => Notice::delivered_last_hour_from(tx, self.agent, to).await,
        }
    }

    /// How many of an external agent's notices were delivered to the person in the last hour.
    pub async fn delivered_last_hour_from(
        conn: &mut Conn,
        agent: Option<AgentId>,
        to: PersonId,
    ) -> Result<i64> {
        const COUNT: &str = "SELECT count(*) FROM notices
            WHERE agent_id = $1 AND outcome = 'delivered' AND created_at > $2 AND person_id = $3";
        if agent.is_some() {
            sql!(COUNT, agent, conn.now - HOUR, to).value(conn).await
        } else {
            Ok(0)
        }
    }

    async fn deliver(&self, tx: &mut Tx, chat: &Chat, rings: bool) -> Result<MessageId> {
        let mut post = NewMessage {
            rings: rings || self.post.rings,
            unasked: !self.is_conversation,
            ..self.post.clone()
        };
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
        if let Some(trigger) = self.trigger
            && matches!(
                self.topic,
                NoticeTopic::Alert | NoticeTopic::Webhook | NoticeTopic::Check
            )
        {
            // Its words are from outside, and would cost the next turn its authority.
            let note = format!(
                "Watch, webhook or schedule {trigger} sent the person a notice. `recall` with no query shows it."
            );
            chat.note(tx, &note).await?;
        }
        notice_webhook::queue(tx, &chat.person, self.topic.as_str(), &post.card.markdown).await?;
        // Nobody may be looking at the terminal.
        let is_terminal = chat.place == ChatAddress::TERMINAL;
        if is_terminal && chat.person.telegram_id.is_some() && post.unasked {
            let home = Chat::home(tx, chat.person.clone()).await?;
            home.send(tx, post.clone()).await?;
        }
        chat.send(tx, post).await
    }
}

impl EarlierNotice {
    async fn find(tx: &mut Tx, dedup_key: Option<&str>) -> Result<Option<EarlierNotice>> {
        let Some(dedup_key) = dedup_key else {
            return Ok(None);
        };
        const SELECT: &str = "SELECT id, text, count, message_id FROM notices
            WHERE dedup_key = $1 AND (created_at > $2 OR outcome = 'waiting' AND reason = 'digest')
            LIMIT 1";
        sql!(SELECT, dedup_key, tx.now - HOUR * REPEAT_HOURS)
            .optional(tx)
            .await
    }

    /// Counts the repeat. The notice's message shows the new count, and makes no sound.
    async fn repeat(self, tx: &mut Tx) -> Result<()> {
        sql!(
            "UPDATE notices SET count = count + 1 WHERE id = $1",
            self.id
        )
        .run(tx)
        .await?;
        let Some(id) = self.message_id else {
            return Ok(());
        };
        let Some(message) = OutboxMessage::find(tx, id).await? else {
            return Ok(());
        };
        let card = Card {
            markdown: self.text,
            ..message.card.0
        }
        .paragraph(format!("×{}", self.count + 1));
        let edited = NewMessage {
            about: message.about.map(|about| about.0),
            ..card.into()
        };
        outbox::show_progress(tx, id, edited).await
    }
}

/// Sets when a person's next digest is: at its time, or sooner if notices are held until quiet
/// hours end.
pub async fn plan_digest(tx: &mut Tx, person: &Person) -> Result<()> {
    let held = sql!(
        "SELECT id FROM notices WHERE outcome = 'waiting' AND person_id = $1 AND reason = 'quiet'
         LIMIT 1",
        person.id
    );
    let has_held = !held.column::<NoticeId>(tx).await?.is_empty();
    let mut at = zone::next_time(&person.notification_prefs.digests, tx.now, person.zone);
    if has_held {
        let release = match *person.quiet {
            Some(quiet) if person.is_quiet_at(tx.now) => {
                zone::next_time(&[quiet.until], tx.now, person.zone)
            }
            _ => tx.now,
        };
        at = at.min(release);
    }
    tx.wake(Wake::Timer);
    // One that is already due keeps its turn.
    sql!(
        "UPDATE people SET digest_at = $2 WHERE id = $1 AND digest_at > $3",
        person.id,
        at,
        tx.now
    )
    .run(tx)
    .await
    .map(drop)
}
