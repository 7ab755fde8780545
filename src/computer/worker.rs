//! Carries out the hub's orders on this computer. A job goes on while the link is down.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use anyhow::Result;
use parking_lot::Mutex;
use tokio::sync::{OnceCell, mpsc::UnboundedSender};
use url::Url;

use super::{
    ComputerFacts, Workspace, acp, containers,
    journal::JobJournal,
    protocol::{EngineFailure, JobEvent, JobTicket, NodeJob, NodeOrder, NodeReport, ShellCommand},
};
use crate::{
    config::Config,
    shell::{SupervisedChild, sandbox::Sandbox},
    store::ids::{RunId, TaskId},
    time::clock::DAY,
    wording::locale::Msg,
};

/// Journals are kept far longer than a task waits for a computer.
const JOURNAL_DAYS: u32 = 30;

/// The part of a computer that runs commands and engines, and holds workspaces.
pub struct Worker {
    pub(super) config: Config,
    /// The folder that holds the workspaces and the journals.
    folder: PathBuf,
    /// The hub's address as it is reached from here, if it has one.
    pub hub: Mutex<Option<Url>>,
    sandbox: OnceCell<Result<Sandbox, Msg>>,
    running: Mutex<HashMap<RunId, Arc<JobJournal>>>,
}

impl Worker {
    pub fn new(config: Config, folder: PathBuf) -> Arc<Worker> {
        Arc::new(Worker {
            config,
            folder,
            hub: None.into(),
            sandbox: OnceCell::new(),
            running: Mutex::default(),
        })
    }

    /// The sandbox, which is tried when it is first needed. The error says why there is none.
    pub async fn sandbox(&self) -> Result<Sandbox, Msg> {
        self.sandbox
            .get_or_init(|| Sandbox::find(&self.config))
            .await
            .clone()
    }

    pub fn workspace(&self, task: TaskId) -> Workspace {
        Workspace(self.workspaces().join(task.to_string()))
    }

    pub fn workspaces(&self) -> PathBuf {
        self.folder.join("workspaces")
    }

    pub async fn facts(&self) -> ComputerFacts {
        let has_sandbox = self.sandbox().await.is_ok();
        ComputerFacts::gather(&self.config, &self.workspaces(), has_sandbox).await
    }

    pub fn running_tickets(&self) -> Vec<JobTicket> {
        self.running.lock().values().map(|job| job.ticket).collect()
    }

    pub fn expire(&self) {
        crate::store::blobs::remove_older(&self.folder.join("journals"), DAY * JOURNAL_DAYS);
    }

    /// Starts to carry out an order. Whatever comes of it is sent to `reports`.
    pub fn handle_order(self: &Arc<Self>, order: NodeOrder, reports: &UnboundedSender<NodeReport>) {
        match order {
            NodeOrder::Follow {
                ticket,
                from,
                workspace,
                work,
            } => match self.find_or_begin(ticket, from, workspace, work) {
                Ok(job) => job.follow(from, reports),
                Err(event) => {
                    let _ = reports.send(NodeReport::Event {
                        ticket,
                        number: from,
                        event,
                    });
                }
            },
            NodeOrder::Permit {
                ticket,
                number,
                allowed,
            } => {
                if let Some(job) = self.running_job(ticket) {
                    job.permit(number, allowed);
                }
            }
            NodeOrder::Interrupt(ticket) => {
                if let Some(job) = self.running_job(ticket) {
                    job.interrupted.cancel();
                }
            }
            NodeOrder::Drop(ticket) => {
                if let Some(job) = self.running_job(ticket) {
                    job.dropped.cancel();
                }
            }
            NodeOrder::Container { id, act } => {
                let socket = self.config.docker.clone();
                let reports = reports.clone();
                tokio::spawn(async move {
                    let outcome = containers::apply(&socket, act).await;
                    let outcome = outcome.map_err(|error| error.root_cause().to_string());
                    let _ = reports.send(NodeReport::Outcome { id, outcome });
                });
            }
            NodeOrder::File {
                id,
                workspace,
                path,
                act,
            } => {
                let workspace = self.workspace(workspace);
                let reports = reports.clone();
                tokio::task::spawn_blocking(move || {
                    let outcome = workspace.apply(&path, act);
                    let outcome = outcome.map_err(|error| error.to_string());
                    let _ = reports.send(NodeReport::Outcome { id, outcome });
                });
            }
        }
    }

    fn running_job(&self, ticket: JobTicket) -> Option<Arc<JobJournal>> {
        let running = self.running.lock();
        let job = running.get(&ticket.run)?;
        (job.ticket == ticket).then(|| job.clone())
    }

    /// The job of this ticket, begun if it is new. The error is the one event of a job that cannot
    /// be had.
    fn find_or_begin(
        self: &Arc<Self>,
        ticket: JobTicket,
        from: usize,
        workspace: TaskId,
        work: NodeJob,
    ) -> Result<Arc<JobJournal>, JobEvent> {
        let journals = self.folder.join("journals");
        let mut running = self.running.lock();
        let last_job = running
            .get(&ticket.run)
            .cloned()
            .or_else(|| JobJournal::load(&journals, ticket));
        match last_job {
            Some(last) if last.ticket == ticket => return Ok(last),
            Some(last) if last.ticket.born == ticket.born && last.ticket.step > ticket.step => {
                return Err(JobEvent::Lost);
            }
            _ if from > 0 => return Err(JobEvent::Lost),
            Some(last) => last.supersede(),
            None => {}
        }
        let secrets = self.config.secrets.clone();
        let job = JobJournal::begin(&journals, ticket, secrets).map_err(refused)?;
        running.insert(ticket.run, job.clone());
        tokio::spawn(self.clone().drive(job.clone(), workspace, work));
        Ok(job)
    }

    /// Does the job unless it is dropped first, and records its last event.
    async fn drive(self: Arc<Self>, job: Arc<JobJournal>, workspace: TaskId, work: NodeJob) {
        let working = self.perform(&job, workspace, work);
        let last_event = match job.dropped.run_until_cancelled(working).await {
            Some(outcome) => outcome.unwrap_or_else(refused),
            None => JobEvent::Lost,
        };
        job.push(last_event);
        self.running.lock().retain(|_, job| !job.is_over());
    }

    async fn perform(
        &self,
        job: &Arc<JobJournal>,
        workspace: TaskId,
        work: NodeJob,
    ) -> Result<JobEvent> {
        let folder = self.workspace(workspace).folder()?;
        match work {
            NodeJob::Command(command) => {
                let text = self.command(&command, &folder).await?;
                Ok(JobEvent::Ended {
                    text,
                    tokens: None,
                    files: Vec::new(),
                })
            }
            NodeJob::Prompt(prompt) => {
                Ok(Box::pin(acp::run_prompt(self, job, prompt, folder)).await)
            }
        }
    }

    /// Runs a command, and returns how it ended and what it printed.
    pub async fn command(&self, command: &ShellCommand, folder: &Path) -> Result<String> {
        let time = Duration::from_secs(command.seconds);
        if command.sandboxed {
            let sandbox = self.sandbox().await?;
            return sandbox
                .run(&command.line, folder, command.network, time)
                .await;
        }
        SupervisedChild::spawn(&["/bin/sh", "-c", &command.line], folder, &[])?
            .finish(time)
            .await
    }
}

fn refused(error: anyhow::Error) -> JobEvent {
    JobEvent::Broke {
        failure: EngineFailure::Refused,
        detail: error.to_string(),
    }
}
