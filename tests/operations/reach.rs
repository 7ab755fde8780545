//! Getting to the web view from a phone.

use std::process::Command;

use serde_json::json;

use crate::support::{
    OWNER, Refusal, World, found, free_address, get, has, has_ended, lacks, request, until,
};

#[test]
fn a_link_that_cannot_be_a_button_goes_as_text_with_the_way_out() {
    let hub = World::default()
        .with("ADJUTANT_PUBLIC_URL", "http://localhost:8420")
        .start();
    hub.agent("deployer").wants("Ship it");
    has(
        hub.owner().last().text,
        "http://localhost:8420/decisions/1\nTelegram takes no button",
    );
    has(
        hub.owner().asks("/start"),
        "open only on the hub’s own computer",
    );

    let hub = World::default()
        .with("ADJUTANT_PUBLIC_URL", "https://192.168.1.5/hub")
        .start();
    let agent = hub.agent("deployer");
    hub.telegram.fails(|_, fields| {
        fields["reply_markup"]
            .to_string()
            .contains("192.168")
            .then(|| Refusal::new(400, "Bad Request: BUTTON_URL_INVALID"))
    });
    agent.wants("Ship it");
    has(
        hub.owner().last().text,
        "https://192.168.1.5/hub/decisions/1",
    );
    lacks(hub.owner().asks("/start"), "own computer");
    assert_eq!(
        hub.stranger()
            .opens("/decisions")
            .attributes("script", "src"),
        ["/hub/assets/app.js"]
    );
}

/// Puts a script with this name first on the hub's path.
#[cfg(unix)]
fn with_program(world: World, name: &str, script: &str) -> World {
    use std::os::unix::fs::PermissionsExt;
    let file = world.folder.path().join(name);
    std::fs::write(&file, format!("#!/bin/sh\n{script}\n")).unwrap();
    std::fs::set_permissions(file, PermissionsExt::from_mode(0o755)).unwrap();
    let path = format!("{}:/usr/bin:/bin", world.folder.path().display());
    world
        .with("PATH", path)
        .with("ADJUTANT_TUNNEL", name)
        .with("ADJUTANT_LISTEN", free_address())
}

#[cfg(unix)]
#[test]
fn a_tunnel_is_supervised_and_the_links_follow_its_address() {
    let script = r#"echo "$@" > arguments; echo $$ > pid; echo x >> starts
        echo 'INF Requesting new quick Tunnel on https://api.trycloudflare.com...' >&2
        echo "INF |  https://seasonal-deck-$(wc -l < starts | tr -d ' ').trycloudflare.com  |" >&2; exec sleep 600"#;
    let world = with_program(World::default(), "cloudflared", script);
    let home = world.config().home;
    let key = world.run("key create --agent deployer", "").1;
    let hub = world.serve();
    until("the first address", || {
        world
            .run("login", "")
            .1
            .starts_with("https://seasonal-deck-1.trycloudflare.com/login/")
    });
    has(
        std::fs::read_to_string(home.join("arguments")).unwrap(),
        &format!("--url http://{}", world.config().listen),
    );
    let entry = json!({ "type": "review", "title": "Ship it" }).to_string();
    request(
        &format!("http://{}/api/agent/inbox", world.config().listen),
        &[("x-api-key".into(), key.trim().into())],
        Some(entry),
    );
    let leads_to = |address: &str| {
        world.telegram.heard(OWNER).iter().any(|shown| {
            shown
                .link()
                .is_some_and(|link| link.to_string().contains(address))
        })
    };
    until("the first link", || {
        leads_to("deck-1.trycloudflare.com/decisions/1")
    });

    Command::new("kill")
        .arg(std::fs::read_to_string(home.join("pid")).unwrap().trim())
        .status()
        .unwrap();

    until("the link is redrawn", || {
        leads_to("deck-2.trycloudflare.com/decisions/1")
    });
    assert_eq!(world.telegram.heard(OWNER).len(), 1);
    drop(hub);
    until("the tunnel has ended with the hub", || {
        has_ended(&home.join("pid"))
    });
}

#[cfg(unix)]
#[test]
fn tailscale_gives_its_address_and_a_tunnel_that_fails_shows_in_the_health() {
    let world = with_program(
        World::default(),
        "tailscale",
        "printf 'Available on the internet:\\n\\nhttps://box.tail1234.ts.net/\\n'; exec sleep 600",
    );
    let _hub = world.serve();
    until("the address", || {
        world
            .run("login", "")
            .1
            .starts_with("https://box.tail1234.ts.net/login/")
    });

    let world = with_program(World::default(), "tailscale", "echo 'Logged out.'; exit 1");
    let _hub = world.serve();
    until("it is reported", || {
        get(&format!("http://{}/healthz", world.config().listen))
            .1
            .contains("tailscale has ended, and starts again: Logged out.")
    });
}

