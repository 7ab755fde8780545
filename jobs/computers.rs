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
    if out_of_line(hub, &mut hub.db.read()).await?.is_empty() {
        return Ok(());
    }
    let mut tx = hub.db.begin().await?;
    for computer in out_of_line(hub, &mut tx).await? {
        match hub.links.get(computer) {
            Ok(link) => hub.links.close(computer, &link),
            Err(_) => Computer::leave(&mut tx, computer).await?,
        }
    }
    tx.commit().await
}

async fn out_of_line(hub: &Hub, conn: &mut Conn) -> Result<Vec<ComputerId>> {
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

pub async fn release(hub: &Hub) -> Result<()> {
    let conn = &mut hub.db.read();
    // The jobs are listed first, so that one that begins meanwhile is left alone.
    let jobs: Vec<_> = hub
        .links
        .all()
        .into_iter()
        .flat_map(|link| {
            link.tickets()
                .into_iter()
                .map(move |ticket| (link.clone(), ticket))
        })
        .collect();
    if !jobs.is_empty() {
        let wanted = Run::with_computers(conn).await?;
        jobs.into_iter()
            .filter(|(_, ticket)| !wanted.contains(&ticket.run))
            .for_each(|(link, ticket)| link.drop_job(ticket));
    }
    Ok(())
}
