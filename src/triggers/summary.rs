//! A trigger in words, for a person and for a model.

use super::{Trigger, TriggerState};
use crate::{
    team::Person,
    text,
    time::clock::Timestamp,
    wording::locale::{self, Language, Msg},
};

impl Trigger {
    pub fn name(&self, language: Language) -> String {
        match self.text.as_str() {
            "" => msg!("trigger-unnamed", kind = self.kind, id = self.id).plain(language),
            text => text::line(text, 80),
        }
    }

    /// The text and the gist of its excerpt, for the person. A model is given the text alone.
    pub fn text_with_gist(&self) -> String {
        match &self.excerpt {
            Some(excerpt) => format!("{} — {}", self.text, excerpt.gist()),
            None => self.text.clone(),
        }
    }

    /// Lines on what the trigger does, where its text, schedule and condition do not say so.
    pub fn details(&self, now: Timestamp) -> Vec<Msg> {
        let mut details = self.kind.behaviour().details(self, now);
        if self.digest_only {
            details.push(msg!("trigger-digest-only"));
        }
        details
    }

    pub(super) fn condition_and_details(
        &self,
        now: Timestamp,
        language: Language,
    ) -> impl Iterator<Item = Msg> {
        let condition = self.source.condition(language);
        condition.into_iter().chain(self.details(now))
    }

    /// The schedule in words, with the next run as weekday, date and local time.
    pub fn describe_schedule(&self, now: Timestamp, person: &Person) -> Msg {
        let schedule = match self.has_slots() {
            true => self.schedule.label(now, person),
            false => msg!("trigger-on-call", kind = self.kind),
        };
        if !self.has_slots() && self.state == TriggerState::On {
            return schedule;
        }
        let Some(slot) = self.next_at else {
            return msg!("trigger-idle", schedule = schedule, state = self.state);
        };
        let next = locale::moment(slot, now, person.zone);
        if self.schedule.repeats() {
            msg!("trigger-repeats", schedule = schedule, next = next)
        } else {
            msg!("as-is", text = next)
        }
    }

    pub(super) fn text_for_model(&self) -> &str {
        match self.text.as_str() {
            _ if self.is_outside => "(written after outside text; its history shows it)",
            "" => "no text",
            text => text,
        }
    }

    /// The trigger on one line, for a model that has been told the person's time.
    pub fn summary(&self, now: Timestamp, person: &Person) -> String {
        let name = match self.text.is_empty() {
            true => String::new(),
            false => format!(" \"{}\"", text::line(self.text_for_model(), 200)),
        };
        let address = self.source.address_for_model();
        let address = address.map(|url| format!(" {url}")).unwrap_or_default();
        let schedule = self.describe_schedule(now, person);
        let details: String = self
            .condition_and_details(now, Language::En)
            .map(|detail| format!(". {detail}"))
            .collect();
        let kind = self.kind.as_str();
        format!("{kind} {}{name}{address}: {schedule}{details}", self.id)
    }
}
