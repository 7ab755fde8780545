//! A change of one setting: whether it loosens a policy, what undoes it, and storing it.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{Policy, PolicyOwner, PolicySetting};
use crate::{
    accounting::audit::{Actor, AuditAction},
    store::{Json, Tx},
    wording::locale::Msg,
};

/// How many settings one holder may have.
const MAX_SETTINGS: usize = 200;

/// A change of the holder's own settings.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PolicyChange {
    Set(PolicySetting),
    Remove(PolicySetting),
}

impl PolicyChange {
    pub fn setting(&self) -> &PolicySetting {
        let (PolicyChange::Set(setting) | PolicyChange::Remove(setting)) = self;
        setting
    }

    pub fn describe(&self) -> Msg {
        msg!(
            "term-change",
            removed = matches!(self, PolicyChange::Remove(_)),
            term = self.setting().describe()
        )
    }
}

impl Policy {
    /// The policy as it would be after the change.
    pub fn with(&self, change: &PolicyChange) -> Policy {
        let mut policy = self.clone();
        policy
            .own
            .retain(|setting| !setting.replaces(change.setting()));
        if let PolicyChange::Set(setting) = change {
            policy.own.push(setting.clone());
        }
        policy
    }

    pub fn is_loosened_by(&self, change: &PolicyChange) -> bool {
        let strictness = |policy: &Policy| {
            policy
                .counterpart(change.setting())
                .map_or(0, PolicySetting::strictness)
        };
        strictness(&self.with(change)) < strictness(self)
    }

    /// The change that puts back what this one would replace.
    pub fn inverse_of(&self, change: &PolicyChange) -> PolicyChange {
        match self.own.iter().find(|own| own.replaces(change.setting())) {
            Some(replaced) => PolicyChange::Set(replaced.clone()),
            None => PolicyChange::Remove(change.setting().clone()),
        }
    }

    /// Refuses a change that this holder's policy cannot have.
    pub fn validate(&self, change: &PolicyChange) -> Result<()> {
        if self.holder != PolicyOwner::Hub && change.setting().is_hub_wide() {
            refuse!("term-hub-wide");
        } else if self.with(change).own.len() > MAX_SETTINGS {
            refuse!("terms-too-many", limit = MAX_SETTINGS);
        }
        Ok(())
    }

    /// Stores a change that needs no decision, or has had one.
    pub async fn amend(
        &self,
        tx: &mut Tx,
        by: &Actor,
        change: &PolicyChange,
        scope: &str,
    ) -> Result<()> {
        self.validate(change)?;
        const UPSERT: &str = "INSERT INTO policies (scope, terms) VALUES ($1, $2)
            ON CONFLICT (scope) DO UPDATE SET terms = $2";
        sql!(UPSERT, self.holder.scope(), Json(self.with(change).own))
            .run(tx)
            .await?;
        let action = match change {
            PolicyChange::Set(_) => AuditAction::SetTerm,
            PolicyChange::Remove(_) => AuditAction::RemovedTerm,
        };
        let detail = format!("{scope}: {}", change.setting().describe());
        by.record(tx, action, &detail).await
    }
}
