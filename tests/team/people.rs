use adjutant::testing::{sql, time::clock::DAY};
use serde_json::json;

use crate::support::*;

fn pairing_token(hub: &TestHub) -> String {
    let link = found("a pairing link", || hub.announced.lock().pop());
    link.split("https://t.me/test_bot?start=")
        .nth(1)
        .expect("a link")
        .into()
}

#[test]
fn whoever_opens_the_pairing_link_becomes_the_owner_and_nobody_after() {
    let hub = World::default().with("ADJUTANT_OWNERS", "").start();
    let token = pairing_token(&hub);
    let second = Person::new(&hub, 200, "Max");

    has(
        hub.owner().asks(&format!("/start {token}")),
        "I am Adjutant",
    );
    has(second.asks(&format!("/start {token}")), "private assistant");
    has(hub.owner().asks("/people"), "People: 1\nOlga · owner");

    hub.restart();
    assert_eq!(
        found("a line", || hub.announced.lock().pop()),
        "Serving @test_bot in Telegram."
    );
}

#[test]
fn pairing_attaches_telegram_to_the_terminals_owner() {
    let world = World::default().with("ADJUTANT_OWNERS", "");
    world.run("chat", "/memory I keep bees\n");
    let hub = world.start();

    hub.owner().says(&format!("/start {}", pairing_token(&hub)));

    has(hub.owner().asks("/memory"), "I keep bees");
    has(hub.owner().asks("/people"), "People: 1");
}

#[test]
fn a_stranger_is_refused_once_and_leaves_no_text() {
    let hub = TestHub::start();
    let stranger = Person::new(&hub, 666, "Eve").speaking("ru");

    for text in ["/task read me the notes", "hello", "/start guess"] {
        stranger.says(text);
    }

    assert_eq!(stranger.heard().len(), 1);
    has(stranger.last().text, "личный помощник");
    assert!(hub.model.asked().is_empty() && hub.owner().heard().is_empty());
    assert_eq!(
        hub.count(sql!(
            "SELECT (SELECT count(*) FROM steps) + (SELECT count(payload) FROM updates)"
        )),
        0
    );
}

#[test]
fn a_member_sees_only_their_own_and_an_owner_sees_all() {
    let hub = TestHub::start();
    let owner = hub.owner();
    let member = hub.owner().invites(200, "Max");
    for (person, word) in [(&owner, "owner-secret"), (&member, "member-thing")] {
        for command in ["/task", "/remind in 5 minutes", "/memory"] {
            person.says(&format!("{command} {word}"));
        }
    }

    for command in ["/tasks", "/schedule", "/memory"] {
        has(member.asks(command), "member-thing");
    }
    has(member.asks("/tasks #1"), "There is no task #1");
    has(member.asks("/people"), "Only an owner");
    has(member.asks("/settings tasks 9"), "Only an owner");
    hub.model
        .script([calls("status", json!({ "of": "tasks", "task": 1 }))
            .and_calls("memory", json!({ "action": "forget", "id": 1 }))]);
    member.says("what is the owner up to?");

    lacks(hub.model.last().text(), "owner-secret");
    lacks(member.chat(), "owner-secret");
    has(owner.asks("/tasks"), "member-thing");
    has(owner.asks("/schedule"), "member-thing");
    has(owner.asks("/memory"), "owner-secret");
}

#[test]
fn a_press_is_authorised_when_it_arrives() {
    let hub = TestHub::start();
    let owner = hub.owner();
    let member = hub.owner().invites(200, "Max");
    owner.says("/remind in 5 minutes stretch");

    has(
        member.presses_on(&owner.last(), "Cancel").unwrap(),
        "out of date",
    );

    has(owner.asks("/schedule"), "stretch");
}

#[test]
fn a_member_gets_acting_tools_only_by_grant() {
    let hub = TestHub::start();
    let owner = hub.owner();
    let member = hub.owner().invites(200, "Max");
    hub.model
        .script([calls("write_file", json!({ "path": "a", "content": "b" }))]);
    member.says("/task write");
    has(hub.model.last().last(), "there is no tool write_file");

    owner.says("/people");
    owner.presses("Max");
    owner.presses("Grant acting tools");
    member.says("/task write again");

    assert!(hub.model.last().tools().contains(&"write_file"));
}

#[test]
fn removing_someone_wants_their_name_and_stops_their_work() {
    let hub = TestHub::start();
    let owner = hub.owner();
    let member = hub.owner().invites(200, "Max");
    let gate = Gate::default();
    hub.model.script([says("late").after(&gate)]);
    member.says("/task take long");
    member.says("/remind in 5 minutes stretch");
    let remove = |name| {
        owner.says("/people");
        owner.presses("Max");
        owner.presses("Remove");
        owner.asks(name)
    };

    has(remove("Mark"), "Max stays");
    has(remove("max"), "Max is removed");
    hub.pass(DAY);

    assert_eq!((hub.model.held(), member.times_seen("⏰")), (0, 0));
    has(member.presses("Retry").unwrap(), "private assistant");
    has(member.asks("hello"), "private assistant");
}

#[test]
fn an_invitation_expires_and_is_never_quoted_to_the_model() {
    let hub = TestHub::start();
    let owner = hub.owner();
    owner.says("/people");
    owner.presses("Invite an owner");
    let invitation = owner.last();
    let token = invitation.text.split("?start=").nth(1).unwrap();

    owner.replies(&invitation, "what is this?");
    lacks(hub.model.last().text(), token);

    hub.pass(DAY * 8);
    has(
        Person::new(&hub, 200, "Max").asks(&format!("/start {token}")),
        "private assistant",
    );
}

#[test]
fn the_first_minute_in_both_languages() {
    for (language, city) in [("en", "almaty"), ("ru", "Алматы")] {
        let hub = TestHub::start();
        let owner = hub.owner().speaking(language);
        for text in [
            "/start",
            city,
            "/help",
            "/settings",
            "/remind",
            "/schedule",
            "/memory",
            "/tasks",
            "/nope",
        ] {
            owner.says(text);
        }
        insta::assert_snapshot!(format!("first_minute_{language}"), owner.chat());
        assert!(hub.model.asked().is_empty());
    }
}

#[test]
fn the_menu_has_the_everyday_commands_in_each_language() {
    let hub = TestHub::start();
    until("both menus are set", || {
        hub.telegram.calls("setmycommands").len() == 2
    });
    let menus = hub.telegram.calls("setmycommands");
    assert!(
        menus
            .iter()
            .all(|menu| menu["commands"].as_array().unwrap().len() == 10)
    );
    assert_eq!(
        menus[1]["commands"][0],
        json!({ "command": "task", "description": "Начать задачу" })
    );
}
