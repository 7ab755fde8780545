//! Everything a person reads is a [`Msg`]: a key in `locales/` and its arguments.

use std::{collections::BTreeMap, fmt, sync::LazyLock, time::Duration};

use chrono::{Datelike, NaiveDate};
use chrono_tz::Tz;
use fluent_bundle::{FluentArgs, FluentValue};
use serde::{Deserialize, Deserializer, Serialize};

use super::catalog::Catalog;
use crate::{text, time::clock::Timestamp};

named_enum! {
    #[derive(Default)]
    pub enum Language { #[default] En, Ru }
}

macro_rules! wording {
    ($language:literal) => { wording!($language: "hub", "browser", "connections", "decisions", "fleet", "knowledge", "operating", "personal", "reading", "team", "web") };
    ($language:literal: $($file:literal),*) => { concat!($(include_str!(concat!("../../locales/", $language, "/", $file, ".ftl"))),*) };
}

static ENGLISH: &str = wording!("en");

impl Language {
    /// The language of a Telegram language code or a POSIX locale.
    pub fn of_tag(tag: &str) -> Language {
        if tag.to_lowercase().starts_with("ru") {
            Language::Ru
        } else {
            Language::En
        }
    }

    /// The language whose name a person has typed.
    pub fn named(name: &str) -> Option<Language> {
        match text::fold(name.trim()).as_str() {
            "en" | "eng" | "english" | "англ" | "английский" => Some(Language::En),
            "ru" | "rus" | "russian" | "ру" | "рус" | "русский" => Some(Language::Ru),
            _ => None,
        }
    }

    /// The language's name, as a model is told it.
    pub fn name(self) -> &'static str {
        match self {
            Language::En => "English",
            Language::Ru => "Russian",
        }
    }

    /// The language of the terminal that started this process.
    pub fn of_terminal() -> Language {
        let set = |name| std::env::var(name).ok().filter(|tag| !tag.is_empty());
        let tag = ["LC_ALL", "LC_MESSAGES", "LANG"].into_iter().find_map(set);
        Language::of_tag(&tag.unwrap_or_default())
    }

    /// The fixed words of the web view, which its templates pick by name.
    pub fn web_words(self) -> BTreeMap<String, String> {
        self.catalog().attributes("web")
    }

    fn catalog(self) -> &'static Catalog {
        static EN: LazyLock<Catalog> = LazyLock::new(|| Catalog::new("en", ENGLISH));
        static RU: LazyLock<Catalog> = LazyLock::new(|| Catalog::new("ru", wording!("ru")));
        match self {
            Language::En => &EN,
            Language::Ru => &RU,
        }
    }
}

/// A value that is put into a message.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Arg {
    /// Text that stays text: it is escaped when the message becomes Markdown.
    Text(String),
    /// Text that goes in as it is: Markdown, or the name of a variant to select.
    Raw(String),
    Number(i64),
    /// A large number, with its thousands set apart.
    Amount(i64),
    /// Messages joined by commas.
    List(Vec<Msg>),
}

macro_rules! args_from {
    ($($source:ty => $make:expr),* $(,)?) => {$(
        impl From<$source> for Arg {
            fn from(value: $source) -> Arg {
                $make(value)
            }
        }
    )*};
}

args_from! {
    String => Arg::Text,
    &str => |text: &str| Arg::Text(text.into()),
    &String => |text: &String| Arg::Text(text.clone()),
    i64 => Arg::Number,
    u32 => |number: u32| Arg::Number(number.into()),
    usize => |number| Arg::Number(number as i64),
    bool => |yes| Arg::Raw(if yes { "yes" } else { "no" }.into()),
    Msg => |msg| Arg::List(vec![msg]),
    Vec<Msg> => Arg::List,
}

/// A message in no language yet. As an error, it is one that the person can put right.
#[derive(Clone, Debug, Serialize)]
pub struct Msg {
    pub key: &'static str,
    pub args: Vec<(&'static str, Arg)>,
}

impl Msg {
    pub fn markdown(&self, language: Language) -> String {
        self.format(language, text::escape)
    }

    /// The message with no escaping, for button labels, the command line and the model.
    pub fn plain(&self, language: Language) -> String {
        self.format(language, str::to_owned)
    }

