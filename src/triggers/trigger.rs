//! A trigger's row, and the changes that people make to it.

use anyhow::Result;
use chrono_tz::Tz;
use serde::{Deserialize, Serialize};
use url::Url;

use super::{Errand, Excerpt, Schedule, watch::Watch};
use crate::{
    attention::{Chat, Scope},
    card::Page,
    clock::{Moment, SECOND},
    ids::{ChatId, PersonId, TriggerId},
    locale,
    signing::Signature,
    store::{Conn, Json, Tx, Wake},
    team::{Destination, Person},
};

const DAILY_RUNS: i64 = 24;
const LONGEST_TEXT: usize = 3_500;
/// For one person.
const MOST: i64 = 20_000;

text_enum! {
    pub enum Kind { Reminder, Run, Watch, Webhook, Review, Channel }
}

/// What a trigger reads.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    None,
    Page(Watch),
    Feeds(Vec<Url>),
}

/// All that an edit can change.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Form {
    /// A reminder's text, an agent's instruction, a watch's name or a channel's topic.
    pub text: String,
    pub schedule: Schedule,
    pub source: Source,
    /// Its notices go to the digest.
    pub muffled: bool,
    /// It was made less frequent from under a notice, and stays a check.
    pub thinned: bool,
    #[serde(default)]
    pub destination: Destination,
    #[serde(default)]
    pub reviewed: bool,
}

impl Form {
    pub fn new(text: &str, schedule: Schedule) -> Form {
        Form {
            text: text.into(),
            schedule,
            source: Source::None,
            muffled: false,
            thinned: false,
            destination: Destination::default(),
            reviewed: false,
        }
    }
}

text_enum! {
    pub enum State { On, Off, Finished, Deleted }
}

#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Trigger {
    pub id: TriggerId,
    pub person_id: PersonId,
    pub chat_id: ChatId,
    pub kind: Kind,
    pub text: String,
    pub schedule: Json<Schedule>,
    pub state: State,
    /// Its next slot, while it is on. For a webhook, when to look again at the calls that wait.
    pub next_at: Option<Moment>,
    /// It makes a sound even in quiet hours.
    pub rings: bool,
    /// The results of its runs wait to be accepted.
    pub reviewed: bool,
    /// Where its runs go.
    pub destination: Json<Destination>,
    pub daily_runs: i64,
    pub source: Json<Source>,
    pub muffled: bool,
    pub thinned: bool,
    pub errand: Option<Json<Errand>>,
    /// A webhook's secret, how its calls are signed, and the weight of those that wait.
    pub hook: Option<String>,
    pub signature: Option<Json<Signature>>,
    pub backlog: i64,
    pub excerpt: Option<Json<Excerpt>>,
}

fn first_slot(schedule: &Schedule, now: Moment, zone: Tz) -> Result<Option<Moment>> {
    match (schedule.next(now, zone), schedule) {
        (None, Schedule::Once(at)) => refuse!("schedule-past", when = locale::moment(*at, now, zone)),
        (None, Schedule::Calendar { .. } | Schedule::Cron(_)) => refuse!("doubt-no-such-date"),
        (slot, _) => Ok(slot),
    }
}

fn checked(kind: Kind, text: &str) -> Result<&str> {
    match text.trim_matches(|c: char| c.is_whitespace() || c.is_control()) {
        "" if !matches!(kind, Kind::Webhook | Kind::Review) => refuse!("doubt-no-text"),
        text if text.chars().count() > LONGEST_TEXT => refuse!("schedule-long", limit = LONGEST_TEXT),
        text => Ok(text),
    }
}

impl Trigger {
    pub async fn create(tx: &mut Tx, chat: &Chat, kind: Kind, form: Form) -> Result<Trigger> {
        let slot = first_slot(&form.schedule, tx.now, chat.person.zone)?;
        let count =
            sql!("SELECT count(*) FROM triggers WHERE person_id = $1 AND state IN ('on', 'off')", chat.person.id);
        if count.value::<i64>(tx).await? >= MOST {
            refuse!("schedule-too-many", limit = locale::Arg::Amount(MOST));
        }
        let insert = sql!(
            "INSERT INTO triggers (person_id, chat_id, kind, text, schedule, source, state, next_at, daily_runs, created_at, destination)
             VALUES ($1, $2, $3, $4, $5, $6, 'on', $7, $8, $9, $10) RETURNING *",
            chat.person.id,
            chat.id,
            kind,
            checked(kind, &form.text)?,
            Json(form.schedule),
            Json(form.source),
            slot,
            DAILY_RUNS,
            tx.now,
            Json(Destination { maker: Some(chat.agent_id), ..form.destination })
        );
        tx.wake(Wake::Timer);
        insert.one(tx).await
    }

    pub async fn load(conn: &mut Conn, id: TriggerId) -> Result<Trigger> {
        sql!("SELECT * FROM triggers WHERE id = $1", id).one(conn).await
    }

    /// Someone else's is refused in the same words as one that does not exist.
    pub async fn find(conn: &mut Conn, scope: Scope, id: TriggerId) -> Result<Trigger> {
        let select =
            sql!(concat!("SELECT * FROM triggers WHERE ", in_scope!(), " AND id = $3"), scope.person, scope.chat, id);
        Ok(select.readable(conn).await?.pop().ok_or(msg!("schedule-unknown"))?)
    }

