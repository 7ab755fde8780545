//! The queue's page with ten thousand entries open, which twenty agents have sent through the API.

use std::time::{Duration, Instant};

use futures::{StreamExt, stream};
use serde_json::json;

use crate::{
    median,
    support::{RUNTIME, free_address, post, request},
};

const AGENTS: usize = 20;
const ENTRIES: usize = 10_000;
const ASSETS: [&str; 8] = [
    "app.css",
    "app.js",
    "drafts.js",
    "ticks.js",
    "keys.js",
    "live.js",
    "icon.svg",
    "icons.svg",
];

pub fn run() {
    let address = free_address();
    let world = crate::world().with("ADJUTANT_LISTEN", &address);
    let keys: Vec<String> = (0..AGENTS)
        .map(|agent| {
            world
                .run(&format!("key create --agent agent{agent}"), "")
                .1
                .trim()
                .into()
        })
        .collect();
    let _hub = world.serve();

    let url = format!("http://{address}/api/agent/inbox");
    let put = async |number: usize| {
        let hints = json!({ "costEstimate": number % 1_200, "reversible": !number.is_multiple_of(50) && number % 1_200 > 10 });
        let entry = json!({ "type": "review", "title": format!("Refund order {number}"), "body": "The customer asks. ".repeat(20), "riskHints": hints });
        while post(
            &url,
            &[("x-api-key", &keys[number % AGENTS])],
            entry.to_string().into(),
        )
        .await
            != 200
        {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    };
    RUNTIME.block_on(stream::iter(0..ENTRIES).for_each_concurrent(32, put));

    let signed_in = request(world.run("login", "").1.trim(), &[], Some(String::new()));
    let cookie = [(
        "cookie".to_owned(),
        signed_in
            .header("set-cookie")
            .split(';')
            .next()
            .unwrap()
            .to_owned(),
    )];
    let open = |path: &str| request(&format!("http://{address}/{path}"), &cookie, None);
    println!(
        "With the queue at \"{}\":",
        open("decisions").text("#marks .waiting")
    );
    for path in [
        "decisions",
        "decisions?page=1000",
        "decisions?q=order+777",
        "decisions/5000",
    ] {
        let time = median(41, |_| {
            let began = Instant::now();
            assert_eq!(open(path).status, 200);
            began.elapsed()
        });
        println!(
            "/{path:22} {time:.1} ms, {:.1} KB",
            open(path).body.len() as f64 / 1e3
        );
    }
    let assets: usize = ASSETS
        .iter()
        .map(|name| open(&format!("assets/{name}")).body.len())
        .sum();
    println!("styles, scripts, icons  {:.1} KB", assets as f64 / 1e3);
}
