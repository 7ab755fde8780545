//! Other programs, each on a leash: its whole process group ends when it is let go of, and when the
//! hub dies, however that happens.

mod environment;
pub mod limits;
pub mod sandbox;
mod seccomp;
pub mod stdio_child;

use std::{ffi::OsStr, path::Path, process::Stdio, time::Duration};

use anyhow::{Context, Result};
use tokio::{
    io::AsyncReadExt,
    process::{Child, ChildStdin, ChildStdout},
};

pub use self::environment::{clean, minimal};
use crate::time::clock::SECOND;

/// A watcher inside the group waits for its standard input to close, which the hub's end does too.
const LEASH: &str = r#"exec 3<&0 </dev/null; ( { read -r _ <&3; kill -s KILL 0; } >/dev/null 2>&1 & ); exec "$@" 3<&- 2>&1"#;
/// Bytes kept of the start of an output, and as many of its end.
const KEPT: usize = 32_000;
/// A program that has printed this much is ended.
const MAX_OUTPUT: usize = 64 << 20;

pub struct SupervisedChild {
    pub child: Child,
    /// Standard output and standard error together.
    pub output: ChildStdout,
    _leash: ChildStdin,
}

impl SupervisedChild {
    pub fn spawn<S: AsRef<OsStr>>(
        words: &[S],
        folder: &Path,
        variables: &[(&str, &str)],
    ) -> Result<SupervisedChild> {
        let mut command = minimal("/bin/sh");
        command
            .args(["-c", LEASH, "sh"])
            .args(words)
            .current_dir(folder)
            .envs(variables.iter().copied());
        #[cfg(unix)]
        command.process_group(0);
        let spawned = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn();
        let mut child =
            spawned.map_err(|error| msg!("command-not-started", cause = error.to_string()))?;
        let (leash, output) = child
            .stdin
            .take()
            .zip(child.stdout.take())
            .context("both pipes were asked for")?;
        Ok(SupervisedChild {
            child,
            output,
            _leash: leash,
        })
    }

    /// What it printed and how it ended, in words for a model. Whatever it left running is ended
    /// too.
    pub async fn finish(self, limit: Duration) -> Result<String> {
        self.finish_unless(limit, std::future::pending()).await
    }

    /// The same, but it is stopped once `watch` gives a reason.
    pub async fn finish_unless(
        self,
        limit: Duration,
        watch: impl Future<Output = String>,
    ) -> Result<String> {
        let SupervisedChild {
            mut child,
            mut output,
            _leash: leash,
        } = self;
        let mut printed = CapturedOutput::default();
        let waiting = async {
            tokio::select! {
                status = child.wait() => status.map(Some),
                read = printed.read(&mut output) => if read? { child.wait().await.map(Some) } else { Ok(None) },
            }
        };
        let ending = tokio::select! {
            reason = watch => reason,
            () = tokio::time::sleep(limit) => format!("Stopped after its time limit of {} s.", limit.as_secs()),
            status = waiting => match status? {
                None => format!("Stopped after printing {} MB.", MAX_OUTPUT >> 20),
                Some(status) => status.code().map_or("Ended by a signal.".into(), |code| format!("Exit code {code}.")),
            },
        };
        drop(leash);
        // A daemon that has left the group may hold the pipe open for ever.
        let _ = tokio::time::timeout(SECOND, printed.read(&mut output)).await;
        Ok(format!("{ending}\n{}", printed.text()).trim_end().into())
    }
}

#[derive(Default)]
struct CapturedOutput {
    /// The start of it, and then at least its last `KEPT` bytes.
    bytes: Vec<u8>,
    total: usize,
}

impl CapturedOutput {
    /// False when there is too much to reach the end.
    async fn read(&mut self, output: &mut ChildStdout) -> std::io::Result<bool> {
        while self.total < MAX_OUTPUT {
            self.bytes.reserve(KEPT);
            match output.read_buf(&mut self.bytes).await? {
                0 => return Ok(true),
                count => self.total += count,
            }
            if self.bytes.len() > 2 * KEPT {
                self.bytes.drain(KEPT..self.bytes.len() - KEPT);
            }
        }
        Ok(false)
    }

    fn text(&self) -> String {
        let text = String::from_utf8_lossy;
        match self.total - self.bytes.len() {
            0 => text(&self.bytes).into_owned(),
            cut => format!(
                "{}\n[{cut} bytes left out]\n{}",
                text(&self.bytes[..KEPT]),
                text(&self.bytes[KEPT..])
            ),
        }
    }
}
