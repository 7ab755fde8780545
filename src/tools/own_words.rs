//! Whether a change says what the person said, or what someone else's text did.

use std::collections::HashSet;

use crate::{text, text::stems};

const DENYING: &str = "no|not|never|t|dont|stop|не|нет|нельзя|никогда";
const REMEMBERING: &str = "remember|note|запомни*|запиши*";
const REMINDING: &str = "remind*|ping|wake|alarm|напомн*|напомин*|разбуд*";
const SCHEDULING: &str =
    "every|each|daily|hourly|weekly|schedule|tomorrow|кажд*|еже*|завтра|расписани*";
/// A model writes of the person in the third person.
const THIRD_PERSON: &str = "user person he she his her s пользователь";

/// What a person has written in a turn.
pub struct OwnWords {
    words: String,
    stems: HashSet<String>,
}

impl OwnWords {
    pub fn of(message: &str) -> OwnWords {
        let words = text::words(message);
        let stems = stems::of(&words)
            .into_iter()
            .chain(stems::of(THIRD_PERSON))
            .collect();
        OwnWords { words, stems }
    }

    /// Whether every word that says something is here in some form, and neither denies what the
    /// other does not.
    pub fn contain(&self, words: &str) -> bool {
        self.contain_all_but(words, 0)
    }

    /// A fact that was dictated may have one word put another way.
    pub fn dictate(&self, fact: &str) -> bool {
        self.contain_all_but(fact, usize::from(mentions(&self.words, REMEMBERING)))
    }

    pub fn ask_for_reminder(&self) -> bool {
        mentions(&self.words, REMINDING)
    }

    pub fn ask_for_run(&self, instruction: &str) -> bool {
        mentions(&self.words, SCHEDULING) && self.contain(instruction)
    }

    /// Whether most of what the words add to this message comes from `source`.
    pub fn is_addition_copied(&self, words: &str, source: &str) -> bool {
        let source: HashSet<String> = stems::of(source).into_iter().collect();
        let added = self.unsaid_stems(words);
        let copied = added.iter().filter(|stem| source.contains(*stem)).count();
        copied >= 2 && copied * 2 >= added.len()
    }

    fn contain_all_but(&self, words: &str, allowed: usize) -> bool {
        let unsaid = self.unsaid_stems(words).len();
        let is_denial_alike =
            mentions(&self.words, DENYING) == mentions(&text::words(words), DENYING);
        is_denial_alike && unsaid <= allowed && unsaid < stems::of(words).len()
    }

    /// The stems of `words` that the person has not written.
    fn unsaid_stems(&self, words: &str) -> Vec<String> {
        stems::of(words)
            .into_iter()
            .filter(|stem| !self.stems.contains(stem))
            .collect()
    }
}

fn mentions(words: &str, list: &str) -> bool {
    words.split(' ').any(|word| text::matches_any(list, word))
}
