//! Reminders that say only "this", or nothing, and mean another message.

use super::{Doubt, Guess, LocalNow, RequestSource, read};
use crate::{
    text,
    triggers::{Schedule, TriggerKind},
};

const POINTERS: &str =
    "this|that|it|these|those|them|это|этом|этого|эти|этих|эту|этот|этой|нем|него|ней";
const BESIDE_POINTERS: &str = "about|of|one|message*|post*|forward*|о|об|про|сообщени*|пост*";

/// The time of "remind me about this in 2 hours" or «напомни завтра». `None` for any other words.
pub fn read_pointing(
    source: &str,
    asked: RequestSource,
    now: LocalNow,
) -> Option<(Schedule, Option<Guess>)> {
    let mut request = read(source, asked, now)?;
    if request.when == Err(Doubt::NoText) {
        request = read(&format!("{source} about it"), asked, now)?;
    }
    request
        .when
        .ok()
        .filter(|_| request.kind == TriggerKind::Reminder && only_points(&request.text))
}

pub fn only_points(text: &str) -> bool {
    let says_nothing =
        |word: &str| text::matches_any(POINTERS, word) || text::matches_any(BESIDE_POINTERS, word);
    has_pointer(text) && text::words(text).split(' ').all(says_nothing)
}

pub fn has_pointer(text: &str) -> bool {
    text::words(text)
        .split(' ')
        .any(|word| text::matches_any(POINTERS, word))
}
