//! Facts that a person asked the assistant to remember. They go into every private turn's
//! instructions.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::{
    attention::Chat,
    display::card::Card,
    store::{
        Conn, Tx,
        ids::{MemoryId, PersonId},
    },
    text,
    time::clock::DAY,
    wording::locale::Language,
};

const MAX_MEMORY_CHARS: usize = 500;
/// The most characters in all of one person's facts, which every call pays for.
const MAX_TOTAL_CHARS: usize = 8_000;

/// One fact that a person asked the assistant to remember.
#[derive(Clone, Debug, Serialize, sqlx::FromRow)]
pub struct Memory {
    pub id: MemoryId,
    #[serde(skip)]
    pub person_id: PersonId,
    pub text: String,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "remembered", rename_all = "snake_case")]
pub enum MemoryButton {
    Forget { fact: MemoryId },
    Restore { fact: MemoryId },
}

impl Memory {
    pub async fn all_of(conn: &mut Conn, person: PersonId) -> Result<Vec<Memory>> {
        const SELECT: &str = "SELECT id, person_id, text FROM memories
            WHERE person_id = $1 AND deleted_at IS NULL ORDER BY id";
        sql!(SELECT, person).all(conn).await
    }

    /// A fact that has been forgotten is found too, so that it can be restored.
    pub async fn find(conn: &mut Conn, chat: &Chat, id: MemoryId) -> Result<Memory> {
        chat.must_be_private()?;
        const SELECT: &str = "SELECT id, person_id, text FROM memories
            WHERE id = $1 AND ($2 IS NULL OR person_id = $2)";
        Ok(sql!(SELECT, id, chat.scope().person)
            .optional(conn)
            .await?
            .ok_or(msg!("memory-unknown"))?)
    }

    pub async fn add(tx: &mut Tx, chat: &Chat, fact: &str) -> Result<Memory> {
        chat.must_be_private()?;
        let fact = text::line(fact, MAX_MEMORY_CHARS + 1);
        let known = Memory::all_of(tx, chat.person.id).await?;
        if !(1..=MAX_MEMORY_CHARS).contains(&fact.chars().count()) {
            refuse!("memory-length", limit = MAX_MEMORY_CHARS);
        }
        let is_same = |memory: &&Memory| text::fold(&memory.text) == text::fold(&fact);
        if let Some(same) = known.iter().find(is_same) {
            return Ok(same.clone());
        }
        let used: usize = known.iter().map(|memory| memory.text.chars().count()).sum();
        if used + fact.chars().count() > MAX_TOTAL_CHARS {
            refuse!("memory-full");
        }
        const INSERT: &str = "INSERT INTO memories (person_id, text, created_at)
            VALUES ($1, $2, $3) RETURNING id, person_id, text";
        sql!(INSERT, chat.person.id, fact, tx.now).one(tx).await
    }

    pub async fn set_kept(&self, tx: &mut Tx, kept: bool) -> Result<()> {
        sql!(
            "UPDATE memories SET deleted_at = $2 WHERE id = $1",
            self.id,
            (!kept).then_some(tx.now)
        )
        .run(tx)
        .await
        .map(drop)
    }

    pub fn receipt(&self, kept: bool, language: Language) -> Card {
        let undo = if kept {
            MemoryButton::Forget { fact: self.id }
        } else {
            MemoryButton::Restore { fact: self.id }
        };
        language
            .receipt(msg!("memory-receipt", kept = kept, text = &self.text))
            .row([language.button(msg!("button-undo"), undo)])
    }

    /// A forgotten fact can be restored for a week, and is then gone.
    pub async fn expire(tx: &mut Tx) -> Result<()> {
        sql!(
            "DELETE FROM memories WHERE deleted_at < $1",
            tx.now - DAY * 7
        )
        .run(tx)
        .await
        .map(drop)
    }
}
