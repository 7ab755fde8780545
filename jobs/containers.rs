//! Asks computers about their containers, and has them stopped or restarted. Each process does so
//! for the computers that are linked to it, and the leader for the rest.

use std::{
    collections::{BTreeSet, HashMap},
    time::Duration,
};

use anyhow::Result;
use futures::future::join_all;

use crate::{
    computer::protocol::ContainerOperation,
    fleet::containers::{AgentContainer, ContainerOrder, ContainerOutcome, ContainerStates},
    hub::Hub,
    store::{
        Job, Queue,
        ids::{ComputerId, ProcessId},
    },
    team::{Agent, Computer},
    text,
};

/// A computer that takes longer to list its containers gives no evidence this round.
const LIST_TIMEOUT: Duration = Duration::from_secs(5);

/// The queue of the process that answers for a computer, unless that is this one.
fn other_queue(
    hub: &Hub,
    linked: &HashMap<ComputerId, ProcessId>,
    computer: ComputerId,
) -> Option<Queue> {
    match linked.get(&computer) {
        Some(process) => (*process != hub.db.process).then_some(Queue::Own(*process)),
        None => (!hub.leads()).then_some(Queue::Chat),
    }
}

/// Stores what has changed in the containers of the computers that this process answers for.
pub async fn refresh_states(hub: &Hub) -> Result<()> {
    let mut agents = AgentContainer::all(&mut hub.db.read()).await?;
    if agents.is_empty() {
        return Ok(());
    }
    let linked = Computer::linked(&mut hub.db.read()).await?;
    agents.retain(|agent| other_queue(hub, &linked, agent.computer()).is_none());
    let computers: BTreeSet<ComputerId> = agents.iter().map(AgentContainer::computer).collect();
    let listings = join_all(computers.into_iter().map(|computer| list(hub, computer))).await;
    let listings: HashMap<_, _> = listings.into_iter().flatten().collect();
    let changed: Vec<AgentContainer> = agents
        .iter()
        .filter_map(|agent| agent.changed_by(listings.get(&agent.computer())))
        .collect();
    if changed.is_empty() {
        return Ok(());
    }
    let mut tx = hub.db.begin().await?;
    for agent in changed {
        agent.save(&mut tx).await?;
    }
    tx.commit().await
}

/// A computer's containers. `None` when it is away, slow, or cannot list them.
async fn list(hub: &Hub, computer: ComputerId) -> Option<(ComputerId, ContainerStates)> {
    let link = hub.links.get(computer).ok()?;
    let listing = link.container(ContainerOperation::List);
    let Ok(Ok(Ok(json))) = tokio::time::timeout(LIST_TIMEOUT, listing).await else {
        return None;
    };
    Some((computer, serde_json::from_str(&json).ok()?))
}

/// Carries the orders out one by one. A restart that a crash cut off is not made again.
pub async fn carry_out_orders(hub: &Hub) -> Result<()> {
    let _alone = hub.container_orders.lock().await;
    loop {
        let mut tx = hub.db.begin().await?;
        let Some(order) = ContainerOrder::next(&mut tx).await? else {
            return Ok(());
        };
        let agent = Agent::load(&mut tx, order.agent_id).await?;
        let computer = agent.profile.computer.unwrap_or(ComputerId::HUB);
        let linked = Computer::linked(&mut tx).await?;
        if let Some(queue) = other_queue(hub, &linked, computer) {
            tx.enqueue_on(queue, Job::Containers).await?;
            return tx.commit().await;
        }
        order.begin(&mut tx).await?;
        tx.commit().await?;

        let name = agent.profile.container.clone().unwrap_or_default();
        let (outcome, cause) = carry_out(hub, &order, computer, name).await;
        let mut tx = hub.db.begin().await?;
        order.settle(&mut tx, &agent, outcome, cause).await?;
        tx.commit().await?;
    }
}

/// Returns what came of the order and, for a failure, its cause.
async fn carry_out(
    hub: &Hub,
    order: &ContainerOrder,
    computer: ComputerId,
    container: String,
) -> (ContainerOutcome, String) {
    if order.begun && order.restarts {
        return (ContainerOutcome::Unknown, String::new());
    }
    let Ok(link) = hub.links.get(computer) else {
        return (ContainerOutcome::Away, String::new());
    };
    let operation = if order.restarts {
        ContainerOperation::Restart(container)
    } else {
        ContainerOperation::Stop(container)
    };
    match link.container(operation).await {
        Ok(Ok(_)) if order.restarts => (ContainerOutcome::Restarted, String::new()),
        Ok(Ok(_)) => (ContainerOutcome::Stopped, String::new()),
        Ok(Err(cause)) => (ContainerOutcome::Failed, text::line(&cause, 200)),
        Err(_) => (ContainerOutcome::Unknown, String::new()),
    }
}
