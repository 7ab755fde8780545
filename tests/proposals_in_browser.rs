//! Reviewing proposals in Chromium, which `.ci/run` installs.

use serde_json::json;

use crate::{knowledge_tools::hub_with_pages, support::has};

#[test]
#[ignore = "needs Chromium"]
fn ten_changes_fit_a_phone_and_some_are_accepted() {
    let hub = hub_with_pages();
    let (editor, chromium, releases, leave) =
        (hub.editor(), hub.signed_in_chromium(), hub.item("Releases").0, hub.item("Отпуска").0);
    editor.replaces(1, "How we work.", "How we work, and who to ask.");
    editor.replaces(releases, "on Tuesdays", "on Tuesdays and Thursdays, before noon");
    editor.calls("move_page", json!({ "id": leave }));
    editor.calls("rename_page", json!({ "id": leave, "title": "Отпуска и отгулы" }));
    let text = "Who is paged, and when.\n\n| Week | Who |\n|---|---|\n| 20 | Olga |\n\n![x](http://127.0.0.1:9/x.png)";
    let duty = editor.proposes("create_page", json!({ "title": "On call", "content": text, "parent": 1 }));
    let pager = editor
        .proposes("create_page", json!({ "title": "Pager", "content": "Password: hunter2-7731", "parent": duty }));
    for (title, page) in [
        ("Buy a pager", pager),
        ("Fill the rota", duty),
        ("Script the rollback", releases),
        ("Tell support", releases),
        ("Review this", 1),
    ] {
        editor.proposes("create_task", json!({ "title": title, "page": page }));
    }

    chromium.opens("/proposals/1");
    for (width, scheme) in [(1280, "dark"), (390, "light")] {
        chromium.looks(width, scheme);
        chromium.until(&format!(
            "document.documentElement.scrollWidth <= {width} && document.querySelectorAll('.change').length == 10"
        ));
        for screen in 0..3 {
            chromium.finds(&format!("scrollTo(0, {screen} * 680)"));
            chromium.photograph(&format!("proposal-{width}-{screen}"));
        }
    }
    chromium.finds(&format!("document.querySelector('#change-{duty}').scrollIntoView({{ block: 'center' }})"));
    chromium.clicks(&format!("#change-{duty} input"));
    chromium.until("document.querySelectorAll('[name=take]:checked').length == 6");
    chromium.clicks("[data-act=approve]");

    chromium.sees("Nothing needs you");
    assert_eq!(hub.base().len(), 6);
    chromium.opens(&format!("/pages/{releases}?version=2"));
    chromium.sees("Script the rollback");
    chromium.photograph("page-390");
}

#[test]
#[ignore = "needs Chromium"]
fn the_reviewer_edits_the_text_before_accepting() {
    let hub = hub_with_pages();
    let chromium = hub.signed_in_chromium();
    hub.editor().proposes("create_page", json!({ "title": "Coffee", "content": "beans" }));
    chromium.opens("/proposals/1");

    chromium.clicks(".tools a");
    chromium.clicks("textarea");
    chromium.types(" and milk");
    chromium.clicks("button.primary");
    chromium.sees("Edited in review");
    chromium.clicks("[data-act=approve]");

    chromium.sees("Nothing needs you");
    assert_eq!(hub.content("Coffee"), "beans and milk");
}

#[test]
#[ignore = "needs Chromium"]
fn a_change_that_goes_stale_while_it_is_shown_is_not_applied() {
    let hub = hub_with_pages();
    let (editor, chromium, page) = (hub.editor(), hub.signed_in_chromium(), hub.item("Releases").0);
    editor.replaces(page, "Tuesdays", "Fridays");
    editor.proposes("create_page", json!({ "title": "Coffee", "content": "" }));
    let tea = editor.proposes("create_page", json!({ "title": "Tea", "content": "" }));
    hub.editor().replaces(page, "Tuesdays", "Sundays");
    chromium.opens("/proposals/1");
    chromium.finds(&format!("document.querySelector('#change-{tea} input').click()"));

    hub.browser().accepts(2);
    chromium.waits_for(".card:not([inert]) [role=alert]");
    chromium.waits_for(&format!("#change-{page} input:disabled"));
    chromium.sees("Stale, and cannot be accepted");
    chromium.clicks("[data-act=approve]");

    chromium.sees("Nothing needs you");
    has(hub.content("Releases"), "Sundays");
    assert_eq!(hub.base()[3..], [hub.item("Coffee")]);
}
