//! The settings that a person changes in words or with `/settings`, and what follows from each change.

use anyhow::Result;
use chrono_tz::Tz;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    card::Card,
    clock::Moment,
    locale::{Language, Msg},
    store::{Conn, Json, Tx},
    team::{Person, Quiet},
    text,
    triggers::{Trigger, phrase},
    work::slots,
    zone,
};

text_enum! {
    #[derive(JsonSchema)]
    pub enum Name { Timezone, Language, Quiet, Tasks }
}

/// A setting with its value. As a button's action, it sets that value.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "setting", content = "value", rename_all = "snake_case")]
pub enum Setting {
    Timezone(Tz),
    Language(Language),
    Quiet(Option<Quiet>),
    /// How many tasks the hub runs at once.
    Tasks(i64),
}

impl Name {
    /// The setting that typed words begin with, in either language, and the rest of them.
    pub fn split(typed: &str) -> Option<(Name, &str)> {
        let names = [
            (Name::Timezone, "time zone|часовой пояс|timezone|zone|tz|пояс|таймзона"),
            (Name::Language, "language|lang|язык"),
            (Name::Quiet, "quiet hours|тихие часы|quiet|тишина"),
            (Name::Tasks, "tasks|задачи|задач"),
        ];
        names.iter().flat_map(|(name, words)| words.split('|').map(|word| (*name, word))).find_map(|(name, word)| {
            let (start, rest) = typed.split_at_checked(word.len())?;
            let is_whole_word = text::fold(start) == word && !rest.starts_with(char::is_alphanumeric);
            is_whole_word.then(|| (name, rest.trim_start_matches([' ', ':', '='])))
        })
    }

    pub fn parse(self, typed: &str) -> Result<Setting> {
        let typed = typed.trim();
        let setting = match self {
            Name::Timezone => zone::parse(typed).map(Setting::Timezone),
            Name::Language => Language::named(typed).map(Setting::Language),
            Name::Tasks => typed.parse().ok().filter(|count| (1..=slots::MOST).contains(count)).map(Setting::Tasks),
            Name::Quiet => match text::fold(typed).as_str() {
                "off" | "none" | "no" | "выкл" | "нет" | "выключить" | "отключить" => {
                    Some(Setting::Quiet(None))
                }
                "on" | "вкл" | "включить" => Some(Setting::Quiet(Some(Quiet::default()))),
                hours => phrase::read_hours(hours)
                    .filter(|(from, until)| from != until)
                    .map(|(from, until)| Setting::Quiet(Some(Quiet { from, until }))),
            },
        };
        Ok(setting.ok_or_else(|| msg!("setting-unreadable", value = text::line(typed, 40), hint = self.hint()))?)
    }

    pub fn hint(self) -> Msg {
        msg!("setting-hint", name = self, most = slots::MOST)
    }

    pub async fn current(self, conn: &mut Conn, person: &Person) -> Result<Setting> {
        Ok(match self {
            Name::Timezone => Setting::Timezone(person.zone),
            Name::Language => Setting::Language(person.language),
            Name::Quiet => Setting::Quiet(*person.quiet),
            Name::Tasks => Setting::Tasks(slots::count(conn).await?),
        })
    }
}

impl Setting {
    fn name(self) -> Name {
        match self {
            Setting::Timezone(_) => Name::Timezone,
            Setting::Language(_) => Name::Language,
            Setting::Quiet(_) => Name::Quiet,
            Setting::Tasks(_) => Name::Tasks,
        }
    }

    pub fn describe(self, now: Moment) -> Msg {
        match self {
            Setting::Timezone(zone) => {
                msg!("setting-timezone", zone = zone::name(zone), time = now.local(zone).format("%H:%M").to_string())
            }
            Setting::Language(language) => msg!("setting-language", language = language),
            Setting::Quiet(Some(hours)) => msg!("setting-quiet", hours = hours.to_string()),
            Setting::Quiet(None) => msg!("setting-quiet-off"),
            Setting::Tasks(count) => msg!("setting-tasks", count = count),
        }
    }

    /// Stores it, and returns the receipt.
    pub async fn apply(self, tx: &mut Tx, person: &mut Person) -> Result<Card> {
        *person = Person::load(tx, person.id).await?;
        let before = self.name().current(tx, person).await?;
        let mut moved = 0;
        match self {
            Setting::Language(language) => (person.language, person.language_chosen) = (language, true),
            Setting::Quiet(hours) => person.quiet = Json(hours),
            Setting::Timezone(zone) if zone == person.zone => {}
            Setting::Timezone(zone) => {
                person.zone = zone;
                moved = Trigger::follow_zone(tx, person).await?;
            }
            Setting::Tasks(count) => {
                person.must_be_owner()?;
                slots::set(tx, count).await?;
            }
        }
        person.save(tx).await?;

        let language = person.language;
        let mut card = language.receipt(self.name().current(tx, person).await?.describe(tx.now));
        if moved > 0 {
            card = card.line(msg!("setting-moved", count = moved).markdown(language));
        }
        Ok(card.row((before != self).then(|| language.button(msg!("button-undo"), before))))
    }
}
