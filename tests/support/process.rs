//! The real binary, in a process of its own.

use std::{
    fs::File,
    io::Write,
    path::PathBuf,
    process::{Child, Command, Stdio},
    sync::LazyLock,
    time::{Duration, Instant},
};

use chrono::{Timelike, Utc};

use super::{World, found};

/// The binary reads the real clock, so it lives where it is noon: far from quiet hours, digests and
/// midnight.
static AT_NOON: LazyLock<String> =
    LazyLock::new(|| format!("Etc/GMT{:+}", Utc::now().hour() as i32 - 12));

/// Dropping it is `kill -9`.
pub struct Process {
    pub child: Child,
    output: PathBuf,
}

/// One of the hub's processes, once it listens.
pub struct Serving {
    pub process: Process,
    pub url: String,
}

impl World {
    /// Starts `serve`, whether as the leader or beside it.
    pub fn joins(&self) -> Serving {
        let mut process = self.spawn(&["serve"]);
        let url = found("the hub listens", || {
            assert!(
                process.child.try_wait().unwrap().is_none(),
                "it ended: {}",
                process.output()
            );
            process.url()
        });
        Serving { process, url }
    }

    pub fn spawn(&self, arguments: &[&str]) -> Process {
        let mut command = Command::new(
            std::env::var("TEST_PROGRAM").unwrap_or(env!("CARGO_BIN_EXE_adjutant").into()),
        );
        self.start_program(self.settings_for(command.args(arguments)))
    }

    pub fn settings_for<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        command
            .env_clear()
            .env("TZ", &*AT_NOON)
            .envs(self.vars.lock().clone())
    }

    pub fn start_program(&self, command: &mut Command) -> Process {
        let output = self
            .folder
            .path()
            .join(adjutant::testing::security::secrets::token());
        let file = File::create(&output).unwrap();
        let child = command
            .current_dir(&self.folder)
            .stdin(Stdio::piped())
            .stdout(file.try_clone().unwrap())
            .stderr(file)
            .spawn()
            .unwrap();
        Process { child, output }
    }

    /// Starts `serve`, and returns with how long it took to poll Telegram.
    pub fn serve(&self) -> (Process, Duration) {
        let began = Instant::now();
        let mut process = self.spawn(&["serve"]);
        let polled = found("the hub polls", || {
            assert!(
                process.child.try_wait().unwrap().is_none(),
                "it ended: {}",
                process.output()
            );
            self.telegram
                .state()
                .polled
                .filter(|polled| *polled > began)
        });
        (process, polled - began)
    }

    /// Runs a command to its end. Returns whether it succeeded, and all that it printed.
    pub fn run(&self, command: &str, input: impl AsRef<[u8]>) -> (bool, String) {
        let mut process = self.spawn(&command.split_whitespace().collect::<Vec<_>>());
        // A command that stops early does not read its input.
        let _ = process
            .child
            .stdin
            .take()
            .unwrap()
            .write_all(input.as_ref());
        (process.succeeds(), process.output())
    }
}

impl Process {
    pub fn output(&self) -> String {
        std::fs::read_to_string(&self.output).unwrap()
    }

    pub fn url(&self) -> Option<String> {
        Some(
            self.output()
                .split_once("listening on ")?
                .1
                .split_once(['\n', '"'])?
                .0
                .into(),
        )
    }

    /// As `kill` names it.
    pub fn signal(&self, name: &str) {
        assert!(
            Command::new("kill")
                .args(["-s", name, &self.child.id().to_string()])
                .status()
                .unwrap()
                .success()
        );
    }

    /// A figure of `/proc`, such as `VmRSS`.
    pub fn megabytes(&self, figure: &str) -> f64 {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.child.id())).unwrap();
        let kilobytes = status
            .split_once(&format!("{figure}:"))
            .unwrap()
            .1
            .split_whitespace()
            .next()
            .unwrap();
        kilobytes.parse::<f64>().unwrap() * 1_024.0 / 1e6
    }

    pub fn succeeds(&mut self) -> bool {
        found("the process ends", || self.child.try_wait().unwrap()).success()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
    }
}

/// Whether the process whose id is in this file is gone, or only waits to be reaped.
pub fn has_ended(file: &std::path::Path) -> bool {
    let id = std::fs::read_to_string(file).unwrap();
    let state = Command::new("ps")
        .args(["-o", "stat=", "-p", id.trim()])
        .output()
        .unwrap()
        .stdout;
    matches!(state.trim_ascii().first(), None | Some(b'Z'))
}
