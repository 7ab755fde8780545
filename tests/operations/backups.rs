//! Backups, the move to PostgreSQL, and the stored samples that every later version must open.
//! `TEST_NEW_SAMPLE=name cargo test backups` stores a new pair in `tests/samples`. One that is
//! there is never changed.

use std::path::{Path, PathBuf};

use adjutant::testing::{
    sql,
    store::{DbLocation, tables::Tables},
    time::clock::DAY,
};
use serde_json::json;

use crate::{operations::command_line::fails_with, support::*};

/// A hub with something of most kinds, some of it unfinished.
fn lived_in(world: World) -> TestHub {
    let hub = world.start();
    let owner = hub.owner();
    let browser = hub.browser();
    owner
        .invites(200, "Пётр")
        .says("/memory чай без сахара \"🍵\"\\");
    for words in [
        "hello",
        "/memory first",
        "remind me tomorrow at 9 to call the bank",
        "/computers studio",
        "/rules render on the studio",
    ] {
        owner.says(words);
    }
    let milk = json!({ "action": "add", "list": "Shopping", "items": ["oat milk"] });
    hub.model.script([calls("lists", milk)]);
    owner.says("we need oat milk");
    assert_eq!(hub.call(&hub.webhook(""), &[], "build 7 failed"), 202);
    hub.imports(&[
        ("Releases.md", "We ship on Tuesdays. See [[Отпуск]]."),
        ("Отпуск.md", "Отпуска согласует Вера."),
    ]);
    hub.editor()
        .replaces(hub.item("Releases").0, "Tuesdays", "Fridays");
    let agent = hub.agent("Scout");
    agent.reports("night", "done");
    agent.steps("night", &json!({ "id": 1, "model": "m", "cost": 0.75 }));
    browser.does(
        agent.wants("Drop staging?"),
        "reject",
        &[("reason", "not yet")],
    );
    hub.model.script([calls(
        "run_command",
        json!({ "command": "echo approved-at-last" }),
    )]);
    owner.says("/task leave a mark");
    hub
}

/// What [`lived_in`] left is there, and what was unfinished goes on.
fn goes_on(world: World) -> TestHub {
    let hub = world.start();
    // Another bot's ids would not matter, but this stand-in's begin again.
    hub.write(sql!("DELETE FROM updates"));
    let owner = hub.owner();
    let browser = hub.browser();
    has(
        Person::new(&hub, 200, "Пётр").asks("/memory"),
        "чай без сахара \"🍵\"\\",
    );
    has(owner.asks("/costs"), "$0.75");
    has(
        hub.editor()
            .calls("search_knowledge", json!({ "query": "отпуске" })),
        "согласует Вера",
    );
    owner.says("again");
    has(hub.model.last().text(), "hello");
    has(owner.asks("/find hello"), ": hello");
    has(owner.asks("/find builds"), "build 7 failed");

    let [(proposal,), (command,)] = hub.rows(sql!(
        "SELECT id FROM decisions WHERE status = 'pending' ORDER BY id"
    ))[..] else {
        panic!("two entries wait")
    };
    browser.accepts(proposal);
    has(hub.content("Releases"), "Fridays");
    browser.does(command, "approve", &[]);
    owner.sees("Done: leave a mark");
    assert!(
        hub.model
            .asked()
            .iter()
            .any(|asked| asked.results().concat().contains("approved-at-last"))
    );
    hub.pass(DAY);
    owner.sees("⏰ call the bank");
    hub
}

/// The same, with what version 0.1.0 did not have.
fn goes_on_with_lists(world: World) {
    has(goes_on(world).owner().asks("/lists shopping"), "oat milk");
}

