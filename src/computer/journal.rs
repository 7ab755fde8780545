//! A job's events, numbered and on the disk, so that neither a cut link nor a restart of either
//! side loses one or begins the job again. A run has one file: its job's ticket, and then an event
//! to a line.

use std::{
    collections::HashMap,
    fs::File,
    io::Write,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::Result;
use parking_lot::Mutex;
use serde_json::json;
use tokio::sync::{mpsc::UnboundedSender, oneshot};
use tokio_util::sync::CancellationToken;

use super::protocol::{JobEvent, JobTicket, NodeReport};
use crate::security::secrets::Secrets;

/// One job's events, and the signals that end it early.
pub(super) struct JobJournal {
    pub ticket: JobTicket,
    pub interrupted: CancellationToken,
    pub dropped: CancellationToken,
    secrets: Secrets,
    state: Mutex<JournalState>,
}

#[derive(Default)]
struct JournalState {
    file: Option<File>,
    events: Vec<JobEvent>,
    listener: Option<UnboundedSender<NodeReport>>,
    asking: HashMap<usize, oneshot::Sender<bool>>,
}

fn path(folder: &Path, ticket: JobTicket) -> PathBuf {
    folder.join(format!("{}-{}.jsonl", ticket.run, ticket.born.0))
}

impl JobJournal {
    fn new(ticket: JobTicket, secrets: Secrets, state: JournalState) -> Arc<JobJournal> {
        Arc::new(JobJournal {
            ticket,
            interrupted: Default::default(),
            dropped: Default::default(),
            secrets,
            state: state.into(),
        })
    }

    /// Starts the journal. The job is on the disk as begun when this returns.
    pub fn begin(folder: &Path, ticket: JobTicket, secrets: Secrets) -> Result<Arc<JobJournal>> {
        std::fs::create_dir_all(folder)?;
        let mut file = File::create(path(folder, ticket))?;
        file.write_all(format!("{}\n", json!(ticket)).as_bytes())?;
        file.sync_data()?;
        Ok(JobJournal::new(
            ticket,
            secrets,
            JournalState {
                file: Some(file),
                ..JournalState::default()
            },
        ))
    }

    /// Reads the journal of the run's last job, which nothing is doing any more.
    pub fn load(folder: &Path, ticket: JobTicket) -> Option<Arc<JobJournal>> {
        let bytes = std::fs::read(path(folder, ticket)).ok()?;
        let mut lines = bytes.split(|byte| *byte == b'\n');
        let ticket = serde_json::from_slice(lines.next()?).ok()?;
        let mut events: Vec<JobEvent> = lines
            .map_while(|line| serde_json::from_slice(line).ok())
            .collect();
        if !events.last().is_some_and(JobEvent::is_last) {
            events.push(JobEvent::Lost);
        }
        Some(JobJournal::new(
            ticket,
            Secrets::default(),
            JournalState {
                events,
                ..JournalState::default()
            },
        ))
    }

    pub fn is_over(&self) -> bool {
        self.state
            .lock()
            .events
            .last()
            .is_some_and(JobEvent::is_last)
    }

    /// Sends the listener the events from number `from` on, and then each new one.
    pub fn follow(&self, from: usize, listener: &UnboundedSender<NodeReport>) {
        let mut state = self.state.lock();
        let mut unsent = state.events.get(from..).unwrap_or_default().to_vec();
        // The hub has heard more than was kept.
        if unsent.is_empty() && state.events.last().is_some_and(JobEvent::is_last) {
            unsent.push(JobEvent::Lost);
        }
        for (number, event) in (from..).zip(unsent) {
            let _ = listener.send(NodeReport::Event {
                ticket: self.ticket,
                number,
                event,
            });
        }
        state.listener = Some(listener.clone());
    }

    pub fn push(&self, event: JobEvent) {
        self.add(event, None);
    }

    /// Records the event. The receiver resolves with the hub's answer to it.
    pub fn ask(&self, event: JobEvent) -> oneshot::Receiver<bool> {
        let (answer, answered) = oneshot::channel();
        self.add(event, Some(answer));
        answered
    }

    /// Gives the hub's answer to the event of this number.
    pub fn permit(&self, number: usize, allowed: bool) {
        let asker = self.state.lock().asking.remove(&number);
        if let Some(asker) = asker {
            let _ = asker.send(allowed);
        }
    }

    pub fn is_asking(&self) -> bool {
        !self.state.lock().asking.is_empty()
    }

    fn add(&self, event: JobEvent, answer: Option<oneshot::Sender<bool>>) {
        let line = self.secrets.scrub(&json!(event).to_string());
        let state = &mut *self.state.lock();
        let number = state.events.len();
        let event = serde_json::from_str(&line).unwrap_or(event);
        // With a full disk the work goes on, and a restart finds it lost.
        if let Some(file) = &mut state.file {
            let written = file.write_all(format!("{line}\n").as_bytes());
            if written.is_err() {
                state.file = None;
            }
        }
        if let Some(answer) = answer {
            state.asking.insert(number, answer);
        }
        state.events.push(event.clone());
        if let Some(listener) = &state.listener {
            let _ = listener.send(NodeReport::Event {
                ticket: self.ticket,
                number,
                event,
            });
        }
    }

    /// Ends the job, and leaves the run's file to the next one.
    pub fn supersede(&self) {
        self.state.lock().file = None;
        self.dropped.cancel();
    }
}
