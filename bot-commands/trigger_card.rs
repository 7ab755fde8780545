//! A trigger's card, from which it is run, tested, edited, discussed and deleted.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{
    CommandContext, channels,
    pending_prompt::{self, PendingPrompt},
    schedules, trigger_buttons, webhook,
};
use crate::{
    attention::{MessageSubject, NewMessage},
    display::card::Card,
    store::ids::TriggerId,
    text,
    triggers::{
        JobPurpose, Trigger, TriggerButton, TriggerForm, TriggerKind, TriggerSource, TriggerState,
        history,
    },
};

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct TriggerCardButton {
    pub manage: TriggerCardAction,
    pub id: TriggerId,
    /// The list that the card was opened from.
    pub back: schedules::ScheduleListButton,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TriggerCardAction {
    Open,
    Run(JobPurpose),
    Edit,
    History(i64),
    Discuss,
    AskToDelete,
}

impl TriggerCardButton {
    pub fn open(id: TriggerId) -> TriggerCardButton {
        TriggerCardButton {
            manage: TriggerCardAction::Open,
            id,
            back: schedules::ScheduleListButton::List {
                kind: None,
                page: 1,
            },
        }
    }
}

pub async fn press(ctx: &mut CommandContext<'_>, press: TriggerCardButton) -> Result<()> {
    let mut trigger = Trigger::find(ctx.tx, ctx.chat.scope(), press.id).await?;
    let language = ctx.language();
    let name = trigger.name(language);
    let to = |manage| TriggerCardButton { manage, ..press };
    let back = ctx.back(to(TriggerCardAction::Open));
    let card = match press.manage {
        TriggerCardAction::Open => card(ctx, &trigger, press).await?,
        TriggerCardAction::Run(purpose) => {
            trigger.run_now(ctx.tx, &ctx.chat, purpose).await?;
            card(ctx, &trigger, press)
                .await?
                .paragraph(ctx.text(msg!("trigger-started")))
        }
        TriggerCardAction::Edit => {
            pending_prompt::expect(ctx, PendingPrompt::TriggerEdit(trigger.id)).await?;
            ctx.card(msg!("trigger-edit", kind = trigger.kind, name = name))
                .row([back])
        }
        TriggerCardAction::History(page) => {
            let (page, entries) = history::list(ctx.tx, trigger.id, page).await?;
            let heading = ctx.card(msg!("history-heading", name = name, total = page.total));
            let card = entries.iter().fold(heading, |card, entry| {
                card.line(ctx.text(entry.describe(ctx.tx.now, ctx.chat.person.zone)))
            });
            card.row(page.buttons(|page| to(TriggerCardAction::History(page))))
                .row([back])
        }
        TriggerCardAction::Discuss => {
            // Its history may quote outside text, so that is left for the assistant to look up.
            let summary = trigger.summary(ctx.tx.now, &ctx.chat.person);
            ctx.chat
                .note(ctx.tx, &format!("The person wants to discuss {summary}"))
                .await?;
            ctx.pressed = None;
            ctx.card(msg!("trigger-discuss", name = name))
        }
        TriggerCardAction::AskToDelete => ctx.card(msg!("trigger-confirm", text = name)).row([
            trigger.switch(language, msg!("button-delete"), TriggerState::Deleted),
            back,
        ]),
    };
    ctx.show(NewMessage::about(card, MessageSubject::Trigger(trigger.id)))
        .await
}

async fn card(
    ctx: &mut CommandContext<'_>,
    trigger: &Trigger,
    press: TriggerCardButton,
) -> Result<Card> {
    let language = ctx.language();
    let id = trigger.id;
    let mut card = Card::new(schedules::row(ctx, trigger, 3_500).await?);
    let (addresses, skipped) = match &*trigger.source {
        TriggerSource::Page(watch) => (std::slice::from_ref(&watch.url), 1),
        TriggerSource::Feeds(sources) => (&sources[..], 0),
        TriggerSource::None => (&[][..], 0),
    };
    card = trigger
        .details(ctx.tx.now, language)
        .into_iter()
        .skip(skipped)
        .fold(card, |card, line| card.line(ctx.text(line)));
    card = addresses
        .iter()
        .fold(card, |card, url| card.line(text::escape(url.as_str())));

    let button = |label, manage| ctx.button(label, TriggerCardButton { manage, ..press });
    let switch = match trigger.state {
        TriggerState::On => trigger.switch(language, msg!("button-turn-off"), TriggerState::Off),
        _ => trigger.switch(language, msg!("button-turn-on"), TriggerState::On),
    };
    let run = (trigger.kind != TriggerKind::Webhook).then(|| {
        button(
            msg!("button-run-now"),
            TriggerCardAction::Run(JobPurpose::Now),
        )
    });
    let own = match trigger.kind {
        TriggerKind::Run => Some(ctx.button(
            msg!("button-review-results", reviewed = trigger.reviewed),
            TriggerButton::Review {
                id,
                reviewed: !trigger.reviewed,
            },
        )),
        TriggerKind::Watch => Some(button(
            msg!("button-test"),
            TriggerCardAction::Run(JobPurpose::Test),
        )),
        TriggerKind::Channel => Some(ctx.button(
            msg!("button-read"),
            channels::ChannelButton::Read { id, page: 1 },
        )),
        TriggerKind::Webhook => Some(ctx.button(
            msg!("button-address"),
            webhook::WebhookButton::Address { id },
        )),
        _ => None,
    };
    let form = Box::new(TriggerForm {
        digest_only: false,
        ..trigger.form()
    });
    Ok(card
        .row([switch].into_iter().chain(run).chain(own))
        .row(
            trigger
                .digest_only
                .then(|| ctx.button(msg!("button-unmuffle"), TriggerButton::Edit { id, form })),
        )
        .row([
            button(msg!("button-edit"), TriggerCardAction::Edit),
            button(msg!("button-history"), TriggerCardAction::History(1)),
            button(msg!("button-discuss"), TriggerCardAction::Discuss),
        ])
        .row([
            button(msg!("button-delete"), TriggerCardAction::AskToDelete),
            ctx.back(press.back),
        ]))
}

/// The words that follow a press of Edit.
pub async fn edit(ctx: &mut CommandContext<'_>, id: TriggerId, words: &str) -> Result<()> {
    let mut trigger = Trigger::find(ctx.tx, ctx.chat.scope(), id).await?;
    let undo = trigger.restorer();
    let guess = trigger.edit(ctx.tx, words).await?;
    trigger_buttons::confirm(ctx, &mut trigger, guess, Some(undo)).await
}
