//! The settings that a person changes in words or with `/settings`, and what follows from each
//! change.

use anyhow::Result;
use chrono::NaiveTime;
use chrono_tz::Tz;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::Url;

use crate::{
    accounting::audit::{Actor, AuditAction},
    attention::{MessageSubject, NewMessage, plan_digest},
    display::card,
    security::signing,
    store::{Conn, Json, Tx, facts::Fact},
    team::{NoticeTopic, NoticeWebhook, Person, QuietHours, TopicRoute, Volume},
    text,
    time::{clock::Timestamp, zone},
    triggers::{Trigger, phrase},
    wording::{
        locale,
        locale::{Language, Msg},
    },
    work::slots,
};

const MAX_DIGESTS: usize = 6;
const MAX_NOTICES: i64 = 600;

text_enum! {
    #[derive(JsonSchema)]
    pub enum PreferenceName { Timezone, Language, Quiet, Digest, Notices, Volume, Tasks, Engine, #[schemars(skip)] Outside }
}

/// A setting with its value. As a button's action, it sets that value.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "setting", content = "value", rename_all = "snake_case")]
pub enum Preference {
    Timezone(Tz),
    Language(Language),
    Quiet(Option<QuietHours>),
    /// How many tasks the hub runs at once.
    Tasks(i64),
    /// How many of them one engine runs on one computer.
    Engine(i64),
    Digest(Vec<NaiveTime>),
    /// How many urgent ones a trigger may send in an hour.
    Notices(i64),
    Volume(Volume),
    Outside(Option<NoticeWebhook>),
    /// Where a type of notice goes.
    Lane(NoticeTopic, TopicRoute),
}

impl PreferenceName {
    /// The setting that typed words begin with, in either language, and the rest of them.
    pub fn split(typed: &str) -> Option<(PreferenceName, &str)> {
        let names = [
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
        names
            .iter()
            .flat_map(|(name, words)| words.split('|').map(|word| (*name, word)))
            .find_map(|(name, word)| {
                let (start, rest) = typed.split_at_checked(word.len())?;
                let is_whole_word =
                    text::fold(start) == word && !rest.starts_with(char::is_alphanumeric);
                is_whole_word.then(|| (name, rest.trim_start_matches([' ', ':', '='])))
            })
    }

    pub fn parse(self, typed: &str) -> Result<Preference> {
        let typed = typed.trim();
        let is_off = text::matches_any(
            "off|none|no|выкл|нет|выключить|отключить",
            &text::fold(typed),
        );
        let setting = match self {
            PreferenceName::Digest => phrase::read_times(typed)
                .filter(|times| times.len() <= MAX_DIGESTS)
                .map(Preference::Digest),
            PreferenceName::Notices => typed
                .parse()
                .ok()
                .filter(|count| (1..=MAX_NOTICES).contains(count))
                .map(Preference::Notices),
            PreferenceName::Volume => {
                let names = [
                    (Volume::Calm, "calm|quiet|спокойн*|тих*"),
                    (Volume::Normal, "normal|обычн*|нормальн*"),
                    (Volume::Detailed, "detailed|подробн*"),
                ];
                names
                    .iter()
                    .find(|(_, names)| text::matches_any(names, &text::fold(typed)))
                    .map(|(volume, _)| Preference::Volume(*volume))
            }
            PreferenceName::Outside if is_off => Some(Preference::Outside(None)),
            PreferenceName::Outside => {
                let url = Url::parse(typed)
                    .ok()
                    .filter(|url| matches!(url.scheme(), "http" | "https"));
                url.map(|url| {
                    Preference::Outside(Some(NoticeWebhook {
                        url,
                        secret: signing::new_secret(),
                    }))
                })
            }
            PreferenceName::Timezone => zone::parse(typed).map(Preference::Timezone),
            PreferenceName::Language => Language::named(typed).map(Preference::Language),
            PreferenceName::Engine => typed
                .parse()
                .ok()
                .filter(|count| (1..=slots::MAX_SLOTS).contains(count))
                .map(Preference::Engine),
            PreferenceName::Tasks => typed
                .parse()
                .ok()
                .filter(|count| (1..=slots::MAX_SLOTS).contains(count))
                .map(Preference::Tasks),
            PreferenceName::Quiet => match text::fold(typed).as_str() {
                _ if is_off => Some(Preference::Quiet(None)),
                "on" | "вкл" | "включить" => {
                    Some(Preference::Quiet(Some(QuietHours::default())))
                }
                hours => phrase::read_hours(hours)
                    .filter(|(from, until)| from != until)
                    .map(|(from, until)| Preference::Quiet(Some(QuietHours { from, until }))),
            },
        };
        Ok(setting.ok_or_else(|| {
            msg!(
                "setting-unreadable",
                value = text::line(typed, 40),
                hint = self.hint()
            )
        })?)
    }

    pub fn hint(self) -> Msg {
        msg!(
            "setting-hint",
            name = self,
            most = if matches!(self, PreferenceName::Tasks | PreferenceName::Engine) {
                slots::MAX_SLOTS
            } else {
                MAX_NOTICES
            }
        )
    }

    pub async fn current(self, conn: &mut Conn, person: &Person) -> Result<Preference> {
        Ok(match self {
            PreferenceName::Timezone => Preference::Timezone(person.zone),
            PreferenceName::Language => Preference::Language(person.language),
            PreferenceName::Quiet => Preference::Quiet(*person.quiet),
            PreferenceName::Digest => Preference::Digest(person.notification_prefs.digests.clone()),
            PreferenceName::Notices => Preference::Notices(person.notification_prefs.per_hour),
            PreferenceName::Volume => Preference::Volume(person.notification_prefs.volume),
            PreferenceName::Outside => {
                Preference::Outside(person.notification_prefs.outside.clone())
            }
            PreferenceName::Engine => Preference::Engine(slots::for_engine(conn).await?),
            PreferenceName::Tasks => Preference::Tasks(slots::count(conn).await?),
        })
    }
}

impl Preference {
    /// The same setting, as it is stored.
    async fn stored(&self, conn: &mut Conn, person: &Person) -> Result<Preference> {
        let name = match self {
            Preference::Timezone(_) => PreferenceName::Timezone,
            Preference::Language(_) => PreferenceName::Language,
            Preference::Quiet(_) => PreferenceName::Quiet,
            Preference::Engine(_) => PreferenceName::Engine,
            Preference::Tasks(_) => PreferenceName::Tasks,
            Preference::Digest(_) => PreferenceName::Digest,
            Preference::Notices(_) => PreferenceName::Notices,
            Preference::Volume(_) => PreferenceName::Volume,
            Preference::Outside(_) => PreferenceName::Outside,
            Preference::Lane(topic, _) => {
                return Ok(Preference::Lane(
                    *topic,
                    person.notification_prefs.lane(*topic),
                ));
            }
        };
        name.current(conn, person).await
    }

    pub fn describe(&self, now: Timestamp) -> Msg {
        match self {
            Preference::Timezone(zone) => {
                msg!(
                    "setting-timezone",
                    zone = zone::name(*zone),
                    time = now.local(*zone).format("%H:%M").to_string()
                )
            }
            Preference::Language(language) => msg!("setting-language", language = *language),
            Preference::Quiet(Some(hours)) => msg!("setting-quiet", hours = hours.to_string()),
            Preference::Quiet(None) => msg!("setting-quiet-off"),
            Preference::Engine(count) => msg!("setting-engine", count = *count),
            Preference::Tasks(count) => msg!("setting-tasks", count = *count),
            Preference::Digest(times) => msg!("setting-digest", times = locale::times(times)),
            Preference::Notices(count) => msg!("setting-notices", count = *count),
            Preference::Volume(volume) => {
                msg!("setting-volume", volume = msg!("volume", volume = *volume))
            }
            // The rest of the address is often a secret.
            Preference::Outside(Some(outside)) => {
                msg!(
                    "setting-outside",
                    host = outside.url.host_str().unwrap_or_default()
                )
            }
            Preference::Outside(None) => msg!("setting-outside-off"),
            Preference::Lane(topic, lane) => msg!(
                "setting-lane",
                topic = msg!("topic", topic = *topic),
                lane = *lane
            ),
        }
    }

    /// Stores it, and returns the receipt.
    pub async fn apply(self, tx: &mut Tx, by: &Actor, person: &mut Person) -> Result<NewMessage> {
        *person = Person::load(tx, person.id).await?;
        let before = self.stored(tx, person).await?;
        let mut moved = 0;
        if matches!(
            self,
            Preference::Tasks(_) | Preference::Engine(_) | Preference::Outside(_)
        ) {
            person.must_be_owner()?;
        }
        match self.clone() {
            Preference::Language(language) => {
                (person.language, person.language_chosen) = (language, true)
            }
            Preference::Quiet(hours) => person.quiet = Json(hours),
            Preference::Timezone(zone) if zone == person.zone => {}
            Preference::Timezone(zone) => {
                person.zone = zone;
                moved = Trigger::follow_zone(tx, person).await?;
            }
            Preference::Tasks(count) => slots::set(tx, Fact::TaskSlots, count).await?,
            Preference::Engine(count) => slots::set(tx, Fact::EngineSlots, count).await?,
            Preference::Digest(times) => person.notification_prefs.0.digests = times,
            Preference::Notices(count) => person.notification_prefs.0.per_hour = count,
            Preference::Volume(volume) => person.notification_prefs.0.volume = volume,
            Preference::Outside(outside) => person.notification_prefs.0.outside = outside,
            Preference::Lane(topic, _) if topic.is_critical() => {
                refuse!("topic-critical", topic = topic)
            }
            Preference::Lane(topic, lane) => {
                person.notification_prefs.0.lanes.insert(topic, lane);
            }
        }
        person.save(tx).await?;
        plan_digest(tx, person).await?;

        let language = person.language;
        let stored = self.stored(tx, person).await?;
        if before != stored {
            by.did(
                tx,
                AuditAction::ChangedSetting,
                &stored.describe(tx.now).to_string(),
            )
            .await?;
        }
        let mut card = language.receipt(stored.describe(tx.now));
        let mut about = None;
        if moved > 0 {
            card = card.line(msg!("setting-moved", count = moved).markdown(language));
        } else if let Preference::Outside(Some(outside)) = &stored {
            card = card
                .line(msg!("outside-secret").markdown(language))
                .line(card::verbatim(&outside.secret));
            about = Some(MessageSubject::Secret);
        }
        Ok(NewMessage {
            about,
            ..card
                .row((before != self).then(|| language.button(msg!("button-undo"), before)))
                .into()
        })
    }
}
