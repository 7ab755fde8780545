//! Another computer: a real node in a process of its own, behind a wire that can be cut. And a
//! scripted coding engine.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use adjutant::testing::sql;
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::net::{TcpListener, TcpStream};
use tokio_util::sync::CancellationToken;

use super::{RUNTIME, TestHub, World, process::Process, until};

pub struct Node<'a> {
    hub: &'a TestHub,
    pub home: PathBuf,
    pub code: String,
    pub url: String,
    /// The hub's address, and what ends the connections to it. With none, the wire is cut.
    wire: Arc<Mutex<Option<(String, CancellationToken)>>>,
}

pub struct Engine(pub PathBuf);

impl TestHub {
    /// Has the owner invite it. Its node is not started.
    pub fn computer(&self, name: &str) -> Node<'_> {
        let code = self
            .owner()
            .asks(&format!("/computers {name}"))
            .split("--join ")
            .nth(1)
            .unwrap()[..36]
            .to_owned();
        let listener = RUNTIME.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let node = Node {
            hub: self,
            home: self.folder.path().join(name),
            code,
            url,
            wire: Arc::default(),
        };
        let wire = node.wire.clone();
        RUNTIME.spawn(async move {
            while let Ok((mut near, _)) = listener.accept().await {
                let Some((address, cut)) = wire.lock().clone() else {
                    continue;
                };
                tokio::spawn(cut.run_until_cancelled_owned(async move {
                    tokio::io::copy_bidirectional(
                        &mut near,
                        &mut TcpStream::connect(address).await?,
                    )
                    .await
                }));
            }
        });
        node.plug_in();
        node
    }
}

impl Node<'_> {
    pub fn plug_in(&self) {
        *self.wire.lock() = Some((
            self.hub.url("").replace("http://", ""),
            CancellationToken::new(),
        ));
    }

    pub fn cut(&self) {
        self.wire.lock().take().unwrap().1.cancel();
    }

    pub fn starts(&self) -> Process {
        self.hub.node(&self.home, &self.url, &self.code)
    }

    pub fn joins(&self) -> Process {
        let process = self.starts();
        self.until("online");
        process
    }

    #[track_caller]
    pub fn until(&self, presence: &str) {
        let name = self.home.file_name().unwrap().to_str().unwrap();
        until(presence, || {
            self.hub.count(sql!(
                "SELECT count(*) FROM computers WHERE name = $1 AND presence = $2",
                name,
                presence
            )) == 1
        });
    }

    pub fn workspace(&self, task: i64) -> PathBuf {
        self.home.join(format!("node/workspaces/{task}"))
    }
}

impl World {
    pub fn node(&self, home: &Path, url: &str, code: &str) -> Process {
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_adjutant"));
        let variables = [
            ("PATH", std::env::var("PATH").unwrap()),
            ("ADJUTANT_SANDBOX", "off".into()),
            ("ADJUTANT_ENGINES", "off".into()),
        ];
        self.start_program(
            command
                .args(["node", "--hub", url, "--join", code])
                .env_clear()
                .envs(variables)
                .env("ADJUTANT_HOME", home),
        )
    }
}

impl Engine {
    /// It answers each prompt with the next of these scripts.
    pub fn install(home: &Path, name: &str, plays: &[&str]) -> Engine {
        let engine = Engine(home.join("plays"));
        std::fs::create_dir_all(&engine.0).unwrap();
        plays.iter().zip(1..).for_each(|(play, number)| {
            std::fs::write(engine.0.join(number.to_string()), play).unwrap()
        });
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/support/engine.sh");
        let listed =
            json!({ name: { "command": "sh", "args": [script], "env": { "PLAYS": engine.0 } } });
        std::fs::write(home.join("engines.json"), listed.to_string()).unwrap();
        engine
    }

    /// Changes its entry in `engines.json`. `env.NAME` is what it says that it is.
    pub fn configure(&self, change: impl FnOnce(&mut Value)) {
        let path = self.0.with_file_name("engines.json");
        let mut listed: Value = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
        change(listed.as_object_mut().unwrap().values_mut().next().unwrap());
        std::fs::write(path, listed.to_string()).unwrap();
    }

    /// Lets a script that `awaits` this go on.
    pub fn signal(&self, name: &str) {
        std::fs::write(self.0.join(name), "").unwrap();
    }

    /// The parameters of each call of this method.
    pub fn heard(&self, method: &str) -> Vec<Value> {
        let lines = std::fs::read_to_string(self.0.join("heard")).unwrap_or_default();
        let calls = lines
            .lines()
            .filter_map(|line| serde_json::from_str::<Value>(line).ok());
        calls
            .filter(|call| call["method"] == method)
            .map(|call| call["params"].clone())
            .collect()
    }

    pub fn prompts(&self) -> Vec<String> {
        self.heard("session/prompt")
            .iter()
            .map(|prompt| prompt["prompt"][0]["text"].as_str().unwrap().into())
            .collect()
    }

    #[track_caller]
    pub fn until_gone(&self) {
        until("the engine's process ends", || {
            super::has_ended(&self.0.join("pid"))
        });
    }
}
