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
    engine,
    hub::Hub,
    store::{Lease, ids::ChatId},
    text,
    time::clock::Timestamp,
};

/// An answer that is ready within this time has no preview.
const FAST: Duration = Duration::from_millis(250);
const REDRAW: Duration = Duration::from_millis(900);
/// Telegram shows typing for five seconds.
const RENEW: Duration = Duration::from_secs(4);
/// After this long with nothing written, the person is told why.
const SLOW: Duration = Duration::from_secs(45);
/// The growing text stays within one message.
const MAX_PREVIEW_CHARS: usize = 3_500;

/// The answer so far. It is shown until it is ended or dropped.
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
        let preview = AnswerPreview {
            text: Arc::default(),
            over: halt.child_token(),
        };
        if chat.place != ChatAddress::TERMINAL {
            let showing = keep_showing(
                hub.clone(),
                chat.clone(),
                lease,
                preview.text.clone(),
                preview.over.clone(),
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
            preview.text.clone(),
            preview.over.clone(),
        );
        tokio::spawn(async {
            telling
                .await
                .inspect_err(|error| tracing::warn!("a delay was not told of: {error:#}"))
        });
        preview
    }

    /// Adds a piece of the answer. `None` starts the text again.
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
    if over.is_cancelled() || !engine::without_thinking(&text.lock()).is_empty() {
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
    loop {
        over.run_until_cancelled(sleep(pause)).await;
        if over.is_cancelled() {
            return Ok(());
        }
        pause = REDRAW;
        // The first sign is always typing, so an answer that is nearly ready arrives whole.
        let draft = if shown.is_some() {
            draft_of(&text.lock())
        } else {
            String::new()
        };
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
            turn::show_draft(&mut tx, &chat, lease, draft).await?;
            tx.commit().await?;
        } else {
            let indicator = TypingIndicator {
                place: chat.place,
                run: lease.run,
                draft,
                over: over.clone(),
            };
            hub.typing.show(&hub.db, indicator);
        }
    }
}

fn draft_of(written: &str) -> String {
    card::from_model(&text::clip(
        engine::without_thinking(written),
        MAX_PREVIEW_CHARS,
    ))
}
