//! Shows a slow answer while it is written: typing, and then the text so far. A fast one shows
//! nothing.

use std::{sync::Arc, time::Duration};

use anyhow::Result;
use parking_lot::Mutex;
use tokio::time::{Instant, sleep};
use tokio_util::sync::CancellationToken;

use crate::{
    attention::{Chat, ChatAddress, TypingIndicator},
    chat::turn,
    display::card,
    hub::Hub,
    store::{Lease, ids::ChatId},
    text,
    time::clock::Timestamp,
};

const FAST: Duration = Duration::from_millis(250);
const REDRAW: Duration = Duration::from_millis(900);
/// Telegram shows typing for five seconds.
const RENEW: Duration = Duration::from_secs(4);
/// After this long with nothing written, the person is told why.
const SLOW: Duration = Duration::from_secs(45);
/// The growing text stays within one message.
const MAX_PREVIEW_CHARS: usize = 3_500;

pub struct AnswerPreview {
    text: Arc<Mutex<String>>,
    over: CancellationToken,
}

impl AnswerPreview {
    pub fn show(
        hub: &Arc<Hub>,
        chat: &Chat,
        lease: Lease,
        halt: &CancellationToken,
    ) -> AnswerPreview {
        let writing = AnswerPreview {
            text: Arc::default(),
            over: halt.child_token(),
        };
        if chat.place != ChatAddress::TERMINAL {
            let showing = keep_showing(
                hub.clone(),
                chat.clone(),
                lease,
                writing.text.clone(),
                writing.over.clone(),
            );
            tokio::spawn(async {
                showing
                    .await
                    .inspect_err(|error| tracing::warn!("a draft was not shown: {error:#}"))
            });
        }
        let until = hub.db.clock.steady() + SLOW;
        let telling = tell_if_slow(
            hub.clone(),
            chat.id,
            until,
            writing.text.clone(),
            writing.over.clone(),
        );
        tokio::spawn(async {
            telling
                .await
                .inspect_err(|error| tracing::warn!("a delay was not told of: {error:#}"))
        });
        writing
    }

    /// `None` starts the text again.
    pub fn push(&self, piece: Option<&str>) {
        match piece {
            Some(piece) => self.text.lock().push_str(piece),
            None => self.text.lock().clear(),
        }
    }

    pub fn end(&self) {
        self.over.cancel();
    }
}

impl Drop for AnswerPreview {
    fn drop(&mut self) {
        self.end();
    }
}

async fn tell_if_slow(
    hub: Arc<Hub>,
    chat: ChatId,
    until: Timestamp,
    text: Arc<Mutex<String>>,
    over: CancellationToken,
) -> Result<()> {
    over.run_until_cancelled(hub.db.clock.wait_until(until))
        .await;
    if over.is_cancelled() || !crate::engine::spoken(&text.lock()).is_empty() {
        return Ok(());
    }
    let mut tx = hub.db.begin().await?;
    if !over.is_cancelled() {
        Chat::load(&mut tx, chat)
            .await?
            .say(&mut tx, msg!("answer-slow"))
            .await?;
    }
    tx.commit().await
}

async fn keep_showing(
    hub: Arc<Hub>,
    chat: Chat,
    lease: Lease,
    text: Arc<Mutex<String>>,
    over: CancellationToken,
) -> Result<()> {
    let mut pause = FAST;
    let mut shown = None::<(String, Instant)>;
    while over
        .run_until_cancelled(sleep(std::mem::replace(&mut pause, REDRAW)))
        .await
        .is_some()
    {
        // The first sign is always typing, so an answer that is nearly ready arrives whole.
        let draft = shown
            .as_ref()
            .map(|_| {
                card::from_model(&text::clip(
                    crate::engine::spoken(&text.lock()),
                    MAX_PREVIEW_CHARS,
                ))
            })
            .unwrap_or_default();
        let draft = hub.config.secrets.scrub(&draft);
        if shown
            .as_ref()
            .is_some_and(|(before, at)| *before == draft && at.elapsed() < RENEW)
        {
            continue;
        }
        shown = Some((draft.clone(), Instant::now()));
        if chat.place.is_group() && !draft.is_empty() {
            let mut tx = hub.db.begin().await?;
            turn::grow(&mut tx, &chat, lease, draft).await?;
            tx.commit().await?;
        } else {
            hub.live.show(
                &hub.db,
                TypingIndicator {
                    place: chat.place,
                    run: lease.run,
                    draft,
                    over: over.clone(),
                },
            );
        }
    }
    Ok(())
}
