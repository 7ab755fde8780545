//! Commands in the real sandbox, which `.ci/run` installs.

use adjutant::{
    clock::{DAY, HOUR},
    sql,
};
use serde_json::json;

use crate::support::{TestHub, World, calls, has, lacks, says, until};

fn sandboxed() -> TestHub {
    World::default().with("ADJUTANT_SANDBOX", "").start()
}

fn run(hub: &TestHub, command: &str) -> String {
    hub.model.script([calls("run_command", json!({ "command": command }))]);
    has(hub.owner().asks("/task run it"), "Done");
    hub.model.last().last().into()
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_command_works_in_its_workspace_at_once_and_sees_nothing_else() {
    let hub = sandboxed();
    let (home, outside) = (hub.config().home, hub.folder.path().join("outside"));
    std::fs::write(&outside, "private").unwrap();

    assert_eq!(
        run(&hub, "printf '#!/bin/sh\\npwd' > a; chmod +x a; ./a | tee out; echo x > /tmp/x"),
        "Exit code 0.\n/workspace"
    );
    assert_eq!(std::fs::read_to_string(home.join("workspaces/1/out")).unwrap(), "/workspace\n");

    let attempts = [
        format!("cat {}", outside.display()),
        format!("chmod 0 {}", outside.display()),
        format!("ls {}", home.display()),
        "cat ../1/out".into(),
        "touch /usr/x".into(),
        "touch /x".into(),
        "cat /etc/shadow".into(),
        format!("kill -0 {}", std::process::id()),
        "cat /proc/*/environ | grep -a CARGO".into(),
    ];
    attempts.iter().for_each(|attempt| lacks(run(&hub, attempt), "Exit code 0."));
    assert_eq!(hub.count(sql!("SELECT count(*) FROM decisions")), 0);
    has(hub.owner().asks("/audit"), "— T1");
}

#[test]
#[ignore = "needs bubblewrap"]
fn the_network_is_closed_until_it_is_approved_once_for_the_task() {
    let hub = sandboxed();
    let (page, udp) = (hub.site.page("/page", "hello"), std::net::UdpSocket::bind("127.0.0.1:0").unwrap());
    udp.set_nonblocking(true).unwrap();
    let knock = format!("bash -c 'echo x > /dev/udp/127.0.0.1/{}'; curl -s {page}", udp.local_addr().unwrap().port());

    assert_eq!(run(&hub, &knock), "Exit code 7.");
    assert!(hub.site.visits().is_empty() && udp.recv(&mut [0; 8]).is_err());

    let open = |command: &str| calls("run_command", json!({ "command": command, "network": true }));
    hub.model.script([open(&knock), open(&format!("ls {}", hub.config().home.display()))]);
    has(hub.owner().asks("/task download"), "with the network");
    hub.browser().approves_first();

    assert_eq!(hub.model.last().results()[0], "Exit code 0.\nhello");
    has(hub.model.last().results()[1], "No such file");
    assert!(udp.recv(&mut [0; 8]).is_ok());
}

#[test]
#[ignore = "needs bubblewrap"]
fn cancelling_ends_even_what_has_left_the_process_group() {
    let hub = sandboxed();
    let name = format!("600.{}", std::process::id());
    let is_running = || {
        std::process::Command::new("pgrep").args(["-fx", &format!("sleep {name}")]).output().unwrap().status.success()
    };
    hub.model.script([calls("run_command", json!({ "command": format!("setsid sleep {name} & sleep 600") }))]);
    hub.owner().sends(json!({ "text": "/task wait" }));
    until("it runs", is_running);

    hub.owner().presses_on(&hub.owner().sees("Running: setsid sleep"), "Cancel");

    until("it has ended", || !is_running());
}

#[test]
#[ignore = "needs bubblewrap"]
fn unattended_work_only_proposes_until_the_agent_may_act() {
    let hub = sandboxed();
    let browser = hub.browser();
    hub.model.rule(|asked| {
        if asked.is_task() && !asked.follows_tool() {
            calls("run_command", json!({ "command": "date" }))
        } else {
            says("Tidied.")
        }
    });
    hub.owner().says("/schedule every day at 15:00 tidy up");
    hub.pass(HOUR);
    has(hub.owner().last().text, "in the sandbox");
    browser.approves_first();

    hub.owner().says("/policies act");
    browser.approves_first();
    hub.pass(DAY);

    assert_eq!((hub.owner().times_seen("on schedule"), browser.queue().len()), (2, 0));
    lacks(hub.owner().asks("/schedule every day at 16:00 sweep"), "waits for your approval");
}

#[test]
fn with_no_working_sandbox_a_command_asks_and_doctor_says_why() {
    for (program, cause) in [("no-such-program", "install bubblewrap"), ("/bin/false", "does not start")] {
        let hub = World::default().with("ADJUTANT_SANDBOX", program).start();
        hub.model.script([calls("run_command", json!({ "command": "ls" }))]);

        has(hub.owner().asks("/task look"), "outside the sandbox");
        has(hub.run("doctor", "").1, cause);
    }
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_rejected_command_asks_again_in_the_sandbox() {
    let hub = sandboxed();
    hub.model.script(
        [true, false].map(|network| calls("run_command", json!({ "command": "touch out", "network": network }))),
    );
    hub.owner().says("/task write");

    hub.browser().rejects_first("never write it");

    has(hub.owner().sees("in the sandbox").text, "touch out");
    assert!(!hub.config().home.join("workspaces/1/out").exists());
}
