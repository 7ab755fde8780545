//! The backup that a hub makes by itself.

use adjutant::testing::time::clock::{DAY, HOUR};

use super::backups::does;
use crate::support::*;

fn daily_backups(hub: &TestHub) -> Vec<String> {
    let files = std::fs::read_dir(hub.config().home.join("backups"));
    let mut names: Vec<String> = files
        .into_iter()
        .flatten()
        .map(|file| file.unwrap().file_name().into_string().unwrap())
        .collect();
    names.sort();
    names
}

#[test]
fn a_backup_is_made_each_day_and_only_the_oldest_of_them_go() {
    let world = World::default()
        .with("ADJUTANT_BACKUPS", "")
        .with("ADJUTANT_KEEP_BACKUPS", "2");
    let hub = world.start();
    hub.owner().says("/memory likes tea");
    hub.writes_files(
        "home/backups",
        &[("mine.zip", "x"), (".unfinished-backup-1", "x")],
    );
    let heard = hub.owner().heard().len();

    for day in 13..=15 {
        hub.pass(DAY);
        let name = format!("daily-2027-05-{day}.zip");
        until("the day's backup", || daily_backups(&hub).contains(&name));
    }

    until("the oldest has gone", || {
        daily_backups(&hub) == ["daily-2027-05-14.zip", "daily-2027-05-15.zip", "mine.zip"]
    });
    assert_eq!(hub.owner().heard().len(), heard);
    let restored = World::default();
    does(
        &restored,
        "restore",
        &hub.config().home.join("backups/daily-2027-05-15.zip"),
    );
    has(restored.start().owner().asks("/memory"), "likes tea");
}

#[test]
fn a_daily_backup_that_fails_is_told_of_and_made_once_it_can_be() {
    let hub = World::default().with("ADJUTANT_BACKUPS", "").start();
    hub.owner().says("hello");
    hub.writes_files("home", &[("backups", "a file is in the way")]);

    hub.pass(HOUR);
    has(
        hub.owner().sees("The daily backup has failed").text,
        "backups",
    );
    std::fs::remove_file(hub.config().home.join("backups")).unwrap();
    hub.writes_files("home/workspaces/1", &[("huge", "")]);
    let huge = hub.config().home.join("workspaces/1/huge");
    let file = std::fs::File::options().write(true).open(&huge).unwrap();
    let free = adjutant::testing::runtime::resources::DiskSpace::at(&huge)
        .unwrap()
        .free;
    file.set_len(free + (1 << 30)).unwrap();
    hub.pass(DAY * 7);
    hub.owner().sees("MB free");
    assert_eq!(daily_backups(&hub), [""; 0]);
    file.set_len(0).unwrap();
    hub.pass(HOUR);

    until("it is made", || {
        daily_backups(&hub) == ["daily-2027-05-19.zip"]
    });
}
