//! What a trigger looks like in the chat: its receipt, and the reminder itself.

use serde::{Deserialize, Serialize};

use super::{Kind, Schedule, State, Trigger, phrase::Guess};
use crate::{
    attention::{About, Post},
    card::{Button, Card},
    clock::{LATE, Moment},
    ids::TriggerId,
    locale::{self, Language, Msg},
    team::Person,
    text,
};

#[derive(Serialize, Deserialize)]
#[serde(tag = "trigger", rename_all = "snake_case")]
pub enum TriggerButton {
    Set { id: TriggerId, state: State },
    Edit { id: TriggerId, text: String, schedule: Schedule },
    Ring { id: TriggerId },
    Raise { id: TriggerId, runs: i64 },
    Done { id: TriggerId },
    Snooze { id: TriggerId, minutes: u32 },
}

impl Trigger {
    /// The stored meaning, with the next run as weekday, date and local time.
    pub fn meaning(&self, now: Moment, person: &Person) -> Msg {
        let schedule = self.schedule.describe();
        match self.next_at.map(|slot| locale::moment(slot, now, person.zone)) {
            Some(next) if self.schedule.repeats() => msg!("trigger-repeats", schedule = schedule, next = next),
            Some(next) => msg!("as-is", text = next),
            None => msg!("trigger-idle", schedule = schedule, state = self.state),
        }
    }

    /// Written from the stored row. `undo` puts back what was there before.
    pub fn receipt(&self, now: Moment, person: &Person, guess: Option<Guess>, undo: Option<TriggerButton>) -> Post {
        let (language, id) = (person.language, self.id);
        let heading = msg!(
            "trigger-receipt",
            kind = self.kind,
            state = self.state,
            text = text::clip(&self.text, 300).into_owned()
        );
        let mut card = language.receipt(heading);
        let mut offers = Vec::new();
        if let Some(slot) = self.next_at {
            card = card.line(self.meaning(now, person).markdown(language));
            match guess {
                Some(Guess::Hour) => card = card.line(msg!("trigger-hour-chosen").markdown(language)),
                Some(Guess::Not(other)) => {
                    let label = msg!("button-i-meant", when = other.label(now, person));
                    offers.push(
                        language.button(label, TriggerButton::Edit { id, text: self.text.clone(), schedule: other }),
                    );
                }
                None => {}
            }
            if person.is_quiet_at(slot) {
                card = card.line(msg!("trigger-quiet", rings = self.rings).markdown(language));
                offers.extend((!self.rings).then(|| language.button(msg!("button-ring"), TriggerButton::Ring { id })));
            }
        }
        let last = match undo {
            Some(undo) => Some(language.button(msg!("button-undo"), undo)),
            None => self.next_at.map(|_| self.switch(language, msg!("button-cancel"), State::Deleted)),
        };
        Post::about(offers.into_iter().fold(card, |card, offer| card.row([offer])).row(last), About::Trigger(id))
    }

    pub fn switch(&self, language: Language, label: Msg, state: State) -> Button {
        language.button(label, TriggerButton::Set { id: self.id, state })
    }

    /// The button that puts back this trigger's present text and schedule.
    pub fn restorer(&self) -> TriggerButton {
        TriggerButton::Edit { id: self.id, text: self.text.clone(), schedule: self.schedule.0.clone() }
    }

    /// The button that returns it to its present state, where that is possible.
    pub fn switch_back(&self) -> Option<TriggerButton> {
        matches!(self.state, State::On | State::Off).then_some(TriggerButton::Set { id: self.id, state: self.state })
    }

    /// For the model, which has been told the person's time.
    pub fn summary(&self, now: Moment, person: &Person) -> String {
        let kind = if self.kind == Kind::Reminder { "Reminder" } else { "Scheduled run" };
        format!("{kind} {} \"{}\": {}", self.id, text::line(&self.text, 200), self.meaning(now, person))
    }

    pub(super) fn reminder(&self, slot: Moment, now: Moment, person: &Person) -> Card {
        let (language, id) = (person.language, self.id);
        let mut card = language.card(msg!("reminder", text = &self.text));
        if now.since(slot) > LATE {
            card = card.line(msg!("reminder-late", when = locale::moment(slot, now, person.zone)).markdown(language));
        }
        let snooze = |minutes: u32| {
            language.button(msg!("button-snooze", minutes = minutes), TriggerButton::Snooze { id, minutes })
        };
        card.row([language.button(msg!("button-done"), TriggerButton::Done { id })]).row([10, 60, 1_440].map(snooze))
    }

    pub(super) fn limit_notice(&self, language: Language) -> Card {
        let runs = self.daily_runs * 2;
        let raise = language.button(msg!("button-raise", runs = runs), TriggerButton::Raise { id: self.id, runs });
        language.card(msg!("trigger-limit", text = text::line(&self.text, 80), runs = self.daily_runs)).row([raise])
    }
}

impl Schedule {
    /// Tells two readings of a phrase apart.
    pub fn label(&self, now: Moment, person: &Person) -> Msg {
        match self {
            Schedule::Once(at) => locale::moment(*at, now, person.zone),
            recurring => recurring.describe(),
        }
    }
}
