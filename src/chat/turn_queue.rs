//! A chat's line of turns. They run one at a time, in order, and messages that wait together become
//! one turn.

use anyhow::Result;

use crate::{
    attention::Chat,
    run::{Run, RunOrigin, RunStatus, Step},
    store::{
        Conn, Tx,
        ids::{ChatId, RunId},
    },
};

/// The most messages in one turn. A further message begins the next.
const MAX_MESSAGES: usize = 150;

/// What a new turn would have to wait for.
#[derive(sqlx::FromRow)]
pub struct TurnsAhead {
    pub turns: i64,
    /// Messages whose files are still being read. They may belong to the same turn.
    pub unread: i64,
}

impl TurnsAhead {
    pub async fn of(conn: &mut Conn, chat: ChatId) -> Result<TurnsAhead> {
        const SELECT: &str = concat!(
            "SELECT (SELECT count(*) FROM runs WHERE ",
            unfinished!(),
            " AND kind = 'turn' AND chat_id = $1) AS turns, (SELECT count(*) FROM pending_messages
             WHERE chat_id = $1) AS unread"
        );
        sql!(SELECT, chat).one(conn).await
    }
}

/// The chat's oldest unfinished turn.
pub(super) async fn first(conn: &mut Conn, chat: ChatId) -> Result<Option<Run>> {
    const SELECT: &str = concat!(
        "SELECT * FROM runs WHERE ",
        unfinished!(),
        " AND kind = 'turn' AND chat_id = $1 ORDER BY id LIMIT 1"
    );
    sql!(SELECT, chat).optional(conn).await
}

/// The chat's last turn, if it is of a person's messages and the model has yet to reply to them.
pub(super) async fn open_turn(conn: &mut Conn, chat: &Chat) -> Result<Option<Run>> {
    const SELECT: &str = concat!(
        "SELECT * FROM runs WHERE ",
        unfinished!(),
        " AND kind = 'turn' AND chat_id = $1 ORDER BY id DESC LIMIT 1"
    );
    let last: Option<Run> = sql!(SELECT, chat.id).optional(conn).await?;
    let is_here =
        |run: &Run| Some(run.thread_id) == chat.thread_id && run.agent_id == chat.agent_id;
    let Some(run) = last.filter(|run| is_from_person(run) && is_here(run)) else {
        return Ok(None);
    };
    let messages = unanswered_messages(conn, &run).await?;
    let has_room = messages.is_some_and(|count| count < MAX_MESSAGES);
    Ok(has_room.then_some(run))
}

/// How many messages the turn holds. `None` once the model has replied.
async fn unanswered_messages(conn: &mut Conn, run: &Run) -> Result<Option<usize>> {
    const SELECT: &str = "SELECT count(*), count(CASE WHEN kind = 'input' THEN 1 END) FROM steps
        WHERE thread_id = $1 AND run_id = $2";
    let (steps, inputs): (i64, i64) = sql!(SELECT, run.thread_id, run.id).one(conn).await?;
    Ok((steps == inputs).then_some(inputs as usize))
}

fn is_from_person(run: &Run) -> bool {
    matches!(*run.origin, RunOrigin::Person | RunOrigin::Forward)
}

/// Starts the chat's first turn if it is waiting for nothing.
pub async fn start_next(tx: &mut Tx, chat: ChatId) -> Result<()> {
    let Some(next) = first(tx, chat)
        .await?
        .filter(|next| next.status == RunStatus::Queued)
    else {
        return Ok(());
    };
    if is_from_person(&next) && TurnsAhead::of(tx, chat).await?.unread > 0 {
        return Ok(());
    }
    Run::start(tx, next.id).await
}

/// Takes back the turn that the model is reading, because a forward that belongs to it is on its
/// way.
pub async fn hold(tx: &mut Tx, chat: &Chat) -> Result<()> {
    match open_turn(tx, chat).await? {
        Some(run) if run.status == RunStatus::Running => run.requeue(tx).await,
        _ => Ok(()),
    }
}

/// Cancels a turn that has nothing in it but `messages` messages, which the hub has dealt with
/// itself.
pub async fn withdraw(tx: &mut Tx, run: RunId, messages: usize) -> Result<()> {
    let run = Run::load(tx, run).await?;
    if !run.status.is_finished() && unanswered_messages(tx, &run).await? == Some(messages) {
        run.cancel(tx).await?;
        start_next(tx, run.chat_id).await?;
    }
    Ok(())
}

/// Whether the model has called a tool in this turn, and so may have changed something.
pub async fn has_called(conn: &mut Conn, run: RunId) -> Result<bool> {
    let steps = Run::load(conn, run).await?.steps(conn).await?;
    Ok(steps
        .iter()
        .any(|step| matches!(&*step.body, Step::Reply(reply) if !reply.calls.is_empty())))
}
