//! Background work: one file for each job, and the tick that finds what is due.

mod chore;
mod computers;
mod containers;
pub mod embed;
mod errand;
mod expire;
pub mod fleet;
mod parcel;
mod peers;
mod post;
mod report;
pub mod sweep;
mod task;
pub mod tick;
mod topic;
mod turn;
mod writing;

use std::sync::Arc;

use anyhow::Result;

use crate::{
    attention::Chat,
    engine::Fault,
    hub::Hub,
    run::{Failure, Run},
    store::{Job, Lease, Queue, Tx, queue},
};

pub async fn work(hub: Arc<Hub>, queue: Queue) -> Result<()> {
    let db = hub.db.clone();
    queue::work(db, queue, queue::Handler(Box::new(move |job| Box::pin(run(hub.clone(), job))))).await
}

async fn run(hub: Arc<Hub>, job: Job) -> Result<()> {
    let lease = match job {
        Job::Report(task) => return report::run(&hub, task).await,
        Job::Errand(trigger) => return errand::run(&hub, trigger).await,
        Job::Post(post) => return post::run(&hub, post).await,
        Job::Chore(chore) => return Box::pin(chore::run(&hub, chore)).await,
        Job::Parcel(chat) => return Box::pin(parcel::run(&hub, chat)).await,
        Job::Topic(chat, agent) => return Box::pin(topic::run(&hub, chat, agent)).await,
        Job::Containers => return Box::pin(containers::carry_out_orders(&hub)).await,
        Job::Refresh(item) => {
            let _reader = hub.readers.acquire().await?;
            return Box::pin(crate::knowledge::connected::refresh(&hub.db, &hub.config, item)).await;
        }
        Job::Turn(lease) | Job::Task(lease) => lease,
    };
    let Some(claim) = hub.active.claim(lease) else { return Ok(()) };
    let Some((run, chat)) = leased(&hub, lease).await? else { return Ok(()) };
    match job {
        Job::Turn(_) => Box::pin(turn::run(&hub, run, chat, &claim.halt)).await,
        _ => Box::pin(task::run(&hub, run, chat, &claim.halt)).await,
    }
}

/// `None` for a job that has been overtaken.
async fn leased(hub: &Hub, lease: Lease) -> Result<Option<(Run, Chat)>> {
    let (one, other) = (&mut hub.db.read(), &mut hub.db.read());
    let (run, chat) = tokio::try_join!(Run::load(one, lease.run), Chat::of_run(other, lease.run))?;
    Ok(run.is_held_by(lease).then_some((run, chat)))
}

/// The fallback hides a bad key or a spent quota, so an owner is told of it once.
async fn tell_of_fallback(tx: &mut Tx, chat: &Chat, fault: &Fault) -> Result<()> {
    if !chat.person.is_owner() {
        return Ok(());
    }
    Failure::Model(fault.clone()).warn(tx, chat, |reason| msg!("model-fell-back", reason = reason)).await
}
