//! The messages of one language. Each is parsed when it is first used, since all of them together
//! would take twenty-five times the memory of their text.

use std::collections::{BTreeMap, HashMap};

use fluent_bundle::{FluentArgs, FluentResource, concurrent::FluentBundle};
use parking_lot::{Mutex, MutexGuard};

pub struct Catalog(Mutex<Messages>);

struct Messages {
    parsed: FluentBundle<FluentResource>,
    /// The text of each of the others, by its key.
    unparsed: HashMap<&'static str, &'static str>,
}

impl Catalog {
    pub fn new(language_tag: &str, source: &'static str) -> Catalog {
        let language = language_tag.parse().expect("a language tag");
        let mut parsed = FluentBundle::new_concurrent(vec![language]);
        parsed.set_use_isolating(false);
        Catalog(Mutex::new(Messages {
            parsed,
            unparsed: split_messages(source),
        }))
    }

    /// `None` for an unknown key.
    pub fn format(&self, key: &str, args: &FluentArgs) -> Option<String> {
        let bundle = &self.with_parsed(key).parsed;
        let pattern = bundle.get_message(key)?.value()?;
        let mut errors = Vec::new();
        let text = bundle.format_pattern(pattern, Some(args), &mut errors);
        debug_assert!(errors.is_empty(), "{key}: {errors:?}");
        Some(text.into_owned())
    }

    /// The text of each of a message's attributes, by its name.
    pub fn attributes(&self, key: &str) -> BTreeMap<String, String> {
        let bundle = &self.with_parsed(key).parsed;
        let message = bundle.get_message(key);
        let mut texts = BTreeMap::new();
        for attribute in message.iter().flat_map(|message| message.attributes()) {
            let text = bundle.format_pattern(attribute.value(), None, &mut Vec::new());
            texts.insert(attribute.id().into(), text.into_owned());
        }
        texts
    }

    fn with_parsed(&self, key: &str) -> MutexGuard<'_, Messages> {
        let mut messages = self.0.lock();
        messages.parse(key);
        messages
    }
}

impl Messages {
    /// Parses a message, and those that it includes.
    fn parse(&mut self, key: &str) {
        let Some(text) = self.unparsed.remove(key) else {
            return;
        };
        let resource = FluentResource::try_new(text.into()).expect("valid Fluent");
        self.parsed.add_resource(resource).expect("one message");
        for placeable in text.split('{').skip(1) {
            self.parse(leading_key(placeable.trim_start()));
        }
    }
}

/// A message begins with each line that begins with a key.
fn split_messages(source: &str) -> HashMap<&str, &str> {
    let mut messages = HashMap::new();
    let mut start = source.len();
    let mut end = source.len();
    for line in source.split_inclusive('\n').rev() {
        start -= line.len();
        let key = leading_key(line);
        if !key.is_empty() {
            messages.insert(key, &source[start..end]);
            end = start;
        }
    }
    messages
}

fn leading_key(text: &str) -> &str {
    let is_end = |c: char| !c.is_ascii_alphanumeric() && !matches!(c, '-' | '_');
    text.split(is_end).next().unwrap_or_default()
}
