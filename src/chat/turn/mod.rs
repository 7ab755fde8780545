//! Turns: how one begins, and how its answer reaches the chat. They never wait for a task slot.

mod answer;
mod begin;
mod user_message;

use anyhow::Result;

pub(super) use self::begin::{TurnInput, begin_for_report};
pub use self::{
    answer::{show_draft, stop, stopped},
    begin::{begin, begin_for_approved},
    user_message::{Attachment, UserMessage},
};
use super::turn_queue::TurnsAhead;
use crate::{
    attention::Chat,
    run::Run,
    store::{
        Conn, Tx,
        ids::{ChatId, PersonId},
    },
};

/// How many turns of the chat have yet to end.
pub async fn count(conn: &mut Conn, chat: ChatId) -> Result<i64> {
    Ok(TurnsAhead::of(conn, chat).await?.turns)
}

/// Whether a task that began in the chat has yet to report.
pub async fn awaits_task(conn: &mut Conn, chat: ChatId) -> Result<bool> {
    const TASKS: &str = concat!(
        "SELECT count(*) FROM runs WHERE ",
        unfinished!(),
        " AND kind = 'task' AND chat_id = $1"
    );
    Ok(sql!(TASKS, chat).value::<i64>(conn).await? > 0)
}

/// The model starts from nothing at the next message. The old history stays stored.
pub async fn start_afresh(tx: &mut Tx, chat: &Chat) -> Result<()> {
    sql!(
        "UPDATE chats SET thread_id = NULL, news = '[]' WHERE id = $1",
        chat.id
    )
    .run(tx)
    .await
    .map(drop)
}

pub async fn cancel_all_of(tx: &mut Tx, person: PersonId) -> Result<()> {
    const SELECT: &str = concat!(
        "SELECT * FROM runs WHERE ",
        unfinished!(),
        " AND kind = 'turn' AND chat_id IN (SELECT id FROM chats WHERE person_id = $1)"
    );
    for run in sql!(SELECT, person).all::<Run>(tx).await? {
        run.cancel(tx).await?;
    }
    Ok(())
}
