//! Fires a trigger whose slot has come.

use anyhow::Result;

use crate::{
    hub::Hub,
    store::{Priority, ids::TriggerId},
    triggers::fire,
};

pub async fn run(hub: &Hub, trigger: TriggerId) -> Result<()> {
    let mut tx = hub.db.begin_as(Priority::Background).await?;
    fire::if_due(&mut tx, trigger).await?;
    tx.commit().await
}
