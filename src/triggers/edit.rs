//! Changing a trigger by a few typed words, whose meaning depends on its kind.

use anyhow::Result;
use url::Url;

use super::{
    Schedule, Trigger, TriggerKind, TriggerSource, channel,
    phrase::{self, Doubt, Guess, LocalNow, RequestSource},
    watch::WatchRequest,
};
use crate::{fetch, store::Tx, team::Person};

impl Trigger {
    /// A time alone changes the schedule of any kind that has one.
    pub async fn edit(&mut self, tx: &mut Tx, words: &str) -> Result<Option<Guess>> {
        let person = Person::load(tx, self.person_id).await?;
        let now = LocalNow {
            moment: tx.now,
            zone: person.zone,
        };
        let mut form = self.form();
        let sure =
            |when: Result<_, Doubt>| when.map_err(|doubt| doubt.question(now.moment, &person));
        let mut guess = None;
        match (phrase::read_when(words, now), self.kind, &mut form.source) {
            (_, TriggerKind::Webhook, _) => {
                form.text = if words == "-" {
                    String::new()
                } else {
                    words.into()
                }
            }
            (Some(when), ..) => (form.schedule, guess) = sure(when)?,
            (None, _, TriggerSource::Page(old)) => {
                let (watch, schedule) = WatchRequest::read(words, Some(old), now)?;
                (form.text, form.schedule) = (watch.place(), schedule.unwrap_or(form.schedule));
                form.source = TriggerSource::Page(watch);
            }
            (None, _, TriggerSource::Feeds(sources)) => {
                let request = channel::ChannelRequest::read(words, now)?;
                *sources = if request.sources.is_empty() {
                    sources.clone()
                } else {
                    request.sources
                };
                form.text = if request.topic.is_empty() {
                    form.text
                } else {
                    request.topic
                };
                form.schedule = request.schedule.unwrap_or(form.schedule);
            }
            (None, TriggerKind::Review, _) => refuse!("doubt-unclear"),
            (None, kind, _) => match phrase::read(words, RequestSource::As(kind), now) {
                Some(phrase::TimedRequest {
                    when: Err(Doubt::NoTime),
                    ..
                })
                | None => form.text = words.into(),
                Some(request) => {
                    (form.text, (form.schedule, guess)) = (request.text, sure(request.when)?)
                }
            },
        }
        self.reshape(tx, form).await.map(|()| guess)
    }
}

/// Takes a recurring schedule off either end of the words.
pub(super) fn take_schedule(words: &str, now: LocalNow) -> (Option<Schedule>, String) {
    let words: Vec<&str> = words.split_whitespace().collect();
    let recurring = |part: &[&str]| {
        phrase::read_when(&part.join(" "), now)?
            .ok()
            .map(|read| read.0)
            .filter(Schedule::repeats)
    };
    let found = (1..=words.len().min(12)).rev().find_map(|count| {
        let (rest, end) = words.split_at(words.len() - count);
        let (start, after) = words.split_at(count);
        recurring(end)
            .map(|schedule| (schedule, rest))
            .or_else(|| Some((recurring(start)?, after)))
    });
    found.map_or((None, words.join(" ")), |(schedule, rest)| {
        (Some(schedule), rest.join(" "))
    })
}

/// Whether a typed word is a web address, with or without its scheme.
pub(super) fn address(word: &str) -> Option<Url> {
    let word = word
        .trim_start_matches(['<', '(', '"', '«'])
        .trim_end_matches(['>', '"', '»', ',', ';', '.']);
    let word = if word.contains('(') {
        word
    } else {
        word.trim_end_matches(')')
    };
    let is_one = pattern!(r"^(?i-u:https?)://\S+$|^([\p{L}0-9-]+\.)+\p{L}{2,}(:[0-9]+)?(/\S*)?$")
        .is_match(word);
    is_one.then(|| fetch::address(word).ok())?
}
