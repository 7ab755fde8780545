//! `/settings`.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{
    Visit,
    awaited::{self, Awaited},
};
use crate::{
    locale::Language,
    preferences::{Name, Setting},
};

#[derive(Serialize, Deserialize)]
#[serde(tag = "settings", rename_all = "snake_case")]
pub enum Press {
    Change { name: Name },
    KeepZone,
}

pub async fn command(visit: &mut Visit<'_>, typed: &str) -> Result<()> {
    visit.chat.must_be_private()?;
    match Name::split(typed) {
        Some((name, "")) => ask(visit, name).await,
        Some((name, value)) => set(visit, name.parse(value)?).await,
        None if typed.is_empty() => overview(visit).await,
        None => refuse!("settings-unknown"),
    }
}

pub async fn press(visit: &mut Visit<'_>, press: Press) -> Result<()> {
    match press {
        Press::Change { name } => ask(visit, name).await,
        Press::KeepZone => {
            visit.close(None).await?;
            set(visit, Setting::Timezone(visit.chat.person.zone)).await
        }
    }
}

pub async fn set(visit: &mut Visit<'_>, setting: Setting) -> Result<()> {
    let receipt = setting.apply(visit.tx, &mut visit.chat.person).await?;
    visit.show(receipt).await
}

async fn overview(visit: &mut Visit<'_>) -> Result<()> {
    let mut names = vec![Name::Timezone, Name::Language, Name::Quiet];
    names.extend(visit.chat.person.is_owner().then_some(Name::Tasks));
    let mut card = visit.card(msg!("settings"));
    for name in &names {
        let setting = name.current(visit.tx, &visit.chat.person).await?;
        card = card.line(visit.text(setting.describe(visit.tx.now)));
    }
    let button = |name: &Name| visit.button(msg!("setting-name", name = *name), Press::Change { name: *name });
    let card = names.chunks(2).fold(card, |card, pair| card.row(pair.iter().map(button)));
    visit.send(card).await
}

async fn ask(visit: &mut Visit<'_>, name: Name) -> Result<()> {
    let current = name.current(visit.tx, &visit.chat.person).await?.describe(visit.tx.now);
    let choices = match name {
        Name::Language => {
            let choice = |language: Language| {
                visit.button(msg!("language-name", language = language), Setting::Language(language))
            };
            vec![choice(Language::En), choice(Language::Ru)]
        }
        Name::Quiet => vec![visit.button(msg!("button-turn-off"), Setting::Quiet(None))],
        Name::Timezone | Name::Tasks => Vec::new(),
    };
    awaited::expect(visit, Awaited::Setting(name)).await?;
    visit.show(visit.card(current).line(visit.text(name.hint())).row(choices)).await
}
