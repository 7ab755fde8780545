//! Hands a notice or a digest to its chat's courier.

use anyhow::Result;

use crate::{attention::outbox, hub::Hub, store::ids::MessageId};

pub async fn run(hub: &Hub, message: MessageId) -> Result<()> {
    let mut tx = hub.db.begin().await?;
    outbox::dispatch(&mut tx, message).await?;
    tx.commit().await
}
