//! The list of triggers: all of them under `/schedule`, and those of one kind under `/watch` and
//! `/channels`.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{CommandContext, channels, trigger_card};
use crate::{
    display::card::Button,
    team::Person,
    text,
    triggers::{Trigger, TriggerKind, TriggerSource},
};

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(tag = "schedules", rename_all = "snake_case")]
pub enum ScheduleListButton {
    List {
        kind: Option<TriggerKind>,
        page: i64,
    },
}

pub async fn press(
    ctx: &mut CommandContext<'_>,
    ScheduleListButton::List { kind, page }: ScheduleListButton,
) -> Result<()> {
    list(ctx, kind, page).await
}

/// Someone else's trigger carries their name. Its times are in the reader's zone.
pub async fn row(
    ctx: &mut CommandContext<'_>,
    trigger: &Trigger,
    longest: usize,
) -> Result<String> {
    let mut name = if trigger.text.is_empty() {
        trigger.name(ctx.language())
    } else {
        text::line(&trigger.text_with_gist(), longest)
    };
    if let TriggerSource::Page(watch) = &*trigger.source {
        name = format!(
            "{name} · {}",
            text::line(
                &watch.describe(ctx.language()).plain(ctx.language()),
                longest
            )
        );
    }
    let row = ctx.text(msg!(
        "trigger-row",
        kind = trigger.kind,
        text = name,
        meaning = trigger.meaning(ctx.tx.now, &ctx.chat.person)
    ));
    if trigger.person_id == ctx.chat.person.id {
        return Ok(row);
    }
    Ok(format!(
        "{row} · {}",
        text::escape(&Person::load(ctx.tx, trigger.person_id).await?.name)
    ))
}

pub async fn list(
    ctx: &mut CommandContext<'_>,
    kind: Option<TriggerKind>,
    page: i64,
) -> Result<()> {
    let (page, triggers) = Trigger::list(ctx.tx, &ctx.chat, kind, page).await?;
    let (heading, help) = match kind {
        Some(TriggerKind::Watch) => (msg!("watch-list", total = page.total), msg!("watch-help")),
        Some(TriggerKind::Channel) => (
            msg!("channel-list", total = page.total),
            msg!("channel-help"),
        ),
        _ => (
            msg!("trigger-list", total = page.total),
            msg!("trigger-help"),
        ),
    };
    let mut card = ctx.card(heading);
    let mut buttons = Vec::new();
    let back = ScheduleListButton::List {
        kind,
        page: page.number,
    };
    for (number, trigger) in (page.offset() + 1..).zip(&triggers) {
        card = card.paragraph(format!("{number}\\. {}", row(ctx, trigger, 80).await?));
        buttons.push(match kind {
            Some(TriggerKind::Channel) => Button::new(
                number.to_string(),
                channels::ChannelButton::Read {
                    id: trigger.id,
                    page: 1,
                },
            ),
            _ => Button::new(
                number.to_string(),
                trigger_card::TriggerCardButton {
                    back,
                    ..trigger_card::TriggerCardButton::open(trigger.id)
                },
            ),
        });
    }
    if triggers
        .iter()
        .all(|trigger| trigger.kind == TriggerKind::Review)
    {
        card = card.paragraph(ctx.text(help));
    }
    ctx.show(
        card.grid(buttons)
            .row(page.buttons(|page| ScheduleListButton::List { kind, page })),
    )
    .await
}
