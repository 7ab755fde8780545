//! What the buttons under the views do, other than show another view.

use serde::{Deserialize, Serialize};

use super::{Bill, View};
use crate::ids::{AgentId, FleetId, TaskId};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "deed", rename_all = "snake_case")]
pub enum Deed {
    Control {
        agent: AgentId,
        control: Control,
        is_confirmed: bool,
    },
    /// Pauses or resumes exactly these.
    Hold {
        agents: Vec<AgentId>,
        pauses: bool,
    },
    AskToRestartAll,
    RestartAll,
    Move {
        task: TaskId,
        to_front: bool,
    },
    Export {
        bill: Bill,
    },
    Save {
        view: View,
    },
    Unsave {
        name: String,
        view: View,
    },
    NameFleet {
        fleet: Option<FleetId>,
    },
    Members {
        fleet: FleetId,
        joins: bool,
    },
    DeleteFleet {
        fleet: FleetId,
    },
    FleetPolicy {
        fleet: FleetId,
    },
    Settings {
        agent: AgentId,
    },
    SafeMode {
        on: bool,
    },
    EndIncident,
    /// Does what typing this would.
    Command {
        typed: String,
    },
}

text_enum! { pub enum Control { Pause, Resume, Stop, Restart, Escalate, Quarantine, Release } }
