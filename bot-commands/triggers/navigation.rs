//! The buttons that lead between the list of triggers and a trigger's card.

use serde::{Deserialize, Serialize};

use crate::{
    store::ids::TriggerId,
    triggers::{JobPurpose, TriggerKind},
};

/// Opens a page of the list of all triggers, or of one kind.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(tag = "schedules", rename_all = "snake_case")]
pub enum ScheduleListButton {
    List {
        kind: Option<TriggerKind>,
        page: i64,
    },
}

/// A button that opens a trigger's card or is on it.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct TriggerCardButton {
    pub manage: TriggerCardAction,
    pub id: TriggerId,
    /// The list that the card was opened from.
    pub back: ScheduleListButton,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TriggerCardAction {
    Open,
    Run(JobPurpose),
    Edit,
    History(i64),
    Discuss,
    AskToDelete,
}

impl TriggerCardButton {
    pub fn open(id: TriggerId) -> TriggerCardButton {
        TriggerCardButton {
            manage: TriggerCardAction::Open,
            id,
            back: ScheduleListButton::List {
                kind: None,
                page: 1,
            },
        }
    }
}
