//! Asks computers about their containers, and has them stopped or restarted. Each process does so
//! for the computers that are linked to it, and the leader for the rest.

use std::{
    collections::{BTreeSet, HashMap},
    time::Duration,
};

use anyhow::Result;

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
const MAX_LOOK: Duration = Duration::from_secs(5);

/// The queue of the process that answers for a computer, unless that is this one.
fn elsewhere(
    hub: &Hub,
    linked: &HashMap<ComputerId, ProcessId>,
    computer: ComputerId,
) -> Option<Queue> {
    match linked.get(&computer) {
        Some(process) => (*process != hub.db.process).then_some(Queue::Own(*process)),
        None => (!hub.leads()).then_some(Queue::Chat),
    }
}

pub async fn look(hub: &Hub) -> Result<()> {
    let mut container = AgentContainer::all(&mut hub.db.read()).await?;
    if container.is_empty() {
        return Ok(());
    }
    let linked = Computer::linked(&mut hub.db.read()).await?;
    container.retain(|agent| elsewhere(hub, &linked, agent.computer()).is_none());
    let list = async |id: ComputerId| {
        let listed = tokio::time::timeout(
            MAX_LOOK,
            hub.links.get(id).ok()?.container(ContainerOperation::List),
        )
        .await;
        Some((
            id,
            serde_json::from_str::<ContainerStates>(&listed.ok()?.ok()?.ok()?).ok()?,
        ))
    };
    let computers: BTreeSet<ComputerId> = container.iter().map(AgentContainer::computer).collect();
    let lists: HashMap<_, _> = futures::future::join_all(computers.into_iter().map(list))
        .await
        .into_iter()
        .flatten()
        .collect();
    let changed: Vec<AgentContainer> = container
        .iter()
        .filter_map(|agent| agent.after(lists.get(&agent.computer())))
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

/// One by one. A restart that a crash cut off is not made again.
pub async fn carry_out_orders(hub: &Hub) -> Result<()> {
    let _alone = hub.container_orders.lock().await;
    loop {
        let mut tx = hub.db.begin().await?;
        let Some(order) = ContainerOrder::next(&mut tx).await? else {
            return Ok(());
        };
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
            true => (
                ContainerOperation::Restart(name),
                ContainerOutcome::Restarted,
            ),
            false => (ContainerOperation::Stop(name), ContainerOutcome::Stopped),
        };
        let (outcome, cause) = match hub.links.get(computer) {
            _ if order.begun && order.restarts => (ContainerOutcome::Unknown, String::new()),
            Err(_) => (ContainerOutcome::Away, String::new()),
            Ok(link) => match link.container(act).await {
                Ok(Ok(_)) => (done, String::new()),
                Ok(Err(cause)) => (ContainerOutcome::Failed, text::line(&cause, 200)),
                Err(_) => (ContainerOutcome::Unknown, String::new()),
            },
        };
        let mut tx = hub.db.begin().await?;
        order.settle(&mut tx, &agent, outcome, cause).await?;
        tx.commit().await?;
    }
}
