//! A trigger's row, and the changes that people make to it.

use anyhow::Result;
use chrono_tz::Tz;
use schemars::JsonSchema;

use super::Schedule;
use crate::{
    attention::{Chat, Scope},
    card::Page,
    clock::Moment,
    ids::{ChatId, PersonId, TriggerId},
    locale,
    store::{Conn, Json, Tx, Wake},
    team::Person,
};

const DAILY_RUNS: i64 = 24;
const LONGEST_TEXT: usize = 3_500;
/// For one person.
const MOST: i64 = 20_000;

text_enum! {
    #[derive(Default, JsonSchema)]
    pub enum Kind { #[default] Reminder, Run }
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
    /// Set exactly while it is on.
    pub next_at: Option<Moment>,
    /// It makes a sound even in quiet hours.
    pub rings: bool,
    pub daily_runs: i64,
}

fn first_slot(schedule: &Schedule, now: Moment, zone: Tz) -> Result<Moment> {
    match (schedule.next(now, zone), schedule) {
        (Some(slot), _) => Ok(slot),
        (None, Schedule::Once(at)) => refuse!("schedule-past", when = locale::moment(*at, now, zone)),
        (None, _) => refuse!("doubt-no-such-date"),
    }
}

fn checked(text: &str) -> Result<&str> {
    match text.trim() {
        "" => refuse!("doubt-no-text"),
        text if text.chars().count() > LONGEST_TEXT => refuse!("schedule-long", limit = LONGEST_TEXT),
        text => Ok(text),
    }
}

impl Trigger {
    pub async fn create(tx: &mut Tx, chat: &Chat, kind: Kind, text: &str, schedule: Schedule) -> Result<Trigger> {
        let slot = first_slot(&schedule, tx.now, chat.person.zone)?;
        let count =
            sql!("SELECT count(*) FROM triggers WHERE person_id = $1 AND state IN ('on', 'off')", chat.person.id);
        if count.value::<i64>(tx).await? >= MOST {
            refuse!("schedule-too-many", limit = locale::Arg::Amount(MOST));
        }
        let insert = sql!(
            "INSERT INTO triggers (person_id, chat_id, kind, text, schedule, state, next_at, daily_runs, created_at)
             VALUES ($1, $2, $3, $4, $5, 'on', $6, $7, $8) RETURNING *",
            chat.person.id,
            chat.id,
            kind,
            checked(text)?,
            Json(schedule),
            slot,
            DAILY_RUNS,
            tx.now
        );
        tx.wake(Wake::Timer);
        insert.one(tx).await
    }

    /// Someone else's is refused in the same words as one that does not exist.
    pub async fn find(conn: &mut Conn, scope: Scope, id: TriggerId) -> Result<Trigger> {
        let select =
            sql!(concat!("SELECT * FROM triggers WHERE ", in_scope!(), " AND id = $3"), scope.person, scope.chat, id);
        Ok(select.optional(conn).await?.ok_or(msg!("schedule-unknown"))?)
    }

    /// Soonest first, and then those that are off.
    pub async fn list(conn: &mut Conn, scope: Scope, page: i64) -> Result<(Page, Vec<Trigger>)> {
        let count = concat!("SELECT count(*) FROM triggers WHERE ", in_scope!(), " AND state IN ('on', 'off')");
        let page = Page::of(page, sql!(count, scope.person, scope.chat).value(conn).await?);
        let rows = concat!(
            "SELECT * FROM triggers WHERE ",
            in_scope!(),
            " AND state IN ('on', 'off') ORDER BY next_at NULLS LAST, id LIMIT $3 OFFSET $4"
        );
        Ok((page, sql!(rows, scope.person, scope.chat, Page::SIZE, page.offset()).all(conn).await?))
    }

    pub async fn next_due(conn: &mut Conn) -> Result<Option<Moment>> {
        sql!("SELECT min(next_at) FROM triggers WHERE next_at IS NOT NULL").value(conn).await
    }

    pub async fn save(&self, tx: &mut Tx) -> Result<()> {
        let update = sql!(
            "UPDATE triggers SET text = $2, schedule = $3, state = $4, next_at = $5, rings = $6, daily_runs = $7 WHERE id = $1",
            self.id,
            checked(&self.text)?,
            self.schedule,
            self.state,
            self.next_at,
            self.rings,
            self.daily_runs
        );
        tx.wake(Wake::Timer);
        update.run(tx).await.map(drop)
    }

    /// Turning it on does not make up for the slots that passed while it was off.
    pub async fn set_state(&mut self, tx: &mut Tx, state: State) -> Result<()> {
        self.next_at = match (state, self.next_at) {
            (State::On, None) => {
                Some(first_slot(&self.schedule, tx.now, Person::load(tx, self.person_id).await?.zone)?)
            }
            (State::On, slot) => slot,
            _ => None,
        };
        self.state = state;
        self.save(tx).await
    }

    /// A new schedule also turns it on.
    pub async fn edit(&mut self, tx: &mut Tx, text: Option<String>, schedule: Option<Schedule>) -> Result<()> {
        self.text = text.unwrap_or(self.text.clone());
        match schedule.filter(|schedule| *schedule != *self.schedule) {
            Some(schedule) => {
                (self.schedule, self.next_at) = (Json(schedule), None);
                self.set_state(tx, State::On).await
            }
            None => self.save(tx).await,
        }
    }

    /// Keeps a person's recurring schedules at their local times in a new zone. Returns how many moved.
    pub async fn follow_zone(tx: &mut Tx, person: &Person) -> Result<usize> {
        // A slot that is already due keeps its turn.
        let select =
            sql!("SELECT * FROM triggers WHERE person_id = $1 AND state = 'on' AND next_at > $2", person.id, tx.now);
        let mut triggers: Vec<Trigger> = select.all(tx).await?;
        triggers.retain(|trigger| trigger.schedule.follows_zone());
        for trigger in &mut triggers {
            trigger.next_at = Some(first_slot(&trigger.schedule, tx.now, person.zone)?);
            trigger.save(tx).await?;
        }
        Ok(triggers.len())
    }

    pub async fn turn_off_all_of(tx: &mut Tx, person: PersonId) -> Result<()> {
        let update =
            sql!("UPDATE triggers SET state = 'off', next_at = NULL WHERE person_id = $1 AND state = 'on'", person);
        update.run(tx).await.map(drop)
    }
}
