//! A term as a person types it, in either language.

use super::{Autonomy, CapPeriod, PolicyRule, PolicySetting, Stance, Tier};
use crate::{accounting::money, text, wording::locale::Msg};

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

fn autonomy(word: &str) -> Option<PolicySetting> {
    let levels = [
        ("suggest|предлаг*|предлож*", Autonomy::Suggest),
        ("assist|помог*|помощ*", Autonomy::Assist),
        ("act|действ*", Autonomy::Act),
    ];
    pick(word, &levels).map(PolicySetting::Autonomy)
}

fn rule(stance: Stance, words: &str) -> Option<PolicySetting> {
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
    let ([period], amount) = (&period[..], amount.concat()) else {
        return None;
    };
    let amount = if pick(&amount, &[(OFF, ())]).is_some() {
        None
    } else {
        Some(money::parse(&amount)?)
    };
    Some(PolicySetting::Cap(pick(period, &periods)?, amount))
}

fn confidence(words: &str) -> Option<PolicySetting> {
    let share = match words
        .trim_end_matches(['%', ' '])
        .replace(',', ".")
        .parse::<f64>()
    {
        Ok(share) if share < 1.0 && !words.ends_with('%') => share * 100.0,
        Ok(1.0) if !words.ends_with('%') => return None,
        Ok(share) => share,
        Err(_) => pick(words, &[(OFF, 0.0)])?,
    };
    (0.0..=100.0)
        .contains(&share)
        .then(|| PolicySetting::Confidence(share.round() as i64))
}

fn wait(words: &str) -> Option<PolicySetting> {
    let (tier, span) = text::first_word(words);
    let (number, unit) = span.split_at(
        span.find(|c: char| !c.is_ascii_digit())
            .unwrap_or(span.len()),
    );
    let minutes = number.parse::<i64>().ok()?.checked_mul(pick(
        unit.trim(),
        &[("|m|min*|м|мин*", 1), ("h|hour*|ч|час*", 60)],
    )?)?;
    let tier = pick(tier, &[("t2|т2", Tier::T2), ("t3|т3", Tier::T3)])?;
    (1..=10_080)
        .contains(&minutes)
        .then_some(PolicySetting::Wait(tier, minutes))
}

impl PolicySetting {
    /// `None` when the words do not begin with the name of a term.
    pub fn read(typed: &str) -> Option<Result<PolicySetting, Msg>> {
        type Reader = fn(&str) -> Option<PolicySetting>;
        let readers: [(&str, Reader); 13] = [
            ("autonomy|автономи*|автономность", autonomy),
            ("allow|разреши*", |words| rule(Stance::Allow, words)),
            ("ask|спрашива*", |words| rule(Stance::Ask, words)),
            ("forbid|deny|запрет*", |words| {
                rule(Stance::Forbid, words)
            }),
            ("cap|limit|лимит", cap),
            ("confidence|уверенность", confidence),
            ("cheap|дешево", |words| {
                money::parse(words).map(PolicySetting::Cheap)
            }),
            ("large|дорого", |words| {
                money::parse(words).map(PolicySetting::Large)
            }),
            ("wait|deadline|срок", wait),
            ("ceiling|потолок", |words| {
                words
                    .parse()
                    .ok()
                    .filter(|count| (40..=60).contains(count))
                    .map(PolicySetting::Ceiling)
            }),
            ("trust|доверя*", |words| {
                (!words.is_empty()).then(|| PolicySetting::Trust(words.into()))
            }),
            ("login|вход", |words| {
                pick(words, &[("host|хост", true), ("any|любой", false)])
                    .map(PolicySetting::HostOnly)
            }),
            ("note|указание", |words| {
                (!words.is_empty())
                    .then(|| PolicySetting::Note(text::line(words, MAX_SETTING_CHARS)))
            }),
        ];
        let (name, rest) = text::first_word(typed);
        let Some(reader) = pick(name, &readers) else {
            return autonomy(typed.trim()).map(Ok);
        };
        let setting = reader(rest.trim_start_matches(['=', ':', ' ']))
            .filter(|_| rest.chars().count() <= MAX_SETTING_CHARS);
        Some(setting.ok_or_else(|| msg!("term-unreadable", value = text::line(typed, 60))))
    }
}
