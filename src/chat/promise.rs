//! Finds where the assistant says that it has set something up, or will act later. Only a tool can make that true.

use crate::text;

/// What an answer would need to have behind it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Promise {
    /// A reminder, a schedule, a watch or a task, made in this turn.
    FollowUp,
    /// Those, or a task that is already running.
    Report,
    /// Any change.
    Change,
}

/// `*` stands for any ending, and `|` separates choices. Words that say nothing may stand between the parts.
const PHRASES: [(Promise, &[&str]); 17] = [
    (Promise::FollowUp, &["i", "ll|will", "remind|ping|nudge|wake|alert", "you"]),
    (Promise::FollowUp, &["i", "ll|will", "send|set", "reminder*"]),
    (Promise::FollowUp, &["i", "ll|will", "keep", "eye|watch*|track*|checking"]),
    (Promise::FollowUp, &["i", "ll|will", "monitor"]),
    (Promise::FollowUp, &["i", "set|created|added|scheduled|moved", "reminder*|alarm|schedule|watch|alert"]),
    (Promise::FollowUp, &["reminder*|alarm", "set|created|scheduled|added"]),
    (Promise::FollowUp, &["i", "started|launched", "task"]),
    (Promise::FollowUp, &["напомню|разбужу|послежу|прослежу|отслежу"]),
    (Promise::FollowUp, &["буду", "напоминать|следить|отслеживать|присылать"]),
    (
        Promise::FollowUp,
        &[
            "поставил|поставила|создал|создала|установил|установила|перенес|перенесла|запустил|запустила",
            "напоминани*|задачу",
        ],
    ),
    (Promise::FollowUp, &["напоминани*", "поставлен*|создан*|установлен*|добавлен*"]),
    (Promise::Report, &["i", "ll|will", "let", "you", "know"]),
    (Promise::Report, &["i", "ll|will", "notify|tell|message|update", "you", "when|once|as|at|on|tomorrow"]),
    (Promise::Report, &["сообщу|уведомлю|отпишусь"]),
    (Promise::Report, &["дам", "знать"]),
    (Promise::Change, &["i", "ll|will", "remember"]),
    (Promise::Change, &["запомнил|запомнила|запомню"]),
];
const FILLER: &str = "a|an|the|your|up|ve|have|has|been|is|now|just|also|definitely|you|вам|тебе|уже|успешно";
/// With one of these the sentence is an offer, a denial or a figure of speech.
const HEDGES: &str = "not|t|cannot|no|never|would|could|unless|tell|say|give|send|want|like|prefer|не|нет|хотите|хочешь|скаж*|напиш*|укаж*|уточн*|назов*|пришли|пришлите";

/// The first promise in the model's own voice. A question, an offer, a quotation and code make none.
pub fn find(answer: &str) -> Option<Promise> {
    let prose = answer.split("```").step_by(2).flat_map(str::lines).filter(|line| !line.trim_start().starts_with('>'));
    let own_words = prose.flat_map(|line| line.split(['"', '«', '»', '“', '”', '`']).step_by(2));
    let sentences = own_words.flat_map(|text| text.split_inclusive(['.', '!', '?']));
    sentences.filter(|sentence| !sentence.ends_with('?')).find_map(in_sentence)
}

fn in_sentence(sentence: &str) -> Option<Promise> {
    let words = text::words(sentence);
    let words: Vec<&str> = words.split(' ').collect();
    let hedge = words.iter().position(|word| text::is(HEDGES, word)).unwrap_or(words.len());
    (0..hedge).find_map(|at| {
        let (promise, _) = PHRASES.iter().find(|(_, phrase)| begins_with(&words[at..], phrase))?;
        // «Напомню, что…» only repeats a fact.
        let repeats_fact = words[at] == "напомню" && words.get(at + 1) == Some(&"что");
        (!repeats_fact).then_some(*promise)
    })
}

fn begins_with(words: &[&str], phrase: &[&str]) -> bool {
    let [first, rest @ ..] = phrase else { return true };
    if !words.first().is_some_and(|word| text::is(first, word)) {
        return false;
    }
    let fillers = words[1..].iter().take(4).take_while(|word| text::is(FILLER, word)).count();
    (0..=fillers).any(|skipped| begins_with(&words[1 + skipped..], rest))
}