/// Every row of every table, in one form for both databases.
fn rows(world: &World) -> Vec<String> {
    RUNTIME.block_on(async {
        let mut tables = Tables::open(&world.config().database).await.unwrap();
        let mut rows = Vec::new();
        for table in tables.freeze().await.unwrap().tables.into_keys() {
            let mut lines = Vec::new();
            tables.write_out(&table, &mut lines).await.unwrap();
            for line in String::from_utf8(lines).unwrap().lines() {
                let mut row: std::collections::BTreeMap<String, serde_json::Value> =
                    serde_json::from_str(line).unwrap();
                row.values_mut().for_each(|value| {
                    *value = value
                        .as_bool()
                        .map_or(value.clone(), |flag| u8::from(flag).into())
                });
                rows.push(format!("{table} {}", json!(row)));
            }
        }
        rows.sort();
        rows
    })
}

#[track_caller]
pub fn does(world: &World, command: &str, file: &Path) -> String {
    let (is_done, output) = world.run(&format!("{command} {}", file.display()), "");
    assert!(is_done, "{output}");
    output
}

fn backup(world: &World) -> PathBuf {
    let file = world.folder.path().join("hub.zip");
    has(does(world, "backup", &file), "Saved");
    file
}

fn on_sqlite() -> World {
    World::default().with("DATABASE_URL", "")
}

/// Where the tests run on PostgreSQL, these are the moves to it and back.
#[test]
fn every_row_comes_back_whichever_database_it_goes_to_and_the_work_goes_on() {
    let hub = lived_in(on_sqlite());
    // Its index of what was said would go on growing.
    hub.crash();
    let file = backup(&hub);
    let there = World::default();
    let back = on_sqlite();
    has(does(&there, "restore", &file), "Restored");
    does(&back, "restore", &backup(&there));

    assert!(rows(&hub).len() > 100);
    assert_eq!(rows(&there), rows(&hub));
    assert_eq!(rows(&back), rows(&hub));
    if let (Ok(name), DbLocation::Sqlite(database)) =
        (std::env::var("TEST_NEW_SAMPLE"), hub.config().database)
    {
        std::fs::copy(&file, format!("tests/samples/{name}.zip")).unwrap();
        let Ok(Tables::Sqlite(mut conn)) =
            RUNTIME.block_on(Tables::open(&DbLocation::Sqlite(database)))
        else {
            panic!()
        };
        RUNTIME
            .block_on(
                sqlx::query("VACUUM INTO $1")
                    .bind(format!("tests/samples/{name}.db"))
                    .execute(&mut conn),
            )
            .unwrap();
    }
    [there, back].into_iter().for_each(goes_on_with_lists);
}

#[test]
fn what_each_version_stored_opens_and_goes_on() {
    let samples: Vec<_> = std::fs::read_dir("tests/samples")
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    assert!(samples.len() >= 2);
    for sample in samples {
        let is_backup = sample.extension().unwrap() == "zip";
        let world = if is_backup {
            World::default()
        } else {
            on_sqlite()
        };
        match is_backup {
            true => drop(does(&world, "restore", &sample.canonicalize().unwrap())),
            false => {
                world.writes_files("home", &[("adjutant.db", std::fs::read(&sample).unwrap())])
            }
        }
        match sample.file_stem().unwrap() == "0.1.0" {
            true => drop(goes_on(world)),
            false => goes_on_with_lists(world),
        }
    }
}

#[test]
fn a_backup_has_every_table() {
    let hub = on_sqlite().start();
    let names = "SELECT name FROM pragma_table_list WHERE type = 'table' AND name NOT GLOB '_*'
         AND name NOT GLOB 'sqlite_*'
        AND name NOT IN ('Jobs', 'Workers', 'processes') ORDER BY name";
    let contents = RUNTIME.block_on(async {
        Tables::open(&hub.config().database)
            .await
            .unwrap()
            .freeze()
            .await
            .unwrap()
    });
    assert_eq!(
        contents
            .tables
            .into_keys()
            .map(|name| (name,))
            .collect::<Vec<_>>(),
        hub.rows::<(String,)>(sql!(names))
    );
}

