//! Reads a setting's name and value as a person types them, in either language.

use anyhow::Result;
use url::Url;

use super::{Preference, PreferenceName};
use crate::{
    security::signing,
    team::{NoticeWebhook, QuietHours, Volume},
    text,
    time::zone,
    triggers::phrase,
    wording::locale::{Language, Msg},
    work::slots,
};

const MAX_DIGESTS: usize = 6;
const MAX_NOTICES: i64 = 600;

/// The words for each setting. Where one begins with another, the longer comes first.
const NAMES: [(PreferenceName, &str); 9] = [
    (
        PreferenceName::Timezone,
        "time zone|часовой пояс|timezone|zone|tz|пояс|таймзона",
    ),
    (PreferenceName::Language, "language|lang|язык"),
    (PreferenceName::Quiet, "quiet hours|тихие часы|quiet|тишина"),
    (
        PreferenceName::Engine,
        "tasks per engine|engine|задач на движок|движок",
    ),
    (PreferenceName::Tasks, "tasks|задачи|задач"),
    (
        PreferenceName::Digest,
        "digest times|digests|digest|дайджесты|дайджест|сводки|сводка",
    ),
    (
        PreferenceName::Notices,
        "notices per hour|notices|уведомлений в час|уведомления|уведомлений",
    ),
    (PreferenceName::Volume, "volume|подробность|громкость"),
    (
        PreferenceName::Outside,
        "outside address|outside|внешний адрес",
    ),
];

impl PreferenceName {
    /// The setting that typed words begin with, and the rest of them.
    pub fn split(typed: &str) -> Option<(PreferenceName, &str)> {
        NAMES.into_iter().find_map(|(name, words)| {
            let rest = words.split('|').find_map(|word| strip_word(typed, word))?;
            Some((name, rest.trim_start_matches([' ', ':', '='])))
        })
    }

    pub fn parse(self, typed: &str) -> Result<Preference> {
        let typed = typed.trim();
        let preference = match self {
            PreferenceName::Timezone => zone::parse(typed).map(Preference::Timezone),
            PreferenceName::Language => Language::named(typed).map(Preference::Language),
            PreferenceName::Quiet if is_off(typed) => Some(Preference::Quiet(None)),
            PreferenceName::Quiet => quiet_hours(typed).map(|hours| Preference::Quiet(Some(hours))),
            PreferenceName::Digest => phrase::read_times(typed)
                .filter(|times| times.len() <= MAX_DIGESTS)
                .map(Preference::Digest),
            PreferenceName::Notices => count(typed, MAX_NOTICES).map(Preference::Notices),
            PreferenceName::Volume => volume(typed).map(Preference::Volume),
            PreferenceName::Tasks => count(typed, slots::MAX_SLOTS).map(Preference::Tasks),
            PreferenceName::Engine => count(typed, slots::MAX_SLOTS).map(Preference::Engine),
            PreferenceName::Outside if is_off(typed) => Some(Preference::Outside(None)),
            PreferenceName::Outside => webhook(typed).map(|hook| Preference::Outside(Some(hook))),
        };
        let Some(preference) = preference else {
            refuse!(
                "setting-unreadable",
                value = text::line(typed, 40),
                hint = self.hint()
            );
        };
        Ok(preference)
    }

    /// What can be typed as its value.
    pub fn hint(self) -> Msg {
        let counts_slots = matches!(self, PreferenceName::Tasks | PreferenceName::Engine);
        let most = if counts_slots {
            slots::MAX_SLOTS
        } else {
            MAX_NOTICES
        };
        msg!("setting-hint", name = self, most = most)
    }
}

/// What follows `word`, if the text begins with it as a whole word.
fn strip_word<'a>(typed: &'a str, word: &str) -> Option<&'a str> {
    let (start, rest) = typed.split_at_checked(word.len())?;
    let is_whole_word = text::fold(start) == word && !rest.starts_with(char::is_alphanumeric);
    is_whole_word.then_some(rest)
}

fn is_off(typed: &str) -> bool {
    text::matches_any(
        "off|none|no|выкл|нет|выключить|отключить",
        &text::fold(typed),
    )
}

fn count(typed: &str, max: i64) -> Option<i64> {
    typed.parse().ok().filter(|count| (1..=max).contains(count))
}

fn volume(typed: &str) -> Option<Volume> {
    let typed = text::fold(typed);
    let volumes = [
        (Volume::Calm, "calm|quiet|спокойн*|тих*"),
        (Volume::Normal, "normal|обычн*|нормальн*"),
        (Volume::Detailed, "detailed|подробн*"),
    ];
    volumes
        .into_iter()
        .find(|(_, names)| text::matches_any(names, &typed))
        .map(|(volume, _)| volume)
}

fn quiet_hours(typed: &str) -> Option<QuietHours> {
    let typed = text::fold(typed);
    if matches!(typed.as_str(), "on" | "вкл" | "включить") {
        return Some(QuietHours::default());
    }
    let (from, until) = phrase::read_hours(&typed)?;
    (from != until).then_some(QuietHours { from, until })
}

/// The address, with a new secret to sign its calls.
fn webhook(typed: &str) -> Option<NoticeWebhook> {
    let url = Url::parse(typed).ok()?;
    if !matches!(url.scheme(), "http" | "https") {
        return None;
    }
    Some(NoticeWebhook {
        url,
        secret: signing::new_secret(),
    })
}
