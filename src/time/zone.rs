//! Time zones as people name them: a city, an offset or an IANA name.

use chrono::{NaiveDateTime, NaiveTime, TimeZone};
use chrono_tz::{GapInfo, TZ_VARIANTS, Tz};

use crate::{
    text,
    time::clock::{DAY, Timestamp},
};

/// Each line is a zone, then names for it that the IANA list lacks.
const CITIES: &str = include_str!("../../data/cities.txt");

/// Offsets that are not whole hours have no `Etc` zone. These zones keep theirs all year.
const ODD_OFFSETS: [(i32, Tz); 7] = [
    (210, Tz::Asia__Tehran),
    (270, Tz::Asia__Kabul),
    (330, Tz::Asia__Kolkata),
    (345, Tz::Asia__Kathmandu),
    (390, Tz::Asia__Yangon),
    (570, Tz::Australia__Darwin),
    (-570, Tz::Pacific__Marquesas),
];

pub fn parse(typed: &str) -> Option<Tz> {
    let typed = typed.trim().trim_end_matches(['.', '!']);
    from_offset(typed)
        .or_else(|| from_city(typed))
        .or_else(|| Tz::from_str_insensitive(&typed.replace(' ', "_")).ok())
}

fn from_offset(typed: &str) -> Option<Tz> {
    let typed = text::fold(typed).replace(' ', "").replace(['−', '–'], "-");
    let bases = [("utc", 0), ("gmt", 0), ("msk", 180), ("мск", 180), ("", 0)];
    let (rest, base) = bases
        .iter()
        .find_map(|(name, base)| Some((typed.strip_prefix(name)?, base)))?;
    let (sign, digits) = match rest.split_at_checked(1)? {
        ("+", digits) => (1, digits),
        ("-", digits) => (-1, digits),
        _ => return None,
    };
    let (hours, minutes) = match digits.split_once([':', '.', ',']) {
        Some((hours, "5")) => (hours, "30"),
        Some(parts) => parts,
        None if digits.len() == 4 => digits.split_at_checked(2)?,
        None => (digits, "0"),
    };
    let hours = i32::from(hours.parse::<u8>().ok()?);
    let minutes = i32::from(minutes.parse::<u8>().ok()?);
    let total = base + sign * (hours * 60 + minutes);
    match total {
        0 => Some(Tz::UTC),
        // The `Etc` zones count the other way round.
        _ if total % 60 == 0 => format!("Etc/GMT{:+}", -total / 60).parse().ok(),
        _ => ODD_OFFSETS
            .iter()
            .find(|(minutes, _)| *minutes == total)
            .map(|(_, zone)| *zone),
    }
}

fn from_city(typed: &str) -> Option<Tz> {
    let plain = |name: &str| text::fold(name).replace([' ', '_', '-', '.'], "");
    let wanted = plain(typed);
    let listed = CITIES.lines().filter_map(|line| line.split_once(' '));
    let mut listed = listed.filter(|(_, names)| names.split(',').any(|name| plain(name) == wanted));
    let is_wanted = |zone: &Tz| {
        zone.name()
            .rsplit_once('/')
            .is_some_and(|(_, city)| plain(city) == wanted)
    };
    listed
        .next()
        .and_then(|(zone, _)| zone.parse().ok())
        .or_else(|| TZ_VARIANTS.into_iter().find(is_wanted))
}

/// The zone as a person would write it.
pub fn name(zone: Tz) -> String {
    let offset = zone.name().strip_prefix("Etc/GMT");
    match offset.and_then(|hours| hours.parse::<i32>().ok()) {
        Some(hours) => format!("UTC{:+}", -hours),
        None => zone.name().replace("Etc/", ""),
    }
}

/// The moment of a local time. One that a clock change skips comes right after the jump, and of one
/// that is repeated the first counts.
pub fn instant(local: NaiveDateTime, zone: Tz) -> Timestamp {
    let time = zone
        .from_local_datetime(&local)
        .earliest()
        .or_else(|| GapInfo::new(&local, &zone)?.end);
    time.map_or(local.and_utc().into(), Timestamp::from)
}

/// The first moment after `after` at which it is one of these local times.
pub fn next_time(times: &[NaiveTime], after: Timestamp, zone: Tz) -> Timestamp {
    let dates = (after - DAY).local(zone).date_naive().iter_days().take(4);
    let moments = dates.flat_map(|date| {
        times
            .iter()
            .map(move |time| instant(date.and_time(*time), zone))
    });
    moments
        .filter(|moment| *moment > after)
        .min()
        .unwrap_or(after + DAY)
}
