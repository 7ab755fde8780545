//! Reads a setting as a person types it, in either language.

use super::{Autonomy, CapPeriod, PolicyRule, PolicySetting, RuleEffect};
use crate::{accounting::money, decisions::Tier, text, wording::locale::Msg};

const OFF: &str = "off|none|no|нет|выкл|выключить";
const MAX_SETTING_CHARS: usize = 500;

/// The choice that a word names.
fn pick<T: Copy>(word: &str, choices: &[(&str, T)]) -> Option<T> {
    let word = text::fold(word.trim_end_matches([':', ',', '.', '=']));
    choices
        .iter()
        .find(|(names, _)| text::matches_any(names, &word))
        .map(|(_, choice)| *choice)
}

fn is_off(word: &str) -> bool {
    pick(word, &[(OFF, ())]).is_some()
}

fn autonomy(word: &str) -> Option<PolicySetting> {
    let levels = [
        ("suggest|предлаг*|предлож*", Autonomy::Suggest),
        ("assist|помог*|помощ*", Autonomy::Assist),
        ("act|действ*", Autonomy::Act),
    ];
    pick(word, &levels).map(PolicySetting::Autonomy)
}

fn rule(stance: RuleEffect, words: &str) -> Option<PolicySetting> {
    let (tool, target) = text::first_word(words);
    let target = Some(target.trim_matches('`').to_owned())
        .filter(|target| !target.is_empty() && target != "*");
    (!tool.is_empty()).then(|| {
        PolicySetting::Rule(PolicyRule {
            stance,
            tool: tool.trim_matches('`').into(),
            target,
        })
    })
}

fn cap(words: &str) -> Option<PolicySetting> {
    let periods = [
        ("task|задач*", CapPeriod::Task),
        ("day|daily|день|сутки", CapPeriod::Day),
        ("month|monthly|месяц", CapPeriod::Month),
    ];
    let words = words
        .split(|c: char| c.is_whitespace() || c == '/')
        .filter(|word| pick(word, &[("a|per|на|в|за", ())]).is_none());
    let (period, amount): (Vec<&str>, Vec<&str>) =
        words.partition(|word| pick(word, &periods).is_some());
    let [period] = period[..] else {
        return None;
    };
    let amount = amount.concat();
    let amount = if is_off(&amount) {
        None
    } else {
        Some(money::parse(&amount)?)
    };
    Some(PolicySetting::Cap(pick(period, &periods)?, amount))
}

fn confidence(words: &str) -> Option<PolicySetting> {
    let is_per_cent = words.ends_with('%');
    let number = words.trim_end_matches(['%', ' ']).replace(',', ".");
    let share = match number.parse::<f64>() {
        Ok(share) if share < 1.0 && !is_per_cent => share * 100.0,
        // A bare 1 could be one per cent or all.
        Ok(1.0) if !is_per_cent => return None,
        Ok(share) => share,
        Err(_) if is_off(words) => 0.0,
        Err(_) => return None,
    };
    (0.0..=100.0)
        .contains(&share)
        .then(|| PolicySetting::Confidence(share.round() as i64))
}

fn wait(words: &str) -> Option<PolicySetting> {
    let (tier, span) = text::first_word(words);
    let digits = span
        .find(|c: char| !c.is_ascii_digit())
        .unwrap_or(span.len());
    let (number, unit) = span.split_at(digits);
    let units = [("|m|min*|м|мин*", 1), ("h|hour*|ч|час*", 60)];
    let unit_minutes = pick(unit.trim(), &units)?;
    let minutes = number.parse::<i64>().ok()?.checked_mul(unit_minutes)?;
    let tier = pick(tier, &[("t2|т2", Tier::T2), ("t3|т3", Tier::T3)])?;
    (1..=10_080)
        .contains(&minutes)
        .then_some(PolicySetting::Wait(tier, minutes))
}

fn cheap(words: &str) -> Option<PolicySetting> {
    money::parse(words).map(PolicySetting::Cheap)
}

fn large(words: &str) -> Option<PolicySetting> {
    money::parse(words).map(PolicySetting::Large)
}

fn ceiling(words: &str) -> Option<PolicySetting> {
    let count = words.parse().ok()?;
    (40..=60)
        .contains(&count)
        .then_some(PolicySetting::Ceiling(count))
}

fn trust(server: &str) -> Option<PolicySetting> {
    (!server.is_empty()).then(|| PolicySetting::Trust(server.into()))
}

fn login(word: &str) -> Option<PolicySetting> {
    pick(word, &[("host|хост", true), ("any|любой", false)]).map(PolicySetting::HostOnly)
}

fn note(words: &str) -> Option<PolicySetting> {
    (!words.is_empty()).then(|| PolicySetting::Note(text::line(words, MAX_SETTING_CHARS)))
}

/// Reads the words that follow a setting's name.
type SettingParser = fn(&str) -> Option<PolicySetting>;

const PARSERS: [(&str, SettingParser); 13] = [
    ("autonomy|автономи*|автономность", autonomy),
    ("allow|разреши*", |words| {
        rule(RuleEffect::Allow, words)
    }),
    ("ask|спрашива*", |words| {
        rule(RuleEffect::Ask, words)
    }),
    ("forbid|deny|запрет*", |words| {
        rule(RuleEffect::Forbid, words)
    }),
    ("cap|limit|лимит", cap),
    ("confidence|уверенность", confidence),
    ("cheap|дешево", cheap),
    ("large|дорого", large),
    ("wait|deadline|срок", wait),
    ("ceiling|потолок", ceiling),
    ("trust|доверя*", trust),
    ("login|вход", login),
    ("note|указание", note),
];

impl PolicySetting {
    /// Parses typed words. `None` when they do not begin with the name of a setting.
    pub fn parse(typed: &str) -> Option<Result<PolicySetting, Msg>> {
        let (name, rest) = text::first_word(typed);
        let Some(parse) = pick(name, &PARSERS) else {
            return autonomy(typed.trim()).map(Ok);
        };
        let setting = parse(rest.trim_start_matches(['=', ':', ' ']))
            .filter(|_| rest.chars().count() <= MAX_SETTING_CHARS);
        Some(setting.ok_or_else(|| msg!("term-unreadable", value = text::line(typed, 60))))
    }
}
