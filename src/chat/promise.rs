//! Finds where the assistant says that it has set something up, or will act later. Only a tool can
//! make that true.

use crate::text;

/// A commitment in an answer's words, by the call that it needs behind it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Promise {
    /// A reminder or a schedule, made in this turn.
    Reminder,
    /// A reminder, a schedule, a watch or a task, made in this turn.
    FollowUp,
    /// Any follow-up, or a task that is already running.
    Report,
    /// Any change, made in this turn.
    Change,
}

/// The phrases that make a promise. `*` stands for any ending, and `|` separates choices. Words
/// that say nothing may stand between the parts.
const PHRASES: [(Promise, &[&str]); 28] = [
    (Promise::Reminder, &["i", FUTURE, "remind|wake", "you"]),
    (Promise::Reminder, &["i", FUTURE, "send|set", "reminder*"]),
    (
        Promise::Reminder,
        &["you", FUTURE, "get|receive", "reminder*"],
    ),
    (
        Promise::Reminder,
        &[
            "i",
            "set|created|added|scheduled|moved",
            "reminder*|alarm|schedule",
        ],
    ),
    (
        Promise::Reminder,
        &["reminder*|alarm", "set|created|scheduled|added"],
    ),
    (
        Promise::Reminder,
        &[
            "reminder*|alarm",
            "for|to|about|at|on",
            GAP,
            "is|has",
            "set|created|scheduled",
        ],
    ),
    (Promise::Reminder, &["напомню|разбужу"]),
    (Promise::Reminder, &["буду", "напоминать"]),
    (
        Promise::Reminder,
        &[
            "пришлю|поставлю|поставил*|создал*|установил*|перенес|перенесла",
            "напоминани*",
        ],
    ),
    (
        Promise::Reminder,
        &[
            "напоминани*",
            GAP,
            "поставлен*|создан*|установлен*|добавлен*",
        ],
    ),
    (Promise::FollowUp, &["i", FUTURE, "ping|nudge|alert", "you"]),
    (
        Promise::FollowUp,
        &["i", FUTURE, "keep", "eye|watch*|track*|checking"],
    ),
    (Promise::FollowUp, &["i", FUTURE, "monitor"]),
    (
        Promise::FollowUp,
        &[
            "i",
            FUTURE,
            "check|send|look",
            GAP,
            "every|daily|weekly|hourly",
        ],
    ),
    (
        Promise::FollowUp,
        &[
            "i",
            "set|created|added|started|launched",
            "watch|alert|task",
        ],
    ),
    (Promise::FollowUp, &["послежу|прослежу|отслежу"]),
    (
        Promise::FollowUp,
        &["буду", "следить|отслеживать|присылать|проверять"],
    ),
    (
        Promise::FollowUp,
        &["поставил*|создал*|запустил*", "задачу"],
    ),
    (Promise::Report, &["i|and", FUTURE, "let", "you", "know"]),
    (
        Promise::Report,
        &["i", FUTURE, GAP, "get", "back", "to", "you"],
    ),
    (
        Promise::Report,
        &[
            "i",
            FUTURE,
            "notify|tell|message|update",
            "you",
            "when|once|as|at|on|tomorrow",
        ],
    ),
    (Promise::Report, &["сообщу|уведомлю|отпишусь"]),
    (Promise::Report, &["дам", "знать"]),
    (Promise::Change, &["i", FUTURE, "remember"]),
    (Promise::Change, &["saved|added", GAP, "to|in", "memory"]),
    (
        Promise::Change,
        &[
            "i",
            "cancel*|deleted|removed|changed|paused",
            GAP,
            "reminder*|schedule|watch|zone|timezone",
        ],
    ),
    (Promise::Change, &["запомнил|запомнила|запомню"]),
    (Promise::Change, &["напоминани*", GAP, "удален*|отменен*"]),
];
/// The end of "I'll", "I will" and "I'm going to".
const FUTURE: &str = "ll|will|to";
/// Stands for up to four words of any kind.
const GAP: &str = "…";
const FILLER: &str = "a|an|the|your|up|ve|have|has|been|is|m|am|going|now|just|also|definitely|\
    you|вам|тебе|уже|успешно";
/// With one of these the rest of a sentence is an offer.
const CONDITIONS: &str = "would|could|unless|tell|say|give|send|want|like|prefer|\
    хотите|хочешь|скаж*|напиш*|укаж*|уточн*|назов*|пришли|пришлите";
/// With one of these the rest of a clause is a denial, or a count of what there is.
const DENIALS: &str = "not|t|cannot|no|never|one|two|three|не|нет";
/// What follows one of these and a colon is a text for the person to use.
const DRAFTS: &str =
    "draft*|translation|email|letter|message|reply|перевод*|черновик*|письм*|сообщени*|текст*";

/// The promises in the model's own voice. A question, an offer, a draft, a quotation and code make
/// none.
pub fn find(answer: &str) -> Vec<Promise> {
    let prose = answer
        .split("```")
        .step_by(2)
        .flat_map(str::lines)
        .filter(|line| !line.trim_start().starts_with('>'));
    let own_words = prose.flat_map(|line| line.split(['"', '«', '»', '“', '”', '`']).step_by(2));
    let sentences = own_words.flat_map(|text| text.split_inclusive(['.', '!', '?']));
    let sentences = sentences.take_while(|sentence| !opens_draft(sentence));
    sentences
        .filter(|sentence| !sentence.ends_with('?'))
        .flat_map(in_sentence)
        .collect()
}

fn opens_draft(sentence: &str) -> bool {
    let Some((lead, rest)) = sentence.split_once(':') else {
        return false;
    };
    let is_time = rest.starts_with(|next: char| next.is_ascii_digit());
    !is_time
        && text::words(lead)
            .split(' ')
            .any(|word| text::matches_any(DRAFTS, word))
}

fn in_sentence(sentence: &str) -> Vec<Promise> {
    // «Напомню, что…» and «Напомню:» only repeat a fact.
    let sentence = text::fold(sentence)
        .replace("напомню, что", ",")
        .replace("напомню:", ",");
    let mut promises = Vec::new();
    for clause in sentence.split([',', ';', '—', '–']) {
        let words = text::words(clause);
        let words: Vec<&str> = words.split(' ').collect();
        for (at, word) in words.iter().enumerate() {
            if text::matches_any(DENIALS, word) {
                break;
            }
            if text::matches_any(CONDITIONS, word) {
                return promises;
            }
            let found = PHRASES
                .iter()
                .find(|(_, phrase)| begins_with(&words[at..], phrase));
            if let Some((promise, _)) = found {
                promises.push(*promise);
            }
        }
    }
    promises
}

fn begins_with(words: &[&str], phrase: &[&str]) -> bool {
    let [first, rest @ ..] = phrase else {
        return true;
    };
    if *first == GAP {
        let passed = words
            .iter()
            .take(4)
            .take_while(|word| !text::matches_any(DENIALS, word))
            .count();
        return (0..=passed).any(|skipped| begins_with(&words[skipped..], rest));
    }
    if !words
        .first()
        .is_some_and(|word| text::matches_any(first, word))
    {
        return false;
    }
    let fillers = words[1..]
        .iter()
        .take(4)
        .take_while(|word| text::matches_any(FILLER, word))
        .count();
    (0..=fillers).any(|skipped| begins_with(&words[1 + skipped..], rest))
}
