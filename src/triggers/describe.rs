//! A schedule in words.

use chrono::Weekday::{self, Fri, Mon, Sat, Sun, Thu, Tue, Wed};

use super::calendar::{LAST_DAY, Schedule, ScheduleDays};
use crate::{
    team::Person,
    time::clock::Timestamp,
    wording::locale::{self, Msg, day_and_month},
};

impl Schedule {
    /// The words that tell two readings of a phrase apart.
    pub fn label(&self, now: Timestamp, person: &Person) -> Msg {
        match self {
            Schedule::Once(at) => locale::moment(*at, now, person.zone),
            recurring => recurring.describe(),
        }
    }

    pub fn describe(&self) -> Msg {
        match self {
            Schedule::OnCall => msg!("schedule-on-call"),
            Schedule::Once(_) => msg!("schedule-once"),
            Schedule::Every { minutes, .. } if minutes % 60 == 0 => {
                msg!("schedule-hours", count = minutes / 60)
            }
            Schedule::Every { minutes, .. } => msg!("schedule-minutes", count = *minutes),
            Schedule::Cron(expression) => msg!("schedule-cron", expression = expression),
            Schedule::Calendar { days, times } => {
                msg!(
                    "schedule-calendar",
                    days = days.describe(),
                    times = locale::times(times)
                )
            }
        }
    }
}

impl ScheduleDays {
    fn describe(&self) -> Msg {
        let number = Weekday::number_from_monday;
        match self {
            ScheduleDays::Weekdays(days) => match days[..] {
                [_, _, _, _, _, _, _] => msg!("days-every", count = 1u32),
                [Mon, Tue, Wed, Thu, Fri] => msg!("days-working"),
                [Sat, Sun] => msg!("days-weekend"),
                _ => {
                    let days: Vec<Msg> = days
                        .iter()
                        .map(|day| msg!("weekdays", day = number(day)))
                        .collect();
                    msg!("days-of-week", days = days)
                }
            },
            ScheduleDays::Every { days, .. } if days % 7 == 0 => {
                msg!("days-weeks", count = days / 7)
            }
            ScheduleDays::Every { days, .. } => msg!("days-every", count = *days),
            ScheduleDays::OfMonth(days) if days[..] == [LAST_DAY] => msg!("days-last"),
            ScheduleDays::OfMonth(days) => {
                let days: Vec<String> = days.iter().map(u32::to_string).collect();
                msg!("days-of-month", days = days.join(", "))
            }
            ScheduleDays::Nth(nth, day) => msg!("days-nth", nth = *nth, day = number(day)),
            ScheduleDays::Yearly { month, day } => {
                msg!("days-yearly", date = day_and_month(*day, *month))
            }
        }
    }
}
