//! Writes a person's digest at its time, and sends the plain one if the assistant takes too long
//! over it.

use anyhow::Result;

use crate::{
    briefing::digest,
    hub::Hub,
    store::ids::{DigestId, PersonId},
};

pub async fn run(hub: &Hub, person: PersonId) -> Result<()> {
    let mut tx = hub.db.begin().await?;
    digest::write_if_due(&mut tx, person).await?;
    tx.commit().await
}

pub async fn send_plain(hub: &Hub, digest: DigestId) -> Result<()> {
    let mut tx = hub.db.begin().await?;
    digest::send_if_late(&mut tx, digest).await?;
    tx.commit().await
}
