//! The list of triggers: all of them under `/schedule`, and those of one kind under `/watch` and
//! `/channels`.

use anyhow::Result;

use super::{
    navigation::{ScheduleListButton, TriggerCardButton},
    remind,
};
use crate::{
    bot_commands::CommandContext,
    display::card::Button,
    team::Person,
    text,
    triggers::{Trigger, TriggerKind, kind::KindList, phrase::RequestSource},
};

/// `/schedule` alone lists the triggers, and with words makes a scheduled run.
pub async fn command(ctx: &mut CommandContext<'_>, words: &str) -> Result<()> {
    if words.is_empty() {
        return list(ctx, None, 1).await;
    }
    remind::request(ctx, words, RequestSource::As(TriggerKind::Run)).await?;
    Ok(())
}

pub async fn press(
    ctx: &mut CommandContext<'_>,
    ScheduleListButton::List { kind, page }: ScheduleListButton,
) -> Result<()> {
    list(ctx, kind, page).await
}

/// A trigger's row, with its times in the reader's zone. Someone else's carries their name.
pub async fn row(
    ctx: &mut CommandContext<'_>,
    trigger: &Trigger,
    max_chars: usize,
) -> Result<String> {
    let mut name = if trigger.text.is_empty() {
        trigger.name(ctx.language())
    } else {
        text::line(&trigger.text_with_gist(), max_chars)
    };
    if let Some(condition) = trigger.source.condition(ctx.language()) {
        let condition = text::line(&condition.plain(ctx.language()), max_chars);
        name = format!("{name} · {condition}");
    }
    let row = ctx.text(msg!(
        "trigger-row",
        kind = trigger.kind,
        text = name,
        meaning = trigger.describe_schedule(ctx.tx.now, &ctx.chat.person)
    ));
    if trigger.person_id == ctx.chat.person.id {
        return Ok(row);
    }
    let owner = Person::load(ctx.tx, trigger.person_id).await?;
    Ok(format!("{row} · {}", text::escape(&owner.name)))
}

pub async fn list(
    ctx: &mut CommandContext<'_>,
    kind: Option<TriggerKind>,
    page: i64,
) -> Result<()> {
    let (page, triggers) = Trigger::list(ctx.tx, &ctx.chat, kind, page).await?;
    let own_look = kind.and_then(|kind| kind.behaviour().own_list(page.total));
    let look = own_look.unwrap_or_else(|| KindList {
        heading: msg!("trigger-list", total = page.total),
        help: msg!("trigger-help"),
        row_button: None,
    });
    let mut card = ctx.card(look.heading);
    let mut buttons = Vec::new();
    let back = ScheduleListButton::List {
        kind,
        page: page.number,
    };
    for (number, trigger) in (page.offset() + 1..).zip(&triggers) {
        card = card.paragraph(format!("{number}\\. {}", row(ctx, trigger, 80).await?));
        let label = number.to_string();
        let open = TriggerCardButton {
            back,
            ..TriggerCardButton::open(trigger.id)
        };
        buttons.push(match look.row_button {
            Some(own_button) => own_button(label, trigger.id),
            None => Button::new(label, open),
        });
    }
    let has_made_none = triggers
        .iter()
        .all(|trigger| trigger.kind.rules().is_built_in);
    if has_made_none {
        card = card.paragraph(ctx.text(look.help));
    }
    ctx.show(
        card.grid(buttons)
            .row(page.buttons(|page| ScheduleListButton::List { kind, page })),
    )
    .await
}
