//! Reviewing proposals in Chromium, which `.ci/run` installs.

use serde_json::json;

use crate::{
    knowledge::tools::hub_with_pages,
    support::{Chromium, TestHub, has},
};

#[track_caller]
fn has_ticked(chromium: &Chromium, titles: &str) {
    let ticked = "[...document.querySelectorAll('.head:has(:checked) strong')].map((title) => title.textContent).join()";
    chromium.until(&format!("{ticked} === {titles:?}"));
}

#[test]
#[ignore = "needs Chromium"]
fn ten_changes_fit_a_phone_and_some_are_accepted() {
    let hub = hub_with_pages();
    let editor = hub.editor();
    let chromium = hub.signed_in_chromium();
    let releases = hub.item("Releases").0;
    let leave = hub.item("Отпуска").0;
    editor.replaces(1, "How we work.", "How we work, and who to ask.");
    editor.replaces(
        releases,
        "on Tuesdays",
        "on Tuesdays and Thursdays, before noon",
    );
    editor.calls("move_page", json!({ "id": leave }));
    editor.calls(
        "rename_page",
        json!({ "id": leave, "title": "Отпуска и отгулы" }),
    );
    let text = "Who is paged, and when.\n\n| Week | Who |\n|---|---|\n| 20 | Olga |\n\n![x](http://127.0.0.1:9/x.png)";
    let purpose = editor.proposes(
        "create_page",
        json!({ "title": "On call", "content": text, "parent": 1 }),
    );
    let pager = editor.proposes(
        "create_page",
        json!({ "title": "Pager", "content": "Password: hunter2-7731", "parent": purpose }),
    );
    for (title, page) in [
        ("Buy a pager", pager),
        ("Fill the rota", purpose),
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
    chromium.finds(&format!(
        "document.querySelector('#change-{purpose}').scrollIntoView({{ block: 'center' }})"
    ));
    chromium.clicks(&format!("#change-{purpose} input"));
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
    let chromium = hub.phone();
    hub.editor().proposes(
        "create_page",
        json!({ "title": "Coffee", "content": "beans" }),
    );
    chromium.opens("/proposals/1");

    chromium.clicks("[name=edit]");
    chromium.clicks("textarea");
    chromium.types(" and milk");
    chromium.reloads();
    chromium.until("document.querySelector('textarea').value === 'beans and milk'");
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
    let editor = hub.editor();
    let chromium = hub.signed_in_chromium();
    let page = hub.item("Releases").0;
    editor.replaces(page, "Tuesdays", "Fridays");
    editor.proposes("create_page", json!({ "title": "Coffee", "content": "" }));
    let tea = editor.proposes("create_page", json!({ "title": "Tea", "content": "" }));
    hub.editor().replaces(page, "Tuesdays", "Sundays");
    chromium.opens("/proposals/1");
    chromium.finds(&format!(
        "document.querySelector('#change-{tea} input').click()"
    ));

    hub.browser().accepts(2);
    chromium.waits_for(".acts [role=alert]");
    chromium.waits_for(&format!("#change-{page} input:disabled"));
    chromium.sees("Stale, and cannot be accepted");
    chromium.clicks("[data-act=acknowledge]");
    chromium.clicks("[data-act=approve]");

    chromium.sees("Nothing needs you");
    has(hub.content("Releases"), "Sundays");
    assert_eq!(hub.base()[3..], [hub.item("Coffee")]);
}

#[test]
#[ignore = "needs Chromium"]
fn a_refused_deletion_stays_unticked_whatever_happens_next() {
    for has_scripts in [true, false] {
        let hub = hub_with_pages();
        let editor = hub.editor();
        let chromium = hub.phone();
        let leave = hub.item("Отпуска").0;
        editor.calls("delete_page", json!({ "id": leave }));
        let tea = editor.proposes(
            "create_page",
            json!({ "title": "Tea", "content": "- [ ] leaves" }),
        );
        chromium.devtools(
            "Emulation.setScriptExecutionDisabled",
            json!({ "value": !has_scripts }),
        );
        chromium.opens("/proposals/1");
        let opens_editor = || {
            chromium.clicks("[name=edit]");
            chromium.waits_for(".editor");
        };

        chromium.clicks(&format!("#change-{leave} input"));
        chromium.types("\n");
        if has_scripts {
            chromium.sees("Accept 1 of 2");
            chromium.reloads();
        }
        has_ticked(&chromium, "Tea");
        let opacity =
            format!("getComputedStyle(document.querySelector('#change-{tea} .sent')).opacity");
        assert_eq!(chromium.finds(&opacity), "1");
        chromium.fits(&format!(
            "ticks-{}",
            if has_scripts { "scripts" } else { "plain" }
        ));
        opens_editor();
        chromium.clicks("[data-discards]");
        has_ticked(&chromium, "Tea");

        opens_editor();
        editor.proposes("create_page", json!({ "title": "Coffee", "content": "" }));
        chromium.clicks("button.primary");
        chromium.clicks("[data-act=acknowledge]");
        has_ticked(&chromium, "Tea,Coffee");
        chromium.clicks("[data-act=approve]");

        chromium.sees("Accepted: 2 of 3");
        assert_eq!(hub.base().len(), 5);
    }
}

const RICH_PAGE: &str = "For this year.
# Prices
## By region
### Europe
See [the notes](#notes-on-tax) or [write](mailto:sales@example.com).[^vat]

| Region | Price | Warehouse | Carrier | Manager | Telephone | Remarks |
|:--|--:|:-:|---|---|---|---|
| Germany | 30 | Frankfurt | Overnight | Oberhauser | 0123456789 | one<br>two | surplus |

[unused]: https://example.com/hidden

## Notes on tax
[^vat]: Without VAT.";

#[test]
#[ignore = "needs Chromium"]
fn a_rich_page_a_stale_change_and_undoing_fit_a_phone_in_both_languages() {
    let hub = TestHub::start();
    hub.imports(&[
        ("Price list.md", RICH_PAGE),
        ("Old.md", "Nobody reads this."),
    ]);
    let editor = hub.editor();
    let other = hub.editor();
    let chromium = hub.phone();
    let browser = hub.browser();
    let page = hub.item("Price list").0;
    let old = hub.item("Old").0;
    editor.replaces(page, "| 30 |", "| 35 |");
    editor.replaces(
        page,
        "Without VAT.",
        &format!("Without VAT, as [before](kb:{old})."),
    );
    other.replaces(page, "| 30 |", "| 40 |");
    other.calls("delete_page", json!({ "id": old }));
    let style = |selector: &str, property: &str| {
        chromium.finds(&format!(
            "getComputedStyle(document.querySelector('.prose {selector}')).{property}"
        ))
    };

    chromium.opens("/proposals/1");
    chromium.sees("| 30 → 35 |");
    chromium.clicks(".tools summary");
    chromium.sees("two | surplus");
    chromium.sees("[unused]: https://example.com/hidden");
    chromium.scrolls_to("table");
    chromium.fits("preview");

    chromium.opens(&format!("/pages/{page}"));
    assert_eq!(
        [
            style("td.right", "textAlign"),
            style("td.center", "textAlign")
        ],
        ["right", "center"]
    );
    assert!(
        style("h1", "fontSize") != style("h2", "fontSize")
            && style("h2", "fontSize") != style("h3", "fontSize")
    );
    chromium.sees("one\ntwo");
    chromium.waits_for("a[href^=mailto]");
    for (link, words) in [
        ("p > a[href^='#']", "Notes on tax"),
        ("sup a", "Without VAT"),
    ] {
        chromium.clicks(link);
        has(
            chromium
                .finds("document.querySelector(':target').textContent")
                .as_str()
                .unwrap(),
            words,
        );
    }

    browser.accepts(2);
    let pages = [
        ("stale", "/proposals/1".to_owned(), ".meanwhile"),
        ("clash", format!("/proposals/1/changes/{page}"), "textarea"),
        ("revert", "/proposals/2/revert".to_owned(), ".danger"),
        ("version", format!("/pages/{page}?version=1"), ".restoring"),
        ("versions", format!("/pages/{page}"), ".versions"),
    ];
    for language in ["en", "ru"] {
        hub.owner().says(&format!("/settings language {language}"));
        for (name, path, part) in &pages {
            chromium.opens(path);
            chromium.scrolls_to(part);
            chromium.fits(&format!("{name}-{language}"));
        }
    }

    chromium.opens("/proposals/2/revert");
    chromium.clicks(".danger");
    chromium.sees("Предложение #2 отменено");
    has(hub.content("Price list"), "| 30 |");
}
