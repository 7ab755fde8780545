//! Looks over the fleet every few seconds, and asks computers about their containers.

use std::{collections::HashMap, sync::Arc, time::Duration};

use anyhow::Result;

use crate::{
    computer::protocol::ContainerAct,
    fleet::{control::ContainerOrder, spike, state::Container, watch},
    hub::Hub,
    ids::{AgentId, ComputerId},
    locale::Arg,
    store::{Job, Json, Queue, Tx, facts::Fact},
    team::{Agent, Computer, Profile},
    text,
};

/// A round that begins this much too late shows that the hub was not listening.
const ASLEEP: Duration = Duration::from_secs(3);
/// A computer that takes longer to list its containers gives no evidence this round.
const LONGEST_LOOK: Duration = Duration::from_secs(5);

pub async fn run(hub: Arc<Hub>) -> Result<()> {
    let mut reckon_at = hub.db.clock.now() + spike::EVERY;
    loop {
        let due = hub.vigil.lock().next_round;
        let is_late = hub.db.clock.sleep_at_most(due, watch::EVERY).await > ASLEEP;
        let began = hub.db.clock.now();
        let reckons = began >= reckon_at;
        if reckons {
            reckon_at = began + spike::EVERY;
        }
        match round(&hub, is_late, reckons).await {
            Ok(()) => hub.health.clear("fleet"),
            Err(error) => hub.health.report("fleet", format!("{error:#}")),
        }
        hub.vigil.lock().next_round = began + watch::EVERY;
    }
}

async fn round(hub: &Hub, has_slept: bool, reckons: bool) -> Result<()> {
    if !hub.leads() {
        return look_at_containers(hub).await;
    }
    if has_slept {
        let mut tx = hub.db.begin().await?;
        begin_listening(hub, &mut tx).await?;
        tx.commit().await?;
    }
    look_at_containers(hub).await?;
    if reckons {
        spike::look(&hub.db).await?;
    }
    watch::round(&hub.db).await
}

/// What was known before this moment is evidence of nothing now.
pub async fn begin_listening(hub: &Hub, tx: &mut Tx) -> Result<()> {
    *hub.vigil.lock() = watch::Vigil { listening: tx.now, next_round: tx.now + watch::EVERY };
    sql!("UPDATE agents SET container = NULL WHERE container <> 'missing'").run(tx).await?;
    let now = tx.now;
    Fact::Listening.set(tx, now).await
}

/// Each process looks at the computers that are linked to it, and the leader at the rest.
async fn look_at_containers(hub: &Hub) -> Result<()> {
    let mut tied: Vec<(AgentId, Json<Profile>, Option<Container>)> =
        sql!(r#"SELECT id, profile, container FROM agents WHERE profile LIKE '%"container":"%' AND NOT retired"#)
            .all(&mut hub.db.read())
            .await?;
    let computer = |profile: &Profile| profile.computer.unwrap_or(ComputerId::HUB);
    if tied.is_empty() {
        return Ok(());
    }
    let linked = Computer::linked(&mut hub.db.read()).await?;
    tied.retain(|(_, profile, _)| linked.get(&computer(profile)).map_or(hub.leads(), |to| *to == hub.db.process));
    let list = async |id: ComputerId| {
        let listed = tokio::time::timeout(LONGEST_LOOK, hub.links.get(id).ok()?.container(ContainerAct::List)).await;
        Some((id, serde_json::from_str::<HashMap<String, bool>>(&listed.ok()?.ok()?.ok()?).ok()?))
    };
    let computers: std::collections::BTreeSet<ComputerId> =
        tied.iter().map(|(_, profile, _)| computer(profile)).collect();
    let lists: HashMap<_, _> =
        futures::future::join_all(computers.into_iter().map(list)).await.into_iter().flatten().collect();
    let changes = tied.iter().filter_map(|(id, profile, before)| {
        let now = match lists
            .get(&computer(profile))
            .map(|list| list.get(profile.container.as_deref().unwrap_or_default()))
        {
            None => before.filter(|before| *before == Container::Missing),
            Some(None) => Some(Container::Missing),
            Some(Some(runs)) => Some(if *runs { Container::Running } else { Container::Stopped }),
        };
        (now != *before).then_some((*id, now))
    });
    let changes: Vec<_> = changes.collect();
    if changes.is_empty() {
        return Ok(());
    }
    let mut tx = hub.db.begin().await?;
    for (id, container) in changes {
        sql!(
            "UPDATE agents SET container = $2, idle_since = coalesce(idle_since, $3) WHERE id = $1",
            id,
            container,
            tx.now
        )
        .run(&mut tx)
        .await?;
    }
    tx.commit().await
}

/// One by one, each by the process that can reach its computer. A restart that a crash cut off is not made again.
pub async fn carry_out_orders(hub: &Hub) -> Result<()> {
    let _alone = hub.container_orders.lock().await;
    loop {
        let mut tx = hub.db.begin().await?;
        let Some(order) = ContainerOrder::next(&mut tx).await? else { return Ok(()) };
        let agent = Agent::load(&mut tx, order.agent_id).await?;
        let computer = agent.profile.computer.unwrap_or(ComputerId::HUB);
        let elsewhere = match Computer::linked(&mut tx).await?.get(&computer) {
            Some(process) => (*process != hub.db.process).then_some(Queue::Own(*process)),
            None => (!hub.leads()).then_some(Queue::Chat),
        };
        if let Some(queue) = elsewhere {
            tx.enqueue_on(queue, Job::Containers).await?;
            return tx.commit().await;
        }
        order.begin(&mut tx).await?;
        tx.commit().await?;
        let (name, link) = (agent.profile.container.clone().unwrap_or_default(), hub.links.get(computer));
        let act = if order.restarts { ContainerAct::Restart(name.clone()) } else { ContainerAct::Stop(name.clone()) };
        let (how, cause) = match link {
            _ if order.begun && order.restarts => ("unknown", String::new()),
            Err(_) => ("away", String::new()),
            Ok(link) => match link.container(act).await {
                Ok(Ok(_)) => (if order.restarts { "restarted" } else { "stopped" }, String::new()),
                Ok(Err(cause)) => ("failed", text::line(&cause, 200)),
                Err(_) => ("unknown", String::new()),
            },
        };
        let mut tx = hub.db.begin().await?;
        let known = [("restarted", Container::Running), ("stopped", Container::Stopped)]
            .into_iter()
            .find(|(outcome, _)| *outcome == how);
        sql!(
            "UPDATE agents SET container = coalesce($2, container) WHERE id = $1",
            agent.id,
            known.map(|(_, container)| container)
        )
        .run(&mut tx)
        .await?;
        order
            .settle(
                &mut tx,
                msg!(
                    "container-outcome",
                    name = agent.label(),
                    container = name,
                    how = Arg::Raw(how.into()),
                    cause = cause
                ),
            )
            .await?;
        tx.commit().await?;
    }
}
