//! Watches what a coding engine prints, for signs that it hangs, has crashed or does not speak the
//! protocol at all.

use std::{
    io,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::Instant,
};

use futures::StreamExt;
use parking_lot::Mutex;
use serde_json::Value;
use tokio::process::ChildStderr;
use tokio_util::{codec::LinesCodecError, io::ReaderStream};

use crate::text;

/// Banners and stray logs are passed over, up to this many lines in a row.
const MAX_STRAY_LINES: usize = 100;

/// What has been seen of one engine's standard output and standard error.
#[derive(Default)]
pub(super) struct OutputMonitor {
    last_message_at: Mutex<Option<Instant>>,
    last_message_was_error: AtomicBool,
    stray: Mutex<StrayLines>,
    /// The most telling line of its standard error.
    stderr_line: Mutex<String>,
}

/// The lines since the engine's last message that are not the protocol's.
#[derive(Default)]
struct StrayLines {
    count: usize,
    last: String,
}

impl OutputMonitor {
    /// Passes on the protocol's messages and drops other lines. Too many of those are an error.
    pub fn filter_line(&self, line: Result<String, LinesCodecError>) -> Option<io::Result<String>> {
        let mut stray = self.stray.lock();
        match line {
            Ok(line) if line.starts_with('{') && line.contains("\"jsonrpc\"") => {
                *self.last_message_at.lock() = Some(Instant::now());
                self.last_message_was_error
                    .store(is_error_message(&line), Relaxed);
                stray.count = 0;
                return Some(Ok(line));
            }
            Ok(line) => {
                stray.count += 1;
                stray.last = text::line(&line, 200);
            }
            Err(error) => {
                stray.count = MAX_STRAY_LINES + 1;
                stray.last = error.to_string();
            }
        }
        (stray.count > MAX_STRAY_LINES).then(|| Err(io::ErrorKind::InvalidData.into()))
    }

    /// Keeps the last line that reports an error, or else the last line.
    pub async fn read_stderr(self: Arc<Self>, stderr: ChildStderr) {
        let is_telling = |line: &str| pattern!(r"(?i)error\b|panic|fatal").is_match(line);
        let mut chunks = ReaderStream::new(stderr);
        while let Some(Ok(chunk)) = chunks.next().await {
            let mut kept = self.stderr_line.lock();
            let chunk = String::from_utf8_lossy(&chunk);
            for line in chunk.lines().filter(|line| !line.trim().is_empty()) {
                if is_telling(line) || !is_telling(&kept) {
                    *kept = line.into();
                }
            }
        }
    }

    pub fn last_message_at(&self) -> Option<Instant> {
        *self.last_message_at.lock()
    }

    pub fn last_message_was_error(&self) -> bool {
        self.last_message_was_error.load(Relaxed)
    }

    pub fn stderr_line(&self) -> String {
        self.stderr_line.lock().clone()
    }

    pub fn has_too_many_stray_lines(&self) -> bool {
        self.stray.lock().count > MAX_STRAY_LINES
    }

    /// The last stray line, if the engine has printed too many of them, or nothing else.
    pub fn garbage(&self) -> Option<String> {
        let stray = self.stray.lock();
        let has_only_strays = stray.count > 0 && self.last_message_at().is_none();
        (stray.count > MAX_STRAY_LINES || has_only_strays).then(|| stray.last.clone())
    }
}

fn is_error_message(line: &str) -> bool {
    line.contains("\"error\"")
        && line
            .parse::<Value>()
            .is_ok_and(|message| message["error"].is_object())
}
