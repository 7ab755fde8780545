//! What a trigger looks like in the chat: its receipt, and the reminder itself.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{
    JobPurpose, Schedule, Trigger, TriggerForm, TriggerJob, TriggerKind, TriggerSource,
    TriggerState, phrase::Guess,
};
use crate::{
    attention::{Chat, MessageSubject, NewMessage},
    decisions::{Autonomy, Policy},
    display::card::{Button, Card},
    store::{
        Conn, Tx,
        ids::{CallId, TriggerId},
    },
    team::{Person, Team},
    text,
    time::clock::{LATE, Timestamp},
    wording::locale::{self, Language, Msg},
};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "trigger", rename_all = "snake_case")]
pub enum TriggerButton {
    Set {
        id: TriggerId,
        state: TriggerState,
    },
    Edit {
        id: TriggerId,
        form: Box<TriggerForm>,
    },
    Ring {
        id: TriggerId,
    },
    Review {
        id: TriggerId,
        reviewed: bool,
    },
    Raise {
        id: TriggerId,
        runs: i64,
    },
    Done {
        id: TriggerId,
    },
    Snooze {
        id: TriggerId,
        minutes: u32,
    },
    Useful {
        id: TriggerId,
    },
    LessOften {
        id: TriggerId,
        slot: Timestamp,
    },
    Payload {
        id: TriggerId,
        call: CallId,
    },
    Sign {
        id: TriggerId,
    },
    AskToRotate {
        id: TriggerId,
    },
}

impl TriggerButton {
    pub fn trigger(&self) -> TriggerId {
        use TriggerButton::*;
        let (Set { id, .. }
        | Edit { id, .. }
        | Ring { id }
        | Review { id, .. }
        | Raise { id, .. }
        | Done { id }
        | Snooze { id, .. }
        | Useful { id }
        | LessOften { id, .. }
        | Payload { id, .. }
        | Sign { id }
        | AskToRotate { id }) = self;
        *id
    }
}

impl Trigger {
    /// Where it has been told to run.
    pub async fn whereabouts(&self, conn: &mut Conn) -> Result<Option<Msg>> {
        let to = Team::load(conn).await?.describe(&self.destination);
        Ok((!to.is_empty()).then(|| msg!("trigger-whereabouts", to = to)))
    }

    pub fn name(&self, language: Language) -> String {
        match self.text.as_str() {
            "" => msg!("trigger-unnamed", kind = self.kind, id = self.id).plain(language),
            text => text::line(text, 80),
        }
    }

    /// For the person. A model is given the text alone.
    pub fn text_with_gist(&self) -> String {
        match &self.excerpt {
            Some(excerpt) => format!("{} — {}", self.text, excerpt.gist()),
            None => self.text.clone(),
        }
    }

    /// What it does, where its text and schedule do not say so.
    pub fn details(&self, now: Timestamp, language: Language) -> Vec<Msg> {
        let what = match &*self.source {
            TriggerSource::Page(watch) => Some(watch.describe(language)),
            TriggerSource::Feeds(sources) => Some(msg!("channel-sources", count = sources.len())),
            TriggerSource::None if self.kind == TriggerKind::Webhook => {
                Some(msg!("webhook-does", forwards = self.text.is_empty()))
            }
            TriggerSource::None if self.reviewed => Some(msg!("trigger-reviewed")),
            TriggerSource::None => (self.kind == TriggerKind::Run && self.is_check(now))
                .then(|| msg!("trigger-is-check")),
        };
        let signed = self.signature.as_ref().map(|signature| {
            msg!(
                "webhook-signed",
                scheme = msg!("scheme", scheme = signature.scheme)
            )
        });
        let is_check = match self.kind {
            TriggerKind::Run => self.is_check(now),
            kind => kind == TriggerKind::Webhook && !self.text.is_empty(),
        };
        what.into_iter()
            .chain(is_check.then(|| msg!("check-limits")))
            .chain(signed)
            .chain(self.digest_only.then(|| msg!("trigger-muffled")))
            .collect()
    }

