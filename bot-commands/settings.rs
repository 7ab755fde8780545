//! `/settings`.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{
    CommandContext,
    pending_prompt::{self, PendingPrompt},
};
use crate::{
    account::preferences::{Preference, PreferenceName},
    team::{NoticeTopic, TopicRoute, Volume},
    wording::locale::Language,
};

#[derive(Serialize, Deserialize)]
#[serde(tag = "settings", rename_all = "snake_case")]
pub enum SettingsButton {
    Change { name: PreferenceName },
    KeepZone,
}

pub async fn command(ctx: &mut CommandContext<'_>, typed: &str) -> Result<()> {
    ctx.chat.must_be_private()?;
    match PreferenceName::split(typed) {
        Some((name, "")) => ask(ctx, name).await,
        Some((name, value)) => set(ctx, name.parse(value)?).await,
        None if typed.is_empty() => overview(ctx).await,
        None => refuse!("settings-unknown"),
    }
}

pub async fn press(ctx: &mut CommandContext<'_>, press: SettingsButton) -> Result<()> {
    match press {
        SettingsButton::Change { name } => ask(ctx, name).await,
        SettingsButton::KeepZone => {
            ctx.close(None).await?;
            set(ctx, Preference::Timezone(ctx.chat.person.zone)).await
        }
    }
}

pub async fn set(ctx: &mut CommandContext<'_>, setting: Preference) -> Result<()> {
    let receipt = setting
        .apply(ctx.tx, &ctx.chat.actor(), &mut ctx.chat.person)
        .await?;
    ctx.show(receipt).await
}

async fn overview(ctx: &mut CommandContext<'_>) -> Result<()> {
    let mut names = vec![
        PreferenceName::Timezone,
        PreferenceName::Language,
        PreferenceName::Quiet,
        PreferenceName::Digest,
        PreferenceName::Notices,
        PreferenceName::Volume,
    ];
    names.extend(
        [
            PreferenceName::Tasks,
            PreferenceName::Engine,
            PreferenceName::Outside,
        ]
        .into_iter()
        .filter(|_| ctx.chat.person.is_owner()),
    );
    let mut card = ctx.card(msg!("settings"));
    for name in &names {
        let setting = name.current(ctx.tx, &ctx.chat.person).await?;
        card = card.line(ctx.text(setting.describe(ctx.tx.now)));
    }
    let button = |name: &PreferenceName| {
        ctx.button(
            msg!("setting-name", name = *name),
            SettingsButton::Change { name: *name },
        )
    };
    let card = card.pairs(names.iter().map(button));
    // A type that is muted has no notices left to undo that from.
    let moved = ctx
        .chat
        .person
        .notification_prefs
        .lanes
        .iter()
        .filter(|(_, lane)| **lane != TopicRoute::Direct);
    let card = moved.fold(card, |card, (topic, lane)| {
        let restore = ctx.button(
            msg!(
                "button-restore-topic",
                topic = msg!("topic", topic = *topic)
            ),
            Preference::Lane(*topic, TopicRoute::Direct),
        );
        card.line(ctx.text(Preference::Lane(*topic, *lane).describe(ctx.tx.now)))
            .row([restore])
    });
    ctx.send(card).await
}

/// From under a notice.
pub async fn offer_lanes(ctx: &mut CommandContext<'_>, topic: NoticeTopic) -> Result<()> {
    if topic.is_critical() {
        refuse!("topic-critical", topic = topic);
    }
    let current = ctx.chat.person.notification_prefs.lane(topic);
    let choice = |lane: TopicRoute| {
        ctx.button(
            msg!("button-lane", lane = lane),
            Preference::Lane(topic, lane),
        )
        .current(lane == current)
    };
    let card = ctx.card(Preference::Lane(topic, current).describe(ctx.tx.now));
    ctx.send(card.row([TopicRoute::Direct, TopicRoute::Digest, TopicRoute::Muted].map(choice)))
        .await
}

async fn ask(ctx: &mut CommandContext<'_>, name: PreferenceName) -> Result<()> {
    let current = name
        .current(ctx.tx, &ctx.chat.person)
        .await?
        .describe(ctx.tx.now);
    let choices = match name {
        PreferenceName::Language => {
            let choice = |language: Language| {
                ctx.button(
                    msg!("language-name", language = language),
                    Preference::Language(language),
                )
            };
            vec![choice(Language::En), choice(Language::Ru)]
        }
        PreferenceName::Quiet => vec![ctx.button(msg!("button-turn-off"), Preference::Quiet(None))],
        PreferenceName::Outside => {
            vec![ctx.button(msg!("button-turn-off"), Preference::Outside(None))]
        }
        PreferenceName::Volume => {
            let choice = |volume: Volume| {
                ctx.button(msg!("volume", volume = volume), Preference::Volume(volume))
            };
            [Volume::Calm, Volume::Normal, Volume::Detailed]
                .map(choice)
                .into()
        }
        PreferenceName::Timezone
        | PreferenceName::Tasks
        | PreferenceName::Engine
        | PreferenceName::Digest
        | PreferenceName::Notices => Vec::new(),
    };
    pending_prompt::expect(ctx, PendingPrompt::Setting(name)).await?;
    ctx.show(ctx.card(current).line(ctx.text(name.hint())).row(choices))
        .await
}
