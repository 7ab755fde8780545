//! What a run has read. One that has read both private material and outside text could be made to
//! carry the first to the author of the second.

use anyhow::Result;
use url::Url;

use super::{Run, RunKind, RunOrigin, Step};
use crate::{
    engine::ToolCall,
    fetch::stands_in,
    store::{Conn, Json, Tx},
};

/// How many of a chat's turns an address may have been copied from.
const TURNS: i64 = 20;
/// Begins the result of `ask` when the answer is a person's, or that of an agent that could carry
/// nothing out.
pub const ANSWER: &str = "The answer: ";
/// Begins what an agent that has read both private and outside text tells a task.
pub const RELAYED: &str = "(From the assistant.) ";

#[derive(Clone, Copy, Debug, Default, PartialEq, sqlx::FromRow)]
pub struct Exposure {
    #[sqlx(rename = "read_private")]
    pub private: bool,
    #[sqlx(rename = "read_outside")]
    pub outside: bool,
}

impl Exposure {
    pub const NONE: Exposure = Exposure {
        private: false,
        outside: false,
    };
    pub const PRIVATE: Exposure = Exposure {
        private: true,
        outside: false,
    };
    pub const OUTSIDE: Exposure = Exposure {
        private: false,
        outside: true,
    };
    pub const BOTH: Exposure = Exposure {
        private: true,
        outside: true,
    };
}

impl Run {
    /// A task and its subtasks share a workspace, so they share this too.
    pub async fn exposure(&self, conn: &mut Conn) -> Result<Exposure> {
        sql!(
            "SELECT read_private, read_outside FROM runs WHERE id = $1",
            self.family()
        )
        .one(conn)
        .await
    }

    /// With whatever else the model has in front of it. In a chat that is the conversation, which
    /// is private, and the outside text of the turn before, which has yet to [fade](super::fading).
    pub async fn visible_exposure(&self, conn: &mut Conn) -> Result<Exposure> {
        let own = self.exposure(conn).await?;
        let turns = if self.kind == RunKind::Turn {
            self.latest_turns(conn, 2).await?
        } else {
            Vec::new()
        };
        let Some(previous) = turns.iter().find(|turn| turn.id != self.id) else {
            return Ok(own);
        };
        let is_shown = matches!(*previous.origin, RunOrigin::Person | RunOrigin::Forward);
        let outside = own.outside || is_shown && previous.exposure(conn).await?.outside;
        Ok(Exposure {
            outside,
            private: own.private || outside,
        })
    }

    /// The words of its messages, without the lines that the hub has added.
    pub async fn inputs(&self, conn: &mut Conn) -> Result<String> {
        let steps = self.steps(conn).await?.into_iter();
        let inputs = steps.filter_map(|entry| {
            if let Step::Input(text) = entry.body.0 {
                Some(text)
            } else {
                None
            }
        });
        let text = inputs.collect::<Vec<_>>().join("\n");
        Ok(text
            .lines()
            .filter(|line| !line.starts_with('['))
            .collect::<Vec<_>>()
            .join("\n"))
    }

    /// Whether the person has written this address in a message with no outside text in it.
    pub async fn was_typed(&self, conn: &mut Conn, address: &Url) -> Result<bool> {
        const SELECT: &str =
            "SELECT body FROM steps WHERE thread_id = $1 AND run_id <= $2 AND kind = 'input'
             AND stand_in IS NULL
            ORDER BY run_id DESC, id DESC LIMIT $3";
        let inputs: Vec<Json<Step>> = sql!(SELECT, self.thread_id, self.id, TURNS)
            .column(conn)
            .await?;
        Ok(inputs
            .iter()
            .any(|input| matches!(&**input, Step::Input(text) if stands_in(text, address))))
    }

    /// A task's run with those of all that share its workspace.
    pub async fn family_runs(&self, conn: &mut Conn) -> Result<Vec<Run>> {
        sql!(
            "SELECT * FROM runs WHERE id = $1 OR root_id = $1",
            self.family()
        )
        .all(conn)
        .await
    }

    async fn latest_turns(&self, conn: &mut Conn, count: i64) -> Result<Vec<Run>> {
        const SELECT: &str = "SELECT * FROM runs WHERE id IN (SELECT DISTINCT run_id FROM steps
            WHERE thread_id = $1 AND run_id <= $2 ORDER BY run_id DESC LIMIT $3)";
        sql!(SELECT, self.thread_id, self.id, count).all(conn).await
    }

    pub async fn expose(&self, tx: &mut Tx, to: Exposure) -> Result<()> {
        if to != Exposure::NONE {
            const UPDATE: &str = "UPDATE runs SET read_private = (read_private OR $2),
                read_outside = (read_outside OR $3) WHERE id = $1";
            sql!(UPDATE, self.family(), to.private, to.outside)
                .run(tx)
                .await?;
        }
        Ok(())
    }

    /// Whether the address stands in what a person wrote or one of these tools returned, or has
    /// been read before. Nothing that an exposed model wrote counts: not a file, a subtask's goal
    /// or an answer.
    pub async fn was_given(&self, conn: &mut Conn, address: &Url, tools: &[&str]) -> Result<bool> {
        let runs = match self.kind {
            RunKind::Task => self.family_runs(conn).await?,
            RunKind::Turn => self.latest_turns(conn, TURNS).await?,
        };
        for run in runs {
            let steps: Vec<Step> = run
                .steps(conn)
                .await?
                .into_iter()
                .map(|entry| entry.body.0)
                .collect();
            let mut texts = run
                .told_by_person(&steps)
                .into_iter()
                .chain(read_with(tools, &steps));
            if texts.any(|text| stands_in(text, address)) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Its inputs and the answers to its questions, less those that an exposed model wrote.
    fn told_by_person<'a>(&self, steps: &'a [Step]) -> Vec<&'a str> {
        if self.root_id.is_some()
            || !matches!(
                *self.origin,
                RunOrigin::Person | RunOrigin::Forward | RunOrigin::Work
            )
        {
            return Vec::new();
        }
        let has_exposed_goal = self.born_exposed && self.kind == RunKind::Task;
        let inputs = steps.iter().filter_map(|step| match step {
            Step::Input(text) => Some(text.as_str()),
            _ => None,
        });
        let questions = Step::all_calls(steps).filter(|(call, _)| call.name == "ask");
        let answers = questions.filter_map(|(_, result)| result?.strip_prefix(ANSWER));
        inputs
            .skip(has_exposed_goal.into())
            .chain(answers)
            .filter(|text| !text.contains(RELAYED))
            .collect()
    }
}

/// What these tools have returned, and the addresses that they have fetched.
fn read_with<'a>(tools: &[&str], steps: &'a [Step]) -> Vec<&'a str> {
    let queued = msg!("gate-queued").to_string();
    let mut texts = Vec::new();
    for (call, result) in
        Step::all_calls(steps).filter(|(call, _)| tools.contains(&call.name.as_str()))
    {
        if let Some(result) =
            result.filter(|result| !result.starts_with(super::calls::ERROR) && *result != queued)
        {
            texts.push(result);
            texts.extend(fetched_by(call));
        }
    }
    texts
}

fn fetched_by(call: &ToolCall) -> Option<&str> {
    call.arguments["url"]
        .as_str()
        .filter(|_| call.name == "fetch_url")
}
