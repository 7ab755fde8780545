//! The button that opens a policy, from an agent's card or from another policy.

use serde::{Deserialize, Serialize};

use crate::decisions::PolicyOwner;

/// Shows a policy, or how to change one.
#[derive(Serialize, Deserialize)]
#[serde(tag = "policies", rename_all = "snake_case")]
pub enum PolicyButton {
    Show { holder: PolicyOwner, page: i64 },
    Help,
}
