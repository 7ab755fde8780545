//! Who can see and decide in the web view.

use adjutant::testing::{
    sql,
    time::clock::{DAY, MINUTE, SECOND, Timestamp},
};
use hmac::{Hmac, KeyInit, Mac};
use serde_json::json;

use crate::support::{Form, OWNER, TOKEN, TestHub, World, calls, has, lacks, login_in};

/// What Telegram gives a Mini App.
pub fn mini_app_data(account: i64, at: Timestamp) -> String {
    let mac = |key: &[u8], text: &str| {
        Hmac::<sha2::Sha256>::new_from_slice(key)
            .unwrap()
            .chain_update(text)
            .finalize()
            .into_bytes()
    };
    let date = (at.0 / 1_000).to_string();
    let user = json!({ "id": account, "first_name": "Оля" }).to_string();
    let hash = hex::encode(mac(
        &mac(b"WebAppData", TOKEN),
        &format!("auth_date={date}\nuser={user}"),
    ));
    serde_urlencoded::to_string([("user", user), ("auth_date", date), ("hash", hash)]).unwrap()
}

fn by_mini_app(data: String, path: &str) -> Form {
    Form {
        action: "/telegram-login".into(),
        fields: [("data".into(), data), ("path".into(), path.into())].into(),
    }
}

#[test]
fn a_link_works_once_for_ten_minutes_and_a_preview_grants_nothing() {
    let hub = TestHub::start();
    let stranger = hub.stranger();
    let link = || login_in(&hub.owner().asks("/start login"));
    let first = link();
    let second = link();

    let preview = stranger.opens(&first);
    assert_eq!((preview.status, preview.header("set-cookie")), (200, ""));
    hub.pass(MINUTE * 9);
    let cookie = stranger
        .submits(&preview.form("login"))
        .header("set-cookie")
        .to_owned();
    assert!(
        cookie.contains("HttpOnly")
            && cookie.contains("SameSite=Lax")
            && !cookie.contains("Secure"),
        "{cookie}"
    );
    hub.pass(MINUTE);

    for path in [first, second, "/login/guess".into()] {
        let answer = stranger.posts(&path, "");
        assert_eq!((answer.status, answer.header("set-cookie")), (401, ""));
    }
    has(hub.owner().in_group(-1, None).asks("/login"), "private");
}

#[test]
fn the_same_form_sent_twice_signs_in_once_and_no_other_does() {
    let hub = TestHub::start();
    let id = hub.agent("deployer").wants("Ship it");
    let stranger = hub.stranger();
    let link = login_in(&hub.owner().asks(&format!("/start login_{id}")));
    let form = stranger.opens(&link).form("login");
    let another_page = stranger.opens(&link).form("login");

    let [first, second] = [stranger.submits(&form), stranger.submits(&form)];

    assert_eq!(first.header("set-cookie"), second.header("set-cookie"));
    assert_eq!(second.header("location"), format!("/decisions/{id}"));
    assert_eq!(hub.count(sql!("SELECT count(*) FROM sessions")), 1);
    assert_eq!(stranger.submits(&another_page).status, 401);
    assert_eq!(
        stranger.enters(&form).opens(&link).header("location"),
        "/decisions"
    );
    hub.pass(MINUTE * 10);
    assert_eq!(stranger.submits(&form).status, 401);
}

#[test]
fn a_session_lasts_thirty_days_unless_it_is_ended() {
    let hub = TestHub::start();
    let browsers = [hub.browser(), hub.browser(), hub.browser(), hub.browser()];
    let statuses = || {
        browsers
            .clone()
            .map(|browser| browser.opens("/decisions").status)
    };
    hub.restart();

    browsers[0].submits(&browsers[0].opens("/log").form("logout"));
    hub.owner().says("/login");
    hub.owner().presses("✕ 1");
    hub.pass(DAY * 29);
    assert_eq!(statuses(), [401, 200, 200, 401]);
    hub.pass(DAY);
    assert_eq!(statuses(), [401; 4]);

    let browser = hub.browser();
    hub.owner().says("/login");
    hub.owner().presses("Sign out everywhere");
    assert_eq!(
        [
            browser.opens("/events").status,
            hub.stranger()
                .posts(&login_in(&hub.owner().sees("/login/").text), "")
                .status
        ],
        [401; 2]
    );
}