    /// The receipt of a change. `None` when there is a source to be read first: the receipt then
    /// follows the reading.
    pub async fn confirm(
        &mut self,
        tx: &mut Tx,
        chat: &Chat,
        guess: Option<Guess>,
        undo: Option<TriggerButton>,
    ) -> Result<Option<NewMessage>> {
        let is_read = sql!(
            "SELECT count(*) FROM readings WHERE trigger_id = $1",
            self.id
        );
        if self.state != TriggerState::On
            || *self.source == TriggerSource::None
            || is_read.value::<i64>(tx).await? > 0
        {
            let mut receipt = self.receipt(tx.now, &chat.person, guess, undo);
            if let Some(place) = self.whereabouts(tx).await? {
                receipt.card = receipt.card.line(place.markdown(chat.language()));
            }
            if self.state == TriggerState::On
                && self.kind == TriggerKind::Run
                && !self.is_check(tx.now)
                && Policy::of(
                    tx,
                    Some(
                        self.destination
                            .agent
                            .or(self.destination.maker)
                            .unwrap_or(chat.agent_id),
                    ),
                )
                .await?
                .autonomy()
                    < Autonomy::Act
            {
                receipt.card = receipt
                    .card
                    .line(msg!("trigger-only-proposes").markdown(chat.language()));
            }
            return Ok(Some(receipt));
        }
        let job = TriggerJob {
            undo,
            ..TriggerJob::for_person(tx, self.id, JobPurpose::First, chat).await?
        };
        self.send_on(tx, job).await?;
        self.save(tx).await.map(|()| None)
    }

    /// What a reading found, for whoever asked: under the receipt after the first, and under its
    /// name after another.
    pub(super) fn report(
        &self,
        now: Timestamp,
        person: &Person,
        job: &TriggerJob,
        lines: Vec<Msg>,
    ) -> NewMessage {
        let language = person.language;
        let post = match job.purpose {
            JobPurpose::First => self.receipt(now, person, None, job.undo.clone()),
            _ => NewMessage::about(
                language.card(msg!("as-is", text = self.name(language))),
                MessageSubject::Trigger(self.id),
            ),
        };
        NewMessage {
            card: lines
                .iter()
                .fold(post.card, |card, line| card.line(line.markdown(language))),
            ..post
        }
    }

    /// Its source could not be read, so it is left off.
    pub(super) async fn not_started(
        &mut self,
        tx: &mut Tx,
        job: &TriggerJob,
        reason: Msg,
    ) -> Result<()> {
        self.set_state(tx, TriggerState::Off).await?;
        let answer = |person: &Person| {
            let language = person.language;
            let card = language.card(msg!(
                "trigger-not-started",
                kind = self.kind,
                name = &self.text,
                reason = reason
            ));
            let back = match job.undo.clone() {
                Some(undo) => language.button(msg!("button-undo"), undo),
                None => self.switch(language, msg!("button-delete"), TriggerState::Deleted),
            };
            NewMessage::about(
                card.row([
                    self.switch(language, msg!("button-retry"), TriggerState::On),
                    back,
                ]),
                MessageSubject::Trigger(self.id),
            )
        };
        job.answer(tx, answer).await
    }

    /// The stored meaning, with the next run as weekday, date and local time.
    pub fn meaning(&self, now: Timestamp, person: &Person) -> Msg {
        let schedule = self.schedule.describe();
        match self
            .next_at
            .map(|slot| locale::moment(slot, now, person.zone))
        {
            _ if self.kind == TriggerKind::Webhook && self.state == TriggerState::On => schedule,
            Some(next) if self.schedule.repeats() => {
                msg!("trigger-repeats", schedule = schedule, next = next)
            }
            Some(next) => msg!("as-is", text = next),
            None => msg!("trigger-idle", schedule = schedule, state = self.state),
        }
    }

