//! Several real processes on one PostgreSQL. `.ci/with-postgres cargo test processes -- --ignored`
//! runs these.

use std::{
    io::{BufRead, BufReader, Write},
    time::Instant,
};

use adjutant::testing::{sql, store::tables::Tables};
use serde_json::json;

use crate::{operations::command_line::fails_with, support::*};

/// The leader, and one that follows it.
fn pair(world: &World) -> (Serving, Serving) {
    assert!(world.is_on_postgres());
    let pair = (world.joins(), world.joins());
    assert_eq!([leads(&pair.0), leads(&pair.1)], [true, false]);
    pair
}

fn leads(hub: &Serving) -> bool {
    hub.stranger().opens("/healthz").json()["leads"] == true
}

fn hears(world: &World, words: &str) {
    world.telegram.arrival(OWNER, words, Instant::now());
}

fn times_heard(world: &World, words: &str) -> usize {
    world
        .telegram
        .heard(OWNER)
        .iter()
        .filter(|shown| shown.text.contains(words))
        .count()
}

/// Starts tasks whose model waits at the gate.
fn held_tasks(world: &World, count: usize, held: usize) -> Gate {
    let gate = Gate::default();
    let opening = gate.clone();
    world.model.rule(move |asked| match asked.is_task() {
        true => says(format!("result of {}", asked.goal())).after(&opening),
        false => says("pong"),
    });
    for number in 1..=count {
        world.telegram.say(OWNER, &format!("/task job {number}"));
    }
    until("the tasks are stored", || {
        world.count(sql!("SELECT count(*) FROM tasks")) == count as i64
    });
    until("they are at work", || world.model.held() == held);
    gate
}

fn tasks_done(world: &World, count: i64) {
    until("all are done", || {
        world.count(sql!(
            "SELECT count(*) FROM runs WHERE kind = 'task' AND status = 'done'"
        )) == count
    });
}

