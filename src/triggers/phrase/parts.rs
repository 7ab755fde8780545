//! What a phrase says about time, before it is set against the calendar.

use chrono::Weekday;

use crate::triggers::calendar::Days;

#[derive(Clone, Debug, Default)]
pub struct Parts {
    /// "In 20 minutes".
    pub seconds: Option<i64>,
    pub day: Option<Day>,
    pub weekday: Option<Weekday>,
    /// "Next Friday", "next week".
    pub next: Option<Next>,
    pub times: Option<Vec<Time>>,
    pub part: Option<Part>,
    pub every: Option<Every>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Day {
    /// Today is zero.
    Ahead(i64),
    /// "In three days", which keeps the time of day.
    In {
        days: i64,
        months: u32,
    },
    Date {
        day: u32,
        month: u32,
        year: Option<i32>,
    },
    /// `01/02`: either may be the month.
    Slashed(u32, u32, Option<i32>),
    OfMonth(Vec<u32>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Next {
    Week,
    /// English "next Friday" may also mean the coming one.
    Weekday,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Time {
    pub hour: u32,
    pub minute: u32,
    pub form: Form,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    /// `21:30`, `09:00`, `5pm`.
    Sure,
    /// `5:30`.
    Clock,
    /// `5`, "half past five".
    Spoken,
    /// It may be the start or the end of a day.
    Midnight,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Part {
    Morning,
    Afternoon,
    Evening,
    Night,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Every {
    Seconds(i64),
    Days(i64),
    Months(u32),
    On(Days),
}

impl Time {
    pub fn within(self, part: Option<Part>) -> Time {
        let (Some(part), Form::Clock | Form::Spoken | Form::Sure, 1..=12) = (part, self.form, self.hour) else {
            return self;
        };
        let (hour, form) = match (part, self.hour) {
            (Part::Evening | Part::Night, 12) => (0, Form::Midnight),
            (Part::Afternoon, 1..=7) | (Part::Evening, 4..) | (Part::Night, 6..) => (self.hour + 12, Form::Sure),
            _ => (self.hour, Form::Sure),
        };
        Time { hour, form, ..self }
    }
}

impl Part {
    pub fn usual_hour(self) -> u32 {
        match self {
            Part::Morning => 9,
            Part::Afternoon => 14,
            Part::Evening => 19,
            Part::Night => 22,
        }
    }
}

impl Parts {
    /// `None` when both say the same kind of thing.
    pub fn merge(self, other: Parts) -> Option<Parts> {
        fn one<T>(first: Option<T>, second: Option<T>) -> Option<Option<T>> {
            (first.is_none() || second.is_none()).then(|| first.or(second))
        }
        let merged = Parts {
            seconds: one(self.seconds, other.seconds)?,
            day: one(self.day, other.day)?,
            weekday: one(self.weekday, other.weekday)?,
            next: one(self.next, other.next)?,
            times: one(self.times, other.times)?,
            part: one(self.part, other.part)?,
            every: one(self.every, other.every)?,
        };
        let more_than_a_span = Parts { seconds: None, ..merged.clone() }.is_said();
        (merged.seconds.is_none() || !more_than_a_span).then_some(merged)
    }

    pub fn has_date(&self) -> bool {
        self.seconds.is_some()
            || self.day.is_some()
            || self.weekday.is_some()
            || self.next.is_some()
            || self.every.is_some()
    }

    pub fn has_time(&self) -> bool {
        self.seconds.is_some() || self.times.is_some() || matches!(self.every, Some(Every::Seconds(_)))
    }

    pub fn is_said(&self) -> bool {
        self.has_date() || self.has_time() || self.part.is_some()
    }
}
