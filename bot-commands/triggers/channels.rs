//! `/channels`: lists, makes, imports and reads news channels.

use anyhow::Result;

use super::{
    navigation::{ScheduleListButton, TriggerCardButton},
    schedules,
};
use crate::{
    attention::{MessageSubject, NewMessage},
    bot_commands::CommandContext,
    text,
    triggers::{
        Trigger, TriggerKind,
        channel::{self, ChannelButton},
    },
};

pub async fn command(ctx: &mut CommandContext<'_>, typed: &str) -> Result<()> {
    let (verb, rest) = text::first_word(typed);
    let typed = if text::matches_any("add|import|добавить|добавь|импорт", &text::fold(verb))
    {
        rest
    } else {
        typed
    };
    match typed {
        "" if verb.is_empty() => schedules::list(ctx, Some(TriggerKind::Channel), 1).await,
        list if list.starts_with('<') && list.contains("<opml") => {
            channel::import(ctx.tx, &ctx.chat, list).await
        }
        words => channel::ChannelRequest::read(words, ctx.now())?
            .apply(ctx.tx, &ctx.chat)
            .await
            .map(drop),
    }
}

pub async fn press(
    ctx: &mut CommandContext<'_>,
    ChannelButton::Read { id, page }: ChannelButton,
) -> Result<()> {
    let channel = Trigger::find(ctx.tx, ctx.chat.scope(), id).await?;
    let (page, headlines) = channel::headlines(ctx.tx, id, page).await?;
    let heading = ctx.card(msg!(
        "channel-headlines",
        topic = &channel.text,
        total = page.total
    ));
    let card = headlines
        .iter()
        .fold(heading, |card, headline| card.line(headline.markdown()));
    let manage = ctx.button(msg!("button-manage"), TriggerCardButton::open(id));
    let back = ctx.back(ScheduleListButton::List {
        kind: Some(TriggerKind::Channel),
        page: 1,
    });
    let pages = page.buttons(|page| ChannelButton::Read { id, page });
    let card = card.row(pages).row([manage, back]);
    ctx.show(NewMessage::about(card, MessageSubject::Trigger(id)))
        .await
}
