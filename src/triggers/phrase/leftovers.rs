//! Doubts a reading when the text beside it may still be saying something about the time. A
//! needless doubt costs a question; a missed one rings on the wrong day.

use winnow::Parser;

use super::{
    Doubt, Guess, days,
    parts::{PhraseParts, TimeForm},
    request::{piece, span},
    resolve::{LocalNow, ResolvedSchedule, resolve},
    words::{self, TokenInput, matches_any},
};

/// A text does not open with these, and the rest of a time often does.
const OPENING: &str = "on|in|at|by|this|next|every|late|early|oh|et|pt|ct|mt|bst|ist|eastern|pacific|central|\
                       в|во|на|по|к|около|ближе|перед|без|через|течение";
const OF_DAYS: &str =
    "weekend|week|month|year|christmas|easter|birthday|payday|выходн*|недел*|месяц*|году|рождеств*";
const OF_HOURS: &str = "morning|afternoon|evening|night|lunch*|breakfast|dinner|bedtime|sunset|sunrise|eod|\
                        утр*|вечер*|ноч*|обед*|ужин*|завтрака|сном|конце|начале";
const OF_REPEATS: &str = "twice|daily|weekly|дважды|трижды|четным|нечетным";
const OF_LIMITS: &str =
    "between|during|through|week|weekend|month|между|течение|пока|до|рабочее|дней|недель";

/// What the words that made it a request promise about the rest.
#[derive(Clone, Copy)]
pub struct Opening {
    /// After "remind me", the text opens with "to", "that" or "about".
    pub wants_joining: bool,
    /// «Напоминай» is never once.
    pub wants_repeating: bool,
}

pub fn checked(
    source: &str,
    parts: &PhraseParts,
    body: TokenInput,
    opening: Opening,
    now: LocalNow,
) -> ResolvedSchedule {
    let stray = |at: usize| {
        Err(Doubt::Stray(
            span(source, &body[at..body.len().min(at + 3)]).into(),
        ))
    };
    let pieces: Vec<(usize, PhraseParts)> = (0..body.len())
        .filter_map(|at| Some((at, piece_at(body, at)?)))
        .collect();
    if !parts.is_said() {
        return pieces
            .first()
            .map_or(Err(Doubt::NoTime), |(at, _)| stray(*at));
    } else if continues(parts, body, opening) {
        return stray(0);
    }
    let resolved = resolve(parts, now)?;
    let lacks_hour = resolved.1 == Some(Guess::Hour);
    let lacks_day = !parts.has_date();
    let repeats = parts.every.is_some();
    let follows = |at: usize, list| at > 0 && matches_any(list, &body[at - 1].text);
    let unread = pieces.iter().find(|(at, piece)| {
        lacks_hour && piece.times.is_some()
            || lacks_day && piece.has_date() && !follows(*at, words::BINDING)
            || follows(
                *at,
                "and|then|again|wait|actually|и|а|потом|снова|нет|точнее",
            )
            || piece.part.is_some()
                && parts.part.is_none()
                && parts
                    .times
                    .iter()
                    .flatten()
                    .any(|time| time.form != TimeForm::Sure)
            || repeats && follows(*at, "по")
    });
    let vague = (0..body.len()).find(|at| {
        let word = body[*at].text.as_str();
        let next = &body[at + 1..];
        let counts = words::number.parse_peek(next).is_ok();
        let is_date = matches_any(OF_DAYS, word)
            || word.ends_with("дцатого")
            || word.ends_with("ого") && words::ordinal(word).is_some();
        let is_month = follows(*at, "in|в")
            && (words::month(word).is_some()
                || word.strip_suffix('е').is_some_and(|stem| {
                    ["я", "а"]
                        .iter()
                        .any(|end| words::month(&format!("{stem}{end}")).is_some())
                }));
        lacks_day && is_date
            || (lacks_day || repeats) && is_month
            || lacks_hour
                && (matches_any(OF_HOURS, word)
                    || matches_any("at|в|около", word)
                        && next
                            .first()
                            .is_some_and(|next| next.text.starts_with(char::is_numeric)))
            || matches_any(OF_REPEATS, word) && !repeats
            || matches_any("times|раз|раза", word)
                && next
                    .first()
                    .is_some_and(|next| matches_any("a|per|в", &next.text))
            || matches_any("again|and|и", word)
                && next.is_empty()
                && (word != "again" || follows(*at, "and"))
            || repeats
                && (matches_any(words::LIMITING, word)
                    || matches_any(OF_LIMITS, word)
                    || matches_any("from|с", word) && counts)
            || repeats
                && matches_any("for", word)
                && days::amount
                    .parse_peek(next)
                    .is_ok_and(|(_, (_, unit))| !matches!(unit, words::TimeUnit::Seconds(_)))
    });
    match unread.map(|(at, _)| *at).or(vague) {
        Some(at) => stray(at),
        None if opening.wants_repeating && !repeats => Err(Doubt::Unclear),
        None => Ok(resolved),
    }
}

/// A number by itself is no sign of a time.
fn piece_at(body: TokenInput, at: usize) -> Option<PhraseParts> {
    let (after, piece) = piece
        .parse_peek(&body[at..])
        .ok()
        .filter(|_| !body[at].glued)?;
    (body.len() - after.len() - at > 1 || words::digits(&body[at].text).is_none()).then_some(piece)
}

/// Whether the start of the text may be the rest of the time.
fn continues(parts: &PhraseParts, body: TokenInput, opening: Opening) -> bool {
    let first = body[0].text.as_str();
    let second = body.get(1).map_or("", |token| &token.text);
    let on_the_hour = parts.times.iter().flatten().any(|time| time.minute == 0)
        || parts.seconds.is_some_and(|seconds| seconds % 3_600 == 0);
    let number = words::number
        .parse_peek(body)
        .ok()
        .map(|(_, number)| number);
    let is_joined = matches_any("to|that|about|of", first);
    matches_any(words::QUALIFYING, first)
        || matches_any(OPENING, first)
        || first.starts_with('+')
        || piece.parse_peek(body).is_ok()
        || number.is_some_and(|number| {
            on_the_hour && (10..60).contains(&number) || !parts.has_time() && number < 24
        })
        || matches_any("to|past|for|за|с", first)
            && (words::number.parse_peek(&body[1..]).is_ok()
                || first != "to" && days::amount.parse_peek(&body[1..]).is_ok())
        || body
            .iter()
            .take(3)
            .any(|token| matches_any("московскому|москве|мск|времени", &token.text))
        || !is_joined
            && (second == "time"
                || opening.wants_joining
                    && body
                        .iter()
                        .take(5)
                        .any(|token| matches_any("to|that|about", &token.text)))
}
