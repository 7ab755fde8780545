//! The one binary, from an empty folder to an approved decision and an accepted proposal.
//! `.ci/install` runs this on installed copies, which have no checkout to read templates, wording
//! or migrations from.

use std::time::Instant;

use serde_json::json;

use crate::support::*;

#[test]
fn the_binary_holds_all_that_it_needs() {
    let world = World::default().with("ADJUTANT_OWNERS", "");
    let hears = |words: &str| world.telegram.arrival(OWNER, words, Instant::now());
    let hub = world.joins();
    let token = found("the pairing link", || {
        Some(
            hub.process
                .output()
                .split_once("?start=")?
                .1
                .split_once('\n')?
                .0
                .to_owned(),
        )
    });
    world.telegram.say(OWNER, &format!("/start {token}"));
    world.telegram.say(OWNER, "/settings language ru");
    world
        .telegram
        .say(OWNER, "напомни через 1 секунду выпить чай");
    hears("⏰ выпить чай");

    world.model.script([
        calls("run_command", json!({ "command": "echo approved-output" })),
        calls(
            "create_page",
            json!({ "title": "Чай", "content": "Заваривать **три** минуты." }),
        ),
        says("Записано."),
    ]);
    world.telegram.say(OWNER, "/task узнай и запиши");
    let browser = hub.browser(&world);
    until("the command waits", || !browser.queue().is_empty());
    let page = browser.card(browser.first());
    has(page.text("main"), "Одобрить");
    assert_eq!(
        browser
            .opens(&page.attributes("link[rel=stylesheet]", "href")[0])
            .status,
        200
    );
    browser.approves_first();
    hears("Записано.");
    browser.accepts(browser.first());

    has(world.model.last().results()[0], "approved-output");
    has(world.content("Чай"), "три");
}
