//! The settings that a person changes in words or with `/settings`, and what follows from each change.

use anyhow::Result;
use chrono::NaiveTime;
use chrono_tz::Tz;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::Url;

use crate::{
    attention::{About, Post, plan_digest},
    audit::{Act, Actor},
    card,
    clock::Moment,
    locale,
    locale::{Language, Msg},
    signing,
    store::{Conn, Json, Tx, facts::Fact},
    team::{Lane, Outside, Person, Quiet, Topic, Volume},
    text,
    triggers::{Trigger, phrase},
    work::slots,
    zone,
};

const MOST_DIGESTS: usize = 6;
const MOST_NOTICES: i64 = 600;

text_enum! {
    #[derive(JsonSchema)]
    pub enum Name { Timezone, Language, Quiet, Digest, Notices, Volume, Tasks, Engine, #[schemars(skip)] Outside }
}

/// A setting with its value. As a button's action, it sets that value.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "setting", content = "value", rename_all = "snake_case")]
pub enum Setting {
    Timezone(Tz),
    Language(Language),
    Quiet(Option<Quiet>),
    /// How many tasks the hub runs at once.
    Tasks(i64),
    /// How many of them one engine runs on one computer.
    Engine(i64),
    Digest(Vec<NaiveTime>),
    /// How many urgent ones a trigger may send in an hour.
    Notices(i64),
    Volume(Volume),
    Outside(Option<Outside>),
    /// Where a type of notice goes.
    Lane(Topic, Lane),
}

impl Name {
    /// The setting that typed words begin with, in either language, and the rest of them.
    pub fn split(typed: &str) -> Option<(Name, &str)> {
        let names = [
            (Name::Timezone, "time zone|часовой пояс|timezone|zone|tz|пояс|таймзона"),
            (Name::Language, "language|lang|язык"),
            (Name::Quiet, "quiet hours|тихие часы|quiet|тишина"),
            (Name::Engine, "tasks per engine|engine|задач на движок|движок"),
            (Name::Tasks, "tasks|задачи|задач"),
            (Name::Digest, "digest times|digests|digest|дайджесты|дайджест|сводки|сводка"),
            (Name::Notices, "notices per hour|notices|уведомлений в час|уведомления|уведомлений"),
            (Name::Volume, "volume|подробность|громкость"),
            (Name::Outside, "outside address|outside|внешний адрес"),
        ];
        names.iter().flat_map(|(name, words)| words.split('|').map(|word| (*name, word))).find_map(|(name, word)| {
            let (start, rest) = typed.split_at_checked(word.len())?;
            let is_whole_word = text::fold(start) == word && !rest.starts_with(char::is_alphanumeric);
            is_whole_word.then(|| (name, rest.trim_start_matches([' ', ':', '='])))
        })
    }

    pub fn parse(self, typed: &str) -> Result<Setting> {
        let typed = typed.trim();
        let is_off = text::is("off|none|no|выкл|нет|выключить|отключить", &text::fold(typed));
        let setting = match self {
            Name::Digest => phrase::read_times(typed).filter(|times| times.len() <= MOST_DIGESTS).map(Setting::Digest),
            Name::Notices => {
                typed.parse().ok().filter(|count| (1..=MOST_NOTICES).contains(count)).map(Setting::Notices)
            }
            Name::Volume => {
                let names = [
                    (Volume::Calm, "calm|quiet|спокойн*|тих*"),
                    (Volume::Normal, "normal|обычн*|нормальн*"),
                    (Volume::Detailed, "detailed|подробн*"),
                ];
                names
                    .iter()
                    .find(|(_, names)| text::is(names, &text::fold(typed)))
                    .map(|(volume, _)| Setting::Volume(*volume))
            }
            Name::Outside if is_off => Some(Setting::Outside(None)),
            Name::Outside => {
                let url = Url::parse(typed).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
                url.map(|url| Setting::Outside(Some(Outside { url, secret: signing::new_secret() })))
            }
            Name::Timezone => zone::parse(typed).map(Setting::Timezone),
            Name::Language => Language::named(typed).map(Setting::Language),
            Name::Engine => typed.parse().ok().filter(|count| (1..=slots::MOST).contains(count)).map(Setting::Engine),
            Name::Tasks => typed.parse().ok().filter(|count| (1..=slots::MOST).contains(count)).map(Setting::Tasks),
            Name::Quiet => match text::fold(typed).as_str() {
                _ if is_off => Some(Setting::Quiet(None)),
                "on" | "вкл" | "включить" => Some(Setting::Quiet(Some(Quiet::default()))),
                hours => phrase::read_hours(hours)
                    .filter(|(from, until)| from != until)
                    .map(|(from, until)| Setting::Quiet(Some(Quiet { from, until }))),
            },
        };
        Ok(setting.ok_or_else(|| msg!("setting-unreadable", value = text::line(typed, 40), hint = self.hint()))?)
    }

    pub fn hint(self) -> Msg {
        msg!(
            "setting-hint",
            name = self,
            most = if matches!(self, Name::Tasks | Name::Engine) { slots::MOST } else { MOST_NOTICES }
        )
    }

    pub async fn current(self, conn: &mut Conn, person: &Person) -> Result<Setting> {
        Ok(match self {
            Name::Timezone => Setting::Timezone(person.zone),
            Name::Language => Setting::Language(person.language),
            Name::Quiet => Setting::Quiet(*person.quiet),
            Name::Digest => Setting::Digest(person.habits.digests.clone()),
            Name::Notices => Setting::Notices(person.habits.per_hour),
            Name::Volume => Setting::Volume(person.habits.volume),
            Name::Outside => Setting::Outside(person.habits.outside.clone()),
            Name::Engine => Setting::Engine(slots::for_engine(conn).await?),
            Name::Tasks => Setting::Tasks(slots::count(conn).await?),
        })
    }
}

impl Setting {
    /// The same setting, as it is stored.
    async fn stored(&self, conn: &mut Conn, person: &Person) -> Result<Setting> {
        let name = match self {
            Setting::Timezone(_) => Name::Timezone,
            Setting::Language(_) => Name::Language,
            Setting::Quiet(_) => Name::Quiet,
            Setting::Engine(_) => Name::Engine,
            Setting::Tasks(_) => Name::Tasks,
            Setting::Digest(_) => Name::Digest,
            Setting::Notices(_) => Name::Notices,
            Setting::Volume(_) => Name::Volume,
            Setting::Outside(_) => Name::Outside,
            Setting::Lane(topic, _) => return Ok(Setting::Lane(*topic, person.habits.lane(*topic))),
        };
        name.current(conn, person).await
    }

    pub fn describe(&self, now: Moment) -> Msg {
        match self {
            Setting::Timezone(zone) => {
                msg!("setting-timezone", zone = zone::name(*zone), time = now.local(*zone).format("%H:%M").to_string())
            }
            Setting::Language(language) => msg!("setting-language", language = *language),
            Setting::Quiet(Some(hours)) => msg!("setting-quiet", hours = hours.to_string()),
            Setting::Quiet(None) => msg!("setting-quiet-off"),
            Setting::Engine(count) => msg!("setting-engine", count = *count),
            Setting::Tasks(count) => msg!("setting-tasks", count = *count),
            Setting::Digest(times) => msg!("setting-digest", times = locale::times(times)),
            Setting::Notices(count) => msg!("setting-notices", count = *count),
            Setting::Volume(volume) => msg!("setting-volume", volume = msg!("volume", volume = *volume)),
            // The rest of the address is often a secret.
            Setting::Outside(Some(outside)) => {
                msg!("setting-outside", host = outside.url.host_str().unwrap_or_default())
            }
            Setting::Outside(None) => msg!("setting-outside-off"),
            Setting::Lane(topic, lane) => msg!("setting-lane", topic = msg!("topic", topic = *topic), lane = *lane),
        }
    }

    /// Stores it, and returns the receipt.
    pub async fn apply(self, tx: &mut Tx, by: &Actor, person: &mut Person) -> Result<Post> {
        *person = Person::load(tx, person.id).await?;
        let (before, mut moved) = (self.stored(tx, person).await?, 0);
        if matches!(self, Setting::Tasks(_) | Setting::Engine(_) | Setting::Outside(_)) {
            person.must_be_owner()?;
        }
        match self.clone() {
            Setting::Language(language) => (person.language, person.language_chosen) = (language, true),
            Setting::Quiet(hours) => person.quiet = Json(hours),
            Setting::Timezone(zone) if zone == person.zone => {}
            Setting::Timezone(zone) => {
                person.zone = zone;
                moved = Trigger::follow_zone(tx, person).await?;
            }
            Setting::Tasks(count) => slots::set(tx, Fact::TaskSlots, count).await?,
            Setting::Engine(count) => slots::set(tx, Fact::EngineSlots, count).await?,
            Setting::Digest(times) => person.habits.0.digests = times,
            Setting::Notices(count) => person.habits.0.per_hour = count,
            Setting::Volume(volume) => person.habits.0.volume = volume,
            Setting::Outside(outside) => person.habits.0.outside = outside,
            Setting::Lane(topic, _) if topic.is_critical() => refuse!("topic-critical", topic = topic),
            Setting::Lane(topic, lane) => drop(person.habits.0.lanes.insert(topic, lane)),
        }
        person.save(tx).await?;
        plan_digest(tx, person).await?;

        let (language, stored) = (person.language, self.stored(tx, person).await?);
        if before != stored {
            by.did(tx, Act::ChangedSetting, &stored.describe(tx.now).to_string()).await?;
        }
        let (mut card, mut about) = (language.receipt(stored.describe(tx.now)), None);
        if moved > 0 {
            card = card.line(msg!("setting-moved", count = moved).markdown(language));
        } else if let Setting::Outside(Some(outside)) = &stored {
            card = card.line(msg!("outside-secret").markdown(language)).line(card::verbatim(&outside.secret));
            about = Some(About::Secret);
        }
        Ok(Post { about, ..card.row((before != self).then(|| language.button(msg!("button-undo"), before))).into() })
    }
}