#[cfg(unix)]
#[test]
fn a_funnel_that_is_denied_names_the_command_that_allows_it() {
    let script =
        "echo 'sending serve config: Access denied: serve config denied'; echo 'Use sudo.'; exit 1";
    let world = with_program(World::default(), "tailscale", script);
    let _hub = world.serve();
    let health = format!("http://{}/healthz", world.config().listen);
    until("it is reported", || {
        get(&health).1.contains("sudo tailscale set --operator=")
    });
}

#[test]
fn setup_offers_the_ways_in_and_doctor_tests_the_choice() {
    let world = World::default()
        .with("ADJUTANT_LISTEN", "")
        .with("PATH", "/nowhere");
    let saved = || std::fs::read_to_string(world.config().home.join(".env")).unwrap();

    let output = world
        .run("setup", "\n\nseven\n2\n1\nnot a domain\n4.\n192.168.1.20\n")
        .1;
    [
        "Send a number from 1 to 5",
        "✗ cloudflared is not installed",
        "✗ ADJUTANT_DOMAIN",
        "✓ Phone: links lead to http://192.168.1.20:8420/",
    ]
    .iter()
    .for_each(|words| has(&output, words));
    assert_eq!(
        saved(),
        "ADJUTANT_PUBLIC_URL='http://192.168.1.20:8420'\nADJUTANT_LISTEN='0.0.0.0:8420'\n"
    );
    has(world.run("setup", "\n\n5\n").1, "on this computer only");
    assert_eq!(saved(), "");

    let address = free_address();
    let world = World::default().with("ADJUTANT_LISTEN", &address).with(
        "ADJUTANT_PUBLIC_URL",
        format!(
            "http://{}",
            address.replace("127.0.0.1", "[::ffff:127.0.0.1]")
        ),
    );
    let _hub = world.serve();
    has(world.run("doctor", "").1, "✓ Phone: the web view opens at");
    world.set(
        "ADJUTANT_PUBLIC_URL",
        world.site.url.replace("127.0.0.1", "[::ffff:127.0.0.1]"),
    );
    has(world.run("doctor", "").1, "✗ The web view does not open at");
}

#[test]
#[ignore = "needs pebble"]
fn a_domain_gets_its_certificate_over_acme_and_keeps_it() {
    let world = World::default();
    let [directory, management, secure] = [(); 3].map(|()| free_address());
    let folder = world.folder.path().to_owned();
    let port = |address: &str| address.rsplit(':').next().unwrap().parse::<u16>().unwrap();
    let shell = |script: &str| {
        String::from_utf8(
            Command::new("sh")
                .args(["-c", script])
                .current_dir(&folder)
                .output()
                .unwrap()
                .stdout,
        )
        .unwrap()
    };
    shell(
        "openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=localhost -addext subjectAltName=DNS:localhost -addext basicConstraints=CA:FALSE",
    );
    let settings = json!({ "pebble": { "listenAddress": directory, "managementListenAddress": management, "certificate": "cert.pem", "privateKey": "key.pem", "httpPort": 1, "tlsPort": port(&secure) } });
    std::fs::write(folder.join("pebble.json"), settings.to_string()).unwrap();
    let mut pebble = Command::new("pebble");
    let pebble = world.start_program(
        pebble
            .args(["-config", "pebble.json"])
            .envs([("PEBBLE_VA_NOSLEEP", "1"), ("PEBBLE_WFE_NONCEREJECT", "0")]),
    );
    until("pebble has a root", || {
        shell(&format!(
            "curl -s --cacert cert.pem https://localhost:{}/roots/0 | tee root.pem",
            port(&management)
        ))
        .contains("CERTIFICATE")
    });
    let world = world
        .with("ADJUTANT_DOMAIN", "localhost")
        .with("ADJUTANT_TLS_LISTEN", &secure)
        .with("SSL_CERT_FILE", folder.join("cert.pem").display());
    world.set(
        "ADJUTANT_ACME_URL",
        format!("https://localhost:{}/dir", port(&directory)),
    );
    let sign_in = || {
        shell(&format!(
            "curl -si --cacert root.pem -d '' {}",
            world.run("login", "").1.trim()
        ))
    };

    let hub = world.serve();
    has(
        found("HTTPS answers", || {
            Some(sign_in()).filter(|answer| !answer.is_empty())
        }),
        "Secure",
    );
    until("the certificate is stored", || {
        std::fs::read_dir(world.config().home.join("tls"))
            .unwrap()
            .count()
            == 2
    });

    drop((hub, pebble));
    let _hub = world.serve();
    until("the stored certificate is served", || {
        sign_in().contains("303")
    });
}
