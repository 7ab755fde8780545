//! `/settings`.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::{
    account::preferences::{Preference, PreferenceName},
    attention::NoticeButton,
    bot_commands::{
        CommandContext,
        pending_prompt::{self, PendingPrompt},
    },
    team::{TopicRoute, Volume},
    wording::locale::Language,
};

/// Asks for a new value of a setting, or confirms the time zone.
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

/// Takes the words as the setting's new value. False for a sentence, which is ordinary chat.
pub async fn answer(
    ctx: &mut CommandContext<'_>,
    name: PreferenceName,
    words: &str,
) -> Result<bool> {
    let setting = name.parse(words);
    if setting.is_err() && words.split_whitespace().count() > 4 {
        return Ok(false);
    }
    set(ctx, setting?).await?;
    Ok(true)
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
    if ctx.chat.person.is_owner() {
        names.extend([
            PreferenceName::Tasks,
            PreferenceName::Engine,
            PreferenceName::Outside,
        ]);
    }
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
    card = card.pairs(names.iter().map(button));
    // A topic that is muted has no notices left to undo that from.
    for (&topic, &route) in &ctx.chat.person.notification_prefs.lanes {
        if route == TopicRoute::Direct {
            continue;
        }
        let label = msg!("button-restore-topic", topic = msg!("topic", topic = topic));
        let restore = ctx.button(label, Preference::Lane(topic, TopicRoute::Direct));
        let line = Preference::Lane(topic, route).describe(ctx.tx.now);
        card = card.line(ctx.text(line)).row([restore]);
    }
    ctx.send(card).await
}

/// Offers, from under a notice, to send its topic directly, to the digest or nowhere.
pub async fn offer_routes(
    ctx: &mut CommandContext<'_>,
    NoticeButton::Options { topic }: NoticeButton,
) -> Result<()> {
    if topic.is_critical() {
        refuse!("topic-critical", topic = topic);
    }
    let current = ctx.chat.person.notification_prefs.route_of(topic);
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
