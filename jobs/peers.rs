//! Keeps the list of the hub's processes true.

use anyhow::Result;

use super::sweep;
use crate::{
    hub::Hub,
    store::{Leadership, Process, facts::Fact},
};

pub async fn check(hub: &Hub) -> Result<()> {
    let conn = &mut hub.db.read();
    let own = hub.db.process;
    let all = Process::all(conn, own).await?;
    hub.db
        .set_has_peers(all.iter().any(|process| process.id != own));
    // A process that was cut off for long has been taken for dead, and joins again.
    let is_listed = all.iter().any(|process| process.id == own);
    if !is_listed && *hub.leadership.borrow() != Leadership::Absent {
        let mut tx = hub.db.begin().await?;
        Process::join(&mut tx).await?;
        tx.commit().await?;
    }
    if hub.leads() && all.iter().any(|process| process.is_dead) {
        let mut tx = hub.db.begin().await?;
        sweep::after_deaths(hub, &mut tx).await?;
        tx.commit().await?;
    }
    // The tunnel is the leader's.
    if !hub.leads()
        && hub.config.reach.learns_address_from_tunnel()
        && let Some(address) = Fact::TunnelUrl.get(conn).await?
    {
        *hub.address.lock() = address;
    }
    Ok(())
}
