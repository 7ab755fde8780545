//! The log goes to standard error, with the hub's secrets taken out. Libraries do not write to it,
//! because theirs may quote addresses and what people wrote.

use std::io::{self, Write};

use tracing::Level;
use tracing_subscriber::{filter::Targets, layer::SubscriberExt, util::SubscriberInitExt};

use crate::secrets::Secrets;

struct Scrubbed(Secrets);

impl Write for Scrubbed {
    /// Each call is one whole line.
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        io::stderr().write_all(self.0.scrub(&String::from_utf8_lossy(line)).as_bytes()).map(|()| line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub fn start(level: Level, secrets: Secrets) {
    let lines = tracing_subscriber::fmt::layer().with_target(false).with_writer(move || Scrubbed(secrets.clone()));
    tracing_subscriber::registry().with(lines).with(Targets::new().with_target("adjutant", level)).init();
}