#[test]
fn nobody_but_a_signed_in_owner_on_the_hubs_own_page_decides() {
    let hub = TestHub::start();
    let agent = hub.agent("deployer");
    let browser = hub.browser();
    let member = hub.browser_of(&hub.owner().invites(200, "Max"));
    let id = agent.wants("Ship it");
    let form = browser.card(id).form("approve");
    let their_token = member.opens("/log").form("logout").fields["csrf"].clone();

    let attempts = [
        (browser.clone(), form.clone().without("csrf"), 403),
        (
            browser.clone(),
            form.clone().with("csrf", &their_token),
            403,
        ),
        (browser.clone(), form.clone().without("revision"), 409),
        (
            browser.sending("origin", "https://evil.example"),
            form.clone(),
            403,
        ),
        (browser.sending("origin", "null"), form.clone(), 403),
        (
            browser.sending("sec-fetch-site", "same-site"),
            form.clone(),
            403,
        ),
        (member.clone(), form.clone().with("csrf", &their_token), 404),
        (agent.clone(), form.clone(), 401),
        (
            hub.stranger().sending(
                "cookie",
                &format!("adjutant_session={}", agent.credential()),
            ),
            form.clone(),
            401,
        ),
        (
            hub.stranger()
                .sending("x-forwarded-for", "127.0.0.1")
                .sending("x-forwarded-user", "Olga"),
            form.clone(),
            401,
        ),
    ];
    for (number, (client, form, status)) in attempts.iter().enumerate() {
        assert_eq!(client.submits(form).status, *status, "attempt {number}");
    }
    assert_eq!(browser.opens(&form.action).status, 405);
    assert_eq!(agent.entry(id)["status"], "pending");
    for path in [
        format!("/decisions/{id}"),
        "/decisions".into(),
        "/log".into(),
        "/log/audit".into(),
    ] {
        [&member, &agent]
            .iter()
            .for_each(|client| lacks(client.opens(&path).body, "Ship"));
    }
    assert_eq!(
        browser
            .sending("origin", &hub.url(""))
            .submits(&form)
            .status,
        303
    );
}

#[test]
fn two_owners_and_a_double_submit_decide_once() {
    let hub = TestHub::start();
    let agent = hub.agent("deployer");
    let olga = hub.browser();
    let max = hub.browser_of(&hub.owner().invites_owner(200, "Max"));
    for round in 1..=5 {
        let id = agent.wants(&format!("Ship {round}"));
        let yes = olga.card(id).form("approve");
        let no = max.card(id).form("reject").with("reason", round);

        let attempts = [(&olga, &yes), (&max, &no), (&olga, &yes), (&max, &no)];
        let statuses = std::thread::scope(|threads| {
            attempts
                .map(|(client, form)| threads.spawn(|| client.submits(form).status))
                .map(|call| call.join().unwrap())
        });

        let is_approved = agent.entry(id)["status"] == "approved";
        assert_eq!(
            statuses,
            if is_approved {
                [303, 409, 303, 409]
            } else {
                [409, 303, 409, 303]
            }
        );
        assert_eq!(
            hub.count(sql!(
                "SELECT count(*) FROM audit WHERE act IN ('approved', 'rejected')"
            )),
            round
        );
    }
}

#[test]
fn markup_in_any_field_stays_text() {
    let hub = TestHub::start();
    let agent = hub.agent("deployer");
    let browser = hub.browser();
    let mark = "\"'><img src=x onerror=alert(1)></textarea></title><script>1</script>";
    let body = format!(
        "{mark}\n\n![a](https://evil.example/pixel) [b](javascript:alert(1)) [c](/logout) <https://fine.example>"
    );
    agent.posts(
        "/api/agent/runs",
        json!({ "id": mark, "status": "running" }),
    );
    let id = agent.asks(
        mark,
        json!({ "body": body, "dedupKey": mark, "agentChatId": mark }),
    )["id"]
        .as_i64()
        .unwrap();
    browser.does(agent.wants("x"), "reject", &[("reason", mark)]);
    hub.model.script([calls(
        "run_command",
        json!({ "command": format!("echo {mark} \u{202e}"), "why": mark }),
    )]);
    hub.owner().says(&format!("/task {mark}"));

    let query = serde_urlencoded::to_string([("q", mark)]).unwrap();
    let paths = [
        "/decisions".into(),
        format!("/decisions?{query}"),
        format!("/decisions/{id}"),
        "/decisions/3".into(),
        "/log".into(),
        "/log/audit".into(),
    ];
    for page in paths.map(|path: String| browser.opens(&path)) {
        has(page.text("main"), mark);
        assert_eq!(
            (
                page.texts("main img, body script, [onerror]").len(),
                page.status
            ),
            (0, 200)
        );
        has(
            page.header("content-security-policy"),
            "default-src 'none'; script-src 'self'",
        );
        has(
            page.header("content-security-policy"),
            "frame-ancestors 'none'",
        );
    }
    assert_eq!(
        browser.card(id).attributes(".prose a", "href"),
        ["https://evil.example/pixel", "https://fine.example"]
    );
    has(browser.card(3).text(".exact"), "⟨U+202E⟩");
}

