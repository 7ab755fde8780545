//! `/channels`: lists, makes, imports and reads news channels.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{Visit, schedules, trigger_card};
use crate::{
    attention::{About, Post},
    ids::TriggerId,
    text,
    triggers::{Kind, Trigger, channel},
};

#[derive(Serialize, Deserialize)]
#[serde(tag = "channels", rename_all = "snake_case")]
pub enum Press {
    Read { id: TriggerId, page: i64 },
}

pub async fn command(visit: &mut Visit<'_>, typed: &str) -> Result<()> {
    let (verb, rest) = text::first_word(typed);
    let typed =
        if text::is("add|import|добавить|добавь|импорт", &text::fold(verb)) { rest } else { typed };
    match typed {
        "" if verb.is_empty() => schedules::list(visit, Some(Kind::Channel), 1).await,
        list if list.starts_with('<') && list.contains("<opml") => channel::import(visit.tx, &visit.chat, list).await,
        words => channel::Request::read(words, visit.now())?.apply(visit.tx, &visit.chat).await.map(drop),
    }
}

pub async fn press(visit: &mut Visit<'_>, Press::Read { id, page }: Press) -> Result<()> {
    let channel = Trigger::find(visit.tx, visit.chat.scope(), id).await?;
    let (page, headlines) = channel::headlines(visit.tx, id, page).await?;
    let heading = visit.card(msg!("channel-headlines", topic = &channel.text, total = page.total));
    let card = headlines.iter().fold(heading, |card, headline| card.line(headline.markdown()));
    let manage = visit.button(msg!("button-manage"), trigger_card::Press::open(id));
    let back = visit.back(schedules::Press::List { kind: Some(Kind::Channel), page: 1 });
    visit
        .show(Post::about(
            card.row(page.buttons(|page| Press::Read { id, page })).row([manage, back]),
            About::Trigger(id),
        ))
        .await
}
