//! Keeps the search by meaning in step with the knowledge base. The model is downloaded when there
//! is first something to embed, and until then and after any failure keywords go on working.

use std::sync::Arc;

use anyhow::Result;
use tokio::sync::watch;

use crate::{
    attention::{Chat, MessageSubject, NewMessage, Notice, once, outbox},
    embed::Embedder,
    hub::Hub,
    knowledge::vector_index,
    team::{NoticeTopic, Person},
    text,
    time::clock::{DAY, HOUR, SECOND, Timestamp, back_off},
    wording::locale::Msg,
};

pub async fn run(hub: Arc<Hub>) -> Result<()> {
    let Some(embedder) = &hub.vector_index.embedder else {
        return std::future::pending().await;
    };
    let mut failures = 0;
    let mut retry_at = Timestamp(0);
    loop {
        tokio::time::sleep(SECOND).await;
        if hub.leads() && hub.db.clock.steady() >= retry_at {
            match Box::pin(catch_up(&hub, embedder)).await {
                Ok(()) => failures = 0,
                Err(error) => {
                    failures += 1;
                    retry_at = hub.db.clock.steady() + back_off(failures + 6, HOUR);
                    let cause = error.downcast().unwrap_or_else(|error| {
                        msg!(
                            "as-is",
                            text = text::line(&error.root_cause().to_string(), 200)
                        )
                    });
                    tracing::warn!("search by meaning waits: {cause}");
                    let _ = tell(
                        &hub,
                        "embedding failed",
                        NoticeTopic::Failure,
                        msg!("embed-failed", cause = cause),
                    )
                    .await;
                }
            }
        }
        hub.vector_index.rest(hub.db.clock.now()).await;
    }
}

async fn catch_up(hub: &Hub, embedder: &Embedder) -> Result<()> {
    if !vector_index::is_behind(&mut hub.db.read()).await? {
        return Ok(());
    }
    if !embedder.is_ready() {
        let progress = watch::Sender::new(0);
        let showing = async {
            loop {
                let share = *progress.borrow() as i64 / 5 * 5;
                tell(
                    hub,
                    "downloading",
                    NoticeTopic::Result,
                    msg!("embed-downloading", share = share),
                )
                .await?;
                tokio::time::sleep(SECOND * 3).await;
            }
        };
        tokio::select! { biased; failure = showing => failure, done = embedder.prepare(&progress) => done }?;
        tell(
            hub,
            "downloading",
            NoticeTopic::Result,
            msg!("embed-downloading", share = 100i64),
        )
        .await?;
    }
    while hub.vector_index.catch_up(&hub.db).await? {}
    Ok(())
}

/// The first owner has one message about it, which is edited. A new one is sent only if there is
/// none, once a day at most.
async fn tell(hub: &Hub, subject: &str, topic: NoticeTopic, news: Msg) -> Result<()> {
    let mut tx = hub.db.begin().await?;
    match (
        outbox::all_about(&mut tx, MessageSubject::Embeddings)
            .await?
            .pop(),
        Person::owners(&mut tx).await?.into_iter().next(),
    ) {
        (Some((message, language)), _) => {
            outbox::show_progress(
                &mut tx,
                message,
                NewMessage::about(language.card(news), MessageSubject::Embeddings),
            )
            .await?
        }
        (None, Some(owner)) if once::first_time(&mut tx, subject, DAY).await? => {
            let chat = Chat::home(&mut tx, owner).await?;
            Notice {
                is_conversation: true,
                ..Notice::new(
                    topic,
                    NewMessage::about(chat.language().card(news), MessageSubject::Embeddings),
                )
            }
            .raise(&mut tx, &chat)
            .await?;
        }
        _ => {}
    }
    tx.commit().await
}