#[test]
fn one_made_while_the_hub_writes_is_of_one_moment() {
    let world = World::default();
    let hub = world.joins();
    let path = "/hooks/";
    world.telegram.say(OWNER, "/webhook");
    world
        .telegram
        .arrival(OWNER, path, std::time::Instant::now());
    let file = std::thread::scope(|threads| {
        let saving = threads.spawn(|| backup(&world));
        while !saving.is_finished() {
            world.telegram.say(OWNER, "ping");
            hub.stranger()
                .sends(&hook_in(&world.telegram.heard(OWNER)[0].text), "call");
        }
        saving.join().unwrap()
    });

    let copy = World::default();
    does(&copy, "restore", &file);
    assert_eq!(
        copy.count(sql!("SELECT count(*) FROM runs")),
        copy.count(sql!("SELECT count(*) FROM steps WHERE kind = 'input'"))
    );
}

#[cfg(unix)]
#[test]
fn files_come_back_as_they_were_and_what_is_replaced_is_kept() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let hub = TestHub::start();
    let home = hub.config().home;
    hub.owner().says("/memory early");
    let saved = [
        ("workspaces/1/отчёт 1.sh", "old"),
        (".env", "TZ=UTC\nDATABASE_URL=sqlite:/elsewhere.db\n"),
        ("models/big", "x"),
    ];
    hub.writes_files("home", &saved);
    std::fs::set_permissions(home.join(saved[0].0), PermissionsExt::from_mode(0o755)).unwrap();
    symlink("/usr/bin/python3", home.join("workspaces/1/python")).unwrap();
    hub.writes_files("home", &[(".env", "TZ=UTC\nADJUTANT_HOME=/elsewhere\n")]);
    let file = backup(&hub);
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o77, 0);
    hub.owner().says("/memory late");
    hub.writes_files("home", &[(saved[0].0, "new"), (".env", "TZ=Asia/Tokyo\n")]);

    fails_with(&hub, "restore hub.zip", "A hub is running");
    hub.crash();
    let output = does(&hub, "restore", &file);

    let kept = Path::new(
        output
            .split_once("is in ")
            .unwrap()
            .1
            .split_once(". ")
            .unwrap()
            .0,
    );
    let read = |path: PathBuf| std::fs::read_to_string(path).unwrap();
    assert_eq!(
        [
            read(home.join(saved[0].0)),
            read(kept.join(saved[0].0)),
            read(home.join(".env"))
        ],
        ["old", "new", "TZ=Asia/Tokyo\n"]
    );
    assert!(
        kept.join(if hub.is_on_postgres() {
            "database.zip"
        } else {
            "adjutant.db"
        })
        .exists()
    );
    assert_eq!(
        hub.rows::<(String,)>(sql!("SELECT text FROM memories")),
        [("early".into(),)]
    );

    let fresh = World::default();
    does(&fresh, "restore", &file);
    let home = fresh.config().home;
    assert_eq!(
        home.join(saved[0].0)
            .metadata()
            .unwrap()
            .permissions()
            .mode()
            & 0o777,
        0o755
    );
    assert_eq!(
        home.join("workspaces/1/python").read_link().unwrap(),
        Path::new("/usr/bin/python3")
    );
    assert_eq!(
        (
            read(home.join(".env")).as_str(),
            home.join("models").exists()
        ),
        ("TZ=UTC\n", false)
    );
}

