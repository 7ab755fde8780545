//! What the buttons under the views do, other than show another view.

use serde::{Deserialize, Serialize};

use super::{CostQuery, FleetView};
use crate::store::ids::{AgentId, FleetId, TaskId};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "deed", rename_all = "snake_case")]
pub enum FleetAction {
    Control {
        agent: AgentId,
        control: FleetControl,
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
        #[serde(rename = "bill")]
        query: CostQuery,
    },
    Save {
        view: FleetView,
    },
    Unsave {
        name: String,
        view: FleetView,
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

text_enum! { pub enum FleetControl { Pause, Resume, Stop, Restart, Escalate, Quarantine, Release } }