    /// Soonest first, and then those with no next slot. An owner's list leaves out other people's day reviews.
    pub async fn list(conn: &mut Conn, chat: &Chat, kind: Option<Kind>, page: i64) -> Result<(Page, Vec<Trigger>)> {
        macro_rules! listed {
            ($columns:literal, $rest:literal) => {
                concat!(
                    "SELECT ",
                    $columns,
                    " FROM triggers WHERE ",
                    in_scope!(),
                    " AND state IN ('on', 'off')
                 AND ($3 IS NULL OR kind = $3) AND (kind <> 'review' OR person_id = $4) ",
                    $rest
                )
            };
        }
        let Scope { person, chat: place } = chat.scope();
        let reader = chat.person.id;
        let page = Page::of(page, sql!(listed!("count(*)", ""), person, place, kind, reader).value(conn).await?);
        let rows = listed!("*", "ORDER BY kind = 'review', next_at NULLS LAST, id LIMIT $5 OFFSET $6");
        Ok((page, sql!(rows, person, place, kind, reader, Page::SIZE, page.offset()).readable(conn).await?))
    }

    pub async fn next_due(conn: &mut Conn) -> Result<Option<Moment>> {
        sql!("SELECT min(next_at) FROM triggers WHERE next_at IS NOT NULL").value(conn).await
    }

    pub async fn save(&self, tx: &mut Tx) -> Result<()> {
        let update = sql!(
            "UPDATE triggers SET text = $2, schedule = $3, state = $4, next_at = $5, rings = $6, daily_runs = $7,
                source = $8, muffled = $9, errand = $10, hook = $11, signature = $12, backlog = $13, thinned = $14, reviewed = $15, destination = $16
             WHERE id = $1",
            self.id,
            self.text,
            self.schedule,
            self.state,
            self.next_at,
            self.rings,
            self.daily_runs,
            self.source,
            self.muffled,
            self.errand,
            self.hook,
            self.signature,
            self.backlog, self.thinned, self.reviewed, self.destination
);
        if self.next_at.is_some_and(|next| next < tx.now + SECOND) {
            tx.wake(Wake::Timer);
        }
        update.run(tx).await.map(drop)
    }

    /// Turning it on does not make up for the slots that passed while it was off.
    pub async fn set_state(&mut self, tx: &mut Tx, state: State) -> Result<()> {
        let person = Person::load(tx, self.person_id).await?;
        self.next_at = match (state, self.next_at) {
            (State::On, _) if person.removed => refuse!("person-gone"),
            _ if self.kind == Kind::Webhook => (self.backlog > 0).then_some(tx.now),
            (State::On, None) => first_slot(&self.schedule, tx.now, person.zone)?,
            (State::On, slot) => slot,
            _ => None,
        };
        self.state = state;
        tx.wake(Wake::Timer);
        self.save(tx).await
    }

    pub async fn raise_limit(&mut self, tx: &mut Tx, runs: i64) -> Result<()> {
        self.daily_runs = runs;
        match self.kind {
            Kind::Webhook => self.set_state(tx, self.state).await,
            _ => self.save(tx).await,
        }
    }

    /// Of a schedule: whether its runs decide for themselves what to say.
    pub fn is_check(&self, now: Moment) -> bool {
        !self.reviewed && (self.thinned || self.schedule.is_frequent(now))
    }

    pub fn form(&self) -> Form {
        Form {
            text: self.text.clone(),
            schedule: self.schedule.0.clone(),
            source: self.source.0.clone(),
            muffled: self.muffled,
            thinned: self.thinned,
            destination: self.destination.0.clone(),
            reviewed: self.reviewed,
        }
    }

    /// A new schedule or source also turns it on, and a new source is read afresh.
    pub async fn reshape(&mut self, tx: &mut Tx, form: Form) -> Result<()> {
        let (moves, reads_anew) = (form.schedule != *self.schedule, form.source != *self.source);
        if moves && matches!(self.kind, Kind::Watch | Kind::Review | Kind::Channel) && !form.schedule.repeats() {
            refuse!("trigger-must-repeat");
        } else if moves && self.kind == Kind::Webhook {
            refuse!("trigger-cannot-run");
        } else if reads_anew {
            sql!("DELETE FROM readings WHERE trigger_id = $1", self.id).run(tx).await?;
        }
        self.text = checked(self.kind, &form.text)?.into();
        self.schedule = Json(form.schedule);
        self.source = Json(form.source);
        self.muffled = form.muffled;
        self.thinned = form.thinned;
        self.destination = Json(form.destination);
        self.reviewed = form.reviewed;
        self.next_at = self.next_at.filter(|_| !moves);
        if moves || reads_anew { self.set_state(tx, State::On).await } else { self.save(tx).await }
    }

    /// Keeps a person's recurring schedules at their local times in a new zone. Returns how many of their own making moved.
    pub async fn follow_zone(tx: &mut Tx, person: &Person) -> Result<usize> {
        // A slot that is already due keeps its turn.
        let select =
            sql!("SELECT * FROM triggers WHERE person_id = $1 AND state = 'on' AND next_at > $2", person.id, tx.now);
        let mut triggers: Vec<Trigger> = select.readable(tx).await?;
        triggers.retain(|trigger| trigger.schedule.follows_zone());
        for trigger in &mut triggers {
            trigger.next_at = first_slot(&trigger.schedule, tx.now, person.zone)?;
            trigger.save(tx).await?;
        }
        Ok(triggers.iter().filter(|trigger| trigger.kind != Kind::Review).count())
    }

    pub async fn turn_off_all_of(tx: &mut Tx, person: PersonId) -> Result<()> {
        let update =
            sql!("UPDATE triggers SET state = 'off', next_at = NULL WHERE person_id = $1 AND state = 'on'", person);
        update.run(tx).await.map(drop)
    }
}