#[test]
fn over_https_the_button_is_a_mini_app_whose_signed_data_works_once() {
    let hub = World::default()
        .with("ADJUTANT_PUBLIC_URL", "https://hub.example.com")
        .start();
    let id = hub.agent("deployer").wants("Ship it");
    let stranger = hub.stranger();
    assert_eq!(
        hub.owner().last().link().unwrap()["web_app"]["url"],
        format!("https://hub.example.com/decisions/{id}")
    );
    let data = mini_app_data(OWNER, hub.now());
    let card = format!("/decisions/{id}");

    let forged = mini_app_data(999, hub.now()).replace("999", "100");
    for wrong in [
        forged,
        mini_app_data(999, hub.now()),
        mini_app_data(OWNER, hub.now() - MINUTE * 6),
        String::new(),
    ] {
        assert_eq!(stranger.submits(&by_mini_app(wrong, &card)).status, 401);
    }
    let answer = stranger.submits(&by_mini_app(data.clone(), &card));
    assert_eq!(
        (
            answer.header("location"),
            answer.header("set-cookie").contains("Secure")
        ),
        (card.as_str(), true)
    );
    assert_eq!(
        stranger
            .submits(&by_mini_app(format!("{data}&"), &card))
            .status,
        401
    );
    assert_eq!(
        stranger
            .submits(&by_mini_app(
                mini_app_data(OWNER, hub.now() + SECOND),
                "//evil.example"
            ))
            .header("location"),
        "/decisions"
    );

    let vector = "auth_date=1700000000&user=%7B%22id%22%3A42%7D&hash=3bf81034acdc4b104a28594259cd3575dee2cd671f279463ad388e7eb6757b8b";
    assert_eq!(
        adjutant::testing::security::signing::mini_app_account(
            vector,
            "123456:TEST",
            Timestamp(1_700_000_000_000)
        )
        .unwrap()
        .0,
        42
    );
}

#[test]
fn sign_in_can_be_kept_to_the_hosts_link() {
    let hub = TestHub::start();
    let browser = hub.browser();

    hub.owner().says("/policies login host");

    assert_eq!(browser.opens("/decisions").status, 401);
    has(hub.owner().asks("/login"), "adjutant login");
    assert_eq!(
        hub.stranger()
            .submits(&by_mini_app(mini_app_data(OWNER, hub.now()), ""))
            .status,
        401
    );
    hub.owner().says("/policies login any");
    has(hub.owner().asks("/start login_1"), "turned off");
}

#[test]
fn removing_an_owner_ends_their_sessions_and_passes_on_their_agents() {
    let hub = TestHub::start();
    let owner = hub.owner();
    let max = hub.owner().invites_owner(200, "Max");
    max.says("/agents deployer");
    max.presses("Make a key");
    let agent = hub.stranger().sending(
        "x-api-key",
        max.last()
            .text
            .lines()
            .find(|line| line.starts_with("adj_"))
            .unwrap(),
    );
    let browser = hub.browser_of(&max);
    agent.wants("For Max");
    assert_eq!(
        (max.times_seen("For Max"), owner.times_seen("For Max")),
        (1, 0)
    );

    owner.says("/people");
    ["Max", "Remove"]
        .iter()
        .for_each(|button| drop(owner.presses(button)));
    owner.says("Max");

    assert_eq!(browser.opens("/decisions").status, 401);
    agent.wants("For Olga");
    assert_eq!(owner.times_seen("For Olga"), 1);
    has(owner.asks("/audit"), "Olga removed Max");
}
