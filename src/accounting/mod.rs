//! What has been spent, and who did what.

pub mod audit;
pub mod ledger;
pub mod money;
