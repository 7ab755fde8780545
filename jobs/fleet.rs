//! Looks over the fleet every few seconds.

use std::{sync::Arc, time::Duration};

use anyhow::Result;

use super::containers;
use crate::{
    fleet::{containers::AgentContainer, monitor, spike},
    hub::Hub,
    store::{Tx, facts::Fact},
};

/// A round that begins this much too late shows that the hub was not listening.
const ASLEEP: Duration = Duration::from_secs(3);

pub async fn run(hub: Arc<Hub>) -> Result<()> {
    let mut reckon_at = hub.db.clock.steady() + spike::EVERY;
    loop {
        let due = hub.monitor.lock().next_round;
        let is_late = hub.db.clock.sleep_at_most(due, monitor::EVERY).await > ASLEEP;
        let began = hub.db.clock.now();
        let reckons = hub.db.clock.steady() >= reckon_at;
        if reckons {
            reckon_at = hub.db.clock.steady() + spike::EVERY;
        }
        match round(&hub, is_late, reckons).await {
            Ok(()) => hub.health.clear("fleet"),
            Err(error) => hub.health.report("fleet", format!("{error:#}")),
        }
        hub.monitor.lock().next_round = began + monitor::EVERY;
    }
}

async fn round(hub: &Hub, has_slept: bool, reckons: bool) -> Result<()> {
    if !hub.leads() {
        return containers::look(hub).await;
    }
    if has_slept {
        let mut tx = hub.db.begin().await?;
        begin_listening(hub, &mut tx).await?;
        tx.commit().await?;
    }
    containers::look(hub).await?;
    if reckons {
        spike::look(&hub.db).await?;
    }
    monitor::round(&hub.db).await
}

/// What was known before this moment is evidence of nothing now.
pub async fn begin_listening(hub: &Hub, tx: &mut Tx) -> Result<()> {
    *hub.monitor.lock() = monitor::FleetMonitor {
        listening: tx.now,
        next_round: tx.now + monitor::EVERY,
    };
    AgentContainer::doubt_all(tx).await?;
    let now = tx.now;
    Fact::Listening.set(tx, now).await
}
