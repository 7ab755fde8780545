//! Sets what a phrase says against the calendar. Where two readings are possible it either asks, or
//! takes the likelier one and offers the other.

use chrono::{Datelike, Months, NaiveDate, NaiveTime, TimeDelta, Timelike, Weekday};
use chrono_tz::Tz;

use super::{
    Doubt, Guess,
    parts::{Day, DayPart, Every, Next, PhraseParts, Time, TimeForm},
};
use crate::{
    time::{clock::Timestamp, zone::instant},
    triggers::calendar::{Schedule, ScheduleDays},
};

const USUAL_HOUR: u32 = 9;

pub type ResolvedSchedule = Result<(Schedule, Option<Guess>), Doubt>;

#[derive(Clone, Copy)]
pub struct LocalNow {
    pub moment: Timestamp,
    pub zone: Tz,
}

impl LocalNow {
    fn today(self) -> NaiveDate {
        self.moment.local(self.zone).date_naive()
    }

    fn at(self, date: NaiveDate, time: NaiveTime) -> Timestamp {
        instant(date.and_time(time), self.zone)
    }

    fn first(self, schedule: &Schedule) -> Option<Timestamp> {
        schedule.next(self.moment, self.zone)
    }
}

pub fn resolve(parts: &PhraseParts, now: LocalNow) -> ResolvedSchedule {
    match (parts.seconds, &parts.every) {
        (Some(seconds), _) if seconds > 100 * 366 * 86_400 => return Err(Doubt::NoSuchDate),
        (Some(seconds), _) => {
            return Ok((
                Schedule::Once(Timestamp(now.moment.0 + seconds * 1_000)),
                None,
            ));
        }
        (_, Some(Every::Seconds(seconds))) => {
            let alone = !PhraseParts {
                every: None,
                ..parts.clone()
            }
            .is_said();
            let every = Schedule::Every {
                minutes: seconds / 60,
                from: now.moment,
            };
            return if alone && seconds % 60 == 0 {
                Ok((every, None))
            } else {
                Err(Doubt::Unclear)
            };
        }
        _ => {}
    }
    if let Some(Day::Slashed(first, second, year)) = parts.day {
        let reading = |day, month| {
            resolve(
                &PhraseParts {
                    day: Some(Day::Date { day, month, year }),
                    ..parts.clone()
                },
                now,
            )
        };
        return Err(Doubt::Either(
            reading(first, second)?.0,
            reading(second, first)?.0,
        ));
    }
    match parts.times.as_deref().map(|times| {
        times
            .iter()
            .map(|time| time.within(parts.part))
            .collect::<Vec<_>>()
    }) {
        None => without_time(parts, now),
        Some(times) if times.len() == 1 => with_time(parts, times[0], now),
        Some(times) if parts.every.is_none() || times.iter().any(is_toss_up) => Err(Doubt::Unclear),
        Some(times) => Ok((
            schedule(
                parts,
                &times.iter().map(|time| clock(*time)).collect::<Vec<_>>(),
                now,
            )?,
            None,
        )),
    }
}

fn clock(time: Time) -> NaiveTime {
    NaiveTime::MIN + TimeDelta::minutes(i64::from(time.hour * 60 + time.minute))
}

/// "At 5" is as likely to be the afternoon.
fn is_toss_up(time: &Time) -> bool {
    time.form == TimeForm::Spoken && (1..=6).contains(&time.hour)
}

fn without_time(parts: &PhraseParts, now: LocalNow) -> ResolvedSchedule {
    let hour = match (parts.part, &parts.day) {
        (None, Some(Day::In { .. })) => {
            let time = now.moment.local(now.zone).time();
            return Ok((
                schedule(parts, &[time.with_nanosecond(0).unwrap_or(time)], now)?,
                None,
            ));
        }
        (None, Some(Day::Ahead(0))) => return Err(Doubt::NoTime),
        (Some(DayPart::Night), Some(Day::Ahead(0))) => 20,
        (part, _) => part.map_or(USUAL_HOUR, DayPart::usual_hour),
    };
    let chosen = schedule(
        parts,
        &[clock(Time {
            hour,
            minute: 0,
            form: TimeForm::Sure,
        })],
        now,
    )?;
    match now.first(&chosen) {
        None if parts.day == Some(Day::Ahead(0)) => Err(Doubt::NoTime),
        _ => Ok((chosen, Some(Guess::Hour))),
    }
}

