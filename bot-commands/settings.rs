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
    team::{Lane, Topic, Volume},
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
    let receipt = setting.apply(visit.tx, &visit.chat.actor(), &mut visit.chat.person).await?;
    visit.show(receipt).await
}

async fn overview(visit: &mut Visit<'_>) -> Result<()> {
    let mut names = vec![Name::Timezone, Name::Language, Name::Quiet, Name::Digest, Name::Notices, Name::Volume];
    names.extend([Name::Tasks, Name::Engine, Name::Outside].into_iter().filter(|_| visit.chat.person.is_owner()));
    let mut card = visit.card(msg!("settings"));
    for name in &names {
        let setting = name.current(visit.tx, &visit.chat.person).await?;
        card = card.line(visit.text(setting.describe(visit.tx.now)));
    }
    let button = |name: &Name| visit.button(msg!("setting-name", name = *name), Press::Change { name: *name });
    let card = card.pairs(names.iter().map(button));
    // A type that is muted has no notices left to undo that from.
    let moved = visit.chat.person.habits.lanes.iter().filter(|(_, lane)| **lane != Lane::Direct);
    let card = moved.fold(card, |card, (topic, lane)| {
        let restore = visit.button(
            msg!("button-restore-topic", topic = msg!("topic", topic = *topic)),
            Setting::Lane(*topic, Lane::Direct),
        );
        card.line(visit.text(Setting::Lane(*topic, *lane).describe(visit.tx.now))).row([restore])
    });
    visit.send(card).await
}

/// From under a notice.
pub async fn offer_lanes(visit: &mut Visit<'_>, topic: Topic) -> Result<()> {
    if topic.is_critical() {
        refuse!("topic-critical", topic = topic);
    }
    let current = visit.chat.person.habits.lane(topic);
    let choice = |lane: Lane| {
        visit.button(msg!("button-lane", lane = lane), Setting::Lane(topic, lane)).current(lane == current)
    };
    let card = visit.card(Setting::Lane(topic, current).describe(visit.tx.now));
    visit.send(card.row([Lane::Direct, Lane::Digest, Lane::Muted].map(choice))).await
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
        Name::Outside => vec![visit.button(msg!("button-turn-off"), Setting::Outside(None))],
        Name::Volume => {
            let choice = |volume: Volume| visit.button(msg!("volume", volume = volume), Setting::Volume(volume));
            [Volume::Calm, Volume::Normal, Volume::Detailed].map(choice).into()
        }
        Name::Timezone | Name::Tasks | Name::Engine | Name::Digest | Name::Notices => Vec::new(),
    };
    awaited::expect(visit, Awaited::Setting(name)).await?;
    visit.show(visit.card(current).line(visit.text(name.hint())).row(choices)).await
}