    /// Written from the stored row. `undo` puts back what was there before.
    pub fn receipt(
        &self,
        now: Timestamp,
        person: &Person,
        guess: Option<Guess>,
        undo: Option<TriggerButton>,
    ) -> NewMessage {
        let language = person.language;
        let id = self.id;
        let heading = msg!(
            "trigger-receipt",
            kind = self.kind,
            state = self.state,
            text = if self.text.is_empty() {
                self.name(language)
            } else {
                text::clip(&self.text_with_gist(), 300).into_owned()
            }
        );
        let mut card = language.receipt(heading);
        let mut offers = Vec::new();
        if self.state == TriggerState::On {
            card = self
                .details(now, language)
                .iter()
                .fold(card, |card, line| card.line(line.markdown(language)));
        }
        if let Some(slot) = self.next_at.filter(|_| self.kind != TriggerKind::Webhook) {
            card = card.line(self.meaning(now, person).markdown(language));
            match guess {
                Some(Guess::Hour) => {
                    card = card.line(msg!("trigger-hour-chosen").markdown(language))
                }
                Some(Guess::Not(other)) => {
                    let label = msg!("button-i-meant", when = other.label(now, person));
                    offers.push(language.button(
                        label,
                        TriggerButton::Edit {
                            id,
                            form: Box::new(TriggerForm {
                                schedule: other,
                                ..self.form()
                            }),
                        },
                    ));
                }
                None => {}
            }
            if person.is_quiet_at(slot)
                && (self.kind == TriggerKind::Reminder
                    || self.kind == TriggerKind::Run && !self.is_check(now))
            {
                card = card.line(msg!("trigger-quiet", rings = self.rings).markdown(language));
                offers.extend(
                    (!self.rings)
                        .then(|| language.button(msg!("button-ring"), TriggerButton::Ring { id })),
                );
            }
        }
        let last = match undo {
            Some(undo) => Some(language.button(msg!("button-undo"), undo)),
            None => (self.state == TriggerState::On)
                .then(|| self.switch(language, msg!("button-cancel"), TriggerState::Deleted)),
        };
        NewMessage::about(
            offers
                .into_iter()
                .fold(card, |card, offer| card.row([offer]))
                .row(last),
            MessageSubject::Trigger(id),
        )
    }

    pub fn switch(&self, language: Language, label: Msg, state: TriggerState) -> Button {
        language.button(label, TriggerButton::Set { id: self.id, state })
    }

    /// The button that puts back this trigger's present form.
    pub fn restorer(&self) -> TriggerButton {
        TriggerButton::Edit {
            id: self.id,
            form: Box::new(self.form()),
        }
    }

    /// The button that returns it to its present state, where that is possible.
    pub fn switch_back(&self) -> Option<TriggerButton> {
        matches!(self.state, TriggerState::On | TriggerState::Off).then_some(TriggerButton::Set {
            id: self.id,
            state: self.state,
        })
    }

    /// For the model, which has been told the person's time.
    pub fn summary(&self, now: Timestamp, person: &Person) -> String {
        let name = text::line(
            if self.text.is_empty() {
                "no text"
            } else {
                &self.text
            },
            200,
        );
        let details = self.details(now, Language::En);
        let source = if let TriggerSource::Page(watch) = &*self.source {
            format!(" {}", watch.url)
        } else {
            String::new()
        };
        let details: String = details.iter().map(|detail| format!(". {detail}")).collect();
        format!(
            "{} {} \"{name}\"{source}: {}{details}",
            self.kind.as_str(),
            self.id,
            self.meaning(now, person)
        )
    }

    pub(super) fn reminder(&self, slot: Timestamp, now: Timestamp, person: &Person) -> Card {
        let language = person.language;
        let id = self.id;
        let mut card = language.card(msg!("reminder", text = &self.text));
        if let Some(excerpt) = &self.excerpt {
            card = card.paragraph(excerpt.markdown()).line("");
        }
        if now.since(slot) > LATE {
            card = card.line(
                msg!(
                    "reminder-late",
                    when = locale::moment(slot, now, person.zone)
                )
                .markdown(language),
            );
        }
        let snooze = |minutes: u32| {
            language.button(
                msg!("button-snooze", minutes = minutes),
                TriggerButton::Snooze { id, minutes },
            )
        };
        card.row([language.button(msg!("button-done"), TriggerButton::Done { id })])
            .row([10, 60, 1_440].map(snooze))
    }

    pub(super) fn limit_notice(&self, language: Language) -> Card {
        let runs = self.daily_runs * 2;
        let raise = language.button(
            msg!("button-raise", runs = runs),
            TriggerButton::Raise { id: self.id, runs },
        );
        language
            .card(msg!(
                "trigger-limit",
                text = self.name(language),
                runs = self.daily_runs,
                waits = self.kind == TriggerKind::Webhook
            ))
            .row([raise])
    }
}

impl Schedule {
    /// Tells two readings of a phrase apart.
    pub fn label(&self, now: Timestamp, person: &Person) -> Msg {
        match self {
            Schedule::Once(at) => locale::moment(*at, now, person.zone),
            recurring => recurring.describe(),
        }
    }
}
