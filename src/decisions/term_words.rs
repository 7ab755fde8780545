//! A term as a person types it, in either language.

use super::{Autonomy, Period, Rule, Stance, Term, Tier};
use crate::{locale::Msg, money, text};

const OFF: &str = "off|none|no|нет|выкл|выключить";
const LONGEST: usize = 500;

/// The choice that a word names.
fn pick<T: Copy>(word: &str, choices: &[(&str, T)]) -> Option<T> {
    let word = text::fold(word.trim_end_matches([':', ',', '.', '=']));
    choices.iter().find(|(names, _)| text::is(names, &word)).map(|(_, choice)| *choice)
}

fn autonomy(word: &str) -> Option<Term> {
    let levels = [
        ("suggest|предлаг*|предлож*", Autonomy::Suggest),
        ("assist|помог*|помощ*", Autonomy::Assist),
        ("act|действ*", Autonomy::Act),
    ];
    pick(word, &levels).map(Term::Autonomy)
}

fn rule(stance: Stance, words: &str) -> Option<Term> {
    let (tool, target) = text::first_word(words);
    let target = Some(target.trim_matches('`').to_owned()).filter(|target| !target.is_empty() && target != "*");
    (!tool.is_empty()).then(|| Term::Rule(Rule { stance, tool: tool.trim_matches('`').into(), target }))
}

fn cap(words: &str) -> Option<Term> {
    let periods =
        [("task|задач*", Period::Task), ("day|daily|день|сутки", Period::Day), ("month|monthly|месяц", Period::Month)];
    let words = words
        .split(|c: char| c.is_whitespace() || c == '/')
        .filter(|word| pick(word, &[("a|per|на|в|за", ())]).is_none());
    let (period, amount): (Vec<&str>, Vec<&str>) = words.partition(|word| pick(word, &periods).is_some());
    let ([period], amount) = (&period[..], amount.concat()) else { return None };
    let amount = if pick(&amount, &[(OFF, ())]).is_some() { None } else { Some(money::parse(&amount)?) };
    Some(Term::Cap(pick(period, &periods)?, amount))
}

fn confidence(words: &str) -> Option<Term> {
    let share = match words.trim_end_matches(['%', ' ']).replace(',', ".").parse::<f64>() {
        Ok(share) if share < 1.0 && !words.ends_with('%') => share * 100.0,
        Ok(1.0) if !words.ends_with('%') => return None,
        Ok(share) => share,
        Err(_) => pick(words, &[(OFF, 0.0)])?,
    };
    (0.0..=100.0).contains(&share).then(|| Term::Confidence(share.round() as i64))
}

fn wait(words: &str) -> Option<Term> {
    let (tier, span) = text::first_word(words);
    let (number, unit) = span.split_at(span.find(|c: char| !c.is_ascii_digit()).unwrap_or(span.len()));
    let minutes = number
        .parse::<i64>()
        .ok()?
        .checked_mul(pick(unit.trim(), &[("|m|min*|м|мин*", 1), ("h|hour*|ч|час*", 60)])?)?;
    let tier = pick(tier, &[("t2|т2", Tier::T2), ("t3|т3", Tier::T3)])?;
    (1..=10_080).contains(&minutes).then_some(Term::Wait(tier, minutes))
}

impl Term {
    /// `None` when the words do not begin with the name of a term.
    pub fn read(typed: &str) -> Option<Result<Term, Msg>> {
        type Reader = fn(&str) -> Option<Term>;
        let readers: [(&str, Reader); 13] = [
            ("autonomy|автономи*|автономность", autonomy),
            ("allow|разреши*", |words| rule(Stance::Allow, words)),
            ("ask|спрашива*", |words| rule(Stance::Ask, words)),
            ("forbid|deny|запрет*", |words| rule(Stance::Forbid, words)),
            ("cap|limit|лимит", cap),
            ("confidence|уверенность", confidence),
            ("cheap|дешево", |words| money::parse(words).map(Term::Cheap)),
            ("large|дорого", |words| money::parse(words).map(Term::Large)),
            ("wait|deadline|срок", wait),
            ("ceiling|потолок", |words| {
                words.parse().ok().filter(|count| (40..=60).contains(count)).map(Term::Ceiling)
            }),
            ("trust|доверя*", |words| (!words.is_empty()).then(|| Term::Trust(words.into()))),
            ("login|вход", |words| pick(words, &[("host|хост", true), ("any|любой", false)]).map(Term::HostOnly)),
            ("note|указание", |words| (!words.is_empty()).then(|| Term::Note(text::line(words, LONGEST)))),
        ];
        let (name, rest) = text::first_word(typed);
        let Some(reader) = pick(name, &readers) else { return autonomy(typed.trim()).map(Ok) };
        let term = reader(rest.trim_start_matches(['=', ':', ' '])).filter(|_| rest.chars().count() <= LONGEST);
        Some(term.ok_or_else(|| msg!("term-unreadable", value = text::line(typed, 60))))
    }
}
