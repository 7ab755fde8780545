//! The log goes to standard error, with the hub's secrets taken out. Libraries do not write to it,
//! because theirs may quote addresses and what people wrote.

use std::io::{self, Write};

use tracing::Level;
use tracing_subscriber::{Layer, filter::Targets, layer::SubscriberExt, util::SubscriberInitExt};

use crate::{config::Config, security::secrets::Secrets};

struct ScrubbedWriter(Secrets);

impl Write for ScrubbedWriter {
    /// Each call is one whole line. One that cannot be written is dropped, since the library would
    /// panic over it.
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        let _ = io::stderr().write_all(self.0.scrub(&String::from_utf8_lossy(line)).as_bytes());
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// `level` is the command's own, unless the settings name one.
pub fn start(level: Level, config: &Config) {
    let secrets = config.secrets.clone();
    let lines = tracing_subscriber::fmt::layer()
        .with_target(false)
        .with_writer(move || ScrubbedWriter(secrets.clone()));
    let lines = if config.log.is_json {
        lines
            .json()
            .flatten_event(true)
            .with_span_list(false)
            .boxed()
    } else {
        lines.boxed()
    };
    let own = Targets::new().with_target("adjutant", config.log.level.unwrap_or(level));
    tracing_subscriber::registry().with(lines).with(own).init();
}
