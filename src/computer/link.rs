//! The hub's end of its links. A report reaches only a run that waits on the very link that it came by, so a node
//! can touch no task but its own.

use std::{
    collections::{HashMap, HashSet},
    sync::{
        Arc, OnceLock,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
};

use parking_lot::Mutex;
use tokio::sync::{mpsc, oneshot};
use tokio_util::sync::CancellationToken;

use super::{
    Worker,
    protocol::{Event, FileAct, Order, Report, Ticket, Work},
};
use crate::ids::{ComputerId, RunId, TaskId};

/// Events that a run has yet to store. One that falls further behind follows its job anew.
const BACKLOG: usize = 1_024;

#[derive(Debug, thiserror::Error)]
#[error("the computer's link is down")]
pub struct Away;

pub struct Links {
    pub worker: Arc<Worker>,
    own: OnceLock<Arc<Link>>,
    nodes: Mutex<HashMap<ComputerId, Arc<Link>>>,
}

type Follower = mpsc::Sender<(usize, Event)>;

pub struct Link {
    orders: mpsc::UnboundedSender<Order>,
    pub closed: CancellationToken,
    /// The jobs that may be going there, each with whoever follows it.
    jobs: Mutex<HashMap<RunId, (Ticket, Option<Follower>)>>,
    calls: Mutex<HashMap<u64, oneshot::Sender<Result<String, String>>>>,
    last_call: AtomicU64,
}

/// A job's events, each once and in order.
pub struct Following {
    pub next: usize,
    events: mpsc::Receiver<(usize, Event)>,
}

impl ComputerId {
    pub const HUB: ComputerId = ComputerId(0);
    /// Where an external agent is that has been given no computer.
    pub const ELSEWHERE: ComputerId = ComputerId(-1);
}

impl Links {
    pub fn new(worker: Arc<Worker>) -> Arc<Links> {
        Arc::new(Links { worker, own: OnceLock::new(), nodes: Mutex::default() })
    }

    pub fn get(&self, computer: ComputerId) -> Result<Arc<Link>, Away> {
        if computer == ComputerId::HUB {
            return Ok(self.own.get_or_init(|| Link::to(self.worker.clone())).clone());
        }
        self.nodes.lock().get(&computer).cloned().ok_or(Away)
    }

    pub fn all(&self) -> Vec<Arc<Link>> {
        self.nodes.lock().values().chain(self.own.get()).cloned().collect()
    }

    pub fn nodes(&self) -> HashSet<ComputerId> {
        self.nodes.lock().keys().copied().collect()
    }

    /// It replaces any other link of that computer.
    pub fn open(&self, computer: ComputerId) -> (Arc<Link>, mpsc::UnboundedReceiver<Order>) {
        let (link, orders) = Link::new();
        self.nodes.lock().insert(computer, link.clone()).inspect(|old| old.close());
        (link, orders)
    }

    pub fn close(&self, computer: ComputerId, link: &Arc<Link>) {
        self.nodes.lock().retain(|id, open| *id != computer || !Arc::ptr_eq(open, link));
        link.close();
    }
}

impl Link {
    fn new() -> (Arc<Link>, mpsc::UnboundedReceiver<Order>) {
        let (orders, taken) = mpsc::unbounded_channel();
        let link = Link {
            orders,
            closed: Default::default(),
            jobs: Mutex::default(),
            calls: Mutex::default(),
            last_call: 0.into(),
        };
        (Arc::new(link), taken)
    }

    /// To a worker in this process.
    fn to(worker: Arc<Worker>) -> Arc<Link> {
        let ((link, mut orders), (reports, mut reported)) = (Link::new(), mpsc::unbounded_channel());
        let listener = link.clone();
        tokio::spawn(async move {
            loop {
                tokio::select! {
                    Some(order) = orders.recv() => worker.obey(order, &reports),
                    Some(report) = reported.recv() => listener.hear(report),
                }
            }
        });
        link
    }

    fn close(&self) {
        self.closed.cancel();
        self.jobs.lock().clear();
        self.calls.lock().clear();
    }

    pub fn send(&self, order: Order) {
        // Whoever waits for what follows learns that the link has closed.
        let _ = self.orders.send(order);
    }

    pub fn hear(&self, report: Report) {
        match report {
            Report::Hello { going, .. } => {
                let mut jobs = self.jobs.lock();
                for ticket in going.into_iter().take(BACKLOG) {
                    jobs.entry(ticket.run).or_insert((ticket, None));
                }
            }
            Report::Event { ticket, number, event } => {
                if let Some((_, follower)) = self.jobs.lock().get_mut(&ticket.run).filter(|(own, _)| *own == ticket) {
                    follower.take_if(|follower| follower.try_send((number, event)).is_err());
                }
            }
            Report::Outcome { id, outcome } => drop(self.calls.lock().remove(&id).map(|caller| caller.send(outcome))),
        }
    }

    pub fn tickets(&self) -> Vec<Ticket> {
        self.jobs.lock().values().map(|(ticket, _)| *ticket).collect()
    }

    pub fn drop_job(&self, ticket: Ticket) {
        self.jobs.lock().retain(|_, (own, _)| *own != ticket);
        self.send(Order::Drop(ticket));
    }

    pub fn follow(&self, ticket: Ticket, from: usize, workspace: TaskId, work: Work) -> Following {
        let (follower, events) = mpsc::channel(BACKLOG);
        self.jobs.lock().insert(ticket.run, (ticket, Some(follower)));
        self.send(Order::Follow { ticket, from, workspace, work });
        if self.closed.is_cancelled() {
            self.close();
        }
        Following { next: from, events }
    }

    pub(super) async fn file(
        &self,
        workspace: TaskId,
        path: &str,
        act: FileAct,
    ) -> Result<Result<String, String>, Away> {
        self.call(|id| Order::File { id, workspace, path: path.into(), act }).await
    }

    pub async fn container(&self, act: super::protocol::ContainerAct) -> Result<Result<String, String>, Away> {
        self.call(|id| Order::Container { id, act }).await
    }

    async fn call(&self, order: impl FnOnce(u64) -> Order) -> Result<Result<String, String>, Away> {
        let (id, (caller, outcome)) = (self.last_call.fetch_add(1, Relaxed), oneshot::channel());
        self.calls.lock().insert(id, caller);
        self.send(order(id));
        self.closed.run_until_cancelled(outcome).await.and_then(Result::ok).ok_or(Away)
    }
}

impl Following {
    pub async fn event(&mut self) -> Result<Event, Away> {
        loop {
            let (number, event) = self.events.recv().await.ok_or(Away)?;
            if number == self.next {
                self.next += 1;
                return Ok(event);
            }
        }
    }
}
