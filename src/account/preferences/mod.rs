//! The settings that a person changes in words or with `/settings`, and what follows from each
//! change.

mod parser;

use anyhow::Result;
use chrono::NaiveTime;
use chrono_tz::Tz;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    accounting::audit::{Actor, AuditAction},
    attention::{MessageSubject, NewMessage, plan_digest},
    display::card,
    store::{Conn, Json, Tx, facts::Fact},
    team::{NoticeTopic, NoticeWebhook, Person, QuietHours, TopicRoute, Volume},
    time::{clock::Timestamp, zone},
    triggers::Trigger,
    wording::locale::{self, Language, Msg},
    work::slots,
};

// A tool's schema would show a doc comment here, so there is none.
text_enum! {
    #[derive(JsonSchema)]
    pub enum PreferenceName {
        Timezone, Language, Quiet, Digest, Notices, Volume, Tasks, Engine,
        #[schemars(skip)]
        Outside,
    }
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
    /// How many tasks one engine runs on one computer.
    Engine(i64),
    Digest(Vec<NaiveTime>),
    /// How many urgent notices a trigger may send in an hour.
    Notices(i64),
    Volume(Volume),
    /// The webhook that notices are also posted to.
    Outside(Option<NoticeWebhook>),
    /// Where a type of notice goes.
    Lane(NoticeTopic, TopicRoute),
}

impl PreferenceName {
    pub async fn current(self, conn: &mut Conn, person: &Person) -> Result<Preference> {
        let prefs = &person.notification_prefs;
        let preference = match self {
            PreferenceName::Timezone => Preference::Timezone(person.zone),
            PreferenceName::Language => Preference::Language(person.language),
            PreferenceName::Quiet => Preference::Quiet(*person.quiet),
            PreferenceName::Digest => Preference::Digest(prefs.digests.clone()),
            PreferenceName::Notices => Preference::Notices(prefs.per_hour),
            PreferenceName::Volume => Preference::Volume(prefs.volume),
            PreferenceName::Outside => Preference::Outside(prefs.outside.clone()),
            PreferenceName::Engine => Preference::Engine(slots::for_engine(conn).await?),
            PreferenceName::Tasks => Preference::Tasks(slots::count(conn).await?),
        };
        Ok(preference)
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
                    person.notification_prefs.route_of(*topic),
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

    fn is_for_owners(&self) -> bool {
        match self {
            Preference::Tasks(_) | Preference::Engine(_) | Preference::Outside(_) => true,
            Preference::Timezone(_)
            | Preference::Language(_)
            | Preference::Quiet(_)
            | Preference::Digest(_)
            | Preference::Notices(_)
            | Preference::Volume(_)
            | Preference::Lane(..) => false,
        }
    }

    /// Stores it, and returns the receipt.
    pub async fn apply(self, tx: &mut Tx, by: &Actor, person: &mut Person) -> Result<NewMessage> {
        *person = Person::load(tx, person.id).await?;
        let before = self.stored(tx, person).await?;
        if self.is_for_owners() {
            person.must_be_owner()?;
        }
        let moved_triggers = self.clone().set(tx, person).await?;
        person.save(tx).await?;
        plan_digest(tx, person).await?;

        let stored = self.stored(tx, person).await?;
        if before != stored {
            let detail = stored.describe(tx.now).to_string();
            by.record(tx, AuditAction::ChangedSetting, &detail).await?;
        }
        let undo = (before != self).then_some(before);
        Ok(stored.receipt(person.language, tx.now, moved_triggers, undo))
    }

    /// Changes the person, or the hub's own setting. Returns how many triggers have moved with the
    /// time zone.
    async fn set(self, tx: &mut Tx, person: &mut Person) -> Result<usize> {
        let prefs = &mut person.notification_prefs.0;
        match self {
            Preference::Timezone(zone) if zone == person.zone => {}
            Preference::Timezone(zone) => {
                person.zone = zone;
                return Trigger::follow_zone(tx, person).await;
            }
            Preference::Language(language) => {
                person.language = language;
                person.language_chosen = true;
            }
            Preference::Quiet(hours) => person.quiet = Json(hours),
            Preference::Tasks(count) => slots::set(tx, Fact::TaskSlots, count).await?,
            Preference::Engine(count) => slots::set(tx, Fact::EngineSlots, count).await?,
            Preference::Digest(times) => prefs.digests = times,
            Preference::Notices(count) => prefs.per_hour = count,
            Preference::Volume(volume) => prefs.volume = volume,
            Preference::Outside(outside) => prefs.outside = outside,
            Preference::Lane(topic, _) if topic.is_critical() => {
                refuse!("topic-critical", topic = topic)
            }
            Preference::Lane(topic, lane) => {
                prefs.lanes.insert(topic, lane);
            }
        }
        Ok(0)
    }

    fn receipt(
        &self,
        language: Language,
        now: Timestamp,
        moved_triggers: usize,
        undo: Option<Preference>,
    ) -> NewMessage {
        let mut card = language.receipt(self.describe(now));
        let mut about = None;
        if moved_triggers > 0 {
            card = card.line(msg!("setting-moved", count = moved_triggers).markdown(language));
        } else if let Preference::Outside(Some(outside)) = self {
            card = card
                .line(msg!("outside-secret").markdown(language))
                .line(card::verbatim(&outside.secret));
            about = Some(MessageSubject::Secret);
        }
        let undo = undo.map(|undo| language.button(msg!("button-undo"), undo));
        NewMessage {
            about,
            ..card.row(undo).into()
        }
    }
}
