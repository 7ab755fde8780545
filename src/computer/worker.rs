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
    ComputerFacts, Workspace,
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

/// Far longer than a task waits for a computer.
const JOURNAL_DAYS: u32 = 30;

pub struct Worker {
    pub(super) config: Config,
    /// It holds the workspaces and the journals.
    folder: PathBuf,
    /// The hub's address as it is reached from here, if it has one.
    pub hub: Mutex<Option<Url>>,
    sandbox: OnceCell<Result<Sandbox, Msg>>,
    going: Mutex<HashMap<RunId, Arc<JobJournal>>>,
}

impl Worker {
    pub fn new(config: Config, folder: PathBuf) -> Arc<Worker> {
        Arc::new(Worker {
            config,
            folder,
            hub: None.into(),
            sandbox: OnceCell::new(),
            going: Mutex::default(),
        })
    }

    /// It is tried when first needed. The error says why there is none.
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
        ComputerFacts::gather(
            &self.config,
            &self.workspaces(),
            self.sandbox().await.is_ok(),
        )
        .await
    }

    pub fn going(&self) -> Vec<JobTicket> {
        self.going.lock().values().map(|job| job.ticket).collect()
    }

    pub fn expire(&self) {
        crate::store::blobs::remove_older(&self.folder.join("journals"), DAY * JOURNAL_DAYS);
    }

    pub fn obey(self: &Arc<Self>, order: NodeOrder, reports: &UnboundedSender<NodeReport>) {
        let job = |ticket: JobTicket| {
            self.going
                .lock()
                .get(&ticket.run)
                .filter(|job| job.ticket == ticket)
                .cloned()
        };
        match order {
            NodeOrder::Follow {
                ticket,
                from,
                workspace,
                work,
            } => match self.job(ticket, from, workspace, work) {
                Ok(job) => job.follow(from, reports),
                Err(event) => drop(reports.send(NodeReport::Event {
                    ticket,
                    number: from,
                    event,
                })),
            },
            NodeOrder::Permit {
                ticket,
                number,
                allowed,
            } => job(ticket)
                .iter()
                .for_each(|job| job.permit(number, allowed)),
            NodeOrder::Interrupt(ticket) => {
                job(ticket).iter().for_each(|job| job.interrupted.cancel())
            }
            NodeOrder::Drop(ticket) => job(ticket).iter().for_each(|job| job.dropped.cancel()),
            NodeOrder::Container { id, act } => {
                let socket = self.config.docker.clone();
                let reports = reports.clone();
                tokio::spawn(async move {
                    let outcome = super::containers::apply(&socket, act)
                        .await
                        .map_err(|error| error.root_cause().to_string());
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
                    let _ = reports.send(NodeReport::Outcome {
                        id,
                        outcome: workspace
                            .apply(&path, act)
                            .map_err(|error| error.to_string()),
                    });
                });
            }
        }
    }

    /// The job of this ticket, begun if it is new. The error is the one event of a job that cannot
    /// be had.
    fn job(
        self: &Arc<Self>,
        ticket: JobTicket,
        from: usize,
        workspace: TaskId,
        work: NodeJob,
    ) -> Result<Arc<JobJournal>, JobEvent> {
        let journals = self.folder.join("journals");
        let mut going = self.going.lock();
        match going
            .get(&ticket.run)
            .cloned()
            .or_else(|| JobJournal::recall(&journals, ticket))
        {
            Some(last) if last.ticket == ticket => return Ok(last),
            Some(last) if last.ticket.born == ticket.born && last.ticket.step > ticket.step => {
                return Err(JobEvent::Lost);
            }
            _ if from > 0 => return Err(JobEvent::Lost),
            Some(last) => last.supersede(),
            None => {}
        }
        let broke = |error: anyhow::Error| JobEvent::Broke {
            failure: EngineFailure::Refused,
            detail: error.to_string(),
        };
        let job =
            JobJournal::begin(&journals, ticket, self.config.secrets.clone()).map_err(broke)?;
        going.insert(ticket.run, job.clone());
        let worker = self.clone();
        let doing = job.clone();
        tokio::spawn(async move {
            let work = async {
                let folder = worker.workspace(workspace).folder()?;
                match work {
                    NodeJob::Command(command) => {
                        worker
                            .command(&command, &folder)
                            .await
                            .map(|text| JobEvent::Ended {
                                text,
                                tokens: None,
                                files: Vec::new(),
                            })
                    }
                    NodeJob::Prompt(prompt) => {
                        Ok(Box::pin(super::acp::converse(&worker, &doing, prompt, folder)).await)
                    }
                }
            };
            doing.push(
                doing
                    .dropped
                    .run_until_cancelled(work)
                    .await
                    .map_or(JobEvent::Lost, |done| done.unwrap_or_else(broke)),
            );
            worker.going.lock().retain(|_, job| !job.is_over());
        });
        Ok(job)
    }

    pub async fn command(&self, command: &ShellCommand, folder: &Path) -> Result<String> {
        let time = Duration::from_secs(command.seconds);
        if command.sandboxed {
            return self
                .sandbox()
                .await?
                .run(&command.line, folder, command.network, time)
                .await;
        }
        SupervisedChild::spawn(&["/bin/sh", "-c", &command.line], folder, &[])?
            .finish(time)
            .await
    }
}
