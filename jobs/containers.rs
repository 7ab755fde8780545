//! Asks computers about their containers, and has them stopped or restarted. Each process does so for the computers
//! that are linked to it, and the leader for the rest.

use std::{
    collections::{BTreeSet, HashMap},
    time::Duration,
};

use anyhow::Result;

use crate::{
    computer::protocol::ContainerAct,
    fleet::containers::{Listing, Order, Outcome, Tied},
    hub::Hub,
    ids::{ComputerId, ProcessId},
    store::{Job, Queue},
    team::{Agent, Computer},
    text,
};

/// A computer that takes longer to list its containers gives no evidence this round.
const LONGEST_LOOK: Duration = Duration::from_secs(5);

/// The queue of the process that answers for a computer, unless that is this one.
fn elsewhere(hub: &Hub, linked: &HashMap<ComputerId, ProcessId>, computer: ComputerId) -> Option<Queue> {
    match linked.get(&computer) {
        Some(process) => (*process != hub.db.process).then_some(Queue::Own(*process)),
        None => (!hub.leads()).then_some(Queue::Chat),
    }
}

pub async fn look(hub: &Hub) -> Result<()> {
    let mut tied = Tied::all(&mut hub.db.read()).await?;
    if tied.is_empty() {
        return Ok(());
    }
    let linked = Computer::linked(&mut hub.db.read()).await?;
    tied.retain(|agent| elsewhere(hub, &linked, agent.computer()).is_none());
    let list = async |id: ComputerId| {
        let listed = tokio::time::timeout(LONGEST_LOOK, hub.links.get(id).ok()?.container(ContainerAct::List)).await;
        Some((id, serde_json::from_str::<Listing>(&listed.ok()?.ok()?.ok()?).ok()?))
    };
    let computers: BTreeSet<ComputerId> = tied.iter().map(Tied::computer).collect();
    let lists: HashMap<_, _> =
        futures::future::join_all(computers.into_iter().map(list)).await.into_iter().flatten().collect();
    let changed: Vec<Tied> = tied.iter().filter_map(|agent| agent.after(lists.get(&agent.computer()))).collect();
    if changed.is_empty() {
        return Ok(());
    }
    let mut tx = hub.db.begin().await?;
    for agent in changed {
        agent.save(&mut tx).await?;
    }
    tx.commit().await
}

/// One by one. A restart that a crash cut off is not made again.
pub async fn carry_out_orders(hub: &Hub) -> Result<()> {
    let _alone = hub.container_orders.lock().await;
    loop {
        let mut tx = hub.db.begin().await?;
        let Some(order) = Order::next(&mut tx).await? else { return Ok(()) };
        let agent = Agent::load(&mut tx, order.agent_id).await?;
        let computer = agent.profile.computer.unwrap_or(ComputerId::HUB);
        if let Some(queue) = elsewhere(hub, &Computer::linked(&mut tx).await?, computer) {
            tx.enqueue_on(queue, Job::Containers).await?;
            return tx.commit().await;
        }
        order.begin(&mut tx).await?;
        tx.commit().await?;

        let name = agent.profile.container.clone().unwrap_or_default();
        let (act, done) = match order.restarts {
            true => (ContainerAct::Restart(name), Outcome::Restarted),
            false => (ContainerAct::Stop(name), Outcome::Stopped),
        };
        let (outcome, cause) = match hub.links.get(computer) {
            _ if order.begun && order.restarts => (Outcome::Unknown, String::new()),
            Err(_) => (Outcome::Away, String::new()),
            Ok(link) => match link.container(act).await {
                Ok(Ok(_)) => (done, String::new()),
                Ok(Err(cause)) => (Outcome::Failed, text::line(&cause, 200)),
                Err(_) => (Outcome::Unknown, String::new()),
            },
        };
        let mut tx = hub.db.begin().await?;
        order.settle(&mut tx, &agent, outcome, cause).await?;
        tx.commit().await?;
    }
}
