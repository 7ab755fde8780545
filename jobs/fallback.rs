//! What turns and tasks both do when the fallback model has had to answer.

use anyhow::Result;

use crate::{attention::Chat, engine::ModelError, run::RunFailure, store::Tx};

/// The fallback hides a bad key or a spent quota, so an owner is told of it once.
pub async fn tell_owner(tx: &mut Tx, chat: &Chat, fault: &ModelError) -> Result<()> {
    if !chat.person.is_owner() {
        return Ok(());
    }
    RunFailure::Model(fault.clone())
        .warn(tx, chat, |reason| msg!("model-fell-back", reason = reason))
        .await
}
