//! Reads a connected document again.

use anyhow::Result;

use crate::{hub::Hub, knowledge::connected, store::ids::ItemId};

pub async fn run(hub: &Hub, item: ItemId) -> Result<()> {
    let _reader = hub.readers.acquire().await?;
    connected::refresh(&hub.db, &hub.config, item).await
}
