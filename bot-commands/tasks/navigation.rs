//! The buttons that lead between the list of tasks, a task's card and its log.

use serde::{Deserialize, Serialize};

use crate::{store::ids::TaskId, work::list::TaskQuery};

/// Shows the list, or asks what to search it for.
#[derive(Serialize, Deserialize)]
#[serde(tag = "tasks", rename_all = "snake_case")]
pub enum TaskListButton {
    List { query: TaskQuery },
    Search { query: TaskQuery },
}

/// A button of a task's card. `back` is the list that the card was opened from.
#[derive(Serialize, Deserialize)]
#[serde(tag = "card", rename_all = "snake_case")]
pub enum TaskCardButton {
    Show {
        task: TaskId,
        back: TaskQuery,
    },
    Cancel {
        task: TaskId,
        back: TaskQuery,
    },
    Retry {
        task: TaskId,
        back: TaskQuery,
    },
    Log {
        task: TaskId,
        back: TaskQuery,
        calls: bool,
        page: i64,
    },
}
