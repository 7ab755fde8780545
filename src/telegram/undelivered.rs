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
    let affects_every_message = |failure: &BotApiError| {
        failure.is_bad_token()
            || failure.code == 429
            || failure.is_transient() && message.card.file.is_none()
    };
    if store::is_outage(&error) || failure.is_some_and(affects_every_message) {
        return Err(error);
    }
    tracing::warn!(
        chat = message.place.address,
        id = message.id.0,
        "a message was not sent: {error:#}"
    );
    let mut tx = hub.db.begin().await?;
    match failure.filter(|failure| !failure.is_transient()) {
        Some(refusal) => settle_refusal(&mut tx, message, refusal).await?,
        None => retry_later(&mut tx, message, &error.root_cause().to_string()).await?,
    }
    tx.commit().await
}

/// Gives up the chat's next message if its row cannot be read, since it will never be sent.
pub async fn give_up_unreadable(hub: &Hub, address: i64, error: anyhow::Error) -> Result<()> {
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
    tell_person(&mut tx, person, ChatAddress { address, topic }, None, "").await?;
    tx.commit().await
}

async fn settle_refusal(tx: &mut Tx, message: &OutboxMessage, refusal: &BotApiError) -> Result<()> {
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
            work_item(message.id)
                .dropped(tx, &refusal.description)
                .await?;
            report_loss(tx, message, &refusal.description).await
        }
    }
}

/// Returns the message to the queue, which holds it until its next try.
async fn retry_later(tx: &mut Tx, message: &OutboxMessage, cause: &str) -> Result<()> {
    let outcome = work_item(message.id).failed(tx, cause, None).await?;
    if let FailureOutcome::RetryAt(_) = outcome {
        return outbox::set_state(tx, message.id, MessageState::Queued).await;
    }
    give_up(tx, message.id, cause).await?;
    report_loss(tx, message, cause).await
}

async fn give_up(tx: &mut Tx, id: MessageId, cause: &str) -> Result<()> {
    outbox::set_state(tx, id, MessageState::Refused).await?;
    work_item(id).dropped(tx, cause).await
}

fn work_item(id: MessageId) -> WorkItem {
    WorkItem::new(Job::Notice(id).kind(), id.0)
}

async fn report_loss(tx: &mut Tx, message: &OutboxMessage, cause: &str) -> Result<()> {
    let file = message.card.file.as_ref().map(|blob| blob.name.as_str());
    tell_person(tx, message.person_id, message.place, file, cause).await
}

/// Every lost file is named. Of other messages there is one word in ten minutes, since that word
/// may fail too.
async fn tell_person(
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
        None => {
            let key = format!("undelivered {}", place.address);
            let is_first = once::first_time(tx, &key, MINUTE * 10).await?;
            if !is_first {
                return Ok(());
            }
            msg!("message-undelivered")
        }
    };
    let person = Person::load(tx, person).await?;
    outbox::post(tx, Some(&person), place, person.language.card(news).into()).await?;
    Ok(())
}
