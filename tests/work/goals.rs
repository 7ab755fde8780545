use serde_json::json;

use crate::support::*;

fn turns(hub: &TestHub) -> usize {
    hub.model
        .asked()
        .iter()
        .filter(|asked| asked.tools().contains(&"finish_goal"))
        .count()
}

#[test]
fn a_goal_pauses_after_twenty_turns_and_resumes_for_twenty_more() {
    let hub = TestHub::start();
    let owner = hub.owner();
    let mut turn = 0;
    hub.model.rule(move |_| {
        turn += 1;
        if turn == 23 {
            calls("finish_goal", json!({ "summary": "Found one at €850." }))
        } else {
            says(format!("Looked at {turn} flats."))
        }
    });

    owner.says("/goal find a flat");
    assert_eq!(turns(&hub), 20);
    has(owner.sees("Goal: ").text, "paused · turn 20 of 20");
    owner.says("/goal дальше");

    insta::assert_snapshot!(owner.chat());
}

#[test]
fn a_goal_survives_a_crash_leaves_the_chat_free_and_is_paused_mid_step() {
    let hub = TestHub::start();
    let owner = hub.owner();
    hub.model.script([says("one"), says("two")]);
    hub.model.rule(|asked| {
        if asked.is_task() {
            says("never").after(&Gate::default())
        } else {
            says("Still here.")
        }
    });
    owner.says("/goal find a flat");
    hub.restart();

    assert_eq!(owner.asks("hello?"), "Still here.");
    has(owner.sees("Goal: ").text, "working · turn 3 of 20");
    has(owner.asks("/goal"), "turn 3 of 20");
    has(owner.asks("/goal ПАУЗА"), "Goal paused");
    assert_eq!(hub.model.held(), 0);
    owner.presses("Resume");
    assert_eq!(hub.model.held(), 1);
    has(owner.asks("/goal сброс"), "Goal cleared");
    has(owner.asks("/goal"), "has no goal");
    assert_eq!(hub.model.held(), 0);
}

#[test]
fn a_chat_has_one_goal() {
    let hub = TestHub::start();
    let owner = hub.owner();
    hub.model.rule(|_| says("never").after(&Gate::default()));
    owner.says("/goal find a flat");
    owner.says("/goal find a house");
    has(owner.sees("a flat").text, "cancelled");

    owner.presses("Retry");

    has(owner.sees("a house").text, "cancelled");
    assert_eq!(hub.model.held(), 1);
}

#[test]
fn a_goal_that_is_stuck_asks_and_one_that_fails_pauses() {
    let hub = TestHub::start();
    let owner = hub.owner();
    hub.model.script([
        calls("ask", json!({ "question": "Which city?" })),
        fails(400, "no"),
    ]);
    owner.says("/goal find a flat");

    owner.replies(&owner.sees("Which city?"), "Riga");

    has(
        owner.last().text,
        "Goal paused: find a flat\n\nThe provider did not accept",
    );
    assert_eq!(turns(&hub), 2);
}
