//! Keeps this process's links to computers in line with the rows, and ends what is going on a
//! computer for a run that no longer wants it.

use std::collections::HashSet;

use anyhow::Result;

use crate::{
    hub::Hub,
    run::Run,
    store::{Conn, ids::ComputerId},
    team::Computer,
};

/// Closes the link of a computer that was revoked or is counted as another process's, and marks as
/// offline one whose link has closed. A node that arrives opens its link inside a transaction, so
/// the second look is made in one.
pub async fn reconcile(hub: &Hub) -> Result<()> {
    if mismatched_links(hub, &mut hub.db.read()).await?.is_empty() {
        return Ok(());
    }
    let mut tx = hub.db.begin().await?;
    for computer in mismatched_links(hub, &mut tx).await? {
        match hub.links.get(computer) {
            Ok(link) => hub.links.close(computer, &link),
            Err(_) => Computer::mark_offline(&mut tx, computer).await?,
        }
    }
    tx.commit().await
}

/// The computers that the rows and this process disagree about being linked to it.
async fn mismatched_links(hub: &Hub, conn: &mut Conn) -> Result<Vec<ComputerId>> {
    let linked = Computer::linked(conn).await?.into_iter();
    let counted: HashSet<_> = linked
        .filter(|(_, process)| *process == hub.db.process)
        .map(|(id, _)| id)
        .collect();
    Ok(counted
        .symmetric_difference(&hub.links.nodes())
        .copied()
        .collect())
}

/// Ends the jobs on computers whose runs no longer want them.
pub async fn release(hub: &Hub) -> Result<()> {
    let conn = &mut hub.db.read();
    // The jobs are listed first, so that one that begins meanwhile is left alone.
    let mut jobs = Vec::new();
    for link in hub.links.all() {
        for ticket in link.tickets() {
            jobs.push((link.clone(), ticket));
        }
    }
    if jobs.is_empty() {
        return Ok(());
    }
    let wanted = Run::with_computers(conn).await?;
    for (link, ticket) in jobs {
        if !wanted.contains(&ticket.run) {
            link.drop_job(ticket);
        }
    }
    Ok(())
}
