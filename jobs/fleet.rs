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
    let mut spend_check_at = hub.db.clock.steady() + spike::EVERY;
    loop {
        let due = hub.monitor.lock().next_round;
        let lateness = hub.db.clock.sleep_at_most(due, monitor::EVERY).await;
        let began = hub.db.clock.now();
        let checks_spend = hub.db.clock.steady() >= spend_check_at;
        if checks_spend {
            spend_check_at = hub.db.clock.steady() + spike::EVERY;
        }
        match round(&hub, lateness > ASLEEP, checks_spend).await {
            Ok(()) => hub.health.clear("fleet"),
            Err(error) => hub.health.report("fleet", format!("{error:#}")),
        }
        hub.monitor.lock().next_round = began + monitor::EVERY;
    }
}

async fn round(hub: &Hub, has_slept: bool, checks_spend: bool) -> Result<()> {
    if !hub.leads() {
        return containers::refresh_states(hub).await;
    }
    if has_slept {
        let mut tx = hub.db.begin().await?;
        begin_listening(hub, &mut tx).await?;
        tx.commit().await?;
    }
    containers::refresh_states(hub).await?;
    if checks_spend {
        spike::check(&hub.db).await?;
    }
    monitor::round(&hub.db).await
}

/// Marks the moment from which the hub hears every call. What was known before proves nothing now.
pub async fn begin_listening(hub: &Hub, tx: &mut Tx) -> Result<()> {
    *hub.monitor.lock() = monitor::FleetMonitor {
        listening: tx.now,
        next_round: tx.now + monitor::EVERY,
    };
    AgentContainer::forget_states(tx).await?;
    let now = tx.now;
    Fact::Listening.set(tx, now).await
}
