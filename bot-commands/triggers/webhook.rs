//! `/webhook [instruction]`, and a webhook's address and signature.

use anyhow::Result;

use crate::{
    accounting::audit::AuditAction,
    bot_commands::{
        CommandContext,
        pending_prompt::{self, PendingPrompt},
    },
    display::card,
    security::signing::{self, Scheme, Signature},
    store::{Json, ids::TriggerId},
    triggers::{
        Trigger,
        webhook::{self, WebhookButton},
    },
};

pub async fn command(ctx: &mut CommandContext<'_>, instruction: &str) -> Result<()> {
    let trigger = webhook::create(ctx.tx, &ctx.chat, instruction).await?;
    ctx.note_made(&trigger).await?;
    let lacks_model = !instruction.is_empty() && !ctx.has_model().await?;
    let warning = lacks_model.then(|| ctx.text(msg!("webhook-no-model")));
    show_address(ctx, &trigger, warning).await
}

async fn show_address(
    ctx: &mut CommandContext<'_>,
    trigger: &Trigger,
    last_line: Option<String>,
) -> Result<()> {
    ctx.chat.must_be_private()?;
    let mut receipt = trigger.address_card(ctx.tx.now, &ctx.chat.person, &ctx.hub.address());
    if let Some(line) = last_line {
        receipt.card = receipt.card.line(line);
    }
    ctx.show(receipt).await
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
    match press {
        WebhookButton::Address { .. } => show_address(ctx, &trigger, None).await,
        WebhookButton::Rotate { .. } => {
            trigger.rotate(ctx.tx).await?;
            save_and_show(ctx, &trigger, None).await
        }
        WebhookButton::Choose { scheme: None, .. } => {
            trigger.endpoint.signature = None;
            save_and_show(ctx, &trigger, None).await
        }
        WebhookButton::Choose {
            scheme: Some(scheme),
            ..
        } => ask_for_secret(ctx, id, scheme).await,
        WebhookButton::MakeSecret { scheme, .. } => {
            let secret = signing::new_secret();
            let heading = ctx.text(msg!("webhook-secret"));
            let shown = format!("{heading}\n{}", card::verbatim(&secret));
            trigger.endpoint.signature = Some(Json(Signature { scheme, secret }));
            save_and_show(ctx, &trigger, Some(shown)).await
        }
    }
}

async fn ask_for_secret(ctx: &mut CommandContext<'_>, id: TriggerId, scheme: Scheme) -> Result<()> {
    pending_prompt::expect(ctx, PendingPrompt::SigningSecret(id, scheme)).await?;
    let mut buttons = Vec::new();
    if scheme != Scheme::Stripe {
        let make = WebhookButton::MakeSecret { id, scheme };
        buttons.push(ctx.button(msg!("button-make-secret"), make));
    }
    buttons.push(ctx.back(WebhookButton::Address { id }));
    ctx.show(ctx.card(msg!("webhook-send-secret")).row(buttons))
        .await
}

pub async fn sign(
    ctx: &mut CommandContext<'_>,
    id: TriggerId,
    scheme: Scheme,
    secret: &str,
) -> Result<()> {
    let mut trigger = Trigger::find(ctx.tx, ctx.chat.scope(), id).await?;
    let signature = Signature::new(scheme, secret).ok_or(msg!("webhook-bad-secret"))?;
    trigger.endpoint.signature = Some(Json(signature));
    save_and_show(ctx, &trigger, None).await
}

async fn save_and_show(
    ctx: &mut CommandContext<'_>,
    trigger: &Trigger,
    last_line: Option<String>,
) -> Result<()> {
    trigger.save(ctx.tx).await?;
    let name = trigger.name(ctx.language());
    let actor = ctx.chat.actor();
    actor
        .record(ctx.tx, AuditAction::ChangedWebhook, &name)
        .await?;
    show_address(ctx, trigger, last_line).await
}