#[test]
#[ignore = "needs PostgreSQL"]
fn they_share_the_slots_and_a_cancel_reaches_either() {
    let world = World::default();
    let _hubs = pair(&world);
    let gate = held_tasks(&world, 6, 4);
    let running = sql!("SELECT count(*) FROM runs WHERE status = 'running' GROUP BY process_id");
    assert_eq!(world.rows::<(i64,)>(running), [(2,), (2,)]);

    for line in world.telegram.heard(OWNER).iter().take(4) {
        world.telegram.message(
            &json!({ "id": OWNER, "is_bot": false, "first_name": "Olga" }),
            OWNER,
            json!({ "text": "cancel", "reply_to_message": line.as_message() }),
        );
    }
    until("four are cancelled", || {
        world.count(sql!("SELECT count(*) FROM runs WHERE status = 'cancelled'")) == 4
    });
    until("their calls have ended", || {
        world.model.held() == 2 && world.model.asked().len() == 6
    });
    gate.open();
    tasks_done(&world, 2);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_cap_counts_what_every_process_spends() {
    // A call costs a little over a dollar, and is estimated at more.
    let world = World::default().with("ADJUTANT_MODEL_PRICE", "1000,1000");
    world.write_policy(json!([{ "cap": ["day", 3_000_000] }]));
    let _hubs = pair(&world);
    for number in 0..8 {
        world.telegram.say(OWNER, &format!("/task job {number}"));
    }

    let settled =
        "SELECT count(*) FROM runs WHERE kind = 'task' AND (status = 'done' OR waits_for = 'cap')";
    until("each has ended or met the cap", || {
        world.count(sql!(settled)) == 8
    });
    assert_eq!(world.model.asked().len(), 3);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_follower_takes_over_from_a_leader_that_is_killed() {
    let world = World::default();
    let (leader, follower) = pair(&world);
    let gate = held_tasks(&world, 2, 2);

    drop(leader);

    until("it leads", || leads(&follower));
    until("only the dead one's call is made again", || {
        world.model.held() == 2 && world.model.asked().len() == 3
    });
    gate.open();
    tasks_done(&world, 2);
    world.telegram.say(OWNER, "ping");
    hears(&world, "pong");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_frozen_leader_is_replaced_and_comes_back_as_a_follower_that_repeats_nothing() {
    let world = World::default();
    let (leader, follower) = pair(&world);
    let gate = held_tasks(&world, 2, 2);
    hears(&world, "job 2");

    leader.process.signal("STOP");
    gate.open();
    until("the other leads", || leads(&follower));
    tasks_done(&world, 2);
    leader.process.signal("CONT");

    until("it has stood down and joined again", || {
        !leads(&leader) && world.count(sql!("SELECT count(*) FROM processes")) == 2
    });
    world.telegram.say(OWNER, "ping");
    hears(&world, "pong");
    assert_eq!(
        world.count(sql!(
            "SELECT count(*) FROM steps WHERE kind = 'reply' AND body LIKE '%result of%'"
        )),
        2
    );
    assert_eq!(
        [1, 2].map(|number| times_heard(&world, &format!("result of job {number}"))),
        [1, 1]
    );
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_piped_chat_leaves_the_lead_to_a_process_that_serves_telegram() {
    let world = World::default();
    let mut chat = world.spawn(&["chat"]);
    writeln!(chat.child.stdin.as_mut().unwrap(), "hello").unwrap();
    until("the chat is the hub", || chat.output().contains("ok"));

    let _hub = world.joins();
    world.telegram.say(OWNER, "ping");
    hears(&world, "ok");
    assert!(chat.child.try_wait().unwrap().is_none());
}

#[test]
#[ignore = "needs PostgreSQL"]
fn one_whose_port_is_taken_never_joins() {
    let world = World::default().with("ADJUTANT_LISTEN", free_address());
    let _hub = world.joins();

    let output = fails_with(&world, "serve", "cannot be listened on");

    assert!(!output.contains("following the leader"), "{output}");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_restore_replaces_neither_a_followers_tables_nor_another_programs() {
    let world = World::default();
    let (leader, follower) = pair(&world);
    assert!(world.run("backup hub.zip", "").0);
    follower.process.signal("STOP");
    drop(leader);
    fails_with(&world, "restore hub.zip", "A hub is running");

    let other = World::default();
    let Ok(Tables::Postgres(mut conn)) = RUNTIME.block_on(Tables::open(&other.config().database))
    else {
        panic!()
    };
    let mut does = |query: &'static str| {
        RUNTIME
            .block_on(sqlx::raw_sql(query).fetch_all(&mut conn))
            .unwrap()
            .len()
    };
    does("CREATE TABLE tasks AS SELECT 1 AS own");
    let restore = format!("restore {}/hub.zip", world.folder.path().display());
    fails_with(&other, &restore, "already exists");
    does(
        "CREATE TABLE _sqlx_migrations AS SELECT CAST(1 AS BIGINT) AS version, CAST('x' AS BYTEA) AS checksum",
    );
    fails_with(&other, &restore, "another program's");
    assert_eq!(does("SELECT own FROM tasks"), 1);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn the_leader_takes_over_from_a_follower_that_is_stopped() {
    let world = World::default();
    let (_leader, mut follower) = pair(&world);
    let gate = held_tasks(&world, 2, 2);

    follower.process.signal("TERM");

    assert!(follower.process.succeeds());
    until("its call is made again", || world.model.asked().len() == 3);
    gate.open();
    tasks_done(&world, 2);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_page_on_one_process_is_live_and_an_approval_there_runs_once() {
    let world = World::default();
    let (leader, follower) = pair(&world);
    let browser = follower.browser(&world);
    let mark = world.folder.path().join("mark");
    let mut stream = std::net::TcpStream::connect(follower.url.replace("http://", "")).unwrap();
    stream
        .set_read_timeout(Some(adjutant::testing::time::clock::MINUTE))
        .unwrap();
    write!(
        stream,
        "GET /events HTTP/1.1\r\nhost: hub\r\ncookie: {}\r\n\r\n",
        browser.credential()
    )
    .unwrap();
    let mut events = BufReader::new(stream)
        .lines()
        .map(Result::unwrap)
        .filter(|line| line.starts_with("data:"));
    has(events.next().unwrap(), r#""waiting":0"#);

    world.model.script([calls(
        "run_command",
        json!({ "command": format!("echo x >> {}", mark.display()) }),
    )]);
    world.telegram.say(OWNER, "/task leave a mark");
    assert!(events.any(|event| event.contains(r#""waiting":1"#)));
    let form = browser.card(browser.first()).form("approve");
    std::thread::scope(|threads| {
        for hub in [&leader, &follower] {
            threads.spawn(|| {
                hub.stranger()
                    .sending("cookie", browser.credential())
                    .submits(&form)
            });
        }
    });

    tasks_done(&world, 1);
    assert_eq!(std::fs::read_to_string(mark).unwrap(), "x\n");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_task_follows_its_computer_to_the_process_that_it_is_linked_to() {
    let world = World::default();
    let (_leader, follower) = pair(&world);
    world.telegram.say(OWNER, "/computers studio");
    hears(&world, "--join");
    let invitation = world.telegram.heard(OWNER).pop().unwrap().text;
    world.model.script([calls(
        "write_file",
        json!({ "path": "out", "content": "made" }),
    )]);
    world.telegram.say(OWNER, "/task make it on the studio");
    hears(&world, "waiting for its computer");

    let home = world.folder.path().join("studio");
    let _node = world.node(
        &home,
        &follower.url,
        &invitation.split("--join ").nth(1).unwrap()[..36],
    );

    tasks_done(&world, 1);
    assert_eq!(
        std::fs::read_to_string(home.join("node/workspaces/1/out")).unwrap(),
        "made"
    );
    drop(follower);
    until("the computer is in doubt", || {
        world.rows::<(String,)>(sql!("SELECT presence FROM computers")) == [("unknown".into(),)]
    });
}

#[test]
#[ignore = "needs PostgreSQL"]
fn an_update_that_is_posted_to_both_is_answered_once() {
    let world = World::default().with("ADJUTANT_TELEGRAM_MODE", "webhook");
    let (leader, follower) = pair(&world);
    let secret = found("the webhook is set", || {
        Some(
            world.telegram.state().webhook["secret_token"]
                .as_str()?
                .to_owned(),
        )
    });
    world.telegram.say(OWNER, "hello");
    let update = world.telegram.state().updates.pop().unwrap();

    for hub in [&follower, &leader] {
        assert_eq!(
            hub.stranger()
                .sending("x-telegram-bot-api-secret-token", &secret)
                .sends("/telegram", &update)
                .status,
            200
        );
    }

    hears(&world, "ok");
    assert_eq!(world.count(sql!("SELECT count(*) FROM runs")), 1);
}
