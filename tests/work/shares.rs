//! What is shared has a bound, and everyone gets a part of it.

use std::{
    net::{TcpListener, TcpStream},
    process::Command,
    time::{Instant, SystemTime},
};

use adjutant::testing::{
    sql,
    time::clock::{DAY, HOUR, SECOND},
};
use serde_json::json;

use crate::support::*;

#[test]
fn a_members_tasks_leave_a_slot_and_the_next_free_one_goes_to_whoever_has_fewest() {
    let hub = TestHub::start();
    let gate = Gate::default();
    let owner = hub.owner();
    let max = hub.owner().invites(200, "Max");
    let nina = hub.owner().invites(300, "Nina");
    let first = gate.clone();
    hub.model.rule(move |asked| match asked.goal() {
        "quick" => says("It is done."),
        "slow 0" => says("ok").after(&first),
        _ => says("never").after(&Gate::default()),
    });
    for number in 0..8 {
        max.says(&format!("/task slow {number}"));
    }
    nina.says("/task quick");

    owner.says("/task quick");
    owner.sees("It is done.");

    assert_eq!(nina.times_seen("It is done."), 0);
    gate.open();
    nina.sees("It is done.");
}

#[test]
fn members_cannot_spend_the_owners_part_of_the_day() {
    let hub = World::default()
        .with("ADJUTANT_MODEL_PRICE", "400,1000")
        .start();
    let owner = hub.owner();
    let max = hub.owner().invites(200, "Max");
    let nina = hub.owner().invites(300, "Nina");
    owner.says("/policies cap day $4");
    let answered = |person: &Person| (0..8).filter(|_| person.asks("hello") == "ok").count();

    // A call costs $0.50.
    assert_eq!([answered(&max), answered(&nina)], [4, 2]);
    owner.says("hello");
    assert_eq!(
        owner
            .heard()
            .iter()
            .filter(|shown| shown.text == "ok")
            .count(),
        1
    );
}

#[test]
fn watches_on_a_site_that_hangs_delay_neither_an_upload_nor_another_site() {
    let slow = Site::default();
    let world = World::default();
    world.set(
        "ADJUTANT_ALLOW_LOCAL",
        format!("{},{}", slow.url, world.site.url),
    );
    let hub = world.start();
    for number in 0..20 {
        hub.owner().says(&format!(
            "/watch {}",
            slow.page(&format!("/{number}"), "<p>Closed")
        ));
    }
    hub.owner()
        .says(&format!("/watch {}", hub.site.page("/shop", "<p>Closed")));
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let hanging = format!("http://{}", silent.local_addr().unwrap());
    hub.write(sql!(
        "UPDATE triggers SET source = replace(source, $1, $2)",
        slow.url,
        hanging
    ));
    hub.set(
        "ADJUTANT_ALLOW_LOCAL",
        format!("{hanging},{}", hub.site.url),
    );
    hub.restart();
    hub.site.page("/shop", "<p>Open at last");

    hub.skip(HOUR);
    let _held = silent.accept().unwrap();
    hub.owner()
        .sends(json!({ "document": hub.owner().file("a.txt", b"words"), "caption": "read it" }));

    hub.owner().sees("Open at last");
    until("the upload is read", || {
        hub.model
            .asked()
            .iter()
            .any(|asked| asked.last().contains("words"))
    });
    assert_eq!(
        hub.count(sql!("SELECT count(*) FROM triggers WHERE job IS NOT NULL")),
        20
    );
}

#[test]
fn idle_connections_do_not_use_up_the_hubs_files() {
    let world = World::default();
    let mut limited = Command::new("sh");
    limited.args([
        "-c",
        r#"ulimit -n 256 && exec "$0" serve"#,
        env!("CARGO_BIN_EXE_adjutant"),
    ]);
    let hub = world.start_program(world.settings_for(&mut limited));
    let url = found("the hub listens", || hub.url());

    let _idle: Vec<TcpStream> = (0..300)
        .map(|_| TcpStream::connect(&url["http://".len()..]).unwrap())
        .collect();

    assert_eq!(get(&format!("{url}/healthz")).0, 200);
    world.telegram.say(OWNER, "hello");
    world.telegram.arrival(OWNER, "ok", Instant::now());
    lacks(hub.output(), "Too many open files");
}

#[test]
fn a_webhook_keeps_only_its_latest_payloads() {
    let hub = TestHub::start();
    let hook = hub.webhook("");
    for number in 0..38 {
        hub.skip(SECOND);
        assert_eq!(
            hub.call(&hook, &[], format!("{number:02}{}", "x".repeat(900_000))),
            202
        );
    }
    let kept = "SELECT count(*), min(id) FROM webhook_calls WHERE payload <> ''";
    assert_eq!(hub.rows::<(i64, i64)>(sql!(kept)), [(33, 6)]);
}

#[test]
fn an_attachment_is_kept_while_a_task_waits_for_it() {
    let hub = TestHub::start();
    let gate = Gate::default();
    let owner = hub.owner();
    owner.says("/settings tasks 1");
    hub.model.script([says("ok").after(&gate)]);
    owner.says("/task first");
    owner.posts(
        json!({ "document": owner.file("needed.txt", b"needed"), "caption": "/task second" }),
    );
    owner.uploads("idle.txt", b"idle");
    let attachments = || {
        std::fs::read_dir(hub.config().home.join("attachments"))
            .unwrap()
            .map(Result::unwrap)
    };
    for attachment in attachments() {
        std::fs::File::open(attachment.path())
            .unwrap()
            .set_modified(SystemTime::now() - DAY * 100)
            .unwrap();
    }

    hub.pass(HOUR * 2);
    until("the idle one has gone", || attachments().count() == 1);
    gate.open();

    until("the task has its file", || {
        hub.config().home.join("workspaces/2/1-needed.txt").exists()
    });
}
