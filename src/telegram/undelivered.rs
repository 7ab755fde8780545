//! A message that could not be sent. Unless Telegram itself is in trouble, it leaves its chat's
//! line so that the others go on, and its person is told if it never arrives.

use anyhow::Result;

use super::api::BotApiError;
use crate::{
    attention::{
        Chat, ChatAddress,
        failures::{FailureOutcome, WorkItem},
        once,
        outbox::{self, MessageState, OutboxMessage},
    },
    hub::Hub,
    store::{
        self, Job, Tx,
        ids::{MessageId, PersonId},
    },
    team::Person,
    text,
    time::clock::MINUTE,
};

/// An error that is returned holds up the whole chat: it would be the same for any message.
pub async fn settle(hub: &Hub, message: &OutboxMessage, error: anyhow::Error) -> Result<()> {
    let failure = error.downcast_ref::<BotApiError>();
    // An upload can fail by itself, for its size, in the ways in which everything fails during an
    // outage.
    let is_for_all = |failure: &BotApiError| {
        failure.is_bad_token()
            || failure.code == 429
            || failure.may_pass() && message.card.file.is_none()
    };
    if store::is_outage(&error) || failure.is_some_and(is_for_all) {
        return Err(error);
    }
    tracing::warn!(
        chat = message.place.address,
        id = message.id.0,
        "a message was not sent: {error:#}"
    );
    let mut tx = hub.db.begin().await?;
    match failure.filter(|failure| !failure.may_pass()) {
        Some(refusal) => refused(&mut tx, message, refusal).await?,
        None => put_off(&mut tx, message, &error.root_cause().to_string()).await?,
    }
    tx.commit().await
}

/// Its row cannot be read, so it will never be sent.
pub async fn unreadable(hub: &Hub, address: i64, error: anyhow::Error) -> Result<()> {
    if store::is_outage(&error) {
        return Err(error);
    }
    let mut tx = hub.db.begin().await?;
    let Some(id) = OutboxMessage::next_id(&mut tx, address).await? else {
        return Ok(());
    };
    if OutboxMessage::find(&mut tx, id).await.is_ok() {
        return Err(error);
    }
    tracing::error!(
        chat = address,
        id = id.0,
        "a message cannot be read: {error:#}"
    );
    let (person, topic) = sql!("SELECT person_id, topic FROM messages WHERE id = $1", id)
        .one(&mut tx)
        .await?;
    give_up(&mut tx, id, &format!("{error:#}")).await?;
    tell(&mut tx, person, ChatAddress { address, topic }, None, "").await?;
    tx.commit().await
}

async fn refused(tx: &mut Tx, message: &OutboxMessage, refusal: &BotApiError) -> Result<()> {
    let is_unreachable = refusal.code == 403 || refusal.says("chat not found");
    match refusal.parameters.migrate_to_chat_id {
        Some(to) => Chat::relocate(tx, message.place.address, to).await,
        None if is_unreachable && message.person_id.is_some() => {
            message.settle(tx, MessageState::Held).await
        }
        None if is_unreachable || message.progress => {
            message.settle(tx, MessageState::Refused).await
        }
        None => {
            message.settle(tx, MessageState::Refused).await?;
            work(message.id).dropped(tx, &refusal.description).await?;
            tell_of(tx, message, &refusal.description).await
        }
    }
}

/// It goes back to the queue, which holds it until its next try.
async fn put_off(tx: &mut Tx, message: &OutboxMessage, cause: &str) -> Result<()> {
    if let FailureOutcome::RetryAt(_) = work(message.id).failed(tx, cause, None).await? {
        return outbox::set_state(tx, message.id, MessageState::Queued).await;
    }
    give_up(tx, message.id, cause).await?;
    tell_of(tx, message, cause).await
}

async fn give_up(tx: &mut Tx, id: MessageId, cause: &str) -> Result<()> {
    outbox::set_state(tx, id, MessageState::Refused).await?;
    work(id).dropped(tx, cause).await
}

fn work(id: MessageId) -> WorkItem {
    WorkItem::new(Job::Notice(id).kind(), id.0)
}

async fn tell_of(tx: &mut Tx, message: &OutboxMessage, cause: &str) -> Result<()> {
    let file = message.card.file.as_ref().map(|blob| blob.name.as_str());
    tell(tx, message.person_id, message.place, file, cause).await
}

/// Every lost file is named. Of other messages there is one word in ten minutes, since that word
/// may fail too.
async fn tell(
    tx: &mut Tx,
    person: Option<PersonId>,
    place: ChatAddress,
    file: Option<&str>,
    cause: &str,
) -> Result<()> {
    let Some(person) = person else { return Ok(()) };
    let news = match file {
        Some(name) => msg!(
            "file-undelivered",
            name = name,
            cause = text::line(cause, 100)
        ),
        None if once::first_time(tx, &format!("undelivered {}", place.address), MINUTE * 10)
            .await? =>
        {
            msg!("message-undelivered")
        }
        None => return Ok(()),
    };
    let person = Person::load(tx, person).await?;
    outbox::post(tx, Some(&person), place, person.language.card(news).into())
        .await
        .map(drop)
}
