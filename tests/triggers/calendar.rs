use adjutant::testing::{
    time::clock::{DAY, MINUTE, Timestamp},
    triggers::{Schedule, calendar::ScheduleDays},
};
use chrono::{NaiveTime, Weekday};
use chrono_tz::Tz;
use proptest::prelude::*;

use crate::support::*;

fn daily(hour: u32, minute: u32) -> Schedule {
    let days = ScheduleDays::Weekdays((0..7).map(|day| Weekday::try_from(day).unwrap()).collect());
    Schedule::Calendar {
        days,
        times: vec![NaiveTime::from_hms_opt(hour, minute, 0).unwrap()],
    }
}

fn slots(schedule: &Schedule, after: Timestamp, zone: Tz) -> impl Iterator<Item = Timestamp> {
    std::iter::successors(schedule.next(after, zone), move |slot| {
        schedule.next(*slot, zone)
    })
}

fn in_berlin(schedule: &Schedule, after: &str) -> Vec<String> {
    let zone = Tz::Europe__Berlin;
    slots(schedule, moment(after), zone)
        .take(3)
        .map(|slot| slot.local(zone).format("%d.%m %H:%M%:::z").to_string())
        .collect()
}

#[test]
fn a_skipped_time_runs_right_after_the_jump_and_a_repeated_one_once() {
    for schedule in [daily(2, 30), Schedule::Cron("30 2 * * *".into())] {
        assert_eq!(
            in_berlin(&schedule, "2027-03-27T00:00:00Z"),
            ["27.03 02:30+01", "28.03 03:00+02", "29.03 02:30+02"]
        );
        assert_eq!(
            in_berlin(&schedule, "2027-10-30T00:00:00Z"),
            ["30.10 02:30+02", "31.10 02:30+02", "01.11 02:30+01"]
        );
    }
}

#[test]
fn a_day_that_a_month_lacks_falls_on_its_last() {
    let schedule = Schedule::Calendar {
        days: ScheduleDays::OfMonth(vec![30]),
        times: vec![NaiveTime::MIN],
    };
    assert_eq!(
        in_berlin(&schedule, "2028-01-01T00:00:00Z"),
        ["30.01 00:00+01", "29.02 00:00+01", "30.03 00:00+02"]
    );
}

fn zones() -> impl Strategy<Value = Tz> {
    let names = "Europe/Berlin America/New_York America/Santiago America/Havana Australia/Lord_Howe Africa/Cairo \
                 Asia/Beirut Pacific/Chatham America/Nuuk Antarctica/Troll Asia/Kathmandu";
    prop::sample::select(
        names
            .split_whitespace()
            .map(|name| name.parse().unwrap())
            .collect::<Vec<Tz>>(),
    )
}

proptest! {
    #![proptest_config(seeded(120))]

    #[test]
    fn a_daily_time_comes_once_a_day_at_its_local_hour(zone in zones(), hour in prop_oneof![0u32..4, 22u32..24], minute in 0u32..60, as_cron: bool) {
        let schedule = if as_cron { Schedule::Cron(format!("{minute} {hour} * * *")) } else { daily(hour, minute) };
        let start = moment("2027-01-01T00:00:00Z");
        let year: Vec<Timestamp> = slots(&schedule, start, zone).take_while(|slot| *slot <= start + DAY * 365).collect();
        prop_assert_eq!(year.len(), 365);
        for slot in year {
            let follows_a_jump = (slot - MINUTE).local(zone).offset() != slot.local(zone).offset();
            prop_assert!(follows_a_jump || slot.local(zone).time() == NaiveTime::from_hms_opt(hour, minute, 0).unwrap());
        }
    }

    #[test]
    fn the_slot_caught_up_is_the_last_one_missed(zone in zones(), kind in 0..3, minutes in 30u32..90_000, offset in 0u32..500_000) {
        let start = moment("2027-01-01T00:00:00Z") + MINUTE * offset;
        let schedule = match kind {
            0 => daily(2, 30),
            1 => Schedule::Every { minutes: 95, from: start },
            _ => Schedule::Cron("15 */5 * * 1-5".into()),
        };
        let due = schedule.next(start, zone).unwrap();
        let now = due + MINUTE * minutes;
        prop_assert_eq!(Some(schedule.latest(due, now, zone)), slots(&schedule, start, zone).take_while(|slot| *slot <= now).last());
    }
}