#[cfg(unix)]
#[test]
fn no_name_in_a_workspace_costs_the_backup() {
    use std::os::unix::ffi::OsStrExt;
    let hub = TestHub::start();
    let names = [
        r"C:\Users\me\report.txt",
        "out",
        r"out\report.txt",
        r"ends\",
        r"folder\/..\x",
        "a\nb",
    ];
    let files = names.map(|name| (format!("workspaces/1/{name}"), name));
    hub.writes_files(
        "home",
        &files.each_ref().map(|(path, text)| (path.as_str(), *text)),
    );
    let folder = hub.config().home.join("workspaces/1");
    for name in [b"\xe0\xea\xf2.txt", b"\xe4\xee\xec.txt"] {
        std::fs::write(folder.join(std::ffi::OsStr::from_bytes(name)), "").unwrap();
    }
    fails_with(
        &hub,
        &format!("backup {}/hub.zip", folder.display()),
        "a folder that the backup holds",
    );

    let file = hub.folder.path().join("hub.zip");
    let fresh = World::default();
    assert_eq!(does(&hub, "backup", &file).matches("Left out").count(), 2);
    does(&fresh, "restore", &file);
    assert_eq!(
        files.map(|(path, _)| std::fs::read_to_string(fresh.config().home.join(path)).unwrap()),
        names
    );
}

#[test]
fn a_task_after_a_restore_inherits_no_workspace() {
    let hub = TestHub::start();
    let file = backup(&hub);
    hub.writes_files("home", &[("workspaces/1/private.txt", "mine")]);
    hub.crash();
    has(does(&hub, "restore", &file), "What it replaced is in");
    assert!(!hub.config().home.join("workspaces/1").exists());
}

#[test]
fn a_file_that_is_no_whole_backup_changes_nothing() {
    let hub = TestHub::start();
    hub.owner().says("/memory kept");
    let whole = std::fs::read(backup(&hub)).unwrap();
    hub.crash();
    let before = rows(&hub);
    let repacked = |change: fn(&str, String) -> (String, String)| {
        let mut from = zip::ZipArchive::new(std::io::Cursor::new(&whole)).unwrap();
        let mut to = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
        for index in 0..from.len() {
            let mut entry = from.by_index(index).unwrap();
            let name = String::from_utf8_lossy(entry.name_raw()).into_owned();
            let (name, text) = change(&name, std::io::read_to_string(&mut entry).unwrap());
            to.start_file(name, zip::write::SimpleFileOptions::default())
                .unwrap();
            std::io::Write::write_all(&mut to, text.as_bytes()).unwrap();
        }
        to.finish().unwrap().into_inner()
    };
    let broken = [
        (Vec::new(), "Nothing was restored"),
        (whole[..whole.len() / 2].to_vec(), "Nothing was restored"),
        (
            repacked(|name, text| {
                (
                    name.into(),
                    if name.contains("memories") {
                        String::new()
                    } else {
                        text
                    },
                )
            }),
            "0 of its 1 rows",
        ),
        (
            repacked(|name, text| (name.replace("tables/links", "../links"), text)),
            "leads out of its folder",
        ),
        (
            repacked(|name, text| {
                (
                    name.into(),
                    text.replace(r#""format": 1"#, r#""format": 2"#),
                )
            }),
            "A newer version",
        ),
        (
            repacked(|name, text| (name.into(), text.replace(r#""schema": "#, r#""schema": 9"#))),
            "A newer version",
        ),
    ];
    for (bytes, words) in broken {
        hub.writes_files("", &[("bad.zip", bytes)]);
        fails_with(&hub, "restore bad.zip", words);
        assert_eq!(rows(&hub), before);
    }
    fails_with(&hub, "restore missing.zip", "Nothing was restored");
    hub.writes_files("", &[("notes.txt", "mine")]);
    fails_with(&hub, "backup notes.txt", "is not a backup");
    fails_with(&hub, "backup no/such/folder.zip", "was not saved");
    fails_with(&World::default(), "backup hub.zip", "no data to save");
}

#[test]
fn a_database_of_a_newer_version_is_refused() {
    let hub = TestHub::start();
    hub.crash();
    hub.write(sql!(
        "INSERT INTO _sqlx_migrations (version, description, success, checksum, execution_time)
         SELECT 9000, 'later', success, checksum, 0 FROM _sqlx_migrations WHERE version = 1"
    ));
    for command in ["serve", "login", "backup hub.zip"] {
        fails_with(
            &hub,
            command,
            "A newer version of Adjutant has used this database",
        );
    }
}
