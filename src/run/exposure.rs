//! What a run has read. One that has read both private material and outside text could be made to
//! carry the first to the author of the second.

use anyhow::Result;

use super::{Origin, Run, RunKind, Step};
use crate::store::{Conn, Tx};

/// How many of a chat's turns an address may have been copied from.
const TURNS: i64 = 20;
/// For how many more turns what a turn has read still counts.
const LINGERS: i64 = 3;

#[derive(Clone, Copy, Debug, Default, PartialEq, sqlx::FromRow)]
pub struct Exposure {
    #[sqlx(rename = "read_private")]
    pub private: bool,
    #[sqlx(rename = "read_outside")]
    pub outside: bool,
}

impl Exposure {
    pub const NONE: Exposure = Exposure { private: false, outside: false };
    pub const PRIVATE: Exposure = Exposure { private: true, outside: false };
    pub const OUTSIDE: Exposure = Exposure { private: false, outside: true };
    pub const BOTH: Exposure = Exposure { private: true, outside: true };
}

impl Run {
    /// A task and its subtasks share a workspace, so they share this too.
    pub async fn exposure(&self, conn: &mut Conn) -> Result<Exposure> {
        sql!("SELECT read_private, read_outside FROM runs WHERE id = $1", self.family()).one(conn).await
    }

    /// Of a turn: with what the turns just before it read, which the model still has in front of it.
    /// A task's result comes retold, and counts only in its own turn.
    pub async fn lingering_exposure(&self, conn: &mut Conn) -> Result<Exposure> {
        let mut exposure = self.exposure(conn).await?;
        let earlier = if self.kind == RunKind::Turn { self.latest_turns(conn, LINGERS + 1).await? } else { Vec::new() };
        for turn in earlier.iter().filter(|turn| !matches!(*turn.origin, Origin::Report { .. } | Origin::Approval)) {
            let read = turn.exposure(conn).await?;
            exposure =
                Exposure { private: exposure.private || read.private, outside: exposure.outside || read.outside };
        }
        Ok(exposure)
    }

    async fn latest_turns(&self, conn: &mut Conn, count: i64) -> Result<Vec<Run>> {
        let select = "SELECT * FROM runs WHERE id IN (SELECT DISTINCT run_id FROM steps WHERE thread_id = $1 AND run_id <= $2 ORDER BY run_id DESC LIMIT $3)";
        sql!(select, self.thread_id, self.id, count).all(conn).await
    }

    pub async fn expose(&self, tx: &mut Tx, to: Exposure) -> Result<()> {
        if to != Exposure::NONE {
            let update = "UPDATE runs SET read_private = (read_private OR $2), read_outside = (read_outside OR $3) WHERE id = $1";
            sql!(update, self.family(), to.private, to.outside).run(tx).await?;
        }
        Ok(())
    }

    /// Whether the address stands in what a person wrote, or in what one of these tools returned.
    /// Nothing that an exposed model wrote counts: not a file, a subtask's goal or an answer.
    pub async fn was_given(&self, conn: &mut Conn, address: &str, tools: &[&str]) -> Result<bool> {
        let runs = match self.kind {
            RunKind::Task => sql!("SELECT * FROM runs WHERE id = $1 OR root_id = $1", self.family()).all(conn).await?,
            RunKind::Turn => self.latest_turns(conn, TURNS).await?,
        };
        for run in runs {
            let steps: Vec<Step> = run.steps(conn).await?.into_iter().map(|entry| entry.body.0).collect();
            let is_told =
                run.root_id.is_none() && matches!(*run.origin, Origin::Person | Origin::Forward | Origin::Work);
            let inputs =
                steps.iter().filter_map(|step| if let Step::Input(text) = step { Some(text.as_str()) } else { None });
            let inputs = inputs.skip((run.born_exposed && run.kind == RunKind::Task).into()).filter(|_| is_told);
            let results = Step::all_calls(&steps)
                .filter(|(call, _)| tools.contains(&call.name.as_str()))
                .filter_map(|(_, result)| result);
            if inputs
                .chain(results.filter(|result| !result.starts_with(super::calls::ERROR)))
                .any(|text| holds(text, address))
            {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// Whether the text has the whole address, with or without its scheme, and not only a part of a longer one.
fn holds(text: &str, address: &str) -> bool {
    let address = address.trim();
    let bare = address.split_once("://").map_or(address, |(_, rest)| rest).trim_end_matches('/');
    let goes_on = |c: char| c.is_alphanumeric() || "-_%=&?#/.+~".contains(c);
    !bare.is_empty()
        && text.match_indices(bare).any(|(at, _)| {
            let (before, after) = (&text[..at], text[at + bare.len()..].trim_start_matches(['/', '.', '?']));
            (before.ends_with("://") || !before.ends_with(goes_on)) && !after.starts_with(goes_on)
        })
}
