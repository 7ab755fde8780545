//! Ends what is going on a computer for a run that no longer wants it, and the links of computers that were revoked.

use anyhow::Result;

use crate::{hub::Hub, run::Run, team::Computer};

pub async fn release(hub: &Hub) -> Result<()> {
    let conn = &mut hub.db.read();
    if hub.links.has_nodes() {
        for computer in Computer::revoked(conn).await? {
            hub.links.get(computer).iter().for_each(|link| hub.links.close(computer, link));
        }
    }
    // The jobs are listed first, so that one that begins meanwhile is left alone.
    let jobs: Vec<_> = hub
        .links
        .all()
        .into_iter()
        .flat_map(|link| link.tickets().into_iter().map(move |ticket| (link.clone(), ticket)))
        .collect();
    if !jobs.is_empty() {
        let wanted = Run::with_computers(conn).await?;
        jobs.into_iter()
            .filter(|(_, ticket)| !wanted.contains(&ticket.run))
            .for_each(|(link, ticket)| link.drop_job(ticket));
    }
    Ok(())
}