fn with_time(parts: &PhraseParts, time: Time, now: LocalNow) -> ResolvedSchedule {
    let read = |parts: &PhraseParts, time| schedule(parts, &[clock(time)], now);
    let small_hours =
        time.form == TimeForm::Midnight || parts.part == Some(DayPart::Night) && time.hour < 6;
    if small_hours && parts.day == Some(Day::Ahead(0)) {
        return Ok((
            read(
                &PhraseParts {
                    day: None,
                    ..parts.clone()
                },
                time,
            )?,
            None,
        ));
    }
    let written = read(parts, time)?;
    if let (true, true, Schedule::Once(at)) = (small_hours, parts.has_date(), &written) {
        let night_after = at.local(now.zone).date_naive() + TimeDelta::days(1);
        return Err(Doubt::Either(
            written.clone(),
            Schedule::Once(now.at(night_after, clock(time))),
        ));
    }

    if matches!(time.form, TimeForm::Clock | TimeForm::Spoken) && time.hour < 12 {
        let later = read(
            parts,
            Time {
                hour: time.hour + 12,
                ..time
            },
        )?;
        match (now.first(&written), now.first(&later)) {
            (None, Some(_)) if time.hour <= 6 => return Ok((later, None)),
            (Some(_), Some(_)) if is_toss_up(&time) => return Err(Doubt::Either(written, later)),
            (Some(first), Some(second))
                if time.hour <= 6 || second < first && !parts.has_date() =>
            {
                return Ok((written, Some(Guess::Not(later))));
            }
            _ => {}
        }
    }

    let other_day = match (&parts.day, parts.next, parts.weekday) {
        _ if parts.every.is_some() => None,
        // Just after midnight, "tomorrow" often means after sleeping.
        (Some(Day::Ahead(1)), ..) if now.moment.local(now.zone).hour() < 4 => Some(PhraseParts {
            day: Some(Day::Ahead(0)),
            ..parts.clone()
        }),
        (None, Some(Next::Weekday), _) => Some(PhraseParts {
            next: None,
            ..parts.clone()
        }),
        (None, None, Some(day)) if day == now.today().weekday() => Some(PhraseParts {
            next: Some(Next::Week),
            ..parts.clone()
        }),
        _ => None,
    };
    let other = other_day
        .and_then(|parts| read(&parts, time).ok())
        .filter(|other| *other != written && now.first(other).is_some());
    Ok((written, other.map(Guess::Not)))
}

fn schedule(parts: &PhraseParts, times: &[NaiveTime], now: LocalNow) -> Result<Schedule, Doubt> {
    let mut times = times.to_vec();
    times.sort();
    times.dedup();
    let latest = times[times.len() - 1];
    let Some(every) = &parts.every else {
        return Ok(Schedule::Once(now.at(date(parts, latest, now)?, latest)));
    };
    let today = now.today();
    let days = match (every, &parts.day, parts.weekday) {
        _ if parts.next.is_some() => return Err(Doubt::Unclear),
        (Every::On(days), None, None) => days.clone(),
        (Every::Days(1), None, None) => ScheduleDays::Weekdays(
            std::iter::successors(Some(Weekday::Mon), |day| Some(day.succ()))
                .take(7)
                .collect(),
        ),
        (Every::Days(7), None, day) => ScheduleDays::Weekdays(vec![day.unwrap_or(today.weekday())]),
        (Every::Days(days), None, day) if day.is_none() || days % 7 == 0 => ScheduleDays::Every {
            days: *days,
            from: date(parts, latest, now)?,
        },
        (Every::Months(1), Some(Day::OfMonth(days)), None) => ScheduleDays::OfMonth(days.clone()),
        (Every::Months(1), None, None) => ScheduleDays::OfMonth(vec![today.day()]),
        (Every::Months(12), None, None) => ScheduleDays::Yearly {
            month: today.month(),
            day: today.day(),
        },
        (
            Every::Months(12),
            Some(Day::Date {
                day,
                month,
                year: None,
            }),
            None,
        ) => date(parts, latest, now).map(|_| ScheduleDays::Yearly {
            month: *month,
            day: *day,
        })?,
        _ => return Err(Doubt::Unclear),
    };
    Ok(Schedule::Calendar { days, times })
}

/// The day that is named or, where several fit, the first on which `time` is still ahead.
fn date(parts: &PhraseParts, time: NaiveTime, now: LocalNow) -> Result<NaiveDate, Doubt> {
    let today = now.today();
    let coming = |fits: &dyn Fn(NaiveDate) -> bool| {
        today
            .iter_days()
            .take(100)
            .find(|date| fits(*date) && now.at(*date, time) > now.moment)
    };
    let date = match (&parts.day, parts.weekday, parts.next) {
        (None, weekday, Some(_)) => {
            let weekday = weekday.unwrap_or(Weekday::Mon).num_days_from_monday();
            Some(
                today
                    + TimeDelta::days(i64::from(
                        7 + weekday - today.weekday().num_days_from_monday(),
                    )),
            )
        }
        (None, weekday, None) => {
            coming(&|date| weekday.is_none_or(|weekday| date.weekday() == weekday))
        }
        (Some(Day::Ahead(days)), _, None) => Some(today + TimeDelta::days(*days)),
        (Some(Day::In { days, months }), _, None) => today
            .checked_add_months(Months::new(*months))
            .and_then(|date| date.checked_add_signed(TimeDelta::days(*days))),
        (
            Some(Day::Date {
                day,
                month,
                year: Some(year),
            }),
            _,
            None,
        ) => NaiveDate::from_ymd_opt(*year, *month, *day),
        (
            Some(Day::Date {
                day,
                month,
                year: None,
            }),
            _,
            None,
        ) => (today.year()..today.year() + 9)
            .filter_map(|year| NaiveDate::from_ymd_opt(year, *month, *day))
            .find(|date| *date >= today),
        (Some(Day::OfMonth(days)), _, None) if days.len() == 1 => {
            coming(&|date| date.day() == days[0])
        }
        _ => return Err(Doubt::Unclear),
    };
    match date.filter(|date| date.year() < today.year() + 100) {
        Some(date)
            if parts
                .weekday
                .is_some_and(|weekday| weekday != date.weekday()) =>
        {
            Err(Doubt::WrongWeekday(date))
        }
        date => date.ok_or(Doubt::NoSuchDate),
    }
}
