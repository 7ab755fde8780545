//! `/webhook [instruction]`, and a webhook's address and signature.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{
    CommandContext,
    pending_prompt::{self, PendingPrompt},
};
use crate::{
    attention::NewMessage,
    display::{card, card::Card},
    security::signing::{self, Scheme, Signature},
    store::{Json, ids::TriggerId},
    triggers::{Trigger, webhook},
};

#[derive(Serialize, Deserialize)]
#[serde(tag = "webhook", rename_all = "snake_case")]
pub enum WebhookButton {
    Address {
        id: TriggerId,
    },
    Rotate {
        id: TriggerId,
    },
    Choose {
        id: TriggerId,
        scheme: Option<Scheme>,
    },
    MakeSecret {
        id: TriggerId,
        scheme: Scheme,
    },
}

pub async fn command(ctx: &mut CommandContext<'_>, instruction: &str) -> Result<()> {
    let trigger = webhook::create(ctx.tx, &ctx.chat, instruction).await?;
    ctx.note_made(&trigger).await?;
    let lacks_model = !instruction.is_empty() && !ctx.has_model().await?;
    address(
        ctx,
        &trigger,
        lacks_model.then(|| ctx.text(msg!("webhook-no-model"))),
    )
    .await
}

async fn address(
    ctx: &mut CommandContext<'_>,
    trigger: &Trigger,
    more: Option<String>,
) -> Result<()> {
    ctx.chat.must_be_private()?;
    let post = trigger.address_card(ctx.tx.now, &ctx.chat.person, &ctx.hub.address());
    ctx.show(NewMessage {
        card: more.into_iter().fold(post.card, Card::line),
        ..post
    })
    .await
}

pub async fn ask_to_rotate(ctx: &mut CommandContext<'_>, id: TriggerId) -> Result<()> {
    let rotate = (msg!("button-rotate"), WebhookButton::Rotate { id });
    ctx.confirm(
        msg!("webhook-confirm-rotate"),
        rotate,
        WebhookButton::Address { id },
    )
    .await
}

pub async fn offer_schemes(ctx: &mut CommandContext<'_>, id: TriggerId) -> Result<()> {
    let choice = |scheme: Scheme| {
        ctx.button(
            msg!("scheme", scheme = scheme),
            WebhookButton::Choose {
                id,
                scheme: Some(scheme),
            },
        )
    };
    let card = ctx
        .card(msg!("webhook-which-scheme"))
        .row([Scheme::Github, Scheme::Gitlab].map(choice))
        .row([Scheme::Stripe, Scheme::Standard].map(choice));
    let none = ctx.button(
        msg!("button-no-signature"),
        WebhookButton::Choose { id, scheme: None },
    );
    ctx.show(card.row([none, ctx.back(WebhookButton::Address { id })]))
        .await
}

pub async fn press(ctx: &mut CommandContext<'_>, press: WebhookButton) -> Result<()> {
    let (WebhookButton::Address { id }
    | WebhookButton::Rotate { id }
    | WebhookButton::Choose { id, .. }
    | WebhookButton::MakeSecret { id, .. }) = press;
    let mut trigger = Trigger::find(ctx.tx, ctx.chat.scope(), id).await?;
    let mut more = None;
    match press {
        WebhookButton::Address { .. } => {}
        WebhookButton::Rotate { .. } => trigger.rotate(ctx.tx).await?,
        WebhookButton::Choose { scheme: None, .. } => trigger.signature = None,
        WebhookButton::Choose {
            scheme: Some(scheme),
            ..
        } => {
            pending_prompt::expect(ctx, PendingPrompt::SigningSecret(id, scheme)).await?;
            let make = (scheme != Scheme::Stripe).then(|| {
                ctx.button(
                    msg!("button-make-secret"),
                    WebhookButton::MakeSecret { id, scheme },
                )
            });
            let back = ctx.back(WebhookButton::Address { id });
            return ctx
                .show(
                    ctx.card(msg!("webhook-send-secret"))
                        .row(make.into_iter().chain([back])),
                )
                .await;
        }
        WebhookButton::MakeSecret { scheme, .. } => {
            let secret = signing::new_secret();
            more = Some(format!(
                "{}\n{}",
                ctx.text(msg!("webhook-secret")),
                card::verbatim(&secret)
            ));
            trigger.signature = Some(Json(Signature { scheme, secret }));
        }
    }
    if matches!(press, WebhookButton::Address { .. }) {
        address(ctx, &trigger, more).await
    } else {
        changed(ctx, &trigger, more).await
    }
}

pub async fn sign(
    ctx: &mut CommandContext<'_>,
    id: TriggerId,
    scheme: Scheme,
    secret: &str,
) -> Result<()> {
    let mut trigger = Trigger::find(ctx.tx, ctx.chat.scope(), id).await?;
    trigger.signature = Some(Json(
        Signature::new(scheme, secret).ok_or(msg!("webhook-bad-secret"))?,
    ));
    changed(ctx, &trigger, None).await
}

async fn changed(
    ctx: &mut CommandContext<'_>,
    trigger: &Trigger,
    more: Option<String>,
) -> Result<()> {
    trigger.save(ctx.tx).await?;
    ctx.chat
        .actor()
        .did(
            ctx.tx,
            crate::accounting::audit::AuditAction::ChangedWebhook,
            &trigger.name(ctx.language()),
        )
        .await?;
    address(ctx, trigger, more).await
}