    fn format(&self, language: Language, escape: fn(&str) -> String) -> String {
        let mut args = FluentArgs::new();
        for (name, arg) in &self.args {
            let value: FluentValue = match arg {
                Arg::Text(text) => escape(text).into(),
                Arg::Raw(raw) => raw.as_str().into(),
                Arg::Number(number) => number.into(),
                Arg::Amount(number) => grouped(*number, language).into(),
                Arg::List(items) => {
                    let items = items.iter().map(|item| item.format(language, escape));
                    items.collect::<Vec<_>>().join(", ").into()
                }
            };
            args.set(*name, value);
        }
        let text = language.catalog().format(self.key, &args);
        debug_assert!(text.is_some(), "no {} in {language:?}", self.key);
        text.unwrap_or_else(|| self.key.into())
    }

    /// Words for either kind of error. One that is the hub's own is logged.
    pub fn of_error(error: anyhow::Error) -> Msg {
        error.downcast().unwrap_or_else(|error| {
            tracing::error!("{error:#}");
            msg!("input-failed")
        })
    }
}

impl fmt::Display for Msg {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.plain(Language::En))
    }
}

impl std::error::Error for Msg {}

/// For a message from another process of this program. Its names are taken from the wording itself.
impl<'de> Deserialize<'de> for Msg {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Msg, D::Error> {
        #[derive(Deserialize)]
        struct SentMsg {
            key: String,
            args: Vec<(String, Arg)>,
        }
        let known = |name: &str| ENGLISH.matches(name).next();
        let SentMsg { key, args } = SentMsg::deserialize(deserializer)?;
        let args = args
            .into_iter()
            .filter_map(|(name, value)| Some((known(&name)?, value)));
        Ok(Msg {
            key: known(&key).ok_or_else(|| serde::de::Error::custom("an unknown message"))?,
            args: args.collect(),
        })
    }
}

/// A number with its thousands set apart.
pub fn grouped(number: i64, language: Language) -> String {
    let digits = number.to_string();
    let groups: Vec<_> = digits
        .as_bytes()
        .rchunks(3)
        .rev()
        .map(String::from_utf8_lossy)
        .collect();
    let separator = match language {
        Language::En => ",",
        Language::Ru => "\u{a0}",
    };
    groups.join(separator)
}

/// "16 May".
pub fn day_and_month(day: u32, month: u32) -> Msg {
    msg!("day-and-month", day = day, month = month)
}

/// "16 May", with the year when it is not that of `today`.
pub fn date(date: NaiveDate, today: NaiveDate) -> Msg {
    let day = day_and_month(date.day(), date.month());
    if date.year() == today.year() {
        return day;
    }
    msg!("date-with-year", date = day, year = date.year().to_string())
}

/// "Sunday, 16 May, 09:00", with the year when it is not that of `now`.
pub fn moment(at: Timestamp, now: Timestamp, zone: Tz) -> Msg {
    let local = at.local(zone);
    let is_this_year = local.year() == now.local(zone).year();
    let year = if is_this_year {
        String::new()
    } else {
        format!(" {}", local.year())
    };
    msg!(
        "moment",
        weekday = msg!("weekday", day = local.weekday().number_from_monday()),
        date = day_and_month(local.day(), local.month()),
        year = year,
        time = local.format("%H:%M").to_string(),
    )
}

/// "09:00, 19:00".
pub fn times(times: &[chrono::NaiveTime]) -> String {
    times
        .iter()
        .map(|time| time.format("%H:%M").to_string())
        .collect::<Vec<_>>()
        .join(", ")
}

/// "45 s", "12 min", "3 h", "2 d", rounded to the largest unit.
pub fn span(span: Duration) -> Msg {
    let (unit, length) = match span.as_secs() {
        0..60 => ("second", 1),
        60..5_400 => ("minute", 60),
        5_400..172_800 => ("hour", 3_600),
        _ => ("day", 86_400),
    };
    msg!(
        "span",
        count = ((span.as_secs() + length / 2) / length) as i64,
        unit = Arg::Raw(unit.into())
    )
}

/// A span that is not rounded.
pub fn minutes(count: u32) -> Msg {
    match count.is_multiple_of(60) {
        true => span(Duration::from_secs(u64::from(count) * 60)),
        false => msg!("span", count = count, unit = Arg::Raw("minute".into())),
    }
}
